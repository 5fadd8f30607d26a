//! Integrals, Sobolev classes and functions of operators, for the intervals, polynomials and diagonal matrices of a model.

use kernel::formula::{Op, Symbol, Term};
use kernel::number::{Binary, Signs};

use super::{Lowering, Matrix};
use crate::general::domains::{as_box, is_weak, witness};
use crate::general::{calculus, is, parts};

/// What holds almost everywhere is tested at the ends of this many equal parts.
const PARTS: i64 = 8;

pub fn at_nodes(event: &Term, outcome: &Term) -> Term {
    Term::all((0..=PARTS).map(|at| event.substitute(outcome, &Term::ratio(at, PARTS))))
}

impl Lowering<'_> {
    pub(super) fn is_of_domain(&self, term: &Term) -> bool {
        use Symbol::*;
        let symbols = [Domain, Volume, Poincare, Lebesgue, Peak, Sobolev, SelfAdjoint, Calculus];
        let is_point = is(Apply)(term) && is(Chart)(&term.args()[0]);
        symbols.into_iter().any(|symbol| is(symbol)(term))
            || is_point
            || is_weak(term)
            || (self.has_domain && is(Mean)(term))
    }

    /// A condition on a class, at its first few polynomials.
    fn at_polynomials(all: &Term) -> Option<Term> {
        let (outcome, mut body, mut class) = (Term::fresh(false), all.clone(), Vec::new());
        let mut count = 0;
        while parts(&class, is(Symbol::Lebesgue)).is_empty() {
            let (range, inner) = body.instance_at(&body.fresh_instance()?)?;
            (class, body, count) = (vec![range], inner, count + 1);
        }
        let sobolev = parts(&class, is(Symbol::Sobolev)).pop();
        let zeros = if sobolev.as_ref().is_some_and(|own| own.args()[1].is_one()) { count - 1 } else { 0 };
        let at = |degree: usize| {
            let formula = Term::product(
                (0..zeros + degree).map(|_| outcome.clone()).chain((0..zeros).map(|_| Term::one() - &outcome)),
            );
            let jet = sobolev.as_ref().map_or(Some(vec![formula.of(&outcome)]), |own| {
                Some(witness::jet(&own.args()[0], &formula, &outcome)?.into())
            })?;
            jet.iter().take(count).try_fold(all.clone(), |all, f| Some(all.instance_at(f)?.1))
        };
        (0..3).map(at).collect::<Option<Vec<_>>>().map(Term::all)
    }

    pub(super) fn of_domain(&mut self, term: &Term) -> Option<Matrix> {
        let (args, outcome) = (term.args(), Term::fresh(false));
        let Op::General(kernel::formula::General::Symbol(symbol)) = term.op() else { return None };
        let nodes = || (0..=PARTS).map(|at| args[0].at(&Term::ratio(at, PARTS)));
        (!self.is_exact).then_some(())?;
        let plain = match symbol {
            Symbol::Domain => as_box(&args[0]).map(|[_, a, b]| a.compare(Signs::NEGATIVE, &b))?,
            Symbol::Volume => as_box(&args[0]).map(|[size, a, b]| (b - a).pow(&size))?,
            Symbol::Poincare => as_box(&args[0]).map(|[size, a, b]| (b - a) / (Term::pi() * size.sqrt()))?,
            Symbol::Apply => {
                let [_, a, b] = as_box(&args[0].args()[0]).filter(|[size, ..]| size.is_one())?;
                (&a + (b - &a) * &args[1]) * Term::basis(term.sort().column()?, &Term::one())
            }
            Symbol::Peak => nodes().map(|value| value.norm()).reduce(|a, b| a.binary(Binary::Max, &b))?,
            Symbol::All => Self::at_polynomials(term)?,
            Symbol::Mean => witness::mean(&self.scalar(&args[0].at(&outcome))?, &outcome, self.meter),
            Symbol::Calculus => {
                let own = self.matrix(&calculus::matrix(&args[0])?).filter(Matrix::is_diagonal)?;
                let values =
                    (0..own.rows).map(|at| self.scalar(&args[1].at(own.at(at, at)))).collect::<Option<Vec<_>>>()?;
                return Some(Matrix::from_fn(own.rows, own.rows, |row, column| {
                    if row == column { values[row].clone() } else { Term::zero() }
                }));
            }
            _ => Term::truth(true),
        };
        self.matrix(&plain)
    }
}
