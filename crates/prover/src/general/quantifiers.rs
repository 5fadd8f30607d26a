//! Claims that are quantified or are disjunctions.

use kernel::formula::{Fold, Op, Symbol, Term};
use kernel::number::Signs;
use kernel::{Goal, Proof, Rule};

use super::draft::Draft;
use super::{Context, Prover, is_fold, is_vector, lowering, parts};
use crate::strategies::antiderivative;
use crate::symbolic;

pub fn is_quantified(condition: &Term) -> bool {
    condition.arguments_of(Symbol::All).is_some()
        || matches!(condition.op(), Op::Fold(Fold::ForAll | Fold::Throughout, _))
}

/// Opens the claim at a new variable.
pub fn open(prover: &mut Prover, draft: &mut Draft) -> Option<Term> {
    let claim = draft.goal.claim().clone();
    let variable = prover.variable_like(&claim.fresh_instance()?);
    prover.apply(draft, Rule::Introduce(variable.clone())).map(|()| variable)
}

pub fn introduce(prover: &mut Prover, goal: &Goal) -> Option<Proof> {
    let mut draft = Draft::new(goal);
    let variable = open(prover, &mut draft)?;
    if prover.apply(&mut draft, Rule::Evident).is_some() {
        return Some(draft.proof);
    }
    // The same may be known over another range, as when a part of a sum is to be defined.
    let body = |all: &Term| all.instance_at(&variable).map_or(Vec::new(), |(_, body)| body.operands(&Op::And));
    let wanted = body(goal.claim());
    let is_alike = |known: &Term| body(known).last().is_some_and(|part| wanted.contains(part));
    for known in goal
        .hypotheses()
        .iter()
        .chain(goal.background())
        .filter(|known| is_alike(known) || (is_vector(&variable) && prover.search.context.aside))
        .collect::<Vec<_>>()
    {
        prover.speculatively(|prover| prover.instantiate(&mut draft, known, &variable));
    }
    // A witness reads its recurrence at an index that is rounded and clamped, which does nothing to the integers in range.
    for element in parts([draft.goal.claim()], |term| matches!(term.op(), Op::Element(..)) && !term.is_general()) {
        let index = element.args()[0].clone();
        if let Some(with) =
            symbolic::simplified(&draft.goal, &index, prover.meter).filter(|plain| plain.depth() < index.depth())
        {
            prover.offer(&mut draft, Rule::Replace { term: index, with });
        }
    }
    if *draft.goal.claim().op() == Op::Defined && matches!(draft.goal.claim().args()[0].op(), Op::Element(..)) {
        return super::inverses::defined(prover, &draft.goal).map(|rest| draft.then(rest));
    } else if draft.goal.is_general() {
        return prover.search.prove(&draft.goal, prover.effort, prover.meter).map(|rest| draft.then(rest));
    }
    prover.go_on(draft)
}

pub type Leaf<'a> = &'a mut dyn FnMut(&mut Prover, &Goal) -> Option<Proof>;

/// "Holds", or a conjunction. Each part is a hypothesis of the next, so that it need not be guarded by them.
pub fn conjunction(prover: &mut Prover, goal: &Goal, part: Leaf) -> Option<Proof> {
    let (mut draft, is_held) = (Draft::new(goal), *goal.claim().op() == Op::Holds);
    if !prover.search.context.aside {
        super::inverses::offer_existence(prover, &mut draft);
        super::expectations::prepare(prover, &mut draft);
    }
    let operands = if is_held { goal.claim().args()[0].operands(&Op::And) } else { Vec::new() };
    if operands.len() > 1 {
        for operand in operands.iter().filter(|operand| !Draft::new(goal).knows(operand)) {
            if prover.step(&draft.goal.claiming(&operand.holds()), &Rule::Evident).is_none() {
                prover.apply_with(&mut draft, Rule::Have(operand.clone()), &mut *part)?;
            }
        }
        if prover.apply(&mut draft, Rule::Evident).is_some() {
            return Some(draft.proof);
        }
    }
    let subgoals = prover.step(&draft.goal, &Rule::Unfold)?;
    draft.proof.push(Rule::Unfold);
    for (position, subgoal) in subgoals.iter().enumerate() {
        // That the claim is defined is mostly a side condition.
        let is_side = is_held && position + 1 < subgoals.len() && !prover.search.context.aside;
        let aside = Context { aside: true, ..prover.search.context };
        let proof = is_side
            .then(|| prover.within(2, |prover| prover.in_context(aside, |prover| part(prover, subgoal))))
            .flatten();
        draft.proof.extend(proof.or_else(|| part(prover, subgoal))?);
    }
    Some(draft.proof)
}

/// Proves a claim that is made of conjunctions and quantifiers, with `leaf` for its comparisons.
pub fn descend(prover: &mut Prover, goal: &Goal, leaf: Leaf) -> Option<Proof> {
    let mut draft = Draft::new(goal);
    match goal.claim().op() {
        _ if prover.apply(&mut draft, Rule::Evident).is_some() => return Some(draft.proof),
        _ if !goal.claim().holds().subterms().iter().any(|part| {
            part.as_comparison().is_some() || is_fold(Fold::Integral)(part) || part.arguments_of(Symbol::All).is_some()
        }) =>
        {
            return prover.prove_aside(goal);
        }
        Op::Holds if goal.claim().args()[0].as_equation().is_some() => return prover.prove_aside(goal),
        Op::Holds | Op::And => return conjunction(prover, goal, &mut |prover, part| descend(prover, part, leaf)),
        // An integral exists if its integrand is continuous.
        Op::Or if let Some(continuous) = goal.claim().operands(&Op::Or).iter().position(is_fold(Fold::Throughout)) => {
            prover.apply(&mut draft, Rule::Disjunct(continuous))?
        }
        Op::Defined if is_fold(Fold::Integral)(&goal.claim().args()[0]) => {
            let (integral, (x, integrand)) = (goal.claim().args()[0].clone(), goal.claim().args()[0].opened()?);
            let variable = prover.search.new_variable(false);
            let region = goal.assuming(&[x.has_sign(Signs::POSITIVE)], goal.claim());
            let primitive = antiderivative(&region, &integrand, &x, prover.meter)?.substitute(&x, &variable);
            prover.apply(&mut draft, Rule::Primitive { integral, variable, primitive })?;
            return prover.apply(&mut draft, Rule::Evident).map(|()| draft.proof);
        }
        Op::Or
            if parts([goal.claim()], is_fold(Fold::Integral)).is_empty()
                && goal.claim().subterms().iter().any(|part| *part.op() == Op::Defined) =>
        {
            return prover.prove_aside(goal);
        }
        Op::Or => prover.apply(&mut draft, Rule::Disjunct(goal.claim().operands(&Op::Or).len() - 1))?,
        _ if goal.claim().arguments_of(Symbol::All).is_some() => open(prover, &mut draft).map(drop)?,
        _ => return leaf(prover, goal),
    }
    let rest = if kernel::rules::is_open(&draft.goal) { descend(prover, &draft.goal, leaf)? } else { Vec::new() };
    Some(draft.then(rest))
}

/// The last part where the others are false, or else another.
pub fn disjunction(prover: &mut Prover, goal: &Goal) -> Option<Proof> {
    let options = goal.claim().operands(&Op::Or);
    let seen = goal
        .claim()
        .is_constant()
        .then(|| options.iter().position(|part| lowering::truth(part, prover.meter) == Some(true)));
    // A condition of definedness is a disjunction only to guard its last part.
    let others = 0..if prover.search.context.aside && !goal.claim().is_constant() { 0 } else { options.len() - 1 };
    let order = super::distinct(seen.flatten().into_iter().chain([options.len() - 1]).chain(others));
    let by_part = order.into_iter().find_map(|index| {
        prover.within(2, |prover| {
            let mut draft = Draft::new(goal);
            prover.apply(&mut draft, Rule::Disjunct(index))?;
            let effort = prover.effort;
            prover.search.prove(&draft.goal, effort, prover.meter).map(|rest| draft.then(rest))
        })
    });
    by_part.or_else(|| {
        let mut draft = Draft::new(goal);
        super::instances::prepare(prover, &mut draft, 0);
        prover.finish(draft)
    })
}
