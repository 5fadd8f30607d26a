//! The way of a plain claim: from its statement to the prover, and from the prover's argument to the kernel.

use kernel::{Argument, Meter, Problem, Rejection};
use prover::evidence::EvidenceSource;
use prover::{BadInput, Options, Outcome};
use verify::Unverified;

use crate::outcome::{Failure, Undecided};
use crate::spec::{Check, InputError, Located};

/// A claim, with the places of its parts in the spec.
#[derive(Clone, Copy)]
pub(crate) struct Claim<'a> {
    pub check: &'a Check,
    pub located: &'a Located,
    pub problem: &'a Problem,
}

/// `objects::certify`, or for measured numbers the bare `kernel::check`.
pub(crate) type Judge<V> = fn(&Problem, &Argument, &Meter) -> Result<V, Rejection>;

pub(crate) enum Decided<V> {
    Accepted(Argument, V),
    Open(Undecided),
}

/// The error at its place in the spec.
pub(super) fn bad_input(check: &Check, located: &Located, error: BadInput) -> InputError {
    match error {
        BadInput::Statement(error) => located.locate(error),
        BadInput::Invariant(index, error) => check.invariants[index].formula_error(error),
        BadInput::Use(index, message) => check.uses[index].text.error(message),
        BadInput::Formula(error) => check.claim.error(error.message),
    }
}

impl Claim<'_> {
    pub fn search(self, options: &Options, evidence: &dyn EvidenceSource) -> Result<Outcome, Failure> {
        if options.cited.is_empty() {
            self.search_once(options, evidence)
        } else {
            self.search_citing(options, evidence)
        }
    }

    pub(super) fn search_once(self, options: &Options, evidence: &dyn EvidenceSource) -> Result<Outcome, Failure> {
        let Claim { check, located, problem } = self;
        Ok(prover::decide(problem, options, evidence).map_err(|error| bad_input(check, located, error))?)
    }

    /// Has the kernel check what a search has found.
    pub fn judge<V>(
        self,
        found: Outcome,
        deadline: Option<std::time::Instant>,
        judge: Judge<V>,
    ) -> Result<Decided<V>, Failure> {
        let argument = match found {
            Outcome::Argued { argument } => argument,
            Outcome::Undecided(prover::Undecided { reason, settled, stuck, near, advice }) => {
                let stuck = stuck.and_then(|goal| crate::wording::stuck(self.problem, &goal, near.as_deref()));
                return Ok(Decided::Open(Undecided { reason, settled, stuck, advice }));
            }
        };
        match verify::bounded(deadline, |meter| judge(self.problem, &argument, meter)) {
            Ok(verdict) => Ok(Decided::Accepted(argument, verdict)),
            Err(Unverified::OutOfTime | Unverified::Rejected(Rejection::Exhausted)) => Ok(Decided::Open(Undecided {
                reason: "an argument was found, and the time ran out while the kernel checked it".into(),
                settled: Vec::new(),
                stuck: None,
                advice: vec!["raise `--timeout`".into()],
            })),
            Err(Unverified::Rejected(rejection)) => Err(Failure::Fault {
                place: self.check.name.clone(),
                message: format!("the kernel rejected the search's argument: {rejection}"),
            }),
        }
    }
}
