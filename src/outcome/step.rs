//! The lines of a proof, and the lemmas that it takes on trust.

use serde::{Deserialize, Serialize};

use super::encoding::{as_optional_map, from_optional_map};
use super::{CheckResult, Sides, WitnessTable};
use crate::spec::Verdict;

/// The verdict on one line of `steps`. The fields mean what those of a [`CheckResult`] do.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Step {
    pub text: String,
    pub verdict: Verdict,
    #[serde(serialize_with = "as_optional_map", deserialize_with = "from_optional_map")]
    pub witness: Option<Vec<(String, String)>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tables: Vec<WitnessTable>,
    pub sides: Option<Sides>,
    pub undefined: Option<String>,
    pub cited: Vec<Citation>,
    /// Only a refuted or undefined line has one of its own.
    pub certificate: Option<String>,
}

/// A lemma that a proof takes on trust.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Citation {
    pub name: String,
    /// What its `cite` says.
    pub source: String,
}

impl Step {
    pub(crate) fn new(text: String, outcome: CheckResult) -> Step {
        let CheckResult { verdict, witness, tables, sides, undefined, cited, certificate, .. } = outcome;
        Step { text, verdict, witness, tables, sides, undefined, cited, certificate }
    }
}

impl CheckResult {
    /// The refuted and undefined lines, with their numbers from 1.
    pub(crate) fn wrong_steps(&self) -> impl Iterator<Item = (usize, &Step)> {
        (1..).zip(&self.steps).filter(|(_, step)| step.verdict.is_failure())
    }

    /// Only the proof of a claim that is expected to fail may have a wrong line.
    pub(crate) fn has_unexpected_step(&self) -> bool {
        self.wrong_steps().next().is_some() && !self.expected.iter().any(|verdict| verdict.is_failure())
    }
}
