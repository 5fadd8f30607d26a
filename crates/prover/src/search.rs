//! The proof search: what it remembers, and the order in which it tries strategies on a goal.

use std::collections::BTreeSet;
use std::sync::Arc;

use kernel::formula::evaluate::truth_of;
use kernel::formula::{Fold, Meter, Op, Term};
use kernel::rules::{Replay, is_open};
use kernel::{Goal, Problem, Proof, Rule};
use rustc_hash::FxHashMap;

use super::bisection::{Cause, Impasse, bisect};
use super::general;
use super::hints::Hints;
use super::samples::Samples;
use super::strategies::{self, Task};
use super::trace::Trace;

/// How hard to try. Each level has its own budget, and allows deeper proofs and larger trees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Effort {
    pub level: usize,
    /// How many more speculative steps may be nested.
    pub depth: u32,
}

impl Effort {
    pub const LEVELS: usize = 3;

    pub fn at(level: usize) -> Effort {
        Effort { level, depth: [7, 12, 18][level] }
    }

    pub fn deeper(self) -> Option<Effort> {
        Some(Effort { depth: self.depth.checked_sub(1)?, ..self })
    }

    /// The steps for a whole proof at this level, unless the check's own budget is less.
    pub fn steps(self) -> u64 {
        [20_000_000, 200_000_000, u64::MAX][self.level]
    }

    pub fn boxes(self) -> usize {
        [4_000, 60_000, 20_000_000][self.level]
    }
}

/// The outcome of an attempt after which nothing else is worth trying.
pub enum Final {
    Proved(Proof),
    Failed,
}

impl Final {
    pub fn proof(self) -> Option<Proof> {
        match self {
            Final::Proved(proof) => Some(proof),
            Final::Failed => None,
        }
    }
}

impl From<Option<Proof>> for Final {
    fn from(proof: Option<Proof>) -> Final {
        proof.map_or(Final::Failed, Final::Proved)
    }
}

pub struct Search<'p> {
    pub problem: &'p Problem,
    /// Whether the statement has vectors, matrices, sequences, quantifiers or limits.
    pub is_general: bool,
    /// Whether it has functions on a domain.
    pub has_domain: bool,
    /// The lemmas that have been proved.
    pub lemmas: BTreeSet<String>,
    pub hints: Hints,
    /// Points where a subgoal was false or stuck. They are good starts for the witness search.
    pub suspects: Vec<Vec<(Term, f64)>>,
    /// The values that the steps above the current goal have given to variables.
    pub assigned: Vec<(Term, f64)>,
    /// The last bisection that failed on a goal as it was stated, and that goal.
    pub impasse: Option<(Term, Impasse)>,
    /// The parts of the statement that were proved in the last attempt, and the first that was not.
    pub settled: Vec<String>,
    pub unproved: Option<Goal>,
    /// Whether the current goal is part of an induction, and whether lemmas have been instantiated for it.
    pub inducting: bool,
    pub citing: bool,
    pub context: general::Context,
    /// The variables that stand for a point where a negated `all` fails.
    pub chosen: Vec<(Term, Term)>,
    /// Conditions that would have helped, and were not proved at this level.
    pub tried: Vec<Term>,
    /// The last goal that a linear program showed not to follow from the instances that it has.
    pub underdetermined: Option<Goal>,
    pub regions: general::Regions,
    /// The weights from which `find` took the value that is to be proved.
    pub estimate: Option<general::estimation::Estimate>,
    /// For a claim `a*norm(x) <= c*norm(y)` that is being squared: `a`, `x`, `c` and `y`.
    pub roots: Option<(Term, Term, Term, Term)>,
    pub trace: Option<Arc<Trace>>,
    /// The level under which the trace files what is tried.
    pub level: usize,
    /// The steps of the finished runs inside the current one.
    pub inner_steps: u64,
    /// Goals that failed with budget to spare, and those being worked on.
    failed: FxHashMap<(Vec<Term>, general::Mode), Effort>,
    proved: FxHashMap<Vec<Term>, Proof>,
    names: usize,
}

fn key(goal: &Goal) -> Vec<Term> {
    [goal.claim()]
        .into_iter()
        .chain(goal.hypotheses())
        .chain([&Term::zero()])
        .chain(goal.background())
        .cloned()
        .collect()
}

impl<'p> Search<'p> {
    pub fn new(problem: &'p Problem) -> Self {
        let claim = problem.claim();
        Search {
            problem,
            is_general: claim.hypotheses.iter().chain([&claim.conclusion]).any(Term::is_general)
                || claim.variables.iter().any(|variable| !variable.term.is_number()),
            has_domain: general::domains::has_domain(claim),
            lemmas: BTreeSet::new(),
            hints: Hints::default(),
            suspects: Vec::new(),
            assigned: Vec::new(),
            impasse: None,
            settled: Vec::new(),
            unproved: None,
            inducting: false,
            citing: false,
            context: general::Context::default(),
            chosen: Vec::new(),
            tried: Vec::new(),
            underdetermined: None,
            regions: general::Regions::default(),
            estimate: None,
            roots: None,
            trace: None,
            level: 0,
            inner_steps: 0,
            failed: FxHashMap::default(),
            proved: FxHashMap::default(),
            names: 0,
        }
    }

    /// Called when the facts about objects change.
    pub fn forget(&mut self) {
        self.tried.clear();
        self.failed.clear();
        self.proved.clear();
    }

    /// A variable that no statement can declare.
    pub fn new_variable(&mut self, integer: bool) -> Term {
        self.names += 1;
        Term::variable(&format!("v.{}", self.names), integer)
    }

    /// The subgoals of a step, if the kernel accepts it.
    pub fn step(&self, goal: &Goal, rule: &Rule, meter: &Meter) -> Option<Vec<Goal>> {
        let mut replay = Replay::new(self.problem, meter);
        self.lemmas.iter().for_each(|name| replay.admit_lemma(name));
        replay.apply(goal, rule).ok()
    }

    /// Applies a rule and proves its subgoals.
    pub fn by(&mut self, goal: &Goal, rule: Rule, effort: Effort, meter: &Meter) -> Option<Proof> {
        self.by_then(goal, rule, effort, meter, |search, last| search.prove(last, effort, meter))
    }

    /// Applies a rule, proves its side conditions, and leaves the last subgoal to `rest`.
    pub fn by_then(
        &mut self,
        goal: &Goal,
        rule: Rule,
        effort: Effort,
        meter: &Meter,
        rest: impl FnOnce(&mut Self, &Goal) -> Option<Proof>,
    ) -> Option<Proof> {
        let subgoals = self.step(goal, &rule, meter)?;
        let Some((last, sides)) = subgoals.split_last() else { return Some(vec![rule]) };
        let mut proof = vec![rule];
        for side in sides {
            proof.extend(self.prove(side, effort, meter)?);
        }
        proof.extend(rest(self, last)?);
        Some(proof)
    }

    /// Proves a goal of the statement itself, with the user's invariants if there are any.
    pub fn prove_statement(&mut self, goal: &Goal, effort: Effort, meter: &Meter) -> Option<Proof> {
        let is_general = goal.is_general() || self.hints.invariants.iter().any(Term::is_general);
        let is_definedness = |known: &Term| known.defined() == *goal.claim();
        let with_invariants = meter.within(meter.remaining() / 2, |meter| match is_general {
            true if self.hints.invariants.is_empty() || self.problem.claim().hypotheses.iter().any(is_definedness) => {
                None
            }
            true => general::with_invariants(self, goal, effort, meter),
            false => strategies::with_invariants(self, goal, effort, meter),
        });
        with_invariants.or_else(|| {
            self.unproved = Some(goal.clone());
            self.prove(goal, effort, meter)
        })
    }

    /// Tries every level in turn.
    pub fn prove_patiently(&mut self, goal: &Goal, meter: &Meter) -> Option<Proof> {
        (0..Effort::LEVELS).map(Effort::at).find_map(|effort| {
            meter.within(effort.steps().min(meter.remaining() / 2), |meter| self.prove(goal, effort, meter))
        })
    }

    pub fn prove(&mut self, goal: &Goal, effort: Effort, meter: &Meter) -> Option<Proof> {
        if !is_open(goal) {
            return Some(Vec::new());
        }
        let key = (key(goal), if goal.is_general() { self.context.mode() } else { general::Mode::default() });
        if let Some(proof) = self.proved.get(&key.0) {
            return Some(proof.clone());
        }
        if meter.is_exhausted() || self.failed.get(&key).is_some_and(|tried| *tried >= effort) {
            return None;
        }
        self.failed.insert(key.clone(), Effort { level: usize::MAX, depth: 0 });
        let start = meter.spent();
        let proof = self.attempt(goal, effort, meter);

        self.failed.remove(&key);
        match &proof {
            Some(proof) if proof.len() < 64 => drop(self.proved.insert(key.0, proof.clone())),
            None if meter.spent() - start < meter.remaining() => drop(self.failed.insert(key, effort)),
            _ => {}
        }
        proof
    }

    fn attempt(&mut self, goal: &Goal, effort: Effort, meter: &Meter) -> Option<Proof> {
        let claim = goal.claim();
        if goal.is_general() {
            return general::prove(self, goal, effort, meter);
        } else if claim.is_constant() {
            let span = self.begin("evaluation", meter);
            let outcome = self.evaluate(goal, effort, meter);
            self.end(span, matches!(outcome, Some(Final::Proved(_))), meter);
            match outcome {
                Some(Final::Proved(proof)) => return Some(proof),
                Some(Final::Failed) if goal.hypotheses().is_empty() => return None,
                _ => {}
            }
        }
        match claim.op() {
            Op::Holds | Op::And => return strategies::conjunction(self, goal, effort, meter),
            Op::Fold(Fold::ForAll | Fold::Throughout, _) => {
                let variable = self.new_variable(matches!(claim.op(), Op::Fold(Fold::ForAll, _)));
                return self.by(goal, Rule::Introduce(variable), effort, meter);
            }
            _ => {}
        }
        if let Some(outcome) = self.quick(goal, meter) {
            return outcome.proof();
        }
        let samples = self.traced("sampling a goal", meter, |_| Samples::new(goal, meter).ok())?;
        if let Some(point) = &samples.failure {
            self.suspect(&samples.space.variables, point);
            return None;
        }
        strategies::attack(&mut Task { search: self, goal, samples: &samples, effort }, meter)
    }

    /// `Final::Failed` if the claim, which has no variables, is false.
    fn evaluate(&mut self, goal: &Goal, effort: Effort, meter: &Meter) -> Option<Final> {
        for bits in [64, 256, 1024, 4096, 16384].into_iter().take(3 + effort.level) {
            match truth_of(
                &meter
                    .within(meter.remaining() / 2, |meter| goal.claim().value(bits, goal.environment(), meter))
                    .ok()?,
            ) {
                Some(truth) => return Some(truth.then(|| vec![Rule::Evaluate { bits }]).into()),
                // An identity is cheaper to see than to enclose again.
                None if bits == 256 && self.step(goal, &Rule::Evident, meter).is_some() => {
                    return Some(Final::Proved(vec![Rule::Evident]));
                }
                None => {}
            }
        }
        None
    }

    /// The cheapest attempts. `Final::Failed` if they show the goal false.
    fn quick(&mut self, goal: &Goal, meter: &Meter) -> Option<Final> {
        const BOXES: usize = 48;
        const STEPS: u64 = 3_000_000;
        if goal.is_contradictory(meter) == Ok(true) {
            return Some(Final::Proved(vec![Rule::Evident]));
        }
        let is_equation = *goal.claim().op() == Op::Compare(kernel::number::Signs::ZERO);
        if !is_equation && !super::patterns::has_loops([goal.claim()]) {
            match meter.within(STEPS, |meter| self.bisection(goal, BOXES, meter)) {
                Ok(proof) => return Some(Final::Proved(proof)),
                Err(Cause::False) if goal.hypotheses().iter().all(super::patterns::is_plain_bound) => {
                    return Some(Final::Failed);
                }
                Err(_) => {}
            }
        }
        meter
            .within(STEPS.max(meter.remaining() / 16), |meter| {
                self.traced("algebra", meter, |search| search.step(goal, &Rule::Evident, meter))
            })
            .map(|_| Final::Proved(vec![Rule::Evident]))
    }

    /// `Cause::False` means a point well inside the ranges, since the box itself may be a little larger.
    pub fn bisection(&mut self, goal: &Goal, boxes: usize, meter: &Meter) -> Result<Proof, Cause> {
        let span = self.begin("bisection", meter);
        let outcome = bisect(goal, boxes, meter);
        self.end(span, matches!(outcome, Ok(Ok(_))), meter);
        let impasse = match outcome {
            Ok(Ok(rule)) => return Ok(vec![rule]),
            Ok(Err(impasse)) => impasse,
            Err(_) => return Err(Cause::Budget),
        };
        let inside = |(x, value): (&Term, &f64)| {
            let exact = kernel::number::Rational::try_from(*value).map(kernel::formula::algebra::Range::point);
            goal.range(x, meter).ok().zip(exact.ok()).is_some_and(|(range, point)| range.intersection(&point).is_some())
        };
        let cause = match impasse.cause {
            Cause::False if !impasse.variables.iter().zip(&impasse.point).all(inside) => Cause::Stuck,
            cause => cause,
        };
        if cause == Cause::False || boxes > 1000 {
            self.suspect(&impasse.variables, &impasse.point);
            self.impasse = Some((goal.claim().clone(), impasse));
        }
        Err(cause)
    }

    fn suspect(&mut self, variables: &[Term], point: &[f64]) {
        const KEPT: usize = 6;
        let suspect: Vec<_> =
            variables.iter().cloned().zip(point.iter().copied()).chain(self.assigned.iter().cloned()).collect();
        if !self.suspects.contains(&suspect) {
            self.suspects.truncate(KEPT - 1);
            self.suspects.push(suspect);
        }
    }
}
