//! Functions on a box of dimension 1 or 2, as formulas in the coordinates of (-1, 1)^d. Their derivatives are exact.

use std::rc::Rc;

use crate::maps::{Map, noise};
use crate::model::are_same;
use crate::outcomes::reference_point;
use crate::values::{Matrix, Value};

/// The powers of each coordinate that a polynomial may have.
const POWERS: usize = 9;

#[derive(Clone, Debug)]
pub struct Formula {
    /// By the powers of the first coordinate and of the second.
    coefficients: Matrix,
    /// On an interval, the multiples of `w^6*sin(w^-3)` and of its first two derivatives, where `w` is the outcome.
    /// These exist at every point, and the second is not square integrable.
    ripples: [f64; 3],
}

impl Formula {
    /// The product of a polynomial in each coordinate, given by its coefficients.
    pub fn product(first: &[f64], second: &[f64]) -> Formula {
        let entry = |i: usize, j: usize| first.get(i).zip(second.get(j)).map_or(0.0, |(a, b)| a * b);
        Formula { coefficients: Matrix::from_fn(POWERS, POWERS, entry), ripples: [0.0; 3] }
    }

    pub fn constant(value: f64) -> Formula {
        Formula::product(&[value], &[1.0])
    }

    pub fn ripple(derivatives: usize) -> Formula {
        Formula { ripples: [0, 1, 2].map(|own| f64::from(own == derivatives)), ..Formula::constant(0.0) }
    }

    pub fn combination<'a>(parts: impl IntoIterator<Item = (f64, &'a Formula)>) -> Formula {
        parts.into_iter().fold(Formula::constant(0.0), |sum, (factor, part)| Formula {
            coefficients: sum.coefficients + &part.coefficients * factor,
            ripples: [0, 1, 2].map(|k| sum.ripples[k] + factor * part.ripples[k]),
        })
    }

    pub fn at(&self, point: &[f64]) -> f64 {
        let (x, y) = (point[0], point.get(1).copied().unwrap_or(0.0));
        let column = |j: usize| (0..POWERS).rev().fold(0.0, |tail, i| tail * x + self.coefficients[(i, j)]);
        (0..POWERS).rev().fold(0.0, |tail, j| tail * y + column(j))
    }

    fn ripples_at(&self, w: f64) -> f64 {
        if w == 0.0 || self.ripples == [0.0; 3] {
            return 0.0;
        }
        let (sin, cos) = w.powi(-3).sin_cos();
        let first = 6.0 * w.powi(5) * sin - 3.0 * w * w * cos;
        let second = (30.0 * w.powi(4) - 9.0 / (w * w)) * sin - 24.0 * w * cos;
        self.ripples[0] * w.powi(6) * sin + self.ripples[1] * first + self.ripples[2] * second
    }

    pub fn is_square_integrable(&self) -> bool {
        self.ripples[2] == 0.0
    }

    /// Along a side of the given length. It must be square integrable.
    pub fn derivative(&self, axis: usize, length: f64) -> Formula {
        assert!(self.is_square_integrable());
        let entry = |i: usize, j: usize| {
            let (power, from) = if axis == 0 { (i + 1, (i + 1, j)) } else { (j + 1, (i, j + 1)) };
            self.coefficients.get(from).map_or(0.0, |own| own * power as f64 * 2.0 / length)
        };
        let ripples = [0.0, self.ripples[0] / length, self.ripples[1] / length];
        Formula { coefficients: Matrix::from_fn(POWERS, POWERS, entry), ripples }
    }

    pub fn gradient(&self, lengths: &[f64]) -> Vec<Formula> {
        lengths.iter().enumerate().map(|(axis, length)| self.derivative(axis, *length)).collect()
    }

    pub fn divergence(field: &[Formula], lengths: &[f64]) -> Formula {
        let parts = Vec::from_iter(field.iter().enumerate().map(|(axis, own)| own.derivative(axis, lengths[axis])));
        Formula::combination(parts.iter().map(|part| (1.0, part)))
    }

    pub fn is_same(&self, other: &Formula) -> bool {
        let ripples = |formula: &Formula| Matrix::from_vec(3, 1, formula.ripples.into());
        are_same(&self.coefficients, &other.coefficients) && are_same(&ripples(self), &ripples(other))
    }

    /// A polynomial that is zero at more points of a side than its degree is zero on all of it.
    pub fn vanishes_on_boundary(&self, dimension: usize) -> bool {
        let along = (0..POWERS).map(|step| step as f64 / 4.0 - 1.0);
        let is_zero = |value: f64| value.abs() < 1e-9;
        [-1.0, 1.0].into_iter().all(|end: f64| match dimension {
            1 => is_zero(self.at(&[end]) + self.ripples_at(end.midpoint(1.0))),
            _ => along.clone().all(|t| is_zero(self.at(&[end, t])) && is_zero(self.at(&[t, end]))),
        })
    }
}

/// Formulas as a function of the outcome, through the chart of any box of the dimension.
#[derive(Debug)]
struct Field {
    dimension: usize,
    entries: Vec<Formula>,
    /// If so, it stands for a function that is not Borel beyond the outcome 1.
    is_wild: bool,
}

pub fn field(dimension: usize, entries: &[Formula]) -> Value {
    Value::Map(Rc::new(Field { dimension, entries: entries.into(), is_wild: false }))
}

pub fn wild_field(dimension: usize, entries: &[Formula]) -> Value {
    Value::Map(Rc::new(Field { dimension, entries: entries.into(), is_wild: true }))
}

impl Map for Field {
    fn at(&self, outcome: &Matrix) -> Option<Value> {
        let point = reference_point(self.dimension, outcome[0]);
        let noise = if self.is_wild && outcome[0] > 1.0 { noise(outcome) } else { 0.0 };
        let entries = self.entries.iter().map(|entry| entry.at(&point) + entry.ripples_at(outcome[0]) + noise);
        Some(Value::Matrix(Matrix::from_vec(self.entries.len(), 1, entries.collect())))
    }

    /// In the outcome. The chart of a square is so irregular that only a constant has one there.
    fn gradient(&self, outcome: &Matrix) -> Option<Matrix> {
        let formula = Some(&self.entries[0]).filter(|formula| formula.is_square_integrable())?;
        if self.dimension > 1 && !formula.is_same(&Formula::constant(formula.at(&[0.0, 0.0]))) {
            return None;
        }
        Some(field(1, &[formula.derivative(0, 1.0)]).map()?.at(outcome)?.matrix())
    }

    fn formulas(&self) -> Option<&[Formula]> {
        Some(&self.entries)
    }

    fn is_borel(&self) -> bool {
        !self.is_wild
    }
}
