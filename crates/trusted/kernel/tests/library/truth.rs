//! Every fact of the library is true in random finite models, and every hypothesis of an axiom is needed there.
//!
//! The second half shows that the models are rich enough to catch a hypothesis that was left out. They cannot catch a
//! statement that fails only in infinite dimension.

use std::collections::BTreeSet;

use lemmacheck_kernel::formula::Term;
use lemmacheck_kernel::library::{FACTS, Fact, parse};
use lemmacheck_kernel::{Claim, Problem, Statement};

use crate::draw::Draw;
use crate::model::Model;
use crate::recipes::Recipes;
use crate::seeds::seeds;

const STEPS: usize = 60;
/// The models that a fact is tried on, and the walks that may be spent on finding them or a counterexample.
const AXIOM_MODELS: usize = 400;
const LEMMA_MODELS: usize = 100;
const WALKS: usize = 2000;
/// The draws that may be spent on that where there is a recipe.
const DRAWS: usize = 20_000;

/// The hypotheses that no model shows to be needed, by how they start.
const NOT_SEEN_TO_BE_NEEDED: [(&str, &str); 3] = [
    // A function of X that is a Borel function of the outcome is a Borel function of X, by Lusin's separation theorem.
    // These two only keep the axiom to what its source says.
    ("independent_product", "borel"),
    // This rules out a set that fails to be Borel only on a null set or outside (0, 1).
    ("mean_vanishes", "borel(D)"),
    // This rules out a bounded Borel function with no integral in Riemann's sense.
    ("mean_integral", "defined(integral"),
];

/// The distinct models of the hypotheses on a random walk, which never goes to a model that meets fewer of them.
fn walk(claim: &Claim, hypotheses: &[Term], draw: &mut Draw) -> Vec<Model> {
    let unmet = |model: &Model, most: usize| hypotheses.iter().filter(|each| !model.holds(each)).take(most).count();
    let (mut model, mut found) = (draw.model(claim), Vec::new());
    let mut distance = unmet(&model, usize::MAX);
    for _ in 0..STEPS {
        let next = draw.neighbour(&model);
        let next_distance = unmet(&next, distance + 1);
        if next_distance <= distance {
            (model, distance) = (next, next_distance);
            found.extend((distance == 0).then(|| model.clone()));
        }
        // Short walks give more varied models.
        if found.len() == 8 {
            break;
        }
    }
    found
}

pub fn models<'a>(claim: &'a Claim, hypotheses: &'a [Term], seed: u64) -> impl Iterator<Item = Model> + 'a {
    let mut draw = Draw::new(seed);
    (0..WALKS).flat_map(move |_| walk(claim, hypotheses, &mut draw))
}

/// By the recipe for the fact of this name, if there is one.
fn models_for<'a>(
    name: &'a str,
    claim: &'a Claim,
    hypotheses: &'a [Term],
    seed: u64,
) -> Box<dyn Iterator<Item = Model> + 'a> {
    let Some(recipes) = Recipes::of(name) else { return Box::new(models(claim, hypotheses, seed)) };
    let mut draw = Draw::new(seed);
    let drawn = (0..DRAWS).map(move |_| recipes.model(name, claim, &mut draw));
    Box::new(drawn.filter(|model| hypotheses.iter().all(|each| model.holds(each))))
}

fn has_counterexample(name: &str, claim: &Claim, hypotheses: &[Term], conclusion: &Term) -> bool {
    models_for(name, claim, hypotheses, 0).any(|model| !model.holds(conclusion))
}

/// The fact with one piece of text changed, in its claim if that has it.
pub fn mutated(facts: &[Fact], name: &str, from: &str, to: &str) -> Problem {
    let mut statement = facts.iter().find(|fact| fact.name == name).expect(name).statement.clone();
    let mut texts = std::iter::once(&mut statement.claim).chain(&mut statement.assume).chain(&mut statement.lets);
    let text = texts.find(|text| text.contains(from)).unwrap_or_else(|| panic!("`{name}` does not say `{from}`"));
    *text = text.replacen(from, to, 1);
    parse(&statement).unwrap()
}

fn assert_true(fact: &Fact, count: usize) {
    let claim = fact.problem().claim();
    for seed in seeds(1) {
        let models = Vec::from_iter(models_for(&fact.name, claim, &claim.hypotheses, seed).take(count));
        assert_eq!(models.len(), count, "the hypotheses of `{}` are met too seldom", fact.name);
        for model in models {
            assert!(model.holds(&claim.conclusion), "`{}` fails in {model:?}", fact.name);
        }
    }
}

/// All that the kernel takes without a proof.
fn axioms() -> impl Iterator<Item = &'static Fact> {
    FACTS.iter().filter(|fact| fact.source.is_some())
}

#[test]
fn every_axiom_is_true() {
    axioms().for_each(|axiom| assert_true(axiom, AXIOM_MODELS));
}

#[test]
fn a_recipe_meets_the_hypotheses_in_both_its_dimensions() {
    for axiom in axioms().filter(|axiom| Recipes::of(&axiom.name).is_some()) {
        let claim = axiom.problem().claim();
        let models = models_for(&axiom.name, claim, &claim.hypotheses, 0).take(20);
        let dimensions = BTreeSet::from_iter(models.map(|model| model.dimensions));
        let is_fixed = claim.spaces.is_empty() || axiom.statement.assume.iter().any(|text| text == "d == 1");
        assert_eq!(dimensions.len(), if is_fixed { 1 } else { 2 }, "{}", axiom.name);
    }
}

#[test]
fn every_lemma_is_true() {
    FACTS.iter().filter(|fact| fact.source.is_none()).for_each(|lemma| assert_true(lemma, LEMMA_MODELS));
}

#[test]
fn every_hypothesis_of_an_axiom_is_needed() {
    let mut idle = Vec::new();
    for axiom in axioms() {
        let (claim, assumptions) = (axiom.problem().claim(), &axiom.statement.assume);
        for (position, text) in (claim.hypotheses.len() - assumptions.len()..).zip(assumptions) {
            if NOT_SEEN_TO_BE_NEEDED.iter().any(|(name, start)| axiom.name == *name && text.starts_with(start)) {
                continue;
            }
            let mut others = claim.hypotheses.clone();
            others.remove(position);
            if !has_counterexample(&axiom.name, claim, &others, &claim.conclusion) {
                idle.push((&axiom.name, text));
            }
        }
    }
    assert!(idle.is_empty(), "each of these axioms holds without the hypothesis: {idle:#?}");
}

#[test]
fn an_axiom_without_hypotheses_fails_if_one_side_changes_by_a_hundredth() {
    // `domain_constants` only gives signs.
    for axiom in axioms().filter(|axiom| axiom.statement.assume.is_empty() && axiom.name != "domain_constants") {
        let claim = axiom.problem().claim();
        let conclusion = &claim.conclusion;
        let sides = conclusion.as_equation().or(conclusion.as_comparison().map(|_| conclusion.args()));
        let Some([left, right]) = sides else { panic!("there is no mutation for `{}`", axiom.name) };
        let scaled = |percent: i64| conclusion.with_args(vec![left.clone(), Term::number(percent) / 100 * right]);
        let fails = |percent| has_counterexample(&axiom.name, claim, &claim.hypotheses, &scaled(percent));
        assert!(fails(99) || fails(101), "`{}` holds with room to spare", axiom.name);
    }
}

/// Each is an axiom, a piece of its text, and what makes it false in place of that.
fn assert_false_when_changed(changes: &[(&str, &str, &str)]) {
    let survivors = Vec::from_iter(changes.iter().filter(|(name, from, to)| {
        let problem = mutated(&FACTS, name, from, to);
        let claim = problem.claim();
        !has_counterexample(name, claim, &claim.hypotheses, &claim.conclusion)
    }));
    assert!(survivors.is_empty(), "these changes leave an axiom true: {survivors:#?}");
}

#[test]
fn an_axiom_about_functions_fails_with_a_stronger_conclusion() {
    assert_false_when_changed(&[
        ("differentiable_everywhere", "differentiable(f)", "smooth(f, 1)"),
        ("gradient_limit", ">= a", "> a"),
        ("gradient_limit", "s*", ""),
        ("gradient_unique", "== g", "== -g"),
        ("mean_value", "b/2", "b/3"),
        ("mean_value", "b/2", "b"),
        ("subgradient_exists", "subgradient(g, f, x)", "(subgradient(g, f, x) and defined(grad(f, x)))"),
        (
            "prox_minimizes",
            "norm(p - x)^2/(2*t) <= f(v) + norm(v - x)^2/(2*t)",
            "norm(p - x)^2/t <= f(v) + norm(v - x)^2/t",
        ),
        ("projection", "dot(x - p", "dot(p - x"),
        ("projection", "v in K", "v in H"),
        ("supremum_bound", "<=", "<"),
        ("supremum_least", "<=", "<"),
        ("intermediate_value", "[0, 1]", "[0, 1/2]"),
        ("limit_near", "eventually(D, p)", "all(x in p, x in D)"),
        ("limit_reached", "== c", "== -c"),
        ("decrease_vanishes", "limit(integers, s)", "s(m)"),
        ("mean_vanishes", "== 1", "< 1"),
        ("lipschitz_borel", "borel(f)", "borel(f) and lipschitz(f, G/2)"),
        ("differentiable_borel", "borel(f)", "borel(f) and convex(f)"),
        ("convex_borel", "borel(f)", "borel(f) and differentiable(f)"),
        ("mean_dominated", "defined(E(f(outcome)))", "E(norm(f(outcome))) <= abs(c)"),
        ("independent_product", "dot(U, V)) == dot(E(U), E(V))", "dot(U, U + V)) == dot(E(U), E(U + V))"),
        ("independent_product", "dot(E(U), E(V))", "dot(u(X(1/8)), v(Y(1/8)))"),
    ]);
}

#[test]
fn an_axiom_about_domains_fails_if_it_is_changed() {
    assert_false_when_changed(&[
        ("domain_constants", "volume(Omega) > 0", "volume(Omega) > 1/4"),
        ("domain_constants", "poincare(Omega) > 0", "poincare(Omega) > 1/8"),
        ("domain_constants", "volume(Omega) > 0", "domain(Omega)"),
        ("chart", "outcome) in", "outcome)/2 in"),
        ("box_constants", "(b - a)^d", "(b - a)"),
        ("box_constants", "sqrt(d)", "d"),
        ("box_constants", "pi*", "3.14159*"),
        ("interval_chart", "a + (b - a)*outcome", "b - (b - a)*outcome"),
        ("sobolev_step", "z, y, k", "1, y, k"),
        ("sobolev_step", " and k(w) == s*g(w) + t*h(w)", ""),
        ("sobolev_second_step", "z, v, h, m", "0, v, h, m"),
        ("sobolev_second_step", " and n(w) == s*l(w) + t*m(w)", ""),
        ("sobolev_boundary", "0, u, g)", "0, u, g) and u(1/2) == 0"),
        ("sobolev_order", "z, u, g)", "1, u, g)"),
        ("poincare", "poincare(Omega)", "0.99*poincare(Omega)"),
        ("poincare", "Omega, 1", "Omega, 0"),
        ("poincare", "V*dot(g", "dot(g"),
        ("by_parts", " + ", " - "),
        ("by_parts", "Omega, 1", "Omega, 0"),
        ("green", "l(outcome)", "1.01*l(outcome)"),
        ("green", "Omega, 1", "Omega, 0"),
        ("weak_solution", "v in sobolev0", "v in sobolev"),
        ("weak_solution", "a(x) >= m", "a(x) >= 0"),
        ("weak_solution", " and c(x) >= 0", ""),
        ("interval_sobolev", " and u(1) == 0", ""),
        ("interval_sobolev", "(b - a)*g", "g"),
        ("interval_sobolev_second", "s(0) == 0 and ", ""),
        ("interval_sobolev_second", "(b - a)*l", "l"),
        ("mean_integral", "== integral", "== 1.01*integral"),
    ]);
}

#[test]
fn an_axiom_about_lebesgue_spaces_fails_if_it_is_changed() {
    assert_false_when_changed(&[
        ("lebesgue_mean", "(f, 1)", "(f, 1.01)"),
        ("lebesgue_dominated", "(f, r)", "(f, r/2)"),
        ("peak_bound", "<= peak(f)", "<= 0.99*peak(f)"),
        ("peak_bound", ">= 0", "> 0"),
        ("peak_bound", "(f, 0)", "(f, 1/2)"),
        ("peak_least", "<= c", "< c"),
        ("peak_least", "== 1", ">= 3/4"),
        ("holder_mean", "<= E", "<= 0.99*E"),
        ("holder_mean", "V*h", "h"),
        ("holder_mean", "u, 1/p", "u, 1/q"),
    ]);
}

#[test]
fn an_axiom_about_operators_fails_if_it_is_changed() {
    assert_false_when_changed(&[
        ("symmetric_self_adjoint", "L(x) == A*x", "not defined(L(x)) or L(x) == A*x"),
        ("self_adjoint_linear", "t*L(y)", "s*L(y)"),
        ("calculus_bounded", "abs(f(t))", "f(t)"),
        ("calculus_domain", "t*f(t)", "f(t)"),
        ("calculus_eigenvector", "f(t)*x", "f(-t)*x"),
        ("form_spectrum", "s*t < c", "s*t <= c"),
        ("davis_kahan", "gap*", "1.01*gap*"),
        ("davis_kahan", "c + gap", "c"),
    ]);
}

#[test]
fn plausible_mistakes_are_caught() {
    for (vars, assume, claim) in [
        ("H in hilbert_spaces; A, B in bounded(H)", "", "exp(A + B) == exp(A)*exp(B)"),
        ("d in 1..; A, B, C in R^(d, d)", "", "trace(A*B*C) == trace(A*C*B)"),
        (
            "H in hilbert_spaces; A in bounded(H); c in R",
            "all(dot(v, A*v) <= c*dot(v, v), v in H)",
            "norm(A) <= abs(c)",
        ),
        ("H, K in hilbert_spaces; A in bounded(H, K); B in bounded(K, H)", "B*A == I", "A*B == I"),
        ("H in hilbert_spaces; A in bounded(H); k in Z", "defined(A^k)", "defined(A^(k - 1))"),
        ("f: R -> partial(R); a, b in Z", "all(f(k) >= 0, k in a..b)", "max(f(k), k in a..b) >= 0"),
        ("s: R -> partial(R)", "all(abs(s(k)) <= 1, k in 0..)", "limit(integers, s) <= 1"),
        ("s: R -> partial(R)", "all(s(k) > 0, k in 0..3); defined(limit(integers, s))", "limit(integers, s) > 0"),
        ("D: R -> conditions; s: R -> partial(R)", "all(s(x) == 0, x in D)", "limit(D, s) == 0"),
    ] {
        let list = |text: &str| text.split_terminator(';').map(|entry| entry.trim().to_owned()).collect();
        let statement = Statement { vars: list(vars), assume: list(assume), claim: claim.into(), ..Default::default() };
        let problem = parse(&statement).unwrap();
        let mistake = problem.claim();
        assert!(has_counterexample(claim, mistake, &mistake.hypotheses, &mistake.conclusion), "{claim}");
    }
}
