//! Programs that are unbounded in one direction: some of the unknown vectors can all be moved by a vector `v`, and no
//! constraint reads its length. The gradients on a convex set are so, since a normal vector can be added to each.
//!
//! No weights then give a definite form, and an interior point method loses most of its digits. So the inner products
//! with `v` become free values, which asks that the form vanish at `v`.

use super::{Charge, Optimum, Program, Row};
use crate::dense::Matrix;

/// The weight of the length of `v`, as a share of the optimum, when the shortest worst case is sought.
const PENALTY: f64 = 1e-4;

impl Program {
    /// As [`Program::maximise`], where the form vanishes at the sum of the `moved` vectors. `None` if a row reads `|v|`.
    pub fn maximise_along(
        &self,
        moved: &[usize],
        [objective, scale]: [&Row; 2],
        active: &[usize],
        tolerance: f64,
        charge: Charge,
    ) -> Option<Optimum> {
        // The first of the moved vectors is `v` itself.
        let kept = Vec::from_iter((0..self.vectors()).filter(|at| Some(at) != moved.first()));
        let points = Matrix::from_fn(self.points.nrows(), kept.len(), |point, at| self.points[(point, kept[at])]);
        let share = |point: usize| moved.iter().map(|at| self.points[(point, *at)]).sum::<f64>();
        let reduced = |row: &Row| {
            let square = row.products.iter().map(|(a, b, size)| size * share(*a) * share(*b)).sum::<f64>();
            let mut row = row.clone();
            for at in 0..kept.len() {
                let mixed = |&(a, b, size): &(usize, usize, f64)| {
                    size * (share(a) * points[(b, at)] + share(b) * points[(a, at)])
                };
                row.values.push((self.values + at, row.products.iter().map(mixed).sum()));
            }
            (square.abs() < 1e-12).then(|| row.merged())
        };
        let constraints = active.iter().map(|at| reduced(&self.constraints[*at])).collect::<Option<_>>()?;
        let (own, unit) = (reduced(objective)?, reduced(scale)?);
        let program = Program { points, values: self.values + kept.len(), constraints };
        let dual = program.maximise(&own, &unit, &Vec::from_iter(0..active.len()), tolerance, charge)?;

        let lengths = (0..self.points.nrows()).map(|point| (point, point, share(point).powi(2)));
        let lengths = Row { products: lengths.collect(), ..Row::default() }.merged();
        let weight = PENALTY * dual.bound.abs() / lengths.products.len() as f64;
        let primal = self.maximise(&objective.plus(-weight, &lengths), scale, active, tolerance, charge)?;
        Some(Optimum { gram: primal.gram, values: primal.values, ..dual })
    }
}
