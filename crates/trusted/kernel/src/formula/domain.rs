//! Where a term is defined, continuous or smooth, as a condition.
//!
//! These conditions are never undefined: each part is reached only after those that give it a value.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::binder::{self, Fold};
use super::facts;
use super::term::{Op, Term};
use crate::number::{Binary, Signs, Unary};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Regularity {
    /// Continuous at the point, relative to its domain. A condition is constant near the point.
    Continuous,
    /// Defined and infinitely differentiable near the point.
    Smooth,
}

impl Term {
    /// The condition that holds exactly where the term has a value.
    pub fn defined(&self) -> Term {
        // Each goal asks again for those of its general terms, in which every binder has to be opened.
        const KEPT: usize = 1024;
        thread_local!(static RECENT: RefCell<FxHashMap<Term, Term>> = RefCell::default());
        if !self.is_general() || self.is_total() {
            return self.regular(&[], Regularity::Continuous);
        }
        RECENT.with_borrow(|recent| recent.get(self).cloned()).unwrap_or_else(|| {
            let condition = self.regular(&[], Regularity::Continuous);
            RECENT.with_borrow_mut(|recent| {
                if recent.len() == KEPT {
                    recent.clear();
                }
                recent.insert(self.clone(), condition.clone())
            });
            condition
        })
    }

    /// A condition under which the term is defined, and regular as a function of `variables`, taken as reals.
    pub fn regular(&self, variables: &[Term], regularity: Regularity) -> Term {
        if variables.is_empty() && self.is_total() {
            return Term::truth(true);
        }
        let varying = if variables.is_empty() { FxHashSet::default() } else { self.dependents(variables) };
        Conditions { variables, varying, regularity, done: FxHashMap::default() }.of(self)
    }

    /// Whether its form alone shows that it is continuous in all its variables, relative to its domain.
    pub(crate) fn is_continuous(&self) -> bool {
        self.subterms().iter().all(|term| match term.op() {
            _ if term.is_constant() => true,
            Op::Binary(Binary::Pow) => term.args()[1].is_constant() || term.args()[0].is_plainly_positive(),
            Op::Unary(Unary::Floor | Unary::Ceil) | Op::Binary(Binary::Xlogy | Binary::Binom | Binary::GammaQ) => false,
            Op::If | Op::Fold(..) | Op::Element(..) | Op::Quantity { .. } | Op::General(_) => false,
            _ => true,
        })
    }

    fn is_plainly_positive(&self) -> bool {
        matches!(self.op(), Op::Pi | Op::Unary(Unary::Exp)) || self.has_sign(Signs::POSITIVE) == Term::truth(true)
    }
}

struct Conditions<'a> {
    variables: &'a [Term],
    varying: FxHashSet<Term>,
    regularity: Regularity,
    done: FxHashMap<Term, Term>,
}

impl Conditions<'_> {
    fn of(&mut self, term: &Term) -> Term {
        if let Some(condition) = self.done.get(term) {
            return condition.clone();
        }
        let mut parts = Vec::new();
        self.collect(term, &mut FxHashSet::default(), &mut parts);
        let condition = Term::all(Term::all(parts).operands(&Op::And));
        self.done.insert(term.clone(), condition.clone());
        condition
    }

    fn collect<'t>(&mut self, term: &'t Term, seen: &mut FxHashSet<&'t Term>, parts: &mut Vec<Term>) {
        let varies = self.varying.contains(term);
        if (term.is_total() && !varies) || !seen.insert(term) {
            return;
        }
        let args = term.args();
        let strict = match term.op() {
            Op::Holds | Op::Defined | Op::General(super::General::Lambda(..)) => 0,
            Op::If | Op::And | Op::Or | Op::Element(..) => 1,
            Op::Fold(..) => 2,
            _ => args.len(),
        };
        args[..strict].iter().for_each(|arg| self.collect(arg, seen, parts));
        parts.push(match term.op() {
            Op::If => self.guarded(&args[0], &args[1]).and(&self.guarded(&args[0].not(), &args[2])),
            Op::And => self.guarded(&args[0], &args[1]),
            Op::Or => self.guarded(&args[0].not(), &args[1]),
            _ if varies => self.regular_here(term),
            _ => defined_here(term),
        });
    }

    fn guarded(&mut self, guard: &Term, term: &Term) -> Term {
        match self.of(term) {
            inner if inner == Term::truth(true) => inner,
            inner => guard.not().or(&inner),
        }
    }

    /// What the outermost operation needs, given regular arguments.
    fn regular_here(&self, term: &Term) -> Term {
        let smooth = self.regularity == Regularity::Smooth;
        let positive = |term: &Term| term.has_sign(Signs::POSITIVE);
        let varies = |term: &Term| self.varying.contains(term);
        match (term.op(), term.args()) {
            _ if term.is_opaque() => Term::truth(false),
            (Op::Variable { .. } | Op::Neg | Op::Add | Op::Sub | Op::Mul | Op::Not, _) => Term::truth(true),
            (Op::Unary(function @ (Unary::Floor | Unary::Ceil)), [x]) => facts::smooth_domain(*function, x),
            (Op::Unary(function), [x]) if smooth => facts::smooth_domain(*function, x),
            (Op::Unary(_) | Op::Binary(Binary::Div | Binary::Log), _) => defined_here(term),
            (Op::Binary(Binary::Min | Binary::Max), _) if !smooth => Term::truth(true),
            (Op::Binary(Binary::Min | Binary::Max) | Op::Compare(_), [x, y]) => x.compare(Signs::NON_ZERO, y),
            (Op::Binary(Binary::Pow), [x, y]) => match (varies(y), smooth) {
                (true, true) => positive(x),
                (true, false) => positive(x).or(&x.has_sign(Signs::ZERO).and(&positive(y))),
                // The formula `y*x^(y - 1)` has no value at x = y = 0.
                (false, true) if y.is_zero() => Term::truth(true),
                (false, true) => y.integral().and(&positive(y).or(&x.has_sign(Signs::NON_ZERO))).or(&positive(x)),
                (false, false) => defined_here(term),
            },
            (Op::Binary(Binary::Xlogy), [_, y]) => positive(y),
            (Op::Binary(Binary::Binom), [n, k]) if varies(k) => positive(k).and(&positive(&(n - k))),
            (Op::Binary(Binary::Binom), [n, k]) => k.has_sign(Signs::NON_NEGATIVE).and(&positive(&(n - k))),
            (Op::Binary(Binary::GammaQ), [s, _]) if !varies(s) && !smooth => defined_here(term),
            (Op::Binary(Binary::GammaQ), [s, x]) if !varies(s) => positive(s).and(&positive(x)),
            (Op::Fold(fold @ (Fold::Sum | Fold::Integral), _), [lower, upper, ..]) => {
                let Some((bound, body)) = term.opened() else { return Term::truth(false) };
                if *fold == Fold::Integral {
                    // Smoothness on a compact interval extends to a neighbourhood of it.
                    let variables: Vec<Term> = self.variables.iter().chain([&bound]).cloned().collect();
                    for_all(Fold::Throughout, &bound, lower, upper, &body.regular(&variables, Regularity::Smooth))
                } else if varies(lower) || varies(upper) {
                    Term::truth(false)
                } else {
                    let each =
                        for_all(Fold::ForAll, &bound, lower, upper, &body.regular(self.variables, self.regularity));
                    Term::all([lower.integral(), upper.integral(), each])
                }
            }
            _ => Term::truth(false),
        }
    }
}

pub(super) fn for_all(fold: Fold, bound: &Term, lower: &Term, upper: &Term, condition: &Term) -> Term {
    if *condition == Term::truth(true) { condition.clone() } else { Term::fold(fold, bound, lower, upper, condition) }
}

/// What the outermost operation needs, given that its strict arguments are defined.
fn defined_here(term: &Term) -> Term {
    let opaque = || Term::intern(Op::Defined, vec![term.clone()]);
    match (term.op(), term.args()) {
        (Op::Undefined, _) => Term::truth(false),
        (Op::General(general), _) => general.domain(term).unwrap_or_else(opaque),
        (Op::Variable { .. }, _) if !term.is_total() => opaque(),
        (Op::Unknown | Op::Quantity { .. } | Op::Parameter(_) | Op::Fold(Fold::Pieces, _), _) => opaque(),
        (Op::Unary(function), [x]) => facts::unary_domain(*function, x),
        (Op::Binary(function), [x, y]) => facts::binary_domain(*function, x, y),
        (Op::Fold(Fold::Throughout, _), _) => Term::truth(true),
        (Op::Fold(fold, _), [lower, upper, ..]) => {
            let Some((bound, body)) = term.opened() else { return opaque() };
            match fold {
                Fold::ForAll => lower.integral().and(&upper.integral()),
                // A continuous function is integrable. Whether any other is, is left to the enclosure.
                Fold::Integral if body.is_continuous() => {
                    for_all(Fold::Throughout, &bound, lower, upper, &body.defined()).or(&opaque())
                }
                Fold::Integral => opaque(),
                _ => {
                    let each = for_all(Fold::ForAll, &bound, lower, upper, &body.defined());
                    let whole = Term::all([lower.integral(), upper.integral(), each]);
                    if *fold == Fold::Maximum { whole.and(&lower.at_most(upper)) } else { whole }
                }
            }
        }
        (Op::Element(system, member), [index, captured @ ..]) => {
            // With total bodies that read only existing elements, every element exists, by induction.
            let exists = system.members.iter().all(|member| {
                let is_total = |(body, index): (&Term, i64)| {
                    let element = |read: &binder::Read| {
                        let exists = index - i64::from(read.lag) >= system.members[read.member].first;
                        let like = &system.members[read.member].step;
                        if exists { Term::fresh_of(like.sort()) } else { like.undefined_like() }
                    };
                    let reads: Vec<Term> = member.reads.iter().map(element).collect();
                    binder::open(body, [&Term::fresh(false)].into_iter().chain(&reads).chain(captured)).is_total()
                };
                member.bases.iter().chain([&member.step]).zip(member.first..).all(is_total)
            });
            let first = Term::number(system.members[*member].first);
            if exists { index.integral().and(&index.at_least(&first)) } else { opaque() }
        }
        _ => Term::truth(true),
    }
}
