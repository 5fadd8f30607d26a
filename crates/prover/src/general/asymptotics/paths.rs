//! Points that exist because they do far enough along a path: each bound name is a constant, or runs to an end of its range.

use kernel::formula::{Symbol, Term};
use kernel::{Goal, Proof, Side};

use super::eventually::{Threshold, beyond, in_closed_form};
use super::{existence, expansions};
use crate::general::draft::Draft;
use crate::general::{Prover, distinct, is};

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

fn follow(prover: &mut Prover, goal: &Goal, values: &[Term], sums: &[(Term, Term)]) -> Option<Proof> {
    let mut draft = Draft::new(goal);
    match values.split_first() {
        Some((value, rest)) => {
            existence::at(prover, draft, value, &mut |prover, goal| follow(prover, goal, rest, sums))
        }
        None => in_closed_form(prover, &mut draft, sums.iter().cloned()).and_then(|()| prover.go_on(draft)),
    }
}

pub fn prove(prover: &mut Prover, draft: Draft) -> Option<Proof> {
    let (t, integers) = (Term::fresh(true), Term::numbers(true));
    let mut found = paths(&draft.goal, draft.goal.claim(), &t);
    found.retain(|(_, _, last)| !last.is_general());
    found.sort_by_key(|(values, ..)| values.iter().filter(|value| value.contains(&t)).count());
    let region = draft.goal.assuming(&[t.at_least(&100.into())], draft.goal.claim());
    found.into_iter().filter(|(values, ..)| values.iter().any(|value| value.contains(&t))).find_map(
        |(values, ranges, last)| {
            prover.within(2, |prover| {
                let (sums, mut draft) = (expansions::closed_forms(prover, &region, &last, &t), draft.clone());
                let condition = ranges.and(&last.replace(&sums));
                expansions::add(prover, &mut draft, &integers, &t, &condition)?;
                let threshold =
                    Threshold::of(prover, &mut draft, &Term::eventually(&integers, &condition.holds().of(&t)))?;
                let point = beyond(prover, &mut draft, &[threshold])?;
                let there = |term: &Term| term.substitute(&t, &point);
                let sums = Vec::from_iter(sums.iter().map(|(sum, value)| (there(sum), there(value))));
                follow(prover, &draft.goal, &Vec::from_iter(values.iter().map(there)), &sums)
                    .map(|rest| draft.then(rest))
            })
        },
    )
}
