//! What definitions and the library say of the gradients, proximal points and projections in a goal, and claims that a
//! function has a property.

use kernel::formula::expansion::product;
use kernel::formula::{General, Op, Symbol, Term};
use kernel::number::Rational;
use kernel::rules::directional_derivative;
use kernel::{Goal, Proof, Rule};

use super::draft::Draft;
use super::view::{View, letters, over};
use super::{Prover, distinct, is, parts, subspaces};
use crate::symbolic::grouped;

pub fn is_formula(function: &Term) -> bool {
    matches!(function.op(), Op::General(General::Lambda(..)))
}

/// The arguments of each assumed property with this name.
pub fn assumed<'g>(goal: &'g Goal, name: &'static str) -> impl Iterator<Item = &'g [Term]> {
    goal.hypotheses().iter().filter_map(Term::as_property).filter(move |(own, _)| *own == name).map(|(_, args)| args)
}

/// The constant in a property of a function, such as the `L` of `smooth(f, L)`.
pub fn constant<'g>(goal: &'g Goal, name: &'static str, function: &Term) -> Option<&'g Term> {
    let own = assumed(goal, name).filter(|args| args[0] == *function).map(|args| &args[1]);
    own.min_by_key(|value| value.is_zero())
}

pub fn is_differentiable(goal: &Goal, function: &Term) -> bool {
    let claim = Term::checked(Op::General(General::Symbol(Symbol::Differentiable)), vec![function.clone()]);
    claim.is_some_and(|claim| goal.hypotheses().contains(&claim))
}

/// The points that are assumed to lie in a set.
pub fn members(goal: &Goal, set: &Term) -> Vec<Term> {
    let memberships = goal.hypotheses().iter().filter_map(|known| known.arguments_of(Symbol::Apply));
    memberships.filter(|args| args[0] == *set).map(|args| args[1].clone()).collect()
}

/// The gradient of a formula, read off its derivative in a direction.
pub fn slope(view: &mut View, gradient: &Term, direction: &Term) -> Option<Term> {
    let (_, derivative) = directional_derivative(gradient, direction)?;
    if direction.is_number() {
        return view.term(&derivative.substitute(direction, &Term::one()));
    }
    let (derivative, mut sum) = (view.expansion.fraction(&derivative).ok()?, gradient.zero_like());
    for (key, coefficient) in grouped(&derivative.numerator, |atom| atom.contains(direction)) {
        let word = letters(key.as_atom()?);
        let word =
            if word.last() == Some(direction) { word.iter().rev().map(Term::transposed).collect() } else { word };
        (word[0] == direction.transposed()).then_some(())?;
        sum = sum + over(coefficient, &derivative).to_term() * product(&word[1..])?;
    }
    view.term(&sum)
}

/// The proximal point of a formula whose gradient is a multiple of the point plus a constant, and the gradient there.
pub fn proximal_point(view: &mut View, prox: &Term) -> Option<(Term, Term)> {
    let [f, t, x] = prox.arguments_of(Symbol::Prox)? else { return None };
    let (point, direction) = (Term::fresh_of(x.sort()), Term::fresh_of(x.sort()));
    let gradient = slope(view, &f.gradient(&point), &direction)?;
    let at_zero = gradient.substitute(&point, &x.zero_like());
    let curvature = match point.is_number() {
        true => view.simplified(&gradient.derivative(&point)?)?,
        false => view.form(&(&gradient - &at_zero))?.pop_first().map_or(Term::zero(), |(_, size)| size.to_term()),
    };
    let nearest = Term::one() / (t * &curvature + 1) * (x - t * at_zero);
    (!curvature.contains(&point)).then(|| (nearest.clone(), gradient.substitute(&point, &nearest)))
}

/// The set of the points within a distance of a centre.
pub fn ball(centre: &Term, radius: &Term) -> Term {
    let point = Term::fresh_of(centre.sort());
    (&point - centre).norm().at_most(radius).of(&point)
}

pub fn as_ball(set: &Term) -> Option<(Term, Term)> {
    let point = Term::fresh_of(set.sort().signature()?.0.first()?);
    let condition = set.at(&point);
    let (distance, _, radius) = condition.as_comparison()?;
    let centre = match distance.args().first()? {
        offset if *offset == point => point.zero_like(),
        offset => offset.args().get(1)?.clone(),
    };
    (ball(&centre, radius) == *set).then(|| (centre, radius.clone()))
}

/// Adds the values of the gradients, proximal points and projections of formulas, the innermost first.
pub fn evaluate(prover: &mut Prover, draft: &mut Draft, terms: &[Term]) -> Option<()> {
    let is_call = |term: &&Term| {
        [Symbol::Gradient, Symbol::Prox, Symbol::Projection].iter().any(|symbol| is(*symbol)(term))
            && is_formula(&term.args()[0])
    };
    for term in terms.iter().filter(is_call) {
        let mut view = View::new(&Goal::new(Vec::new(), &Term::truth(false)), prover.meter)?;
        match term.args() {
            [f, t, x] => {
                let (nearest, gradient) = proximal_point(&mut view, term)?;
                prover.fact(draft, "prox_unique", &[f, t, x, &gradient, &nearest])?
            }
            [set, x]
                if is(Symbol::Projection)(term)
                    && let Some(projection) = subspaces::projection(set) =>
            {
                if !draft.knows(&term.same(&(&projection * x))) {
                    prover.fact_in_earnest(draft, "range_projection", &[set, &projection, x])?
                }
            }
            [set, x] if is(Symbol::Projection)(term) => {
                let (centre, radius) = as_ball(set)?;
                prover.fact(draft, "ball_projection", &[set, &centre, &radius, x])?
            }
            _ => {
                let slope = slope(&mut view, term, &Term::fresh_of(term.sort()))?;
                let direction = prover.variable_like(term);
                if !draft.knows(&term.same(&slope)) {
                    prover.apply(draft, Rule::Differentiate { gradient: term.clone(), slope, direction })?
                }
            }
        }
    }
    Some(())
}

/// The first-order condition for a hypothesis that says that a function is least at a point.
fn optimality(prover: &mut Prover, draft: &mut Draft, all: &Term) -> Option<()> {
    let point = all.fresh_instance().filter(|point| !point.is_integer())?;
    let (range, body) = all.instance_at(&point)?;
    let options = body.operands(&Op::Or);
    let (least, _, other) = options.last()?.as_comparison()?;
    let values = parts([least], |part| part.sort() == point.sort());
    let x = values.iter().find(|x| other.substitute(&point, x) == *least && !x.contains(&point))?;
    let terms = other.operands(&Op::Add);
    let functions = Vec::from_iter(terms.iter().map(|term| term.arguments_of(Symbol::Apply).map(|args| &args[0])));
    let f = match functions[..] {
        [Some(f)] if terms[0].args()[1] == point => f.clone(),
        _ => other.of(&point),
    };
    match (&options[..], range.arguments_of(Symbol::Apply), &functions[..]) {
        ([far, _], ..) => prover.offer_fact(draft, "local_minimum", &[&f, x, far.as_comparison()?.2]),
        ([_], Some([set, _]), _) => members(&draft.goal, set)
            .iter()
            .filter(|y| *y != x)
            .try_for_each(|y| prover.offer_fact(draft, "variational_inequality", &[&f, set, x, y])),
        ([_], None, [Some(f), Some(h)]) if !is_differentiable(&draft.goal, f) || !is_differentiable(&draft.goal, h) => {
            let (f, h) = if is_differentiable(&draft.goal, f) { (f, h) } else { (h, f) };
            prover.offer_fact(draft, "composite_minimum", &[f, h, x])
        }
        _ => prover.offer_fact(draft, "local_minimum", &[&f, x, &Term::one()]),
    }
}

/// Adds the first-order conditions of the minimisers, proximal points and projections.
pub fn first_order(prover: &mut Prover, draft: &mut Draft, terms: &[Term]) {
    for term in terms.iter().filter(|term| term.args().first().is_some_and(|first| !is_formula(first))) {
        match term.args() {
            [f, t, x] if is(Symbol::Prox)(term) => prover.offer_fact(draft, "prox_subgradient", &[f, t, x]),
            [set, x] if is(Symbol::Projection)(term) => prover.offer_fact(draft, "projection_inside", &[set, x]),
            _ => None,
        };
    }
    if prover.search.context.aside {
        return;
    }
    for iterate in terms.iter().filter(|term| !super::symbols::has_equation(draft, term)).collect::<Vec<_>>() {
        if let Some([set, _]) = iterate.stepped().as_ref().and_then(|step| step.arguments_of(Symbol::Projection)) {
            prover.offer(draft, Rule::Have(set.at(iterate)));
        }
    }
    for (index, known) in draft.goal.hypotheses().to_vec().iter().enumerate() {
        match known.as_property() {
            Some(("minimizes", [x, f])) if is_differentiable(&draft.goal, f) => {
                prover.offer_fact(draft, "stationary", &[f, x])
            }
            Some(("minimizes", [_, f])) if !is_formula(f) => None,
            Some(("eventually", _)) => None,
            // For a convex function, the first-order condition says all that the definition does.
            Some(("minimizes_on", [x, f, set]))
                if is_differentiable(&draft.goal, f) && constant(&draft.goal, "strongly_convex", f).is_some() =>
            {
                prover.offer_fact(draft, "constrained_minimum", &[f, set, x])
            }
            Some(("subgradient", [g, f, x])) if is_differentiable(&draft.goal, f) => {
                prover.offer_fact(draft, "subgradient_gradient", &[f, g, x])
            }
            Some((name, args)) if name.starts_with("minimizes") || args.iter().any(is_formula) => {
                prover.offer(draft, Rule::Definition(index))
            }
            None if known.not().as_property().is_some() => prover.offer(draft, Rule::Definition(index)),
            None if is(Symbol::All)(known) => optimality(prover, draft, known),
            _ => None,
        };
    }
}

/// Instantiates each hypothesis about all points of a set at the points that are known to lie in it.
pub fn at_members(prover: &mut Prover, draft: &mut Draft) -> Option<()> {
    for all in draft.goal.hypotheses().to_vec().iter().filter(|known| is(Symbol::All)(known)) {
        let (range, _) = all.instance_at(&all.fresh_instance()?)?;
        let Some([set, _]) = range.arguments_of(Symbol::Apply) else { continue };
        let body = all.instance_at(&all.fresh_instance()?)?.1;
        if body.as_equation().is_none() && !prover.search.context.aside {
            subspaces::add_differences(prover, draft, set, &draft.goal.clone());
        }
        let is_read = |x: &Term| {
            if subspaces::is_subspace(draft.goal.hypotheses(), set) {
                return true;
            }
            let others = super::conditions(&draft.goal)
                .filter(|known| !is(Symbol::Apply)(known) || *known == draft.goal.claim());
            x.variables().iter().any(Term::is_integer) || Vec::from_iter(others).iter().any(|known| known.contains(x))
        };
        for value in distinct(members(&draft.goal, set).into_iter().filter(is_read)) {
            let condition = draft.position(all)?;
            prover.offer(draft, Rule::Instantiate { condition, value });
        }
    }
    Some(())
}

/// Names a subgradient of a convex function at a point.
pub fn choose_subgradient(prover: &mut Prover, draft: &mut Draft, f: &Term, x: &Term) -> Option<Term> {
    let size = super::dimension(&draft.goal, x.sort().column()?);
    let (rule, exists) = super::draft::fact("subgradient_exists", &[&size, f, x])?;
    prover.apply(draft, rule)?;
    let variable = prover.variable_like(x);
    prover.search.chosen.push((exists.clone(), variable.clone()));
    let condition = draft.position(&exists.unrolled())?;
    prover.apply(draft, Rule::Choose { condition, variable: variable.clone() }).map(|()| variable)
}

/// The `w` with `x == a + w*(b - a)`.
pub fn share(view: &mut View, [a, b]: [&Term; 2], x: &Term) -> Option<Term> {
    let ((word, whole), part) = (view.form(&(b - a))?.pop_first()?, view.form(&(x - a))?);
    let share = view.simplified(&(part.get(&word)?.to_term() / whole.to_term()))?;
    (!share.contains(a) || a.is_constant()).then_some(())?;
    view.form(&(a + &share * (b - a) - x))?.is_empty().then_some(share)
}

/// The point of the claim multiplies out to one that is known to lie in the set.
fn as_member(prover: &mut Prover, mut draft: Draft) -> Option<Proof> {
    if let Some([set, x]) = draft.goal.claim().clone().arguments_of(Symbol::Apply) {
        let mut view = prover.view(&draft.goal)?;
        let is_same = |y: &Term| view.form(&(x - y)).is_some_and(|difference| difference.is_empty());
        let with = members(&draft.goal, set).into_iter().find(is_same)?;
        prover.apply_with(&mut draft, Rule::Replace { term: x.clone(), with }, Prover::prove_aside)?;
    }
    prover.by_expanding(draft)
}

/// That a point lies in a convex set, as a projection or between two of its points.
fn membership(prover: &mut Prover, mut draft: Draft, set: &Term, x: &Term) -> Option<Proof> {
    // What is assumed of all points, or of values at each index, is slow to instantiate and no help here.
    let is_idle = |known: &Term| {
        let each =
            known.fresh_instance().filter(|_| is(Symbol::All)(known)).and_then(|point| known.instance_at(&point));
        each.is_some_and(|(_, body)| {
            is(Symbol::All)(&body) || body.as_comparison().is_some() && body.as_equation().is_none()
        })
    };
    let idle = Vec::from_iter((0..draft.goal.hypotheses().len()).filter(|at| is_idle(&draft.goal.hypotheses()[*at])));
    prover.forget(&mut draft, idle)?;
    if let (Op::Element(system, member), Some(step)) = (x.op(), x.stepped()) {
        let (index, first) = (&x.args()[0], Term::from(system.members[*member].first));
        if step.arguments_of(Symbol::Projection).is_some()
            && !prover.view(&draft.goal)?.is_evident(&first.equals(index).not())
        {
            prover.apply_with(&mut draft, Rule::Cases(first.equals(index)), |prover, goal| {
                prover.by(Draft::new(goal), Rule::Replace { term: index.clone(), with: first.clone() })
            })?;
        }
        if prover.offer(&mut draft, Rule::Unroll { term: x.clone(), end: kernel::Side::Upper }).is_some() {
            first_order(prover, &mut draft, &parts([&step], is(Symbol::Projection)));
        }
    }
    super::instances::prepare(prover, &mut draft, 0);
    super::cases::resolve(prover, &mut draft);
    if let Some(proof) = as_member(prover, draft.clone()) {
        return Some(proof);
    }
    if subspaces::is_subspace(draft.goal.hypotheses(), set) {
        return subspaces::combine(prover, &mut draft, set, x).and_then(|()| as_member(prover, draft));
    }
    let (points, mut view) = (members(&draft.goal, set), prover.view(&draft.goal)?);
    let mut pairs = points.iter().enumerate().flat_map(|(at, a)| points[..at].iter().map(move |b| (a, b)));
    let between = pairs.find_map(|(a, b)| {
        let share = share(&mut view, [a, b], x)?;
        let is_outside = share.as_number().is_some_and(|share| !(Rational::ZERO..=Rational::ONE).contains(share));
        (!is_outside).then_some((a, b, share))
    });
    match between {
        Some((a, b, share)) => {
            prover.fact(&mut draft, "segment", &[set, a, b, &share])?;
            as_member(prover, draft)
        }
        None => super::induction::prove(prover, draft),
    }
}

/// Whether `prove` is the way to a claim.
pub fn is_property(claim: &Term) -> bool {
    let is_membership = is(Symbol::Apply)(claim) && claim.is_condition();
    claim.as_property().is_some() || is(Symbol::Differentiable)(claim) || is(Symbol::Borel)(claim) || is_membership
}

pub fn prove(prover: &mut Prover, goal: &Goal) -> Option<Proof> {
    let (claim, mut draft) = (goal.claim(), Draft::new(goal));
    let f = &claim.args()[0];
    match claim.as_property() {
        Some((name @ ("convex_set" | "subspace"), _)) if let Some(projection) = subspaces::projection(f) => prover
            .fact_in_earnest(
                &mut draft,
                if name == "subspace" { "range_subspace" } else { "range_closed" },
                &[f, &projection],
            )?,
        Some(("convex_set", _)) => {
            let (centre, radius) = as_ball(f)?;
            prover.fact(&mut draft, "ball", &[f, &centre, &radius])?
        }
        Some(("strongly_convex", [_, nu])) if let Some(mu) = constant(goal, "strongly_convex", f) => {
            if prover.fact(&mut draft, "weaker_convexity", &[f, mu, nu]).is_none() {
                return unfolded(prover, draft);
            }
        }
        Some(_) => return unfolded(prover, draft),
        None if is(Symbol::Apply)(claim) => return membership(prover, draft, f, &claim.args()[1]),
        None if is(Symbol::Differentiable)(claim) => prover.fact(&mut draft, "differentiable_everywhere", &[f])?,
        None if is_formula(f) => return prover.by(draft, Rule::Unfold),
        None if is_differentiable(goal, f) => prover.fact(&mut draft, "differentiable_borel", &[f])?,
        None if let Some(size) = constant(goal, "lipschitz", f) => {
            prover.fact(&mut draft, "lipschitz_borel", &[f, size])?
        }
        None => {
            let size = super::dimension(goal, f.sort().signature()?.0[0].column()?);
            prover.fact(&mut draft, "convex_borel", &[&size, f, constant(goal, "strongly_convex", f)?])?
        }
    }
    prover.apply(&mut draft, Rule::Evident).map(|()| draft.proof)
}

/// What a property says is a claim in earnest, even where the property is a side condition.
fn unfolded(prover: &mut Prover, draft: Draft) -> Option<Proof> {
    let context = prover.search.context;
    (!context.speculative).then_some(())?;
    prover.in_context(super::Context { aside: false, ..context }, |prover| prover.by(draft, Rule::Unfold))
}

/// That a function lacks a property, because what the property says is false.
pub fn disprove(prover: &mut Prover, goal: &Goal) -> Option<Proof> {
    let (property, mut draft) = (goal.claim().not(), Draft::new(goal));
    let meaning = property.meaning()?;
    prover.have_in_earnest(&mut draft, &meaning.args().first().unwrap_or(&meaning).not())?;
    prover.apply_with(&mut draft, Rule::Cases(property.clone()), |prover, case| {
        let mut inner = Draft::new(case);
        if let Some(index) = inner.position(&property) {
            prover.apply(&mut inner, Rule::Definition(index))?;
        }
        prover.go_on(inner)
    })?;
    prover.go_on(draft)
}
