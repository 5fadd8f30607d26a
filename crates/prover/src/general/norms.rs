//! Claims about norms, by the triangle inequality and the norm of a product.

use std::collections::BTreeMap;

use kernel::formula::algebra::Fraction;
use kernel::formula::expansion::{Form, Word, product};
use kernel::formula::{Op, Symbol, Term};
use kernel::number::{Signs, Unary};
use kernel::{Goal, Proof, Rule};

use super::combination::{Candidate, combine};
use super::draft::Draft;
use super::field::{Field, atoms};
use super::gram::{is_vector_norm, over_vectors};
use super::view::{View, letters, over};
use super::{Prover, conditions, distinct, is, is_vector, parts, spectral};
use crate::symbolic::{by_powers, grouped};

const MAX_ITEMS: usize = 16;
const MAX_CIRCUITS: usize = 24;

/// The terms whose norms the goal has, multiplied out.
fn normed(view: &mut View, goal: &Goal) -> Vec<Term> {
    let written: Vec<Term> = conditions(goal).filter_map(|condition| view.term(condition)).collect();
    parts(&written, is(Symbol::Norm)).iter().map(|norm| norm.args()[0].clone()).collect()
}

/// `c`, if a comparison reads `atom <= c` or `atom < c`, for a `c` without the atom.
pub fn upper_bound(view: &mut View, condition: &Term, atom: &Term) -> Option<Term> {
    let (gap, _) = view.gap(condition).filter(|(_, signs)| !signs.negative)?;
    let mut powers = by_powers(&gap.numerator, atom);
    let (slope, rest) = (
        view.simplified(&over(powers.remove(&1.into())?, &gap).negated().to_term())?,
        over(powers.remove(&0.into()).unwrap_or_default(), &gap).to_term(),
    );
    let is_equation = condition.as_equation().is_some();
    let is_linear = powers.is_empty() && !rest.contains(atom) && !slope.contains(atom);
    (is_linear && ((is_equation && slope.as_number().is_some()) || view.is_evident(&slope.has_sign(Signs::POSITIVE))))
        .then(|| view.simplified(&(rest / slope)))?
}

/// The matrices whose norms occur, each with a bound: one from a hypothesis, unless the claim needs the norm itself.
pub fn operators(view: &mut View, goal: &Goal) -> Vec<(Term, Term)> {
    let claim = view.term(goal.claim()).unwrap_or_else(|| goal.claim().clone());
    let bounded = |matrix: Term, view: &mut View| {
        let norm = matrix.norm();
        let bound = goal
            .hypotheses()
            .iter()
            .filter(|_| !claim.contains(&norm))
            .filter_map(|known| upper_bound(view, known, &norm))
            .find(|bound| !bound.is_general());
        let is_strict = goal.hypotheses().iter().any(|known| {
            known.as_comparison().is_some_and(|(_, signs, _)| !signs.zero) && upper_bound(view, known, &norm).is_some()
        });
        (matrix, bound.filter(|_| !is_strict).unwrap_or(norm))
    };
    normed(view, goal).into_iter().filter(|term| !is_vector(term)).map(|matrix| bounded(matrix, view)).collect()
}

/// A claim that bounds an operator's norm above, from the same for each vector.
pub fn operator(prover: &mut Prover, mut draft: Draft) -> Option<Proof> {
    let mut view = prover.view(&draft.goal)?;
    let claim = view.term(draft.goal.claim())?;
    let norms = parts([&claim], |term| is(Symbol::Norm)(term) && !is_vector_norm(term));
    let (norm, bound) = norms.iter().find_map(|norm| {
        let square = Term::fresh(false);
        let by_square = |view: &mut View| upper_bound(view, &claim.substitute(&norm.powi(2), &square), &square);
        let bound = upper_bound(&mut view, &claim, norm).or_else(|| Some(by_square(&mut view)?.sqrt()))?;
        (!bound.contains(norm)).then_some((norm, bound))
    })?;
    let (context, matrix) = (super::Context { aside: false, ..prover.search.context }, &norm.args()[0]);
    if let Some([inverted]) = matrix.arguments_of(Symbol::Inverse)
        && let Some(proof) = prover.in_context(context, |prover| {
            prover.within(3, |prover| {
                let mut draft = draft.clone();
                prover.fact_in_earnest(&mut draft, "norm_inverse", &[inverted, &(Term::one() / &bound)])?;
                prover.finish(draft)
            })
        })
    {
        return Some(proof);
    }
    let is_symmetric = matrix.sort().square().is_some() && view.form(&(matrix.transposed() - matrix))?.is_empty();
    let mut names = ["norm_symmetric", "norm_least"].into_iter().skip(usize::from(!is_symmetric));
    prover.in_context(context, |prover| {
        let parts = 1 + u64::from(is_symmetric);
        names
            .find_map(|name| prover.within(parts, |prover| prover.fact_in_earnest(&mut draft, name, &[matrix, &bound])))
    })?;
    prover.finish(draft)
}

/// A claim that bounds the norm of an exponential, from a bound on the exponent's quadratic form.
pub fn exponential(prover: &mut Prover, mut draft: Draft) -> Option<Proof> {
    let mut view = prover.view(&draft.goal)?;
    let claim = view.term(draft.goal.claim())?;
    let exponential = parts([&claim], |term| is(Symbol::Exp)(term) && !super::explicit::is_explicit(term)).pop()?;
    let rates = parts([&claim], |term| *term.op() == Op::Unary(Unary::Exp)).pop().map(|power| power.args()[0].clone());
    let context = super::Context { bounding: true, ..prover.search.context };
    (!prover.search.context.bounding).then_some(())?;
    prover.in_context(context, |prover| {
        let values = [&exponential.args()[0], &rates.unwrap_or_else(Term::zero)];
        prover.fact_in_earnest(&mut draft, "exp_dissipative", &values)?;
        prover.go_on(draft)
    })
}

/// `(M v, c)`, if a condition on `v` reads `dot(v, M v) >= c*dot(v, v)`.
pub fn lower_form(view: &mut View, point: &Term, body: &Term) -> Option<(Term, Term)> {
    let (gap, _) = view.gap(body).filter(|(_, signs)| *signs == Signs::NON_NEGATIVE)?;
    let (mut image, mut constant) = (Vec::new(), Term::zero());
    for (key, coefficient) in grouped(&gap.numerator, |atom| atom.contains(point)) {
        let (word, coefficient) =
            (letters(key.as_atom().filter(|atom| is(Symbol::Dot)(atom))?), over(coefficient, &gap).to_term());
        match &word[..] {
            [first, inner @ .., last]
                if *first == point.transposed()
                    && last == point
                    && inner.iter().all(|letter| !letter.contains(point)) =>
            {
                match product(inner) {
                    Some(matrix) => image.push(coefficient * matrix),
                    None => constant = view.simplified(&-coefficient)?,
                }
            }
            _ => return None,
        }
    }
    (!image.is_empty()).then(|| (Term::sum(image), constant))
}

/// Terms of one kind with the facts about their norms.
#[derive(Default)]
struct Items {
    terms: Vec<(Term, Form)>,
    /// How many of the terms are those of the goal. A relation must have one of them.
    own: usize,
    facts: Vec<Candidate>,
}

impl Items {
    fn add(&mut self, view: &mut View, term: &Term) -> Option<()> {
        let inner = parts([&view.term(&term.norm())?], is(Symbol::Norm)).pop()?.args()[0].clone();
        let form = view.form(&inner)?;
        if self.terms.len() < MAX_ITEMS && self.terms.iter().all(|(_, known)| *known != form) {
            self.terms.push((inner, form));
        }
        Some(())
    }

    fn has_word(&self, word: &Word) -> bool {
        self.terms.iter().any(|(_, form)| form.contains_key(word))
    }
}

/// The weights of a linear relation between the forms in which each takes part, and the first has the weight 1.
fn circuit(forms: &[&Form], field: &mut Field) -> Option<Vec<Fraction>> {
    let words = distinct(forms.iter().flat_map(|form| form.keys()));
    words.iter().all(|word| forms.iter().filter(|form| form.contains_key(*word)).count() > 1).then_some(())?;
    let mut rows: Vec<Vec<Fraction>> = words
        .iter()
        .map(|word| forms.iter().map(|form| form.get(*word).cloned().unwrap_or_default()).collect())
        .collect();
    let mut pivots = BTreeMap::new();
    for column in 1..forms.len() {
        let row = (0..rows.len())
            .filter(|row| !pivots.values().any(|taken| taken == row))
            .find(|row| !rows[*row][column].is_zero())?;
        let inverse = field.inverse(&rows[row][column])?;
        let pivot: Vec<Fraction> = rows[row].iter().map(|entry| field.times(entry, &inverse)).collect::<Option<_>>()?;
        for other in &mut rows {
            let factor = other[column].negated();
            *other = other
                .iter()
                .zip(&pivot)
                .map(|(entry, pivot)| field.plus_product(entry, &factor, pivot))
                .collect::<Option<_>>()?;
        }
        rows[row] = pivot;
        pivots.insert(column, row);
    }
    let is_consistent = (0..rows.len()).all(|row| pivots.values().any(|taken| *taken == row) != rows[row][0].is_zero());
    is_consistent
        .then(|| [Fraction::one()].into_iter().chain(pivots.values().map(|row| rows[*row][0].negated())).collect())
}

/// The triangle inequalities between the terms whose norms the goal has.
pub fn own_triangles(view: &mut View, goal: &Goal) -> Vec<Candidate> {
    let mut items = Items::default();
    normed(view, goal).iter().for_each(|term| _ = items.add(view, term));
    items.own = items.terms.len();
    triangles(&items, &mut Field::new(view.meter()))
}

/// The triangle inequalities of each relation between two to four of the items.
fn triangles(items: &Items, field: &mut Field) -> Vec<Candidate> {
    let (mut sets, mut found, mut count): (Vec<Vec<usize>>, _, _) =
        ((0..items.own).map(|first| vec![first]).collect(), Vec::new(), 0);
    for size in 2..=4 {
        if size == 4 && count > MAX_CIRCUITS / 4 {
            break;
        }
        let longer = |set: &Vec<usize>| {
            let others = (set[set.len() - 1] + 1..items.terms.len())
                .filter(|next| items.terms[*next].0.sort() == items.terms[set[0]].0.sort());
            Vec::from_iter(others.map(|next| [set.as_slice(), &[next]].concat()))
        };
        sets = sets.iter().flat_map(longer).collect();
        for set in &sets {
            let Some(weights) = circuit(&Vec::from_iter(set.iter().map(|item| &items.terms[*item].1)), field)
                .filter(|_| count < MAX_CIRCUITS)
            else {
                continue;
            };
            count += 1;
            // Without denominators, the inequality holds wherever its terms are defined.
            let scale = weights.iter().try_fold(Fraction::one(), |scale, weight| {
                let scaled = field.times(weight, &scale)?;
                let content = scaled.numerator.primitive().1;
                let below = content
                    .powers()
                    .iter()
                    .filter(|(_, exponent)| *exponent < 0.into())
                    .map(|(atom, exponent)| atom.pow(&Term::number(-exponent.clone())));
                let divisor = field.normal(&(scaled.denominator_term() * Term::product(below)))?;
                field.times(&scale, &divisor)
            });
            let weights = scale.and_then(|scale| {
                weights.iter().map(|weight| Some(field.times(weight, &scale)?.to_term())).collect::<Option<Vec<Term>>>()
            });
            let mut parts: Vec<(Term, Term)> =
                set.iter().map(|item| items.terms[*item].0.clone()).zip(weights.unwrap_or_default()).collect();
            for _ in 0..parts.len() {
                parts.rotate_left(1);
                let padded: Vec<(Term, Term)> = parts
                    .iter()
                    .cloned()
                    .chain(std::iter::repeat((parts[0].0.zero_like(), Term::zero())))
                    .take(4)
                    .collect();
                found.extend(Candidate::fact(
                    "triangle",
                    &Vec::from_iter(padded.iter().map(|part| &part.0).chain(padded.iter().map(|part| &part.1))),
                ));
            }
        }
    }
    found
}

pub fn triangle(prover: &mut Prover, mut draft: Draft) -> Option<Proof> {
    let mut view = prover.view(&draft.goal)?;
    let (gap, _) = view.gap(draft.goal.claim())?;
    let is_kink = |atom: &Term| *atom.op() == Op::Unary(Unary::Abs) && atom.is_general();
    (atoms(&gap).any(|atom| is(Symbol::Norm)(&atom))
        && parts([&gap.denominator_term()], is_vector_norm).is_empty()
        && !atoms(&gap).any(|atom| is(Symbol::Dot)(&atom) || is_kink(&atom)))
    .then_some(())?;
    let mut items = Items::default();
    normed(&mut view, &draft.goal).iter().for_each(|term| _ = items.add(&mut view, term));

    items.own = items.terms.len();

    // Each matrix comes with a bound on its norm.
    let mut bounds: Vec<(Term, Term, Candidate)> = Vec::new();
    let assumed = |matrix: &Term, bound: &Term| Candidate::known(&matrix.norm().at_most(bound));
    for (matrix, bound) in operators(&mut view, &draft.goal).into_iter().chain(spectral::norms(&mut view, &draft.goal))
    {
        bounds.push((matrix.clone(), bound.clone(), assumed(&matrix, &bound)));
    }
    let equations =
        draft.goal.hypotheses().iter().filter_map(|known| known.arguments_of(Symbol::Same)).map(|sides| &sides[0]);
    let words = distinct(items.terms.iter().flat_map(|(_, form)| form.keys().cloned()).chain(equations.map(letters)));
    for letter in
        distinct(words.iter().flatten().filter(|letter| !is_vector(letter) && !is_vector(&letter.transposed())))
    {
        let known = |matrix: &Term| bounds.iter().find(|(own, ..)| own == matrix).map(|(_, bound, _)| bound.clone());
        let fact = match (letter.arguments_of(Symbol::Power), letter.arguments_of(Symbol::Transpose)) {
            _ if known(letter).is_some() => None,
            (Some([base, exponent]), _) => known(base).and_then(|bound| {
                Some((bound.pow(exponent), Candidate::fact("norm_power", &[base, exponent, &bound])?))
            }),
            (_, Some([base])) => known(base).zip(Candidate::fact("norm_transpose", &[base])),
            _ => None,
        };
        bounds.extend(fact.map(|(bound, fact)| (letter.clone(), bound, fact)));
    }
    if words.iter().flatten().any(|letter| is(Symbol::Transpose)(letter) && !is_vector(&letter.transposed())) {
        for (matrix, bound, reason) in
            bounds.clone().into_iter().filter(|(matrix, ..)| matches!(matrix.op(), Op::Add | Op::Sub))
        {
            bounds.extend(
                Candidate::fact("norm_transpose", &[&matrix])
                    .map(|fact| (matrix.transposed(), bound, fact.after(&reason))),
            );
        }
    }
    for word in &words {
        (1..word.len())
            .filter_map(|start| product(&word[start..]))
            .for_each(|suffix| _ = items.add(&mut view, &suffix));
    }
    // A quadratic form that is bounded below bounds a norm below.
    for (all, point, body) in over_vectors(&draft.goal.clone()) {
        let form = lower_form(&mut view, &point, &body)
            .filter(|(_, constant)| view.is_evident(&constant.has_sign(Signs::POSITIVE)));
        let has_norms = !parts([&body], is_vector_norm).is_empty()
            && view.gap(&body).is_some_and(|(gap, _)| atoms(&gap).any(|atom| is_vector_norm(&atom)));
        for (vector, _) in items.terms.clone().iter().filter(|(vector, _)| vector.sort() == point.sort()).take(4) {
            if let Some((matrix, constant)) = &form {
                let images = [matrix * vector, matrix.transposed() * vector];
                let image = images.iter().max_by_key(|image| {
                    view.form(image)
                        .is_some_and(|form| form.keys().flatten().all(|letter| !is(Symbol::Transpose)(letter)))
                })?;
                let mut fact = Candidate::fact("coercive", &[vector, image, constant])?;
                fact.rules.insert(
                    0,
                    Rule::Instantiate {
                        condition: draft.goal.hypotheses().iter().position(|known| known == all)?,
                        value: vector.clone(),
                    },
                );
                items.facts.push(fact);
                items.add(&mut view, image);
            } else if has_norms && prover.within(4, |prover| prover.instantiate(&mut draft, all, vector)).is_some() {
                parts([&all.instance_at(vector)?.1], is_vector_norm)
                    .iter()
                    .for_each(|norm| _ = items.add(&mut view, &norm.args()[0]));
            }
        }
    }
    let mut products: Vec<(Term, Form, Candidate)> = Vec::new();
    for ((term, _), (matrix, bound, reason)) in
        items.terms.iter().flat_map(|item| bounds.iter().map(move |bound| (item, bound)))
    {
        let own = term.norm();
        // Of two matrices, the one with the plainer bound gives it.
        let is_weaker = bounds.iter().any(|(other, own, _)| other == term && !own.is_general() && bound.is_general());
        for values in [[matrix, term, bound, &own], [term, matrix, &own, bound]].iter().filter(|_| !is_weaker) {
            let whole =
                Term::checked(Op::Mul, vec![values[0].clone(), values[1].clone()]).filter(|whole| !whole.is_number());
            let (Some(whole), Some(fact)) = (whole, Candidate::fact("norm_product", values)) else { continue };
            products.push((whole.clone(), view.form(&whole)?, fact.after(reason)));
        }
    }
    // A product helps only if it has a word of an item, and each of its other words can cancel.
    products.retain(|(_, form, _)| form.keys().any(|word| items.has_word(word)));
    while let Some(useless) = products.iter().position(|(_, form, _)| {
        form.keys().any(|word| {
            !items.has_word(word) && products.iter().all(|(_, other, _)| other == form || !other.contains_key(word))
        })
    }) {
        products.remove(useless);
    }
    products.sort_by_key(|(_, form, _)| form.len().abs_diff(2));
    for (whole, _, fact) in products {
        items.add(&mut view, &whole);
        items.facts.push(fact);
    }
    let known = draft
        .goal
        .hypotheses()
        .iter()
        .filter(|known| known.is_general() && known.as_comparison().is_some())
        .map(Candidate::known);
    let signs = items.terms.iter().map(|(term, _)| Candidate::known(&term.norm().has_sign(Signs::NON_NEGATIVE)));
    let own = bounds.iter().map(|(matrix, bound, reason)| assumed(matrix, bound).after(reason));
    let candidates = distinct(
        known
            .chain(signs)
            .chain(own)
            .chain(triangles(&items, &mut Field::new(prover.meter)))
            .chain(items.facts.iter().cloned()),
    );
    // In a product of two norms, one must be taken for a parameter.
    let gaps: Vec<Fraction> =
        [gap].into_iter().chain(candidates.iter().filter_map(|known| Some(view.gap(&known.condition)?.0))).collect();
    let products: Vec<Vec<Term>> = gaps
        .iter()
        .flat_map(|gap| gap.numerator.terms())
        .map(|(monomial, _)| {
            monomial.powers().iter().map(|(atom, _)| atom.clone()).filter(|atom| is(Symbol::Norm)(atom)).collect()
        })
        .collect();
    let mut parameters: Vec<Term> = Vec::new();
    for mut factors in products {
        factors.retain(|factor| !parameters.contains(factor));
        factors.sort_by_key(|factor| (is_vector_norm(factor), factor.depth()));
        factors.pop();
        parameters.extend(factors);
    }
    combine(prover, draft, &candidates, &[], &|atom| !parameters.contains(atom) && !atom.is_integer())
}
