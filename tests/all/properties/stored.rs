//! The arguments in `certificates/`, attached to statements that one small change has made false.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use super::{Dice, assert_all_rejected, seeds};
use crate::project::Project;

const SWAPS: [(&str, &str); 14] = [
    ("<=", "<"),
    (">=", ">"),
    ("<=", ">="),
    (">=", "<="),
    (" < ", " > "),
    (" > ", " < "),
    ("==", "!="),
    (" + ", " - "),
    (" - ", " + "),
    ("*", "/"),
    (" or ", " and "),
    ("in (0", "in [0"),
    ("in [0", "in [-1"),
    ("in 1..", "in 0.."),
];

/// The small certificates that give a verdict without a bracket.
fn stored() -> Vec<Value> {
    let files = walkdir::WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("certificates")).sort_by_file_name();
    let texts = files.into_iter().filter_map(|entry| std::fs::read_to_string(entry.unwrap().path()).ok());
    let all = texts.filter(|text| text.len() < 8000).map(|text| serde_json::from_str::<Value>(&text).unwrap());
    all.filter(|file| file.get("argument").is_some() && file["statement"].get("find").is_none()).collect()
}

/// The places of the texts under `place`.
fn texts(value: &Value, place: String) -> Vec<String> {
    match value {
        Value::Array(items) => {
            items.iter().zip(0..).flat_map(|(item, k)| texts(item, format!("{place}/{k}"))).collect()
        }
        Value::Object(keys) => keys.iter().flat_map(|(key, item)| texts(item, format!("{place}/{key}"))).collect(),
        _ => vec![place],
    }
}

/// Every text that differs from this one in one operator, one end of a range, or the first digit of one number.
fn neighbours(text: &str) -> Vec<String> {
    let with = |at: usize, old: &str, new: &str| format!("{}{new}{}", &text[..at], &text[at + old.len()..]);
    let mut found = Vec::new();
    for (old, new) in SWAPS {
        found.extend(text.match_indices(old).map(|(at, _)| with(at, old, new)));
    }
    for (at, digit) in text.match_indices(|c: char| c.is_ascii_digit()) {
        if !text[..at].ends_with(char::is_alphanumeric) {
            let value: u8 = digit.parse().unwrap();
            found.extend([value + 1, value.abs_diff(1)].map(|other| with(at, digit, &other.to_string())));
        }
    }
    found
}

fn altered(certificate: &Value, dice: &mut Dice) -> Option<Value> {
    let mut forgery = certificate.clone();
    let parts = ["claim", "claim", "vars", "assume", "let", "cell", "objects"];
    let part = dice.pick(&Vec::from_iter(parts.iter().filter(|part| certificate["statement"].get(part).is_some())));
    let places = texts(&certificate["statement"][part], format!("/statement/{part}"));
    let text = forgery.pointer_mut(&dice.pick(&places))?;
    let choices = neighbours(text.as_str()?);
    *text = json!(choices.get(dice.below(choices.len().max(1)))?);
    Some(forgery)
}

fn as_spec(statement: &Value) -> String {
    let cell = statement["cell"].as_object().into_iter().flatten();
    let sweep: Vec<String> = cell.map(|(name, value)| format!("{name} in {{{}}}", value.as_str().unwrap())).collect();
    let mut spec = json!({"sweep": sweep, "check": {"altered": {"budget": 5_000_000}}});
    for (key, value) in statement.as_object().unwrap() {
        match key.as_str() {
            "claim" | "vars" | "assume" | "let" => spec["check"]["altered"][key] = value.clone(),
            "objects" => spec["object"] = value.clone(),
            "log" => spec[key] = value.clone(),
            _ => {}
        }
    }
    if let Some(definitions) = spec["check"]["altered"].as_object_mut().unwrap().remove("let") {
        spec["let"] = definitions;
    }
    toml::to_string(&spec).unwrap()
}

/// A fresh search settles each altered statement. Where that finds the opposite verdict, the old argument must fail.
#[test]
fn no_argument_survives_a_change_that_overturns_its_verdict() {
    let stored = stored();
    let alter = |mut dice: Dice| altered(&stored[dice.below(stored.len())], &mut dice);
    let candidates: Vec<Value> = seeds(150).map(Dice::new).filter_map(alter).collect();
    let project = Project::new("");
    for (number, candidate) in candidates.iter().enumerate() {
        project.write(&format!("altered/{number}.toml"), as_spec(&candidate["statement"]));
    }
    let document = project.run("check altered --format json").json();
    assert!(document["errors"].as_array().unwrap().iter().all(|error| error["kind"] == "bad input"), "{document}");

    let holds = |verdict: &Value| verdict == "proved" || verdict == "vacuous";
    let overturned = |result: &Value| {
        let number: usize = Path::new(result["file"].as_str()?).file_stem()?.to_str()?.parse().ok()?;
        let opposite = holds(&result["verdict"]) != holds(&candidates[number]["verdict"]);
        (opposite && result["verdict"] != "undecided").then(|| candidates[number].clone())
    };
    let forgeries: Vec<Value> = document["results"].as_array().unwrap().iter().filter_map(overturned).collect();
    assert_all_rejected(&forgeries);

    let steps = forgeries.iter().flat_map(|forgery| forgery["argument"]["proof"].as_array().unwrap());
    let rules: BTreeSet<_> =
        steps.map(|step| step.as_str().or_else(|| Some(step.as_object()?.keys().next()?))).collect();
    println!("{} altered certificates: {} overturned, with {} rules", candidates.len(), forgeries.len(), rules.len());
    assert!(5 * forgeries.len() > candidates.len(), "{}", forgeries.len());
}
