//! Case distinctions in a general goal.

use kernel::formula::{Fold, Op, Symbol, Term};
use kernel::number::{Binary, Signs, Unary};
use kernel::{Inequality, Proof, Rule};

use super::draft::Draft;
use super::{Context, Prover, is, parts};

const MAX_CASES: u32 = 4;

/// The condition on which an `abs`, `min`, `max` or `if` turns, and its value where that is true and false.
fn branches(term: &Term) -> Option<(Term, [Term; 2])> {
    match (term.op(), term.args()) {
        (Op::Unary(Unary::Abs), [x]) => Some((x.has_sign(Signs::NON_NEGATIVE), [x.clone(), -x])),
        (Op::Binary(Binary::Max), [a, b]) => Some((a.at_least(b), [a.clone(), b.clone()])),
        (Op::Binary(Binary::Min), [a, b]) => Some((a.at_most(b), [a.clone(), b.clone()])),
        (Op::Binary(Binary::Xlogy), [x, y]) => Some((x.has_sign(Signs::ZERO), [Term::zero(), x * y.ln()])),
        (Op::If, [condition, a, b]) if *b.op() != Op::Undefined => Some((condition.clone(), [a.clone(), b.clone()])),
        _ => None,
    }
}

/// Resolves the kinks that rewriting does not see through: those of vectors, and those inside an opaque term.
pub fn take_evident(prover: &mut Prover, draft: &mut Draft) -> Option<()> {
    let kinks = parts(&parts([draft.goal.claim()], Term::is_opaque), |term| branches(term).is_some());
    let mut view = (!kinks.is_empty()).then(|| prover.view(&draft.goal))??;
    for term in kinks.into_iter().rev() {
        let (condition, [then, otherwise]) = branches(&term)?;
        let mut holds = |condition: &Term| draft.knows(condition) || view.is_evident(condition);
        if let Some((known, with)) =
            [(condition.clone(), then), (condition.not(), otherwise)].into_iter().find(|(side, _)| holds(side))
        {
            // Multiplying out takes the branches of a vector.
            prover.offer(draft, if term.is_number() { Rule::Replace { term, with } } else { Rule::Have(known) });
        }
    }
    Some(())
}

/// Adds the one part that is left of each disjunction whose other parts are evidently false.
pub fn resolve(prover: &mut Prover, draft: &mut Draft) -> Option<()> {
    let is_choice = |known: &Term| *known.op() == Op::Or && known.is_general();
    let choices = Vec::from_iter(draft.goal.hypotheses().iter().filter(|known| is_choice(known)).cloned());
    let mut view = (!choices.is_empty()).then(|| prover.view(&draft.goal))??;
    for choice in choices {
        let mut open = choice.operands(&Op::Or);
        open.retain(|part| !view.is_evident(&part.not()));
        if let [part] = &open[..]
            && !draft.knows(part)
        {
            let either = Rule::Either(draft.position(&choice)?);
            prover.speculatively(|prover| {
                prover.apply_with(draft, Rule::Have(part.clone()), |prover, goal| {
                    let cases = prover.step(goal, &either)?;
                    let proofs =
                        cases.iter().map(|case| prover.by_expanding(Draft::new(case))).collect::<Option<Vec<_>>>()?;
                    Some([vec![either.clone()], proofs.concat()].concat())
                })
            });
        }
    }
    Some(())
}

/// Cases on a kink in the claim, or else on a disjunction that is assumed. `in_norm` looks only inside norms.
pub fn split(prover: &mut Prover, draft: Draft, in_norm: bool) -> Option<Proof> {
    let context = Context { cases: prover.search.context.cases + 1, ..prover.search.context };
    let (claim, mut view) = (draft.goal.claim(), prover.view(&draft.goal).filter(|_| context.cases <= MAX_CASES)?);
    let roots = if in_norm { parts([claim], is(Symbol::Norm)) } else { vec![claim.clone(), view.term(claim)?] };
    let conditions = parts(&roots, |_| true).into_iter().filter_map(|term| Some(branches(&term)?.0));
    let mut open = conditions.filter(|condition| {
        [condition.clone(), condition.not()].iter().all(|side| !draft.knows(side) && !view.is_evident(side))
    });
    let either =
        draft.goal.hypotheses().iter().position(|hypothesis| *hypothesis.op() == Op::Or && hypothesis.is_general());
    let rule = open.next().map(Rule::Cases).or(either.filter(|_| !context.aside && !in_norm).map(Rule::Either))?;
    prover.in_context(context, |prover| prover.by(draft, rule))
}

/// The absolute value of a sum or an inner product hides it from the other strategies.
pub fn absolute(prover: &mut Prover, draft: Draft) -> Option<Proof> {
    let (gap, _) = prover.view(&draft.goal)?.gap(draft.goal.claim())?;
    let is_hidden = |term: &Term| {
        matches!(term.op(), Op::Fold(Fold::Sum | Fold::Maximum, _))
            || (is(Symbol::Dot)(term) && term.args().iter().all(|side| side.as_spatial().is_none()))
    };
    super::field::atoms(&gap)
        .find(|atom| *atom.op() == Op::Unary(Unary::Abs) && !parts([atom], is_hidden).is_empty())?;
    split(prover, draft, false)
}

/// An equation from two inequalities, and a disequation from one.
pub fn two_inequalities(prover: &mut Prover, mut draft: Draft) -> Option<Proof> {
    let claim = Inequality::of(draft.goal.claim())?;
    let ((left, _, right), gap) = (draft.goal.claim().as_comparison()?, claim.gap);
    let options = match claim.signs {
        Signs::ZERO => vec![left.at_least(right).and(&left.at_most(right))],
        Signs::NON_ZERO => vec![gap.has_sign(Signs::POSITIVE), gap.has_sign(Signs::NEGATIVE)],
        _ => return None,
    };
    options.iter().find_map(|option| prover.within(2, |prover| prover.have_in_earnest(&mut draft, option)))?;
    prover.finish(draft)
}

/// Cases on whether an entry is 0, where a hypothesis counts such entries.
pub fn on_support(prover: &mut Prover, draft: Draft) -> Option<Proof> {
    let context = Context { cases: prover.search.context.cases + 1, ..prover.search.context };
    let is_test =
        |term: &Term| term.as_equation().is_some_and(|sides| is(Symbol::Dot)(&sides[0]) && sides[1].is_zero());
    let counts = parts(draft.goal.hypotheses(), |term| *term.op() == Op::If && is_test(&term.args()[0]));
    let test =
        counts.iter().map(|count| &count.args()[0]).find(|test| !draft.knows(test) && !draft.knows(&test.not()))?;
    (context.cases <= MAX_CASES && !context.aside)
        .then(|| prover.in_context(context, |prover| prover.by(draft.clone(), Rule::Cases(test.clone()))))?
}
