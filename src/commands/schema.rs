//! A JSON Schema of specs, for editors. Its keys and kinds come from the lists that reading a spec uses.

use objects::KINDS;
use serde_json::{Map, Value, json};

use crate::spec::{CHECK_KEYS, FILE_KEYS, MEASURED_KINDS, Verdict};

const GRAPH_FILE: &[&str] = &["header", "index", "format", "numbering"];
/// The keys that are read with the spec, and do not reach the object as they are written.
const FILE_BACKED: [(&str, &[&str]); 9] = [
    ("matrix", &["header", "index"]),
    ("graph", GRAPH_FILE),
    ("ising", GRAPH_FILE),
    ("protocol", GRAPH_FILE),
    ("task", GRAPH_FILE),
    ("darcy", &["sample"]),
    ("network", &["file", "train", "example_input", "example_output"]),
    ("operator", &["file", "arch", "data", "train"]),
    (
        "dataset",
        &[
            "training_samples",
            "test_samples",
            "equation",
            "seed",
            "input",
            "target",
            "trajectories",
            "metadata",
            "observation_noise",
            "layout",
            "stride",
            "task",
            "graph",
        ],
    ),
];

/// What a key of a file or of a check takes, and what it means.
fn described(key: &str) -> Option<Value> {
    let text = || json!({"type": ["string", "number"]});
    let texts = || json!({"type": ["string", "number", "array"], "items": text()});
    let verdict = json!({"enum": Verdict::ALL});
    let (mut schema, description) = match key {
        "title" | "note" => (text(), "Free text"),
        "ref" => (text(), "Where the statement comes from"),
        "scope" => (
            json!({"enum": crate::wording::SCOPES}),
            "Whether the check is the statement under `ref`, a reduction of it by an unchecked step, or one instance",
        ),
        "tags" => (texts(), "Free text"),
        "log" => (json!({"enum": ["e", "2", "10", 2, 10]}), "The base of log(x)"),
        "let" => (texts(), "Definitions of values, functions and sequences, such as `g(x) = 1 - x`"),
        "sweep" => (texts(), "Names with finitely many values, such as `d in 1..8`. Each cell gets its own verdict"),
        "object" => (json!({"type": "object", "additionalProperties": object()}), "Objects, by name"),
        "check" => (json!({"type": "object", "additionalProperties": check()}), "Checks, by name"),
        "claim" => (text(), "The condition to decide"),
        "vars" => (
            texts(),
            "Variables with their ranges, such as `x in [0, 1]`, `u, v in R^d`, `a[0..] in R`, `f: R^d -> R` or \
             `X in random(R)`. They mean \"for all\"",
        ),
        "map" => (texts(), "One or two real parameters, such as `r in (0, 1]`, over which the verdict is charted"),
        "assume" => (texts(), "Hypotheses"),
        "find" => {
            (json!({"type": "string", "pattern": "^\\s*(min|max)\\s"}), "`min C` or `max C`: brackets the best C")
        }
        "expect" => (
            json!({"anyOf": [verdict, {"type": "array", "items": verdict}, {"type": "string", "pattern": "^\\s*proved\\s*iff"}]}),
            "A verdict, a list of acceptable ones, or `proved iff CONDITION`",
        ),
        "use" => (texts(), "Other checks, as lemmas: `NAME` in this file, or `FILE#NAME`"),
        "steps" => (texts(), "The lines of a proof. Each is decided in order, and then the claim"),
        "cite" => (text(), "The source of a known theorem, which is taken on trust if the search leaves it open"),
        "invariant" => (texts(), "Conditions to try in an induction"),
        "budget" => (text(), "The limit on the search's steps"),
        "tolerance" => (text(), "The relative width of the bracket of `find`"),
        "samples" => (text(), "If the search is undecided, try this many random points and report `tested`"),
        "show" => (texts(), "Constant formulas whose values are reported beside the verdict"),
        _ => return None,
    };
    schema["description"] = description.into();
    Some(schema)
}

fn table(keys: &[&str]) -> Value {
    let properties: Map<_, _> = keys.iter().map(|&key| (key.into(), described(key).unwrap_or(json!({})))).collect();
    json!({"type": "object", "properties": properties, "additionalProperties": false})
}

fn check() -> Value {
    let mut check = table(&CHECK_KEYS);
    check["required"] = json!(["claim"]);
    check
}

fn object() -> Value {
    let kinds = KINDS.iter().map(|kind| (kind.name, kind.keys)).chain(MEASURED_KINDS.map(|name| (name, &[][..])));
    let choice = |(name, keys): (&str, &[&str])| {
        let more = FILE_BACKED.iter().filter(|(kind, _)| *kind == name).flat_map(|(_, keys)| *keys);
        let keys = keys.iter().chain(more).chain(&["params", "ref", "note"]);
        let mut properties: Map<_, _> = keys.map(|&key| (key.into(), json!({}))).collect();
        properties.insert("kind".into(), json!({"const": name}));
        // The other keys of these depend on an architecture or a generator.
        json!({"properties": properties, "additionalProperties": MEASURED_KINDS.contains(&name)})
    };
    let names = Vec::from_iter(kinds.clone().map(|(name, _)| name));
    let choices = Vec::from_iter(kinds.map(choice));
    json!({"type": "object", "required": ["kind"], "properties": {"kind": {"enum": names}}, "oneOf": choices})
}

pub(crate) fn schema() -> String {
    let mut schema = table(&FILE_KEYS);
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = "A lemmacheck spec".into();
    format!("{schema:#}\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_is_described() {
        for key in FILE_KEYS.iter().chain(&CHECK_KEYS) {
            assert!(described(key).is_some(), "`{key}` has no entry in the schema");
        }
    }

    #[test]
    fn every_key_of_the_bundled_specs_is_allowed() {
        let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
        let files = crate::engine::files::find([root.join("specs"), root.join("examples")], "toml");
        let (check, object) = (check(), object());
        let assert_allowed = |schema: &Value, table: &toml::Value| {
            for key in table.as_table().unwrap().keys() {
                assert!(
                    schema["additionalProperties"] == true || !schema["properties"][key].is_null(),
                    "{key}: {table}"
                );
            }
        };
        assert!(files.len() > 30);
        for file in files {
            let spec = toml::Value::Table(std::fs::read_to_string(file.unwrap()).unwrap().parse().unwrap());
            let tables = |key| spec.get(key).into_iter().flat_map(|section| section.as_table().unwrap().values());
            assert_allowed(&table(&FILE_KEYS), &spec);
            tables("check").for_each(|table| assert_allowed(&check, table));
            for table in tables("object") {
                let mut choices = object["oneOf"].as_array().unwrap().iter();
                let choice =
                    choices.find(|choice| choice["properties"]["kind"]["const"].as_str() == table["kind"].as_str());
                assert_allowed(choice.unwrap(), table);
            }
        }
    }
}
