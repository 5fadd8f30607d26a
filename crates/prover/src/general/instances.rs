//! The instances of hypotheses and facts that a goal's own terms call for.

use kernel::formula::{Fold, Op, Spatial, Symbol, Term};
use kernel::{Proof, Rule};

use super::draft::Draft;
use super::quantifiers::is_quantified;
use super::signs::about_signs;
use super::symbols::{about_symbols, unroll};
use super::{Prover, distinct, equations, functions, is, is_fold, parts};
use crate::symbolic;

const MAX_ROUNDS: usize = 80;
const MAX_HYPOTHESES: usize = 250;

/// Adds what is known about the terms of a goal, and about those that this brings in. Hypotheses are instantiated at
/// the indices between those that occur, and up to `reach` beyond.
pub fn prepare(prover: &mut Prover, draft: &mut Draft, reach: i64) {
    if !prover.search.context.aside {
        while equations::eliminate(prover, draft).is_some() {}
    }
    let given = if prover.search.context.aside { draft.goal.hypotheses().len() } else { 0 };
    let mut window = None;
    let is_evident = |prover: &Prover, draft: &Draft| {
        prover.view(&draft.goal).is_some_and(|mut view| view.is_evident(draft.goal.claim()))
    };
    // Most side conditions on sums ask only for their signs.
    if prover.search.context.aside
        && let own = sums(draft.goal.claim())
        && !own.is_empty()
    {
        about_signs(prover, draft, &own);
        if is_evident(prover, draft) {
            return;
        }
    }

    for _ in 0..MAX_ROUNDS {
        let before = draft.proof.len();
        name_exceptions(prover, draft);
        equations::orient(prover, draft);
        let goal = draft.goal.clone();
        let terms = parts([goal.claim()].into_iter().chain(goal.hypotheses().iter().skip(given)), |_| true);
        unroll(prover, draft, &terms);
        if draft.proof.len() == before {
            about_symbols(prover, draft, &terms);
            functions::evaluate(prover, draft, &terms);
            functions::first_order(prover, draft, &terms);
            functions::at_members(prover, draft);
            at_indices(prover, draft, &terms, &mut window, reach);
            if prover.search.context.aside && draft.proof.len() > before && is_evident(prover, draft) {
                break;
            }
        }
        if draft.proof.len() == before && !prover.search.context.speculative {
            equations::complete(prover, draft);
        }
        if draft.proof.len() == before {
            // A side condition is not worth the signs of the sums that its instances bring in.
            let own = parts(
                [goal.claim()]
                    .into_iter()
                    .chain(goal.hypotheses().iter().skip(given).filter(|known| known.as_equation().is_some())),
                |_| true,
            );
            about_signs(prover, draft, if prover.search.context.aside { &own } else { &terms });
        }
        if draft.proof.len() == before || draft.goal.hypotheses().len() > MAX_HYPOTHESES {
            break;
        }
    }
}

/// Tries again with the instances one step beyond the indices that occur.
pub fn further(prover: &mut Prover, mut draft: Draft) -> Option<Proof> {
    let before = (!prover.search.context.aside).then_some(draft.proof.len())?;
    prepare(prover, &mut draft, 1);
    if draft.proof.len() == before {
        return None;
    }
    let strategies: [super::Strategy; 4] =
        [super::gram::prove, super::combination::linear, super::gram::in_numbers, |prover, draft| prover.finish(draft)];
    strategies.into_iter().find_map(|strategy| prover.within(2, |prover| strategy(prover, draft.clone())))
}

/// Names a point at which each negated `all` fails.
pub fn name_exceptions(prover: &mut Prover, draft: &mut Draft) -> Option<()> {
    let is_open = |hypothesis: &Term| {
        hypothesis.not().arguments_of(Symbol::All).is_some()
            && !prover.search.chosen.iter().any(|(all, point)| all == hypothesis && draft.goal.mentions(point))
    };
    let condition = draft.goal.hypotheses().iter().position(is_open)?;
    let hypothesis = draft.goal.hypotheses()[condition].clone();
    let variable = prover.variable_like(&hypothesis.not().fresh_instance()?);
    prover.search.chosen.push((hypothesis, variable.clone()));
    prover.apply(draft, Rule::Choose { condition, variable })?;
    name_exceptions(prover, draft)
}

/// What a term is indexed by, and a term that tells its family from the others.
pub fn indexed(term: &Term) -> Option<(Term, &Term)> {
    let blank = |position: usize| {
        let mut args = term.args().to_vec();
        args[position] = Term::variable_of("_", args[position].sort(), true);
        Some((term.with_args(args), &term.args()[position]))
    };
    match term.op() {
        Op::Element(..) if term.is_general() => blank(0),
        Op::Fold(Fold::Sum | Fold::Product | Fold::Maximum, _) => blank(1),
        _ if term.as_spatial() == Some(Spatial::Basis) => blank(0),
        _ if is(Symbol::Apply)(term) || is(Symbol::Power)(term) => blank(1),
        _ if is(Symbol::Gradient)(term) => blank(1),
        _ => None,
    }
}

/// The indexed terms in a quantified condition that depend on `point`, and on no variable that is bound inside.
fn patterns(body: &Term, point: &Term, outside: &[Term]) -> Vec<(Term, Term)> {
    let mut found = Vec::new();
    for part in body.subterms() {
        if let Some((family, index)) = indexed(part) {
            found.extend(
                (index.contains(point) && index.variables().iter().all(|variable| outside.contains(variable)))
                    .then(|| (family, index.clone())),
            );
        } else if let Some((_, inner)) =
            part.fresh_instance().filter(|_| is_quantified(part)).and_then(|other| part.instance_at(&other))
        {
            found.extend(patterns(&inner, point, outside));
        }
    }
    found
}

pub fn sums(condition: &Term) -> Vec<Term> {
    parts([condition], is_fold(Fold::Sum))
}

/// Instantiates each quantified hypothesis where one of its indexed terms becomes one of the goal's.
fn at_indices(
    prover: &mut Prover,
    draft: &mut Draft,
    terms: &[Term],
    window: &mut Option<Vec<Term>>,
    reach: i64,
) -> Option<()> {
    let quantified: Vec<Term> =
        draft.goal.hypotheses().iter().filter(|known| is(Symbol::All)(known)).cloned().collect();
    let ground = distinct(terms.iter().filter_map(indexed));
    if quantified.is_empty() || ground.is_empty() {
        return None;
    }
    let mut view = prover.view(&draft.goal)?;
    let window = window.get_or_insert_with(Vec::new);
    // Unrolling may bring in further indices, but an instance must not widen the window for the next.
    if window.is_empty() || reach == 0 {
        *window = distinct(window.iter().chain(ground.iter().map(|(_, index)| *index)).cloned());
    }
    for all in &quantified {
        let point = all.fresh_instance()?;
        let body = all.instance_at(&point)?.1;
        // A side condition is not worth the further sums that an instance would bring in.
        let is_foreign = |sum: &Term| {
            if sum.contains(&point) { sums(draft.goal.claim()).is_empty() } else { !draft.goal.claim().contains(sum) }
        };
        if prover.search.context.aside && sums(&body).iter().any(is_foreign) {
            continue;
        }
        let patterns = distinct(patterns(&body, &point, &body.variables()));
        // In `c(u) == f(T(u))`, the instance that `c` calls for brings in a point of `f`, and no further one of `c`.
        let is_composed = |(family, pattern): &(Term, Term)| {
            !point.is_number()
                && is(Symbol::Apply)(pattern)
                && patterns.iter().all(|(other, own)| other != family || *own != point)
        };
        let mut values = Vec::new();
        for (family, pattern) in &patterns {
            for (_, index) in ground.iter().filter(|(own, _)| own == family) {
                values.extend(match () {
                    _ if *pattern == point && point.is_number() => Some((*index).clone()),
                    _ if point.is_number() && !pattern.is_number() => None,
                    _ if point.is_number() => {
                        symbolic::solutions(&view.region, &(pattern - *index), &point, prover.meter).pop()
                    }
                    _ => (pattern.sort() == point.sort())
                        .then(|| *index - (pattern - &point))
                        .and_then(|value| view.term(&value))
                        .filter(|value| !value.contains(&point)),
                });
            }
        }
        for value in distinct(values) {
            let mut is_inside = |pattern: &Term| {
                let index = pattern.substitute(&point, &value);
                let offsets = Vec::from_iter(
                    window
                        .iter()
                        .filter(|_| index.is_number())
                        .filter(|known| known.is_number())
                        .filter_map(|known| view.offset(&index, known)),
                );
                let is_early = index.as_small_integer().is_some_and(|index| index < MAX_ROUNDS as i64);
                let is_between = offsets.iter().any(|offset| *offset <= reach)
                    && (is_early || offsets.iter().any(|offset| *offset >= -reach));
                let mut is_same = |known: &Term| {
                    !index.is_number() && known.sort() == index.sort() && view.term(known) == view.term(&index)
                };
                is_between || window.contains(&index) || window.iter().any(&mut is_same)
            };
            let is_new = !draft.knows(&all.instance_at(&value)?.1);
            // A sum in the body may end elsewhere, unless sums are all that ties the instance to the goal.
            let has_elements = patterns.iter().any(|(family, _)| !matches!(family.op(), Op::Fold(..)));
            if is_new
                && patterns
                    .iter()
                    .filter(|(family, _)| !has_elements || !matches!(family.op(), Op::Fold(..)))
                    .filter(|(_, pattern)| pattern.is_number() || !point.is_integer())
                    .filter(|own| !is_composed(own))
                    .all(|(_, pattern)| is_inside(pattern))
            {
                let condition = draft.position(all)?;
                prover.offer(draft, Rule::Instantiate { condition, value });
            }
        }
    }
    Some(())
}
