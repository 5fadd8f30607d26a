//! Claims about all distributions. Inequalities that hold at each outcome are integrated, until the claim follows from
//! what is then known of the expectations as numbers and vectors.

mod bounds;
pub mod finite;
mod span;

use kernel::formula::algebra::Monomial;
use kernel::formula::{Op, Symbol, Term};
use kernel::number::{Binary, Rational, Signs, Unary};
use kernel::rules::is_open;
use kernel::{Goal, Inequality, Proof, Rule};

use self::bounds::Bound;
use self::span::Span;
use super::classes::{self, Strength};
use super::combination::Candidate;
use super::draft::Draft;
use super::functions::{choose_subgradient, constant, is_differentiable};
use super::{Context, Prover, conditions, dimension, distinct, field, instances, is, is_vector, norms, parts};

/// The expectations in some terms, each after those in its integrand.
pub fn means<'t>(terms: impl IntoIterator<Item = &'t Term>) -> Vec<Term> {
    let with_inner = |mean: Term| {
        let outcome = Term::fresh(false);
        let inner = means([&mean.args()[0].at(&outcome)]).into_iter().filter(move |inner| !inner.contains(&outcome));
        inner.chain([mean])
    };
    distinct(parts(terms, is(Symbol::Mean)).into_iter().flat_map(with_inner))
}

/// The event of which a condition says that it has probability 1.
pub fn sure_event(condition: &Term, outcome: &Term) -> Option<Term> {
    let [mean, one] = condition.as_equation()? else { return None };
    let indicator = mean.arguments_of(Symbol::Mean).filter(|_| one.is_one())?[0].at(outcome);
    indicator.args().first().filter(|event| event.is_condition() && event.probability(outcome) == *mean).cloned()
}

/// What is known at each outcome, and the integrands.
struct Pointwise<'m> {
    span: Span<'m>,
    /// The events that are assumed to have probability 1.
    sure: Vec<Term>,
    /// The ranges of the random variables, and the sure events.
    known: Vec<Term>,
}

impl<'m> Pointwise<'m> {
    fn new(prover: &mut Prover<'m, '_>, draft: &Draft) -> Option<Pointwise<'m>> {
        let (goal, outcome) = (&draft.goal, prover.search.new_variable(false));
        let mut finite = means(conditions(goal).filter(|known| *known.op() != Op::Or));
        finite.retain(|mean| draft.knows(&mean.defined()));
        let span = (!finite.is_empty()).then(|| Span::new(prover.view(goal)?, goal, &finite, &outcome))??;
        let sure = Vec::from_iter(goal.hypotheses().iter().filter_map(|known| sure_event(known, &outcome)));
        let ranges = goal.hypotheses().iter().filter(|known| is(Symbol::All)(known) && means([*known]).is_empty());
        let instances =
            ranges.filter_map(|all| all.instance_at(&outcome)).filter(|(range, _)| *range == Term::truth(true));
        let known = instances.map(|(_, body)| body).chain(sure.iter().cloned()).flat_map(|own| own.operands(&Op::And));
        Some(Pointwise { span, known: known.filter(|own| own.as_comparison().is_some()).collect(), sure })
    }

    /// The goal that a comparison holds at an outcome.
    fn goal(&self, draft: &Draft, condition: &Term) -> Goal {
        draft.goal.assuming(&self.known, condition)
    }

    /// Adds the expectation of a comparison that holds at each outcome.
    fn integrate(&mut self, prover: &mut Prover, draft: &mut Draft, candidate: &Candidate) -> Option<()> {
        let rule = self.span.integral(&candidate.condition, &self.sure)?;
        let (outcome, whole) = (self.span.outcome.clone(), draft.goal.claim().clone());
        let context = Context { pointwise: true, aside: false, speculative: false, ..prover.search.context };
        prover.in_context(context, |prover| {
            prover.apply_with(draft, rule, |prover, goal| {
                if !goal.claim().contains(&outcome) && *goal.claim() != whole {
                    return prover.prove_aside(goal);
                }
                let mut inner = Draft::new(goal);
                let ranges = goal.hypotheses().iter().filter(|all| {
                    all.instance_at(&outcome)
                        .is_some_and(|(_, body)| body.operands(&Op::And).iter().any(|part| self.known.contains(part)))
                });
                ranges.into_iter().try_for_each(|all| prover.instantiate(&mut inner, all, &outcome))?;
                match &candidate.rules[..] {
                    [] if !inner.knows(&candidate.condition) => {
                        prover.have_by(&mut inner, &candidate.condition, |prover, goal| {
                            prover.within(2, |prover| prover.finish(Draft::new(goal))).or_else(|| prover.prove(goal))
                        })?
                    }
                    _ => candidate.add(prover, &mut inner)?,
                }
                if is_open(&inner.goal) { prover.finish(inner) } else { Some(inner.proof) }
            })
        })
    }

    fn add(&mut self, prover: &mut Prover, draft: &mut Draft, bound: &Bound) -> Option<()> {
        self.integrate(prover, draft, &bound.pointwise)?;
        let context = Context { pointwise: true, ..prover.search.context };
        bound.then.as_ref().map_or(Some(()), |then| prover.in_context(context, |prover| then.add(prover, draft)))
    }

    /// What the integral of a comparison says.
    fn conclusion(&mut self, condition: &Term) -> Option<Term> {
        let Inequality { gap, signs } = Inequality::of(condition)?;
        Some(self.span.mean(&gap)?.has_sign(signs))
    }

    /// The ranges and their products, the signs of the integrands, and that a variance is not negative.
    fn evident(&mut self, draft: &Draft) -> Vec<Term> {
        let gaps = Vec::from_iter(
            self.known.iter().filter_map(Inequality::of).filter(Inequality::is_one_sided).map(|own| own.gap),
        );
        let products = gaps.iter().enumerate().flat_map(|(at, a)| gaps[..at].iter().map(move |b| a * b));
        let mut sizes = Vec::from_iter(products);
        let (region, meter) = (self.goal(draft, &Term::truth(false)), self.span.view.meter());
        let mut found = self.known.clone();
        for formula in Vec::from_iter(self.span.integrands.iter().map(|own| own.formula.clone())) {
            let signs = [Signs::POSITIVE, Signs::NON_NEGATIVE].map(|signs| formula.has_sign(signs));
            found.extend(signs.into_iter().find(|sign| crate::symbolic::is_evident(&region, sign, meter)));
            found.extend(
                Some(formula.at_most(&Term::one())).filter(|bound| crate::symbolic::is_evident(&region, bound, meter)),
            );
            sizes.extend(self.span.mean(&formula).map(|mean| (formula - mean).powi(2)));
        }
        sizes.extend(self.span.vectors.iter().map(|(vector, mean)| (vector - mean).norm().powi(2)));
        found.extend(sizes.iter().map(|size| size.has_sign(Signs::NON_NEGATIVE)));
        found
    }
}

/// Adds what holds of any expectations: that they are finite, linear, and within the bounds of their integrands.
pub fn prepare(prover: &mut Prover, draft: &mut Draft) -> Option<()> {
    let is_due = !prover.search.context.pointwise && !prover.search.has_domain;
    (is_due && !means(conditions(&draft.goal)).is_empty()).then_some(())?;
    finite::take_all(prover, draft);
    independent(prover, draft);
    let mut pointwise = Pointwise::new(prover, draft)?;
    for rule in pointwise.span.linear() {
        prover.in_context(Context { pointwise: true, ..prover.search.context }, |prover| prover.offer(draft, rule));
    }
    for condition in distinct(pointwise.evident(draft)) {
        let is_new = pointwise
            .conclusion(&condition)
            .is_some_and(|own| !prover.view(&draft.goal).is_some_and(|mut view| view.is_evident(&own)));
        is_new.then(|| prover.within(4, |prover| pointwise.integrate(prover, draft, &Candidate::known(&condition))));
    }
    Some(())
}

/// The expectation of each product of independent integrands that is part of another.
fn independent(prover: &mut Prover, draft: &mut Draft) -> Option<()> {
    let assumed = parts(draft.goal.hypotheses(), |known| is(Symbol::Independent)(known) && draft.knows(known));
    let mut span = (!assumed.is_empty()).then(|| Pointwise::new(prover, draft))??.span;
    let (outcome, all) = (span.outcome.clone(), means(conditions(&draft.goal)));
    for sides in assumed.iter().map(Term::args) {
        // The integrands that are functions of one side, and those functions.
        let functions = |side: &Term| {
            let (value, point) = (side.at(&outcome), Term::fresh_of(side.at(&outcome).sort()));
            let formulas = all.iter().map(|mean| mean.args()[0].at(&outcome));
            let own = formulas
                .map(|formula| (formula.substitute(&value, &point), formula))
                .filter(|(body, _)| !body.contains(&outcome));
            Vec::from_iter(own.map(|(body, formula)| (body.of(&point), formula)))
        };
        let seconds = functions(&sides[1]);
        for ((u, first), (v, second)) in functions(&sides[0]).iter().flat_map(|u| seconds.iter().map(move |v| (u, v))) {
            let spaces = [&sides[0].at(&outcome), &sides[1].at(&outcome), first].map(|own| own.sort().column());
            if let [Some(m), Some(n), Some(d)] = spaces.map(|space| Some(dimension(&draft.goal, space?)))
                && first.sort() == second.sort()
                && span.meets(&first.dot(second))
            {
                prover.within(3, |prover| {
                    prover.fact(draft, "independent_product", &[&m, &n, &d, &sides[0], &sides[1], u, v])
                });
            }
        }
    }
    Some(())
}

/// The claim with one expectation of each product written as its integrand.
fn at_outcome(pointwise: &mut Pointwise, claim: &Term) -> Option<Term> {
    let (gap, signs) = pointwise.span.view.gap(claim)?;
    let own = Vec::from_iter(field::atoms(&gap).filter(is(Symbol::Mean)));
    let products = crate::symbolic::grouped(&gap.numerator, |atom| own.contains(atom));
    let part = |(key, coefficient): (Monomial, _)| {
        let last = key.powers().iter().map(|(mean, _)| mean).max_by_key(|mean| mean.depth());
        let integrand = last.map_or(Term::one(), |mean| {
            key.times(&Monomial::power(mean, Rational::NEG_ONE)).to_term(&Rational::ONE)
                * mean.args()[0].at(&pointwise.span.outcome)
        });
        super::view::over(coefficient, &gap).to_term() * integrand
    };
    Some(Term::sum(products.into_iter().map(part)).has_sign(signs))
}

/// The inequalities of each class between a fixed point and a random one, and those between lengths.
fn of_vectors(prover: &mut Prover, draft: &mut Draft) -> Option<()> {
    let Pointwise { span, .. } = Pointwise::new(prover, draft)?;
    let formulas = Vec::from_iter(span.integrands.iter().map(|own| own.formula.clone()));
    let mut found = Vec::new();
    for f in &classes::functions(&draft.goal) {
        let is_random = |call: &Term| is(Symbol::Apply)(call) && call.args()[0] == *f && call.contains(&span.outcome);
        for y in parts(&formulas, is_random).iter().map(|call| &call.args()[1]) {
            for x in &classes::written_points(&draft.goal, f) {
                if constant(&draft.goal, "strongly_convex", f).is_some() && !is_differentiable(&draft.goal, f) {
                    choose_subgradient(prover, draft, f, x);
                }
                found.extend(classes::between(&draft.goal, f, [x, y], Strength::Separate, true));
                found.extend(classes::supports(&draft.goal, f, [x, y]));
            }
            found.extend(classes::at_point(&draft.goal, f, y, Strength::Separate));
        }
    }
    for formula in &formulas {
        // A projection brings a point no further from the set.
        let projections = parts([formula], |part| is(Symbol::Projection)(part) && part.contains(&span.outcome));
        found.extend(
            projections.iter().map(|own| Candidate::known(&formula.at_most(&formula.substitute(own, &own.args()[1])))),
        );
        let lengths = span.vectors.iter().filter(|(vector, _)| vector.norm() == *formula);
        found.extend(lengths.filter_map(|(vector, mean)| Candidate::fact("cauchy_schwarz", &[mean, vector])));
    }
    let (mut pointwise, before) = (Pointwise::new(prover, draft)?, draft.proof.len());
    for Candidate { condition, rules } in found {
        let renamed = |term: &Term| term.substitute(&span.outcome, &pointwise.span.outcome);
        let rules = rules.into_iter().map(|rule| match rule {
            Rule::Fact { name, values } => Rule::Fact { name, values: values.iter().map(renamed).collect() },
            other => other,
        });
        let candidate = Candidate { condition: renamed(&condition), rules: rules.collect() };
        prover.within(3, |prover| pointwise.integrate(prover, draft, &candidate));
    }
    (draft.proof.len() > before).then_some(())
}

/// The pairs of formulas whose squares and product are combinations of the integrands, and then the same less their means.
fn pairs(span: &mut Span) -> Vec<(Term, Term)> {
    let formulas = Vec::from_iter(span.integrands.iter().map(|own| own.formula.clone()));
    let is_square = |term: &Term| *term.op() == Op::Binary(Binary::Pow) && term.args()[1].as_small_integer() == Some(2);
    let roots = parts(&formulas, is_square).into_iter().map(|square| square.args()[0].clone());
    let with_inner = roots.flat_map(|root| {
        [root.arguments_of(Symbol::Norm).map(|own| own[0].clone()), Some(root.unary(Unary::Abs)), Some(root)]
    });
    let mut all =
        distinct(with_inner.flatten().chain(formulas.iter().cloned()).filter(|own| own.contains(&span.outcome)));
    all.retain(|own| own.sort().column().is_some() && span.mean(&own.dot(own)).is_some());
    let pairs = all.iter().enumerate().flat_map(|(at, u)| all[..at].iter().map(move |v| (u.clone(), v.clone())));
    let pairs = Vec::from_iter(pairs.filter(|(u, v)| u.sort() == v.sort() && span.mean(&u.dot(v)).is_some()));
    let mut centred = |own: &Term| Some(own - span.mean(Some(own).filter(|own| own.is_number())?)?);
    let deviations = Vec::from_iter(pairs.iter().filter_map(|(u, v)| centred(u).zip(centred(v))));
    [pairs, deviations].concat()
}

/// Cauchy and Schwarz's inequality, from the squares of four combinations.
fn by_squares(prover: &mut Prover, draft: &mut Draft, pointwise: &mut Pointwise, (u, v): &(Term, Term)) -> Option<()> {
    let [f, h, g] = [u.dot(u), u.dot(v), v.dot(v)].map(|product| pointwise.span.mean(&product));
    let (f, h, g) = (f?, h?, g?);
    (is_vector(u) || prover.would_follow(&draft.goal, &[h.powi(2).at_most(&(&f * &g))])).then_some(())?;
    for sum in [u + v, u - v, &g * u - &h * v, &f * v - &h * u] {
        pointwise.integrate(prover, draft, &Candidate::known(&sum.norm().powi(2).has_sign(Signs::NON_NEGATIVE)))?;
    }
    prover.in_context(Context { pointwise: true, ..prover.search.context }, |prover| {
        prover.fact(draft, "semidefinite_minor", &[&f, &g, &h])
    })
}

/// The claim, with an expectation in it replaced by the last bound on it.
fn by_last_bound(prover: &mut Prover, mut draft: Draft) -> Option<Proof> {
    let (mut view, claim) = (prover.view(&draft.goal)?, draft.goal.claim().clone());
    let mean = parts([&claim], is(Symbol::Mean)).into_iter().max_by_key(Term::depth)?;
    let known = draft.goal.hypotheses().iter().rfind(|known| known.contains(&mean))?;
    let is_above = norms::upper_bound(&mut view, &claim, &mean).is_some();
    let (left, signs, right) = known.as_comparison()?;
    let bound =
        norms::upper_bound(&mut view, &left.compare(if is_above { signs } else { signs.flipped() }, right), &mean)?;
    prover.have_by(&mut draft, &claim.substitute(&mean, &bound), |prover, goal| {
        let mut inner = Draft::new(goal);
        let others = (0..goal.hypotheses().len()).filter(|at| goal.hypotheses()[*at].contains(&mean)).collect();
        prover.apply(&mut inner, Rule::Forget(others))?;
        prover.finish(inner)
    })?;
    prover.finish(draft)
}

pub fn prove(prover: &mut Prover, mut draft: Draft) -> Option<Proof> {
    let context = prover.search.context;
    (!context.pointwise
        && !prover.search.has_domain
        && !means(conditions(&draft.goal).filter(|own| !context.aside || own == &draft.goal.claim())).is_empty())
    .then_some(())?;
    let conclude = |prover: &mut Prover, draft: Draft| {
        prover.in_context(Context { pointwise: true, ..context }, |prover| {
            let has_vectors =
                !parts([draft.goal.claim()], |term| is_vector(term) || is(Symbol::Apply)(term)).is_empty();
            if has_vectors {
                return prover.go_on(draft);
            }
            prover
                .on_steps(4 * super::FEW_STEPS, |prover| prover.finish(draft.clone()))
                .or_else(|| prover.within(2, |prover| by_last_bound(prover, draft.clone())))
                .or_else(|| prover.finish(draft))
        })
    };
    prepare(prover, &mut draft);
    let mut pointwise = Pointwise::new(prover, &draft)?;
    let before = draft.proof.len();
    for all in draft.goal.hypotheses().to_vec() {
        let own = draft.goal.claim().variables().into_iter().filter(|x| {
            !x.is_integer()
                && all.instance_at(x).is_some_and(|(_, body)| {
                    means([&body]).iter().any(|mean| mean.contains(x) && draft.goal.claim().contains(mean))
                })
        });
        for value in Vec::from_iter(own.chain(bounds::exponents(&pointwise.span, &all).unwrap_or_default())) {
            prover.speculatively(|prover| prover.instantiate(&mut draft, &all, &value));
        }
    }
    if draft.proof.len() > before {
        prepare(prover, &mut draft);
    }
    if draft.proof.len() > before || of_vectors(prover, &mut draft).is_some() {
        instances::prepare(prover, &mut draft, 0);
        pointwise = Pointwise::new(prover, &draft)?;
    }
    let is_scalar = parts(conditions(&draft.goal), is_vector).is_empty() && classes::functions(&draft.goal).is_empty();
    if (!is_scalar || prover.would_follow(&draft.goal, &[]))
        && let Some(proof) = prover.within(2, |prover| conclude(prover, draft.clone()))
    {
        return Some(proof);
    }

    let region = pointwise.goal(&draft, &Term::truth(false));
    let direct = at_outcome(&mut pointwise, draft.goal.claim());
    let mut likely = Vec::new();
    for bound in direct.iter().cloned().map(Bound::plain).chain(bounds::candidates(&mut pointwise.span, &region)) {
        let condition = bound.pointwise.condition.clone();
        let Some(conclusion) = pointwise.conclusion(&condition) else { continue };
        if pointwise.span.view.is_evident(&conclusion) {
            continue;
        }
        let is_direct = Some(&condition) == direct.as_ref();
        let is_likely = prover.would_follow(&pointwise.goal(&draft, &condition), &[]);

        if (is_direct && !is_scalar)
            || is_likely
                && (is_direct || !is_scalar || prover.would_follow(&draft.goal, std::slice::from_ref(&conclusion)))
        {
            let found = prover.within(2, |prover| {
                let mut draft = draft.clone();
                pointwise.add(prover, &mut draft, &bound)?;
                conclude(prover, draft)
            });
            if found.is_some() {
                return found;
            }
        }
        likely.extend(is_likely.then_some((bound, conclusion)));
    }
    for pair in pairs(&mut pointwise.span) {
        let mut draft = draft.clone();
        let found = prover.within(2, |prover| {
            by_squares(prover, &mut draft, &mut pointwise, &pair).and_then(|()| conclude(prover, draft))
        });
        if found.is_some() {
            return found;
        }
    }
    // Several may be needed together. Those that are not are dropped, one by one.
    let follows = |prover: &mut Prover, own: &[(Bound, Term)]| {
        prover.would_follow(&draft.goal, &Vec::from_iter(own.iter().map(|pair| pair.1.clone())))
    };
    (likely.len() > 1 && follows(prover, &likely)).then_some(())?;
    for at in (0..likely.len()).rev() {
        let dropped = likely.remove(at);
        if !follows(prover, &likely) {
            likely.insert(at, dropped);
        }
    }
    likely.iter().try_for_each(|(bound, _)| pointwise.add(prover, &mut draft, bound))?;
    conclude(prover, draft)
}
