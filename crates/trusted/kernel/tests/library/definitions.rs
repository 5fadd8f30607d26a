//! Each definition is true of just those functions and sets that are known in closed form to have the property.

use lemmacheck_kernel::Claim;
use lemmacheck_kernel::formula::Term;
use lemmacheck_kernel::library::DEFINITIONS;

use crate::maps::Map;
use crate::model::Model;
use crate::seeds::seeds;
use crate::truth::{models, mutated};

const MODELS: usize = 200;

/// A model in which the conclusion and the property differ, among many that have the property and as many that lack it.
fn disagreement(name: &str, claim: &Claim, seed: u64) -> Option<Model> {
    let property = Term::property(name, &Vec::from_iter(claim.variables.iter().map(|own| &own.term))).unwrap();
    [property.not(), property.clone()].into_iter().find_map(|side| {
        // Finitely many points need not show that a function is wild.
        let tame = |model: &Model| model.maps().all(Map::is_borel);
        let hypotheses = [&claim.hypotheses[..], &[side]].concat();
        let models = Vec::from_iter(models(claim, &hypotheses, seed).filter(tame).step_by(4).take(MODELS));
        assert_eq!(models.len(), MODELS, "`{name}` is too seldom true or false");
        models.into_iter().find(|model| model.holds(&property) != model.holds(&claim.conclusion))
    })
}

#[test]
fn every_definition_agrees_with_the_closed_form() {
    for (definition, seed) in DEFINITIONS.iter().flat_map(|definition| seeds(1).map(move |seed| (definition, seed))) {
        // A model has a largest number, so a threshold has to stop short of it.
        let bounded =
            (definition.name == "eventually").then(|| mutated(&DEFINITIONS, "eventually", "m in R", "m in [0, 64]"));
        let model = disagreement(&definition.name, bounded.as_ref().unwrap_or(definition.problem()).claim(), seed);
        assert!(model.is_none(), "`{}` is wrong in {model:?}", definition.name);
    }
}

#[test]
fn a_changed_definition_does_not() {
    for (name, from, to) in [
        ("strongly_convex", "mu/2", "mu"),
        ("strongly_convex", "mu/2", "mu/4"),
        ("strongly_convex", "[0, 1]", "[0, 2]"),
        ("lipschitz", "G*", "G^2*"),
        ("lipschitz", "G*", "abs(G)*"),
        ("smooth", "L*", "L/2*"),
        (
            "smooth",
            "norm(grad(f, u) - grad(f, v)) <= L*norm(u - v)",
            "dot(grad(f, u) - grad(f, v), u - v) <= L*norm(u - v)^2",
        ),
        ("subgradient", "v - x", "x - v"),
        ("minimizes", "f(x) <= f(v)", "f(x) < f(v) or v == x"),
        ("minimizes_on", "x in K and ", ""),
        ("minimizes_on", "v in K", "v in H"),
        ("strongly_monotone", "mu*", "mu/2*"),
        ("cocoercive", "norm(T(u) - T(v))", "norm(u - v)"),
        ("convex_set", "p in K", "p in H"),
        ("convex_set", "x in H", "x in K"),
        ("subspace", "t in R", "t in [0, 1]"),
        ("subspace", "u + t*v", "u + t*(v - u)"),
        ("box", "(a, b)", "[a, b)"),
        ("box", "(a, b)", "(a, b]"),
        ("eventually", "x in D), m in R", "x in R), m in [0, 64]"),
    ] {
        let problem = mutated(&DEFINITIONS, name, from, to);
        assert!(disagreement(name, problem.claim(), 0).is_some(), "`{name}` means the same with `{to}`");
    }
}
