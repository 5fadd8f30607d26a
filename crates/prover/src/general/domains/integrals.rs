//! The integrals of a goal, and the step from an inequality at each point to one between them.

use kernel::formula::{Op, Symbol, Term};
use kernel::number::{Binary, Signs, Unary};

use kernel::{Goal, Inequality, Integrate, Rule, Signed};

use super::members::{Combination, Members};
use super::{classes, deep_parts, forget, is_weak};
use crate::general::draft::Draft;
use crate::general::expectations::sure_event;
use crate::general::view::{View, over};
use crate::general::{Context, Prover, conditions, dimension, distinct, is, is_vector, parts};
use crate::symbolic::grouped;

/// A constant plus a combination of integrals, as weights and expectations.
#[derive(Clone, PartialEq)]
pub struct Linear {
    pub parts: Vec<(Term, Term)>,
    pub constant: Term,
}

impl Linear {
    /// The integral of a constant has been worked out, and so is no expectation.
    pub fn new(terms: impl IntoIterator<Item = (Term, Term)>) -> Linear {
        let (parts, rest): (Vec<_>, Vec<_>) = terms.into_iter().partition(|(_, total)| is(Symbol::Mean)(total));
        Linear { parts, constant: Term::sum(rest.into_iter().map(|(weight, total)| weight * total)) }
    }

    /// The gap of a comparison, if that is linear in the integrals.
    pub fn of(view: &mut View, condition: &Term) -> Option<(Linear, Signs)> {
        let (gap, signs) = view.gap(condition)?;
        let has_mean = |term: &Term| !parts([term], is(Symbol::Mean)).is_empty();
        let part = |(key, weight): (kernel::formula::algebra::Monomial, _)| {
            let total =
                if key.is_one() { Term::one() } else { key.as_atom().filter(|atom| is(Symbol::Mean)(atom))?.clone() };
            Some((over(weight, &gap).to_term(), total)).filter(|(weight, _)| !has_mean(weight))
        };
        Some((Linear::new(grouped(&gap.numerator, has_mean).into_iter().map(part).collect::<Option<Vec<_>>>()?), signs))
    }
}

/// What a formula is the square of.
pub fn root(formula: &Term) -> Option<Term> {
    let inner = match (formula.op(), formula.args()) {
        (Op::Binary(Binary::Pow), [base, two]) if two.as_small_integer() == Some(2) => base,
        (_, [a, b]) if a == b && (*formula.op() == Op::Mul || is(Symbol::Dot)(formula)) => a,
        _ => return None,
    };
    let is_size = *inner.op() == Op::Unary(Unary::Abs) || is(Symbol::Norm)(inner);
    Some(if is_size { &inner.args()[0] } else { inner }.clone()).filter(|own| own.sort().column().is_some())
}

pub struct Integrals {
    pub outcome: Term,
    pub set: Option<Term>,
    pub volume: Term,
    pub members: Members,
    /// What holds almost everywhere.
    pub sure: Vec<Term>,
}

impl Integrals {
    /// Adds what is known of the domains, and of the essential suprema.
    pub fn new(prover: &mut Prover, draft: &mut Draft) -> Option<Integrals> {
        let (outcome, goal) = (prover.search.new_variable(false), draft.goal.clone());
        let bodies =
            Vec::from_iter(parts(conditions(&goal), is(Symbol::Mean)).iter().map(|mean| mean.args()[0].at(&outcome)));
        let symbols = [Symbol::Volume, Symbol::Poincare, Symbol::Domain, Symbol::Sobolev, Symbol::Chart];
        let is_of_set = |term: &Term| symbols.iter().any(|symbol| is(*symbol)(term));
        let written = parts([goal.claim()].into_iter().chain(&bodies).chain(goal.hypotheses()), is_of_set);
        let sets = distinct(written.iter().map(|term| term.args()[0].clone()));
        let inner = Context { pointwise: true, ..prover.search.context };
        prover.in_context(inner, |prover| {
            for set in &sets {
                prover.fact(draft, "domain_constants", &[set])?;
                let has_point = !deep_parts(conditions(&goal), &is(Symbol::Chart)).is_empty();
                classes::describe(prover, draft, set, has_point);
            }
            for peak in parts(conditions(&goal), is(Symbol::Peak)) {
                let size = dimension(&goal, peak.args()[0].at(&outcome).sort().column()?);
                prover.fact(draft, "peak_bound", &[&size, &peak.args()[0]])?;
            }
            Some(())
        })?;
        let set = sets.first().cloned();
        let mut sure = Vec::from_iter(draft.goal.hypotheses().iter().filter_map(|known| sure_event(known, &outcome)));
        // The chart of an interval is a formula in the outcome.
        if sure.iter().any(|event| event.as_equation().is_some() && !parts([event], is(Symbol::Chart)).is_empty()) {
            sure.extend([outcome.at_least(&Term::zero()), outcome.at_most(&Term::one())]);
        }
        Some(Integrals {
            volume: set.as_ref().map_or(Term::one(), |set| Term::symbol(Symbol::Volume, &[set])),
            members: Members::new(&goal, set.as_ref(), &outcome),
            sure,
            outcome,
            set,
        })
    }

    pub fn of(&self, integrand: &Term) -> Term {
        (&self.volume * integrand).mean(&self.outcome)
    }

    pub fn integrand(&self, integral: &Term) -> Option<Term> {
        let body = integral.arguments_of(Symbol::Mean)?[0].at(&self.outcome);
        match (body.op(), body.args()) {
            (Op::Mul, [volume, integrand]) if *volume == self.volume => Some(integrand.clone()),
            _ => None,
        }
    }

    /// The integrals in some terms, with their integrands.
    pub fn within<'t>(&self, terms: impl IntoIterator<Item = &'t Term>) -> Vec<(Term, Term)> {
        parts(terms, is(Symbol::Mean))
            .into_iter()
            .filter_map(|own| Some((own.clone(), self.integrand(&own)?)))
            .collect()
    }

    /// What is integrated, as one formula.
    pub fn whole(&self, linear: &Linear) -> Term {
        let part = |(weight, mean): &(Term, Term)| {
            weight * self.integrand(mean).unwrap_or_else(|| mean.args()[0].at(&self.outcome) / &self.volume)
        };
        let rest = if linear.constant.is_zero() { Term::zero() } else { &linear.constant / &self.volume };
        Term::sum(linear.parts.iter().map(part)) + rest
    }

    /// The combinations of functions in a goal: those whose norms bound the claim, the other norms, and the other sums.
    pub fn combinations(&self, prover: &Prover, goal: &Goal) -> Option<Vec<Combination>> {
        let gap = Inequality::of(goal.claim()).map(|claim| claim.gap);
        let larger = gap.as_ref().filter(|gap| *gap.op() == Op::Sub).map(|gap| &gap.args()[0]);
        let integrands =
            Vec::from_iter(self.within(larger.into_iter().chain(conditions(goal))).into_iter().map(|own| own.1));
        let own = Vec::from_iter(self.within([goal.claim()]).into_iter().map(|own| own.1));
        let sums = parts(&own, |part| matches!(part.op(), Op::Add | Op::Sub) && part.sort().column().is_some());
        let mut view = prover.view(goal)?;
        let written = integrands.iter().filter_map(root).chain(sums.into_iter().rev());
        Some(distinct(written.filter_map(|formula| self.members.read(&mut view, &formula))))
    }

    /// The goal that a condition holds almost everywhere, as one about a single point.
    pub fn at_point(&self, goal: &Goal, condition: &Term) -> Goal {
        let known = goal.hypotheses().iter().filter(|known| !is_idle(known, condition)).chain(&self.sure);
        Goal::new(known.cloned().collect(), condition)
    }

    /// Adds that a combination has a sign. `how` adds what the same at a point follows from.
    pub fn add(
        &self,
        prover: &mut Prover,
        draft: &mut Draft,
        (linear, signs): (&Linear, Signs),
        how: &dyn Fn(&mut Prover, &mut Draft) -> Option<()>,
    ) -> Option<()> {
        let sign =
            [Signed::Zero, Signed::NonNegative, Signed::Positive].into_iter().find(|own| own.signs() == signs)?;
        linear.parts.iter().try_for_each(|(_, mean)| prover.have(draft, &mean.defined()))?;
        let parts = linear.parts.iter().map(|(weight, mean)| [weight.clone(), mean.clone(), Term::one()]).collect();
        let (variable, constant) = (self.outcome.clone(), linear.constant.clone());
        let rule = Rule::Integrate(Integrate { variable, parts, constant, sign, almost_surely: self.sure.clone() });
        let context = Context { pointwise: true, aside: false, speculative: false, ..prover.search.context };
        prover.apply_with(draft, rule, |prover, goal| {
            if !goal.claim().contains(&self.outcome) {
                return prover.prove_aside(goal);
            }
            prover.in_context(context, |prover| {
                let mut inner = Draft::new(goal);
                forget(prover, &mut inner, |known| is_idle(known, goal.claim()))?;
                how(prover, &mut inner)?;
                super::evident(prover, inner.clone()).or_else(|| prover.finish(inner))
            })
        })
    }

    /// The same by any means, unless samples speak against it.
    pub fn add_if_likely(&self, prover: &mut Prover, draft: &mut Draft, linear: &Linear, signs: Signs) -> Option<()> {
        let is_integral = linear.parts.iter().all(|(_, mean)| self.integrand(mean).is_some());
        let plain = || {
            Term::sum(linear.parts.iter().map(|(weight, mean)| weight * mean.args()[0].at(&self.outcome)))
                + &linear.constant
        };
        let condition = if is_integral { self.whole(linear) } else { plain() }.has_sign(signs);
        // Samples take each inner product and each call for a number of its own, and so may fail where the claim holds.
        let is_call =
            |part: &Term| (is(Symbol::Apply)(part) || is(Symbol::Gradient)(part)) && part.args()[1] != self.outcome;
        let has_vector = parts([&condition], is_vector).iter().any(|part| part.contains(&self.outcome));
        let is_doubtful = !parts([&condition], is_call).is_empty()
            || (has_vector && (linear.parts.len() == 1 || prover.search.context.aside));
        let at_point = self.at_point(&draft.goal, &condition);
        (is_doubtful || prover.view(&at_point)?.is_evident(&condition) || prover.would_follow(&at_point, &[]))
            .then_some(())?;
        self.add(prover, draft, (linear, signs), &|prover, inner| prover.have_in_earnest(inner, &condition))
    }

    /// Adds that an integral is not negative, where that is evident of its integrand.
    pub fn add_sign(&self, prover: &mut Prover, draft: &mut Draft, integral: &Term) -> Option<()> {
        if !is(Symbol::Mean)(integral) || draft.knows(&integral.has_sign(Signs::NON_NEGATIVE)) {
            return Some(());
        }
        let (linear, sign) =
            (Linear::new([(Term::one(), integral.clone())]), self.integrand(integral)?.has_sign(Signs::NON_NEGATIVE));
        self.add(prover, draft, (&linear, Signs::NON_NEGATIVE), &|prover, point| prover.have(point, &sign))
    }
}

/// Whether a hypothesis says nothing of a claim at a point.
fn is_idle(known: &Term, claim: &Term) -> bool {
    let is_class = [Symbol::Sobolev, Symbol::Lebesgue, Symbol::Borel, Symbol::Domain].iter().any(|own| is(*own)(known));
    is_class || is_weak(known) || parts([known], is(Symbol::Mean)).iter().any(|mean| !claim.contains(mean))
}
