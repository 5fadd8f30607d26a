//! The tables of a report, and their Markdown and LaTeX forms.

use super::text::{self, outward};
use super::{Entry, SCOPE};
use crate::commands::report::Writeup;
use crate::outcome::{CheckResult, WitnessTable};
use crate::report::map;
use crate::report::{result, steps};
use crate::wording::{assignments, heading, plain};

pub(super) struct Table {
    pub caption: String,
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// What to say under it, as when it lacks some rows.
    pub note: Option<String>,
}

/// The constant, the witness or the map of one result.
fn finding(result: &CheckResult, digits: usize) -> String {
    let bracket = result.bracket.as_ref().map(|bracket| {
        format!("{} in {}", bracket.goal, outward(&format!("[{}, {}]", bracket.lower, bracket.upper), digits))
    });
    let witness =
        result.witness.as_deref().filter(|point| !point.is_empty()).map(|at| format!("at {}", assignments(at)));
    let samples = result.sampling.map(|sampling| format!("{} samples, seed {}", sampling.samples, sampling.seed));
    let parts = bracket.or(witness).into_iter().chain(samples).chain(result.map.iter().flat_map(map::details));
    let parts = parts.chain(result.wrong_steps().map(steps::outcome)).chain(steps::trust(result));
    let warnings = result.warnings.iter().map(|warning| format!("warning: {warning}"));
    let warnings = result.shortfalls.iter().map(|lack| lack.meaning().into()).chain(warnings);
    let surprise = (!result.has_expected_verdict()).then(|| result::expectation(result));
    let surprise = surprise.or_else(|| (!result.as_expected).then(|| "not as expected".into()));
    parts.map(|part| part.trim().to_owned()).chain(warnings).chain(surprise).collect::<Vec<_>>().join("; ")
}

/// A row for each cell: the swept names, the formulas under `show`, the verdict and any finding.
pub(super) fn cells(entry @ Entry { check, cells, .. }: &Entry, digits: usize) -> Table {
    let findings: Vec<_> = cells.iter().map(|cell| finding(cell, digits)).collect();
    let has_findings = findings.iter().any(|finding| !finding.is_empty());
    let names = cells[0].cell.iter().chain(&cells[0].shown).map(|(name, _)| name.clone());
    let row = |(cell, finding): (&CheckResult, String)| {
        let swept = cell.cell.iter().map(|(_, value)| value.clone());
        let shown = cell.shown.iter().map(|(_, value)| outward(value, digits));
        swept.chain(shown).chain([cell.verdict.to_string()]).chain(has_findings.then_some(finding)).collect()
    };
    Table {
        caption: heading(&check.name, entry.citation().as_ref()),
        header: names.chain(["verdict".into()]).chain(has_findings.then(|| "finding".into())).collect(),
        rows: cells.iter().zip(findings).map(row).collect(),
        note: entry.omission(),
    }
}

/// The tables in the witnesses of a result and of its steps, with captions that start with `prefix`.
pub(super) fn of_witnesses(prefix: &str, result: &CheckResult) -> Vec<Table> {
    let of_steps = (1..).zip(&result.steps).map(|(number, step)| (format!("step {number}: "), &step.tables));
    let table = |place: &str, own: &WitnessTable| {
        let mut rows = own.lines();
        let note = own.condition.as_ref().map(|condition| format!("To recheck: {condition}."));
        Table { caption: format!("{prefix}{place}{}", own.caption), header: rows.remove(0), rows, note }
    };
    let all = of_steps.chain([(String::new(), &result.tables)]);
    all.flat_map(|(place, tables)| Vec::from_iter(tables.iter().map(|own| table(&place, own)))).collect()
}

/// For each spec, a table of its checks, one for each check that has a sweep or `show`, and those of the witnesses.
fn all(writeup: &Writeup, digits: usize) -> Vec<Table> {
    let mut tables = Vec::new();
    for spec in &writeup.specs {
        let entries = writeup.entries(spec);
        let row = |entry: &Entry| {
            let (check, statement) = (entry.check, &entry.check.statement);
            let clause =
                |word: &str, texts: &[String]| (!texts.is_empty()).then(|| format!("{word} {}", texts.join(", ")));
            let clauses =
                [clause("for", &[&check.sweep[..], &statement.vars].concat()), clause("if", &statement.assume)];
            let claim = [statement.claim.clone()].into_iter().chain(clauses.into_iter().flatten());
            let finding = match entry.cells {
                [only] => finding(only, digits),
                cells => {
                    let trust = indexmap::IndexSet::<String>::from_iter(cells.iter().flat_map(steps::trust));
                    let surprise = (!entry.is_as_expected()).then(|| "not as expected".into());
                    Vec::from_iter(trust.into_iter().chain(surprise)).join("; ")
                }
            };
            let reference = entry.citation().unwrap_or_default();
            vec![check.name.clone(), reference, claim.collect::<Vec<_>>().join(" "), entry.verdict(), finding]
        };
        tables.extend((!entries.is_empty()).then(|| Table {
            caption: heading(&spec.file, spec.title.as_ref()),
            header: ["check", "source", "claim", "verdict", "finding"].map(String::from).into(),
            rows: entries.iter().map(row).collect(),
            note: None,
        }));
        let has_values = |entry: &&Entry| !entry.cells[0].cell.is_empty() || !entry.cells[0].shown.is_empty();
        tables.extend(entries.iter().filter(has_values).map(|entry| cells(entry, digits)));
        for cell in entries.iter().flat_map(|entry| entry.cells).filter(|cell| cell.bracket.is_none()) {
            let place = if cell.cell.is_empty() { String::new() } else { format!(" [{}]", assignments(&cell.cell)) };
            tables.extend(of_witnesses(&format!("{}{place}: ", cell.check), cell));
        }
    }
    let errors: Vec<_> = writeup.report.failures.iter().map(|failure| vec![failure.to_string()]).collect();
    let caption = "Not checked".into();
    tables.extend((!errors.is_empty()).then(|| Table {
        caption,
        header: vec!["error".into()],
        rows: errors,
        note: None,
    }));
    tables
}

const ROUNDING: &str = "Intervals are rounded outwards, and witnesses are exact. To recheck:";

pub(super) fn markdown(writeup: &Writeup, digits: usize) -> String {
    let row = |cells: &Vec<String>| {
        format!("| {} |\n", cells.iter().map(|cell| text::markdown(cell)).collect::<Vec<_>>().join(" | "))
    };
    let table = |Table { caption, header, rows, note }: &Table| {
        let (rule, body) = ("|---".repeat(header.len()), rows.iter().map(row).collect::<String>());
        let note = note.as_ref().map(|note| format!("{}\n\n", text::markdown(note))).unwrap_or_default();
        format!("### {}\n\n{}{rule}|\n{body}\n{note}", text::markdown(caption), row(header))
    };
    let commands: String = writeup.command_lines().iter().map(|line| format!("    {}\n", plain(line))).collect();
    format!("{}{SCOPE} {ROUNDING}\n\n{commands}", all(writeup, digits).iter().map(table).collect::<String>())
}

pub(super) fn latex(writeup: &Writeup, digits: usize) -> String {
    /// A `tabular` does not break across pages.
    const CHARACTERS_PER_TABULAR: usize = 1800;
    const MAX_ROWS: usize = 36;
    let row = |cells: &Vec<String>| {
        let cell = |cell: &String| format!("\\raggedright {}", text::latex(cell));
        cells.iter().map(cell).collect::<Vec<_>>().join(" & ") + " \\tabularnewline\n"
    };
    let table = |Table { caption, header, rows, note }: &Table| {
        let length = |cell: &String| cell.chars().count();
        let widest = |column: usize| rows.iter().chain([header]).map(|row| length(&row[column])).max().unwrap_or(0);
        let widths: Vec<_> = (0..header.len()).map(|column| widest(column).clamp(4, 22) + 6).collect();
        let total = widths.iter().sum::<usize>().max(80);
        let column = |width: &usize| {
            format!("p{{\\dimexpr{:.3}\\linewidth-2\\tabcolsep\\relax}}", (1000 * width / total) as f64 / 1000.0)
        };
        let columns: String = widths.iter().map(column).collect();
        let longest = rows.iter().map(|row| row.iter().map(length).sum()).max().unwrap_or(1).max(1);
        // The caption is a row, so that no page ends between it and its table.
        let width = column(&(widths.iter().sum::<usize>() - 1));
        let title = format!(
            "\\multicolumn{{{}}}{{{width}}}{{\\raggedright\\bfseries {}}} \\tabularnewline\n",
            header.len(),
            text::latex(caption)
        );
        let tabular = |rows: &[Vec<String>]| {
            let body = format!(
                "{title}\\hline\n{}\\hline\n{}\\hline\n",
                row(header),
                rows.iter().map(row).collect::<String>()
            );
            format!(
                "\\noindent{{\\footnotesize\\begin{{tabular}}{{{columns}}}\n{body}\\end{{tabular}}}}\\par\\medskip\n\n"
            )
        };
        let note = note.iter().map(|note| format!("\\noindent {}\\par\\medskip\n\n", text::latex(note)));
        rows.chunks((CHARACTERS_PER_TABULAR / longest).clamp(1, MAX_ROWS)).map(tabular).chain(note).collect::<String>()
    };
    let command = |line: &String| {
        format!("{{\\raggedright\\ttfamily {}\\par}}\n", text::latex(line).replace('\'', r"\textquotesingle{}"))
    };
    let commands: String = writeup.command_lines().iter().map(command).collect();
    format!(
        "{}\\noindent {SCOPE} {ROUNDING}\\par\n{commands}",
        all(writeup, digits).iter().map(table).collect::<String>()
    )
}
