//! Quadratic inequalities by one factorisation.

use super::*;
use crate::Semidefinite;

const NAMES: &str = "H, K in hilbert_spaces; x, y, z in H; w in K; A in bounded(H); f: H -> R; T: H -> H; \
                     a, b, c in R; L, M in (0, inf); s in [0, inf)";

fn case(assumptions: &str, claim: &str) -> Case {
    general(&format!("{NAMES} | {assumptions} |- {claim}"))
}

fn position(case: &Case, condition: &str) -> usize {
    case.goal().hypotheses().iter().position(|known| *known == case.term(condition)).unwrap()
}

fn step(case: &Case, points: &[&str], rows: &[(&str, &[usize], &str)]) -> Semidefinite {
    let rows = rows.iter().map(|(condition, at, weight)| (position(case, condition), at.to_vec(), case.term(weight)));
    let points = points.iter().map(|point| case.term(point)).collect();
    Semidefinite { shifted: Vec::new(), equations: Vec::new(), points, rows: rows.collect() }
}

fn is_accepted(claim: &str) -> bool {
    let case = case("", claim);
    case.step(Rule::Semidefinite(step(&case, &[], &[]))).is_some()
}

#[test]
fn a_semidefinite_form_is_not_negative() {
    for claim in [
        "norm(x + y)^2 <= 2*norm(x)^2 + 2*dot(y, y)",
        "a^2 + 1 >= 2*a",
        "abs(a - b)^2 + norm(w)^2 + norm(A*x - y)^2 >= 0",
        "dot(x, y) + dot(y, z) + dot(z, x) <= norm(x)^2 + norm(y)^2 + norm(z)^2",
        "a*b - b*a >= 0",
    ] {
        assert!(is_accepted(claim), "{claim}");
    }
}

#[test]
fn no_other_form_passes() {
    for claim in [
        "norm(x + y)^2 <= 2*norm(x)^2 + 1.999999999999999999999*dot(y, y)",
        "a^2 + 0.999 >= 2*a",
        "a^2 > 0",
        "a^2 == 0",
        "a^2 != 0",
        "a^2 + a >= 0",
        "a*b >= 0",
        "dot(x, A*x) >= 0",
        "a*norm(x)^2 + a^2 + norm(x)^2 >= 0",
        "dot(a*x, x) >= 0",
        "a^2*b >= 0",
        "norm(A)^2 <= norm(A*x)^2",
        "if(a > 0, a^2, -1) >= 0",
        // Each pair is semidefinite.
        "norm(x)^2 + norm(y)^2 + norm(z)^2 >= 2*(dot(x, y) + dot(y, z) + dot(z, x))",
    ] {
        assert!(!is_accepted(claim), "{claim}");
    }
}

#[test]
fn a_zero_pivot_needs_a_zero_row() {
    // In one of the orders of the atoms, a zero pivot comes before the others.
    for [p, q, r] in [["a", "b", "c"], ["b", "c", "a"], ["c", "a", "b"]] {
        let claim = |rest: &str| format!("0*(a + b + c) + 3*({p} + {q} + 2*{r})^2 + {rest} >= 0");
        assert!(is_accepted(&claim(&format!("7*({r} - 1)^2"))));
        assert!(!is_accepted(&claim(&format!("7*({r} - 1)^2 - 1/1000"))));
        assert!(!is_accepted(&claim(&format!("7*{r}^2 + {q}*{r}/1000"))));
    }
}

#[test]
fn positive_variables_only_scale_the_atoms() {
    assert!(is_accepted("L*norm(x)^2 + norm(y)^2/L >= 2*dot(x, y)"));
    assert!(is_accepted("L^2*a^2/M + M >= 2*L*a"));
    for claim in [
        "L*norm(x)^2 + norm(y)^2/M >= 2*dot(x, y)",
        "L*norm(x)^2 + L*norm(y)^2 >= 2*dot(x, y)",
        "L*a^2 >= a^2",
        "L - M >= 0",
        "b*norm(x)^2 + norm(y)^2/b >= 2*dot(x, y)",
        "a^2/(L - M) >= 0",
        "a^2/(-L) >= 0",
    ] {
        assert!(!is_accepted(claim), "{claim}");
    }
}

#[test]
fn an_enclosed_coefficient_may_be_anywhere_in_its_enclosure() {
    assert!(is_accepted("a^2 + 0.5000001*b^2 >= sqrt(2)*a*b"));
    // These are false by far less than the width of the enclosure.
    assert!(!is_accepted("a^2 + (1/2 - 10^(-100))*b^2 >= sqrt(2)*a*b"));
    assert!(!is_accepted("a^2 + (1/2 - 10^(-100))*b^2 >= -sqrt(2)*a*b"));
    assert!(!is_accepted("(sqrt(2)^2 - 2 - 10^(-100))*a^2 >= 0"));
}

#[test]
fn rows_have_weights_of_the_right_sign() {
    let monotone = "all(all(dot(T(u) - T(v), u - v) >= 0, v in H), u in H)";
    let expansive = case(monotone, "norm(x - y + L*(T(x) - T(y)))^2 >= norm(x - y)^2");
    let weighted = |weight| Rule::Semidefinite(step(&expansive, &["x", "y"], &[(monotone, &[0, 1], weight)]));
    assert!(expansive.closes(weighted("2*L")));
    expansive.refuses(weighted("L"), "not a semidefinite form");
    for weight in ["-L", "L - M", "a", "s", "sqrt(2)^2 - 2"] {
        expansive.refuses(weighted(weight), "signs");
    }
    let used = |known: &str, claim: &str, weight: &str| {
        let case = case(known, claim);
        case.closes(Rule::Semidefinite(step(&case, &[], &[(known, &[], weight)])))
    };
    assert!(used("a == b", "a <= b", "-1") && used("a < b", "a <= b", "1"));
    assert!(!used("a >= b", "a <= b", "-1") && !used("a != b", "a >= b", "1") && !used("a < b", "a >= b", "1"));
}

#[test]
fn the_points_are_defined_and_in_range() {
    let known = "all(all(u + v <= a, v in [0, u]), u in 1..3)";
    let leaves = |claim: &str, points: &[&str]| {
        let case = case(known, claim);
        case.leaves(Rule::Semidefinite(step(&case, points, &[(known, &[0, 1], "1")])))
    };
    assert_eq!(leaves("2 + b <= a", &["2", "b"]), [" |- b >= 0", " |- b <= 2"]);
    assert_eq!(leaves("3/2 <= a", &["3/2", "0"]), [" |- false"]);
    assert_eq!(leaves("1 <= a", &["1", "0", "1/c"]), [" |- c != 0"]);

    let case = case(known, "0 <= a");
    case.refuses(Rule::Semidefinite(step(&case, &["1"], &[(known, &[0, 1], "1")])), "value");
    case.refuses(Rule::Semidefinite(step(&case, &["1", "x"], &[(known, &[0, 1], "1")])), "not of the sort");
    for at in [&[0][..], &[0, 0, 0]] {
        case.refuses(Rule::Semidefinite(step(&case, &["1"], &[(known, at, "1")])), "comparisons and equations");
    }
}

#[test]
fn equations_and_shifts_keep_the_value() {
    let with = |known: &str, claim: &str, shifted: &[&str]| {
        let case = case(known, claim);
        let (shifted, equations) = (shifted.iter().map(|term| case.term(term)).collect(), vec![position(&case, known)]);
        case.closes(Rule::Semidefinite(Semidefinite { shifted, equations, ..step(&case, &[], &[]) }))
    };
    assert!(with("T(x) == x - y", "dot(T(x), x - y) >= 0", &[]));
    assert!(with("T(x) == x - y", "dot(T(x), x - y) >= 0", &["y", "x"]));
    assert!(!with("T(x) == x - y", "dot(T(x), x) >= 0", &["y", "x"]));
    assert!(!with("a >= b", "a <= b", &[]));
    // The differences have no irrational coefficients that fail to cancel.
    assert!(with("c == 0", "sqrt(2)*norm(x - y)^2 >= 0", &["x", "y"]));
    assert!(!with("c == 0", "sqrt(2)*norm(x - y)^2 >= 0", &[]));
    assert!(!with("c == 0", "norm(x)^2 >= 0", &["x", "w"]));
}

#[test]
fn two_unknown_values_are_not_one() {
    let (case, unknown) = (case("", "a >= 0"), Term::unknown());
    let goal = Goal::new(vec![unknown.equals(&Term::zero())], &unknown.at_least(&Term::zero()));
    let rule = Rule::Semidefinite(Semidefinite { equations: vec![0], ..step(&case, &[], &[]) });
    assert!(Replay::new(&case.0, &meter()).apply(&goal, &rule).is_err());
}
