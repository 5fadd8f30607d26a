//! Keeps a constant in a program honest: its test fails if the step size stops being provably stable.
//!
//! `cargo run --example step_size` prints the verdicts, and `cargo test` runs the tests.

use lemmacheck::{Checker, Claim, Report};

/// `dt/dx^2` in an explicit scheme for the heat equation.
const MESH_RATIO: f64 = 0.5;

/// No Fourier mode grows, for any ratio up to `largest`.
fn stability(largest: f64) -> Report {
    let claim =
        Claim::new("abs(1 - 4*r*sin(theta/2)^2) <= 1").for_all(format!("r in [0, {largest}]")).for_all("theta in R");
    Checker::new().prove(&claim)
}

fn main() {
    for ratio in [MESH_RATIO, 0.51] {
        println!("Mesh ratio {ratio}\n{:#}", stability(ratio));
    }
}

#[test]
fn the_mesh_ratio_is_stable() {
    let report = stability(MESH_RATIO);
    assert!(report.is_success(), "{report:#}");
}

#[test]
fn a_larger_ratio_is_refuted_at_a_point() {
    let report = stability(0.51);
    assert_eq!(report.results[0].verdict, lemmacheck::Verdict::Refuted);
    let witness = report.results[0].witness.as_deref().unwrap_or_default();
    assert_eq!(witness.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>(), ["r", "theta"]);
}
