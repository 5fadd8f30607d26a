//! The graph of which checks use which, with each theorem to the right of its lemmas.

use indexmap::IndexMap;
use maud::{Markup, html};

use super::Entry;
use super::frame::{INK, clipped};
use crate::commands::report::Chapter;
use crate::wording::plain;

const BOX: [f64; 2] = [196.0, 40.0];
const GAP: [f64; 2] = [44.0, 12.0];

struct Node<'a> {
    entry: Option<&'a Entry<'a>>,
    /// The position of its article on the page.
    anchor: Option<String>,
    uses: Vec<usize>,
    column: usize,
    row: usize,
}

/// The checks of all specs, by file and name.
pub(super) type Index<'a> = IndexMap<(&'a str, &'a str), (&'a Entry<'a>, String)>;

impl Node<'_> {
    fn corner(&self) -> [f64; 2] {
        [2.0 + self.column as f64 * (BOX[0] + GAP[0]), 2.0 + self.row as f64 * (BOX[1] + GAP[1])]
    }

    /// The fill says the verdict, and the border the scope. The second line says both in words.
    fn shape(&self, name: &str) -> Markup {
        let ([x, y], scope) =
            (self.corner(), self.entry.and_then(|entry| entry.check.scope).map(crate::wording::scope_name));
        let verdict = self.entry.map_or("not in this report".into(), Entry::verdict);
        let label = scope.map_or(verdict.clone(), |scope| format!("{verdict}, {scope}"));
        html! {
            g class={ "node " (self.entry.map_or("mixed", Entry::kind)) " " (scope.unwrap_or_default()) } {
                title { (plain(name)) ": " (label) }
                rect x=(x) y=(y) width=(BOX[0]) height=(BOX[1]) rx="6" {}
                text x=(x + 8.0) y=(y + 17.0) font-weight="600" { (clipped(name, 26)) }
                text x=(x + 8.0) y=(y + 33.0) { (clipped(&label, 28)) }
            }
        }
    }
}

/// Adds a check after all that it uses, and gives its position. A spec has no circular `use`.
fn place<'a>(key: (&'a str, &'a str), index: &'a Index, nodes: &mut IndexMap<(&'a str, &'a str), Node<'a>>) -> usize {
    if let Some(position) = nodes.get_index_of(&key) {
        return position;
    }
    let (entry, anchor) = index.get(&key).map(|(entry, anchor)| (*entry, anchor.clone())).unzip();
    let used = entry.into_iter().flat_map(|entry| entry.uses);
    let uses = Vec::from_iter(used.map(|(file, name)| place((file, name), index, nodes)));
    let column = uses.iter().map(|at| nodes[*at].column + 1).max().unwrap_or(0);
    let row = nodes.values().filter(|node| node.column == column).count();
    nodes.insert_full(key, Node { entry, anchor, uses, column, row }).0
}

/// Nothing, if no check of the spec uses another.
pub(super) fn graph(spec: &Chapter, entries: &[Entry], index: &Index) -> Markup {
    let mut nodes = IndexMap::new();
    for entry in entries.iter().filter(|entry| !entry.uses.is_empty()) {
        place((&spec.file, &entry.check.name), index, &mut nodes);
    }
    let extent = |side: usize| nodes.values().map(|node| node.corner()[side] + BOX[side] + 2.0).fold(0.0, f64::max);
    let edge = |from: &Node, to: &Node| {
        let ([a, b], [c, d]) = (from.corner(), to.corner());
        let (a, b, d, bend) = (a + BOX[0], b + BOX[1] / 2.0, d + BOX[1] / 2.0, GAP[0] / 2.0);
        format!("M{a} {b}C{} {b} {} {d} {c} {d}m-6 -3.5l6 3.5l-6 3.5", a + bend, c - bend)
    };
    html! {
        @if !nodes.is_empty() {
            figure.uses {
                div.scroll tabindex="0" {
                    svg width=(extent(0)) height=(extent(1)) font-size="12" role="group" aria-label="What uses what" {
                        @for node in nodes.values() { @for at in &node.uses {
                            path d=(edge(&nodes[*at], node)) fill="none" stroke=(INK) {}
                        } }
                        @for ((_, name), node) in &nodes {
                            @match &node.anchor {
                                Some(anchor) => a href={ "#" (anchor) } { (node.shape(name)) },
                                None => (node.shape(name)),
                            }
                        }
                    }
                }
                figcaption {
                    "An arrow leads from a lemma to a check that uses it. The border is heavy for the scope statement, "
                    "dashed for reduction and dotted for instance."
                }
            }
        }
    }
}
