//! Training: epochs of Adam steps, with checkpoints, up to a file of weights.

pub mod adam;
mod checkpoint;
mod record;
mod schedule;

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use adam::{Adam, Gradient, State};
use checkpoint::{Checkpoint, Position, is_finite};
pub use record::Record;
pub use schedule::Schedule;

use super::batches::{Column, declare};
use super::device::Device;
use super::graph::Tensor;
use super::parameters::{Arrays, Parameters, Weights};
use super::{ModelError, Result};
use crate::weights::{self, TensorFile};

/// Some models begin with another loss or another graph.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    WarmUp,
    Main,
}

/// How long [`Phase::WarmUp`] lasts.
#[derive(Clone, Copy)]
pub enum WarmUp {
    /// The first steps of one descent.
    Steps(usize),
    /// A descent of its own, which may leave parameters out. So it has no weight decay, and Adam starts again after it.
    Epochs(usize),
}

/// What is to be learnt.
pub trait Task {
    /// The training samples.
    fn table(&self) -> &[Column];

    /// One loss for each sample of a chunk of the table.
    fn losses(&self, parameters: &mut Parameters, chunk: &[Tensor], phase: Phase) -> Result<Tensor>;

    fn warm_up(&self) -> WarmUp {
        WarmUp::Steps(0)
    }

    /// May replace some of the random starting weights.
    fn start(&self, _: &Weights) -> Result<()> {
        Ok(())
    }

    /// The file for the trained parameters, with all that is needed to run them.
    fn export(&self, arrays: Arrays) -> TensorFile;
}

pub struct Run<'a> {
    pub device: &'a Arc<dyn Device>,
    pub schedule: &'a Schedule,
    pub seed: u64,
    /// The model and the data. Two runs with the same description, schedule and seed are the same run.
    pub description: serde_json::Value,
    pub file: &'a Path,
    /// Ignores a checkpoint, and weights that are up to date.
    pub restart: bool,
    /// Hears the steps that are done, their total, and the last batch's mean loss.
    pub observer: &'a dyn Fn(usize, usize, f64),
}

pub struct Outcome {
    pub record: Record,
    /// The steps that this call took: none if the file was up to date.
    pub steps: usize,
    /// The step of the checkpoint that it began from.
    pub resumed_at: Option<usize>,
}

impl Run<'_> {
    /// `task` is asked for only if there is something to train.
    pub fn train<T: Task>(&self, task: impl FnOnce() -> Result<T>) -> Result<Outcome> {
        let recipe = serde_json::json!({"task": self.description, "schedule": self.schedule, "seed": self.seed});
        if let Some(record) = self.earlier_record()?.filter(|record| record.recipe == recipe && !self.restart) {
            return Ok(Outcome { record, steps: 0, resumed_at: None });
        }
        let task = task()?;
        let state = self.initial_state(&task)?;
        let (checkpoint, start) = (Checkpoint::beside(self.file), Position::start(recipe.clone()));
        let resumes = checkpoint.0.exists() && !self.restart;
        let mut position = if resumes { checkpoint.resume(&state, &start)? } else { start };
        let first_step = position.steps;
        self.descend(&task, &state, &checkpoint, &mut position)?;

        let arrays = state.weights.arrays(false)?;
        if !is_finite(&arrays) {
            return Err(diverged(position.steps, &checkpoint));
        }
        let losses: Vec<f64> = position.losses.iter().map(|sum| sum / task.table()[0].rows() as f64).collect();
        let (record, mut file) = (Record::new(recipe, self.seed, self.device.name(), &losses), task.export(arrays));
        record.add_to(&mut file);
        let rows = losses.iter().enumerate().map(|(epoch, loss)| format!("{},{loss:e}\n", epoch + 1));
        let history = String::from_iter(["epoch,loss\n".to_owned()].into_iter().chain(rows));
        let beside = |error| ModelError::new(format!("cannot write beside `{}`: {error}", self.file.display()));
        // The weights come last, since they mark the run as done.
        let record_losses = |mut file: &std::fs::File| std::io::Write::write_all(&mut file, history.as_bytes());
        crate::disk::replace(&self.file.with_extension("losses.csv"), record_losses).map_err(beside)?;
        weights::write_safetensors(self.file, &file)?;
        checkpoint.0.exists().then(|| std::fs::remove_file(&checkpoint.0)).transpose().map_err(beside)?;
        Ok(Outcome { record, steps: position.steps - first_step, resumed_at: resumes.then_some(first_step) })
    }

    /// Weights that came from elsewhere are never overwritten.
    fn earlier_record(&self) -> Result<Option<Record>> {
        if self.file.extension().is_none_or(|extension| extension != "safetensors") {
            return Err(ModelError::new("the `file` of a model that is trained must end in .safetensors").at("file"));
        }
        if !self.file.exists() {
            return Ok(None);
        }
        let help = "move the file away, or choose another `file`";
        let foreign = || ModelError::new(format!("`{}` holds weights that `train` did not write", self.file.display()));
        let record =
            weights::read(self.file).map_err(ModelError::from).and_then(|file| Record::of(&file)?.ok_or_else(foreign));
        record.map(Some).map_err(|error| error.with_help(help).at("file"))
    }

    fn initial_state(&self, task: &dyn Task) -> Result<State> {
        let mut parameters = Parameters::default();
        for phase in [Phase::Main, Phase::WarmUp] {
            declare(&mut parameters, task.table(), &|parameters, chunk| task.losses(parameters, chunk, phase))?;
        }
        let weights = Weights::zeros(self.device, &parameters)?;
        weights.initialise(self.seed);
        task.start(&weights)?;
        State::new(weights)
    }

    fn descend(&self, task: &dyn Task, state: &State, checkpoint: &Checkpoint, position: &mut Position) -> Result<()> {
        let (table, rows) = (task.table(), task.table()[0].rows());
        let batch = self.schedule.batch.get().min(rows);
        let per_epoch = rows.div_ceil(batch);
        let total = per_epoch * self.schedule.epochs.get();
        let (mut saved, mut order) = (Instant::now(), (usize::MAX, Vec::new()));
        let (warm_up, restart) = match task.warm_up() {
            WarmUp::Steps(steps) => (steps, 0),
            WarmUp::Epochs(epochs) => (epochs * per_epoch, epochs * per_epoch),
        };
        for (phase, first_step, end) in [(Phase::WarmUp, 0, warm_up.min(total)), (Phase::Main, restart, total)] {
            if position.steps >= end {
                continue;
            }
            let losses = |parameters: &mut Parameters, chunk: &[Tensor]| task.losses(parameters, chunk, phase);
            let gradient = Gradient::compile(&state.weights, table, batch, &losses)?;
            let mut regularisation = self.schedule.regularisation();
            if end == restart {
                regularisation.weight_decay = 0.0;
            }
            let adam = Adam::compile(state, gradient, regularisation)?;
            for step in position.steps..end {
                let (epoch, first) = (step / per_epoch, step % per_epoch * batch);
                if order.0 != epoch {
                    order = (epoch, schedule::shuffled(rows, self.seed, epoch));
                    position.losses.resize(epoch + 1, 0.0);
                }
                let rows = &order.1[first..rows.min(first + batch)];
                let loss = adam.step(table, rows, step - first_step, self.schedule.rate_at(step, per_epoch))?;
                position.losses[epoch] += loss;
                position.steps = step + 1;
                let is_due = saved.elapsed().as_secs_f64() >= self.schedule.checkpoint_seconds;
                if !loss.is_finite() || (is_due && !checkpoint.save(state, position)?) {
                    return Err(diverged(step + 1, checkpoint));
                }
                saved = if is_due { Instant::now() } else { saved };
                (self.observer)(step + 1, total, loss / rows.len() as f64);
            }
        }
        Ok(())
    }
}

fn diverged(step: usize, Checkpoint(path): &Checkpoint) -> ModelError {
    let kept =
        if path.exists() { format!("; the last good checkpoint is `{}`", path.display()) } else { String::new() };
    ModelError::new(format!("the training diverged at step {step}: the loss or a weight is no longer finite{kept}"))
        .with_help("lower `rate`, or set `clip`")
        .at("train")
}
