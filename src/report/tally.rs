//! Counts of verdicts.

use std::fmt::{self, Display, Formatter};

use crate::run::{CheckResult, Status};
use crate::spec::Verdict;

#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    /// In the order of `Verdict`.
    counts: [usize; Verdict::ALL.len()],
    pub unexpected: usize,
    pub worst: Option<Status>,
    pub seconds: f64,
}

impl Tally {
    pub fn of(results: &[CheckResult]) -> Tally {
        let mut tally = Tally::default();
        results.iter().for_each(|result| tally.add(result.verdict, result.as_expected, result.seconds));
        tally
    }

    pub fn add(&mut self, verdict: Verdict, as_expected: bool, seconds: f64) {
        self.counts[verdict as usize] += 1;
        self.unexpected += usize::from(!as_expected);
        self.worst = self.worst.max(Some(Status::of(verdict, as_expected)));
        self.seconds += seconds;
    }

    pub fn absorb(&mut self, other: &Tally) {
        self.counts.iter_mut().zip(other.counts).for_each(|(count, more)| *count += more);
        self.unexpected += other.unexpected;
        self.worst = self.worst.max(other.worst);
        self.seconds += other.seconds;
    }

    pub fn total(&self) -> usize {
        self.counts.iter().sum()
    }

    pub fn is_uniform(&self) -> bool {
        self.counts.contains(&self.total())
    }
}

/// `3 proved, 1 refuted`.
impl Display for Tally {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let counts = Verdict::ALL.map(|verdict| (self.counts[verdict as usize], verdict));
        let present = counts.iter().filter(|(count, _)| *count > 0);
        f.write_str(&Vec::from_iter(present.map(|(count, verdict)| format!("{count} {verdict}"))).join(", "))
    }
}
