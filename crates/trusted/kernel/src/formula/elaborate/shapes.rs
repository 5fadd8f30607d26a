//! Spaces, and the arithmetic of values whose shapes must agree.

use super::{Elaborated, Locals, Scope, ScopeError, error};
use crate::formula::algebra::{Algebra, Knowledge};
use crate::formula::evaluate::NoEnvironment;
use crate::formula::syntax::{FormulaError, Node, Operator, Relation, Span, Syntax};
use crate::formula::{Meter, Op, Renaming, Sort, Space, Term};
use crate::number::Unary;

/// The space of `I`, until it meets something of a known size.
const OPEN_NAME: u32 = u32::MAX;
pub(super) const OPEN: Space = Space::Named(OPEN_NAME);

/// A space of a statement. Its position in the list is its name in sorts.
#[derive(Clone, Debug)]
pub struct NamedSpace {
    /// As the statement writes it, such as `R^d` or `H`.
    pub name: String,
    /// The formula for its dimension. A Hilbert space has none.
    pub dimension: Option<Term>,
}

/// That a formula is a dimension.
pub fn is_dimension(size: &Term) -> Term {
    size.integral().and(&size.at_least(&Term::one()))
}

pub(super) fn misshapen<T>(message: impl Into<String>, span: &Span, help: impl Into<String>) -> Elaborated<T> {
    Err(ScopeError { misshapen: true, ..FormulaError::new(message, span).with_help(help).into() })
}

pub(super) fn is_open(term: &Term) -> bool {
    term.sort().square() == Some(OPEN)
}

/// A multiple of `I` as one in the given space. Any other term stays.
pub(super) fn sized(term: &Term, space: Option<Space>) -> Term {
    match space.filter(|space| is_open(term) && *space != Space::Line) {
        Some(space) => term.renamed(&Renaming([(OPEN_NAME, space)].into_iter().collect())),
        None => term.clone(),
    }
}

impl Scope {
    pub fn spaces(&self) -> &[NamedSpace] {
        &self.spaces
    }

    pub(super) fn new_space(&mut self, name: String, dimension: Option<Term>) -> Space {
        self.spaces.push(NamedSpace { name, dimension });
        Space::Named(self.spaces.len() as u32 - 1)
    }

    /// `R^size`. Two sizes give one space if they are equal as polynomials.
    pub(super) fn space(&mut self, size: &Syntax, locals: &Locals) -> Elaborated<Space> {
        const STEPS: u64 = 1_000_000;
        const MAX_SPACES: usize = 100;
        let dimension = self.number(size, locals)?;
        if dimension.is_general() || !dimension.is_spellable() || self.spaces.len() >= MAX_SPACES {
            return error(
                "this cannot be a dimension",
                &size.span,
                "a dimension is a formula in the numbers of `vars`",
            );
        } else if let Some(fixed @ 1..) = dimension.as_small_integer().and_then(|size| u32::try_from(size).ok()) {
            return Ok(Space::Fixed(fixed));
        }
        let (mut knowledge, meter) = (Knowledge::default(), Meter::new(STEPS, None));
        let mut algebra = Algebra::new(&mut knowledge, &NoEnvironment, &meter);
        let mut is_same = |known: &Term| {
            *known == dimension
                || (known.is_total() && dimension.is_total() && algebra.vanishes(&(known - &dimension)) == Ok(true))
        };
        Ok(match self.spaces.iter().position(|space| space.dimension.as_ref().is_some_and(&mut is_same)) {
            Some(position) => Space::Named(position as u32),
            None if matches!(size.node, Node::Name(_) | Node::Number(_)) => {
                self.new_space(format!("R^{size}"), Some(dimension))
            }
            None => self.new_space(format!("R^({size})"), Some(dimension)),
        })
    }

    pub fn describe(&self, sort: &Sort) -> String {
        let name = |space: &Space| match space {
            Space::Line => "R".to_owned(),
            Space::Fixed(dimension) => format!("R^{dimension}"),
            Space::Named(name) => {
                self.spaces.get(*name as usize).map_or("any space".into(), |space| space.name.clone())
            }
        };
        match sort {
            _ if let Some((set, values)) = self.domains.space_of(sort) => {
                let what = if *values == Sort::NUMBER { "function" } else { "field of vectors" };
                format!("a {what} on {}", set.name().unwrap_or("a box"))
            }
            Sort::Condition => "a condition".into(),
            Sort::Function(_) => match sort.signature() {
                Some((_, Sort::Condition)) => "a set".into(),
                Some(([from], to)) if let Some((from, to)) = from.column().zip(to.column()) => {
                    format!("a function from {} to {}", name(&from), name(&to))
                }
                _ => "a function".into(),
            },
            Sort::Matrix(Space::Line, Space::Line) => "a number".into(),
            Sort::Matrix(space, Space::Line) => format!("a vector in {}", name(space)),
            Sort::Matrix(Space::Line, space) => format!("a transposed vector in {}", name(space)),
            Sort::Matrix(OPEN, OPEN) => "a square matrix of any size".into(),
            Sort::Matrix(rows, columns) => match (name(rows), name(columns)) {
                (a, b) if a.starts_with("R^") && b.starts_with("R^") => {
                    format!("a matrix in R^({}, {})", &a[2..], &b[2..])
                }
                (a, b) => format!("an operator from {b} to {a}"),
            },
        }
    }

    /// An error that says what the operand is, and what it should be.
    pub(super) fn mismatch<T>(&self, given: &Term, needed: &str, span: &Span, help: &str) -> Elaborated<T> {
        misshapen(format!("this is {}, where {needed} is needed", self.describe(given.sort())), span, help)
    }

    /// A number, a vector or a matrix.
    pub(super) fn operand(&mut self, syntax: &Syntax, locals: &Locals) -> Elaborated {
        match self.term(syntax, locals)? {
            term if term.sort().spaces().is_some() => Ok(term),
            term => self.as_number(term, &syntax.span),
        }
    }

    /// The same, of a known size.
    pub(super) fn sized_operand(&mut self, syntax: &Syntax, locals: &Locals) -> Elaborated {
        let operand = self.operand(syntax, locals)?;
        if is_open(&operand) {
            return misshapen(
                "nothing gives `I` a size here",
                &syntax.span,
                "write `A^0` for a matrix `A` of that size",
            );
        }
        Ok(operand)
    }

    pub(super) fn as_number(&self, term: Term, span: &Span) -> Elaborated {
        match term.sort() {
            _ if term.is_number() => Ok(term),
            Sort::Condition => {
                error("this is a condition, where a number is needed", span, "`if(condition, 1, 0)` makes it a number")
            }
            Sort::Function(_) => self.mismatch(&term, "a number", span, "give it an argument, as in `f(x)`"),
            Sort::Matrix(..) => self.mismatch(
                &term,
                "a number",
                span,
                "`norm(x)` is its size, `dot(x, y)` an inner product, and `x[i]` an entry",
            ),
        }
    }

    /// The two terms, if they have one shape. The error is about the second.
    pub(super) fn alike(&self, a: &Term, b: &Term, span: &Span) -> Elaborated<(Term, Term)> {
        let (a, b) = (sized(a, b.sort().square()), sized(b, a.sort().square()));
        if a.sort() == b.sort() {
            return Ok((a, b));
        }
        let help = match a.sort().square().zip(b.sort().square()).filter(|_| a.is_number() || b.is_number()) {
            Some(_) => "the shapes must agree: a multiple of the identity is `c*I`",
            None => "the shapes must agree: a zero vector is `0*x`",
        };
        self.mismatch(&b, &self.describe(a.sort()), span, help)
    }

    pub(super) fn arithmetic(
        &mut self,
        operator: Operator,
        left: &Syntax,
        right: &Syntax,
        locals: &Locals,
    ) -> Elaborated {
        let (a, b) = (self.operand(left, locals)?, self.operand(right, locals)?);
        Ok(match operator {
            Operator::Add => self.alike(&a, &b, &right.span).map(|(a, b)| a + b)?,
            Operator::Subtract => self.alike(&a, &b, &right.span).map(|(a, b)| a - b)?,
            Operator::Multiply
                if b.sort().column().is_some_and(|space| a.sort().square() == Some(space))
                    && let Some(operator) = self.unbounded(&a, &left.span)? =>
            {
                operator.at(&b)
            }
            Operator::Multiply => {
                let (rows, columns) = (b.sort().spaces().map(|shape| shape.0), a.sort().spaces().map(|shape| shape.1));
                let Some(product) = Term::checked(Op::Mul, vec![sized(&a, rows), sized(&b, columns)]) else {
                    let message =
                        format!("{} cannot be multiplied by {}", self.describe(a.sort()), self.describe(b.sort()));
                    let help = match a.sort().column() {
                        Some(_) => "write `dot(x, y)` for the inner product, or `outer(x, y)` for the matrix",
                        None => "the left factor needs as many columns as the right one has rows",
                    };
                    return misshapen(message, &right.span, help);
                };
                product
            }
            Operator::Divide if a.is_number() => a / self.as_number(b, &right.span)?,
            Operator::Divide => Term::one() / self.as_number(b, &right.span)? * a,
            Operator::Power if *a.op() == Op::Unary(Unary::Exp) && a.args()[0].is_one() => {
                self.as_number(b, &right.span)?.exp()
            }
            Operator::Power if a.is_number() => a.pow(&self.as_number(b, &right.span)?),
            Operator::Power if matches!(&right.node, Node::Name(name) if name == "T") => {
                let message = "`^T` reads two ways: as a transpose, or as a power";
                return error(message, &right.span, "write `transpose(A)`, or give the exponent another name");
            }
            Operator::Power if a.sort().square().is_some() => a.power(&self.as_number(b, &right.span)?),
            Operator::Power => {
                return self.mismatch(
                    &a,
                    "a number or a square matrix",
                    &left.span,
                    "a vector's square is `norm(x)^2`",
                );
            }
        })
    }

    /// One link of a chain. Vectors and matrices may only be equal or not, and the literal `0` fits any of them.
    pub(super) fn link(
        &self,
        (a, left): (&Term, &Syntax),
        relation: Relation,
        (b, right): (&Term, &Syntax),
    ) -> Elaborated {
        let fitted = |term: &Term, other: &Term| if term.is_zero() { other.zero_like() } else { term.clone() };
        match relation {
            _ if a.is_number() && b.is_number() => Ok(a.compare(relation.signs(), b)),
            Relation::Equal | Relation::NotEqual => match self.alike(&fitted(a, b), &fitted(b, a), &right.span)? {
                (a, _) if is_open(&a) => {
                    misshapen("nothing gives `I` a size here", &left.span, "write `A^0` for a matrix `A` of that size")
                }
                (a, b) if relation == Relation::Equal => self.equation(&a, &b, &right.span),
                (a, b) => self.equation(&a, &b, &right.span).map(|same| same.not()),
            },
            _ => {
                let (other, span) = if a.is_number() { (b, &right.span) } else { (a, &left.span) };
                self.mismatch(
                    other,
                    "a number",
                    span,
                    "compare entries with `all`, sizes with `norm`, or matrices with `psd(B - A)`",
                )
            }
        }
    }

    /// `x[i]`, `A[i, j]`, or the row `A[i]` as a vector.
    pub(super) fn entry(&mut self, whole: &Term, span: &Span, indices: &[Syntax], locals: &Locals) -> Elaborated {
        let mut value = whole.clone();
        for index in indices {
            let is_finite = |(rows, _): &(Space, Space)| self.has_entries(*rows);
            let Some((rows, _)) = value.sort().spaces().filter(is_finite) else {
                return self.mismatch(
                    &value,
                    "a vector in `R^d`, a matrix or a sequence",
                    span,
                    "for a product, use `*` and round brackets",
                );
            };
            value = (Term::basis(rows, &self.number(index, locals)?).transposed() * value).transposed();
        }
        Ok(value)
    }

    pub(super) fn has_entries(&self, space: Space) -> bool {
        match space {
            Space::Named(name) => self.spaces.get(name as usize).is_some_and(|space| space.dimension.is_some()),
            _ => space != Space::Line,
        }
    }
}
