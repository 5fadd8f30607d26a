//! `exists`, which is `not all`: by a point, by a path, or by a change of sign.

use kernel::formula::{Op, Symbol, Term};
use kernel::number::{Signs, Unary};
use kernel::rules::is_open;
use kernel::{Goal, Inequality, Proof, Rule};

use super::{absurd, as_eventual, eventually, expansions, paths, seems_true, without_holds};
use crate::general::draft::Draft;
use crate::general::quantifiers::Leaf;
use crate::general::{Context, Prover, conditions, distinct, instances, is, models, parts};
use crate::symbolic::{inverted, simplified, solutions};

/// The points for which a proof is tried.
const MAX_ATTEMPTS: usize = 4;

/// Proves the claim by a point. `how` shows what is said of it.
pub fn at(prover: &mut Prover, mut draft: Draft, point: &Term, how: Leaf) -> Option<Proof> {
    let all = draft.goal.claim().not();
    let (range, instance) = all.instance_at(point)?;
    prover.have(&mut draft, &range)?;
    prover.have_by(&mut draft, &instance.not(), &mut *how)?;
    prover.apply_with(&mut draft, Rule::Cases(all.clone()), |prover, case| {
        if *case.claim() != all.not() {
            return prover.prove_aside(case);
        }
        let mut inner = Draft::new(case);
        if is_open(case) {
            prover.instantiate(&mut inner, &all, point)?;
        }
        absurd(prover, inner)
    })?;
    prover.apply(&mut draft, Rule::Evident).map(|()| draft.proof)
}

/// Where a formula is stationary, and where it is 0.
pub fn special_points(prover: &Prover, region: &Goal, formula: &Term, x: &Term) -> Vec<Term> {
    let roots = |gap: Term| {
        let found = solutions(region, &gap, x, prover.meter);
        if found.is_empty() { Vec::from_iter(inverted(&gap, x, Term::zero())) } else { found }
    };
    let all = formula.derivative(x).into_iter().chain([formula.clone()]).flat_map(roots);
    all.filter_map(|root| simplified(region, &root, prover.meter)).filter(|root| !root.contains(x)).collect()
}

/// The constants that the limits of the quotients in an order of growth suggest.
fn by_ratios(prover: &Prover, goal: &Goal, wanted: &Term, constant: &Term) -> Option<Term> {
    let ratio = |known: &Term| {
        let [range, set] = as_eventual(known)? else { return None };
        let x = eventually::variable(range);
        let condition = without_holds(&set.at(&x)).clone();
        let plain = expansions::plain(prover, goal, &condition, &x)?;
        let [f, _, g] = expansions::as_order(&plain).filter(|[_, c, _]| c == constant)?;
        Some(expansions::value(prover, goal, &(f / g), &x)?.0.abs())
    };
    let sides = parts([wanted], |part| as_eventual(part).is_some());
    let total =
        Term::sum(Some(&sides).filter(|sides| !sides.is_empty())?.iter().map(ratio).collect::<Option<Vec<_>>>()?);
    let is_denied = !parts([wanted], |part| *part.op() == Op::Not && sides.contains(&part.args()[0])).is_empty();
    simplified(goal, &if is_denied { total / 4 } else { total + 1 }, prover.meter)
}

/// What a constant may have to exceed: the parameters, and the first element of each sequence.
fn size(goal: &Goal) -> Term {
    let own = |x: Term| match x.sort().signature() {
        None => Some(x.norm()).filter(|_| !x.is_integer()),
        Some(([from], to)) if *from == kernel::formula::Sort::NUMBER && to.spaces().is_some() => {
            Some(x.at(&models::first_index(conditions(goal), &x).into()).norm()).filter(|_| goal.claim().contains(&x))
        }
        _ => None,
    };
    Term::sum(goal.variables().into_iter().filter_map(own)) + 1
}

fn numbers(prover: &Prover, goal: &Goal, x: &Term, [range, wanted]: [&Term; 2]) -> Vec<Term> {
    let mut found = crate::general::domains::constants(goal, wanted);
    let region = goal.assuming(std::slice::from_ref(range), goal.claim());
    let gaps = Vec::from_iter(wanted.operands(&Op::And).iter().filter_map(Inequality::of).map(|own| own.gap));
    let roots = Vec::from_iter(gaps.iter().flat_map(|gap| special_points(prover, &region, gap, x)));
    let middle = roots.first().zip(roots.last()).filter(|(a, b)| a != b).map(|(a, b)| (a + b) / 2);
    for root in roots.into_iter().chain(middle) {
        let near = if x.is_integer() { root.unary(Unary::Floor) } else { root };
        found.extend([near.clone(), &near + 1, &near - 1, &near / 2]);
    }
    let [fixed, _] = paths::along(goal, range, x, x);
    let (size, constants) = (size(goal), [1, 2, 4, 10, 100, 10_000, 100_000_000].map(Term::from));
    let growing = [size.clone(), size.powi(2) * 10, size.exp(), -size];
    // A claim about sequences is seldom true with one constant for all of them.
    let ladder = if wanted.variables().iter().all(Term::is_number) {
        [&constants[..], &fixed, &growing].concat()
    } else {
        [&growing[..2], &constants[..2]].concat()
    };
    found.extend(ladder.into_iter().map(|value| if x.is_integer() { value.unary(Unary::Ceil) } else { value }));
    found
}

/// A root lies between two points at which a differentiable formula has opposite signs.
fn by_signs(prover: &mut Prover, mut draft: Draft, x: &Term, [range, wanted]: [&Term; 2]) -> Option<Proof> {
    let gap = Inequality::of(wanted).filter(|own| own.signs == Signs::ZERO && !x.is_integer())?.gap;
    let ([fixed, _], size) = (paths::along(&draft.goal, range, x, x), size(&draft.goal));
    let small = [Term::zero(), Term::one(), Term::one() / &size, size.clone(), (-&size).exp(), size.exp()];
    let points = distinct(fixed.into_iter().chain(small.iter().flat_map(|own| [own.clone(), -own])));
    let with_sign = |signs: Signs| {
        let condition = range.and(&gap.has_sign(signs));
        points.iter().find(|point| seems_true(prover, &draft.goal, &condition.substitute(x, point))).cloned()
    };
    let (below, above) = (with_sign(Signs::NON_POSITIVE)?, with_sign(Signs::NON_NEGATIVE)?);
    prover.have_in_earnest(&mut draft, &gap.substitute(x, &below).has_sign(Signs::NON_POSITIVE))?;
    prover.have_in_earnest(&mut draft, &gap.substitute(x, &above).has_sign(Signs::NON_NEGATIVE))?;
    let (rule, exists) = crate::general::draft::fact("intermediate_value", &[&gap.of(x), &below, &(&above - &below)])?;
    prover.apply_with(&mut draft, rule, Prover::prove)?;
    let root = prover.search.new_variable(false);
    prover.search.chosen.push((exists.unrolled(), root.clone()));
    let condition = draft.position(&exists.unrolled())?;
    prover.apply(&mut draft, Rule::Choose { condition, variable: root.clone() })?;
    at(prover, draft, &(&below + &root * (&above - &below)), &mut |prover, goal| prover.prove(goal))
}

pub fn prove(prover: &mut Prover, goal: &Goal) -> Option<Proof> {
    let (all, mut draft, context) = (goal.claim().not(), Draft::new(goal), prover.search.context);
    instances::name_exceptions(prover, &mut draft);
    let (goal, x) = (&draft.goal.clone(), all.fresh_instance()?);
    let (range, body) = all.instance_at(&x)?;
    let (wanted, mut points) = (body.not(), Vec::from_iter(models::failing_point(&all, prover.meter)));
    let has_point = !points.is_empty();
    if x.is_number() {
        // What samples say of a nested claim is only a guess.
        let place = if parts([&wanted], |part| is(Symbol::All)(part) || as_eventual(part).is_some()).is_empty() {
            points.len()
        } else {
            0
        };
        points.splice(place..place, numbers(prover, goal, &x, [&range, &wanted]));
    }
    if !has_point {
        points.extend(
            goal.variables().into_iter().filter(|own| own.sort() == x.sort() && (own.is_integer() || !x.is_integer())),
        );
    }
    let is_likely = |prover: &Prover, point: &Term| {
        all.instance_at(point)
            .is_some_and(|(range, body)| seems_true(prover, goal, &range) && seems_true(prover, goal, &body.not()))
    };
    prover.in_context(Context { aside: false, ..context }, |prover| {
        let (mut attempts, is_nested) = (0, is(Symbol::All)(&body));
        let by_path = |prover: &mut Prover| prover.within(2, |prover| paths::prove(prover, draft.clone()));
        if let Some(proof) = is_nested.then(|| by_path(prover)).flatten() {
            return Some(proof);
        }
        let by_ratio = by_ratios(prover, goal, &wanted, &x);
        for point in distinct(by_ratio.iter().cloned().chain(points)) {
            if attempts < MAX_ATTEMPTS && (by_ratio.as_ref() == Some(&point) || is_likely(prover, &point)) {
                attempts += 1;
                let share = prover.meter.remaining() / 4 * if attempts == 1 { 3 } else { 2 };
                let proof = prover.on_steps(share, |prover| {
                    at(prover, draft.clone(), &point, &mut |prover, goal| prover.prove(goal))
                });
                if proof.is_some() {
                    return proof;
                }
            }
        }
        (!is_nested).then(|| by_path(prover))?.or_else(|| by_signs(prover, draft.clone(), &x, [&range, &wanted]))
    })
}
