//! For each rule, steps that it accepts and steps that it must not let through.
//!
//! A wrong step is stopped either by the rule or by a subgoal. So that no search is involved, each case gives the
//! subgoals that it expects, or a whole proof.

use super::Replay;
use crate::formula::{Meter, Term};
use crate::kernel::{
    Anchor, Argument, Bounds, Factor, Goal, Increasing, Lemma, Problem, Rule, Side, Signed, Statement, Telescope,
    Thesis, check,
};

/// `vars |- claim`, or `vars | assumptions |- claim`, with semicolons between entries.
struct Case(Problem);

fn statement(text: &str) -> Statement {
    let (context, claim) = text.split_once("|-").unwrap();
    let (vars, assume) = context.split_once('|').unwrap_or((context, ""));
    let list =
        |text: &str| text.split(';').map(str::trim).filter(|entry| !entry.is_empty()).map(String::from).collect();
    let lets = ["t[0] = 1", "t[j+1] = 2*t[j]", "u[0] = 2", "u[j+1] = 1/(u[j] - 1)"].map(String::from).into();
    Statement { vars: list(vars), assume: list(assume), claim: claim.into(), lets, ..Default::default() }
}

fn case(text: &str) -> Case {
    Case(Problem::parse(&statement(text), &[]).unwrap())
}

fn meter() -> Meter {
    Meter::new(1 << 32, None)
}

impl Case {
    fn term(&self, text: &str) -> Term {
        self.0.formula(text).unwrap()
    }

    fn step(&self, rule: Rule) -> Option<Vec<Goal>> {
        let goal = Goal::new(self.0.claim().hypotheses.clone(), &self.0.claim().conclusion);
        Replay::new(&self.0, &meter()).apply(&goal, &rule).ok()
    }

    fn closes(&self, rule: Rule) -> bool {
        self.step(rule).is_some_and(|subgoals| subgoals.is_empty())
    }

    /// Whether the step is accepted and all its subgoals are evident.
    fn goes_through(&self, rule: Rule) -> bool {
        let evident = |goal: &Goal| Replay::new(&self.0, &meter()).apply(goal, &Rule::Evident).is_ok();
        self.step(rule).is_some_and(|subgoals| subgoals.iter().all(evident))
    }

    fn subgoals(&self, rule: Rule) -> Vec<String> {
        let show = |goal: &Goal| {
            let hypotheses: Vec<String> = goal.hypotheses().iter().map(Term::to_string).collect();
            format!("{} |- {}", hypotheses.join("; "), goal.claim())
        };
        self.step(rule).unwrap().iter().map(show).collect()
    }

    fn shows(&self, shows: Thesis, proof: Vec<Rule>) -> bool {
        check(&self.0, &Argument { objects: Vec::new(), lemmas: Default::default(), shows, proof }, &meter()).is_ok()
    }
}

#[test]
fn evident() {
    for good in [
        "x in [0, 1) |- 1 - x > 0",
        "x in [0, 0.1] |- x + 0.2 <= 0.3",
        "x in R |- sin(x)^2 + cos(x)^2 == 1",
        "x in (0, inf); y in (0, inf) |- ln(x*y) == ln(x) + ln(y)",
        "n in 1.. |- (n + 1)! == (n + 1)*n!",
        "x in R |- sqrt(x^2) == abs(x)",
        "n in 0.. |- cos(pi*n)^2 == 1",
        "x in [0, 1] | x > 2 |- x > 7",
    ] {
        assert!(case(good).closes(Rule::Evident), "{good}");
    }
    for bad in [
        "x in [0, 1] |- 1 - x > 0",
        "x in R |- sqrt(x^2) == x",
        "x in R |- (x^2)^(1/2) == x",
        "x in R; y in R |- sqrt(x^2*y) >= abs(x)*abs(y)",
        "x in R |- ln(x^2) == 2*ln(abs(x) + 1)",
        "x in R |- sin(pi*x) == 0",
        "x in R |- cos(x + pi/2) == sin(x)",
        "x in R |- floor(x) == x",
        "x in [0, 1] |- floor(x) == 0",
        "n in 0.. |- 0^n == 0",
        "x in R | x != 0 |- x + 1 != 0",
        "x in [0, 1]; y in (0, 1] |- x*y > 0",
        "x in (0, 1) |- x >= 1e-400",
    ] {
        assert!(!case(bad).closes(Rule::Evident), "{bad}");
    }
}

#[test]
fn definedness_is_judged_as_written() {
    let proof = || vec![Rule::Evident];
    assert!(case("x in [1, 2] |- x/x >= 1").shows(Thesis::Truth, proof()));
    for bad in [
        "x/x >= 1",
        "0*ln(x) == 0",
        "sqrt(x - 1/2)^2 >= 0",
        "(1/x)^0 == 1",
        "diff(abs(x), x) <= 1",
        "diff(ln(x - 2), x) < 0",
    ] {
        let case = case(&format!("x in [0, 1] |- {bad}"));
        assert!(!case.shows(Thesis::Truth, proof()), "{bad}");
        assert!(!case.shows(Thesis::Truth, vec![Rule::Unfold, Rule::Evident, Rule::Evident]), "{bad}");
        assert!(!case.shows(Thesis::Truth, vec![Rule::Evaluate { bits: 64 }]), "{bad}");
    }
    // A hypothesis must be defined too.
    assert!(!case("x in [-1, 1] | ln(x) < 0 |- x < 2").shows(Thesis::Truth, vec![Rule::Evident, Rule::Evident]));
}

#[test]
fn evaluate() {
    let rule = |bits| Rule::Evaluate { bits };
    assert!(case("|- sum(1/i, i in 1..1000) > 7").closes(rule(64)));
    assert!(case("|- exp(pi*sqrt(163)) < 262537412640768744").closes(rule(256)));
    assert!(!case("|- exp(pi*sqrt(163)) < 262537412640768744").closes(rule(64)));
    assert!(!case("|- exp(pi*sqrt(163)) >= 262537412640768744").closes(rule(256)));
    assert!(!case("n in 1..300 |- sum(1/i, i in 1..n) < 6").closes(rule(64)));
    assert!(!case("|- sqrt(-1) > 0").closes(rule(64)));
    assert!(!case("|- exp(1) > 0").closes(rule(u32::MAX)));
}

#[test]
fn bisect() {
    let accepts = |text: &str, lo: f64, hi: f64, tree: &str| {
        let case = case(text);
        case.closes(Rule::Bisect {
            cell: vec![(case.0.claim().variables[0].term.clone(), Bounds(Some(lo), Some(hi)))],
            tree: tree.into(),
        })
    };
    let parabola = "x in [0, 1] |- x - x^2 <= 0.8";
    assert!(accepts(parabola, 0.0, 1.0, "s0 p0 p0"));
    assert!(accepts(parabola, 0.0, 1.0, "t0.2"));
    for tree in ["p0", "s0 p0", "s0 p0 p0 p0", "s1 p0 p0", "s0 p0 p9", "s0 p1 p1", "", "t0.0", "l0.0 p0"] {
        assert!(!accepts(parabola, 0.0, 1.0, tree), "{tree}");
    }
    assert!(!accepts(parabola, 0.0, 0.5, "p0"), "the box is too small");
    assert!(accepts("x in [0, 1] |- exp(x) - x/2 >= 1", 0.0, 1.0, "l0.0 p0"));
    assert!(!accepts("x in [0, 1] |- exp(x) - x/2 >= 2", 0.0, 1.0, "u0.0 p0"), "the wrong face");
    for jump in ["x - floor(2*x) >= 0", "if(x < 1/2, x, x - 1) >= 0"] {
        for tree in ["l0.0 p0", "m0", "t0.3"] {
            assert!(!accepts(&format!("x in [0, 0.9] |- {jump}"), 0.0, 1.0, tree), "{jump} {tree}");
        }
    }
    assert!(!accepts("x in [-1, 1] |- -1/x >= 1", -1.0, 1.0, "l0.0 p0"), "a pole");
    assert!(!accepts("x in [-2, -1] |- sqrt(x) > 5", -2.0, -1.0, "p0"), "an empty enclosure");
    assert!(accepts("n in 0..1 |- n*(1 - n) <= 0", 0.0, 1.0, "s0 p0 p0"));
    assert!(!accepts("x in [0, 1] |- x*(1 - x) <= 0", 0.0, 1.0, "s0 p0 p0"), "reals are not integers");
}

#[test]
fn coefficients() {
    for good in [
        "x in [0, 1] |- x*(1 - x) >= 0",
        "x in (0, 1) |- x - x^2 > 0",
        "x in [1, inf); y in (-inf, 0] |- x^3 - x - x*y >= 0",
    ] {
        assert!(case(good).closes(Rule::Coefficients), "{good}");
    }
    for bad in [
        "x in (0, 1] |- x - x^2 > 0",
        "x in [0, 1) |- x - x^2 > 0",
        "x in (-inf, 0] |- -x > 0",
        "x in [0, 1]; y in [0, 1] |- x + y - 2*x*y > 0",
        "x in [0, 1.01] |- x*(1 - x) >= 0",
        "x in R |- x^3 + 1 >= 0",
        "x in R |- x - x > 0",
        "x in [0, 1] |- 1/(x - 2) >= 0",
    ] {
        assert!(!case(bad).closes(Rule::Coefficients), "{bad}");
    }
}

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
        let lemmas = vec![Lemma { name: "l".into(), statement: statement(lemma) }];
        Case(Problem::parse(&Statement { lemmas, ..statement(text) }, &[]).unwrap())
    };
    let accepted = |case: &Case, value: &str, lemma_proof: Option<Vec<Rule>>| {
        let proof =
            vec![Rule::Lemma { name: "l".into(), values: vec![case.term(value)] }, Rule::Evident, Rule::Evident];
        let lemmas = lemma_proof.into_iter().map(|proof| ("l".to_owned(), proof)).collect();
        check(&case.0, &Argument { objects: Vec::new(), lemmas, shows: Thesis::Truth, proof }, &meter()).is_ok()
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
fn combine() {
    let combines = |text: &str, parts: &[&[(&str, Signed, i32)]]| {
        let case = case(text);
        let part = |factors: &&[(&str, Signed, i32)]| {
            factors.iter().map(|(term, signed, power)| Factor(case.term(term), *signed, *power)).collect()
        };
        case.goes_through(Rule::Combine(parts.iter().map(part).collect()))
    };
    use Signed::*;
    assert!(combines("x in R; y in R |- x^2 + y^2 >= 2*x*y", &[&[("x - y", Any, 2)]]));
    assert!(!combines("x in R; y in R |- x^2 + y^2 > 2*x*y", &[&[("x - y", Any, 2)]]), "a square may be 0");
    assert!(!combines("x in R; y in R |- x^2 + y^2 >= 3*x*y", &[&[("x - y", Any, 2)]]), "no identity");
    assert!(!combines("x in R |- x^3 >= 0", &[&[("x", Any, 3)]]), "an odd power");
    assert!(!combines("x in R |- x >= 0", &[&[("sqrt(x)", Any, 2)]]), "an undefined factor");
    assert!(!combines("x in R |- x >= 0", &[&[("x", NonNegative, 1)]]), "an unproved sign");
    assert!(
        !combines("x in R |- 1 != 1 + x - x", &[&[("1", NonZero, 1)], &[("-1", NonZero, 1)]]),
        "a sum of non-zeros"
    );
    assert!(!combines("x in R |- x^2 > 0", &[&[("x", Any, -2), ("x", Any, 4)]]), "a divisor that may be 0");
    let infeasible = |bound: &str| format!("x in R; y in R | x >= y; y >= x + {bound} |- 0 > 1");
    assert!(combines(
        &infeasible("1"),
        &[&[("x - y", NonNegative, 1)], &[("y - x - 1", NonNegative, 1)], &[("1", Positive, 1)]]
    ));
    assert!(!combines(&infeasible("0"), &[&[("x - y", NonNegative, 1)], &[("y - x", NonNegative, 1)]]));
}

#[test]
fn rewriting() {
    let case_of = |range: &str| case(&format!("x in {range} |- abs(x) + max(x, 0) <= 2*x"));
    assert!(case_of("[0, 1]").goes_through(Rule::TakeBranches));
    assert_eq!(case_of("[-1, 1]").subgoals(Rule::TakeBranches), ["x >= -1; x <= 1 |- abs(x) + max(x, 0) <= 2*x"]);

    let replaces = |text: &str| {
        case(text).goes_through(Rule::Replace { term: case(text).term("abs(x)"), with: case(text).term("x") })
    };
    assert!(replaces("x in [0, 1] |- abs(x) <= x"));
    assert!(!replaces("x in [-1, 1] |- abs(x) <= x"));

    let applies = |text: &str, function, larger: &str, smaller: &str| {
        let case = case(text);
        case.goes_through(Rule::Apply { function, larger: case.term(larger), smaller: case.term(smaller) })
    };
    assert!(applies("x in [0, inf) |- sqrt(x^2 + 1) > x", Increasing::Power(2), "sqrt(x^2 + 1)", "x"));
    assert!(!applies("x in [-3, -2] |- x >= 1", Increasing::Power(2), "x", "1"), "squaring a negative side");
    assert!(!applies("x in [1, 2] |- x == -x", Increasing::Power(2), "x", "-x"), "squaring an equation");
    assert!(!applies("x in [0, 1] |- x >= 2", Increasing::Power(0), "x", "2"));
    assert!(!applies("x in [-3, -2] |- 2*x >= x", Increasing::Ln, "2*x", "x"), "logarithms of negative sides");
    assert!(!applies("x in [0, 1] |- x >= 2", Increasing::Exp, "2", "x"), "another gap");
}

#[test]
fn anchor() {
    let anchors = |text: &str, side, at: Option<&str>, limit, rising| {
        let case = case(text);
        case.goes_through(Rule::Anchor(Anchor {
            variable: case.0.claim().variables[0].term.clone(),
            side,
            at: at.map(|at| case.term(at)),
            limit,
            rising,
        }))
    };
    let from_zero = |text: &str| anchors(text, Side::Lower, Some("0"), None, false);
    assert!(from_zero("x in [0, inf) |- exp(x) >= 1 + x"));
    assert!(from_zero("x in [0, 1] |- sqrt(x) + x >= 0"));
    assert!(!from_zero("x in [0, inf) |- exp(x) > 1 + x"), "equality at the anchor");
    assert!(!from_zero("x in [-1, 1] |- x >= 0"), "points before the anchor");
    assert!(!from_zero("x in [2, 3] |- 1/(1 - x) >= 1"), "a pole on the way");
    assert!(!from_zero("x in [1, 1.5] |- x - 2*floor(x) >= 0"), "a jump on the way");
    assert!(!from_zero("x in [0, 1] |- if(x == 0, 0, x - 1) >= 0"), "a jump at the anchor");
    assert!(!from_zero("x in [0, 1] |- if(x == 1, -1, x) >= 0"), "a jump at the far end");
    assert!(!from_zero("x in [0, 1] |- 0^x >= 1"), "a power that jumps");
    assert!(!from_zero("x in [2, 2.5] |- x^2 - 3*x >= 0"), "the slope is negative before the range");
    assert!(!from_zero("n in 0.. |- cos(pi*n) >= 1"), "between the integers");
    assert!(!anchors("x in [0, 1] |- x > 0", Side::Lower, Some("0"), None, true), "the anchor is in the range");
    assert!(!anchors("x in [0, 1] |- x >= 1/2", Side::Lower, Some("x"), None, false), "a moving anchor");

    let from_infinity = |text: &str| anchors(text, Side::Upper, None, Some(4), false);
    assert!(from_infinity("x in (0, inf) |- atan(x) <= pi/2"));
    assert!(!from_infinity("x in (0, inf) |- atan(x) <= 1.57"));
    assert!(!from_infinity("x in [1, inf) |- 1000 - ln(x) >= 0"));
    assert!(!anchors("x in (0, inf) |- 1/x >= 1", Side::Upper, None, None, false));
    assert!(!anchors("x in (0, 1] |- ln(x) >= -1000", Side::Lower, Some("0"), Some(4), false));
}

#[test]
fn tangent() {
    let at_origin = |text: &str| {
        let case = case(&format!("x in [-1/4, 1/4]; y in [-1/4, 1/4] |- {text}"));
        case.goes_through(Rule::Tangent(vec![(case.term("x"), Term::zero()), (case.term("y"), Term::zero())]))
    };
    assert!(at_origin("cosh(x) + cosh(y) + x*y/2 >= 2"));
    for bad in [
        "x^2 + y^2 + 3*x*y >= 0",
        "x^2 + y^2 + x/100 >= 0",
        "x^2 + y^2 > 0",
        "x^2 + y^2 - abs(x) >= 0",
        "x^2 + y^2 - 9*x^3 >= 0",
    ] {
        assert!(!at_origin(bad), "{bad}");
    }
    let case = case("x in [2, 3] |- x^3 >= 12*x - 16 + 32");
    assert!(
        case.step(Rule::Tangent(vec![(case.term("x"), Term::number(-2))])).is_none(),
        "the box includes the centre"
    );
}

#[test]
fn bound() {
    let case = case("x in [-1, 1] |- Q(x) < 2");
    let subgoals = case.subgoals(Rule::Bound { term: case.term("Q(x)"), terms: 0 });
    assert!(subgoals[0].ends_with("|- x > 0") && subgoals[1].contains("Q(x) > 0"), "{subgoals:?}");
    assert!(!case.goes_through(Rule::Bound { term: case.term("Q(x)"), terms: 0 }));
    assert!(case.step(Rule::Bound { term: case.term("exp(x)"), terms: 0 }).is_none());
    assert!(case.step(Rule::Bound { term: case.term("Q(x)"), terms: u32::MAX }).is_none());
}

#[test]
fn primitive() {
    let accepts = |integrand: &str, primitive: &str, value: &str| {
        let case = case(&format!("y in R |- integral({integrand}, y in [-1, 1]) == {value}"));
        let (integral, variable) = (case.0.claim().conclusion.args()[0].clone(), Term::variable("z", false));
        let rule = Rule::Primitive {
            integral,
            primitive: case.term(primitive).substitute(&case.term("y"), &variable),
            variable,
        };
        let goal = Goal::new(Vec::new(), &case.0.claim().conclusion);
        let proof = [rule, Rule::Unfold, Rule::Introduce(Term::variable("w", false)), Rule::Evident, Rule::Evident];
        Replay::new(&case.0, &meter()).close(vec![goal], &proof).is_ok()
    };
    assert!(accepts("y^2", "y^3/3", "2/3"));
    assert!(!accepts("y^2", "y^3", "2"));
    assert!(!accepts("1/y^2", "-1/y", "-2"));
}

#[test]
fn induct_and_peel() {
    let induct = |text: &str, start: i64, order| {
        case(text).step(Rule::Induct { variable: case(text).term("n"), start: start.into(), order })
    };
    let growth = case("n in 0..9 | n != 5 |- t[n] > n");
    assert_eq!(
        growth.subgoals(Rule::Induct { variable: growth.term("n"), start: Term::zero(), order: 1 }),
        ["n >= 0; n <= 9; n != 5 |- n >= 0", "n >= 0; n + 1 <= 9; t[n] > n |- t[n + 1] > n + 1"],
        "the base case is `true`, and `n != 5` is not assumed"
    );
    assert!(induct("n in [0, 9] |- n >= 0", 0, 1).is_none());
    assert!(induct("n in 0.. |- n >= 1", 0, 0).is_none());
    let late = case("n in 0.. |- n >= 1");
    assert!(!late.goes_through(Rule::Induct { variable: late.term("n"), start: Term::one(), order: 1 }));
    assert!(!late.goes_through(Rule::Induct { variable: late.term("n"), start: Term::zero(), order: 1 }));

    let peels =
        |text: &str, term: &str| case(text).goes_through(Rule::Peel { term: case(text).term(term), end: Side::Upper });
    assert!(peels("n in 1.. |- t[n] == 2*t[n - 1]", "t[n]"));
    let base = case("n in 0.. |- t[n] > 1");
    assert_eq!(base.subgoals(Rule::Peel { term: base.term("t[n]"), end: Side::Upper })[0], "n >= 0 |- n >= 1");
    let sum = "sum(i + 1, i in 1..n)";
    assert!(peels(&format!("n in 1.. |- {sum} == sum(i + 1, i in 1..n - 1) + n + 1"), sum));
    assert!(!peels(&format!("n in 0.. |- {sum} == sum(i + 1, i in 1..n - 1) + n + 1"), sum), "an empty sum");
}

#[test]
fn telescope() {
    let rule = |case: &Case, sum: &str, start: i64, partial: &dyn Fn(&Term) -> Term, side| {
        let index = Term::variable("v", true);
        Rule::Telescope(Telescope { sum: case.term(sum), start: start.into(), partial: partial(&index), index, side })
    };
    let (sum, reciprocal) = ("sum(1/(i*(i + 1)), i in 1..n)", |k: &Term| Term::number(-1) / (k + 1));
    let passes = |text: &str, start, partial: &dyn Fn(&Term) -> Term, side| {
        let case = case(&text.replace('S', sum));
        let evident = |goal: &Goal| Replay::new(&case.0, &meter()).apply(goal, &Rule::Evident).is_ok();
        let subgoals = case.step(rule(&case, sum, start, partial, side)).unwrap();
        // The first subgoal has a part for every term of the sum, which is not evident, so that part is left out.
        let splits = subgoals[0].claim();
        let splits = if *splits.op() == crate::formula::Op::Holds { &splits.args()[0] } else { splits };
        let parts = splits.operands(&crate::formula::Op::And);
        let start = Term::all(parts.into_iter().filter(|part| part.as_comparison().is_some()));
        evident(&subgoals[0].claiming(&start)) && subgoals[1..].iter().all(evident)
    };
    assert!(passes("n in 1.. |- S < 1", 1, &reciprocal, Side::Upper));
    assert!(passes("n in 1.. |- S >= 1/2", 1, &reciprocal, Side::Lower));
    assert!(!passes("n in 1.. |- S < 1", 1, &reciprocal, Side::Lower));
    assert!(!passes("n in 1.. |- S <= 0", 1, &|_| Term::zero(), Side::Upper), "the terms exceed the steps");
    assert!(!passes("n in 1.. |- S < 1", 5, &reciprocal, Side::Upper), "the start is beyond the end");
    assert!(!passes("n in 1.. |- S < 2", 0, &reciprocal, Side::Upper), "the start is before the first term");

    let case = case(&format!("n in 1..; v in 1.. | v > n |- {sum} < 1"));
    assert!(case.step(rule(&case, sum, 1, &reciprocal, Side::Upper)).is_none(), "the index is not new");
}

#[test]
fn witnesses() {
    let shows = |text: &str, value: &str, thesis: fn(crate::kernel::Point) -> Thesis| {
        let case = case(text);
        let point = crate::kernel::Point::from([(case.0.claim().variables[0].name.clone(), case.term(value))]);
        [vec![], vec![Rule::Evaluate { bits: 64 }]].into_iter().any(|proof| case.shows(thesis(point.clone()), proof))
    };
    assert!(shows("x in [0, 1] |- x < 1", "1", Thesis::Counterexample));
    assert!(!shows("x in [0, 1) |- x < 1", "1", Thesis::Counterexample), "an open end");
    assert!(!shows("x in [0, 2] | x != 1 |- x < 1", "1", Thesis::Counterexample), "a hypothesis");
    assert!(!shows("n in 0..1 |- n^2 == n", "1/2", Thesis::Counterexample), "no integer");
    assert!(!shows("x in R |- 1/x != 0", "0", Thesis::Counterexample), "undefined is not false");
    assert!(!shows("x in R |- x - x == 0", "1/0", Thesis::Counterexample), "no number");
    assert!(!shows("x in R |- x < 1", "x", Thesis::Counterexample), "no constant");
    assert!(shows("x in R |- 1/x != 0", "0", Thesis::UndefinedAt));
    assert!(shows("n in 0.. |- u[n] > 0", "2", Thesis::UndefinedAt));
    assert!(!shows("x in R | x > 0 |- 1/x != 0", "0", Thesis::UndefinedAt), "a guard");
    assert!(!shows("x in R |- x == 0 or 1/x != 0", "0", Thesis::UndefinedAt), "a lazy `or`");
    assert!(!shows("x in R |- diff(x*abs(x), x) >= 0", "0", Thesis::UndefinedAt), "no kink");
    assert!(!shows("x in R |- diff(sqrt(x^4), x) >= 0", "0", Thesis::UndefinedAt), "no kink that the chain rule sees");
    assert!(!shows("x in R |- diff(x^2*floor(x), x) >= 0", "0", Thesis::UndefinedAt), "a jump that is damped");
}

#[test]
fn theses() {
    assert!(case("x in [0, 1] | x > 1 |- x > 2").shows(Thesis::Vacuity, vec![Rule::Evident]));
    assert!(!case("x in [0, 1] | x >= 1 |- x > 0").shows(Thesis::Vacuity, vec![Rule::Evident]));
    assert!(!case("x in [0, 1] |- x < 2").shows(Thesis::Truth, vec![]));
    assert!(!case("x in [0, 1] |- x < 2").shows(Thesis::Truth, vec![Rule::Evident, Rule::Evident]));

    let brackets = |claim: &str, proved: i64, refuted: i64| {
        let case = Case(Problem::parse(&Statement { find: Some("min C".into()), ..statement(claim) }, &[]).unwrap());
        let shows = Thesis::Bracket {
            proved: proved.into(),
            refuted: refuted.into(),
            witness: [("x".to_owned(), Term::number(2))].into(),
        };
        case.shows(shows, vec![Rule::Evident, Rule::Evident])
    };
    assert!(brackets("x in [0, 2] |- x <= C", 2, 1));
    assert!(!brackets("x in [0, 2] |- x <= C", 1, 0));
    assert!(!brackets("x in [0, 2] |- x <= C", 3, 2));
    assert!(!brackets("x in [0, 1] |- x <= C", 2, 1), "the witness is out of range");
    assert!(!brackets("x in [0, 2] |- x <= C^2", 2, 1), "a value below the bracket works");
    assert!(!brackets("x in [0, 2] | C <= 1 |- x <= C", 5, 1), "the proved value is out of range");
}
