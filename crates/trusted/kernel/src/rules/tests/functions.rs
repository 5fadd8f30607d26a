//! Properties of functions, gradients, and functions through given points.

use super::*;
use crate::formula::Space;

const NAMES: &str = "H in hilbert_spaces; x, y, v in H; A in bounded(H); f: H -> R; p: H -> partial(R); \
                     q: R -> partial(R); T: H -> H; c, d, s in R";

fn case(rest: &str) -> Case {
    general(&format!("{NAMES} {rest}"))
}

#[test]
fn a_known_property_gives_its_definition() {
    let leaves = |known: &str| case(&format!("| {known} |- c > 0")).leaves(Rule::Definition(0));
    assert_eq!(leaves("minimizes(x, f)"), ["all(f(x) <= f(x'), x') |- c > 0"]);
    assert_eq!(leaves("not minimizes(x, f)"), ["not(all(f(x) <= f(x'), x')) |- c > 0"]);
    for known in ["c > 1", "differentiable(f)", "convex(f) or c > 1"] {
        case(&format!("| {known} |- c > 0")).refuses(Rule::Definition(0), "unfold");
    }
    assert!(case("| convex(f) |- c > 0").step(Rule::Definition(1)).is_none());
}

#[test]
fn a_property_follows_from_its_definition() {
    let case = case("|- lipschitz(T, c)");
    let meaning = case.term("all(all(norm(T(u) - T(w)) <= c*norm(u - w), w in H), u in H)").holds();
    assert_eq!(Vec::from_iter(case.step(Rule::Unfold).unwrap().iter().map(Goal::claim)), [&meaning]);
    self::case("|- not lipschitz(T, c)").refuses(Rule::Unfold, "unfold");
}

#[test]
fn a_property_and_its_points_have_a_value_only_on_their_domain() {
    let case = case("|- c > 0");
    let domain = |text: &str| case.term(text).defined();
    assert_eq!(domain("convex(f)"), Term::truth(true));
    assert_eq!(domain("convex(p)"), case.term("all(defined(p(u)), u in H)"));
    assert_eq!(domain("lipschitz(T, 1/c)"), case.term("c != 0"));
    assert_eq!(domain("grad(f, x)").to_string(), "differentiable(f) or defined(grad(f, x))");
    assert_eq!(
        domain("prox(f, c, x)").to_string(),
        "strongly_convex(f, 0) and c > 0 and (dim >= 1 or defined(prox(f, c, x)))"
    );
}

/// The step for the gradient of a formula in `y` at `x`, or of one in `s` at `c`.
fn differentiate(case: &Case, formula: &str, slope: &str) -> Rule {
    let slope = case.term(slope);
    let [bound, at, direction] =
        if slope.is_number() { ["s", "c", "d"] } else { ["y", "x", "v"] }.map(|x| case.term(x));
    Rule::Differentiate { gradient: case.term(formula).of(&bound).gradient(&at), slope, direction }
}

/// What is left of the first subgoal after multiplying out.
fn demands(formula: &str, slope: &str) -> Vec<String> {
    let (case, meter) = (case("|- x == x and c == c"), meter());
    let mut replay = Replay::new(&case.0, &meter);
    let first = replay.apply(&case.goal(), &differentiate(&case, formula, slope)).unwrap().remove(0);
    let mut pending = replay.apply(&first, &Rule::Expand { equations: Vec::new(), coordinates: false }).unwrap();
    let mut left = Vec::new();
    while let Some(goal) = pending.pop() {
        match replay.apply(&goal, &Rule::Evident).or_else(|_| replay.apply(&goal, &Rule::Unfold)) {
            Ok(parts) => pending.extend(parts),
            Err(_) => left.insert(0, goal.claim().to_string()),
        }
    }
    left
}

#[test]
fn the_chain_rule_gives_the_gradient_and_no_other_vector() {
    for (formula, slope, wrong) in [
        ("norm(y)^2", "2*x", "x"),
        ("norm(y)^4", "4*dot(x, x)*x", "4*x"),
        ("dot(y, A*y)", "A*x + transpose(A)*x", "2*A*x"),
        ("exp(dot(T(x), y))", "exp(dot(T(x), x))*T(x)", "T(x)"),
        ("norm(x - s^2*x)^2", "-4*c*(1 - c^2)*dot(x, x)", "2*(1 - c^2)*dot(x, x)"),
    ] {
        assert_eq!(demands(formula, slope), [""; 0], "{formula}");
        assert!(!demands(formula, wrong).is_empty(), "{formula}");
    }
}

#[test]
fn the_chain_rule_needs_each_part_to_be_differentiable() {
    assert_eq!(demands("norm(y)", "x/norm(x)")[0], "norm(x) != 0");
    assert_eq!(demands("abs(dot(x, y))", "x")[0], "dot(x, x) != 0");
    assert_eq!(demands("if(dot(x, y) > 1, 1, 0)", "0*x")[0], "dot(x, x) != 1");
    assert_eq!(demands("0*f(y)", "0*x")[0], "differentiable(f) or defined(grad(f, x))");
    assert_eq!(demands("norm(y)^2 + 1/c", "2*x"), ["c != 0"]);
    let case = case("|- c > 0");
    for formula in ["dot(T(y), y)", "norm(dot(x, y)*A)", "dot(grad(f, y), x)", "max(k*dot(x, y), k in 1..floor(c))"] {
        case.refuses(differentiate(&case, formula, "x"), "derivative");
    }
}

#[test]
fn having_a_value_at_a_point_is_not_having_one_near_it() {
    assert_eq!(demands("if(defined(q(s)), 1, 0)", "0"), ["false"]);
    assert_eq!(demands("if(defined(max(q(k*s), k in 1..floor(c))), 1, 0) + 0*q(0)", "0"), ["false"]);
}

#[test]
fn the_direction_is_new() {
    let case = case("|- x == x");
    case.refuses(differentiate(&case, "norm(y)^2", "v"), "not a new variable");
    case.refuses(differentiate(&case, "dot(v, y)", "x"), "not a new variable");
    let used = self::case("| v == 0 |- x == x");
    used.refuses(differentiate(&used, "norm(y)^2", "x"), "not a new variable");
    let step = |gradient: &str, direction: &str| Rule::Differentiate {
        gradient: case.term(gradient),
        slope: case.term("x"),
        direction: case.term(direction),
    };
    case.refuses(step("T(x)", "v"), "derivative");
    case.refuses(step("grad(f, x)", "0*v"), "not a variable");
    case.refuses(step("grad(f, x)", "d"), "not of the sort");
}

/// The data are numbers, or vectors of the plane as `a : b`.
fn extension(case: &Case, name: &str, args: &str) -> Term {
    let axis = |i: i64| Term::basis(Space::Fixed(2), &i.into());
    let read = |text: &str| match text.split_once(':') {
        Some((a, b)) => case.term(a) * axis(1) + case.term(b) * axis(2),
        None => case.term(text),
    };
    Term::extension(name, args.split([',', ';']).map(read).collect()).unwrap()
}

#[test]
fn data_extend_if_each_ordered_pair_meets_the_hypotheses() {
    let case = case("|- c > 0");
    for (name, right, wrong) in [
        ("smooth_extension", "0, 1; 0, 0, 0; 1, 1, 1/2", "0, 1; 0, 0, 0; 1, 1, 1/2 - 10^(-30)"),
        ("smooth_extension", "-1, 1; 0, 0, 0", "-2, 1; 0, 0, 0"),
        ("smooth_extension", "0, 1; 0:0, 0:0, 0", "1, 1; 0:0, 0:0, 0"),
        ("convex_extension", "0; 0, 0, 0; 1, 1, 1", "0; 0, 0, 0; 1, 1, 2"),
        ("convex_lipschitz_extension", "5; 0:0, 3:4, 0", "4.9; 0:0, 3:4, 0"),
        ("convex_lipschitz_extension", "1; 0, 0, 0; 1, 1, 1", "1; 0, 0, 0; 1, 2, 1"),
        ("lipschitz_extension", "1; 0:0, 0; 1:1, 1.41; 3:4, 5", "1; 0:0, 0; 1:1, 1.41; 0:0, 0.001"),
        ("lipschitz_extension", "sqrt(2); 0, 0:0; 1, 1:0.999", "sqrt(2); 0, 0:0; 1, 1:1 + 10^(-100)"),
        ("cocoercive_extension", "1; 0, 0; 1, 1", "0; 0, 0; 0, 1"),
        ("monotone_extension", "0; 0:0, 0:0; 1:0, 0:1", "0; 0:0, 0:0; 0:0, 0:1"),
        ("convex_hull", "-1, 0; 2, 1", "1/2, 0; 2, 1"),
    ] {
        assert!(case.step(Rule::Extend(extension(&case, name, right))).is_some(), "{name} for {right}");
        case.refuses(Rule::Extend(extension(&case, name, wrong)), "do not meet the hypotheses");
    }
}

#[test]
fn an_extension_has_the_conclusion_at_each_datum() {
    let (case, meter) = (case("|- c > 0"), meter());
    let (f, mut replay) = (extension(&case, "lipschitz_extension", "2; 0, 1; 1, 3"), Replay::new(&case.0, &meter));
    let goals = replay.apply(&case.goal(), &Rule::Extend(f.clone())).unwrap();
    let is_lipschitz = Term::property("lipschitz", &[&f, &2.into()]).unwrap();
    let at = |x: i64, y: i64| f.at(&x.into()).equals(&y.into());
    assert_eq!(goals[0].hypotheses(), [is_lipschitz, at(0, 1), at(1, 3)]);
    assert_eq!(replay.into_theorems(), ["lipschitz_extension"].into());
}

#[test]
fn the_data_are_whole_constants_with_a_value() {
    let case = case("|- c > 0");
    for args in ["c; 0, 0", "1; c, 0", "1; x, 0", "1; 0, 1/0"] {
        case.refuses(Rule::Extend(extension(&case, "lipschitz_extension", args)), "witness");
    }
    case.refuses(Rule::Extend(case.term("f")), "witness");
    // Multiplying out drops what has no value.
    let dropped = extension(&case, "lipschitz_extension", "1; 0, sqrt(-1)^2:0");
    assert_eq!(case.leaves(Rule::Extend(dropped))[0], " |- false");
    for count in [0, 1, 2, 4] {
        assert_eq!(Term::extension("lipschitz_extension", vec![Term::one(); count]), None);
    }
}

#[test]
fn a_function_that_builds_an_extension_still_needs_its_argument() {
    let case = case("|- c > 0");
    let function = extension(&case, "lipschitz_extension", "s; 0, 0").at(&Term::zero()).of(&case.term("s"));
    assert_eq!(function.at(&case.term("1/c")).defined(), case.term("c != 0"));
}
