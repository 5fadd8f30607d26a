//! Relations between the sums in a goal, and the sums of what is assumed at each index.

use kernel::formula::algebra::Fraction;
use kernel::formula::expansion::product;
use kernel::formula::{Fold, Op, Symbol, Term};
use kernel::number::{Binary, Signs, Unary};
use kernel::{Goal, Inequality, Integrate, Rule, Signed};

use super::draft::Draft;
use super::field::atoms;
use super::sums::{Range, folds};
use super::view::letters;
use super::{Prover, distinct, is, is_fold, parts, summand};
use crate::symbolic::simplified;

/// Brings the other sums to the range of the first, by a shift or by splitting.
pub fn align(prover: &mut Prover, draft: &mut Draft) -> Option<()> {
    let mut view = prover.view(&draft.goal)?;
    let sums = folds(&mut view, &draft.goal, Fold::Sum);
    for sum in sums.iter().filter(|sum| sum.is_number()) {
        // A test of the index for equality may leave one term.
        let (index, body) = sum.opened()?;
        let tests = parts([&body], |part| part.as_equation().is_some() && part.contains(&index));
        let solved = tests.iter().find_map(|test| {
            crate::symbolic::solutions(&view.region, &(&test.args()[0] - &test.args()[1]), &index, prover.meter).pop()
        });
        if let Some(only) = solved {
            prover.offer_fact(draft, "sum_single", &[&summand(sum)?, &sum.args()[0], &sum.args()[1], &only]);
        }
    }
    for (sum, other) in sums
        .iter()
        .enumerate()
        .flat_map(|(index, sum)| sums[..index].iter().map(move |other| (sum, other)))
        .filter(|(sum, _)| sum.is_number())
    {
        let ([first, last, ..], [own_first, own_last, ..]) = (sum.args(), other.args()) else { continue };
        let (shift, f) = (view.simplified(&(first - own_first))?, summand(sum)?);
        if !shift.is_zero() && view.offset(&(last - own_last), &shift) == Some(0) {
            prover.offer_fact(draft, "sum_shift", &[&f, first, last, &shift]);
        } else if shift.is_zero() && last != own_last {
            let (short, long) = if view.is_evident(&last.at_most(own_last)) { (sum, other) } else { (other, sum) };
            prover.offer_fact(draft, "sum_split", &[&summand(long)?, first, &short.args()[1], &long.args()[1]]);
        }
    }
    Some(())
}

/// Adds up each inequality that is known at an index times a factor, where that brings in no further sum.
fn weight_hypotheses(
    prover: &mut Prover,
    draft: &mut Draft,
    range: &Range,
    inside: &Goal,
    totals: &[Term],
) -> Option<()> {
    let (mut view, k) = (prover.view(inside)?, &range.index);
    let bodies: Vec<Fraction> = totals.iter().map(|total| view.fraction(&total.body_at(k)?)).collect::<Option<_>>()?;
    let factors = distinct(bodies.iter().flat_map(|body| {
        atoms(body).flat_map(|atom| [atom.abs(), atom]).chain([body.to_term()]).filter(|factor| factor.contains(k))
    }));
    // The sums that matter are those in the claim, and those that bound a norm in it.
    let norms = parts([draft.goal.claim()], is(Symbol::Norm));
    let bounds = draft.goal.hypotheses().iter().filter(|known| norms.iter().any(|norm| known.contains(norm)));
    let wanted = view.term(&Term::all(bounds.chain([draft.goal.claim()]).cloned()))?;
    let sums_itself = |gap: &Term| parts([gap], is_fold(Fold::Sum)).iter().any(|sum| sum.contains(k));
    let factors: Vec<Term> =
        factors.into_iter().filter(|factor| view.is_evident(&factor.has_sign(Signs::NON_NEGATIVE))).collect();
    for known in inside.hypotheses().iter().filter(|known| known.is_general() && known.contains(k)) {
        let Some(Inequality { gap, .. }) = Inequality::of(known).filter(Inequality::is_one_sided) else { continue };
        // A bound on an absolute value is two bounds.
        let mut kinks = parts([&gap], |part| *part.op() == Op::Unary(Unary::Abs));
        kinks.retain(|kink| {
            view.term(kink).and_then(|kink| super::norms::upper_bound(&mut view, known, &kink)).is_some()
        });
        let sides = kinks
            .iter()
            .flat_map(|kink| [kink.args()[0].clone(), -&kink.args()[0]].map(|side| gap.substitute(kink, &side)));
        let gaps = Vec::from_iter(sides.chain([gap.clone()]));
        for (gap, factor) in gaps.iter().flat_map(|gap| factors.iter().map(move |factor| (gap, factor))) {
            let Some((weighted, constant)) = view.fraction(&(gap * factor)).and_then(|body| range.split(&body)) else {
                continue;
            };
            let mut total = |(weight, sum): (Term, Term)| {
                let body = view.fraction(&sum.body_at(k)?)?;
                Some((weight, totals[bodies.iter().position(|own| *own == body)?].clone()))
            };
            if let Some(weighted) = weighted.into_iter().map(&mut total).collect::<Option<Vec<_>>>()
                && weighted.len() > 1
                && !sums_itself(gap)
                && weighted.iter().any(|(_, sum)| wanted.contains(sum))
            {
                let rule = range.rule(&weighted, &constant, Signed::NonNegative);
                prover.within(2, |prover| prover.apply(draft, rule));
            }
        }
    }
    Some(())
}

/// Relates the sums whose terms differ by a power that is the same at each index.
fn relate_multiples(prover: &mut Prover, draft: &mut Draft, range: &Range, totals: &[Term]) -> Option<()> {
    let k = &range.index;
    let is_power = |term: &Term| *term.op() == Op::Binary(Binary::Pow) && term.args()[1].contains(k);
    let bodies: Vec<Term> = totals.iter().map(|total| total.body_at(k)).collect::<Option<_>>()?;
    let positive =
        Vec::from_iter(parts(&bodies, is_power).iter().map(|power| power.args()[0].has_sign(Signs::POSITIVE)));
    let region = Goal::new(Some(positive).filter(|positive| !positive.is_empty())?, &Term::truth(false));
    for (a, b) in (0..totals.len()).flat_map(|a| (0..totals.len()).map(move |b| (a, b))).filter(|(a, b)| a != b) {
        let ratio = simplified(&region, &(&bodies[a] / &bodies[b]), prover.meter);
        if let Some(ratio) = ratio.filter(|ratio| ratio.is_total() && !ratio.contains(k)) {
            let parts = [(Term::one(), totals[a].clone()), (-ratio, totals[b].clone())];
            prover.within(3, |prover| prover.apply(draft, range.rule(&parts, &Term::zero(), Signed::Zero)));
        }
    }
    Some(())
}

/// Writes each sum as a combination of sums of single products, adds up each hypothesis over the range, and relates
/// the sums whose terms are shifts of each other.
pub fn linearise(prover: &mut Prover, draft: &mut Draft, range: &Range) -> Option<()> {
    let (mut view, k) = (prover.view(&draft.goal)?, &range.index);
    let mut totals = Vec::new();
    let own: Vec<Term> = folds(&mut view, &draft.goal, Fold::Sum).into_iter().filter(|sum| range.is_of(sum)).collect();
    for sum in own.iter().filter(|sum| sum.is_number()) {
        let (weighted, constant) = range.split(&view.fraction(&sum.body_at(k)?)?)?;
        totals.extend(weighted.iter().map(|(_, total)| total.clone()));
        if !matches!(&weighted[..], [(weight, _)] if weight.is_one() && constant.is_zero()) {
            let value = Term::sum(weighted.iter().map(|(weight, total)| weight * total)) + &constant * range.size();
            let is_normalised = weighted.iter().any(|(weight, total)| weight.contains(total));
            prover.offer(
                draft,
                range.rule(&[weighted, vec![(Term::number(-1), sum.clone())]].concat(), &constant, Signed::Zero),
            );
            // A sum of terms that are divided by their own total is best forgotten.
            if is_normalised {
                prover.offer(draft, Rule::Have(sum.equals(&view.simplified(&value)?)));
            }
        }
    }
    // What is known at each index, with the terms that the claim's own call for.
    let mut inside =
        Draft::new(&draft.goal.assuming(&[k.at_least(&range.first), k.at_most(&range.last)], draft.goal.claim()));
    for all in draft
        .goal
        .hypotheses()
        .iter()
        .filter(|known| known.fresh_instance().is_some_and(|point| point.is_integer() && is(Symbol::All)(known)))
    {
        prover.speculatively(|prover| prover.instantiate(&mut inside, all, k));
    }
    let is_idle = |known: &&Term| {
        !parts([*known], |part| range.is_of(part) || (is_fold(Fold::Sum)(part) && !part.contains(k))).is_empty()
    };
    let known = &inside.goal.hypotheses()[draft.goal.hypotheses().len()..];
    for (gap, signs) in known
        .iter()
        .filter(|known| known.is_general() && !is_idle(known))
        .filter_map(|known| view.gap(known))
        .collect::<Vec<_>>()
    {
        let Some((weighted, constant)) =
            range.split(&gap).filter(|(weighted, _)| !weighted.is_empty() && signs != Signs::NON_ZERO)
        else {
            continue;
        };
        if prover
            .offer(
                draft,
                range.rule(&weighted, &constant, if signs == Signs::ZERO { Signed::Zero } else { Signed::NonNegative }),
            )
            .is_some()
        {
            totals.extend(weighted.into_iter().map(|(_, total)| total));
        }
    }
    let totals = distinct(totals.iter().filter_map(|total| view.term(total)));
    weight_hypotheses(prover, draft, range, &inside.goal, &totals);
    relate_multiples(prover, draft, range, &totals);
    for total in &totals {
        let next = view.term(&range.sum(&total.body_at(&(k + 1))?))?;
        if totals.contains(&next) {
            prover.offer_fact(draft, "sum_telescopes", &[&summand(total)?, &range.first, &range.last]);
        }
        // A sum of inner products with a fixed vector is one inner product.
        if let Some([u, v]) =
            total.body_at(k)?.arguments_of(Symbol::Dot).filter(|sides| sides[0].contains(k) != sides[1].contains(k))
        {
            let (varying, fixed) = if u.contains(k) { (u, v) } else { (v, u) };
            let mut word = letters(varying);
            let start = word.iter().position(|letter| letter.contains(k))?;
            let inner = product(&word.split_off(start))?;
            let left = word.iter().fold(fixed.transposed(), |left, letter| left * letter);
            if varying.as_spatial().is_none() {
                let parts = vec![[Term::one(), total.clone(), Term::one()], [-left, range.sum(&inner), Term::one()]];
                prover.offer(
                    draft,
                    Rule::Integrate(Integrate {
                        variable: k.clone(),
                        parts,
                        constant: Term::zero(),
                        sign: Signed::Zero,
                        almost_surely: Vec::new(),
                    }),
                );
            }
        }
    }
    for sum in own.iter().filter(|sum| !sum.is_number()) {
        let (mut weighted, mut constant) = (vec![(Term::number(-1), sum.clone())], sum.zero_like());
        for (word, coefficient) in view.form(&sum.body_at(k)?)? {
            let term = product(&word)?;
            let (parts, fixed) = range.split(&coefficient)?;
            weighted.extend(
                parts.into_iter().filter_map(|(weight, total)| Some((weight, range.sum(&(total.body_at(k)? * &term))))),
            );
            match term.contains(k) {
                true if !fixed.is_zero() => weighted.push((fixed, range.sum(&term))),
                _ => constant = constant + fixed * term,
            }
        }
        if weighted.len() != 2
            || !weighted[1].0.is_one()
            || constant != sum.zero_like() && view.form(&constant).is_none_or(|form| !form.is_empty())
        {
            prover.offer(draft, range.rule(&weighted, &constant, Signed::Zero));
        }
    }
    super::equations::orient(prover, draft)
}
