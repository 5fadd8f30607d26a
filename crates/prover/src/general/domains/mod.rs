//! Claims about functions on a domain.
//!
//! Each integral is named as a real. The weak formulations are tested at the functions in the claim, the integrands are
//! multiplied out in those, and each term is bounded by their norms. That is the energy method.

mod classes;
mod estimates;
mod existence;
mod integrals;
mod members;
pub mod witness;

use kernel::formula::{Op, Symbol, Term};
use kernel::number::{Signs, Unary};
use kernel::{Claim, Goal, Proof, Rule};

pub use self::classes::as_box;
use self::integrals::{Integrals, Linear};
use self::members::Combination;
use super::draft::Draft;
use super::{Context, Prover, conditions, distinct, is, lemmas, norms, parts};

type Method = fn(&mut Prover, &Goal) -> Option<Proof>;

/// The subterms of a kind, with those in the bodies of functions. The latter may have parameters in them.
fn deep_parts<'t>(roots: impl IntoIterator<Item = &'t Term>, is_wanted: &impl Fn(&Term) -> bool) -> Vec<Term> {
    let all = Term::subterms_of(roots);
    let inner = all.iter().flat_map(|part| part.op().bodies()).flat_map(|body| deep_parts([body], is_wanted));
    all.iter().filter(|part| is_wanted(part)).copied().cloned().chain(inner).collect()
}

pub fn has_domain(claim: &Claim) -> bool {
    let symbols = [Symbol::Volume, Symbol::Poincare, Symbol::Domain, Symbol::Lebesgue];
    let is_of_domain = |term: &Term| symbols.iter().any(|symbol| is(*symbol)(term));
    !deep_parts(claim.hypotheses.iter().chain([&claim.conclusion]), &is_of_domain).is_empty()
}

/// Whether a condition is about all functions of a class.
pub fn is_weak(condition: &Term) -> bool {
    condition.arguments_of(Symbol::All).is_some_and(|args| args[0].sort().is_higher())
}

/// Whether a condition on a class is an inequality.
fn is_variational(condition: &Term) -> bool {
    existence::opened(condition).is_some_and(|(_, body)| body.as_equation().is_none())
}

fn is_quantity(term: &Term) -> bool {
    [Symbol::Mean, Symbol::Volume, Symbol::Poincare, Symbol::Peak].into_iter().any(|symbol| is(symbol)(term))
}

/// The constants that an estimate on a domain may have.
pub fn constants(goal: &Goal, wanted: &Term) -> Vec<Term> {
    let domains = goal.hypotheses().iter().filter_map(|known| known.arguments_of(Symbol::Domain));
    let of = |args: &[Term]| {
        let [p, volume] = [Symbol::Poincare, Symbol::Volume].map(|symbol| Term::symbol(symbol, &[&args[0]]));
        let sizes = Term::sum(
            goal.variables()
                .iter()
                .filter(|x| x.is_number() && !x.is_integer() && wanted.contains(x))
                .map(|x| x.abs() + Term::one() / x.abs()),
        );
        [p.clone(), ((&p + 1) * (sizes + 1)).powi(2), volume + 1]
    };
    domains.flat_map(of).collect()
}

/// The way to a claim, if it is one of these.
pub fn method(prover: &Prover, goal: &Goal) -> Option<Method> {
    let (claim, context) = (goal.claim(), prover.search.context);
    let is_comparison = claim.as_comparison().is_some() || *claim.op() == Op::Truth(false);
    let is_structure = matches!(claim.op(), Op::Holds | Op::And | Op::Or) || is(Symbol::All)(claim);
    Some(match claim.args().first() {
        _ if !prover.search.has_domain => return None,
        _ if is(Symbol::Lebesgue)(claim) => classes::lebesgue,
        _ if is(Symbol::Sobolev)(claim) => classes::sobolev,
        _ if is(Symbol::Domain)(claim) => classes::domain,
        Some(f) if is(Symbol::Borel)(claim) && is(Symbol::Chart)(f) => classes::domain,
        Some(mean) if *claim.op() == Op::Defined && is(Symbol::Mean)(mean) => classes::finite,
        _ if is_weak(&claim.not()) => existence::prove,
        _ if is_comparison && !context.pointwise && !parts([claim], is_quantity).is_empty() => comparison,
        _ if is_comparison && !context.pointwise && !context.aside => |prover, goal| {
            let inner = Context { pointwise: true, ..prover.search.context };
            let has_integrals = goal
                .hypotheses()
                .iter()
                .any(|known| !known.is_constant() && (is_weak(known) || !parts([known], is_quantity).is_empty()));
            let plainly = |prover: &mut Prover| {
                prover.in_context(inner, |prover| super::prove(prover.search, goal, prover.effort, prover.meter))
            };
            prover
                .within(1 + u64::from(has_integrals), plainly)
                .or_else(|| has_integrals.then(|| comparison(prover, goal))?)
        },
        _ if !is_structure && goal.hypotheses().iter().any(|known| is_weak(known) || is_weak(&known.not())) => {
            |prover, goal| {
                let mut draft = Draft::new(goal);
                forget(prover, &mut draft, |known| is_weak(known) || is_weak(&known.not()))?;
                prover.go_on(draft)
            }
        }
        _ => return None,
    })
}

fn forget(prover: &mut Prover, draft: &mut Draft, is_idle: impl Fn(&Term) -> bool) -> Option<()> {
    let idle = (0..draft.goal.hypotheses().len()).filter(|at| is_idle(&draft.goal.hypotheses()[*at])).collect();
    prover.forget(draft, idle)
}

fn evident(prover: &mut Prover, mut draft: Draft) -> Option<Proof> {
    prover.apply(&mut draft, Rule::Evident).map(|()| draft.proof)
}

/// The goal in numbers, with a name for each norm in place of its square.
fn in_norms(prover: &mut Prover, mut draft: Draft) -> Option<Proof> {
    prover.expand(&mut draft, false)?;
    prover.apply(&mut draft, Rule::Abstract)?;
    if let Some(proof) = evident(prover, draft.clone()) {
        return Some(proof);
    }
    let is_root = |term: &Term| *term.op() == Op::Unary(Unary::Sqrt) && term.args()[0].is_variable();
    for root in parts(conditions(&draft.goal), is_root) {
        let norm = prover.search.new_variable(false);
        prover.have(&mut draft, &root.has_sign(Signs::NON_NEGATIVE))?;
        prover.have(&mut draft, &root.args()[0].equals(&root.powi(2)))?;
        prover.apply(&mut draft, Rule::Name { variable: norm.clone(), term: root.clone() })?;
        forget(prover, &mut draft, |known| known.contains(&root))?;
        prover.apply(&mut draft, Rule::Eliminate { variable: root.args()[0].clone(), value: norm.powi(2) })?;
    }
    prover.would_follow(&draft.goal, &[]).then_some(())?;
    // An energy estimate bounds the square of a norm by a multiple of that norm.
    let mut view = prover.view(&draft.goal)?;
    let squares = parts(draft.goal.hypotheses(), |term| {
        term.args().first().is_some_and(|x| x.is_variable() && *term == x.powi(2))
    });
    let own = squares.iter().map(|square| &square.args()[0]).filter(|x| draft.goal.claim().contains(x));
    let bounded = Vec::from_iter(own.filter_map(|x| Some((x, norms::upper_bound(&mut view, draft.goal.claim(), x)?))));
    let by_cancelling = |prover: &mut Prover, (x, bound): &(&Term, Term)| {
        let mut draft = draft.clone();
        prover.have_by(&mut draft, &x.powi(2).at_most(&(bound * *x)), |prover, goal| {
            prover.in_numbers(Draft::new(goal))
        })?;
        prover.fact(&mut draft, "cancelled", &[x, bound])?;
        prover.in_numbers(draft)
    };
    prover
        .on_steps(4 * super::FEW_STEPS, |prover| prover.in_numbers(draft.clone()))
        .or_else(|| bounded.iter().find_map(|pair| prover.within(3, |prover| by_cancelling(prover, pair))))
        .or_else(|| prover.in_numbers(draft.clone()))
}

/// A bound on the size of an integral is two bounds.
fn by_sides(prover: &mut Prover, mut draft: Draft) -> Option<Proof> {
    let claim = draft.goal.claim().clone();
    let (size, signs, bound) =
        claim.as_comparison().filter(|(size, signs, _)| *size.op() == Op::Unary(Unary::Abs) && !signs.positive)?;
    let sides = [size.args()[0].clone(), -&size.args()[0]].map(|side| side.compare(signs, bound));
    Linear::of(&mut prover.view(&draft.goal)?, &sides[0])?;
    sides.iter().try_for_each(|side| prover.have_by(&mut draft, side, comparison))?;
    prover.finish(draft)
}

/// A claim that bounds an essential supremum above, from the same almost everywhere.
fn by_peak(prover: &mut Prover, mut draft: Draft) -> Option<Proof> {
    let (claim, mut view) = (draft.goal.claim().clone(), prover.view(&draft.goal)?);
    let mut peaks = parts([&claim], is(Symbol::Peak)).into_iter();
    let (bound, f) =
        peaks.find_map(|peak| Some((norms::upper_bound(&mut view, &claim, &peak)?, peak.args()[0].clone())))?;
    let size = super::dimension(&draft.goal, f.at(&Term::zero()).sort().column()?);
    prover.fact_in_earnest(&mut draft, "peak_least", &[&size, &f, &bound])?;
    prover.finish(draft)
}

/// A claim that two functions are equal, because their difference has the norm 0.
fn by_norm(prover: &mut Prover, mut draft: Draft, integrals: &Integrals) -> Option<Proof> {
    let (event, outcome) =
        (super::expectations::sure_event(draft.goal.claim(), &integrals.outcome)?, &integrals.outcome);
    let difference = event
        .as_equation()
        .map(|sides| if sides[1] == sides[1].zero_like() { sides[0].clone() } else { &sides[0] - &sides[1] })?;
    let square = integrals.of(&difference.dot(&difference));
    integrals.add_sign(prover, &mut draft, &square)?;
    prover.have_by(&mut draft, &square.sqrt().has_sign(Signs::NON_POSITIVE), comparison)?;
    let values = [square.arguments_of(Symbol::Mean)?[0].clone(), event.of(outcome)];
    prover.apply(&mut draft, Rule::Fact { name: "mean_vanishes".into(), values: values.into() })?;
    evident(prover, draft)
}

/// Tests the weak formulations at some functions, and estimates all the integrals.
fn by_energy(prover: &mut Prover, mut draft: Draft, integrals: &Integrals, tests: &[Combination]) -> Option<Proof> {
    let mut combinations = integrals.combinations(prover, &draft.goal)?;
    let mut identities = Vec::new();
    for test in tests {
        let instances = integrals.members.test(prover, &mut draft, test);
        let equations =
            Vec::from_iter(instances.iter().filter_map(|own| own.as_equation()).map(|sides| &sides[0] - &sides[1]));
        identities.extend(equations.iter().enumerate().flat_map(|(at, a)| equations[..at].iter().map(move |b| a - b)));
    }
    forget(prover, &mut draft, is_weak)?;
    combinations = distinct(combinations.into_iter().chain(tests.iter().cloned()));
    integrals.members.by_parts(prover, &mut draft, integrals, &combinations);
    estimates::prove(prover, draft, integrals, &combinations, &identities)
}

fn comparison(prover: &mut Prover, goal: &Goal) -> Option<Proof> {
    let (mut draft, context) = (Draft::new(goal), prover.search.context);
    let integrals = &Integrals::new(prover, &mut draft)?;
    if witness::evaluate(prover, &mut draft, integrals)? {
        return prover.in_context(Context { pointwise: true, ..context }, |prover| prover.go_on(draft));
    } else if let Some(proof) = evident(prover, draft.clone()) {
        return Some(proof);
    } else if context.aside
        && parts([goal.claim()], is(Symbol::Mean)).is_empty()
        && let Some(proof) = prover.finish(draft.clone())
    {
        return Some(proof);
    }
    let linear = Linear::of(&mut prover.view(&draft.goal)?, goal.claim()).filter(|(own, _)| !own.parts.is_empty());
    let direct = |prover: &mut Prover, mut draft: Draft| {
        let (linear, signs) = linear.as_ref()?;
        witness::by_parts(prover, &mut draft, integrals, linear)
            .or_else(|| integrals.add_if_likely(prover, &mut draft, linear, *signs))?;
        prover.finish(draft)
    };
    let found = prover
        .traced("integrating an inequality", if context.aside { 1 } else { 3 }, |prover| direct(prover, draft.clone()));
    if found.is_some() || context.speculative {
        return found;
    }
    let own = integrals.combinations(prover, &Goal::new(Vec::new(), goal.claim()))?;
    let mut tests = distinct(own.iter().cloned().chain(integrals.members.each()));
    tests.retain(|test| integrals.members.is_test(goal, test));
    tests.sort_by_key(|test| (!own.contains(test), test.terms.len() == 1));
    // What is least among all functions is no larger than at 0.
    tests.extend(tests.first().filter(|_| goal.hypotheses().iter().any(is_variational)).map(Combination::zero));
    let mut choices = Vec::from_iter(tests.iter().map(|test| vec![test.clone()]));
    choices.extend((tests.len() != 1).then_some(tests));
    let count = choices.len();
    let by_tests = |prover: &mut Prover, draft: &Draft| {
        choices.iter().enumerate().find_map(|(at, tests)| {
            let share = 1 + u64::from(at + 1 < count);
            prover.traced("the energy method", share, |prover| by_energy(prover, draft.clone(), integrals, tests))
        })
    };
    prover.in_context(Context { aside: false, ..context }, |prover| {
        (prover.within(2, |prover| lemmas::instantiate(prover, draft.clone())))
            .or_else(|| prover.within(2, |prover| by_peak(prover, draft.clone())))
            .or_else(|| prover.within(2, |prover| by_sides(prover, draft.clone())))
            .or_else(|| by_norm(prover, draft.clone(), integrals))
            .or_else(|| by_tests(prover, &draft))
    })
}
