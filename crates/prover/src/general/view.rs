//! A goal as it will look when it is multiplied out, for planning.

use std::cell::RefCell;
use std::collections::VecDeque;

use kernel::formula::algebra::{Fraction, Polynomial};
use kernel::formula::expansion::{Expansion, Form, Word};
use kernel::formula::{Meter, Op, Spatial, Symbol, Term};
use kernel::number::Signs;
use kernel::{Goal, Inequality};

use super::Prover;
use crate::symbolic;

pub struct View<'m> {
    pub expansion: Expansion<'m>,
    /// The expanded hypotheses, with the claim `false`.
    pub region: Goal,
    meter: &'m Meter,
}

/// The word that an equation `form == 0` is best solved for: an atom that occurs nowhere else, or else the longest.
pub fn leading(form: &Form) -> Option<&Word> {
    let is_alone = |word: &Word| {
        let others = || form.iter().filter(|(other, _)| *other != word);
        let occurs = |atom: &Term| {
            others().flat_map(|(other, _)| other).any(|letter| letter.contains(atom))
                || form.values().any(|c| c.to_term().contains(atom))
        };
        matches!(&word[..], [atom] if atom.arguments_of(Symbol::Transpose).is_none() && !occurs(atom))
    };
    let transposes =
        |word: &Word| word.iter().filter(|letter| letter.arguments_of(Symbol::Transpose).is_some()).count();
    let is_written_out =
        |word: &Word| word.iter().all(|letter| letter.as_spatial().or(letter.transposed().as_spatial()).is_some());
    let candidates = form.iter().filter(|(word, _)| !is_written_out(word));
    let rank = |(word, coefficient): &(&Word, &Fraction)| {
        let is_outer = word.iter().skip(1).any(|letter| super::is_vector(&letter.transposed()))
            && word.iter().any(super::is_vector);
        (
            coefficient.as_constant().is_some() && is_alone(word),
            !is_outer,
            word.len(),
            coefficient.as_constant().is_some(),
            transposes(word),
            word.iter().map(Term::depth).max(),
        )
    };
    candidates.max_by_key(rank).map(|(word, _)| word)
}

/// Whether an equation defines its left side, so that it is read from left to right as it stands.
fn is_definition(left: &Term, right: &Term) -> bool {
    let is_call = [Symbol::Gradient, Symbol::Prox, Symbol::Projection].into_iter().any(|symbol| {
        left.arguments_of(symbol).is_some_and(|args| super::functions::is_formula(&args[0]) || right.is_zero())
    });
    let is_symbol =
        is_call || [Symbol::Power, Symbol::Inverse].into_iter().any(|symbol| left.arguments_of(symbol).is_some());
    let is_defined = match left.op() {
        Op::Element(..) => true,
        // A sum with a known value stays, as a constraint on its terms.
        Op::Fold(..) => right.is_general(),
        _ if left.arguments_of(Symbol::Dot).is_some() => matches!(right.op(), Op::Fold(..)),
        _ => is_symbol || left.as_spatial() == Some(Spatial::Dimension),
    };
    is_defined && left.is_general() && !right.contains(left)
}

fn learn<'m>(goal: &Goal, meter: &'m Meter) -> Option<(Vec<usize>, Expansion<'m>)> {
    let (mut used, mut expansion) = (Vec::new(), Expansion::new(false, meter));
    let choices =
        super::parts(super::conditions(goal), |term| *term.op() == Op::If && !term.is_number() && !term.is_condition());
    for (index, hypothesis) in goal.hypotheses().iter().enumerate() {
        if choices.iter().any(|choice| [hypothesis.clone(), hypothesis.not()].contains(&choice.args()[0])) {
            expansion.assume(hypothesis).ok()?;
            used.push(index);
            continue;
        }

        let Some([left, right]) = hypothesis.as_equation() else { continue };
        let mut is_oriented = || {
            let (own, whole) = (expansion.form(left).ok()?, expansion.form(&(left - right)).ok()?);
            let is_word = own.values().eq([&Fraction::one()]) && own.keys().eq(leading(&whole));
            // Unless the side is written as that word, it would not be read as one.
            Some(
                is_word && (own.keys().any(|word| word.len() > 1) || !matches!(left.op(), Op::Neg | Op::Add | Op::Sub)),
            )
        };
        if is_definition(left, right) || (!left.is_number() && is_oriented() == Some(true)) {
            expansion.learn(left, right).ok()?;
            used.push(index);
        }
    }
    Some((used, expansion))
}

/// The hypotheses by which the goal is rewritten.
pub fn equations(goal: &Goal, meter: &Meter) -> Option<Vec<usize>> {
    learn(goal, meter).map(|(used, _)| used)
}

/// The expanded hypotheses of the last few goals, which each strategy asks for again.
#[derive(Default)]
pub struct Regions(RefCell<VecDeque<(Vec<usize>, Goal, Goal)>>);

impl<'a> Prover<'a, '_> {
    pub fn view(&self, goal: &Goal) -> Option<View<'a>> {
        const KEPT: usize = 8;
        let ((used, mut expansion), mut kept) = (learn(goal, self.meter)?, self.search.regions.0.borrow_mut());
        let is_same = |(own, other, _): &(Vec<usize>, Goal, Goal)| {
            *own == used && other.hypotheses() == goal.hypotheses() && other.background() == goal.background()
        };
        let known = kept.iter().position(is_same).and_then(|position| kept.remove(position));
        let region = known.map(|(.., region)| region).or_else(|| region(goal, &mut expansion))?;
        kept.truncate(KEPT - 1);
        kept.push_front((used, goal.clone(), region.clone()));
        Some(View { expansion, region, meter: self.meter })
    }
}

fn region(goal: &Goal, expansion: &mut Expansion) -> Option<Goal> {
    let known = goal
        .hypotheses()
        .iter()
        .chain(goal.background())
        .filter(|condition| !super::quantifiers::is_quantified(condition));
    let hypotheses = known.map(|condition| expansion.term(condition).ok()).collect::<Option<Vec<_>>>()?;
    // An equation stays a constraint. Knowledge would put the value in, and leave nothing of it.
    let is_kept = |condition: &Term| !condition.is_general() || condition.as_equation().is_none();
    let hypotheses = hypotheses.iter().flat_map(|condition| condition.operands(&Op::And)).filter(is_kept).collect();
    Some(Goal::new(hypotheses, &Term::truth(false)))
}

impl<'m> View<'m> {
    pub fn new(goal: &Goal, meter: &'m Meter) -> Option<View<'m>> {
        let (_, mut expansion) = learn(goal, meter)?;
        Some(View { region: region(goal, &mut expansion)?, expansion, meter })
    }

    pub fn meter(&self) -> &'m Meter {
        self.meter
    }

    pub fn term(&mut self, term: &Term) -> Option<Term> {
        self.expansion.term(term).ok()
    }

    pub fn form(&mut self, term: &Term) -> Option<Form> {
        self.expansion.form(term).ok()
    }

    /// The normal form of a number, under what the hypotheses say of signs.
    pub fn fraction(&mut self, number: &Term) -> Option<Fraction> {
        let expanded = self.term(number)?;
        symbolic::normal(&self.region, &expanded, self.meter)
    }

    pub fn gap(&mut self, condition: &Term) -> Option<(Fraction, Signs)> {
        let Inequality { gap, signs } = Inequality::of(&self.term(condition)?)?;
        Some((symbolic::normal(&self.region, &gap, self.meter)?, signs))
    }

    pub fn is_evident(&mut self, condition: &Term) -> bool {
        self.term(condition).is_some_and(|condition| symbolic::is_evident(&self.region, &condition, self.meter))
    }

    /// The constant by which two numbers differ.
    pub fn offset(&mut self, a: &Term, b: &Term) -> Option<i64> {
        kernel::formula::small_integer(&self.expansion.fraction(&(a - b)).ok()?.as_constant()?)
    }

    pub fn simplified(&mut self, number: &Term) -> Option<Term> {
        Some(self.expansion.fraction(number).ok()?.to_term())
    }
}

/// A polynomial over the denominator of a fraction.
pub fn over(numerator: Polynomial, like: &Fraction) -> Fraction {
    Fraction { numerator, denominator: like.denominator.clone() }
}

/// The letters of a product, from left to right. For an inner product, the first is a transposed vector.
pub fn letters(term: &Term) -> Word {
    match (term.op(), term.arguments_of(Symbol::Dot)) {
        (_, Some([left, right])) => [vec![left.transposed()], letters(right)].concat(),
        (Op::Mul, _) => term.args().iter().flat_map(letters).collect(),
        _ => vec![term.clone()],
    }
}
