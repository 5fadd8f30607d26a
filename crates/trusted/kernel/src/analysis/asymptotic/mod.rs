//! Limits, by expansion in powers, logarithms and exponentials of a variable `t` that tends to infinity.
//!
//! The other variables are fixed at a point of the region, so no expansion needs to be uniform in them.

mod expansion;
mod functions;

use expansion::{Expansion, Scale};
use rustc_hash::FxHashMap;

use crate::formula::algebra::{Algebra, Obstacle};
use crate::formula::{Op, Term};
use crate::number::{Rational, Signs};

pub const MAX_TERMS: usize = 24;

#[derive(Clone, Debug, PartialEq)]
pub enum Limit {
    Finite(Term),
    /// The term is this coefficient times something that grows without bound, plus less.
    Infinite(Term),
}

struct Expander<'x, 'a> {
    algebra: &'x mut Algebra<'a>,
    /// How many terms of each expansion are kept.
    terms: usize,
    varying: rustc_hash::FxHashSet<Term>,
    done: FxHashMap<Term, Expansion>,
}

type Expanded<T = Expansion> = Result<T, Obstacle>;

/// The expansion cannot be continued.
const STUCK: Obstacle = Obstacle::NoNormalForm;

/// The limit as `variable` tends to infinity, of a term that is defined for all large values of it. The algebra's
/// region must not mention the variable.
pub fn limit(term: &Term, variable: &Term, terms: usize, algebra: &mut Algebra) -> Result<Limit, Obstacle> {
    let varying = term.dependents(std::slice::from_ref(variable));
    let mut expander = Expander { algebra, terms: terms.clamp(1, MAX_TERMS), varying, done: FxHashMap::default() };
    expander
        .done
        .insert(variable.clone(), Expansion::monomial(Term::one(), Scale::power(Rational::ONE, Rational::ZERO)));
    let expansion = expander.of(term)?;
    let one = Scale::default();
    if let Some((coefficient, scale)) = expansion.terms.first()
        && expander.compare(scale, &one)?.is_gt()
    {
        return Ok(Limit::Infinite(coefficient.clone()));
    }
    let (constant, _) = expander.split_bounded(&expansion)?;
    Ok(Limit::Finite(constant))
}

impl Expander<'_, '_> {
    fn of(&mut self, term: &Term) -> Expanded {
        if let Some(known) = self.done.get(term) {
            return Ok(known.clone());
        }
        self.algebra.meter().charge(200)?;
        let expansion = match (term.op(), term.args()) {
            _ if !self.varying.contains(term) => self.constant(term)?,
            (Op::Neg, [a]) => self.of(a).and_then(|a| self.negated(&a))?,
            (Op::Add, [a, b]) => self.pair(a, b).and_then(|(a, b)| self.plus(&a, &b))?,
            (Op::Sub, [a, b]) => self.pair(a, b).and_then(|(a, b)| self.minus(&a, &b))?,
            (Op::Mul, [a, b]) => self.pair(a, b).and_then(|(a, b)| self.times(&a, &b))?,
            (Op::Unary(function), [a]) => self.of(a).and_then(|a| self.unary(*function, &a))?,
            (Op::Binary(function), [a, b]) => self.pair(a, b).and_then(|(a, b)| self.binary(*function, &a, &b))?,
            (Op::If, [condition, then, otherwise]) => {
                let taken = if self.eventually(condition)? { then } else { otherwise };
                self.of(taken)?
            }
            _ => return Err(STUCK),
        };
        self.done.insert(term.clone(), expansion.clone());
        Ok(expansion)
    }

    fn pair(&mut self, a: &Term, b: &Term) -> Expanded<(Expansion, Expansion)> {
        Ok((self.of(a)?, self.of(b)?))
    }

    /// The expansion of a formula in stand-ins whose expansions are given.
    fn composed<const N: usize>(
        &mut self,
        arguments: [&Expansion; N],
        formula: impl FnOnce(&[Term; N]) -> Option<Term>,
    ) -> Expanded {
        let stand_ins = [(); N].map(|()| Term::fresh(false));
        let term = formula(&stand_ins).ok_or(STUCK)?;
        self.varying.extend(term.dependents(&stand_ins));
        self.done.extend(stand_ins.into_iter().zip(arguments.map(Expansion::clone)));
        self.of(&term)
    }

    /// The value that a condition has for all large `t`.
    fn eventually(&mut self, condition: &Term) -> Expanded<bool> {
        match (condition.op(), condition.args()) {
            _ if !self.varying.contains(condition) => self.algebra.truth(condition)?.ok_or(STUCK),
            (Op::And, [p, q]) => Ok(self.eventually(p)? && self.eventually(q)?),
            (Op::Or, [p, q]) => Ok(self.eventually(p)? || self.eventually(q)?),
            (Op::Compare(signs), [a, b]) => {
                let gap = self.pair(a, b).and_then(|(a, b)| self.minus(&a, &b))?;
                Ok(self.sign(&gap)?.within(*signs))
            }
            _ => Err(STUCK),
        }
    }

    /// The one sign that an expansion has for all large `t`.
    fn sign(&mut self, expansion: &Expansion) -> Expanded<Signs> {
        match expansion.terms.first() {
            None if expansion.error.is_none() => Ok(Signs::ZERO),
            None => Err(STUCK),
            Some((coefficient, _)) => self.strict_sign(coefficient),
        }
    }

    fn strict_sign(&mut self, coefficient: &Term) -> Expanded<Signs> {
        let signs = self.algebra.range(coefficient)?.signs();
        if signs == Signs::POSITIVE || signs == Signs::NEGATIVE { Ok(signs) } else { Err(STUCK) }
    }
}
