//! Approximate eigenfunctions and solutions in the integrated Legendre basis.

use super::super::check::{Failure, MAX_LENGTH, Model};
use super::super::evidence::Trial;
use super::super::operator::Functions;
use crate::analysis::chebyshev::Polynomials;
use crate::number::Interval;
use crate::number::linalg::{Matrix, approx_definite_pencil, approx_solve};

const SOLVER_FAILED: Failure = Failure::Because("the floating-point solver failed");

pub struct Mode {
    pub value: f64,
    pub vector: Vec<f64>,
}

/// The matrices of a model's blended operators, less its floor, on the first basis functions.
pub struct Galerkin<'a> {
    model: &'a Model<'a>,
    basis: Functions,
    mass: Matrix<f64>,
    constant: Matrix<f64>,
    /// What the whole blend adds to `constant`.
    growth: Matrix<f64>,
}

fn middles(matrix: &Matrix<Interval>) -> Matrix<f64> {
    matrix.map(|entry| entry.midpoint_radius().0)
}

impl<'a> Galerkin<'a> {
    pub fn new(model: &'a Model<'a>, size: usize) -> Result<Self, Failure> {
        let size = size.min(MAX_LENGTH);
        model.meter.charge(model.blend(1.0).cost(size, size) / 8)?;
        let basis = Functions::new(&Matrix::from_fn(size, size, |i, j| f64::from(u8::from(i == j))).to_intervals());
        let energy = |share: f64| {
            let mut operator = model.blend(share);
            operator.c[0] = operator.c[0] - Interval::point(model.floor());
            middles(&operator.forms(&basis).energy)
        };
        let constant = energy(0.0);
        let growth = energy(1.0).zip(&constant, |whole, constant| whole - constant);
        Ok(Galerkin { model, mass: middles(&basis.mass()), basis, constant, growth })
    }

    fn size(&self) -> usize {
        self.mass.rows()
    }

    /// Doubles the basis or so, until `compute` gives a vector whose last entries are below `tail` beside the largest.
    pub fn resolve<R>(
        &mut self,
        tail: f64,
        max_size: usize,
        compute: impl Fn(&Self) -> Result<(R, Vec<f64>), Failure>,
    ) -> Result<R, Failure> {
        loop {
            let (result, vector) = compute(self)?;
            if largest(&vector[vector.len() - 6..]) <= tail * largest(&vector) || self.size() >= max_size {
                return Ok(result);
            }
            *self = Self::new(self.model, (self.size() * 8 / 5).min(max_size))?;
        }
    }

    /// The lowest `count` modes of a blend, on a basis that resolves the last.
    pub fn resolved_modes(
        &mut self,
        share: f64,
        count: usize,
        tail: f64,
        max_size: usize,
    ) -> Result<Vec<Mode>, Failure> {
        let least_size = count * 8 / 5 + 12;
        if least_size > max_size {
            return Err(Failure::Because("it takes more eigenfunctions than the basis can resolve"));
        }
        if self.size() < least_size {
            *self = Self::new(self.model, (least_size * 5 / 4).min(max_size))?;
        }
        self.resolve(tail, max_size, |galerkin| {
            let modes = galerkin.modes(share, count)?;
            let last = modes[count - 1].vector.clone();
            Ok((modes, last))
        })
    }

    /// The stiffness matrix is the well-conditioned one, so the pencil is solved for the inverse eigenvalues.
    fn modes(&self, share: f64, count: usize) -> Result<Vec<Mode>, Failure> {
        let size = self.size();
        self.model.meter.charge((size * size * (size / 8 + 16)) as u64)?;
        let energy = self.constant.zip(&self.growth, |constant, growth| constant + share * growth);
        let pairs = approx_definite_pencil(&self.mass, &energy).ok_or(SOLVER_FAILED)?;
        let mode = |j: usize| Mode {
            value: self.model.floor() + 1.0 / pairs.values[j],
            vector: (0..size).map(|i| pairs.vectors[(i, j)]).collect(),
        };
        Ok((0..size).rev().take(count).map(mode).collect())
    }

    /// How fast a mode's eigenvalue rises with the blend.
    pub fn rise(&self, mode: &Mode) -> f64 {
        let form = |matrix: &Matrix<f64>| {
            let row = |i: usize| matrix.row(i).iter().zip(&mode.vector).map(|(entry, x)| entry * x).sum::<f64>();
            mode.vector.iter().enumerate().map(|(i, x)| x * row(i)).sum::<f64>()
        };
        form(&self.growth) / form(&self.mass)
    }

    /// The solution for a right-hand side with these Chebyshev coefficients.
    pub fn solve(&self, f: &[Interval]) -> Result<Vec<f64>, Failure> {
        let load = middles(&self.basis.values.inner_products(&Polynomials::single(f)));
        let entry = |i, j| self.constant[(i, j)] + self.growth[(i, j)] + self.model.floor() * self.mass[(i, j)];
        let solution = approx_solve(&Matrix::from_fn(self.size(), self.size(), entry), &load).ok_or(SOLVER_FAILED)?;
        Ok(solution.transpose().row(0).to_vec())
    }
}

pub fn largest(vector: &[f64]) -> f64 {
    vector.iter().fold(0.0, |largest, entry| largest.max(entry.abs()))
}

/// The vector in integers whose largest has about `digits` digits, and the size of their unit.
pub fn rounded(vector: &[f64], digits: i32) -> (Trial, f64) {
    let unit = largest(vector).max(f64::MIN_POSITIVE) / (10_f64.powi(digits) - 1.0);
    let mut integers: Vec<_> = vector.iter().map(|entry| (entry / unit).round() as i64).collect();
    integers.truncate(integers.iter().rposition(|&entry| entry != 0).map_or(0, |last| last + 1));
    (Trial(integers), unit)
}
