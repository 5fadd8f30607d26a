//! What a certificate stores about an elliptic operator. None of it is trusted.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Evidence {
    /// By index, from 1.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub eig: BTreeMap<usize, EigenvalueEvidence>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub u_l2: Option<SolutionEvidence>,
}

/// A trial function, as integer multiples of the integrals from -1 of the Legendre polynomials `P(1), P(2), ...`.
/// Each of those vanishes at both ends. It is written as one string, with spaces between the integers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Trial(pub Vec<i64>);

impl TryFrom<String> for Trial {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.split_whitespace().map(str::parse).collect::<Result<_, _>>().map(Trial)
    }
}

impl From<Trial> for String {
    fn from(trial: Trial) -> String {
        trial.0.iter().map(i64::to_string).collect::<Vec<_>>().join(" ")
    }
}

/// The degrees of the polynomials that stand in for the coefficients. The bounds below are about their operator.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Degrees {
    pub a: usize,
    pub c: usize,
}

/// As many eigenvalues as there are trial functions lie below `bound`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UpperBound {
    pub bound: f64,
    pub trials: Vec<Trial>,
}

/// Starts from eigenvalue number `start` of a constant operator below the given one. Each stage then bounds a lower
/// eigenvalue of a larger operator.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LowerBound {
    pub start: usize,
    pub stages: Vec<Stage>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stage {
    /// How far the operator has moved from the constant one (0) to the given one (1).
    pub blend: f64,
    pub bound: f64,
    /// The index falls by one for each.
    pub trials: Vec<Trial>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EigenvalueEvidence {
    pub degrees: Degrees,
    pub lower: LowerBound,
    pub upper: UpperBound,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SolutionEvidence {
    pub degrees: Degrees,
    pub f_degree: usize,
    /// Bounds the last negative eigenvalue, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub negative: Option<UpperBound>,
    /// Bounds the first positive eigenvalue.
    pub positive: LowerBound,
    /// The solution is about `unit*trial`.
    pub unit: f64,
    pub trial: Trial,
    /// The claimed ends of its norm.
    pub norm: (f64, f64),
}
