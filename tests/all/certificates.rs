//! `--out` and `verify`.

use serde_json::{Value, json};

use crate::project::Project;

const SPEC: &str = r#"
[check.bound]
ref    = "Lemma 1"
vars   = ["x in [0, 3]"]
assume = ["x <= 1"]
claim  = "exp(x^2) + cos(5*x) <= 3.1"

[check.wrong]
vars   = ["x in [0, 1]"]
claim  = "x^2 <= 1/2"
expect = "refuted"

[check.best]
vars  = ["x in [0, 2]"]
claim = "x*exp(-x) <= C"
find  = "min C"
"#;

fn certified() -> Project {
    let project = Project::new(SPEC);
    project.run("check spec.toml --out out").exits(0);
    project
}

#[test]
fn a_certificate_altered_into_something_false_is_rejected() {
    let project = certified();
    let honest = |check: &str| serde_json::from_str::<Value>(&project.read(&format!("out/spec/{check}.json"))).unwrap();
    let alterations = [
        ("bound", "/statement/claim", json!("exp(x^2) + cos(5*x) <= 2.9")),
        ("bound", "/statement/vars/0", json!("x in [-3, 3]")),
        ("bound", "/statement/assume/0", json!("x <= 2")),
        ("bound", "/statement/claim", json!("exp(x) + <= 3")),
        ("bound", "/verdict", honest("wrong")["verdict"].clone()),
        ("bound", "/argument", honest("wrong")["argument"].clone()),
        ("bound", "/format", json!(999)),
        ("wrong", "/statement/claim", json!("x^2 <= 1")),
        ("wrong", "/statement/vars/0", json!("x in [0, 1/2]")),
        ("wrong", "/verdict", honest("bound")["verdict"].clone()),
        ("wrong", "/argument", honest("bound")["argument"].clone()),
        ("best", "/statement/claim", json!("1.001*x*exp(-x) <= C")),
        ("best", "/statement/claim", json!("0.999*x*exp(-x) <= C")),
        ("best", "/statement/find", json!("max C")),
    ];
    for (check, pointer, value) in alterations {
        let mut altered = honest(check);
        *altered.pointer_mut(pointer).expect(pointer) = value.clone();
        project.write("altered.json", altered.to_string());
        let run = project.run("verify out altered.json");
        assert_eq!(run.code, 4, "{check}: {pointer} = {value}");
        run.complains("altered.json is invalid").prints("3 certificates replayed");
    }
}

#[test]
fn a_damaged_file_is_an_invalid_certificate() {
    let project = certified();
    let whole = project.read("out/spec/bound.json");
    for damaged in [&whole.as_bytes()[..whole.len() / 2], b"", b"\xff\xfe", "[".repeat(1_000_000).as_bytes()] {
        project.write("damaged.json", damaged);
        project.run("verify damaged.json absent.json").exits(4).complains("damaged.json is invalid");
    }
}

#[test]
fn certificates_do_not_depend_on_the_threads() {
    let project = Project::new(SPEC);
    for jobs in [1, 2, 7] {
        project.run(&format!("check spec.toml --out out{jobs} --jobs {jobs}")).exits(0);
        project.run(&format!("verify out1 --jobs {jobs}")).exits(0).prints("claim exp(x^2) + cos(5*x) <= 3.1");
        for check in ["bound", "wrong", "best"] {
            assert_eq!(
                project.read(&format!("out{jobs}/spec/{check}.json")),
                project.read(&format!("out1/spec/{check}.json"))
            );
        }
    }
}

#[test]
fn a_certificate_that_still_replays_is_kept() {
    let project = certified();
    let path = "out/spec/bound.json";
    let marked = project.read(path) + "\n\n";
    project.write(path, &marked);
    project.run("check ./spec.toml --out out").exits(0);
    assert_eq!(project.read(path), marked);

    // One step finds no proof, so this verdict comes from the certificate.
    project.write("spec.toml", SPEC.replace("\"Lemma 1\"", "\"Lemma 9\"\nbudget = 1"));
    project.run("check spec.toml --out out").exits(0);
    assert_eq!(project.read(path), marked.replace("Lemma 1", "Lemma 9").strip_suffix("\n\n").unwrap());
}

#[test]
fn a_stale_certificate_is_replaced_or_removed() {
    let project = certified();
    let path = "out/spec/bound.json";
    let honest = project.read(path);
    project.write(path, "{");
    project.run("check spec.toml --out out").exits(0);
    assert_eq!(project.read(path), honest);

    project.write("spec.toml", SPEC.replace("3.1\"", "3.2\""));
    project.run("check spec.toml --out out").exits(0);
    assert!(project.read(path).contains("<= 3.2"));

    project.write("spec.toml", SPEC.replace("3.1\"", "3.05\"\nbudget = 1"));
    project.run("check spec.toml --out out").exits(3);
    assert!(!project.path(path).exists());
}

#[test]
fn a_bracket_is_sought_again_for_a_finer_tolerance() {
    let project = certified();
    project.write("spec.toml", format!("{SPEC}tolerance = 1e-10"));
    let document = project.run("check spec.toml --out out --only best --format json").exits(0).json();
    let end = |index: usize| document["results"][0]["bracket"][index].as_str().unwrap().parse::<f64>().unwrap();
    let constant = 1.0 / std::f64::consts::E;
    assert!(end(0) <= constant && constant <= end(1) && end(1) - end(0) <= 1e-10 * constant, "{document}");
}
