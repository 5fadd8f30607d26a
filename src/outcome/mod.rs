//! What a run found.

pub(crate) mod encoding;
mod exact;
mod map;
mod shortfall;
mod step;
mod table;

use std::path::PathBuf;
use std::sync::Arc;

use evidence::protocol::Trace;
use kernel::{Point, Scope, Statement};
use serde::{Deserialize, Serialize};

use self::encoding::{as_map, as_optional_map, as_pair, from_map, from_optional_map, from_pair};
pub use self::exact::ExactValue;
pub use self::map::{RegimeMap, Region};
pub use self::shortfall::Shortfall;
pub use self::step::{Citation, Step};
pub use self::table::WitnessTable;
use crate::spec::{InputError, Verdict};

/// The results of a run, in the order of the files, and whatever stood in the way of others.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub results: Vec<CheckResult>,
    pub failures: Vec<Failure>,
}

/// How a run went, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Status {
    /// Every verdict was expected.
    AsExpected,
    /// A check was undecided, in whole or in part, and did not expect it.
    Undecided,
    /// Some other verdict was not expected.
    Unexpected,
    BadInput,
    /// A certificate is invalid, or the program is at fault.
    Invalid,
}

impl Status {
    pub(crate) fn of(verdict: Verdict, as_expected: bool) -> Status {
        match verdict {
            _ if as_expected => Status::AsExpected,
            Verdict::Undecided => Status::Undecided,
            _ => Status::Unexpected,
        }
    }

    /// The command line's exit status.
    pub fn exit_code(self) -> u8 {
        match self {
            Status::AsExpected => 0,
            Status::Unexpected => 1,
            Status::BadInput => 2,
            Status::Undecided => 3,
            Status::Invalid => 4,
        }
    }
}

impl Report {
    /// The worst of its parts.
    pub fn status(&self) -> Status {
        let results = self.results.iter().map(CheckResult::status);
        results.chain(self.failures.iter().map(Failure::status)).max().unwrap_or(Status::AsExpected)
    }

    /// Whether nothing failed and every verdict was expected.
    pub fn is_success(&self) -> bool {
        self.status() == Status::AsExpected
    }

    /// Many checks may share one mistake, which is listed once.
    pub(crate) fn collect(outcomes: impl IntoIterator<Item = Result<CheckResult, Failure>>) -> Report {
        let (mut report, mut seen) = (Report::default(), std::collections::HashSet::new());
        for outcome in outcomes {
            match outcome {
                Ok(result) => report.results.push(result),
                Err(failure) => report.failures.extend(seen.insert(failure.clone()).then_some(failure)),
            }
        }
        report
    }
}

/// Why there is no verdict.
#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    BadInput(#[from] InputError),
    #[error("the certificate {} is invalid: {reason}", path.display())]
    InvalidCertificate { path: PathBuf, reason: String },
    /// Something other than a check took longer than the time limit.
    #[error("the time ran out while {task}")]
    OutOfTime { task: String },
    /// A bug in this program.
    #[error("internal fault in {place}: {message}")]
    Fault { place: String, message: String },
}

impl Failure {
    pub(crate) fn invalid(path: &std::path::Path, reason: &dyn ToString) -> Failure {
        Failure::InvalidCertificate { path: path.into(), reason: reason.to_string() }
    }

    pub fn status(&self) -> Status {
        match self {
            Failure::BadInput(_) => Status::BadInput,
            Failure::OutOfTime { .. } => Status::Undecided,
            _ => Status::Invalid,
        }
    }
}

/// The verdict on one check in one cell. Numbers are text, since they are exact.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CheckResult {
    /// The spec's path, which is empty for a lone claim.
    pub file: String,
    #[serde(skip)]
    pub title: Option<String>,
    pub check: String,
    /// The values of the swept names.
    #[serde(serialize_with = "as_map", deserialize_with = "from_map")]
    pub cell: Vec<(String, String)>,
    pub verdict: Verdict,
    pub expected: Vec<Verdict>,
    pub as_expected: bool,
    /// What the result lacks, whatever its verdict.
    #[serde(default)]
    pub shortfalls: Vec<Shortfall>,
    /// The point at which the claim is false or undefined, as the two sides of equations. A sequence or a long vector may
    /// take several, such as `a[0] = 1` and `a[k] = 0 from k = 1 on`.
    #[serde(serialize_with = "as_optional_map", deserialize_with = "from_optional_map")]
    pub witness: Option<Vec<(String, String)>>,
    /// The functions, sets and distributions in the witness that no formula gives.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tables: Vec<WitnessTable>,
    /// A witness that has a function or a set, with its statement, for a report to draw.
    #[serde(skip)]
    pub(crate) example: Option<Arc<(Statement, Point)>>,
    /// The sides of the comparison that fails there.
    pub sides: Option<Sides>,
    /// The formula that has no value there.
    pub undefined: Option<String>,
    /// For a refuted claim about a protocol, a run in which it fails.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<Trace>,
    #[serde(serialize_with = "as_pair", deserialize_with = "from_pair")]
    pub bracket: Option<Bracket>,
    /// The constants, thresholds and points that the proof exhibits, from the outermost inwards.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub found: Vec<Found>,
    /// For a check with `map`, the verdicts over its parameters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub map: Option<RegimeMap>,
    /// The kinds of step that the argument takes.
    pub method: Option<String>,
    /// The known theorems that it relies on.
    pub theorems: Vec<String>,
    /// The lemmas that it takes on trust, which make a proof `conditional`.
    #[serde(default)]
    pub cited: Vec<Citation>,
    /// The lines under `steps`, with their verdicts.
    #[serde(default)]
    pub steps: Vec<Step>,
    /// The formulas under `show`, with their values.
    #[serde(serialize_with = "as_map", deserialize_with = "from_map")]
    pub shown: Vec<(String, String)>,
    pub warnings: Vec<String>,
    /// Present if the verdict is `undecided` or `tested`.
    pub undecided: Option<Undecided>,
    pub sampling: Option<Sampling>,
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    pub scope: Option<Scope>,
    /// The source on whose word the claim is `cited`, if it is not decided.
    pub cite: Option<String>,
    pub note: Option<String>,
    pub tags: Vec<String>,
    /// The path of the certificate that was written, kept or replayed.
    pub certificate: Option<String>,
    /// What a replayed certificate states. Its name and reference are only labels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub statement: Option<Statement>,
    /// That certificate has an earlier format, in which its statement means something else than in a spec.
    #[serde(skip)]
    pub(crate) is_outdated: bool,
    /// What the search tried, if the checker was asked to [trace](crate::Checker::trace).
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attempts: Vec<prover::Attempts>,
    pub seconds: f64,
}

impl CheckResult {
    /// An undecided result with nothing filled in.
    pub(crate) fn new(file: String, check: String, cell: Vec<(String, String)>) -> Self {
        CheckResult {
            file,
            title: None,
            check,
            cell,
            verdict: Verdict::Undecided,
            expected: Vec::new(),
            as_expected: false,
            shortfalls: Vec::new(),
            witness: None,
            tables: Vec::new(),
            example: None,
            sides: None,
            undefined: None,
            trace: None,
            bracket: None,
            found: Vec::new(),
            map: None,
            method: None,
            theorems: Vec::new(),
            cited: Vec::new(),
            steps: Vec::new(),
            shown: Vec::new(),
            warnings: Vec::new(),
            undecided: None,
            sampling: None,
            reference: None,
            scope: None,
            cite: None,
            note: None,
            tags: Vec::new(),
            certificate: None,
            statement: None,
            is_outdated: false,
            attempts: Vec::new(),
            seconds: 0.0,
        }
    }
}

/// A comparison that is false at a witness. Each side is an exact number, an enclosure `[a, b]`, or the
/// entries of a vector or a matrix.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sides {
    pub left: String,
    pub relation: String,
    pub right: String,
    /// The comparison as a formula, if the claim has several.
    pub part: Option<String>,
}

/// What a proof puts for something that the claim, or its negation, says to exist. It need not be the best.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Found {
    pub name: String,
    /// A formula, or [`Found::UNWRITTEN`].
    pub value: String,
    /// The names that the statement allows it to depend on.
    pub depends_on: Vec<String>,
}

impl Found {
    /// Stands for a number that a limit, a hypothesis or a theorem provides, and no formula gives.
    pub const UNWRITTEN: &str = "<no formula>";
}

impl std::fmt::Display for Found {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.depends_on[..] {
            [] => write!(f, "{} = {}", self.name, self.value),
            names => write!(f, "{} = {}, which may depend on {}", self.name, self.value, names.join(", ")),
        }
    }
}

/// Decimal bounds on the best constant of a `find`, rounded outwards.
#[derive(Clone, Debug, PartialEq)]
pub struct Bracket {
    /// `min C` or `max C`.
    pub goal: String,
    pub lower: String,
    pub upper: String,
}

/// How far a search came.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Undecided {
    pub reason: String,
    pub settled: Vec<String>,
    pub stuck: Option<String>,
    pub advice: Vec<String>,
}

/// The points at which a `tested` claim held.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sampling {
    pub samples: u64,
    pub seed: u64,
}
