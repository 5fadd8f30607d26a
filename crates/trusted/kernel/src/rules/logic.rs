//! Connectives, quantifiers, case distinctions and lemmas.

use super::{Replay, Subgoals, condition};
use crate::formula::{Fold, General, Op, Renaming, Symbol, Term};
use crate::number::Binary;
use crate::{Claim, Goal, Rejection, ensure, library};

/// `Holds(p)` from "p is defined" and `p`, a conjunction from its parts, a property from what it says, and that a
/// formula is Borel, or in a Lebesgue space, from the same for the functions in it.
pub fn unfold(goal: &Goal) -> Subgoals {
    let parts = match (goal.claim().op(), goal.claim().args()) {
        (Op::Holds, [inner]) => vec![inner.defined(), inner.clone()],
        (Op::And, _) => goal.claim().operands(&Op::And),
        _ if let Some(meaning) = goal.claim().meaning() => vec![meaning],
        _ if let Some(conditions) = goal.claim().lebesgue_conditions(goal.hypotheses()) => vec![conditions],
        (Op::General(General::Symbol(Symbol::Borel)), [f]) if let Some(([sort], _)) = f.sort().signature() => {
            let point = Term::fresh_of(sort);
            vec![f.at(&point).borel_conditions(&point).ok_or(Rejection::NothingToUnfold)?]
        }
        _ => return Err(Rejection::NothingToUnfold),
    };
    Ok(parts.iter().map(|part| goal.claiming(part)).collect())
}

/// A disjunction from one of its parts, where those before it are false.
pub fn disjunct(goal: &Goal, index: usize) -> Subgoals {
    let parts = goal.claim().operands(&Op::Or);
    let chosen = parts.get(index).ok_or(Rejection::NoDisjunct(index))?;
    let earlier: Vec<Term> = parts[..index].iter().map(Term::not).collect();
    Ok(vec![if index == 0 { goal.claiming(chosen) } else { goal.assuming(&earlier, chosen) }])
}

/// A condition over a range, from the condition at a new variable in the range.
pub fn introduce(goal: &Goal, variable: &Term) -> Subgoals {
    if goal.claim().arguments_of(Symbol::All).is_some() {
        let (range, body) = arbitrary(goal, goal.claim(), variable)?;
        return Ok(vec![goal.assuming(&[range], &body)]);
    }
    let variable = super::new_variable(goal, variable)?;
    let (lower, upper) = match (goal.claim().op(), goal.claim().args()) {
        (Op::Fold(Fold::ForAll, _), [lower, upper, ..]) => (lower.clone(), upper.clone()),
        (Op::Fold(Fold::Throughout, _), [a, b, ..]) if !variable.is_integer() => {
            (a.binary(Binary::Min, b), a.binary(Binary::Max, b))
        }
        _ => return Err(Rejection::NotQuantified(variable.clone())),
    };
    let body = goal.claim().body_at(variable).ok_or_else(|| Rejection::NotQuantified(variable.clone()))?;
    Ok(vec![goal.assuming(&[variable.at_least(&lower), variable.at_most(&upper)], &body.holds())])
}

/// `Term::instance_at`, for a new variable that can stand for any point of the range.
fn arbitrary(goal: &Goal, all: &Term, variable: &Term) -> Result<(Term, Term), Rejection> {
    let may_be_integer = all.fresh_instance().is_some_and(|point| point.is_integer());
    let is_variable = variable.name().is_some() && variable.is_total_throughout();
    ensure(is_variable, Rejection::NotAVariable(variable.clone()))?;
    ensure(!goal.mentions(variable), Rejection::NotNew(variable.clone()))?;
    let instance = all.instance_at(variable).filter(|_| may_be_integer || !variable.is_integer());
    instance.ok_or_else(|| Rejection::NotQuantified(variable.clone()))
}

pub(super) fn numbered(goal: &Goal, index: usize) -> Result<&Term, Rejection> {
    goal.hypotheses().iter().chain(goal.background()).nth(index).ok_or(Rejection::NoHypothesis(index))
}

/// A condition over a range, at a value that is shown to lie in the range.
pub fn instantiate(goal: &Goal, index: usize, at: &Term) -> Subgoals {
    let instance = numbered(goal, index)?.instance_at(at).filter(|_| !at.is_uncertain());
    let (range, instance) = instance.ok_or_else(|| Rejection::WrongSort(at.clone()))?;
    Ok(vec![goal.claiming(&range.holds()), goal.assuming(&[instance], goal.claim())])
}

/// A condition that does not hold over a range fails at some point of it, which gets a name.
pub fn choose(goal: &Goal, index: usize, variable: &Term) -> Subgoals {
    let (range, instance) = arbitrary(goal, &numbered(goal, index)?.not(), variable)?;
    Ok(vec![goal.assuming(&[range, instance.not()], goal.claim())])
}

pub fn cases(goal: &Goal, split: &Term) -> Subgoals {
    let case = |holding: Term| goal.assuming(&[holding], goal.claim());
    Ok(vec![goal.claiming(&condition(split)?.defined()), case(split.clone()), case(split.not())])
}

/// One case for each part of a hypothesis that is a disjunction.
pub fn either(replay: &Replay, goal: &Goal, index: usize) -> Subgoals {
    let parts = goal.hypotheses().get(index).ok_or(Rejection::NoHypothesis(index))?.operands(&Op::Or);
    let case = |part: Term| {
        replay.charge_for(goal)?;
        let mut hypotheses = goal.hypotheses().to_vec();
        hypotheses[index] = part;
        Ok(goal.with_hypotheses(hypotheses))
    };
    parts.into_iter().map(case).collect()
}

pub fn have(goal: &Goal, fact: &Term) -> Subgoals {
    Ok(vec![goal.claiming(&condition(fact)?.holds()), goal.assuming(std::slice::from_ref(fact), goal.claim())])
}

pub fn forget(goal: &Goal, indices: &[usize]) -> Subgoals {
    let kept = goal.hypotheses().iter().enumerate().filter(|(index, _)| !indices.contains(index));
    Ok(vec![goal.with_hypotheses(kept.map(|(_, hypothesis)| hypothesis.clone()).collect())])
}

/// The conclusion of a proved lemma at the given values, from its ranges and hypotheses there.
pub fn lemma(replay: &Replay, goal: &Goal, name: &str, values: &[Term]) -> Subgoals {
    let lemma = replay.problem.lemmas().iter().find(|(known, _)| known == name && replay.lemmas.contains(name));
    let (_, lemma) = lemma.ok_or_else(|| Rejection::UnprovedLemma(name.into()))?;
    conclude(goal, lemma, values)
}

/// The same for a fact of the library.
pub fn fact(replay: &Replay, goal: &Goal, name: &str, values: &[Term]) -> Subgoals {
    conclude(goal, library::find(name, replay.problem)?.problem().claim(), values)
}

fn conclude(goal: &Goal, known: &Claim, values: &[Term]) -> Subgoals {
    let (legitimate, at_values) = known.instance(Renaming::default(), values)?;
    let obligation = legitimate.and(&at_values(&Term::all(known.hypotheses.clone())));
    Ok(vec![goal.claiming(&obligation.holds()), goal.assuming(&[at_values(&known.conclusion)], goal.claim())])
}
