//! Claims that something exists, holds eventually, or is a supremum.
//!
//! The search finds the constant, the threshold or the point, and what is left is an ordinary inequality. Where no
//! formula gives a threshold, it has a name that a limit provides.

pub mod eventually;
pub mod existence;
pub mod expansions;
pub mod majorants;
pub mod paths;
pub mod suprema;

use kernel::formula::{Op, Symbol, Term};
use kernel::{Goal, Proof, Rule};

use super::draft::Draft;
use super::{Prover, is};
use crate::samples::Samples;

/// The range and the set of a condition that holds eventually.
pub fn as_eventual(condition: &Term) -> Option<&[Term]> {
    condition.as_property().filter(|(name, _)| *name == "eventually").map(|(_, args)| args)
}

fn without_holds(condition: &Term) -> &Term {
    if *condition.op() == Op::Holds { &condition.args()[0] } else { condition }
}

fn evident(prover: &mut Prover, goal: &Goal) -> Option<Proof> {
    prover.step(goal, &Rule::Evident).map(|_| vec![Rule::Evident])
}

/// Closes a goal whose last hypotheses contradict the earlier ones by their form, or nearly so.
fn absurd(prover: &mut Prover, mut draft: Draft) -> Option<Proof> {
    if prover.apply(&mut draft, Rule::Evident).is_some() {
        return Some(draft.proof);
    }
    let last = draft.goal.hypotheses().len().checked_sub(1)?;
    // Other hypotheses may rewrite the two that contradict each other.
    if let Some(opposite) = draft.position(&draft.goal.hypotheses()[last].not()) {
        let mut pair = draft.clone();
        prover.forget(&mut pair, (0..last).filter(|at| *at != opposite).collect())?;
        for part in draft.goal.hypotheses()[last].as_comparison().into_iter().flat_map(|(left, _, right)| [left, right])
        {
            let variable = prover.search.new_variable(false);
            prover.offer(&mut pair, Rule::Name { variable, term: part.clone() });
        }
        if prover.apply(&mut pair, Rule::Evident).is_some() {
            return Some(pair.proof);
        }
    }
    if *draft.goal.hypotheses()[last].op() == Op::Or {
        let mut cases = draft.clone();
        let refuted =
            prover.apply_with(&mut cases, Rule::Either(last), |prover, case| absurd(prover, Draft::new(case)));
        if let Some(proof) = refuted.and_then(|()| absurd(prover, cases)) {
            return Some(proof);
        }
    }
    prover.apply(&mut draft, Rule::Have(Term::truth(false)))?;
    prover.apply(&mut draft, Rule::Evident).map(|()| draft.proof)
}

/// Whether samples leave it possible that a condition holds under the goal's hypotheses on numbers.
fn seems_true(prover: &Prover, goal: &Goal, condition: &Term) -> bool {
    let mut known = Vec::from_iter(goal.hypotheses().iter().filter(|known| !known.is_general()).cloned());
    let mut condition = condition.clone();
    loop {
        condition = without_holds(&condition).clone();
        if let Some([range, set]) = as_eventual(&condition) {
            let x = eventually::variable(range);
            condition = set.at(&x);
            known.extend(expansions::starts(&condition, &x).pop().map(|far| x.at_least(&far)));
        } else if let Some((range, body)) =
            condition.fresh_instance().filter(|_| is(Symbol::All)(&condition)).and_then(|x| condition.instance_at(&x))
        {
            known.push(range);
            condition = body;
        } else {
            break;
        }
    }
    let goal = Goal::new(known, &condition.holds());
    let seems = |meter: &_| Samples::new(&goal, meter).ok().is_none_or(|samples| samples.failure.is_none());
    goal.is_general() || prover.meter.within(prover.meter.remaining() / 8, seems)
}
