//! Relations between sums and between integrals.

use super::*;
use crate::Integrate;

const NAMES: &str = "H in hilbert_spaces; A in bounded(H); w: R -> H; f, g: R -> R; p: R -> partial(R); \
                     n in 1..; m, j in Z; c, s in R";

/// The step for parts that are written `factor @ fold`.
fn step(case: &Case, variable: &str, parts: &[&str], constant: &str, sign: Signed) -> Rule {
    let part = |text: &&str| {
        let (factor, fold) = text.split_once('@').unwrap_or(("1", text));
        [case.term(factor), case.term(fold), Term::one()]
    };
    let (variable, parts) = (case.term(variable), parts.iter().map(part).collect());
    Rule::Integrate(Integrate { variable, parts, constant: case.term(constant), sign, almost_surely: Vec::new() })
}

fn case() -> Case {
    general(&format!("{NAMES} |- c > 0"))
}

#[test]
fn a_relation_between_terms_holds_between_sums() {
    let case = case();
    assert_eq!(
        case.leaves(step(&case, "j", &["sum(f(k), k in 1..n)", "c @ sum(g(k), k in 1..n)"], "3", Signed::Positive)),
        [
            "j >= 1; j <= n |- 3 + f(j) + c*g(j) > 0",
            "n*3 + sum(f(i'), i' in 1..n) + c*sum(g(i'), i' in 1..n) > 0 |- c > 0"
        ]
    );
    let linear = ["A @ sum(w(k), k in 1..n)", "-1 @ sum(A*w(k), k in 1..n)"];
    assert_eq!(case.leaves(step(&case, "j", &linear, "0*w(0)", Signed::Zero)).len(), 2);
}

#[test]
fn a_relation_between_integrands_holds_between_integrals() {
    let case = case();
    assert_eq!(
        case.leaves(step(&case, "s", &["integral(sin(x), x in [0, n])"], "c", Signed::NonNegative)),
        ["s >= 0; s <= n |- c + sin(s) >= 0", "n*c + integral(sin(s'), s' in [0, n]) >= 0 |- c > 0"]
    );
}

#[test]
fn the_range_is_not_reversed() {
    let case = case();
    let first = |variable, fold, sign| case.leaves(step(&case, variable, &[fold], "1", sign)).remove(0);
    assert_eq!(first("j", "sum(f(k), k in 1..m)", Signed::NonNegative), " |- m >= 0");
    assert_eq!(first("s", "integral(x^2, x in [n, 0])", Signed::NonNegative), " |- -n >= 0");
    // An empty sum is zero, so it is not positive.
    assert_eq!(first("j", "sum(f(k), k in 2..n)", Signed::Positive), " |- n - 1 > 0");
    assert!(first("j", "sum(f(k), k in 2..n)", Signed::NonNegative).starts_with("j >= 2; j <= n |- "));
}

#[test]
fn the_parts_have_one_range_and_a_value() {
    let case = case();
    let first = |variable, parts: &[&str]| case.leaves(step(&case, variable, parts, "0", Signed::Zero)).remove(0);
    assert_eq!(first("j", &["sum(f(k), k in 1..n)", "-1 @ sum(f(k), k in 1..m)"]), " |- m == n");
    assert_eq!(first("j", &["sum(f(k), k in 1..n)", "-1 @ sum(f(k), k in m..n)"]), " |- m == 1");
    assert_eq!(first("j", &["sum(p(k), k in 1..n)"]), " |- all(defined(p(i')), i' in 1..n)");
    assert_eq!(first("j", &["1/c @ sum(f(k), k in 1..n)"]), " |- c != 0");
    // A function without regularity need not be integrable.
    assert_eq!(first("s", &["integral(f(x), x in [0, 1])"]), " |- defined(integral(f(s'), s' in [0, 1]))");
}

#[test]
fn only_the_terms_depend_on_the_point() {
    let case = case();
    for (part, constant) in [
        ("j @ sum(f(k), k in 1..n)", "0"),
        ("sum(f(k), k in 1..n)", "j"),
        ("sum(f(k) - f(j), k in 1..n)", "0"),
        ("sum(f(k), k in 1..j)", "0"),
    ] {
        case.refuses(step(&case, "j", &[part], constant, Signed::NonNegative), "depends on the variable");
    }
    case.refuses(step(&case, "n", &["sum(f(k), k in 1..m)"], "0", Signed::NonNegative), "not a new variable");
}

#[test]
fn the_parts_are_of_one_kind_that_keeps_the_sign() {
    let (case, sum, integral) = (case(), "sum(f(k), k in 0..n)", "integral(f(x), x in [0, n])");
    for (variable, parts, constant, sign) in [
        ("j", &[][..], "0", Signed::Zero),
        ("j", &[sum, integral], "0", Signed::Zero),
        ("j", &[sum, "f(n)"], "0", Signed::Zero),
        ("j", &["prod(f(k), k in 0..n)"], "0", Signed::Zero),
        ("j", &["max(f(k), k in 0..n)"], "0", Signed::Zero),
        ("j", &["sum(f(k), k in 0..)"], "0", Signed::Zero),
        ("j", &[integral], "0", Signed::Zero),
        ("s", &[sum], "0", Signed::Zero),
        ("s", &[integral], "0", Signed::Positive),
        ("j", &[sum], "0", Signed::NonZero),
        ("j", &["sum(w(k), k in 0..n)"], "w(0)", Signed::NonNegative),
        ("j", &["w(0) @ sum(w(k), k in 0..n)"], "w(0)", Signed::Zero),
    ] {
        case.refuses(step(&case, variable, parts, constant, sign), "not sums or integrals");
    }
    for constant in ["w(0)", "c > 0", "f"] {
        case.refuses(step(&case, "j", &[sum], constant, Signed::Zero), "not of the sort");
    }
}
