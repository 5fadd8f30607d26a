//! The expression graph. Terms are interned, so equal terms are one node and comparing them is immediate.
//!
//! A term has a [`Sort`], and may be undefined at a point. Every operation is strict except `If`, `And`,
//! `Or`, `Holds` and `Defined`, and the captured arguments of folds and sequences, which count only where they are read.

use std::cmp::Ordering;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use internment::ArcIntern;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Sort;
use super::binder::{Fold, Recurrence};
use super::general::{General, Spatial, sort_of};
use crate::number::{Binary, Rational, Signs, Unary};

/// The order of terms, on which stored proofs rely, comes from their hashes. So a new variant goes last.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Number(Rational),
    Pi,
    Variable {
        name: Arc<str>,
        integer: bool,
    },
    /// An argument of the closed body of a fold or a recurrence.
    Parameter(u32),
    Neg,
    Add,
    Sub,
    Mul,
    Unary(Unary),
    Binary(Binary),
    /// `[condition, then, otherwise]`.
    If,
    /// Has no value.
    Undefined,
    /// May have any value or none: a derivative that the chain rule does not settle.
    Unknown,
    /// `[lower, upper, captured...]`. The body's parameter 0 runs over the range, and the others are the captured terms.
    Fold(Fold, Term),
    /// `[index, captured...]`: an element of the given member of a system of sequences.
    Element(Arc<Recurrence>, usize),
    /// The quantity's own arguments, then the object's parameters.
    Quantity {
        object: Arc<str>,
        name: Arc<str>,
    },
    Truth(bool),
    /// `[left, right]`: the difference has one of these signs.
    Compare(Signs),
    IsInteger,
    Not,
    And,
    Or,
    /// The condition is defined and true. Never undefined itself.
    Holds,
    /// The term has a value. Never undefined itself, and used only where no formula says when that is.
    Defined,
    General(General),
}

impl Op {
    /// The closed bodies of a fold, a function or a system of sequences.
    pub fn bodies(&self) -> Vec<&Term> {
        match self {
            Op::Fold(_, body) | Op::General(General::Lambda(_, body)) => vec![body],
            Op::Element(system, _) => system.bodies().collect(),
            _ => Vec::new(),
        }
    }

    fn name(&self) -> Option<&str> {
        match self {
            Op::Variable { name, .. } | Op::General(General::Variable { name, .. }) => Some(name),
            _ => None,
        }
    }

    /// Whether it is a variable or a parameter.
    pub(super) fn is_free(&self) -> bool {
        self.name().is_some() || matches!(self, Op::Parameter(_) | Op::General(General::Parameter(..)))
    }
}

#[derive(Debug)]
struct Node {
    op: Op,
    args: Vec<Term>,
    hash: u64,
    /// The hash without the numbers of fresh variables, which depend on other threads. So it is alike in every run.
    rank: u64,
    sort: Sort,
    general: bool,
    depth: u32,
    closed: bool,
    total: bool,
    integer: bool,
    uncertain: bool,
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash && self.op == other.op && self.args == other.args
    }
}

impl Eq for Node {}

impl Hash for Node {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

#[derive(Clone, PartialEq, Eq)]
pub struct Term(ArcIntern<Node>);

/// The deepest graph that is accepted. The recursive walks need a stack in proportion.
pub const MAX_DEPTH: u32 = 25_000;

/// The start of a fresh variable's name, and of a stand-in's. No formula or certificate can spell a `#`.
const FRESH: &str = "#";
const STAND_IN: &str = "#?";

impl Hash for Term {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

/// By rank, and then by the order in which fresh variables were made. Addresses only part a collision.
impl Ord for Term {
    fn cmp(&self, other: &Self) -> Ordering {
        fn age(term: &Term) -> Option<(usize, &str)> {
            term.name().map(|name| (name.len(), name))
        }
        if self == other {
            return Ordering::Equal;
        }
        let address = |term: &Term| std::ptr::from_ref::<Node>(&term.0);
        (self.0.rank.cmp(&other.0.rank))
            .then_with(|| (age(self), self.args(), address(self)).cmp(&(age(other), other.args(), address(other))))
    }
}

impl PartialOrd for Term {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Term {
    /// Interns a node as it stands. `Term::apply` is the constructor that also folds constants.
    pub(super) fn intern(op: Op, args: Vec<Term>) -> Term {
        halt::halt_point();
        let sort = sort_of(&op, &args).expect("an operation on arguments of its sorts");
        let natural_power = || args[1].as_number().is_some_and(|n| n.is_int() && *n >= Rational::ZERO);
        let total = match &op {
            Op::Holds | Op::Defined => true,
            Op::General(general) => general.is_total(&args),
            Op::Variable { name, .. } => !name.starts_with(STAND_IN),
            Op::Parameter(_) | Op::Undefined | Op::Unknown => false,
            Op::Fold(..) | Op::Element(..) | Op::Quantity { .. } => false,
            _ if !args.iter().all(Term::is_total) => false,
            Op::Unary(function) => super::facts::is_total(*function),
            Op::Binary(Binary::Min | Binary::Max) => true,
            Op::Binary(Binary::Div) => args[1].as_number().is_some_and(|n| !n.is_zero()),
            Op::Binary(Binary::Pow) => natural_power(),
            Op::Binary(_) => false,
            _ => true,
        };
        let integer = match &op {
            Op::Number(value) => value.is_int(),
            Op::Variable { integer, .. } => *integer,
            Op::Unary(Unary::Floor | Unary::Ceil) | Op::Fold(Fold::Pieces, _) => true,
            Op::General(General::In(_, Spatial::Dimension)) => true,
            Op::Neg | Op::Add | Op::Sub | Op::Mul | Op::Unary(Unary::Abs) => args.iter().all(Term::is_integer),
            Op::Binary(Binary::Min | Binary::Max | Binary::Binom) => args.iter().all(Term::is_integer),
            Op::Binary(Binary::Pow) => args[0].is_integer() && natural_power(),
            Op::If => args[1].is_integer() && args[2].is_integer(),
            _ => false,
        };
        let bodies = op.bodies();
        let parts = || args.iter().chain(bodies.iter().copied());
        let depth = parts().map(Term::depth).max().unwrap_or(0).saturating_add(1);
        let uncertain = op == Op::Unknown || parts().any(Term::is_uncertain);
        let general = matches!(op, Op::General(_) | Op::Fold(Fold::Maximum, _)) || parts().any(Term::is_general);
        let closed = !op.is_free() && args.iter().all(Term::is_constant);
        let hash = FxBuildHasher.hash_one((&op, &args));
        let rank = match &op {
            _ if op.name().is_some_and(|name| name.starts_with(FRESH)) => FxBuildHasher.hash_one((integer, total)),
            _ if args.iter().all(|arg| arg.0.rank == arg.0.hash) => hash,
            _ => args.iter().fold(FxBuildHasher.hash_one(&op), |rank, arg| FxBuildHasher.hash_one((rank, arg.0.rank))),
        };
        Term(ArcIntern::new(Node { op, args, hash, rank, sort, general, depth, closed, total, integer, uncertain }))
    }

    pub fn variable(name: &str, integer: bool) -> Term {
        Term::intern(Op::Variable { name: name.into(), integer }, Vec::new())
    }

    /// A variable of any sort but condition. A number is real and total.
    pub fn variable_of(name: &str, sort: &Sort, total: bool) -> Term {
        let general = || Op::General(General::Variable { name: name.into(), sort: sort.clone(), total });
        if *sort == Sort::NUMBER { Term::variable(name, false) } else { Term::intern(general(), Vec::new()) }
    }

    /// A variable that occurs nowhere else. It is for opening a body, and must be abstracted or substituted away.
    pub fn fresh(integer: bool) -> Term {
        Term::variable(&numbered(FRESH), integer)
    }

    pub fn fresh_of(sort: &Sort) -> Term {
        Term::variable_of(&numbered(FRESH), sort, true)
    }

    /// A fresh variable in place of a value that may be undefined, so that no folding drops it.
    pub(crate) fn stand_in(sort: &Sort) -> Term {
        Term::variable_of(&numbered(STAND_IN), sort, false)
    }

    pub(super) fn is_stand_in(&self) -> bool {
        self.name().is_some_and(|name| name.starts_with(STAND_IN))
    }

    /// Whether a certificate could hold it: no fresh variable and no parameter is loose in it.
    pub(crate) fn is_spellable(&self) -> bool {
        self.variables().iter().all(|variable| variable.name().is_some_and(|name| !name.contains(FRESH)))
    }

    /// The name of a variable of any sort.
    pub fn name(&self) -> Option<&str> {
        self.op().name()
    }

    pub fn sort(&self) -> &Sort {
        &self.0.sort
    }

    pub fn is_number(&self) -> bool {
        self.0.sort == Sort::NUMBER
    }

    /// Whether anything in it goes beyond formulas in finitely many numbers.
    pub fn is_general(&self) -> bool {
        self.0.general
    }

    /// Whether it is general, and no scalar operation on general arguments. The rules for numbers do not look inside.
    pub fn is_opaque(&self) -> bool {
        let is_scalar = self.is_number() || self.is_condition();
        self.is_general() && (!is_scalar || matches!(self.op(), Op::General(_) | Op::Fold(..) | Op::Element(..)))
    }

    pub fn op(&self) -> &Op {
        &self.0.op
    }

    pub fn args(&self) -> &[Term] {
        &self.0.args
    }

    pub fn depth(&self) -> u32 {
        self.0.depth
    }

    pub fn is_condition(&self) -> bool {
        self.0.sort == Sort::Condition
    }

    /// Whether it is a variable that is a number.
    pub fn is_variable(&self) -> bool {
        matches!(self.op(), Op::Variable { .. })
    }

    /// Whether no variable occurs.
    pub fn is_constant(&self) -> bool {
        self.0.closed
    }

    /// Whether its form alone shows that it is defined everywhere.
    pub fn is_total(&self) -> bool {
        self.0.total
    }

    /// Whether its form alone shows that it is an integer wherever it is defined.
    pub fn is_integer(&self) -> bool {
        self.0.integer
    }

    /// Whether `Unknown` occurs. Two such terms need not be equal even if they are the same node.
    pub(crate) fn is_uncertain(&self) -> bool {
        self.0.uncertain
    }

    pub fn as_number(&self) -> Option<&Rational> {
        if let Op::Number(value) = self.op() { Some(value) } else { None }
    }

    pub fn as_small_integer(&self) -> Option<i64> {
        self.as_number().and_then(small_integer)
    }

    pub fn is_zero(&self) -> bool {
        self.as_number().is_some_and(Rational::is_zero)
    }

    pub fn is_one(&self) -> bool {
        self.as_number().is_some_and(Rational::is_one)
    }

    /// The two sides of a comparison, and the signs that it allows their difference.
    pub fn as_comparison(&self) -> Option<(&Term, Signs, &Term)> {
        match (self.op(), self.args()) {
            (Op::Compare(signs), [left, right]) => Some((left, *signs, right)),
            _ => None,
        }
    }

    /// The distinct subterms of `roots`, each after its arguments. Closed bodies are not entered.
    pub fn subterms_of<'a>(roots: impl IntoIterator<Item = &'a Term>) -> Vec<&'a Term> {
        fn visit<'a>(term: &'a Term, seen: &mut FxHashSet<&'a Term>, order: &mut Vec<&'a Term>) {
            if seen.insert(term) {
                term.args().iter().for_each(|arg| visit(arg, seen, order));
                order.push(term);
            }
        }
        let (mut seen, mut order) = (FxHashSet::default(), Vec::new());
        roots.into_iter().for_each(|root| visit(root, &mut seen, &mut order));
        order
    }

    pub fn subterms(&self) -> Vec<&Term> {
        Term::subterms_of([self])
    }

    /// The variables of `roots`, in order of first occurrence.
    pub fn variables_of<'a>(roots: impl IntoIterator<Item = &'a Term>) -> Vec<Term> {
        Term::subterms_of(roots).into_iter().filter(|term| term.op().is_free()).cloned().collect()
    }

    pub fn variables(&self) -> Vec<Term> {
        Term::variables_of([self])
    }

    pub fn contains(&self, part: &Term) -> bool {
        self == part || (self.depth() > part.depth() && self.subterms().contains(&part))
    }

    /// The subterms in which one of `variables` occurs.
    pub fn dependents(&self, variables: &[Term]) -> FxHashSet<Term> {
        let mut found: FxHashSet<Term> = variables.iter().cloned().collect();
        for term in self.subterms() {
            if term.args().iter().any(|arg| found.contains(arg)) {
                found.insert(term.clone());
            }
        }
        found
    }

    /// Replaces each first term by the second, of the same sort, all at once. Bodies are closed, so nothing can be captured.
    pub fn replace(&self, pairs: &[(Term, Term)]) -> Term {
        let mut done: FxHashMap<Term, Term> = pairs.iter().cloned().collect();
        self.rebuild(&mut done, &mut |term| term)
    }

    pub fn substitute(&self, variable: &Term, value: &Term) -> Term {
        self.replace(&[(variable.clone(), value.clone())])
    }

    /// Passes every node through `change`, arguments first.
    pub fn transform(&self, mut change: impl FnMut(Term) -> Term) -> Term {
        self.rebuild(&mut FxHashMap::default(), &mut change)
    }

    fn rebuild(&self, done: &mut FxHashMap<Term, Term>, change: &mut impl FnMut(Term) -> Term) -> Term {
        if let Some(result) = done.get(self) {
            return result.clone();
        }
        let args: Vec<Term> = self.args().iter().map(|arg| arg.rebuild(done, change)).collect();
        let result = change(self.with_args(args));
        done.insert(self.clone(), result.clone());
        result
    }

    pub fn with_args(&self, args: Vec<Term>) -> Term {
        if args == self.args() { self.clone() } else { Term::apply(self.op().clone(), args) }
    }
}

fn numbered(prefix: &str) -> String {
    static COUNTER: AtomicU64 = AtomicU64::new(0);
    format!("{prefix}{}", COUNTER.fetch_add(1, Relaxed))
}

pub fn small_integer(value: &Rational) -> Option<i64> {
    value.is_int().then(|| i64::try_from(value.numerator()).ok()).flatten()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_order_does_not_depend_on_how_many_fresh_variables_came_before() {
        let order = || {
            let (x, y) = (Term::fresh(false), Term::fresh(false));
            let terms = [x.unary(Unary::Sin), y.unary(Unary::Sin), &x * &y, &y * &x, Term::variable("z", false), x, y];
            let mut positions = Vec::from_iter(0..terms.len());
            positions.sort_by_key(|&position| &terms[position]);
            positions
        };
        let first = order();
        assert!((0..1000).all(|_| order() == first));
    }
}
