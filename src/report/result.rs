//! The lines of text about one result.

use prover::Attempts;

use super::{steps, trace, witness};
use crate::outcome::{Bracket, CheckResult, Shortfall, Sides, Undecided};
use crate::wording::{aligned, assignments};

/// What the result lacks, but for that which its reason for being undecided says.
pub(super) fn shortfalls(result: &CheckResult) -> Vec<String> {
    let is_reason = |lack: &&Shortfall| matches!(lack, Shortfall::NoPoint | Shortfall::UnfinishedReplay);
    result.shortfalls.iter().filter(|lack| !is_reason(lack)).map(|lack| lack.meaning().into()).collect()
}

/// Why the result is not as expected.
pub(super) fn expectation(result: &CheckResult) -> String {
    if result.has_expected_verdict() {
        let wrong = result.wrong_steps().filter(|_| result.has_unexpected_step());
        let wrong = wrong.map(|(number, step)| format!("step {number} is {}", step.verdict));
        return format!("but {}", Vec::from_iter(wrong.chain(shortfalls(result))).join(", and "));
    }
    format!("expected {}", result.expected.iter().map(|verdict| verdict.name()).collect::<Vec<_>>().join(" or "))
}

pub(super) fn bracket(Bracket { goal, lower, upper }: &Bracket) -> String {
    format!("{goal} in [{lower}, {upper}]")
}

pub(super) fn details(result: &CheckResult) -> Vec<String> {
    let mut lines = Vec::new();
    lines.extend(result.statement.iter().flat_map(crate::wording::statement));
    lines.extend(steps::details(result, witness::details));
    lines.extend(steps::trust(result));
    // A sweep has them in its table.
    lines.extend(
        result.shown.iter().filter(|_| result.cell.is_empty()).map(|(name, value)| format!("{name} = {value}")),
    );
    lines.extend(result.bracket.iter().map(bracket));
    let point = result.witness.as_deref().filter(|point| !point.is_empty());
    let preposition = if result.bracket.is_some() { "nearly tight at" } else { "at" };
    lines.extend(point.map(|point| format!("{preposition} {}", assignments(point))));
    lines.extend(result.tables.iter().flat_map(witness::details));
    lines.extend(result.found.iter().map(|found| format!("found: {found}")));
    if let Some(Sides { left, relation, right, part }) = &result.sides {
        let subject = part.as_ref().map_or("the claim".into(), |part| format!("`{part}`"));
        lines.push(format!("{subject} needs {left} {relation} {right}"));
    }
    lines.extend(result.trace.iter().flat_map(trace::details));
    lines.extend(result.undefined.iter().map(|part| format!("`{part}` has no value")));
    lines.extend(result.map.iter().flat_map(super::map::details));
    // Otherwise `expectation` has them.
    lines.extend(shortfalls(result).into_iter().filter(|_| result.as_expected || !result.has_expected_verdict()));
    if let Some(sampling) = result.sampling {
        lines.push(format!("held at {} random points (seed {}); this is not a proof", sampling.samples, sampling.seed));
    }
    if let Some(Undecided { reason, settled, stuck, advice }) = &result.undecided {
        lines.push(format!("why: {reason}"));
        lines.extend(settled.iter().map(|part| format!("settled: {part}")));
        lines.extend(stuck.iter().map(|place| format!("stuck {place}")));
        lines.extend(advice.iter().map(|advice| format!("try: {advice}")));
    }
    lines.extend(result.warnings.iter().map(|warning| format!("warning: {warning}")));
    lines.extend(attempts(&result.attempts));
    lines
}

/// The table of `--trace`.
fn attempts(attempts: &[Attempts]) -> Vec<String> {
    if attempts.is_empty() {
        return Vec::new();
    }
    let row = |Attempts { level, method, tried, succeeded, exhausted, steps, .. }: &Attempts| {
        let counts = [tried, succeeded, exhausted, steps].map(u64::to_string);
        [&[level.to_string(), method.clone()][..], &counts].concat()
    };
    let heading = ["level", "method", "tried", "succeeded", "out of budget", "steps"].map(String::from).into();
    aligned(&Vec::from_iter([heading].into_iter().chain(attempts.iter().map(row))))
}
