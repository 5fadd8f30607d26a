//! Sparse symmetric matrices: a floating-point factorisation, and what it proves about the signs of the eigenvalues.
//!
//! Unknowns are eliminated in their given order, so the caller numbers them to keep the factor sparse.

use std::ops::Add;
use std::rc::Rc;

use super::Matrix;
use crate::number::Interval;

/// The upper triangle of a symmetric matrix, by columns. Each column ends with its diagonal entry.
#[derive(Clone)]
pub struct Symmetric<T> {
    pattern: Rc<Pattern>,
    values: Vec<T>,
}

impl<T: Copy + Add<Output = T>> Symmetric<T> {
    /// Sums the entries `(i, j, value)`. One off the diagonal also stands for its mirror image.
    pub fn assemble(size: usize, zero: T, terms: impl IntoIterator<Item = (u32, u32, T)>) -> Self {
        let mut columns: Vec<Vec<(u32, T)>> = (0..size).map(|j| vec![(j as u32, zero)]).collect();
        for (i, j, value) in terms {
            let (row, column) = (i.min(j), &mut columns[i.max(j) as usize]);
            match column.binary_search_by_key(&row, |entry| entry.0) {
                Ok(place) => column[place].1 = column[place].1 + value,
                Err(place) => column.insert(place, (row, value)),
            }
        }
        let (mut starts, mut rows, mut values) = (vec![0], Vec::new(), Vec::new());
        for column in columns {
            rows.extend(column.iter().map(|entry| entry.0));
            values.extend(column.iter().map(|entry| entry.1));
            starts.push(rows.len());
        }
        Symmetric { pattern: Rc::new(Pattern::new(starts, rows)), values }
    }
}

impl<T: Copy> Symmetric<T> {
    pub fn size(&self) -> usize {
        self.pattern.parents.len()
    }

    pub fn pattern(&self) -> &Pattern {
        &self.pattern
    }

    pub fn map<U>(&self, f: impl Fn(T) -> U) -> Symmetric<U> {
        Symmetric { pattern: self.pattern.clone(), values: self.values.iter().copied().map(f).collect() }
    }

    /// The entries of a column above the diagonal, with their rows.
    fn above(&self, column: usize) -> impl Iterator<Item = (usize, T)> {
        let places = self.pattern.starts[column]..self.pattern.starts[column + 1] - 1;
        self.pattern.rows[places.clone()].iter().map(|&row| row as usize).zip(self.values[places].iter().copied())
    }

    pub fn diagonal(&self, column: usize) -> T {
        self.values[self.pattern.starts[column + 1] - 1]
    }

    pub fn diagonal_mut(&mut self, column: usize) -> &mut T {
        &mut self.values[self.pattern.starts[column + 1] - 1]
    }
}

/// Where a matrix has entries, and where its factor has.
pub struct Pattern {
    starts: Vec<usize>,
    rows: Vec<u32>,
    /// The elimination tree.
    parents: Vec<usize>,
    /// The number of entries below the diagonal in each row and column of the factor.
    row_lengths: Vec<usize>,
    column_lengths: Vec<usize>,
}

impl Pattern {
    /// Row `k` of the factor holds the ancestors, below `k`, of the entries of column `k`.
    fn new(starts: Vec<usize>, rows: Vec<u32>) -> Pattern {
        let size = starts.len() - 1;
        let (mut parents, mut visited) = (vec![usize::MAX; size], vec![usize::MAX; size]);
        let (mut row_lengths, mut column_lengths) = (vec![0; size], vec![0; size]);
        for k in 0..size {
            visited[k] = k;
            for mut i in rows[starts[k]..starts[k + 1]].iter().map(|&row| row as usize) {
                while visited[i] != k {
                    visited[i] = k;
                    row_lengths[k] += 1;
                    column_lengths[i] += 1;
                    parents[i] = parents[i].min(k);
                    i = parents[i];
                }
            }
        }
        Pattern { starts, rows, parents, row_lengths, column_lengths }
    }

    /// Those of the factor.
    pub fn entries(&self) -> usize {
        self.column_lengths.iter().sum()
    }

    /// The multiplications in one factorisation.
    pub fn work(&self) -> u64 {
        self.column_lengths.iter().map(|&length| (length * (length + 3) / 2) as u64).sum()
    }
}

/// `L D L'` with a unit lower triangular `L`, which is stored by columns without its diagonal.
pub struct Factor {
    columns: Vec<std::ops::Range<usize>>,
    rows: Vec<u32>,
    values: Vec<f64>,
    pivots: Vec<f64>,
}

/// No entry of a factor is larger, so an underflow changes an entry of `L D L'` by less than `UNDERFLOW`, even summed
/// over a row.
const LARGEST: f64 = 1e80;
const UNDERFLOW: f64 = 1e-120;
/// How many columns are eliminated in one pass over their rows.
const GROUP: usize = 4;

/// Acts on as many entries as the shorter list has.
fn add_multiple(sums: &mut [f64], factor: f64, terms: &[f64]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += factor * term);
}

impl Symmetric<f64> {
    /// The product with each row of a block.
    pub fn approx_times(&self, block: &Matrix<f64>) -> Matrix<f64> {
        let (given, width) = (block.transpose(), block.rows());
        let mut images = vec![0.0; given.entries().len()];
        for j in 0..self.size() {
            let (earlier, own) = images[..(j + 1) * width].split_at_mut(j * width);
            add_multiple(own, self.diagonal(j), given.row(j));
            for (i, value) in self.above(j) {
                add_multiple(&mut earlier[i * width..], value, given.row(j));
                add_multiple(own, value, given.row(i));
            }
        }
        Matrix::from_entries(self.size(), width, images).transpose()
    }

    /// Elimination without pivoting, a row at a time. `None` if a pivot vanishes or an entry grows too large.
    pub fn approx_factor(&self) -> Option<Factor> {
        let (size, pattern, mut total) = (self.size(), self.pattern(), 0);
        let empty = |length: &usize| {
            total += length;
            total - length..total - length
        };
        let mut columns: Vec<_> = pattern.column_lengths.iter().map(empty).collect();
        let (mut rows, mut values, mut pivots) = (vec![0_u32; total], vec![0.0; total], Vec::with_capacity(size));
        let (mut line, mut visited, mut reached) = (vec![0.0; size], vec![usize::MAX; size], Vec::new());
        for k in 0..size {
            visited[k] = k;
            for (mut i, value) in self.above(k) {
                line[i] = value;
                let before = reached.len();
                while visited[i] != k {
                    visited[i] = k;
                    reached.push(i);
                    i = pattern.parents[i];
                }
                // Read from the end, the list then has each unknown before its ancestors.
                reached[before..].reverse();
            }
            let mut pivot = self.diagonal(k);
            while let Some(&first) = reached.last() {
                // Columns that follow one another in the tree, each with one entry fewer, end in the same rows.
                let continues = |step: usize| {
                    reached.len().checked_sub(step + 1).is_some_and(|place| reached[place] == first + step)
                        && pattern.parents[first + step - 1] == first + step
                        && columns[first + step].len() + step == columns[first].len()
                };
                let count = if columns[first].len() > 2 * GROUP && (1..GROUP).all(continues) { GROUP } else { 1 };
                let (shared, mut scaled) = (columns[first + count - 1].clone(), [0.0; GROUP]);
                for step in 0..count {
                    scaled[step] = std::mem::take(&mut line[first + step]);
                    for place in columns[first + step].start..columns[first + step].end - shared.len() {
                        line[rows[place] as usize] -= values[place] * scaled[step];
                    }
                }
                let tail = |step: usize| &values[columns[first + step].end - shared.len()..][..shared.len()];
                if count == 1 {
                    rows[shared.clone()]
                        .iter()
                        .zip(tail(0))
                        .for_each(|(&row, value)| line[row as usize] -= value * scaled[0]);
                } else {
                    let tails: [&[f64]; GROUP] = std::array::from_fn(tail);
                    for (place, &row) in rows[shared.clone()].iter().enumerate() {
                        let term = |step: usize| tails[step][place] * scaled[step];
                        line[row as usize] -= (term(0) + term(1)) + (term(2) + term(3));
                    }
                }
                for (i, scaled) in (first..first + count).zip(scaled) {
                    let entry: f64 = scaled / pivots[i];
                    pivot -= entry * scaled;
                    (rows[columns[i].end], values[columns[i].end]) = (k as u32, entry);
                    columns[i].end += 1;
                }
                reached.truncate(reached.len() - count);
            }
            pivots.push(pivot);
        }
        let is_usable = values.iter().chain(&pivots).all(|entry| entry.abs() <= LARGEST) && !pivots.contains(&0.0);
        is_usable.then_some(Factor { columns, rows, values, pivots })
    }
}

impl Factor {
    fn column(&self, j: usize) -> impl Iterator<Item = (usize, f64)> {
        let range = &self.columns[j];
        self.rows[range.clone()].iter().map(|&row| row as usize).zip(self.values[range.clone()].iter().copied())
    }

    /// Solves for each row of a block.
    pub fn approx_solve(&self, block: &Matrix<f64>) -> Matrix<f64> {
        let (mut x, width, size) = (block.transpose().entries, block.rows(), self.pivots.len());
        for j in 0..size {
            let (own, later) = x[j * width..].split_at_mut(width);
            self.column(j).for_each(|(i, entry)| add_multiple(&mut later[(i - j - 1) * width..], -entry, own));
        }
        for j in (0..size).rev() {
            let (own, later) = x[j * width..].split_at_mut(width);
            own.iter_mut().for_each(|value| *value /= self.pivots[j]);
            self.column(j).for_each(|(i, entry)| add_multiple(own, -entry, &later[(i - j - 1) * width..]));
        }
        Matrix::from_entries(size, width, x).transpose()
    }

    /// Bounds the row sums of `|A - L D L'|`, for the matrix `A` that was factorised.
    ///
    /// With `m` entries in a row of `L`, that row's errors are at most `(m + 3) 2^-53 |L||D||L'|`, to first order and
    /// in any order of summation (Higham, Accuracy and Stability of Numerical Algorithms, Theorem 9.3). Doubling covers
    /// the higher orders, and the rounding of these sums of positive terms.
    fn errors(&self, pattern: &Pattern) -> Vec<f64> {
        let mut sums = vec![0.0; self.pivots.len()];
        for (j, pivot) in self.pivots.iter().enumerate() {
            let weight = pivot.abs() * self.column(j).fold(1.0, |sum, (_, entry)| sum + entry.abs());
            sums[j] += weight;
            self.column(j).for_each(|(i, entry)| sums[i] += entry.abs() * weight);
        }
        let error = |(sum, &length): (f64, &usize)| (length + 4) as f64 * f64::EPSILON * sum + UNDERFLOW;
        sums.into_iter().zip(&pattern.row_lengths).map(error).collect()
    }
}

impl Symmetric<Interval> {
    /// A number of positive eigenvalues that every member has at least. It takes up to three factorisations.
    ///
    /// The midpoint matrix is factorised with a slightly lowered diagonal. If the lowering outweighs all errors, then
    /// every member less `L D L'` is diagonally dominant, so the member has at least the positive eigenvalues of
    /// `L D L'`. By Sylvester's law those are counted by `D`.
    pub fn positive_eigenvalues(&self) -> usize {
        const ATTEMPTS: usize = 3;
        let (size, pattern) = (self.size(), self.pattern());
        let mut lowered = self.map(|entry| entry.midpoint_radius().0);
        // The least diagonal entries, less the radii in the rest of their rows.
        let mut room: Vec<Interval> = (0..size).map(|j| Interval::point(self.diagonal(j).lo())).collect();
        for j in 0..size {
            for (i, entry) in self.above(j) {
                let radius = Interval::point(entry.midpoint_radius().1);
                (room[i], room[j]) = (room[i] - radius, room[j] - radius);
            }
        }
        let guess = |j: usize| 512.0 * (pattern.row_lengths[j] + 4) as f64 * f64::EPSILON * room[j].magnitude();
        let mut margins: Vec<f64> = (0..size).map(guess).collect();
        for _ in 0..ATTEMPTS {
            for j in 0..size {
                *lowered.diagonal_mut(j) = (room[j] - Interval::point(margins[j])).lo();
            }
            let Some(factor) = lowered.approx_factor() else { break };
            let errors = factor.errors(pattern);
            if errors.iter().zip(&margins).all(|(error, margin)| error < margin) {
                return factor.pivots.iter().filter(|&&pivot| pivot > 0.0).count();
            }
            margins.iter_mut().zip(errors).for_each(|(margin, error)| *margin = margin.max(8.0 * error));
        }
        0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::number::linalg::symmetric_eigenvalues;
    use crate::number::tests::Draw;

    /// The five-point Laplacian on a square grid, less a shift.
    fn grid(side: u32, shift: Interval) -> Symmetric<Interval> {
        let terms = (0..side * side).flat_map(|k| {
            let neighbours = [(k % side > 0).then(|| k - 1), k.checked_sub(side)].into_iter().flatten();
            neighbours.map(move |j| (k, j, -Interval::ONE)).chain([(k, k, Interval::point(4.0) - shift)])
        });
        Symmetric::assemble((side * side) as usize, Interval::ZERO, terms)
    }

    #[test]
    fn the_count_changes_at_an_eigenvalue() {
        let wave = |k: f64| 2.0 - 2.0 * (k * std::f64::consts::PI / 31.0).cos();
        let double = wave(1.0) + wave(2.0);
        for (lo, hi, below) in [(-1e-7, -1e-7, 1), (1e-7, 1e-7, 3), (-1e-3, 1e-3, 3)] {
            assert_eq!(grid(30, Interval::new(double + lo, double + hi)).positive_eigenvalues(), 900 - below);
        }
    }

    #[test]
    fn a_singular_or_unbounded_matrix_is_not_overcounted() {
        // Four eigenvalues are exactly zero, and so is the first pivot.
        assert!(grid(4, Interval::point(4.0)).positive_eigenvalues() <= 6);
        assert_eq!(grid(4, Interval::ENTIRE).positive_eigenvalues(), 0);
    }

    #[test]
    fn random_matrices_agree_with_the_dense_solver() {
        let mut draw = Draw::new(3);
        for _ in 0..40 {
            let mut term = |_| (draw.below(25) as u32, draw.below(25) as u32, draw.below(2001) as f64 / 64.0 - 15.6);
            let terms: Vec<_> = (0..90).map(&mut term).chain((0..25).map(|k| (k, k, 0.37))).collect();
            let matrix = Symmetric::assemble(25, 0.0, terms);
            let identity = Matrix::from_fn(25, 25, |i, j| f64::from(u8::from(i == j)));
            let dense = matrix.approx_times(&identity);
            let values = symmetric_eigenvalues(&dense.to_intervals()).unwrap();
            let positive = values.iter().filter(|value| value.lo() > 0.0).count();
            assert_eq!(matrix.map(Interval::point).positive_eigenvalues(), positive);
            let restored = matrix.approx_factor().unwrap().approx_solve(&dense);
            assert!(restored.entries().iter().zip(identity.entries()).all(|(a, b)| (a - b).abs() < 1e-6));
        }
    }
}
