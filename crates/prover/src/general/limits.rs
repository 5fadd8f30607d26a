//! Series and improper integrals, by bounds on their tails.

use kernel::formula::{Fold, Meter, Op, Symbol, Term};
use kernel::number::{Rational, Signs, Unary};
use kernel::{Anchor, Goal, Proof, Rule, Side};

use super::combination::Candidate;
use super::draft::Draft;
use super::norms::upper_bound;
use super::view::View;
use super::{Context, Prover, conditions, distinct, is, parts, quantifiers};
use crate::samples::Samples;
use crate::strategies::{antiderivative, partial_sums};
use crate::symbolic::{is_evident, simplified};

const EXPANSION_TERMS: u32 = 4;
/// What it may take to see that an integral is a proper one, beyond a share of the budget.
const PROPER_STEPS: u64 = 1_000_000;

/// A limit of partial sums or integrals, in a variable that grows.
struct Growing {
    limit: Term,
    x: Term,
    partial: Term,
    /// The sum or the integral in `partial`.
    fold: Term,
}

impl Growing {
    fn of(limit: &Term) -> Option<Growing> {
        let x = Term::fresh(limit.args()[0] == Term::numbers(true));
        let partial = limit.args()[1].at(&x);
        matches!(partial.op(), Op::Fold(Fold::Sum | Fold::Integral, _)).then(|| Growing {
            limit: limit.clone(),
            x,
            fold: partial.clone(),
            partial,
        })
    }

    fn is_series(&self) -> bool {
        self.x.is_integer()
    }

    /// The term at `x`, or the derivative there.
    fn increment(&self) -> Option<Term> {
        if self.is_series() { self.fold.body_at(&self.x) } else { self.partial.derivative(&self.x) }
    }

    /// The values from which the tail may be bounded, the nearest first.
    fn starts(&self) -> Vec<Term> {
        let ends = &self.fold.args()[..2];
        let first = match () {
            _ if self.is_series() => &ends[0] - 1,
            _ if ends[1] == self.x => ends[0].clone(),
            _ if ends[0] == -&self.x => -&ends[1],
            _ => Term::one(),
        };
        let far = [4, 8, 16, 40, 200, 10_000, 10_000_000, 100_000_000_000_i64].map(Term::from);
        let is_fixed = self.partial.variables() == [self.x.clone()];
        distinct([first.clone(), &first + 1, &first + 2].into_iter().chain(far.into_iter().filter(|_| is_fixed)))
    }

    /// A function of `x` less its limit.
    fn vanishing(&self, goal: &Goal, function: &Term, prover: &Prover) -> Option<Term> {
        let t = Term::fresh(false);
        let limit = goal.algebra(prover.meter, |algebra| {
            kernel::analysis::asymptotic::limit(
                &function.substitute(&self.x, &t),
                &t,
                EXPANSION_TERMS as usize,
                algebra,
            )
        });
        match limit {
            Ok(kernel::analysis::asymptotic::Limit::Finite(value)) => Some(function - value),
            Ok(_) => None,
            // With a ratio that may be 0 or negative, no one expansion holds.
            Err(_) => Some(function.clone()),
        }
    }

    /// If the claim bounds what is left from a variable on, those bounds at `x`. One that is missing is 0.
    fn claimed(&self, goal: &Goal, meter: &Meter) -> Option<[Term; 2]> {
        let start = self.starts().swap_remove(0);
        let [variable] = &start.variables()[..] else { return None };
        let mut view = View::new(goal, meter)?;
        let value = &self.x
            - view.offset(&start, variable).filter(|_| !self.increment().is_none_or(|f| f.contains(variable)))?;
        let (limit, claim) = (view.term(&self.limit)?, goal.claim());
        let parts = if *claim.op() == Op::Holds { &claim.args()[0] } else { claim }.operands(&Op::And);
        let mut bound = |is_upper: bool| {
            parts
                .iter()
                .find_map(|part| upper_bound(&mut view, &if is_upper { part.clone() } else { part.not() }, &limit))
        };
        let bounds = [bound(false).unwrap_or_else(Term::zero), bound(true)?];
        Some(bounds.map(|bound| bound.substitute(variable, &value)))
    }

    /// Guesses at a lower and an upper bound on what is left after `x`, the sharpest first.
    fn tails(&self, prover: &mut Prover, goal: &Goal) -> Option<Vec<[Term; 2]>> {
        let (x, y, meter) = (&self.x, Term::fresh(false), prover.meter);
        let (ends, f) = (&self.fold.args()[..2], self.increment()?);
        let region = goal.assuming(
            &[y.has_sign(Signs::POSITIVE), y.at_least(&self.starts()[1]), x.at_least(&self.starts()[1])],
            goal.claim(),
        );
        let primitive = antiderivative(if ends[0] == -x { goal } else { &region }, &self.fold.body_at(&y)?, &y, meter);
        let mut found = Vec::from_iter(
            is_evident(
                &region.assuming(&[x.at_least(&self.starts()[2])], goal.claim()),
                &f.has_sign(Signs::ZERO),
                meter,
            )
            .then(|| [Term::zero(), Term::zero()]),
        );
        found.extend(self.claimed(goal, meter));
        let mut rest = |function: Term| self.vanishing(goal, &function, prover).map(|rest| -rest);
        if self.is_series() {
            found.extend(partial_sums(&region, &f, x, meter).and_then(&mut rest).map(|exact| [exact.clone(), exact]));
            if let Some(primitive) = &primitive {
                let [near, middle, far] = [Term::zero(), Term::ratio(1, 2), Term::one()]
                    .map(|ahead| rest(primitive.substitute(&y, &(x + ahead))));
                let zero = Some(Term::zero());
                for pair in [[&zero, &near], [&far, &near], [&near, &far], [&far, &middle]] {
                    found.extend(pair[0].clone().zip(pair[1].clone()).map(<[Term; 2]>::from));
                }
            }
        } else if let Some(primitive) = &primitive {
            let moving = if ends[1].contains(x) {
                primitive.substitute(&y, &ends[1])
            } else {
                -primitive.substitute(&y, &ends[0])
            };
            found.extend(rest(moving).map(|exact| [exact.clone(), exact]));
        }
        // What is left is at most a multiple of the last term, or of a simple function that falls more slowly.
        let f = simplified(&region, &f, meter).filter(|_| !self.is_series()).unwrap_or(f);
        let size = if is_evident(&region, &f.has_sign(Signs::NON_NEGATIVE), meter) { f.clone() } else { f.abs() };
        let mut majorants = vec![size.clone(), &size * 10, &size * x * 2];
        majorants.extend([-x, -x.powi(2) / 4, -x / 4].map(|exponent| exponent.exp()));
        majorants.extend(
            [8, 4, 2, 1].map(|power| Term::number(2) / x.powi(power)).into_iter().chain([Term::number(4) / x.sqrt()]),
        );
        found.extend(majorants.into_iter().map(|size| [-&size, size]));
        // What is left of an alternating series lies between 0 and its next term.
        if self.is_series() {
            let next = f.substitute(x, &(x + 1));
            found.push([(&next - next.abs()) / 2, (&next + next.abs()) / 2]);
        }
        Some(found)
    }

    fn candidate(&self, [lower, upper]: &[Term; 2], start: &Term) -> Option<Candidate> {
        let (range, s, bounds) = (&self.limit.args()[0], &self.limit.args()[1], [lower.of(&self.x), upper.of(&self.x)]);
        match self.is_series() {
            true => Candidate::fact(
                "series_between",
                &[&super::summand(&self.fold)?, &bounds[0], &bounds[1], &self.fold.args()[0], start],
            ),
            false => Candidate::fact("limit_between", &[range, s, &bounds[0], &bounds[1], start]),
        }
    }

    /// Whether each step of the bounds seems to be on its side of the increment.
    fn seems_bounded(
        &self,
        prover: &mut Prover,
        goal: &Goal,
        [lower, upper]: &[Term; 2],
        start: &Term,
    ) -> Option<bool> {
        let (x, f) = (&self.x, self.increment()?);
        let fall = |bound: &Term| {
            if self.is_series() {
                Some(bound.substitute(x, &(x - 1)) - bound)
            } else {
                bound.derivative(x).map(|slope| -slope)
            }
        };
        let between = fall(lower)?.at_most(&f).and(&f.at_most(&fall(upper)?));
        let scalar = goal.hypotheses().iter().filter(|known| !known.is_general()).cloned();
        let from = x.at_least(&(start + i64::from(self.is_series())));
        let points =
            [0, 1, 10, 1000].map(|ahead| between.substitute(x, &(start + ahead + i64::from(self.is_series()))));
        let goal = Goal::new(scalar.chain([from]).collect(), &Term::all(points).and(&between).holds());
        Some(Samples::new(&goal, prover.meter).ok()?.failure.is_none())
    }
}

fn is_power_of(term: &Term, x: &Term) -> bool {
    *term.op() == Op::Binary(kernel::number::Binary::Pow) && term.args()[1].contains(x)
}

/// A sign that the base of a power may or may not have. No one formula for the power serves both cases.
fn open_base(prover: &Prover, goal: &Goal, function: &Term, x: &Term) -> Option<Term> {
    let bases = parts([function], |term| is_power_of(term, x) && !term.args()[0].contains(x));
    let is_open =
        |condition: &Term| [condition, &condition.not()].iter().all(|side| !is_evident(goal, side, prover.meter));
    bases
        .iter()
        .flat_map(|power| [Signs::POSITIVE, Signs::NEGATIVE].map(|signs| power.args()[0].has_sign(signs)))
        .find(is_open)
}

/// `limit == 0`, by expanding, by a majorant, or by cases on the sign of a base.
fn vanishes(prover: &mut Prover, goal: &Goal, limit: &Term) -> Option<Proof> {
    let by_expansion = |prover: &mut Prover, draft: &mut Draft, limit: &Term| {
        let sizes = goal
            .variables()
            .into_iter()
            .filter(|variable| variable.is_variable() && limit.contains(variable))
            .map(|variable| variable.abs());
        let starts = [Term::number(100), Term::sum(sizes) + 100];
        distinct(starts).into_iter().find_map(|start| {
            prover.within(2, |prover| {
                prover.apply(draft, Rule::Limit { term: limit.clone(), start, terms: EXPANSION_TERMS })
            })
        })
    };
    let mut draft = Draft::new(goal);
    if by_expansion(prover, &mut draft, limit).is_some() {
        return prover.apply(&mut draft, Rule::Evident).map(|()| draft.proof.clone()).or_else(|| prover.go_on(draft));
    }
    let (range, x) = (&limit.args()[0], Term::fresh(limit.args()[0] == Term::numbers(true)));
    let function = limit.args()[1].at(&x);
    let is_power = |term: &Term| is_power_of(term, &x);
    if let Some(split) = open_base(prover, goal, &function, &x) {
        return prover.by(draft, Rule::Cases(split));
    }
    let plain = simplified(&goal.assuming(&[x.at_least(&100.into())], goal.claim()), &function, prover.meter)?;
    let waves = parts([&plain], |term| {
        (is_power(term) && term.args()[0].as_small_integer() == Some(-1))
            || matches!(term.op(), Op::Unary(Unary::Sin | Unary::Cos))
    });
    let sizes = kernel::Goal::new(Vec::new(), &Term::truth(false));
    let fraction = crate::symbolic::normal(&sizes, &plain, prover.meter)?;
    let size = |(monomial, c): (&kernel::formula::algebra::Monomial, &Rational)| {
        monomial.to_term(c).replace(&Vec::from_iter(waves.iter().map(|wave| (wave.clone(), Term::one())))).abs()
    };
    let majorant = Term::sum(fraction.numerator.terms().map(size)) / fraction.denominator_term().abs();
    let bound = Term::symbol(Symbol::Limit, &[range, &majorant.of(&x)]);
    by_expansion(prover, &mut draft, &bound)?;
    prover.fact(&mut draft, "limit_squeeze", &[range, &limit.args()[1], &majorant.of(&x), &100.into()])?;
    prover.go_on(draft)
}

/// An inequality between an integral up to `y` and one up to `x`, by the derivative in `y`.
fn by_slope(prover: &mut Prover, goal: &Goal) -> Option<Proof> {
    let (y, _, x) = goal
        .hypotheses()
        .iter()
        .rev()
        .filter_map(Term::as_comparison)
        .find(|(y, signs, x)| *signs == Signs::NON_NEGATIVE && y.is_variable() && x.is_variable())?;
    let anchor = Anchor { variable: y.clone(), side: Side::Lower, at: Some(x.clone()), limit: None, rising: false };
    let mut draft = Draft::new(goal);
    prover.apply(&mut draft, Rule::Abstract)?;
    // At the anchor the gap is 0 by its form, which is far cheaper to see than to enclose.
    let mut proof = vec![Rule::Anchor(anchor)];
    for part in prover.step(&draft.goal, &proof[0])? {
        proof.extend(quantifiers::descend(prover, &part, &mut |prover, goal| prover.prove(goal))?);
    }
    Some(draft.then(proof))
}

fn bound(prover: &mut Prover, draft: &mut Draft, candidate: &Candidate) -> Option<()> {
    prover.apply_with(draft, candidate.rules[0].clone(), |prover, goal| {
        quantifiers::descend(prover, goal, &mut |prover, goal| {
            let is_change = parts([goal.claim()], super::is_fold(Fold::Integral)).len() == 2
                && goal.claim().as_comparison().is_some();
            is_change.then(|| by_slope(prover, goal)).flatten().or_else(|| prover.prove_aside(goal))
        })
    })
}

/// A series of terms that are not negative is bounded by what bounds its partial sums.
fn monotone(prover: &mut Prover, mut draft: Draft, growing: &Growing) -> Option<Proof> {
    let mut view = prover.view(&draft.goal)?;
    let (limit, claim) = (view.term(&growing.limit)?, draft.goal.claim().clone());
    let parts = if *claim.op() == Op::Holds { claim.args()[0].operands(&Op::And) } else { vec![claim] };
    let bound = parts
        .iter()
        .chain(draft.goal.hypotheses())
        .find_map(|part| upper_bound(&mut view, part, &limit).filter(|_| !draft.knows(part)))?;
    prover.fact_in_earnest(&mut draft, "limit_monotone", &[&growing.limit.args()[1], &growing.starts()[0], &bound])?;
    prover.go_on(draft)
}

/// A series is bounded by that of a formula which the hypotheses give as a bound on its terms.
fn dominated(prover: &mut Prover, draft: Draft, growing: &Growing) -> Option<Proof> {
    let (x, first) = (&growing.x, &growing.fold.args()[0]);
    let known = Vec::from_iter(draft.goal.hypotheses().iter().filter_map(|all| Some(all.instance_at(x)?.1)));
    let inside = draft.goal.assuming(&[known, vec![x.at_least(first)]].concat(), draft.goal.claim());
    let mut view = prover.view(&inside)?;
    let term = view.term(&growing.increment()?)?;
    let element = parts([&term], |part| is(Symbol::Apply)(part) && part.is_number()).pop()?;
    let mut bounds =
        inside.hypotheses().iter().flat_map(|known| [element.clone(), element.abs()].map(|size| (known, size)));
    let largest =
        bounds.find_map(|(known, size)| upper_bound(&mut view, known, &size).filter(|bound| !bound.is_general()))?;
    let partial = Term::fold(Fold::Sum, x, first, x, &term.substitute(&element, &largest));
    let majorant = Growing { fold: partial.clone(), partial, x: x.clone(), limit: growing.limit.clone() };
    let is_positive = view.is_evident(&term.has_sign(Signs::NON_NEGATIVE));
    let tails = majorant.tails(prover, &draft.goal).filter(|_| !majorant.partial.is_general())?;
    // A partial sum in the claim shows where the tail begins.
    let partial = parts([draft.goal.claim()], super::is_fold(Fold::Sum)).into_iter().map(|sum| sum.args()[1].clone());
    let starts = Vec::from_iter(partial.chain(majorant.starts()).take(2));
    let attempts = tails.iter().take(2).flat_map(|tail| starts.iter().cloned().map(move |start| (tail, start)));
    attempts.collect::<Vec<_>>().into_iter().find_map(|([_, upper], start)| {
        let tail = [if is_positive { Term::zero() } else { -upper }, upper.clone()];
        majorant.seems_bounded(prover, &draft.goal, &[-upper, upper.clone()], &start).filter(|seems| *seems)?;
        prover.within(2, |prover| {
            let mut draft = draft.clone();
            bound(prover, &mut draft, &growing.candidate(&tail, &start)?)?;
            prover.go_on(draft)
        })
    })
}

/// Bounds the first limit in the claim that nothing is known of, and goes on.
pub fn prove(prover: &mut Prover, goal: &Goal) -> Option<Proof> {
    let limits = parts([goal.claim()], is(Symbol::Limit));
    let limit = limits.iter().find(|limit| {
        goal.hypotheses().iter().all(|known| !known.contains(limit) || known.as_comparison().is_none())
    })?;
    let mut draft = Draft::new(goal);
    // An integral with an open end may well be a proper one.
    if let Some(choice) = parts([goal.claim()], |term| {
        *term.op() == Op::If && term.args()[2].contains(limit) && !term.args()[1].contains(limit)
    })
    .pop()
    {
        let (is_proper, proper) = (&choice.args()[0], &choice.args()[1]);
        if prover
            .on_steps(PROPER_STEPS + prover.meter.remaining() / 8, |prover| prover.have(&mut draft, is_proper))
            .is_some()
        {
            return prover.by(draft, Rule::Replace { term: choice.clone(), with: proper.clone() });
        }
        prover.within(4, |prover| prover.have(&mut draft, &is_proper.not()));
    }
    let Some(growing) = Growing::of(limit) else {
        let x = Term::fresh(false);
        let is_zero = |claim: &Term| *claim == limit.has_sign(Signs::ZERO);
        if super::asymptotics::majorants::is_unknown(&limit.args()[1].at(&x), &x) {
            use super::asymptotics::majorants::{by_decrease, squeeze};
            return squeeze(prover, draft.clone(), limit).or_else(|| by_decrease(prover, draft, limit));
        }
        let is_vanishing = is_zero(goal.claim()) || goal.claim().args().first().is_some_and(is_zero);
        return match is_vanishing {
            true => vanishes(prover, goal, limit),
            false => {
                super::asymptotics::expansions::evaluate(prover, &mut draft, limit).and_then(|_| prover.go_on(draft))
            }
        };
    };
    if let Some(split) = open_base(prover, &draft.goal, &growing.increment()?, &growing.x) {
        return prover.by(draft, Rule::Cases(split));
    } else if growing.partial.is_general() {
        growing.is_series().then_some(())?;
        return prover
            .within(2, |prover| dominated(prover, draft.clone(), &growing))
            .or_else(|| monotone(prover, draft, &growing));
    }

    // The other limits are still unknown, so only the last can be tested against the claim.
    let is_last = limits
        .iter()
        .filter(|other| conditions(goal).skip(1).all(|known| !known.contains(other) || known.as_comparison().is_none()))
        .count()
        == 1;
    let mut starts = growing.starts();
    if !is_last {
        // A long range is dear, and a moderate one is enough for most claims.
        let furthest = if growing.is_series() { 200 } else { 16 };
        starts.retain(|start| start.as_small_integer().is_none_or(|start| start <= furthest));
        starts.reverse();
    }
    // For a guess, an improper integral is its limit, and a limit that is known is its bound.
    let mut view = prover.view(&draft.goal)?;
    let plain = draft.goal.claim().transform(|part| match part.op() {
        Op::If if part.args()[2].contains(limit) => part.args()[2].clone(),
        _ if is(Symbol::Limit)(&part) && part != *limit => {
            goal.hypotheses().iter().find_map(|known| upper_bound(&mut view, known, &part)).unwrap_or(part)
        }
        _ => part,
    });
    let mut attempts = 0;
    for tail in growing.tails(prover, &draft.goal)? {
        for start in if tail[0] == tail[1] { growing.starts() } else { starts.clone() } {
            let Some(candidate) = growing.candidate(&tail, &start) else { continue };
            let ends = candidate
                .condition
                .operands(&Op::And)
                .into_iter()
                .filter_map(|part| part.args().iter().find(|side| !is(Symbol::Limit)(side)).cloned());
            let follows = |end: Term, prover: &mut Prover| {
                let is_empty = |part: &Term| super::is_fold(Fold::Integral)(part) && part.args()[0] == part.args()[1];
                let end = end.transform(|part| if is_empty(&part) { Term::zero() } else { part });
                let claim = plain.substitute(limit, &end);
                let scalar =
                    Goal::new(goal.hypotheses().iter().filter(|known| !known.is_general()).cloned().collect(), &claim);
                if claim.is_general() {
                    return prover.would_follow(&draft.goal.claiming(&claim), &[]) || !is_last;
                }
                prover.meter.within(2_000_000, |meter| {
                    Samples::new(&scalar, meter).is_ok_and(|samples| {
                        samples.failure.is_none()
                            && samples
                                .signs(&claim, meter)
                                .is_ok_and(|signs| signs.positive || tail[0] == tail[1] || !claim.is_constant())
                    })
                })
            };
            if growing.seems_bounded(prover, goal, &tail, &start) != Some(true)
                || !ends.collect::<Vec<_>>().into_iter().all(|end| follows(end, prover))
            {
                continue;
            }
            attempts += 1;
            let proof = prover.within(2, |prover| {
                let mut draft = draft.clone();
                bound(prover, &mut draft, &candidate)?;
                prover
                    .in_context(Context { has_limits: is_last, ..prover.search.context }, |prover| prover.go_on(draft))
            });
            if proof.is_some() || attempts == 4 {
                return proof;
            }
            break;
        }
    }
    None
}
