//! A kill, a full disk or a second run never leaves a corrupt file, nor anything that stops the next run.

use std::process::Stdio;

use crate::format_1;
use crate::project::{Project, Run};

/// Its certificate and its baseline are longer than the 1 KiB that `ulimit -f 1` allows at most.
fn long_spec(bound: u32) -> String {
    format!("[check.a]\nvars = 'x in [0, 1]'\nclaim = 'x{} <= {bound}'", " + x".repeat(400))
}

/// Runs a command twice with no room to write: once the write fails, and once a signal kills the process in it.
fn starve(project: &Project, line: &str, files: &[&str]) {
    let contents = || Vec::from_iter(files.iter().map(|name| std::fs::read(project.path(name)).unwrap()));
    let drafts = || project.shell("find . -name '.tmp*'").stdout.lines().count();
    let (before, litter) = (contents(), drafts());
    project.shell(&format!("trap '' XFSZ; ulimit -f 1; lemmacheck {line}")).exits(2).complains("cannot write");
    assert_eq!(drafts(), litter);
    project.shell(&format!("ulimit -c 0; ulimit -f 1; exec lemmacheck {line}")).exits(-1);
    assert_eq!(drafts(), litter + 1, "it was killed while it wrote");
    assert_eq!(contents(), before);
}

#[test]
fn a_failed_write_keeps_the_certificate_and_the_baseline() {
    let project = Project::new(&long_spec(500));
    project.run("check . --out out --baseline kept --accept").exits(0);
    project.write("spec.toml", long_spec(600));
    starve(&project, "check . --out out", &["out/spec/a.json"]);
    starve(&project, "check . --baseline kept --accept", &["kept"]);
    project.run("verify out").exits(0).prints("<= 500").prints("1 certificate");
    project.run("check . --out out --baseline kept --accept").exits(0);
    project.run("verify out --spec .").exits(0).prints("<= 600");
}

#[test]
fn a_failed_write_keeps_the_checkpoint() {
    let project = format_1::copy_of("checkpoint");
    starve(&project, "train spec.toml --device cpu", &["f.checkpoint.safetensors"]);
    project.run("train spec.toml --device cpu").exits(0).prints("resumed at step 2");
}

#[test]
fn a_journal_that_filled_the_disk_resumes() {
    let project = Project::new("[check.a]\nsweep = 'k in 1..20'\nclaim = 'k > 0'");
    project.shell("trap '' XFSZ; ulimit -f 2; lemmacheck check . --resume journal").exits(2).complains("cannot write");
    project.run("check . --resume journal").exits(0).prints("20 proved");
    assert_eq!(project.read("journal").lines().count(), 21);
}

#[cfg(target_os = "linux")]
#[test]
fn output_to_a_full_disk_is_an_error() {
    let project = Project::new("[check.a]\nclaim = '1 < 2'");
    for line in ["check . --format json", "explain spec.toml"] {
        project.shell(&format!("lemmacheck {line} > /dev/full")).exits(2).complains("cannot write the output");
    }
}

const SWEEP: &str = "[check.a]\nsweep = 'k in 1..150'\nvars = 'x in [0, 1]'\nclaim = 'x <= k'";

#[test]
fn an_interrupted_run_leaves_only_whole_certificates() {
    for signal in ["INT", "KILL"] {
        let project = Project::new(SWEEP);
        let mut child = project.command(&["check", ".", "--out", "out"]).stdout(Stdio::null()).spawn().unwrap();
        while !project.path("out/spec/a@k=1.json").exists() && child.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        if child.try_wait().unwrap().is_none() {
            project.shell(&format!("kill -s {signal} {}", child.id()));
        }
        child.wait().unwrap();
        project.run("verify out").exits(0);
        project.run("check . --out out").exits(0);
        project.run("verify out --spec .").exits(0).prints("150 proved");
    }
}

#[test]
fn runs_may_share_their_certificates_and_their_baseline() {
    let project = Project::new(SWEEP);
    let line = ["check", ".", "--out", "out", "--baseline", "kept", "--accept"];
    let runs = [(); 3].map(|()| project.command(&line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
    for run in runs {
        Run::of(run.wait_with_output().unwrap()).exits(0);
    }
    project.run("verify out --spec .").exits(0).prints("150 proved");
    project.run("check . --baseline kept").exits(0);
    assert_eq!(std::fs::read_dir(project.path("out/spec")).unwrap().count(), 150);
}
