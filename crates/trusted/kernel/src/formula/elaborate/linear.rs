//! The built-in functions of vectors and matrices.

use super::operators::Affine;
use super::shapes::misshapen;
use super::{Elaborated, Locals, Scope, error};
use crate::formula::display::named_in;
use crate::formula::general::SYMBOL_NAMES;
use crate::formula::syntax::{Name, Node, Syntax};
use crate::formula::{Fold, General, Op, Space, Symbol, Term};

/// How each is called. `exp` is among the functions of numbers.
pub(super) const USAGES: [(&str, &str); 10] = [
    ("dot", "dot(x, y)"),
    ("norm", "norm(x)` or `norm(x, p)"),
    ("transpose", "transpose(A)"),
    ("outer", "outer(x, y)"),
    ("trace", "trace(A)"),
    ("inv", "inv(A)"),
    ("symmetric", "symmetric(A)"),
    ("psd", "psd(A)"),
    ("spectrum", "spectrum(A, lo, hi)"),
    ("spectral", "spectral(A, lo, hi)"),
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
            ("norm", [x]) => Some(self.norm_of(x, locals)?),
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
                let matrix = self.operand(a, locals).and_then(|matrix| self.as_square(matrix, a))?;
                let operator = self.unbounded(&matrix, &a.span)?;
                Some(operator.map_or_else(|| matrix.inverse(), |own| own.function(|t| Term::one() / t)))
            }
            ("symmetric", [a]) => self.square(a, locals)?.spectrum(None, None),
            ("psd", [a]) => self.square(a, locals)?.spectrum(Some(&Term::zero()), None),
            (form @ ("spectrum" | "spectral"), [a, lower, upper]) => {
                let is_unbounded = matches!(&lower.node, Node::Negate(inner) if is_infinity(inner));
                let lower = if is_unbounded { None } else { Some(self.number(lower, locals)?) };
                let upper = if is_infinity(upper) { None } else { Some(self.number(upper, locals)?) };
                let ends = Vec::from_iter(lower.iter().chain(&upper).cloned());
                let (matrix, lower, upper) = (self.square(a, locals)?, lower.as_ref(), upper.as_ref());
                let space = matrix.sort().square().unwrap_or(Space::Line);
                match (form, self.unbounded(&matrix, &a.span)?) {
                    // The ends are read even if the matrix is not symmetric.
                    ("spectrum", None) => matrix.spectrum(lower, upper).map(|spectrum| spectrum.reading(&ends)),
                    ("spectrum", Some(operator)) => {
                        Some(operator.projection(lower, upper).same(&Term::identity(space)))
                    }
                    (_, operator) => {
                        Some(operator.unwrap_or_else(|| Affine::of(&matrix, space)).projection(lower, upper))
                    }
                }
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

    pub(super) fn norm_of(&mut self, syntax: &Syntax, locals: &Locals) -> Elaborated {
        let operand = self.sized_operand(syntax, locals)?;
        self.norm(&operand, &syntax.span)
    }

    pub(super) fn square(&mut self, syntax: &Syntax, locals: &Locals) -> Elaborated {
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
        self.alike(&left, &right, &y.span).and_then(|(left, right)| self.inner_product(&left, &right, &y.span))
    }

    fn p_norm(&mut self, x: &Syntax, p: &Syntax, locals: &Locals) -> Elaborated {
        let vector = self.operand(x, locals)?;
        if let Some(norm) = self.lebesgue_norm(&vector, p, locals)? {
            return Ok(norm);
        }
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
        const SYMBOLS: [&str; 11] = [
            "apply",
            "borel",
            "calculus",
            "chart",
            "domain",
            "lebesgue",
            "limit",
            "peak",
            "self_adjoint",
            "sobolev",
            "supremum",
        ];
        let text = name.text.as_str();
        let mut read =
            |argument: &Syntax| self.term(argument, locals).or_else(|_| self.function(argument, None, locals));
        let mut args = || arguments.iter().map(&mut read).collect::<Elaborated<Vec<Term>>>();
        Ok(match text {
            _ if arguments.last().is_some_and(|last| matches!(last.node, Node::Binding(_))) => None,
            "defined" => args()?.first().map(Term::defined),
            "box" | "convex_set" | "eventually" | "subspace" => Term::property(text, &Vec::from_iter(&args()?)),
            _ if SYMBOLS.contains(&text)
                && let Some(symbol) = named_in(&SYMBOL_NAMES, text) =>
            {
                Term::checked(Op::General(General::Symbol(symbol)), args()?)
            }
            _ => None,
        })
    }
}
