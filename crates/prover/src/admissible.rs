//! The search for a point that meets the hypotheses. Without one, a proof may be about nothing.

use kernel::formula::elaborate::Domain;
use kernel::formula::{Exhausted, Meter, Op, Term};
use kernel::number::{Rational, Signs};
use kernel::{Claim, Goal, Problem};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::evidence::EvidenceSource;
use super::general::models::{Model, Plan, plans};
use super::objects::{ObjectFacts, requests};
use super::patterns::{finite_set, has_loops};
use super::pointwise::{PointEvaluator, approx};
use super::search::Search;
use super::space::{Axis, Point};
use super::system::System;
use super::witness::WitnessSearch;
use super::{Options, default_budget};

const SAMPLES: usize = 4096;
const COUNTED: usize = 4096;
const EXTREMES: usize = 256;
const MAX_CASES: usize = 4;
/// Objects that the hypotheses read are refined at most this often.
const MAX_REFINEMENTS: u32 = 4;

/// Whether some point is shown to meet the hypotheses: by an enclosure, by exact evaluation, or as the root of their
/// equations.
pub fn has_admissible_point(problem: &Problem, options: &Options, source: &dyn EvidenceSource) -> bool {
    let claim = problem.claim();
    let mut ends = claim.variables.iter().flat_map(|variable| variable.domain.terms());
    // An empty range with numbers for ends is bad input.
    let is_plain = |variable: &kernel::Variable| {
        !matches!(variable.domain, Domain::General { .. })
            || variable.domain.membership(&variable.term).iter().all(|known| *known == Term::truth(true))
    };
    if problem.statement().assume.is_empty()
        && claim.spaces.is_empty()
        && claim.variables.iter().all(is_plain)
        && ends.all(|end| end.as_number().is_some())
    {
        return true;
    }
    let meter = Meter::new(options.budget.unwrap_or_else(|| default_budget(problem)), options.deadline);
    if claim.hypotheses.iter().any(Term::is_general) {
        return has_model(problem, &meter);
    }
    let whole = region(claim.hypotheses.clone());
    let is_met = |object_facts: ObjectFacts| {
        std::iter::once(whole.clone()).chain(cases(&whole)).any(|goal| {
            let goal = goal.with_facts(&object_facts.known_facts);
            meter.within(meter.remaining() / 4, |meter| PointSearch::new(problem, &goal, meter)?.run(meter)) == Ok(true)
        })
    };
    if requests(&whole, &meter).is_empty() {
        return is_met(ObjectFacts::default());
    }
    let gathered = |level| ObjectFacts::gather(&mut Search::new(problem), &whole, source, level, &meter).ok();
    (0..=MAX_REFINEMENTS).map_while(gathered).any(is_met)
}

/// The same for hypotheses about vectors or sequences: some values in a model are proved to meet them.
fn has_model(problem: &Problem, meter: &Meter) -> bool {
    let claim = Claim { conclusion: Term::truth(false), ..problem.claim().clone() };
    let is_met = |plan: &Plan, meter: &Meter| {
        let model = Model::new(&claim, problem.sought().map(|sought| &sought.variable), plan, meter)?;
        let (goal, unknowns) = (
            region(model.claim.hypotheses.clone()),
            model.claim.variables.iter().map(|variable| variable.term.clone()),
        );
        let mut search = WitnessSearch::new(&goal, unknowns.collect(), 0, meter).ok()?;
        // The statement's own numbers are mostly positive, and its vectors can mostly be 0.
        let is_own = |variable: &kernel::Variable| claim.variables.iter().any(|own| own.term == variable.term);
        let simple = [[0, 0], [0, 2], [0, 1], [2, 2], [2, 1]].map(|halves| {
            let values = model.claim.variables.iter().map(|variable| halves[usize::from(is_own(variable))]);
            let plain = Vec::from_iter(values.map(|halves| Term::ratio(halves, 2)));
            [search.completed(plain.clone(), 0), plain]
        });
        let hypotheses = Term::all(model.claim.hypotheses.clone());
        let witness = match simple
            .into_iter()
            .flatten()
            .find(|values| search.truth_at(&hypotheses, values, meter) == Ok(Some(true)))
        {
            Some(values) => values,
            None => {
                let small = meter.within(meter.remaining() / 3, |meter| search.among_small_numbers(200, meter));
                let found = small.ok().flatten().or_else(|| search.run(200, 4, &[], meter).ok()?)?;
                search.simplify(found, meter)
            }
        };
        let met = claim.at(&model.point(&witness, meter), &claim.failure()).ok()?;
        Search::new(problem).prove_patiently(&Goal::new(Vec::new(), &met.holds()), meter)
    };
    plans(&claim, 1).iter().any(|plan| meter.within(meter.remaining() / 16, |meter| is_met(plan, meter)).is_some())
}

/// A goal whose counterexamples are all the points that meet the hypotheses.
fn region(hypotheses: Vec<Term>) -> Goal {
    Goal::new(hypotheses, &Term::truth(false))
}

/// Parts of the region in which each disjunction is one of its operands, so that their equations can be solved.
fn cases(whole: &Goal) -> impl Iterator<Item = Goal> {
    let operands = |hypothesis: &Term| match finite_set(hypothesis) {
        Some(_) => vec![hypothesis.clone()],
        None => hypothesis.operands(&Op::Or),
    };
    let case = move |number: usize| {
        let choices = Vec::from_iter(whole.hypotheses().iter().map(operands));
        choices.iter().any(|choice| choice.len() > number.max(1)).then(|| {
            let chosen = choices.iter().map(|choice| choice[number % choice.len()].clone());
            region(chosen.chain(whole.hypotheses().iter().map(Term::defined)).collect())
        })
    };
    (0..MAX_CASES).map_while(case)
}

struct PointSearch<'g> {
    problem: &'g Problem,
    goal: &'g Goal,
    witness_search: WitnessSearch<'g>,
    /// The conjunction of the hypotheses, and the same on a tape.
    hypotheses: Term,
    evaluator: PointEvaluator<'g>,
}

impl<'g> PointSearch<'g> {
    fn new(problem: &'g Problem, goal: &'g Goal, meter: &Meter) -> Result<Self, Exhausted> {
        let variables = problem.claim().variables.iter().map(|variable| variable.term.clone());
        let mut witness_search = WitnessSearch::new(goal, variables.collect(), 0, meter)?;
        witness_search.space.reach = witness_search.space.reach.max(3e3);
        let hypotheses = Term::all(goal.hypotheses().to_vec());
        let evaluator = witness_search.space.evaluator(&[hypotheses.holds()]);
        Ok(PointSearch { problem, goal, witness_search, hypotheses, evaluator })
    }

    fn run(&mut self, meter: &Meter) -> Result<bool, Exhausted> {
        let ways = [Self::among_samples, Self::by_counting, Self::at_extremes, Self::by_proof];
        Ok(ways.into_iter().any(|way| meter.within(meter.remaining() / 2, |meter| way(self, meter)) == Ok(true)))
    }

    fn is_whole(&self, point: &[f64]) -> bool {
        self.witness_search.space.axes.iter().zip(point).all(|(axis, x)| !axis.integer || x.fract() == 0.0)
    }

    /// Whether the point meets the hypotheses, or an exact one that it is a rounding of does.
    fn accepts(&mut self, point: &Point, meter: &Meter) -> Result<bool, Exhausted> {
        let is_met = self.evaluator.first(point, 0, meter)?.is_some_and(|(_, signs)| signs == Signs::POSITIVE);
        // One point that is costly to decide must not use up the search.
        let share = meter.remaining() / if point.is_empty() { 1 } else { 16 };
        Ok((is_met && self.is_whole(point))
            || matches!(meter.within(share, |meter| self.witness_search.make_exact(point, meter)), Ok(Some(_))))
    }

    fn is_near(&mut self, point: &Point, meter: &Meter) -> Result<bool, Exhausted> {
        Ok(self.witness_search.space.admissible(point, meter)?.0 != Some(false))
    }

    fn has_root(&self, system: &mut Option<System>, start: &Point, meter: &Meter) -> Result<bool, Exhausted> {
        let Some(system) = system.as_mut().filter(|_| self.is_whole(start)) else { return Ok(false) };
        system.has_root_near(start.clone(), &self.witness_search.space.axes, meter)
    }

    /// Random points and corners, of which some descend towards the region.
    fn among_samples(&mut self, meter: &Meter) -> Result<bool, Exhausted> {
        let (goal, variables) = (self.goal, self.witness_search.space.variables.clone());
        let mut system = std::cell::LazyCell::new(|| System::of(goal, &variables));
        for attempt in 0..if variables.is_empty() { 1 } else { SAMPLES } {
            let space = &mut self.witness_search.space;
            let mut point = match attempt % 4 {
                1 => space.random_corner(meter)?,
                _ => space.random_point(attempt % 8 == 3 || attempt % 64 == 63, meter)?,
            };
            // Newton's method needs no point that is near, and a descent may end on the edge of a range.
            if attempt % 16 == 7 && attempt < SAMPLES / 2 && self.has_root(&mut system, &point, meter)? {
                return Ok(true);
            }
            let space = &mut self.witness_search.space;
            if attempt % 16 == 15 && attempt < SAMPLES / 4 {
                point = space.descend(&point, 200 * point.len().min(10), f64::MAX, &mut |_| Ok(0.0), meter)?.0;
            } else if attempt > 0 && !self.is_near(&point, meter)? {
                continue;
            }
            if self.accepts(&point, meter)? || self.has_root(&mut system, &point, meter)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Counts the integers up from their least sizes and solves the equations, since such points may be isolated.
    fn by_counting(&mut self, meter: &Meter) -> Result<bool, Exhausted> {
        let WitnessSearch { space, determined, .. } = &self.witness_search;
        let is_counted = |axis: &usize| space.axes[*axis].integer && determined.iter().all(|(own, _)| own != axis);
        let counted = Vec::from_iter((0..space.axes.len()).filter(is_counted));
        let mut roots = Vec::from_iter(determined.iter().map(|(axis, roots)| (*axis, space.evaluator(roots))));
        let base = ((COUNTED as f64).powf(1.0 / counted.len().max(1) as f64).round() as usize).max(2);
        for number in 0..if counted.is_empty() { 0 } else { COUNTED } {
            let mut point = self.witness_search.space.random_point(false, meter)?;
            let mut rest = number;
            for &axis in &counted {
                let least = self.witness_search.space.clamped(axis, 0.0);
                let direction = if self.witness_search.space.axes[axis].hi <= 0.0 { -1.0 } else { 1.0 };
                point[axis] = self.witness_search.space.clamped(axis, least + direction * (rest % base) as f64);
                rest /= base;
            }
            for branch in 0..if roots.is_empty() { 1 } else { 2 } {
                for (axis, evaluator) in roots.iter_mut().rev() {
                    let values = evaluator.read(&point, 0, |_| true, meter)?;
                    point[*axis] = self.witness_search.space.clamped(*axis, approx(&values[branch % values.len()]));
                }
                if self.is_near(&point, meter)? && self.accepts(&point, meter)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Points further out, or nearer to 0, than samples go, for hypotheses such as `ln(n) > 100`.
    fn at_extremes(&mut self, meter: &Meter) -> Result<bool, Exhausted> {
        const DIGITS: [i64; 6] = [20, 50, 100, 1000, 10_000, 1_000_000];
        const STEPS_PER_POINT: u64 = 1_000_000;
        let (mut random, axes) = (Pcg64Mcg::seed_from_u64(0), self.witness_search.space.axes.clone());
        for _ in 0..if axes.is_empty() || has_loops([&self.hypotheses]) { 0 } else { EXTREMES } {
            let point = self.witness_search.space.random_point(false, meter)?;
            let value = |(&Axis { lo, hi, integer }, x): (&Axis, f64)| {
                let near_zero = |sign: f64| !integer && lo <= sign * 1e-300 && sign * 1e-300 <= hi;
                let ways = [
                    (hi == f64::MAX, 1, 1),
                    (lo == f64::MIN, -1, 1),
                    (near_zero(1.0), 1, -1),
                    (near_zero(-1.0), -1, -1),
                ];
                let open = Vec::from_iter(ways.into_iter().filter(|(is_open, ..)| *is_open));
                match open.get(random.random_range(0..=open.len())) {
                    Some(&(_, sign, direction)) => {
                        Term::number(sign)
                            * Term::number(10).powi(direction * DIGITS[random.random_range(0..DIGITS.len())])
                    }
                    None => Term::number(Rational::try_from(x).unwrap_or_default()),
                }
            };
            let values = self.witness_search.completed(axes.iter().zip(point).map(value).collect(), 0);
            if meter.within(STEPS_PER_POINT, |meter| self.witness_search.truth_at(&self.hypotheses, &values, meter))
                == Ok(Some(true))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A proof may show what evaluation left in doubt, such as an identity between constants.
    fn by_proof(&mut self, meter: &Meter) -> Result<bool, Exhausted> {
        let mut search = Search::new(self.problem);
        let instances = self
            .witness_search
            .doubtful
            .iter()
            .filter_map(|values| self.problem.claim().instance(Default::default(), values).ok());
        let mut conditions = instances.map(|(legitimate, at_values)| legitimate.and(&at_values(&self.hypotheses)));
        Ok(conditions.any(|met| search.prove_patiently(&Goal::new(Vec::new(), &met.holds()), meter).is_some()))
    }
}
