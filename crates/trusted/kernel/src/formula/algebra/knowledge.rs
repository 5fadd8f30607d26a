//! What the conditions of a region say, in the forms in which it is looked up.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Algebra, Fraction, Monomial, Polynomial, Range, optional};
use crate::formula::evaluate::Environment;
use crate::formula::{Exhausted, Meter, Op, Term};
use crate::number::{Rational, Signs};

#[derive(Default)]
pub struct Knowledge {
    pub(super) conditions: FxHashSet<Term>,
    pub(super) terms: FxHashMap<Term, Range>,
    /// Keyed by polynomials with leading coefficient 1 and no constant term.
    pub(super) polynomials: BTreeMap<Polynomial, Range>,
    contradictory: bool,
    pub(super) normal_forms: FxHashMap<Term, Option<Arc<Fraction>>>,
    pub(super) ranges: FxHashMap<Term, Range>,
    /// The terms whose range or normal form is being worked out.
    pub(super) in_progress: FxHashSet<(Term, bool)>,
}

impl Knowledge {
    /// The region is where all `conditions` are defined and true.
    pub fn of(conditions: &[Term], environment: &dyn Environment, meter: &Meter) -> Result<Knowledge, Exhausted> {
        meter.charge(100 * conditions.len() as u64)?;
        let mut knowledge = Knowledge { conditions: conditions.iter().cloned().collect(), ..Knowledge::default() };
        let is_denied = |own: &Term| match (own.op(), own.args()) {
            (Op::Not, [inner]) if !own.is_uncertain() => {
                knowledge.conditions.contains(if *inner.op() == Op::Holds { &inner.args()[0] } else { inner })
            }
            _ => false,
        };
        knowledge.contradictory = conditions.iter().any(|own| *own.op() == Op::Truth(false) || is_denied(own));
        let comparisons = conditions.iter().filter_map(Term::as_comparison);
        let (plain, other): (Vec<_>, Vec<_>) = comparisons.partition(|(left, signs, right)| {
            *signs != Signs::NON_ZERO && left.is_variable() && right.as_number().is_some()
        });
        let mut algebra = Algebra::new(&mut knowledge, environment, meter);
        for (variable, signs, bound) in plain {
            let bound = Range::point(bound.as_number().cloned().unwrap_or_default());
            algebra.learn_bound(variable, &Range::of_signs(signs).plus(&bound));
        }
        // The second round sees what later conditions have shown about the terms of earlier ones.
        for _ in 0..other.len().min(2) {
            for (left, signs, right) in &other {
                algebra.learn_comparison(left, *signs, right)?;
            }
        }
        Ok(knowledge)
    }

    /// Narrows a known range. Returns whether that taught anything.
    fn narrow(known: &mut Range, range: &Range, contradictory: &mut bool) -> bool {
        let both = known.intersection(range);
        *contradictory |= both.is_none();
        both.is_some_and(|both| std::mem::replace(known, both) != *known)
    }

    fn forget(&mut self) {
        self.normal_forms.clear();
        self.ranges.clear();
    }
}

/// `(c, p, k)` with `polynomial = c*p + k`, where `p` is in the form of a key. `None` for a constant.
pub(super) fn keyed(polynomial: &Polynomial) -> Option<(Rational, Polynomial, Rational)> {
    let (varying, constant) = Fraction::from(polynomial.clone()).split_constant();
    let scale = varying.numerator.leading_coefficient();
    (!scale.is_zero()).then(|| (scale.clone(), varying.numerator.scaled(&(Rational::ONE / scale)), constant))
}

impl Algebra<'_> {
    /// Whether the region has been seen to be empty.
    pub fn is_contradictory(&self) -> bool {
        self.knowledge.contradictory
    }

    fn learn_bound(&mut self, term: &Term, range: &Range) {
        let (knowledge, range) = (&mut *self.knowledge, if term.is_integer() { &range.integers() } else { range });
        knowledge.contradictory |= term.is_integer() && range.as_point().is_some_and(|value| !value.is_int());
        if term.as_number().is_none()
            && Knowledge::narrow(knowledge.terms.entry(term.clone()).or_default(), range, &mut knowledge.contradictory)
        {
            knowledge.forget();
        }
    }

    fn learn_comparison(&mut self, left: &Term, signs: Signs, right: &Term) -> Result<(), Exhausted> {
        if left.is_uncertain() || right.is_uncertain() {
            return Ok(());
        }
        let mut gap = Range::of_signs(signs);
        if left.is_integer() && right.is_integer() {
            gap = gap.integers();
        }
        let (left_range, right_range) = (self.plain_range(left)?, self.plain_range(right)?);
        self.knowledge.contradictory |= left_range.minus(&right_range).intersection(&gap).is_none();
        if let Some(difference) = optional(self.normal(&(left - right)))? {
            let denominator = self.denominator_range(&difference)?;
            let range = gap.times(&denominator);
            self.learn_polynomial(&difference.numerator, &range);
            self.learn_cofactor(&difference.numerator, range.signs())?;
        }
        self.learn_bound(left, &right_range.plus(&gap));
        self.learn_bound(right, &left_range.minus(&gap));
        Ok(())
    }

    /// Dividing by the powers of atoms that are in every term and are positive keeps a polynomial's sign.
    fn learn_cofactor(&mut self, polynomial: &Polynomial, signs: Signs) -> Result<(), Exhausted> {
        let mut positive = Monomial::default();
        for (atom, exponent) in polynomial.primitive().1.powers() {
            if self.plain_range(atom)?.signs() == Signs::POSITIVE {
                positive = positive.times(&Monomial::power(atom, exponent.clone()));
            }
        }
        if !positive.is_one() {
            self.learn_polynomial(&polynomial.shifted(&positive.inverse(), &Rational::ONE), &Range::of_signs(signs));
        }
        Ok(())
    }

    fn learn_polynomial(&mut self, polynomial: &Polynomial, range: &Range) {
        let Some((scale, key, constant)) = keyed(polynomial) else {
            self.knowledge.contradictory |= range.intersection(&Range::point(polynomial.constant_term())).is_none();
            return;
        };
        let key_range = range.minus(&Range::point(constant)).scaled(&(Rational::ONE / scale));
        if range.non_zero {
            // A shift loses the gap at zero, so the primitive factors keep it under their own terms.
            let (_, content, primitive) = polynomial.primitive();
            for factor in content.powers().iter().map(|(atom, _)| atom.clone()).chain([primitive.to_term()]) {
                self.learn_bound(&factor, &Range::of_signs(Signs::NON_ZERO));
            }
        }
        if let Some(atom) = key.as_atom() {
            return self.learn_bound(atom, &key_range);
        }
        let knowledge = &mut *self.knowledge;
        if Knowledge::narrow(knowledge.polynomials.entry(key).or_default(), &key_range, &mut knowledge.contradictory) {
            knowledge.forget();
        }
    }

    /// The value that a condition has wherever it is defined, if that is evident.
    pub fn truth(&mut self, condition: &Term) -> Result<Option<bool>, Exhausted> {
        self.meter.charge(20)?;
        let known = |condition: &Term| self.knowledge.conditions.contains(condition) && !condition.is_uncertain();
        if known(condition) || known(&condition.not()) {
            return Ok(Some(known(condition)));
        }
        Ok(match (condition.op(), condition.args()) {
            (Op::Truth(value), _) => Some(*value),
            (Op::Compare(signs), [left, right]) => self.comparison(left, *signs, right)?,
            (Op::Not, [inner]) => self.truth(inner)?.map(|value| !value),
            (op @ (Op::And | Op::Or), [a, b]) => {
                let deciding = Some(*op == Op::Or);
                match self.truth(a)? {
                    first if first == deciding => deciding,
                    first => self.truth(b)?.filter(|second| first.is_some() || Some(*second) == deciding),
                }
            }
            (Op::Holds, [inner]) => match self.truth(inner)? {
                Some(true) => self.truth(&inner.defined())?,
                other => other,
            },
            (Op::IsInteger, [value]) if value.is_integer() => Some(true),
            (Op::IsInteger, [value]) => match optional(self.simplified(value))? {
                Some(simple) if simple.is_integer() => Some(true),
                Some(simple) if simple.as_number().is_some() => Some(false),
                _ => self.enclosed_truth(condition)?,
            },
            _ => self.enclosed_truth(condition)?,
        })
    }

    fn comparison(&mut self, left: &Term, wanted: Signs, right: &Term) -> Result<Option<bool>, Exhausted> {
        let plain = self.plain_range(left)?.minus(&self.plain_range(right)?);
        if let Some(truth) = plain.signs().decide(wanted) {
            return Ok(Some(truth));
        }
        Ok(plain.meet(&self.range(&(left - right))?).signs().decide(wanted))
    }

    pub fn is_true(&mut self, condition: &Term) -> Result<bool, Exhausted> {
        Ok(self.truth(condition)? == Some(true))
    }

    /// Whether the term's sign is evidently among `signs`.
    pub fn has_sign(&mut self, term: &Term, signs: Signs) -> Result<bool, Exhausted> {
        Ok(self.plain_range(term)?.signs().within(signs) || self.range(term)?.signs().within(signs))
    }
}
