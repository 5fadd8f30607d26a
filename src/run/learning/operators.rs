//! The keys of an `operator` object, and what is done with one.

use std::path::PathBuf;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;

use super::measured::Measurements;
use super::{Trained, Trainer, dataset, require_trained};
use crate::operator::ModelError;
use crate::operator::dataset::{Dataset, Part};
use crate::operator::device::{self, Device};
use crate::operator::model::{Arch, IMPORT_KEYS, TrainedModel};
use crate::operator::models::{Domain, family};
use crate::operator::settings::{self, OneOrMore, Settings, require};
use crate::operator::supervised::{Preparation, Supervised, score};
use crate::operator::training::Schedule;
use crate::spec::{InputError, Learned, Spec};
use crate::weights::Array;

pub(super) struct Operator<'a> {
    object: &'a Learned,
    /// Each seed, with the file of its weights.
    pub files: Vec<(u64, PathBuf)>,
    data: Option<(&'a Learned, Dataset)>,
    /// The keys that describe the model.
    model: Settings,
    training: Option<Training>,
}

struct Training {
    arch: String,
    /// The architecture's, with the defaults.
    settings: Settings,
    preparation: Preparation,
    schedule: Schedule,
}

#[derive(Deserialize)]
struct Keys {
    file: String,
    data: Option<String>,
}

#[derive(Deserialize)]
struct Seeds {
    seed: Option<OneOrMore<u64>>,
}

impl<'a> Operator<'a> {
    pub fn read(spec: &'a Spec, object: &'a Learned) -> Result<Operator<'a>, InputError> {
        let located = |error| object.locate(error);
        let mut model = object.settings.clone();
        model.remove("train");
        let Keys { file, data } = settings::take(&mut model, &["file", "data"]).map_err(located)?;
        let named = |name: String| {
            let data = spec.learned(&name).map_err(|error| located(error.at("data")))?;
            require(data.kind == "dataset", "data", "the name of a `dataset`").map_err(located)?;
            dataset(spec, data).map(|read| (data, read))
        };
        let data = data.map(named).transpose()?;
        if let Some(graph) = data.as_ref().and_then(|(_, data)| data.topology()) {
            model.insert("graph".into(), json!(graph));
        }
        let domain = data.as_ref().map(|(_, data)| data.domain());
        let (seeds, training) = Operator::training(object, model.clone(), domain).map_err(located)?;
        let is_apart = seeds.len() == 1 || file.contains("{seed}");
        require(is_apart, "file", "a name with `{seed}` in it, since there are several seeds").map_err(located)?;
        let path = |seed: u64| (seed, object.folder.join(file.replace("{seed}", &seed.to_string())));
        Ok(Operator { object, files: seeds.into_iter().map(path).collect(), data, model, training })
    }

    fn training(
        object: &Learned,
        mut model: Settings,
        domain: Option<Domain>,
    ) -> Result<(Vec<u64>, Option<Training>), ModelError> {
        let Arch { arch } = settings::take(&mut model, &["arch"])?;
        let imported = IMPORT_KEYS.into_iter().filter(|key| model.remove(*key).is_some()).last();
        if let Some((arch, domain)) = arch.as_ref().zip(domain) {
            let needed = family(arch)?.domain.name();
            require(
                domain.name() == needed,
                "data",
                &format!("{needed} for this architecture, and is {}", domain.name()),
            )?;
        }
        let built = arch.as_ref().map(|arch| (family(arch)?.build)(model)).transpose()?;
        let Some(mut train) = object.training() else { return Ok((vec![0], None)) };
        let (Some(arch), Some((_, settings)), true) = (arch, built, domain.is_some()) else {
            return Err(ModelError::new("an operator that is trained needs `arch` and `data`"));
        };
        imported.map_or(Ok(()), |key| require(false, key, "left out, since it is for weights from elsewhere"))?;
        let Seeds { seed } = settings::take(&mut train, &["seed"])?;
        let seeds = seed.map_or(vec![0], |seeds| seeds.items().to_vec());
        let is_distinct = std::collections::BTreeSet::from_iter(&seeds).len() == seeds.len();
        require(!seeds.is_empty() && is_distinct, "seed", "one seed, or a list of different ones")?;
        let preparation = Preparation::take(&mut train)?;
        Ok((seeds, Some(Training { arch, settings, preparation, schedule: Schedule::read(train)? })))
    }

    pub fn train(&self, trainer: &Trainer) -> Vec<Result<Trained, InputError>> {
        let (Some(training), Some((source, data))) = (&self.training, &self.data) else { return Vec::new() };
        let Training { arch, settings, preparation, schedule } = training;
        let pairs = std::cell::LazyCell::new(|| data.pairs(Part::Training));
        let run = |(seed, file): &(u64, PathBuf)| {
            let data = data.description().map_err(|error| source.locate(error))?;
            let description = json!({"arch": arch, "settings": settings, "preparation": preparation, "data": data});
            let mut fault_in_data = None;
            let task = || {
                let pairs = pairs.clone().inspect_err(|error| fault_in_data = Some(source.locate(error.clone())))?;
                Supervised::new(arch, settings.clone(), preparation, pairs, *seed)
            };
            trainer
                .run(self.object, (*seed, file), schedule, description, task)
                .map_err(|error| fault_in_data.unwrap_or(error))
        };
        self.files.iter().map(run).collect()
    }

    fn load(&self, file: &std::path::Path) -> Result<TrainedModel, ModelError> {
        require_trained(self.object, file)?;
        TrainedModel::load(file, self.model.clone(), &self.object.folder)
    }

    /// With the first seed's weights.
    pub fn predict(&self, device: &Arc<dyn Device>, input: Array) -> Result<Array, InputError> {
        let model = self.load(&self.files[0].1).map_err(|error| self.object.locate(error))?;
        model.predict(device, input).map_err(super::unplaced)
    }

    /// On the CPU, so that the figures do not depend on a machine's GPU.
    pub fn measure(&self) -> Result<Measurements, InputError> {
        let located = |error| self.object.locate(error);
        let test =
            self.data.as_ref().map(|(source, data)| data.pairs(Part::Test).map_err(|error| source.locate(error)));
        let test = test.transpose()?;
        let mut found = Measurements {
            samples: test.as_ref().map_or(0, |[input, _]| input.rows()),
            seeds: self.files.iter().map(|(seed, _)| *seed).collect(),
            ..Measurements::default()
        };
        for (_, file) in &self.files {
            let model = self.load(file).map_err(located)?;
            found.add("params", vec![model.arrays.values().map(|array| array.values.len() as f64).sum()]);
            model.record.iter().for_each(|record| found.add("train_loss", vec![record.final_loss()]));
            if let Some(test) = &test {
                let scores = score(&model, &device::cpu(), test).map_err(located)?;
                found.add("test_error", vec![scores.error]);
                found.add("step_error", Vec::from_iter(scores.step_error));
                found.add("residual", scores.residuals);
            }
        }
        Ok(found)
    }
}
