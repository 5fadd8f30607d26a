//! The parts of a witness that are no formulas.

use serde::{Deserialize, Serialize};

/// The points that a function or a set is extended from, or the joint distribution of random variables.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WitnessTable {
    /// The variables whose values it gives.
    pub variables: Vec<String>,
    /// What the rows are, with the theorem that extends them.
    pub caption: String,
    /// What that theorem needs of the rows.
    pub condition: Option<String>,
    pub header: Vec<String>,
    /// Exact numbers and vectors.
    pub rows: Vec<Vec<String>>,
}
