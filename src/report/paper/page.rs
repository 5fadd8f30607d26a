//! The HTML page. It has no script, and its policy forbids it to load anything.

use std::collections::HashMap;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::frame::Figure;
use super::{Entry, SCOPE, figures, statement, uses};
use crate::commands::report::{Chapter, Writeup};
use crate::outcome::Report;
use crate::report::summary;
use crate::report::tally::Tally;
use crate::wording::plain;

pub(super) fn page(writeup: &Writeup, digits: usize) -> Markup {
    let specs: Vec<_> = writeup.specs.iter().map(|spec| (spec, writeup.entries(spec))).collect();
    let Report { results, failures } = &writeup.report;
    let mut tally = Tally::default();
    specs.iter().flat_map(|(_, entries)| entries).for_each(|entry| tally.absorb(&entry.tally));
    let mut index = uses::Index::new();
    for (number, (spec, entries)) in specs.iter().enumerate() {
        for (position, entry) in entries.iter().enumerate() {
            index.insert((&spec.file, &entry.check.name), (entry, format!("check-{number}-{position}")));
        }
    }
    let title = match &writeup.specs[..] {
        [only] => name(only),
        _ => "Checked claims".into(),
    };
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (title) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                header {
                    h1 { (title) }
                    p.totals { (summary::totals(results, failures, &tally)) }
                    p { (SCOPE) " Intervals are rounded outwards. To recheck:" }
                    pre { @for line in writeup.command_lines() { (plain(&line)) "\n" } }
                    @for failure in failures { p.error { "Not checked: " (plain(&failure.to_string())) } }
                }
                nav aria-label="Summary" {
                    @for (number, (spec, entries)) in specs.iter().enumerate() {
                        details open[specs.len() <= 3 || !entries.iter().all(Entry::is_as_expected)] {
                            summary { (name(spec)) " " span.note { (entries.len()) } }
                            table.overview { @for (position, entry) in entries.iter().enumerate() { tr {
                                td { a href={ "#check-" (number) "-" (position) } { (plain(&entry.check.name)) } }
                                td { (plain(&entry.citation().unwrap_or_default())) }
                                td { (badge(entry)) }
                            } } }
                        }
                    }
                }
                main { @for (number, (spec, entries)) in specs.iter().enumerate() { (section(number, spec, entries, &index, digits)) } }
                footer.note { "Written by lemmacheck " (env!("CARGO_PKG_VERSION")) "." }
            }
        }
    }
}

fn name(spec: &Chapter) -> String {
    plain(spec.title.as_ref().unwrap_or(&spec.file))
}

fn badge(entry: &Entry) -> Markup {
    html! {
        span class={ "badge " (entry.kind()) } { (entry.verdict()) }
        @if !entry.is_as_expected() { " " span.badge.surprise { "not as expected" } }
    }
}

/// The positions of the entries in order, with each `NAME_corrected...` beside `NAME_as_printed`.
fn groups(entries: &[Entry]) -> Vec<Vec<usize>> {
    let stems = entries
        .iter()
        .enumerate()
        .filter_map(|(position, entry)| Some((entry.check.name.strip_suffix("as_printed")?, position)));
    let printed_forms: HashMap<_, _> = stems.collect();
    let printed_form = |entry: &Entry| printed_forms.get(entry.check.name.split_once("corrected")?.0).copied();
    let mut groups = vec![Vec::new(); entries.len()];
    for (own, entry) in entries.iter().enumerate() {
        match printed_form(entry) {
            Some(leader) => groups[leader].push(own),
            None => groups[own].insert(0, own),
        }
    }
    groups.retain(|group| !group.is_empty());
    groups
}

fn section(number: usize, spec: &Chapter, entries: &[Entry], index: &uses::Index, digits: usize) -> Markup {
    let article = |position: usize, role: Option<&str>| {
        let entry = &entries[position];
        html! {
            article id={ "check-" (number) "-" (position) } {
                @if let Some(role) = role { p.role { (role) } }
                h3 { (plain(&entry.check.name)) " " (badge(entry)) }
                @if let Some(citation) = &entry.citation() { p.source { (plain(citation)) } }
                @if let Some(note) = &entry.check.note { p { (plain(note)) } }
                (statement::statement(entry))
                (statement::outcome(entry, digits))
                (gallery(&figures::of(entry)))
            }
        }
    };
    let losses: Vec<_> = spec.training.iter().flat_map(|(name, runs)| figures::losses(name, runs)).collect();
    html! {
        section {
            h2 { (name(spec)) }
            p.source { code { (plain(&spec.file)) } }
            @if let Some(note) = &spec.note { p { (plain(note)) } }
            (uses::graph(spec, entries, index))
            @for group in groups(entries) {
                @if group.len() == 1 { (article(group[0], None)) } @else {
                    div.pair {
                        (article(group[0], Some("As printed")))
                        div { @for position in &group[1..] { (article(*position, Some("Corrected"))) } }
                    }
                }
            }
            @if !losses.is_empty() { article { h3 { "Training" } (gallery(&losses)) } }
        }
    }
}

fn gallery(figures: &[Figure]) -> Markup {
    html! {
        @if !figures.is_empty() {
            div.gallery { @for figure in figures { figure { (figure.svg("")) figcaption { (plain(&figure.caption)) } } } }
        }
    }
}
