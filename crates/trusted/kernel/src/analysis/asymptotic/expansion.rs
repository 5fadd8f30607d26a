//! Truncated expansions, and their sums and products.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::{Expanded, Expander, STUCK};
use crate::formula::Term;
use crate::number::{Rational, Signs};

/// Coefficients with their scales.
type Terms = Vec<(Term, Scale)>;

/// `t^power * ln(t)^logs`, ordered by growth. As a key of a [`Scale`] it is unbounded, and `(0, 0)` means `ln(ln(t))`.
pub(super) type Growth = (Rational, Rational);

/// A positive function of `t`, given by its logarithm: a combination of growths with coefficients that are not 0.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Scale(pub BTreeMap<Growth, Term>);

pub(super) const LOG: Growth = (Rational::ZERO, Rational::ONE);
pub(super) const LOG_LOG: Growth = (Rational::ZERO, Rational::ZERO);

impl Scale {
    /// `t^power * ln(t)^logs`.
    pub fn power(power: Rational, logs: Rational) -> Scale {
        let parts = [(LOG, Term::number(power)), (LOG_LOG, Term::number(logs))];
        Scale(parts.into_iter().filter(|(_, coefficient)| !coefficient.is_zero()).collect())
    }

    /// The inverse of [`Scale::power`].
    pub(crate) fn as_growth(&self) -> Option<Growth> {
        let exponent = |key| self.0.get(key).map_or(Some(Rational::ZERO), |term| term.as_number().cloned());
        self.0.keys().all(|key| *key == LOG || *key == LOG_LOG).then_some((exponent(&LOG)?, exponent(&LOG_LOG)?))
    }
}

/// `sum of coefficient * scale + O(error)`. The scales descend strictly, and all exceed the error.
#[derive(Clone, Debug, Default)]
pub(super) struct Expansion {
    pub terms: Vec<(Term, Scale)>,
    pub error: Option<Scale>,
}

impl Expansion {
    pub fn monomial(coefficient: Term, scale: Scale) -> Expansion {
        Expansion { terms: vec![(coefficient, scale)], error: None }
    }

    /// Something bounded by a multiple of this expansion.
    pub fn order(&self) -> Expansion {
        let largest = self.terms.first().map(|(_, scale)| scale).or(self.error.as_ref());
        Expansion { terms: Vec::new(), error: largest.cloned() }
    }
}

impl Expander<'_, '_> {
    pub(super) fn simple(&mut self, coefficient: &Term) -> Expanded<Term> {
        if coefficient.as_number().is_some() { Ok(coefficient.clone()) } else { self.algebra.simplified(coefficient) }
    }

    pub(super) fn constant(&mut self, value: &Term) -> Expanded {
        let value = self.simple(value)?;
        Ok(if value.is_zero() { Expansion::default() } else { Expansion::monomial(value, Scale::default()) })
    }

    /// `a * b^exponent`.
    pub(super) fn scale_product(&mut self, a: &Scale, b: &Scale, exponent: &Term) -> Expanded<Scale> {
        self.algebra.meter().charge(200)?;
        let mut product = a.0.clone();
        for (growth, coefficient) in &b.0 {
            let sum = self.simple(&(product.remove(growth).unwrap_or_else(Term::zero) + coefficient * exponent))?;
            product.extend((!sum.is_zero()).then(|| (growth.clone(), sum)));
        }
        Ok(Scale(product))
    }

    /// Whether `a/b` tends to 0, is 1, or tends to infinity.
    pub(super) fn compare(&mut self, a: &Scale, b: &Scale) -> Expanded<Ordering> {
        Ok(match self.scale_product(a, b, &Term::number(-1))?.0.last_key_value() {
            None => Ordering::Equal,
            Some((_, leading)) if self.strict_sign(leading)? == Signs::POSITIVE => Ordering::Greater,
            Some(_) => Ordering::Less,
        })
    }

    pub(super) fn plus(&mut self, a: &Expansion, b: &Expansion) -> Expanded {
        let mut error = match (&a.error, &b.error) {
            (Some(x), Some(y)) => Some(if self.compare(x, y)?.is_ge() { x } else { y }.clone()),
            (x, y) => x.clone().or(y.clone()),
        };
        let (mut left, mut right, mut terms) = (a.terms.iter().peekable(), b.terms.iter().peekable(), Vec::new());
        loop {
            let order = match (left.peek(), right.peek()) {
                (Some((_, x)), Some((_, y))) => self.compare(x, y)?,
                (Some(_), None) => Ordering::Greater,
                (None, _) => Ordering::Less,
            };
            let next = [left.next_if(|_| order.is_ge()), right.next_if(|_| order.is_le())];
            let Some((_, scale)) = next.iter().flatten().next() else { break };
            let coefficient =
                self.simple(&Term::sum(next.iter().flatten().map(|(coefficient, _)| coefficient.clone())))?;
            if coefficient.is_zero() {
                continue;
            }
            if error.as_ref().map(|error| self.compare(scale, error)).transpose()?.is_some_and(Ordering::is_le) {
                break;
            }
            if terms.len() == self.terms {
                error = Some(scale.clone());
                break;
            }
            terms.push((coefficient, scale.clone()));
        }
        Ok(Expansion { terms, error })
    }

    pub(super) fn negated(&mut self, a: &Expansion) -> Expanded {
        self.times_monomial(a, &Term::number(-1), &Scale::default())
    }

    pub(super) fn minus(&mut self, a: &Expansion, b: &Expansion) -> Expanded {
        let negated = self.negated(b)?;
        self.plus(a, &negated)
    }

    pub(super) fn times_monomial(&mut self, a: &Expansion, coefficient: &Term, scale: &Scale) -> Expanded {
        let one = Term::one();
        let error = a.error.as_ref().map(|error| self.scale_product(error, scale, &one)).transpose()?;
        let terms = a
            .terms
            .iter()
            .map(|(own, s)| Ok((self.simple(&(own * coefficient))?, self.scale_product(s, scale, &one)?)));
        Ok(Expansion { terms: terms.collect::<Expanded<_>>()?, error })
    }

    pub(super) fn times(&mut self, a: &Expansion, b: &Expansion) -> Expanded {
        let mut product = match &b.error {
            Some(error) => self.times_monomial(&a.order(), &Term::one(), error)?,
            None => Expansion::default(),
        };
        for (coefficient, scale) in &b.terms {
            let part = self.times_monomial(a, coefficient, scale)?;
            product = self.plus(&product, &part)?;
        }
        Ok(product)
    }

    /// `(growing terms, constant, rest)`, where the rest tends to 0.
    pub(super) fn split(&mut self, a: &Expansion) -> Expanded<(Terms, Term, Expansion)> {
        let one = Scale::default();
        if a.error.as_ref().map(|error| self.compare(error, &one)).transpose()?.is_some_and(Ordering::is_ge) {
            return Err(STUCK);
        }
        let (mut growing, mut constant, mut rest) =
            (Vec::new(), Term::zero(), Expansion { terms: Vec::new(), error: a.error.clone() });
        for term in &a.terms {
            match self.compare(&term.1, &one)? {
                Ordering::Greater => growing.push(term.clone()),
                Ordering::Equal => constant = term.0.clone(),
                Ordering::Less => rest.terms.push(term.clone()),
            }
        }
        Ok((growing, constant, rest))
    }

    /// `(limit, rest)`, for an expansion with a finite limit.
    pub(super) fn split_bounded(&mut self, a: &Expansion) -> Expanded<(Term, Expansion)> {
        let (growing, constant, rest) = self.split(a)?;
        if growing.is_empty() { Ok((constant, rest)) } else { Err(STUCK) }
    }
}
