//! `cite`: which known theorems may be taken on trust, and the search that does so.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use kernel::{Conclusion, Statement};
use prover::evidence::EvidenceSource;
use prover::{Options, Outcome};
use verify::is_late;

use super::claim::Claim;
use super::job::{Job, options_of};
use super::sharing::SharedSearch;
use super::statement::parse;
use super::steps;
use super::timer::TIME_RAN_OUT;
use crate::outcome::{CheckResult, Failure};
use crate::spec::{Check, Located, Location, Verdict};

/// The part of the budget and of the time for a first search that takes nothing on trust.
const FIRST_PART: u32 = 16;

/// What the search makes of each cited lemma, so that its users and their cells ask once. The place of its claim
/// stands for its budget and hints.
pub(crate) type Findings = Arc<Mutex<HashMap<(Location, Statement), Finding>>>;

#[derive(Clone, Copy)]
pub(crate) enum Finding {
    Holds,
    Fails(Verdict),
    Open,
}

fn part_of(deadline: Option<Instant>, parts: u32) -> Option<Instant> {
    let now = Instant::now();
    deadline.map(|end| now + end.saturating_duration_since(now) / parts)
}

impl Job<'_> {
    /// The cited lemmas that the search leaves open. One that it proves gets a proof like any lemma, and one that it
    /// shows wrong is not used.
    pub(super) fn trusted_lemmas(
        &self,
        located: &Located,
        deadline: Option<Instant>,
        result: &mut CheckResult,
    ) -> Result<Vec<String>, Failure> {
        let lemmas = self.spec.lemmas(self.check)?.into_iter().enumerate();
        let cited = Vec::from_iter(lemmas.filter(|(_, lemma)| lemma.check.cite.is_some()));
        let (end, mut trusted) = (part_of(deadline, 2), Vec::new());
        for (done, (index, lemma)) in cited.iter().enumerate() {
            let deadline = part_of(end, (cited.len() - done) as u32);
            match self.examine(lemma.check, &located.lemma(*index), located, deadline)? {
                Finding::Holds => {}
                Finding::Fails(verdict) => {
                    result.warnings.push(format!("the cited lemma `{}` is {verdict}, so it is not used", lemma.name));
                }
                Finding::Open => trusted.push(lemma.name.into()),
            }
        }
        Ok(trusted)
    }

    /// Searches a lemma of the statement `whole` as its own check does, with the same budget and hints.
    fn examine(
        &self,
        check: &Check,
        lemma: &Located,
        whole: &Located,
        deadline: Option<Instant>,
    ) -> Result<Finding, Failure> {
        let findings = || self.sharing.citations.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (check.claim.location().clone(), lemma.statement.clone());
        if let Some(finding) = findings().get(&key) {
            return Ok(*finding);
        }
        let (problem, mut options) = (parse(lemma)?, options_of(check, deadline));
        let lines = steps::statements(check, lemma)?.into_iter();
        options.steps = steps::of_lemmas(self.spec, self.check, whole)?;
        options.steps.lines = lines.map(|(_, line)| line.claim().conclusion.clone()).collect();
        options.steps.of_lemmas.retain(|name, _| problem.lemmas().iter().any(|(own, _)| own == name));
        // A finding only withholds trust, so the kernel need not confirm it.
        let finding =
            match (Claim { check, located: lemma, problem: &problem }).search(&options, &SharedSearch::default())? {
                Outcome::Argued { argument } => match argument.shows {
                    Conclusion::Counterexample(_) => Finding::Fails(Verdict::Refuted),
                    Conclusion::UndefinedAt(_) => Finding::Fails(Verdict::Undefined),
                    _ => Finding::Holds,
                },
                Outcome::Undecided(_) if is_late(deadline) => return Ok(Finding::Open),
                Outcome::Undecided(_) => Finding::Open,
            };
        findings().insert(key, finding);
        Ok(finding)
    }
}

impl Claim<'_> {
    /// Takes lemmas on trust only if a short search fails without them, and only to show that the claim is true.
    pub(super) fn search_citing(self, options: &Options, evidence: &dyn EvidenceSource) -> Result<Outcome, Failure> {
        let budget = options.budget.unwrap_or_else(|| prover::default_budget(self.problem));
        let (first, deadline) = (budget / u64::from(FIRST_PART), part_of(options.deadline, FIRST_PART));
        let without = Options { cited: Vec::new(), ..options.clone() };
        let found = self.search_once(&Options { budget: Some(first), deadline, ..without.clone() }, evidence)?;
        if matches!(found, Outcome::Argued { .. }) {
            return Ok(found);
        }
        match self.search_once(&Options { budget: Some(budget - first), ..options.clone() }, evidence)? {
            Outcome::Argued { argument }
                if argument.shows != Conclusion::Truth
                    && !self.problem.statement().trusted_by(&argument).is_empty() =>
            {
                self.search_once(&without, evidence)
            }
            found => Ok(found),
        }
    }
}

impl CheckResult {
    /// Takes a check with `cite` on trust if the search left it open. A shortfall is not hidden in this way.
    pub(super) fn take_on_trust(&mut self) {
        if self.cite.is_none() || self.verdict != Verdict::Undecided || !self.shortfalls.is_empty() {
            return;
        }
        self.verdict = Verdict::Cited;
        if self.undecided.take().is_some_and(|undecided| undecided.reason.contains(TIME_RAN_OUT)) {
            self.warnings.push(format!("{TIME_RAN_OUT} before the search was finished"));
        }
    }
}
