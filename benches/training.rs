//! Times one training step, and prints JSON. `training.py` runs it beside PyTorch.
//!
//! Arguments: the case (`fno` or `pinn`), the device (`cpu` or `gpu`) and the number of timed steps.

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

fn task(case: &str) -> Result<Box<dyn Task>> {
    Ok(match case {
        "fno" => {
            let (preparation, table) =
                (Preparation::take(&mut Settings::new())?, [0, 1].map(|k| noise(&[32, 85, 85, 1], k)));
            Box::new(Supervised::new("thesis-fno", Settings::new(), &preparation, table, 0)?)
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
    let (task, device) = (task(&case)?, DeviceChoice::from_str(&device, false).expect("a device").open()?);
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
