//! Evidence about one object, offered for another of its kind for which the claim is false.

use serde_json::{Value, json};

use super::{Dice, assert_all_rejected, certificate, results, seeds};
use crate::project::Project;

/// Quantities of the objects in `objects.toml`, in one group for each kind or method.
const QUANTITIES: [&str; 20] = [
    "Line.eig[1] Line.eig[3] Line.gap[1] Line.u_l2 Line.f_l2 Line.a_max Line.c_max Line.f_span[1] Line.u_rest[1]",
    "Plane.eig[1] Plane.u_l2",
    "Corner.eig[1]",
    "Bump.l2 Bump.gradient_l2 Bump.energy Bump.integral Bump.max Bump.sup(1) Bump.span[1] Bump.u_distance",
    "Guess.l2_error Guess.energy_error Guess.residual_l2",
    "Change.a_distance Change.c_distance Change.u_distance Change.eigenspace_distance[1]",
    "Steps.error[0] Steps.error[1]",
    "Flow.energy_error Flow.energy_norm",
    "Smooth(1/3) Kinked(3/4)",
    "Edge.l1_error Edge.sup_error Edge.lipschitz",
    "Class.max_pieces",
    "Deep.sup_error",
    "M.eig[2] M.sv[1] M.det M.inv[1,1] M.exp[1,2] M.spectral_radius M.cond2",
    "U.full[1] U.gap U.markov_norm U.memory_error",
    "G.barron G.l2 G.h1 G.first_moment",
    "Ridges.l2_error Ridges.outer_sum",
    "V.energy[1] V.gap[1] V.distance[1] V.residual[1] V.lambda V.barron[2]",
    "Spins.partition Spins.marginal[0] Spins.belief[0,3]",
    "Ends.rank[0] Ends.inputs",
    "Silent.failures Nodes.inputs",
];

/// The middle of what `eval` prints: a number or an interval.
fn middle(value: &Value) -> f64 {
    let number = |text: &str| match text.split_once('/') {
        Some((top, bottom)) => Some(top.parse::<f64>().ok()? / bottom.parse::<f64>().ok()?),
        None => text.parse().ok(),
    };
    let ends: Vec<f64> = value.as_str().unwrap().split(['[', ']', ',', ' ']).filter_map(number).collect();
    assert!(!ends.is_empty(), "{value}");
    ends.iter().sum::<f64>() / ends.len() as f64
}

#[test]
fn evidence_does_not_carry_over_to_another_object() {
    let mut forgeries = Vec::new();
    for mut dice in seeds(1).map(Dice::new) {
        let first = 2 + dice.below(3);
        let cells = [first, first + 1];
        let quantities = QUANTITIES.map(|group| dice.pick(&group.split(' ').collect::<Vec<_>>()));
        let objects = format!("sweep = 's in {}..{}'\n{}", cells[0], cells[1], include_str!("objects.toml"));
        let project = Project::new(&objects);
        let check = |(quantity, number): (&&str, u32)| {
            let values = project.run(&format!("eval spec.toml {quantity} --digits 3 --format json")).exits(0).json();
            let between = (middle(&values["results"][0]["value"]) + middle(&values["results"][1]["value"])) / 2.0;
            format!("[check.c{number}]\nclaim = '{quantity} <= {between}'\n")
        };
        let checks: String = quantities.iter().zip(0..).map(check).collect();
        project.write("spec.toml", objects + &checks);
        for (quantity, pair) in quantities.iter().zip(results(&project, "--out out").chunks(2)) {
            let verdicts = [&pair[0]["verdict"], &pair[1]["verdict"]];
            assert!(verdicts == ["proved", "refuted"] || verdicts == ["refuted", "proved"], "{quantity}: {pair:?}");
            for (result, other) in pair.iter().zip([cells[1], cells[0]]) {
                let mut forgery = certificate(&project, result).unwrap();
                forgery["statement"]["cell"]["s"] = json!(other.to_string());
                forgeries.push(forgery);
            }
        }
    }
    assert_all_rejected(&forgeries);
    println!("{} arguments about objects rejected", forgeries.len());
}
