//! A table with a row for each cell, and columns for all the swept names and shown formulas of the run.

use std::io::{self, Write};

use indexmap::IndexSet;

use super::super::{assignments, plain};
use super::{Ending, Layout};
use crate::run::{Plan, Row};
use crate::spec::enclose;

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

/// A double near an exact value or in the middle of an enclosure, for plotting. Empty if the text is neither.
fn approximation(text: &str) -> String {
    let middle = || {
        let (lower, upper) = text.strip_prefix('[')?.strip_suffix(']')?.split_once(", ")?;
        // The rounding keeps the ends' few digits from turning into seventeen.
        format!("{:.9e}", f64::midpoint(lower.parse().ok()?, upper.parse().ok()?)).parse().ok()
    };
    let fraction = || text.split_once('/').and_then(|(p, q)| Some(p.parse::<f64>().ok()? / q.parse::<f64>().ok()?));
    let formula = || enclose(text).map(|value| value.midpoint_radius().0);
    let value = text.parse().ok().or_else(middle).or_else(fraction).or_else(formula);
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
        for mut name in own.into_iter().chain(pairs) {
            while !names.insert(name.clone()) {
                name.push('_');
            }
        }
        self.record(names, out)
    }

    fn row(&mut self, row: &Row, out: &mut dyn Write) -> io::Result<()> {
        let result = row.result();
        let (lower, upper) = result.bracket.as_ref().map(|ends| (ends.lower.clone(), ends.upper.clone())).unzip();
        let witness = result.witness.as_deref().map(assignments);
        let mut fields = vec![result.file.clone(), result.check.clone(), result.verdict.to_string()];
        fields.extend([Some(result.as_expected.to_string()), lower, upper, witness].map(Option::unwrap_or_default));
        for (columns, values) in [(&self.swept, &result.cell), (&self.shown, &result.shown)] {
            for column in columns {
                let value = values.iter().find(|(name, _)| name == column);
                fields.extend(value.map(|(_, text)| [text.clone(), approximation(text)]).unwrap_or_default());
            }
        }
        self.record(fields, out)
    }

    fn end(&mut self, _: &Ending, _: &mut dyn Write) -> io::Result<()> {
        Ok(())
    }
}
