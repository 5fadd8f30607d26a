//! Learning an operator from pairs of input and target, and measuring how well it did.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde::{Deserialize, Serialize};

use super::batches::{Column, Evaluation};
use super::device::Device;
use super::graph::{Tensor, count};
use super::model::{Description, Model, TrainedModel, relative_distance};
use super::models::layers::relative_l2;
use super::models::{Domain, Pass, Signature, family};
use super::normaliser::{Normalise, Normaliser};
use super::parameters::{Arrays, Parameters};
use super::settings::{self, OneOrMore, Settings, Size, require};
use super::training::{Phase, Task};
use super::{ModelError, Result};
use crate::weights::TensorFile;

/// What is done to the samples before training.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Preparation {
    #[serde(default)]
    normalise: Normalise,
    /// Variances, which the samples take in turn.
    input_noise: Option<OneOrMore<f64>>,
    target_noise: Option<OneOrMore<f64>>,
}

impl Preparation {
    pub fn take(settings: &mut Settings) -> Result<Preparation> {
        let preparation: Preparation = settings::take(settings, &["normalise", "input_noise", "target_noise"])?;
        for (key, noise) in [("input_noise", &preparation.input_noise), ("target_noise", &preparation.target_noise)] {
            require(noise.iter().flat_map(OneOrMore::items).all(|&variance| variance >= 0.0), key, "at least 0")?;
        }
        Ok(preparation)
    }
}

pub struct Supervised {
    model: Model,
    table: [Column; 2],
}

pub fn add_noise(column: &mut Column, variances: &[f64], random: &mut Pcg64Mcg) {
    let length = column.row(0).len();
    for (sample, variance) in column.values.chunks_mut(length).zip(variances.iter().cycle()) {
        let noise = random.sample_iter::<f64, _>(rand_distr::StandardNormal);
        sample.iter_mut().zip(noise).for_each(|(value, noise)| *value += (variance.sqrt() * noise) as f32);
    }
}

/// The entries that have an error of their own: a frame of a trajectory, and otherwise a sample.
fn unit(domain: Domain, shape: &[usize]) -> usize {
    count(&shape[if domain == Domain::Trajectories { 2 } else { 1 }..])
}

fn check_targets(domain: Domain, targets: &Column) -> Result<()> {
    let length = unit(domain, &targets.shape);
    match targets.values.chunks(length).position(|target| target.iter().all(|&value| value == 0.0)) {
        Some(index) if domain != Domain::Graph => {
            let row = index * length / targets.row(0).len();
            Err(ModelError::new(format!("the target of sample {row} is 0, so it has no relative error")).at("data"))
        }
        _ => Ok(()),
    }
}

impl Supervised {
    pub fn new(
        arch: &str,
        settings: Settings,
        preparation: &Preparation,
        mut table: [Column; 2],
        seed: u64,
    ) -> Result<Self> {
        let mut random = Pcg64Mcg::seed_from_u64(!seed);
        for (column, noise) in table.iter_mut().zip([&preparation.input_noise, &preparation.target_noise]) {
            add_noise(column, noise.as_ref().map_or(&[], OneOrMore::items), &mut random);
        }
        check_targets(family(arch)?.domain, &table[1])?;
        let [inputs, outputs] = table.each_ref().map(|column| Size::of(column.shape[column.shape.len() - 1]));
        let signature = Signature { dimension: table[0].shape.len() - 2, inputs, outputs };
        let [input, output] = table.each_ref().map(|column| Normaliser::fitted(column, preparation.normalise));
        Ok(Supervised {
            model: Model::new(Description { arch: arch.into(), settings, signature, input, output })?,
            table,
        })
    }
}

impl Task for Supervised {
    fn table(&self) -> &[Column] {
        &self.table
    }

    fn losses(&self, parameters: &mut Parameters, chunk: &[Tensor], phase: Phase) -> Result<Tensor> {
        let (output, target) = (self.model.apply(parameters, &chunk[0], Pass::Train(phase))?, &chunk[1]);
        let (samples, domain) = (target.shape()[0], self.model.family.domain);
        let length = unit(domain, target.shape());
        let units = |x: &Tensor| x.reshape(&[x.count() / length, length]);
        let errors = if domain == Domain::Graph {
            (output - target).square()
        } else {
            relative_l2(&units(&output), &units(target))
        };
        Ok(errors.reshape(&[samples, errors.count() / samples]).mean([1]).reshape(&[samples]))
    }

    fn warm_up_steps(&self) -> usize {
        self.model.architecture.warm_up_steps()
    }

    fn export(&self, arrays: Arrays) -> TensorFile {
        self.model.export(arrays)
    }
}

/// How a model does on some pairs.
pub struct Scores {
    /// The mean relative L2 error, over the frames of a roll-out for trajectories. On a graph, the root mean square error.
    pub error: f64,
    /// For trajectories, the same when each frame is predicted from the true ones before it.
    pub step_error: Option<f64>,
    /// For each step of its solver, the mean residual. A sample that is done keeps its last.
    pub residuals: Vec<f64>,
}

fn error(domain: Domain, outputs: &[f64], target: &Column) -> f64 {
    let (length, targets) = (unit(domain, &target.shape), Vec::from_iter(target.values.iter().map(|&x| f64::from(x))));
    if domain == Domain::Graph {
        return (outputs.iter().zip(&targets).map(|(x, y)| (x - y).powi(2)).sum::<f64>() / targets.len() as f64).sqrt();
    }
    let errors = outputs.chunks(length).zip(targets.chunks(length)).map(|(x, y)| relative_distance(x, y));
    errors.sum::<f64>() / (targets.len() / length) as f64
}

/// The frames after the first, each predicted from the predictions before it.
fn roll_out(model: &TrainedModel, device: &Arc<dyn Device>, input: &Column) -> Result<Vec<f64>> {
    let (frames, length) = (input.shape[1], count(&input.shape[2..]));
    let mut known: Vec<Vec<f32>> = (0..input.rows()).map(|row| input.row(row)[..length].to_vec()).collect();
    for seen in 1..=frames {
        let so_far = Column { shape: [&[input.rows(), seen], &input.shape[2..]].concat(), values: known.concat() };
        let outputs = model.evaluate(device, &so_far)?.output.values.to_f32();
        known
            .iter_mut()
            .zip(outputs.chunks(seen * length))
            .for_each(|(known, output)| known.extend(&output[(seen - 1) * length..]));
    }
    Ok(known.iter().flat_map(|trajectory| &trajectory[length..]).map(|&value| value.into()).collect())
}

pub fn score(model: &TrainedModel, device: &Arc<dyn Device>, [input, target]: &[Column; 2]) -> Result<Scores> {
    let domain = model.model.family.domain;
    check_targets(domain, target)?;
    let Evaluation { output, residuals } = model.evaluate(device, input)?;
    if output.shape != target.shape {
        let shapes = format!("{:?}, and the targets {:?}", output.shape, target.shape);
        return Err(ModelError::new(format!("the model's outputs have shape {shapes}")).at("data"));
    }
    let steps = residuals.iter().map(Vec::len).max().unwrap_or(0);
    let residual = |step: usize| {
        residuals.iter().map(|sample| sample[step.min(sample.len() - 1)]).sum::<f64>() / target.rows() as f64
    };
    let (direct, residuals) = (error(domain, &output.values.to_f64(), target), (0..steps).map(residual).collect());
    Ok(match domain {
        Domain::Trajectories => Scores {
            error: error(domain, &roll_out(model, device, input)?, target),
            step_error: Some(direct),
            residuals,
        },
        _ => Scores { error: direct, step_error: None, residuals },
    })
}
