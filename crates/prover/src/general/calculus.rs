//! Self-adjoint operators that need not be bounded, and their Borel functions.
//!
//! By the spectral theorem, such an operator multiplies the components of each vector by a number in its spectrum. So a
//! claim that is linear in inner products follows from the same for one component.

use kernel::formula::expansion::product;
use kernel::formula::{Op, Symbol, Term};
use kernel::number::{Binary, Signs, Unary};
use kernel::{Diagonalise, Goal, Inequality, Proof, Rule, library};

use super::asymptotics::existence::special_points;
use super::draft::Draft;
use super::lowering::Lowering;
use super::view::{letters, over};
use super::{Context, Prover, conditions, distinct, gram, instances, is, is_vector, parts, quantifiers, spectral};
use crate::samples::Samples;
use crate::symbolic::grouped;

type Method = fn(&mut Prover, &Goal) -> Option<Proof>;

fn is_self_adjoint(goal: &Goal, map: &Term) -> bool {
    goal.hypotheses().iter().any(|known| known.arguments_of(Symbol::SelfAdjoint).is_some_and(|args| args[0] == *map))
}

/// The matrix of a map that is written as one.
pub fn matrix(map: &Term) -> Option<Term> {
    let x = Term::fresh_of(map.sort().signature()?.0.first()?);
    let image = map.at(&x);
    (*image.op() == Op::Mul && image.args()[1] == x && !image.args()[0].contains(&x)).then(|| image.args()[0].clone())
}

/// The way to a claim, if it is one of these.
pub fn method(goal: &Goal) -> Option<Method> {
    let claim = goal.claim();
    let defined = claim.args().first().filter(|_| *claim.op() == Op::Defined);
    let is_given = |term: &Term| is(Symbol::Calculus)(term) && term.is_constant();
    Some(match defined {
        _ if is(Symbol::SelfAdjoint)(claim) => symmetric,
        Some(term) if is(Symbol::Calculus)(term) => bounded,
        Some(term) if is(Symbol::Apply)(term) && is_self_adjoint(goal, &term.args()[0]) => in_domain,
        _ if !matches!(claim.op(), Op::Holds | Op::And | Op::Or)
            && defined.is_none()
            && !parts([claim], is_given).is_empty() =>
        {
            evaluate
        }
        _ => return None,
    })
}

fn symmetric(prover: &mut Prover, goal: &Goal) -> Option<Proof> {
    let (mut draft, map) = (Draft::new(goal), &goal.claim().args()[0]);
    prover.fact(&mut draft, "symmetric_self_adjoint", &[map, &matrix(map)?])?;
    prover.by_expanding(draft)
}

fn indicator(condition: &Term, t: &Term) -> Term {
    condition.choose(&Term::one(), &Term::zero()).of(t)
}

/// The functions of the operator that are known to be the identity, and last the constant 1.
fn supports(goal: &Goal, map: &Term) -> Vec<Term> {
    let sides = goal.hypotheses().iter().filter_map(|known| known.arguments_of(Symbol::Same));
    let own = sides
        .filter(|sides| sides[1].as_spatial().is_some())
        .filter_map(|sides| sides[0].arguments_of(Symbol::Calculus));
    own.filter(|args| args[0] == *map)
        .map(|args| args[1].clone())
        .chain([Term::one().of(&Term::fresh(false))])
        .collect()
}

/// A guess at a bound on a formula, from the ends of the intervals in it and in `support`, and where it is stationary.
fn size(prover: &Prover, goal: &Goal, formula: &Term, support: &Term, t: &Term) -> Term {
    let tests = parts([formula, &support.at(t)], |part| part.as_comparison().is_some_and(|(left, ..)| left == t));
    let inside = formula.replace(&Vec::from_iter(tests.iter().map(|test| (test.clone(), Term::truth(true)))));
    let points = tests.iter().map(|test| test.args()[1].clone()).chain(special_points(prover, goal, &inside, t));
    let size = |point: Term| {
        let own = inside.substitute(t, &point).abs();
        crate::symbolic::simplified(goal, &own, prover.meter).unwrap_or(own)
    };
    Term::sum(distinct(points.map(size))) + 1
}

/// Uses a fact whose last hypothesis bounds a function of the spectral number. That is shown interval by interval.
fn with_bound(prover: &mut Prover, draft: &mut Draft, name: &str, values: &[&Term]) -> Option<()> {
    let (claim, given) = (
        library::FACTS.iter().find(|own| own.name == name)?.problem().claim(),
        Vec::from_iter(values.iter().copied().cloned()),
    );
    let options = claim.instance(Default::default(), &given).ok()?.1(claim.hypotheses.last()?).operands(&Op::Or);
    if let Some(all) = options.last().filter(|all| is(Symbol::All)(all) && !draft.knows(&options[0])) {
        prover.have_by(draft, all, |prover, goal| {
            let mut inner = Draft::new(goal);
            let t = quantifiers::open(prover, &mut inner)?;
            if *inner.goal.claim().op() == Op::Or {
                prover.apply(&mut inner, Rule::Disjunct(1))?;
            }
            prover.apply(&mut inner, Rule::Abstract)?;
            by_intervals(prover, inner, &t)
        })?;
    }
    prover.fact(draft, name, values)
}

fn bounded(prover: &mut Prover, goal: &Goal) -> Option<Proof> {
    let ([map, f], t, mut draft) = (goal.claim().args()[0].args(), Term::fresh(false), Draft::new(goal)) else {
        return None;
    };
    let is_projection = *f.at(&t).op() == Op::If;
    if !is_projection {
        add_spectra(prover, &mut draft, map);
    }
    let supports = supports(&draft.goal, map);
    supports.iter().skip(if is_projection { supports.len() - 1 } else { 0 }).find_map(|g| {
        let (mut draft, bound) =
            (draft.clone(), if is_projection { Term::one() } else { size(prover, goal, &f.at(&t), g, &t) });
        prover.within(2, |prover| with_bound(prover, &mut draft, "calculus_bounded", &[map, f, g, &bound]))?;
        prover.by_expanding(draft)
    })
}

/// A vector is in the domain as a spectral part of another, or as a combination of such.
fn in_domain(prover: &mut Prover, goal: &Goal) -> Option<Proof> {
    let ([map, y], t, mut draft) = (goal.claim().args()[0].args(), Term::fresh(false), Draft::new(goal)) else {
        return None;
    };
    if let Some(proof) = prover.by_expanding(draft.clone()) {
        return Some(proof);
    }
    if matches!(y.op(), Op::Element(..)) {
        instances::prepare(prover, &mut draft, 0);
    }
    let known = draft.goal.clone();
    let equations = known.hypotheses().iter().filter_map(|known| known.arguments_of(Symbol::Same));
    let equal = equations.filter(|sides| sides.contains(y)).flatten().chain([y]);
    let images = equal
        .filter(|own| *own.op() == Op::Mul)
        .filter_map(|own| Some((own.args()[0].arguments_of(Symbol::Calculus)?, &own.args()[1])));
    for (f, x) in Vec::from_iter(images.filter(|(args, _)| args[0] == *map).map(|(args, x)| (&args[1], x))) {
        for g in supports(goal, map) {
            let bound = size(prover, goal, &(&t * f.at(&t)), &g, &t) + size(prover, goal, &f.at(&t), &g, &t);
            let inverse = (Term::one() / f.at(&t))
                .derivative(&t)
                .and_then(|slope| crate::symbolic::simplified(goal, &(Term::one() / slope).abs(), prover.meter));
            let bound = inverse
                .filter(|own| !own.contains(&t) && *f.at(&t).op() != Op::If)
                .map_or(bound.clone(), |own| own * &bound + bound);
            if prover
                .within(2, |prover| with_bound(prover, &mut draft, "calculus_domain", &[map, f, &g, x, y, &bound]))
                .is_some()
            {
                return prover.go_on(draft);
            }
        }
    }
    let (u, v, s, t) = match (y.op(), y.args()) {
        (Op::Add | Op::Sub, [u, v]) => (u, v, Term::one(), Term::number(if *y.op() == Op::Add { 1 } else { -1 })),
        (Op::Mul, [s, u]) if s.is_number() => (u, u, s.clone(), Term::zero()),
        (Op::Neg, [u]) => (u, u, Term::number(-1), Term::zero()),
        _ => {
            instances::prepare(prover, &mut draft, 0);
            return prover.by_expanding(draft);
        }
    };
    prover.fact(&mut draft, "self_adjoint_linear", &[map, u, v, &s, &t])?;
    let with = &s * u + &t * v;
    if with != *y {
        prover.apply(&mut draft, Rule::Replace { term: y.clone(), with })?;
    }
    prover.by_expanding(draft)
}

/// The diagonal of a given matrix, if there is nothing else in it.
fn diagonal(prover: &Prover, matrix: &Term) -> Option<Vec<Term>> {
    let entries = Lowering::new(prover.meter).exactly().matrix(matrix).filter(|own| own.is_diagonal())?;
    Some((0..entries.rows).map(|at| entries.at(at, at).clone()).collect())
}

/// Writes out a function of a given diagonal matrix.
fn evaluate(prover: &mut Prover, goal: &Goal) -> Option<Proof> {
    let (term, mut draft) =
        (parts([goal.claim()], |term| is(Symbol::Calculus)(term) && term.is_constant()).pop()?, Draft::new(goal));
    let ([map, f], space) = (term.args(), term.sort().square()?) else { return None };
    let mut with = term.zero_like();
    for (value, at) in diagonal(prover, &matrix(map)?)?.iter().zip(1..) {
        let axis = Term::basis(space, &Term::number(at));
        prover.fact(&mut draft, "calculus_eigenvector", &[map, f, &axis, value])?;
        with = with + f.at(value) * (&axis * axis.transposed());
    }
    prover.apply_with(&mut draft, Rule::Replace { term, with }, |prover, goal| {
        let mut inner = Draft::new(goal);
        if *goal.claim().op() == Op::Holds {
            prover.apply(&mut inner, Rule::Unfold)?;
        }
        prover.expand(&mut inner, true)?;
        prover.go_on(inner)
    })?;
    prover.go_on(draft)
}

/// Adds where the spectrum of a bounded operator lies, as a projection that is the identity.
fn add_spectra(prover: &mut Prover, draft: &mut Draft, map: &Term) -> Option<()> {
    let (own, t) = (matrix(map)?, Term::fresh(false));
    let ends = match diagonal(prover, &own).filter(|_| own.is_constant()) {
        Some(values) => [Binary::Min, Binary::Max].map(|end| values.iter().cloned().reduce(|a, b| a.binary(end, &b))),
        None => spectral::ends(&mut prover.view(&draft.goal)?, &draft.goal, &own)?,
    };
    for (sign, end) in [1, -1].into_iter().zip(ends).filter_map(|(sign, end)| Some((sign, end?))) {
        let inside = indicator(&if sign > 0 { t.at_least(&end) } else { t.at_most(&end) }, &t);
        let context = Context { bounding: true, ..prover.search.context };
        prover.in_context(context, |prover| {
            prover.fact(draft, "form_spectrum", &[map, &inside, &sign.into(), &(end * sign)])
        });
    }
    Some(())
}

/// A bound on the product of two spectral projections whose intervals lie apart.
pub fn davis_kahan(prover: &mut Prover, mut draft: Draft) -> Option<Proof> {
    let (claim, t) = (draft.goal.claim().clone(), Term::fresh(false));
    let norms = parts([&claim], is(Symbol::Norm));
    let pair = norms
        .iter()
        .map(|norm| &norm.args()[0])
        .find(|own| *own.op() == Op::Mul && own.args().iter().all(is(Symbol::Calculus)))?;
    let ([first, f], [second, g]) = (pair.args()[0].args(), pair.args()[1].args()) else { return None };
    let end = |f: &Term, signs: Signs| {
        let tests =
            parts([&f.at(&t)], |part| part.as_comparison().is_some_and(|(left, own, _)| *left == t && own == signs));
        tests.first().map(|test| test.args()[1].clone())
    };
    [(1, Signs::NON_POSITIVE), (-1, Signs::NON_NEGATIVE)].into_iter().find_map(|(sign, signs)| {
        let (near, far) = (end(f, signs)? * sign, end(g, signs.flipped())? * sign);
        let gap = prover.view(&draft.goal)?.simplified(&(far - &near))?;
        prover.fact(
            &mut draft,
            "davis_kahan",
            &[first, second, &matrix(first)?, &matrix(second)?, f, g, &sign.into(), &near, &gap],
        )
    })?;
    prover.finish(draft)
}

/// Cases on the intervals that the spectral number lies in, and then the goal in numbers.
fn by_intervals(prover: &mut Prover, mut draft: Draft, t: &Term) -> Option<Proof> {
    let choices = parts(conditions(&draft.goal), |part| *part.op() == Op::If && part.args()[0].contains(t));
    let tests = distinct(choices.iter().flat_map(|choice| choice.args()[0].operands(&Op::And)));
    let mut view = prover.view(&draft.goal)?;
    let Some(test) = tests.into_iter().find(|test| !view.is_evident(test) && !view.is_evident(&test.not())) else {
        prover.apply(&mut draft, Rule::TakeBranches);
        let is_evident = prover.step(&draft.goal, &Rule::Evident).is_some();
        (is_evident || Samples::new(&draft.goal, prover.meter).ok().is_none_or(|samples| samples.failure.is_none()))
            .then_some(())?;
        if let Some((size, Signs::NON_POSITIVE, bound)) = draft.goal.claim().clone().as_comparison()
            && let (Op::Unary(Unary::Abs), [inner]) = (size.op(), size.args())
        {
            [inner.clone(), -inner]
                .iter()
                .try_for_each(|side| prover.have_in_earnest(&mut draft, &side.at_most(bound)))?;
        }
        return prover.finish(draft);
    };
    prover.apply_with(&mut draft, Rule::Cases(test), |prover, case| match case.claim().as_comparison() {
        Some(_) => by_intervals(prover, Draft::new(case), t),
        None => prover.prove_aside(case),
    })?;
    by_intervals(prover, draft, t)
}

fn by_components(prover: &mut Prover, mut draft: Draft) -> Option<Proof> {
    let goal = draft.goal.clone();
    let functions = parts(conditions(&goal), is(Symbol::Calculus));
    let is_image = |term: &Term| is(Symbol::Apply)(term) && is_self_adjoint(&goal, &term.args()[0]);
    let map = parts(conditions(&goal), |term| is(Symbol::Calculus)(term) || is_image(term)).first()?.args()[0].clone();
    add_spectra(prover, &mut draft, &map);
    let mut view = prover.view(&draft.goal)?;
    let (gap, signs) =
        view.gap(goal.claim()).filter(|(_, signs)| [Signs::NON_NEGATIVE, Signs::ZERO].contains(signs))?;
    let (mut sides, mut vectors) = (Vec::new(), Vec::new());
    for (key, weight) in grouped(&gap.numerator, is(Symbol::Dot)) {
        let word = letters(key.as_atom()?);
        let middle = 1 + word[1..].iter().take_while(|letter| is(Symbol::Transpose)(letter)).count();
        let left = Vec::from_iter(word[..middle].iter().rev().map(Term::transposed));
        vectors.extend(
            [&left[..], &word[middle..]].iter().flat_map(|side| (0..side.len()).filter_map(|at| product(&side[at..]))),
        );
        sides.push([over(weight, &gap).to_term(), product(&left)?, product(&word[middle..])?]);
    }
    let space = map.sort().signature()?.1;
    let equations = goal.hypotheses().iter().filter_map(|known| known.arguments_of(Symbol::Same)).flatten();
    let vectors =
        parts(vectors.iter().chain(equations).chain([goal.claim()]), |part| part.sort() == space && is_vector(part));
    let (own, mut applied, mut images) = (matrix(&map), Vec::new(), Vec::new());
    let all = distinct(functions.into_iter().chain(parts(draft.goal.hypotheses(), is(Symbol::Calculus))));
    let is_atom = |x: &Term| !matches!(x.op(), Op::Add | Op::Sub | Op::Neg | Op::Mul | Op::If) && *x != x.zero_like();
    for x in &vectors {
        match x.args() {
            [f, v] if (*f == map && is(Symbol::Apply)(x)) || Some(f) == own.as_ref() => applied.push(v.clone()),
            [f, v] if all.contains(f) && f.args()[0] == map => images.push([f.args()[1].clone(), v.clone()]),
            _ => {}
        }
    }
    let supports = supports(&draft.goal, &map);
    for x in vectors.iter().filter(|x| is_atom(x) && !is_image(x)) {
        images.extend(supports[..supports.len() - 1].iter().map(|g| [g.clone(), x.clone()]));
    }
    applied.retain(|v| prover.within(3, |prover| prover.have(&mut draft, &map.at(v).defined())).is_some());
    let context = Context { bounding: true, ..prover.search.context };
    for sign in [1, -1].into_iter().take(if signs.positive { 1 } else { 2 }) {
        let (variable, probe) = (prover.search.new_variable(false), prover.variable_like(&Term::fresh_of(space)));
        let parts = sides.iter().map(|[weight, u, v]| [weight * sign, u.clone(), v.clone()]).collect();
        let (operator, applied, images) = (map.clone(), distinct(applied.clone()), distinct(images.clone()));
        let rule =
            Rule::Diagonalise(Diagonalise { operator, variable: variable.clone(), probe, applied, images, parts });
        prover.in_context(context, |prover| {
            prover.apply_with(&mut draft, rule, |prover, goal| {
                if Inequality::of(goal.claim()).is_none() {
                    return prover.prove_aside(goal);
                }
                let mut inner = Draft::new(goal);
                prover.expand(&mut inner, false)?;
                prover.apply(&mut inner, Rule::Abstract)?;
                by_intervals(prover, inner, &variable)
            })
        })?;
    }
    prover.finish(draft)
}

pub fn applies(prover: &Prover, goal: &Goal) -> bool {
    let is_own = |term: &Term| is(Symbol::Calculus)(term) || is(Symbol::SelfAdjoint)(term);
    !prover.search.context.bounding && parts(conditions(goal), is_own).iter().any(|own| !own.is_constant())
}

pub fn prove(prover: &mut Prover, draft: Draft) -> Option<Proof> {
    // The components of a recurrence at an unknown index are known only by induction.
    let is_iterate = |term: &Term| matches!(term.op(), Op::Element(..)) && term.args()[0].is_variable();
    let is_early = !prover.search.context.inducting && !parts([draft.goal.claim()], is_iterate).is_empty();
    (applies(prover, &draft.goal) && !is_early).then_some(())?;
    gram::by_squares(prover, draft, by_components)
}
