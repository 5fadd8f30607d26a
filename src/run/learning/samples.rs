//! `save` for a data set: its test samples as arrays.

use std::path::Path;

use serde::Serialize;

use super::{dataset, unplaced};
use crate::operator::dataset::Part;
use crate::operator::settings::require;
use crate::run::{Checker, Failure};
use crate::spec::Spec;
use crate::weights::{self, TensorFile};

/// What was written for a data set.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SavedSamples {
    pub file: String,
    /// The shapes of the arrays `input` and `target`.
    pub shapes: [Vec<usize>; 2],
}

impl Checker {
    /// Writes the test samples of a `dataset` to a safetensors file, as the arrays `input` and `target`.
    pub fn samples(
        &self,
        spec: impl AsRef<Path>,
        object: &str,
        output: impl AsRef<Path>,
    ) -> Result<SavedSamples, Failure> {
        let (path, output) = (spec.as_ref(), output.as_ref());
        self.in_pool(|| {
            let spec = Spec::load(path)?;
            let object = spec.learned(object).map_err(unplaced)?;
            let located = |error| object.locate(error);
            require(object.kind == "dataset", "kind", "`dataset`, to be saved as safetensors").map_err(located)?;
            let columns = dataset(&spec, object)?.pairs(Part::Test).map_err(located)?;
            let shapes = columns.each_ref().map(|column| column.shape.clone());
            let arrays =
                ["input", "target"].map(String::from).into_iter().zip(columns.map(|column| column.into_array()));
            weights::write_safetensors(output, &TensorFile::from_iter(arrays))
                .map_err(|error| unplaced(error.into()))?;
            Ok(SavedSamples { file: output.display().to_string(), shapes })
        })
    }
}
