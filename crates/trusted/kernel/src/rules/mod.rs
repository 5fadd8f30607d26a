//! The rules. Each takes a goal and returns subgoals that together imply it.

mod algebra;
mod bisect;
mod calculus;
mod coefficients;
mod computation;
mod functions;
mod general;
mod integers;
mod logic;
mod objects;
pub mod semidefinite;
#[cfg(test)]
mod tests;
mod variables;

use std::collections::BTreeSet;

pub use calculus::gap_limit;
pub use coefficients::exponent_unit;
pub use functions::directional_derivative;
pub use general::{expansion, on_the_line};

use super::known_facts::KnownFacts;
use super::{Goal, Inequality, Problem, Rejection, Rule, ensure, library};
use crate::formula::{MAX_DEPTH, Meter, Op, Term};

type Subgoals = Result<Vec<Goal>, Rejection>;

/// The state of a replay: the lemmas and object facts established so far, and the theorems relied on.
pub struct Replay<'a> {
    problem: &'a Problem,
    meter: &'a Meter,
    lemmas: BTreeSet<String>,
    known_facts: KnownFacts,

    theorems: BTreeSet<&'static str>,
}

impl<'a> Replay<'a> {
    pub fn new(problem: &'a Problem, meter: &'a Meter) -> Self {
        let (lemmas, known_facts, theorems) = Default::default();
        Replay { problem, meter, lemmas, known_facts, theorems }
    }

    /// Takes a lemma of the statement as proved. A verdict comes only from `check`, which proves or lists it.
    pub fn admit_lemma(&mut self, name: &str) {
        self.lemmas.insert(name.to_owned());
    }

    pub(super) fn into_theorems(self) -> BTreeSet<&'static str> {
        self.theorems
    }

    /// Checks that the proof closes all the goals, and has no steps to spare.
    pub fn close(&mut self, goals: Vec<Goal>, proof: &[Rule]) -> Result<(), Rejection> {
        let mut goals: Vec<Goal> =
            goals.into_iter().rev().filter(is_open).map(|goal| goal.with_facts(&self.known_facts)).collect();
        for (index, rule) in proof.iter().enumerate() {
            let goal = goals.pop().ok_or(Rejection::SpareStep)?;
            let subgoals = self.apply(&goal, rule).map_err(|rejection| match rejection {
                Rejection::Exhausted => rejection,
                cause => Rejection::Step { number: index + 1, claim: goal.claim().clone(), cause: cause.into() },
            })?;
            goals.extend(subgoals.into_iter().rev());
            if let Rule::Fact { name, .. } = rule {
                self.theorems.extend(library::find(name, self.problem)?.rests_on()?);
            }
        }
        goals.pop().map_or(Ok(()), |goal| Err(Rejection::Unproved(goal.claim().clone())))
    }

    /// One step. Subgoals that claim `true` are left out.
    pub fn apply(&mut self, goal: &Goal, rule: &Rule) -> Subgoals {
        let meter = self.meter;
        self.charge_for(goal)?;
        let terms = rule.terms();
        if let Some(term) = terms.iter().find(|term| !term.is_spellable()) {
            return Err(Rejection::Unspellable((*term).clone()));
        }
        ensure(
            takes_general(rule) || !(goal.is_general() || terms.iter().any(|term| term.is_general())),
            Rejection::NotScalar,
        )?;
        let mut subgoals = match rule {
            Rule::Evident => computation::evident(goal, meter),
            Rule::Evaluate { bits } => computation::evaluate(goal, *bits, meter),
            Rule::Bisect { cell, tree } => bisect::bisect(self, goal, cell, tree),
            Rule::Coefficients => coefficients::coefficients(goal, meter),
            Rule::Unfold => logic::unfold(goal),
            Rule::Disjunct(index) => logic::disjunct(goal, *index),
            Rule::Introduce(variable) => logic::introduce(goal, variable),
            Rule::Cases(condition) => logic::cases(goal, condition),
            Rule::Either(hypothesis) => logic::either(self, goal, *hypothesis),
            Rule::Have(condition) => logic::have(goal, condition),
            Rule::Forget(hypotheses) => logic::forget(goal, hypotheses),
            Rule::Lemma { name, values } => logic::lemma(self, goal, name, values),
            Rule::Enumerate { variable, first, last } => variables::enumerate(self, goal, variable, *first, *last),
            Rule::Eliminate { variable, value } => variables::eliminate(goal, variable, value),
            Rule::Name { variable, term } => variables::name(goal, variable, term),
            Rule::Combine(parts) => algebra::combine(goal, parts, meter),
            Rule::Replace { term, with } => algebra::replace(goal, term, with),
            Rule::TakeBranches => algebra::take_branches(goal, meter),
            Rule::Apply { function, larger, smaller } => algebra::apply(goal, *function, larger, smaller, meter),
            Rule::Anchor(anchor) => calculus::anchor(self, goal, anchor),
            Rule::Tangent(centre) => calculus::tangent(goal, centre, meter),
            Rule::Bound { term, terms } => calculus::bound(self, goal, term, *terms),
            Rule::Primitive { integral, variable, primitive } => {
                calculus::primitive(goal, integral, variable, primitive)
            }
            Rule::Induct { variable, start, order } => integers::induct(self, goal, variable, start, *order),
            Rule::Peel { term, end } => integers::peel(goal, term, *end),
            Rule::Telescope(telescope) => integers::telescope(goal, telescope),
            Rule::Instantiate { condition, value } => logic::instantiate(goal, *condition, value),
            Rule::Choose { condition, variable } => logic::choose(goal, *condition, variable),
            Rule::Fact { name, values } => logic::fact(self, goal, name, values),
            Rule::Unroll { term, end } => integers::unroll(goal, term, *end),
            Rule::Expand { equations, coordinates } => general::expand(goal, equations, *coordinates, meter),
            Rule::Abstract => general::abstracted(goal),
            Rule::Integrate(integrate) => general::integrate(goal, integrate),
            Rule::Spectral(spectral) => general::spectral(goal, spectral),
            Rule::Limit { term, start, terms } => general::limit(goal, term, start, *terms, meter),
            Rule::Definition(condition) => functions::definition(goal, *condition),
            Rule::Differentiate { gradient, slope, direction } => {
                functions::differentiate(goal, gradient, slope, direction)
            }
            Rule::Diagonalise(step) => general::diagonalise(goal, step),
            Rule::Extend(function) => functions::extend(self, goal, function),
            Rule::Semidefinite(step) => semidefinite::semidefinite(goal, step, meter),
        }?;
        self.theorems.extend(theorem(rule));
        subgoals.retain(is_open);
        let shallow =
            |goal: &Goal| goal.hypotheses().iter().chain([goal.claim()]).all(|term| term.depth() <= 2 * MAX_DEPTH);
        ensure(subgoals.iter().all(shallow), Rejection::TooDeep)?;
        Ok(subgoals)
    }

    /// Charges for walking over a goal, or making one of its size.
    fn charge_for(&self, goal: &Goal) -> Result<(), Rejection> {
        let nodes = Term::subterms_of(goal.hypotheses().iter().chain([goal.claim()])).len();
        Ok(self.meter.charge(500 + 60 * nodes as u64)?)
    }
}

pub fn is_open(goal: &Goal) -> bool {
    *goal.claim().op() != Op::Truth(true)
}

/// Whether a rule may be used where there are vectors, functions or quantifiers.
fn takes_general(rule: &Rule) -> bool {
    let is_numeric =
        matches!(rule, Rule::Evaluate { .. } | Rule::Bisect { .. } | Rule::Coefficients | Rule::TakeBranches);
    let is_calculus = matches!(rule, Rule::Anchor(_) | Rule::Tangent(_) | Rule::Bound { .. } | Rule::Primitive { .. });
    !is_numeric && !is_calculus && !matches!(rule, Rule::Telescope(_))
}

/// The theorem behind every step of this rule.
fn theorem(rule: &Rule) -> Option<&'static str> {
    match rule {
        Rule::Anchor(_) => Some("the mean value theorem"),
        Rule::Tangent(_) => Some("Taylor's theorem"),
        Rule::Primitive { .. } => Some("the fundamental theorem of calculus"),
        Rule::Differentiate { .. } => Some("the chain rule"),
        Rule::Spectral(_) | Rule::Diagonalise(_) => Some("the spectral theorem"),
        Rule::Limit { .. } => Some("the limits and asymptotic series of the table of facts"),
        _ => None,
    }
}

/// A term that a step brings in, which must be a number.
fn number(term: &Term) -> Result<&Term, Rejection> {
    if !term.is_number() || term.is_uncertain() { Err(Rejection::NotANumber(term.clone())) } else { Ok(term) }
}

/// The same for a number, a vector or a matrix of the sort of `like`.
fn value<'t>(term: &'t Term, like: &Term) -> Result<&'t Term, Rejection> {
    let fits = term.sort() == like.sort() && term.sort().spaces().is_some() && !term.is_uncertain();
    if fits { Ok(term) } else { Err(Rejection::WrongSort(term.clone())) }
}

fn condition(term: &Term) -> Result<&Term, Rejection> {
    if term.is_condition() && !term.is_uncertain() { Ok(term) } else { Err(Rejection::NotACondition(term.clone())) }
}

fn variable(term: &Term) -> Result<&Term, Rejection> {
    if term.is_variable() { Ok(term) } else { Err(Rejection::NotAVariable(term.clone())) }
}

fn new_variable<'t>(goal: &Goal, term: &'t Term) -> Result<&'t Term, Rejection> {
    new_point(goal, variable(term)?)
}

/// A variable for a number, a vector or a matrix.
fn point(term: &Term) -> Result<&Term, Rejection> {
    let is_point = term.name().is_some() && term.is_total() && term.sort().spaces().is_some();
    if is_point { Ok(term) } else { Err(Rejection::NotAVariable(term.clone())) }
}

fn new_point<'t>(goal: &Goal, term: &'t Term) -> Result<&'t Term, Rejection> {
    if goal.mentions(point(term)?) { Err(Rejection::NotNew(term.clone())) } else { Ok(term) }
}

/// A term of the variable's sort that does not depend on it.
fn independent<'t>(term: &'t Term, variable: &Term) -> Result<&'t Term, Rejection> {
    if (if variable.is_number() { number(term)? } else { value(term, variable)? }).contains(variable) {
        Err(Rejection::Dependent(term.clone()))
    } else {
        Ok(term)
    }
}

fn inequality(goal: &Goal) -> Result<Inequality, Rejection> {
    Inequality::of(goal.claim()).ok_or(Rejection::NotAComparison)
}

/// The claim as `gap >= 0` or `gap > 0`.
fn one_sided(goal: &Goal) -> Result<Inequality, Rejection> {
    let claim = inequality(goal)?;
    if claim.is_one_sided() { Ok(claim) } else { Err(Rejection::NotAnInequality) }
}
