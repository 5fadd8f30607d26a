//! The formulas in the outcome that are combinations of the integrands. Only their expectations are known to be finite,
//! and by duality no others are needed.

use std::collections::BTreeMap;

use kernel::formula::algebra::Fraction;
use kernel::formula::{Symbol, Term};
use kernel::number::{Rational, Signs};
use kernel::{Goal, Inequality, Integrate, Rule, Signed};

use crate::general::field::Field;
use crate::general::view::{View, letters, over};
use crate::general::{distinct, is, is_vector, parts};
use crate::symbolic::grouped;

/// A coefficient for each product of atoms with the outcome, and for the number 1.
type Expanded = BTreeMap<Term, Fraction>;

/// A number whose expectation is known: an integrand, or the inner product of one with a fixed vector.
#[derive(Clone)]
pub struct Integrand {
    pub formula: Term,
    /// The factor in front of the expectation, and the expectation.
    part: [Term; 2],
}

/// A formula that is `rest` plus a combination of the integrands.
#[derive(Clone, Default)]
struct Reduced {
    rest: Expanded,
    weights: BTreeMap<usize, Fraction>,
}

pub struct Span<'m> {
    pub view: View<'m>,
    pub outcome: Term,
    pub integrands: Vec<Integrand>,
    /// The vectors whose expectations occur, with those.
    pub vectors: Vec<(Term, Term)>,
    /// Each is 0, and has the coefficient 1 at its own product, which the later ones do not have.
    pivots: Vec<(Term, Reduced)>,
    /// The combinations of integrands that are constant, each as a formula that is 0.
    dependent: Vec<Reduced>,
}

fn add_multiple<K: Ord + Clone>(
    sum: &mut BTreeMap<K, Fraction>,
    factor: &Fraction,
    other: &BTreeMap<K, Fraction>,
    field: &mut Field,
) -> Option<()> {
    for (key, coefficient) in other {
        let total = field.plus_product(&sum.remove(key).unwrap_or_default(), factor, coefficient)?;
        sum.extend((!total.is_zero()).then(|| (key.clone(), total)));
    }
    Some(())
}

impl<'m> Span<'m> {
    pub fn new(mut view: View<'m>, goal: &Goal, means: &[Term], outcome: &Term) -> Option<Span<'m>> {
        let at = |mean: &Term| mean.args()[0].at(outcome);
        let vectors = Vec::from_iter(means.iter().filter(|mean| is_vector(mean)).map(|mean| (at(mean), mean.clone())));
        let numbers = means.iter().filter(|mean| mean.is_number());
        let mut integrands =
            Vec::from_iter(numbers.map(|mean| Integrand { formula: at(mean), part: [Term::one(), mean.clone()] }));
        let written = crate::general::conditions(goal).cloned().chain(means.iter().map(at));
        let expanded = Vec::from_iter(written.filter(|_| !vectors.is_empty()).filter_map(|term| view.term(&term)));
        let sides = parts(&expanded, is(Symbol::Dot)).into_iter().flat_map(|product| {
            let word = letters(&product);
            [word[0].transposed(), product.args()[1].clone()]
        });
        let is_atom = |term: &Term| term.name().is_some() || is(Symbol::Mean)(term) || is(Symbol::Gradient)(term);
        let named = goal.variables().into_iter().filter(|_| !vectors.is_empty());
        let fixed = parts(&expanded, is_atom).into_iter().chain(named).filter(is_vector);
        for fixed in distinct(sides.chain(fixed)).iter().filter(|fixed| !fixed.contains(outcome)) {
            for (vector, mean) in vectors.iter().filter(|(vector, _)| vector.sort() == fixed.sort()) {
                integrands.push(Integrand { formula: fixed.dot(vector), part: [fixed.transposed(), mean.clone()] });
            }
        }
        // The simplest come first, so that the others are written in them.
        integrands.sort_by_key(|own| (own.part[0].is_number() && !vectors.is_empty(), own.formula.depth()));
        let mut span =
            Span { view, outcome: outcome.clone(), integrands, vectors, pivots: Vec::new(), dependent: Vec::new() };
        (0..span.integrands.len()).try_for_each(|position| span.admit(position))?;
        Some(span)
    }

    fn expanded(&mut self, formula: &Term) -> Option<Expanded> {
        let whole = self.view.expansion.fraction(formula).ok()?;
        let (varying, fixed): (Vec<_>, Vec<_>) =
            whole.denominator.clone().into_iter().partition(|(factor, _)| factor.to_term().contains(&self.outcome));
        let below = Fraction { denominator: varying.into_iter().collect(), ..Fraction::one() }.to_term();
        let like = Fraction { denominator: fixed.into_iter().collect(), ..Fraction::one() };
        let products = grouped(&whole.numerator, |atom| atom.contains(&self.outcome)).into_iter();
        Some(
            products
                .map(|(key, coefficient)| (key.to_term(&Rational::ONE) * &below, over(coefficient, &like)))
                .collect(),
        )
    }

    fn reduced(&mut self, formula: &Term) -> Option<Reduced> {
        let (mut own, field) =
            (Reduced { rest: self.expanded(formula)?, ..Reduced::default() }, &mut Field::new(self.view.meter()));
        for (key, zero) in &self.pivots {
            let Some(factor) = own.rest.get(key).map(Fraction::negated) else { continue };
            add_multiple(&mut own.rest, &factor, &zero.rest, field)?;
            add_multiple(&mut own.weights, &factor, &zero.weights, field)?;
        }
        Some(own)
    }

    fn admit(&mut self, position: usize) -> Option<()> {
        let (mut own, field) =
            (self.reduced(&self.integrands[position].formula.clone())?, &mut Field::new(self.view.meter()));
        own.weights.insert(position, Fraction::one().negated());
        let mut products = Vec::from_iter(own.rest.iter().filter(|(key, _)| !key.is_one()));
        if products.is_empty() {
            self.dependent.push(own);
            return Some(());
        }
        products.retain(|(_, size)| {
            size.as_constant().is_some() || self.view.is_evident(&size.to_term().has_sign(Signs::NON_ZERO))
        });
        let Some((key, size)) =
            products.into_iter().max_by_key(|(key, size)| (size.as_constant().is_some(), key.depth()))
        else {
            return Some(());
        };
        let (factor, mut zero) = (field.inverse(size)?, Reduced::default());
        add_multiple(&mut zero.rest, &factor, &own.rest, field)?;
        add_multiple(&mut zero.weights, &factor, &own.weights, field)?;
        self.pivots.push((key.clone(), zero));
        Some(())
    }

    /// The parts and the constant of a step of integration, for a formula whose rest is constant.
    fn combination(&self, own: &Reduced) -> Option<(Vec<[Term; 3]>, Term)> {
        own.rest.keys().all(Term::is_one).then_some(())?;
        let part = |(at, weight): (&usize, &Fraction)| {
            let [factor, mean] = &self.integrands[*at].part;
            [weight.to_term() * factor, mean.clone(), Term::one()]
        };
        Some((own.weights.iter().map(part).collect(), own.rest.values().next().map_or(Term::zero(), Fraction::to_term)))
    }

    /// The expectation of a formula, in terms of those that occur.
    pub fn mean(&mut self, formula: &Term) -> Option<Term> {
        let own = self.reduced(formula)?;
        let (parts, constant) = self.combination(&own)?;
        self.view.simplified(&(Term::sum(parts.iter().map(|[factor, mean, _]| factor * mean)) + constant))
    }

    fn step(&self, own: &Reduced, sign: Signed, almost_surely: &[Term]) -> Option<Rule> {
        let (parts, constant) = self.combination(own).filter(|(parts, _)| !parts.is_empty())?;
        Some(Rule::Integrate(Integrate {
            variable: self.outcome.clone(),
            parts,
            constant,
            sign,
            almost_surely: almost_surely.to_vec(),
        }))
    }

    /// The step that integrates a comparison.
    pub fn integral(&mut self, condition: &Term, almost_surely: &[Term]) -> Option<Rule> {
        let Inequality { gap, signs } = Inequality::of(condition)?;
        let sign =
            [Signed::Zero, Signed::NonNegative, Signed::Positive].into_iter().find(|sign| sign.signs() == signs)?;
        let own = self.reduced(&gap)?;
        self.step(&own, sign, almost_surely)
    }

    /// The steps that say that expectation is linear.
    pub fn linear(&self) -> Vec<Rule> {
        self.dependent.iter().filter_map(|own| self.step(own, Signed::Zero, &[])).collect()
    }

    /// Whether each product of atoms in a formula is one of some integrand.
    pub fn meets(&mut self, formula: &Term) -> bool {
        let own = self.expanded(formula).unwrap_or_default();
        own.keys().all(|key| key.is_one() || self.pivots.iter().any(|(_, zero)| zero.rest.contains_key(key)))
    }
}
