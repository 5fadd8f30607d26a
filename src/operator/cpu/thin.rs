//! Products with one or two rows or terms, as a spectral layer has for each mode of a chunk. faer would take longer to
//! set one up than it takes to compute.

use faer::{Accum, MatRef};
use pulp::Arch;

use super::Real;

const THIN: usize = 2;

/// The entries that stay in registers.
const WIDTH: usize = 32;

/// `None`, with nothing done, if the product is not of this kind.
pub fn multiply<T: Real>(results: &mut [T], accumulation: Accum, left: MatRef<T>, right: MatRef<T>, scale: T) -> Option<()> {
    let (depth, columns) = right.shape();
    if left.nrows().min(depth) > THIN || !columns.is_multiple_of(WIDTH) {
        return None;
    }
    let (right, rows) = (right.try_as_row_major()?, results.chunks_exact_mut(columns).enumerate());
    Arch::new().dispatch(
        #[inline(always)]
        || {
            for (row, results) in rows {
                for (number, results) in results.as_chunks_mut::<WIDTH>().0.iter_mut().enumerate() {
                    let mut sums = if accumulation == Accum::Add { *results } else { [T::of(0.0); WIDTH] };
                    for k in 0..depth {
                        let (factor, values) = (scale * left[(row, k)], &right.row(k).as_slice().as_chunks::<WIDTH>().0[number]);
                        sums.iter_mut().zip(values).for_each(|(sum, &value)| *sum += factor * value);
                    }
                    *results = sums;
                }
            }
        },
    );
    Some(())
}
