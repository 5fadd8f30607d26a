//! A check with `steps`: each line is the claim of a statement of its own, and is decided like any other.

use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use evidence::Search;

use kernel::{Argument, Certificate, Problem, Source};
use objects::{Certified, KINDS};
use prover::{DEFAULT_BUDGET, Hints, Options, Steps};

use super::claim::{Claim, Decided, bad_input};
use super::job::{Job, options_of};
use super::statement::parse;
use super::store::Slot;
use crate::outcome::{CheckResult, Failure, Step};
use crate::spec::{Check, InputError, Located, Spec, Verdict};

/// The name in the certificate of a wrong line.
pub(crate) fn label(check: &Check, index: usize) -> String {
    format!("{}, step {}", check.name, index + 1)
}

/// The statement of each line, which has the check's hypotheses.
pub(crate) fn statements(check: &Check, located: &Located) -> Result<Vec<(Located, Problem)>, InputError> {
    let lines = check.steps.iter().map(|text| located.claiming(text));
    lines.map(|line| parse(&line).map(|problem| (line, problem))).collect()
}

/// The lines and the other hints of each lemma, read with its own names.
pub(super) fn of_lemmas(spec: &Spec, check: &Check, located: &Located) -> Result<Steps, InputError> {
    let mut found = Steps::default();
    for (index, lemma) in spec.lemmas(check)?.into_iter().enumerate() {
        let (name, check, mut own) = (lemma.name, lemma.check, located.lemma(index));
        let hints = match check.invariants.is_empty() && check.uses.is_empty() {
            true => Ok(Hints::default()),
            false => Hints::read(&parse(&own)?, &options_of(check, None)),
        };
        found.hints.insert(name.into(), hints.map_err(|error| bad_input(check, &own, error))?);
        own.statement.lemmas.clear();
        let lines = statements(check, &own)?.into_iter().map(|(_, line)| line.claim().conclusion.clone());
        found.of_lemmas.extend((!check.steps.is_empty()).then(|| (name.into(), lines.collect())));
    }
    Ok(found)
}

/// What the next of `left` lines may take of the `remaining` part of a `pool` for `count` lines. Half of the pool is
/// reserved for them in equal parts, so that hopeless lines leave something for the later ones.
fn share(pool: u64, remaining: u64, count: usize, left: usize) -> u64 {
    let reserve = pool / 2 / count as u64;
    let free = remaining.saturating_sub(reserve * left as u64);
    remaining.min(reserve + if left == 1 { free } else { free / 2 })
}

fn nanoseconds_until(end: Instant) -> u64 {
    end.saturating_duration_since(Instant::now()).as_nanos().try_into().unwrap_or(u64::MAX)
}

impl Job<'_> {
    /// Decides the lines in order, on at most half of the budget and of the time. Gives the options for the claim,
    /// which have the proved lines and what is left of the budget. A wrong line also goes to `refuted` at once, so
    /// that it is known if the job is given up.
    pub(super) fn decide_steps(
        &self,
        claim: Claim,
        mut options: Options,
        slot: Option<&Slot>,
        refuted: &Sender<(usize, Step)>,
        result: &mut CheckResult,
    ) -> Result<Options, Failure> {
        let lines = statements(self.check, claim.located)?;
        let count = lines.len();
        let for_all_lines = prover::default_budget(claim.problem).saturating_mul(1 + count as u64);
        let budget = options.budget.unwrap_or(for_all_lines.min(DEFAULT_BUDGET));
        let time = options.deadline.map(|end| (end, nanoseconds_until(end) / 2));
        let mut wrong = 0;
        if count > 0 {
            options.steps.remember();
        }
        for (index, (located, problem)) in lines.into_iter().enumerate() {
            let left = count - index;
            let deadline = time.map(|(end, pool)| {
                let remaining = nanoseconds_until(end).saturating_sub(pool);
                Instant::now() + Duration::from_nanos(share(pool, remaining, count, left))
            });
            let steps = share(budget / 2, (budget / 2).saturating_sub(options.steps.spent()), count, left);
            let alone = problem.claim().hypotheses.clone();
            let mut problem = problem.as_line_of(claim.problem);
            let evidence = self.sharing.join(&mut problem);
            let line = Claim { check: self.check, located: &located, problem: &problem };
            let limited = Options { budget: Some(steps), deadline, ..options.clone() };
            let found = line.search(&limited, &evidence)?;

            let mut outcome = self.labelled();
            if !problem.is_parsed_with(KINDS) {
                // Measured numbers prove and refute nothing.
                let judged = line.judge(found, options.deadline, kernel::check)?;
                if matches!(judged, Decided::Accepted(_, verdict) if verdict.kind() == kernel::VerdictKind::Proved) {
                    outcome.verdict = Verdict::Tested;
                }
            } else if let Decided::Accepted(argument, verdict) =
                line.judge(found, options.deadline, objects::certify)?
            {
                outcome.record(&problem, &argument, &verdict);
                let shown = match slot.filter(|_| outcome.verdict.is_failure()) {
                    None => None,
                    Some(_) if problem.claim().hypotheses == alone => Some((argument, verdict)),
                    Some(_) => self.wrong_alone(&located, &limited, &mut outcome)?,
                };
                if let Some((slot, (argument, verdict))) = slot.zip(shown) {
                    wrong += 1;
                    let source = Source { check: label(self.check, index), ..self.source(Some(slot)) };
                    let certificate = Certificate::new(source, located.statement, argument, &verdict);
                    outcome.certificate = Some(self.write(&slot.of_wrong_step(wrong), certificate)?);
                }
            }
            if outcome.verdict.holds() {
                options.steps.lines.push(problem.claim().conclusion.clone());
            }
            let step = Step::new(self.check.steps[index].value.clone(), outcome);
            if step.verdict.is_failure() {
                // Nobody listens to a job that is late.
                let _ = refuted.send((index, step.clone()));
            }
            result.steps.push(step);
        }
        let of_earlier_runs = slot.into_iter().flat_map(|slot| (wrong + 1..).map(|number| slot.of_wrong_step(number)));
        of_earlier_runs.take_while(|slot| slot.path.exists()).try_for_each(|slot| slot.remove())?;

        Ok(Options { budget: Some(budget - options.steps.spent().min(budget / 2)), ..options })
    }

    /// A certificate states a wrong line as a claim, whose own expectations are taken to be finite. So where that makes
    /// a difference, it needs an argument of its own, whose witness `outcome` gets.
    fn wrong_alone(
        &self,
        located: &Located,
        options: &Options,
        outcome: &mut CheckResult,
    ) -> Result<Option<(Argument, Certified<kernel::Verdict>)>, Failure> {
        let mut problem = parse(located)?;
        let evidence = self.sharing.join(&mut problem);
        let line = Claim { check: self.check, located, problem: &problem };
        // This search is not charged to the lines, so that an output folder changes no verdict.
        let found = line.search(&Options { steps: Default::default(), ..options.clone() }, &evidence)?;
        Ok(match line.judge(found, options.deadline, objects::certify)? {
            Decided::Accepted(argument, verdict) if Verdict::from(verdict.kind()) == outcome.verdict => {
                outcome.record(&problem, &argument, &verdict);
                Some((argument, verdict))
            }
            _ => None,
        })
    }
}

impl CheckResult {
    /// Leaves the lines that hold undecided, like a claim, unless a point meets the hypotheses.
    pub(super) fn require_point_for_steps(&mut self, problem: &Problem, deadline: Option<Instant>) {
        // The claim may have used up the time, and most points are found at once.
        const GRACE: Duration = Duration::from_millis(100);
        let deadline = deadline.map(|end| end.max(Instant::now() + GRACE));
        let has_point = || {
            self.verdict.holds()
                || self.verdict == Verdict::Refuted
                || (!self.may_be_empty()
                    && prover::has_admissible_point(problem, &Options { deadline, ..Options::default() }, &Search))
        };
        if self.steps.iter().any(|step| step.verdict.holds()) && !has_point() {
            let holding = self.steps.iter_mut().filter(|step| step.verdict.holds());
            holding.for_each(|step| (step.verdict, step.cited) = (Verdict::Undecided, Vec::new()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::share;

    #[test]
    fn hopeless_lines_leave_each_later_one_its_reserve() {
        let (pool, count) = (1_000_000, 50);
        let mut remaining = pool;
        for left in (1..=count).rev() {
            let taken = share(pool, remaining, count, left);
            assert!(taken >= pool / 2 / count as u64, "{left}: {taken}");
            remaining -= taken;
        }
        assert!(share(pool, pool, count, count) > pool / 4);
        assert_eq!(share(pool, pool, 1, 1), pool);
    }
}
