//! One check in one cell: from its statement, through the search and the kernel, to its result and its certificate.

use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};
use std::time::Instant;

use kernel::number::{Abs, Rational};
use kernel::{Argument, Certificate, Problem, Source, Statement};
use objects::Certified;
use prover::{Evaluation, Options, Trace};
use verify::Unverified;

use super::checker::Checker;
use super::claim::{Claim, Decided, Judge};
use super::hash::sha256;
use super::sharing::{SharedSearch, Sharing};
use super::statement::parse;
use super::store::{self, CERTIFICATE, Slot, arrays, lemmas};
use super::timer::{self, Allowance, TIME_RAN_OUT};
use super::values::{SHOWN_DIGITS, described, evaluate, unknown_for_time, value_of};
use super::{map, models, sampling, steps};
use crate::outcome::{CheckResult, Failure, Step, Undecided};
use crate::spec::{Cell, Check, Expectation, InputError, Located, Spec, Text, Verdict};

pub(crate) struct Job<'a> {
    pub checker: &'a Checker,
    pub spec: &'a Arc<Spec>,
    pub check: &'a Check,
    pub cell: Cell,
    pub sharing: &'a Sharing,
    pub allowance: Allowance,
    /// Its result, but for the values under `show`, if a compiled sweep has found that.
    pub settled: Option<CheckResult>,
}

/// What is in a check's slot before the search.
enum Earlier {
    /// Nothing, or nothing that shows this statement.
    Stale,
    /// A certificate of this statement that there was no time to replay.
    Unchecked,
    Valid(Box<(Certificate, Certified<kernel::Verdict>)>),
}

impl Job<'_> {
    pub fn run(&self) -> Result<CheckResult, Failure> {
        let (start, deadline) = (Instant::now(), self.allowance.deadline());
        // The verdict comes first, and each value on its own, so that what is found in time is kept.
        let ((decided, verdict), (evaluated, values)) = (channel(), channel());
        let (refuted, wrong_steps) = channel();
        let trace = self.checker.is_tracing.then(Arc::<Trace>::default);
        let traced = trace.clone();
        let outcome = self.on_timer(move |job| {
            // Nobody listens to a job that is late.
            let _ = decided.send(job.settled.clone().map_or_else(|| job.decide(deadline, traced, &refuted), Ok)?);
            let show = |position, value| drop(evaluated.send((position, described(value, SHOWN_DIGITS).0)));
            let sharing = &job.sharing.for_show();
            Ok::<_, Failure>(evaluate(
                job.spec,
                Some(job.check),
                &job.cell,
                &job.check.show,
                SHOWN_DIGITS,
                sharing,
                show,
            )?)
        });
        outcome.transpose()?;
        let result = verdict.try_recv().unwrap_or_else(|_| self.late(wrong_steps.try_iter()));
        let mut shown =
            Vec::from_iter(self.check.show.iter().map(|formula| (formula.value.clone(), unknown_for_time())));
        values.try_iter().for_each(|(position, value)| shown[position].1 = value);
        let attempts = trace.map(|trace| trace.attempts()).unwrap_or_default();
        Ok(CheckResult { shown, attempts, seconds: (self.allowance.spent() + start.elapsed()).as_secs_f64(), ..result })
    }

    /// Gives nothing if the work takes longer than the job may.
    fn on_timer<T: Send + 'static>(&self, work: impl FnOnce(&Job) -> T + Send + 'static) -> Option<T> {
        if self.allowance.is_unlimited() {
            return Some(work(self));
        }
        let (checker, spec, check) = (self.checker.clone(), self.spec.clone(), self.check.clone());
        let (cell, sharing, settled) = (self.cell.clone(), self.sharing.clone(), self.settled.clone());
        let allowance = self.allowance;
        allowance.run(move || {
            work(&Job { checker: &checker, spec: &spec, check: &check, cell, sharing: &sharing, allowance, settled })
        })
    }

    /// The same, where being late is a failure.
    pub fn finish<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Job) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        self.on_timer(work).unwrap_or_else(|| Err(timer::out_of_time(format!("working on `{}`", self.check.name))))
    }

    /// The result of a job that was given up, with the wrong lines that it had found and their positions.
    fn late(&self, wrong_steps: impl Iterator<Item = (usize, Step)>) -> CheckResult {
        let expected = match &self.check.expect {
            Expectation::OneOf(verdicts) => verdicts.clone(),
            expect => [expect.verdicts(true), expect.verdicts(false)].concat(),
        };
        let (reason, advice) = (TIME_RAN_OUT.into(), vec!["raise `--timeout`".into()]);
        let open = |line: &Text| Step::new(line.value.clone(), self.labelled());
        let mut result = CheckResult {
            expected,
            undecided: Some(Undecided { reason, settled: Vec::new(), stuck: None, advice }),
            steps: self.check.steps.iter().map(open).collect(),
            ..self.labelled()
        };
        wrong_steps.for_each(|(index, step)| result.steps[index] = step);
        result.take_on_trust();
        result.hold_against_expected();
        result
    }

    fn decide(
        &self,
        deadline: Option<Instant>,
        trace: Option<Arc<Trace>>,
        refuted: &Sender<(usize, Step)>,
    ) -> Result<CheckResult, Failure> {
        let Job { spec, check, .. } = *self;
        let mut located = spec.statement(check, &self.cell)?;
        let measured =
            if spec.learned.is_empty() { Default::default() } else { models::measure(spec, &mut located.statement)? };
        let mut problem = parse(&located)?;
        let evidence = self.sharing.join(&mut problem);
        let mut result = CheckResult { expected: self.expected()?, ..self.labelled() };
        let (claim, options) = (
            Claim { check, located: &located, problem: &problem },
            Options { trace, ..self.options(&located, deadline)? },
        );
        let slot = self.slot(problem.statement());
        let may_cite = measured.is_empty() && problem.sought().is_none();
        let cited = if may_cite { self.trusted_lemmas(&located, deadline, &mut result)? } else { Vec::new() };
        // The lines are decided on every run, since the claim's certificate says nothing about a wrong one.
        let for_claim =
            self.decide_steps(claim, Options { cited, ..options.clone() }, slot.as_ref(), refuted, &mut result)?;
        if measured.is_empty() {
            self.certify(claim, for_claim, evidence, slot.as_ref(), &mut result)?;
            result.take_on_trust();
        } else {
            if let Some((argument, on_numbers)) = search(claim, for_claim, evidence, kernel::check, &mut result)? {
                result.illustrate(&problem, &argument, &on_numbers);
                models::record(&mut result, (&on_numbers).into(), &measured);
            }
            slot.as_ref().map_or(Ok(()), Slot::remove)?;
        }
        result.require_point(&problem, deadline);
        result.require_point_for_steps(&problem, deadline);
        let map_slot = slot.as_ref().map(Slot::of_map);
        if check.map.is_empty() {
            map_slot.as_ref().map_or(Ok(()), Slot::remove)?;
        } else {
            map::chart(claim, options, map_slot.as_ref(), self.source(slot.as_ref()), &mut result)?;
        }
        result.hold_against_expected();
        Ok(result)
    }

    /// Takes the verdict from the certificate in the slot if that replays, and otherwise from a search.
    fn certify(
        &self,
        claim: Claim,
        options: Options,
        evidence: SharedSearch,
        slot: Option<&Slot>,
        result: &mut CheckResult,
    ) -> Result<(), Failure> {
        let problem = claim.problem;
        let is_stale = match slot.map_or(Earlier::Stale, |slot| earlier(slot, problem, options.deadline)) {
            // A lemma that it takes on trust is now proved or refuted.
            Earlier::Valid(valid) if !valid.1.cited().keys().all(|name| options.cited.contains(name)) => true,
            Earlier::Valid(valid) if self.is_sharp_enough(&valid.1) => {
                let (certificate, verdict) = *valid;
                result.record(problem, &certificate.argument, &verdict);
                return self.keep(slot, certificate, true, result);
            }
            Earlier::Unchecked => {
                result.leave_unreplayed();
                return Ok(());
            }
            Earlier::Valid(_) => false,
            Earlier::Stale => true,
        };
        match search(claim, options, evidence, objects::certify, result)? {
            Some((argument, verdict)) => {
                result.record(problem, &argument, &verdict);
                let certificate = Certificate::new(Source::default(), problem.statement().clone(), argument, &verdict);
                self.keep(slot, certificate, false, result)
            }
            None => Ok(slot.filter(|_| is_stale).map_or(Ok(()), Slot::remove)?),
        }
    }

    /// An undecided result with the check's labels.
    pub fn labelled(&self) -> CheckResult {
        let Job { spec, check, .. } = *self;
        CheckResult {
            title: spec.title.clone(),
            reference: check.reference.clone(),
            scope: check.scope,
            cite: check.cite.clone(),
            note: check.note.clone(),
            tags: check.tags.clone(),
            ..CheckResult::new(spec.path.display().to_string(), check.name.clone(), self.cell.values())
        }
    }

    /// What a search shows and the kernel accepts, if anything.
    pub fn conclusion(&self, located: &Located, problem: &Problem) -> Result<Option<kernel::Conclusion>, Failure> {
        let (claim, options) =
            (Claim { check: self.check, located, problem }, self.options(located, self.allowance.deadline())?);
        let found = search(claim, options, SharedSearch::default(), kernel::check, &mut self.labelled())?;
        Ok(found.map(|(argument, _)| argument.shows))
    }

    pub fn expected(&self) -> Result<Vec<Verdict>, InputError> {
        match &self.check.expect {
            Expectation::OneOf(verdicts) => Ok(verdicts.clone()),
            Expectation::ProvedIff(condition) => {
                match value_of(self.spec, Some(self.check), &self.cell, condition, 1, self.sharing)? {
                    Evaluation::Truth(truth) => Ok(self.check.expect.verdicts(truth).into()),
                    Evaluation::Number(_) => {
                        Err(condition.error("`proved iff` needs a condition, and this is a number"))
                    }
                    Evaluation::Undefined => {
                        Err(condition.error("the condition of `proved iff` is undefined in a cell"))
                    }
                    Evaluation::Unknown(reason) => {
                        Err(condition.error(format!("this condition cannot be decided: {reason}")))
                    }
                }
            }
        }
    }

    fn options(&self, located: &Located, deadline: Option<Instant>) -> Result<Options, InputError> {
        Ok(Options { steps: steps::of_lemmas(self.spec, self.check, located)?, ..options_of(self.check, deadline) })
    }

    /// Whether a bracket, if there is one, is within the tolerance. Around zero the width is absolute.
    fn is_sharp_enough(&self, verdict: &kernel::Verdict) -> bool {
        let tolerance = self.check.tolerance.clone().unwrap_or_else(|| Rational::from(10).pow(-6));
        verdict.bracket().is_none_or(|(lower, upper)| {
            let has_zero = *lower <= Rational::ZERO && Rational::ZERO <= *upper;
            upper - lower
                <= tolerance * if has_zero { Rational::ONE } else { lower.clone().abs().max(upper.clone().abs()) }
        })
    }

    /// Writes the certificate to its slot, unless it is there already with the right source.
    fn keep(
        &self,
        slot: Option<&Slot>,
        certificate: Certificate,
        is_there: bool,
        result: &mut CheckResult,
    ) -> Result<(), Failure> {
        let Some(slot) = slot else { return Ok(()) };
        let source = self.source(Some(slot));
        result.certificate = Some(match is_there && certificate.source == source {
            true => slot.path.display().to_string(),
            false => self.write(slot, Certificate { source, ..certificate })?,
        });
        Ok(())
    }

    /// Writes a certificate with just the lemmas that it needs, and gives its path.
    pub(super) fn write(&self, slot: &Slot, mut certificate: Certificate) -> Result<String, Failure> {
        lemmas::drop_unproved(&mut certificate.statement, vec![&mut certificate.argument]);
        arrays::detach(&mut certificate.statement, slot)?;
        let text = store::to_json(&certificate).map_err(|error| self.fault(error.to_string()))?;
        Ok(slot.write(CERTIFICATE, &text)?.display().to_string())
    }

    /// Where its certificate belongs, if there is an output folder.
    pub(crate) fn slot(&self, statement: &Statement) -> Option<Slot> {
        let Job { checker, spec, check, .. } = *self;
        let folder = checker.out.as_ref()?;
        let slot =
            Slot::new(checker.writer().sparing(spec.inputs()), folder, &spec.path, &check.name, &self.cell.values());
        if !spec.path.as_os_str().is_empty() {
            return Some(slot);
        }
        Some(slot.among_claims(&sha256(statement), |path| {
            store::certificate_at(path).is_some_and(|found| found.statement == *statement)
        }))
    }

    /// The labels of a certificate in this slot.
    pub(crate) fn source(&self, slot: Option<&Slot>) -> Source {
        let Check { name, reference, scope, .. } = self.check;
        let file = slot.map(|slot| slot.source.clone()).unwrap_or_default();
        Source { file, check: name.clone(), reference: reference.clone(), scope: *scope }
    }

    pub(crate) fn fault(&self, message: String) -> Failure {
        Failure::Fault { place: self.check.name.clone(), message }
    }
}

/// The check's own budget and hints.
pub(super) fn options_of(check: &Check, deadline: Option<Instant>) -> Options {
    let uses = check.uses.iter().map(|entry| {
        let values = entry.substitution.iter().map(|(name, value)| (name.text.clone(), value.to_string()));
        (entry.name.clone(), values.collect())
    });
    Options {
        budget: check.budget,
        deadline,
        tolerance: check.tolerance.clone(),
        invariants: check.invariants.iter().map(|text| text.value.clone()).collect(),
        uses: uses.collect(),
        ..Options::default()
    }
}

fn earlier(slot: &Slot, problem: &Problem, deadline: Option<Instant>) -> Earlier {
    let certificate = store::certificate_at(&slot.path).filter(|found| store::can_state(found.format, problem));
    let Some(certificate) =
        certificate.filter(|certificate| lemmas::certifies(&certificate.statement, problem.statement()))
    else {
        return Earlier::Stale;
    };
    match verify::replay(&certificate, deadline) {
        Ok(verdict) => Earlier::Valid((certificate, verdict).into()),
        Err(Unverified::OutOfTime) => Earlier::Unchecked,
        Err(Unverified::Rejected(_)) => Earlier::Stale,
    }
}

/// Gives an argument that `judge` accepts, or else tells `result` why there is none.
fn search<V>(
    claim: Claim,
    options: Options,
    evidence: SharedSearch,
    judge: Judge<V>,
    result: &mut CheckResult,
) -> Result<Option<(Argument, V)>, Failure> {
    let decided = match claim.check.samples {
        None => claim.judge(claim.search(&options, &evidence)?, options.deadline, judge)?,
        Some(count) => sampling::decide(claim, count, options, evidence, judge, result)?,
    };
    Ok(match decided {
        Decided::Accepted(argument, verdict) => Some((argument, verdict)),
        Decided::Open(undecided) => {
            result.undecided = Some(undecided);
            None
        }
    })
}
