//! A primal-dual interior point method with an infeasible start, the HKM direction and Mehrotra's corrector.
//!
//! The primal maximises `objective(X, F)` where `A(X) + B F + b = s`, `X ⪰ 0` and `s ≥ 0`. The dual minimises `bᵀλ`
//! where `Z = -(C + Aᵀλ) ⪰ 0`, `c + Bᵀλ = 0` and `λ ≥ 0`. An equation has `s = 0`, and a weight of either sign.

use super::{Charge, Program, Row, eliminate, on_values};
use crate::dense::{Factor, Matrix, dot, plus, product, shifted, symmetric_part};

const MAX_ITERATIONS: usize = 60;
const REFINEMENTS: usize = 3;

#[derive(Clone)]
pub struct Optimum {
    pub(super) gram: Matrix,
    pub(super) values: Vec<f64>,
    /// Under these weights of the active constraints, `bound*scale - objective` exceeds their sum by a definite form.
    pub weights: Vec<f64>,
    pub bound: f64,
    /// How far the bound may be from the optimum. Infinite if the weights are not feasible.
    pub error: f64,
}

impl Optimum {
    /// The columns of a factor of the Gram matrix, the longest first, each with the vector that it was taken from.
    pub fn factor(&self) -> Vec<(usize, Vec<f64>)> {
        let (mut rest, mut columns) = (self.gram.clone(), Vec::new());
        let longest = |rest: &Matrix| (0..rest.nrows()).max_by(|a, b| rest[(*a, *a)].total_cmp(&rest[(*b, *b)]));
        while let Some(pivot) = longest(&rest).filter(|at| rest[(*at, *at)] > 0.0 && columns.len() < rest.nrows()) {
            columns.push((pivot, eliminate(&mut rest, pivot)));
        }
        columns
    }
}

/// A point, or a step from one.
#[derive(Clone)]
struct Iterate {
    gram: Matrix,
    values: Vec<f64>,
    slacks: Vec<f64>,
    form: Matrix,
    weights: Vec<f64>,
}

fn moved(from: &[f64], length: f64, step: &[f64]) -> Vec<f64> {
    from.iter().zip(step).map(|(x, change)| x + length * change).collect()
}

fn largest(entries: &[f64]) -> f64 {
    entries.iter().fold(0.0, |most, entry| entry.abs().max(most))
}

/// The equations `H Δλ + B ΔF = r` and `Bᵀ Δλ = t` of a step, factorised. `H + B Bᵀ` is definite where `H` may not be.
struct Newton {
    on_values: Matrix,
    factor: Factor,
    solved: Matrix,
    reduced: Factor,
}

impl Newton {
    fn new(mut schur: Matrix, on_values: &Matrix) -> Option<Newton> {
        let transposed = on_values.transpose().to_owned();
        schur = plus(&schur, 1.0, &product(on_values, &transposed));
        let factor = Factor::nearly(&schur)?;
        let mut solved = on_values.clone();
        factor.solve(solved.as_mut());
        let reduced = Factor::nearly(&shifted(product(&transposed, &solved), 1e-30))?;
        Some(Newton { on_values: on_values.clone(), factor, solved, reduced })
    }

    fn solve(&self, right: &[f64], total: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let times = |matrix: &Matrix, vector: &[f64]| {
            let mut sum = vec![0.0; matrix.nrows()];
            for (column, size) in vector.iter().enumerate() {
                sum.iter_mut().zip(matrix.col_as_slice(column)).for_each(|(sum, entry)| *sum += size * entry);
            }
            sum
        };
        let totals = |weights: &[f64]| {
            let column = |at| self.on_values.col_as_slice(at).iter().zip(weights).map(|(a, b)| a * b).sum::<f64>();
            Vec::from_iter((0..total.len()).map(column))
        };
        let weights = self.factor.solved(moved(right, 1.0, &times(&self.on_values, total)));
        let values = self.reduced.solved(moved(&totals(&weights), -1.0, total));
        (moved(&weights, -1.0, &times(&self.solved, &values)), values)
    }
}

/// `tr(A_k X A_l Y)` for each pair of rows, from the two matrices among the points.
fn schur(rows: &[&Row], x: &Matrix, y: &Matrix) -> Matrix {
    let mut matrix = Matrix::zeros(rows.len(), rows.len());
    for (k, row) in rows.iter().enumerate() {
        let line = matrix.col_as_slice_mut(k);
        for (a, b, size) in &row.products {
            let [xa, xb, ya, yb] = [(x, a), (x, b), (y, a), (y, b)].map(|(matrix, at)| matrix.col_as_slice(*at));
            for (entry, other) in line.iter_mut().zip(&rows[..=k]) {
                let pair = |&(c, d, own): &(usize, usize, f64)| {
                    own * (xa[c] * yb[d] + xa[d] * yb[c] + xb[c] * ya[d] + xb[d] * ya[c])
                };
                *entry += 0.25 * size * other.products.iter().map(pair).sum::<f64>();
            }
        }
    }
    Matrix::from_fn(rows.len(), rows.len(), |k, l| matrix[(k.min(l), k.max(l))])
}

/// Nearly the longest step, up to 1, that stays well inside the cone.
fn step_length(rows: &[&Row], (matrix, numbers): (&Matrix, &[f64]), step: (&Matrix, &[f64])) -> f64 {
    const INSIDE: f64 = 0.97;
    let falling = (0..rows.len()).filter(|at| !rows[*at].is_equation && step.1[*at] < 0.0);
    let mut length = falling.map(|at| -numbers[at] / step.1[at]).fold(1.0 / INSIDE, f64::min);
    let mut cut = 0.03;
    while length > 1e-8 && Factor::of(plus(matrix, length, step.0)).is_none() {
        (length, cut) = (length * (1.0 - cut), (cut * 1.8_f64).min(0.3));
    }
    length * INSIDE
}

impl Program {
    /// Maximises the objective where `scale` is 1, under the active constraints, until the gap is `tolerance` times
    /// the optimum or rounding ends the progress.
    pub fn maximise(
        &self,
        objective: &Row,
        scale: &Row,
        active: &[usize],
        tolerance: f64,
        charge: Charge,
    ) -> Option<Optimum> {
        let scaling = Row { is_equation: true, ..Row::default() }.plus(-1.0, scale);
        let rows = Vec::from_iter(active.iter().map(|at| &self.constraints[*at]).chain([&scaling]));
        let (size, last) = (self.vectors(), active.len());
        let mut in_values = Matrix::zeros(rows.len(), self.values);
        for (k, row) in rows.iter().enumerate() {
            row.values.iter().for_each(|(at, size)| in_values[(k, *at)] += size);
        }

        let signed = Vec::from_iter(rows.iter().map(|row| f64::from(!row.is_equation)));
        let order = size as f64 + signed.iter().sum::<f64>();
        let terms: usize = rows.iter().map(|row| row.products.len()).sum();
        let work = 8 * terms * terms + rows.len().pow(3) / 2 + 40 * size * self.points.nrows().pow(2);
        let (identity, zero) = (Matrix::identity(size, size), Matrix::zeros(size, size));
        let mut point = Iterate {
            gram: identity.clone(),
            values: vec![0.0; self.values],
            slacks: signed.clone(),
            form: identity,
            weights: signed.clone(),
        };
        let products = |point: &Iterate| {
            dot(&point.gram, &point.form) + point.slacks.iter().zip(&point.weights).map(|(s, w)| s * w).sum::<f64>()
        };
        let (mut best, mut idle): (Option<Optimum>, _) = (None, 0);
        for _ in 0..MAX_ITERATIONS {
            charge(work).then_some(())?;
            let among = self.among_points(&point.gram);
            let mut shortfall =
                moved(&point.slacks, -1.0, &Vec::from_iter(rows.iter().map(|row| row.at(&among, &point.values))));
            shortfall[last] -= 1.0;
            let weighted =
                || rows.iter().copied().zip(point.weights.iter().map(|weight| -weight)).chain([(objective, -1.0)]);
            let (excess, total) =
                (plus(&self.on_vectors(weighted()), -1.0, &point.form), on_values(weighted(), self.values));
            let (gap, bound) = (products(&point), point.weights[last]);
            let is_feasible = excess.norm_max().max(largest(&total)) < 1e-10 * (1.0 + largest(&point.weights));
            let error = gap.max((bound - objective.at(&among, &point.values)).abs());
            let error = if is_feasible { error } else { f64::INFINITY };
            idle += 1;
            if best.as_ref().is_none_or(|best| error <= best.error) {
                let (gram, values) = (point.gram.clone(), point.values.clone());
                idle = if best.as_ref().is_some_and(|best| error > 0.8 * best.error) { idle } else { 0 };
                best = Some(Optimum { gram, values, weights: point.weights[..last].to_vec(), bound, error });
            }
            if error < tolerance * bound.abs() + 1e-14 || idle > 3 || point.gram.norm_max() > 1e12 {
                break;
            }

            let Some(inverse) = Factor::of(point.form.clone()).map(|factor| factor.inverse()) else { break };
            let over_weight =
                |at: usize, number: f64| if rows[at].is_equation { 0.0 } else { number / point.weights[at] };
            let mut matrix = schur(&rows, &among, &self.among_points(&inverse));
            (0..rows.len()).for_each(|at| matrix[(at, at)] += over_weight(at, point.slacks[at]));
            let Some(newton) = Newton::new(matrix, &in_values) else { break };
            let through = |left: &Matrix, middle: &Matrix| symmetric_part(&product(&product(left, middle), &inverse));
            // The part of the step to the central path at `centre` that needs no weights. An earlier step gives second-order terms.
            let towards = |centre: f64, earlier: Option<&Iterate>| {
                let mut gram = plus(&through(&point.gram, &plus(&excess, 1.0, &point.form)), -centre, &inverse);
                gram = earlier.map_or(gram.clone(), |step| plus(&gram, 1.0, &through(&step.gram, &step.form)));
                let second = |at: usize| earlier.map_or(0.0, |step| step.slacks[at] * step.weights[at]);
                let slacks =
                    Vec::from_iter((0..rows.len()).map(|at| over_weight(at, centre - second(at)) - point.slacks[at]));
                Iterate {
                    gram: plus(&zero, -1.0, &gram),
                    values: vec![0.0; self.values],
                    slacks,
                    form: excess.clone(),
                    weights: vec![0.0; rows.len()],
                }
            };
            // Adds the weights and values that make a step meet the linear equations.
            let solved = |step: Iterate, total: &[f64]| {
                let among = self.among_points(&step.gram);
                let right =
                    (0..rows.len()).map(|at| shortfall[at] + step.slacks[at] - rows[at].at(&among, &step.values));
                let (weights, values) = newton.solve(&Vec::from_iter(right), total);
                let change = self.on_vectors(rows.iter().copied().zip(weights.iter().copied()));
                let lost = Vec::from_iter((0..rows.len()).map(|at| over_weight(at, point.slacks[at] * weights[at])));
                Iterate {
                    gram: plus(&step.gram, 1.0, &through(&point.gram, &change)),
                    values: moved(&step.values, 1.0, &values),
                    slacks: moved(&step.slacks, -1.0, &lost),
                    form: plus(&step.form, -1.0, &change),
                    weights: moved(&step.weights, 1.0, &weights),
                }
            };
            let after = |step: &Iterate| {
                let primal = step_length(&rows, (&point.gram, &point.slacks), (&step.gram, &step.slacks));
                let dual = step_length(&rows, (&point.form, &point.weights), (&step.form, &step.weights));
                Iterate {
                    gram: plus(&point.gram, primal, &step.gram),
                    values: moved(&point.values, primal, &step.values),
                    slacks: moved(&point.slacks, primal, &step.slacks),
                    form: plus(&point.form, dual, &step.form),
                    weights: moved(&point.weights, dual, &step.weights),
                }
            };
            let predictor = solved(towards(0.0, None), &total);
            let centring = (products(&after(&predictor)) / gap).powi(2).clamp(0.01, 1.0);
            let mut step = solved(towards(centring * gap / order, Some(&predictor)), &total);
            // Near the optimum the Schur complement has lost digits that the equations themselves still have.
            for _ in 0..if gap < 1e-5 { REFINEMENTS } else { 0 } {
                step = solved(step, &vec![0.0; self.values]);
            }
            point = after(&step);
        }
        best
    }
}
