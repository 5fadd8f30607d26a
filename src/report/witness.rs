//! The text form of a witness's tables.

use crate::outcome::WitnessTable;
use crate::wording::{aligned, counted};

/// A longer table is shown by its first rows and its last.
const MAX_ROWS: usize = 8;
const MAX_WIDTH: usize = 44;

pub(super) fn details(WitnessTable { caption, condition, header, rows, .. }: &WitnessTable) -> Vec<String> {
    let mut shown = [std::slice::from_ref(header), rows].concat();
    let mut is_cut = rows.len() > MAX_ROWS;
    if is_cut {
        shown.splice(MAX_ROWS - 1..rows.len(), [vec!["...".into()]]);
    }
    for entry in shown.iter_mut().flatten().filter(|entry| entry.starts_with('(') && entry.len() > MAX_WIDTH) {
        // A vector loses whole entries, so that no number is misread.
        let ends = Vec::from_iter(entry.match_indices(", ").map(|(end, _)| end));
        if let Some(end) = ends.iter().rfind(|end| **end < MAX_WIDTH).or(ends.first()) {
            (*entry, is_cut) = (format!("{}, ...)", &entry[..*end]), true);
        }
    }
    let rest = is_cut.then(|| format!("`--format json` and `report` have the {} in full", counted(rows.len(), "row")));
    let body = aligned(&shown).into_iter().chain(condition.clone()).chain(rest);
    [format!("{caption}:")].into_iter().chain(body.map(|line| format!("  {line}"))).collect()
}

/// All of it on one line.
pub(super) fn inline(WitnessTable { caption, header, rows, .. }: &WitnessTable) -> String {
    let rows = rows.iter().map(|row| format!("[{}]", row.join(", ")));
    format!("{caption}: [{}] = {}", header.join(", "), Vec::from_iter(rows).join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_left_out_is_marked() {
        let table = |rows: Vec<String>| WitnessTable {
            variables: Vec::new(),
            caption: "c".into(),
            condition: None,
            header: vec!["h".into()],
            rows: rows.into_iter().map(|entry| vec![entry]).collect(),
        };
        let shown = |rows| Vec::from_iter(details(&table(rows)).iter().map(|line| line.trim().to_owned())).join("|");
        let numbers = |count: u32| Vec::from_iter((1..=count).map(|number| number.to_string()));
        assert_eq!(shown(numbers(8)), "c:|h|1|2|3|4|5|6|7|8");
        assert_eq!(shown(numbers(9)), "c:|h|1|2|3|4|5|6|...|9|`--format json` and `report` have the 9 rows in full");
        let long = format!("({})", ["0.123456789012345678"; 3].join(", "));
        assert!(shown(vec![long]).contains("|(0.123456789012345678, 0.123456789012345678, ...)|`--format"));
    }
}
