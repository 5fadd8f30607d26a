//! Bad input gives exit status 2 and a message that names the cause and the place.

use crate::project::Project;

#[test]
fn a_broken_spec_is_refused_with_its_cause_and_line() {
    let cases = [
        ("[check.a]\nclaim = \"1 < 2", "invalid TOML", "spec.toml:2:"),
        ("[check.a]\nclaim = '1 < 2'\n[check.a]\nclaim = '2 < 1'", "duplicate", "spec.toml:3:"),
        ("[check.a]\nclaim = '1 < 2'\nasume = 'x > 0'", "did you mean `assume`?", "spec.toml:3:1"),
        ("[check.a]\nvars = 'lambda in R'\nclaim = '1 < lamda'", "unknown name `lamda`", "spec.toml:3:14"),
        ("[check.a]\nvars = 'x in [1, 0]'\nclaim = 'x < 2'", "reversed", "spec.toml:2:"),
        ("[check.a]\nlet = ['p = q', 'q = p']\nclaim = 'p < 2'", "circular", "spec.toml:2:"),
        ("[check.a]\nvars = 'n in 1..'\nclaim = '1/2n < 1'", "`1/(2*n)` or `(1/2)*n`", "spec.toml:3:10"),
        ("[check.a]\nclaim = 'log(3) > 1'", "log", "spec.toml:2:10"),
        ("[check.a]\nclaim = '1 + 1'", "condition", "spec.toml:2:10"),
        ("[check.a]\nclaim = '1 < 2'\nuse = 'a'", "circular `use`", "spec.toml:3:"),
        ("[check.a]\nclaim = '1 < 2'\nexpect = 'proved iff oops > 0'", "unknown name `oops`", "spec.toml:3:22"),
        ("let = 'unused = oops'\n[check.a]\nclaim = '1 < 2'", "unknown name `oops`", "spec.toml:1:17"),
        ("[object.P]\nkind = 'eliptic'\n[check.a]\nclaim = '1 < 2'", "eliptic", "spec.toml:2:"),
        ("[object.P]\nkind = 'elliptic'\ndim = 1\nd = 2\n[check.a]\nclaim = 'P.eig[1] > 0'", "`d`", "spec.toml:4:1"),
        (
            "[object.P]\nkind = 'elliptic'\ndim = 1\na = 'x1 - 1/2'\n[check.a]\nclaim = 'P.eig[1] > 0'",
            "elliptic",
            "spec.toml:4:",
        ),
        ("title = 'Nothing yet'", "no checks", ""),
    ];
    for (spec, cause, place) in cases {
        Project::new(spec).run("check spec.toml").exits(2).complains(cause).complains(place);
    }
}

#[test]
fn an_error_shows_its_whole_line() {
    let line = "claim = 'λ² + 1/2λ > 0'";
    Project::new(&format!("[check.a]\n{line}\n")).run("check spec.toml").exits(2).complains(&format!("2 │ {line}"));
}

#[test]
fn a_wrong_path_or_name_is_refused() {
    let project = Project::new("[check.first]\nclaim = '1 < 2'");
    project.write("latin1.toml", b"title = 'Poincar\xe9'");
    project.write("empty/notes.txt", "");
    project.run("check absent.toml").exits(2).complains("cannot read absent.toml");
    project.run("check latin1.toml").exits(2).complains("UTF-8");
    project.run("check empty").exits(2).complains("no checks");
    project.run("check spec.toml --only frist").exits(2).complains("did you mean `first`?");
    project.run("check spec.toml --out spec.toml").exits(2).complains("cannot write");
    project.run("check spec.toml --timeout 0").exits(2).complains("positive");
    project.run("verify absent").exits(2).complains("cannot read absent");
    project.run("verify empty").exits(2).complains("no certificates");
    project.run("eval spec.toml 1+y").exits(2).complains("unknown name `y`");
    project.run("prove x>0").exits(2).complains("unknown name `x`");
}

#[test]
fn one_bad_check_spares_the_rest_and_is_reported_once() {
    let project = Project::new("[check.bad]\nsweep = 'd in 1..5'\nclaim = 'd < oops'\n[check.wrong]\nclaim = '2 < 1'");
    let document = project.run("check spec.toml --format json").exits(2).json();
    assert_eq!(document["results"][0]["verdict"], "refuted");
    assert_eq!(document["errors"].as_array().unwrap().len(), 1);
    assert_eq!((&document["errors"][0]["line"], &document["errors"][0]["column"]), (&3.into(), &14.into()));
    project.run("check spec.toml --only wrong").exits(1);
}

#[test]
fn an_unused_definition_may_use_the_variables_of_a_check() {
    Project::new("let = 'ratio = L/mu'\n[check.a]\nvars = ['L in [1, 2]', 'mu in [0, 1]']\nclaim = 'mu <= L'")
        .run("check spec.toml")
        .exits(0);
}

#[test]
fn enormous_formulas_neither_crash_nor_flood_the_terminal() {
    let nested = format!("[check.a]\nclaim = '{}1{} < 2'", "(".repeat(100_000), ")".repeat(100_000));
    let run = Project::new(&nested).run("check spec.toml").exits(2).complains("nested over 500");
    assert!(run.stderr.len() < 2000);
    let long = format!("[check.a]\nvars = 'x in [0, 1]'\nclaim = 'x{} >= 0'", " + x".repeat(5000));
    Project::new(&long).run("check spec.toml").exits(0);
}

#[test]
fn a_parameter_cannot_have_a_name_that_its_object_provides() {
    for (name, key) in [("i", "a"), ("x1", "c")] {
        let object = format!("[object.P]\nkind = 'elliptic'\ndim = 1\nparams = ['{name}']\n{key} = '{name}'\n");
        let spec = format!("{object}[check.c]\nvars = ['{name} in [20, 30]']\nclaim = 'P.eig[1] <= 11'");
        Project::new(&spec).run("check spec.toml").exits(2).complains("a meaning of its own");
    }
}
