//! Expectations. A random variable is a function of the outcome, a real that is uniform between 0 and 1.

use std::collections::BTreeSet;

use super::domain::for_all;
use super::{Fold, General, Op, Symbol, Term};
use crate::number::Rational;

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

impl Term {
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
        let (mut done, yes) = (rustc_hash::FxHashMap::<&Term, Term>::default(), Term::truth(true));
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
