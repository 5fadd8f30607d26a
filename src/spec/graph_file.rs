//! Edge lists in files, as NetworkX, SNAP and spreadsheets write them.

use std::path::Path;

use indexmap::IndexSet;

use crate::disk::{self, Limit};
use crate::kernel::{Field, ObjectText};
use crate::objects::graph::MAX_VERTICES;

const SEPARATORS: [char; 5] = [',', ';', ' ', '\t', '"'];
/// What a spreadsheet puts in a cell whose formula fails. It is no comment.
const CELL_ERRORS: [&str; 7] = ["#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"];

fn without_comment(line: &str) -> &str {
    let line = line.trim_start_matches(SEPARATORS);
    let has_failed = CELL_ERRORS.iter().any(|error| line.starts_with(error));
    if has_failed { line } else { line.split(['#', '%']).next().unwrap_or(line).trim() }
}

/// `7`, or a whole float as NumPy and pandas write it. `7.000` is refused, since it may be seven thousand.
fn vertex(word: &str) -> Option<usize> {
    let number = word.parse::<f64>().ok().filter(|_| !word.ends_with(".000"))?;
    (number.fract() == 0.0 && (0.0..MAX_VERTICES as f64).contains(&number)).then_some(number as usize)
}

/// An edge that is repeated, in either direction, counts once. Further columns are ignored.
pub(super) fn read(path: &Path) -> Result<ObjectText, String> {
    let bytes = disk::read(path, Limit::DATA).map_err(|error| error.to_string())?;
    if bytes.starts_with(&[0x1f, 0x8b]) {
        return Err("it is compressed; run `gunzip` on it".into());
    } else if bytes.contains(&0) {
        return Err("it is not plain text; save it as UTF-8".into());
    } else if bytes.starts_with(b"%%MatrixMarket") {
        return Err("it is a Matrix Market file, whose line of sizes would be read as an edge".into());
    }
    let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
    let lines = text.trim_start_matches('\u{feff}').split(['\n', '\r']).zip(1..);
    let lines = lines.map(|(line, number)| (without_comment(line), number));
    let mut edges = IndexSet::new();
    for (index, (line, number)) in lines.filter(|(line, _)| !line.is_empty()).enumerate() {
        let words = line.split(SEPARATORS).filter(|word| !word.is_empty());
        let is_heading = index == 0 && words.clone().take(2).all(|word| word.starts_with(char::is_alphabetic));
        let mut ends = words.map(vertex);
        match ends.next().flatten().zip(ends.next().flatten()) {
            Some((a, b)) => edges.extend([[a.min(b), a.max(b)]]),
            None if is_heading => {}
            None => {
                return Err(format!(
                    "line {number} does not start with two vertices, numbered from 0 to {}",
                    MAX_VERTICES - 1
                ));
            }
        }
    }
    if edges.is_empty() {
        return Err("it lists no edge".into());
    }
    let pair = |ends: [usize; 2]| Field::List(ends.map(|end| Field::Text(end.to_string())).into());
    Ok([("graph".into(), Field::List(edges.into_iter().map(pair).collect()))].into())
}
