//! Quantifiers over functions. They range over those with a value at every point, and only a formula is a set of them.

use super::*;
use crate::formula::{Sort, Symbol};

const NAMES: &str =
    "H in hilbert_spaces; f, g, k: R -> R; h: R -> partial(R); v: R -> H; D: R -> conditions; c, w in R";

/// `f(0) > c`, for all `f` with `f(1) > 0`.
fn for_all(case: &Case) -> Term {
    let f = case.term("f");
    Term::every(&case.term("f(1) > 0").of(&f), &case.term("f(0) > c").of(&f))
}

/// Each subgoal's new hypotheses and its claim, or why the step is refused.
fn outcome(case: &Case, goal: &Goal, rule: &Rule) -> String {
    let show = |subgoal: &Goal| {
        let added = subgoal.hypotheses().iter().filter(|own| !goal.hypotheses().contains(own));
        format!("{} |- {}", Vec::from_iter(added.map(Term::to_string)).join("; "), subgoal.claim())
    };
    match Replay::new(&case.0, &meter()).apply(goal, rule) {
        Ok(subgoals) => Vec::from_iter(subgoals.iter().map(show)).join(" & "),
        Err(rejection) => rejection.to_string(),
    }
}

#[test]
fn a_function_that_is_introduced_or_chosen_is_a_new_total_variable() {
    let case = general(&format!("{NAMES} |- k(c) > 0"));
    let (all, other) = (for_all(&case), case.term("k(c) > 0"));
    let (to_show, given) = (Goal::new(vec![other.clone()], &all), Goal::new(vec![all.not()], &other));
    let outcomes = |variable: Term| {
        let choose = Rule::Choose { condition: 0, variable: variable.clone() };
        [outcome(&case, &to_show, &Rule::Introduce(variable)), outcome(&case, &given, &choose)]
    };
    assert_eq!(outcomes(case.term("g")), ["g(1) > 0 |- g(0) > c", "g(1) > 0; g(0) <= c |- k(c) > 0"]);
    let of_two = |total| Term::variable_of("m", &"R>R>R".parse().unwrap(), total);
    for (variable, reason) in [
        (case.term("h"), "not a variable"),
        (case.term("g(w)").of(&case.term("w")), "not a variable"),
        (case.term("k"), "not a new variable"),
        (Term::variable_of("c", case.term("g").sort(), true), "not a new variable"),
        (case.term("v"), "does not range over such"),
        (case.term("D"), "does not range over such"),
        (case.term("w"), "does not range over such"),
        (of_two(true), "does not range over such"),
        (of_two(false), "does not range over such"),
    ] {
        for outcome in outcomes(variable.clone()) {
            assert!(outcome.contains(reason), "{variable}: {outcome}");
        }
    }
    // Nor is a function an arbitrary number.
    let numbers = general(&format!("{NAMES} |- all(k(s) > 0, s in R)"));
    numbers.refuses(Rule::Introduce(numbers.term("g")), "does not range over such");
}

#[test]
fn a_function_that_is_put_in_has_a_value_at_every_point() {
    let case = general(&format!("{NAMES} |- k(c) > 0"));
    let goal = Goal::new(vec![for_all(&case)], &case.term("k(c) > 0"));
    let at = |value: Term| outcome(&case, &goal, &Rule::Instantiate { condition: 0, value });
    let formula = |text| case.term(text).of(&case.term("w"));
    for (value, expected) in [
        (case.term("k"), " |- k(1) > 0 & k(0) > c |- k(c) > 0"),
        (formula("w + 2"), "2 > c |- k(c) > 0"),
        (formula("w - 2"), " |- false & -2 > c |- k(c) > 0"),
        (case.term("h"), " |- all(defined(h(x')), x' in R) and h(1) > 0 & h(0) > c |- k(c) > 0"),
        (formula("1/(w + 1)"), " |- all(x' + 1 != 0, x' in R) & 1 > c |- k(c) > 0"),
        (formula("1/c"), " |- all(c != 0, x' in R) and 1/c > 0 & 1/c > c |- k(c) > 0"),
    ] {
        assert_eq!(at(value), expected);
    }
    let unknown = (Term::unknown() + case.term("w")).of(&case.term("w"));
    for value in [case.term("v"), case.term("D"), case.term("c"), case.term("c > 0"), unknown] {
        assert!(at(value.clone()).contains("not of the sort"), "{value}");
    }
}

#[test]
fn only_a_set_of_functions_of_one_argument_has_a_higher_sort() {
    for text in ["R>R?", "R>H0?", "R3*R2>H1?"] {
        let sort: Sort = text.parse().unwrap();
        assert!(sort.is_higher() && sort.to_string() == text, "{text}");
    }
    assert!(!"R>?".parse::<Sort>().unwrap().is_higher());
    for text in ["R?", "??", "R>??", "R>R??", "R>R>R?", "R>R?>R", "R>R?>?", "R>R?>R?", "?>R?", ">R?", "R>R*?", "é?"] {
        assert_eq!(text.parse::<Sort>(), Err(()), "{text}");
    }
}

#[test]
fn a_set_of_functions_is_only_the_range_or_the_body_of_a_quantifier() {
    let case = general(&format!("{NAMES} |- c > 0"));
    let all = for_all(&case);
    assert_eq!(Term::decode(&all.encode()), Ok(all.clone()));
    let set = all.arguments_of(Symbol::All).unwrap()[0].encode();
    assert!(Term::decode(&format!("{set} {set} every:2")).is_ok());
    let nested = "parameter:R>R:0 0 apply:2 0 > lambda:R>R?:0";
    assert!(Term::decode(nested).is_ok());
    for text in [
        "var:R>R?:S",
        "partial:R>R?:S",
        "parameter:R>R?:0",
        "zero:R>R?",
        "1 lambda:R>R?:0",
        "$0 0 > lambda:R>R?:0",
        "parameter:R>H0:0 0 apply:2 norm:1 0 > lambda:R>R?:0",
        "SET true lambda:R>?:1",
        "0 1 SET $0 sum:3",
        "SET var:R>R:f apply:2",
        "SET var:R>?:D every:2",
        "SET var:R>R:f supremum:2",
        "SET var:R>R:f limit:2",
        "SET var:R>R:f proj:2",
        "SET var:R>R:f calculus:2",
        "SET var:R>R:f var:R>R:f partial:3",
        "SET 1 smooth_to:2",
        "SET 1 lebesgue:2",
        "SET borel:1",
        "SET domain:1",
        "SET chart:1",
        "SET self_adjoint:1",
        "SET defined:1",
        "SET property:subspace:1",
        "SET SET property:eventually:2",
        "SET SET same:2",
        "true SET SET if",
    ] {
        assert!(Term::decode(&text.replace("SET", nested)).is_err(), "{text}");
    }
}
