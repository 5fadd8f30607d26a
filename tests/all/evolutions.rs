//! The `evolution` kind, against closed forms. Each claim's negation is refuted too.

use serde_json::{Value, json};

use crate::project::Project;

const ROTATION: &str = "rows = [[0, 1], [-1, 0]]";

fn spec(matrix: &str, keys: &str, checks: &str) -> Project {
    Project::new(&format!(
        "[object.A]\nkind = 'matrix'\n{matrix}\n[object.E]\nkind = 'evolution'\nmatrix = 'A'\n{keys}\n{checks}"
    ))
}

#[track_caller]
fn assert_holds(matrix: &str, keys: &str, vars: &str, claims: &[String]) {
    let checks = claims.iter().enumerate().map(|(n, claim)| {
        let negation = format!("[check.b{n}]\nvars = [{vars}]\nclaim = 'not ({claim})'\nexpect = 'refuted'");
        format!("[check.a{n}]\nvars = [{vars}]\nclaim = '{claim}'\n{negation}\n")
    });
    let project = spec(matrix, keys, &checks.collect::<String>());
    project.run("check spec.toml --out kept").exits(0);
    project.run("verify kept").exits(0);
}

fn close(pairs: &[(&str, &str)], tolerance: &str) -> Vec<String> {
    pairs.iter().map(|(quantity, value)| format!("abs(E.{quantity} - ({value})) < {tolerance}")).collect()
}

#[test]
fn a_rotation_has_its_closed_forms() {
    let values = [
        ("full[1]", "3*cos(2) + 5*sin(2)"),
        ("full[2]", "5*cos(2) - 3*sin(2)"),
        ("markov[1]", "3"),
        ("markov[2]", "0"),
        ("memory[1]", "3*cos(2)"),
        ("correction[1]", "3*cos(2) - 3"),
        ("full_norm", "sqrt(34)"),
        ("markov_norm", "3"),
        ("memory_norm", "-3*cos(2)"),
        ("gap", "3 - 3*cos(2)"),
        ("markov_error", "abs(3*cos(2) + 5*sin(2) - 3)"),
        ("memory_error", "5*sin(2)"),
    ];
    assert_holds(ROTATION, "start = [3, 5]\nobserved = [1]\ntime = 2", "", &close(&values, "1e-40"));
}

#[test]
fn any_coordinates_can_be_observed_and_weighted() {
    // The third coordinate drives the second, which drives the first. The last decays by itself.
    let chain = "size = 4\nentries = [[1, 2, 2], [2, 3, 3], [4, 4, -1]]";
    let values = [
        ("full[1]", "1 + 4 + 9"),
        ("memory[1]", "1 + 9"),
        ("memory[2]", "0"),
        ("markov[1]", "1"),
        ("markov[4]", "4/e"),
        ("gap", "2*9"),
        ("memory_error", "2*4"),
        ("markov_norm", "sqrt(4 + 9 + 9*16/e^2)"),
    ];
    let keys = "start = 'i'\nobserved = [4, 1, 3]\ntime = 1\nweights = [4, 7, 1, 9]";
    assert_holds(chain, keys, "", &close(&values, "1e-12"));
    assert_holds(chain, keys, "'k in 1..4'", &["1.4 < E.full[k] < 14.1 and E.markov[k] < 3.1".into()]);
}

#[test]
fn time_and_parameters_may_vary() {
    let (matrix, keys) = ("params = ['b']\nrows = [[0, 'b'], ['b', 0]]", "start = [1, 0]\nobserved = [1]");
    let claims = close(&[("gap", "cosh(b*t) - 1")], "0.5");
    assert_holds(matrix, &format!("{keys}\nparams = ['t']\ntime = 't'"), "'b in [0, 1]', 't in [0, 1]'", &claims);
    // The claim fails only inside the range.
    let check = "[check.a]\nvars = ['t in [0, 6]']\nclaim = 'E.gap < 1.9'\nexpect = 'refuted'";
    spec(ROTATION, &format!("{keys}\nparams = ['t']\ntime = 't'"), check).run("check spec.toml").exits(0);
}

#[test]
fn bad_keys_are_named() {
    for (matrix, keys, complaint) in [
        ("rows = [[1, 2]]", "start = 1\nobserved = [1]\ntime = 1", "square matrix"),
        (ROTATION, "start = [1]\nobserved = [1]\ntime = 1", "has 2 rows"),
        (ROTATION, "start = 1\nobserved = [3]\ntime = 1", "from 1 to 2"),
        (ROTATION, "start = 1\nobserved = [1, 1]\ntime = 1", "listed twice"),
        (ROTATION, "start = 1\nobserved = 1\ntime = 1", "list of one or more"),
        (ROTATION, "start = 1\nobserved = [1]", "`time` needs a formula"),
        (ROTATION, "start = 1\nobserved = [1]\ntime = 1\nweights = [1, -1]", "weight 2 is negative"),
    ] {
        spec(matrix, keys, "[check.a]\nclaim = 'E.gap < 9'").run("check spec.toml").complains(complaint);
    }
}

#[test]
fn altered_evidence_is_rejected() {
    let keys = "start = [1, 0]\nobserved = [1]\ntime = 2";
    let project = spec(ROTATION, keys, "[check.a]\nclaim = 'abs(E.memory[1] - cos(2)) < 1e-30'");
    project.run("check spec.toml --out kept").exits(0);
    let mut files = walkdir::WalkDir::new(project.path("kept")).into_iter().map(|entry| entry.unwrap().into_path());
    let text = std::fs::read_to_string(files.find(|path| path.is_file()).unwrap()).unwrap();
    let verify = |place: &str, value: Value| {
        let mut certificate: Value = serde_json::from_str(&text).unwrap();
        *certificate.pointer_mut(place).unwrap() = value;
        project.write("altered.json", certificate.to_string());
        project.run("verify altered.json")
    };
    let evidence = "/argument/objects/0/evidence";
    verify(evidence, json!({"bits": 256})).exits(0);
    for wrong in [json!({"bits": 53}), json!({"bits": 0}), json!({"bits": 1 << 30}), json!({"bits": 256, "gap": 0})] {
        verify(evidence, wrong).exits(4);
    }
    for (key, value) in [("time", json!("3")), ("observed", json!(["2"])), ("start", json!(["1", "1/0"]))] {
        verify(&format!("/statement/objects/E/{key}"), value).exits(4);
    }
}
