//! The operator `-(a u')' + c u` on `[-1, 1]` with polynomial coefficients, applied to polynomials.

use super::evidence::Trial;
use super::spectrum::{Forms, Residuals};
use crate::analysis::chebyshev::Polynomials;
use crate::number::linalg::Matrix;
use crate::number::{Enclosure, Interval};

/// Polynomials that vanish at -1 and 1, so that they lie in the operator's domain, with their derivatives.
pub struct Functions {
    pub values: Polynomials,
    slopes: Polynomials,
}

impl Functions {
    /// Row `i` holds the multiples of the integrals of `P(1), P(2), ...` that make up function `i`. The integral of
    /// `P(n)` from -1 is `(P(n + 1) - P(n - 1))/(2n + 1)`.
    pub fn new(weights: &Matrix<Interval>) -> Self {
        let (count, length) = (weights.rows(), weights.columns() + 2);
        let slope =
            |i: usize, n: usize| *n.checked_sub(1).and_then(|n| weights.row(i).get(n)).unwrap_or(&Interval::ZERO);
        let share = |i: usize, n: usize| slope(i, n) / Interval::point((2 * n + 1) as f64);
        let values = Matrix::from_fn(count, length, |i, n| share(i, n.saturating_sub(1)) - share(i, n + 1));
        let slopes = Matrix::from_fn(count, length, slope);
        Functions { values: Polynomials::from_legendre(&values), slopes: Polynomials::from_legendre(&slopes) }
    }

    /// The trial functions, each times `unit`.
    pub fn from_trials(trials: &[Trial], unit: f64) -> Self {
        let length = trials.iter().map(|trial| trial.0.len()).max().unwrap_or(0);
        let weight = |i: usize, n: usize| Interval::from_integer(*trials[i].0.get(n).unwrap_or(&0), ());
        Self::new(&Matrix::from_fn(trials.len(), length, |i, n| weight(i, n) * Interval::point(unit)))
    }

    /// The integrals of `weight*u(i)'*u(j)'`.
    pub fn stiffness(&self, weight: &[Interval]) -> Matrix<Interval> {
        self.slopes.times(weight).inner_products(&self.slopes)
    }

    pub fn mass(&self) -> Matrix<Interval> {
        self.values.inner_products(&self.values)
    }
}

/// Enclosures of the Chebyshev coefficients of `a` and `c`.
#[derive(Clone, Debug)]
pub struct Operator {
    pub a: Vec<Interval>,
    pub c: Vec<Interval>,
}

impl Operator {
    /// An antiderivative of `L u - f`, for a single function. It needs no second derivative.
    pub fn integrated_residual(&self, u: &Functions, f: &[Interval]) -> Polynomials {
        let source = u.values.times(&self.c).minus(&Polynomials::single(f));
        source.antiderivatives().minus(&u.slopes.times(&self.a).without_constants())
    }

    fn apply(&self, u: &Functions) -> Polynomials {
        u.values.times(&self.c).minus(&u.slopes.times(&self.a).derivatives())
    }

    /// The energy comes from integration by parts, which loses fewer digits than a second derivative would.
    pub fn forms(&self, u: &Functions) -> Forms {
        let potential = u.values.times(&self.c).inner_products(&u.values);
        Forms { mass: u.mass(), energy: u.stiffness(&self.a).zip(&potential, |&a, &b| a + b) }
    }

    pub fn residuals(&self, u: &Functions, forms: &Forms) -> Residuals {
        let shifts = forms.approx_rayleigh_quotients();
        let residuals = self.apply(u).minus(&u.values.scaled(&shifts));
        Residuals { shifts, products: residuals.inner_products(&residuals) }
    }

    /// About how many steps it takes to compute the forms and residuals of `count` functions of this length.
    pub fn cost(&self, count: usize, length: usize) -> u64 {
        let (count, length) = (count as u64, (length + self.a.len().max(self.c.len())) as u64);
        (16 + count / 4) * length * length + count * count * count
    }
}
