//! Time and peak memory against the number of pieces of a ReLU network, from the spec to the checked verdict.
//!
//! Each case runs in a process of its own, whose peak memory Linux reports.

use std::num::NonZeroUsize;
use std::process::Command;
use std::time::Instant;

use lemmacheck::Checker;

const ROUNDS: usize = 3;
const CLAIMS: [(&str, &str); 2] =
    [("pieces", "S.pieces == 10^n"), ("pieces and distances", "0.7 < S.l1_error < 0.8 and 1.99 < S.sup_error < 2.01")];

/// Each hidden layer folds `[0, 1]` onto itself ten times, so there are exactly `10^layers` pieces.
fn spec(layers: usize, claim: &str) -> String {
    let sawtooth: Vec<i32> = (0..10).map(|unit| if unit == 0 { 10 } else { 20 - 40 * (unit % 2) }).collect();
    let weights =
        [vec![vec![vec![1]; 10]], vec![vec![sawtooth.clone(); 10]; layers - 1], vec![vec![sawtooth]]].concat();
    let shifts: Vec<String> = (0..10).map(|unit| format!("-{unit}/10")).collect();
    let biases = [vec![shifts; layers], vec![vec!["0".to_owned()]]].concat();
    format!(
        "let = ['n = {layers}']
        [object.N]\nkind = 'network'\nactivation = 'relu'\nweights = {weights:?}\nbiases = {biases:?}
        [object.S]\nkind = 'segment'\nf = 'N(x1)'\ntarget = 'sin(64*pi*x1)'
        [check.measured]\nbudget = 100000000000\nclaim = '{claim}'"
    )
}

/// Prints the seconds and the peak memory in kB.
fn run_case(path: &str) {
    let start = Instant::now();
    let report = Checker::new().jobs(NonZeroUsize::MIN).check([path]);
    assert!(report.is_success(), "{report:#}");
    let status = std::fs::read_to_string("/proc/self/status").expect("this benchmark needs Linux");
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).expect("the peak is reported");
    println!("{} {}", start.elapsed().as_secs_f64(), peak.trim_end_matches("kB"));
}

/// The least seconds and megabytes over the rounds.
fn measure(spec: &str) -> [f64; 2] {
    let file = tempfile::Builder::new().suffix(".toml").tempfile().unwrap();
    std::fs::write(&file, spec).unwrap();
    (0..ROUNDS).fold([f64::INFINITY; 2], |[seconds, megabytes], _| {
        let output = Command::new(std::env::current_exe().unwrap()).arg("--case").arg(file.path()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let text = String::from_utf8(output.stdout).unwrap();
        let figures: Vec<f64> = text.split_whitespace().map(|figure| figure.parse().unwrap()).collect();
        [seconds.min(figures[0]), megabytes.min(figures[1] / 1e3)]
    })
}

fn main() {
    if let Some(path) = std::env::args().skip_while(|argument| argument != "--case").nth(1) {
        return run_case(&path);
    }
    println!("one thread, best of {ROUNDS}");
    for (name, claim) in CLAIMS {
        let [small, large] = [5, 6].map(|layers| measure(&spec(layers, claim)));
        println!("{name:22} 1e5: {:6.2} s {:4.0} MB", small[0], small[1]);
        let (time, memory) = (large[0] / small[0], large[1] / small[1]);
        println!(
            "{name:22} 1e6: {:6.2} s {:4.0} MB  {time:.1} x the time, {memory:.1} x the memory",
            large[0], large[1]
        );
    }
}
