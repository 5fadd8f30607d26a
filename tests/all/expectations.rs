//! Statements about all distributions, through each interface.

use lemmacheck::{BigRational, Checker, ExactValue};
use serde_json::{Value, json};

use crate::project::Project;

/// Only one distribution refutes it.
const PINNED: &str = "vars = ['X in random([0, 3])', 'Y in random([5, 5])']\nassume = 'E(X) == 1'
claim = 'Var(X) < 2*E(X*Y)/5'\nexpect = 'refuted'";

fn project(check: &str) -> Project {
    Project::new(&format!("[check.c]\n{check}"))
}

fn result(check: &str) -> Value {
    project(check).run("check spec.toml --format json").json()["results"][0].take()
}

#[test]
fn every_format_shows_a_finite_distribution() {
    let project = project(PINNED);
    let run = project.run("check spec.toml --out kept").exits(0).prints("Y = 5").prints("the claim needs 2 < 2");
    run.prints("the distribution of X: X probability").prints("0 2/3").prints("3 1/3");
    project.run("verify kept --spec spec.toml").exits(0).prints("3 1/3");
    project.run("check spec.toml --format csv").prints("[X, probability] = [").prints("[3, 1/3]");
    let table = project.run("check spec.toml --format json").json()["results"][0]["tables"][0].take();
    assert!(table["rows"].as_array().unwrap().contains(&json!(["3", "1/3"])) && table["theorem"].is_null(), "{table}");
    project.run("report spec.toml --output r.html --output r.md --output r.tex").exits(0);
    assert!(project.read("r.md").contains("| 3 | 1/3 |"));
    assert!(project.read("r.tex").contains("\\raggedright 3 & \\raggedright 1"));
    let page = project.read("r.html");
    assert!(page.contains("the distribution of X") && page.contains("2/3") && page.contains('𝔼'));
}

#[test]
fn a_joint_distribution_can_be_rechecked_from_what_is_shown() {
    let project = project("vars = 'X, Y in random([0, 1])'\nclaim = 'E(X*Y) >= E(X)*E(Y) - 1/5'");
    let witness = Checker::new().check([project.path("spec.toml")]).results[0].exact_witness().unwrap();
    let ExactValue::Table(rows) = &witness[0].1 else { panic!("{witness:?}") };
    let number = |value: &ExactValue| if let ExactValue::Rational(x) = value { x.clone() } else { panic!("{value:?}") };
    let mean = |columns: &[usize]| -> BigRational {
        let term = |row: &Vec<ExactValue>| columns.iter().fold(number(&row[2]), |all, own| all * number(&row[*own]));
        rows.iter().map(term).sum()
    };
    assert_eq!(mean(&[]), BigRational::from_integer(1.into()));
    assert!(mean(&[0, 1]) < mean(&[0]) * mean(&[1]) - BigRational::new(1.into(), 5.into()));
}

#[test]
fn a_line_must_prove_its_own_expectations_finite() {
    let verdicts = |rest: &str| {
        let found = result(&format!("vars = 'X in random(R)'\nsteps = ['E(X^2) >= 0', 'E(X^4) >= 0']\n{rest}"));
        assert_eq!(found["verdict"], "proved", "{found}");
        [0, 1].map(|line| found["steps"][line]["verdict"].clone())
    };
    assert_eq!(verdicts("claim = 'P(X > 0) <= 1'"), ["undecided"; 2]);
    assert_eq!(verdicts("claim = 'E(X^2) >= -1'"), ["proved", "undecided"]);
    assert_eq!(verdicts("assume = 'E(X^2) <= 1'\nclaim = 'P(X > 0) <= 1'"), ["proved", "undecided"]);
    assert_eq!(verdicts("assume = 'E(X^2) + E(X^4) <= 1'\nclaim = 'P(X > 0) <= 1'"), ["proved"; 2]);
}

#[test]
fn no_line_invariant_or_lemma_makes_an_expectation_finite() {
    // Nothing takes an expectation in a recurrence to be finite, so this has no value where the second moment is not.
    const SUMMED: &str = "vars = ['X in random(R)', 'n in 0..']\nbudget = 3e7
        let = ['a[0] = 0', 'a[k+1] = a[k] + E(X^2)']\nclaim = 'a[n] >= 0'";
    const LEMMA: &str = "[check.lemma]\nvars = 'X in random(R)'\nclaim = 'E(X^2) >= 0'";
    let verdict = |help: &str| result(&format!("{SUMMED}\n{help}\n{LEMMA}"))["verdict"].take();
    for help in ["steps = 'E(X^2) >= 0'", "invariant = 'a[n] == n*E(X^2)'", "use = 'lemma(X = X)'"] {
        assert_eq!(verdict(help), "undecided", "{help}");
    }
    assert_eq!(verdict("assume = 'E(X^2) <= 1'"), "proved");
}

#[test]
fn a_wrong_line_has_a_certificate_that_replays() {
    let project = project("vars = 'X in random([0, inf))'\nsteps = 'E(X^2) <= E(X)^2'\nclaim = 'E(X) >= 0'");
    let run = project.run("check spec.toml --out kept").exits(1);
    run.prints("step 1 is refuted at X = a random variable").prints("the distribution of X");
    project.run("verify kept").exits(0).prints("1 proved, 1 refuted");
}

#[test]
fn find_sweep_and_map_take_random_variables() {
    let found = result("vars = 'X in random([1, 4])'\nclaim = 'Var(X) <= C'\nfind = 'min C'");
    let [lower, upper] = [0, 1].map(|end| found["bracket"][end].as_str().unwrap().parse::<f64>().unwrap());
    assert!((lower..=upper).contains(&2.25) && upper - lower < 1e-3, "{found}");
    assert!(found["method"].as_str().unwrap().contains("integration of a pointwise inequality"), "{found}");

    let bounded = "vars = 'X in random([0, b])'\nclaim = 'E(X^2) <= 2*E(X)'";
    project(&format!("sweep = 'b in 1..3'\nexpect = 'proved iff b <= 2'\n{bounded}")).run("check spec.toml").exits(0);
    let mapped = project(&format!("map = 'b in linspace(1, 4, 4)'\nexpect = 'refuted'\n{bounded}"));
    mapped
        .run("check spec.toml --out kept")
        .exits(0)
        .prints("proved for b in [1, 2]")
        .prints("refuted for b in [3, 4]");
    mapped.run("verify kept").exits(0);
}

#[test]
fn a_stuck_goal_is_worded_as_in_the_spec() {
    let claim = "P(X > Y) + Var(X) <= E(abs(X - Y))";
    let found = result(&format!("vars = 'X, Y in random(R)'\nclaim = '{claim}'\nbudget = 1"));
    assert_eq!(found["undecided"]["stuck"], format!("on `{claim}`"));
}

#[test]
fn a_misuse_is_named_and_marked() {
    for (rest, line, cause) in [
        ("claim = 'E(X) >= Y'", 3, "a random variable outside an expectation: `Y`"),
        ("claim = '1 > 0'\nassume = 'X > 0'", 4, "write `P(...) == 1`"),
        ("claim = '1 > 0'\nsteps = 'X > 0'", 4, "outside an expectation: `X`"),
        ("claim = '1 > 0'\ninvariant = 'X > 0'", 4, "outside an expectation: `X`"),
        ("claim = 'P(X) <= 1'", 3, "`P` cannot take a number"),
        ("claim = 'E[X] > 0'", 3, "as in `E(x)`"),
        ("claim = 'Prob(X > 0) <= 1'", 3, "unknown name `Prob`"),
        ("claim = 'E(F(Y)) <= 1'\nlet = 'F(t) = P(X <= t)'", 3, "reads two ways"),
        ("claim = 'E(z[2]) <= 1'\nlet = ['z[0] = X', 'z[k+1] = z[k] - E(z[k])']", 3, "reads two ways"),
    ] {
        let run = project(&format!("vars = 'X, Y in random(R)'\n{rest}")).run("check spec.toml --format json");
        let error = run.exits(2).json()["errors"][0].take();
        assert!(format!("{} {}", error["message"], error["help"]).contains(cause), "{error}");
        assert_eq!(error["line"], line, "{error}");
    }
    project("vars = 'X[1..] in random(R)'\nclaim = '1 > 0'").run("check spec.toml").complains("single variables");
}

#[test]
fn explain_and_export_name_a_random_variable() {
    let project = project("vars = 'X in random([0, 1])'\nclaim = 'E(X) <= 1'");
    project.run("explain spec.toml").exits(0).prints("X is a random variable with values in [0, 1]");
    project.run("export spec.toml --to coq --format json").exits(2).prints("`X` is a random variable");
}
