//! Expectations. A random variable is a function of the outcome, a real that is uniform between 0 and 1.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::domain::for_all;
use super::{Fold, General, Op, Symbol, Term};
use crate::number::{Binary, Rational, Signs, Unary};

/// Independence is written out for at most this many steps.
const MAX_STEPS: usize = 24;

/// Adds the numbers that the outcome is compared with. `None` if it is used in any other way.
fn add_cuts(term: &Term, outcome: &Term, cuts: &mut BTreeSet<Rational>) -> Option<()> {
    for part in term.subterms().into_iter().filter(|part| part.args().contains(outcome)) {
        match (part.op(), part.args()) {
            (Op::Compare(_), [_, cut]) => drop(cuts.insert(cut.as_number()?.clone())),
            (Op::Fold(..), [lower, upper, ..]) if lower != outcome && upper != outcome => {
                add_cuts(&part.opened()?.1, outcome, cuts)?
            }
            (Op::General(General::Lambda(sort, _)), _) if let ([argument], _) = sort.signature()? => {
                add_cuts(&part.at(&Term::fresh_of(argument)), outcome, cuts)?
            }
            _ => return None,
        }
    }
    // An unknown derivative does not show what it depends on.
    (term != outcome && !term.is_uncertain()).then_some(())
}

/// The length and the middle of each interval on which all the functions are constant, if they are step functions.
fn steps(functions: &[Term]) -> Option<Vec<(Term, Term)>> {
    let (outcome, mut cuts) = (Term::fresh(false), BTreeSet::from([Rational::ZERO, Rational::ONE]));
    functions.iter().try_for_each(|function| add_cuts(&function.at(&outcome), &outcome, &mut cuts))?;
    let ends = Vec::from_iter(cuts.range(Rational::ZERO..=Rational::ONE).cloned().map(Term::number));
    Some(ends.windows(2).map(|ends| (&ends[1] - &ends[0], (&ends[0] + &ends[1]) / 2)).collect())
}

/// The mean of a step function. Like it, it is undefined if one of the steps is.
pub(super) fn mean_of_steps(function: &Term) -> Option<Term> {
    let steps = steps(std::slice::from_ref(function))?;
    Some(Term::sum(steps.iter().map(|(length, middle)| length * function.at(middle))))
}

/// Two step functions are independent if each pair of their values has the product of the two probabilities.
pub(super) fn independence_of_steps(functions: &[Term]) -> Option<Term> {
    let steps = steps(functions).filter(|steps| steps.len() <= MAX_STEPS)?;
    let chance = |event: &dyn Fn(&Term) -> Term| {
        Term::sum(steps.iter().map(|(length, middle)| event(middle).choose(length, &Term::zero())))
    };
    let values = |side: usize| BTreeSet::from_iter(steps.iter().map(|(_, middle)| functions[side].at(middle)));
    let mut products = Vec::new();
    for (x, y) in values(0).iter().flat_map(|x| values(1).into_iter().map(move |y| (x, y))) {
        let (first, second) = (|at: &Term| functions[0].at(at).same(x), |at: &Term| functions[1].at(at).same(&y));
        products.push(chance(&|at| first(at).and(&second(at))).equals(&(chance(&first) * chance(&second))));
    }
    Some(Term::all(products))
}

/// An `r` for which the term is in `L^(1/r)` on (0, 1), if it is a random variable. `known` has those of some parts.
///
/// The exponents add in a product, by Hölder's inequality. The measure is finite, so a larger one says less.
fn integrability(term: &Term, outcome: &Term, known: &mut FxHashMap<Term, Term>) -> Option<Term> {
    if let Some(r) = known.get(term) {
        return Some(r.clone());
    }
    let mut of = |part: &Term| integrability(part, outcome, known);
    let r = match (term.op(), term.args()) {
        _ if term == outcome || !term.contains(outcome) => Term::zero(),
        (Op::Add | Op::Sub | Op::Binary(Binary::Min | Binary::Max), [a, b]) | (Op::If, [_, a, b]) => {
            of(a)?.binary(Binary::Max, &of(b)?)
        }
        (Op::Mul | Op::General(General::Symbol(Symbol::Dot)), [a, b]) => of(a)? + of(b)?,
        (Op::Neg | Op::Unary(Unary::Abs) | Op::General(General::Symbol(Symbol::Norm | Symbol::Transpose)), [a]) => {
            of(a)?
        }
        (Op::Binary(Binary::Div), [a, b]) if !b.contains(outcome) => of(a)?,
        (Op::Binary(Binary::Pow), [a, k]) if !k.contains(outcome) => {
            k.guarded(&k.has_sign(Signs::NON_NEGATIVE)) * of(a)?
        }
        (Op::Unary(Unary::Sqrt), [a]) => of(a)? / 2,
        (Op::Unary(Unary::Sin | Unary::Cos | Unary::Atan | Unary::Tanh), _) => Term::zero(),
        (Op::Unary(Unary::Exp | Unary::Sinh | Unary::Cosh), [a]) => Some(of(a)?).filter(Term::is_zero)?,
        _ => return None,
    };
    known.insert(term.clone(), r.clone());
    Some(r)
}

impl Term {
    pub fn in_lebesgue(&self, r: &Term) -> Term {
        Term::symbol(Symbol::Lebesgue, &[self, r])
    }

    /// For a claim that a formula is in a Lebesgue space, a condition that implies it, given the hypotheses.
    pub fn lebesgue_conditions(&self, hypotheses: &[Term]) -> Option<Term> {
        let ([f, r], outcome) = (self.arguments_of(Symbol::Lebesgue)?, Term::fresh(false)) else { return None };
        let given = hypotheses.iter().filter(|known| !known.is_uncertain());
        let given = given.filter_map(|known| known.arguments_of(Symbol::Lebesgue));
        let mut known = given.map(|args| (args[0].at(&outcome), args[1].clone())).collect();
        let own = integrability(&f.at(&outcome), &outcome, &mut known).filter(|_| !self.is_uncertain())?;
        Some(f.is_random_variable().and(&own.at_most(r).holds()))
    }

    /// The expectation of a formula in the outcome.
    pub fn mean(&self, outcome: &Term) -> Term {
        Term::symbol(Symbol::Mean, &[&self.of(outcome)])
    }

    pub fn probability(&self, outcome: &Term) -> Term {
        self.choose(&Term::one(), &Term::zero()).mean(outcome)
    }

    /// That a function of the outcome is Borel, and defined almost surely. Never undefined itself.
    pub fn is_random_variable(&self) -> Term {
        let outcome = Term::fresh(false);
        let has_value = self.at(&outcome).defined().probability(&outcome).equals(&Term::one());
        Term::symbol(Symbol::Borel, &[self]).and(&has_value.holds())
    }

    /// A condition under which the term is a Borel function of `point`, on a Borel set. `None` if its form gives none.
    ///
    /// Each function of numbers and each operation of linear algebra is Borel, and so are their compositions and
    /// branches. So is the gradient of a Borel function, and the nearest point of a convex set is continuous.
    pub fn borel_conditions(&self, point: &Term) -> Option<Term> {
        let (varying, mut conditions) = (self.dependents(std::slice::from_ref(point)), Vec::new());
        let borel = Op::General(General::Symbol(Symbol::Borel));
        for part in self.subterms().into_iter().filter(|part| varying.contains(*part) && *part != point) {
            match (part.op(), part.args()) {
                (Op::General(General::Symbol(symbol)), [first, ..]) => match symbol {
                    Symbol::Transpose | Symbol::Dot | Symbol::Same | Symbol::Norm | Symbol::Trace => {}
                    Symbol::Inverse | Symbol::Exp | Symbol::Power => {}
                    _ if varying.contains(first) => return None,
                    Symbol::Apply | Symbol::Gradient => {
                        conditions.push(Term::checked(borel.clone(), vec![first.clone()])?)
                    }
                    Symbol::Projection => {}
                    Symbol::Prox => conditions.push(Term::dimension(part.sort().column()?).at_least(&Term::one())),
                    _ => return None,
                },
                (Op::Fold(fold, _), _) if fold.is_discrete() => {
                    let (index, body) = part.opened()?;
                    conditions.push(body.borel_conditions(point).filter(|inner| !inner.contains(&index))?);
                }
                (Op::General(General::In(..)), [index]) if index.is_number() => {}
                (Op::General(_) | Op::Fold(..) | Op::Element(..) | Op::Quantity { .. }, _) => return None,
                _ => {}
            }
        }
        Some(Term::all(conditions)).filter(|_| !self.is_uncertain())
    }

    /// That evaluating the term reaches no expectation of a random variable that is not integrable. Where it cannot
    /// tell whether one is reached it says nothing, so that no distribution is left out without cause.
    pub fn converges(&self) -> Term {
        let (mut done, yes) = (FxHashMap::<&Term, Term>::default(), Term::truth(true));
        for term in self.subterms() {
            let own = |position: usize| done[&term.args()[position]].clone();
            let after = |guard: Term, position| match own(position) {
                rest if rest == yes => rest,
                rest => guard.holds().not().or(&rest),
            };
            let condition = match (term.op(), term.args()) {
                _ if !term.is_general() => yes.clone(),
                (Op::And, [first, _]) => own(0).and(&after(first.clone(), 1)),
                (Op::Or, [first, _]) => own(0).and(&after(first.not(), 1)),
                // To ask whether something has a value, as at an open end of an integral, is not to reach it.
                (Op::If, [test, _, otherwise])
                    if *otherwise.op() != Op::Undefined
                        && test.subterms().iter().any(|part| *part.op() == Op::Defined) =>
                {
                    yes.clone()
                }
                (Op::If, [test, ..]) => Term::all([own(0), after(test.clone(), 1), after(test.not(), 2)]),
                (Op::Fold(fold, _), [lower, upper, ..])
                    if fold.is_discrete()
                        && let Some((k, body)) = term.opened() =>
                {
                    let each = for_all(Fold::ForAll, &k, lower, upper, &body.converges());
                    Term::all([own(0), own(1), each.defined().not().or(&each)])
                }
                (Op::General(General::Symbol(Symbol::All)), [range, body]) if let Some(x) = term.fresh_instance() => {
                    Term::every(range, &body.at(&x).converges().of(&x))
                }
                (Op::General(General::Symbol(Symbol::Mean | Symbol::Independent)), functions) => {
                    let outcome = Term::fresh(false);
                    let inner = functions.iter().flat_map(|f| f.at(&outcome).converges().operands(&Op::And));
                    let finite =
                        term.arguments_of(Symbol::Mean).map(|f| f[0].is_random_variable().not().or(&term.defined()));
                    Term::all(inner.filter(|part| !part.contains(&outcome)).chain(finite))
                }
                (_, args) => Term::all(Term::all((0..args.len()).map(own)).operands(&Op::And)),
            };
            done.insert(term, condition);
        }
        done[self].clone()
    }
}
