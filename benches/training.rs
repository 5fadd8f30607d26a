//! Times one training step, and prints JSON. `training.py` and `memory_and_graphs.py` run it beside PyTorch.
//!
//! Arguments: the case, the device (`cpu` or `gpu`), the number of timed steps, and the size of a graph.

use std::f64::consts::PI;
use std::time::Instant;

use clap::ValueEnum;
use lemmacheck::operator::Result;
use lemmacheck::operator::batches::{Column, declare};
use lemmacheck::operator::device::DeviceChoice;
use lemmacheck::operator::graph::Tensor;
use lemmacheck::operator::models::layers::Activation;
use lemmacheck::operator::network::{Coefficients, Fit, NetworkTask};
use lemmacheck::operator::parameters::{Parameters, Weights};
use lemmacheck::operator::settings::{Settings, to_settings};
use lemmacheck::operator::supervised::{Preparation, Supervised};
use lemmacheck::operator::training::adam::{Adam, Gradient, Regularisation, State};
use lemmacheck::operator::training::{Phase, Task};
use rand::{RngExt, SeedableRng};
use serde_json::json;

fn noise(shape: &[usize], seed: u64) -> Column {
    let values = rand_pcg::Pcg64Mcg::seed_from_u64(seed).sample_iter(rand_distr::StandardNormal);
    Column { shape: shape.into(), values: values.take(shape.iter().product()).collect() }
}

/// One batch of 32 samples, with inputs and targets of these shapes.
fn supervised(arch: &str, settings: serde_json::Value, shapes: [&[usize]; 2]) -> Result<Box<dyn Task>> {
    let table = [0, 1].map(|k| noise(&[&[32], shapes[k]].concat(), k as u64));
    Ok(Box::new(Supervised::new(arch, to_settings(&settings), &Preparation::take(&mut Settings::new())?, table, 0)?))
}

fn task(case: &str, size: usize) -> Result<Box<dyn Task>> {
    Ok(match case {
        "fno" => supervised("thesis-fno", json!({}), [&[85, 85, 1]; 2])?,
        "s4ffno" => supervised("s4ffno", json!({}), [&[25, 32, 1]; 2])?,
        "edge-gcn" => {
            let star = json!({"vertices": size + 1, "edges": Vec::from_iter((1..=size).map(|leaf| [0, leaf]))});
            supervised(case, json!({"graph": star}), [&[size + 1, 10]; 2])?
        }
        "chimera" => {
            // A grid with 14 vertices to a row, directed to the right and downwards.
            let arcs = (0..size).flat_map(|from| [[from, from + 1], [from, from + 14]]);
            let arcs = Vec::from_iter(arcs.filter(|&[from, to]| to < size && (to > from + 1 || to % 14 > 0)));
            supervised(case, json!({"paths": "dag", "graph": {"vertices": size, "edges": arcs}}), [&[size, 2]; 2])?
        }
        "pinn" => {
            let mut settings = to_settings(&json!({"loss": "pinn", "hidden": [64, 64, 64, 64], "points": 4096}));
            let poisson = |x: &[f64]| {
                let f = 10.0 * PI * PI * x.iter().map(|x| (PI * x).sin()).product::<f64>();
                Ok(Coefficients { a: vec![1.0; 10], slopes: vec![0.0; 10], c: 0.0, f })
            };
            let fit = Fit::take(&mut settings, Activation::Tanh)?;
            Box::new(NetworkTask::from_formulas(&fit, Activation::Tanh, vec![[0.0, 1.0]; 10], 0, poisson)?)
        }
        _ => panic!("unknown case `{case}`"),
    })
}

fn main() -> Result<()> {
    const WARM_UP: usize = 2;
    let mut arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let mut next = |default: &str| arguments.next().unwrap_or(default.into());
    let (case, device, steps) = (next("fno"), next("cpu"), next("5").parse::<usize>().expect("a number of steps"));
    let size = next("64").parse().expect("a number of vertices");
    let (task, device) = (task(&case, size)?, DeviceChoice::from_str(&device, false).expect("a device").open()?);
    let (table, rows) = (task.table(), Vec::from_iter(0..task.table()[0].rows()));
    let losses = |parameters: &mut Parameters, chunk: &[Tensor]| task.losses(parameters, chunk, Phase::Main);
    let mut parameters = Parameters::default();
    declare(&mut parameters, table, &losses)?;
    let state = State::new(Weights::zeros(&device, &parameters)?)?;
    state.weights.initialise(0);
    let gradient = Gradient::compile(&state.weights, table, rows.len(), &losses)?;
    let adam = Adam::compile(&state, gradient, Regularisation { weight_decay: 1e-4, clip: None })?;
    let (mut times, mut loss) = (Vec::new(), 0.0);
    for step in 0..WARM_UP + steps {
        let start = Instant::now();
        loss = adam.step(table, &rows, step, 1e-3)?;
        times.push(1e3 * start.elapsed().as_secs_f64());
    }
    assert!(loss.is_finite());
    times[WARM_UP..].sort_by(f64::total_cmp);
    println!(
        "{}",
        json!({"device": device.name(), "params": parameters.count(), "median_ms": times[WARM_UP + steps / 2]})
    );
    Ok(())
}
