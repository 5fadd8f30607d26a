//! What a quantity measures, and how that is enclosed.

use std::collections::{BTreeMap, BTreeSet};

use super::definition::Elliptic;
use super::evidence::Resolution;
use super::frame::{Failure, Frame, require};
use super::solution::Resolved;
use crate::analysis::cube::{Ball, root, smaller};
use crate::formula::{Regularity, Term};
use crate::number::linalg::Matrix;
use crate::number::{Binary, Enclosure, Interval};

pub const MAX_ORDER: usize = 24;
const MAX_DERIVATIVES: usize = 20_000;

/// A function on the domain. The first number picks an operator, and the second says how many eigenfunctions.
#[derive(Clone)]
pub enum Field {
    Zero,
    Formula(Term),
    Solution(usize),
    /// The projection of a formula on the first eigenfunctions.
    Span(usize, usize, Term),
    /// The solution with that projection as its right-hand side.
    SpanSolution(usize, usize, Term),
}

pub enum Measure {
    /// The least eigenvalue, anywhere, of any of these symmetric matrices. A number is a matrix of size 1.
    Least(Vec<Matrix<Term>>),
    Greatest(Vec<Matrix<Term>>),
    /// The greatest size of any derivative of these formulas, up to an order.
    Sup(Vec<Term>, usize),
    /// The greatest L2 norm of any derivative up to an order.
    Sobolev(Term, usize),
    /// The L2 norm of a vector.
    Norm(Vec<Term>),
    /// The integral of a sum.
    Integral(Vec<Term>),
    /// The L2 norm of a difference.
    Distance(Field, Field),
    /// The norm of the difference of the two operators' projections on this many eigenfunctions.
    Eigenspaces(usize),
}

pub fn scalar(term: &Term) -> Matrix<Term> {
    Matrix::from_entries(1, 1, vec![term.clone()])
}

pub fn negated(matrices: &[Matrix<Term>]) -> Vec<Matrix<Term>> {
    matrices.iter().map(|matrix| matrix.map(|entry| -entry)).collect()
}

/// The derivative along a coordinate. It is undefined where the term is not plainly smooth.
pub fn derivative(problem: &Elliptic, term: &Term, axis: usize) -> Term {
    let slope = term.derivative(&problem.coordinates[axis]).unwrap_or_else(Term::unknown);
    term.regular(&problem.coordinates, Regularity::Smooth).choose(&slope, &Term::undefined())
}

/// The terms and their distinct derivatives up to an order, except along axes that do not occur.
fn derivatives(frame: &Frame, terms: &[Term], order: usize) -> Result<Vec<Term>, Failure> {
    require(order <= MAX_ORDER, "the order of the derivatives is too high")?;
    let mut all: Vec<(Term, usize, usize)> = terms.iter().map(|term| (term.clone(), 0, 0)).collect();
    let mut next = 0;
    while let Some((term, first_axis, taken)) = all.get(next).cloned() {
        next += 1;
        let variables = term.variables();
        for (axis, x) in frame.problem.coordinates.iter().enumerate().skip(first_axis) {
            if taken < order && variables.contains(x) {
                frame.cube.meter.charge(200 * term.subterms().len() as u64)?;
                all.push((derivative(frame.problem, &term, axis), axis, taken + 1));
            }
        }
        if all.len() > MAX_DERIVATIVES {
            return Err(Failure::Refused(format!(
                "the problem is too large: it has over {MAX_DERIVATIVES} derivatives"
            )));
        }
    }
    let mut seen = BTreeSet::new();
    Ok(all.into_iter().map(|(term, ..)| term).filter(|term| seen.insert(term.clone())).collect())
}

fn constant_eigenvalue(matrix: &Matrix<Term>, sign: i64) -> Option<Term> {
    match matrix.entries() {
        [only] => Some(only.clone()),
        [p, q, _, r] => Some((p + r) / 2 + (((p - r) / 2).powi(2) + q.powi(2)).sqrt() * sign),
        _ => None,
    }
}

impl Measure {
    /// A formula, if nothing varies.
    pub fn closed_form(&self, problem: &Elliptic) -> Option<Term> {
        let constants = |terms: &[Term]| (!terms.iter().any(|term| problem.varies(term))).then(|| terms.to_vec());
        let extreme = |terms: Vec<Term>, pick| {
            let mut seen = BTreeSet::new();
            terms.into_iter().filter(|term| seen.insert(term.clone())).reduce(|a, b| a.binary(pick, &b))
        };
        let eigenvalues = |matrices: &[Matrix<Term>], sign| {
            let eigenvalue = |matrix: &Matrix<Term>| constants(matrix.entries()).and(constant_eigenvalue(matrix, sign));
            matrices.iter().map(eigenvalue).collect::<Option<Vec<_>>>()
        };
        let volume = || problem.lengths().map(Term::product);
        let value = match self {
            Measure::Least(matrices) => extreme(eigenvalues(matrices, -1)?, Binary::Min)?,
            Measure::Greatest(matrices) => extreme(eigenvalues(matrices, 1)?, Binary::Max)?,
            Measure::Sup(terms, _) => extreme(constants(terms)?.iter().map(Term::abs).collect(), Binary::Max)?,
            Measure::Norm(terms) => (Term::sum(constants(terms)?.iter().map(|term| term.powi(2))) * volume()?).sqrt(),
            Measure::Integral(terms) => Term::sum(constants(terms)?) * volume()?,
            _ => return None,
        };
        Some(problem.if_box(&value).unwrap_or(value))
    }

    /// Whether its enclosure involves products of matrices, whose rounding differs between machines.
    pub fn is_machine_dependent(&self) -> bool {
        !matches!(self, Measure::Least(_) | Measure::Greatest(_) | Measure::Sup(..))
    }
}

/// The operators of an object on their common box.
pub struct Workbench<'a> {
    frames: &'a [Frame<'a>],
    resolved: BTreeMap<usize, Resolved<'a>>,
}

impl<'a> Workbench<'a> {
    pub fn new(frames: &'a [Frame<'a>], evidence: &'a BTreeMap<usize, Resolution>) -> Result<Self, Failure> {
        let resolve = |(&number, resolution): (&usize, &'a Resolution)| {
            let frame = frames.get(number).ok_or(Failure::Because("there is no such operator".into()))?;
            Ok((number, Resolved::new(frame, resolution)?))
        };
        Ok(Workbench { frames, resolved: evidence.iter().map(resolve).collect::<Result<_, Failure>>()? })
    }

    fn operator(&self, number: usize) -> Result<&Resolved<'a>, Failure> {
        self.resolved.get(&number).ok_or(Failure::Because("an operator has no evidence".into()))
    }

    fn ball(&self, name: &str, field: &Field) -> Result<Ball, Failure> {
        let formula = |term: &Term| self.frames[0].ball(name, term);
        match field {
            Field::Zero => formula(&Term::zero()),
            Field::Formula(term) => formula(term),
            Field::Solution(number) => self.operator(*number)?.solution(),
            Field::Span(number, count, term) => Ok(self.operator(*number)?.span(*count)?.project(&formula(term)?)),
            Field::SpanSolution(number, count, term) => {
                let operator = self.operator(*number)?;
                operator.span_solution(&operator.span(*count)?, &formula(term)?)
            }
        }
    }

    /// `name` is the key of the formula to blame for trouble.
    pub fn enclose(&self, name: &str, measure: &Measure) -> Result<Interval, Failure> {
        let frame = &self.frames[0];
        let (cube, tolerance) = (&frame.cube, 100.0 * frame.accuracy.tolerance);
        let moments = |term: &Term| cube.moments(&frame.moved(term), frame.accuracy).map_err(frame.explain(name));
        let least = |matrices: &[Matrix<Term>]| {
            let each = |matrix: &Matrix<Term>| match matrix.entries() {
                [only] => cube.least(&frame.moved(only), tolerance),
                _ => cube.least_eigenvalue(&matrix.map(|entry| frame.moved(entry)), tolerance),
            };
            let all: Vec<_> = matrices.iter().map(each).collect::<Result<_, _>>().map_err(frame.explain(name))?;
            Ok::<_, Failure>(all.into_iter().reduce(smaller).unwrap_or(Interval::ENTIRE))
        };
        Ok(match measure {
            Measure::Least(matrices) => least(matrices)?,
            Measure::Greatest(matrices) => -least(&negated(matrices))?,
            Measure::Sup(terms, order) => {
                let all: Vec<_> = derivatives(frame, terms, *order)?.iter().map(scalar).collect();
                -smaller(smaller(least(&all)?, least(&negated(&all))?), Interval::ZERO)
            }
            Measure::Sobolev(term, order) => {
                let all = derivatives(frame, std::slice::from_ref(term), *order)?;
                let larger = |most: Interval, term| Ok::<_, Failure>(-smaller(-most, -moments(term)?.mean_square));
                root(all.iter().try_fold(Interval::ZERO, larger)?) * frame.root_volume
            }
            Measure::Norm(terms) => {
                let add = |sum, term| Ok::<_, Failure>(sum + moments(term)?.mean_square);
                root(terms.iter().try_fold(Interval::ZERO, add)?) * frame.root_volume
            }
            Measure::Integral(terms) => {
                let add = |sum, term| Ok::<_, Failure>(sum + moments(term)?.mean);
                terms.iter().try_fold(Interval::ZERO, add)? * frame.root_volume.powi(2)
            }
            Measure::Distance(one, other) => {
                self.ball(name, one)?.minus(&self.ball(name, other)?).norm() * frame.root_volume
            }
            Measure::Eigenspaces(count) => self.operator(0)?.span(*count)?.distance(&self.operator(1)?.span(*count)?),
        })
    }
}
