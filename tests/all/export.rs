//! Statements written for other tools. The ignored test runs those tools on them.

use std::process::Command;

use crate::project::Project;

/// Each claim would get the other answer from an export that lost what its name says. The tags name the tools that
/// settle it; `coq` takes the certificate, so it also confirms witnesses.
const SPEC: &str = r#"
[check.exact_numbers]
tags  = ["smtlib", "coq"]
vars  = "x in [0, 0.1]"
claim = "3*x <= 0.3"

[check.open_end]
tags  = ["smtlib", "coq"]
vars  = "x in (0, 1]"
claim = "x > 0"

[check.closed_end]
tags   = ["smtlib", "coq", "python"]
vars   = "x in [1/3, 1]"
claim  = "3*x > 1"
expect = "refuted"

[check.integers]
tags  = ["smtlib"]
vars  = "n in Z"
claim = "n <= 0 or n >= 1"

[check.pole]
tags   = ["smtlib", "coq", "python"]
vars   = "x in [-1, 1]"
claim  = "0*(1/x) == 0"
expect = "undefined"

[check.undefined_hypothesis]
tags   = ["smtlib", "coq", "python"]
vars   = "x in [-1, 1]"
assume = "sqrt(x) >= 2"
claim  = "x <= 1"
expect = "undefined"

[check.guard]
tags  = ["smtlib"]
vars  = "x in R"
claim = "x < 0 or sqrt(x)^2 == x and (x^(1/3))^3 == x"

[check.keywords]
ref   = "*) Axiom \"\n(assert false) # coding: utf-7"
tags  = ["smtlib", "coq"]
vars  = ["forall in [1, 2]", "lambda in {1, 2}", "PI in [-1, 0]", "θ in [0, 1]"]
claim = "max(forall, lambda) + abs(PI) + min(θ, 1/2) + floor(forall/3) <= 4.6"

[check.functions]
tags  = ["coq"]
vars  = "x in [1/4, 1/2]"
claim = "2.84 <= tanh(x) + asin(x) + acos(x) + x^x + log2(x + 1) <= 3.33 and integral(exp(-t^2), t in [0, 1]) < 3/4"

[check.negative_base]
tags   = ["python"]
vars   = "n in 2..3"
claim  = "(-2)^n > 0"
expect = "refuted"

[check.loops]
tags   = ["python"]
let    = ["F[0] = 0", "F[1] = 1", "F[k+2] = F[k+1] + F[k]"]
vars   = "n in 1..30"
claim  = "F[n] + sum(1/i, i in 1..n) + binom(n, 2) + Phi(n) + lgamma(n) < 1000"
expect = "refuted"

[check.irrational_end]
tags   = ["python"]
vars   = "x in {pi/2}"
claim  = "sin(x) < 1/2"
expect = "refuted"

[check.constant]
tags  = ["smtlib", "python"]
vars  = "x in [0, 1]"
claim = "x - x^3 <= C"
find  = "min C"
"#;

fn exported(name: &str, target: &str) -> String {
    Project::new(SPEC).run(&format!("export spec.toml --only {name} --to {target}")).exits(0).stdout
}

#[test]
fn numbers_ranges_and_definedness_are_kept() {
    assert!(exported("exact_numbers", "smtlib").contains("(assert (> (* 3.0 v_x) (/ 3.0 10.0)))"));
    assert!(exported("open_end", "coq").contains("(0 < v_x) ->\n  (v_x <= 1) ->"));
    assert!(exported("integers", "smtlib").contains("(declare-const v_n Int)"));
    assert!(exported("pole", "coq").contains(r"((v_x <> 0) /\ ((0 * (1 / v_x)) = 0))"));
    assert!(exported("undefined_hypothesis", "coq").contains("(0 <= v_x) /\\ (\n  (2 <= (sqrt v_x)) ->"));
    assert!(exported("closed_end", "python").contains("v_x = fmpq(1, 3)\n"));
}

#[test]
fn users_text_stays_in_comments() {
    let smtlib = exported("keywords", "smtlib");
    assert!(smtlib.lines().any(|line| line.starts_with(';') && line.contains("(assert false)")));
    assert!(smtlib.lines().all(|line| line.starts_with(';') || (line.is_ascii() && !line.contains("false"))));
    let coq = exported("keywords", "coq");
    let (comment, code) = coq.split_once("*)").unwrap();
    assert!(comment.contains("Axiom") && !comment.contains('"') && !code.contains("Axiom"));
    assert!(code.contains("forall v_forall : R, forall v_lambda : Z, forall v_PI : R, forall v_theta : R"));
}

#[test]
fn what_a_target_lacks_is_refused_and_the_rest_is_written() {
    let project = Project::new(SPEC);
    project
        .run("export spec.toml --only loops --only guard --to smtlib --out out")
        .exits(2)
        .complains("`loops` cannot be written in SMT-LIB")
        .prints("check_guard.smt2");
    project.run("export spec.toml --only guard --to python").exits(2).complains("a claim that holds has none");
    project.run("export spec.toml --only guard --only pole --to coq").exits(2).complains("--out DIR");
}

#[test]
fn a_file_for_dreal_has_no_term_outside_its_guard() {
    let export = |variable: &str, claim: &str| {
        Project::new(&format!("[check.a]\nvars = '{variable}'\nclaim = '{claim}'")).run("export spec.toml --to smtlib")
    };
    let guarded = export("y in [0, 3]", "y > 1 or asin(y)*asin(y) + sqrt(2 + sin(y)) < 9").exits(0).stdout;
    assert!(guarded.contains("(asin v_y)") && !guarded.contains("define-fun"), "{guarded}");
    export("y in [0, 3]", "(y + 1)*(y + 1) > 0").exits(0).prints("define-fun");
    export("y in [0, 3]", "y < 1 or sqrt(ln(y)) < 9").exits(2).complains("`ln(y)` has no value under its root");
    export("k in 1..9", "exp(k) > k").exits(2).complains("between its integers and reals");
    export("y in [0, 3]", "floor(exp(y)) > 0").exits(2).complains("between its integers and reals");
}

#[test]
fn each_cell_and_each_certificate_gets_a_file() {
    let project = Project::new("[check.a]\nsweep = 'r in {1/2, 2}'\nvars = 'x in [0, 1]'\nclaim = 'r*x <= 1'");
    project.run("check spec.toml --out kept").exits(1);
    for (source, theorems) in [("spec.toml", ["claim", "claim"]), ("kept", ["claim", "counterexample"])] {
        let document = project.run(&format!("export {source} --to coq --out out --format json")).exits(0).json();
        let results = document["results"].as_array().unwrap();
        assert_eq!(results.len(), 2);
        for (result, theorem) in results.iter().zip(theorems) {
            assert!(project.read(result["path"].as_str().unwrap()).contains(&format!("Theorem {theorem} :")));
        }
    }
}

#[test]
#[ignore = "needs z3, coqc with CoqInterval, and python3 with python-flint"]
fn the_other_tools_agree() {
    let project = Project::new(SPEC);
    let report = project.run("check spec.toml --out kept --format json").exits(0).json();
    let run = |tool: &str, file: &str| Command::new(tool).arg(project.path(file)).output().unwrap();
    for result in report["results"].as_array().unwrap() {
        for target in result["tags"].as_array().unwrap().iter().filter_map(|tag| tag.as_str()) {
            let certificate = result["certificate"].as_str().unwrap();
            let file = project.run(&format!("export {certificate} --to {target} --out out")).exits(0).stdout;
            let (tool, answer) = match target {
                "smtlib" => ("z3", if result["verdict"] == "proved" { "unsat" } else { "sat" }),
                "coq" => ("coqc", ""),
                _ => ("python3", "confirmed"),
            };
            let output = run(tool, file.trim());
            assert!(output.status.success() && output.stdout.starts_with(answer.as_bytes()), "{file}{output:?}");
        }
    }
    project.write("false.v", exported("closed_end", "coq"));
    assert!(!run("coqc", "false.v").status.success());
    project.write("moved.py", exported("closed_end", "python").replace("v_x = fmpq(1, 3)", "v_x = fmpq(1, 2)"));
    assert_eq!(run("python3", "moved.py").status.code(), Some(1));
}
