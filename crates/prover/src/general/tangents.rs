//! Inequalities between sums that are not linear in their terms: by a tangent at the mean, by Cauchy and Schwarz, or
//! by an extreme term.

use kernel::formula::algebra::Fraction;
use kernel::formula::{Fold, Op, Term};
use kernel::number::Unary;
use kernel::{Goal, Proof, Rule, Signed};

use super::combination::Candidate;
use super::draft::Draft;
use super::field::Field;
use super::sums::{Range, as_combination, folds};
use super::view::View;
use super::{Prover, distinct, parts};
use crate::symbolic::{inverted, simplified, solutions};

/// A sum's term as a formula in numbers that stand for its unknown parts.
struct Terms {
    names: Vec<(Term, Term)>,
}

impl Terms {
    fn new(bodies: &[Term], index: &Term) -> Terms {
        let is_unknown = |term: &Term| term.is_opaque() && term.is_number() && term.contains(index);
        let mut atoms = parts(bodies, is_unknown);
        atoms.retain(|atom| !parts(bodies, is_unknown).iter().any(|outer| outer != atom && outer.contains(atom)));
        Terms { names: atoms.into_iter().map(|atom| (atom, Term::fresh(false))).collect() }
    }

    fn formula(&self, body: &Term) -> Term {
        body.replace(&self.names)
    }
}

/// The weights and the constant of the plane that touches `body`, in terms of the `drivers`, where each of those takes
/// its mean value.
fn tangent(view: &mut View, range: &Range, body: &Term, drivers: &[(Term, Term)]) -> Option<(Vec<Term>, Term)> {
    let bodies: Vec<Term> = drivers.iter().map(|(sum, _)| sum.body_at(&range.index)).collect::<Option<_>>()?;
    let mut terms = Terms::new(&[bodies.clone(), vec![body.clone()]].concat(), &range.index);
    // If a driver is an absolute value, the body must be a function of it.
    let mut formulas: Vec<Term> = bodies.iter().chain([body]).map(|body| terms.formula(body)).collect();
    for formula in formulas
        .clone()
        .iter()
        .filter(|formula| *formula.op() == Op::Unary(Unary::Abs) && formula.args()[0].is_variable())
    {
        formulas.iter_mut().for_each(|other| *other = other.substitute(formula, &formula.args()[0]));
    }
    let (own, meter) = (formulas.pop()?, view.meter());
    let unknowns: Vec<Term> = std::mem::take(&mut terms.names).into_iter().map(|(_, name)| name).collect();
    (unknowns.len() == drivers.len() && !own.contains(&range.index)).then_some(())?;
    let mut point: Vec<(Term, Term)> = Vec::new();
    while point.len() < unknowns.len() {
        let solved = formulas.iter().zip(drivers).find_map(|(formula, (_, total))| {
            let (formula, mean) = (formula.replace(&point), total / range.size());
            let [unknown] = &Vec::from_iter(unknowns.iter().filter(|unknown| formula.contains(unknown)))[..] else {
                return None;
            };
            let value = inverted(&formula, unknown, mean.clone())
                .or_else(|| solutions(&view.region, &(formula - mean), unknown, meter).pop())?;
            Some(((*unknown).clone(), simplified(&view.region, &value, meter)?))
        })?;
        point.push(solved);
    }
    let mut slope = |formula: &Term, unknown: &Term| view.fraction(&formula.derivative(unknown)?.replace(&point));
    let mut rows: Vec<Vec<Fraction>> = unknowns
        .iter()
        .map(|unknown| formulas.iter().chain([&own]).map(|formula| slope(formula, unknown)).collect())
        .collect::<Option<_>>()?;
    let field = &mut Field::new(meter);
    for column in 0..rows.len() {
        let pivot = (column..rows.len()).find(|row| !rows[*row][column].is_zero())?;
        rows.swap(column, pivot);
        let inverse = field.inverse(&rows[column][column])?;
        let line: Vec<Fraction> =
            rows[column].iter().map(|entry| field.times(entry, &inverse)).collect::<Option<_>>()?;
        for row in &mut rows {
            let factor = row[column].negated();
            *row = row
                .iter()
                .zip(&line)
                .map(|(entry, line)| field.plus_product(entry, &factor, line))
                .collect::<Option<_>>()?;
        }
        rows[column] = line;
    }
    let weights: Vec<Term> = rows.iter().filter_map(|row| row.last().map(Fraction::to_term)).collect();
    let plane = Term::sum(weights.iter().zip(drivers).map(|(weight, (_, total))| weight * total / range.size()));
    Some((weights, view.fraction(&(own.replace(&point) - plane))?.to_term()))
}

/// The relation that a step of integration concludes.
fn relation(prover: &Prover, goal: &Goal, rule: Rule) -> Option<Candidate> {
    let last = prover.step(goal, &rule)?.pop()?;
    Some(Candidate { condition: Term::all(last.hypotheses()[goal.hypotheses().len()..].to_vec()), rules: vec![rule] })
}

/// The subsets of at most two items, the smallest first.
fn few<T: Clone>(items: &[T]) -> Vec<Vec<T>> {
    let pairs =
        items.iter().enumerate().flat_map(|(index, a)| items[..index].iter().map(move |b| vec![a.clone(), b.clone()]));
    items.iter().map(|item| vec![item.clone()]).chain(pairs).collect()
}

/// Candidates, each of which may do alone.
fn candidates(prover: &mut Prover, goal: &Goal) -> Option<Vec<Candidate>> {
    let mut view = prover.view(goal)?;
    let (claim, (gap, _)) = (view.term(goal.claim())?, view.gap(goal.claim())?);
    let all: Vec<Term> = folds(&mut view, goal, Fold::Sum).into_iter().filter(Term::is_number).collect();
    let range = Range::of(prover, all.iter().find(|sum| claim.contains(sum)).or(all.first())?);
    let (k, sums) = (&range.index, Vec::from_iter(all.iter().filter(|sum| range.is_of(sum)).cloned()));
    let value = |sum: &Term, view: &mut View| {
        let equations = goal.hypotheses().iter().filter(|known| known.as_equation().is_some());
        equations
            .filter_map(|known| super::norms::upper_bound(view, known, sum))
            .find(|value| !value.is_general())
            .unwrap_or(sum.clone())
    };
    let totals: Vec<(Term, Term)> = sums.iter().map(|sum| (sum.clone(), value(sum, &mut view))).collect();
    let (mut found, mut rules) = (Vec::new(), Vec::new());

    let body = |sum: &Term| sum.body_at(k);
    let mut sides: Vec<Option<&Term>> = sums.iter().map(Some).chain([None]).collect();
    sides.dedup();
    let term = |side: Option<&Term>| side.map_or(Some(Term::one()), body);
    for (position, f) in sides.iter().enumerate() {
        for (g, h) in
            sides[..position].iter().flat_map(|g| sides.iter().map(move |h| (g, h))).filter(|(g, h)| h != g && *h != f)
        {
            let [f, g, h] = [term(*f)?, term(*g)?, term(*h)?];
            if view.fraction(&(h.powi(2) - &f * &g)).is_some_and(|rest| rest.is_zero()) {
                let fact =
                    Candidate::fact("sum_cauchy_schwarz", &[&f.of(k), &g.of(k), &h.of(k), &range.first, &range.last])?;
                let count = range.rule(&[(Term::one(), range.sum(&Term::one()))], &Term::number(-1), Signed::Zero);
                let count = relation(prover, goal, count).filter(|_| [f, g, h].contains(&Term::one()));
                found.push(match count {
                    Some(count) => Candidate { condition: count.condition.and(&fact.condition), ..fact.after(&count) },
                    None => fact,
                });
            }
        }
    }

    // The claim's tangent plane at the sums' own values, with its constant spread as a sum that is 1 is.
    let names =
        Vec::from_iter(sums.iter().filter(|sum| claim.contains(sum)).map(|sum| (sum.clone(), Term::fresh(false))));
    let (formula, back) =
        (gap.to_term().replace(&names), Vec::from_iter(names.iter().map(|(sum, name)| (name.clone(), sum.clone()))));
    let slope = |(sum, name): &(Term, Term)| {
        Some((view.fraction(&formula.derivative(name)?.replace(&back))?.to_term(), sum.clone()))
    };
    if let Some(plane) = names.iter().map(slope).collect::<Option<Vec<_>>>() {
        let rest = view.fraction(&(gap.to_term() - Term::sum(plane.iter().map(|(slope, sum)| slope * sum))))?.to_term();
        for (unit, _) in totals.iter().filter(|(_, total)| total.is_one()) {
            let weighted = [plane.clone(), vec![(rest.clone(), unit.clone())]].concat();
            rules.push(range.rule(&weighted, &Term::zero(), Signed::NonNegative));
        }
    }

    // The whole of a linear claim against the sums that are assumed, and then each sum against the others.
    let linear = as_combination(&gap, &range);
    let single = sums.iter().flat_map(|sum| [1, -1].map(|sign| vec![(Term::number(sign), sum.clone())]));
    for weighted in linear.iter().map(|(weighted, _)| weighted.clone()).chain(single) {
        let whole = Term::sum(weighted.iter().filter_map(|(weight, sum)| Some(weight * body(sum)?)));
        let others: Vec<(Term, Term)> = totals
            .iter()
            .filter(|(sum, total)| sum != total || weighted.iter().all(|(_, own)| own != sum))
            .cloned()
            .collect();
        for drivers in few(&others)
            .iter()
            .filter(|drivers| weighted.len() > 1 || drivers.iter().all(|(sum, _)| *sum != weighted[0].1))
        {
            if let Some((weights, constant)) = tangent(&mut view, &range, &whole, drivers) {
                let plane = weights.iter().zip(drivers).map(|(weight, (sum, _))| (-weight, sum.clone()));
                rules.push(range.rule(
                    &Vec::from_iter(weighted.iter().cloned().chain(plane)),
                    &-constant,
                    Signed::NonNegative,
                ));
            }
        }
    }
    if let Some((weighted, constant)) = &linear {
        let fixed: Vec<(Term, Term)> = totals
            .iter()
            .filter(|(sum, _)| {
                goal.hypotheses().iter().any(|known| {
                    view.term(known).is_some_and(|known| {
                        known.as_comparison().is_some() && known.contains(sum) && !claim.contains(sum)
                    })
                })
            })
            .cloned()
            .collect();
        // The sums that are only bounded may together bound the claim's own, term by term.
        let bounded =
            Vec::from_iter(fixed.iter().filter(|(sum, total)| sum == total).map(|(sum, _)| (Term::one(), sum.clone())));
        if (1..=3).contains(&bounded.len()) {
            rules.insert(0, range.rule(&[weighted.clone(), bounded].concat(), &Term::zero(), Signed::NonNegative));
        }
        for drivers in few(&fixed) {
            for signs in 0..1 << drivers.len() {
                let weights = (0..drivers.len()).map(|bit| Term::number(if signs >> bit & 1 == 0 { 1 } else { -1 }));
                let added: Vec<(Term, Term)> =
                    weights.zip(&drivers).map(|(weight, (sum, _))| (weight, sum.clone())).collect();
                let rest =
                    constant - Term::sum(added.iter().zip(&drivers).map(|((weight, _), (_, total))| weight * total));
                let share = view.fraction(&(rest / range.size()))?.to_term();
                rules.push(range.rule(&[weighted.clone(), added].concat(), &share, Signed::NonNegative));
            }
        }
    }

    // A term is no more extreme than it is at the largest value.
    for maximum in folds(&mut view, goal, Fold::Maximum)
        .iter()
        .filter(|maximum| maximum.args()[..2] == [range.first.clone(), range.last.clone()])
    {
        let (inner, sign) = match body(maximum)? {
            inner if view.fraction(&inner)?.numerator.leading_coefficient() < 0.into() => {
                (view.simplified(&-inner)?, -1)
            }
            inner => (inner, 1),
        };
        let atom = if *inner.op() == Op::Unary(Unary::Abs) { inner.args()[0].clone() } else { inner.clone() };
        let extreme = Term::number(sign) * maximum;
        for sum in &sums {
            let at_extreme = body(sum)?.replace(&[(inner.clone(), extreme.clone()), (atom.clone(), extreme.clone())]);
            for sign in [1, -1].map(Term::number).iter().filter(|_| !at_extreme.contains(k)) {
                rules.push(range.rule(&[(-sign, sum.clone())], &(sign * &at_extreme), Signed::NonNegative));
            }
        }
    }
    found.extend(distinct(rules).into_iter().filter_map(|rule| relation(prover, goal, rule)));
    Some(found)
}

pub fn prove(prover: &mut Prover, mut draft: Draft) -> Option<Proof> {
    const MAX_CANDIDATES: usize = 24;
    let candidates = candidates(prover, &draft.goal)?;
    let mut others = Vec::new();
    for candidate in candidates.iter().take(MAX_CANDIDATES) {
        if !prover.would_follow(&draft.goal, std::slice::from_ref(&candidate.condition)) {
            others.push(candidate);
        } else if let Some(proof) = prover.within(2, |prover| {
            let mut draft = draft.clone();
            candidate.add(prover, &mut draft)?;
            prover.finish(draft)
        }) {
            return Some(proof);
        }
    }
    // Two or more may be needed together.
    (others.len() > 1).then_some(())?;
    others.into_iter().for_each(|candidate| _ = prover.within(6, |prover| candidate.add(prover, &mut draft)));
    prover.finish(draft)
}
