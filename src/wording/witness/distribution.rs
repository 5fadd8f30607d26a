//! Random variables that are step functions of the outcome, as a finite joint distribution.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use kernel::formula::Term;
use kernel::number::{Rational, decimal};

use super::text;
use crate::outcome::WitnessTable;
use crate::wording::counted;

pub(super) struct Joint {
    names: Vec<String>,
    /// The values of all the variables, with their probability.
    atoms: IndexMap<Vec<String>, Rational>,
}

impl Joint {
    /// `None` if one reads the outcome other than by comparing it with numbers.
    pub fn of(variables: Vec<(String, &Term)>) -> Option<Joint> {
        let outcome = Term::fresh(false);
        let formulas = Vec::from_iter(variables.iter().map(|(_, function)| function.at(&outcome)));
        let mut cuts = BTreeSet::from([Rational::ZERO, Rational::ONE]);
        (!formulas.contains(&outcome)).then_some(())?;
        for part in Term::subterms_of(&formulas).into_iter().filter(|part| part.args().contains(&outcome)) {
            cuts.insert(part.as_comparison()?.2.as_number()?.clone());
        }
        let ends = Vec::from_iter(cuts.range(Rational::ZERO..=Rational::ONE));
        let mut atoms = IndexMap::new();
        for ends in ends.windows(2) {
            let middle = Term::number((ends[0] + ends[1]) / Rational::from(2));
            let values = formulas.iter().map(|formula| text(&formula.substitute(&outcome, &middle)));
            *atoms.entry(values.collect()).or_insert(Rational::ZERO) += ends[1] - ends[0];
        }
        Some(Joint { names: variables.into_iter().map(|(name, _)| name).collect(), atoms })
    }

    fn values(&self, column: usize) -> BTreeSet<&String> {
        self.atoms.keys().map(|values| &values[column]).collect()
    }

    /// The value of a variable that has only one, or else their number.
    pub fn summary(&self, name: &str) -> String {
        let column = self.names.iter().position(|own| own == name);
        match Vec::from_iter(column.into_iter().flat_map(|column| self.values(column)))[..] {
            [only] => only.clone(),
            ref values => format!("a random variable with {}", counted(values.len(), "value")),
        }
    }

    /// Of the variables that are not constant, if there are any.
    pub fn table(&self) -> Option<WitnessTable> {
        let columns = Vec::from_iter((0..self.names.len()).filter(|column| self.values(*column).len() > 1));
        let chosen = |all: &[String]| Vec::from_iter(columns.iter().map(|column| all[*column].clone()));
        let variables = chosen(&self.names);
        let caption = match &variables[..] {
            [] => return None,
            [only] => format!("the distribution of {only}"),
            [others @ .., last] => format!("the joint distribution of {} and {last}", others.join(", ")),
        };
        let rows = self.atoms.iter().map(|(values, mass)| [chosen(values), vec![decimal::format(mass)]].concat());
        let header = [&variables[..], &["probability".into()]].concat();
        Some(WitnessTable { variables, caption, header, rows: rows.collect(), ..WitnessTable::default() })
    }
}
