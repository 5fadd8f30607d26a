//! The rules that take a general goal towards one in numbers.

use rustc_hash::{FxHashMap, FxHashSet};

use super::logic::numbered;
use super::{Subgoals, condition, new_point, new_variable, number, value};
use crate::analysis::asymptotic::{self, Limit};
use crate::formula::algebra::optional;
use crate::formula::expansion::Expansion;
use crate::formula::{Fold, General, Meter, Op, Spatial, Symbol, Term};
use crate::number::{Signs, Unary};
use crate::{Diagonalise, Goal, Integrate, Rejection, Signed, Spectral, ensure};

/// The expansion under the given conditions of a goal. Each that is an equation is read from left to right.
pub fn expansion<'m>(
    goal: &Goal,
    equations: &[usize],
    coordinates: bool,
    meter: &'m Meter,
) -> Result<Expansion<'m>, Rejection> {
    let mut expansion = Expansion::new(coordinates, meter);
    for index in equations {
        let known = numbered(goal, *index)?;
        ensure(!known.is_uncertain(), Rejection::Uncertain)?;
        expansion.assume(known)?;
        if let Some([left, right]) = known.as_equation() {
            optional(expansion.learn(left, right))?;
        }
    }
    Ok(expansion)
}

/// Multiplies out the claim and the hypotheses.
pub fn expand(goal: &Goal, equations: &[usize], coordinates: bool, meter: &Meter) -> Subgoals {
    let mut expansion = expansion(goal, equations, coordinates, meter)?;
    Ok(vec![goal.changed(|condition| expansion.term(condition))?])
}

/// New variables in place of opaque terms.
struct Abstraction {
    taken: FxHashSet<String>,
    integers: FxHashSet<Term>,
    lengths: Vec<Term>,
    done: FxHashMap<Term, Term>,
}

impl Abstraction {
    fn of(&mut self, term: &Term) -> Term {
        if !term.is_general() {
            return term.clone();
        } else if let Some(known) = self.done.get(term) {
            return known.clone();
        }
        let is_rounded = matches!(term.op(), Op::Unary(Unary::Floor | Unary::Ceil)) && term.args()[0].is_opaque();
        let scalar = match term.op() {
            // A fold is a formula in numbers if what is opaque in it is the same at each point.
            Op::Fold(fold @ (Fold::Sum | Fold::Product | Fold::Integral), _)
                if let Some((bound, body)) = term.opened()
                    && !body.dependents(std::slice::from_ref(&bound)).iter().any(is_unknown) =>
            {
                Term::fold(*fold, &bound, &self.of(&term.args()[0]), &self.of(&term.args()[1]), &self.of(&body))
            }
            Op::Element(system, _)
                if !system.bodies().any(Term::is_general)
                    && term.args().iter().all(|arg| arg.is_number() && arg.is_total()) =>
            {
                term.with_args(term.args().iter().map(|arg| self.of(arg)).collect())
            }
            _ if is_unknown(term) || is_rounded => self.variable(term),
            _ => term.with_args(term.args().iter().map(|arg| self.of(arg)).collect()),
        };
        // Two terms of unknown value need not be equal.
        if !term.is_uncertain() {
            self.done.insert(term.clone(), scalar.clone());
        }
        scalar
    }

    fn variable(&mut self, term: &Term) -> Term {
        let mut names = (self.taken.len()..).map(|count| format!("g.{count}"));
        let name = names.find(|name| self.taken.insert(name.clone())).unwrap_or_default();
        let variable = Term::variable(&name, term.is_integer() || self.integers.contains(term));
        self.lengths.extend(term.is_length().then(|| variable.has_sign(Signs::NON_NEGATIVE)));
        if term.is_condition() { variable.has_sign(Signs::POSITIVE) } else { variable }
    }
}

/// `Holds` and `Defined` can tell whether a part has a value, and a variable always has one.
fn is_unknown(term: &Term) -> bool {
    term.is_opaque() || (term.is_general() && matches!(term.op(), Op::Holds | Op::Defined))
}

/// The goal for all values of its opaque terms. Give each new variable the value of its term, or 0 if that has none:
/// then each condition that is defined keeps its value.
pub fn abstracted(goal: &Goal) -> Subgoals {
    let is_integer = |hypothesis: &&Term| *hypothesis.op() == Op::IsInteger && !hypothesis.is_uncertain();
    let mut abstraction = Abstraction {
        taken: goal.all_variables().iter().filter_map(Term::name).map(String::from).collect(),
        integers: goal.hypotheses().iter().filter(is_integer).map(|hypothesis| hypothesis.args()[0].clone()).collect(),
        lengths: Vec::new(),
        done: FxHashMap::default(),
    };
    let mut is_claim = true;
    let scalar = goal.changed(|condition| {
        let says_nothing = !std::mem::take(&mut is_claim) && (is_unknown(condition) || is_unknown(&condition.not()));
        Ok::<_, Rejection>(if says_nothing { Term::truth(true) } else { abstraction.of(condition) })
    })?;
    Ok(vec![scalar.assuming(&abstraction.lengths, scalar.claim())])
}

/// That a number has the sign, or that a matrix is zero.
fn has_sign(term: &Term, sign: Signed) -> Option<Term> {
    match sign {
        Signed::Zero => Some(term.same(&term.zero_like())),
        Signed::NonNegative | Signed::Positive if term.is_number() => Some(term.has_sign(sign.signs())),
        _ => None,
    }
}

/// The ends of a sum, an integral or an expectation, and what it adds up at a point. An expectation is of no kind of fold.
fn integrand(total: &Term, point: &Term) -> Option<(Option<Fold>, [Term; 2], Term)> {
    match (total.op(), total.args()) {
        (Op::Fold(kind @ (Fold::Sum | Fold::Integral), _), [lower, upper, ..]) => {
            Some((Some(*kind), [lower.clone(), upper.clone()], total.body_at(point)?))
        }
        _ => Some((None, [Term::zero(), Term::one()], total.arguments_of(Symbol::Mean)?[0].at(point))),
    }
}

/// Sums, integrals and expectations are linear and keep order. The subgoals are: the parts are defined and have one
/// range, which is not reversed, and the events are almost sure; the relation at a point of the range and the events;
/// and the claim, given the relation between the totals.
pub fn integrate(goal: &Goal, Integrate { variable, parts, constant, sign, almost_surely }: &Integrate) -> Subgoals {
    let read = |total: &Term| integrand(total, variable).ok_or(Rejection::NotIntegrals);
    let is_counter = new_variable(goal, variable)?.is_integer();
    let (kind, [lower, upper], _) = read(&parts.first().ok_or(Rejection::NotIntegrals)?[1])?;
    let (is_sum, is_strict) = (kind == Some(Fold::Sum), *sign == Signed::Positive);
    let is_allowed = !(is_strict && kind == Some(Fold::Integral)) && (kind.is_none() || almost_surely.is_empty());
    ensure(is_counter == is_sum && is_allowed, Rejection::NotIntegrals)?;
    let size = &upper - &lower + i64::from(is_sum);
    let (mut whole, mut at_point, mut needed) = (&size * value(constant, constant)?, constant.clone(), Vec::new());
    for [left, total, right] in parts {
        let (own_kind, ends, body) = read(total)?;
        let between = |middle: Term| {
            Term::checked(Op::Mul, vec![Term::checked(Op::Mul, vec![left.clone(), middle])?, right.clone()])
        };
        let (part, body) =
            between(total.clone()).zip(between(body)).filter(|_| own_kind == kind).ok_or(Rejection::NotIntegrals)?;
        (whole, at_point) = (whole + value(&part, constant)?, at_point + body);
        needed.extend(
            ends.iter().zip([&lower, &upper]).filter(|(own, end)| own != end).map(|(own, end)| own.equals(end)),
        );
    }
    for event in almost_surely {
        needed.push(condition(event)?.probability(variable).equals(&Term::one()));
    }
    ensure(!whole.contains(variable), Rejection::Dependent(whole.clone()))?;
    let (relation, pointwise) =
        has_sign(&whole, *sign).zip(has_sign(&at_point, *sign)).ok_or(Rejection::NotIntegrals)?;
    let is_ordered = size.has_sign(if is_strict { Signs::POSITIVE } else { Signs::NON_NEGATIVE });
    let inside = [variable.at_least(&lower), variable.at_most(&upper)];
    Ok(vec![
        goal.claiming(&Term::all([whole.defined(), is_ordered].into_iter().chain(needed)).holds()),
        goal.assuming(if kind.is_some() { &inside } else { almost_surely }, &pointwise),
        goal.assuming(&[relation], goal.claim()),
    ])
}

/// A function of the operator, as the same function of the number `t`. It is continuous wherever it is defined.
pub fn on_the_line(function: &Term, operator: &Term, t: &Term) -> Option<Term> {
    fn visit(term: &Term, done: &mut FxHashMap<Term, Term>) -> Option<Term> {
        if let Some(known) = done.get(term).or(term.is_number().then_some(term)) {
            return Some(known.clone());
        }
        let mut args = || term.args().iter().map(|arg| visit(arg, done)).collect::<Option<Vec<Term>>>();
        let scalar = match term.op() {
            Op::General(General::In(_, Spatial::Identity)) => Term::one(),
            Op::General(General::Zero(..)) => Term::zero(),
            Op::Neg | Op::Add | Op::Sub | Op::Mul => Term::checked(term.op().clone(), args()?)?,
            Op::General(General::Symbol(Symbol::Transpose | Symbol::Inverse | Symbol::Exp | Symbol::Power)) => {
                Term::checked(term.op().clone(), args()?)?
            }
            Op::Fold(Fold::Sum, _) => {
                let (index, body) = term.opened()?;
                Term::fold(Fold::Sum, &index, &term.args()[0], &term.args()[1], &visit(&body, done)?)
            }
            _ => return None,
        };
        done.insert(term.clone(), scalar.clone());
        term.sort().square().map(|_| scalar)
    }
    let is_operator = function.sort() == operator.sort() && !operator.is_number();
    visit(function, &mut [(operator.clone(), t.clone())].into_iter().collect()).filter(|_| is_operator)
}

/// The continuous functional calculus. The subgoals are: the operator is symmetric, with its spectrum between the
/// bounds; the function is defined and has its sign on that interval; and the claim, given that the function of the
/// operator is positive semidefinite, or zero.
pub fn spectral(goal: &Goal, Spectral { operator, lower, upper, variable, function, sign }: &Spectral) -> Subgoals {
    let (lower, upper) = (lower.as_ref().map(number).transpose()?, upper.as_ref().map(number).transpose()?);
    let wrong = || Rejection::NotAFunctionOf(function.clone());
    let spectrum = value(operator, function)?.spectrum(lower, upper).ok_or_else(wrong)?;
    let is_new =
        !new_variable(goal, variable)?.is_integer() && !spectrum.contains(variable) && !function.contains(variable);
    ensure(is_new, Rejection::NotANewReal(variable.clone()))?;
    let scalar = on_the_line(value(function, operator)?, operator, variable).ok_or_else(wrong)?;
    let conclusion = match sign {
        Signed::Zero => Some(function.same(&function.zero_like())),
        Signed::NonNegative => function.spectrum(Some(&Term::zero()), None),
        _ => None,
    };
    let inside = lower.map(|end| variable.at_least(end)).into_iter().chain(upper.map(|end| variable.at_most(end)));
    Ok(vec![
        goal.claiming(&spectrum.holds()),
        goal.assuming(&Vec::from_iter(inside), &scalar.has_sign(sign.signs()).holds()),
        goal.assuming(&[conclusion.ok_or_else(wrong)?], goal.claim()),
    ])
}

/// The spectral theorem: the space is some L², on which the operator multiplies by a function `t`. At almost every point,
/// the values of finitely many vectors are linear in them, and so are their inner products with some one vector.
///
/// The subgoals are: the operator is self-adjoint, and all is defined; the inequality at such a point; and the claim,
/// given its integral.
pub fn diagonalise(goal: &Goal, step: &Diagonalise) -> Subgoals {
    let Diagonalise { operator, variable: t, probe, applied, images, parts } = step;
    let symbol = |symbol, args: &[&Term]| {
        let term = Term::checked(Op::General(General::Symbol(symbol)), args.iter().copied().cloned().collect());
        term.filter(|term| !term.is_uncertain()).ok_or_else(|| Rejection::NotAFunctionOf(operator.clone()))
    };
    let (is_self_adjoint, component) =
        (symbol(Symbol::SelfAdjoint, &[operator])?, |v: &Term| symbol(Symbol::Dot, &[probe, v]));
    symbol(Symbol::Apply, &[operator, new_point(goal, probe)?])?;
    ensure(!new_variable(goal, t)?.is_integer() && t != probe, Rejection::NotANewReal(t.clone()))?;
    let (mut needed, mut known, mut whole, mut at_point) = (vec![is_self_adjoint], Vec::new(), Vec::new(), Vec::new());
    for v in applied {
        let own = component(v)?;
        known.push(component(&operator.at(v))?.equals(&(t * own)));
        needed.extend([v.defined(), operator.at(v).defined()]);
    }
    for [f, v] in images {
        let (function, own) = (symbol(Symbol::Calculus, &[operator, f])?, component(v)?);
        known.push(component(&(&function * v))?.equals(&(f.at(t) * own)));
        needed.extend([v.defined(), function.defined()]);
    }
    for [weight, u, v] in parts {
        at_point.push(number(weight)? * component(u)? * component(v)?);
        whole.push(weight * u.dot(v));
    }
    let given = [operator].into_iter().chain(applied).chain(images.iter().flatten()).chain(parts.iter().flatten());
    let is_new = Term::variables_of(given).iter().all(|variable| variable != t && variable != probe);
    ensure(is_new, Rejection::NotNew(probe.clone()))?;
    let relation = Term::sum(whole).has_sign(Signs::NON_NEGATIVE);
    Ok(vec![
        goal.claiming(&Term::all(needed).and(&relation.defined()).holds()),
        goal.assuming(&known, &Term::sum(at_point).has_sign(Signs::NON_NEGATIVE)),
        goal.assuming(&[relation], goal.claim()),
    ])
}

/// A limit by expansions at infinity. The subgoals are: the formula is defined for all reals from `start` on; and the
/// claim, given the limit's value.
pub fn limit(goal: &Goal, term: &Term, start: &Term, terms: u32, meter: &Meter) -> Subgoals {
    let is_plain = |range: &Term| [true, false].map(Term::numbers).contains(range);
    let args = number(term)?.arguments_of(Symbol::Limit).filter(|args| is_plain(&args[0]));
    let (t, function) = (Term::fresh(false), &args.ok_or_else(|| Rejection::NotALimit(term.clone()))?[1]);
    let Limit::Finite(value) =
        goal.algebra(meter, |algebra| asymptotic::limit(&function.at(&t), &t, terms as usize, algebra))?
    else {
        return Err(Rejection::NotALimit(term.clone()));
    };
    let is_defined = Term::every(&t.at_least(number(start)?).of(&t), &function.at(&t).defined().of(&t));
    Ok(vec![
        goal.claiming(&Term::all([start.defined(), is_defined, value.defined()]).holds()),
        goal.assuming(&[term.equals(&value)], goal.claim()),
    ])
}
