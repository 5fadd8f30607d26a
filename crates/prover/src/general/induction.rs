//! Induction on an index of a general claim.

use std::sync::Arc;

use kernel::formula::{Fold, Member, Meter, Op, Read, Recurrence, Spatial, Symbol, Term, close};
use kernel::number::{Binary, Signs};
use kernel::{Goal, Proof, Rule, Side};

use super::draft::Draft;
use super::instances::indexed;
use super::norms::upper_bound;
use super::view::View;
use super::{Context, Prover, distinct, gram, inverses, is, parts, potentials, quantifiers};
use crate::search::{Effort, Search};
use crate::symbolic::simplified;

/// The integer variables that the indices of the terms depend on.
fn counters<'t>(view: &mut View, terms: impl IntoIterator<Item = &'t Term>) -> Vec<Term> {
    let written: Vec<Term> = terms.into_iter().filter_map(|term| view.term(term)).collect();
    let indices = Term::subterms_of(&written)
        .into_iter()
        .rev()
        .filter_map(indexed)
        .filter(|(family, _)| family.as_spatial() != Some(Spatial::Basis));
    distinct(indices.flat_map(|(_, index)| index.variables()).filter(Term::is_integer))
}

pub fn start(goal: &Goal, counter: &Term) -> Option<Term> {
    let bounds = goal
        .bounds_on(counter, Side::Lower)
        .into_iter()
        .filter(|bound| bound.value.is_integer() && !bound.value.is_general());
    bounds
        .map(|bound| bound.value + i64::from(bound.strict))
        .max_by_key(|start| start.as_small_integer().unwrap_or(i64::MAX))
}

/// Adds the condition, having shown it for all values from the counter's least up to the counter.
fn induct(prover: &mut Prover, draft: &mut Draft, condition: &Term, counter: &Term, order: u32) -> Option<()> {
    let (mut start, mut view) = (start(&draft.goal, counter)?, prover.view(&draft.goal)?);
    // A potential is mostly evident one step before the claim begins. The best iterate in it stays that of the whole run.
    let is_potential = condition != draft.goal.claim() && !super::classes::functions(&draft.goal).is_empty();
    let best = parts([condition], |part| is_potential && super::is_fold(Fold::Maximum)(part));
    let name = Vec::from_iter(best.iter().map(|part| (part.clone(), Term::fresh(false))));
    let back = Vec::from_iter(name.iter().map(|(part, name)| (name.clone(), part.clone())));
    let earlier = condition.replace(&name).substitute(counter, &(&start - 1)).unrolled();
    if is_potential && order == 1 && view.is_evident(&earlier.holds()) {
        start = start - 1;
    }
    let (point, index) = (Term::fresh(false), Term::fresh(true));
    // A dimension that ends a sum runs with the counter, while the space stays as it is.
    let dimensions = parts([condition], |term| term.as_spatial() == Some(Spatial::Dimension))
        .into_iter()
        .filter(|size| view.offset(size, counter) == Some(0));
    let pairs: Vec<(Term, Term)> = dimensions.chain([counter.clone()]).map(|term| (term, index.clone())).collect();
    let range = Term::all([point.integral(), point.at_least(&start), point.at_most(counter)]);
    let all =
        Term::every(&range.of(&point), &condition.replace(&name).replace(&pairs).replace(&back).holds().of(&index));
    let context = Context { inducting: true, aside: false, ..prover.search.context };
    prover.in_context(context, |prover| {
        prover.have_by(draft, &all, |prover, goal| {
            let mut inner = Draft::new(goal);
            let variable = quantifiers::open(prover, &mut inner)?;
            prover.by(inner, Rule::Induct { variable, start: start.clone(), order })
        })
    })?;
    prover.instantiate(draft, &all, counter)
}

/// The orders to try: 1, how far back a recurrence or a hypothesis reads, and 2 in case the first step is unlike the rest.
fn orders(view: &mut View, goal: &Goal) -> Vec<u32> {
    distinct([1].into_iter().chain(longest_lag(view, goal).filter(|lag| (2..=4).contains(lag))).chain([2]))
}

fn longest_lag(view: &mut View, goal: &Goal) -> Option<u32> {
    let lags = parts([goal.claim()], |_| true)
        .into_iter()
        .filter_map(|term| if let Op::Element(system, _) = term.op() { Some(system.longest_lag()) } else { None });
    let mut lags: Vec<u32> = lags.collect();
    for (_, body) in recurrences(goal) {
        let indices: Vec<Term> = parts([&body], is(Symbol::Apply)).iter().map(|read| read.args()[1].clone()).collect();
        let offsets = indices
            .iter()
            .flat_map(|a| indices.iter().map(move |b| (a, b)))
            .filter(|(a, b)| a.is_number() && b.is_number())
            .filter_map(|(a, b)| view.offset(a, b));
        lags.extend(offsets.max().and_then(|lag| u32::try_from(lag).ok()));
    }
    lags.into_iter().max()
}

/// The hypotheses about all integers of a range, each at a fresh one.
fn recurrences(goal: &Goal) -> impl Iterator<Item = (Term, Term)> {
    goal.hypotheses()
        .iter()
        .filter(|known| is(Symbol::All)(known))
        .filter_map(|all| {
            let point = all.fresh_instance().filter(Term::is_integer)?;
            Some(all.instance_at(&point)?.1.operands(&Op::And).into_iter().map(move |part| (point.clone(), part)))
        })
        .flatten()
}

/// The sequence that meets `a[k + 1] <= step` with equality, at an index.
pub fn solution(
    name: &str,
    first: i64,
    initial: &Term,
    (k, previous, step): (&Term, &Term, &Term),
    index: &Term,
) -> Term {
    let (at, read, start) = (Term::fresh(true), Term::fresh(false), Term::fresh(false));
    let step = step.substitute(previous, &read).substitute(k, &(&at - 1));
    let captured: Vec<Term> =
        step.variables().into_iter().filter(|variable| *variable != at && *variable != read).collect();
    let closed = |body: &Term| close(body, [&at, &read, &start].into_iter().chain(&captured));
    let member = Member {
        name: name.into(),
        first,
        bases: vec![closed(&start)],
        step: closed(&step),
        reads: vec![Read { member: 0, lag: 1 }],
    };
    Term::element(
        &Arc::new(Recurrence { members: vec![member] }),
        0,
        index,
        &[vec![initial.clone()], captured].concat(),
    )
}

/// Stronger conditions that may be inductive where the claim is not.
fn strengthenings(view: &mut View, goal: &Goal, counter: &Term) -> Option<Vec<Term>> {
    let (claim, mut found) = (view.term(goal.claim())?, Vec::new());
    // What holds against any point of a set may be needed against an iterate.
    for [set, point] in goal.hypotheses().iter().filter_map(|known| known.arguments_of(Symbol::Apply)?.as_array()) {
        let is_arbitrary = goal.hypotheses().iter().filter(|known| known.contains(point)).count() == 1;
        if point.name().is_some() && is_arbitrary && claim.contains(point) {
            found.push(Term::every(&set.at(point).of(point), &goal.claim().of(point)));
        }
    }
    for element in parts([&claim], |term| is(Symbol::Apply)(term) && term.is_number() && term.args()[1] == *counter) {
        // A hypothesis bounds the element by a sum, as in Gronwall's lemma.
        let bounds = goal.hypotheses().iter().filter_map(|known| upper_bound(view, known, &element));
        found.extend(
            bounds
                .filter(|bound| !parts([bound], super::is_fold(Fold::Sum)).is_empty())
                .map(|bound| claim.substitute(&element, &bound))
                .collect::<Vec<_>>(),
        );
        // Or it bounds each by the one before, so that the solution of that recurrence bounds them all.
        let sequence = &element.args()[0];
        for (k, known) in recurrences(goal) {
            for first in distinct([Some(0), Some(1), start(goal, counter)?.as_small_integer()].into_iter().flatten()) {
                let Some(step) = upper_bound(view, &known, &sequence.at(&(&k + 1))) else { continue };
                let bound =
                    solution("bound", first, &sequence.at(&first.into()), (&k, &sequence.at(&k), &step), counter);
                if !bound.op().bodies().into_iter().any(Term::is_general)
                    && Some(first) == start(goal, counter)?.as_small_integer()
                {
                    found.push(element.at_most(&bound));
                }
            }
        }
    }
    Some(found)
}

/// In a step from `a <= b` to `c <= q*b`, it is enough that `c <= q*a`. The same goes for `c <= b^2`.
pub fn contract(prover: &mut Prover, mut draft: Draft) -> Option<Proof> {
    let ordered = |condition: &Term| match condition.as_comparison()? {
        (left, Signs::NON_POSITIVE, right) | (right, Signs::NON_NEGATIVE, left) => Some((left.clone(), right.clone())),
        _ => None,
    };
    let context = prover.search.context;
    let (next, bound) = ordered(draft.goal.claim()).filter(|_| context.inducting && !context.aside)?;
    let bases = parts([&bound], |term| *term.op() == Op::Binary(Binary::Pow) && term.args()[1].as_number().is_none());
    let mut view = prover.view(&draft.goal)?;
    let positive = bases.iter().filter_map(|power| view.term(&power.args()[0].has_sign(Signs::POSITIVE))).collect();
    let region = Goal::new(positive, &Term::truth(false));
    let has_classes = !super::classes::functions(&draft.goal).is_empty();
    let (value, earlier, ratio) = draft.goal.hypotheses().iter().filter_map(ordered).find_map(|(value, earlier)| {
        let mut quotient = |divisor: &Term| simplified(&region, &view.term(&(&bound / divisor))?, prover.meter);
        if !value.is_general() || !bound.is_general() || earlier.is_constant() {
            return None;
        } else if quotient(&earlier.powi(2))?.is_one() {
            return Some((value, earlier, None));
        }
        let ratio = quotient(&earlier).filter(|ratio| has_classes || ratio.as_number().is_none())?;
        let is_simple =
            parts([&ratio], Term::is_opaque).iter().all(|part| is(Symbol::Apply)(part) || !part.is_number());
        (is_simple && (has_classes || !parts([&value], is(Symbol::Norm)).is_empty())).then_some((
            value,
            earlier,
            Some(ratio),
        ))
    })?;
    let stronger = next.at_most(&(ratio.as_ref().unwrap_or(&value) * &value));
    // The points of the induction hypothesis would only enlarge the search.
    let idle = draft
        .goal
        .hypotheses()
        .iter()
        .position(|known| has_classes && ordered(known).is_some_and(|own| own.0 == value));
    prover.have_by(&mut draft, &stronger, |prover, goal| match idle {
        Some(index) => prover.by(Draft::new(goal), Rule::Forget(vec![index])),
        None => prover.prove(goal),
    })?;
    if ratio.is_none() {
        prover.fact(&mut draft, "squares", &[&value, &earlier])?;
        prover.apply(&mut draft, Rule::Replace { term: bound, with: earlier.powi(2) })?;
    }
    prover.finish(draft)
}

pub fn prove(prover: &mut Prover, draft: Draft) -> Option<Proof> {
    (!prover.search.context.inducting && prover.search.context.summing.is_none()).then_some(())?;
    let (mut view, claim) = (prover.view(&draft.goal)?, draft.goal.claim());
    let (mut attempts, mut mirrored) = (Vec::new(), Vec::new());
    // A sum is empty unless its upper end is at least its lower one, and that gives the induction a start.
    let is_open = |fold: &Term| {
        matches!(fold.op(), Op::Fold(Fold::Sum | Fold::Product, _))
            && fold.args()[1].is_variable()
            && !fold.args()[0].contains(&fold.args()[1])
            && start(&draft.goal, &fold.args()[1]).is_none()
    };
    if let Some(split) = parts([claim], is_open)
        .first()
        .map(|fold| fold.args()[1].at_least(&(&fold.args()[0] - 1)))
        .filter(|split| !draft.knows(&split.not()))
    {
        return prover.by(draft, Rule::Cases(split));
    }
    for counter in counters(&mut view, [claim]).into_iter().take(2) {
        let orders = orders(&mut view, &draft.goal).into_iter().map(|order| (claim.clone(), counter.clone(), order));
        let stronger = strengthenings(&mut view, &draft.goal, &counter)
            .unwrap_or_default()
            .into_iter()
            .map(|stronger| (stronger, counter.clone(), 1));
        let potentials = potentials::of(&mut view, &draft.goal, &counter);
        attempts.extend(orders.chain(stronger));
        mirrored.extend(potentials.into_iter().flatten().map(|potential| (potential, counter.clone(), 1)));
    }
    // A second order that no recurrence calls for is the last resort.
    let is_natural = longest_lag(&mut view, &draft.goal) == Some(2);
    attempts.sort_by_key(|(condition, _, order)| (*order == 2 && !is_natural, condition != claim));
    // A geometric rate is mostly inductive as it stands, and no other is.
    let is_geometric = !parts([claim], potentials::is_geometric).is_empty();
    let (place, potential_count) = (usize::from(is_geometric).min(attempts.len()), mirrored.len());
    attempts.splice(place..place, mirrored);
    let count = attempts.len();
    attempts.iter().enumerate().find_map(|(position, (condition, counter, order))| {
        prover.within(if position + 1 == count { 1 } else { 2 }, |prover| {
            let mut draft = draft.clone();
            // What bounds an element takes its place in the claim.
            if let Some((element, _, bound)) = condition
                .as_comparison()
                .filter(|(_, _, bound)| matches!(bound.op(), Op::Element(..)) && condition != claim)
            {
                let stronger = prover.view(&draft.goal)?.term(claim)?.substitute(element, bound);
                prover.have_by(&mut draft, &stronger, |prover, goal| prover.finish(Draft::new(goal)))?;
            }
            induct(prover, &mut draft, condition, counter, *order)?;
            // A potential gives its rate by dropping a square, with no need of the function's class.
            let is_potential = (place..place + potential_count).contains(&position);
            let at_once = is_potential.then(|| prover.within(2, |prover| gram::prove(prover, draft.clone()))).flatten();
            let context = Context { inducting: true, ..prover.search.context };
            at_once.or_else(|| prover.in_context(context, |prover| prover.go_on(draft)))
        })
    })
}

/// One part of a claim may be needed in the step for another, or for the next element to exist.
pub fn jointly(prover: &mut Prover, goal: &Goal) -> Option<Proof> {
    let (claim, context) = (goal.claim(), prover.search.context);
    let inner = if *claim.op() == Op::Holds { &claim.args()[0] } else { claim };
    let has_parts = inner.operands(&Op::And).iter().filter(|part| part.is_general()).count() > 1;
    let is_joint = has_parts || !parts([claim], |element| inverses::is_doubtful(prover, element)).is_empty();
    (is_joint && !context.aside && !context.speculative).then(|| prove(prover, Draft::new(goal)))?
}

/// Proves the user's invariants by induction, alone or with the claim, and then the claim under them.
pub fn with_invariants(search: &mut Search, goal: &Goal, effort: Effort, meter: &Meter) -> Option<Proof> {
    let invariants = Term::all(search.hints.invariants.clone());
    let (prover, mut view) = (&mut Prover { search, effort, meter }, View::new(goal, meter)?);
    let counters = distinct(
        counters(&mut view, [&invariants])
            .into_iter()
            .chain(invariants.variables().into_iter().filter(Term::is_integer)),
    );
    // A claim over a range that is its own invariant keeps its counter, so that a lemma for the step reads as it does.
    let claim = if *goal.claim().op() == Op::Holds { &goal.claim().args()[0] } else { goal.claim() };
    let in_place = |counter: &Term| {
        let rule = Rule::Induct { variable: counter.clone(), start: start(goal, counter)?, order: 1 };
        let context = Context { inducting: true, ..prover.search.context };
        prover.within(2, |prover| prover.in_context(context, |prover| prover.by(Draft::new(goal), rule)))
    };
    let is_own = quantifiers::is_quantified(claim) && invariants.operands(&Op::And).contains(claim);
    if is_own && let Some(proof) = counters.iter().take(3).find_map(in_place) {
        return Some(proof);
    }
    let orders = orders(&mut view, goal);
    let attempts = [invariants.clone(), invariants.and(goal.claim())]
        .into_iter()
        .flat_map(|condition| orders.iter().map(move |order| (condition.clone(), *order)));
    attempts.collect::<Vec<_>>().iter().find_map(|(condition, order)| {
        counters.iter().take(2).find_map(|counter| {
            prover.within(2, |prover| {
                let mut draft = Draft::new(goal);
                induct(prover, &mut draft, condition, counter, *order)?;
                prover.go_on(draft)
            })
        })
    })
}
