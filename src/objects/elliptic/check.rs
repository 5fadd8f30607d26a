//! From evidence to enclosures, for the continuous operator `L u = -(a u')' + c u` on `[-1, 1]` with zero ends.
//!
//! The coefficients are replaced by polynomials at a proven distance. Everything about the polynomial operator is then
//! an exact integral, and comparing the two quadratic forms carries the results over to `L`.

use super::evidence::{Degrees, EigenvalueEvidence, LowerBound, SolutionEvidence, Trial, UpperBound};
use super::operator::{Functions, Operator};
use crate::analysis::chebyshev::{Fit, Function};
use crate::formula::{Exhausted, Meter};
use crate::number::{Enclosure, Interval, Unary};

/// Limits on the size of evidence, which bound the memory that checking it takes.
pub const MAX_DEGREE: usize = 1024;
pub const MAX_LENGTH: usize = 1024;
pub const MAX_TRIALS: usize = 400;

/// Why there is no enclosure. A point is in `[-1, 1]`.
#[derive(Clone, Debug, PartialEq)]
pub enum Failure {
    /// A function was not shown to be defined and bounded near this point.
    Unbounded {
        name: &'static str,
        near: f64,
    },
    /// No polynomial of a feasible degree follows a function near this point.
    Rough {
        name: &'static str,
        near: f64,
    },
    Because(&'static str),
    Exhausted,
}

impl From<Exhausted> for Failure {
    fn from(_: Exhausted) -> Self {
        Failure::Exhausted
    }
}

fn require(holds: bool, otherwise: &'static str) -> Result<(), Failure> {
    if holds { Ok(()) } else { Err(Failure::Because(otherwise)) }
}

/// The data of a problem, moved to `[-1, 1]`.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    pub a: Function<'a>,
    pub c: Function<'a>,
    pub f: Function<'a>,
    pub meter: &'a Meter,
}

impl Problem<'_> {
    pub fn eigenvalue(&self, index: usize, evidence: &EigenvalueEvidence) -> Result<Interval, Failure> {
        require(index >= 1, "eigenvalues are numbered from 1")?;
        let model = Model::new(self, evidence.degrees)?;
        let (lo, hi) = (model.lower_bound(index, &evidence.lower)?, model.upper_bound(index, &evidence.upper)?);
        Ok(Interval::new(lo, hi))
    }

    /// The norm in `L^2[-1, 1]` of the solution of `L u = f`, which is shown to exist and to be unique.
    pub fn solution_norm(&self, evidence: &SolutionEvidence) -> Result<Interval, Failure> {
        let model = Model::new(self, evidence.degrees)?;
        let norm = model.solution_norm(&self.fit("f", self.f, evidence.f_degree)?, evidence)?;
        let (lo, hi) = evidence.norm;
        require(lo <= norm.lo() && norm.hi() <= hi, "the residual is too large for the claimed norm")?;
        Ok(Interval::new(lo, hi))
    }

    pub fn fit(&self, name: &'static str, function: Function, degree: usize) -> Result<Fit, Failure> {
        require(degree <= MAX_DEGREE, "a degree is too high")?;
        self.meter.charge(64 * (degree as u64 + 8) * (degree as u64 + 64))?;
        let fit = Fit::new(function, degree);
        self.meter.charge(0)?;
        fit.map_err(|near| Failure::Unbounded { name, near })
    }
}

/// A polynomial operator near `L`. Its existence proves that `L` is uniformly elliptic with bounded coefficients.
pub struct Model<'a> {
    /// Its values are positive, and its relative error is below 1.
    a: Fit,
    c: Fit,
    pub meter: &'a Meter,
}

impl<'a> Model<'a> {
    pub fn new(problem: &Problem<'a>, degrees: Degrees) -> Result<Self, Failure> {
        let (a, c) = (problem.fit("a", problem.a, degrees.a)?, problem.fit("c", problem.c, degrees.c)?);
        require(a.range.lo() > 0.0 && a.relative_error < 1.0, "`a` was not shown to stay away from zero")?;
        Ok(Model { a, c, meter: problem.meter })
    }

    /// The operator `share` of the way from constant coefficients, the least values of the polynomials, to the
    /// polynomials. Its quadratic form, and so each eigenvalue, increases with `share`.
    pub fn blend(&self, share: f64) -> Operator {
        let share = Interval::point(share);
        let blend = |fit: &Fit| {
            let mut coefficients: Vec<_> = fit.coefficients.iter().map(|&coefficient| share * coefficient).collect();
            coefficients[0] = coefficients[0] + (Interval::ONE - share) * Interval::point(fit.range.lo());
            coefficients
        };
        Operator { a: blend(&self.a), c: blend(&self.c) }
    }

    /// A lower bound of the polynomial `c`.
    pub fn floor(&self) -> f64 {
        self.c.range.lo()
    }

    /// A lower bound of an eigenvalue of `blend(0)`, which is `a (index*pi/2)^2 + c`.
    pub fn constant_eigenvalue(&self, index: usize) -> f64 {
        let frequency = Interval::point(index as f64 / 2.0) * Interval::pi(());
        (Interval::point(self.a.range.lo()) * frequency.powi(2) + Interval::point(self.floor())).lo()
    }

    /// Encloses an eigenvalue of `L`, given that of the polynomial operator, and increases with it.
    ///
    /// Less `floor`, both terms of the polynomial form are non-negative, so the relative error of `a` is at most one of
    /// the whole form. The error of `c` is an absolute one. By the min-max principle, the eigenvalues inherit both.
    pub fn perturbed(&self, eigenvalue: f64) -> Interval {
        let (value, floor) = (Interval::point(eigenvalue), Interval::point(self.floor()));
        value + (value - floor) * plus_minus(self.a.relative_error) + plus_minus(self.c.error)
    }

    fn functions(&self, operator: &Operator, trials: &[Trial], unit: f64) -> Result<Functions, Failure> {
        let length = trials.iter().map(|trial| trial.0.len()).max().unwrap_or(0);
        require((1..=MAX_TRIALS).contains(&trials.len()), "there are no trial functions, or too many")?;
        require(length <= MAX_LENGTH, "a trial function is too long")?;
        self.meter.charge(operator.cost(trials.len(), length))?;
        Ok(Functions::from_trials(trials, unit))
    }

    /// An upper bound of an eigenvalue of `L`.
    fn upper_bound(&self, index: usize, evidence: &UpperBound) -> Result<f64, Failure> {
        let operator = self.blend(1.0);
        let forms = operator.forms(&self.functions(&operator, &evidence.trials, 1.0)?);
        require(evidence.trials.len() >= index, "the upper bound is of an earlier eigenvalue")?;
        require(forms.all_below(evidence.bound), "a Ritz value is not below the claimed upper bound")?;
        Ok(self.perturbed(evidence.bound).hi())
    }

    /// A lower bound of an eigenvalue of `L`.
    fn lower_bound(&self, index: usize, evidence: &LowerBound) -> Result<f64, Failure> {
        require((1..=1 << 20).contains(&evidence.start), "the first index is out of range")?;
        // Eigenvalue number `known` of `blend(share)` is at least `bound`.
        let (mut known, mut share, mut bound) = (evidence.start, 0.0, self.constant_eigenvalue(evidence.start));
        for stage in &evidence.stages {
            require((share..=1.0).contains(&stage.blend), "the stages do not increase to the operator")?;
            let operator = self.blend(stage.blend);
            let functions = self.functions(&operator, &stage.trials, 1.0)?;
            let forms = operator.forms(&functions);
            // Fewer than `known` eigenvalues lie below `bound`, so the trial functions account for the last of those.
            let counted = forms.all_between(&operator.residuals(&functions, &forms), stage.bound, bound);
            require(counted && stage.trials.len() < known, "Lehmann's test fails for a claimed lower bound")?;
            (known, share, bound) = (known - stage.trials.len(), stage.blend, stage.bound);
        }
        require(known <= index, "the lower bound is of a later eigenvalue")?;
        Ok(self.perturbed(bound).lo())
    }

    /// Encloses the norm of the solution. It ignores `evidence.norm`.
    ///
    /// For the trial function `w`, `L(u - w) = r + (e w' - s)'`, where `s` is the integrated residual, `e` the error of
    /// `a`, and `r` holds the errors of `c` and `f`. Test this with `v = L^-1 z`, `|z| = 1`. If no eigenvalue is within
    /// `gap` of 0, then `|v| <= 1/gap`, and the integral of `a v'^2`, which is `(z, v) - (c v, v)`, is at most
    /// `1/gap + max(0, -c)/gap^2`.
    pub fn solution_norm(&self, f: &Fit, evidence: &SolutionEvidence) -> Result<Interval, Failure> {
        let negatives = evidence.negative.as_ref().map_or(0, |negative| negative.trials.len());
        let mut gap = self.lower_bound(negatives + 1, &evidence.positive)?;
        if let Some(negative) = &evidence.negative {
            gap = gap.min(-self.upper_bound(negatives, negative)?);
        }
        require(gap > 0.0, "zero was not shown to be no eigenvalue, so the solution may not exist")?;

        let operator = self.blend(1.0);
        let w = self.functions(&operator, std::slice::from_ref(&evidence.trial), evidence.unit)?;
        let residual = operator.integrated_residual(&w, &f.coefficients);
        let norm = root(w.mass()[(0, 0)]);
        let [gap, a_error, c_error, f_error] =
            [gap, self.a.relative_error, self.c.error, f.l2_error].map(Interval::point);
        // The norm of `e w' - s` with the weight 1 over the polynomial `a`.
        let flux = a_error * root(w.stiffness(&operator.a)[(0, 0)])
            + root(residual.inner_products(&residual)[(0, 0)] / Interval::point(self.a.range.lo()));
        let depth = Interval::point((c_error - Interval::point(self.floor())).hi().max(0.0));
        let test_energy = (Interval::ONE + depth / gap) / gap / (Interval::ONE - a_error);
        let distance = (f_error + c_error * norm) / gap + flux * root(test_energy);
        let enclosure = norm + plus_minus(distance.hi());
        Ok(Interval::new(enclosure.lo().max(0.0), enclosure.hi()))
    }
}

fn plus_minus(radius: f64) -> Interval {
    Interval::new(-radius, radius)
}

/// The root of a number that is known not to be negative.
fn root(square: Interval) -> Interval {
    square.unary(Unary::Sqrt).value().copied().unwrap_or(Interval::ENTIRE)
}
