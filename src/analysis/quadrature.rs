//! Enclosed integrals in one variable, from Taylor models on an adaptive partition.

use std::collections::BinaryHeap;

use super::taylor::{Layout, TaylorModel};
use crate::number::Enclosure;

/// Pieces are not split below this length, so that their ends stay short binary fractions.
const SHORTEST_PIECE: f64 = 1.0 / (1_u64 << 44) as f64;

/// A part of `[0, 1]`, and what was computed on it.
pub struct Piece<R> {
    pub start: f64,
    pub end: f64,
    pub result: R,
}

/// Partitions `[0, 1]` into `2^depth` equal pieces, then halves the worst piece up to `splits` times.
///
/// `evaluate` gets the ends of a piece, and returns a result and how far that is from good enough. A piece is split
/// only if that excess is positive. The pieces come back in no particular order.
pub fn subdivide<R>(depth: u32, splits: usize, mut evaluate: impl FnMut(f64, f64) -> (R, f64)) -> Vec<Piece<R>> {
    let mut pieces = Vec::new();
    // Positive doubles are ordered like their bits.
    let mut worst_first = BinaryHeap::new();
    let mut visit = |start: f64, end: f64, index: usize, queue: &mut BinaryHeap<(u64, usize)>| {
        let (result, excess) = evaluate(start, end);
        if excess > 0.0 && end - start > SHORTEST_PIECE {
            queue.push((excess.to_bits(), index));
        }
        Piece { start, end, result }
    };
    let length = 1.0 / f64::from(1_u32 << depth);
    for index in 0..1_usize << depth {
        pieces.push(visit(index as f64 * length, (index + 1) as f64 * length, index, &mut worst_first));
    }
    for _ in 0..splits {
        let Some((_, index)) = worst_first.pop() else { break };
        let (start, end) = (pieces[index].start, pieces[index].end);
        let middle = (start + end) / 2.0;
        pieces[index] = visit(start, middle, index, &mut worst_first);
        pieces.push(visit(middle, end, pieces.len(), &mut worst_first));
    }
    pieces
}

/// How hard to try. It affects only the width of the result.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// The order of the Taylor models.
    pub order: usize,
    /// The width to aim for, relative to the integral of the absolute value.
    pub tolerance: f64,
    pub splits: usize,
}

/// Encloses the integral from a number in `start` to a number in `end`.
///
/// `integrand` turns a model of the variable into a model of the function, or `None` unless that is defined throughout.
/// The result is `None` unless the function was shown to be defined and bounded on the whole range.
pub fn integrate<T: Enclosure>(
    mut integrand: impl FnMut(&TaylorModel<T>) -> Option<TaylorModel<T>>,
    start: &T,
    end: &T,
    effort: Effort,
) -> Option<T> {
    /// Each piece may use up this share of the tolerance.
    const SHARE: f64 = 1.0 / 32.0;
    let layout = Layout::new(1, effort.order)?;
    let number = |x: f64| T::from_ends(x, x, start.precision());
    let (length, whole) = (end.sub(start), start.hull(end));
    let mut contribution = |from: f64, to: f64| {
        let [first, last] = [from, to].map(|share| start.add(&length.mul(&number(share))));
        let mean = integrand(&TaylorModel::segment(&layout, 0, &first, &last).within(&whole))?.mean();
        mean.lower().and(mean.upper()).map(|_| mean.mul(&number(to - from)))
    };
    // The partition's own best lower bound so far of the size of the integrand.
    let mut size = 0.0_f64;
    let pieces = subdivide(2, effort.splits, |from, to| match contribution(from, to) {
        Some(part) => {
            let (lo, hi) = part.ends();
            size = size.max(lo.max(-hi));
            let excess = part.sub(&part).ends().1 - SHARE * effort.tolerance * size;
            (Some(part), excess)
        }
        None => (None, f64::INFINITY),
    });
    pieces.into_iter().try_fold(number(0.0), |sum, piece| Some(sum.add(&piece.result?))).map(|mean| mean.mul(&length))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::number::{BigInterval, Interval, Unary};

    fn integral(function: Unary, start: f64, end: f64) -> Option<Interval> {
        let effort = Effort { order: 12, tolerance: 1e-12, splits: 400 };
        integrate(|x| x.unary(function).total(), &Interval::point(start), &Interval::point(end), effort)
    }

    #[test]
    fn kinks_jumps_and_steep_ends_are_enclosed() {
        let cases = [(Unary::Sqrt, 0.0, 9.0, 18.0), (Unary::Abs, -1.0, 2.0, 2.5), (Unary::Floor, 3.0, 0.0, -3.0)];
        for (function, start, end, truth) in cases {
            let value = integral(function, start, end).unwrap();
            assert!(value.contains(truth) && value.width() < 1e-10, "{function:?}: {value}");
        }
    }

    #[test]
    fn an_undefined_point_gives_no_value() {
        assert_eq!(integral(Unary::Ln, 0.0, 1.0), None);
        assert_eq!(integral(Unary::Tan, 0.0, 2.0), None);
    }

    #[test]
    fn higher_precision_gives_more_digits() {
        let (zero, effort) = (BigInterval::from_integer(0, 128), Effort { order: 24, tolerance: 1e-30, splits: 50 });
        let value = integrate(|x| x.unary(Unary::Sin).total(), &zero, &BigInterval::pi(128), effort).unwrap();
        let (lo, hi) = value.sub(&BigInterval::from_integer(2, 128)).ends();
        assert!(-1e-29 < lo && lo <= 0.0 && 0.0 <= hi && hi < 1e-29, "{value}");
    }
}
