//! Enclosed matrix products at the speed of floating-point ones.

use super::{Matrix, approx_product};
use crate::number::Interval;

impl Matrix<Interval> {
    /// Encloses the product of any two member matrices.
    ///
    /// With midpoints `A`, `B`, radii `a`, `b`, inner dimension `n` and `g = (n + 4) 2^-52`, the computed `AB` is
    /// within `|A|(g|B| + b) + a(|B| + b)` of every such product, whatever the order of summation. Computing that
    /// bound loses a factor of at most `1 + g`. Underflow adds at most `2^-1075` for each multiplication, far less
    /// than the smallest normal number in all.
    pub fn product(&self, other: &Self) -> Self {
        let gamma = (self.columns + 4) as f64 * f64::EPSILON;
        let (left, right) = (self.map(|x| x.midpoint_radius()), other.map(|x| x.midpoint_radius()));
        let middle = approx_product(&left.map(|x| x.0), &right.map(|x| x.0));
        // An exact zero stays one: subnormal operands would slow the product down.
        let error = |&(middle, radius): &(f64, f64)| {
            radius + if middle == 0.0 { 0.0 } else { (gamma * middle.abs()).next_up() }
        };
        let mut radius = approx_product(&left.map(|x| x.0.abs()), &right.map(error));
        if left.entries.iter().any(|x| x.1 > 0.0) {
            let spread = approx_product(&left.map(|x| x.1), &other.map(|x| x.magnitude()));
            radius = radius.zip(&spread, |a, b| a + b);
        }
        middle.zip(&radius, |&middle, &radius| Interval::around_sum(middle, radius, gamma))
    }
}

impl Matrix<f64> {
    /// The same numbers, as one-point intervals.
    pub fn to_intervals(&self) -> Matrix<Interval> {
        self.map(|&entry| Interval::point(entry))
    }
}
