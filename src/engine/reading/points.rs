//! The points that a statement visits at a witness, under the names that it has for them.

use indexmap::{IndexMap, IndexSet};
use kernel::formula::syntax::{Form, parse_definition};
use kernel::formula::{General, Op, Sort, Symbol, Term};

use super::Reading;
use crate::outcome::WitnessTable;
use crate::wording::{entries, formula};

const MAX_INDEX: i64 = 200;
/// The work of reading the iterates grows with the square of their number, so a longer table gets no names.
const MAX_NAMED_ROWS: usize = 32;
const MAX_NAME: usize = 30;

/// A sequence of `let`, with the index and the value of each element.
pub(crate) type Path = (String, Vec<(i64, Term)>);

/// The sort of a function's argument, or of a set's points.
pub(crate) fn domain(function: &Term) -> Option<&Sort> {
    function.sort().signature()?.0.first()
}

impl Reading<'_> {
    /// The formulas at which the statement takes a value, a gradient, a proximal point or a projection.
    pub fn arguments(&self, sort: &Sort) -> IndexSet<Term> {
        let whole = self.problem.claim().failure().unrolled();
        let is_read = |part: &&Term| {
            use Symbol::{Apply, Gradient, Projection, Prox};
            matches!(part.op(), Op::General(General::Symbol(Apply | Gradient | Prox | Projection)))
        };
        let points = whole.subterms().into_iter().filter(is_read).filter_map(|part| part.args().last());
        points.filter(|at| at.sort() == sort).cloned().collect()
    }

    /// The variables and the values of `let` that are points. Among numbers, only the arguments of functions are.
    pub fn named(&mut self, sort: &Sort) -> Vec<(String, Term)> {
        let (problem, arguments) = (self.problem, self.arguments(sort));
        let variables = problem.claim().variables.iter().map(|own| (own.name.clone(), own.term.clone()));
        let values = self.defined(|form| *form == Form::Value).into_iter();
        let all = variables.chain(values.filter_map(|name| problem.formula(&name).ok().map(|term| (name, term))));
        let points = all.filter(|(_, own)| own.sort() == sort && (!own.is_number() || arguments.contains(own)));
        points.filter_map(|(name, own)| Some((name, self.point(&own)?))).collect()
    }

    /// Each sequence of points in `let`, up to the last index that the claim has, or as far as a table goes.
    pub fn iterates(&mut self, sort: &Sort) -> Vec<Path> {
        let claim = self.instance(&self.problem.claim().conclusion);
        let index = |part: &Term| match (part.op(), part.args()) {
            (Op::Element(..), [index, ..]) | (Op::Fold(..), [_, index, ..]) => index.as_small_integer(),
            _ => None,
        };
        let last = claim.subterms().into_iter().filter_map(index).max().unwrap_or(0).min(MAX_INDEX);
        let mut paths = Vec::new();
        for name in self.defined(|form| matches!(form, Form::Element(_))) {
            let element = |k: i64| {
                let element = self.problem.formula(&format!("{name}[{k}]")).ok().filter(|own| own.sort() == sort)?;
                Some((k, self.point(&element)?))
            };
            let path = Vec::from_iter((0..=last).map(element).skip_while(Option::is_none).map_while(|found| found));
            if path.len() > 1 {
                paths.push((name, path));
            }
        }
        paths
    }

    /// Says of each row of a function or a set which points of the statement it is about.
    pub fn name_rows(&mut self, table: &mut WitnessTable) {
        let variables = &self.problem.claim().variables;
        let owner = variables.iter().find(|own| table.variables.contains(&own.name));
        let is_named = table.theorem.is_some() && table.rows.len() <= MAX_NAMED_ROWS;
        let Some(sort) = owner.and_then(|own| domain(&own.term)).filter(|_| is_named) else { return };

        let mut points = self.named(sort);
        for (name, path) in self.iterates(sort) {
            points.extend(path.into_iter().map(|(k, at)| (format!("{name}[{k}]"), at)));
        }
        let mut names = IndexMap::<String, Vec<String>>::new();
        for (name, at) in points {
            names.entry(entries(&at).unwrap_or_default()).or_default().push(name);
        }
        // A point that has no name goes by its formula.
        for argument in self.arguments(sort) {
            let text = formula(self.problem, &argument);
            if let Some(at) = (text.len() <= MAX_NAME).then(|| entries(&self.point(&argument)?)).flatten() {
                names.entry(at).or_insert(vec![text]);
            }
        }
        let name = |row: &Vec<String>| names.get(&row[0]).map(|all| all.join(", ")).unwrap_or_default();
        table.names = table.rows.iter().map(name).collect();
        if table.names.iter().all(String::is_empty) {
            table.names.clear();
        }
    }

    /// The value, if the witness gives all of it.
    fn point(&mut self, term: &Term) -> Option<Term> {
        let is_left = |part: &&Term| matches!(part.op(), Op::Element(..) | Op::General(General::Extension(_)));
        self.value(term).filter(|value| value.is_constant() && !value.subterms().iter().any(is_left))
    }

    fn defined(&self, has_form: fn(&Form) -> bool) -> IndexSet<String> {
        let definitions = self.problem.statement().lets.iter().flat_map(|text| parse_definition(text));
        definitions.filter(|own| has_form(&own.form)).map(|own| own.name.text).collect()
    }
}
