//! The built-in functions of vectors and matrices.

use super::shapes::misshapen;
use super::{Elaborated, Locals, Scope, error};
use crate::formula::syntax::{Name, Node, Syntax};
use crate::formula::{Fold, General, Op, Symbol, Term};

/// How each is called. `exp` is among the functions of numbers.
pub(super) const USAGES: [(&str, &str); 9] = [
    ("dot", "dot(x, y)"),
    ("norm", "norm(x)` or `norm(x, p)"),
    ("transpose", "transpose(A)"),
    ("outer", "outer(x, y)"),
    ("trace", "trace(A)"),
    ("inv", "inv(A)"),
    ("symmetric", "symmetric(A)"),
    ("psd", "psd(A)"),
    ("spectrum", "spectrum(A, lo, hi)"),
];

pub(super) fn is_infinity(syntax: &Syntax) -> bool {
    matches!(&syntax.node, Node::Name(name) if name == "inf")
}

impl Scope {
    /// The call, or `None` if there is no such function.
    pub(super) fn linear(&mut self, name: &Name, arguments: &[Syntax], locals: &Locals) -> Elaborated<Option<Term>> {
        let Some((_, usage)) = USAGES.iter().find(|(known, _)| *known == name.text) else {
            return self.class(name, arguments, locals);
        };
        let term = match (name.text.as_str(), arguments) {
            ("dot", [x, y]) => Some(self.dot(x, y, locals)?),
            ("norm", [x]) => Some(self.sized_operand(x, locals)?.norm()),
            ("norm", [x, p]) => Some(self.p_norm(x, p, locals)?),
            ("transpose", [a]) => Some(self.operand(a, locals)?.transposed()),
            ("outer", [x, y]) => Some(self.vector(x, locals)? * self.vector(y, locals)?.transposed()),
            ("trace", [a]) => match self.square(a, locals)? {
                matrix if self.is_library || matrix.sort().square().is_some_and(|space| self.has_entries(space)) => {
                    Some(Term::symbol(Symbol::Trace, &[&matrix]))
                }
                other => return self.mismatch(&other, "a matrix in `R^(d, d)`", &a.span, "only those have a trace"),
            },
            ("inv", [a]) => {
                let matrix = self.operand(a, locals)?;
                Some(self.as_square(matrix, a)?.inverse())
            }
            ("symmetric", [a]) => self.square(a, locals)?.spectrum(None, None),
            ("psd", [a]) => self.square(a, locals)?.spectrum(Some(&Term::zero()), None),
            ("spectrum", [a, lower, upper]) => {
                let is_unbounded = matches!(&lower.node, Node::Negate(inner) if is_infinity(inner));
                let lower = if is_unbounded { None } else { Some(self.number(lower, locals)?) };
                let upper = if is_infinity(upper) { None } else { Some(self.number(upper, locals)?) };
                let ends = Vec::from_iter(lower.iter().chain(&upper).cloned());
                self.square(a, locals)?.spectrum(lower.as_ref(), upper.as_ref()).map(|spectrum| {
                    // The ends are read even if the matrix is not symmetric.
                    spectrum.reading(&ends)
                })
            }
            _ => None,
        };
        match term {
            None => error(format!("`{}` is not used in this way", name.text), &name.span, format!("write `{usage}`")),
            term => Ok(term),
        }
    }

    fn vector(&mut self, syntax: &Syntax, locals: &Locals) -> Elaborated {
        match self.operand(syntax, locals)? {
            vector if vector.sort().column().is_some() => Ok(vector),
            other => self.mismatch(&other, "a vector", &syntax.span, "a matrix times a vector is `A*x`"),
        }
    }

    fn square(&mut self, syntax: &Syntax, locals: &Locals) -> Elaborated {
        let matrix = self.sized_operand(syntax, locals)?;
        self.as_square(matrix, syntax)
    }

    pub(super) fn as_square(&self, matrix: Term, syntax: &Syntax) -> Elaborated {
        match matrix.sort().square() {
            Some(_) if !matrix.is_number() => Ok(matrix),
            _ => self.mismatch(&matrix, "a square matrix", &syntax.span, "declare one as `A in R^(d, d)`"),
        }
    }

    pub(super) fn dot(&mut self, x: &Syntax, y: &Syntax, locals: &Locals) -> Elaborated {
        let (left, right) = (self.vector(x, locals)?, self.vector(y, locals)?);
        self.alike(&left, &right, &y.span).map(|(x, y)| x.dot(&y))
    }

    fn p_norm(&mut self, x: &Syntax, p: &Syntax, locals: &Locals) -> Elaborated {
        let vector = self.operand(x, locals)?;
        let Some(space) = vector.sort().column().filter(|space| self.has_entries(*space)) else {
            let message = format!("this is {}, and only a vector in `R^d` has a p-norm", self.describe(vector.sort()));
            return misshapen(message, &x.span, "`norm(A)` is the operator norm");
        };
        let index = Term::fresh(true);
        let size = Term::basis(space, &index).dot(&vector).abs();
        let over = |fold, body: &Term| Term::fold(fold, &index, &Term::one(), &Term::dimension(space), body);
        if is_infinity(p) {
            return Ok(over(Fold::Maximum, &size));
        }
        let p = self.number(p, locals)?;
        Ok(match p.as_small_integer() {
            Some(2) => vector.norm(),
            _ => over(Fold::Sum, &size.pow(&p)).pow(&(Term::one() / &p)).guarded(&p.at_least(&Term::one())),
        })
    }

    /// What only the library of facts may write.
    pub(super) fn in_library(
        &mut self,
        name: &Name,
        arguments: &[Syntax],
        locals: &Locals,
    ) -> Elaborated<Option<Term>> {
        Ok(match (name.text.as_str(), arguments) {
            ("defined", [term]) => Some(self.term(term, locals)?.defined()),
            ("borel", [f]) => Some(Term::symbol(Symbol::Borel, &[&self.term(f, locals)?])),
            (name @ ("convex_set" | "subspace"), [set]) => Term::property(name, &[&self.term(set, locals)?]),
            ("eventually", [range, set]) => {
                Term::property("eventually", &[&self.term(range, locals)?, &self.term(set, locals)?])
            }
            ("limit" | "supremum", [range, f]) => {
                let symbol = General::Symbol(if name.text == "limit" { Symbol::Limit } else { Symbol::Supremum });
                Term::checked(Op::General(symbol), vec![self.term(range, locals)?, self.term(f, locals)?])
            }
            _ => None,
        })
    }
}
