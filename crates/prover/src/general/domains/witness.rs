//! Functions that are given by formulas on an interval: those of a witness, and the proofs about them.

use kernel::formula::{Fold, Sort, Symbol, Term};
use kernel::number::Signs;
use kernel::{Goal, Rule};

use super::classes::as_box;
use super::integrals::{Integrals, Linear};
use crate::general::draft::Draft;
use crate::general::view::View;
use crate::general::{Context, Prover, is, parts};
use crate::symbolic::{coefficients, normal, simplified};

/// The interval from 0 to a length, as a set in a space of dimension 1.
pub fn interval(points: &Sort, length: &Term) -> Option<Term> {
    let x = Term::fresh_of(points);
    Some(Term::property("box", &[&Term::one(), &Term::zero(), length, &x])?.of(&x))
}

/// The unit vector and the length of an interval.
fn axis(set: &Term) -> Option<(Term, Term)> {
    let [_, a, b] = as_box(set).filter(|[size, ..]| size.is_one())?;
    Some((Term::basis(set.sort().signature()?.0[0].column()?, &Term::one()), b - a))
}

/// A formula in the outcome, and its gradient and Laplacian on an interval, as functions.
pub fn jet(set: &Term, formula: &Term, outcome: &Term) -> Option<[Term; 3]> {
    let (unit, length) = axis(set)?;
    let slope = formula.derivative(outcome)? / &length;
    Some([formula.clone(), &slope * unit, slope.derivative(outcome)? / length].map(|own| own.of(outcome)))
}

/// The integral over (0, 1) of a polynomial, or else the midpoint rule for it.
pub fn mean(formula: &Term, outcome: &Term, meter: &kernel::Meter) -> Term {
    const NODES: i64 = 24;
    let whole = normal(&Goal::new(Vec::new(), &Term::truth(false)), formula, meter);
    let exactly = whole.filter(|whole| !whole.denominator_term().contains(outcome)).and_then(|whole| {
        let terms =
            coefficients(&whole.numerator, outcome, 40)?.into_iter().zip(1..).map(|(own, power)| own.to_term() / power);
        Some(Term::sum(terms) / whole.denominator_term())
    });
    exactly.unwrap_or_else(|| {
        Term::sum((0..NODES).map(|at| formula.substitute(outcome, &Term::ratio(2 * at + 1, 2 * NODES)))) / NODES
    })
}

/// A number without its volumes, charts and vectors, if that leaves a formula.
fn plain(view: &mut View, formula: &Term, outcome: &Term) -> Option<Term> {
    let value = |term: Term| {
        let [size, a, b] = as_box(
            term.args().first()?.args().first().filter(|_| is(Symbol::Apply)(&term)).unwrap_or(&term.args()[0]),
        )?;
        let own = if is(Symbol::Volume)(&term) {
            (b - a).pow(&size)
        } else {
            (&a + (b - &a) * outcome) * axis(&term.args()[0].args()[0])?.0
        };
        Some((term, own))
    };
    let is_point = |term: &Term| is(Symbol::Apply)(term) && is(Symbol::Chart)(&term.args()[0]);
    let values = parts([formula], |term| is(Symbol::Volume)(term) || is_point(term)).into_iter().map(value);
    view.term(&formula.replace(&values.collect::<Option<Vec<_>>>()?)).filter(|own| !own.is_general())
}

/// Puts ordinary integrals in place of those of formulas in the claim, and says whether that leaves no other.
pub fn evaluate(prover: &mut Prover, draft: &mut Draft, integrals: &Integrals) -> Option<bool> {
    let (outcome, before, context) = (&integrals.outcome, draft.proof.len(), prover.search.context);
    for mean in parts([&draft.goal.claim().clone()], is(Symbol::Mean)) {
        let (body, mut view) = (mean.args()[0].at(outcome), prover.view(&draft.goal)?);
        let Some(formula) = plain(&mut view, &body, outcome)
            .filter(|_| integrals.integrand(&mean).is_some() && mean.variables().iter().all(Term::is_number))
        else {
            continue;
        };
        let (mut own, with) =
            (formula.mean(outcome), Term::fold(Fold::Integral, outcome, &Term::zero(), &Term::one(), &formula));
        if parts([&body], is(Symbol::Chart)).is_empty() {
            own = mean.clone();
        } else {
            let linear = Linear::new([(Term::one(), mean.clone()), ((-1).into(), own.clone())]);
            integrals.add(prover, draft, (&linear, Signs::ZERO), &|prover, point| prover.expand(point, true))?;
        }
        prover.in_context(Context { pointwise: true, ..context }, |prover| {
            match own.arguments_of(Symbol::Mean) {
                Some([f]) => prover.fact(draft, "mean_integral", &[f, &formula.of(outcome)])?,
                _ => return prover.apply(draft, Rule::Replace { term: mean.clone(), with: own }),
            }
            prover.apply(draft, Rule::Replace { term: mean.clone(), with })
        })?;
    }
    let is_left = |term: &Term| is(Symbol::Mean)(term) || is(Symbol::Peak)(term);
    Some(draft.proof.len() > before && parts([draft.goal.claim()], is_left).is_empty())
}

/// Adds a claim that a formula is in a Sobolev space.
pub fn sobolev(prover: &mut Prover, draft: &mut Draft) -> Option<()> {
    let args = draft.goal.claim().args().to_vec();
    let ([size, a, b], (unit, _)) = (as_box(&args[0])?, axis(&args[0])?);
    let mut values = vec![&size, &args[0], &a, &b, &args[1], &args[2], &args[3]];
    let Some(laplacian) = args.get(4) else { return prover.fact(draft, "interval_sobolev", &values) };
    let outcome = Term::fresh(false);
    let slope = prover.view(&draft.goal)?.term(&unit.dot(&args[3].at(&outcome)))?.of(&outcome);
    values.extend([&slope, laplacian]);
    prover.fact(draft, "interval_sobolev_second", &values)
}

/// Adds that a weak formulation holds for formulas, by moving the derivative off its test function.
pub fn by_parts(prover: &mut Prover, draft: &mut Draft, integrals: &Integrals, linear: &Linear) -> Option<()> {
    let ([test], outcome, set) = (&integrals.members.all[..], &integrals.outcome, integrals.set.as_ref()?) else {
        return None;
    };
    let ([v, h], (unit, _), mut view) = (&test.jet[..], axis(set)?, prover.view(&draft.goal)?) else { return None };
    (test.vanishes && draft.goal.claim().as_equation().is_some()).then_some(())?;
    let residual = integrals.whole(linear).replace(&[(h.at(outcome), unit.clone()), (v.at(outcome), Term::zero())]);
    let flux =
        simplified(&draft.goal, &plain(&mut view, &residual, outcome)?, prover.meter).filter(|flux| !flux.is_zero())?;
    let [u, g, _] = jet(set, &flux, outcome)?;
    let (rule, identity) = crate::general::draft::fact("by_parts", &[set, &unit, &u, v, &g, h])?;
    prover.apply(draft, rule)?;
    let mut difference = linear.clone();
    difference.parts.push(((-1).into(), identity.args()[0].clone()));
    integrals.add(prover, draft, (&difference, Signs::ZERO), &|prover, point| prover.expand(point, true))
}
