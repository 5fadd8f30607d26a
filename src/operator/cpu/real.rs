//! The two precisions. The f32 functions are free of branches and calls, so that loops over them vectorise.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};
use std::ops::{Add, Div, Mul, Sub};

pub trait Real:
    faer::traits::ComplexField
    + Copy
    + Default
    + PartialOrd
    + Into<f64>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + 'static
{
    fn of(value: f64) -> Self;
    fn root(self) -> Self;
    fn exponential(self) -> Self;
    fn hyperbolic_tangent(self) -> Self;
    /// sin(x + quarters·π/2), for 0 or 1 quarters.
    fn sine(self, quarters: u8) -> Self;
    /// The normal distribution function and density.
    fn normal(self) -> (Self, Self);
}

impl Real for f64 {
    fn of(value: f64) -> f64 {
        value
    }

    fn root(self) -> f64 {
        self.sqrt()
    }

    fn exponential(self) -> f64 {
        self.exp()
    }

    fn hyperbolic_tangent(self) -> f64 {
        self.tanh()
    }

    fn sine(self, quarters: u8) -> f64 {
        if quarters == 0 { self.sin() } else { self.cos() }
    }

    fn normal(self) -> (f64, f64) {
        (0.5 * core_math::erfc(-self * FRAC_1_SQRT_2), (-0.5 * self * self).exp() / TAU.sqrt())
    }
}

impl Real for f32 {
    #[inline(always)]
    fn of(value: f64) -> f32 {
        value as f32
    }

    #[inline(always)]
    fn root(self) -> f32 {
        self.sqrt()
    }

    #[inline(always)]
    fn exponential(self) -> f32 {
        let (scale, rest) = split_exponential(self.clamp(-88.0, 89.0));
        scale * (1.0 + rest)
    }

    #[inline(always)]
    fn hyperbolic_tangent(self) -> f32 {
        let (scale, rest) = split_exponential(2.0 * self.clamp(-10.0, 10.0));
        let less_one = scale.mul_add(rest, scale - 1.0);
        less_one / (less_one + 2.0)
    }

    /// The angle is reduced in double precision, to within a quarter turn of a multiple of π.
    #[inline(always)]
    fn sine(self, quarters: u8) -> f32 {
        let turns = f64::from(self) / TAU + f64::from(quarters) / 4.0;
        let turns = (turns - turns.round_ties_even()) as f32;
        let x = std::f32::consts::TAU * if turns.abs() > 0.25 { 0.5_f32.copysign(turns) - turns } else { turns };
        let series = horner(x * x, [-1.0 / 39_916_800.0, 1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0]);
        (x * x * x).mul_add(series, x)
    }

    /// Abramowitz and Stegun's 26.2.17, which is within 7.5e-8. The tails are cut before they reach the subnormal
    /// numbers, which are slow.
    #[inline(always)]
    fn normal(self) -> (f32, f32) {
        let (scale, rest) = split_exponential(-0.5 * self * self);
        let density = if self.abs() > 8.0 { 0.0 } else { 0.398_942_3 * scale.mul_add(rest, scale) };
        let t = 1.0 / self.abs().mul_add(0.231_641_9, 1.0);
        let tail = density * t * horner(t, [1.330_274_4, -1.821_255_9, 1.781_477_9, -0.356_563_78, 0.319_381_53]);
        (if self > 0.0 { 1.0 - tail } else { tail }, density)
    }
}

/// 2ⁿ and eʳ − 1, where x = n·ln 2 + r with |r| ≤ ln 2/2, for −88 ≤ x ≤ 89. The first is 0 or ∞ at the ends.
#[inline(always)]
fn split_exponential(x: f32) -> (f32, f32) {
    // Adding this rounds to an integer, and leaves the biased exponent in the lowest bits.
    const SHIFT: f32 = 12_582_912.0 + 127.0;
    let shifted = x.mul_add(std::f32::consts::LOG2_E, SHIFT);
    let n = shifted - SHIFT;
    let r = n.mul_add(2.121_944_4e-4, n.mul_add(-355.0 / 512.0, x));
    let series = horner(r, [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5]);
    (f32::from_bits(shifted.to_bits() << 23), (r * r).mul_add(series, r))
}

/// From the highest power down.
#[inline(always)]
fn horner(x: f32, [a, b, c, d, e]: [f32; 5]) -> f32 {
    a.mul_add(x, b).mul_add(x, c).mul_add(x, d).mul_add(x, e)
}
