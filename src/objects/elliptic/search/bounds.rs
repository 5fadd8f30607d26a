//! Finds evidence for one side of an eigenvalue, with as few digits as will do.

use super::super::check::{Failure, Model};
use super::super::evidence::{LowerBound, Stage, Trial, UpperBound};
use super::super::operator::{Functions, Operator};
use super::galerkin::{Galerkin, Mode, rounded};

const MAX_DIGITS: i32 = 14;
/// A bound is recorded this many times further out than one that passed, since rounding differs between machines.
const SLACK: f64 = 4.0;
/// How well the basis must resolve a mode that only serves to separate others.
const COARSE_TAIL: f64 = 1e-6;

pub struct Bounds<'a> {
    pub model: &'a Model<'a>,
    pub galerkin: Galerkin<'a>,
    pub max_size: usize,
}

/// Trial functions, and the distance from the approximate eigenvalue at which they prove a bound.
struct Settled {
    trials: Vec<Trial>,
    offset: f64,
}

impl Bounds<'_> {
    pub fn modes(&mut self, share: f64, count: usize, tail: f64) -> Result<Vec<Mode>, Failure> {
        self.galerkin.resolved_modes(share, count, tail, self.max_size)
    }

    /// An upper bound of the last of `modes`, if possible within `tolerance`.
    pub fn upper(&self, modes: &[Mode], tolerance: f64) -> Result<UpperBound, Failure> {
        let (operator, value) = (self.model.blend(1.0), modes[modes.len() - 1].value);
        let settled = self.settle(&operator, modes, modes.len() - 1, tolerance, |functions| {
            let forms = operator.forms(functions);
            move |offset| forms.all_below(value + offset)
        })?;
        Ok(UpperBound { bound: value + settled.offset, trials: settled.trials })
    }

    /// A lower bound of an eigenvalue that is about `value`, if possible within `tolerance`.
    pub fn lower(&mut self, index: usize, value: f64, tolerance: f64, tail: f64) -> Result<LowerBound, Failure> {
        // The separator sinks a little at each stage. If it ends up too low, the path is tried from higher up.
        let mut headroom = 1.0 + 0.2 / index as f64;
        loop {
            let target = self.model.floor() + (value - self.model.floor()) * headroom;
            let start = (index + 1..self.max_size).find(|&start| self.model.constant_eigenvalue(start) > target);
            let start = start.ok_or(Failure::Because("the coefficients vary too much to separate the eigenvalues"))?;
            if let Some(stages) = self.descend(start, index, tolerance, tail)? {
                return Ok(LowerBound { start, stages });
            }
            headroom =
                1.15 * (self.model.constant_eigenvalue(start) - self.model.floor()) / (value - self.model.floor());
        }
    }

    /// The homotopy: raises the blend until the next eigenvalue nearly reaches the separator, makes a lower bound of
    /// that eigenvalue the new separator, and so on. `None` if the indices run out before the blend is complete.
    fn descend(
        &mut self,
        start: usize,
        index: usize,
        tolerance: f64,
        tail: f64,
    ) -> Result<Option<Vec<Stage>>, Failure> {
        let (mut known, mut share, mut separator) = (start, 0.0, self.model.constant_eigenvalue(start));
        let final_values: Vec<_> = self.modes(1.0, start - 1, f64::INFINITY)?.iter().map(|mode| mode.value).collect();
        let mut stages = Vec::new();
        while known > index {
            let spacing = (separator - self.model.floor()) / known as f64;
            if final_values[known - 2] < separator - 0.03 * spacing {
                let mut modes = self.modes(1.0, known - 1, tail)?;
                stages.push(self.stage(1.0, &modes.split_off(index - 1), separator, tolerance)?);
                return Ok(Some(stages));
            }
            let (next_share, modes) = self.approach(share, known - 1, separator - 0.06 * spacing, 0.03 * spacing)?;
            // A cluster is passed as a whole, since nothing would separate its members later.
            let is_gap = |&first: &usize| modes[first].value - modes[first - 1].value > 0.2 * spacing;
            let first = (1..modes.len()).rev().find(is_gap).unwrap_or(0);
            if first < index && next_share < 1.0 {
                break;
            }
            let goal = if first < index { tolerance } else { 0.04 * spacing };
            let first = first.max(index - 1);
            let stage = self.stage(next_share, &modes[first..], separator, goal)?;
            (known, share, separator) = (first + 1, next_share, stage.bound);
            stages.push(stage);
        }
        Ok((known == index).then_some(stages))
    }

    /// A blend from `share` on whose eigenvalue number `count` is within `window` of `target`, or as near as the ends
    /// allow, by Newton's method inside a bracket.
    fn approach(
        &mut self,
        mut share: f64,
        count: usize,
        target: f64,
        window: f64,
    ) -> Result<(f64, Vec<Mode>), Failure> {
        const MAX_STEPS: usize = 40;
        let (first, mut below, mut above) = (share, share, 1.0);
        for _ in 0..MAX_STEPS {
            let modes = self.modes(share, count, COARSE_TAIL)?;
            let miss = target - modes[count - 1].value;
            if miss.abs() <= window || (miss < 0.0 && share == first) || (miss > 0.0 && share == 1.0) {
                return Ok((share, modes));
            }
            *if miss > 0.0 { &mut below } else { &mut above } = share;
            let newton = (share + miss / self.galerkin.rise(&modes[count - 1])).min(1.0);
            share = short(if below < newton && newton <= above { newton } else { (below + above) / 2.0 }).max(first);
        }
        Err(Failure::Because("the eigenvalues could not be followed from a constant operator"))
    }

    /// A stage that bounds the first of `modes`, all of which lie below `separator`.
    fn stage(&self, blend: f64, modes: &[Mode], separator: f64, tolerance: f64) -> Result<Stage, Failure> {
        let (operator, value) = (self.model.blend(blend), modes[0].value);
        let settled = self.settle(&operator, modes, 0, tolerance, |functions| {
            let forms = operator.forms(functions);
            let residuals = operator.residuals(functions, &forms);
            move |offset| forms.all_between(&residuals, value - offset, separator)
        })?;
        Ok(Stage { blend, bound: value - settled.offset, trials: settled.trials })
    }

    /// Rounds the modes to the fewest digits with which `test` passes at the least offset, from `tolerance` up. Only
    /// the mode `key` needs them all.
    fn settle<Test: Fn(f64) -> bool>(
        &self,
        operator: &Operator,
        modes: &[Mode],
        key: usize,
        tolerance: f64,
        test: impl Fn(&Functions) -> Test,
    ) -> Result<Settled, Failure> {
        let limit = 4.0 * (modes[key].value - self.model.floor()).max(tolerance);
        let attempt = |key_digits: i32, other_digits: i32| -> Result<Option<Settled>, Failure> {
            self.model.meter.charge(operator.cost(modes.len(), modes[key].vector.len()))?;
            let digits = |i: usize| if i == key { key_digits } else { other_digits };
            let trials: Vec<_> = modes.iter().enumerate().map(|(i, mode)| rounded(&mode.vector, digits(i)).0).collect();
            let passes = test(&Functions::from_trials(&trials, 1.0));
            let offsets: Vec<_> = (0..64).map(|i| tolerance * 2_f64.powi(i)).take_while(|&x| x <= limit).collect();
            let least = offsets.partition_point(|offset| !passes(offset / SLACK));
            let offset = offsets.get(least).copied().filter(|&offset| passes(offset / SLACK) && passes(offset));
            Ok(offset.map(|offset| Settled { trials, offset }))
        };
        // The error of an eigenvalue is about the square of that of its vector.
        let fewest = (((limit / tolerance).log10() / 2.0) as i32 + 1).clamp(3, MAX_DIGITS);
        let mut best: Option<(i32, Settled)> = None;
        for digits in fewest..=MAX_DIGITS {
            match attempt(digits, digits)? {
                Some(found) if best.as_ref().is_none_or(|(_, best)| found.offset < best.offset) => {
                    best = Some((digits, found))
                }
                _ if best.as_ref().is_some_and(|(best_digits, _)| digits > best_digits + 1) => break,
                _ => {}
            }
            if best.as_ref().is_some_and(|(_, best)| best.offset == tolerance) {
                break;
            }
        }
        let (digits, best) = best.ok_or(Failure::Because("the eigenfunctions could not be resolved"))?;
        for other_digits in (2..digits).filter(|_| modes.len() > 1) {
            if let Some(shorter) = attempt(digits, other_digits)?.filter(|shorter| shorter.offset <= best.offset) {
                return Ok(shorter);
            }
        }
        Ok(best)
    }
}

/// The number to six significant digits, which is shorter to store.
fn short(x: f64) -> f64 {
    format!("{x:.5e}").parse().unwrap_or(x)
}
