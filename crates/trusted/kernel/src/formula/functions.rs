//! Properties of functions and sets, and functions through given points. The library says what each means.

use super::{General, Op, Renaming, Sort, Symbol, Term};
use crate::library::{DEFINITIONS, EXTENSIONS, Fact};

pub(crate) fn named(entries: &'static [Fact], name: &str) -> Option<&'static Fact> {
    entries.iter().find(|entry| entry.name == name)
}

/// The variables of an extension theorem: its parameters, its function, and what is given at each of two points.
pub fn extension_variables(theorem: &Fact) -> Option<(Vec<Term>, Term, [Vec<Term>; 2])> {
    let mut parameters = Vec::from_iter(theorem.problem().claim().variables.iter().map(|own| own.term.clone()));
    let mut first = parameters.split_off(1 + parameters.iter().position(|own| own.sort().signature().is_some())?);
    let (function, second) = (parameters.pop()?, first.split_off(first.len() / 2));
    Some((parameters, function, [first, second]))
}

/// The spaces at which the values have the sorts of the variables.
pub(crate) fn fitted<'a>(variables: impl Iterator<Item = &'a Term>, values: &[Term]) -> Option<Renaming> {
    let mut renaming = Renaming::default();
    variables.zip(values).all(|(variable, value)| renaming.unify(variable.sort(), value.sort())).then_some(renaming)
}

pub(super) fn property_sort(name: &str, args: &[Term]) -> Option<Sort> {
    let variables = &named(&DEFINITIONS, name)?.problem().claim().variables;
    fitted(variables.iter().map(|own| &own.term), args).filter(|_| args.len() == variables.len())?;
    Some(Sort::Condition)
}

pub(super) fn extension_sort(name: &str, args: &[Term]) -> Option<Sort> {
    let (parameters, function, [datum, _]) = extension_variables(named(&EXTENSIONS, name)?)?;
    args.len().checked_sub(parameters.len()).filter(|count| *count > 0 && count % datum.len() == 0)?;
    Some(fitted(parameters.iter().chain(datum.iter().cycle()), args)?.sort(function.sort()))
}

impl Term {
    /// `None` unless the library defines such a property of such values.
    pub fn property(name: &str, args: &[&Term]) -> Option<Term> {
        let property = General::Property(&named(&DEFINITIONS, name)?.name);
        Term::checked(Op::General(property), args.iter().copied().cloned().collect())
    }

    /// `None` unless the library has such an extension theorem for such data.
    pub fn extension(name: &str, args: Vec<Term>) -> Option<Term> {
        Term::checked(Op::General(General::Extension(&named(&EXTENSIONS, name)?.name)), args)
    }

    pub fn as_property(&self) -> Option<(&'static str, &[Term])> {
        if let Op::General(General::Property(name)) = self.op() { Some((name, self.args())) } else { None }
    }

    /// What a property says. Wherever the property is defined, so is this, and the two are equal.
    pub fn meaning(&self) -> Option<Term> {
        let definition = named(&DEFINITIONS, self.as_property()?.0)?.problem().claim();
        let (_, at_values) = definition.instance(Renaming::default(), self.args()).ok()?;
        Some(at_values(&definition.conclusion).holds())
    }

    /// That a function has a value at every point, or that anything else has one.
    pub fn defined_throughout(&self) -> Term {
        let Some(([sort], _)) = self.sort().signature() else { return self.defined() };
        let point = Term::fresh_of(sort);
        Term::every(&Term::truth(true).of(&point), &self.at(&point).defined().of(&point))
    }

    /// Whether its form shows that.
    pub(crate) fn is_total_throughout(&self) -> bool {
        let Some(([sort], _)) = self.sort().signature() else { return self.is_total() };
        self.at(&Term::fresh_of(sort)).is_total()
    }

    /// That all large enough numbers in a range lie in a set.
    pub fn eventually(range: &Term, set: &Term) -> Term {
        Term::apply(Op::General(General::Property("eventually")), vec![range.clone(), set.clone()])
    }

    pub fn gradient(&self, point: &Term) -> Term {
        Term::symbol(Symbol::Gradient, &[self, point])
    }
}
