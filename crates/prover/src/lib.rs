//! The search for proofs and witnesses. Nothing here is trusted: the kernel replays whatever it finds.
//!
//! `schedule` alternates between looking for a witness and for a proof, on growing budgets. `search` reduces goals by
//! the `strategies`, which consult floating-point samples of a goal (`samples`) to pick the steps worth trying.

mod admissible;
mod advice;
mod bisection;
mod constant;
pub mod evidence;
mod general;
mod hints;
mod objects;
mod patterns;
pub mod pieces;
mod pointwise;
mod polynomial;
mod queries;
mod refutation;
mod samples;
mod schedule;
mod search;
mod space;
mod steps;
mod strategies;
mod symbolic;
mod system;
mod tokens;
mod trace;
mod witness;

use std::sync::Arc;
use std::time::Instant;

pub use admissible::has_admissible_point;
pub use general::prove_lemma;
pub use hints::Hints;
use kernel::formula::syntax::FormulaError;
use kernel::formula::{Fold, Op, Term};
use kernel::number::Rational;
use kernel::{Argument, StatementError};
pub use queries::{AtWitness, Evaluation, FailingComparison, evaluate, evaluate_in_stages, sample};
pub use schedule::decide;
pub use steps::Steps;
pub use trace::{Attempts, Trace};

/// The steps that a check may take unless it sets `budget`.
pub const DEFAULT_BUDGET: u64 = 2_000_000_000;

/// The default for one statement. A search about vectors or sequences has dearer steps, and no bisection that would
/// gain from going on for long. Many steps of an algorithm are the exception.
pub fn default_budget(problem: &kernel::Problem) -> u64 {
    const GENERAL: u64 = 250_000_000;
    let claim = problem.claim();
    // An integral with an open end may be a proper one, which bisection does enclose.
    let is_integral = |term: &&Term| matches!(term.op(), Op::Fold(Fold::Integral, _));
    let has_limits = claim.failure().is_general() && !claim.failure().subterms().iter().any(is_integral);
    let is_general = has_limits || claim.variables.iter().any(|variable| !variable.term.is_number());
    if is_general && problem.statement().objects.is_empty() && !general::estimation::is_large(claim) {
        GENERAL * (1 + problem.lemmas().len() as u64)
    } else {
        DEFAULT_BUDGET
    }
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub budget: Option<u64>,
    pub deadline: Option<Instant>,
    /// The relative width of the bracket for `find`.
    pub tolerance: Option<Rational>,
    /// Conditions to carry through an induction beside the claim.
    pub invariants: Vec<String>,
    /// Lemmas, each with the formulas that the user gives for some of its variables.
    pub uses: Vec<(String, Vec<(String, String)>)>,
    pub steps: Steps,
    /// The lemmas to take on trust. The kernel accepts them only in a proof of truth.
    pub cited: Vec<String>,
    /// The claim is tested on samples if the search fails, so the advice need not suggest that.
    pub is_sampled: bool,
    /// Where to record what is tried.
    pub trace: Option<Arc<Trace>>,
}

#[derive(Clone, Debug)]
pub enum Outcome {
    Argued { argument: Argument },
    Undecided(Undecided),
}

/// Why a search ended without a verdict.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Undecided {
    pub reason: String,
    /// The parts that the search did prove.
    pub settled: Vec<String>,
    /// Where it made no progress.
    pub stuck: Option<Term>,
    /// The point near which a bisection of that goal failed.
    pub near: Option<String>,
    /// What to try.
    pub advice: Vec<String>,
}

/// Input that turns out to be wrong only when the search looks at it.
#[derive(Clone, Debug, PartialEq)]
pub enum BadInput {
    Statement(StatementError),
    /// An error in the entry of `Options::invariants` with this number.
    Invariant(usize, FormulaError),
    /// An error in the entry of `Options::uses` with this number.
    Use(usize, String),
    /// An error in the formula given to `evaluate`.
    Formula(FormulaError),
}
