//! The parts of a witness that are no formulas.

use serde::{Deserialize, Serialize};

/// The points that a function or a set is extended from, or the joint distribution of random variables.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WitnessTable {
    /// The variables whose values it gives.
    pub variables: Vec<String>,
    /// What the rows are, in words.
    pub caption: String,
    /// The name of the extension theorem. A distribution has none.
    pub theorem: Option<String>,
    /// What that theorem needs of the rows.
    pub condition: Option<String>,
    pub header: Vec<String>,
    /// Exact numbers and vectors.
    pub rows: Vec<Vec<String>>,
    /// What the statement calls the point of each row, such as `x[2]`. Empty if no row has a name.
    pub names: Vec<String>,
}

impl WitnessTable {
    /// The header and then the rows, after a column of their names if they have any.
    pub(crate) fn lines(&self) -> Vec<Vec<String>> {
        let mut lines = [std::slice::from_ref(&self.header), &self.rows].concat();
        if !self.names.is_empty() {
            let column = ["at".to_owned()].into_iter().chain(self.names.iter().cloned());
            lines.iter_mut().zip(column).for_each(|(line, name)| line.insert(0, name));
        }
        lines
    }
}
