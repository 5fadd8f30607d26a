//! The functions of a goal and their linear combinations, and what their classes say of those.

use kernel::formula::expansion::product;
use kernel::formula::{Symbol, Term};
use kernel::{Goal, Rule};

use super::integrals::Integrals;
use super::is_weak;
use crate::general::draft::Draft;
use crate::general::view::{View, letters, over};
use crate::general::{Prover, conditions, distinct, is, parts};
use crate::symbolic::grouped;

/// A function, and then its gradient and its Laplacian as far as it has them.
#[derive(Clone)]
pub struct Member {
    pub jet: Vec<Term>,
    pub vanishes: bool,
}

/// The positions of some members, with their weights.
#[derive(Clone)]
pub struct Combination {
    pub terms: Vec<(usize, Term)>,
    /// The order of derivative in which the goal has it, and how that is written.
    written: Option<(usize, Term)>,
}

impl Combination {
    /// The function 0, in the class of this one.
    pub fn zero(&self) -> Combination {
        Combination { terms: vec![(self.terms[0].0, Term::zero())], written: None }
    }
}

impl PartialEq for Combination {
    fn eq(&self, other: &Combination) -> bool {
        self.terms == other.terms
    }
}

pub struct Members {
    pub all: Vec<Member>,
    set: Option<Term>,
    outcome: Term,
}

/// A formula as a combination of the atoms in it that depend on the outcome.
pub fn components(view: &mut View, formula: &Term, outcome: &Term) -> Option<Vec<(Term, Term)>> {
    let found: Vec<(Term, Term)> = if formula.is_number() {
        let whole = view.expansion.fraction(formula).ok()?;
        let groups = grouped(&whole.numerator, |atom| atom.contains(outcome)).into_iter();
        groups
            .map(|(key, weight)| Some((key.as_atom()?.clone(), over(weight, &whole).to_term())))
            .collect::<Option<_>>()?
    } else {
        view.form(formula)?
            .iter()
            .map(|(word, weight)| Some((product(word)?, weight.to_term())))
            .collect::<Option<_>>()?
    };
    found.iter().all(|(_, weight)| !weight.contains(outcome)).then_some(found)
}

impl Members {
    pub fn new(goal: &Goal, set: Option<&Term>, outcome: &Term) -> Members {
        let sobolev = goal.hypotheses().iter().filter_map(|known| known.arguments_of(Symbol::Sobolev));
        let sobolev = sobolev.filter(|args| Some(&args[0]) == set && args[2].name().is_some());
        let mut found =
            Vec::from_iter(sobolev.map(|args| Member { jet: args[2..].to_vec(), vanishes: args[1].is_one() }));
        found.sort_by_key(|own| (std::cmp::Reverse(own.jet.len()), !own.vanishes));
        let lebesgue = goal.hypotheses().iter().filter_map(|known| known.arguments_of(Symbol::Lebesgue));
        found.extend(
            lebesgue
                .filter(|args| args[0].name().is_some())
                .map(|args| Member { jet: vec![args[0].clone()], vanishes: false }),
        );
        let mut all: Vec<Member> = Vec::new();
        for member in found {
            match all.iter_mut().find(|known| known.jet.contains(&member.jet[0])) {
                Some(known) if known.jet.len() == member.jet.len() => known.vanishes |= member.vanishes,
                Some(_) => {}
                None => all.push(member),
            }
        }
        Members { all, set: set.cloned(), outcome: outcome.clone() }
    }

    pub fn each(&self) -> impl Iterator<Item = Combination> {
        (0..self.all.len()).map(|at| Combination { terms: vec![(at, Term::one())], written: None })
    }

    /// `None` unless the formula is a combination of derivatives of one order.
    pub fn read(&self, view: &mut View, formula: &Term) -> Option<Combination> {
        let place = |(atom, weight): (Term, Term)| {
            let order = |member: &Member| member.jet.iter().position(|f| f.at(&self.outcome) == atom);
            let (at, order) = self.all.iter().enumerate().find_map(|(at, member)| Some((at, order(member)?)))?;
            Some((order, (at, weight)))
        };
        let mut own = components(view, formula, &self.outcome)?;
        if own.is_empty() {
            own.extend(parts([formula], is(Symbol::Apply)).pop().map(|atom| (atom, Term::zero())));
        }
        let places = own.into_iter().map(place);
        let (orders, mut terms): (Vec<usize>, Vec<_>) = places.collect::<Option<Vec<_>>>()?.into_iter().unzip();
        terms.sort_by_key(|(at, _)| *at);
        let [order] = distinct(orders)[..] else { return None };
        Some(Combination { terms, written: Some((order, formula.clone())) })
    }

    /// A derivative of a combination at the outcome, if all its members have one.
    pub fn formula(&self, combination: &Combination, order: usize) -> Option<Term> {
        if let Some((_, formula)) = combination.written.as_ref().filter(|(own, _)| *own == order) {
            return Some(formula.clone());
        }
        let mut terms = Vec::from_iter(combination.terms.iter());
        terms.sort_by_key(|(_, weight)| !weight.is_one());
        let add = |sum: Option<Term>, (at, weight): &(usize, Term)| {
            let value = self.all[*at].jet.get(order)?.at(&self.outcome);
            Some(Some(match sum {
                Some(sum) if (-weight).is_one() => sum - value,
                Some(sum) => sum + weight * value,
                None => weight * value,
            }))
        };
        terms.into_iter().try_fold(None, add)?
    }

    /// The same as a function.
    pub fn function(&self, combination: &Combination, order: usize) -> Option<Term> {
        match &combination.terms[..] {
            [(at, weight)] if weight.is_one() => self.all[*at].jet.get(order).cloned(),
            _ => Some(self.formula(combination, order)?.of(&self.outcome)),
        }
    }

    fn vanishes(&self, combination: &Combination) -> bool {
        combination.terms.iter().all(|(at, _)| self.all[*at].vanishes)
    }

    /// The functions at which a condition on a class is about the combination, and that condition there.
    fn instance(&self, all: &Term, test: &Combination) -> Option<(Vec<Term>, Term)> {
        let (mut jet, mut body) = (Vec::new(), all.clone());
        while jet.is_empty() || is_weak(&body) {
            jet.push(self.function(test, jet.len())?);
            let range;
            (range, body) = body.instance_at(jet.last()?)?;
            let needs_zero = parts([&range], is(Symbol::Sobolev)).iter().any(|class| class.args()[1].is_one());
            (!needs_zero || self.vanishes(test)).then_some(())?;
            if !parts([&range], is(Symbol::Lebesgue)).is_empty() {
                break;
            }
        }
        Some((jet, body))
    }

    pub fn is_test(&self, goal: &Goal, test: &Combination) -> bool {
        goal.hypotheses().iter().any(|known| is_weak(known) && self.instance(known, test).is_some())
    }

    /// Adds each weak formulation at a test function, and gives what they say.
    pub fn test(&self, prover: &mut Prover, draft: &mut Draft, test: &Combination) -> Vec<Term> {
        let weak = Vec::from_iter(draft.goal.hypotheses().iter().filter(|known| is_weak(known)).cloned());
        let mut at_test = |all: &Term| {
            let (jet, _) = self.instance(all, test)?;
            jet.iter().try_fold(all.clone(), |all, f| {
                prover.instantiate(draft, &all, f)?;
                Some(all.instance_at(f)?.1)
            })
        };
        weak.iter().filter_map(&mut at_test).collect()
    }

    /// Adds Green's formula and integration by parts, wherever the goal has the derivatives that they are about.
    pub fn by_parts(
        &self,
        prover: &mut Prover,
        draft: &mut Draft,
        integrals: &Integrals,
        own: &[Combination],
    ) -> Option<()> {
        let (set, mut view) = (self.set.as_ref()?, prover.view(&draft.goal)?);
        let integrands = Vec::from_iter(integrals.within(conditions(&draft.goal)).into_iter().map(|own| own.1));
        let occurs = |u: &Combination, order: usize| {
            let is_read =
                |f: &Term| integrands.iter().chain(&integrals.sure).any(|own| own.contains(&f.at(&self.outcome)));
            u.terms.iter().any(|(at, _)| self.all[*at].jet.get(order).is_some_and(is_read))
        };
        let jet = |u: &Combination, count: usize| {
            (0..count).map(|order| self.function(u, order)).collect::<Option<Vec<Term>>>()
        };
        let is_new = |u: &Combination| own.iter().all(|known| known.terms.iter().all(|(at, _)| *at != u.terms[0].0));
        let all = Vec::from_iter(own.iter().cloned().chain(self.each().filter(is_new)));
        let expanded = Vec::from_iter(integrands.iter().filter_map(|integrand| view.term(integrand)));
        let sides = parts(&expanded, is(Symbol::Dot))
            .into_iter()
            .filter(|own| own.contains(&self.outcome) && letters(own).len() == 2);
        let fixed = sides.flat_map(|own| own.args().to_vec()).filter(|side| !side.contains(&self.outcome));
        let on_line = set.sort().signature()?.0[0] == kernel::formula::Sort::NUMBER;
        // On an interval no vector gives the direction, and a derivative that multiplies no other calls for it.
        let slopes = Vec::from_iter(self.all.iter().filter_map(|own| Some(own.jet.get(1)?.at(&self.outcome))));
        let is_alone = |integrand: &Term| {
            let groups =
                view.expansion.fraction(integrand).map(|whole| grouped(&whole.numerator, |atom| slopes.contains(atom)));
            groups.is_ok_and(|groups| groups.keys().any(|key| key.as_atom().is_some()))
        };
        let is_mixed = on_line && integrands.iter().any(is_alone);
        let directions = distinct(fixed.chain(is_mixed.then(Term::one)));
        for (v, test) in all.iter().filter(|v| self.vanishes(v)).filter_map(|v| Some((v, jet(v, 2)?))) {
            for u in &all {
                let mut steps = Vec::new();
                if let Some(own) = jet(u, 3).filter(|_| occurs(u, 2) && (occurs(v, 0) || occurs(v, 1) || u == v)) {
                    steps.push(("green", [set, &own[0], &test[0], &own[1], &test[1], &own[2]].map(Term::clone)));
                }
                if let Some(own) = jet(u, 2).filter(|_| occurs(u, 1) && occurs(v, 0)) {
                    let values = |b: &Term| [set, b, &own[0], &test[0], &own[1], &test[1]].map(Term::clone);
                    steps.extend(directions.iter().map(|b| ("by_parts", values(b))));
                }
                for (name, values) in steps {
                    prover.apply(draft, Rule::Fact { name: name.into(), values: values.into() });
                }
            }
        }
        Some(())
    }

    /// Adds Poincaré's inequality for each combination that vanishes on the boundary.
    pub fn poincare(&self, prover: &mut Prover, draft: &mut Draft, own: &[Combination]) -> Option<()> {
        for u in own.iter().filter(|u| self.vanishes(u)) {
            prover.fact(draft, "poincare", &[self.set.as_ref()?, &self.function(u, 0)?, &self.function(u, 1)?])?;
        }
        Some(())
    }
}
