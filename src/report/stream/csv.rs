//! A table with a row for each cell, and columns for all the swept names and shown formulas of the run.

use std::io::{self, Write};

use indexmap::IndexSet;
use kernel::family::enclose;

use super::{Ending, Layout};
use crate::engine::plan::Plan;
use crate::engine::rows::Row;
use crate::outcome::Step;
use crate::report::{steps, witness};
use crate::wording::{assignments, plain};

#[derive(Default)]
pub(super) struct Csv {
    writer: csv_core::Writer,
    swept: IndexSet<String>,
    shown: IndexSet<String>,
}

/// A spreadsheet runs a field that starts like a formula, unless an apostrophe comes first.
fn inert(text: &str) -> String {
    let text = plain(text);
    let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
    if text.trim_start().starts_with(['=', '+', '-', '@']) && !is_number { format!("'{text}") } else { text }
}

/// The most digits to which both ends round alike, and so every value between them.
fn shared_digits(lower: f64, upper: f64) -> Option<f64> {
    let rounded = |decimals: usize| [lower, upper].map(|end| format!("{end:.decimals$e}"));
    (0..17).rev().map(rounded).find(|[lower, upper]| lower == upper)?[0].parse().ok()
}

/// A double near an exact value, or the digits that an enclosure settles, for plotting. Empty if there are none.
fn approximation(text: &str) -> String {
    let settled = || {
        let (lower, upper) = text.strip_prefix('[')?.strip_suffix(']')?.split_once(", ")?;
        shared_digits(lower.parse().ok()?, upper.parse().ok()?)
    };
    let fraction = || text.split_once('/').and_then(|(p, q)| Some(p.parse::<f64>().ok()? / q.parse::<f64>().ok()?));
    let formula = || enclose(text).and_then(|value| shared_digits(value.lo(), value.hi()));
    let value = text.parse().ok().or_else(settled).or_else(fraction).or_else(formula);
    value.filter(|value: &f64| value.is_finite()).map_or(String::new(), |value| format!("{value:?}"))
}

impl Csv {
    fn record(&mut self, fields: impl IntoIterator<Item = String>, out: &mut dyn Write) -> io::Result<()> {
        let mut buffer = Vec::new();
        for (index, field) in fields.into_iter().map(|field| inert(&field)).enumerate() {
            // Room for every byte to be doubled, and for the quotes and the comma.
            buffer.resize(2 * field.len() + 4, 0);
            let start = if index > 0 { self.writer.delimiter(&mut buffer).1 } else { 0 };
            let (.., length) = self.writer.field(field.as_bytes(), &mut buffer[start..]);
            out.write_all(&buffer[..start + length])?;
        }
        let (_, length) = self.writer.terminator(&mut buffer);
        out.write_all(&buffer[..length])
    }
}

impl Layout for Csv {
    fn begin(&mut self, plan: &Plan, out: &mut dyn Write) -> io::Result<()> {
        self.swept = plan.checks.iter().flat_map(|check| check.swept.clone()).collect();
        self.shown = plan.checks.iter().flat_map(|check| check.shown.clone()).collect();
        let mut names: IndexSet<String> = IndexSet::new();
        let own = ["file", "check", "verdict", "as_expected", "lower", "upper", "witness"].map(String::from);
        let pairs = self.swept.iter().chain(&self.shown).flat_map(|name| [name.clone(), format!("{name} (approx)")]);
        for mut name in own.into_iter().chain(pairs).chain(["shortfalls", "steps", "cited"].map(String::from)) {
            while !names.insert(name.clone()) {
                name.push('_');
            }
        }
        self.record(names, out)
    }

    fn row(&mut self, row: &Row, out: &mut dyn Write) -> io::Result<()> {
        let result = row.result();
        let (lower, upper) = result.bracket.as_ref().map(|ends| (ends.lower.clone(), ends.upper.clone())).unzip();
        let witness = result.witness.as_deref().map(|point| assignments(point) + &witness::inline(&result.tables));
        let mut fields = vec![result.file.clone(), result.check.clone(), result.verdict.to_string()];
        fields.extend([Some(result.as_expected.to_string()), lower, upper, witness].map(Option::unwrap_or_default));
        for (columns, values) in [(&self.swept, &result.cell), (&self.shown, &result.shown)] {
            for column in columns {
                let value = values.iter().find(|(name, _)| name == column);
                fields.extend(value.map(|(_, text)| [text.clone(), approximation(text)]).unwrap_or_default());
            }
        }
        fields.push(Vec::from_iter(result.shortfalls.iter().map(|lack| lack.meaning())).join("; "));
        let step = |(number, step): (usize, &Step)| steps::outcome((number, step)) + &witness::inline(&step.tables);
        fields.push(Vec::from_iter((1..).zip(&result.steps).map(step)).join("; "));
        fields.push(steps::trusted(&result).join("; "));
        self.record(fields, out)
    }

    fn end(&mut self, _: &Ending, _: &mut dyn Write) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::approximation;

    #[test]
    fn only_settled_digits_are_shown() {
        let cases = [
            ("[2.718, 2.719]", "2.72"),
            ("[0.9999, 1.001]", "1.0"),
            ("[-3.142e-9, -3.141e-9]", "-3.14e-9"),
            ("[0, 0.004]", ""),
            ("[-0.001, 0.001]", ""),
            ("[1, 3]", ""),
            ("sin(pi)", ""),
            ("1/8", "0.125"),
        ];
        for (text, shown) in cases {
            assert_eq!(approximation(text), shown, "{text}");
        }
    }
}
