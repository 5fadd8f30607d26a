//! `docs/statements.md` is made from the list of the thesis's statements and from the certificates that cite them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::Value;

const PREAMBLE: &str = "# The statements of the thesis

`UPDATE_DOCS=1 cargo test statements` writes this page from `tests/data/statements.txt` and the certificates. \
Chapter 7 has no numbered statement.
[thesis.md](thesis.md) has the findings in full, with those on equations.

| Verdict | Meaning |
|---|---|
| holds | Its checks pass. Most are instances, as each check's `note` says |
| false | As printed, and as read from converted text |
| slip | A step of its proof or construction fails. The statement itself is not refuted |
| vacuous | Its hypotheses cannot be met |

The last column has the specs that cite a statement, with their verdicts on it, its corrected form and variants.

| Chapters | Statement | Verdict | Remark | Certificates |
|---|---|---|---|---|
";

const KINDS: [&str; 8] =
    ["Definition", "Assumption", "Theorem", "Proposition", "Corollary", "Lemma", "Claim", "Remark"];

/// The statements that a `ref` names. Chapter 4 numbers its remarks afresh, so they are cited "after Theorem 7".
fn cited(reference: &str) -> Vec<String> {
    let words: Vec<&str> = reference.split([' ', ',']).filter(|word| !word.is_empty()).collect();
    let mut names = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let Some(kind) = KINDS.iter().find(|kind| word.trim_end_matches('s') == **kind) else { continue };
        match words[index + 1..] {
            _ if index > 0 && words[index - 1] == "after" => {}
            [number, "after", "Theorem", theorem, ..] => names.push(format!("{kind} {number} after Theorem {theorem}")),
            [first, "and", second, ..] if word.ends_with('s') => {
                names.extend([first, second].map(|n| format!("{kind} {n}")))
            }
            [number, ..] => names.push(format!("{kind} {number}")),
            [] => {}
        }
    }
    names
}

/// For each statement and each spec that cites it, the verdicts.
fn citations(root: &Path) -> BTreeMap<String, BTreeMap<String, BTreeSet<String>>> {
    let mut found: BTreeMap<_, BTreeMap<_, BTreeSet<_>>> = BTreeMap::new();
    let files = walkdir::WalkDir::new(root.join("certificates/specs/thesis"))
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    for path in files.filter(|path| path.is_file() && !path.to_str().unwrap().ends_with("+map.json")) {
        let text = std::fs::read_to_string(&path).unwrap();
        // The argument comes last, and can be large.
        let head: Value =
            serde_json::from_str(&format!("{}}}", text.split_once(",\n  \"argument\"").unwrap().0)).unwrap();
        let spec = path.parent().unwrap().file_name().unwrap().to_str().unwrap();
        for name in cited(head["source"]["ref"].as_str().unwrap()) {
            found
                .entry(name)
                .or_default()
                .entry(spec.to_owned())
                .or_default()
                .insert(head["verdict"].as_str().unwrap().to_owned());
        }
    }
    found
}

#[test]
fn the_table_of_statements_is_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (mut citations, mut page, mut unsupported) = (citations(root), PREAMBLE.to_owned(), Vec::new());
    for line in include_str!("../data/statements.txt").lines().skip(1) {
        let [chapters, name, verdict, remark] = line.split('|').map(str::trim).collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let specs = citations.remove(name).unwrap_or_default();
        let has = |wanted: &str| specs.values().any(|verdicts| verdicts.contains(wanted));
        let is_supported = match verdict {
            "holds" => has("proved"),
            "false" | "slip" => has("refuted") && !remark.is_empty(),
            "vacuous" => !specs.is_empty() && !remark.is_empty(),
            "no finite check" => specs.is_empty() && !remark.is_empty(),
            other => other == "definition",
        };
        unsupported.extend((!is_supported).then_some(name));
        let link = |(spec, verdicts): (&String, &BTreeSet<String>)| {
            format!("[{spec}](../specs/thesis/{spec}.toml): {}", Vec::from_iter(verdicts.iter().cloned()).join(", "))
        };
        page += &format!(
            "| {chapters} | {name} | {verdict} | {remark} | {} |\n",
            Vec::from_iter(specs.iter().map(link)).join("; ")
        );
    }
    assert!(unsupported.is_empty(), "the certificates do not bear out the verdicts on {unsupported:?}");
    assert!(citations.is_empty(), "these are cited and not listed: {citations:?}");
    let path = root.join("docs/statements.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, &page).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == page, "run `UPDATE_DOCS=1 cargo test statements`");
}
