//! Large sweeps, shared objects, and `--resume`.

use std::process::{Command, Stdio};

use serde_json::Value;

use crate::project::Project;
use crate::shards::untimed;

/// With 1,001 values of `pad` the sweep is compiled, and with one it is not.
fn results(keys: &str, sweep: &str, padding: usize) -> Vec<Value> {
    let project = Project::new(&format!("[check.a]\nsweep = ['pad in 1..{padding}', {sweep}]\n{keys}"));
    // One shard keeps this quick. Each sweep below has 12 cells, and 143 is prime to 12, so it meets them all.
    let shard = if padding > 1 { "1/143" } else { "1/1" };
    let mut results = untimed(&project.run(&format!("check spec.toml --format json --shard {shard}")).json());
    results.iter_mut().for_each(|result| result["cell"]["pad"] = Value::Null);
    results
}

#[test]
fn a_compiled_cell_has_the_verdict_that_the_search_gives() {
    let mut compiled_cells = 0;
    for (sweep, keys) in [
        ("'n in -5..6'", "claim = '(-1)^n*n^2 >= n'"),
        ("'n in -5..6'", "claim = 'binom(n, 2) + n! > mod(n, 3)'"),
        ("'n in -5..6'", "claim = '0*(1/n) + 0^n == 0'"),
        ("'n in -5..6'", "claim = 'sum(1/k, k in 1..n) < 2'\nassume = ['n != 3', 'ln(n + 3) > 0']"),
        ("'n in -5..6'", "let = ['t[0] = 1', 't[k+1] = 2*t[k] + n']\nclaim = 't[n] > 9'"),
        ("'x in linspace(-1, 9/2, 12)'", "claim = '(-2)^x < 5 or sum(k, k in 1..x) > 7'"),
        ("'x in linspace(0, 1.1, 12)'", "claim = '3*x <= 0.9 or floor(10*x) == 7'\nexpect = 'proved iff x <= 0.3'"),
        ("'x in linspace(0, 11*pi/6, 12)'", "claim = 'if(x < pi, sqrt(sin(x)), tan(x)) <= 1/2'"),
        ("'x in logspace(1e-6, 1e5, 12)'", "claim = 'log10(x) >= 0 and exp(x) > 1e300'\nassume = 'x != 0.01'"),
        ("'x in {0.1, 1/3, exp(1)}', 'e in -1..2'", "let = 'g(y) = diff(abs(y)*x, y)'\nclaim = 'g(e) < x^e'"),
    ] {
        let (searched, compiled) = (results(keys, sweep, 1), results(keys, sweep, 1001));
        assert_eq!(searched.len(), 12, "{keys}");
        for result in &searched {
            let twin = compiled.iter().find(|twin| twin["cell"] == result["cell"]).unwrap();
            for field in ["verdict", "expected", "as_expected", "witness", "undefined"] {
                assert_eq!(twin[field], result[field], "{keys}: {}", result["cell"]);
            }
            compiled_cells += usize::from(twin["method"] != result["method"] || twin["sides"] != result["sides"]);
        }
    }
    assert!(compiled_cells > 30, "{compiled_cells}");
}

#[test]
fn a_large_sweep_refuses_what_a_cell_refuses() {
    let project = Project::new("[check.a]\nsweep = 'x in 1..1001'\nclaim = 'diff(x^2, x) > 0'");
    project.run("check spec.toml --shard 1/500").exits(2).complains("`x` is not a real variable");
}

#[test]
fn the_text_of_a_large_sweep_says_where_the_verdict_changes() {
    let project =
        Project::new("[check.a]\nsweep = 'n in 1..10000'\nclaim = 'sqrt(n) < 90.001'\n[check.b]\nclaim = '1 < 2'");
    project
        .run("check spec.toml")
        .exits(1)
        .prints(
            "10000 cells: 8100 proved, 1900 refuted; 1900 not as expected from n = 1 proved from n = 8101 refuted ✗",
        )
        .prints("n = 8101: refuted, expected proved the claim needs [90.005555, 90.005556] <")
        .prints("10001 verdicts: 8101 proved, 1900 refuted. 1900 not as expected.");

    project.write(
        "spec.toml",
        "[check.a]\nsweep = 'n in 1..1001'\nshow = ['sqrt(n)', '1/(n - 2)', 'n > 1']\nclaim = 'n > 0'",
    );
    project
        .run("check spec.toml")
        .exits(0)
        .prints("1 1 -1 false proved 2 [1.414, 1.415] undefined true proved 3 [1.732,");
}

#[test]
fn cells_that_share_an_object_get_their_own_verdicts_and_certificates() {
    let project = Project::new(
        "[object.A]\nkind = 'elliptic'\ndim = 1\nc = 'b*x1'\n[check.a]\nsweep = ['b in {0, 10}', 't in {9, 12, 15}']\n\
         claim = 'A.eig[1] > t'\nexpect = 'proved iff t < 10 + b/3'",
    );
    project.run("check spec.toml --out c").exits(0).prints("3 proved, 3 refuted");
    project.run("verify c --spec spec.toml").exits(0).prints("6 certificates replayed");
}

#[test]
fn a_killed_run_carries_on_with_all_that_it_had_found() {
    let spec = "[check.a]\nsweep = 'k in 1..24'\nvars = 'x in [0, 1]'\nclaim = 'x^k*(1 - x) <= C'\nfind = 'min C'\ntolerance = 0.1";
    let project = Project::new(spec);
    let arguments = ["check", "spec.toml", "--resume", "journal", "--format", "json", "--jobs", "2"];
    let mut command = Command::new(env!("CARGO_BIN_EXE_lemmacheck"));
    let mut child = command.current_dir(project.path("")).args(arguments).stdout(Stdio::null()).spawn().unwrap();
    let journal = || std::fs::read_to_string(project.path("journal")).unwrap_or_default();
    while journal().lines().count() < 5 && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    let found: Vec<Value> = journal().lines().skip(1).filter_map(|line| serde_json::from_str(line).ok()).collect();
    project.write("journal", journal() + "[[1,2],{\"file\":\"cut o");

    let resumed = project.run_with(&arguments).exits(0).json();
    // A result that was computed again would have another time.
    assert!(found.len() >= 3 && found.iter().all(|line| resumed["results"].as_array().unwrap().contains(&line[1])));
    assert_eq!(journal().lines().count(), 25);
    assert_eq!(untimed(&resumed), untimed(&project.run("check spec.toml --format json").json()));
    project.run("check spec.toml --resume journal").prints("min C in [");
}

#[test]
fn a_journal_answers_only_for_what_it_recorded() {
    let project = Project::new("[check.a]\nclaim = '1 < 2'");
    project.run("check spec.toml --resume journal").exits(0);
    project.write("spec.toml", "[check.a]\nclaim = '3 < 2'");
    project.run("check spec.toml --resume journal").exits(1);
    project.run("check spec.toml --resume spec.toml").exits(2).complains("is not a journal");
    assert_eq!(project.read("spec.toml"), "[check.a]\nclaim = '3 < 2'");
}

#[test]
fn a_journal_and_a_merge_notice_a_changed_data_file() {
    let project = Project::new("[object.M]\nkind = 'matrix'\nfile = 'm.mtx'\n[check.a]\nclaim = 'M.trace > 0'");
    for (shard, entry, code) in [(1, "1", 0), (2, "-1", 1)] {
        project.write("m.mtx", format!("%%MatrixMarket matrix array real general\n1 1\n{entry}\n"));
        project.run("check spec.toml --resume journal").exits(code);
        let part = project.run(&format!("check spec.toml --shard {shard}/2 --format json"));
        project.write(&format!("parts/{shard}.json"), part.stdout);
    }
    project.run("merge parts").exits(2).complains("in its data");
}

#[test]
fn a_resumed_run_writes_the_certificates_that_are_missing() {
    let project = Project::new("[check.a]\nclaim = '1 < 2'");
    project.run("check spec.toml --resume journal").exits(0);
    for _ in 0..2 {
        project.run("check spec.toml --resume journal --out out").exits(0);
        std::fs::remove_file(project.path("out/spec/a.json")).unwrap();
    }
}
