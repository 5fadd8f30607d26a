//! Files as people save and paste them give the result of a clean one, or a message that names the cause.

use crate::project::Project;

const SPEC: &str = r#"[check.rate]
vars  = ["x in [-1, 2]", "beta1 in [0, 1]"]
claim = """
x^2 - 2*x
  >= -1/2 - beta1*pi"""
expect = "refuted"
"#;

#[test]
fn line_ends_marks_and_typeset_symbols_change_nothing() {
    let project = Project::new(SPEC);
    let line = "check spec.toml --format csv --baseline kept";
    let clean = project.run(&format!("{line} --accept --out out")).exits(0).stdout;
    let as_on_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for name in ["kept", "out/spec/rate.json"] {
        project.write(name, as_on_windows(&project.read(name)));
    }
    project.write("spec.toml", as_on_windows(SPEC));
    project.run("verify out --spec spec.toml").exits(0);
    for spec in [
        as_on_windows(SPEC),
        SPEC.replace('-', "−").replace(">=", "≥").replace("^2", "²").replace('*', "·").replace(" in ", " ∈ "),
        SPEC.replace(" - ", "\u{a0}–\u{2009}").replace("2*x", "2\u{200b}x"),
        SPEC.replace("x^2 - 2*x", "𝑥² − 2𝑥").replace("beta1*pi", "𝛽₁⋅𝜋"),
    ] {
        project.write("spec.toml", &spec);
        assert_eq!(project.run(line).exits(0).stdout, clean, "{spec}");
    }
}

#[test]
fn italic_letters_are_their_plain_ones() {
    let claim = "𝐴*𝑍*𝑎*ℎ*𝑧*𝛤*𝛺*𝛼*𝜖*𝜎*𝜔 == A*Z*a*h*z*Gamma*Omega*alpha*epsilon*sigma*omega";
    let names = ["A", "Z", "a", "h", "z", "Gamma", "Omega", "alpha", "epsilon", "sigma", "omega"];
    let lets = Vec::from_iter(names.iter().zip(2..).map(|(name, value)| format!("{name} = {value}")));
    Project::new(&format!("let = {lets:?}\n[check.a]\nclaim = '{claim}'")).run("check .").exits(0);
}

#[test]
fn names_and_paths_may_be_in_any_script() {
    let project = Project::new("");
    let spec = "[object.M]\nkind = 'matrix'\nfile = 'données 1.mtx'\n[check.'引理 3']\nclaim = 'M.trace == 2'";
    project.write("thèse finale/Poincaré.toml", spec);
    project.write("thèse finale/données 1.mtx", "\u{feff}%%MatrixMarket matrix array real general\r\n1 1\r\n2\r\n");
    let line = ["check", "thèse finale", "--only", "引理 3", "--out", "証明", "--baseline", "база"];
    project.run_with(&[&line[..], &["--accept"]].concat()).exits(0).prints("proved 引理 3");
    project.run_with(&line).exits(0);
    project.run_with(&["verify", "証明", "--spec", "thèse finale"]).exits(0).prints("引理 3");
}

#[test]
fn what_cannot_be_read_is_named() {
    for (line, cause) in [
        ("claim = “1 < 2”", "straight quotes"),
        ("claim\u{a0}= '1 < 2'", "non-breaking"),
        ("claim = 'ﬂoor(1) < 2'", "ligature"),
        ("claim = '1 ＜ 2'", "full-width"),
        ("claim = '1 — 1 < 2'", "minus sign"),
        ("claim = '1 =\u{338} 2'", "`!=`"),
        ("claim = '𝐱 < 2'", "bold"),
        ("claim = '𝑝𝑖 > 3'", "an operator is missing"),
        ("claim = '1\u{202f}000 > 2'", "`1000` for one number"),
        ("claim = '0,5 < 1'", "decimal mark"),
    ] {
        Project::new(&format!("[check.a]\n{line}")).run("check .").exits(2).complains(cause).complains("spec.toml:2:");
    }
    let project = Project::new("");
    project.write("spec.toml", Vec::from_iter(format!("\u{feff}{SPEC}").encode_utf16().flat_map(u16::to_le_bytes)));
    project.run("check .").exits(2).complains("save the file as UTF-8");
    project.write("spec.toml", b"[check.a]\nref = 'Poincar\xe9'");
    project.run("check .").exits(2).complains("line 2 is not UTF-8");
}

#[test]
fn edge_lists_from_spreadsheets_and_numpy_lose_no_edge() {
    let project = Project::new("[object.G]\nkind = 'graph'\nfile = 'g.csv'\n[check.a]\nclaim = 'G.edges == 2'");
    for text in ["from,to\r\n0,1\r\n,\r\n1,2\r\n", "# a path\n0.0e+00 1.0e+00\n1.0 2.0\n"] {
        project.write("g.csv", text);
        project.run("check .").exits(0);
    }
    for line in ["#N/A,3", "1.000,3", "1.5,3"] {
        project.write("g.csv", format!("0,1\n{line}\n1,2\n"));
        project.run("check .").exits(2).complains("line 2");
    }
}
