//! Every fact of the library is true in random finite models, and every hypothesis of an axiom is needed there.
//!
//! The second half shows that the models are rich enough to catch a hypothesis that was left out. They cannot catch a
//! statement that fails only in infinite dimension.

use lemmacheck_kernel::formula::Term;
use lemmacheck_kernel::library::{FACTS, Fact, parse};
use lemmacheck_kernel::{Claim, Problem, Statement};

use crate::draw::Draw;
use crate::model::Model;
use crate::seeds::seeds;

const STEPS: usize = 60;
/// The models that a fact is tried on, and the walks that may be spent on finding them or a counterexample.
const AXIOM_MODELS: usize = 400;
const LEMMA_MODELS: usize = 100;
const WALKS: usize = 2000;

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

fn has_counterexample(claim: &Claim, hypotheses: &[Term], conclusion: &Term) -> bool {
    models(claim, hypotheses, 0).any(|model| !model.holds(conclusion))
}

/// The fact with one piece of text in its claim changed.
pub fn mutated(facts: &[Fact], name: &str, from: &str, to: &str) -> Problem {
    let statement = &facts.iter().find(|fact| fact.name == name).expect(name).statement;
    assert!(statement.claim.contains(from), "`{name}` does not say `{from}`");
    parse(&Statement { claim: statement.claim.replacen(from, to, 1), ..statement.clone() }).unwrap()
}

fn assert_true(fact: &Fact, count: usize) {
    let claim = fact.problem().claim();
    for seed in seeds(1) {
        let models = Vec::from_iter(models(claim, &claim.hypotheses, seed).take(count));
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
fn every_lemma_is_true() {
    FACTS.iter().filter(|fact| fact.source.is_none()).for_each(|lemma| assert_true(lemma, LEMMA_MODELS));
}

#[test]
fn every_hypothesis_of_an_axiom_is_needed() {
    for axiom in axioms() {
        let (claim, assumptions) = (axiom.problem().claim(), &axiom.statement.assume);
        for (position, text) in (claim.hypotheses.len() - assumptions.len()..).zip(assumptions) {
            // A function of X that is a Borel function of the outcome is a Borel function of X, by Lusin's separation
            // theorem. These two hypotheses only keep the axiom to what its source says.
            if axiom.name == "independent_product" && text.starts_with("borel") {
                continue;
            }
            let mut others = claim.hypotheses.clone();
            others.remove(position);
            assert!(has_counterexample(claim, &others, &claim.conclusion), "`{}` holds without `{text}`", axiom.name);
        }
    }
}

#[test]
fn an_axiom_without_hypotheses_fails_if_one_side_changes_by_a_hundredth() {
    for axiom in axioms().filter(|axiom| axiom.statement.assume.is_empty()) {
        let claim = axiom.problem().claim();
        let conclusion = &claim.conclusion;
        let sides = conclusion.as_equation().or(conclusion.as_comparison().map(|_| conclusion.args()));
        let Some([left, right]) = sides else { panic!("there is no mutation for `{}`", axiom.name) };
        let scaled = |percent: i64| conclusion.with_args(vec![left.clone(), Term::number(percent) / 100 * right]);
        let fails = |percent| has_counterexample(claim, &claim.hypotheses, &scaled(percent));
        assert!(fails(99) || fails(101), "`{}` holds with room to spare", axiom.name);
    }
}

#[test]
fn an_axiom_about_functions_fails_with_a_stronger_conclusion() {
    for (name, from, to) in [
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
        ("lipschitz_borel", "borel(f)", "borel(f) and lipschitz(f, G/2)"),
        ("differentiable_borel", "borel(f)", "borel(f) and convex(f)"),
        ("convex_borel", "borel(f)", "borel(f) and differentiable(f)"),
        ("mean_dominated", "defined(E(f(outcome)))", "E(norm(f(outcome))) <= abs(c)"),
        ("independent_product", "dot(U, V)) == dot(E(U), E(V))", "dot(U, U + V)) == dot(E(U), E(U + V))"),
        ("independent_product", "dot(E(U), E(V))", "dot(u(X(1/8)), v(Y(1/8)))"),
    ] {
        let problem = mutated(&FACTS, name, from, to);
        let claim = problem.claim();
        assert!(has_counterexample(claim, &claim.hypotheses, &claim.conclusion), "`{name}` holds with `{to}`");
    }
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
        assert!(has_counterexample(mistake, &mistake.hypotheses, &mistake.conclusion), "{claim}");
    }
}
