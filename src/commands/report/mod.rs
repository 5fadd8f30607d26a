//! All that a written report shows: the verdicts, the statements as they are read, and the values for its plots.

mod excerpt;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use disk::Writer;
use evidence::Search;
use kernel::formula::elaborate::{Locals, Scope};
use kernel::formula::syntax::{Node, Relation, parse_formula};
use kernel::map::{Axis, approx_value};
use kernel::{Problem, Statement};
use learn::training::Record;
use rayon::prelude::*;

use self::excerpt::{Excerpt, Keeper};
use crate::commands::explain::{ExplainedCheck, explained};
use crate::engine::access::Disclosure;
use crate::engine::checker::Checker;
use crate::engine::plan::Heading;
use crate::engine::rows::Sink;
use crate::engine::statement::{at_point, registry};
use crate::engine::values::described;
use crate::engine::{files, models, run, schedule, store};
use crate::outcome::{Failure, Report};
use crate::spec::{Check, Spec};

/// A larger sweep gets no plot of its gap.
const MAX_CELLS: usize = 2000;
const PARTS: usize = 96;
const DIGITS: usize = 4;

/// A run of `check`, with what it takes to write about it.
#[derive(Clone, Debug, Default)]
pub struct Writeup {
    /// Of a sweep of over 10,000 cells it has a sample, and the first cells with each outcome.
    pub report: Report,
    pub(crate) specs: Vec<Chapter>,
    /// The arguments of the commands that check it all again.
    pub(crate) commands: Vec<Vec<String>>,
    pub(crate) writer: Writer,
}

#[derive(Clone, Debug)]
pub(crate) struct Chapter {
    pub file: String,
    pub title: Option<String>,
    pub note: Option<String>,
    pub checks: Vec<Section>,
    /// For each trained object, its runs.
    pub training: Vec<(String, Vec<Record>)>,
}

/// A check that has a result.
#[derive(Clone, Debug)]
pub(crate) struct Section {
    pub check: ExplainedCheck,
    pub gap: Option<Gap>,
    /// The file and the name of each check under `use`.
    pub uses: Vec<(String, String)>,
    pub excerpt: Excerpt,
}

/// The difference of the sides of an inequality, turned so that it holds where this is positive.
#[derive(Clone, Debug)]
pub(crate) struct Gap {
    /// Some points, each with an exact value or an enclosure.
    pub values: Vec<(Vec<(String, String)>, String)>,
}

impl Checker {
    /// Decides the checks as [`check`](Self::check) does, and gathers what a written report needs.
    pub fn report(&self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Writeup {
        let paths: Vec<PathBuf> = paths.into_iter().map(|path| path.as_ref().into()).collect();
        self.report_into(&paths, None)
    }

    /// The same, and also hands on every result.
    pub(crate) fn report_into(&self, paths: &[PathBuf], sink: Option<&mut dyn Sink>) -> Writeup {
        let gather = || {
            let (specs, mut keeper) = (
                self.load(files::find(paths, "toml"), Disclosure::Everything),
                Keeper::new(sink.map(|sink| sink as _)),
            );
            let failures = run::run(self, Vec::new(), specs.clone(), &mut keeper)?;
            let mut decided: HashMap<_, HashMap<_, _>> = HashMap::new();
            for (heading, excerpt) in keeper.plan.checks.iter().zip(&keeper.excerpts) {
                let checks = decided.entry(heading.file.clone()).or_default();
                checks.extend((!excerpt.kept.is_empty()).then_some((heading.name.as_str(), (heading, excerpt))));
            }
            let chapter = |spec: &Arc<Spec>| {
                self.chapter(spec, &decided.remove(&spec.path.display().to_string()).unwrap_or_default())
            };
            let writer = self.writer().sparing(specs.iter().flatten().flat_map(|spec| spec.inputs()));
            let mut specs: Vec<_> = specs.iter().flatten().map(chapter).collect::<Result<_, _>>()?;
            specs.retain(|spec| !spec.checks.is_empty() || !spec.training.is_empty());
            Ok(Writeup {
                report: Report { results: keeper.results, failures },
                specs,
                commands: self.commands(paths),
                writer,
            })
        };
        let failed = |failure| Report { results: Vec::new(), failures: vec![failure] };
        self.in_pool(gather).unwrap_or_else(|failure| Writeup { report: failed(failure), ..Writeup::default() })
    }

    /// It gets the time that the verdict has left.
    fn section(&self, spec: &Arc<Spec>, position: usize, heading: &Heading, excerpt: &Excerpt) -> Section {
        let (start, allowance) = (Instant::now(), self.allowance().less(Duration::from_secs_f64(excerpt.seconds)));
        let (check, shared, deadline) = (&spec.checks[position], spec.clone(), allowance.deadline());
        let stated = allowance.run(move || {
            let check = &shared.checks[position];
            Some(shared.statement(check, &shared.grid(Some(check)).ok()?.cell(0)).ok()?.statement)
        });
        let statement = stated.flatten().unwrap_or_else(|| spec.outline(check));
        let shared = spec.clone();
        let gap = allowance.less(start.elapsed()).run(move || gap(&shared, &shared.checks[position], deadline));
        Section {
            check: explained(spec, check, heading.cells, statement),
            gap: gap.flatten(),
            uses: spec.used_by(check),
            excerpt: excerpt.clone(),
        }
    }

    fn chapter(&self, spec: &Arc<Spec>, decided: &HashMap<&str, (&Heading, &Excerpt)>) -> Result<Chapter, Failure> {
        let found = Vec::from_iter(
            spec.check_names().enumerate().filter_map(|(position, name)| Some((position, decided.get(name)?))),
        );
        let section = |number: usize| {
            let (position, (heading, excerpt)) = found[number];
            Ok(self.section(spec, position, heading, excerpt))
        };
        let checks =
            schedule::in_parallel(&Checker::default(), found.len(), |number| found[number].1.0.name.clone(), section);
        let checks: Vec<_> = checks.into_iter().collect::<Result<_, _>>()?;
        let used: HashSet<_> = checks.iter().flat_map(|section| section.check.statement.objects.keys()).collect();
        let objects = spec.learned.iter().filter(|object| self.only.is_empty() || used.contains(&object.name));
        let training = objects.map(|object| (object.name.clone(), models::records(spec, object)));
        Ok(Chapter {
            file: spec.path.display().to_string(),
            title: spec.title.clone(),
            note: spec.note.clone(),
            training: training.filter(|(_, records)| !records.is_empty()).collect(),
            checks,
        })
    }

    fn commands(&self, paths: &[PathBuf]) -> Vec<Vec<String>> {
        let word = |path: &PathBuf| match path.display().to_string() {
            word if word.starts_with('-') => format!("./{word}"),
            word => word,
        };
        let only = self.only.iter().flat_map(|name| match name.starts_with('-') {
            true => vec![format!("--only={name}")],
            false => vec!["--only".into(), name.clone()],
        });
        let check = ["check".into()].into_iter().chain(paths.iter().map(word)).chain(only).collect();
        [check].into_iter().chain(self.out.iter().map(|folder| vec!["verify".into(), word(folder)])).collect()
    }
}

/// Over the cells of a sweep if the claim has no variable, or else along its only variable.
fn gap(spec: &Spec, check: &Check, deadline: Option<Instant>) -> Option<Gap> {
    let Node::Chain(left, rest) = parse_formula(&check.claim.value).ok()?.node else { return None };
    let formula = match &rest[..] {
        [(Relation::Less | Relation::LessEqual, right)] => format!("({right}) - ({left})"),
        [(Relation::Greater | Relation::GreaterEqual, right)] => format!("({left}) - ({right})"),
        _ => return None,
    };
    let grid = spec.grid(Some(check)).ok()?;
    let stated = |number| spec.statement(check, &grid.cell(number)).ok().map(|located| located.statement);
    let first = stated(0).filter(|statement| statement.find.is_none())?;
    let points: Vec<(Vec<_>, Statement)> = match (&first.vars[..], grid.cell_count()) {
        ([], cells @ 2..=MAX_CELLS) => {
            (0..cells).map(|number| Some((grid.cell(number).values(), stated(number)?))).collect::<Option<_>>()?
        }
        ([variable], 1) if first.objects.is_empty() => {
            let text = check.map.first().map_or(variable, |text| &text.value);
            let axis = Axis::new(&Problem::parse(&first, registry(&first)).ok()?, 0, text, PARTS).ok()?;
            let lines = (0..=axis.parts()).step_by(axis.parts().div_ceil(PARTS)).filter(|line| !axis.is_open_at(*line));
            let points = lines.map(|line| vec![(axis.name.clone(), axis.lines[line].0.clone())]);
            points.map(|point| (point.clone(), at_point(&first, point))).collect()
        }
        _ => return None,
    };
    let value = |(point, mut statement): (Vec<_>, Statement)| {
        if verify::is_late(deadline) {
            return None;
        }
        models::measure(spec, &mut statement).ok()?;
        let problem = Problem::parse(&statement, registry(&statement)).ok()?;
        let evaluate = |text: &String| prover::evaluate(&problem, text, DIGITS, &Search).ok();
        let is_admissible = statement.assume.iter().all(|text| evaluate(text) == Some(prover::Evaluation::Truth(true)));
        if !is_admissible {
            return None;
        }
        Some((point, described(evaluate(&formula)?, DIGITS).0))
    };
    Some(Gap { values: points.into_par_iter().filter_map(value).collect() })
}

/// The value of a constant formula that uses no definition, approximately.
pub(crate) fn approx_constant(text: &str) -> Option<f64> {
    let term = || Scope::new(None).number(&parse_formula(text).ok()?, &Locals::default()).ok();
    text.parse().ok().filter(|value: &f64| value.is_finite()).or_else(|| approx_value(&term()?))
}

/// The path under `folder` of a figure about a check or an object of a spec.
pub(crate) fn figure_path(folder: &Path, file: &str, name: &str, number: usize) -> PathBuf {
    let slot = store::Slot::new(Writer::default(), folder, file.as_ref(), name, &[]);
    let suffix = if number == 0 { String::new() } else { format!("+{}", number + 1) };
    format!("{}{suffix}.svg", slot.path.with_extension("").display()).into()
}
