//! Written reports. `.ci/browser` checks the page's layout in a browser.

use crate::project::Project;

const MARKUP: &str = include_str!("../data/markup.toml");
const SCOPE: &str = "not the theorem around it";

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part} in\n{text}");
    }
}

#[test]
fn the_page_has_every_part_and_no_markup_of_the_user() {
    let project = Project::new(MARKUP);
    project.run("report spec.toml --out kept").exits(0).prints("wrote report.html");
    let page = project.read("report.html");
    assert_has(&page, &[SCOPE, "lemmacheck check spec.toml\nlemmacheck verify kept", "All as expected.", "<mfrac>"]);
    assert_has(&page, &["As printed", "Corrected", "<dt>witness</dt>", "<dt>method</dt>", "min C ∈ [0.18393"]);
    assert_has(&page, &["region-proved", "region-refuted", "the gap between the sides against x", "&lt;img src=x"]);
    for markup in ["<script", "<img", "<b>", "<i>", "<u>", "<s>", "<link", "\u{7}", "\u{ffff}"] {
        assert!(!page.contains(markup), "{markup}");
    }
    project.run("report spec.toml --out kept --output again.html").exits(0);
    assert_eq!(project.read("again.html"), page);
}

#[test]
fn tables_round_outwards_and_keep_text_as_text() {
    let project = Project::new(MARKUP);
    project.run("report spec.toml --output t.md --output t.tex --digits 3").exits(0);
    assert!(!project.path("report.html").exists());
    // The best constant is 1/(2e) = 0.18394, and 4^16 = 4294967296.
    let markdown = project.read("t.md");
    assert_has(&markdown, &[r"min C in \[0.183, 0.184\]", r"| 16 | \[4.29e9, 4.3e9\] | 256 | 4 | proved |"]);
    assert_has(
        &markdown,
        &[r"| \<b\>a\|b\</b\>\_as\_printed |", r"漢 \| next |", SCOPE, "    lemmacheck check spec.toml"],
    );
    let latex = project.read("t.tex");
    assert_has(&latex, &["{[}0.183, 0.184{]}", r"\& \$x\_", r"100\% \textbackslash{}input\{secret\}", SCOPE]);
    assert_has(
        &latex,
        &[r"\#3 \textasciitilde{} \textasciicircum{} \{$\lambda$\} (U+6F22)", "lemmacheck check spec.toml"],
    );
}

#[test]
fn each_figure_is_a_file_that_says_how_to_recheck_it() {
    let project = Project::new(MARKUP);
    project.run_with(&["report", "spec.toml", "--figures", "f", "--only", "<u>sizes</u>"]).exits(0);
    let mut files = Vec::from_iter(std::fs::read_dir(project.path("f/spec")).unwrap().map(|file| file.unwrap().path()));
    files.sort();
    let [gap, shown] = <[_; 2]>::try_from(files).unwrap().map(|file| std::fs::read_to_string(file).unwrap());
    assert_has(&gap, &[">gap</text>"]);
    assert_has(&shown, &["<svg xmlns=", ">4^n</text>", ">sqrt(n)</text>", ">1e15</text>", SCOPE]);
    assert_has(&shown, &["lemmacheck check spec.toml --only '&lt;u&gt;sizes&lt;/u&gt;'"]);
    assert_eq!((shown.matches("class=\"series\"").count(), shown.matches("<circle").count()), (3, 18));
}

#[test]
fn surprises_and_errors_are_on_the_page_and_in_the_exit_status() {
    let project = Project::new("[check.wrong]\nclaim = '1 > 2'");
    project.run("report spec.toml").exits(1);
    assert_has(&project.read("report.html"), &["not as expected", "expected proved"]);
    project.write("broken.toml", "[check.c]\nclam = '1 < 2'");
    project.run("report spec.toml broken.toml").exits(2);
    let page = project.read("report.html");
    assert_has(&page, &["Not checked: broken.toml:2:1"]);
    project.run("report broken.toml").exits(2);
    assert_eq!(project.read("report.html"), page);
    project.run("report spec.toml --output spec.toml").exits(2).complains("end it in .html");
}

#[test]
fn a_trained_network_gets_its_loss_curve() {
    let network = "[object.N]\nkind = 'network'\nfile = 'n.safetensors'\nactivation = 'tanh'\n";
    let train = "[object.N.train]\nloss = 'regression'\ntarget = 'x1^2'\nhidden = [4]\nepochs = 20\nseed = 7\n";
    let project = Project::new(&format!("{network}{train}[check.c]\nclaim = 'N.params == 13'"));
    project.run("train spec.toml --device cpu").exits(0);
    project.run("report spec.toml").exits(0);
    assert_has(&project.read("report.html"), &["the mean training loss", "seed 7, on ", ">epoch</text>"]);
}

#[test]
fn a_refuted_protocol_shows_its_failing_run() {
    let protocol =
        "kind = 'protocol'\ngraph = 'star(2)'\non = 'edges'\nalphabet = '0..1'\nbits = 1\nrounds = ['input(self)']";
    let task = "output = '0'\ntask = 'count(input(f) == 1, f in edges) == 2 and v == 0'";
    let project = Project::new(&format!("[object.P]\n{protocol}\n{task}\n[check.c]\nclaim = 'P.failures == 0'"));
    project.run("report spec.toml").exits(1);
    assert_has(
        &project.read("report.html"),
        &["round 1</th><td>1</td><td>1</td>", ">0 ✗</td>", "A run in which P fails."],
    );
}
