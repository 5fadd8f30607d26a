//! Alternates between the search for a witness and the search for a proof, on growing budgets.

use std::collections::BTreeMap;

use kernel::formula::{Meter, Term};
use kernel::{Argument, Conclusion, Goal, Problem, Proof, Rule};

use super::evidence::{EvidenceSource, NoEvidenceFound};
use super::general::asymptotics::paths;
use super::general::estimation;
use super::general::models::Model;
use super::hints::Hints;
use super::objects::{ObjectFacts, requests};
use super::pieces::too_large_to_count;
use super::search::{Effort, Search};
use super::{BadInput, Options, Outcome, constant, default_budget};

/// Objects are refined at most this often.
const MAX_REFINEMENTS: u32 = 8;

/// The steps of the first attempts at a general statement.
const FIRST_LOOK: u64 = 600_000;
const BRIEF_PROOF: u64 = 12_000_000;
const CLOSER_LOOK: u64 = 16_000_000;
const WITNESS_RESERVE: u64 = 12_000_000;

/// One problem being decided.
pub struct Decision<'p> {
    pub search: Search<'p>,
    pub options: &'p Options,
    pub object_facts: ObjectFacts,
    pub lemma_proofs: BTreeMap<String, Proof>,
    /// Whether a point has been seen that meets the hypotheses.
    pub inhabited: bool,
    /// Where the claim came closest to failing, and its relative margin there.
    pub closest: Option<(Vec<f64>, f64)>,
    pub remarks: Vec<String>,
    /// For a general statement, the shape in which a witness is being sought.
    pub model: Option<Model>,
    /// What the search in that model may take. The proof that it has found a witness may take more.
    pub model_steps: u64,
    /// The part of the budget that is kept for simplifying a witness and proving it one.
    pub reserve: u64,
    /// Whether only the smallest models are looked at.
    pub is_glancing: bool,
}

/// Looks for an argument that the kernel will accept.
pub fn decide(problem: &Problem, options: &Options, source: &dyn EvidenceSource) -> Result<Outcome, BadInput> {
    let meter = Meter::new(options.budget.unwrap_or_else(|| default_budget(problem)), options.deadline);
    let _bill = options.steps.bill(&meter);
    let mut decision = Decision::new(problem, options)?;
    let claim = problem.claim();
    let lemmas = problem.lemmas().iter().flat_map(|(_, lemma)| lemma.hypotheses.iter().chain([&lemma.conclusion]));
    let lemmas = lemmas.chain(options.steps.all());
    let everything = Goal::new(
        claim.hypotheses.clone(),
        &Term::all([claim.conclusion.holds()].into_iter().chain(lemmas.map(Term::holds))),
    );

    let mut refinements = if requests(&everything, &meter).is_empty() { MAX_REFINEMENTS } else { 0 };
    let (mut level, mut obstacle) = (0, None);
    while level < Effort::LEVELS && !meter.is_exhausted() {
        decision.search.level = level;
        if refinements < MAX_REFINEMENTS {
            let span = decision.search.begin("enclosing objects", &meter);
            let gathered = ObjectFacts::gather(&mut decision.search, &everything, source, refinements, &meter);
            decision.search.end(span, gathered.is_ok(), &meter);
            match gathered {
                Ok(object_facts) => (decision.object_facts, refinements) = (object_facts, refinements + 1),
                Err(NoEvidenceFound::BadInput(error)) => return Err(BadInput::Statement(error)),
                Err(NoEvidenceFound::Unsupported(reason)) => (obstacle, refinements) = (Some(reason), MAX_REFINEMENTS),
            }
            decision.search.forget();
        }
        if level + 1 == Effort::LEVELS
            && let Some(reason) = too_large_to_count(everything.claim(), &meter)
        {
            return Ok(Outcome::Undecided(decision.explain(Some(reason), &meter)));
        }
        if let Some(argument) = decision.round(Effort::at(level), &meter) {
            return Ok(Outcome::Argued { argument });
        }
        level += usize::from(refinements == MAX_REFINEMENTS);
    }
    Ok(Outcome::Undecided(decision.explain(obstacle, &meter)))
}

impl<'p> Decision<'p> {
    fn new(problem: &'p Problem, options: &'p Options) -> Result<Self, BadInput> {
        let mut search = Search::new(problem);
        search.trace = options.trace.clone();
        search.hints = Hints::read(problem, options)?;
        Ok(Decision {
            search,
            options,
            object_facts: ObjectFacts::default(),
            lemma_proofs: BTreeMap::new(),
            inhabited: problem.claim().hypotheses.is_empty(),
            closest: None,
            remarks: Vec::new(),
            model: None,
            model_steps: 0,
            reserve: 0,
            is_glancing: false,
        })
    }

    fn round(&mut self, effort: Effort, meter: &Meter) -> Option<Argument> {
        // The last level keeps some of the budget for a final look at the points where the proof stuck.
        let steps = if self.search.is_general { effort.steps().saturating_mul(2) } else { effort.steps() };
        let share = |meter: &Meter| steps.min(meter.remaining() - meter.remaining() / 16);
        self.prove_lemmas(effort, share(meter) / 2, meter);
        if self.search.problem.sought().is_some() {
            if self.search.is_general
                && effort.level == 0
                && let Some(argument) = self.estimating(meter, |decision, meter| {
                    estimation::bracket(decision, constant::tolerance(decision.options), Effort::at(1), meter)
                })
            {
                return Some(argument);
            }
            return meter
                .within(share(meter).saturating_mul(4), |meter| {
                    let span = self.search.begin("bracketing the constant", meter);
                    let argument = constant::bracket(self, effort, meter);
                    self.search.end(span, argument.is_some(), meter);
                    argument
                })
                .or_else(|| {
                    meter.within(share(meter) / 2, |meter| paths::against_every_constant(self, effort, meter))
                });
        }
        let (samples, descents) = [(8, 0), (1000, 8), (20_000, 40)][effort.level];
        if self.search.is_general {
            return self.general_round(samples, descents, effort, meter);
        } else if let Some(argument) =
            meter.within(share(meter) / 4, |meter| self.refute(samples, descents, effort, meter))
        {
            return Some(argument);
        }
        if !self.inhabited
            && let Some(argument) =
                meter.within(share(meter) / 4, |meter| self.argue(Conclusion::Vacuity, effort, meter))
        {
            return Some(argument);
        }
        if let Some(argument) = meter.within(share(meter), |meter| self.argue(Conclusion::Truth, effort, meter)) {
            if self.inhabited {
                return Some(argument);
            }
            let harder = Effort::at(1);
            meter.within(harder.steps() / 4, |meter| self.refute(1000, 0, harder, meter));
            let vacuous = (!self.inhabited)
                .then(|| meter.within(harder.steps(), |meter| self.argue(Conclusion::Vacuity, harder, meter)));
            return vacuous.flatten().or(Some(argument));
        }
        meter.within(effort.steps() / 4, |meter| self.refute(64, 2, effort, meter))
    }

    /// Models cost more to search than most general proofs, so the first look for a witness is brief.
    fn general_round(&mut self, samples: usize, descents: usize, effort: Effort, meter: &Meter) -> Option<Argument> {
        let look = |decision: &mut Self, steps: u64, samples, descents| {
            decision.is_glancing = steps == FIRST_LOOK && effort.level == 0;
            decision.reserve = WITNESS_RESERVE.min(meter.remaining().saturating_sub(steps));
            meter.within(steps + decision.reserve, |meter| decision.refute(samples, descents, effort, meter))
        };
        let argue =
            |decision: &mut Self, steps, shows| meter.within(steps, |meter| decision.argue(shows, effort, meter));
        if effort.level == 0 {
            let brief = BRIEF_PROOF * (1 + self.options.steps.lines.len() as u64);
            return look(self, FIRST_LOOK, samples, descents)
                .or_else(|| argue(self, brief, Conclusion::Truth))
                .or_else(|| {
                    self.estimating(meter, |decision, meter| estimation::refute(decision, Effort::at(1), meter))
                })
                .or_else(|| meter.within(CLOSER_LOOK, |meter| self.refute_at_simple_points(effort, meter)))
                .or_else(|| look(self, CLOSER_LOOK, 64, 2));
        }
        argue(self, meter.remaining() / 2, Conclusion::Truth)
            .or_else(|| meter.within(meter.remaining() / 2, |meter| self.refute_at_simple_points(effort, meter)))
            .or_else(|| look(self, meter.remaining() / 3 * 2, samples, descents))
            .or_else(|| (!self.inhabited).then(|| argue(self, meter.remaining() / 4, Conclusion::Vacuity))?)
    }

    fn estimating(
        &mut self,
        meter: &Meter,
        work: impl FnOnce(&mut Self, &Meter) -> Option<Argument>,
    ) -> Option<Argument> {
        meter.within(meter.remaining() / 4 * 3, |meter| {
            let span = self.search.begin("performance estimation", meter);
            let argument = work(self, meter);
            self.search.end(span, argument.is_some(), meter);
            argument
        })
    }

    /// A lemma about numbers shares the steps of the round. A general one gets what it would as a check of its own.
    fn prove_lemmas(&mut self, effort: Effort, shared: u64, meter: &Meter) {
        let (problem, steps) = (self.search.problem, &self.options.steps);
        let (hints, start) = (std::mem::take(&mut self.search.hints), meter.spent());
        // A proof about objects rests on evidence, which the next round refines.
        let is_lasting = problem.statement().objects.is_empty();
        for (at, (name, lemma)) in problem.lemmas().iter().enumerate() {
            if is_lasting && let Some(proof) = self.lemma_proofs.get(name).cloned().or_else(|| steps.recall(name)) {
                self.lemma_proofs.insert(name.clone(), proof);
                continue;
            }
            self.search.hints = steps.hints.get(name).cloned().unwrap_or_default();
            self.admit_lemmas(at, steps.hints.contains_key(name));
            self.search.forget();
            let (trusted, lines) = (self.options.cited.contains(name).then(Vec::new), steps.of_lemma(name));
            let share = match (self.search.is_general, effort.level) {
                (false, _) => shared.saturating_sub(meter.spent() - start),
                (true, 0) => (BRIEF_PROOF * (1 + lines.len() as u64)).min(meter.remaining() / 2),
                (true, _) => meter.remaining() / 3,
            };
            let search = |meter: &Meter| self.prove_all(Problem::lemma_goals(lemma), lines, effort, meter);
            if let Some(proof) = trusted.or_else(|| meter.within(share, search)) {
                if is_lasting && self.options.cited.is_empty() {
                    steps.keep(name, &proof);
                }
                self.lemma_proofs.insert(name.clone(), proof);
            }
        }
        self.search.hints = hints;
        self.admit_lemmas(problem.lemmas().len(), !self.options.uses.is_empty());
    }

    /// Lets the search use those of the first lemmas that are proved. An instance of a general lemma is dear, so only
    /// those that the hints name are tried, if the hints are complete.
    fn admit_lemmas(&mut self, count: usize, has_hints: bool) {
        let earlier = Vec::from_iter(self.search.problem.lemmas()[..count].iter().map(|(name, _)| name));
        let named = Vec::from_iter(self.search.hints.values.iter().map(|(name, _)| name));
        let is_narrow = self.search.is_general && has_hints && named.iter().all(|name| earlier.contains(name));
        let is_usable = |name: &&String| self.lemma_proofs.contains_key(*name) && (!is_narrow || named.contains(name));
        self.search.lemmas = earlier.iter().copied().filter(is_usable).cloned().collect();
    }

    /// The lines lead up to the last goal.
    fn prove_all(&mut self, goals: Vec<Goal>, lines: &[Term], effort: Effort, meter: &Meter) -> Option<Proof> {
        let (mut proof, mut left) = (Vec::new(), goals.len());
        for goal in goals.into_iter().map(|goal| goal.with_facts(&self.object_facts.known_facts)) {
            left -= 1;
            let lines = if left == 0 { lines } else { &[] };
            proof.extend(self.search.prove_after(lines, &goal, self.options, effort, meter)?);
        }
        Some(proof)
    }

    /// Proves the goals of a conclusion.
    pub fn argue(&mut self, shows: Conclusion, effort: Effort, meter: &Meter) -> Option<Argument> {
        let earlier = (std::mem::take(&mut self.search.settled), self.search.unproved.take());
        let lines = if shows == Conclusion::Truth { &self.options.steps.lines[..] } else { &[] };
        let proof = self.prove_all(self.search.problem.goals(&shows).ok()?, lines, effort, meter);
        // Where the check of a mere guess at a witness stuck is of no use to the user.
        if self.model.is_some() && !matches!(shows, Conclusion::Bracket { .. }) {
            (self.search.settled, self.search.unproved) = earlier;
        }
        let proof = proof?;
        let mut lemmas: BTreeMap<String, Proof> = BTreeMap::new();
        for (name, _) in self.search.problem.lemmas().iter().rev() {
            let cited = lemmas
                .values()
                .flatten()
                .chain(&proof)
                .any(|rule| matches!(rule, Rule::Lemma { name: cited, .. } if cited == name));
            lemmas.extend(self.lemma_proofs.get(name).filter(|_| cited).map(|proof| (name.clone(), proof.clone())));
        }
        let objects = match &shows {
            Conclusion::Counterexample(point) | Conclusion::UndefinedAt(point) if lemmas.is_empty() => {
                self.object_facts.at(&self.search, point, meter)
            }
            _ => self.object_facts.all_evidence.clone(),
        };
        lemmas.retain(|name, _| !self.options.cited.contains(name));
        Some(Argument { objects, lemmas, shows, proof })
    }
}
