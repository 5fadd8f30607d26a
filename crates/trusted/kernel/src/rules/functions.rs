//! The rules for properties of functions, gradients, and functions through given points.

use rustc_hash::{FxHashMap, FxHashSet};

use super::logic::numbered;
use super::{Replay, Subgoals, new_point, value};
use crate::formula::evaluate::{Arithmetic, Evaluator, NoEnvironment, Tape, Value, truth_of};
use crate::formula::expansion::Expansion;
use crate::formula::functions::{extension_variables, fitted, named};
use crate::formula::{General, Meter, Op, Regularity, Space, Symbol, Term};
use crate::library::EXTENSIONS;
use crate::number::{Binary, Interval};
use crate::{Goal, Rejection, ensure};

const BITS: u32 = 192;
const MAX_DIMENSION: u32 = 256;

/// Adds what a property that is known to be true, or to be false, says.
pub fn definition(goal: &Goal, index: usize) -> Subgoals {
    let known = numbered(goal, index)?;
    let meaning = known.meaning().or_else(|| Some(known.not().meaning()?.not())).ok_or(Rejection::NothingToUnfold)?;
    Ok(vec![goal.assuming(&[meaning], goal.claim())])
}

/// The chain rule for Fréchet derivatives, at a point and in a direction.
struct Chain {
    point: Term,
    varying: FxHashSet<Term>,
    /// Where these hold and a derivative is defined, the term is differentiable and has it.
    conditions: Vec<Term>,
    done: FxHashMap<Term, Term>,
}

impl Chain {
    fn of(&mut self, term: &Term) -> Option<Term> {
        if let Some(known) = self.done.get(term) {
            return Some(known.clone());
        }
        let derivative = match (term.op(), term.args()) {
            _ if !self.varying.contains(term) => term.zero_like(),
            (Op::Binary(Binary::Pow), [norm, exponent])
                if let (Some([v]), Some(even @ 2..)) =
                    (norm.arguments_of(Symbol::Norm), exponent.as_small_integer())
                    && (even % 2 == 0 && v.sort().column().is_some()) =>
            {
                Term::number(even) * v.dot(v).powi(even / 2 - 1) * v.dot(&self.of(v)?)
            }
            // Linear, and then bilinear.
            (Op::Neg | Op::Add | Op::Sub | Op::General(General::Symbol(Symbol::Transpose | Symbol::Trace)), args) => {
                term.with_args(args.iter().map(|arg| self.of(arg)).collect::<Option<_>>()?)
            }
            (Op::Mul | Op::General(General::Symbol(Symbol::Dot)), [a, b]) => {
                term.with_args(vec![self.of(a)?, b.clone()]) + term.with_args(vec![a.clone(), self.of(b)?])
            }
            (Op::General(General::Symbol(Symbol::Norm)), [v]) if v.sort().column().is_some() => {
                v.dot(&self.of(v)?) / term
            }
            (Op::General(General::Symbol(Symbol::Apply)), [f, v]) if !self.varying.contains(f) => {
                Term::checked(Op::General(General::Symbol(Symbol::Gradient)), vec![f.clone(), v.clone()])?
                    .dot(&self.of(v)?)
            }
            _ if term.is_opaque() => return None,
            // A smooth function of its arguments. The branches of an `if` stay, since only one of them need be smooth.
            (_, args) => {
                let is_input = |part: &Term| {
                    part.is_opaque() || *part == self.point || (*term.op() != Op::If && args.contains(part))
                };
                let mut inner = Term::subterms_of(args);
                inner.retain(|part| part.is_number() && self.varying.contains(*part) && is_input(part));
                // With names that always have a value, a test of whether an input has one would be folded away.
                let names = Vec::from_iter(inner.iter().map(|input| Term::stand_in(input.sort())));
                let pairs = Vec::from_iter(inner.iter().copied().cloned().zip(names.iter().cloned()));
                let formula = Some(term.replace(&pairs)).filter(|formula| !formula.contains(&self.point))?;
                let back =
                    Vec::from_iter(pairs.into_iter().filter(|(_, name)| formula.contains(name)).map(|(a, b)| (b, a)));
                self.conditions.push(formula.regular(&names, Regularity::Smooth).replace(&back));
                let part = |(name, own): &(Term, Term)| Some(formula.derivative(name)?.replace(&back) * self.of(own)?);
                Term::sum(back.iter().map(part).collect::<Option<Vec<_>>>()?)
            }
        };
        self.done.insert(term.clone(), derivative.clone());
        Some(derivative)
    }
}

/// For a gradient: a condition, and the derivative in the direction wherever that condition holds and it is defined.
pub fn directional_derivative(gradient: &Term, direction: &Term) -> Option<(Term, Term)> {
    let [f, x] = gradient.arguments_of(Symbol::Gradient)? else { return None };
    let point = Term::fresh_of(x.sort());
    let (body, done) = (f.at(&point), [(point.clone(), direction.clone())].into_iter().collect());
    let varying = body.dependents(std::slice::from_ref(&point));
    let mut chain = Chain { point: point.clone(), varying, conditions: vec![x.defined(), f.at(x).defined()], done };
    let derivative = chain.of(&body)?.substitute(&point, x);
    Some((Term::all(chain.conditions).substitute(&point, x), derivative))
}

/// The subgoals are: the chain rule applies, and gives `dot(slope, direction)`; and the claim, given the gradient.
pub fn differentiate(goal: &Goal, gradient: &Term, slope: &Term, direction: &Term) -> Subgoals {
    let equation = value(gradient, slope)?.same(value(slope, gradient)?);
    ensure(!equation.contains(new_point(goal, value(direction, slope)?)?), Rejection::NotNew(direction.clone()))?;
    let (applies, derivative) =
        directional_derivative(gradient, direction).ok_or_else(|| Rejection::NoDerivative(gradient.clone()))?;
    let agrees = applies.and(&slope.dot(direction).equals(&derivative));
    ensure(!agrees.is_uncertain(), Rejection::Uncertain)?;
    Ok(vec![goal.claiming(&agrees.holds()), goal.assuming(&[equation], goal.claim())])
}

/// The entries of a number or of a vector in a fixed space, as basis vectors.
fn axes(like: &Term) -> Option<Vec<Term>> {
    match like.sort().column()? {
        Space::Line => Some(vec![Term::one()]),
        space @ Space::Fixed(size @ ..=MAX_DIMENSION) => {
            Some((1..=size).map(|i| Term::basis(space, &Term::number(i))).collect())
        }
        _ => None,
    }
}

/// The entries of terms without variables, one after another.
fn entries(terms: &[Term], expansion: &mut Expansion, meter: &Meter) -> Result<Vec<Value>, Rejection> {
    let mut found = Vec::new();
    for term in terms {
        for axis in axes(term).filter(|_| term.is_constant()).ok_or(Rejection::MalformedWitness)? {
            let entry = Some(expansion.term(&axis.dot(term))?).filter(|entry| !entry.is_general());
            let entry = entry.ok_or(Rejection::MalformedWitness)?.value(BITS, &NoEnvironment, meter)?;
            found.push(entry.total().ok_or(Rejection::MalformedWitness)?);
        }
    }
    Ok(found)
}

/// Evaluates the hypotheses of an extension theorem at each ordered pair of data. A single datum is paired with itself.
/// The subgoals are: the data are defined; and the claim, given the theorem's conclusion at each datum.
pub fn extend(replay: &mut Replay, goal: &Goal, function: &Term) -> Subgoals {
    let Op::General(General::Extension(name)) = function.op() else { return Err(Rejection::MalformedWitness) };
    let (theorem, meter) = (named(&EXTENSIONS, name).ok_or(Rejection::MalformedWitness)?, replay.meter);
    let (parameters, own, [datum, other]) = extension_variables(theorem).ok_or(Rejection::MalformedWitness)?;
    let (claim, (given, data)) = (theorem.problem().claim(), function.args().split_at(parameters.len()));
    let renaming = fitted(parameters.iter().chain(&datum), function.args()).ok_or(Rejection::MalformedWitness)?;
    let [parameters, datum, other] =
        [parameters, datum, other].map(|own| Vec::from_iter(own.iter().map(|variable| variable.renamed(&renaming))));

    // The hypotheses as a formula in the entries of the variables.
    let (mut inputs, mut pairs, mut expansion) = (Vec::new(), Vec::new(), Expansion::new(false, meter));
    for variable in parameters.iter().chain(&datum).chain(&other) {
        let axes = axes(variable).ok_or(Rejection::MalformedWitness)?;
        inputs.extend(axes.iter().map(|_| Term::fresh(false)));
        let parts = inputs[inputs.len() - axes.len()..].iter().zip(&axes).map(|(entry, axis)| entry * axis);
        pairs.push((variable.clone(), Term::sum(parts)));
    }
    let formula = expansion.term(&Term::all(claim.hypotheses.clone()).renamed(&renaming).replace(&pairs))?;
    ensure(!formula.is_general(), Rejection::NotScalar)?;
    let tape = Tape::compile(&[formula.holds()], &inputs);
    let mut rough = Evaluator::<Interval>::new(tape.clone(), (), &NoEnvironment);
    let mut exact = Evaluator::<Value>::new(tape, BITS, &NoEnvironment);

    let mut read = |terms| {
        let values = entries(terms, &mut expansion, meter)?;
        Ok::<_, Rejection>((Vec::from_iter(values.iter().map(|value| Interval::from_value(value, &()))), values))
    };
    let (fixed, rows) = (read(given)?, data.chunks(datum.len()).map(read).collect::<Result<Vec<_>, _>>()?);
    let pairs = (0..rows.len()).flat_map(|i| (0..rows.len()).map(move |j| (i, j)));
    for (i, j) in pairs.filter(|(i, j)| i != j || rows.len() == 1) {
        rough.run(&[&fixed.0[..], &rows[i].0, &rows[j].0].concat(), meter)?;
        if truth_of(rough.output(0)) != Some(true) {
            exact.run(&[&fixed.1[..], &rows[i].1, &rows[j].1].concat(), meter)?;
            ensure(truth_of(exact.output(0)) == Some(true), Rejection::NoExtension(i + 1, j + 1))?;
        }
    }
    replay.theorems.insert(name);
    let conclusion = claim.conclusion.renamed(&renaming).substitute(&own.renamed(&renaming), function);
    let at = |row: &[Term]| {
        conclusion
            .replace(&Vec::from_iter(parameters.iter().chain(&datum).cloned().zip(given.iter().chain(row).cloned())))
    };
    let is_defined = Term::all(function.args().iter().map(Term::defined));
    Ok(vec![goal.claiming(&is_defined), goal.assuming(&Vec::from_iter(data.chunks(datum.len()).map(at)), goal.claim())])
}
