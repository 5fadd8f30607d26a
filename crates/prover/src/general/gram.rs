//! Claims about inner products. The Gram matrix of any vectors is semidefinite, and so is their matrix under each
//! quadratic form that is assumed not to be negative.

use kernel::formula::algebra::Fraction;
use kernel::formula::expansion::product;
use kernel::formula::{Op, Sort, Symbol, Term};
use kernel::number::{Signs, Unary};
use kernel::{Goal, Inequality, Proof, Rule};

use super::combination::{Block, Candidate, combine};
use super::draft::Draft;
use super::field::atoms;
use super::view::{View, letters, over};
use super::{Prover, conditions, distinct, is, is_vector, norms, parts, spectral};
use crate::symbolic::{grouped, signed_parts};

const MAX_BASIS: usize = 12;

pub fn is_vector_norm(term: &Term) -> bool {
    term.arguments_of(Symbol::Norm).is_some_and(|args| is_vector(&args[0]))
}

fn is_root(atom: &Term) -> bool {
    is_vector_norm(atom) || (*atom.op() == Op::Unary(Unary::Abs) && atom.is_general())
}

/// A comparison as `smaller <= larger`, where the squares of the two have no norm of a vector as a factor.
pub fn sides(view: &mut View, condition: &Term) -> Option<([Term; 2], Signs)> {
    let (left, signs, right) = condition.as_comparison().filter(|(_, signs, _)| *signs != Signs::NON_ZERO)?;
    let (gap, own) = view.gap(condition)?;
    atoms(&gap).any(|atom| is_root(&atom)).then_some(())?;
    let is_product = |side: &Term, view: &mut View| {
        view.fraction(side)
            .is_some_and(|side| grouped(&side.numerator, |atom| is_root(atom) || is(Symbol::Dot)(atom)).len() <= 1)
    };
    let written = if signs.negative { [left.clone(), right.clone()] } else { [right.clone(), left.clone()] };
    let sides = match is_product(left, view) && is_product(right, view) {
        true => written,
        false => {
            let (positive, negative) = signed_parts(&gap.numerator);
            (gap.denominator.is_empty()
                && is_product(&positive.to_term(), view)
                && is_product(&negative.to_term(), view))
            .then(|| [negative.to_term(), positive.to_term()])?
        }
    };
    // As a product, so that the square is taken of each factor.
    let mut factored = |side: &Term| {
        let whole = view.fraction(side)?;
        let (key, rest) = grouped(&whole.numerator, is_root).pop_first().unwrap_or_default();
        Some(over(rest, &whole).to_term() * key.to_term(&1.into()))
    };
    Some(([factored(&sides[0])?, factored(&sides[1])?], own))
}

/// The square of an inequality between norms.
pub fn squared(view: &mut View, known: &Candidate) -> Option<Candidate> {
    let ([smaller, larger], signs) = sides(view, &known.condition)?;
    let name = match signs {
        Signs::ZERO => "squares_equal",
        _ if !view.is_evident(&smaller.has_sign(Signs::NON_NEGATIVE)) => return None,
        Signs::POSITIVE => "squares_strict",
        _ => "squares",
    };
    Some(Candidate::fact(name, &[&smaller, &larger])?.after(known))
}

/// Proves a comparison of norms by proving that of their squares.
pub fn by_squares(prover: &mut Prover, mut draft: Draft, how: super::Strategy) -> Option<Proof> {
    let Some(([smaller, larger], signs)) = sides(&mut prover.view(&draft.goal)?, draft.goal.claim()) else {
        return how(prover, draft);
    };
    (signs != Signs::ZERO).then_some(())?;
    prover.have(&mut draft, &larger.has_sign(Signs::NON_NEGATIVE))?;
    prover.have_by(&mut draft, &smaller.powi(2).compare(signs.flipped(), &larger.powi(2)), |prover, goal| {
        how(prover, Draft::new(goal))
    })?;
    prover.fact(&mut draft, if signs.zero { "roots" } else { "roots_strict" }, &[&smaller, &larger])?;
    prover.finish(draft)
}

/// A hypothesis about all vectors of a space, with its body at a fresh one.
pub fn over_vectors(goal: &Goal) -> impl Iterator<Item = (&Term, Term, Term)> {
    goal.hypotheses().iter().filter(|known| is(Symbol::All)(known)).filter_map(|all| {
        let point = all.fresh_instance().filter(is_vector)?;
        // One about the points of a set is instantiated at those.
        let (_, body) = all.instance_at(&point).filter(|(range, _)| !is(Symbol::Apply)(range))?;
        Some((all, point, body))
    })
}

pub fn for_all(point: &Term, body: &Term) -> Term {
    Term::every(&Term::truth(true).of(point), &body.of(point))
}

fn is_quadratic(view: &mut View, point: &Term, gap: &Term) -> bool {
    let is_norm_free = view
        .fraction(gap)
        .is_some_and(|gap| !gap.is_zero() && atoms(&gap).all(|atom| !atom.contains(point) || is(Symbol::Dot)(&atom)));
    is_norm_free
        && view
            .fraction(&(gap.substitute(point, &(Term::number(2) * point)) - gap * 4))
            .is_some_and(|rest| rest.is_zero())
}

/// Whether the claim is about one vector `v`, and has no inner products but `dot(v, v)` and `dot(v, M*v)`.
fn is_only_in_forms(view: &mut View, goal: &Goal) -> bool {
    let words: Vec<Vec<Term>> = inner_products(view, &[goal.claim()]).iter().map(letters).collect();
    let is_form =
        |word: &Vec<Term>| word.len() <= 3 && word.last() == Some(&word[0].transposed()) && word[0] == words[0][0];
    !words.is_empty() && words.iter().all(is_form) && parts([goal.claim()], is(Symbol::Inverse)).is_empty()
}

/// The quadratic forms that are not negative: by hypothesis, by an operator's norm, or by its spectrum.
pub fn forms(view: &mut View, goal: &Goal) -> Vec<Candidate> {
    let (mut found, has_vectors) = (Vec::new(), !parts([goal.claim()], is_vector).is_empty());
    for (all, point, body) in over_vectors(goal)
        .filter(|(all, point, _)| all.instance_at(point).is_some_and(|(range, _)| range == Term::truth(true)))
    {
        let square = squared(view, &Candidate::known(&body)).map(|square| square.condition);
        let Some(Inequality { gap, signs }) = Inequality::of(square.as_ref().unwrap_or(&body)) else { continue };
        match signs {
            _ if !is_quadratic(view, &point, &gap) => {}
            Signs::NON_NEGATIVE if square.is_none() => found.push(Candidate::known(all)),
            Signs::NON_NEGATIVE => found.push(Candidate::known(&for_all(&point, &gap.has_sign(signs)))),
            Signs::ZERO => found.extend(
                [gap.clone(), -gap].map(|gap| Candidate::known(&for_all(&point, &gap.has_sign(Signs::NON_NEGATIVE)))),
            ),
            _ => {}
        }
    }
    let is_linear = is_only_in_forms(view, goal);
    for (matrix, bound) in norms::operators(view, goal) {
        // A claim that is linear in the matrix needs no square of it.
        // Nor does one in which a symmetric matrix is never applied twice.
        let is_symmetric = matrix.sort().square().is_some()
            && view.form(&(matrix.transposed() - &matrix)).is_some_and(|form| form.is_empty());
        let products = if is_symmetric { inner_products(view, &Vec::from_iter(conditions(goal))) } else { Vec::new() };
        let is_once = !products.is_empty()
            && products.iter().all(|product| letters(product).len() <= 3)
            && parts(conditions(goal), is(Symbol::Inverse)).is_empty();
        if (is_linear || is_once) && matrix.sort().square().is_some() {
            found.extend(
                [matrix.clone(), -&matrix]
                    .iter()
                    .filter_map(|signed| Candidate::fact("form_by_norm", &[signed, &bound])),
            );
            continue;
        }
        found.extend(Candidate::fact("norm_bound", &[&matrix, &bound]));
        if !is_symmetric {
            let transposed = Candidate::fact("norm_transpose", &[&matrix]);
            found.extend(
                Candidate::fact("norm_bound", &[&matrix.transposed(), &bound])
                    .zip(transposed)
                    .map(|(bound, first)| bound.after(&first)),
            );
        }
    }
    for trace in parts(&Vec::from_iter(view.term(goal.claim())), is(Symbol::Trace)).iter().filter(|_| has_vectors) {
        let word = letters(&trace.args()[0]);
        let rotations = (0..word.len()).filter_map(|at| product(&[&word[at..], &word[..at]].concat()));
        for matrix in
            rotations.filter(|matrix| view.form(&(matrix.transposed() - matrix)).is_some_and(|rest| rest.is_empty()))
        {
            let size = matrix.sort().square().map(|space| super::dimension(goal, space));
            found.extend(size.and_then(|size| Candidate::fact("trace_dominates", &[&size, &matrix])));
        }
    }
    if !is_linear {
        found.extend(spectral::products(view, goal));
    }
    found
}

/// The vectors whose inner products give these, with at most `length` matrices in each.
fn basis(view: &mut View, products: &[Term], extra: usize) -> Vec<(Term, usize)> {
    let weight =
        |word: &[Term]| word.iter().filter(|letter| !is_vector(letter) && !is(Symbol::Inverse)(letter)).count();
    let words: Vec<Vec<Term>> = products.iter().map(letters).collect();
    let longest = words.iter().map(|word| weight(&word[1..]).div_ceil(2)).max().unwrap_or(0) + extra;
    let mut found = Vec::new();
    for word in words.iter().flat_map(|word| [word.clone(), word.iter().rev().map(Term::transposed).collect()]) {
        for suffix in (1..word.len()).rev().map(|start| &word[start..]).filter(|suffix| weight(suffix) <= longest) {
            let form = product(suffix).and_then(|vector| view.form(&vector)).unwrap_or_default();
            found.extend(form.keys().filter_map(|word| Some((product(word)?, weight(word)))));
            // With `inv(transpose(B)*B + ...)*v` comes its image under `B`.
            let inverted = suffix[0].arguments_of(Symbol::Inverse).and_then(|matrix| view.form(&matrix[0]));
            for inner in inverted.unwrap_or_default().keys() {
                if let [left, right] = &inner[..]
                    && *left == right.transposed()
                    && !is_vector(left)
                {
                    found.extend(product(&[&inner[1..], suffix].concat()).map(|image| (image, weight(suffix))));
                }
            }
        }
    }
    distinct(found)
}

fn inner_products(view: &mut View, conditions: &[&Term]) -> Vec<Term> {
    let gaps: Vec<Term> = conditions.iter().filter_map(|condition| view.term(condition)).collect();
    let lengths =
        parts(&gaps, is_vector_norm).into_iter().filter_map(|norm| view.term(&norm.args()[0].dot(&norm.args()[0])));
    parts(&[gaps.clone(), lengths.collect()].concat(), is(Symbol::Dot))
}

/// The comparisons among the hypotheses, their squares, and the instances of the other hypotheses about all vectors.
fn candidates(view: &mut View, goal: &Goal) -> Vec<Candidate> {
    let known: Vec<Candidate> = goal
        .hypotheses()
        .iter()
        .chain(goal.background())
        .filter(|known| known.is_general() && known.as_comparison().is_some())
        .map(Candidate::known)
        .collect();
    let square = |known: &Candidate, view: &mut View| {
        let positive = known
            .condition
            .as_comparison()
            .filter(|(norm, signs, zero)| is_vector_norm(norm) && *signs == Signs::NON_ZERO && zero.is_zero());
        let stronger = positive.map(|(norm, ..)| Candidate {
            condition: norm.has_sign(Signs::POSITIVE),
            rules: vec![Rule::Have(norm.has_sign(Signs::POSITIVE))],
        });
        squared(view, stronger.as_ref().unwrap_or(known))
    };
    known.iter().map(|known| square(known, view).unwrap_or_else(|| known.clone())).collect()
}

/// Instantiates at the given vectors the hypotheses about all vectors that are no quadratic forms.
fn instantiate_others(
    prover: &mut Prover,
    draft: &mut Draft,
    view: &mut View,
    vectors: &[Term],
    with_forms: bool,
) -> Option<()> {
    const MAX_NESTING: usize = 2;
    let mut done = Vec::new();
    for _ in 0..MAX_NESTING {
        for (all, point, body) in over_vectors(&draft.goal.clone())
            .filter(|(all, ..)| !done.contains(*all))
            .map(|(all, point, body)| (all.clone(), point, body))
            .collect::<Vec<_>>()
        {
            done.push(all.clone());
            // A function of a class is read only at the points that `matching` chooses.
            if super::classes::functions(&draft.goal).iter().any(|f| body.contains(f) && !with_forms) {
                continue;
            }
            let square = squared(view, &Candidate::known(&body)).map_or(body.clone(), |square| square.condition);
            if !with_forms
                && Inequality::of(&square).is_some_and(|claim| is_quadratic(view, &point, &claim.gap))
                && all.instance_at(&point)?.0 == Term::truth(true)
            {
                continue;
            }
            // A map that the goal reads already is not read at further points.
            let calls = parts([&body], |part| is(Symbol::Apply)(part) && is_vector(part) && part.args()[1] == point);
            let read = parts([draft.goal.claim()], is(Symbol::Apply));
            let is_read = calls.iter().any(|call| read.iter().any(|own| own.args()[0] == call.args()[0]));
            // A form that is linear in the vector says most at its own coefficients.
            let own = inner_products(view, &[&body]);
            let own =
                basis(view, &own, 1).into_iter().map(|(vector, _)| vector).filter(|vector| !vector.contains(&point));
            for value in distinct(vectors.iter().cloned().chain(own))
                .into_iter()
                .filter(|vector| vector.sort() == point.sort())
                .filter(|vector| !is_read || calls.iter().any(|call| read.contains(&call.substitute(&point, vector))))
                .take(MAX_BASIS)
            {
                let condition = draft.position(&all)?;
                prover.offer(draft, Rule::Instantiate { condition, value });
            }
        }
    }
    Some(())
}

/// What ties the norms that are left to the inner products.
fn links(norms: &[Term]) -> Vec<Candidate> {
    let vectors: Vec<&Term> = norms.iter().map(|norm| &norm.args()[0]).collect();
    let pairs = vectors
        .iter()
        .enumerate()
        .flat_map(|(index, x)| vectors[..index].iter().map(move |y| (*x, *y)))
        .filter(|(x, y)| x.sort() == y.sort());
    let products = pairs.flat_map(|(x, y)| [y.clone(), -y].map(|y| Candidate::fact("cauchy_schwarz", &[x, &y])));
    vectors.iter().map(|x| Candidate::fact("norm_square", &[x])).chain(products).flatten().collect()
}

pub fn prove(prover: &mut Prover, draft: Draft) -> Option<Proof> {
    let mut view = prover.view(&draft.goal)?;
    // The sums in a claim may have been written as inner products.
    let is_of_sums = prover.search.context.summing.is_some() && !prover.search.context.aside;
    let relevant: Vec<&Term> = if draft.goal.claim().is_general() && !is_of_sums {
        vec![draft.goal.claim()]
    } else {
        conditions(&draft.goal).collect()
    };
    if inner_products(&mut view, &relevant)
        .iter()
        .all(|product| letters(product).len() == 2 && product.args().iter().any(|side| side.as_spatial().is_some()))
    {
        return None;
    }
    // An absolute value that is bounded above is two linear claims.
    let (gap, _) = view.gap(draft.goal.claim())?;
    if atoms(&gap).any(|atom| is_root(&atom) && !is_vector_norm(&atom)) {
        return None;
    }
    let squared = sides(&mut view, draft.goal.claim())
        .and_then(|_| prover.within(2, |prover| by_squares(prover, draft.clone(), linear)));
    squared.or_else(|| linear(prover, draft))
}

fn linear(prover: &mut Prover, draft: Draft) -> Option<Proof> {
    with_candidates(prover, draft, &[])
}

/// A combination of squares, hypotheses and some further inequalities.
pub fn with_candidates(prover: &mut Prover, mut draft: Draft, further: &[Candidate]) -> Option<Proof> {
    let mut view = prover.view(&draft.goal)?;
    let ground = |view: &mut View, goal: &Goal| {
        let known = [candidates(view, goal), further.to_vec()].concat();
        let products = inner_products(
            view,
            &Vec::from_iter([goal.claim()].into_iter().chain(known.iter().map(|known| &known.condition))),
        );
        (known, products)
    };
    let products = ground(&mut view, &draft.goal).1;
    let vectors: Vec<Term> = basis(&mut view, &products, 0).into_iter().map(|(vector, _)| vector).collect();
    instantiate_others(prover, &mut draft, &mut view, &vectors, false)?;
    super::equations::orient(prover, &mut draft);
    let mut view = prover.view(&draft.goal)?;
    let (mut known, products) = ground(&mut view, &draft.goal);
    let gaps: Vec<Fraction> = [draft.goal.claim()]
        .into_iter()
        .chain(known.iter().map(|known| &known.condition))
        .filter_map(|condition| Some(view.gap(condition)?.0))
        .collect();
    let lengths = parts(&Vec::from_iter(gaps.iter().flat_map(atoms)), is_vector_norm);
    // The lengths are sampled freely, which is right only for independent vectors.
    (lengths.len() <= basis(&mut view, &products, 0).len()).then_some(())?;
    known.extend(links(&lengths));

    let forms = forms(&mut view, &draft.goal);
    (0..=usize::from(!forms.is_empty())).find_map(|extra| {
        let vectors = basis(&mut view, &products, extra);
        let longest = vectors.iter().map(|(_, length)| *length).max().or(further.first().map(|_| 0))?;
        let mut blocks = Vec::new();
        let mut all: Vec<Term> = vectors.iter().map(|(vector, _)| vector.clone()).collect();
        for form in &forms {
            let sort = form.condition.fresh_instance()?.sort().clone();
            let is_short = |length: usize| length < longest.max(1) + extra;
            let own: Vec<Term> = vectors
                .iter()
                .filter(|(vector, length)| *vector.sort() == sort && is_short(*length))
                .map(|(vector, _)| vector.clone())
                .collect();
            for vector in &own {
                let products = inner_products(&mut view, &[&form.condition.instance_at(vector)?.1]);
                all.extend(basis(&mut view, &products, 0).into_iter().map(|(vector, _)| vector));
            }
            blocks.extend((!own.is_empty()).then(|| Block { form: Some(form.clone()), basis: own }));
        }
        let all = distinct(all);
        let in_space = |sort: &Sort| Block {
            form: None,
            basis: all.iter().filter(|vector| vector.sort() == sort).cloned().collect(),
        };
        let blocks: Vec<Block> = distinct(all.iter().map(Term::sort)).into_iter().map(in_space).chain(blocks).collect();
        (all.len() <= if forms.is_empty() { 2 * MAX_BASIS } else { MAX_BASIS }).then_some(())?;
        prover.within(if extra == 0 && !forms.is_empty() { 2 } else { 1 }, |prover| {
            combine(prover, draft.clone(), &known, &blocks, &|atom| {
                !is(Symbol::Norm)(atom) && !is(Symbol::Trace)(atom) && !atom.is_integer()
            })
        })
    })
}

/// A claim about the lengths of a few vectors, from the triangle inequalities between them.
pub fn in_lengths(prover: &mut Prover, mut draft: Draft) -> Option<Proof> {
    let mut view = prover.view(&draft.goal)?;
    let claim = view.term(draft.goal.claim())?;
    let (lengths, triangles) = (parts([&claim], is_vector_norm), norms::own_triangles(&mut view, &draft.goal));
    (2..=4).contains(&lengths.len()).then_some(())?;
    let mut facts = if triangles.is_empty() { links(&lengths) } else { triangles };
    if !parts([&claim], is(Symbol::Dot)).is_empty() {
        facts.extend(lengths.iter().filter_map(|length| Candidate::fact("norm_square", &[&length.args()[0]])));
    }
    facts.iter().try_for_each(|fact| fact.add(prover, &mut draft))?;
    prover.finish(draft)
}

/// Gives the inner products names, with the commonest facts about them, and leaves the rest to the search in numbers.
pub fn in_numbers(prover: &mut Prover, mut draft: Draft) -> Option<Proof> {
    const MAX_VECTORS: usize = 4;
    let mut view = prover.view(&draft.goal)?;
    let own = inner_products(&mut view, &[draft.goal.claim()]);
    let products =
        if own.is_empty() { inner_products(&mut view, &Vec::from_iter(conditions(&draft.goal))) } else { own };
    products.iter().any(|product| product.args().iter().all(|side| side.as_spatial().is_none())).then_some(())?;
    let vectors = distinct(
        basis(&mut view, &products, 0).into_iter().filter(|(_, length)| *length == 0).map(|(vector, _)| vector),
    );
    let vectors: Vec<Term> = vectors.into_iter().filter(|vector| vector.as_spatial().is_none()).collect();
    (1..=MAX_VECTORS).contains(&vectors.len()).then_some(())?;
    let written: Vec<Term> = conditions(&draft.goal).filter_map(|condition| view.term(condition)).collect();
    let normed = parts(&written, is_vector_norm);
    // A spectrum's chords say more than its ends.
    let has_chords = spectral::chords(prover, &mut draft, &products).is_some();
    if !has_chords {
        instantiate_others(prover, &mut draft, &mut view, &vectors, true)?;
    }
    for norm in &normed {
        prover.offer_fact(&mut draft, "norm_square", &[&norm.args()[0]]);
    }
    let vectors = if normed.len() >= 2 { normed.iter().map(|norm| norm.args()[0].clone()).collect() } else { vectors };
    for (index, x) in vectors.iter().enumerate().take(MAX_VECTORS).filter(|_| !has_chords) {
        for y in vectors[..index].iter().filter(|y| y.sort() == x.sort()) {
            prover.offer_fact(&mut draft, "cauchy_schwarz_squared", &[x, y]);
        }
    }
    // The same inequality holds for each semidefinite form.
    for (_, point, body) in over_vectors(&draft.goal.clone()) {
        let Some((matrix, _)) = norms::lower_form(&mut view, &point, &body) else { continue };
        let images = basis(&mut view, &products, 0).into_iter().filter(|(_, length)| *length == 0);
        let own = Vec::from_iter(images.map(|(x, _)| x).filter(|x| x.sort() == point.sort()).take(MAX_VECTORS));
        for (x, y) in own.iter().enumerate().flat_map(|(index, x)| own[..index].iter().map(move |y| (x, y))) {
            let is_used = |view: &mut View, x: &Term, y: &Term| {
                inner_products(view, &[&x.dot(&(&matrix * y))]).iter().all(|product| products.contains(product))
            };
            if [(x, x), (x, y), (y, y)].into_iter().all(|(x, y)| is_used(&mut view, x, y)) {
                prover.offer_fact(&mut draft, "form_cauchy_schwarz", &[&matrix, x, y]);
            }
        }
    }
    prover.within(3, |prover| super::combination::linear(prover, draft.clone())).or_else(|| prover.finish(draft))
}
