//! `init`: a starter project.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use disk::{Limit, Purpose};
use include_dir::{Dir, include_dir};

use crate::commands::schema::schema;
use crate::engine::baseline::Baseline;
use crate::engine::checker::Checker;
use crate::outcome::Failure;
use crate::spec::InputError;

const SPEC: &str = "specs/bounds.toml";
const BASELINE: &str = "lemmacheck.baseline";

#[derive(Args)]
pub(crate) struct Starter {
    /// The project's folder
    #[arg(default_value = ".", value_name = "DIR")]
    folder: PathBuf,
    /// Write only this, in place of the starter project; may be repeated
    #[arg(long, value_enum, value_name = "PART")]
    add: Vec<Part>,
    /// Make the workflows install lemmacheck from this repository, and not from the registry
    #[arg(long, value_name = "URL", value_parser = plain_url)]
    git: Option<String>,
}

/// It goes unquoted into a shell command inside YAML.
fn plain_url(text: &str) -> Result<String, &'static str> {
    let is_plain = text.contains("://") && text.chars().all(|c| c.is_ascii_alphanumeric() || "/:.-_~@%+".contains(c));
    is_plain.then(|| text.into()).ok_or("expected a URL such as https://HOST/OWNER/lemmacheck")
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    /// The library that teaches the language and has lemmas to `use`, in specs/classics
    Classics,
    /// The library of the thesis, in specs/thesis
    Thesis,
    /// A Slurm job array, sweep.sbatch
    Slurm,
    /// A GitHub Actions matrix of shards, .github/workflows/sweep.yml
    Matrix,
}

#[derive(serde::Serialize)]
pub(crate) struct Written {
    path: String,
}

impl std::fmt::Display for Written {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        writeln!(f, "wrote {}", crate::wording::plain(&self.path))
    }
}

type Files = Vec<(PathBuf, String)>;

fn template(path: &str, text: &str) -> (PathBuf, String) {
    (path.into(), text.replace("@VERSION@", env!("CARGO_PKG_VERSION")))
}

fn library(folder: &str, specs: &Dir) -> Files {
    let texts = specs.files().filter_map(|file| Some((file.path(), file.contents_utf8()?)));
    texts.map(|(name, text)| (Path::new(folder).join(name), text.into())).collect()
}

impl Part {
    fn files(self) -> Files {
        match self {
            Part::Classics => library("specs/classics", &include_dir!("$CARGO_MANIFEST_DIR/specs/classics")),
            Part::Thesis => library("specs/thesis", &include_dir!("$CARGO_MANIFEST_DIR/specs/thesis")),
            Part::Slurm => vec![template("sweep.sbatch", include_str!("starter/sweep.sbatch"))],
            Part::Matrix => vec![template(".github/workflows/sweep.yml", include_str!("starter/sweep.yml"))],
        }
    }
}

impl Starter {
    /// If one of the files exists with other contents, none is written. A baseline that is there is left as it is.
    pub fn write(&self, checker: &Checker) -> Result<Vec<Written>, Failure> {
        let mut files: Files = self.add.iter().flat_map(|part| part.files()).collect();
        if self.add.is_empty() {
            files.push(template(SPEC, include_str!("starter/bounds.toml")));
            files.push(template(".github/workflows/lemmacheck.yml", include_str!("starter/lemmacheck.yml")));
            files.push(("lemmacheck.schema.json".into(), schema()));
        }
        let folder = self.folder.strip_prefix(".").unwrap_or(&self.folder);
        let source = self.git.as_ref().map_or(String::new(), |url| format!(" --git {url}"));
        for (path, text) in &mut files {
            (*path, *text) = (folder.join(&*path), text.replace("@SOURCE@", &source));
        }
        let writer = checker.writer().within(folder);
        for is_rehearsal in [true, false] {
            for (path, text) in &files {
                let recognises = |path: &Path| disk::read_text(path, Limit::TOML).is_ok_and(|found| found == *text);
                let purpose =
                    Purpose { noun: "this file of the starter, or it has been edited", recognises: &recognises };
                if is_rehearsal {
                    let refusal = |error| InputError::io("write", path, &error).with_help("nothing was written");
                    writer.admit(path, purpose).map_err(refusal)?;
                } else {
                    writer.write_text(path, purpose, text).map_err(|error| InputError::io("write", path, &error))?;
                }
            }
        }
        let mut paths: Vec<_> = files.into_iter().map(|(path, _)| path).collect();
        if self.add.is_empty() && folder.join(BASELINE).symlink_metadata().is_err() {
            let mut baseline = Baseline::read(&folder.join(BASELINE), true)?;
            checker.check_into(&[folder.join(SPEC)], None, &mut baseline)?.pop().map_or(Ok(()), Err)?;
            baseline.accept()?;
            paths.push(folder.join(BASELINE));
        }
        Ok(paths.iter().map(|path| Written { path: path.display().to_string() }).collect())
    }
}
