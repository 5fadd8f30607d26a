//! Expectations: how they are read and folded, which are taken to be finite, and relations between them.

use super::*;
use crate::Integrate;
use crate::formula::{Sort, Symbol};

const NAMES: &str = "X, Y in random(R); f: R -> R; c, w in R; j in Z";

fn random(claim: &str) -> Case {
    general(&format!("{NAMES} |- {claim}"))
}

/// The formula in random variables, at the outcome `w`.
fn at_outcome(case: &Case, text: &str) -> Term {
    let mean = case.term(&format!("E({text})"));
    mean.arguments_of(Symbol::Mean).unwrap()[0].at(&case.term("w"))
}

fn step(case: &Case, variable: &str, parts: &[[&str; 2]], sign: Signed, almost_surely: Vec<Term>) -> Rule {
    let parts = parts.iter().map(|[factor, mean]| [case.term(factor), case.term(mean), Term::one()]).collect();
    Rule::Integrate(Integrate { variable: case.term(variable), parts, constant: Term::one(), sign, almost_surely })
}

#[test]
fn a_relation_at_each_outcome_holds_between_expectations() {
    let case = random("c > 0");
    assert_eq!(
        case.leaves(step(&case, "w", &[["1", "E(X^2)"], ["c", "E(X)"]], Signed::Positive, Vec::new())),
        [" |- defined(E(X^2))", " |- defined(E(X))", " |- 1 + X(w)^2 + c*X(w) > 0", "1 + E(X^2) + c*E(X) > 0 |- c > 0"]
    );
}

#[test]
fn an_event_that_is_assumed_has_probability_one() {
    let case = random("c > 0");
    let event = at_outcome(&case, "X").at_least(&Term::zero());
    let leaves = case.leaves(step(&case, "w", &[["c", "E(X)"]], Signed::Positive, vec![event.clone()]));
    assert_eq!(leaves[2..], [" |- E(if(X >= 0, 1, 0)) == 1", "X(w) >= 0 |- 1 + c*X(w) > 0", "1 + c*E(X) > 0 |- c > 0"]);
    let sum = [["1", "sum(f(k), k in 1..3 + floor(c))"]];
    case.refuses(step(&case, "j", &sum, Signed::Zero, vec![event]), "not sums or integrals");
    case.refuses(step(&case, "w", &[["1", "E(X)"]], Signed::Zero, vec![Term::one()]), "not a condition");
}

#[test]
fn the_outcome_is_a_new_real_and_the_parts_are_all_expectations() {
    let case = random("c > 0");
    for (variable, parts, reason) in [
        ("j", &[["1", "E(X)"]][..], "not sums or integrals"),
        ("w", &[["1", "E(X)"], ["1", "integral(f(x), x in [0, 1])"]], "not sums or integrals"),
        ("c", &[["1", "E(X)"]], "not a new variable"),
        ("w", &[["w", "E(X)"]], "depends on the variable"),
        ("w", &[["1", "E(X - w)"]], "depends on the variable"),
    ] {
        case.refuses(step(&case, variable, parts, Signed::NonNegative, Vec::new()), reason);
    }
}

#[test]
fn the_mean_of_a_step_function_is_a_sum() {
    let case = random("c > 0");
    let mean = |text: &str| case.term(text).mean(&case.term("w"));
    assert_eq!(mean("if(w < 1/4, 8, if(w <= 3/4, 2, 0))"), Term::number(3));
    assert_eq!(mean("if(w == 1/2 or w > 1 or w < -3, 1/0, 5)"), Term::number(5));
    assert_eq!(mean("if(w < 1/100, 1/0, 5)").defined(), Term::truth(false));
    for text in ["w", "if(w < c, 1, 0)", "if(w < 1/2, w, 0)", "if(w^2 < 1/4, 1, 0)", "sum(k*w, k in 1..j)", "f(w)"] {
        assert!(mean(text).arguments_of(Symbol::Mean).is_some(), "{text}");
    }
    // It may depend on the outcome, so that the probability need not be 0 or 1.
    let event = Term::unknown().at_least(&Term::zero());
    assert!(event.probability(&case.term("w")).arguments_of(Symbol::Mean).is_some());
}

#[test]
fn step_functions_are_independent_if_probabilities_multiply() {
    let case = random("c > 0");
    let are_independent = |x: &str, y: &str| {
        let [x, y] = [x, y].map(|event| case.term(&format!("if({event}, 1, 0)")).of(&case.term("w")));
        Term::symbol(Symbol::Independent, &[&x, &y])
    };
    assert_eq!(are_independent("w < 1/2", "w > 1/4 and w < 3/4"), Term::truth(true));
    assert_eq!(are_independent("w < 1/2", "w > 1/4 and w < 4/5"), Term::truth(false));
    assert_eq!(are_independent("w < 1/2", "w < 1/2"), Term::truth(false));
    assert_eq!(are_independent("w < 1/2", "w < 1/4 or 1/0 > 0").defined(), Term::truth(false));
}

#[test]
fn a_formula_is_borel_if_the_functions_in_it_are() {
    let (case, meter) = (random("c > 0"), meter());
    let unfolded = |formula: Term| {
        let goal = Goal::new(Vec::new(), &Term::symbol(Symbol::Borel, &[&formula.of(&case.term("w"))]));
        let parts = Replay::new(&case.0, &meter).apply(&goal, &Rule::Unfold).ok()?;
        Some(Vec::from_iter(parts.iter().map(|part| part.claim().to_string())).join("; "))
    };
    assert_eq!(unfolded(case.term("floor(w)/w + f(c)")).unwrap(), "");
    assert_eq!(unfolded(at_outcome(&case, "if(f(X) > 0, 1, 0)")).unwrap(), "borel(X) and borel(f)");
    assert_eq!(unfolded(case.term("sum(f(k*w), k in 1..j)")).unwrap(), "borel(f)");
    // A projection of a Borel set need not be Borel.
    for text in ["if(all(f(w + x) > 0, x in [0, 1]), 1, 0)", "integral(f(w*x), x in [0, 1])"] {
        assert_eq!(unfolded(case.term(text)), None, "{text}");
    }
    assert_eq!(unfolded(Term::unknown()), None);
    let of_two = Term::variable_of("g", &Sort::function(&[Sort::NUMBER, Sort::NUMBER], Sort::NUMBER).unwrap(), true);
    assert_eq!(unfolded(Term::symbol(Symbol::Apply, &[&of_two, &case.term("w"), &case.term("c")])), None);
}

/// Whether the hypotheses leave out each distribution that has no finite `E(X)`, for one value of `c`.
fn leaves_out(claim: &str, c: i64) -> bool {
    let case = case(&format!("{NAMES} |- {claim}"));
    let hypotheses = Term::all(case.0.claim().hypotheses.clone()).substitute(&case.term("c"), &c.into());
    hypotheses.operands(&crate::formula::Op::And).contains(&case.term("E(X)").converges())
}

#[test]
fn only_an_expectation_that_is_reached_is_taken_to_be_finite() {
    for claim in ["c > 0 and E(X) > 0", "c <= 0 or E(X) > 0", "if(c > 0, E(X), 0) > 0", "if(c <= 0, 0, Var(X)) > 0"] {
        assert!(leaves_out(claim, 1) && !leaves_out(claim, 0), "{claim}");
    }
    assert!(leaves_out("P(Y > E(X)) > 0", 0) && leaves_out("1/c > 0 or E(X) > 0", -1));
    for claim in ["1/c > 0 or E(X) > 0", "E(if(Y > 0, E(X), 0)) > 0", "all(E(X) > k, k in 1..c)", "P(X > 0) > 0"] {
        assert!(!leaves_out(claim, 0), "{claim}");
    }
    assert_eq!(random("c > 0").term("integral(E(exp(s*X)), s in (0, 1))").converges(), Term::truth(true));
    assert!(leaves_out("all(k > 0, k in [c, E(X)])", 0));
    // What is not Borel, or lacks a value too often, stays in and makes the statement undefined.
    assert_eq!(
        random("c > 0").term("E(1/f(X))").converges().to_string(),
        "not(borel((x') -> 1/f(X(x')))) or not(E(if(f(X) != 0, 1, 0)) == 1) or defined(E(1/f(X)))"
    );
}

#[test]
fn an_expectation_does_not_mistake_a_random_value_for_a_fixed_one() {
    let parse = |lets: &str, claim: &str| {
        let lets = lets.split("; ").map(String::from).collect();
        Problem::parse(&Statement { lets, ..statement(&format!("{NAMES} |- {claim}")) }, &[]).map(Case)
    };
    for (lets, claim) in [
        ("F(t) = P(X <= t)", "E(F(X)) == 1"),
        ("F(t) = P(X <= t); U = F(Y)", "E(U) == 1"),
        ("m(Z) = E(Z); g(t) = m(t*X)", "E(g(Y)) == E(X*Y)"),
        ("x[0] = X; x[k+1] = x[k] - E(x[k])", "E(x[1]^2) == 0"),
        ("m(Z) = E(Z); x[0] = 0; x[k+1] = X + m(x[k])", "Var(x[2]) == 4*Var(X)"),
        ("g(Z) = Z - E(Z)", "E(iterate(g, 1, X)^2) == 0"),
        ("g(Z) = Z - E(Z); x[0] = X; x[k+1] = iterate(g, 1, x[k])", "E(x[1]^2) == 0"),
    ] {
        let error = parse(lets, claim).err().unwrap_or_else(|| panic!("{lets} is accepted"));
        assert!(error.message.contains("reads two ways"), "{lets}: {error:?}");
    }
    for (lets, formula, meaning) in [
        ("cov(U, V) = E(U*V) - E(U)*E(V)", "cov(X, Y)", "E(X*Y) - E(X)*E(Y)"),
        ("g(Z, t) = Z*P(Y <= t)", "E(g(X, c))", "E(X*P(Y <= c))"),
        ("v[0] = c; v[k+1] = E(max(X, v[k]))", "v[1]", "E(max(X, c))"),
        ("g(t) = E(max(X, t))", "iterate(g, 1, c)", "c*0 + E(max(X, c))"),
    ] {
        let case = parse(lets, "c > 0").unwrap();
        assert_eq!(case.term(formula).unrolled().to_string(), case.term(meaning).to_string());
    }
}
