//! Inequalities that may hold at each outcome. The best bound on an expectation, given some moments, integrates a
//! polynomial that touches the integrand where the extreme distribution has its mass (Markov and Krein).

use kernel::formula::{Op, Symbol, Term};
use kernel::number::{Signs, Unary};
use kernel::{Goal, Side};

use super::span::Span;
use crate::general::combination::Candidate;
use crate::general::{distinct, is, parts};
use crate::symbolic;

/// The comparison whose indicator a formula is, as its random side and its threshold.
pub fn event(formula: &Term, outcome: &Term) -> Option<(Term, Term)> {
    let (Op::If, [condition, ..]) = (formula.op(), formula.args()) else { return None };
    let (left, _, right) = condition.as_comparison()?;
    let sides = [(left, right), (right, left)].into_iter().find(|(_, fixed)| !fixed.contains(outcome));
    sides.map(|(random, fixed)| (random.clone(), fixed.clone()))
}

/// A comparison at each outcome, and a fact that puts its integral in a plainer form.
#[derive(PartialEq)]
pub struct Bound {
    pub pointwise: Candidate,
    pub then: Option<Candidate>,
}

impl Bound {
    pub fn plain(condition: Term) -> Bound {
        Bound { pointwise: Candidate::known(&condition), then: None }
    }

    fn fact(name: &str, values: &[&Term]) -> Option<Bound> {
        Some(Bound { pointwise: Candidate::fact(name, values)?, then: None })
    }
}

fn both_ways(formula: &Term, bound: &Term) -> [Bound; 2] {
    [formula.at_most(bound), formula.at_least(bound)].map(Bound::plain)
}

fn exponent(term: &Term) -> Option<&Term> {
    term.args().first().filter(|_| *term.op() == Op::Unary(Unary::Exp))
}

/// A random number, and what is known of it.
struct Variable {
    formula: Term,
    /// A real that stands for it.
    name: Term,
    mean: Term,
    variance: Option<Term>,
    ends: Vec<Term>,
}

impl Variable {
    /// `known` is what holds at the outcome.
    fn new(span: &mut Span, formula: &Term, known: &Goal) -> Option<Variable> {
        let (mean, name) = (span.mean(formula)?, Term::fresh(false));
        let stated = known.hypotheses().iter().filter_map(Term::as_equation).find(|sides| sides[0] == mean);
        let mean = stated.map_or(mean, |sides| sides[1].clone());
        let own = Goal::new(
            known.hypotheses().iter().map(|own| own.substitute(formula, &name)).collect(),
            &Term::truth(false),
        );
        let bounds = [Side::Lower, Side::Upper].into_iter().flat_map(|side| own.bounds_on(&name, side));
        let ends = bounds.map(|bound| bound.value).filter(|end| !end.contains(&span.outcome)).collect();
        Some(Variable { variance: span.mean(&(formula - &mean).powi(2)), formula: formula.clone(), name, mean, ends })
    }

    /// Tangents, chords, and the parabolas through an end that touch at the mean.
    fn of_smooth(&self, formula: &Term, function: &Term) -> Vec<Bound> {
        let (z, at) = (&self.formula, |function: &Term, point: &Term| function.substitute(&self.name, point));
        let mut found = Vec::new();
        if let [a, b] = &self.ends[..] {
            let line =
                exponent(function).and_then(|power| Some((power.derivative(&self.name)?, at(power, &Term::zero()))));
            match line.filter(|(slope, _)| !slope.contains(&self.name)) {
                Some((slope, start)) => {
                    let [chord, then] = [("exp_chord", z), ("hoeffding", &self.mean)]
                        .map(|(name, x)| Candidate::fact(name, &[a, b, &slope, &start, x]));
                    found.extend(chord.map(|pointwise| Bound { pointwise, then }));
                }
                None => found
                    .extend(both_ways(&((b - a) * formula), &((b - z) * at(function, a) + (z - a) * at(function, b)))),
            }
        }
        let Some(slope) = function.derivative(&self.name) else { return found };
        for centre in distinct([self.mean.clone(), Term::zero()]) {
            let tangent = |point: &Term| at(function, &centre) + at(&slope, &centre) * (point - &centre);
            found.extend(both_ways(formula, &tangent(z)));
            for end in self.ends.iter().filter(|end| self.variance.is_some() && **end != centre) {
                let bend = (at(function, end) - tangent(end)) * (z - &centre).powi(2);
                found.extend(both_ways(&((end - &centre).powi(2) * (formula - tangent(z))), &bend));
            }
        }
        found
    }

    /// The lines from an end to the threshold, and Cantelli's parabola.
    fn of_indicator(&self, span: &mut Span, indicator: &Term, threshold: &Term) -> Vec<Bound> {
        let (z, mut found) = (&self.formula, Vec::new());
        for side in [indicator.clone(), Term::one() - indicator] {
            found.extend(self.ends.iter().flat_map(|end| both_ways(&((threshold - end) * &side), &(z - end))));
            if let Some(((variance, distance), chance)) =
                self.variance.as_ref().zip(span.view.simplified(&(threshold - &self.mean))).zip(span.mean(&side))
            {
                let parabola = Bound::fact("parabola_above", &[&side, &distance, &(z - &self.mean), variance]);
                found.extend(
                    parabola
                        .map(|own| Bound { then: Candidate::fact("cantelli", &[&chance, &distance, variance]), ..own }),
                );
            }
        }
        found
    }
}

/// The values at which an event's random side meets its threshold, as substitutions for parts of it.
fn crossings(span: &Span, random: &Term, threshold: &Term) -> Vec<(Term, Term)> {
    let mut found = vec![(random.clone(), threshold.clone())];
    if *random.op() == Op::Unary(Unary::Abs) {
        found.extend([threshold.clone(), -threshold].map(|value| (random.args()[0].clone(), value)));
    }
    let name = Term::fresh(false);
    for (side, value) in found.clone() {
        for atom in parts([&side], |atom| is(Symbol::Apply)(atom) && atom.is_number() && atom.args()[1] == span.outcome)
        {
            let gap = Some(side.substitute(&atom, &name) - &value).filter(|gap| !gap.contains(&span.outcome));
            let roots =
                gap.map_or(Vec::new(), |gap| symbolic::solutions(&span.view.region, &gap, &name, span.view.meter()));
            found.extend(roots.into_iter().map(|root| (atom.clone(), root)));
        }
    }
    distinct(found)
}

/// Markov's inequality for each other integrand, and for the sum of two of them.
fn by_markov(span: &mut Span, indicator: &Term, crossings: &[(Term, Term)], others: &[Term]) -> Vec<Bound> {
    let (mut found, mut tails) = (Vec::new(), Vec::new());
    for (other, (part, value)) in
        others.iter().flat_map(|other| crossings.iter().map(move |crossing| (other, crossing)))
    {
        let random = exponent(other).unwrap_or(other);
        match span.view.simplified(&random.substitute(part, value)).filter(|level| !level.contains(&span.outcome)) {
            Some(level) if random != other => tails.push((other, random - level)),
            Some(level) if !level.is_zero() => found.push(Bound::plain((level * indicator).at_most(other))),
            _ => {}
        }
    }
    let tails = distinct(tails);
    found.extend(tails.iter().filter_map(|(_, power)| Bound::fact("exp_tail", &[indicator, power])));
    for (at, (first, u)) in tails.iter().enumerate() {
        let seconds = tails[..at].iter().filter(|(second, _)| second != first);
        found.extend(seconds.filter_map(|(_, v)| Bound::fact("exp_tails", &[indicator, u, v])));
    }
    found
}

/// The comparisons of each integrand with the others, and with polynomials in each random number that it is a function of.
pub fn candidates(span: &mut Span, known: &Goal) -> Vec<Bound> {
    let (formulas, outcome) =
        (Vec::from_iter(span.integrands.iter().map(|own| own.formula.clone())), span.outcome.clone());
    let is_read = |atom: &Term| is(Symbol::Apply)(atom) && atom.is_number() && atom.args()[1] == outcome;
    let numbers = distinct(parts(&formulas, is_read).into_iter().chain(formulas.iter().cloned()));
    let variables = Vec::from_iter(numbers.iter().filter_map(|formula| Variable::new(span, formula, known)));
    let mut found = Vec::new();
    for formula in formulas.iter().rev() {
        let others = Vec::from_iter(formulas.iter().filter(|other| *other != formula).cloned());
        let crossings = event(formula, &outcome).map(|(random, threshold)| crossings(span, &random, &threshold));
        found.extend(crossings.iter().flat_map(|crossings| by_markov(span, formula, crossings, &others)));
        for variable in variables.iter().filter(|variable| variable.formula != *formula) {
            let function = formula.substitute(&variable.formula, &variable.name);
            match &crossings {
                _ if function.contains(&outcome) => {}
                Some(crossings) => found.extend(
                    crossings
                        .iter()
                        .filter(|(part, _)| *part == variable.formula)
                        .flat_map(|(_, threshold)| variable.of_indicator(span, formula, threshold)),
                ),
                None => found.extend(variable.of_smooth(formula, &function)),
            }
        }
        let is_size = *formula.op() == Op::Unary(Unary::Abs);
        found.extend(others.iter().map(|other| Bound::plain(formula.at_least(other))));
        found.extend(
            others
                .iter()
                .filter(|_| is_size)
                .map(|other| Bound::plain((formula + other).has_sign(Signs::NON_NEGATIVE))),
        );
    }
    distinct(found)
}

/// For a hypothesis `all(E(exp(l*Z)) <= bound, l in ...)`, the values at which Chernoff's bound is least, and those at
/// which it is about another integrand.
pub fn exponents(span: &Span, all: &Term) -> Option<Vec<Term>> {
    let rate = all.fresh_instance().filter(|rate| rate.is_number() && !rate.is_integer())?;
    let body = all.instance_at(&rate)?.1.operands(&Op::And).pop()?;
    let (mean, _, bound) = body.as_comparison()?;
    let integrand = mean.arguments_of(Symbol::Mean)?[0].at(&span.outcome);
    let power = exponent(&integrand)?;
    let logarithm = exponent(bound).map_or_else(|| bound.ln(), Term::clone);
    let events = span.integrands.iter().filter_map(|own| event(&own.formula, &span.outcome));
    let levels = events.flat_map(|(random, threshold)| crossings(span, &random, &threshold));
    let slopes = levels.filter_map(|(part, value)| (&logarithm - power.substitute(&part, &value)).derivative(&rate));
    let roots = slopes.filter(|slope| !slope.contains(&span.outcome));
    let (region, meter) = (&span.view.region, span.view.meter());
    let solved = |slope: Term| match symbolic::solutions(region, &slope, &rate, meter) {
        found if found.is_empty() => {
            let only = symbolic::simplified(region, &slope, meter)
                .and_then(|slope| symbolic::inverted(&slope, &rate, Term::zero()));
            only.into_iter().collect()
        }
        found => found,
    };
    let others = span.integrands.iter().filter_map(|own| exponent(&own.formula)).flat_map(|own| solved(power - own));
    let others = others.filter_map(|root| symbolic::simplified(region, &root, meter));
    Some(distinct(roots.flat_map(solved).chain(others.filter(|root| !root.contains(&span.outcome)))))
}
