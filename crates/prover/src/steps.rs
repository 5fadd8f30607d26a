//! The lines of a user's proof. Each one that is proved becomes a hypothesis of what follows, by the rule `have`.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use kernel::formula::{Meter, Term};
use kernel::rules::is_open;
use kernel::{Goal, Proof, Rule};
use rustc_hash::FxHashMap;

use super::search::{Effort, Search};
use super::{DEFAULT_BUDGET, Hints, Options};

#[derive(Clone, Debug, Default)]
pub struct Steps {
    /// Conditions to prove in order before the claim. One that is not proved is passed over.
    pub lines: Vec<Term>,
    /// The same for each lemma, by its name.
    pub of_lemmas: BTreeMap<String, Vec<Term>>,
    /// The other hints of each lemma.
    pub hints: BTreeMap<String, Hints>,
    memory: Option<Arc<Memory>>,
}

/// What the decisions on the lines of one proof leave for those after them.
#[derive(Debug, Default)]
struct Memory {
    /// By the statement's own hypotheses and the claim.
    proofs: Mutex<FxHashMap<(Vec<Term>, Term), Proof>>,
    lemmas: Mutex<BTreeMap<String, Proof>>,
    spent: AtomicU64,
}

impl Memory {
    fn proofs(&self) -> MutexGuard<'_, FxHashMap<(Vec<Term>, Term), Proof>> {
        self.proofs.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Adds the steps of a decision to [`Steps::spent`], however it ends.
pub(crate) struct Bill<'a>(&'a Memory, &'a Meter);

impl Drop for Bill<'_> {
    fn drop(&mut self) {
        self.0.spent.fetch_add(self.1.spent(), Relaxed);
    }
}

impl Steps {
    /// Makes the decisions that get these steps, or copies of them, share their proofs. They must run one at a time,
    /// or their results would depend on timing.
    pub fn remember(&mut self) {
        self.memory = Some(Arc::default());
    }

    /// The work of those decisions so far.
    pub fn spent(&self) -> u64 {
        self.memory.as_ref().map_or(0, |memory| memory.spent.load(Relaxed))
    }

    pub(crate) fn bill<'a>(&'a self, meter: &'a Meter) -> Option<Bill<'a>> {
        self.memory.as_deref().map(|memory| Bill(memory, meter))
    }

    /// Leaves the proof of a lemma for later decisions.
    pub(crate) fn keep(&self, lemma: &str, proof: &Proof) {
        if let Some(memory) = &self.memory {
            memory.lemmas.lock().unwrap_or_else(PoisonError::into_inner).insert(lemma.into(), proof.clone());
        }
    }

    pub(crate) fn recall(&self, lemma: &str) -> Option<Proof> {
        self.memory.as_ref()?.lemmas.lock().unwrap_or_else(PoisonError::into_inner).get(lemma).cloned()
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Term> {
        self.lines.iter().chain(self.of_lemmas.values().flatten())
    }

    pub(crate) fn of_lemma(&self, name: &str) -> &[Term] {
        self.of_lemmas.get(name).map_or(&[], Vec::as_slice)
    }
}

impl Search<'_> {
    /// Proves a goal of the statement after those of the lines that can be proved.
    pub fn prove_after(
        &mut self,
        lines: &[Term],
        goal: &Goal,
        options: &Options,
        effort: Effort,
        meter: &Meter,
    ) -> Option<Proof> {
        let (given, lines) = (goal.hypotheses(), if is_open(goal) { lines } else { &[] });
        let (mut proof, mut rest) = (Vec::new(), goal.clone());
        for (index, line) in lines.iter().enumerate() {
            let have = Rule::Have(line.clone());
            let Some(mut subgoals) = self.step(&rest, &have, meter) else { continue };
            let after = subgoals.pop()?;
            let share = meter.remaining() / (2 * (lines.len() - index) as u64);
            // A line that simplifies to `true` has no subgoal of its own.
            let own = subgoals.pop().map_or(Some(Vec::new()), |own| {
                meter.within(share, |meter| self.prove_once(&own, given, options, effort, meter))
            });
            if let Some(own) = own {
                proof.push(have);
                proof.extend(own);
                rest = after;
            }
        }
        if !lines.is_empty() {
            // These would pass for parts of the claim.
            self.settled.clear();
        }
        proof.extend(self.prove_once(&rest, given, options, effort, meter)?);
        Some(proof)
    }

    /// Searches only if no earlier decision has left a proof. The goal's hypotheses are those `given`, and then lines.
    fn prove_once(
        &mut self,
        goal: &Goal,
        given: &[Term],
        options: &Options,
        effort: Effort,
        meter: &Meter,
    ) -> Option<Proof> {
        let Some(memory) = &options.steps.memory else { return self.prove_under_lines(goal, given, effort, meter) };
        let key = (given.to_vec(), goal.claim().clone());
        let earlier = memory.proofs().get(&key).cloned();
        // It may rest on other evidence or lemmas than there are now. Checking that is no search, so it is not charged.
        let replay = Meter::new(options.budget.unwrap_or(0).max(DEFAULT_BUDGET), options.deadline);
        if let Some(proof) = earlier.filter(|proof| self.is_closed_by(goal, proof, &replay)) {
            return Some(proof);
        }
        let proof = self.prove_under_lines(goal, given, effort, meter)?;
        memory.proofs().insert(key, proof.clone());
        Some(proof)
    }

    /// More hypotheses can lead the search astray, so it also tries without the lines.
    fn prove_under_lines(&mut self, goal: &Goal, given: &[Term], effort: Effort, meter: &Meter) -> Option<Proof> {
        let lines = Vec::from_iter(given.len()..goal.hypotheses().len());
        if lines.is_empty() {
            return self.prove_statement(goal, effort, meter);
        }
        meter.within(meter.remaining() / 2, |meter| self.prove_statement(goal, effort, meter)).or_else(|| {
            self.settled.clear();
            self.by_then(goal, Rule::Forget(lines), effort, meter, |search, bare| {
                search.prove_statement(bare, effort, meter)
            })
        })
    }

    fn is_closed_by(&self, goal: &Goal, proof: &[Rule], meter: &Meter) -> bool {
        let mut goals = Vec::from_iter(is_open(goal).then(|| goal.clone()));
        for rule in proof {
            let Some(subgoals) = goals.pop().and_then(|goal| self.step(&goal, rule, meter)) else { return false };
            goals.extend(subgoals.into_iter().rev());
        }
        goals.is_empty()
    }
}
