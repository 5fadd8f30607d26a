//! What a check says about how to prove it: its invariants, and the values at which to use its lemmas.

use kernel::formula::syntax::FormulaError;
use kernel::formula::{Renaming, Term};
use kernel::{Problem, Variable};

use super::{BadInput, Options};

#[derive(Clone, Debug, Default)]
pub struct Hints {
    pub(crate) invariants: Vec<Term>,
    /// For some lemmas, values of some of their variables.
    pub(crate) values: Vec<(String, Vec<(Term, Term)>)>,
}

fn invariant(problem: &Problem, text: &str) -> Result<Term, FormulaError> {
    let invariant = problem.formula(text)?;
    if !invariant.is_condition() {
        let error = FormulaError::new("an invariant is a condition", &(0..text.len()));
        return Err(error.with_help("compare it with something, as in `t[k] > 0`"));
    }
    Ok(invariant)
}

fn value(problem: &Problem, variable: &Variable, text: &str) -> Result<Term, String> {
    let (sort, own) = (variable.term.sort(), &problem.claim().variables);
    let read = match own.iter().find(|own| own.name == text.trim() && own.term.sort().signature().is_some()) {
        Some(own) => Ok(own.term.clone()),
        None if sort.signature().is_some() => problem.function(text),
        None => problem.formula(text),
    };
    match read.map_err(|error| format!("in `{text}`: {error}"))? {
        value if value.is_condition() => Err(format!("`{text}` is a condition, where a value is needed")),
        value if value.is_number() != variable.term.is_number() || !Renaming::default().unify(sort, value.sort()) => {
            Err(format!("`{text}` does not have the shape of `{}`", variable.name))
        }
        value => Ok(value),
    }
}

impl Hints {
    /// Reads the invariants and the `use` entries of the options with the problem's names.
    pub fn read(problem: &Problem, options: &Options) -> Result<Hints, BadInput> {
        let mut hints = Hints::default();
        for (index, text) in options.invariants.iter().enumerate() {
            hints.invariants.push(invariant(problem, text).map_err(|error| BadInput::Invariant(index, error))?);
        }
        for (index, (name, values)) in options.uses.iter().enumerate() {
            let lemma = problem.lemmas().iter().find(|(known, _)| known == name);
            let pair = |(variable, text): &(String, String)| {
                let mut variables = lemma.iter().flat_map(|(_, lemma)| &lemma.variables);
                let known = variables
                    .find(|known| known.name == *variable)
                    .ok_or(format!("`{name}` has no variable `{variable}`"))?;
                Ok((known.term.clone(), value(problem, known, text)?))
            };
            // A function on a domain brings its derivatives along.
            let is_variable =
                |name: &String| lemma.iter().flat_map(|(_, lemma)| &lemma.variables).any(|own| own.name == *name);
            let derivative = |form: &str, (variable, text): &(String, String)| {
                (format!("{form}({variable})"), format!("{form}({text})"))
            };
            let derivatives =
                ["grad", "laplacian"].iter().flat_map(|form| values.iter().map(|own| derivative(form, own)));
            let values =
                Vec::from_iter(values.iter().cloned().chain(derivatives.filter(|(name, _)| is_variable(name))));
            let values =
                values.iter().map(pair).collect::<Result<_, _>>().map_err(|error| BadInput::Use(index, error))?;
            hints.values.push((name.clone(), values));
        }
        Ok(hints)
    }
}
