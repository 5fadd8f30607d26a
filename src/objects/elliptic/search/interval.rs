//! Evidence for the quantities of a problem on an interval, at rising levels of accuracy.

use super::super::check::{Failure, MAX_DEGREE, MAX_LENGTH, Model, Problem};
use super::super::evidence::{Degrees, EigenvalueEvidence, LowerBound, SolutionEvidence};
use super::bounds::Bounds;
use super::galerkin::{Galerkin, largest, rounded};
use crate::analysis::chebyshev::{Fit, Function, approx_interpolant};
use crate::analysis::taylor::{Layout, TaylorModel};
use crate::number::Interval;

#[derive(Clone, Copy)]
pub struct Level {
    /// The relative width to aim for.
    pub tolerance: f64,
    /// A function whose Chebyshev coefficients stay above this is not worth the level's work.
    roughness: f64,
    max_degree: usize,
    max_size: usize,
}

/// The last is about what doubles can give.
pub const LEVELS: [Level; 3] = [
    Level { tolerance: 1e-5, roughness: 1.0, max_degree: 128, max_size: 400 },
    Level { tolerance: 1e-9, roughness: 1e-4, max_degree: 384, max_size: 640 },
    Level { tolerance: 1e-13, roughness: 1e-8, max_degree: MAX_DEGREE, max_size: MAX_LENGTH },
];

impl Level {
    /// How small the last entries of a vector should be. An eigenvalue's error is about the square of this.
    fn tail(self) -> f64 {
        self.tolerance.sqrt() * 1e-4
    }

    /// The degree beyond which a function's Chebyshev coefficients do not matter, or the highest one allowed. With
    /// `relative`, they are judged beside its least value.
    fn degree(self, name: &'static str, function: Function, relative: bool) -> Result<usize, Failure> {
        let mut degree = 32;
        loop {
            let series = approx_interpolant(function, degree).map_err(|near| Failure::Unbounded { name, near })?;
            let at =
                |angle: f64| series.iter().zip(0..).map(|(c, k)| c * (f64::from(k) * angle).cos()).sum::<f64>().abs();
            let least = (0..64).map(|j| at(f64::from(j) * std::f64::consts::PI / 63.0)).fold(f64::INFINITY, f64::min);
            let scale = if relative { least } else { largest(&series) };
            let negligible = (1e-3 * self.tolerance * scale).max(8.0 * f64::EPSILON * largest(&series));
            let needed = series.iter().rposition(|coefficient| coefficient.abs() > negligible).unwrap_or(0);
            let fit = || Fit::new(function, needed).map_err(|near| Failure::Unbounded { name, near });
            if degree >= self.max_degree {
                let is_rough = largest(&series[degree * 3 / 4..]) > self.roughness * largest(&series);
                return if is_rough { Err(rough(name, function)) } else { Ok(needed) };
            }
            // A narrow bump can hide between the nodes, so only the proven error ends the search.
            if needed + 8 <= degree && fit()?.error <= 1e3 * negligible + 4.0 * approx_uncertainty(function) {
                return Ok(needed);
            }
            degree = (2 * degree).min(self.max_degree);
        }
    }

    fn degrees(self, problem: &Problem) -> Result<Degrees, Failure> {
        Ok(Degrees { a: self.degree("a", problem.a, true)?, c: self.degree("c", problem.c, false)? })
    }

    fn bounds<'a>(self, model: &'a Model<'a>) -> Result<Bounds<'a>, Failure> {
        Ok(Bounds { model, galerkin: Galerkin::new(model, 24)?, max_size: self.max_size })
    }

    pub fn eigenvalue(self, problem: &Problem, index: usize) -> Result<EigenvalueEvidence, Failure> {
        let degrees = self.degrees(problem)?;
        let model = Model::new(problem, degrees)?;
        let mut bounds = self.bounds(&model)?;
        let modes = bounds.modes(1.0, index, self.tail())?;
        let value = modes[index - 1].value;
        // Digits beyond those that the coefficients' own errors leave would only make the evidence longer.
        let tolerance = (self.tolerance * (value - model.floor())).max(model.perturbed(value).width() / 256.0);
        let upper = bounds.upper(&modes, tolerance)?;
        Ok(EigenvalueEvidence { degrees, lower: bounds.lower(index, value, tolerance, self.tail())?, upper })
    }

    pub fn solution(self, problem: &Problem) -> Result<SolutionEvidence, Failure> {
        let (degrees, f_degree) = (self.degrees(problem)?, self.degree("f", problem.f, false)?);
        let (model, f) = (Model::new(problem, degrees)?, problem.fit("f", problem.f, f_degree)?);
        let mut bounds = self.bounds(&model)?;

        let (mut negative, mut positive) = (None, LowerBound { start: 1, stages: Vec::new() });
        let lowest = bounds.modes(1.0, 1, self.tail())?[0].value;
        if model.constant_eigenvalue(1) <= 0.1 * lowest.abs() {
            let enough =
                (1..self.max_size).find(|&count| model.constant_eigenvalue(count) > 0.0).unwrap_or(self.max_size);
            let modes = bounds.modes(1.0, enough, self.tail())?;
            let negatives = modes.partition_point(|mode| mode.value < 0.0).min(enough - 1);
            let tolerance = |value: f64| (0.01 * value.abs()).max(f64::EPSILON * model.floor().abs());
            if let Some(last) = modes[..negatives].last() {
                negative = Some(bounds.upper(&modes[..negatives], tolerance(last.value))?);
            }
            let value = modes[negatives].value;
            positive = bounds.lower(negatives + 1, value, tolerance(value), self.tail())?;
        }

        let tail = (1e-3 * self.tolerance).max(1e-12);
        let solve = |galerkin: &Galerkin| galerkin.solve(&f.coefficients).map(|vector| (vector.clone(), vector));
        let vector = bounds.galerkin.resolve(tail, self.max_size, solve)?;
        let (trial, unit) = rounded(&vector, (3 - self.tolerance.log10().round() as i32).min(15));
        let mut evidence = SolutionEvidence { degrees, f_degree, negative, positive, unit, trial, norm: (0.0, 0.0) };
        // Twice the width, since rounding differs between machines.
        let norm = model.solution_norm(&f, &evidence)?;
        evidence.norm = ((norm.lo() - norm.width() / 2.0).max(0.0), norm.hi() + norm.width() / 2.0);
        if evidence.norm.1.is_finite() { Ok(evidence) } else { Err(Failure::Because("the solution is too large")) }
    }
}

/// Names the place where a polynomial follows a function worst.
fn rough(name: &'static str, function: Function) -> Failure {
    match Fit::new(function, 128) {
        Ok(fit) => Failure::Rough { name, near: fit.approx_worst_point },
        Err(near) => Failure::Unbounded { name, near },
    }
}

/// How wide the function's values at single points are. A parameter's range makes them wide, whatever the degree.
fn approx_uncertainty(function: Function) -> f64 {
    let layout = Layout::new(1, 0).expect("the layout is small");
    let value = |j: i32| function(&TaylorModel::constant(&layout, Interval::point(f64::from(j) / 16.0)));
    (-16..=16).filter_map(value).map(|value| value.bound().width()).fold(0.0, f64::max)
}
