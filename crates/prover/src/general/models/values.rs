//! Vectors, sequences, functions, sets and distributions with unknown numbers in them.

use kernel::formula::{Sort, Spatial, Term};
use kernel::number::Signs;

use super::plans::{Family, Plan};
use crate::general::functions;
use crate::general::lowering::{MAX_WRITTEN, Matrix, SHORTENED, short_size, size};

pub struct Builder<'a> {
    plan: &'a Plan,
    pub unknowns: Vec<Term>,
    /// How many elements of a sequence are free.
    pub free: i64,
    is_shortened: bool,
    /// How many vectors have been put on an axis.
    vectors: usize,
    /// The unknowns that are probabilities, and the lengths of the intervals of outcomes.
    pub chances: Vec<Term>,
    pub masses: Vec<Term>,
}

impl<'a> Builder<'a> {
    pub fn new(plan: &'a Plan, free: i64, is_shortened: bool) -> Self {
        Builder { plan, unknowns: Vec::new(), free, is_shortened, vectors: 0, chances: Vec::new(), masses: Vec::new() }
    }

    pub fn unknown(&mut self, integer: bool) -> Term {
        self.unknowns.push(Term::variable(&format!("u.{}", self.unknowns.len()), integer));
        self.unknowns[self.unknowns.len() - 1].clone()
    }

    /// A number, a vector or a matrix with unknown entries.
    pub fn value(&mut self, sort: &Sort, is_symmetric: bool, integer: bool) -> Option<Term> {
        let (row_space, column_space) = sort.spaces()?;
        let (rows, columns) = (size(row_space)?, size(column_space)?);
        if rows.max(columns) > MAX_WRITTEN && self.is_shortened {
            return self.shortened(sort, is_symmetric, integer);
        } else if rows.max(columns) > MAX_WRITTEN {
            let index = Term::fresh(true);
            let entry =
                self.formula(self.plan.families[0], &index, 1, 2, &Sort::NUMBER, integer).filter(|_| columns == 1)?;
            return Some(Term::spatial(row_space, Spatial::Table, &[&entry.of(&index)]));
        }
        let is_sparse = self.plan.families[0] == Family::Sparse && sort.column().is_some() && rows > 1;
        let mut entries: Vec<Term> = Vec::new();
        for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
            entries.push(match () {
                _ if self.plan.is_diagonal && rows > 1 && columns > 1 && row != column => Term::zero(),
                _ if is_sparse && row != self.vectors % rows => Term::zero(),
                _ if is_symmetric && column < row => entries[column * columns + row].clone(),
                _ => self.unknown(integer),
            });
        }
        self.vectors += usize::from(is_sparse);
        Matrix { rows, columns, entries }.to_term(sort)
    }

    /// A vector or a matrix in a large space: a block as large as the plan's dimension, and a multiple of the identity.
    fn shortened(&mut self, sort: &Sort, is_symmetric: bool, integer: bool) -> Option<Term> {
        let (rows, columns) = sort.spaces().and_then(|(rows, columns)| short_size(rows).zip(short_size(columns)))?;
        let rest = if sort.square().is_some() { self.unknown(integer) } else { Term::zero() };
        // In one dimension, a square matrix needs no block.
        let block = (self.plan.dimension as usize).min(SHORTENED - 1)
            - usize::from(self.plan.dimension == 1 && !rest.is_zero());
        let mut entries: Vec<Term> = Vec::new();
        for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
            entries.push(match () {
                _ if row.max(column) >= block => {
                    if row == column {
                        rest.clone()
                    } else {
                        Term::zero()
                    }
                }
                _ if is_symmetric && column < row => entries[column * columns + row].clone(),
                _ => self.unknown(integer),
            });
        }
        Matrix { rows, columns, entries }.to_term(sort)
    }

    /// A unit vector, by stereographic projection, so that rational unknowns give rational entries.
    pub fn direction(&mut self, sort: &Sort) -> Option<Term> {
        let size = size(sort.column()?).filter(|size| (2..=MAX_WRITTEN).contains(size))?;
        let plane = Vec::from_iter((1..size).map(|_| self.unknown(false)));
        let square = Term::sum(plane.iter().map(|t| t.powi(2)));
        let entries = [Term::one() - &square].into_iter().chain(plane.iter().map(|t| t * 2));
        Matrix::column(entries.map(|entry| entry / (&square + 1)).collect()).to_term(sort)
    }

    /// A function of a vector. One with numbers for values is affine or quadratic, and one with vectors is affine.
    pub fn function(&mut self, argument: &Sort, result: &Sort, family: Family) -> Option<Term> {
        if *result == Sort::Condition {
            let centre = self.value(argument, false, false)?;
            let radius =
                if matches!(family, Family::ThenZero | Family::Constant) { Term::zero() } else { self.unknown(false) };
            return Some(functions::ball(&centre, &radius));
        }
        let x = Term::fresh_of(argument);
        if family == Family::Constant && (*result == Sort::NUMBER || result == argument) {
            return Some(if *result == Sort::NUMBER { x.dot(&x) / 2 } else { x.clone() }.of(&x));
        }
        let constant = self.value(result, false, false)?;
        let (Some(from), Some(to)) = (argument.column(), result.column()) else { return Some(constant.of(&x)) };
        let shape = Term::basis(to, &Term::one()) * Term::basis(from, &Term::one()).transposed();
        let affine = constant + self.value(shape.sort(), false, false)? * &x;
        let is_curved = affine.is_number() && family != Family::ThenZero;
        Some(if is_curved { affine + self.unknown(false) * x.dot(&x) } else { affine }.of(&x))
    }

    /// A map that scales each coordinate.
    pub fn diagonal(&mut self, vectors: &Sort) -> Option<Term> {
        let (space, x) = (vectors.column()?, Term::fresh_of(vectors));
        let axes = (1..=size(space).filter(|size| *size <= 3)?).map(|at| Term::basis(space, &Term::number(at)));
        Some((Term::sum(axes.map(|axis| self.unknown(false) * (&axis * axis.transposed()))) * &x).of(&x))
    }

    /// A polynomial with zeros of some order at 0 and at 1.
    pub fn polynomial(&mut self, x: &Term, zeros: i64) -> Term {
        let degree = match self.plan.families[0] {
            Family::ThenZero | Family::Constant => 0,
            Family::ThenConstant => 1,
            _ => 2,
        };
        let power = |base: &Term, k: i64| Term::product((0..k).map(|_| base.clone()));
        power(&(x * (Term::one() - x)), zeros) * Term::sum((0..=degree).map(|k| self.unknown(false) * power(x, k)))
    }

    /// Divides the outcomes into intervals, and gives each random variable a value on each. If any are assumed to be
    /// independent then all are, with two values each.
    pub fn distributions(&mut self, sorts: &[Sort], is_independent: bool) -> Option<Vec<Term>> {
        let count = match self.plan.families[0] {
            Family::ThenZero | Family::Constant => 1,
            Family::ThenConstant => 2,
            _ => 3,
        };
        let is_product = is_independent && count > 1;
        (!is_product || (count == 2 && sorts.len() <= 3)).then_some(())?;

        let mut masses = vec![Term::one()];
        for _ in 0..if is_product { sorts.len() } else { count - 1 } {
            let (p, kept) = (self.unknown(false), if is_product { 0 } else { masses.len() - 1 });
            self.chances.push(p.clone());
            let halves = masses.split_off(kept).into_iter().flat_map(|mass| [&mass * &p, mass * (Term::one() - &p)]);
            masses.extend(halves);
        }
        let mut variables = Vec::new();
        for (position, sort) in sorts.iter().enumerate() {
            let values: Vec<Term> = (0..count).map(|_| self.value(sort, false, false)).collect::<Option<_>>()?;
            let on = |piece: usize| &values[if is_product { piece >> (sorts.len() - 1 - position) & 1 } else { piece }];
            let outcome = Term::fresh(false);
            let steps = (1..masses.len()).rev().fold(on(masses.len() - 1).clone(), |rest, piece| {
                let cut = Term::sum(masses[..piece].iter().cloned());
                outcome.compare(Signs::NEGATIVE, &cut).choose(on(piece - 1), &rest)
            });
            variables.push(steps.of(&outcome));
        }
        self.masses = masses;
        Some(variables)
    }

    pub fn formula(
        &mut self,
        family: Family,
        index: &Term,
        first: i64,
        free: i64,
        sort: &Sort,
        integer: bool,
    ) -> Option<Term> {
        let value = self.value(sort, false, integer)?;
        let (mut elements, rest) = match family {
            Family::Geometric => return Some(self.unknown(integer).pow(&(index - first)) * value),
            Family::Harmonic => return Some((index - first + 1).pow(&-self.unknown(false)) * value),
            Family::Constant => return Some(value),
            Family::ThenZero => (vec![value.clone()], value.zero_like()),
            _ => (Vec::new(), value),
        };
        while (elements.len() as i64) < free - i64::from(family != Family::ThenZero) {
            elements.push(self.value(sort, false, integer)?);
        }
        Some(
            (first..)
                .zip(elements)
                .collect::<Vec<_>>()
                .into_iter()
                .rev()
                .fold(rest, |rest, (at, element)| index.at_most(&at.into()).choose(&element, &rest)),
        )
    }
}
