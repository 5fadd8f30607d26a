//! Verdicts on statements whose truth is known by construction.

use serde_json::{Value, json};

use super::claims::{SEQUENCES, Twins, gap_with_infimum_zero};
use super::{assert_all_rejected, certificate, results, seeds};
use crate::project::Project;

const BUDGET: u64 = 3_000_000;

fn project(checks: impl Iterator<Item = String>) -> Project {
    let checks = checks.enumerate().map(|(number, keys)| format!("[check.c{number}]\nbudget = {BUDGET}\n{keys}\n"));
    Project::new(&format!("let = {SEQUENCES:?}\n{}", checks.collect::<String>()))
}

fn keys(Twins { vars, claim, holds_at, fails_at, .. }: &Twins) -> String {
    format!("sweep = 'm in {{{holds_at}, {fails_at}}}'\nvars = {vars:?}\nclaim = '{claim}'")
}

#[test]
fn no_twin_gets_the_verdict_of_the_other() {
    let cases: Vec<Twins> = seeds(120).map(Twins::new).collect();
    let project = project(cases.iter().map(keys));
    let results = results(&project, "--out out");
    assert_eq!(results.len(), 2 * cases.len());
    let (mut decided, mut forgeries) = ([0, 0], Vec::new());
    for (twins, pair) in cases.iter().zip(results.chunks(2)) {
        let right = ["proved", if twins.undefined { "undefined" } else { "refuted" }];
        for (side, other) in [&twins.fails_at, &twins.holds_at].into_iter().enumerate() {
            let Some(mut forgery) = certificate(&project, &pair[side]) else { continue };
            assert_eq!(pair[side]["verdict"], right[side], "{twins:?}");
            decided[side] += 1;
            forgery["statement"]["cell"]["m"] = json!(other);
            forgeries.push(forgery);
        }
    }
    assert_all_rejected(&forgeries);
    println!("{} twins: {} true ones proved, {} false ones refuted or undefined", cases.len(), decided[0], decided[1]);
    assert!(decided.iter().all(|count| 2 * count > cases.len()), "{decided:?}");
}

#[test]
fn a_bracket_holds_the_best_constant() {
    let cases: Vec<_> = seeds(20).map(gap_with_infimum_zero).collect();
    let keys =
        |(vars, gap): &(Vec<String>, String)| format!("vars = {vars:?}\nclaim = '1 + {gap} >= C'\nfind = 'max C'");
    let mut found = 0;
    for (case, result) in cases.iter().zip(results(&project(cases.iter().map(keys)), "--out out")) {
        if result["verdict"] != "undecided" {
            let end = |side: usize| result["bracket"][side].as_str().and_then(|end| end.parse::<f64>().ok());
            assert!(end(0).zip(end(1)).is_some_and(|(lo, hi)| lo <= 1.0 && 1.0 <= hi), "{case:?}: {result}");
            found += 1;
        }
    }
    println!("{} best constants: {found} bracketed", cases.len());
    assert!(3 * found > cases.len(), "{found}");
}

#[test]
fn nothing_depends_on_the_number_of_threads() {
    let outcomes = |jobs: usize| -> Vec<(Value, Option<Value>)> {
        let project = project(seeds(15).map(|seed| keys(&Twins::new(!seed))));
        let without_time = |mut result: Value| {
            result["seconds"].take();
            let certificate = certificate(&project, &result);
            (result, certificate)
        };
        results(&project, &format!("--out out --jobs {jobs}")).into_iter().map(without_time).collect()
    };
    let alone = outcomes(1);
    for (one, many) in alone.iter().zip(outcomes(5)) {
        assert_eq!(*one, many);
    }
    println!("{} results agree on 1 and 5 threads", alone.len());
    assert!(2 * alone.iter().filter(|(_, certificate)| certificate.is_some()).count() > alone.len());
}
