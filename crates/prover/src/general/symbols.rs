//! What definitions and the library say of the sums, elements, powers, inverses and maxima in a goal.

use kernel::formula::{Fold, Op, Spatial, Symbol, Term};
use kernel::number::{Binary, Signs};
use kernel::{Rule, Side};

use super::draft::Draft;
use super::gram::over_vectors;
use super::is_vector;
use super::norms::upper_bound;
use super::{Prover, is, is_fold, parts, summand};
use crate::symbolic;

/// Indices that lie further apart are not joined by single steps.
const MAX_STEPS: i64 = 4;

pub fn has_equation(draft: &Draft, term: &Term) -> bool {
    draft
        .goal
        .hypotheses()
        .iter()
        .any(|known| known.as_equation().is_some_and(|sides| sides[0] == *term && sides[1].is_general()))
}

/// Writes elements, sums and powers in terms of those at a lower index that also occur.
pub fn unroll(prover: &mut Prover, draft: &mut Draft, terms: &[Term]) -> Option<()> {
    let is_loop = |term: &&Term| {
        matches!(term.op(), Op::Fold(Fold::Sum | Fold::Product, _) | Op::Element(..)) || is(Symbol::Power)(term)
    };
    let loops: Vec<&Term> = terms.iter().filter(is_loop).filter(|term| term.is_general()).collect();
    if loops.is_empty() {
        return None;
    }
    let mut view = prover.view(&draft.goal)?;
    let all = parts(super::conditions(&draft.goal), |term| is_loop(&term) && !has_equation(draft, term));
    for term in loops.into_iter().rev().filter(|term| all.contains(term)) {
        let mut follows =
            |a: &Term, b: &Term, steps| view.offset(a, b).is_some_and(|offset| (steps..=MAX_STEPS).contains(&offset));
        let args = term.args();
        match term.op() {
            Op::Element(system, member) => {
                let is_formula = system.members[*member].reads.iter().all(|read| read.lag == 0);
                let is_earlier =
                    |other: &Term| matches!(other.op(), Op::Element(..)) && follows(&args[0], &other.args()[0], 1);
                if is_formula || all.iter().any(is_earlier) {
                    prover.offer(draft, Rule::Unroll { term: term.clone(), end: Side::Upper });
                }
            }
            Op::Fold(..) => {
                let others = || all.iter().filter(|other| matches!(other.op(), Op::Fold(..))).map(Term::args);
                let is_short = follows(&(&args[1] + 1), &args[0], 1);
                if is_short || others().any(|other| follows(&args[1], &other[1], 1) && follows(&other[0], &args[0], 0))
                {
                    prover.offer(draft, Rule::Unroll { term: term.clone(), end: Side::Upper });
                } else if others().any(|other| {
                    follows(&other[0], &args[0], 1)
                        && follows(&other[1], &args[1], 0)
                        && follows(&args[1], &other[1], 0)
                }) {
                    prover.offer(draft, Rule::Unroll { term: term.clone(), end: Side::Lower });
                }
            }
            _ => {
                let others = Vec::from_iter(
                    all.iter().filter(|other| is(Symbol::Power)(other) && *other != term).map(Term::args),
                );
                if others.iter().any(|other| follows(&args[1], &other[1], 1)) {
                    prover.offer_fact(draft, "power_step", &[&args[0], &(&args[1] - 1)]);
                    continue;
                }
                let own = Vec::from_iter(others.iter().filter(|other| other[0] == args[0]).map(|other| &other[1]));
                let mut pairs = own.iter().flat_map(|j| own.iter().map(move |k| (*j, *k)));
                if let Some((j, k)) =
                    pairs.find(|(j, k)| view.fraction(&(*j + *k - &args[1])).is_some_and(|gap| gap.is_zero()))
                {
                    prover.offer(draft, Rule::Replace { term: args[1].clone(), with: j + k });
                    prover.offer_fact(draft, "power_sum", &[&args[0], j, k]);
                }
            }
        }
    }
    Some(())
}

/// What the library says of each inverse, power, maximum and vanishing norm.
pub fn about_symbols(prover: &mut Prover, draft: &mut Draft, terms: &[Term]) -> Option<()> {
    for hypothesis in draft.goal.hypotheses().to_vec() {
        if let Some([left, right]) = hypothesis.not().arguments_of(Symbol::Same) {
            prover.offer_fact(draft, "nonzero", &[&(left - right)]);
        } else if let Some(([matrix], signs, bound)) = hypothesis
            .as_comparison()
            .and_then(|(norm, signs, bound)| Some((norm.arguments_of(Symbol::Norm)?, signs, bound)))
            && (!signs.positive
                && symbolic::is_evident(&draft.goal, &bound.has_sign(Signs::NON_POSITIVE), prover.meter))
        {
            prover.offer_fact(draft, "norm_zero", &[matrix]);
        } else if let Some([product, identity]) = hypothesis.arguments_of(Symbol::Same)
            && let (Op::Mul, [a, b], Some(Spatial::Identity)) = (product.op(), product.args(), identity.as_spatial())
            && let Some(space) = a.sort().square().filter(|_| a.name().is_some() || b.name().is_some())
            && parts([product], is(Symbol::Inverse)).is_empty()
        {
            prover.offer_fact(draft, "inverse_one_sided", &[&super::dimension(&draft.goal, space), a, b]);
            for (a, b) in [(a, b), (b, a)].into_iter().filter(|(a, _)| terms.contains(&a.inverse())) {
                prover.offer_fact(draft, "inverse_unique", &[a, b]);
            }
        }
    }
    about_norms(prover, draft, terms);
    let is_symmetric = |prover: &Prover, draft: &Draft, a: &Term| {
        prover
            .view(&draft.goal)
            .and_then(|mut view| view.form(&(a.transposed() - a)))
            .is_some_and(|form| form.is_empty())
    };
    for term in terms {
        match (term.op(), term.args()) {
            (_, [a]) if is(Symbol::Inverse)(term) && !super::explicit::is_explicit(a) && !has_equation(draft, term) => {
                if !draft.knows(&term.defined().operands(&Op::And).pop()?) {
                    continue;
                }
                let canonical = prover.view(&draft.goal)?.term(a)?;
                prover.offer(draft, Rule::Have(canonical.inverse().defined()));
                if is_symmetric(prover, draft, a) {
                    prover.offer_fact(draft, "inverse_transpose", &[&canonical]);
                }
                prover.offer_fact(draft, "inverse", &[&canonical]);
            }
            (_, [a, k]) if is(Symbol::Power)(term) && !has_equation(draft, term) && a.name().is_some() => {
                prover.offer_fact(draft, "power_commutes", &[a, k]);
                if is_symmetric(prover, draft, a) {
                    prover.offer_fact(draft, "power_transpose", &[a, k]);
                }
            }
            (_, [a]) if is(Symbol::Exp)(term) => {
                for sides in draft.goal.clone().hypotheses().iter().filter_map(|known| known.arguments_of(Symbol::Same))
                {
                    if let ([matrix, v], [t, same]) = (sides[0].args(), sides[1].args())
                        && (matrix == a && v == same && t.is_number())
                    {
                        prover.offer_fact(draft, "exp_eigenvector", &[a, v, t]);
                    }
                }
            }
            (_, [a]) if is(Symbol::Trace)(term) && over_vectors(&draft.goal).any(|(all, ..)| all.contains(a)) => {
                let size = super::dimension(&draft.goal, a.sort().square()?);
                prover.offer_fact(draft, "trace_product", &[&size, a, &a.power(&Term::zero())]);
            }
            (_, [sum])
                if is(Symbol::Norm)(term)
                    && is_fold(Fold::Sum)(sum)
                    && is_vector(sum)
                    && !prover.search.context.inducting =>
            {
                prover.offer_fact(draft, "norm_of_sum", &[&summand(sum)?, &sum.args()[0], &sum.args()[1]]);
            }
            (Op::Fold(Fold::Maximum, _), [first, last, ..]) => {
                let mut view = prover.view(&draft.goal)?;
                let is_known = |other: &Term| {
                    summand(other)
                        .and_then(|f| super::draft::fact("maximum_attained", &[&f, &other.args()[0], &other.args()[1]]))
                        .is_some_and(|(_, attained)| draft.knows(&attained))
                };
                let others = parts(draft.goal.hypotheses(), is_fold(Fold::Maximum));
                if others.iter().any(|other| is_known(other) && view.term(other) == view.term(term)) {
                    continue;
                }
                // One maximum is compared with another at the place where it is attained.
                let claim = draft.goal.claim().clone();
                let mut is_bounded_above = |claim: &Term, maximum: &Term| {
                    view.term(maximum).and_then(|maximum| upper_bound(&mut view, claim, &maximum)).is_some()
                };
                let is_bound = is_bounded_above(&claim.not(), term)
                    && (!super::classes::functions(&draft.goal).is_empty()
                        || parts([&claim], is_fold(Fold::Maximum)).iter().any(|other| is_bounded_above(&claim, other)));
                for name in ["maximum_bound", "maximum_attained"].into_iter().take(if is_bound { 1 } else { 2 }) {
                    prover.offer_fact(draft, name, &[&summand(term)?, first, last]);
                }
            }
            (Op::Binary(Binary::Xlogy), [p, q]) if p == q && prover.search.context.summing.is_some() => {
                // The claim is least in `p` where it meets the entropy's conjugate.
                let (gap, _) = prover.view(&draft.goal)?.gap(draft.goal.claim())?;
                let (entropy, mass) = (Term::fresh(false), Term::fresh(false));
                let gap = gap.to_term().substitute(term, &entropy).substitute(p, &mass);
                if let Some(slope) = gap.derivative(&mass).zip(gap.derivative(&entropy)).map(|(own, size)| own / size)
                    && let Some(slope) = symbolic::simplified(&draft.goal, &slope, prover.meter)
                    && (gap.contains(&entropy) && !slope.contains(&mass) && !slope.contains(&entropy))
                {
                    prover.offer_fact(draft, "entropy_conjugate", &[p, &slope]);
                }
            }
            (Op::Binary(Binary::Pow), [a, k])
                if a.is_integer()
                    && k.is_integer()
                    && !term.is_integer()
                    && *draft.goal.claim().op() == Op::IsInteger =>
            {
                prover.offer_fact(draft, "integer_power", &[a, k]);
            }
            _ => {}
        }
    }
    Some(())
}

/// The vector and the exponent of a p-norm.
fn as_p_norm(term: &Term) -> Option<(Term, Term)> {
    let sum =
        term.args().first().filter(|_| *term.op() == Op::Binary(Binary::Pow)).filter(|sum| is_fold(Fold::Sum)(sum))?;
    let (_, power) = sum.opened().filter(|(_, body)| *body.op() == Op::Binary(Binary::Pow))?;
    let [basis, vector] = power.args()[0].args().first()?.arguments_of(Symbol::Dot)? else { return None };
    (basis.as_spatial() == Some(Spatial::Basis)).then(|| (vector.clone(), power.args()[1].clone()))
}

/// Hölder's inequality for each pair of norms with conjugate exponents.
fn about_norms(prover: &mut Prover, draft: &mut Draft, terms: &[Term]) -> Option<()> {
    let norms = Vec::from_iter(terms.iter().filter(|_| !prover.search.context.aside).filter_map(as_p_norm));
    let mut view = (2..=8).contains(&norms.len()).then(|| prover.view(&draft.goal))??;
    for ((x, p), (y, q)) in norms.iter().enumerate().flat_map(|(at, x)| norms[at + 1..].iter().map(move |y| (x, y))) {
        let is_zero = [x, y].iter().any(|own| view.form(own).is_none_or(|form| form.is_empty()));
        if x.sort() == y.sort() && !is_zero && view.fraction(&(p * q - p - q)).is_some_and(|gap| gap.is_zero()) {
            let ((x, y), size) = (
                if p.depth() <= q.depth() { (x, y) } else { (y, x) },
                super::dimension(&draft.goal, x.sort().column()?),
            );
            for y in [y.clone(), -y] {
                prover.offer_fact(draft, "holder", &[&size, x, &y, if p.depth() <= q.depth() { p } else { q }]);
            }
        }
    }
    Some(())
}
