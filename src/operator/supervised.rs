//! Learning an operator from pairs of input and target, and measuring how well it did.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde::{Deserialize, Serialize};

use super::batches::Column;
use super::device::Device;
use super::graph::Tensor;
use super::model::{Description, Model, TrainedModel, relative_distance};
use super::models::layers::relative_l2;
use super::models::{Pass, Signature};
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

fn add_noise(column: &mut Column, variances: &[f64], random: &mut Pcg64Mcg) {
    let length = column.row(0).len();
    for (sample, variance) in column.values.chunks_mut(length).zip(variances.iter().cycle()) {
        let noise = random.sample_iter::<f64, _>(rand_distr::StandardNormal);
        sample.iter_mut().zip(noise).for_each(|(value, noise)| *value += (variance.sqrt() * noise) as f32);
    }
}

fn check_targets(targets: &Column) -> Result<()> {
    match (0..targets.rows()).find(|&row| targets.row(row).iter().all(|&value| value == 0.0)) {
        Some(row) => {
            Err(ModelError::new(format!("the target of sample {row} is 0, so it has no relative error")).at("data"))
        }
        None => Ok(()),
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
        check_targets(&table[1])?;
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
        Ok(relative_l2(&self.model.apply(parameters, &chunk[0], Pass::Train(phase))?, &chunk[1]))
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
    /// The mean relative L2 error.
    pub error: f64,
    /// For each step of its solver, the mean residual. A sample that is done keeps its last.
    pub residuals: Vec<f64>,
}

pub fn score(model: &TrainedModel, device: &Arc<dyn Device>, [input, target]: &[Column; 2]) -> Result<Scores> {
    check_targets(target)?;
    let evaluation = model.evaluate(device, input)?;
    if evaluation.output.shape != target.shape {
        let shapes = format!("{:?}, and the targets {:?}", evaluation.output.shape, target.shape);
        return Err(ModelError::new(format!("the model's outputs have shape {shapes}")).at("data"));
    }
    let mean = |values: &mut dyn Iterator<Item = f64>| values.sum::<f64>() / target.rows() as f64;
    let outputs = evaluation.output.values.to_f64();
    let mut errors = outputs.chunks(target.row(0).len()).enumerate().map(|(row, output)| {
        relative_distance(output, &Vec::from_iter(target.row(row).iter().map(|&value| f64::from(value))))
    });
    let steps = evaluation.residuals.iter().map(Vec::len).max().unwrap_or(0);
    let residual =
        |step: usize| mean(&mut evaluation.residuals.iter().map(|sample| sample[step.min(sample.len() - 1)]));
    Ok(Scores { error: mean(&mut errors), residuals: (0..steps).map(residual).collect() })
}
