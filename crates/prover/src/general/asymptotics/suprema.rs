//! A supremum is a bound that is attained or approached.

use kernel::formula::{Symbol, Term};
use kernel::number::Signs;
use kernel::{Goal, Proof, Rule};

use super::{existence, expansions, paths, seems_true, without_holds};
use crate::general::draft::{Draft, fact};
use crate::general::norms::upper_bound;
use crate::general::{Prover, distinct, is, parts};
use crate::symbolic::simplified;

/// The first supremum in the claim that nothing is known of.
pub fn unknown(goal: &Goal) -> Option<Term> {
    let is_bounded = |term: &Term| {
        goal.hypotheses().iter().any(|known| known.as_comparison().is_some_and(|(left, ..)| left == term))
    };
    parts([goal.claim()], is(Symbol::Supremum)).into_iter().find(|term| !is_bounded(term))
}

/// A fresh variable that can stand for any point of a range.
fn variable(range: &Term) -> Option<Term> {
    let point = Term::fresh_of(range.sort().signature()?.0.first()?);
    Term::every(range, &Term::truth(false).of(&point)).fresh_instance()
}

/// Adds that the supremum is at least a value, since any smaller number is exceeded.
fn at_least(prover: &mut Prover, draft: &mut Draft, term: &Term, value: &Term) -> Option<()> {
    let [range, f] = term.args() else { return None };
    prover.have_by(draft, &term.at_least(value), |prover, goal| {
        let (mut inner, name) = (Draft::new(goal), prover.search.new_variable(false));
        prover.apply(&mut inner, Rule::Name { variable: name.clone(), term: term.clone() })?;
        prover.apply(&mut inner, Rule::Cases(name.at_least(value)))?;
        let x = variable(range)?;
        let (exceeded, point) = (Term::every(range, &f.at(&x).at_most(&name).of(&x)).not(), prover.variable_like(&x));
        let about_it =
            Vec::from_iter((0..inner.goal.hypotheses().len()).filter(|at| inner.goal.hypotheses()[*at].contains(term)));
        prover.have_by(&mut inner, &exceeded, |prover, goal| {
            prover.by(Draft::new(goal), Rule::Forget(about_it.clone()))
        })?;
        let condition = inner.position(&exceeded.unrolled())?;
        prover.apply(&mut inner, Rule::Choose { condition, variable: point.clone() })?;
        let (rule, bound) = fact("supremum_bound", &[range, f])?;
        prover.apply(&mut inner, rule)?;
        prover.instantiate(&mut inner, &bound, &point)?;
        prover.finish(inner)
    })
}

pub fn prove(prover: &mut Prover, goal: &Goal, term: &Term) -> Option<Proof> {
    let ([range, f], mut view) = (term.args(), prover.view(goal)?) else { return None };
    let x = variable(range)?;
    let (inside, formula, t) = (range.at(&x), f.at(&x), Term::fresh(false));
    let region = goal.assuming(std::slice::from_ref(&inside), goal.claim());
    let (mut points, mut values) = (vec![x.zero_like()], Vec::new());
    if x.is_number() {
        let [fixed, moving] = paths::along(goal, &inside, &x, &t);
        points =
            [fixed, existence::special_points(prover, &region, &formula, &x), vec![Term::ratio(1, 2), Term::one()]]
                .concat();
        values.extend(
            moving.iter().filter_map(|end| Some(expansions::value(prover, goal, &formula.substitute(&x, end), &t)?.0)),
        );
    }
    points.extend(goal.variables().into_iter().filter(|own| own.sort() == x.sort()));
    points.retain(|point| seems_true(prover, goal, &range.at(point)));
    values.extend(points.iter().filter_map(|point| simplified(goal, &f.at(point), prover.meter)));
    // The claim's own bound may be simpler than the exact value, or the only one that is known.
    let (plain, claim) = (view.term(term)?, without_holds(goal.claim()));
    let opposite = claim.as_equation().map_or(claim.not(), |sides| sides[0].at_least(&sides[1]));
    let claimed = [claim.clone(), opposite].map(|claim| upper_bound(&mut view, &claim, &plain));
    let mut bounds = distinct(claimed.iter().flatten().cloned().chain(values));
    bounds.retain(|value| !value.contains(term) && seems_true(prover, &region, &formula.at_most(value)));
    let is_enough = |value: &Term| claimed[0].as_ref() == Some(value) && claim.as_equation().is_none();
    bounds.iter().take(3).find_map(|value| {
        prover.within(2, |prover| {
            let mut draft = Draft::new(goal);
            let point = points
                .iter()
                .find(|point| prover.speculatively(|prover| prover.have(&mut draft, &range.at(point))).is_some())?;
            prover.fact_in_earnest(&mut draft, "supremum_least", &[range, f, point, value])?;
            if !is_enough(value) || claim.as_comparison().is_some_and(|(_, signs, _)| signs == Signs::NEGATIVE) {
                at_least(prover, &mut draft, term, value)?;
            }
            prover.go_on(draft)
        })
    })
}
