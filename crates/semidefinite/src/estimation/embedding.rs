//! Vectors in a few dimensions at which all the constraints hold with room to spare. They are found by the
//! Levenberg-Marquardt method, on the amounts by which the constraints fall short.

use super::{Charge, Optimum, Program, Row, scattered};
use crate::dense::{Factor, Matrix, product, shifted};

const MAX_ITERATIONS: usize = 400;
/// The shortfall has to fall markedly within this many iterations.
const PATIENCE: usize = 15;

/// `max(x, 0)` with its corner rounded over this width, so that a step also sees the constraints that it will meet.
struct Hinge(f64);

impl Hinge {
    /// The value and two derivatives of `width*ln(1 + exp(x/width))`.
    fn at(&self, x: f64) -> [f64; 3] {
        match x / self.0 {
            ..-8.0 => [0.0; 3],
            30.0.. => [x, 1.0, 0.0],
            scaled => {
                let power = scaled.exp();
                let rate = power / (1.0 + power);
                [self.0 * power.ln_1p(), rate, rate * (1.0 - rate) / self.0]
            }
        }
    }
}

#[derive(Clone)]
pub struct Embedding {
    pub dimension: usize,
    /// The entries of each unknown vector in turn, and then the values.
    pub entries: Vec<f64>,
}

impl Embedding {
    /// The longest directions of an optimum. Each `seed` but 0 mixes the others into them in its own way.
    pub fn near(optimum: &Optimum, dimension: usize, seed: usize) -> Embedding {
        let (size, mut mixture) = (optimum.gram.nrows(), scattered(seed));
        let mut entries = [vec![0.0; size * dimension], optimum.values.clone()].concat();
        for (position, (_, column)) in optimum.factor().iter().enumerate() {
            for (axis, mixed) in (0..dimension).zip(&mut mixture) {
                let share = if position < dimension || seed == 0 { f64::from(position == axis) } else { mixed };
                column.iter().enumerate().for_each(|(at, entry)| entries[at * dimension + axis] += share * entry);
            }
        }
        Embedding { dimension, entries }
    }
}

/// An embedding, as the constraints read it.
struct Placed<'e> {
    /// A column for each point.
    points: Matrix,
    values: &'e [f64],
}

impl Placed<'_> {
    fn product(&self, a: usize, b: usize) -> f64 {
        self.points.col_as_slice(a).iter().zip(self.points.col_as_slice(b)).map(|(x, y)| x * y).sum()
    }

    fn value(&self, row: &Row) -> f64 {
        row.terms(|a, b| self.product(a, b), self.values).sum()
    }
}

impl Program {
    fn placed<'e>(&self, Embedding { dimension, entries }: &'e Embedding) -> Placed<'e> {
        let vectors = Matrix::from_fn(*dimension, self.vectors(), |axis, at| entries[at * dimension + axis]);
        let points = product(&vectors, &self.points.transpose().to_owned());
        Placed { points, values: &entries[self.vectors() * dimension..] }
    }

    /// Whether the constraints and `wanted` all exceed this share of their terms.
    pub fn holds(&self, embedding: &Embedding, wanted: &Row, margin: f64) -> bool {
        let placed = self.placed(embedding);
        let size = |row: &Row| row.terms(|a, b| placed.product(a, b), placed.values).map(f64::abs).sum::<f64>();
        placed.value(wanted) > margin.abs() * size(wanted)
            && self.constraints.iter().all(|row| placed.value(row) >= margin * size(row))
    }

    /// Moves the embedding until the constraints and `wanted` exceed about `margin` times their terms at the optimum,
    /// while `scale` stays near 1.
    pub fn embed(
        &self,
        mut embedding: Embedding,
        optimum: &Optimum,
        [wanted, scale]: [&Row; 2],
        margin: f64,
        charge: Charge,
    ) -> Option<Embedding> {
        let rows = Vec::from_iter(self.constraints.iter().chain([wanted, scale]));
        let among = self.among_points(&optimum.gram);
        let mut floors = Vec::from_iter(rows.iter().map(|row| margin * row.size(&among, &optimum.values)));
        let (last, dimension, unknowns) = (rows.len() - 1, embedding.dimension, embedding.entries.len());
        floors[last] = 1.0;
        let shortfalls = |embedding: &Embedding| {
            let placed = self.placed(embedding);
            Vec::from_iter(rows.iter().zip(&floors).map(|(row, floor)| floor - placed.value(row)))
        };
        let sparse = Vec::from_iter((0..self.points.nrows()).map(|point| {
            Vec::from_iter(
                (0..self.vectors()).map(|at| (at, self.points[(point, at)])).filter(|(_, size)| *size != 0.0),
            )
        }));
        let (mut short, mut damping, mut costs) = (shortfalls(&embedding), 1.0, Vec::new());
        while short.iter().zip(&floors).any(|(short, floor)| *short > 0.9 * floor) {
            let over = Vec::from_iter(short.iter().filter(|short| **short > 0.0).map(|short| short * short));
            costs.push(over.iter().sum::<f64>());
            let is_stalled = costs.len() > PATIENCE && costs[costs.len() - 1] > 0.5 * costs[costs.len() - 1 - PATIENCE];
            let hinge = Hinge(0.7 * (costs[costs.len() - 1] / over.len() as f64).sqrt());
            let cost = |short: &[f64]| short.iter().map(|short| hinge.at(*short)[0].powi(2)).sum::<f64>();
            let failing = Vec::from_iter((0..rows.len()).filter(|at| hinge.at(short[*at])[0] > 0.0));
            let placed = self.placed(&embedding);
            let work = (failing.len() + unknowns) * unknowns * unknowns + 200 * rows.len() * dimension;
            (costs.len() < MAX_ITERATIONS && !is_stalled && charge(work)).then_some(())?;
            let (mut slopes, mut descent) = (Matrix::zeros(unknowns, failing.len()), vec![0.0; unknowns]);
            for (column, at) in failing.iter().enumerate() {
                let slope = slopes.col_as_slice_mut(column);
                for (point, other, size) in
                    rows[*at].products.iter().flat_map(|&(a, b, size)| [(a, b, size), (b, a, size)])
                {
                    for (axis, entry) in placed.points.col_as_slice(other).iter().enumerate() {
                        sparse[point]
                            .iter()
                            .for_each(|(vector, own)| slope[vector * dimension + axis] += size * own * entry);
                    }
                }
                rows[*at].values.iter().for_each(|(value, size)| slope[self.vectors() * dimension + value] += size);
                let [residual, rate, bend] = hinge.at(short[*at]);
                descent.iter_mut().zip(&*slope).for_each(|(sum, slope)| *sum += slope * residual * rate);
                let root = (rate * rate + residual * bend).sqrt();
                slope.iter_mut().for_each(|slope| *slope *= root);
            }
            let (normal, before) = (product(&slopes, &slopes.transpose().to_owned()), cost(&short));
            let step = Factor::nearly(&shifted(normal, damping * before.sqrt()))?.solved(descent);
            let along = |length: f64| {
                let entries = embedding.entries.iter().zip(&step).map(|(entry, step)| entry + length * step).collect();
                let next = Embedding { dimension, entries };
                (length, shortfalls(&next), next)
            };
            // A step past the linear model's often clears the constraints that it only reaches.
            let (mut best, mut ratio) = (along(1.0), 1.5);
            if cost(&best.1) >= before {
                ratio = 0.4;
            }
            for _ in 0..30 {
                let next = along(best.0 * ratio);
                if cost(&next.1) >= cost(&best.1) && cost(&best.1) < before {
                    break;
                }
                best = next;
            }
            damping = (damping * if best.0 < 1.0 { 4.0 } else { 0.25_f64 }).clamp(1e-6, 1e6);
            (_, short, embedding) = best;
        }
        Some(embedding)
    }
}
