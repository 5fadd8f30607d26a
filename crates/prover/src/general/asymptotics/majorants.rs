//! Formulas that bound the size of an unknown sequence, from what is assumed at each index or eventually.

use kernel::formula::{Op, Symbol, Term};
use kernel::number::{Binary, Signs};
use kernel::{Goal, Proof, Rule};

use super::{as_eventual, expansions, without_holds};
use crate::general::draft::Draft;
use crate::general::norms::upper_bound;
use crate::general::view::View;
use crate::general::{Prover, is, parts};

/// Whether a term reads something unknown that changes with `x`.
pub fn is_unknown(term: &Term, x: &Term) -> bool {
    !parts([term], |part| part.is_opaque() && part.contains(x)).is_empty()
}

/// A bound on the size of a term. `steps` gets those of its sums and products, the innermost first.
fn size(view: &mut View, known: &[Term], term: &Term, x: &Term, steps: &mut Vec<Rule>) -> Option<Term> {
    if !is_unknown(term, x) {
        return Some(term.norm());
    }
    let is_size = term.is_number() && view.is_evident(&term.has_sign(Signs::NON_NEGATIVE));
    for own in [term.norm()].into_iter().chain(is_size.then(|| term.clone())) {
        let own = view.term(&own)?;
        if let Some(bound) =
            known.iter().filter_map(|known| upper_bound(view, known, &own)).find(|bound| !is_unknown(bound, x))
        {
            return Some(bound);
        }
    }
    let mut of = |part: &Term| size(view, known, part, x, steps);
    let (name, [a, b]) = match (term.op(), term.args()) {
        (Op::Add, [a, b]) => ("norm_sum", [a.clone(), b.clone()]),
        (Op::Sub, [a, b]) => ("norm_sum", [a.clone(), -b]),
        (Op::Mul, [a, b]) if b.is_number() => ("norm_product", [a.clone(), b.clone()]),
        (Op::Mul, [a, b]) => return Some(of(a)? * of(b)?),
        (Op::Binary(Binary::Div), [a, b]) if !is_unknown(b, x) => return Some(of(a)? / b.abs()),
        (Op::Binary(Binary::Pow), [a, k]) if k.as_small_integer().is_some_and(|k| k > 0) => return Some(of(a)?.pow(k)),
        (Op::Neg, [a]) => return of(a),
        (_, [a]) if *term == a.norm() => return of(a),
        _ => return None,
    };
    let (first, second) = (of(&a)?, of(&b)?);
    let bound = if name == "norm_sum" { &first + &second } else { &first * &second };
    steps.push(Rule::Fact { name: name.into(), values: vec![a, b, first, second] });
    Some(bound)
}

/// A formula in `x` that is at least the size of the term, for large `x`.
pub fn of(prover: &Prover, goal: &Goal, term: &Term, x: &Term) -> Option<Term> {
    with_steps(prover, goal, term, x, &mut Vec::new())
}

/// Adds that bound.
pub fn add(prover: &mut Prover, draft: &mut Draft, term: &Term, x: &Term) -> Option<()> {
    let mut steps = Vec::new();
    let bound = term.at_most(&with_steps(prover, &draft.goal, term, x, &mut steps)?);
    steps.into_iter().try_for_each(|step| prover.apply(draft, step))?;
    prover.have_in_earnest(draft, &bound)
}

fn with_steps(prover: &Prover, goal: &Goal, term: &Term, x: &Term, steps: &mut Vec<Rule>) -> Option<Term> {
    let at_x = |known: &Term| match as_eventual(known) {
        Some(args) => Some(without_holds(&args[1].at(x)).clone()),
        None => known.instance_at(x).filter(|_| is(Symbol::All)(known)).map(|(_, body)| body),
    };
    let known = Vec::from_iter(goal.hypotheses().iter().filter_map(at_x).flat_map(|known| known.operands(&Op::And)));
    let mut view = prover.view(&goal.assuming(&[&known[..], &[x.at_least(&100.into())]].concat(), goal.claim()))?;
    size(&mut view, &known, term, x, steps)
}

/// A limit that the claim gives a value, because the distance from that has a majorant which vanishes.
pub fn squeeze(prover: &mut Prover, mut draft: Draft, limit: &Term) -> Option<Proof> {
    let claim = without_holds(draft.goal.claim()).clone();
    let value = claim.as_equation().filter(|sides| sides.contains(limit))?.iter().find(|side| !side.contains(limit))?;
    let (range, x) = (&limit.args()[0], super::eventually::variable(&limit.args()[0]));
    let distance = if *value == value.zero_like() { limit.args()[1].at(&x) } else { limit.args()[1].at(&x) - value };
    let majorant = of(prover, &draft.goal, &distance, &x)?.of(&x);
    let start = expansions::evaluate(prover, &mut draft, &Term::symbol(Symbol::Limit, &[range, &majorant]))?;
    let thresholds = super::eventually::assumed(prover, &mut draft, range)?;
    let start = super::eventually::furthest(start, &thresholds);
    let rule = crate::general::draft::fact("limit_reached", &[range, &limit.args()[1], &majorant, value, &start])?.0;
    prover.apply_with(&mut draft, rule, |prover, goal| {
        expansions::each_point(prover, goal, &|prover, mut inner, point| {
            thresholds.iter().try_for_each(|own| own.at(prover, &mut inner, point))?;
            prover.go_on(inner)
        })
    })?;
    prover.go_on(draft)
}

/// A sequence tends to 0 if a hypothesis bounds its size by the steps of another, which is bounded below.
pub fn by_decrease(prover: &mut Prover, mut draft: Draft, limit: &Term) -> Option<Proof> {
    let (k, goal) = (Term::fresh(true), draft.goal.clone());
    (limit.args()[0] == Term::numbers(true)).then_some(())?;
    let (mut view, term) =
        (prover.view(&goal.assuming(&[k.at_least(&100.into())], goal.claim()))?, limit.args()[1].at(&k));
    let (size, signed) = (view.term(&term.norm())?, view.term(&term)?);
    for (range, body) in
        goal.hypotheses().iter().filter(|known| is(Symbol::All)(known)).filter_map(|all| all.instance_at(&k))
    {
        let Some(step) = [&size, &signed].into_iter().find_map(|own| upper_bound(&mut view, &body, own)) else {
            continue;
        };
        let later = parts([&step], |part| is(Symbol::Apply)(part) && part.args()[1] == &k + 1);
        let potential =
            view.simplified(&step.replace(&Vec::from_iter(later.iter().map(|own| (own.clone(), Term::zero())))))?;
        let first = Goal::new(vec![range], goal.claim()).bounds_on(&k, kernel::Side::Lower).pop()?.value;
        // The least value is the potential at the lower bounds of its parts, or else 0.
        let lower = |part: &Term| {
            let known = goal.hypotheses().iter().filter_map(|all| Some(all.instance_at(&k)?.1));
            let flipped = known
                .filter_map(|own| own.as_comparison().map(|(left, signs, right)| left.compare(signs.flipped(), right)));
            Vec::from_iter(flipped)
                .iter()
                .filter_map(|own| upper_bound(&mut view, own, part))
                .find(|bound| !bound.contains(&k))
        };
        let reads = parts([&potential], |part| is(Symbol::Apply)(part) && part.contains(&k));
        let bounds = reads.iter().map(lower).collect::<Option<Vec<_>>>();
        let least =
            bounds.map_or(Term::zero(), |bounds| potential.replace(&Vec::from_iter(reads.into_iter().zip(bounds))));
        if !later.is_empty()
            && prover
                .fact_in_earnest(
                    &mut draft,
                    "decrease_vanishes",
                    &[&limit.args()[1], &potential.of(&k), &first, &least],
                )
                .is_some()
        {
            return prover.go_on(draft);
        }
    }
    None
}
