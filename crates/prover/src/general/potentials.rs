//! Potentials for a rate. What bounds the error at the start is what is left to spend after `n` steps.

use kernel::Goal;
use kernel::formula::algebra::Fraction;
use kernel::formula::{Op, Term};
use kernel::number::{Binary, Signs};

use super::view::{View, over};
use super::{is_vector, parts};
use crate::symbolic::grouped;

pub fn is_geometric(term: &Term) -> bool {
    let is_power = *term.op() == Op::Binary(Binary::Pow) || *term.op() == Op::Unary(kernel::number::Unary::Exp);
    is_power && term.args().last().is_some_and(|exponent| exponent.variables().iter().any(Term::is_integer))
}

/// The elements at the counter that the goal reads, in folds too, each with the first element of its sequence.
fn states(view: &mut View, goal: &Goal, counter: &Term) -> Vec<(Term, Term)> {
    fn reads(term: &Term, found: &mut Vec<Term>) {
        for part in term.subterms() {
            match part.opened() {
                Some((_, body)) => reads(&body, found),
                None if is_vector(part) && super::instances::indexed(part).is_some() => found.push(part.clone()),
                None => {}
            }
        }
    }
    let mut found = Vec::new();
    reads(goal.claim(), &mut found);
    let mut state = |read: &Term| {
        let (family, index) = super::instances::indexed(read).filter(|(_, index)| index.is_number())?;
        let at = |index: &Term| family.substitute(&Term::variable("_", false), index).unrolled();
        let first = match read.op() {
            Op::Element(system, member) => system.members[*member].first,
            _ => super::models::first_index(super::conditions(goal), &read.args()[0]),
        };
        // A sum from the first element to the `n`th leaves the one after it.
        let last = parts([goal.claim()], |fold| matches!(fold.op(), Op::Fold(..)) && fold.args()[1].contains(counter));
        let now =
            if index.contains(counter) { index.clone() } else { view.simplified(&(&last.first()?.args()[1] + 1))? };
        Some((at(&first.into()), at(&now)))
    };
    super::distinct(found.iter().filter_map(&mut state))
}

/// Conditions that imply a rate and may be inductive. For `error(n) <= start/n` that is
/// `n*error(n) + start at x[n] <= start`, and for `error(n) <= q^n*start` it is `start at x[n] <= q^n*start`.
pub fn of(view: &mut View, goal: &Goal, counter: &Term) -> Option<Vec<Term>> {
    let (left, signs, right) = goal.claim().as_comparison()?;
    let (error, bound) = match signs {
        Signs::NON_POSITIVE => (left, right),
        Signs::NON_NEGATIVE => (right, left),
        _ => return None,
    };
    let mut states = states(view, goal, counter);
    states.retain(|(first, _)| bound.contains(first));
    (!states.is_empty()).then_some(())?;
    let is_initial = |atom: &Term| states.iter().any(|(first, _)| atom.contains(first)) && !atom.contains(counter);
    let whole = view.expansion.fraction(bound).ok()?;
    // The factor that the initial terms share is found from one of them.
    let (_, coefficient) = grouped(&whole.numerator, is_initial).into_iter().find(|(key, _)| !key.is_one())?;
    let rate = varying_part(view, &over(coefficient, &whole), counter)?;
    let terms = bound.operands(&Op::Add);
    let (initial, rest): (Vec<Term>, Vec<Term>) = terms.into_iter().partition(|term| {
        parts([term], |atom| atom.is_opaque()).iter().any(is_initial)
            && parts([term], |part| matches!(part.op(), Op::Fold(..))).is_empty()
    });
    let start = view.simplified(&(Term::sum(initial) / &rate)).filter(|start| !start.contains(counter))?;
    let now = start.replace(&states);
    let excess = if rest.is_empty() { error.clone() } else { error - Term::sum(rest) };
    Some(match parts([&rate], is_geometric).is_empty() {
        true => {
            // A rate such as `1/(n + 1)` has spent nothing at the start.
            let weight = view.simplified(&(Term::one() / rate))?;
            let spent = view.simplified(&(&weight - weight.substitute(counter, &Term::zero())));
            let weights = super::distinct(spent.into_iter().chain([weight]));
            weights.into_iter().map(|weight| (weight * &excess + &now).at_most(&start)).collect()
        }
        false => vec![now.at_most(&(rate * start))],
    })
}

/// The product of the factors of a fraction that depend on the counter.
fn varying_part(view: &mut View, fraction: &Fraction, counter: &Term) -> Option<Term> {
    let (_, content, primitive) = fraction.numerator.primitive();
    let powers = content.powers().iter().map(|(atom, exponent)| atom.pow(&Term::number(exponent.clone())));
    let above = crate::symbolic::factored(&primitive, view.meter()).1;
    let below = fraction.denominator.iter().flat_map(|(factor, power)| {
        let factors = crate::symbolic::factored(factor, view.meter()).1;
        factors.into_iter().map(move |(factor, own)| factor.to_term().powi(-i64::from(own * *power)))
    });
    let factors = powers.chain(above.iter().map(|(factor, power)| factor.to_term().powi((*power).into()))).chain(below);
    Some(Term::product(factors.filter(|factor| factor.contains(counter))))
}
