//! Follows a circuit from left to right. Each unit holds only the line that it follows just after the current point,
//! and is visited only where a source bends or it may switch. Time is proportional to the bends, memory to the circuit.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use super::circuit::{Choice, Circuit, Gate, ONE, Test, VARIABLE};
use super::{MAX_BITS, Obstacle};
use crate::formula::{Meter, signs_of};
use crate::number::{Rational, Signs, exact};

#[derive(Clone, Default, PartialEq)]
struct Line {
    slope: Rational,
    intercept: Rational,
}

impl Line {
    fn at(&self, x: &Rational) -> Rational {
        &self.slope * x + &self.intercept
    }

    fn root(&self) -> Option<Rational> {
        (!self.slope.is_zero()).then(|| -(&self.intercept / &self.slope))
    }

    fn as_constant(&self) -> Option<&Rational> {
        self.slope.is_zero().then_some(&self.intercept)
    }

    fn times(&self, factor: &Rational) -> Line {
        Line { slope: &self.slope * factor, intercept: &self.intercept * factor }
    }

    fn sign_after(&self, x: &Rational) -> Signs {
        let value = self.at(x);
        signs_of(if value.is_zero() { &self.slope } else { &value })
    }

    fn bits(&self) -> usize {
        exact::bits(&self.slope).max(exact::bits(&self.intercept))
    }
}

#[derive(Clone, Default)]
struct State {
    sum: Line,
    output: Line,
    /// Where the gate may switch next, unless a source bends before.
    switch: Option<Rational>,
    is_queued: bool,
}

pub(super) struct Sweep<'a> {
    circuit: &'a Circuit,
    ends: (&'a Rational, &'a Rational),
    meter: &'a Meter,
    states: Vec<State>,
    /// Every `switch`, with its unit. They lie after the current point and before the upper end.
    switches: BTreeSet<(Rational, usize)>,
    /// The units to visit at the current point, earliest first.
    queue: BinaryHeap<Reverse<usize>>,
    is_finished: bool,
}

/// The steps of an operation on a line with numbers of this length.
fn cost(bits: usize) -> u64 {
    let words = bits as u64 / 64;
    30 + 25 * words + words * words / 2
}

impl<'a> Sweep<'a> {
    pub fn new(circuit: &'a Circuit, lower: &'a Rational, upper: &'a Rational, meter: &'a Meter) -> Self {
        let mut states = vec![State::default(); circuit.units.len()];
        (states[ONE].sum.intercept, states[VARIABLE].sum.slope) = (Rational::ONE, Rational::ONE);
        states.iter_mut().for_each(|state| state.switch = Some(lower.clone()));
        let switches = (0..states.len()).map(|unit| (lower.clone(), unit)).collect();
        Sweep { circuit, ends: (lower, upper), meter, states, switches, queue: BinaryHeap::new(), is_finished: false }
    }

    /// The lower end, each point where the output bends, and the upper end, with the output's value.
    pub fn next_knot(&mut self) -> Result<Option<(Rational, Rational)>, Obstacle> {
        let last = self.states.len() - 1;
        while let Some((x, _)) = self.switches.first().cloned() {
            while self.switches.first().is_some_and(|(place, _)| *place == x)
                && let Some((_, unit)) = self.switches.pop_first()
            {
                self.states[unit].switch = None;
                self.enqueue(unit);
            }
            let mut is_knot = x == *self.ends.0;
            while let Some(Reverse(unit)) = self.queue.pop() {
                is_knot |= self.visit(unit, &x)? && unit == last;
            }
            if is_knot {
                let y = self.states[last].output.at(&x);
                return Ok(Some((x, y)));
            }
        }
        if std::mem::replace(&mut self.is_finished, true) {
            return Ok(None);
        }
        let upper = self.ends.1;
        for (unit, state) in self.circuit.units.iter().zip(&self.states) {
            if let Gate::Choice(choice) = &unit.gate {
                self.require_value(choice, &state.output, upper)?;
            }
        }
        Ok(Some((upper.clone(), self.states[last].output.at(upper))))
    }

    fn enqueue(&mut self, unit: usize) {
        if !std::mem::replace(&mut self.states[unit].is_queued, true) {
            self.queue.push(Reverse(unit));
        }
    }

    /// Brings a unit up to date, given that its sources are. Returns whether it bends.
    fn visit(&mut self, unit: usize, x: &Rational) -> Result<bool, Obstacle> {
        let (output, switch) = self.apply_gate(unit, x)?;
        let (state, switch) = (&mut self.states[unit], switch.filter(|switch| switch < self.ends.1));
        state.is_queued = false;
        let bits = state.sum.bits().max(output.bits());
        if bits > MAX_BITS {
            return Err(Obstacle::TooLong);
        }
        self.meter.charge(cost(bits))?;
        if switch != state.switch {
            if let Some(stale) = std::mem::replace(&mut state.switch, switch.clone()) {
                self.switches.remove(&(stale, unit));
            }
            self.switches.extend(switch.map(|switch| (switch, unit)));
        }
        if output == state.output {
            return Ok(false);
        }
        let old = std::mem::replace(&mut state.output, output);
        let bend = Line { slope: &state.output.slope - old.slope, intercept: &state.output.intercept - old.intercept };
        for (user, weight) in &self.circuit.units[unit].feeds {
            let (sum, change) = (&mut self.states[*user].sum, bend.times(weight));
            self.meter.charge(cost(sum.bits().max(change.bits())))?;
            sum.slope += change.slope;
            sum.intercept += change.intercept;
            self.enqueue(*user);
        }
        Ok(true)
    }

    /// The unit's line just after `x`, and the next point where the gate may switch.
    fn apply_gate(&self, unit: usize, x: &Rational) -> Result<(Line, Option<Rational>), Obstacle> {
        let (State { sum, output: before, .. }, line) = (&self.states[unit], |unit: &usize| &self.states[*unit].output);
        Ok(match &self.circuit.units[unit].gate {
            Gate::Identity => (sum.clone(), None),
            Gate::Relu => {
                let root = sum.root().filter(|root| root > x);
                let is_active = match sum.as_constant() {
                    Some(value) => signs_of(value).positive,
                    None => signs_of(&sum.slope).negative == root.is_some(),
                };
                (if is_active { sum.clone() } else { Line::default() }, root)
            }
            Gate::Product(a, b) => match (line(a).as_constant(), line(b).as_constant()) {
                (Some(factor), _) => (line(b).times(factor), None),
                (_, Some(factor)) => (line(a).times(factor), None),
                _ => return Err(Obstacle::NotPiecewiseLinear),
            },
            Gate::Quotient(a, b) => match line(b).as_constant() {
                Some(divisor) if !divisor.is_zero() => (line(a).times(&(Rational::ONE / divisor)), None),
                _ => return Err(Obstacle::NotPiecewiseLinear),
            },
            Gate::Choice(choice) => {
                let after = self.branch(choice, |gap| gap.sign_after(x))?;
                self.require_value(choice, after, x)?;
                if x != self.ends.0 {
                    self.require_value(choice, before, x)?;
                }
                (after.clone(), choice.gaps().filter_map(|gap| line(&gap).root()).filter(|root| root > x).min())
            }
        })
    }

    fn branch(&self, choice: &Choice, sign: impl Fn(&Line) -> Signs) -> Result<&Line, Obstacle> {
        let mut truths: Vec<bool> = Vec::with_capacity(choice.tests.len());
        for test in &choice.tests {
            truths.push(match *test {
                Test::Sign(gap, signs) => {
                    self.meter.charge(cost(self.states[gap].output.bits()))?;
                    sign(&self.states[gap].output).within(signs)
                }
                Test::Both(p, q) => truths[p] && truths[q],
                Test::Either(p, q) => truths[p] || truths[q],
            });
        }
        Ok(&self.states[if truths.last() == Some(&true) { choice.then } else { choice.otherwise }].output)
    }

    /// A choice must not jump: the line on one side of `x` must pass through its value at `x`.
    fn require_value(&self, choice: &Choice, side: &Line, x: &Rational) -> Result<(), Obstacle> {
        let value = self.branch(choice, |gap| signs_of(&gap.at(x)))?.at(x);
        if value == side.at(x) { Ok(()) } else { Err(Obstacle::NotPiecewiseLinear) }
    }
}
