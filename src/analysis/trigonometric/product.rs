//! Products, by the identities that turn a product of two waves into a sum.

use std::cmp::Ordering;

use super::{Basis, Letter, MAX_FREQUENCY, Obstacle, Trigonometric, is_sine};
use crate::formula::Meter;
use crate::formula::evaluate::Arithmetic;
use crate::number::Rational;

/// Appends `a*p + b*q`.
fn combine(out: &mut Vec<Letter>, (p, a): (i32, &[Letter]), (q, b): (i32, &[Letter])) {
    let (mut i, mut j) = (0, 0);
    while let (Some(&(left, m)), Some(&(right, n))) = (a.get(i), b.get(j)) {
        let (takes_left, takes_right) = (left <= right, right <= left);
        let sum = i32::from(takes_left) * p * m + i32::from(takes_right) * q * n;
        if sum != 0 {
            out.push((left.min(right), sum));
        }
        (i, j) = (i + usize::from(takes_left), j + usize::from(takes_right));
    }
    out.extend(a[i..].iter().map(|&(axis, m)| (axis, p * m)));
    out.extend(b[j..].iter().map(|&(axis, n)| (axis, q * n)));
}

/// Rewrites the frequency `n` as the mode of `sin(pi*n·x)` or `cos(pi*n·x)`, and gives the sign that the mode takes.
pub(super) fn as_mode(frequency: &mut [Letter], sine: bool) -> i32 {
    let leading = frequency.first().map_or(0, |(_, n)| n.signum());
    if sine == (leading > 0) {
        frequency.iter_mut().for_each(|(_, n)| *n = -*n);
    }
    if sine { leading } else { 1 }
}

/// Appends the mode of one of the two waves that sum to twice the product of `a` and `b`, and gives its sign.
///
/// | `a`, `b` | `direction` 1 | `direction` -1 |
/// |----------|---------------|----------------|
/// | cos, cos | cos(a + b)    | cos(a - b)     |
/// | sin, sin | -cos(a + b)   | cos(a - b)     |
/// | sin, cos | sin(a + b)    | sin(a - b)     |
/// | cos, sin | sin(a + b)    | -sin(a - b)    |
fn half_product(out: &mut Vec<Letter>, a: &[Letter], b: &[Letter], direction: i32) -> i32 {
    let (start, sines) = (out.len(), (is_sine(a), is_sine(b)));
    let unit = |sine: bool| if sine { -1 } else { 1 };
    combine(out, (unit(sines.0), a), (unit(sines.1) * direction, b));
    let sign = match sines {
        (true, true) => -direction,
        (false, true) => direction,
        _ => 1,
    };
    sign * as_mode(&mut out[start..], sines.0 != sines.1)
}

/// How many axes both modes vary along.
fn shared_axes(a: &[Letter], b: &[Letter]) -> usize {
    a.iter().filter(|(axis, _)| b.binary_search_by_key(axis, |(own, _)| *own).is_ok()).count()
}

/// Appends one of the products that sum to `2^shared_axes` times the product of two. Each bit of `choices` picks a half
/// along one shared axis.
fn share_of_product(out: &mut Vec<Letter>, mut a: &[Letter], mut b: &[Letter], mut choices: u64) -> i32 {
    let mut sign = 1;
    while let (Some(left), Some(right)) = (a.first(), b.first()) {
        match left.0.cmp(&right.0) {
            Ordering::Less => out.extend(a.split_off_first()),
            Ordering::Greater => out.extend(b.split_off_first()),
            Ordering::Equal => {
                sign *= half_product(out, &a[..1], &b[..1], if choices & 1 == 0 { 1 } else { -1 });
                (a, b, choices) = (&a[1..], &b[1..], choices >> 1);
            }
        }
    }
    out.extend(a.iter().chain(b));
    sign
}

impl<T: Arithmetic> Trigonometric<T> {
    /// The largest multiple of pi in any mode.
    fn highest_frequency(&self) -> i32 {
        self.terms.keys().flatten().map(|(_, n)| n.abs()).max().unwrap_or(0)
    }

    /// Both must have the same basis.
    pub fn times(&self, other: &Self, meter: &Meter) -> Result<Self, Obstacle> {
        /// More shared axes than this give too many modes in one product of two.
        const MAX_SHARED: usize = 24;
        if self.highest_frequency() + other.highest_frequency() > MAX_FREQUENCY {
            return Err(Obstacle::TooFast);
        }
        let (mut product, mut mode) = (Self::zero(self.basis, &self.setting), Vec::new());
        let half = self.number(Rational::ONE / Rational::from(2));
        for (a, left) in self.terms() {
            let mut halved = vec![left.clone()];
            let mut work = 0;
            for (b, right) in other.terms() {
                let halvings = if self.basis == Basis::Waves { 1 } else { shared_axes(a, b) };
                if halvings > MAX_SHARED {
                    return Err(Obstacle::TooManyModes);
                }
                while halved.len() <= halvings {
                    halved.push(halved[halved.len() - 1].times(&half));
                }
                work += (10 + T::cost(&self.setting) / 2 + (a.len() + b.len()) as u64 / 4) << halvings;
                if work > 1 << 16 {
                    meter.charge(std::mem::take(&mut work))?;
                }
                let size = halved[halvings].times(right);
                for choices in 0..1 << halvings {
                    mode.clear();
                    let sign = match self.basis {
                        Basis::Waves => half_product(&mut mode, a, b, if choices == 0 { 1 } else { -1 }),
                        Basis::Products => share_of_product(&mut mode, a, b, choices),
                    };
                    if sign != 0 {
                        product.add_term(&mode, if sign > 0 { size.clone() } else { size.negated() })?;
                    }
                }
            }
            meter.charge(work)?;
        }
        Ok(product.pruned())
    }

    pub fn power(&self, exponent: u32, meter: &Meter) -> Result<Self, Obstacle> {
        // Squaring gains nothing: the modes of a sparse polynomial grow as fast as the work.
        let one = Self::constant(self.basis, self.number(1), &self.setting);
        (0..exponent).try_fold(one, |power, _| meter.charge(100).map_err(Obstacle::from).and(power.times(self, meter)))
    }
}
