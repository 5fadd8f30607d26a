//! The text form of a witness's tables.

use crate::outcome::WitnessTable;
use crate::wording::{aligned, counted};

/// A longer table is shown by its first rows and its last.
const MAX_ROWS: usize = 8;
const MAX_WIDTH: usize = 44;

pub(super) fn details(table @ WitnessTable { caption, condition, rows, .. }: &WitnessTable) -> Vec<String> {
    let mut shown = table.lines();
    let mut is_cut = rows.len() > MAX_ROWS;
    if is_cut {
        shown.splice(MAX_ROWS - 1..rows.len(), [vec!["...".into()]]);
    }
    let values = shown.iter_mut().flat_map(|line| line.iter_mut().skip(usize::from(!table.names.is_empty())));
    for entry in values.filter(|entry| entry.starts_with('(') && entry.len() > MAX_WIDTH) {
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

/// All of each table, to go on the line of its witness.
pub(super) fn inline(tables: &[WitnessTable]) -> String {
    let table = |WitnessTable { caption, header, rows, .. }: &WitnessTable| {
        let rows = rows.iter().map(|row| format!("[{}]", row.join(", ")));
        format!("; {caption}: [{}] = {}", header.join(", "), Vec::from_iter(rows).join(", "))
    };
    tables.iter().map(table).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_left_out_is_marked() {
        let table = |rows: Vec<String>| WitnessTable {
            caption: "c".into(),
            header: vec!["h".into()],
            rows: rows.into_iter().map(|entry| vec![entry]).collect(),
            ..WitnessTable::default()
        };
        let shown = |rows| Vec::from_iter(details(&table(rows)).iter().map(|line| line.trim().to_owned())).join("|");
        let numbers = |count: u32| Vec::from_iter((1..=count).map(|number| number.to_string()));
        assert_eq!(shown(numbers(8)), "c:|h|1|2|3|4|5|6|7|8");
        assert_eq!(shown(numbers(9)), "c:|h|1|2|3|4|5|6|...|9|`--format json` and `report` have the 9 rows in full");
        let long = format!("({})", ["0.123456789012345678"; 3].join(", "));
        assert!(shown(vec![long]).contains("|(0.123456789012345678, 0.123456789012345678, ...)|`--format"));
    }
}
