//! Statements about vectors, matrices and sequences, through each interface.

use lemmacheck::{Checker, ExactValue};
use serde_json::{Value, json};

use crate::project::Project;

const YOUNG: &str = "vars = ['d in 1..', 'x, y in R^d']\nclaim = '2*dot(x, y) <= norm(x)^2 + norm(y)^2'\n";

/// Its hypotheses leave one witness, but for the later elements of `a`.
const PINNED: &str = "vars = ['x in R^3', 'A in R^(2, 2)', 'a[0..] in [0, inf)']
assume = ['x[1] == 1 and x[2] == 0 and x[3] == 2', 'A[1, 1] == 1 and A[1, 2] == 2 and A[2, 1] == 0 and A[2, 2] == 1',
          'a[0] == 1 and a[1] == 3']
claim = 'norm(x)^2 <= a[1]'
expect = 'refuted'\n";
const WITNESS: &str = "x = (1, 0, 2), A = ((1, 2), (0, 1)), a[0] = 1, a[1] = 3, a[k] = 0 from k = 2 on";

fn project(check: &str) -> Project {
    Project::new(&format!("[check.c]\n{check}"))
}

fn result(check: &str) -> Value {
    project(check).run("check spec.toml --format json").json()["results"][0].take()
}

#[test]
fn a_shape_error_marks_the_operand_and_gives_both_shapes() {
    for (claim, operand, shapes) in [
        ("norm(x + z) >= 0", "z", ["a vector in R^n", "a vector in R^m"]),
        ("dot(x, z) >= 0", "z", ["a vector in R^n", "a vector in R^m"]),
        ("norm(A*x) >= 0", "x", ["a matrix in R^(m, n)", "a vector in R^m"]),
        ("A*z == z + z", "z + z", ["a vector in R^n", "a vector in R^m"]),
        ("1 + |z| >= 0", "z", ["a vector in R^n", "a number"]),
    ] {
        let project =
            project(&format!("vars = ['m, n in 1..', 'x in R^m', 'z in R^n', 'A in R^(m, n)']\nclaim = '{claim}'"));
        let error = project.run("check spec.toml --format json").exits(2).json()["errors"][0].take();
        assert!(shapes.iter().all(|shape| error["message"].as_str().unwrap().contains(shape)), "{error}");
        let column = "claim = '".len() + claim.rfind(operand).unwrap() + 1;
        assert_eq!((&error["line"], &error["column"]), (&json!(3), &json!(column)), "{error}");
    }
}

#[test]
fn every_format_shows_a_witness_by_its_entries() {
    let project = project(PINNED);
    project.run("check spec.toml --out kept").exits(0).prints(WITNESS).prints("the claim needs 5 <= 3");
    project.run("verify kept --spec spec.toml").exits(0).prints(WITNESS);
    project.run("check spec.toml --out kept --format csv").exits(0).prints(&format!("\"{WITNESS}\""));
    let witness = project.run("check spec.toml --out kept --format json").json()["results"][0]["witness"].take();
    assert_eq!((&witness["x"], &witness["a[k]"]), (&json!("(1, 0, 2)"), &json!("0 from k = 2 on")));
    project.run("report spec.toml").exits(0);
    let page = project.read("report.html");
    assert!(page.contains("A = ((1, 2), (0, 1))") && page.contains("<mo>×</mo>") && page.contains('‖'));
}

#[test]
fn the_library_does_not_take_a_rule_or_a_vector_for_a_number() {
    let report = Checker::new().check([project(PINNED).path("spec.toml")]);
    let numbers = |values: &[i32]| {
        Vec::from_iter(values.iter().map(|n| ExactValue::Rational(num_bigint::BigInt::from(*n).into())))
    };
    let values = Vec::from_iter(report.results[0].exact_witness().unwrap().into_iter().map(|(_, value)| value));
    let shaped =
        [ExactValue::Vector(numbers(&[1, 0, 2])), ExactValue::Matrix(vec![numbers(&[1, 2]), numbers(&[0, 1])])];
    assert_eq!(values, [&shaped[..], &numbers(&[1, 3]), &[ExactValue::Rule("0 from k = 2 on".into())]].concat());

    let project = project("vars = ['H in hilbert_spaces', 'x in H', 'a[0..] in {0}']\nclaim = 'x != 0'");
    let report = Checker::new().check([project.path("spec.toml")]);
    let values = Vec::from_iter(report.results[0].exact_witness().unwrap().into_iter().map(|(_, value)| value));
    assert_eq!(values, [ExactValue::Space(1), ExactValue::Vector(numbers(&[0])), ExactValue::Rule("0".into())]);
}

#[test]
fn a_recurrence_and_a_sequence_of_vectors_are_shown_whole() {
    project("vars = ['a[0..] in R', 'n in 0..']\nassume = ['a[0] == 0', 'all(a[k+1] == a[k]/2 + 1, k in 0..)']\nclaim = 'a[n] <= 1.6'")
        .run("check spec.toml").prints("a[0] = 0, a[k + 1] = 0.5*a[k] + 1 from k = 0 on");
    project("vars = 'g[1..] in R^2'\nassume = 'g[1][1] == 4 and g[1][2] == 3'\nclaim = 'norm(g[1]) <= 1'")
        .run("check spec.toml")
        .prints("at g[1] = (4, 3), g[k] = (0, 0) from k = 2 on the claim needs 5 <= 1");
}

#[test]
fn what_fails_at_a_witness_is_spelt_as_in_the_spec() {
    for (vars, claim, part) in [
        ("'d in 1..', 'x in R^d'", "x[2]^2 >= 0", "x[2]"),
        ("'a[1..] in R', 'n in 1..'", "a[n - 1]^2 >= 0", "a[n - 1]"),
        ("'g[1..] in R^2'", "norm(g[0]) >= 0", "g[0]"),
        ("'A in R^(2, 2)'", "A[3, 1]^2 >= 0", "A[3]"),
        ("'A in R^(2, 2)'", "norm(inv(A)) >= 0", "inv(A)"),
    ] {
        assert_eq!(result(&format!("vars = [{vars}]\nclaim = '{claim}'"))["undefined"], part, "{claim}");
    }
    let sides = result("vars = 'x in {3}^2'\nclaim = '2*x == x'")["sides"].take();
    assert_eq!(sides, json!({"left": "(6, 6)", "relation": "==", "right": "(3, 3)", "part": null}));
    let sides = result("vars = 'x in {3}^2'\nclaim = 'all(x[i] >= 2*i, i in 1..2)'")["sides"].take();
    assert_eq!(sides, json!({"left": "3", "relation": ">=", "right": "4", "part": "x[2] >= 4"}));
    let sides = result(
        "vars = ['A in {3}^(2, 2)', 'a[0..] in {0}', 'n in 0..']\nclaim = 'n >= 0 and sum(a[k], k in 0..n) >= A[1, 2]'",
    )["sides"]
        .take();
    assert_eq!(sides["part"], "sum(a[i'], i' in 0..n) >= A[1][2]");
}

#[test]
fn prove_takes_declarations_and_names_its_method() {
    let claim = "2*⟨x, y⟩ <= ‖x‖^2 + ‖y‖^2";
    let run = Project::new("").run_with(&["prove", claim, "--for", "d in 1..", "--for", "x, y in R^d", "--trace"]);
    run.exits(0).prints("by Gram matrix").prints("0 Gram matrix");
}

#[test]
fn a_sweep_gives_a_dimension_and_find_a_constant() {
    let sweep = "sweep = 'd in 1..3'\nvars = 'x in [0, 1]^d'\nclaim = 'norm(x)^2 <= 2'\nexpect = 'proved iff all(k <= 2, k in 1..d)'";
    project(sweep).run("check spec.toml").exits(0).prints("2 proved, 1 refuted").prints("at x = (1, 1, 1)");
    let found = result("vars = 'x in R^2'\nclaim = 'x[1] + x[2] <= C*norm(x)'\nfind = 'min C'\ntolerance = 1e-3");
    let [lower, upper] = [0, 1].map(|end| found["bracket"][end].as_str().unwrap().parse::<f64>().unwrap());
    assert!(1.41 < lower && lower < 2f64.sqrt() && 2f64.sqrt() < upper && upper < 1.42, "{found}");
}

#[test]
fn a_lemma_takes_vectors_and_a_wrong_step_has_its_witness() {
    let spec = |values: &str| {
        project(&format!(
            "{YOUNG}[check.user]\nuse = 'c({values})'\nvars = ['n in 1..', 'u, v in R^n']\nsteps = ['norm(u) <= 0']
             claim = '4*dot(u, v - u) <= 4*norm(u)^2 + norm(v - u)^2'"
        ))
    };
    let run = spec("x = 2*u, y = v - u").run("check spec.toml --only user").exits(1);
    run.prints("proved user").prints("step 1 is refuted at n = 1, u = (");
    spec("y = 2").run("check spec.toml").exits(2).complains("`2` does not have the shape of `y`");
    spec("z = u").run("check spec.toml").exits(2).complains("no variable `z`");
}

#[test]
fn explain_gives_shapes_and_a_baseline_ignores_how_names_are_grouped() {
    let run = project(PINNED).run("explain spec.toml").exits(0);
    run.prints("x is a vector of length 3").prints("a is a sequence with a number at each index in 0..");
    let project = project(YOUNG);
    project.run("check spec.toml --baseline base --accept").exits(0);
    let spec = project.read("spec.toml");
    project.write("spec.toml", spec.replace("'x, y in R^d'", "'x in R^d', 'y in ℝ^d'"));
    project.run("check spec.toml --baseline base").exits(0);
    project.write("spec.toml", spec.replace("R^d", "R^2"));
    project.run("check spec.toml --baseline base").exits(1);
}

#[test]
fn export_names_what_it_cannot_write() {
    for (check, reason) in [
        (YOUNG, "`x` is a vector of length d"),
        ("vars = 't in R'\nclaim = 'all(k*t^2 >= 0, k in 0..)'", "it has `all` or `exists` over a range"),
        ("claim = 'sum(2^(-k), k in 0..) <= 3'", "it has a limit, an infinite sum or product, or an improper integral"),
        ("vars = 'n in 1..'\nclaim = 'max(1/k, k in 1..n) <= 1'", "it has `min` or `max` over a range"),
    ] {
        for target in ["smtlib", "coq"] {
            let refusal = project(check).run(&format!("export spec.toml --to {target} --format json")).exits(2).json();
            assert!(refusal["errors"][0]["message"].as_str().unwrap().contains(reason), "{refusal}");
        }
    }
    project("vars = 's, t in R'\nclaim = 'max(k*s, k in 1..2) >= s'").run("export spec.toml --to smtlib").exits(0);
}

#[test]
fn eval_takes_short_ranges_and_samples_take_only_numbers() {
    let eval = |formula| project(YOUNG).run_with(&["eval", "spec.toml", formula]);
    eval("min(k^2 - 4*k, k in 0..5)").exits(0).prints("-4");
    eval("all(all(j <= k, j in 1..k), k in 1..5)").exits(0).prints("true");
    eval("all(k < 5, k in 1..5)").exits(0).prints("false");
    eval("all(1/(k - 3) > 0, k in 1..5)").exits(1).prints("undefined");
    eval("sum(1/k^2, k in 1..)").exits(3).prints("state a claim about it");
    eval("2*I").exits(2).complains("this is a matrix");
    let sampled = project("vars = 'x in R^2'\nclaim = 'exp(norm(x)) >= 1 + norm(x)'\nsamples = 10\nbudget = 1000");
    sampled.run("check spec.toml").exits(3).prints("`samples` draws only numbers");
    let false_but_not_evaluated =
        "vars = 't in [1, 2]'\nclaim = 'sum(t/k^2, k in 1..) < 1'\nsamples = 10\nbudget = 1000";
    project(false_but_not_evaluated).run("check spec.toml").exits(3).prints("not seen to hold");
}

#[test]
fn names_that_read_two_ways_are_refused_in_the_new_declarations() {
    for spec in [
        "let = 'c = 1/e'\n[check.c]\nvars = 'x, e in R'\nclaim = 'c*x^2 >= 0'",
        "let = 'c = 1/e'\n[check.c]\nvars = 'e[0..] in R'\nclaim = 'c > 0'",
        "let = 'c = sin(1)'\n[check.c]\nvars = 'sin: R -> R'\nclaim = 'c > 0'",
        "[check.c]\nvars = 'sin: R -> R'\nclaim = '1 > 0'\nshow = 'sin(1)'",
        "[check.c]\nvars = 'x, e in R^2'\nsweep = 'p in {e}'\nclaim = 'p > 0'",
        "[check.c]\nvars = 'x, e in R^2'\nclaim = 'norm(2e+1) >= 0'",
        "[check.c]\nclaim = 'all(2e+1 > 0, e in 0..)'",
        "[check.c]\nvars = 'k in R'\nlet = 'f = k^2'\nclaim = 'all(f >= 0, k in 0..)'",
        "[check.c]\nvars = 'k in R'\nlet = 'f = k^2'\nclaim = 'max(f, k in 0..2) >= 0'",
        "[check.c]\nvars = 'a[1..] in [0, 1]'\nlet = 's = a[1]'\nclaim = 'all(s >= 0, a in R^2)'",
        "[check.c]\nvars = 'a in [0, 1]^2'\nlet = 's = a[1]'\nclaim = 'all(s >= 0, a in R^2)'",
        "[check.c]\nlet = ['a[0] = 1', 'a[k+1] = a[k]', 's = a[1]']\nclaim = 'all(s >= 0, a in R^2)'",
        "[check.c]\nvars = ['d, T in 1..', 'A in R^(d, d)']\nclaim = 'A^T*A == A*A^T'",
    ] {
        let run = Project::new(spec).run("explain spec.toml");
        assert!(run.code == 2 && run.stderr.contains("two ways"), "{spec}\n{run:?}");
    }
}

#[test]
fn what_would_be_true_only_by_a_misreading_is_refused() {
    for (check, reason) in [
        ("vars = ['d in 1..', 'x in 0..1^d']\nclaim = 'norm(x) <= 1'", "for vectors, write `{0, 1}^d`"),
        (
            "vars = ['t in [1, 3]', 'A in R^(floor(t), floor(t))']\nclaim = 'diff(trace(A^0), t) == 0'",
            "a dimension depends on `t`",
        ),
    ] {
        project(check).run("explain spec.toml").exits(2).complains(reason);
    }
}

#[test]
fn shared_definitions_serve_dimensions_and_are_read_with_the_shapes_of_a_check() {
    let spec = |unused: &str| {
        Project::new(&format!(
            "let = ['m = 2', 'u = {unused}']\n[check.c]\nvars = 'x, y in R^m'\nclaim = 'norm(x) >= 0'"
        ))
    };
    spec("x[1] + dot(x, y)").run("check spec.toml").exits(0);
    spec("x + 1").run("check spec.toml").exits(2).complains("a vector in R^2");
}

#[test]
fn a_map_has_proved_and_refuted_regions_and_a_wrong_one_is_rejected() {
    const FILE: &str = "kept/spec/c+map.json";
    let project = project(
        "map = 'c in linspace(0, 4, 5)'\nvars = ['d in 1..', 'x, y in R^d']\nexpect = 'refuted'
         claim = 'c*dot(x, y) <= norm(x)^2 + norm(y)^2'",
    );
    project.run("check spec.toml --out kept").exits(0).prints("proved for c in [0, 2]");
    let replayed = project.run(&format!("verify {FILE} --format json")).exits(0).json();
    let region = &replayed["results"][0]["map"]["regions"][2];
    assert_eq!((&region["ranges"], &region["verdict"]), (&json!(["c in [3, 4]"]), &json!("refuted")));
    assert!(region["witness"]["x"].as_str().unwrap().starts_with('('), "{region}");

    let file: Value = serde_json::from_str(&project.read(FILE)).unwrap();
    let finding = &file["regions"][2]["finding"];
    let changed = |key: &str, value: Value| {
        let mut changed = finding.clone();
        changed[key] = value;
        changed
    };
    let mut with_parameter = finding["point"].clone();
    with_parameter["c"] = json!("4");
    let mut assuming = file["statement"].clone();
    assuming["assume"] = json!(["c <= 3.5 or x == 0"]);
    let mut undecided = file["regions"][1].clone();
    undecided["finding"] = finding.clone();
    for (pointer, forged) in [
        ("/format", json!(1)),
        ("/statement", assuming),
        ("/statement/claim", json!("c*dot(x, y) <= 1.6*(norm(x)^2 + norm(y)^2)")),
        ("/statement/vars/1", json!("d in 2..")),
        ("/statement/vars/2", json!("x, y in {0}^d")),
        ("/regions/0/finding", finding.clone()),
        ("/regions/1", undecided),
        ("/regions/2/finding/verdict", json!("proved")),
        ("/regions/2/finding/verdict", json!("vacuous")),
        ("/regions/2/finding/argument", file["regions"][0]["finding"]["argument"].clone()),
        ("/regions/2/finding/argument/shows", json!("vacuity")),
        ("/regions/2/finding", changed("witness", json!({"d": "1"}))),
        ("/regions/2/finding/point", with_parameter),
        ("/regions/2/finding/point", json!({})),
        ("/regions/2/finding/point/x", json!("zero:R1")),
        ("/regions/2/finding/point/x", json!("1")),
        ("/regions/2/finding/point/x", json!("var:R1:y")),
        ("/regions/2/finding/point/d", json!("2")),
        ("/regions/2/finding/point/R^d", json!("2")),
    ] {
        let mut altered = file.clone();
        *altered.pointer_mut(pointer).unwrap() = forged;
        project.write(FILE, altered.to_string());
        assert_eq!(project.run(&format!("verify {FILE}")).code, 4, "{pointer}: {altered}");
    }
}

#[test]
fn a_map_takes_sequences_and_names_that_share_an_entry() {
    for check in [
        "vars = 'a[0..] in [0, inf)'\nassume = 'all(a[k+1] <= r*a[k], k in 0..)'\nclaim = 'a[1] <= a[0]'",
        "vars = 's, t in [0, 1]'\nclaim = 'r*s*t <= 1'",
    ] {
        let run =
            project(&format!("map = 'r in linspace(0, 2, 5)'\nexpect = 'refuted'\n{check}")).run("check spec.toml");
        run.exits(0).prints("proved for r in [0, 1]").prints("refuted for r in [1.5, 2]");
    }
}

#[test]
fn a_certificate_of_format_1_does_not_stand_for_an_improper_integral() {
    const FILE: &str = "kept/spec/c.json";
    let project = project("claim = 'integral(1/x, x in [1, 2]) < 1'");
    project.run("check spec.toml --out kept").exits(0);
    project.write(FILE, project.read(FILE).replace("\"format\": 2", "\"format\": 1"));
    project.run("verify kept --spec spec.toml").exits(0);
    for file in [FILE, "spec.toml"] {
        project.write(file, project.read(file).replace("[1, 2]", "(1, 2]"));
    }
    project.run("verify kept").exits(0).prints("includes its open ends");
    assert_ne!(project.run("verify kept --spec spec.toml").code, 0);
    project.run("check spec.toml --out kept").exits(0);
    assert!(project.read(FILE).contains("\"format\": 2"));
}

#[test]
fn textbook_statements_are_settled_and_their_certificates_replay() {
    let project = Project::new(include_str!("../data/textbook.toml"));
    project.run("check spec.toml --out out").exits(0);
    project.run("verify out").exits(0);
}

#[test]
fn a_sequence_is_given_to_a_lemma_by_its_name() {
    let check = |name: &str, a: &str| {
        let rate = format!("assume = 'all({a}[k+1] <= {a}[k]/2, k in 0..)'\nclaim = '{a}[n] <= {a}[0]'");
        format!("[check.{name}]\nvars = ['{a}[0..] in [0, inf)', 'n in 0..']\n{rate}\n")
    };
    let spec = format!("{}{}use = ['halving(a = r)']", check("halving", "a"), check("other", "r"));
    Project::new(&spec).run("check spec.toml").exits(0).prints("by induction, lemma");
}
