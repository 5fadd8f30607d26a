//! The Lebesgue space of a formula, from those of the functions in it. `lebesgue(f, r)` says that `f` is in `L^(1/r)`.

use super::*;
use crate::formula::Op;

fn functions() -> Case {
    general(
        "H in hilbert_spaces; f, g, b, h, q: R -> R; v: R -> H; x in H; w, c, r in R
         | lebesgue(f, 1/2); lebesgue(g, 1/3); lebesgue(b, 0); lebesgue(v, 1/4); lebesgue(q, r); not lebesgue(h, 1);
           c > 0 or lebesgue(h, 2) |- c > 0",
    )
}

/// What is left to show of a formula in `w`. `None` if the step is refused.
fn unfolded(case: &Case, formula: &Term, exponent: &Term) -> Option<Term> {
    let goal = case.goal().claiming(&formula.of(&case.term("w")).in_lebesgue(exponent));
    let parts = Replay::new(&case.0, &meter()).apply(&goal, &Rule::Unfold).ok()?;
    Some(Term::all(parts.iter().map(|part| part.claim().clone())))
}

/// Whether nothing is left but that it is a random variable.
fn is_granted(case: &Case, formula: &Term, exponent: &Term) -> bool {
    unfolded(case, formula, exponent) == Some(formula.of(&case.term("w")).is_random_variable())
}

/// Whether a part of it is false, or says that what has no value holds.
fn is_false(condition: &Term) -> bool {
    let is_void = |part: &Term| *part.op() == Op::Holds && part.args()[0].defined() == Term::truth(false);
    condition.operands(&Op::And).iter().any(|part| *part == Term::truth(false) || is_void(part))
}

#[test]
fn a_formula_is_in_the_space_of_its_exponent_and_in_no_smaller_one() {
    let case = functions();
    for (text, least) in [
        ("c*w + 1", "0"),
        ("f(w) - g(w)", "1/2"),
        ("g(w) + f(w)", "1/2"),
        ("min(g(w), f(w))", "1/2"),
        ("max(f(w), b(w))", "1/2"),
        ("if(h(w) > 0, g(w), f(w))", "1/2"),
        ("if(h(w) > 0, f(w), 1)", "1/2"),
        ("f(w)*g(w)", "5/6"),
        ("f(w)*f(w)*f(w)", "3/2"),
        ("-abs(f(w))*b(w)*h(c)", "1/2"),
        ("f(w)*v(w)", "3/4"),
        ("dot(v(w), v(w) + x)", "1/2"),
        ("norm(v(w))^3", "3/4"),
        ("g(w)^4", "4/3"),
        ("abs(f(w))^(3/2)", "3/4"),
        ("sqrt(abs(g(w)))", "1/6"),
        ("f(w)/c", "1/2"),
        ("sin(h(w))*cos(f(w)) + tanh(1/w) + atan(g(w))", "0"),
        ("exp(b(w) + w)*g(w)", "1/3"),
        ("cosh(b(w)^2) - sinh(sin(f(w)))", "0"),
    ] {
        let (formula, least) = (case.term(text), case.term(least));
        assert!(is_granted(&case, &formula, &least) && is_granted(&case, &formula, &(&least + 1)), "{text}");
        let smaller = unfolded(&case, &formula, &(&least - Term::ratio(1, 100))).unwrap();
        assert!(is_false(&smaller), "{text}: {smaller}");
    }
}

#[test]
fn a_formula_that_may_grow_without_bound_is_in_none() {
    let case = functions();
    for text in [
        "1/w",
        "1/b(w)",
        "f(w)/g(w)",
        "b(w)^(-1)",
        "w^(-1/2)",
        "f(w)^(-2)",
        "exp(f(w))",
        "exp(q(w))",
        "sinh(g(w))",
        "cosh(sqrt(abs(g(w))))",
        "2^f(w)",
        "b(w)^b(w)",
        "ln(abs(b(w)))",
        "tan(b(w))",
        "h(w)",
        "b(w) + h(w)",
        "if(w > 0, b(w), h(w))",
        "b(f(w))",
        "f(w/2)",
        "sum(f(k*w), k in 1..floor(c))",
    ] {
        let left = unfolded(&case, &case.term(text), &100.into());
        assert!(left.as_ref().is_none_or(is_false), "{text}: {left:?}");
    }
    assert_eq!(unfolded(&case, &(Term::unknown() + case.term("w")), &Term::one()), None);
    assert_eq!(unfolded(&case, &case.term("w"), &Term::unknown()), None);
}

#[test]
fn an_open_exponent_is_left_to_be_compared() {
    let case = functions();
    for (text, exponent, left) in [
        ("q(w)*f(w)", "1", "r + 0.5 <= 1"),
        ("q(w) + g(w)", "c", "max(r, 1/3) <= c"),
        ("b(w)", "r", "0 <= r"),
        ("abs(f(w))^c", "1", "if(c >= 0, c, undefined)*0.5 <= 1"),
        ("abs(b(w))^c", "1", "if(c >= 0, c, undefined)*0 <= 1"),
    ] {
        let formula = case.term(text);
        let mut parts = unfolded(&case, &formula, &case.term(exponent)).unwrap().operands(&Op::And);
        let random = formula.of(&case.term("w")).is_random_variable().operands(&Op::And);
        parts.retain(|part| !random.contains(part));
        // A claim may be taken to be defined, so this must be false where it has no value.
        assert!(parts.iter().all(Term::is_total), "{text}");
        assert_eq!(Term::all(parts).to_string(), left, "{text}");
    }
}

#[test]
fn a_bounded_formula_must_still_be_borel_and_have_values() {
    let case = functions();
    let left = |text| unfolded(&case, &case.term(text), &Term::zero()).unwrap().to_string();
    assert_eq!(left("sin(h(w))"), "borel((x') -> sin(h(x')))");
    assert_eq!(left("sqrt(b(w))"), "borel((x') -> sqrt(b(x'))) and E(if(b >= 0, 1, 0)) == 1");
}
