//! What to tell the user when the search ends without a verdict.

use kernel::formula::{Meter, Term};

use super::Undecided;
use super::bisection::Cause;
use super::patterns::has_loops;
use super::schedule::Decision;

impl Decision<'_> {
    pub fn explain(mut self, obstacle: Option<String>, meter: &Meter) -> Undecided {
        let problem = self.search.problem;
        let claim = problem.claim();
        let at = |variables: &[Term], point: &[f64]| {
            variables
                .iter()
                .zip(point)
                .map(|(x, value)| format!("{x} = {}", approximately(*value)))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let reason = match obstacle {
            _ if meter.timed_out() => "the time ran out".to_owned(),
            Some(obstacle) => obstacle,
            None if meter.remaining() < meter.spent() => "the budget ran out".to_owned(),
            None => "every method that applies has failed".to_owned(),
        };
        let (mut settled, mut advice) = (std::mem::take(&mut self.search.settled), std::mem::take(&mut self.remarks));
        let more = match meter.timed_out() {
            true => "raise `--timeout`, or narrow the ranges",
            false => "raise `budget`, or narrow the ranges",
        };
        let (stuck, mut near) = (self.search.unproved.as_ref().map(|goal| goal.claim().clone()), None);
        if let Some((_, impasse)) = self
            .search
            .impasse
            .as_ref()
            .filter(|(of, _)| self.search.unproved.as_ref().is_some_and(|goal| goal.claim() == of))
        {
            if impasse.settled > 0.0 {
                settled.push(format!(
                    "{}% of the boxes of a bisection",
                    (1000.0 * impasse.settled).floor().min(999.0) / 10.0
                ));
            }
            if !impasse.variables.is_empty() {
                near = Some(at(&impasse.variables, &impasse.point));
            }
            if impasse.cause == Cause::Budget {
                advice.push(more.to_owned());
            }
        }
        let on_claim = self.search.unproved.as_ref().is_none_or(|goal| claim.conclusion.holds().contains(goal.claim()));
        let touches = |(point, margin): &&(Vec<f64>, f64)| on_claim && *margin < 1e-9 && !point.is_empty();
        if let Some((point, _)) = self.closest.as_ref().filter(touches) {
            advice.push(format!(
                "the two sides meet, or nearly, at {}: add slack, or keep the range away from there",
                at(&self.variables(), point)
            ));
        }
        for (name, _) in problem.lemmas().iter().filter(|(name, _)| !self.lemma_proofs.contains_key(name)) {
            advice.push(format!("the lemma `{name}` was not proved, so it could not be used"));
        }
        if has_loops([&claim.conclusion]) {
            advice.push("give an `invariant` that is strong enough for induction, or a finite range".to_owned());
        }
        if advice.is_empty() && meter.remaining() < meter.spent() {
            advice.push(more.to_owned());
        }
        if claim.variables.iter().any(|variable| !variable.term.is_number()) {
            advice
                .push("give the lines of a proof under `steps`, or prove a step as its own check and `use` it".into());
        } else if !self.options.is_sampled {
            advice
                .push("prove a step as its own check and `use` it, or set `samples` to test the claim instead".into());
        }
        Undecided { reason, settled, stuck, near, advice }
    }
}

pub fn approximately(value: f64) -> String {
    let rounded: f64 = format!("{value:.5e}").parse().unwrap_or(value);
    if rounded.abs() < 1e-100 {
        "0".to_owned()
    } else if (1e-4..1e7).contains(&rounded.abs()) {
        format!("{}", rounded + 0.0)
    } else {
        format!("{rounded:e}")
    }
}
