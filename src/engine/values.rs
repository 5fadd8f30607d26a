//! The values of constant formulas, for `show`, `proved iff` and `eval`.

use kernel::formula::{Symbol, Term};
use prover::{BadInput, Evaluation};

use super::models;
use super::sharing::Sharing;
use super::statement::parse;
use super::timer::TIME_RAN_OUT;
use crate::outcome::Status;
use crate::spec::{Cell, Check, InputError, Spec, Text};

pub(crate) const SHOWN_DIGITS: usize = 4;

pub(crate) fn unknown_for_time() -> String {
    format!("unknown: {TIME_RAN_OUT}")
}

/// The value of a constant formula, read as [`evaluate`] does.
pub(crate) fn value_of(
    spec: &Spec,
    check: Option<&Check>,
    cell: &Cell,
    formula: &Text,
    digits: usize,
    sharing: &Sharing,
) -> Result<Evaluation, InputError> {
    let mut found = None;
    evaluate(spec, check, cell, std::slice::from_ref(formula), digits, sharing, |_, value| found = Some(value))?;
    Ok(found.expect("each formula has a value"))
}

/// Hands on the values of some constant formulas, read with the names of a spec, of a cell and perhaps of a check.
/// Each comes with the position of its formula, and may be followed by a sharper one.
pub(crate) fn evaluate(
    spec: &Spec,
    check: Option<&Check>,
    cell: &Cell,
    formulas: &[Text],
    digits: usize,
    sharing: &Sharing,
    mut receive: impl FnMut(usize, Evaluation),
) -> Result<(), InputError> {
    if formulas.is_empty() {
        return Ok(());
    }
    if check.is_none() {
        formulas.iter().try_for_each(|formula| spec.refuse_misreading(formula))?;
    }
    let mut context = spec.context(formulas, check, cell);
    models::measure(spec, &mut context.statement)?;
    let mut problem = parse(&context)?;
    let evidence = sharing.join(&mut problem);
    formulas.iter().enumerate().try_for_each(|(position, formula)| {
        let mut so_far = |value: &Evaluation| {
            if let Evaluation::Number(_) = value {
                receive(position, value.clone())
            }
        };
        let value = prover::evaluate_in_stages(&problem, &formula.value, digits, &evidence, &mut so_far);
        let explained = |value| match value {
            Evaluation::Unknown(_) if problem.formula(&formula.value).is_ok_and(|term| is_about_functions(&term)) => {
                Evaluation::Unknown(
                    "`grad`, `prox` and properties of functions are not evaluated; state a claim about it".into(),
                )
            }
            value => value,
        };
        value.map(|value| receive(position, explained(value))).map_err(|error| match error {
            BadInput::Statement(error) => context.locate(error),
            BadInput::Formula(error) | BadInput::Invariant(_, error) => formula.formula_error(error),
            BadInput::Use(_, message) => formula.error(message),
        })
    })
}

fn is_about_functions(term: &Term) -> bool {
    let symbols = [Symbol::Gradient, Symbol::Prox, Symbol::Differentiable];
    let is_call =
        |part: &&Term| part.as_property().is_some() || symbols.iter().any(|own| part.arguments_of(*own).is_some());
    term.subterms().iter().any(is_call)
}

pub(crate) fn described(value: prover::Evaluation, digits: usize) -> (String, Status) {
    match value {
        prover::Evaluation::Number(value) => (format!("{value:.digits$}"), Status::AsExpected),
        prover::Evaluation::Truth(truth) => (truth.to_string(), Status::AsExpected),
        prover::Evaluation::Undefined => ("undefined".into(), Status::Unexpected),
        prover::Evaluation::Unknown(reason) => (format!("unknown: {reason}"), Status::Undecided),
    }
}
