//! A symbolic-numeric verifier for the theorems and bounds in papers.
//!
//! A claim is proved, refuted with an exact witness, or left undecided. The search is never trusted: a small kernel
//! checks each argument, and replays it later from a certificate.
//!
//! A [`Checker`] does what the command line does, and gives a [`Report`]:
//!
//! ```
//! use lemmacheck::{Checker, Claim, Verdict};
//!
//! let report = Checker::new().prove(&Claim::new("x*(1 - x) <= 1/4").for_all("x in [0, 1]"));
//! assert!(report.is_success(), "{report:#}");
//!
//! let report = Checker::new().prove(&Claim::new("x^2 > 0").for_all("x in [-1, 2]"));
//! assert_eq!(report.results[0].verdict, Verdict::Refuted);
//! assert_eq!(report.results[0].witness, Some(vec![("x".into(), "0".into())]));
//! ```
//!
//! The crates under this one, whose names begin with `lemmacheck-`, may change in any version.

#[doc(hidden)]
pub mod cli;
mod commands;
mod engine;
mod outcome;
mod report;
mod spec;
mod wording;

pub use commands::eval::Evaluation;
pub use commands::explain::{ExplainedCheck, ExplainedObject, Explanation};
pub use commands::export::{Export, Target};
pub use commands::predict::Prediction;
pub use commands::report::Writeup;
pub use commands::save::{SavedNetwork, SavedSamples, SavedUnit};
pub use commands::train::{Profiled, Trained, TrainingState};
pub use engine::checker::{Checker, Progress};
pub use evidence::protocol::Trace;
pub use kernel::{Field, Lemma, LogBase, ObjectText, Scope, Statement};
pub use learn::device::DeviceChoice;
pub use num_bigint::BigInt;
pub use num_rational::BigRational;
pub use outcome::{
    Bracket, CheckResult, Citation, ExactValue, Failure, Found, RegimeMap, Region, Report, Sampling, Shortfall, Sides,
    Status, Step, Undecided, WitnessTable,
};
pub use prover::Attempts;
pub use spec::{Claim, InputError, Location, Verdict};
