//! Inequalities between inner products, from the same where a self-adjoint operator acts as a number.

use super::*;
use crate::Diagonalise;
use crate::formula::{Sort, Space};

/// `s`, `j`, `p` and `z` are new.
fn operators(assumptions: &str) -> Case {
    general(&format!(
        "H, K in hilbert_spaces; L, M: H -> partial(H); T: H -> K; A in bounded(H); f: R -> partial(R); x, y, p in H;
         z in K; c, s in R; j in Z | {assumptions} |- dot(x, y) >= c"
    ))
}

/// For the operator `L`, the number `s` and the vector `p`.
fn step(case: &Case, applied: &[&str], images: &[[&str; 2]], parts: &[[&str; 3]]) -> Diagonalise {
    let [operator, variable, probe] = ["L", "s", "p"].map(|name| case.term(name));
    let applied = applied.iter().map(|text| case.term(text)).collect();
    let images = images.iter().map(|image| image.map(|text| case.term(text))).collect();
    let parts = parts.iter().map(|part| part.map(|text| case.term(text))).collect();
    Diagonalise { operator, variable, probe, applied, images, parts }
}

#[test]
fn the_operator_and_its_functions_multiply_each_component() {
    let case = operators("self_adjoint(L); defined(L(x)); defined(calculus(L, f))");
    let step = step(&case, &["x"], &[["f", "y"]], &[["2", "L(x)", "calculus(L, f)*y"], ["c", "x", "y"]]);
    assert_eq!(
        case.leaves(Rule::Diagonalise(step)),
        [
            "dot(p, L(x)) == s*dot(p, x); dot(p, calculus(L, f)*y) == f(s)*dot(p, y) |- \
             2*dot(p, L(x))*dot(p, calculus(L, f)*y) + c*dot(p, x)*dot(p, y) >= 0",
            "2*dot(L(x), calculus(L, f)*y) + c*dot(x, y) >= 0 |- dot(x, y) >= c"
        ]
    );
}

#[test]
fn the_operator_is_self_adjoint_and_all_is_defined() {
    for (assumptions, applied, images, parts, needed) in [
        ("self_adjoint(M)", &[][..], &[][..], &[][..], "self_adjoint(L)"),
        ("self_adjoint(L); defined(L(y))", &["x"], &[], &[], "defined(L(x))"),
        ("self_adjoint(L)", &["x/c"], &[], &[], "c != 0"),
        ("self_adjoint(L); defined(calculus(M, f))", &[], &[["f", "x"]], &[], "defined(calculus(L, f))"),
        ("self_adjoint(L); defined(calculus(L, f))", &[], &[["f", "x/c"]], &[], "c != 0"),
        ("self_adjoint(L)", &[], &[], &[["1/c", "x", "x"]], "c != 0"),
        ("self_adjoint(L)", &[], &[], &[["0", "x", "L(x)"]], "defined(L(x))"),
        ("self_adjoint(L)", &[], &[], &[["1", "M(x)", "0*x"]], "defined(M(x))"),
    ] {
        let case = operators(assumptions);
        let leaves = case.leaves(Rule::Diagonalise(step(&case, applied, images, parts)));
        assert_eq!(leaves[0], format!(" |- {needed}"), "{leaves:?}");
    }
}

#[test]
fn nothing_is_known_of_the_components_of_other_images() {
    let case = operators("self_adjoint(L); defined(L(x)); defined(L(y)); defined(M(x))");
    for image in ["L(y)", "M(x)", "A*x"] {
        let leaves = case.leaves(Rule::Diagonalise(step(&case, &["x"], &[], &[["1", image, "x"]])));
        assert_eq!(leaves[0], format!("dot(p, L(x)) == s*dot(p, x) |- dot(p, {image})*dot(p, x) >= 0"));
    }
}

#[test]
fn the_number_and_the_vector_are_new() {
    let case = operators("self_adjoint(L)");
    let plain = step(&case, &[], &[], &[["1", "x", "x"]]);
    for (variable, reason) in [("c", "not a new variable"), ("j", "not a new real"), ("1", "not a variable")] {
        case.refuses(Rule::Diagonalise(Diagonalise { variable: case.term(variable), ..plain.clone() }), reason);
    }
    let partial = Term::variable_of("p", &Sort::vector(Space::Named(0)), false);
    for (probe, reason) in [
        (case.term("x"), "not a new variable"),
        (case.term("2*p"), "not a variable"),
        (partial, "not a variable"),
        (case.term("z"), "not a function of the operator"),
    ] {
        case.refuses(Rule::Diagonalise(Diagonalise { probe, ..plain.clone() }), reason);
    }
    let (s, p) = (case.term("s"), case.term("p"));
    let reading_the_number = case.term("s*c").of(&case.term("c"));
    for step in [
        step(&case, &["p"], &[], &[]),
        step(&case, &["s*x"], &[], &[]),
        step(&case, &[], &[["f", "p"]], &[]),
        step(&case, &[], &[], &[["s", "x", "x"]]),
        step(&case, &[], &[], &[["dot(p, x)", "x", "x"]]),
        step(&case, &[], &[], &[["1", "x", "p"]]),
        Diagonalise { images: vec![[reading_the_number, case.term("x")]], ..plain.clone() },
        Diagonalise { operator: (&s * &p).of(&p), ..plain.clone() },
    ] {
        case.refuses(Rule::Diagonalise(step), "not a new variable");
    }
    // On the line both are numbers.
    let on_line = Diagonalise { operator: case.term("f"), probe: s, ..step(&case, &[], &[], &[]) };
    case.refuses(Rule::Diagonalise(on_line), "not a new real");
}

#[test]
fn each_term_has_its_sort() {
    let case = operators("self_adjoint(L)");
    let plain = step(&case, &["x"], &[], &[]);
    let with_operator = |text| Diagonalise { operator: case.term(text), ..plain.clone() };
    for step in [
        with_operator("A"),
        with_operator("T"),
        with_operator("f"),
        with_operator("c > 0"),
        step(&case, &["z"], &[], &[]),
        step(&case, &["A"], &[], &[]),
        step(&case, &["L"], &[], &[]),
        step(&case, &[], &[["M", "x"]], &[]),
        step(&case, &[], &[["c", "x"]], &[]),
        step(&case, &[], &[["f", "z"]], &[]),
        step(&case, &[], &[], &[["1", "z", "z"]]),
        step(&case, &[], &[], &[["1", "x", "c"]]),
        Diagonalise { applied: vec![Term::unknown() * case.term("x")], ..plain.clone() },
    ] {
        case.refuses(Rule::Diagonalise(step), "not a function of the operator");
    }
    for weight in [case.term("A"), case.term("c > 0"), Term::unknown()] {
        let parts = vec![[weight, case.term("x"), case.term("x")]];
        case.refuses(Rule::Diagonalise(Diagonalise { parts, ..plain.clone() }), "not a number");
    }
}
