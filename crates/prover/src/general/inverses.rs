//! That an inverse or an element of a sequence exists.

use kernel::formula::expansion::product;
use kernel::formula::{Op, Symbol, Term};
use kernel::number::Signs;
use kernel::{Goal, Proof, Rule, Side};

use super::draft::Draft;
use super::gram::over_vectors;
use super::norms::{lower_form, operators};
use super::view::View;
use super::{Context, Prover, explicit, instances, quantifiers, spectral};

pub fn defined(prover: &mut Prover, goal: &Goal) -> Option<Proof> {
    let (term, mut draft) = (&goal.claim().args()[0], Draft::new(goal));
    if let Some(proof) = prover.by_expanding(draft.clone()) {
        return Some(proof);
    }
    // An equation for a dimension would hide that the space is finite.
    let mut plain = draft.clone();
    if !super::parts([term], super::is(Symbol::Prox)).is_empty()
        && prover.apply(&mut plain, Rule::Expand { equations: Vec::new(), coordinates: false }).is_some()
        && prover.apply(&mut plain, Rule::Evident).is_some()
    {
        return Some(plain.proof);
    }
    if matches!(term.op(), Op::Element(..)) {
        return element(prover, draft, term);
    } else if term.arguments_of(Symbol::Inverse).is_some() {
        let context = Context { aside: false, ..prover.search.context };
        prover.in_context(context, |prover| {
            instances::prepare(prover, &mut draft, 0);
            if draft.knows(goal.claim()) {
                Some(())
            } else {
                (!context.speculative).then(|| inverse(prover, &mut draft, term))?
            }
        })?;
    } else if term.is_general() {
        // A hypothesis over a range is defined at each of its points.
        instances::prepare(prover, &mut draft, 0);
    } else {
        return prover.in_numbers(draft);
    }
    prover.apply(&mut draft, Rule::Evident).map(|()| draft.proof.clone()).or_else(|| prover.by_expanding(draft))
}

fn inverse(prover: &mut Prover, draft: &mut Draft, inverse: &Term) -> Option<()> {
    let matrix = &inverse.args()[0];
    if explicit::is_explicit(matrix) {
        return explicit::invert(prover, draft, matrix);
    }
    let dimension = super::dimension(&draft.goal, matrix.sort().square()?);
    prover
        .within(2, |prover| spectral::vanishes(prover, draft, &(inverse * matrix - matrix.power(&Term::zero()))))
        .or_else(|| {
            let constant = coercivity(&mut prover.view(&draft.goal)?, &draft.goal, matrix)?;
            prover.within(2, |prover| prover.fact_in_earnest(draft, "lax_milgram", &[matrix, &constant]))
        })
        .or_else(|| prover.fact_in_earnest(draft, "injective", &[&dimension, matrix]))
}

/// A guess at a `c` with `dot(v, M*v) >= c*dot(v, v)`, from what is assumed of the whole or else of each word in it.
pub fn coercivity(view: &mut View, goal: &Goal, matrix: &Term) -> Option<Term> {
    let forms = Vec::from_iter(over_vectors(goal).filter_map(|(_, point, body)| lower_form(view, &point, &body)));
    let norms = operators(view, goal);
    let assumed = |view: &mut View, part: &Term| {
        let is_same = |view: &mut View, own: &Term| view.form(&(own - part)).is_some_and(|rest| rest.is_empty());
        let mut forms = forms.iter().filter(|(own, _)| own.sort() == part.sort());
        forms
            .find(|(own, _)| is_same(view, own) || is_same(view, &own.transposed()))
            .map(|(_, constant)| constant.clone())
    };
    let mut constants = Vec::new();
    for (word, coefficient) in view.form(matrix)? {
        let (weight, Some(part)) = (coefficient.to_term(), product(&word)) else {
            constants.push(coefficient.to_term());
            continue;
        };
        let norm = norms.iter().find(|(own, _)| *own == part).map(|(_, bound)| -weight.abs() * bound);
        let signed = assumed(view, &part).map(|constant| &weight * constant);
        let mirrored = assumed(view, &-&part).map(|constant| -&weight * constant);
        let is_positive = view.is_evident(&weight.has_sign(Signs::NON_NEGATIVE));
        constants.extend(if is_positive { signed } else { mirrored }.or(norm));
    }
    let sum = view.fraction(&Term::sum(constants)).map(|sum| sum.to_term());
    // A hypothesis may compare it with a multiple of another matrix, whose own constant is known.
    let through = |(own, constant): &(Term, Term)| {
        let mut rest = view.form(&(matrix - Some(own).filter(|own| own.sort() == matrix.sort())?))?;
        let (word, weight) = rest.pop_first().filter(|_| rest.is_empty())?;
        let least = assumed(view, &product(&word)?)?;
        view.simplified(&(constant + weight.to_term() * least))
    };
    let compared = Vec::from_iter(forms.iter().filter_map(through));
    assumed(view, matrix)
        .into_iter()
        .chain(sum)
        .chain(compared)
        .find(|constant| !view.is_evident(&constant.has_sign(Signs::NON_POSITIVE)))
}

/// That all elements of a system of sequences exist, from the first up to `last`.
fn existence(element: &Term, last: Option<&Term>) -> Option<Term> {
    let (Op::Element(system, _), [_, captured @ ..]) = (element.op(), element.args()) else { return None };
    let first = system.members.iter().map(|member| member.first).max()?;
    let (point, counter) = (Term::fresh(false), Term::fresh(true));
    let exist =
        Term::all((0..system.members.len()).map(|member| Term::element(system, member, &counter, captured).defined()));
    let range = Term::all(
        [point.integral(), point.at_least(&first.into())].into_iter().chain(last.map(|last| point.at_most(last))),
    );
    Some(Term::every(&range.of(&point), &exist.holds().of(&counter)))
}

/// Adds the condition that `existence` gives, by induction.
fn show_existence(prover: &mut Prover, draft: &mut Draft, element: &Term, all: &Term) -> Option<()> {
    let Op::Element(system, _) = element.op() else { return None };
    let first = system.members.iter().map(|member| member.first).max()?;
    let order =
        system.members.iter().map(|member| member.first_step() - first).max()?.max(system.longest_lag().into()).max(1);
    let context = Context { defining: true, aside: true, speculative: false, ..prover.search.context };
    prover.in_context(context, |prover| {
        prover.have_by(draft, all, |prover, goal| {
            let mut inner = Draft::new(goal);
            let variable = quantifiers::open(prover, &mut inner)?;
            prover.by(inner, Rule::Induct { variable, start: first.into(), order: order as u32 })
        })
    })
}

/// Shows that a sequence stays in a spectral subspace in which some vector is assumed to lie.
fn offer_span(prover: &mut Prover, draft: &mut Draft, element: &Term) -> Option<()> {
    let (Op::Element(system, member), k) = (element.op(), Term::fresh(true)) else { return None };
    let own = Term::element(system, *member, &k, &element.args()[1..]);
    let fixed = |known: &Term| {
        let [image, x] = known.arguments_of(Symbol::Same)? else { return None };
        let [projection, same] = image.args() else { return None };
        (super::is(Symbol::Calculus)(projection) && same == x && x.sort() == own.sort()).then(|| projection.clone())
    };
    let (projection, first) =
        (draft.goal.hypotheses().iter().find_map(fixed)?, Term::from(system.members[*member].first));
    let point = Term::fresh(false);
    let all = Term::every(
        &point.integral().and(&point.at_least(&first)).of(&point),
        &(projection * &own).same(&own).holds().of(&k),
    );
    (!draft.knows(&all) && !prover.search.context.inducting).then_some(())?;
    let context = Context { defining: true, inducting: true, ..prover.search.context };
    prover.in_context(context, |prover| {
        prover.have_by(draft, &all, |prover, goal| {
            let mut inner = Draft::new(goal);
            let variable = quantifiers::open(prover, &mut inner)?;
            prover.by(inner, Rule::Induct { variable, start: first.clone(), order: 1 })
        })
    })
}

/// Shows once that the sequences in the claim go on for ever, if they do.
pub fn offer_existence(prover: &mut Prover, draft: &mut Draft) {
    let is_defining = prover.search.context.defining;
    let is_open = |term: &Term| matches!(term.op(), Op::Element(..)) && term.is_general() && !is_defining;
    for element in super::parts(super::conditions(&draft.goal.clone()), is_open) {
        prover.within(2, |prover| offer_span(prover, draft, &element));
        if let Some(all) =
            existence(&element, None).filter(|all| !draft.knows(all) && !prover.search.tried.contains(all))
        {
            let shown = prover.within(4, |prover| show_existence(prover, draft, &element, &all));
            prover.search.tried.extend(shown.is_none().then_some(all));
        }
    }
}

/// Whether it is an element of a sequence that was not shown to go on for ever.
pub fn is_doubtful(prover: &Prover, element: &Term) -> bool {
    existence(element, None).is_some_and(|all| prover.search.tried.contains(&all))
}

fn element(prover: &mut Prover, mut draft: Draft, term: &Term) -> Option<Proof> {
    if prover.search.context.defining
        && let Some(proof) = prover.by(draft.clone(), Rule::Peel { term: term.clone(), end: Side::Upper })
    {
        return Some(proof);
    }
    let index = &term.args()[0];
    let mut options = [existence(term, None)?, existence(term, Some(index))?].into_iter();
    let all = options.clone().find(|all| draft.knows(all)).or_else(|| {
        options.find(|all| prover.within(2, |prover| show_existence(prover, &mut draft, term, all)).is_some())
    })?;
    prover.instantiate(&mut draft, &all, index)?;
    prover.by_expanding(draft)
}
