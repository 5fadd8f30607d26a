//! Terms that bind a variable: sums, products, integrals, sequences and functions.
//!
//! A body is closed over numbered parameters, and what it reads from outside is passed as arguments. Substitution
//! therefore never enters a body, but a general fold or a function is closed again around what is put in.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::term::{MAX_DEPTH, Op, Term};
use super::{General, Sort, Symbol};
use crate::number::Binary;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fold {
    /// Over the integers from the lower end to the upper, which must be integers. So are the next two.
    Sum,
    Product,
    /// The body holds at every index.
    ForAll,
    /// Signed: reversing the ends negates it.
    Integral,
    /// The body holds at every real between the ends, in either order.
    Throughout,
    /// The number of maximal affine pieces.
    Pieces,
    /// Over the integers, like a sum. It is undefined on an empty range.
    Maximum,
}

impl Fold {
    pub fn is_condition(self) -> bool {
        matches!(self, Fold::ForAll | Fold::Throughout)
    }

    pub fn is_discrete(self) -> bool {
        matches!(self, Fold::Sum | Fold::Product | Fold::ForAll | Fold::Maximum)
    }

    /// A discrete fold of the given terms.
    pub fn join(self, terms: Vec<Term>) -> Term {
        match self {
            Fold::Sum => Term::sum(terms),
            Fold::Product => Term::product(terms),
            Fold::Maximum => terms.into_iter().reduce(|a, b| a.binary(Binary::Max, &b)).unwrap_or_else(Term::undefined),
            _ => Term::all(terms.iter().map(Term::holds)),
        }
    }
}

/// Sequences that are defined together. A member reads the same index only of members before it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Recurrence {
    pub members: Vec<Member>,
}

/// Every body of a member takes the parameters `[index, reads..., captured...]`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    pub name: Arc<str>,
    /// The first index. The sequence is undefined before it.
    pub first: i64,
    /// The elements from `first` on that are given outright.
    pub bases: Vec<Term>,
    /// Every later element.
    pub step: Term,
    pub reads: Vec<Read>,
}

/// The element of `member` that lies `lag` before the one being defined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Read {
    pub member: usize,
    pub lag: u32,
}

impl Member {
    /// The first index that `step` defines.
    pub fn first_step(&self) -> i64 {
        self.first + self.bases.len() as i64
    }

    /// The body that defines the element at `index`.
    pub fn body_at(&self, index: i64) -> Option<&Term> {
        let offset = usize::try_from(index.checked_sub(self.first)?).ok()?;
        Some(self.bases.get(offset).unwrap_or(&self.step))
    }
}

impl Recurrence {
    pub fn bodies(&self) -> impl Iterator<Item = &Term> {
        self.members.iter().flat_map(|member| member.bases.iter().chain([&member.step]))
    }

    pub fn first(&self) -> i64 {
        self.members.iter().map(|member| member.first).min().unwrap_or(0)
    }

    pub fn longest_lag(&self) -> u32 {
        self.members.iter().flat_map(|member| &member.reads).map(|read| read.lag).max().unwrap_or(0)
    }
}

pub fn parameter(index: usize) -> Term {
    Term::intern(Op::Parameter(index as u32), Vec::new())
}

pub(super) fn parameter_of(index: usize, sort: &Sort) -> Term {
    let general = || Term::intern(Op::General(General::Parameter(index as u32, sort.clone())), Vec::new());
    if *sort == Sort::NUMBER { parameter(index) } else { general() }
}

/// Whether the terms that a fold or a function captures are distinct variables.
pub(super) fn captures_variables(op: &Op, args: &[Term]) -> bool {
    let captured = &args[if matches!(op, Op::Fold(..)) { 2 } else { 0 }..];
    captured.iter().enumerate().all(|(position, arg)| arg.op().is_free() && !captured[..position].contains(arg))
}

/// A general fold or a function whose captured terms are distinct variables again, if they are not. So a function that
/// is put in is applied, and it does not matter whether a value was there from the start.
pub(super) fn closed_again(op: &Op, args: &[Term]) -> Option<Term> {
    if captures_variables(op, args) {
        return None;
    }
    let term = Term::intern(op.clone(), args.to_vec());
    match op {
        Op::Fold(fold, _) if term.is_general() => {
            term.opened().map(|(bound, body)| Term::fold(*fold, &bound, &args[0], &args[1], &body))
        }
        Op::General(General::Lambda(sort, body)) => {
            let arguments: Vec<Term> = sort.signature()?.0.iter().map(Term::fresh_of).collect();
            Term::lambda(&arguments, &open(body, arguments.iter().chain(args)))
        }
        _ => None,
    }
}

/// Turns the variables, in order, into parameters.
pub fn close<'a>(body: &Term, variables: impl IntoIterator<Item = &'a Term>) -> Term {
    let pairs: Vec<_> =
        variables.into_iter().enumerate().map(|(i, v)| (v.clone(), parameter_of(i, v.sort()))).collect();
    body.replace(&pairs)
}

/// Puts the values, in order, in place of the parameters.
pub fn open<'a>(body: &Term, values: impl IntoIterator<Item = &'a Term>) -> Term {
    let pairs: Vec<_> = values.into_iter().enumerate().map(|(i, v)| (parameter_of(i, v.sort()), v.clone())).collect();
    body.replace(&pairs)
}

impl Term {
    pub fn fold(fold: Fold, bound: &Term, lower: &Term, upper: &Term, body: &Term) -> Term {
        let captured: Vec<Term> = body.variables().into_iter().filter(|variable| variable != bound).collect();
        let closed = close(body, [bound].into_iter().chain(&captured));
        Term::intern(Op::Fold(fold, closed), [lower.clone(), upper.clone()].into_iter().chain(captured).collect())
    }

    /// The function of the variables. `None` if there is no such sort.
    pub fn lambda(variables: &[Term], body: &Term) -> Option<Term> {
        let sort = Sort::function(&Vec::from_iter(variables.iter().map(Term::sort).cloned()), body.sort().clone())?;
        let captured: Vec<Term> = body.variables().into_iter().filter(|free| !variables.contains(free)).collect();
        Some(Term::intern(Op::General(General::Lambda(sort, close(body, variables.iter().chain(&captured)))), captured))
    }

    /// The term, which is no function, as a function of one variable. If that is a function, the term is a condition.
    pub fn of(&self, variable: &Term) -> Term {
        Term::lambda(std::slice::from_ref(variable), self).expect("a function between simple sorts")
    }

    /// The set of all numbers, or of the integers.
    pub fn numbers(integers: bool) -> Term {
        let x = Term::fresh(false);
        (if integers { x.integral() } else { Term::truth(true) }).of(&x)
    }

    /// For a condition over a range: that the value lies in the range, and what is then said of it.
    pub fn instance_at(&self, value: &Term) -> Option<(Term, Term)> {
        let between = |lower: &Term, upper: &Term| value.at_least(lower).and(&value.at_most(upper));
        let (range, condition) = match (self.op(), self.args()) {
            (Op::General(General::Symbol(Symbol::All)), [range, body])
                if range.sort().signature()?.0 == [value.sort().clone()] =>
            {
                // The value is defined wherever it lies in the range, so the condition need not say that again.
                let point = Term::fresh_of(value.sort());
                let at = |function: &Term| function.at(&point).substitute(&point, value);
                (at(range), at(body))
            }
            _ if !value.is_number() => return None,
            (Op::Fold(Fold::ForAll, _), [a, b, ..]) => {
                (value.integral().and(&between(a, b)), self.body_at(value)?.holds())
            }
            (Op::Fold(Fold::Throughout, _), [a, b, ..]) => {
                (between(&a.binary(Binary::Min, b), &a.binary(Binary::Max, b)), self.body_at(value)?.holds())
            }
            _ => return None,
        };
        Some((value.defined_throughout().and(&range), condition))
    }

    /// For a condition over a range, a fresh variable that can stand for any point of it.
    pub fn fresh_instance(&self) -> Option<Term> {
        let sort =
            self.arguments_of(Symbol::All).map_or(Some(&Sort::NUMBER), |args| args[0].sort().signature()?.0.first())?;
        let point = Term::fresh_of(sort);
        let (range, _) = self.instance_at(&point)?;
        Some(if point.is_number() && range.operands(&Op::And).contains(&point.integral()) {
            Term::fresh(true)
        } else {
            point
        })
    }

    pub fn element(system: &Arc<Recurrence>, member: usize, index: &Term, captured: &[Term]) -> Term {
        Term::intern(Op::Element(system.clone(), member), [index].into_iter().chain(captured).cloned().collect())
    }

    /// Whether the binders stay few when each body is written out where it is used, as evaluation does.
    pub(super) fn has_few_binders(&self) -> bool {
        fn count(term: &Term, left: &mut u32) -> Option<()> {
            let bodies = term.op().bodies();
            *left = left.checked_sub(u32::from(!bodies.is_empty()))?;
            bodies.into_iter().flat_map(Term::subterms).try_for_each(|inner| count(inner, left))
        }
        count(self, &mut { MAX_NESTED_BINDERS }).is_some()
    }

    /// The body of a fold at one value of its bound variable.
    pub fn body_at(&self, point: &Term) -> Option<Term> {
        let Op::Fold(_, body) = self.op() else { return None };
        Some(open(body, [point].into_iter().chain(&self.args()[2..])))
    }

    /// A fresh variable, and the body of a fold in terms of it.
    pub fn opened(&self) -> Option<(Term, Term)> {
        let Op::Fold(fold, _) = self.op() else { return None };
        let bound = Term::fresh(fold.is_discrete());
        self.body_at(&bound).map(|body| (bound, body))
    }

    /// An element in terms of earlier ones. It is the element where the index is an integer from `first_step` on.
    pub fn stepped(&self) -> Option<Term> {
        let (Op::Element(system, member), [index, captured @ ..]) = (self.op(), self.args()) else { return None };
        let member = &system.members[*member];
        let read = |read: &Read| Term::element(system, read.member, &(index - i64::from(read.lag)), captured);
        let reads: Vec<Term> = member.reads.iter().map(read).collect();
        Some(open(&member.step, [index].into_iter().chain(&reads).chain(captured)))
    }

    /// Writes out the folds and sequence elements whose ends are small numbers. Values and definedness are kept.
    pub fn unrolled(&self) -> Term {
        if self.has_binder() { Unroller { fuel: MAX_UNROLLED_NODES }.unroll(self) } else { self.clone() }
    }

    fn has_binder(&self) -> bool {
        self.subterms().iter().any(|term| matches!(term.op(), Op::Fold(..) | Op::Element(..)))
    }
}

const MAX_NESTED_BINDERS: u32 = 2000;
const MAX_UNROLLED_STEPS: i64 = 200;
const MAX_UNROLLED_NODES: usize = 20_000;

struct Unroller {
    fuel: usize,
}

impl Unroller {
    fn unroll(&mut self, term: &Term) -> Term {
        term.transform(|node| {
            let written = match node.op() {
                Op::Fold(fold, _) if fold.is_discrete() => self.fold(*fold, &node),
                Op::Element(system, member) => self.element(system, *member, node.args()),
                _ => None,
            };
            written.filter(|term| term.depth() < MAX_DEPTH / 4).unwrap_or(node)
        })
    }

    fn spend(&mut self, steps: i64, nodes: usize) -> Option<()> {
        let steps = usize::try_from(steps.max(0)).ok().filter(|_| steps <= MAX_UNROLLED_STEPS)?;
        self.fuel = self.fuel.checked_sub(steps.checked_mul(nodes)?)?;
        Some(())
    }

    /// The body with its inner binders written out too.
    fn open<'a>(&mut self, body: &Term, values: impl IntoIterator<Item = &'a Term>) -> Term {
        let opened = open(body, values);
        if body.has_binder() { self.unroll(&opened) } else { opened }
    }

    fn fold(&mut self, fold: Fold, term: &Term) -> Option<Term> {
        let (Op::Fold(_, body), [lower, upper, captured @ ..]) = (term.op(), term.args()) else { return None };
        let (lower, upper) = (lower.as_small_integer()?, upper.as_small_integer()?);
        self.spend(upper.checked_sub(lower)?.checked_add(1)?, body.subterms().len())?;
        let terms = (lower..=upper).map(|i| self.open(body, [&Term::number(i)].into_iter().chain(captured)));
        Some(if lower > upper && fold == Fold::Sum { term.zero_like() } else { fold.join(terms.collect()) })
    }

    fn element(&mut self, system: &Recurrence, wanted: usize, args: &[Term]) -> Option<Term> {
        let last = args[0].as_small_integer()?;
        self.spend(last.checked_sub(system.first())?, Term::subterms_of(system.bodies()).len())?;
        let mut known: FxHashMap<(usize, i64), Term> = FxHashMap::default();
        let lookup = |known: &FxHashMap<_, Term>, key: (usize, i64)| {
            known.get(&key).cloned().unwrap_or_else(|| system.members[key.0].step.undefined_like())
        };
        for index in system.first()..=last {
            for (position, member) in system.members.iter().enumerate() {
                let Some(body) = member.body_at(index) else { continue };
                let mut values = vec![Term::number(index)];
                values
                    .extend(member.reads.iter().map(|read| lookup(&known, (read.member, index - i64::from(read.lag)))));
                let value = self.open(body, values.iter().chain(&args[1..]));
                if value.depth() >= MAX_DEPTH / 4 {
                    return None;
                }
                known.insert((position, index), value);
            }
        }
        Some(lookup(&known, (wanted, last)))
    }
}
