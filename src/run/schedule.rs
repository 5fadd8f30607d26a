//! The jobs of a run, and the threads that share them.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::judge::{self, Job};
use super::{Checker, Failure, Progress};
use crate::spec::{Check, Grid, InputError, Spec};

/// A check whose cells are the jobs from number `first` on.
pub(super) struct Batch<'a> {
    pub spec: &'a Spec,
    pub check: &'a Check,
    pub grid: Grid,
    pub first: usize,
}

/// The selected checks. Bad input in one file or check does not stop the others.
pub(super) fn batches<'a>(
    checker: &Checker,
    specs: &'a [Result<Spec, InputError>],
) -> (Vec<Batch<'a>>, Vec<InputError>) {
    let mut errors: Vec<_> = specs.iter().filter_map(|spec| spec.clone().err()).collect();
    if errors.is_empty() {
        errors = checker.unmatched(specs.iter().flatten());
    }
    let (mut batches, mut total) = (Vec::new(), 0);
    for spec in specs.iter().flatten() {
        if checker.only.is_empty() {
            errors.extend(broken_unused_parts(spec));
        }
        for check in spec.checks.iter().filter(|check| checker.selects(&check.name)) {
            match spec.grid(Some(check)) {
                Ok(grid) => {
                    let first = total;
                    total += grid.cell_count();
                    batches.push(Batch { spec, check, grid, first });
                }
                Err(error) => errors.push(error),
            }
        }
    }
    if total == 0 && errors.is_empty() {
        errors.push(
            InputError::new("there are no checks")
                .with_help("a spec is a .toml file with at least one `[check.NAME]` heading, followed by a `claim`"),
        );
    }
    (batches, errors)
}

/// Does `work` for each cell of each selected check.
pub(super) fn each_job<T: Send>(
    checker: &Checker,
    specs: Vec<Result<Spec, InputError>>,
    work: impl Fn(Job) -> Result<T, Failure> + Sync,
) -> Vec<Result<T, Failure>> {
    let ((batches, errors), sharing) = (batches(checker, &specs), Default::default());
    let total = batches.iter().map(|batch| batch.grid.cell_count()).sum();
    let batch_of = |number: usize| &batches[batches.partition_point(|batch| batch.first <= number) - 1];
    let outcomes = in_parallel(
        checker,
        total,
        |number| batch_of(number).check.name.clone(),
        |number| {
            let Batch { spec, check, grid, first } = batch_of(number);
            work(Job { checker, spec, check, cell: grid.cell(number - first), sharing: &sharing })
        },
    );
    errors.into_iter().map(|error| Err(error.into())).chain(outcomes).collect()
}

/// The mistakes in the shared definitions and objects that no check would bring to light.
pub(super) fn broken_unused_parts(spec: &Spec) -> Vec<InputError> {
    let mut errors = match spec.grid(None) {
        Ok(grid) => spec.unused_parts(&grid.cell(0)).iter().filter_map(|part| judge::parse(part).err()).collect(),
        Err(error) => vec![error],
    };
    errors.extend(spec.learned.iter().filter_map(|object| super::learning::validate(spec, object).err()));
    errors
}

/// Does the jobs `0..total` on the current pool, and gives their outcomes in order.
///
/// Each thread takes whole jobs from a queue, and helps with the inner work of the others once that is empty. Unlike
/// with a parallel iterator, a job that waits for its inner work never starts another, which would run on its clock.
pub(super) fn in_parallel<T: Send>(
    checker: &Checker,
    total: usize,
    name: impl Fn(usize) -> String + Sync,
    job: impl Fn(usize) -> Result<T, Failure> + Sync,
) -> Vec<Result<T, Failure>> {
    let (next, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let by_thread = rayon::broadcast(|_| {
        let numbers = std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&number| number < total);
        let outcomes = numbers.map(|number| {
            let name = name(number);
            if let Some(observer) = &checker.progress {
                observer(Progress { done: done.load(Relaxed), total, current: &name });
            }
            let outcome = catching(&name, || job(number));
            done.fetch_add(1, Relaxed);
            (number, outcome)
        });
        outcomes.collect::<Vec<_>>()
    });
    let mut outcomes: Vec<_> = by_thread.into_iter().flatten().collect();
    outcomes.sort_unstable_by_key(|(number, _)| *number);
    outcomes.into_iter().map(|(_, outcome)| outcome).collect()
}

/// Turns a panic into an internal fault.
pub(super) fn catching<T>(place: &str, work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
        Err(Failure::Fault { place: place.into(), message: message.unwrap_or("a panic").into() })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::Status;

    #[test]
    fn a_panic_in_one_job_is_a_fault_and_spares_the_others() {
        let checker = Checker::new().jobs(3.try_into().unwrap());
        let job = |number| if number == 1 { panic!("job {number} broke") } else { Ok(number) };
        let outcomes = checker.in_pool(|| Ok(in_parallel(&checker, 4, |number| format!("n{number}"), job))).unwrap();
        let fault = Failure::Fault { place: "n1".into(), message: "job 1 broke".into() };
        assert_eq!(fault.status(), Status::Invalid);
        assert_eq!(outcomes, [Ok(0), Err(fault), Ok(2), Ok(3)]);
    }
}
