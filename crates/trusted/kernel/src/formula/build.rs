//! Constructors. Whatever they fold keeps both the value and the points where it is undefined: `x - x` and `0*x` stay.

use std::ops::{Add, Div, Mul, Neg, Sub};
use std::sync::OnceLock;

use dashu_base::Abs;
use rustc_hash::{FxHashMap, FxHashSet};

use super::general::{General, Symbol, fold_general};
use super::term::{Op, Term};
use crate::number::exact::{self, Exact};
use crate::number::{Binary, Rational, Signs, Unary};

/// Larger constants stay symbolic.
const MAX_FOLDED_BITS: usize = 1 << 14;

pub fn signs_of(value: &Rational) -> Signs {
    Signs { negative: *value < Rational::ZERO, zero: value.is_zero(), positive: *value > Rational::ZERO }
}

/// The exact value of an operation on numbers, if it is rational and small.
fn fold_numbers(op: &Op, args: &[Term]) -> Option<Term> {
    let number = |index: usize| args.get(index)?.as_number();
    let is_many = |count: Rational| count.abs() > Rational::from(2 * MAX_FOLDED_BITS);
    let value = match op {
        // These would be discarded for their length, and are slow to compute.
        Op::Unary(Unary::Gamma) if is_many(number(0)? * Rational::from(16)) => return None,
        Op::Binary(Binary::Pow) if is_many(number(1)? * Rational::from(exact::bits(number(0)?).saturating_sub(2))) => {
            return None;
        }
        Op::Binary(Binary::Binom) if is_many(number(1)?.clone()) && is_many(number(0)? - number(1)?) => return None,
        Op::Neg => Exact::Value(-number(0)?.clone()),
        Op::Add => Exact::Value(number(0)? + number(1)?),
        Op::Sub => Exact::Value(number(0)? - number(1)?),
        Op::Mul => Exact::Value(number(0)? * number(1)?),
        Op::Unary(function) => exact::unary(*function, number(0)?),
        Op::Binary(function) => exact::binary(*function, number(0)?, number(1)?),
        Op::Compare(signs) => return Some(Term::truth(signs_of(&(number(0)? - number(1)?)).within(*signs))),
        Op::IsInteger => return Some(Term::truth(number(0)?.is_int())),
        _ => return None,
    };
    match value {
        Exact::Value(value) if exact::bits(&value) <= MAX_FOLDED_BITS => Some(Term::number(value)),
        _ => None,
    }
}

/// `term + shift`, merged with a constant that `term` already adds, so that the index `k + 1 - 1` is `k`.
fn shifted(term: &Term, shift: &Rational) -> Term {
    let (base, total) = match (term.op(), term.args().get(1).and_then(Term::as_number)) {
        (Op::Add, Some(inner)) if exact::bits(inner) + exact::bits(shift) <= MAX_FOLDED_BITS => {
            (&term.args()[0], inner + shift)
        }
        _ => (term, shift.clone()),
    };
    if total.is_zero() { base.clone() } else { Term::intern(Op::Add, vec![base.clone(), Term::number(total)]) }
}

/// De Morgan's laws, applied once to each shared part.
fn negation(condition: &Term, done: &mut FxHashMap<Term, Term>) -> Term {
    if let Some(known) = done.get(condition) {
        return known.clone();
    }
    let negated = match (condition.op(), condition.args()) {
        (Op::And, [p, q]) => negation(p, done).or(&negation(q, done)),
        (Op::Or, [p, q]) => negation(p, done).and(&negation(q, done)),
        _ => condition.not(),
    };
    done.insert(condition.clone(), negated.clone());
    negated
}

fn fold_identities(op: &Op, args: &[Term]) -> Option<Term> {
    let truth = |term: &Term| if let Op::Truth(value) = term.op() { Some(*value) } else { None };
    Some(match (op, args) {
        (Op::Neg, [a]) if *a.op() == Op::Neg => a.args()[0].clone(),
        (Op::Add, [a, b]) if a.is_zero() => b.clone(),
        (Op::Add, [a, b]) => shifted(a, b.as_number()?),
        (Op::Sub, [a, b]) if a.is_zero() => -b,
        (Op::Sub, [a, b]) => shifted(a, &-b.as_number()?.clone()),
        (Op::Mul, [a, b]) if a.is_one() => b.clone(),
        (Op::Mul | Op::Binary(Binary::Div | Binary::Pow), [a, b]) if b.is_one() => a.clone(),
        (Op::If, [condition, then, otherwise]) => if truth(condition)? { then } else { otherwise }.clone(),
        (Op::IsInteger, [a]) if a.is_integer() && a.is_total() => Term::truth(true),
        (Op::Not, [a]) => match (a.op(), a.args()) {
            (Op::Truth(value), _) => Term::truth(!value),
            (Op::Compare(signs), [left, right]) => left.compare(signs.complement(), right),
            (Op::Not, [inner]) => inner.clone(),
            (Op::And | Op::Or, _) => negation(a, &mut FxHashMap::default()),
            _ => return None,
        },
        (Op::And | Op::Or, [a, b]) => {
            let neutral = *op == Op::And;
            match (truth(a), truth(b)) {
                (Some(value), _) => if value == neutral { b } else { a }.clone(),
                (_, Some(value)) if value == neutral => a.clone(),
                (_, Some(_)) if a.is_total() => b.clone(),
                _ if a == b => a.clone(),
                _ => return None,
            }
        }
        (Op::Holds, [a]) if a.is_total() => a.clone(),
        // The formula for the domain of these has `Defined` in it, and would grow each time that it is rebuilt.
        (Op::Defined, [a]) if a.arguments_of(Symbol::Gradient).or(a.arguments_of(Symbol::Prox)).is_none() => {
            a.defined()
        }
        _ => return None,
    })
}

impl Term {
    /// The caller supplies arguments of the right number and sort.
    pub(super) fn apply(op: Op, args: Vec<Term>) -> Term {
        (fold_numbers(&op, &args).or_else(|| fold_identities(&op, &args)).or_else(|| fold_general(&op, &args)))
            .unwrap_or_else(|| Term::intern(op, args))
    }

    pub fn number(value: impl Into<Rational>) -> Term {
        Term::intern(Op::Number(value.into()), Vec::new())
    }

    pub fn ratio(numerator: i64, denominator: i64) -> Term {
        Term::number(Rational::from(numerator) / Rational::from(denominator))
    }

    pub fn zero() -> Term {
        Term::number(0)
    }

    pub fn one() -> Term {
        Term::number(1)
    }

    pub fn pi() -> Term {
        Term::intern(Op::Pi, Vec::new())
    }

    pub fn undefined() -> Term {
        Term::intern(Op::Undefined, Vec::new())
    }

    pub fn unknown() -> Term {
        Term::intern(Op::Unknown, Vec::new())
    }

    pub fn truth(value: bool) -> Term {
        static BOTH: [OnceLock<Term>; 2] = [const { OnceLock::new() }; 2];
        BOTH[usize::from(value)].get_or_init(|| Term::intern(Op::Truth(value), Vec::new())).clone()
    }

    pub fn quantity(object: &str, name: &str, args: Vec<Term>) -> Term {
        Term::intern(Op::Quantity { object: object.into(), name: name.into() }, args)
    }

    /// An operator applied to a function of an object's coordinates. It is a quantity of no object, so nothing encloses
    /// it: only the kind that allows it gives it a meaning.
    pub fn operator(name: &str, args: Vec<Term>) -> Term {
        Term::quantity("", name, args)
    }

    /// Whether there is an operator in it, or in the body of one of its folds or sequences.
    pub fn has_operator(&self) -> bool {
        let has = |part: &Term| part.as_operator().is_some() || part.op().bodies().into_iter().any(Term::has_operator);
        self.subterms().into_iter().any(has)
    }

    pub fn as_operator(&self) -> Option<(&str, &[Term])> {
        match self.op() {
            Op::Quantity { object, name } if object.is_empty() => Some((name, self.args())),
            _ => None,
        }
    }

    pub fn unary(&self, function: Unary) -> Term {
        Term::apply(Op::Unary(function), vec![self.clone()])
    }

    pub fn binary(&self, function: Binary, other: &Term) -> Term {
        Term::apply(Op::Binary(function), vec![self.clone(), other.clone()])
    }

    pub fn pow(&self, exponent: &Term) -> Term {
        self.binary(Binary::Pow, exponent)
    }

    pub fn powi(&self, exponent: i64) -> Term {
        self.pow(&Term::number(exponent))
    }

    pub fn exp(&self) -> Term {
        self.unary(Unary::Exp)
    }

    pub fn ln(&self) -> Term {
        self.unary(Unary::Ln)
    }

    pub fn sqrt(&self) -> Term {
        self.unary(Unary::Sqrt)
    }

    pub fn abs(&self) -> Term {
        self.unary(Unary::Abs)
    }

    /// `if(self, then, otherwise)`.
    pub fn choose(&self, then: &Term, otherwise: &Term) -> Term {
        Term::apply(Op::If, vec![self.clone(), then.clone(), otherwise.clone()])
    }

    /// The term where `condition` is true, and undefined elsewhere.
    pub fn guarded(&self, condition: &Term) -> Term {
        let only = |value: &Term| condition.choose(value, &Term::undefined());
        match () {
            _ if *condition.op() == Op::Truth(true) => self.clone(),
            _ if self.is_number() => only(self),
            _ if self.is_condition() => only(&Term::zero()).equals(&Term::zero()).and(self),
            _ => only(&Term::one()) * self,
        }
    }

    /// The term, made undefined wherever one of `arguments` is.
    pub(super) fn reading(&self, arguments: &[Term]) -> Term {
        let skipped = arguments.iter().filter(|argument| !argument.is_total() && !self.always_reads(argument));
        self.guarded(&Term::all(skipped.map(Term::defined)))
    }

    /// Whether the term is undefined wherever `part` is, by its form.
    pub(super) fn always_reads(&self, part: &Term) -> bool {
        fn walk(term: &Term, part: &Term, seen: &mut FxHashSet<Term>) -> bool {
            let strict = match term.op() {
                Op::Holds | Op::Defined | Op::General(General::Lambda(..) | General::Extension(_)) => &[],
                Op::If | Op::And | Op::Or | Op::Element(..) | Op::Fold(..) => &term.args()[..1],
                _ => term.args(),
            };
            term == part || (seen.insert(term.clone()) && strict.iter().any(|arg| walk(arg, part, seen)))
        }
        walk(self, part, &mut FxHashSet::default())
    }

    /// The condition that `self - other` has one of `signs`.
    pub fn compare(&self, signs: Signs, other: &Term) -> Term {
        Term::apply(Op::Compare(signs), vec![self.clone(), other.clone()])
    }

    pub fn has_sign(&self, signs: Signs) -> Term {
        self.compare(signs, &Term::zero())
    }

    pub fn at_least(&self, other: &Term) -> Term {
        self.compare(Signs::NON_NEGATIVE, other)
    }

    pub fn at_most(&self, other: &Term) -> Term {
        self.compare(Signs::NON_POSITIVE, other)
    }

    pub fn equals(&self, other: &Term) -> Term {
        self.compare(Signs::ZERO, other)
    }

    /// The condition that the value is an integer.
    pub fn integral(&self) -> Term {
        Term::apply(Op::IsInteger, vec![self.clone()])
    }

    pub fn not(&self) -> Term {
        Term::apply(Op::Not, vec![self.clone()])
    }

    pub fn and(&self, other: &Term) -> Term {
        Term::apply(Op::And, vec![self.clone(), other.clone()])
    }

    pub fn or(&self, other: &Term) -> Term {
        Term::apply(Op::Or, vec![self.clone(), other.clone()])
    }

    pub fn holds(&self) -> Term {
        Term::apply(Op::Holds, vec![self.clone()])
    }

    pub fn all(conditions: impl IntoIterator<Item = Term>) -> Term {
        Term::balanced(conditions.into_iter().collect(), &Op::And).unwrap_or_else(|| Term::truth(true))
    }

    pub fn any(conditions: impl IntoIterator<Item = Term>) -> Term {
        Term::balanced(conditions.into_iter().collect(), &Op::Or).unwrap_or_else(|| Term::truth(false))
    }

    pub fn sum(terms: impl IntoIterator<Item = Term>) -> Term {
        Term::balanced(terms.into_iter().collect(), &Op::Add).unwrap_or_else(Term::zero)
    }

    pub fn product(terms: impl IntoIterator<Item = Term>) -> Term {
        Term::balanced(terms.into_iter().collect(), &Op::Mul).unwrap_or_else(Term::one)
    }

    /// Joins the terms, in order, by an associative operation in a tree of logarithmic depth.
    fn balanced(mut terms: Vec<Term>, op: &Op) -> Option<Term> {
        while terms.len() > 1 {
            let join =
                |pair: &[Term]| if pair.len() == 2 { Term::apply(op.clone(), pair.to_vec()) } else { pair[0].clone() };
            terms = terms.chunks(2).map(join).collect();
        }
        terms.pop()
    }

    /// The distinct operands of a nest of `And` or of `Or`, left to right.
    pub fn operands(&self, op: &Op) -> Vec<Term> {
        let (mut found, mut pending) = (Vec::new(), vec![self]);
        let mut seen = FxHashSet::default();
        while let Some(term) = pending.pop() {
            match seen.insert(term) {
                true if term.op() == op => pending.extend(term.args().iter().rev()),
                true => found.push(term.clone()),
                false => {}
            }
        }
        found
    }
}

macro_rules! operator {
    ($trait:ident, $method:ident, $op:expr) => {
        operator!($trait, $method, $op, Term, Term);
        operator!($trait, $method, $op, Term, &Term);
        operator!($trait, $method, $op, &Term, Term);
        operator!($trait, $method, $op, &Term, &Term);
        operator!($trait, $method, $op, Term, i64);
        operator!($trait, $method, $op, &Term, i64);
    };
    ($trait:ident, $method:ident, $op:expr, $left:ty, $right:ty) => {
        impl $trait<$right> for $left {
            type Output = Term;
            fn $method(self, other: $right) -> Term {
                Term::apply($op, vec![self.into(), other.into()])
            }
        }
    };
}

operator!(Add, add, Op::Add);
operator!(Sub, sub, Op::Sub);
operator!(Mul, mul, Op::Mul);
operator!(Div, div, Op::Binary(Binary::Div));

impl From<&Term> for Term {
    fn from(term: &Term) -> Term {
        term.clone()
    }
}

impl From<i64> for Term {
    fn from(value: i64) -> Term {
        Term::number(value)
    }
}

impl Neg for &Term {
    type Output = Term;
    fn neg(self) -> Term {
        Term::apply(Op::Neg, vec![self.clone()])
    }
}

impl Neg for Term {
    type Output = Term;
    fn neg(self) -> Term {
        -&self
    }
}
