//! Points that exist because they do far enough along a path: each bound name is a constant, or runs to an end of its range.

use kernel::formula::{Meter, Symbol, Term};
use kernel::number::Unary;
use kernel::{Argument, Conclusion, Goal, Proof, Side, Variable};

use super::eventually::{Threshold, beyond, in_closed_form};
use super::{existence, expansions, seems_true};
use crate::general::draft::Draft;
use crate::general::{Prover, distinct, is};
use crate::schedule::Decision;
use crate::search::Effort;

const MAX_PATHS: usize = 150;

/// Simple points of a range, and then those that run to each of its ends as `t` grows.
pub fn along(goal: &Goal, range: &Term, x: &Term, t: &Term) -> [Vec<Term>; 2] {
    let region = goal.assuming(std::slice::from_ref(range), goal.claim());
    let (mut fixed, mut moving) = (Vec::new(), Vec::new());
    for (side, inwards) in [(Side::Lower, 1), (Side::Upper, -1)] {
        match region.bounds_on(x, side).pop() {
            None => moving.push(if inwards > 0 { -t } else { t.clone() }),
            Some(end) => {
                moving.extend((!x.is_integer()).then(|| &end.value + Term::number(inwards) / t));
                fixed.extend((!end.strict).then(|| end.value.clone()).into_iter().chain([&end.value + inwards]));
            }
        }
    }
    moving.reverse();
    [if fixed.is_empty() { vec![Term::one(), Term::zero()] } else { distinct(fixed) }, moving]
}

/// Values for the names that `exists` binds one inside the other, with the condition that they must then meet.
fn paths(goal: &Goal, claim: &Term, t: &Term) -> Vec<(Vec<Term>, Term, Term)> {
    let all = claim.not();
    let Some(x) = all.fresh_instance().filter(|x| is(Symbol::All)(&all) && x.is_number()) else {
        return vec![(Vec::new(), Term::truth(true), claim.clone())];
    };
    let values = all.instance_at(&x).map_or(Vec::new(), |(range, _)| along(goal, &range, &x, t).concat());
    let rest = |value: Term| {
        let (range, body) = all.instance_at(&value)?;
        let longer = move |(values, ranges, last): (Vec<Term>, Term, Term)| {
            ([vec![value.clone()], values].concat(), range.and(&ranges), last)
        };
        Some(paths(goal, &body.not(), t).into_iter().map(longer))
    };
    values.into_iter().filter_map(rest).flatten().take(MAX_PATHS).collect()
}

/// Those on which something moves and the condition is a formula, with the fewest moving names first.
fn moving_paths(goal: &Goal, claim: &Term, t: &Term) -> Vec<(Vec<Term>, Term, Term)> {
    let moving = |values: &[Term]| values.iter().filter(|value| value.contains(t)).count();
    let mut found = paths(goal, claim, t);
    found.retain(|(values, _, last)| moving(values) > 0 && !last.is_general());
    found.sort_by_key(|(values, ..)| moving(values));
    found
}

fn follow(prover: &mut Prover, goal: &Goal, values: &[Term], sums: &[(Term, Term)]) -> Option<Proof> {
    let mut draft = Draft::new(goal);
    match values.split_first() {
        Some((value, rest)) => {
            existence::at(prover, draft, value, &mut |prover, goal| follow(prover, goal, rest, sums))
        }
        None => in_closed_form(prover, &mut draft, sums.iter().cloned()).and_then(|()| prover.go_on(draft)),
    }
}

/// The closed forms of the sums in the claim, for any values of the names that it binds.
struct Sums {
    /// Each name with its range, the outermost first.
    names: Vec<(Term, Term)>,
    closed: Vec<(Term, Term)>,
}

impl Sums {
    fn of(prover: &Prover, goal: &Goal, claim: &Term) -> Sums {
        let (mut names, mut last) = (Vec::new(), claim.clone());
        while let Some(x) = last.not().fresh_instance().filter(|x| is(Symbol::All)(&last.not()) && x.is_number())
            && let Some((range, body)) = last.not().instance_at(&x)
        {
            names.push((x, range));
            last = body.not();
        }
        let region = goal.assuming(&Vec::from_iter(names.iter().map(|(_, range)| range.clone())), goal.claim());
        let closed = distinct(names.iter().flat_map(|(x, _)| expansions::closed_forms(prover, &region, &last, x)));
        Sums { names, closed }
    }

    fn at(&self, values: &[Term]) -> Vec<(Term, Term)> {
        let pairs = Vec::from_iter(self.names.iter().map(|(x, _)| x.clone()).zip(values.iter().cloned()));
        self.closed.iter().map(|(sum, value)| (sum.replace(&pairs), value.replace(&pairs))).collect()
    }

    /// Adds them at some values. They are proved in general, since along a path the terms change with the length.
    fn add(&self, prover: &mut Prover, draft: &mut Draft, values: &[Term]) -> Option<()> {
        for (sum, value) in &self.closed {
            let mut all = self.names.iter().rev().fold(sum.equals(value), |body, (x, range)| over(x, range, &body));
            prover.have_in_earnest(draft, &all)?;
            for value in values {
                prover.instantiate(draft, &all, value)?;
                all = all.instance_at(value)?.1;
            }
        }
        Some(())
    }
}

/// That a condition holds for each `x` in a range.
fn over(x: &Term, range: &Term, condition: &Term) -> Term {
    let point = Term::fresh(false);
    let whole = Term::all(x.is_integer().then(|| point.integral())).and(&range.substitute(x, &point));
    Term::every(&whole.of(&point), &condition.of(x))
}

pub fn prove(prover: &mut Prover, draft: Draft) -> Option<Proof> {
    let (t, integers) = (Term::fresh(true), Term::numbers(true));
    let sums = Sums::of(prover, &draft.goal, draft.goal.claim());
    moving_paths(&draft.goal, draft.goal.claim(), &t).into_iter().find_map(|(values, ranges, last)| {
        prover.within(2, |prover| {
            let (condition, mut draft) = (ranges.and(&last.replace(&sums.at(&values))), draft.clone());
            expansions::add(prover, &mut draft, &integers, &t, &condition)?;
            let threshold = Threshold::of(prover, &mut draft, &Term::eventually(&integers, &condition.holds().of(&t)))?;
            let point = beyond(prover, &mut draft, &[threshold])?;
            let values = Vec::from_iter(values.iter().map(|value| value.substitute(&t, &point)));
            sums.add(prover, &mut draft, &values)?;
            follow(prover, &draft.goal, &values, &sums.at(&values)).map(|rest| draft.then(rest))
        })
    })
}

/// For `find`, a counterexample to each value of the constant, as a formula in it.
pub fn against_every_constant(decision: &mut Decision, effort: Effort, meter: &Meter) -> Option<Argument> {
    let problem = decision.search.problem;
    let (claim, constant, t) = (problem.claim(), &problem.sought()?.variable, Term::fresh(true));
    let is_plain = claim.variables.iter().all(|own| own.term.is_number()) && problem.statement().objects.is_empty();
    let (failure, nothing) = (
        Some(claim.failure()).filter(|own| is_plain && !own.is_general())?,
        Goal::new(Vec::new(), &Term::truth(false)),
    );
    let some =
        |body: Term, own: &Variable| over(&own.term, &Term::all(own.domain.membership(&own.term)), &body.not()).not();
    let exists = claim.variables.iter().rev().fold(failure, some);
    let size = constant.abs();
    let far = [size.clone(), size.powi(2), size.exp(), size.exp().exp()].map(|own| own.unary(Unary::Ceil) + 2);
    moving_paths(&nothing, &exists, &t).into_iter().find_map(|(values, _, last)| {
        let prover = &mut Prover { search: &mut decision.search, effort, meter };
        let plain = last.replace(&expansions::closed_forms(prover, &nothing, &last, &t));
        expansions::value(prover, &nothing, &plain.choose(&Term::one(), &Term::zero()), &t)
            .filter(|(value, _)| value.is_one())?;
        let far = far.iter().find(|far| seems_true(prover, &nothing, &last.substitute(&t, far)))?;
        let point =
            claim.variables.iter().zip(values).map(|(own, value)| (own.name.clone(), value.substitute(&t, far)));
        meter.within(meter.remaining() / 2, |meter| {
            decision.argue(Conclusion::Counterexample(point.collect()), effort, meter)
        })
    })
}
