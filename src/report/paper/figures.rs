//! Which figures a check or a trained object gets.

use std::collections::HashSet;

use indexmap::IndexMap;
use learn::training::Record;

use super::chart::{Series, chart};
use super::frame::Figure;
use super::sketch::Sketch;
use super::{Entry, drawing, regimes, text};
use crate::commands::report::approx_constant;
use crate::outcome::CheckResult;
use crate::wording::assignments;

/// Of one kind, for one check.
const MAX_FIGURES: usize = 6;
/// A larger sweep is thinned to about this many points for each series.
const MAX_POINTS: usize = 500;

type Point = [(String, String)];

pub(super) fn of(Entry { check, gap, cells, .. }: &Entry) -> Vec<Figure> {
    let name = &check.name;
    let mapped = cells
        .iter()
        .filter_map(|cell| Some((cell, cell.map.as_ref().filter(|map| !map.axes.is_empty())?)))
        .take(MAX_FIGURES);
    let caption = |cell: &CheckResult| {
        format!("{name}{}: each coloured region is certified at all of its points.", with(&assignments(&cell.cell)))
    };
    let mut figures: Vec<_> = mapped.map(|(cell, map)| regimes::figure(caption(cell), map)).collect();

    if let Some((axis, groups)) = grouped(cells.iter().map(|cell| (&cell.cell[..], cell))) {
        for (others, group) in groups.iter().take(MAX_FIGURES) {
            let shown = cells[0].shown.iter().enumerate();
            let all = shown.map(|(column, (formula, _))| series(formula, group, |cell| cell.shown[column].1.clone()));
            let caption = format!("{name}{}: the values under show against {axis}. {JOINED}", with(others));
            figures.extend(chart(caption, &axis, "", all.collect()));
        }
        let bracket = |cell: &&CheckResult| {
            cell.bracket.as_ref().map(|bracket| format!("[{}, {}]", bracket.lower, bracket.upper)).unwrap_or_default()
        };
        if let Some(goal) = &check.statement.find {
            let all = groups.iter().map(|(others, group)| series(others, group, bracket)).collect();
            figures.extend(chart(format!("{name}: {goal} against {axis}. {JOINED}"), &axis, goal, all));
        }
    }
    let gaps = gap.iter().flat_map(|gap| &gap.values).map(|(point, value)| (&point[..], value));
    if let Some((axis, groups)) = grouped(gaps) {
        let all = groups.iter().map(|(others, group)| series(others, group, |value| value.to_string())).collect();
        let caption =
            format!("{name}: the gap between the sides against {axis}, negative where the claim fails. {JOINED}");
        figures.extend(chart(caption, &axis, "gap", all));
    }
    // Of a sweep, the first witness that has a picture.
    let examples = cells.iter().filter_map(|cell| Some((cell, cell.example.as_ref()?))).take(MAX_FIGURES);
    let mut drawn = examples.filter_map(|(cell, example)| {
        let subject = format!("{name}{}", with(&assignments(&cell.cell)));
        Some(drawing::figures(&subject, &Sketch::of(&example.0, &example.1)?))
    });
    figures.extend(drawn.next().into_iter().flatten().take(MAX_FIGURES));
    figures
}

const JOINED: &str = "Lines only join the computed points.";

pub(super) fn losses(name: &str, runs: &[Record]) -> Vec<Figure> {
    let curve = |Record { seed, device, losses, .. }: &Record| {
        let finite = losses.iter().filter(|(_, loss)| loss.is_finite());
        let points = finite.map(|(epoch, loss)| (*epoch as f64, [f64::from(*loss); 2])).collect();
        Series { name: format!("seed {seed}, on {device}"), points }
    };
    let caption = format!("{name}: the mean training loss, as measured in floating point.");
    chart(caption, "epoch", "loss", runs.iter().map(curve).collect()).into_iter().collect()
}

fn with(values: &str) -> String {
    if values.is_empty() { String::new() } else { format!(", with {values}") }
}

/// For each choice of the other names, the items with the value of the one on the axis.
type Groups<'a, T> = IndexMap<String, Vec<(&'a str, T)>>;

/// Puts the name with the most values on the axis.
fn grouped<'a, T>(items: impl Iterator<Item = (&'a Point, T)>) -> Option<(String, Groups<'a, T>)> {
    let items: Vec<_> = items.collect();
    let first = items.first()?.0;
    let count = |column: &usize| HashSet::<_>::from_iter(items.iter().map(|(point, _)| &point[*column].1)).len();
    let axis = (0..first.len()).rev().max_by_key(count)?;
    let mut groups = Groups::new();
    for (point, item) in items {
        let others = assignments(&[&point[..axis], &point[axis + 1..]].concat());
        groups.entry(others).or_default().push((&point[axis].1, item));
    }
    Some((first[axis].0.clone(), groups))
}

/// A value that is no number, or is beyond the range of doubles, is left out.
fn series<T>(name: &str, items: &[(&str, T)], value: impl Fn(&T) -> String) -> Series {
    let point = |(at, item): &(&str, T)| {
        let value = value(item);
        let (lower, upper) = text::ends(&value);
        Some((approx_constant(at)?, [approx_constant(lower)?, approx_constant(upper)?]))
    };
    Series {
        name: name.into(),
        points: items.iter().step_by(items.len().div_ceil(MAX_POINTS)).filter_map(point).collect(),
    }
}
