//! That a formula is integrable or in a Sobolev space, and that a box is a domain.

use kernel::formula::{Symbol, Term};
use kernel::number::Signs;
use kernel::{Goal, Proof, Rule};

use super::integrals::{Integrals, Linear};
use super::members::Members;
use super::{deep_parts, evident, forget, witness};
use crate::general::draft::{Draft, fact};
use crate::general::functions::{constant, is_formula};
use crate::general::{Context, Prover, dimension, is, parts};

/// The dimension and the ends of a box.
pub fn as_box(set: &Term) -> Option<[Term; 3]> {
    let condition = set.at(&Term::fresh_of(set.sort().signature()?.0.first()?));
    let ("box", [size, a, b, _]) = condition.as_property()? else { return None };
    Some([size, a, b].map(Term::clone))
}

/// Adds the constants of a box, and if `has_point`, what is known of the chart.
pub fn describe(prover: &mut Prover, draft: &mut Draft, set: &Term, has_point: bool) -> Option<()> {
    let own = as_box(set);
    if let Some([size, a, b]) = &own {
        prover.fact(draft, "box_constants", &[size, set, a, b])?;
    }
    has_point.then(|| prover.fact(draft, "chart", &[set]))??;
    let [size, a, b] = own.filter(|[size, ..]| size.is_one())?;
    prover.fact(draft, "interval_chart", &[&size, set, &a, &b])
}

pub fn domain(prover: &mut Prover, goal: &Goal) -> Option<Proof> {
    let (mut draft, own) = (Draft::new(goal), &goal.claim().args()[0]);
    let chart = own.arguments_of(Symbol::Chart);
    describe(prover, &mut draft, chart.map_or(own, |args| &args[0]), chart.is_some());
    evident(prover, draft)
}

pub fn finite(prover: &mut Prover, goal: &Goal) -> Option<Proof> {
    let mut draft = Draft::new(goal);
    prover.fact(&mut draft, "lebesgue_mean", &[&goal.claim().args()[0].args()[0]])?;
    evident(prover, draft)
}

/// A Lipschitz map grows no faster than its argument, and a smooth function no faster than the square of that.
fn by_growth(prover: &mut Prover, draft: &mut Draft, call: &Term, outcome: &Term) -> Option<()> {
    let [f, argument] = call.args() else { return None };
    let has_slope = if is(Symbol::Apply)(call) {
        constant(&draft.goal, "lipschitz", f)
    } else {
        constant(&draft.goal, "smooth", f)
    };
    let (slope, is_linear) = (has_slope.or(constant(&draft.goal, "smooth", f))?.clone(), has_slope.is_some());
    let classes = draft.goal.hypotheses().iter().filter_map(|known| known.arguments_of(Symbol::Lebesgue));
    let exponents = classes.filter(|args| argument.contains(&args[0].at(outcome))).map(|args| args[1].clone());
    let exponent = exponents.max_by_key(|r| r.as_number().cloned()).unwrap_or_else(Term::zero);
    let zero = argument.zero_like();
    let at_zero = call.with_args(vec![f.clone(), zero.clone()]).norm();
    let [bound, exponent, slope, at_zero] = match is_linear {
        true => [argument.clone(), exponent, slope, at_zero],
        false => {
            [argument.norm().powi(2), exponent * 2, (slope + 1) / 2, at_zero + f.gradient(&zero).norm().powi(2) / 2]
        }
    };
    let [m, n] = [call, &bound].map(|own| Some(dimension(&draft.goal, own.sort().column()?)));
    let values = [&m?, &n?, &call.of(outcome), &bound.of(outcome), &exponent, &slope, &at_zero];
    let (name, growth) = match (is(Symbol::Apply)(call), is_linear) {
        (true, true) => ("lipschitz_growth", constant(&draft.goal, "lipschitz", f)?.clone()),
        (true, false) => ("smooth_growth", constant(&draft.goal, "smooth", f)?.clone()),
        _ => ("gradient_growth", constant(&draft.goal, "smooth", f)?.clone()),
    };
    let (rule, all) = fact(name, &[f, &growth, &zero])?;
    let sure = call.norm().at_most(&(&slope * bound.norm() + &at_zero)).probability(outcome).equals(&Term::one());
    prover.apply(draft, rule)?;
    prover.in_context(Context { pointwise: false, speculative: false, ..prover.search.context }, |prover| {
        prover.have_by(draft, &sure, |prover, goal| {
            let mut inner = Draft::new(goal);
            let integrals = Integrals::new(prover, &mut inner)?;
            let (linear, point) = (
                Linear::new([(Term::one(), sure.args()[0].clone()), (Term::one(), (-1).into())]),
                argument.substitute(outcome, &integrals.outcome),
            );
            integrals
                .add(prover, &mut inner, (&linear, Signs::ZERO), &|prover, at| prover.instantiate(at, &all, &point))?;
            prover.finish(inner)
        })?;
        prover.fact(draft, "lebesgue_dominated", &values)
    })
}

pub fn lebesgue(prover: &mut Prover, goal: &Goal) -> Option<Proof> {
    let (mut draft, outcome, f) = (Draft::new(goal), Term::fresh(false), &goal.claim().args()[0]);
    // The form of a given formula says more than a class that it is known to be in.
    let is_given =
        |known: &Term| is(Symbol::Lebesgue)(known) && is_formula(&known.args()[0]) && known.args()[0].is_constant();
    forget(prover, &mut draft, is_given)?;
    if !deep_parts([f], &is(Symbol::Chart)).is_empty() {
        for chart in parts([&f.at(&outcome)], is(Symbol::Chart)) {
            describe(prover, &mut draft, &chart.args()[0], true);
        }
    }
    let is_call = |part: &Term| {
        (is(Symbol::Apply)(part) || is(Symbol::Gradient)(part)) && part.args()[1] != outcome && part.contains(&outcome)
    };
    for call in parts([&f.at(&outcome)], is_call) {
        by_growth(prover, &mut draft, &call, &outcome);
    }
    let is_possible = |conditions: Term| conditions != Term::truth(false);
    evident(prover, draft.clone()).or_else(|| {
        goal.claim()
            .lebesgue_conditions(draft.goal.hypotheses())
            .is_some_and(is_possible)
            .then(|| prover.by(draft, Rule::Unfold))?
    })
}

/// A member of a smaller class, a combination of members, or a formula on an interval.
pub fn sobolev(prover: &mut Prover, goal: &Goal) -> Option<Proof> {
    let ([set, vanishes, jet @ ..], mut draft) = (goal.claim().args(), Draft::new(goal)) else { return None };
    let outcome = Term::fresh(false);
    let members = Members::new(goal, Some(set), &outcome);
    let Some(own) = members.read(&mut prover.view(goal)?, &jet[0].at(&outcome)) else {
        return witness::sobolev(prover, &mut draft).and_then(|()| evident(prover, draft));
    };
    for member in own.terms.iter().map(|(at, _)| &members.all[*at]) {
        let z = Term::from(i64::from(member.vanishes));
        if let [u, g, l] = &member.jet[..] {
            prover.fact(&mut draft, "sobolev_order", &[set, &z, u, g, l])?;
        }
        if member.vanishes && vanishes.is_zero() {
            prover.fact(&mut draft, "sobolev_boundary", &[set, &member.jet[0], &member.jet[1]])?;
        }
    }
    let (name, zero) = (if jet.len() == 2 { "sobolev_step" } else { "sobolev_second_step" }, Term::zero());
    let (mut sum, mut weight) = (members.all[own.terms[0].0].jet.clone(), own.terms[0].1.clone());
    let others = if own.terms.len() == 1 { vec![(own.terms[0].0, zero)] } else { own.terms[1..].to_vec() };
    for (position, (at, share)) in others.iter().enumerate() {
        if draft.knows(goal.claim()) {
            break;
        }
        let next = &members.all[*at].jet;
        let combined =
            sum.iter().zip(next).map(|(u, v)| (&weight * u.at(&outcome) + share * v.at(&outcome)).of(&outcome));
        let whole = if position + 1 == others.len() { jet.to_vec() } else { combined.collect() };
        let mut values = vec![set, vanishes, &weight, share];
        for (order, own) in whole.iter().enumerate().take(jet.len()) {
            values.extend([sum.get(order)?, next.get(order)?, own]);
        }
        prover.fact(&mut draft, name, &values)?;
        (sum, weight) = (whole, Term::one());
    }
    evident(prover, draft)
}
