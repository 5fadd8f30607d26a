//! A data set as a spec describes it: generated, or read from the user's arrays.

use std::ops::Range;
use std::path::{Path, PathBuf};

use rand::SeedableRng;
use serde::{Deserialize, Serialize};

use super::batches::Column;
use super::generators::{Generator, GeneratorError, GraphTask, Samples};
use super::models::Domain;
use super::plan::Access;
use super::settings::{self, Settings, Size};
use super::supervised::add_noise;
use super::topology::Topology;
use super::{ModelError, Result};
use crate::weights::{self, Array};

/// The training samples come first, and the test samples follow them.
#[derive(Clone)]
pub struct Dataset {
    split: Split,
    source: Source,
}

#[derive(Clone, Serialize, Deserialize)]
struct Split {
    #[serde(default)]
    training_samples: u32,
    test_samples: Size,
    /// The variance of the noise on every input, the test samples' too.
    #[serde(default)]
    observation_noise: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Training,
    Test,
}

#[derive(Clone)]
enum Source {
    Generated { generator: Generator, seed: u64 },
    OnGraph { task: GraphTask, seed: u64 },
    Stored { files: Files, folder: PathBuf },
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Files {
    input: String,
    target: String,
    layout: Option<Layout>,
    /// Keeps every so-manyth point along each axis of the grid.
    stride: Option<Size>,
}

/// The order of an array's axes: samples N, channels C, and a grid X or H by W.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Layout {
    Nx,
    Nxc,
    Ncx,
    Nhw,
    Nhwc,
    Nchw,
}

impl Layout {
    /// With no axis of channels if the array has no axis to spare.
    pub fn of(dimension: usize, rank: usize, channels_first: bool) -> Layout {
        let layouts =
            if dimension == 1 { [Self::Nx, Self::Nxc, Self::Ncx] } else { [Self::Nhw, Self::Nhwc, Self::Nchw] };
        layouts[if rank <= dimension + 1 { 0 } else { 1 + usize::from(channels_first) }]
    }

    /// For each axis of `[N, grid.., C]`, the array's own. A missing axis of channels counts as the last.
    fn order(self) -> (&'static [usize], bool) {
        match self {
            Layout::Nx => (&[0, 1, 2], false),
            Layout::Nxc => (&[0, 1, 2], true),
            Layout::Ncx => (&[0, 2, 1], true),
            Layout::Nhw => (&[0, 1, 2, 3], false),
            Layout::Nhwc => (&[0, 1, 2, 3], true),
            Layout::Nchw => (&[0, 2, 3, 1], true),
        }
    }

    /// To `[N, grid.., C]`, at every `stride`-th point. `name` says in an error what the array is.
    pub fn standard(self, array: Array, stride: usize, name: &str) -> Result<Column> {
        let (order, has_channels) = self.order();
        let shape = [&array.shape[..], if has_channels { &[] } else { &[1] }].concat();
        if shape.len() != order.len() || array.complex {
            let layout = format!("{self:?}").to_uppercase();
            return Err(ModelError::new(format!(
                "{name} has shape {:?}, and must be real, laid out as {layout}",
                array.shape
            )));
        }
        let mut access = Access::contiguous(0, 0, &shape).permuted(order);
        for axis in &mut access.axes[1..order.len() - 1] {
            (axis.size, axis.stride) = (axis.size.div_ceil(stride), axis.stride * stride);
        }
        Column::new(gathered(&array, &access), name)
    }

    /// Back from `[N, grid.., C]`. Several channels get an axis even if the layout has none.
    pub fn restore(self, array: &Array, channels_first: bool) -> Array {
        let (rank, has_channels) = (array.shape.len(), self.order().1);
        let mut order = Vec::from_iter(0..rank);
        order[1..].rotate_right(usize::from(channels_first));
        let access = Access::contiguous(0, 0, &array.shape).permuted(&order);
        gathered(array, &access.only(|axis| has_channels || order[axis] < rank - 1 || array.shape[rank - 1] > 1))
    }
}

fn gathered(array: &Array, access: &Access) -> Array {
    let values = array.values.gather((0..access.count()).map(|index| access.position(index)));
    Array::real(access.axes.iter().map(|axis| axis.size).collect(), values)
}

/// `file.npy`, or `file.mat:name` for one of several arrays.
pub fn read_array(folder: &Path, text: &str) -> Result<Array> {
    let (file, name) = match text.rsplit_once(':') {
        Some((file, name)) if Path::new(file).extension().is_some() && !name.contains(['/', '\\']) => {
            (file, Some(name))
        }
        _ => (text, None),
    };
    weights::read(&folder.join(file))?.take(name).map_err(|cause| {
        ModelError::new(format!("cannot read `{file}`: {cause}")).with_help(format!("write `{file}:NAME`"))
    })
}

impl From<GeneratorError> for ModelError {
    fn from(error: GeneratorError) -> Self {
        let key = match error {
            GeneratorError::Setting { key, .. } => key,
            GeneratorError::Unstable { .. } => "time_step",
            _ => "equation",
        };
        ModelError::new(error.to_string()).at(key)
    }
}

impl Dataset {
    /// Files are relative to `folder`, and are not read yet.
    pub fn new(mut settings: Settings, folder: &Path) -> Result<Dataset> {
        let split: Split = settings::take(&mut settings, &["training_samples", "test_samples", "observation_noise"])?;
        settings::require(split.observation_noise >= 0.0, "observation_noise", "at least 0")?;
        if !settings.contains_key("equation") && !settings.contains_key("task") {
            let is_missing = |error: &ModelError| error.message.starts_with("missing");
            let help = "a data set has an `equation`, a `task`, or files under `input` and `target`";
            let files = settings::parse(settings)
                .map_err(|error| if is_missing(&error) { error.with_help(help) } else { error })?;
            return Ok(Dataset { split, source: Source::Stored { files, folder: folder.into() } });
        }
        #[derive(Deserialize)]
        struct Seed {
            #[serde(default)]
            seed: u64,
        }
        let Seed { seed } = settings::take(&mut settings, &["seed"])?;
        if settings.contains_key("task") {
            let task: GraphTask = settings::parse(settings)?;
            return task.check().map(|()| Dataset { split, source: Source::OnGraph { task, seed } });
        }
        let generator: Generator = settings::parse(settings)?;
        generator.samples(seed, 0..0)?;
        Ok(Dataset { split, source: Source::Generated { generator, seed } })
    }

    fn rows(&self, part: Part) -> Range<usize> {
        let first_test = self.split.training_samples as usize;
        if part == Part::Training { 0..first_test } else { first_test..first_test + self.split.test_samples.get() }
    }

    pub fn domain(&self) -> Domain {
        match &self.source {
            Source::OnGraph { .. } => Domain::Graph,
            Source::Generated { generator, .. } if generator.gives_trajectories() => Domain::Trajectories,
            _ => Domain::Grid { channels_first: false },
        }
    }

    pub fn topology(&self) -> Option<&Topology> {
        if let Source::OnGraph { task, .. } = &self.source { Some(&task.graph) } else { None }
    }

    pub fn seed(&self) -> u64 {
        match self.source {
            Source::Generated { seed, .. } | Source::OnGraph { seed, .. } => seed,
            Source::Stored { .. } => 0,
        }
    }

    pub fn test_samples(&self) -> usize {
        self.split.test_samples.get()
    }

    /// For trajectories, the share of the test samples' energy that their grid does not resolve.
    pub fn unobserved_energy(&self) -> Result<Option<f64>> {
        let (Source::Generated { generator, seed }, Domain::Trajectories) = (&self.source, self.domain()) else {
            return Ok(None);
        };
        Ok(Some(generator.unobserved_energy(*seed, self.rows(Part::Test))?))
    }

    /// Equal for equal training samples, and the same on every machine.
    pub fn description(&self) -> Result<serde_json::Value> {
        let samples = self.split.training_samples;
        let clean = match &self.source {
            Source::Generated { generator, seed } => {
                serde_json::json!({"generator": generator, "seed": seed, "samples": samples})
            }
            Source::OnGraph { task, seed } => serde_json::json!({"task": task, "seed": seed, "samples": samples}),
            Source::Stored { .. } => Column::checksum(&self.clean_pairs(Part::Training)?).into(),
        };
        let noise = self.split.observation_noise;
        Ok(if noise > 0.0 { serde_json::json!({"clean": clean, "noise": noise}) } else { clean })
    }

    /// The inputs and the targets, each with the samples along its first axis and the channels along its last.
    pub fn pairs(&self, part: Part) -> Result<[Column; 2]> {
        let [mut input, target] = self.clean_pairs(part)?;
        if self.split.observation_noise > 0.0 {
            add_noise(&mut input, &[self.split.observation_noise], &mut rand_pcg::Pcg64Mcg::seed_from_u64(part as u64));
        }
        Ok([input, target])
    }

    fn clean_pairs(&self, part: Part) -> Result<[Column; 2]> {
        let rows = self.rows(part);
        settings::require(!rows.is_empty(), "training_samples", "at least 1 to train on")?;
        match &self.source {
            Source::Generated { generator, seed } => match generator.samples(*seed, rows)? {
                Samples::Pairs { input, target } => {
                    Ok([Column::new(input, "the input")?, Column::new(target, "the target")?])
                }
                Samples::Trajectories(frames) => {
                    let from = |first: usize| {
                        let mut access = Access::contiguous(0, 0, &frames.shape);
                        (access.offset, access.axes[1].size) = (first * access.axes[1].stride, frames.shape[1] - 1);
                        Column::new(gathered(&frames, &access), "a trajectory of more than one frame")
                    };
                    Ok([from(0)?, from(1)?])
                }
            },
            Source::OnGraph { task, seed } => task.pairs(*seed, rows),
            Source::Stored { files, folder } => {
                let column = |key: &str, text: &str| {
                    files.column(folder, text, self.rows(Part::Test).end).map_err(|error| error.at(key))
                };
                let [input, target] = [column("input", &files.input)?, column("target", &files.target)?];
                if input.shape[..input.shape.len() - 1] != target.shape[..target.shape.len() - 1] {
                    let shapes = format!("{:?} and {:?}", input.shape, target.shape);
                    let message =
                        format!("the input and the target differ in their samples or grid: they read as {shapes}");
                    return Err(ModelError::new(message).at("target"));
                }
                Ok([input.select(rows.clone()), target.select(rows)])
            }
        }
    }
}

impl Files {
    fn column(&self, folder: &Path, text: &str, needed: usize) -> Result<Column> {
        let array = read_array(folder, text)?;
        let layout = match (self.layout, array.shape.len()) {
            (Some(layout), _) => layout,
            (None, rank @ (2 | 3)) => Layout::of(rank - 1, rank, false),
            _ => {
                let message = format!("`{text}` has shape {:?}, so the data set needs a `layout`", array.shape);
                return Err(ModelError::new(message).with_help("write `layout = \"NHWC\"` or `layout = \"NCHW\"`"));
            }
        };
        let column = layout.standard(array, self.stride.map_or(1, Size::get), &format!("`{text}`"))?;
        if column.rows() < needed {
            return Err(ModelError::new(format!(
                "`{text}` has {} samples, and the data set needs {needed}",
                column.rows()
            )));
        }
        Ok(column)
    }
}
