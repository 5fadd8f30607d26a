//! A primal-dual interior point method that looks for block-diagonal `X ⪰ 0` of the highest rank with `A(X) = 0`.
//!
//! It solves `min s` subject to `A(Y) = s A(I)`, `tr Y = tr I`, `Y ⪰ 0` and `s ≥ 0`, for `X = Y - s I`. That
//! problem starts feasible and perfectly centred at the identity, on both sides. Steps are in the HKM direction, with
//! Mehrotra's predictor and corrector. The blocks of size 1 are kept together, as one vector.
//!
//! It is a crate of its own so that faer is not compiled again whenever the prover changes.

mod dense;
pub mod estimation;

use dense::{Factor, Matrix, dot, plus, product, shifted, symmetric_part};
use faer::MatMut;

const MAX_ITERATIONS: usize = 60;

/// The entry of `A_equation` at `(row, column)` of a block and at its mirror image.
#[derive(Clone, Copy)]
pub struct Entry {
    pub equation: usize,
    pub row: usize,
    pub column: usize,
    pub value: f64,
}

#[derive(Clone)]
pub struct Block {
    pub size: usize,
    /// In ascending order of equation.
    pub entries: Vec<Entry>,
}

pub struct Solution {
    /// The entries of each block, row by row.
    pub blocks: Vec<Vec<f64>>,
    /// `None` if the blocks are positive definite with `A(X) = 0`. Otherwise every solution is singular, these are near
    /// one of the highest rank, and the eigenvalues that are surely zero there are about this large here.
    pub gap: Option<f64>,
}

/// `None` if zero is the only solution, as far as floating point can tell. The equations are linearly independent.
///
/// The iteration ends at `final_gap`, or when `charge`, which is told the operations of each step, says `false`.
pub fn solve(blocks: &[Block], equations: usize, final_gap: f64, charge: &dyn Fn(usize) -> bool) -> Option<Solution> {
    let program = Program::new(blocks, equations);
    let identity = || Cone {
        matrices: program.matrices.iter().map(|block| Matrix::identity(block.size, block.size)).collect(),
        numbers: vec![1.0; program.numbers.len()],
    };
    let mut point = Point { primal: identity(), dual: identity() };
    let shift = |point: &Point| point.primal.numbers[program.numbers.len() - 1];
    for _ in 0..MAX_ITERATIONS {
        charge(program.operations_per_iteration()).then_some(())?;
        let (shift, gap) = (shift(&point), program.gap(&point));
        let mut lowered = point.primal.plus(-4.0 * shift, &identity());
        lowered.numbers.pop();
        if lowered.is_interior() {
            return Some(Solution { blocks: point.primal.plus(-shift, &identity()).in_order(blocks), gap: None });
        }
        // By weak duality the least `s` is at least this.
        if shift - gap * program.order > 1e-7 {
            return None;
        }
        match (gap > final_gap).then(|| program.step(&point, gap)).flatten() {
            Some(next) => point = next,
            None => break,
        }
    }
    let gap = program.gap(&point).max(shift(&point));
    (gap < 1e-6).then(|| Solution { blocks: point.primal.in_order(blocks), gap: Some(gap) })
}

/// The numbers end with `s`, and the equations with the trace.
struct Program {
    matrices: Vec<Block>,
    numbers: Vec<Vec<Entry>>,
    equations: usize,
    /// The sum of the sizes.
    order: f64,
}

/// A value for each block.
#[derive(Clone)]
struct Cone {
    matrices: Vec<Matrix>,
    numbers: Vec<f64>,
}

/// A pair `(Y, Z)`, or a direction from one.
struct Point {
    primal: Cone,
    dual: Cone,
}

impl Cone {
    fn zip(
        &self,
        other: &Cone,
        matrices: impl Fn(&Matrix, &Matrix) -> Matrix,
        numbers: impl Fn(f64, f64) -> f64,
    ) -> Cone {
        Cone {
            matrices: self.matrices.iter().zip(&other.matrices).map(|(a, b)| matrices(a, b)).collect(),
            numbers: self.numbers.iter().zip(&other.numbers).map(|(a, b)| numbers(*a, *b)).collect(),
        }
    }

    fn plus(&self, scale: f64, other: &Cone) -> Cone {
        self.zip(other, |a, b| plus(a, scale, b), |a, b| a + scale * b)
    }

    fn times(&self, other: &Cone) -> Cone {
        self.zip(other, product, |a, b| a * b)
    }

    fn is_interior(&self) -> bool {
        self.numbers.iter().all(|number| *number > 0.0)
            && self.matrices.iter().all(|matrix| Factor::of(matrix.clone()).is_some())
    }

    fn in_order(&self, blocks: &[Block]) -> Vec<Vec<f64>> {
        let (mut matrices, mut numbers) = (self.matrices.iter(), self.numbers.iter());
        let entries =
            |matrix: &Matrix| (0..matrix.ncols()).flat_map(|column| matrix.col_as_slice(column)).copied().collect();
        let next = |block: &Block| {
            if block.size == 1 { numbers.next().map(|number| vec![*number]) } else { matrices.next().map(entries) }
        };
        blocks.iter().filter_map(next).collect()
    }
}

impl Program {
    fn new(blocks: &[Block], equations: usize) -> Self {
        let mut at_identity = vec![0.0; equations];
        for entry in blocks.iter().flat_map(|block| &block.entries).filter(|entry| entry.row == entry.column) {
            at_identity[entry.equation] += entry.value;
        }
        let shift = |(equation, value): (usize, f64)| Entry { equation, row: 0, column: 0, value: -value };
        let mut blocks = blocks.to_vec();
        for Block { size, entries } in &mut blocks {
            entries.extend((0..*size).map(|row| Entry { equation: equations, row, column: row, value: 1.0 }));
        }
        blocks.push(Block { size: 1, entries: at_identity.into_iter().enumerate().map(shift).collect() });
        let order = blocks.iter().map(|block| block.size as f64).sum();
        let (numbers, matrices): (Vec<Block>, _) = blocks.into_iter().partition(|block| block.size == 1);
        Program {
            matrices,
            numbers: numbers.into_iter().map(|block| block.entries).collect(),
            equations: equations + 1,
            order,
        }
    }

    /// The products and factorisations of each block, the Schur complement, and its factorisation.
    fn operations_per_iteration(&self) -> usize {
        /// What it takes to make a block's matrices, however small.
        const OVERHEAD: usize = 10_000;
        let of_matrix = |Block { size, entries }: &Block| {
            OVERHEAD + 40 * size.pow(3) + entries.len() * (4 * size * size + self.equations.min(entries.len()))
        };
        let of_numbers = self.numbers.iter().map(|entries| 100 + entries.len() * (entries.len() + 20));
        OVERHEAD + self.matrices.iter().map(of_matrix).chain(of_numbers).sum::<usize>() + self.equations.pow(3) / 3
    }

    fn gap(&self, Point { primal, dual }: &Point) -> f64 {
        let of_matrices = primal.matrices.iter().zip(&dual.matrices).map(|(y, z)| dot(y, z));
        of_matrices.chain(primal.numbers.iter().zip(&dual.numbers).map(|(y, z)| y * z)).sum::<f64>() / self.order
    }

    /// `A(values)` minus the right side.
    fn residual(&self, values: &Cone) -> Vec<f64> {
        let mut residual = vec![0.0; self.equations];
        residual[self.equations - 1] = 1.0 - self.order;
        self.matrices
            .iter()
            .zip(&values.matrices)
            .for_each(|(block, matrix)| apply(&block.entries, matrix, &mut residual));
        for (entries, number) in self.numbers.iter().zip(&values.numbers) {
            entries.iter().for_each(|entry| residual[entry.equation] += entry.value * number);
        }
        residual
    }

    /// `Σ multipliers[i] A_i`.
    fn adjoint(&self, multipliers: &[f64]) -> Cone {
        let matrix = |block: &Block| {
            let mut sum = Matrix::zeros(block.size, block.size);
            for &Entry { equation, row, column, value } in &block.entries {
                sum[(row, column)] += value * multipliers[equation];
                sum[(column, row)] = sum[(row, column)];
            }
            sum
        };
        let number = |entries: &Vec<Entry>| entries.iter().map(|entry| entry.value * multipliers[entry.equation]).sum();
        Cone {
            matrices: self.matrices.iter().map(matrix).collect(),
            numbers: self.numbers.iter().map(number).collect(),
        }
    }

    fn step(&self, point: &Point, gap: f64) -> Option<Point> {
        let inverse = Cone {
            matrices: point
                .dual
                .matrices
                .iter()
                .map(|z| Some(Factor::of(z.clone())?.inverse()))
                .collect::<Option<_>>()?,
            numbers: point.dual.numbers.iter().map(|z| 1.0 / z).collect(),
        };
        let schur = self.schur_complement(&point.primal, &inverse)?;
        let predictor = self.direction(point, &inverse, &schur, inverse.plus(-1.0, &inverse));
        let shrinkage = self.gap(&point.advanced(&predictor)?) / gap;
        // Staying well centred keeps the kernel of the limit accurate.
        let aim = gap * (shrinkage * shrinkage).clamp(0.05, 1.0);
        let corrected = predictor.primal.zip(&predictor.dual, |y, z| shifted(-product(y, z), aim), |y, z| aim - y * z);
        point.advanced(&self.direction(point, &inverse, &schur, corrected.times(&inverse)))
    }

    /// The factor of `M[i][j] = tr(A_i Y A_j Z⁻¹)`, nudged if rounding has made it indefinite.
    fn schur_complement(&self, primal: &Cone, inverse: &Cone) -> Option<Factor> {
        // The upper triangle is filled, column by column.
        let mut schur = Matrix::zeros(self.equations, self.equations);
        for ((block, y), inverse) in self.matrices.iter().zip(&primal.matrices).zip(&inverse.matrices) {
            let (mut seen, mut product) = (0, Matrix::zeros(block.size, block.size));
            for entries in block.entries.chunk_by(|a, b| a.equation == b.equation) {
                // `Y A Z⁻¹` is a sum of outer products, since `A` has few entries and the others are symmetric.
                product.fill(0.0);
                for &Entry { row, column, value, .. } in entries {
                    for (left, right) in [(row, column), (column, row)].into_iter().take(1 + usize::from(row != column))
                    {
                        for (at, factor) in inverse.col_as_slice(right).iter().enumerate() {
                            let column = product.col_as_slice_mut(at).iter_mut().zip(y.col_as_slice(left));
                            column.for_each(|(entry, y)| *entry += value * factor * y);
                        }
                    }
                }
                seen += entries.len();
                apply(&block.entries[..seen], &product, schur.col_as_slice_mut(entries[0].equation));
            }
        }
        for ((entries, y), inverse) in self.numbers.iter().zip(&primal.numbers).zip(&inverse.numbers) {
            for (position, entry) in entries.iter().enumerate() {
                let (column, scale) = (schur.col_as_slice_mut(entry.equation), entry.value * y * inverse);
                entries[..=position].iter().for_each(|other| column[other.equation] += scale * other.value);
            }
        }
        [0.0, 1e-14, 1e-12].into_iter().find_map(|nudge| {
            let mut nudged = schur.transpose().to_owned();
            (0..self.equations).for_each(|index| nudged[(index, index)] *= 1.0 + nudge);
            Factor::of(nudged)
        })
    }

    /// The Newton direction with `Y + ΔY = aim - Y ΔZ Z⁻¹`, refined once against the residual that it leaves.
    fn direction(&self, point: &Point, inverse: &Cone, schur: &Factor, aim: Cone) -> Point {
        let (mut dual, mut next) = (aim.plus(-1.0, &aim), aim);
        for _ in 0..2 {
            let mut multipliers = self.residual(&next);
            schur.solve(MatMut::from_column_major_slice_mut(&mut multipliers, self.equations, 1));
            let change = self.adjoint(&multipliers);
            next = next.plus(-1.0, &point.primal.times(&change).times(inverse));
            dual = dual.plus(1.0, &change);
        }
        Point {
            primal: next.zip(&point.primal, |next, y| plus(&symmetric_part(next), -1.0, y), |next, y| next - y),
            dual,
        }
    }
}

impl Point {
    /// As far along `direction` as stays well inside the cone, or `None` if that is no progress.
    fn advanced(&self, direction: &Point) -> Option<Point> {
        const CLEARANCE: f64 = 1.04;
        let mut length: f64 = 1.0;
        for (start, change) in [(&self.primal, &direction.primal), (&self.dual, &direction.dual)] {
            let falling = start.numbers.iter().zip(&change.numbers).filter(|(_, change)| **change < 0.0);
            length = falling.map(|(start, change)| -start / change / CLEARANCE).fold(length, f64::min);
            for (start, change) in start.matrices.iter().zip(&change.matrices) {
                while length >= 0.02 && Factor::of(plus(start, length * CLEARANCE, change)).is_none() {
                    length *= 0.85;
                }
            }
        }
        (length >= 0.02).then(|| Point {
            primal: self.primal.plus(length, &direction.primal),
            dual: self.dual.plus(length, &direction.dual),
        })
    }
}

/// Adds `tr(A_i matrix)` to `sums[i]`.
fn apply(entries: &[Entry], matrix: &Matrix, sums: &mut [f64]) {
    for &Entry { equation, row, column, value } in entries {
        sums[equation] +=
            value * if row == column { matrix[(row, row)] } else { matrix[(row, column)] + matrix[(column, row)] };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `X` is `t` times the matrix with the diagonal 1 and 4, and `corner` beside it.
    fn solved(corner: f64) -> Option<Solution> {
        let entry = |equation, (row, column), value| Entry { equation, row, column, value };
        let weight =
            Block { size: 1, entries: vec![entry(0, (0, 0), -1.0), entry(1, (0, 0), -4.0), entry(2, (0, 0), -corner)] };
        let matrix =
            Block { size: 2, entries: vec![entry(0, (0, 0), 1.0), entry(1, (1, 1), 1.0), entry(2, (0, 1), 0.5)] };
        solve(&[weight, matrix], 3, 1e-13, &|_| true)
    }

    #[test]
    fn definite_singular_and_indefinite_matrices_are_told_apart() {
        assert!(solved(1.9).is_some_and(|solution| solution.gap.is_none()));
        let Solution { blocks, gap } = solved(2.0).unwrap();
        assert!(gap.is_some() && (blocks[1][1] / blocks[0][0] - 2.0).abs() < 1e-8);
        assert!(solved(2.001).is_none());
    }
}
