//! Polynomials on `[-1, 1]` in the Chebyshev basis `T(k)(cos t) = cos(kt)`.
//!
//! Products, derivatives and integrals have short closed forms in this basis and stay accurate at high degree, so
//! integrals of polynomials need no quadrature rule.

mod fit;
mod partition;
#[cfg(test)]
mod tests;

pub use self::fit::{Fit, Function, approx_interpolant};
use crate::number::Interval;
use crate::number::linalg::Matrix;

fn count(n: usize) -> Interval {
    Interval::point(n as f64)
}

/// A list of polynomials. Each row encloses the coefficients of one.
#[derive(Clone, Debug)]
pub struct Polynomials(Matrix<Interval>);

impl Polynomials {
    pub fn single(coefficients: &[Interval]) -> Self {
        Polynomials(Matrix::from_fn(1, coefficients.len(), |_, k| coefficients[k]))
    }

    /// From rows of Legendre coefficients: `P(n)(cos t)` is the sum of `g(j) g(n - j) cos((n - 2j)t)` over
    /// `0 <= j <= n`, where `g(j) = binom(2j, j)/4^j`.
    pub fn from_legendre(coefficients: &Matrix<Interval>) -> Self {
        let length = coefficients.columns();
        let mut g = vec![Interval::ONE];
        for j in 1..length {
            g.push(g[j - 1] * count(2 * j - 1) / count(2 * j));
        }
        let conversion = Matrix::from_fn(length, length, |n, k| match k <= n && (n + k).is_multiple_of(2) {
            true => g[(n - k) / 2] * g[(n + k) / 2] * count(if k == 0 { 1 } else { 2 }),
            false => Interval::ZERO,
        });
        Polynomials(coefficients.product(&conversion))
    }

    fn length(&self) -> usize {
        self.0.columns()
    }

    fn coefficient(&self, row: usize, k: usize) -> Interval {
        self.0.row(row).get(k).copied().unwrap_or(Interval::ZERO)
    }

    pub fn minus(&self, other: &Self) -> Self {
        let length = self.length().max(other.length());
        Polynomials(Matrix::from_fn(self.0.rows(), length, |i, k| self.coefficient(i, k) - other.coefficient(i, k)))
    }

    /// Each polynomial times its own factor.
    pub fn scaled(&self, factors: &[Interval]) -> Self {
        Polynomials(Matrix::from_fn(self.0.rows(), self.length(), |i, k| self.0[(i, k)] * factors[i]))
    }

    /// Each polynomial times one more: `2 T(i) T(j) = T(i + j) + T(|i - j|)`.
    pub fn times(&self, factor: &[Interval]) -> Self {
        let halves: Vec<_> = factor.iter().map(|&coefficient| coefficient * Interval::point(0.5)).collect();
        let mut multiplication = Matrix::from_fn(self.length(), self.length() + factor.len(), |_, _| Interval::ZERO);
        for i in 0..self.length() {
            for (j, &half) in halves.iter().enumerate() {
                for k in [i + j, i.abs_diff(j)] {
                    multiplication[(i, k)] = multiplication[(i, k)] + half;
                }
            }
        }
        Polynomials(self.0.product(&multiplication))
    }

    /// `T(n)'` is `2n` times the sum of `T(n - 1)`, `T(n - 3)`, ..., in which `T(0)` counts half.
    pub fn derivatives(&self) -> Self {
        let mut result = self.0.map(|_| Interval::ZERO);
        for i in 0..self.0.rows() {
            let mut sums = [Interval::ZERO; 2];
            for n in (1..self.length()).rev() {
                sums[n % 2] = sums[n % 2] + count(n) * self.0[(i, n)];
                result[(i, n - 1)] = sums[n % 2] * count(if n == 1 { 1 } else { 2 });
            }
        }
        Polynomials(result)
    }

    /// The antiderivatives with no `T(0)` term. That of `T(n)` is `T(n + 1)/(2n + 2) - T(n - 1)/(2n - 2)`.
    pub fn antiderivatives(&self) -> Self {
        Polynomials(Matrix::from_fn(self.0.rows(), self.length() + 1, |i, k| match k {
            0 => Interval::ZERO,
            1 => self.coefficient(i, 0) - self.coefficient(i, 2) / count(2),
            _ => (self.coefficient(i, k - 1) - self.coefficient(i, k + 1)) / count(2 * k),
        }))
    }

    /// Each polynomial less its `T(0)` term.
    pub fn without_constants(&self) -> Self {
        Polynomials(Matrix::from_fn(
            self.0.rows(),
            self.length(),
            |i, k| if k == 0 { Interval::ZERO } else { self.0[(i, k)] },
        ))
    }

    /// Entry `(i, j)` is the integral over `[-1, 1]` of polynomial `i` times polynomial `j` of `other`. The integral of
    /// `T(n)` is `2/(1 - n^2)` for even `n`, and 0 otherwise.
    pub fn inner_products(&self, other: &Self) -> Matrix<Interval> {
        let half_integral = |n: usize| match n % 2 {
            0 => Interval::ONE / (Interval::ONE - count(n * n)),
            _ => Interval::ZERO,
        };
        let halves: Vec<_> = (0..self.length() + other.length()).map(half_integral).collect();
        let gram = Matrix::from_fn(self.length(), other.length(), |i, j| halves[i + j] + halves[i.abs_diff(j)]);
        self.0.product(&gram).product(&other.0.transpose())
    }
}
