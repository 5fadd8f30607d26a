//! The operations on vectors, matrices and functions: what each means, its sort, and where it is defined.
//!
//! `Neg`, `Add`, `Sub`, `Mul`, `If`, sums and sequences take matrices too. A term with any of this in it is *general*.
//! The rules for numbers see only its outer, scalar part, and take each [opaque](Term::is_opaque) term for an unknown.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::binder::{Fold, Member, Recurrence, parameter_of};
use super::{Op, Renaming, Sort, Space, Term, functions, partials, random};
use crate::number::Signs;

/// A larger constant power of a matrix is not multiplied out.
const MAX_MULTIPLIED_POWER: u64 = 1 << 10;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum General {
    /// Of any sort but number and condition. If it is not `total`, a matrix may have no value, and a function may
    /// lack one at some points.
    Variable {
        name: Arc<str>,
        sort: Sort,
        total: bool,
    },
    /// Like `Op::Parameter`, of any sort but number and condition.
    Parameter(u32, Sort),
    /// `[captured...]`: the function of this sort whose closed body takes the arguments and then the captured terms.
    /// It is always defined, though it may have no value at some points.
    Lambda(Sort, Term),
    Zero(Space, Space),
    /// What is done in the given space.
    In(Space, Spatial),
    Symbol(Symbol),
    /// What the library defines under this name. It is undefined unless each function is defined at every point.
    Property(&'static str),
    /// `[parameters..., data...]`: a function that is defined at every point. If the data meet the hypotheses of the
    /// library's extension theorem of this name, it is one that has the theorem's conclusion.
    Extension(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Spatial {
    Identity,
    /// The dimension if it is finite, and otherwise 0.
    Dimension,
    /// `[i]`: the basis vector, for an integer `i` from 1 to the dimension.
    Basis,
    /// `[f]`: the vector with the entries `f(1)`, `f(2)`, ..., if the dimension is finite and all are defined.
    Table,
}

/// A new one goes last, since normal forms order their atoms by a hash and stored proofs refer to them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// `[function, arguments...]`.
    Apply,
    /// `[range, condition]`, two functions of one argument: the condition is true wherever `range` holds. It is
    /// undefined if the condition is undefined at one of those points.
    All,
    /// The adjoint.
    Transpose,
    Dot,
    /// Two matrices are equal.
    Same,
    /// The operator norm, which for a vector is its length.
    Norm,
    /// Defined in finite dimension.
    Trace,
    /// Defined where there is a bounded inverse.
    Inverse,
    Exp,
    /// `[matrix, k]`, for an integer `k`. A negative one needs the inverse.
    Power,
    /// `[range, f]`: the limit in norm of `f(x)`, as the number `x` grows through the points where `range` holds. It is
    /// undefined unless there are arbitrarily large such points, and `f` is defined from some point on and converges.
    Limit,
    /// `[f, x]`, where `f` has numbers for values. It is undefined unless `f` is Fréchet differentiable at `x`.
    Gradient,
    /// `[f]`: it has a gradient at every point. Undefined unless it has a value at every point.
    Differentiable,
    /// `[f, t, x]`: the `y` that minimises `f(y) + norm(y - x)^2/(2*t)`, if there is one, `f` is convex and `t > 0`.
    Prox,
    /// `[set, x]`: the nearest point, if the set is closed, convex and not empty.
    Projection,
    /// `[f]`: Lebesgue's integral over (0, 1). It is undefined unless `f` is Borel, is defined almost everywhere there, and
    /// has an integrable norm. In infinite dimension it is Bochner's.
    Mean,
    /// `[f]`: within each separable closed subspace, it is a Borel function on a Borel set. Never undefined.
    Borel,
    /// `[f, g]`, as random variables on (0, 1). Undefined unless both are Borel and defined almost everywhere there.
    Independent,
    /// `[range, f]`: the least upper bound of the numbers `f(x)` where `range` holds. It is undefined unless there are
    /// such points, and `f` is defined at each and bounded above on them.
    Supremum,
    /// `[set]`: it is a domain, which is open, bounded and not empty, in a space of finite dimension.
    Domain,
    /// `[set]`: a domain's measure. It is 1 for any other set, and so is the next.
    Volume,
    /// `[set]`: the least constant in Poincaré's inequality on a domain.
    Poincare,
    /// `[set]`: a Borel function of a number. For a domain it is one to one from almost all of (0, 1) onto almost all of
    /// the domain, and takes Lebesgue's measure to the uniform distribution. For an interval it is affine and increasing.
    ///
    /// Through it, a function on the domain is a random variable, and an integral is the volume times an expectation.
    Chart,
    /// `[f, r]`: `f` is a random variable whose norm to the power `1/r` is integrable, where `r > 0`, or is essentially
    /// bounded, where `r = 0`. It is false for a negative `r`.
    Lebesgue,
    /// `[f]`: the essential supremum of the norm of a random variable, if it is finite.
    Peak,
    /// `[set, z, u, g]`: through the chart of a domain, `u` is in H¹ and has the weak gradient `g`. With a fifth argument,
    /// it is in H² and that is its Laplacian. Unless `z` is 0, it is in the closure there of the test functions. Each of
    /// them is a random variable.
    Sobolev,
    /// `[f]`: it is a self-adjoint operator, whose domain is where it has values.
    SelfAdjoint,
    /// `[operator, f]`: the Borel function `f` of a self-adjoint operator. It is undefined unless they are
    /// such, and `f` is defined almost everywhere and essentially bounded for the spectral measure.
    Calculus,
    /// `[f, k]`: it has continuous derivatives up to the order `k`, or of all orders if that is negative.
    Smooth,
    /// `[f, α, x]`: the partial derivative with the multi-index `α`, if that is one and `f` has continuous derivatives up to
    /// its order. Otherwise it is 0.
    Partial,
}

pub(super) const SPATIAL_NAMES: [(&str, Spatial); 4] =
    [("I", Spatial::Identity), ("dim", Spatial::Dimension), ("basis", Spatial::Basis), ("table", Spatial::Table)];

pub(super) const SYMBOL_NAMES: [(&str, Symbol); 30] = [
    ("apply", Symbol::Apply),
    ("every", Symbol::All),
    ("transpose", Symbol::Transpose),
    ("dot", Symbol::Dot),
    ("same", Symbol::Same),
    ("norm", Symbol::Norm),
    ("trace", Symbol::Trace),
    ("inv", Symbol::Inverse),
    ("expm", Symbol::Exp),
    ("power", Symbol::Power),
    ("limit", Symbol::Limit),
    ("supremum", Symbol::Supremum),
    ("grad", Symbol::Gradient),
    ("differentiable", Symbol::Differentiable),
    ("prox", Symbol::Prox),
    ("proj", Symbol::Projection),
    ("E", Symbol::Mean),
    ("borel", Symbol::Borel),
    ("independent", Symbol::Independent),
    ("domain", Symbol::Domain),
    ("volume", Symbol::Volume),
    ("poincare", Symbol::Poincare),
    ("chart", Symbol::Chart),
    ("lebesgue", Symbol::Lebesgue),
    ("peak", Symbol::Peak),
    ("sobolev", Symbol::Sobolev),
    ("self_adjoint", Symbol::SelfAdjoint),
    ("calculus", Symbol::Calculus),
    ("smooth_to", Symbol::Smooth),
    ("partial", Symbol::Partial),
];

/// Whether each parameter of a closed body has the sort of the value that it will get.
fn fits<'a>(body: &Term, values: impl IntoIterator<Item = &'a Sort>) -> bool {
    let parameters: Vec<Term> = values.into_iter().enumerate().map(|(index, sort)| parameter_of(index, sort)).collect();
    body.variables().iter().all(|free| parameters.contains(free))
}

/// Whether the bodies of an operation are closed, and take the sorts of its arguments.
pub(super) fn bodies_fit(op: &Op, args: &[Term]) -> bool {
    let sorts = |from: usize| args.iter().skip(from).map(Term::sort);
    match op {
        Op::Fold(_, body) => fits(body, [&Sort::NUMBER].into_iter().chain(sorts(2))),
        Op::General(General::Lambda(sort, body)) => {
            sort.signature().is_some_and(|(arguments, _)| fits(body, arguments.iter().chain(sorts(0))))
        }
        Op::Element(system, _) if system.members.iter().any(|member| member.step.sort().spaces().is_none()) => false,
        Op::Element(system, _) => system.members.iter().all(|member| {
            let reads = member.reads.iter().map(|read| system.members[read.member].step.sort());
            let values = || [&Sort::NUMBER].into_iter().chain(reads.clone()).chain(sorts(1));
            let sort = member.step.sort();
            let is_fitting = |body: &Term| body.sort() == sort && fits(body, values());
            member.bases.iter().chain([&member.step]).all(is_fitting)
        }),
        _ => true,
    }
}

/// The sort of the vectors or numbers that a function takes, if it has such values.
fn on_vectors(function: &Term, values: &Sort) -> Option<Sort> {
    let ([argument], result) = function.sort().signature()? else { return None };
    (argument.column().is_some() && result == values).then(|| argument.clone())
}

/// The sort of the numbers, vectors or matrices that are the values of a function of a number.
fn of_outcome(function: &Term) -> Option<Sort> {
    let (arguments, result) = function.sort().signature()?;
    (arguments == [Sort::NUMBER] && result.spaces().is_some()).then(|| result.clone())
}

/// The space of a map that takes vectors to vectors of the same space.
fn acted_on(map: &Term) -> Option<Space> {
    let ([argument], result) = map.sort().signature()? else { return None };
    argument.column().filter(|_| argument == result)
}

/// The sort of an operation's value, or `None` if it does not take such arguments.
pub(super) fn sort_of(op: &Op, args: &[Term]) -> Option<Sort> {
    let (number, condition) = (Sort::NUMBER, Sort::Condition);
    let is_matrix = |term: &Term| term.sort().spaces().is_some();
    let numbers = |args: &[Term]| args.iter().all(Term::is_number);
    // What a body captures may be a function, but no condition.
    let is_captured = |arg: &Term| !arg.is_condition() && !arg.sort().is_higher();
    let is_bound = |ends: usize| args.len() >= ends && numbers(&args[..ends]) && args.iter().all(is_captured);
    let (fits, sort) = match (op, args) {
        (Op::Number(_) | Op::Pi | Op::Variable { .. } | Op::Parameter(_) | Op::Undefined | Op::Unknown, []) => {
            (true, number)
        }
        (Op::Unary(_), [_]) | (Op::Binary(_), [_, _]) | (Op::Quantity { .. }, _) => (numbers(args), number),
        (Op::Neg, [a]) => (is_matrix(a), a.sort().clone()),
        (Op::Add | Op::Sub, [a, b]) => (is_matrix(a) && a.sort() == b.sort(), a.sort().clone()),
        (Op::Mul, [a, b]) if a.is_number() => (is_matrix(b), b.sort().clone()),
        (Op::Mul, [a, b]) if b.is_number() => (is_matrix(a), a.sort().clone()),
        (Op::Mul, [a, b]) => {
            let ((rows, left), (right, columns)) = (a.sort().spaces()?, b.sort().spaces()?);
            (left == right, Sort::Matrix(rows, columns))
        }
        (Op::If, [c, a, b]) => (c.is_condition() && is_matrix(a) && a.sort() == b.sort(), a.sort().clone()),
        (Op::Fold(Fold::Sum, body), _) => (is_bound(2) && is_matrix(body), body.sort().clone()),
        (Op::Fold(fold, body), _) => {
            let sort = if fold.is_condition() { condition } else { number };
            (is_bound(2) && *body.sort() == sort, sort)
        }
        (Op::Element(system, member), _) => (is_bound(1), system.members.get(*member)?.step.sort().clone()),
        (Op::Truth(_), []) => (true, condition),
        (Op::Compare(_), [_, _]) | (Op::IsInteger, [_]) => (numbers(args), condition),
        (Op::Not | Op::Holds, [_]) | (Op::And | Op::Or, [_, _]) => (args.iter().all(Term::is_condition), condition),
        (Op::Defined, [a]) => (a.sort().signature().is_none(), condition),
        (Op::General(General::Variable { sort, .. } | General::Parameter(_, sort)), []) => {
            (*sort != number && *sort != condition && !sort.is_higher(), sort.clone())
        }
        (Op::General(General::Lambda(sort, body)), _) => {
            (is_bound(0) && sort.signature()?.1 == body.sort(), sort.clone())
        }
        (Op::General(General::Zero(rows, columns)), []) => (true, Sort::Matrix(*rows, *columns)),
        (Op::General(General::In(space, spatial)), _) => match (spatial, args) {
            (Spatial::Identity, []) => (true, Sort::Matrix(*space, *space)),
            (Spatial::Dimension, []) => (true, number),
            (Spatial::Basis, [index]) => (index.is_number(), Sort::vector(*space)),
            (Spatial::Table, [f]) => (*f.sort() == Sort::function(&[Sort::NUMBER], number)?, Sort::vector(*space)),
            _ => return None,
        },
        (Op::General(General::Property(name)), _) => return functions::property_sort(name, args),
        (Op::General(General::Extension(name)), _) => return functions::extension_sort(name, args),
        (Op::General(General::Symbol(symbol)), _) => match (symbol, args) {
            (Symbol::Gradient, [f, x]) => (on_vectors(f, &number)? == *x.sort(), x.sort().clone()),
            (Symbol::Differentiable, [f]) => (on_vectors(f, &number).is_some(), condition),
            (Symbol::Prox, [f, t, x]) => (on_vectors(f, &number)? == *x.sort() && t.is_number(), x.sort().clone()),
            (Symbol::Projection, [set, x]) => (on_vectors(set, &condition)? == *x.sort(), x.sort().clone()),
            (Symbol::Mean, [f]) => (true, of_outcome(f)?),
            (Symbol::Borel, [f]) => (matches!(f.sort().signature()?.0, [Sort::Matrix(..)]), condition),
            (Symbol::Domain, [set]) => (on_vectors(set, &condition).is_some(), condition),
            (Symbol::Volume | Symbol::Poincare, [set]) => (on_vectors(set, &condition).is_some(), number),
            (Symbol::Chart, [set]) => (true, Sort::function(&[number], on_vectors(set, &condition)?)?),
            (Symbol::Lebesgue, [f, r]) => (of_outcome(f).is_some() && r.is_number(), condition),
            (Symbol::Peak, [f]) => (of_outcome(f).is_some(), number),
            (Symbol::Sobolev, [set, z, u, g, laplacian @ ..]) => {
                let are_real = [u].into_iter().chain(laplacian).all(|f| of_outcome(f) == Some(Sort::NUMBER));
                let is_field = of_outcome(g)? == on_vectors(set, &condition)?;
                (z.is_number() && are_real && is_field && laplacian.len() < 2, condition)
            }
            (Symbol::Smooth, [f, k]) => (on_vectors(f, f.sort().signature()?.1).is_some() && k.is_number(), condition),
            (Symbol::Partial, [f, index, x]) => {
                let values = f.sort().signature()?.1;
                (
                    on_vectors(f, values)? == *x.sort() && index.sort() == x.sort() && values.spaces().is_some(),
                    values.clone(),
                )
            }
            (Symbol::SelfAdjoint, [map]) => (acted_on(map).is_some(), condition),
            (Symbol::Calculus, [map, f]) => (of_outcome(f)? == number, Sort::Matrix(acted_on(map)?, acted_on(map)?)),
            (Symbol::Independent, [f, g]) => (of_outcome(f).and(of_outcome(g)).is_some(), condition),
            (Symbol::Apply, [function, values @ ..]) => {
                let (arguments, result) = function.sort().signature()?;
                (arguments.iter().eq(values.iter().map(Term::sort)) && !function.sort().is_higher(), result.clone())
            }
            (Symbol::All, [range, body]) => {
                (range.sort() == body.sort() && matches!(body.sort().signature()?, ([_], Sort::Condition)), condition)
            }
            (Symbol::Transpose, [a]) => (true, a.sort().spaces().map(|(rows, columns)| Sort::Matrix(columns, rows))?),
            (Symbol::Dot, [a, b]) => (a.sort() == b.sort() && a.sort().column().is_some(), number),
            (Symbol::Same, [a, b]) => (a.sort() == b.sort() && is_matrix(a), condition),
            (Symbol::Norm, [a]) => (is_matrix(a), number),
            (Symbol::Trace, [a]) => (a.sort().square().is_some(), number),
            (Symbol::Inverse | Symbol::Exp, [a]) => (a.sort().square().is_some(), a.sort().clone()),
            (Symbol::Power, [a, k]) => (a.sort().square().is_some() && k.is_number(), a.sort().clone()),
            (Symbol::Supremum, [range, f]) => {
                let (arguments, result) = f.sort().signature()?;
                (
                    arguments.len() == 1 && *result == number && *range.sort() == Sort::function(arguments, condition)?,
                    number,
                )
            }
            (Symbol::Limit, [range, f]) => {
                let (arguments, result) = f.sort().signature()?;
                let is_range = *range.sort() == Sort::function(&[Sort::NUMBER], condition)?;
                (is_range && arguments == [number] && result.spaces().is_some(), result.clone())
            }
            _ => return None,
        },
        _ => return None,
    };
    fits.then_some(sort)
}

impl General {
    /// Whether the operation has a value on these arguments, by their form alone.
    pub(super) fn is_total(&self, args: &[Term]) -> bool {
        let is_defined = match self {
            General::Lambda(..) | General::Extension(_) | General::Symbol(Symbol::Borel) => return true,
            General::Property(_) | General::Symbol(Symbol::Differentiable) => {
                args.iter().all(Term::is_total_throughout)
            }
            General::Variable { sort, total, .. } => *total || sort.signature().is_some(),
            General::Parameter(_, sort) => sort.signature().is_some(),
            General::Zero(..) | General::In(_, Spatial::Identity | Spatial::Dimension) => true,
            General::Symbol(Symbol::Apply) => {
                matches!(args[0].op(), Op::General(General::Variable { total: true, .. } | General::Extension(_)))
                    || args[0].arguments_of(Symbol::Chart).is_some()
            }
            General::Symbol(Symbol::Transpose | Symbol::Dot | Symbol::Same | Symbol::Norm | Symbol::Exp) => true,
            General::Symbol(Symbol::Domain | Symbol::Volume | Symbol::Poincare | Symbol::Chart) => true,
            General::Symbol(Symbol::Lebesgue | Symbol::Sobolev | Symbol::SelfAdjoint) => true,
            General::Symbol(Symbol::Smooth | Symbol::Partial) => true,
            _ => false,
        };
        is_defined && args.iter().all(Term::is_total)
    }

    /// Where it has a value, given that its arguments do. `None` if no formula says that.
    pub(super) fn domain(&self, term: &Term) -> Option<Term> {
        let is_finite = |space| Term::dimension(space).at_least(&Term::one());
        let opaque = || Term::intern(Op::Defined, vec![term.clone()]);
        Some(match (self, term.args()) {
            (General::In(space, Spatial::Basis), [index]) => {
                Term::all([index.integral(), index.at_least(&Term::one()), index.at_most(&Term::dimension(*space))])
            }
            (General::In(space, Spatial::Table), [f]) => {
                let index = Term::fresh(true);
                let entry = f.at(&index).defined();
                is_finite(*space).and(&super::domain::for_all(
                    Fold::ForAll,
                    &index,
                    &1.into(),
                    &Term::dimension(*space),
                    &entry,
                ))
            }
            (General::Symbol(Symbol::All), [range, body]) => {
                let point = term.fresh_instance()?;
                Term::every(range, &body.at(&point).defined().of(&point))
            }
            (General::Symbol(Symbol::Trace), [a]) => is_finite(a.sort().square()?),
            (General::Symbol(Symbol::Power), [a, k]) => {
                k.integral().and(&k.has_sign(Signs::NON_NEGATIVE).or(&a.inverse().defined()))
            }
            (General::Symbol(Symbol::Apply), [f, ..]) if self.is_total(std::slice::from_ref(f)) => Term::truth(true),
            (General::Property(_) | General::Symbol(Symbol::Differentiable), args) => {
                Term::all(args.iter().filter(|arg| arg.sort().signature().is_some()).map(Term::defined_throughout))
            }
            (General::Symbol(Symbol::Gradient), [f, _]) => {
                Term::symbol(Symbol::Differentiable, &[f]).holds().or(&opaque())
            }
            // In finite dimension a convex function is continuous, so that the minimum is attained.
            (General::Symbol(Symbol::Prox), [f, t, x]) => Term::all([
                Term::property("strongly_convex", &[f, &Term::zero()])?.holds(),
                t.has_sign(Signs::POSITIVE),
                is_finite(x.sort().column()?).or(&opaque()),
            ]),
            (General::Symbol(Symbol::Projection), [set, _]) => Term::property("convex_set", &[set])?.holds(),
            (General::Symbol(Symbol::Independent), args) => Term::all(args.iter().map(Term::is_random_variable)),
            (General::Variable { .. } | General::Parameter(..), _) => return None,
            (General::Symbol(Symbol::Apply | Symbol::Inverse | Symbol::Mean), _) => return None,
            (General::Symbol(Symbol::Peak), [f]) => f.in_lebesgue(&Term::zero()),
            (General::Symbol(Symbol::Limit | Symbol::Supremum | Symbol::Calculus), _) => return None,
            _ => Term::truth(true),
        })
    }
}

/// What the constructor makes of an operation. Like all folding it keeps the value and the points where there is none.
///
/// On the line, each operation becomes the scalar one. So no scalar operation has a matrix as an argument.
pub(super) fn fold_general(op: &Op, args: &[Term]) -> Option<Term> {
    Some(match (op, args) {
        (Op::Mul, [a, b]) if b.is_number() && !a.is_number() => b * a,
        (Op::Mul, [a, b]) if !a.is_number() && sort_of(op, args)? == Sort::NUMBER => a.transposed().dot(b),
        (Op::Fold(..) | Op::General(General::Lambda(..)), _) => return super::binder::closed_again(op, args),
        (Op::General(General::Zero(Space::Line, Space::Line)), _) => Term::zero(),
        (Op::General(General::In(Space::Fixed(dimension), Spatial::Dimension)), _) => Term::number(*dimension),
        (Op::General(General::In(Space::Line, spatial)), _) => match spatial {
            Spatial::Identity | Spatial::Dimension => Term::one(),
            Spatial::Basis => Term::one().guarded(&args[0].equals(&Term::one())),
            Spatial::Table => args[0].at(&Term::one()),
        },
        (Op::General(General::Symbol(symbol)), [a, rest @ ..]) => match (symbol, a.op()) {
            (Symbol::Apply, Op::General(General::Lambda(_, body))) => {
                super::open(body, rest.iter().chain(a.args())).reading(rest)
            }
            (Symbol::All, _) if matches!(rest[0].op().bodies()[..], [body] if *body.op() == Op::Truth(true)) => {
                Term::truth(true)
            }
            (Symbol::Mean, Op::General(General::Lambda(..))) => random::mean_of_steps(a)?,
            (Symbol::Independent, _) => random::independence_of_steps(args)?,
            (Symbol::Smooth, Op::General(General::Lambda(..))) if partials::is_smooth(a) => {
                Term::truth(true).reading(rest)
            }
            (Symbol::Partial, Op::General(General::Lambda(..))) => partials::of_formula(a, &rest[0], &rest[1])?,
            (Symbol::Transpose | Symbol::Trace, _) if a.is_number() => a.clone(),
            (Symbol::Transpose, _) => a.arguments_of(Symbol::Transpose)?[0].clone(),
            (Symbol::Dot, _) if a.is_number() => a * &rest[0],
            (Symbol::Same, _) if a.is_number() => a.equals(&rest[0]),
            (Symbol::Norm, _) if a.is_number() => a.abs(),
            (Symbol::Inverse, _) if a.is_number() => Term::one() / a,
            (Symbol::Exp, _) if a.is_number() => a.exp(),
            (Symbol::Power, _) if a.is_number() => a.pow(&rest[0]).guarded(&rest[0].integral()),
            (Symbol::Power, _) => {
                match rest[0].as_small_integer().filter(|k| k.unsigned_abs() <= MAX_MULTIPLIED_POWER)? {
                    0 => Term::identity(a.sort().square()?).reading(std::slice::from_ref(a)),
                    1 => a.clone(),
                    k @ ..0 => a.inverse().power(&(-k).into()),
                    k => {
                        let half = a.power(&(k / 2).into());
                        if k % 2 == 0 { &half * &half } else { a * (&half * &half) }
                    }
                }
            }
            _ => return None,
        },
        _ => return None,
    })
}

/// Constructors and their converses. The caller supplies arguments of the right sorts, or else uses `checked`.
impl Term {
    pub fn checked(op: Op, args: Vec<Term>) -> Option<Term> {
        (sort_of(&op, &args).is_some() && bodies_fit(&op, &args)).then(|| Term::apply(op, args))
    }

    pub fn symbol(symbol: Symbol, args: &[&Term]) -> Term {
        Term::apply(Op::General(General::Symbol(symbol)), args.iter().copied().cloned().collect())
    }

    pub fn arguments_of(&self, symbol: Symbol) -> Option<&[Term]> {
        (*self.op() == Op::General(General::Symbol(symbol))).then(|| self.args())
    }

    pub fn spatial(space: Space, spatial: Spatial, args: &[&Term]) -> Term {
        Term::apply(Op::General(General::In(space, spatial)), args.iter().copied().cloned().collect())
    }

    pub fn as_spatial(&self) -> Option<Spatial> {
        if let Op::General(General::In(_, spatial)) = self.op() { Some(*spatial) } else { None }
    }

    pub fn identity(space: Space) -> Term {
        Term::spatial(space, Spatial::Identity, &[])
    }

    pub fn dimension(space: Space) -> Term {
        Term::spatial(space, Spatial::Dimension, &[])
    }

    pub fn basis(space: Space, index: &Term) -> Term {
        Term::spatial(space, Spatial::Basis, &[index])
    }

    /// The zero of this term's sort.
    pub fn zero_like(&self) -> Term {
        let (rows, columns) = self.sort().spaces().unwrap_or((Space::Line, Space::Line));
        Term::apply(Op::General(General::Zero(rows, columns)), Vec::new())
    }

    pub fn undefined_like(&self) -> Term {
        self.zero_like().guarded(&Term::truth(false))
    }

    pub fn at(&self, argument: &Term) -> Term {
        Term::symbol(Symbol::Apply, &[self, argument])
    }

    pub fn every(range: &Term, condition: &Term) -> Term {
        Term::symbol(Symbol::All, &[range, condition])
    }

    pub fn transposed(&self) -> Term {
        Term::symbol(Symbol::Transpose, &[self])
    }

    pub fn dot(&self, other: &Term) -> Term {
        Term::symbol(Symbol::Dot, &[self, other])
    }

    /// The equation of two numbers, vectors or matrices.
    pub fn same(&self, other: &Term) -> Term {
        Term::symbol(Symbol::Same, &[self, other])
    }

    /// The sides of such an equation.
    pub fn as_equation(&self) -> Option<&[Term]> {
        self.arguments_of(Symbol::Same).or((*self.op() == Op::Compare(Signs::ZERO)).then(|| self.args()))
    }

    pub fn norm(&self) -> Term {
        Term::symbol(Symbol::Norm, &[self])
    }

    pub fn inverse(&self) -> Term {
        Term::symbol(Symbol::Inverse, &[self])
    }

    pub fn power(&self, exponent: &Term) -> Term {
        Term::symbol(Symbol::Power, &[self, exponent])
    }

    /// The condition that a square matrix is symmetric, with its spectrum between the ends that are given.
    pub fn spectrum(&self, lower: Option<&Term>, upper: Option<&Term>) -> Option<Term> {
        let v = Term::fresh_of(&Sort::vector(self.sort().square()?));
        let (form, square) = (v.dot(&(self * &v)), v.dot(&v));
        let bound = |end: &Term| if end.is_zero() { Term::zero() } else { end * &square };
        let bounds =
            lower.map(|end| form.at_least(&bound(end))).into_iter().chain(upper.map(|end| form.at_most(&bound(end))));
        let everywhere = bounds.map(|bound| Term::every(&Term::truth(true).of(&v), &bound.of(&v)));
        Some(Term::all([self.transposed().same(self)].into_iter().chain(everywhere)))
    }

    /// Whether its form shows it to be a norm or the square of one.
    pub fn is_length(&self) -> bool {
        self.arguments_of(Symbol::Norm).is_some() || matches!(self.arguments_of(Symbol::Dot), Some([a, b]) if a == b)
    }

    /// The same term about other spaces.
    pub fn renamed(&self, renaming: &Renaming) -> Term {
        fn visit(term: &Term, renaming: &Renaming, done: &mut FxHashMap<Term, Term>) -> Term {
            if !term.is_general() {
                return term.clone();
            } else if let Some(known) = done.get(term) {
                return known.clone();
            }
            let mut inside = |part: &Term| visit(part, renaming, done);
            let args = term.args().iter().map(&mut inside).collect();
            let general = |general| Op::General(general);
            let op = match term.op() {
                Op::Fold(fold, body) => Op::Fold(*fold, inside(body)),
                Op::Element(system, wanted) => {
                    let member = |member: &Member| Member {
                        bases: member.bases.iter().map(&mut inside).collect(),
                        step: inside(&member.step),
                        ..member.clone()
                    };
                    Op::Element(Arc::new(Recurrence { members: system.members.iter().map(member).collect() }), *wanted)
                }
                Op::General(General::Variable { name, sort, total }) => {
                    Term::variable_of(name, &renaming.sort(sort), *total).op().clone()
                }
                Op::General(General::Parameter(index, sort)) => {
                    parameter_of(*index as usize, &renaming.sort(sort)).op().clone()
                }
                Op::General(General::Lambda(sort, body)) => general(General::Lambda(renaming.sort(sort), inside(body))),
                Op::General(General::Zero(rows, columns)) => {
                    general(General::Zero(renaming.space(*rows), renaming.space(*columns)))
                }
                Op::General(General::In(space, spatial)) => general(General::In(renaming.space(*space), *spatial)),
                op => op.clone(),
            };
            let renamed = Term::apply(op, args);
            done.insert(term.clone(), renamed.clone());
            renamed
        }
        visit(self, renaming, &mut FxHashMap::default())
    }
}
