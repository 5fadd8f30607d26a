//! Connectives, lemmas and variables.

use super::*;
use crate::formula::MAX_DEPTH;
use crate::number::Unary;

#[test]
fn connectives() {
    assert_eq!(case("x in R |- x > 0 and x < 1").subgoals(Rule::Unfold), [" |- x > 0", " |- x < 1"]);
    assert!(case("x in R |- x > 0 or x < 1").step(Rule::Unfold).is_none());
    assert_eq!(case("x in R |- x > 0 or x < 1").subgoals(Rule::Disjunct(1)), ["x <= 0 |- x < 1"]);
    assert!(case("x in R |- x > 0 or x < 1").step(Rule::Disjunct(2)).is_none());
    assert!(!case("x in R |- x^2 >= 0 and x < 1").goes_through(Rule::Disjunct(0)));
    assert_eq!(case("x in {1, 2} |- x > 1").subgoals(Rule::Either(0)), ["x == 1 |- x > 1", "x == 2 |- x > 1"]);
    assert!(case("x in {1, 2} |- x > 1").step(Rule::Either(1)).is_none());
    assert!(!case("x in [0, 1] |- x >= 0").goes_through(Rule::Forget(vec![0])));
}

#[test]
fn cases_and_have_need_a_defined_condition() {
    let case = case("x in [-1, 1] |- x >= 0");
    assert_eq!(case.subgoals(Rule::Cases(case.term("sqrt(x) > 1")))[0], "x >= -1; x <= 1 |- x >= 0");
    assert!(!case.goes_through(Rule::Cases(case.term("sqrt(x) > 1"))));
    assert!(!case.goes_through(Rule::Have(case.term("sqrt(x) >= 0"))));
    assert!(case.step(Rule::Have(case.term("x"))).is_none());
    assert!(case.step(Rule::Cases(Term::unknown().equals(&Term::zero()))).is_none());
}

#[test]
fn introduce() {
    let case = case("n in 1..; x in R |- sum(1/(i - 3), i in 1..n) > integral(1/s, s in [1, x])");
    let parts = case.0.claim().conclusion.defined().operands(&crate::formula::Op::And);
    let step = |claim: &Term, variable: Term| {
        Replay::new(&case.0, &meter()).apply(&Goal::new(Vec::new(), claim), &Rule::Introduce(variable))
    };
    let subgoal = &step(&parts[0], Term::variable("k", true)).unwrap()[0];
    assert_eq!(format!("{:?} {}", subgoal.hypotheses(), subgoal.claim()), "[k >= 1, k <= n] k - 3 != 0");
    assert!(step(&parts[0], case.term("n")).is_err());
    assert!(step(&parts[1].args()[0], Term::variable("k", false)).is_ok());
    assert!(step(&parts[1].args()[0], Term::variable("k", true)).is_err());
}

#[test]
fn lemma() {
    let with_lemma = |text: &str, lemma: &str| {
        let lemmas = vec![Lemma { name: "l".into(), cite: None, statement: statement(lemma) }];
        Case(Problem::parse(&Statement { lemmas, ..statement(text) }, &[]).unwrap())
    };
    let accepted = |case: &Case, value: &str, lemma_proof: Option<Vec<Rule>>| {
        let proof =
            vec![Rule::Lemma { name: "l".into(), values: vec![case.term(value)] }, Rule::Evident, Rule::Evident];
        let lemmas = lemma_proof.into_iter().map(|proof| ("l".to_owned(), proof)).collect();
        check(&case.0, &Argument { objects: Vec::new(), lemmas, shows: Conclusion::Truth, proof }, &meter()).is_ok()
    };
    let (lemma, proof) = ("n in 1.. |- n^2 >= n", || Some(vec![Rule::Coefficients]));
    assert!(accepted(&with_lemma("k in 2.. |- k^2 >= k", lemma), "k", proof()));
    assert!(!accepted(&with_lemma("k in 2.. |- k^2 >= k", lemma), "k", None), "the lemma is not proved");
    assert!(!accepted(&with_lemma("x in [2, 3] |- x^2 >= x", lemma), "x", proof()), "the value is no integer");
    assert!(
        !accepted(&with_lemma("x in R |- x^2 >= x", "y in [1, 2] |- y^2 >= y"), "x", proof()),
        "the value is out of range"
    );
    let circular = vec![Rule::Lemma { name: "l".into(), values: vec![Term::variable("y", false)] }, Rule::Evident];
    assert!(!accepted(&with_lemma("x in [0, 1] |- x > 5", "y in R |- y > 5"), "x", Some(circular)));
}

#[test]
fn variables() {
    let enumerate = |text: &str, first, last| {
        case(text).goes_through(Rule::Enumerate { variable: case(text).term("n"), first, last })
    };
    assert!(enumerate("n in 0..1 |- n^2 == n", 0, 1));
    assert!(!enumerate("n in 0..2 |- n^2 == n", 0, 1));
    assert!(!enumerate("n in [0, 1] |- n^2 == n", 0, 1));
    assert!(!enumerate("n in 0..1 |- n^2 == n", i64::MIN, i64::MAX));

    let eliminate = |text: &str, value: &str| {
        case(text).goes_through(Rule::Eliminate { variable: case(text).term("x"), value: case(text).term(value) })
    };
    assert!(eliminate("x in R; y in R | x == y |- x*y >= y^2", "y"));
    assert!(!eliminate("x in R; y in R | x >= y |- x*y >= y^2", "y"));
    assert!(!eliminate("x in R; y in R | x == y |- y != 0", "y^2/y"));

    let case = case("x in R; y in R |- x/2 >= y");
    let name = |variable: Term, term: &str| {
        case.step(Rule::Name { variable, term: case.term(term) }).map(|subgoals| subgoals.len())
    };
    assert_eq!(name(Term::variable("v", false), "x/2"), Some(1));
    assert_eq!(name(Term::variable("v", false), "1/x"), Some(2));
    assert_eq!(name(case.term("y"), "x/2"), None);
    assert_eq!(name(Term::variable("v", true), "x/2"), None);
}

#[test]
fn each_case_is_a_subgoal() {
    let real = case("x in [0, 1] |- x^2 < 2");
    let rest = |rule: Rule| real.subgoals(rule).join(" / ").replace("x >= 0; x <= 1", "H");
    assert_eq!(rest(Rule::Cases(real.term("x > 0.5"))), "H; x > 0.5 |- x^2 < 2 / H; x <= 0.5 |- x^2 < 2");
    assert_eq!(rest(Rule::Have(real.term("x > 0.5"))), "H |- x > 0.5 / H; x > 0.5 |- x^2 < 2");
    assert_eq!(rest(Rule::Forget(vec![0])), "x <= 1 |- x^2 < 2");
    assert_eq!(rest(Rule::Have(real.term("x <= 1"))), "H |- x <= 1 / H |- x^2 < 2", "a repeat takes no position");
    let counted = case("n in 0.. | n < 9 |- sin(n) < 2");
    assert_eq!(
        counted.subgoals(Rule::Enumerate { variable: counted.term("n"), first: 1, last: 2 }),
        ["n >= 0; n < 9 |- n >= 1 and n <= 2", " |- sin(1) < 2", " |- sin(2) < 2"]
    );
}

#[test]
fn a_step_brings_in_terms_of_the_right_sort() {
    let case = case("x in R; n in Z |- x + n > 0");
    let (x, n, condition) = (case.term("x"), case.term("n"), case.term("x > 0"));
    case.refuses(Rule::Eliminate { variable: x.clone(), value: condition.clone() }, "not a number");
    case.refuses(Rule::Eliminate { variable: x.clone(), value: Term::unknown() }, "not a number");
    case.refuses(Rule::Eliminate { variable: x.clone(), value: &x + 1 }, "depends on the variable");
    case.refuses(Rule::Eliminate { variable: &x + 1, value: Term::one() }, "not a variable");
    case.refuses(Rule::Name { variable: Term::variable("n", false), term: x }, "not a new variable");
    case.refuses(Rule::Enumerate { variable: n, first: 5, last: 100_005 }, "too many cases");
}

#[test]
fn a_step_is_bounded() {
    let case = case("x in R |- x > 0");
    let deep = |depth: u32| (0..depth).fold(case.term("x"), |term, _| term.unary(Unary::Sin));
    let too_deep = || case.refuses(Rule::Have(deep(2 * MAX_DEPTH).at_least(&Term::zero())), "too deeply nested");
    std::thread::scope(|scope| drop(std::thread::Builder::new().stack_size(1 << 29).spawn_scoped(scope, too_deep)));
    let within =
        |steps: u64, goal: Goal| Replay::new(&case.0, &Meter::new(steps, None)).apply(&goal, &Rule::Forget(vec![]));
    assert!(within(2000, case.goal()).is_ok());
    assert!(within(2000, case.goal().claiming(&deep(100).at_least(&Term::zero()))).is_err());
}

#[test]
fn hypotheses_that_deny_each_other_are_contradictory() {
    let is_closed = |known: &str| {
        let case = general(&format!("H in hilbert_spaces; f: H -> partial(R); x in H | {known} |- norm(x) > 1"));
        let least = case.term("minimizes(x, f)");
        [least.not(), least.holds().not()].map(|denial| {
            let goal = case.goal().assuming(&[denial], case.goal().claim());
            Replay::new(&case.0, &meter()).apply(&goal, &Rule::Evident).is_ok()
        })
    };
    assert_eq!(is_closed("minimizes(x, f)"), [true; 2]);
    assert_eq!(is_closed("minimizes(2*x, f)"), [false; 2]);
    assert_eq!(is_closed("not minimizes(x, f)"), [false; 2]);
}
