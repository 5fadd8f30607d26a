//! `find`: a bracket for the best constant.
//!
//! A witness against one value of the constant gives the threshold at which the claim becomes true there. That is the
//! next value to attack. When no witness is left, the claim is proved just beyond the last threshold.

use kernel::formula::{Exhausted, Meter, Term};
use kernel::number::{Rational, Signs};
use kernel::{Argument, Conclusion, Goal};

use super::advice::approximately;
use super::pointwise::{is_vague, margin};
use super::samples::pessimistic;
use super::schedule::Decision;
use super::search::Effort;
use super::space::Point;
use super::witness::{Witness, WitnessSearch};

const MAX_ITERATIONS: usize = 120;
/// A threshold this large suggests that no constant will do.
const HUGE: f64 = 1e40;
/// A best constant this small is bracketed as if it were 0, to an absolute width.
const TINY: f64 = 1e-40;

/// The constant is handled as `direction*value`, so that a larger value is always safer.
struct Sweep {
    constant: Term,
    direction: i64,
    range: (f64, f64),
    tolerance: f64,
}

impl Sweep {
    fn term(&self, value: &Rational) -> Term {
        Term::number(value * Rational::from(self.direction))
    }

    /// The statement at one value of the constant.
    fn goal(&self, decision: &Decision, value: &Rational) -> Goal {
        let claim = decision.claim().substituted(&self.constant, &self.term(value));
        Goal::new(claim.hypotheses, &claim.conclusion).with_facts(&decision.object_facts.known_facts)
    }

    /// About the largest value at which the witness refutes the claim, given that it does so at `from`.
    fn threshold(&self, decision: &Decision, witness: &Witness, from: f64, meter: &Meter) -> Result<f64, Exhausted> {
        let pairs: Vec<_> = decision.variables().into_iter().zip(witness.iter().cloned()).collect();
        let failure = decision.claim().failure().replace(&pairs).holds();
        let mut evaluator = super::pointwise::PointEvaluator::new(
            &[failure],
            std::slice::from_ref(&self.constant),
            &decision.object_facts.known_facts,
        );
        let mut fails = |value: f64| {
            Ok(evaluator
                .first(&[value * self.direction as f64], 2, meter)?
                .is_some_and(|(_, signs)| signs == Signs::POSITIVE))
        };
        let (mut low, mut step) = (from, from.abs().max(TINY) * self.tolerance);
        while low < HUGE && fails(low + step)? {
            (low, step) = (low + step, step * 16.0);
        }
        while step > low.abs().max(TINY) * self.tolerance / 1000.0 && low < HUGE {
            step /= 2.0;
            if fails(low + step)? {
                low += step;
            }
        }
        Ok(low)
    }
}

/// The point where the claim fails by the most, from the first witness that is found.
fn worst(
    witness_search: &mut WitnessSearch,
    goal: &Goal,
    start: &Point,
    relative: bool,
    meter: &Meter,
) -> Result<(Point, Option<Witness>), Exhausted> {
    let mut evaluator = witness_search.space.evaluator(&[margin(goal.claim(), relative)]);
    let mut precise = 60;
    let mut objective = |point: &[f64]| {
        let mut reading = evaluator.first(point, 0, meter)?;
        if (is_vague(&reading) || reading.is_some_and(|(range, _)| range.width() > 0.01 * range.magnitude()))
            && precise > 0
        {
            precise -= 1;
            reading = evaluator.read(point, 1, |_| false, meter)?[0];
        }
        Ok(pessimistic(&reading))
    };
    let (point, value) =
        witness_search.space.descend(start, 80 * start.len(), f64::NEG_INFINITY, &mut objective, meter)?;
    let exact = |x: &f64| Term::number(Rational::simplest_from_f64(*x).unwrap_or_default());
    let plain: Witness = point.iter().map(exact).collect();
    let failure = Term::all(goal.hypotheses().iter().cloned().chain([goal.claim().not()]));
    let witness = match value < 0.0 {
        true if witness_search.truth_at(&failure, &plain, meter)? == Some(true) => Some(plain),
        true => witness_search.make_exact(&point, meter)?,
        false => None,
    };
    Ok((point, witness))
}

/// The best threshold among the witnesses found against `value`.
fn attack(
    decision: &mut Decision,
    sweep: &Sweep,
    value: f64,
    last: &mut Vec<Point>,
    effort: Effort,
    meter: &Meter,
) -> Option<(f64, Witness)> {
    let goal = sweep.goal(decision, &Rational::try_from(value).ok()?);
    let (mut witness_search, suspects) = decision.witness_search(&goal, effort, meter)?;
    let mut best: Option<(f64, Witness)> = None;
    let mut starts = std::mem::take(last);
    for fresh in [false, true] {
        if fresh && best.is_none() {
            let (samples, descents) = [(200, 2), (1000, 8), (5000, 20)][effort.level];
            let found =
                meter.within(meter.remaining() / 4, |meter| witness_search.run(samples, descents, &suspects, meter));
            decision.inhabited |= witness_search.inhabited;
            let Ok(Some(witness)) = found else { return None };
            let readings =
                witness_search.space.evaluator(&witness).read(&vec![0.0; witness.len()], 0, |_| true, meter).ok()?;
            starts = vec![readings.iter().map(super::pointwise::approx).collect(); 2];
            best = Some((sweep.threshold(decision, &witness, value, meter).ok()?, witness));
        }
        for (index, start) in std::mem::take(&mut starts).iter().enumerate() {
            let (point, witness) = worst(&mut witness_search, &goal, start, index % 2 == 1, meter).ok()?;
            last.truncate(if fresh { index } else { 2 });
            last.push(point);
            let Some(witness) = witness else { continue };
            let threshold = sweep.threshold(decision, &witness, value, meter).ok()?;
            if best.as_ref().is_none_or(|(known, _)| threshold > *known) {
                best = Some((threshold, witness));
            }
        }
    }
    best
}

/// The relative width of the bracket.
pub fn tolerance(options: &crate::Options) -> f64 {
    options.tolerance.as_ref().map_or(1e-6, |tolerance| tolerance.to_f64_fast()).clamp(1e-13, 0.5)
}

pub fn bracket(decision: &mut Decision, effort: Effort, meter: &Meter) -> Option<Argument> {
    let (problem, mut last) = (decision.search.problem, Vec::new());
    let sought = problem.sought()?;
    let whole = Goal::new(problem.claim().hypotheses.clone(), &Term::truth(false));
    let range = whole.range(&sought.variable, meter).ok()?;
    let range = if sought.minimise { range } else { range.negated() }.to_interval();

    let sweep = Sweep {
        constant: sought.variable.clone(),
        direction: if sought.minimise { 1 } else { -1 },
        range: (range.lo(), range.hi()),
        tolerance: tolerance(decision.options),
    };

    let lowest = if sweep.range.0.is_finite() { sweep.range.0 + sweep.range.0.abs().max(1e-20) * 1e-9 } else { -1e30 };
    let mut starts = [1.0, 1e-3, 1e-9, -1e-9, -1.0, -1e6, lowest]
        .into_iter()
        .filter(|start| sweep.range.0 < *start && *start < sweep.range.1);
    if decision.search.is_general {
        return in_models(decision, &sweep, &Vec::from_iter(starts), effort, meter);
    }
    let Some(mut best) = starts.find_map(|start| {
        meter.within(meter.remaining() / 8, |meter| attack(decision, &sweep, start, &mut last, effort, meter))
    }) else {
        decision.remarks = vec![format!("no value of `{}` was refuted, so there may be no best one", sweep.constant)];
        return (!decision.inhabited).then(|| decision.argue(Conclusion::Vacuity, effort, meter)).flatten();
    };
    for _ in 0..3 {
        best = ascend(decision, &sweep, best, &mut last, effort, meter);
        let so_far = best.0 * sweep.direction as f64;
        decision.remarks = vec![match best.0 < HUGE {
            true => format!(
                "`{}` is refuted as far as {}; state the claim with a value beyond that",
                sweep.constant,
                approximately(so_far)
            ),
            false => format!(
                "`{}` is refuted as far as {so_far:.1e}, so there may be no best value: are `min` and `max` swapped?",
                sweep.constant
            ),
        }];
        let suspects = decision.search.suspects.len();
        if let Some(argument) = prove_near(decision, &sweep, &best, effort, meter) {
            return Some(argument);
        }
        // A failed proof may have come upon a worse point.
        if decision.search.suspects.len() == suspects || best.0 >= HUGE {
            break;
        }
    }
    None
}

/// Attacks each threshold in turn, until no witness is found against the last.
fn ascend(
    decision: &mut Decision,
    sweep: &Sweep,
    mut best: (f64, Witness),
    last: &mut Vec<Point>,
    effort: Effort,
    meter: &Meter,
) -> (f64, Witness) {
    // Where the worst point gains little on each round, as when a hypothesis has the constant, the stride grows.
    let (mut stride, mut overshot) = (1.0, false);
    for _ in 0..MAX_ITERATIONS {
        let next = best.0 + best.0.abs().max(TINY) * sweep.tolerance / 50.0 * stride;
        match meter.within(meter.remaining() / 4, |meter| attack(decision, sweep, next, last, effort, meter)) {
            Some(better) if best.0 < HUGE => {
                stride = if better.0 - next < 2.0 * (next - best.0) {
                    stride * if overshot { 1.0 } else { 16.0 }
                } else {
                    1.0
                };
                best = better;
            }
            None if stride > 1.0 => (stride, overshot) = (stride / 4.0, true),
            _ => break,
        }
    }
    best
}

/// The same for a general statement. Each model is attacked at the best threshold so far, and a proof is tried
/// whenever one has raised it.
fn in_models(
    decision: &mut Decision,
    sweep: &Sweep,
    starts: &[f64],
    effort: Effort,
    meter: &Meter,
) -> Option<Argument> {
    let mut reached: Option<f64> = None;
    decision.in_models(effort, meter, |decision, meter| {
        let (beyond, last) =
            (reached.map(|value| vec![value + value.abs().max(TINY) * sweep.tolerance]), &mut Vec::new());
        let attempt = |start: &f64| {
            meter.within(meter.remaining() / 8, |meter| attack(decision, sweep, *start, last, effort, meter))
        };
        let first = beyond.as_deref().unwrap_or(starts).iter().find_map(attempt)?;
        let best = meter.within(meter.remaining() / 2, |meter| ascend(decision, sweep, first, last, effort, meter));
        reached = Some(best.0);
        decision.remarks = vec![format!(
            "`{}` is refuted as far as {}",
            sweep.constant,
            approximately(best.0 * sweep.direction as f64)
        )];
        prove_near(decision, sweep, &best, effort, meter)
    })
}

/// Tries the decimals next to the threshold, and then a bracket of the same width that leaves the proof more room.
fn prove_near(
    decision: &mut Decision,
    sweep: &Sweep,
    (threshold, witness): &(f64, Witness),
    effort: Effort,
    meter: &Meter,
) -> Option<Argument> {
    let scale =
        if threshold.abs() < 1e10 * TINY { 1.0 } else { threshold.abs() * (1.0 - sweep.tolerance / 20.0).max(0.5) };
    let width = Rational::from(10).pow((scale * sweep.tolerance).log10().floor() as isize);
    let exact = Rational::try_from(*threshold).ok().filter(|_| *threshold < HUGE)?;
    let below = |grid: &Rational| Rational::from((&exact / grid).floor()) * grid;
    for (refuted, share) in [(below(&width), 4), (below(&(&width / Rational::from(10))), 1)] {
        let goal = sweep.goal(decision, &refuted);
        let (mut witness_search, _) = decision.witness_search(&goal, effort, meter)?;
        let witness = meter.within(meter.remaining() / 8, |meter| witness_search.simplify(witness.clone(), meter));
        let shows = Conclusion::Bracket {
            proved: sweep.term(&(&refuted + &width)),
            refuted: sweep.term(&refuted),
            witness: decision.named(witness, meter),
        };
        if let Some(argument) = meter.within(meter.remaining() / share, |meter| decision.argue(shows, effort, meter)) {
            return Some(argument);
        }
    }
    None
}
