//! Integer variables: enumeration, induction, and stepping sums and sequences back to the induction hypothesis.

use kernel::formula::{Fold, Meter, Op, Term};
use kernel::number::{Signs, Unary};
use kernel::{Goal, Proof, Rule, Side};

use super::hypotheses::ends;
use super::substitutions::range_conditions;
use super::{Task, most_of};
use crate::pointwise::approx;
use crate::search::{Effort, Final, Search};
use crate::symbolic;
use crate::witness::WitnessSearch;

/// The sums, products and elements in some terms.
pub fn loops<'t>(terms: impl IntoIterator<Item = &'t Term>) -> Vec<&'t Term> {
    let is_loop = |term: &&Term| {
        matches!(term.op(), Op::Element(..)) || matches!(term.op(), Op::Fold(fold, _) if fold.is_discrete())
    };
    Term::subterms_of(terms).into_iter().filter(is_loop).collect()
}

/// The indices of a loop.
fn indices(term: &Term) -> &[Term] {
    &term.args()[..if matches!(term.op(), Op::Element(..)) { 1 } else { 2 }]
}

fn counts_a_loop(claim: &Term, variable: &Term) -> bool {
    loops([claim]).iter().flat_map(|term| indices(term)).any(|index| index.contains(variable))
}

/// Goes through the values of the integer variable with the fewest, if `limit` allows that many.
fn enumerate(task: &mut Task, limit: impl Fn(&Term) -> f64, meter: &Meter) -> Option<Final> {
    let space = &task.samples.space;
    let candidates = space
        .variables
        .iter()
        .zip(&space.axes)
        .filter(|(x, axis)| axis.integer && axis.hi - axis.lo < limit(x) && axis.hi.abs() < 1e15);
    let (variable, axis) = candidates.min_by(|(_, a), (_, b)| (a.hi - a.lo).total_cmp(&(b.hi - b.lo)))?;
    let mut proof = vec![Rule::Enumerate { variable: variable.clone(), first: axis.lo as i64, last: axis.hi as i64 }];
    let cases = task.search.step(task.goal, &proof[0], meter)?;
    let complete = cases.len() == (axis.hi - axis.lo) as usize + 2;
    for (index, case) in cases.iter().enumerate() {
        task.search.assigned.extend((complete && index > 0).then(|| (variable.clone(), axis.lo + (index - 1) as f64)));
        let part = task.search.prove(case, task.effort, meter);
        task.search.assigned.retain(|(known, _)| known != variable);
        let Some(part) = part else { return Some(Final::Failed) };
        proof.extend(part);
    }
    Some(Final::Proved(proof))
}

/// A variable with very few values, or one that a formula cannot be written out without.
pub fn enumerate_few(task: &mut Task, meter: &Meter) -> Option<Final> {
    let claim = task.goal.claim();
    let in_pieces = |x: &Term| {
        claim.subterms().iter().any(|term| matches!(term.op(), Op::Fold(..) | Op::Quantity { .. }) && term.contains(x))
    };
    enumerate(task, |x| if counts_a_loop(claim, x) || in_pieces(x) { 24.0 } else { 3.0 }, meter)
}

pub fn enumerate_many(task: &mut Task, meter: &Meter) -> Option<Proof> {
    let limit = [70.0, 2000.0, 50_000.0][task.effort.level];
    enumerate(task, |_| limit, meter)?.proof()
}

/// Steps a loop back towards one of the same kind in the hypotheses or the claim, whose end differs by a constant.
pub fn peel(task: &mut Task, meter: &Meter) -> Option<Final> {
    const MAX_DISTANCE: i64 = 8;
    let goal = task.goal;
    let same_kind = |a: &Term, b: &Term| match (a.op(), b.op()) {
        (Op::Element(x, _), Op::Element(y, _)) => x == y,
        (x, y) => x == y,
    };
    let distance = |a: &Term, b: &Term| {
        symbolic::simplified(goal, &(a - b), meter)?
            .as_small_integer()
            .filter(|distance| distance.abs() <= MAX_DISTANCE)
    };
    let assumed = loops(goal.hypotheses());
    let (mut candidates, mut late) = (Vec::new(), None);
    for term in loops([goal.claim()]) {
        let distances = |other: &&Term| {
            let applies =
                same_kind(term, other) && term.args()[indices(term).len()..] == other.args()[indices(term).len()..];
            applies
                .then(|| {
                    indices(term).iter().zip(indices(other)).map(|(a, b)| distance(a, b)).collect::<Option<Vec<i64>>>()
                })
                .flatten()
        };
        let own = loops([goal.claim()]);
        let known: Vec<Vec<i64>> = assumed.iter().filter_map(distances).collect();
        let targets = if known.is_empty() {
            own.iter().filter(|other| **other != term).filter_map(distances).collect()
        } else {
            known
        };
        let end = match targets
            .iter()
            .min_by_key(|offsets| offsets.iter().map(|offset| offset.abs()).sum::<i64>())
            .map(Vec::as_slice)
        {
            Some([.., upper]) if *upper > 0 => Side::Upper,
            Some([lower, _]) if *lower < 0 => Side::Lower,
            Some([lower, 0]) if *lower > 0 && matches!(term.op(), Op::Fold(Fold::Sum, _)) => {
                late = late.or(Some(term));
                continue;
            }
            _ => continue,
        };
        candidates.push(Rule::Peel { term: term.clone(), end });
    }
    let rule = candidates.into_iter().find(|rule| {
        task.search
            .step(goal, rule, meter)
            .is_some_and(|subgoals| subgoals.len() < 2 || task.seems_true(subgoals[0].claim(), meter))
    });
    match rule {
        Some(rule) => task.mostly(meter, |task, meter| task.by(rule, meter)).map(Final::Proved),
        None => task.sharing(2, meter, |task, meter| start_earlier(task, late?, meter)).map(Final::Proved),
    }
}

/// Writes a sum as one that starts a step earlier, less its first term.
fn start_earlier(task: &mut Task, sum: &Term, meter: &Meter) -> Option<Proof> {
    let first = &sum.args()[0] - 1;
    let longer = sum.with_args([std::slice::from_ref(&first), &sum.args()[1..]].concat());
    let replace = Rule::Replace { term: sum.clone(), with: &longer - sum.body_at(&first)? };
    let [equation, rest] = <[Goal; 2]>::try_from(task.search.step(task.goal, &replace, meter)?).ok()?;
    let peel = Rule::Peel { term: longer, end: Side::Lower };
    let equal = task.search.only(&equation, task.effort, meter, |task| task.by(peel, meter))?;
    Some([vec![replace], equal, task.search.prove(&rest, task.effort, meter)?].concat())
}

/// Whether this is an induction step that fails for some values that the hypotheses allow its sums and elements. Such
/// a step may well be true, but not because of the induction hypothesis.
pub fn is_not_inductive(task: &Task, meter: &Meter) -> bool {
    let goal = task.goal;
    let numbers = |terms| loops(terms).into_iter().filter(|term| !term.is_constant() && !term.is_condition());
    let assumed: Vec<&Term> = numbers(goal.hypotheses()).collect();
    let mut claimed = numbers(std::slice::from_ref(goal.claim())).peekable();
    if !task.search.inducting || claimed.peek().is_none() || !claimed.all(|term| assumed.contains(&term)) {
        return false;
    }
    let pairs: Vec<(Term, Term)> =
        assumed.iter().map(|term| ((*term).clone(), Term::fresh(term.is_integer()))).collect();
    let ranges = assumed.iter().filter_map(|term| range_conditions(goal, term, meter)).flatten();
    let hypotheses = goal.hypotheses().iter().cloned().chain(ranges).map(|hypothesis| hypothesis.replace(&pairs));
    let general = Goal::new(hypotheses.collect(), &goal.claim().replace(&pairs));
    let witness_search =
        |meter: &Meter| WitnessSearch::new(&general, general.variables(), 1, meter)?.run(300, 0, &[], meter);
    matches!(meter.within(meter.remaining() / 4, witness_search), Ok(Some(_)))
}

/// Induction on a variable that counts a sum or indexes a sequence.
pub fn sequences(task: &mut Task, meter: &Meter) -> Option<Proof> {
    let claim = task.goal.claim();
    // Inside an induction step, a second induction rarely helps.
    let assumed = |x: &Term| task.goal.hypotheses().iter().any(|hypothesis| counts_a_loop(hypothesis, x));
    let counters: Vec<Term> =
        claim.variables().into_iter().filter(|x| x.is_integer() && counts_a_loop(claim, x) && !assumed(x)).collect();
    counters.iter().find_map(|counter| {
        let plain = task.mostly(meter, |task, meter| induct(task.search, task.goal, counter, task.effort, meter));
        plain.or_else(|| {
            let facts = Term::all(observed_bounds(task, counter, meter));
            (*facts.op() != Op::Truth(true))
                .then(|| strengthened(task.search, task.goal, &facts, counter, task.effort, meter))?
        })
    })
}

/// Induction on a variable in an exponent, a factorial or a binomial coefficient.
pub fn formulas(task: &mut Task, meter: &Meter) -> Option<Proof> {
    let claim = task.goal.claim();
    let atoms = task.gap(meter)?.numerator.atoms();
    let steps = |atom: &Term, x: &Term| {
        atom.contains(x) && matches!(atom.op(), Op::Unary(Unary::Exp | Unary::Gamma) | Op::Binary(_))
    };
    let mut counters: Vec<Term> =
        claim.variables().into_iter().filter(|x| x.is_integer() && atoms.iter().any(|atom| steps(atom, x))).collect();
    // A counter that starts at a constant has the simpler base case.
    counters.sort_by_key(|x| ends(task.goal, x, Side::Lower).iter().any(|end| !end.value.is_constant()));
    counters.iter().find_map(|counter| {
        task.sharing(2, meter, |task, meter| induct(task.search, task.goal, counter, task.effort, meter))
    })
}

/// Simple bounds that the elements in the claim respect at every sample.
fn observed_bounds(task: &Task, counter: &Term, meter: &Meter) -> Vec<Term> {
    let mut elements: Vec<Term> = Vec::new();
    for term in loops([task.goal.claim()]).into_iter().filter(|term| term.contains(counter) && !term.is_condition()) {
        match (term.op(), term.args()) {
            (Op::Element(system, _), [index, captured @ ..]) => {
                elements.extend((0..system.members.len()).map(|member| Term::element(system, member, index, captured)));
            }
            _ => elements.push(term.clone()),
        }
    }
    elements.dedup();
    let mut bounds = Vec::new();
    for element in elements {
        let values = task.samples.readings_at(&element, &task.samples.points, meter).unwrap_or_default();
        let lower =
            [element.at_least(&Term::one()), element.has_sign(Signs::POSITIVE), element.has_sign(Signs::NON_NEGATIVE)];
        bounds.extend(
            lower
                .into_iter()
                .find(|bound| task.seems_true(bound, meter))
                .filter(|_| values.iter().all(|value| approx(value) > f64::MIN)),
        );
        let upper =
            [element.compare(Signs::NEGATIVE, &Term::one()), element.at_most(&1.into()), element.at_most(&2.into())];
        bounds.extend(upper.into_iter().find(|bound| task.seems_true(bound, meter)));
        // A longer recurrence may keep a bound only because it is monotone.
        if matches!(element.op(), Op::Element(system, _) if system.longest_lag() > 1) {
            let next = element.substitute(counter, &(counter + 1));
            bounds.extend(
                [next.at_least(&element), next.at_most(&element)]
                    .into_iter()
                    .find(|bound| task.seems_true(bound, meter)),
            );
        }
    }
    bounds
}

/// Proves `facts` by induction, alone or together with the claim, and then the claim.
fn strengthened(
    search: &mut Search,
    goal: &Goal,
    facts: &Term,
    counter: &Term,
    effort: Effort,
    meter: &Meter,
) -> Option<Proof> {
    let inner = if *goal.claim().op() == Op::Holds { &goal.claim().args()[0] } else { goal.claim() };
    [facts.and(inner), facts.clone()].into_iter().find_map(|fact| {
        meter.within(meter.remaining() / 2, |meter| {
            let have = Rule::Have(fact);
            let [lemma, rest] = <[Goal; 2]>::try_from(search.step(goal, &have, meter)?).ok()?;
            Some(
                [vec![have], induct(search, &lemma, counter, effort, meter)?, search.prove(&rest, effort, meter)?]
                    .concat(),
            )
        })
    })
}

/// Carries the user's invariants through an induction.
pub fn with_invariants(search: &mut Search, goal: &Goal, effort: Effort, meter: &Meter) -> Option<Proof> {
    let (facts, known) = (Term::all(search.hints.invariants.clone()), goal.variables());
    if *goal.claim().op() == Op::Truth(false) || !facts.variables().iter().all(|x| known.contains(x)) {
        return None;
    }
    let mut counters: Vec<Term> = facts.variables().into_iter().filter(Term::is_integer).collect();
    counters.sort_by_key(|x| !counts_a_loop(&facts, x));
    counters.iter().find_map(|counter| strengthened(search, goal, &facts, counter, effort, meter))
}

/// Induction from the counter's least value or, if the step fails for small values, from a later one.
pub fn induct(search: &mut Search, goal: &Goal, counter: &Term, effort: Effort, meter: &Meter) -> Option<Proof> {
    let lag = |term: &&Term| if let Op::Element(system, _) = term.op() { system.longest_lag() } else { 1 };
    let order = loops([goal.claim()]).iter().map(lag).max().unwrap_or(1).max(1);
    let least = goal.range(counter, meter).ok()?.lower.map(|edge| Term::number(edge.value));
    let dependent =
        ends(goal, counter, Side::Lower).into_iter().find(|end| !end.value.is_constant() && end.value.is_integer());
    let start = dependent.map(|end| end.value + i64::from(end.strict)).or(least)?;
    let rule = |start: Term| Rule::Induct { variable: counter.clone(), start, order };
    let outer = std::mem::replace(&mut search.inducting, true);
    let proof = [0, 2, 8, 40].into_iter().take(2 + effort.level).find_map(|skipped| {
        meter.within(most_of(meter), |meter| {
            let later = &start + skipped;
            let split = (skipped > 0).then(|| Rule::Cases(counter.at_least(&later)));
            let cases = split.as_ref().map_or(Some(vec![goal.clone()]), |split| search.step(goal, split, meter))?;
            let subgoals = search.step(cases.first()?, &rule(later.clone()), meter)?;
            // The step is the likeliest to fail, so it goes first.
            let mut parts: Vec<Proof> =
                subgoals.iter().rev().map(|subgoal| search.prove(subgoal, effort, meter)).collect::<Option<_>>()?;
            parts.reverse();
            let early = cases.get(1).map_or(Some(Vec::new()), |early| search.prove(early, effort, meter))?;
            Some(split.into_iter().chain([rule(later)]).chain(parts.concat()).chain(early).collect())
        })
    });
    search.inducting = outer;
    proof
}
