//! The pieces that all text for people is made of.

mod shape;
mod statement;
mod stuck;
mod term;
mod witness;

use std::fmt::{self, Formatter};

pub(crate) use self::shape::shapes;
pub(crate) use self::statement::{cited, labelled, object, statement};
pub(crate) use self::stuck::stuck;
pub(crate) use self::term::formula;
pub(crate) use self::witness::{Extension, as_ball, entries, witness};

/// Users' text with nothing that a terminal would act on, and on one line.
pub(crate) fn plain(text: &str) -> String {
    let reorders = |c| matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let safe = |c: char| match c {
        '\t' | '\n' | '\r' => ' ',
        c if c.is_control() || reorders(c) || matches!(c, '\u{fffe}' | '\u{ffff}') => char::REPLACEMENT_CHARACTER,
        c => c,
    };
    text.chars().map(safe).collect()
}

/// Every line of text output is written by this.
pub(crate) fn line(f: &mut Formatter, indent: usize, text: &str) -> fmt::Result {
    writeln!(f, "{}{}", " ".repeat(indent), plain(text).trim_end())
}

/// The rows with their columns lined up. An entry that is very wide sticks out, and a column that is empty is left out.
pub(crate) fn aligned(rows: &[Vec<String>]) -> Vec<String> {
    const WIDEST: usize = 48;
    let width = |entry: &String| entry.chars().count();
    let columns = 0..rows.iter().map(Vec::len).max().unwrap_or(0);
    let widest = |column| rows.iter().filter_map(|row| row.get(column)).map(width).max().unwrap_or(0).min(WIDEST);
    let widths: Vec<_> = columns.map(widest).collect();
    let join = |row: &Vec<String>| {
        row.iter()
            .zip(&widths)
            .filter(|(_, width)| **width > 0)
            .map(|(entry, width)| format!("{entry:width$}  "))
            .collect()
    };
    rows.iter().map(join).collect()
}

/// `x = 1, y = 2`.
pub(crate) fn assignments(pairs: &[(String, String)]) -> String {
    pairs.iter().map(|(name, value)| format!("{name} = {value}")).collect::<Vec<_>>().join(", ")
}

/// `1 check` or `2 checks`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `a.toml: Its title`.
pub(crate) fn heading(file: &str, title: Option<&String>) -> String {
    title.map_or_else(|| file.into(), |title| format!("{file}: {title}"))
}

/// A check's `ref` with its `scope`. They are never shown apart, lest an instance be taken for the statement.
pub(crate) fn citation(reference: Option<&String>, scope: Option<kernel::Scope>) -> Option<String> {
    let parts: Vec<_> =
        reference.cloned().into_iter().chain(scope.map(|scope| format!("[{}]", scope_name(scope)))).collect();
    (!parts.is_empty()).then(|| parts.join(" "))
}

pub(crate) const SCOPES: [kernel::Scope; 3] =
    [kernel::Scope::Statement, kernel::Scope::Reduction, kernel::Scope::Instance];

/// A scope as a spec writes it.
pub(crate) fn scope_name(scope: kernel::Scope) -> &'static str {
    match scope {
        kernel::Scope::Statement => "statement",
        kernel::Scope::Reduction => "reduction",
        kernel::Scope::Instance => "instance",
    }
}
