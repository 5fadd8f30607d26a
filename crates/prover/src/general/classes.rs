//! Claims about all functions of a class. The inequalities that define the class, at each pair of the points that occur,
//! leave a claim about inner products.

use kernel::formula::{Op, Symbol, Term};
use kernel::number::Signs;
use kernel::{Goal, Inequality, Proof, Rule};

use super::combination::Candidate;
use super::draft::Draft;
use super::functions::{assumed, choose_subgradient, constant, is_differentiable, is_formula, members, slope};
use super::view::View;
use super::{Context, Prover, distinct, gram, is, parts};

/// With more points, the weights are found in floating point, by `estimation`.
const MAX_POINTS: usize = 6;

/// How much of a class is used.
#[derive(Clone, Copy, PartialEq)]
pub enum Strength {
    /// What needs no value of a function.
    Gradients,
    /// Each property by itself.
    Separate,
    /// The interpolation inequality of the combined class (Taylor, Hendrickx and Glineur).
    Combined,
}

/// The declared functions and maps that have a property.
pub fn functions(goal: &Goal) -> Vec<Term> {
    let properties = goal.hypotheses().iter().filter_map(Term::as_property);
    let args = properties.filter(|(name, _)| !["convex_set", "subspace"].contains(name)).flat_map(|(_, args)| args);
    let is_function = |arg: &&Term| arg.sort().signature().is_some_and(|(_, value)| value.spaces().is_some());
    distinct(args.filter(is_function).filter(|f| !is_formula(f)).cloned())
}

fn is_call(term: &Term, f: &Term) -> bool {
    (is(Symbol::Apply)(term) || is(Symbol::Gradient)(term)) && term.args()[0] == *f
}

/// The points at which the goal reads a function, each after those that it is made from.
pub fn written_points(goal: &Goal, f: &Term) -> Vec<Term> {
    let read = parts(super::conditions(goal), |term| is_call(term, f)).into_iter().map(|call| call.args()[1].clone());
    let minimisers = assumed(goal, "minimizes").filter(|args| args[1] == *f).map(|args| args[0].clone());
    let supported = assumed(goal, "subgradient").filter(|args| args[1] == *f).map(|args| args[2].clone());
    let mut found = distinct(read.chain(minimisers).chain(supported));
    found.sort_by_key(Term::depth);
    found
}

/// The same, without those that multiply out to an earlier one.
fn points(view: &mut View, goal: &Goal, f: &Term) -> Vec<Term> {
    let (mut seen, mut found) = (Vec::new(), written_points(goal, f));
    // A subgradient is known under only one of the ways of writing its point.
    found.sort_by_key(|x| subgradients(goal, f, x).next().is_none());
    found.retain(|point| {
        let plain = if point.is_number() { view.simplified(point) } else { view.term(point) };
        plain.filter(|plain| !seen.contains(plain)).map(|plain| seen.push(plain)).is_some()
    });
    found
}

/// The inequalities of a function's class from the point `x` to the point `y`. Those that are symmetric in the two are
/// given only if `is_first`.
pub fn between(goal: &Goal, f: &Term, [x, y]: [&Term; 2], strength: Strength, is_first: bool) -> Vec<Candidate> {
    let [mu, smooth, lipschitz, monotone, cocoercive] =
        ["strongly_convex", "smooth", "lipschitz", "strongly_monotone", "cocoercive"]
            .map(|name| constant(goal, name, f));
    let mut found = Vec::new();
    let mut add = |name: &str, constants: &[Option<&Term>]| {
        let constants = constants.iter().copied().collect::<Option<Vec<_>>>()?;
        found.push(Candidate::fact(name, &[&[f], &constants[..], &[x, y]].concat())?);
        Some(())
    };
    let has_gradient = |point: &Term| {
        is_differentiable(goal, f)
            || (mu.is_some() && super::conditions(goal).any(|known| known.contains(&f.gradient(point))))
    };
    if is_first {
        add("monotone_at", &[monotone]);
        add("cocoercive_at", &[cocoercive]);
        add("lipschitz_squared", &[lipschitz.filter(|_| mu.is_none())]);
    }
    match strength {
        Strength::Gradients if is_first && has_gradient(x) && has_gradient(y) => {
            // Monotonicity follows from the sector, but only with weights that divide by `L - mu`.
            add("gradient_monotone", &[mu]);
            add("gradient_sector", &[mu, smooth]).or_else(|| add("smooth_squared", &[smooth]))
        }
        Strength::Gradients => None,
        Strength::Combined if smooth.is_some() => {
            add("interpolation", &[mu, smooth]).or_else(|| add("smooth_interpolation", &[smooth]))
        }
        _ => {
            add("descent", &[smooth]);
            add("tangent_below", &[mu.filter(|_| has_gradient(x))]).or_else(|| add("ascent", &[smooth]))
        }
    };
    found
}

/// The subgradients that are assumed at a point.
fn subgradients<'g>(goal: &'g Goal, f: &'g Term, x: &'g Term) -> impl Iterator<Item = &'g Term> {
    assumed(goal, "subgradient").filter(move |args| args[1] == *f && args[2] == *x).map(|args| &args[0])
}

/// What the subgradients at `x` say of the value at `y`.
pub fn supports(goal: &Goal, f: &Term, [x, y]: [&Term; 2]) -> Vec<Candidate> {
    let support = |g| match constant(goal, "strongly_convex", f).filter(|mu| !mu.is_zero()) {
        Some(mu) => Candidate::fact("strong_subgradient", &[f, mu, g, x, y]),
        None => Candidate::fact("subgradient_at", &[f, g, x, y]),
    };
    subgradients(goal, f, x).filter_map(support).collect()
}

/// The subgradients of a Lipschitz function are bounded.
pub fn slopes(goal: &Goal, f: &Term, x: &Term) -> Vec<Candidate> {
    let bounded = |g| Candidate::fact("subgradient_bounded", &[f, constant(goal, "lipschitz", f)?, g, x]);
    subgradients(goal, f, x).filter_map(bounded).collect()
}

/// What is known at any one point.
pub fn at_point(goal: &Goal, f: &Term, x: &Term, strength: Strength) -> Vec<Candidate> {
    let (mu, mut found) = (constant(goal, "strongly_convex", f), Vec::new());
    if let Some(bound) = constant(goal, "lipschitz", f).filter(|_| is_differentiable(goal, f)) {
        found.push(Candidate::fact("gradient_bounded", &[f, bound, x]));
    }
    let minimisers = assumed(goal, "minimizes").filter(|args| args[1] == *f && args[0] != *x);
    for least in minimisers.map(|args| &args[0]).filter(|_| strength != Strength::Gradients) {
        found.push(match (mu, constant(goal, "smooth", f)) {
            (None, Some(size)) => Candidate::fact("smooth_minimum", &[f, size, &f.at(least), x]).map(|own| {
                let index = goal.hypotheses().iter().position(|known| {
                    known.as_property().is_some_and(|(name, args)| name == "minimizes" && args[1] == *f)
                });
                Candidate { rules: index.map(Rule::Definition).into_iter().chain(own.rules).collect(), ..own }
            }),
            (Some(mu), _) if !mu.is_zero() && !is_differentiable(goal, f) => {
                let zero = Candidate::fact("minimum_subgradient", &[f, least]);
                zero.and_then(|zero| {
                    Some(
                        Candidate::fact("strong_subgradient", &[f, mu, &zero.condition.args()[0], least, x])?
                            .after(&zero),
                    )
                })
            }
            _ => Candidate::fact("minimum_at", &[f, least, x]),
        });
    }
    found.into_iter().flatten().collect()
}

/// The definition of convexity, wherever one point lies between two others.
fn chords(view: &mut View, f: &Term, mu: &Term, points: &[Term]) -> Vec<Candidate> {
    let pairs = points.iter().enumerate().flat_map(|(at, x)| points[..at].iter().map(move |y| (x, y)));
    let triples = pairs.flat_map(|(x, y)| points.iter().filter(move |z| *z != x && *z != y).map(move |z| [x, y, z]));
    let chord = |[x, y, z]: [&Term; 3]| {
        let share = super::functions::share(view, [x, y], z)?;
        let is_outside = [share.has_sign(Signs::NON_POSITIVE), share.at_least(&Term::one())];
        (!is_outside.iter().any(|side| view.is_evident(side)) && !share.is_general()).then_some(())?;
        Candidate::fact("convex_at", &[f, mu, x, y, &share])
    };
    triples.filter_map(chord).collect()
}

/// A hypothesis `all(m <= f(v) - dot(u, v), v in R^d)`, as for a conjugate, says most at a gradient step from a point.
fn tilted(view: &mut View, goal: &Goal, f: &Term, points: &[Term]) -> Vec<Candidate> {
    let bound = |(_, v, body): (&Term, Term, Term)| {
        let gap = Inequality::of(&body).filter(|known| known.signs == Signs::NON_NEGATIVE)?.gap;
        let rest = view.simplified(&(f.at(&v) - gap)).filter(|rest| !rest.contains(&f.at(&v)))?;
        let u = slope(view, &rest.of(&v).gradient(&v), &Term::fresh_of(v.sort())).filter(|u| !u.contains(&v))?;
        Some((rest.substitute(&v, &v.zero_like()), u))
    };
    let Some(size) = constant(goal, "smooth", f) else { return Vec::new() };
    let own = gram::over_vectors(goal)
        .filter(|(_, v, body)| points.first().is_some_and(|x| x.sort() == v.sort()) && body.contains(&f.at(v)));
    let at_points = |(m, u): (Term, Term)| {
        points.iter().filter_map(move |x| Candidate::fact("tilted_minimum", &[f, size, &m, &u, x]))
    };
    own.filter_map(bound).flat_map(at_points).collect()
}

/// The angle at each projection is obtuse.
pub fn angles(goal: &Goal) -> Vec<Candidate> {
    let projections =
        parts(super::conditions(goal), |term| is(Symbol::Projection)(term) && !is_formula(&term.args()[0]));
    let angle = |projection: &Term| {
        let (set, x) = (&projection.args()[0], &projection.args()[1]);
        if super::subspaces::is_subspace(goal.hypotheses(), set) {
            return members(goal, set).iter().filter_map(|y| Candidate::fact("subspace_angle", &[set, x, y])).collect();
        }
        let others = members(goal, set).into_iter().filter(|y| y != projection);
        Vec::from_iter(others.filter_map(|y| Candidate::fact("projection_at", &[set, x, &y])))
    };
    projections.iter().flat_map(angle).collect()
}

fn candidates(view: &mut View, goal: &Goal, strength: Strength) -> Option<Vec<Candidate>> {
    let mut found = angles(goal);
    for f in &functions(goal) {
        let points = Some(points(view, goal, f)).filter(|points| points.len() <= MAX_POINTS)?;
        for (i, x) in points.iter().enumerate() {
            found.extend(at_point(goal, f, x, strength).into_iter().chain(slopes(goal, f, x)));
            for (j, y) in points.iter().enumerate().filter(|(j, _)| *j != i) {
                found.extend(between(goal, f, [x, y], strength, i < j).into_iter().chain(supports(goal, f, [x, y])));
            }
        }
        if strength == Strength::Separate {
            found.extend(tilted(view, goal, f, &points));
        }
        if let Some(mu) = constant(goal, "strongly_convex", f).filter(|_| strength == Strength::Separate) {
            found.extend(chords(view, f, mu, &points));
        }
    }
    Some(found)
}

/// A claim that is linear in the values of functions, or else one about inner products.
fn from_candidates(prover: &mut Prover, draft: Draft, strength: Strength) -> Option<Proof> {
    let mut view = prover.view(&draft.goal)?;
    let found = candidates(&mut view, &draft.goal, strength).filter(|found| !found.is_empty())?;
    gram::with_candidates(prover, draft, &found)
}

/// The interpolation inequality divides by `L - mu`, so the quadratics, where that is 0, are a case of their own.
fn combined(prover: &mut Prover, draft: Draft) -> Option<Proof> {
    let functions = functions(&draft.goal);
    apart_from_quadratics(prover, draft, &functions)
}

fn apart_from_quadratics(prover: &mut Prover, mut draft: Draft, functions: &[Term]) -> Option<Proof> {
    for (at, f) in functions.iter().enumerate() {
        let ends = constant(&draft.goal, "strongly_convex", f).zip(constant(&draft.goal, "smooth", f));
        let Some(is_quadratic) = ends.map(|(mu, size)| mu.at_least(size)) else { continue };
        if !prover.view(&draft.goal)?.is_evident(&is_quadratic.not()) {
            let context = Context { cases: prover.search.context.cases + 1, ..prover.search.context };
            (!draft.knows(&is_quadratic)).then_some(())?;
            let rest = Draft::new(&draft.goal.assuming(&[is_quadratic.not()], draft.goal.claim()));
            let rest = apart_from_quadratics(prover, rest, &functions[at + 1..])?;
            prover.in_context(context, |prover| prover.apply(&mut draft, Rule::Cases(is_quadratic)))?;
            return Some(draft.then(rest));
        }
    }
    gram::by_squares(prover, draft.clone(), |prover, draft| from_candidates(prover, draft, Strength::Combined))
}

/// The bound on the difference of two values is linear in their distance.
fn by_distances(prover: &mut Prover, draft: Draft) -> Option<Proof> {
    in_numbers(prover, draft, &[])
}

/// A claim that is not linear in the values, or mixes them with lengths, from all that is known of a few points.
fn by_everything(prover: &mut Prover, draft: Draft) -> Option<Proof> {
    const FEW: usize = 6;
    let found = candidates(&mut prover.view(&draft.goal)?, &draft.goal, Strength::Separate)?;
    (1..=FEW).contains(&found.len()).then(|| in_numbers(prover, draft, &found))?
}

fn in_numbers(prover: &mut Prover, mut draft: Draft, candidates: &[Candidate]) -> Option<Proof> {
    let (goal, mut view) = (draft.goal.clone(), prover.view(&draft.goal)?);
    let before = draft.proof.len();
    candidates.iter().for_each(|candidate| _ = prover.speculatively(|prover| candidate.add(prover, &mut draft)));
    for f in &functions(&goal) {
        let points = Some(points(&mut view, &goal, f)).filter(|points| points.len() <= 4)?;
        for (x, y) in points.iter().enumerate().flat_map(|(at, x)| points[..at].iter().map(move |y| (x, y))) {
            for (property, name) in [("lipschitz", "lipschitz_at"), ("smooth", "smooth_at")] {
                constant(&goal, property, f).and_then(|size| prover.offer_fact(&mut draft, name, &[f, size, x, y]));
            }
        }
    }
    (draft.proof.len() > before).then_some(())?;
    for length in parts([goal.claim()], gram::is_vector_norm).iter().filter(|_| !candidates.is_empty()) {
        prover.offer_fact(&mut draft, "norm_square", &[&length.args()[0]]);
    }
    let strategies: [super::Strategy; 4] =
        [super::norms::triangle, super::combination::linear, gram::in_lengths, |prover, draft| prover.finish(draft)];
    strategies.into_iter().find_map(|strategy| prover.within(2, |prover| strategy(prover, draft.clone())))
}

/// A convex function has a subgradient wherever the claim reads it.
fn with_subgradients(prover: &mut Prover, mut draft: Draft) -> Option<Proof> {
    let (goal, before) = (draft.goal.clone(), draft.proof.len());
    for call in parts([goal.claim()], is(Symbol::Apply)) {
        let (f, x) = (&call.args()[0], &call.args()[1]);
        let is_known = assumed(&goal, "subgradient").any(|args| args[1] == *f && args[2] == *x)
            || assumed(&goal, "minimizes").any(|args| args[1] == *f && args[0] == *x);
        if constant(&goal, "strongly_convex", f).is_some() && !is_differentiable(&goal, f) && !is_known {
            choose_subgradient(prover, &mut draft, f, x)?;
        }
    }
    (draft.proof.len() > before).then(|| from_candidates(prover, draft, Strength::Separate))?
}

pub fn prove(prover: &mut Prover, draft: Draft) -> Option<Proof> {
    let (functions, mut view) = (functions(&draft.goal), prover.view(&draft.goal)?);
    (!prover.search.context.aside && (!functions.is_empty() || !angles(&draft.goal).is_empty())).then_some(())?;
    let (gap, _) = view.gap(draft.goal.claim()).filter(|(_, signs)| signs.positive && !signs.negative)?;
    let is_loop = |atom: &Term| matches!(atom.op(), Op::Fold(..) | Op::Element(..));
    let is_far = !prover.search.context.inducting && !parts([draft.goal.claim()], is_loop).is_empty();
    let is_value =
        |atom: Term| atom.is_number() && functions.iter().any(|f| is(Symbol::Apply)(&atom) && is_call(&atom, f));
    let has_values = super::field::atoms(&gap).any(is_value);
    let is_smooth = functions.iter().any(|f| constant(&draft.goal, "smooth", f).is_some());
    let attempts: [(bool, super::Strategy); 6] = [
        (!has_values, |prover, draft| {
            gram::by_squares(prover, draft, |prover, draft| from_candidates(prover, draft, Strength::Gradients))
        }),
        (true, |prover, draft| {
            gram::by_squares(prover, draft, |prover, draft| from_candidates(prover, draft, Strength::Separate))
        }),
        (is_smooth && !is_far, combined),
        (!is_far, by_distances),
        (!is_far, with_subgradients),
        (!is_far && !prover.search.context.inducting, by_everything),
    ];
    let mut attempts = attempts.into_iter().filter(|(applies, _)| *applies);
    attempts.find_map(|(_, attempt)| prover.within(2, |prover| attempt(prover, draft.clone())))
}
