//! Counting the eigenvalues of a self-adjoint operator `L` with compact resolvent, from a few functions in its domain.
//! Nothing here depends on the dimension or the basis.

use crate::number::Interval;
use crate::number::linalg::{Matrix, is_positive_definite};

/// Inner products of trial functions `u(i)`.
pub struct Forms {
    /// `(u(i), u(j))`.
    pub mass: Matrix<Interval>,
    /// `(L u(i), u(j))`.
    pub energy: Matrix<Interval>,
}

/// Inner products of the residuals `r(i) = L u(i) - shift(i) u(i)`. Any shifts are valid; with the Rayleigh quotients
/// the residuals are small, and `(L u, L u)` need not be computed only to cancel.
pub struct Residuals {
    pub shifts: Vec<Interval>,
    /// `(r(i), r(j))`.
    pub products: Matrix<Interval>,
}

impl Forms {
    pub fn approx_rayleigh_quotients(&self) -> Vec<Interval> {
        let quotient = |i| (self.energy[(i, i)] / self.mass[(i, i)]).midpoint_radius().0;
        (0..self.mass.rows()).map(|i| Interval::point(quotient(i))).collect()
    }

    /// Whether at least as many eigenvalues as trial functions lie below `bound`.
    ///
    /// Rayleigh-Ritz: they do if `((L - bound)u, u)` is negative on the span.
    pub fn all_below(&self, bound: f64) -> bool {
        is_positive_definite(&self.mass.zip(&self.energy, |&mass, &energy| Interval::point(bound) * mass - energy))
    }

    /// Whether at least as many eigenvalues as trial functions lie strictly between `lo` and `hi`.
    ///
    /// Lehmann: `((L - lo)u, (L - hi)u)` weights the square of each eigencomponent of `u` with
    /// `(eigenvalue - lo)(eigenvalue - hi)`. If it is negative on a subspace, at least that many weights are negative.
    pub fn all_between(&self, residuals: &Residuals, lo: f64, hi: f64) -> bool {
        let (n, shifts) = (self.mass.rows(), &residuals.shifts);
        // (r(i), u(j)).
        let overlap = |i: usize, j: usize| self.energy[(i, j)] - shifts[i] * self.mass[(i, j)];
        let form = |i: usize, j: usize| {
            let (above_lo, above_hi) = (shifts[i] - Interval::point(lo), shifts[j] - Interval::point(hi));
            let cross = above_hi * overlap(i, j) + above_lo * overlap(j, i);
            residuals.products[(i, j)] + cross + above_lo * above_hi * self.mass[(i, j)]
        };
        lo < hi && is_positive_definite(&Matrix::from_fn(n, n, |i, j| -form(i, j)))
    }
}
