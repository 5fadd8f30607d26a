//! The words for the lines of a proof, and for what a result takes on trust.

use crate::outcome::{CheckResult, Citation, Sides, Step, WitnessTable};
use crate::spec::Verdict;
use crate::wording::assignments;

fn citation(Citation { name, source }: &Citation) -> String {
    format!("`{name}` ({source})")
}

/// The claim's own source if it is `cited`, and the cited lemmas that its proof rests on.
pub(super) fn trusted(result: &CheckResult) -> Vec<String> {
    let own = result.cite.iter().filter(|_| result.verdict == Verdict::Cited).cloned();
    own.chain(result.cited.iter().map(citation)).collect()
}

/// The same as lines of text.
pub(super) fn trust(result: &CheckResult) -> Vec<String> {
    trusted(result).iter().map(|source| format!("taken on trust: {source}")).collect()
}

/// `step 2 is refuted at x = 0`.
pub(super) fn outcome((number, step): (usize, &Step)) -> String {
    let point = step.witness.as_deref().filter(|point| !point.is_empty());
    let point = point.map(|point| format!(" at {}", assignments(point))).unwrap_or_default();
    let cited = Vec::from_iter(step.cited.iter().map(citation)).join(", ");
    let cited = if cited.is_empty() { cited } else { format!(" on {cited}") };
    format!("step {number} is {}{point}{cited}", step.verdict)
}

/// Each line with its verdict, and under a wrong one what fails at its witness, whose tables `table` writes.
pub(super) fn details(result: &CheckResult, table: fn(&WitnessTable) -> Vec<String>) -> Vec<String> {
    let mut lines = Vec::new();
    for (number, step) in (1..).zip(&result.steps) {
        lines.push(format!("{}: {}", outcome((number, step)), step.text));
        lines.extend(step.tables.iter().flat_map(table).map(|line| format!("  {line}")));
        if let Some(Sides { left, relation, right, part }) = &step.sides {
            let subject = part.as_ref().map_or("it".into(), |part| format!("`{part}`"));
            lines.push(format!("  {subject} needs {left} {relation} {right}"));
        }
        lines.extend(step.undefined.iter().map(|part| format!("  `{part}` has no value")));
    }
    lines
}
