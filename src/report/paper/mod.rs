//! Written reports: one HTML page, tables in Markdown and LaTeX, and SVG figures.
//!
//! HTML, MathML and SVG are built only by `maud`, which escapes every text that is put into them.

mod chart;
mod drawing;
mod figures;
mod frame;
mod mathml;
mod page;
mod recognition;
mod regimes;
mod sketch;
mod statement;
mod tables;
mod text;
mod trace;
mod uses;

use std::path::{Path, PathBuf};

use recognition::FIGURE;

use super::tally::Tally;
use crate::commands::explain::ExplainedCheck;
use crate::commands::report::{Chapter, Gap, Section, Writeup, figure_path};
use crate::outcome::{CheckResult, Failure};
use crate::spec::InputError;

/// Every form of the report says this.
const SCOPE: &str = "What was checked is each formula as it is stated, not the theorem around it: nothing checks that a \
                     formula says what the paper says. Only proved, refuted, undefined and vacuous are certified; \
                     conditional holds only if its cited lemmas do; cited, tested and undecided prove nothing.";

/// One check, with its result in each cell.
struct Entry<'a> {
    check: &'a ExplainedCheck,
    gap: Option<&'a Gap>,
    uses: &'a [(String, String)],
    /// All of them, or some of a very large sweep.
    cells: &'a [CheckResult],
    /// Of all of them.
    tally: Tally,
}

/// The forms of a report that are one file.
#[derive(Clone, Copy)]
pub(crate) enum Form {
    Html,
    Markdown,
    Latex,
}

impl Form {
    pub fn of(path: &Path) -> Result<Form, InputError> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("html" | "htm") => Ok(Form::Html),
            Some("md" | "markdown") => Ok(Form::Markdown),
            Some("tex") => Ok(Form::Latex),
            _ => Err(InputError::new(format!("cannot tell the form of a report from the name {}", path.display()))
                .with_help("end it in .html, .md or .tex; `--figures DIR` writes the SVG files")),
        }
    }
}

impl Writeup {
    /// One page that needs no other file. Values are rounded outwards to `digits` significant digits.
    pub fn to_html(&self, digits: usize) -> String {
        page::page(self, digits).into_string()
    }

    /// The tables, as GitHub Flavored Markdown.
    pub fn to_markdown(&self, digits: usize) -> String {
        tables::markdown(self, digits)
    }

    /// The tables, as a fragment of LaTeX that needs no package.
    pub fn to_latex(&self, digits: usize) -> String {
        tables::latex(self, digits)
    }

    /// Writes the form that the path's extension names: `.html`, `.md` or `.tex`.
    pub fn write(&self, path: impl AsRef<Path>, digits: usize) -> Result<(), Failure> {
        let (path, form) = (path.as_ref(), Form::of(path.as_ref())?);
        let text = match form {
            Form::Html => self.to_html(digits),
            Form::Markdown => self.to_markdown(digits),
            Form::Latex => self.to_latex(digits),
        };
        Ok(self
            .writer
            .write_text(path, form.purpose(), &text)
            .map_err(|error| InputError::io("write", path, &error))?)
    }

    /// Writes each figure of the page as an SVG file under `folder`, and gives the paths.
    pub fn write_figures(&self, folder: impl AsRef<Path>) -> Result<Vec<PathBuf>, Failure> {
        let (mut paths, writer) = (Vec::new(), self.writer.clone().within(folder.as_ref()));
        let colophon = format!("{SCOPE} To recheck: {}", self.command_lines().join("; "));
        for spec in &self.specs {
            let of_checks = self.entries(spec).into_iter().map(|entry| (entry.check.name.clone(), figures::of(&entry)));
            let of_objects =
                spec.training.iter().map(|(name, runs)| (format!("{name}.loss"), figures::losses(name, runs)));
            for (name, figures) in of_checks.chain(of_objects) {
                for (number, figure) in figures.iter().enumerate() {
                    let path = figure_path(folder.as_ref(), &spec.file, &name, number);
                    let written = writer.write_text(&path, FIGURE, &(figure.svg(&colophon).into_string() + "\n"));
                    written.map_err(|error| InputError::io("write", &path, &error))?;
                    paths.push(path);
                }
            }
        }
        Ok(paths)
    }

    /// The checks of a spec that have a result.
    fn entries<'a>(&'a self, spec: &'a Chapter) -> Vec<Entry<'a>> {
        let entry = |Section { check, gap, uses, excerpt }: &'a Section| {
            let cells = self.report.results.get(excerpt.kept.clone())?;
            let mut tally = Tally::of(cells);
            for &((verdict, status), count) in &excerpt.omitted {
                (0..count).for_each(|_| tally.add(verdict, status, 0.0));
            }
            Some(Entry { check, gap: gap.as_ref(), uses, cells, tally })
        };
        spec.checks.iter().filter_map(entry).collect()
    }

    /// As a POSIX shell reads them.
    fn command_lines(&self) -> Vec<String> {
        let line = |words: &Vec<String>| shlex::try_join(words.iter().map(String::as_str));
        self.commands.iter().filter_map(|words| line(words).ok()).map(|line| format!("lemmacheck {line}")).collect()
    }
}

impl Entry<'_> {
    fn citation(&self) -> Option<String> {
        crate::wording::citation(self.check.reference.as_ref(), self.check.scope)
    }

    /// `proved`, or `3 proved, 1 refuted`.
    fn verdict(&self) -> String {
        match self.cells {
            [only] => only.verdict.to_string(),
            _ => self.tally.to_string(),
        }
    }

    /// The verdict of all its cells, or `mixed`.
    fn kind(&self) -> &'static str {
        let first = self.cells[0].verdict;
        if self.cells.iter().all(|cell| cell.verdict == first) { first.name() } else { "mixed" }
    }

    fn is_as_expected(&self) -> bool {
        self.tally.unexpected == 0
    }

    /// What to say under its table if that lacks some cells.
    fn omission(&self) -> Option<String> {
        (self.cells.len() < self.tally.total()).then(|| {
            format!(
                "Tables and figures have {} of the {} cells: the first, the first with each outcome, and evenly \
                 spaced ones. The CSV output of the check command has all.",
                self.cells.len(),
                self.tally.total()
            )
        })
    }
}
