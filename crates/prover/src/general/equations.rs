//! Equations between vectors or matrices: as rules for rewriting, and as claims.

use kernel::formula::algebra::Fraction;
use kernel::formula::expansion::{Expansion, Word, combination, product};
use kernel::formula::{Op, Symbol, Term};
use kernel::number::Signs;
use kernel::{Goal, Inequality, Proof, Rule};

use super::draft::{Draft, fact};
use super::view::{View, leading};
use super::{Prover, calculus, explicit, induction, instances, is_vector, lemmas, spectral, sums};
use crate::symbolic;

/// Solves each equation that rewriting does not yet use for one of its words.
pub fn orient(prover: &mut Prover, draft: &mut Draft) -> Option<()> {
    let given = if prover.search.context.aside { draft.given } else { 0 };
    let mut view: Option<View> = None;
    for equation in draft.goal.hypotheses().iter().skip(given).cloned().collect::<Vec<_>>() {
        let Some([left, right]) = equation.arguments_of(Symbol::Same) else { continue };
        let own = match &mut view {
            Some(view) => view,
            None => view.insert(prover.view(&draft.goal)?),
        };
        let Some(mut form) = own.form(&(left - right)) else { continue };
        let Some((word, coefficient)) = leading(&form).cloned().and_then(|word| form.remove_entry(&word)) else {
            continue;
        };
        let scale = Term::one() / coefficient.to_term();
        let (word, rest) = (product(&word)?, own.term(&(-&scale * combination(&form, left)))?);
        if prover.offer_fact(draft, "rearranged", &[left, right, &word, &rest, &scale]).is_some() {
            view = None;
        } else if is_vector(left) && !prover.search.context.aside && coefficient.as_constant().is_none() {
            // It cannot be solved, so it is multiplied by each of its own vectors.
            for vector in form.keys().filter_map(|own| product(own)).chain([word]) {
                prover.offer_fact(draft, "equal_products", &[left, right, &vector]);
            }
        }
    }
    Some(())
}

/// Where two equations that are read as rules overlap in a word, the two ways of rewriting it are equal. Adds one such
/// equation that is new, and has no longer words than they have.
pub fn complete(prover: &mut Prover, draft: &mut Draft) -> Option<()> {
    const MAX_RULES: usize = 24;
    let used = super::view::equations(&draft.goal, prover.meter)?;
    let sides = used.iter().filter_map(|index| draft.goal.hypotheses()[*index].arguments_of(Symbol::Same));
    let rules: Vec<(Word, Term)> = sides
        .flat_map(|sides| [[sides[0].clone(), sides[1].clone()], [sides[0].transposed(), sides[1].transposed()]])
        .filter_map(|[left, right]| Some((Expansion::new(false, prover.meter).form(&left).ok()?.pop_first()?.0, right)))
        .filter(|(word, _)| word.len() > 1)
        .collect();
    let mut view = (2..=MAX_RULES).contains(&rules.len()).then(|| prover.view(&draft.goal))??;
    // Each letter is rewritten too, as the transpose of a symmetric matrix is.
    let mut plain = |(word, right): (Word, Term)| {
        let mut rule = (Word::new(), right);
        for letter in word {
            let own = view.form(&letter).filter(|form| form.len() == 1).and_then(|mut form| form.pop_first());
            let (letters, size) = own.unwrap_or((vec![letter], Fraction::one()));
            rule = ([rule.0, letters].concat(), Term::one() / size.to_term() * rule.1);
        }
        rule
    };
    let rules: Vec<(Word, Term)> = super::distinct(rules.into_iter().map(&mut plain));
    for ((first, p), (second, q)) in rules.iter().flat_map(|first| rules.iter().map(move |second| (first, second))) {
        for shared in (1..first.len().min(second.len())).filter(|shared| first.ends_with(&second[..*shared])) {
            let [u, w, v] = [&first[..first.len() - shared], &second[..shared], &second[shared..]].map(product);
            let (u, w, v) = (u?, w?, v?);
            let Some(rest) =
                Term::checked(Op::Mul, vec![p.clone(), v.clone()]).and_then(|left| view.form(&(left - &u * q)))
            else {
                continue;
            };
            let is_new = !rest.is_empty() && rest.keys().all(|word| word.len() <= first.len().max(second.len()));
            if is_new && prover.offer(draft, fact("overlap", &[&u, &w, &v, p, q])?.0).is_some() {
                return Some(());
            }
        }
    }
    None
}

/// Substitutes for a variable that an equation in numbers determines.
pub fn eliminate(prover: &mut Prover, draft: &mut Draft) -> Option<()> {
    let solved = |hypothesis: &Term| {
        let gap =
            Inequality::of(hypothesis).filter(|claim| claim.signs == Signs::ZERO && !hypothesis.is_general())?.gap;
        gap.variables().into_iter().rev().find_map(|variable| {
            match &symbolic::solutions(&draft.goal, &gap, &variable, prover.meter)[..] {
                [value] if value.is_total() && (value.is_integer() || !variable.is_integer()) => {
                    Some(Rule::Eliminate { variable, value: value.clone() })
                }
                _ => None,
            }
        })
    };
    let pinned = |variable: Term| {
        let value = Term::number(
            draft.goal.range(Some(&variable).filter(|x| x.is_variable())?, prover.meter).ok()?.as_point()?.clone(),
        );
        Some(Rule::Eliminate { variable, value })
    };
    let rule = draft
        .goal
        .hypotheses()
        .iter()
        .find_map(solved)
        .or_else(|| draft.goal.variables().into_iter().find_map(pinned))?;
    prover.offer(draft, rule)
}

pub fn prove(prover: &mut Prover, goal: &Goal) -> Option<Proof> {
    let mut draft = Draft::new(goal);
    if let Some(proof) = prover.by_expanding(draft.clone()) {
        return Some(proof);
    }
    instances::prepare(prover, &mut draft, 0);
    let strategies: [super::Strategy; 11] = [
        |prover, draft| prover.by_expanding(draft),
        lemmas::instantiate,
        |prover, draft| calculus::applies(prover, &draft.goal).then(|| by_size(prover, draft))?,
        explicit::first,
        by_coefficients,
        spectral::identity,
        by_inverse,
        by_entries,
        sums::prove,
        induction::prove,
        by_size,
    ];
    // A term of a sum that is not seen to match is not worth the methods that take an equation apart.
    let context = prover.search.context;
    let count = if context.speculative {
        1
    } else if context.summing == Some(0) {
        8
    } else {
        strategies.len()
    };
    strategies.into_iter().take(count).find_map(|strategy| prover.within(2, |prover| strategy(prover, draft.clone())))
}

/// The claim, given that the difference of its sides is 0.
pub fn from_difference(prover: &mut Prover, mut draft: Draft, difference: &Term) -> Option<Proof> {
    if let Some([left, right]) = draft.goal.claim().clone().arguments_of(Symbol::Same) {
        let zero = difference.zero_like();
        orient(prover, &mut draft);
        prover
            .within(2, |prover| prover.fact(&mut draft, "rearranged", &[difference, &zero, left, right, &Term::one()]));
    }
    prover.finish(draft)
}

fn difference(draft: &Draft) -> Option<Term> {
    draft.goal.claim().arguments_of(Symbol::Same).map(|sides| &sides[0] - &sides[1])
}

/// Each coefficient of the difference is 0.
fn by_coefficients(prover: &mut Prover, mut draft: Draft) -> Option<Proof> {
    let difference = difference(&draft)?;
    let form = prover.view(&draft.goal)?.form(&difference)?;
    let coefficients: Vec<Term> = form.values().map(|coefficient| coefficient.to_term()).collect();
    if coefficients.iter().any(|coefficient| coefficient.as_number().is_some()) {
        return None;
    }
    let written = combination(&form, &difference);
    prover.have_by(&mut draft, &written.same(&written.zero_like()), |prover, goal| {
        let mut inner = Draft::new(goal);
        for coefficient in super::distinct(&coefficients) {
            prover.apply_with(
                &mut inner,
                Rule::Replace { term: coefficient.clone(), with: Term::zero() },
                Prover::prove,
            )?;
        }
        prover.by_expanding(inner)
    })?;
    from_difference(prover, draft, &written)
}

/// One side is an inverse, and the other is seen to be it by multiplying.
pub fn by_inverse(prover: &mut Prover, mut draft: Draft) -> Option<Proof> {
    let claim = draft.goal.claim();
    let sides = if *claim.op() == Op::Holds { &claim.args()[0] } else { claim }.arguments_of(Symbol::Same)?.to_vec();
    let (matrix, inverse) =
        (0..2).find_map(|side| Some((&sides[side].arguments_of(Symbol::Inverse)?[0], &sides[1 - side])))?;
    prover.fact_in_earnest(&mut draft, "inverse_unique", &[matrix, inverse])?;
    prover.by_expanding(draft.clone()).or_else(|| prover.go_on(draft))
}

/// Each entry of the difference is 0.
fn by_entries(prover: &mut Prover, mut draft: Draft) -> Option<Proof> {
    let difference = difference(&draft).filter(|_| !super::entries::spaces_with_entries(&draft.goal).is_empty())?;
    let (rows, columns) = difference.sort().spaces()?;
    let [m, n] = [rows, columns].map(|space| super::dimension(&draft.goal, space));
    match is_vector(&difference) {
        true => prover.fact_in_earnest(&mut draft, "zero_entries", &[&m, &difference])?,
        false => prover.fact_in_earnest(&mut draft, "entrywise", &[&m, &n, &difference])?,
    }
    from_difference(prover, draft, &difference)
}

/// The difference has length 0, or sends every vector to 0.
fn by_size(prover: &mut Prover, mut draft: Draft) -> Option<Proof> {
    let difference = difference(&draft)?;
    prover.fact_in_earnest(
        &mut draft,
        if is_vector(&difference) { "definite" } else { "extensional" },
        &[&difference],
    )?;
    from_difference(prover, draft, &difference)
}

/// The sides differ, because the difference has a positive norm.
pub fn disprove(prover: &mut Prover, goal: &Goal) -> Option<Proof> {
    let (equation, mut draft) = (goal.claim().not(), Draft::new(goal));
    if let Some(proof) = prover.within(2, |prover| explicit::first(prover, draft.clone())) {
        return Some(proof);
    }
    prover.apply_with(&mut draft, Rule::Cases(equation.clone()), |prover, case| {
        if case.claim() != goal.claim() {
            return prover.prove_aside(case);
        }
        let mut inner = Draft::new(case);
        let context = super::Context { aside: false, ..prover.search.context };
        prover.in_context(context, |prover| prover.have_in_earnest(&mut inner, &Term::truth(false)))?;
        prover.apply(&mut inner, Rule::Evident).map(|()| inner.proof)
    })?;
    prover.go_on(draft)
}
