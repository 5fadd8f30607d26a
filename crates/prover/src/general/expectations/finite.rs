//! That an expectation is finite: by the statement's own hypothesis, or because its integrand is dominated.

use kernel::formula::{Op, Symbol, Term};
use kernel::{Goal, Proof, Rule, Side};

use crate::general::draft::Draft;
use crate::general::{Context, Prover, dimension, is, parts};

/// The expectation that a hypothesis says is finite if its integrand is a random variable.
fn promised(known: &Term) -> Option<Term> {
    let last = known.operands(&Op::Or).pop().filter(|last| last != known && *last.op() == Op::Defined)?;
    Some(last.args()[0].clone()).filter(is(Symbol::Mean))
}

/// Adds that an expectation is finite, given a hypothesis that promises it.
fn take(prover: &mut Prover, draft: &mut Draft, promise: &Term) -> Option<()> {
    let mean = promised(promise)?;
    if draft.knows(&mean.defined()) {
        return Some(());
    }
    prover.have_by(draft, &mean.defined(), |prover, goal| {
        let mut inner = Draft::new(goal);
        let is_random = mean.args()[0].is_random_variable();
        prover.in_context(Context { speculative: false, ..prover.search.context }, |prover| {
            prover.have(&mut inner, &is_random)
        })?;
        let either = Rule::Either(inner.position(promise)?);
        prover.apply_with(&mut inner, either, |prover, case| {
            prover.step(case, &Rule::Evident).map(|_| vec![Rule::Evident])
        })?;
        prover.apply(&mut inner, Rule::Evident).map(|()| inner.proof)
    })
}

/// Takes each promise among the hypotheses, in order, since one integrand may read the expectations before it.
pub fn take_all(prover: &mut Prover, draft: &mut Draft) {
    for known in draft.goal.hypotheses().to_vec() {
        take(prover, draft, &known);
    }
}

pub fn prove(prover: &mut Prover, goal: &Goal, mean: &Term) -> Option<Proof> {
    let mut draft = Draft::new(goal);
    // A promise over a range is guarded by the ends of that range.
    if goal.hypotheses().iter().any(|known| *known.op() == Op::Or && known.args().last().is_some_and(is(Symbol::All))) {
        crate::general::cases::resolve(prover, &mut draft);
    }
    for all in draft.goal.hypotheses().to_vec().iter().filter(|known| is(Symbol::All)(known)) {
        let is_promise = |value: &&Term| {
            all.instance_at(value).is_some_and(|(_, body)| {
                body.operands(&Op::And).iter().any(|part| promised(part).as_ref() == Some(mean))
            })
        };
        if let Some(value) = mean.variables().iter().find(is_promise) {
            prover.instantiate(&mut draft, all, value)?;
        }
    }
    if draft.goal.hypotheses().iter().any(|known| promised(known).as_ref() == Some(mean)) {
        // The integrand may read expectations that are promised before it.
        let hypotheses = draft.goal.hypotheses().to_vec();
        let (outcome, own) =
            (Term::fresh(false), hypotheses.iter().position(|known| promised(known).as_ref() == Some(mean))?);
        let inner = super::means([&mean.args()[0].at(&outcome)]);
        for known in hypotheses[..=own]
            .iter()
            .filter(|known| promised(known).is_some_and(|other| other == *mean || inner.contains(&other)))
        {
            take(prover, &mut draft, known)?;
        }
    } else {
        dominate(prover, &mut draft, mean)?;
    }
    prover.apply(&mut draft, Rule::Evident).map(|()| draft.proof)
}

/// The sum of an integrand's sizes at the corners of its variables' ranges, which bounds a convex or monotone one.
fn at_corners(goal: &Goal, integrand: &Term, outcome: &Term) -> Term {
    let ranges = Vec::from_iter(goal.hypotheses().iter().filter_map(|all| Some(all.instance_at(outcome)?.1)));
    let values = parts([integrand], |part| is(Symbol::Apply)(part) && part.is_number() && part.args()[1] == *outcome);
    let corners = values.iter().take(3).fold(vec![integrand.clone()], |corners, value| {
        let name = Term::fresh(false);
        let range = Goal::new(ranges.iter().map(|own| own.substitute(value, &name)).collect(), &Term::truth(false));
        let ends = [Side::Lower, Side::Upper].map(|side| range.bounds_on(&name, side).pop());
        corners.iter().flat_map(|own| ends.iter().flatten().map(|end| own.substitute(value, &end.value))).collect()
    });
    Term::sum(corners.iter().filter(|own| !own.contains(outcome) && own.is_total()).map(Term::norm))
}

/// Bounds the integrand by a constant, or by that and two integrands whose expectations are finite.
fn dominate(prover: &mut Prover, draft: &mut Draft, mean: &Term) -> Option<()> {
    let (rows, columns) = mean.sort().spaces()?;
    let (sizes, outcome) = ([rows, columns].map(|space| dimension(&draft.goal, space)), Term::fresh(false));
    let (zero, integrand) = (Term::zero().of(&outcome), mean.args()[0].at(&outcome));
    let is_event = *integrand.op() == Op::If && integrand.args()[1..].iter().all(Term::is_constant);
    let known = parts(draft.goal.hypotheses().iter().chain(draft.goal.background()), |other| {
        is(Symbol::Mean)(other) && other.sort().column().is_some() && draft.knows(&other.defined())
    });
    let functions = Vec::from_iter(known.iter().rev().take(4).map(|other| other.args()[0].clone()));
    let pairs = functions.iter().enumerate().flat_map(|(at, g)| functions[at..].iter().map(move |h| (g, h)));
    let mut bounds = [(&zero, &zero)].into_iter().chain(pairs.filter(|_| !is_event));
    let size = if is_event { Term::one() } else { Term::number(1000) };
    let constant = if is_event { Term::one() } else { at_corners(&draft.goal, &integrand, &outcome) + &size };
    bounds.find_map(|(g, h)| {
        let values = [&sizes[0], &sizes[1], &mean.args()[0], g, h, &size, &size, &constant];
        prover.within(4, |prover| prover.fact(draft, "mean_dominated", &values))
    })
}
