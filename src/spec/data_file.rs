//! An object's `file`. Its contents become keys of the object, so a certificate needs no file.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::{InputError, Text, graph_file, matrix_file};
use crate::kernel::ObjectText;

/// What the file of some kinds of object holds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Format {
    pub holds: &'static str,
    /// The keys that cannot stand beside it.
    pub replaces: &'static [&'static str],
    read: fn(&Path) -> Result<ObjectText, String>,
}

impl Format {
    pub fn of(kind: &str) -> Option<Format> {
        Some(match kind {
            "matrix" => {
                Format { holds: "a matrix", replaces: &["rows", "size", "entry", "entries"], read: matrix_file::read }
            }
            "graph" | "ising" | "protocol" | "task" => {
                Format { holds: "a graph", replaces: &["graph", "computes", "inputs_of"], read: graph_file::read }
            }
            _ => return None,
        })
    }
}

#[derive(Clone, Debug)]
pub(super) struct DataFile {
    name: Text,
    path: PathBuf,
    format: Format,
    keys: Arc<OnceLock<Result<ObjectText, String>>>,
}

impl DataFile {
    /// The name is relative to the spec.
    pub fn new(spec: &Path, name: Text, format: Format) -> DataFile {
        DataFile { path: spec.with_file_name("").join(&name.value), name, format, keys: Arc::default() }
    }

    /// The keys that stand for the file.
    pub fn keys(&self) -> Result<ObjectText, InputError> {
        let Format { holds, read, .. } = self.format;
        let refusal = |reason| self.name.error(format!("cannot read {holds} from {}: {reason}", self.path.display()));
        self.keys.get_or_init(|| read(&self.path)).clone().map_err(refusal)
    }
}
