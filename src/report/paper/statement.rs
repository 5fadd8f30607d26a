//! One check on the page: its statement, and what became of it.

use kernel::LogBase;
use kernel::formula::syntax::{FormulaError, parse_declaration, parse_definition, parse_formula};
use maud::{Markup, html};

use super::mathml::Typesetter;
use super::text::outward;
use super::{Entry, tables, trace};
use crate::outcome::{CheckResult, Sides};
use crate::report::map;
use crate::report::{result, steps};
use crate::wording::{assignments, plain};

const MAX_ROWS: usize = 200;

/// A formula that may break between its pieces. What cannot be parsed is shown as it is written.
fn math(text: &str, set: impl Fn(&str) -> Result<Vec<Markup>, FormulaError>) -> Markup {
    html! {
        span.formula title=(plain(text)) {
            @match set(text) {
                Ok(pieces) => @for piece in pieces { math displaystyle="true" { (piece) } },
                Err(_) => code { (plain(text)) },
            }
        }
    }
}

fn row(label: &str, items: impl IntoIterator<Item = Markup>) -> Markup {
    let items: Vec<_> = items.into_iter().collect();
    html! { @if !items.is_empty() { dt { (label) } dd { @for item in items { (item) } } } }
}

pub(super) fn statement(Entry { check, .. }: &Entry) -> Markup {
    let statement = &check.statement;
    let lets = statement.lets.iter().filter_map(|text| parse_definition(text).ok()).map(|entry| entry.name.text);
    let variables = crate::wording::shapes(statement).map(|(name, ..)| name);
    let typesetter = Typesetter { declared: lets.chain(variables).chain(statement.objects.keys().cloned()).collect() };
    let formula = |text: &String| math(text, |text| Ok(typesetter.pieces(&parse_formula(text)?)));
    let binding = |text: &String| {
        math(text, |text| Ok(parse_declaration(text)?.iter().map(|binding| typesetter.binding(binding)).collect()))
    };
    let definition = |text: &String| math(text, |text| Ok(typesetter.definition(&parse_definition(text)?)));
    let code = |text: &str| html! { code { (plain(text)) } };
    let base = statement.log.map(|base| match base {
        LogBase::E => "e",
        LogBase::Two => "2",
        LogBase::Ten => "10",
    });
    html! {
        dl.statement {
            (row("log base", base.map(code)))
            (row("objects", statement.objects.iter().map(|(name, keys)| code(&crate::wording::object(name, keys)))))
            (row("let", statement.lets.iter().map(definition)))
            (row("for each", check.sweep.iter().map(binding)))
            (row("for all", statement.vars.iter().map(binding)))
            (row("assume", statement.assume.iter().map(formula)))
            (row("steps", check.steps.iter().map(formula)))
            (row("claim", [formula(&statement.claim)]))
            (row("find", statement.find.as_deref().map(code)))
            (row("lemmas", statement.lemmas.iter().map(|lemma| code(&lemma.name))))
            (row("cited lemmas", statement.lemmas.iter().filter_map(crate::wording::cited).map(|text| code(&text))))
        }
    }
}

pub(super) fn outcome(entry: &Entry, digits: usize) -> Markup {
    let cells = entry.cells;
    let text = |text: String| html! { span { (plain(&text)) } };
    let distinct = |of: fn(&CheckResult) -> Vec<String>| {
        indexmap::IndexSet::<String>::from_iter(cells.iter().flat_map(of)).into_iter().map(text)
    };
    let theorems = |cell: &CheckResult| {
        cell.theorems.iter().chain(cell.map.iter().flat_map(|map| &map.theorems)).cloned().collect()
    };
    let is_swept = !cells[0].cell.is_empty();
    let has_details = |cell: &&CheckResult| {
        cell.sides.is_some()
            || !cell.tables.is_empty()
            || cell.undecided.is_some()
            || cell.undefined.is_some()
            || cell.trace.is_some()
            || !cell.steps.is_empty()
    };
    let example = match is_swept {
        true => cells.iter().find(|cell| !cell.as_expected).or_else(|| cells.iter().find(has_details)),
        false => cells.first(),
    };
    html! {
        @if is_swept { (table(tables::cells(entry, digits))) }
        dl.outcome {
            @if let Some(cell) = example {
                (row("example", is_swept.then(|| text(format!("{}: {}", assignments(&cell.cell), cell.verdict)))))
                (details(cell, digits))
            }
            (row("method", distinct(|cell| cell.method.iter().cloned().collect())))
            (row("taken on trust", distinct(steps::trusted)))
            (row("relies on", distinct(theorems)))
            (row("certificate", cells[0].certificate.iter().filter(|_| !is_swept).map(|path| html! { code { (plain(path)) } })))
        }
        @for found in example.into_iter().flat_map(|cell| tables::of_witnesses("", cell)) {
            p.note { (plain(&found.caption)) ":" }
            (table(found))
        }
        @if let Some(run) = example.and_then(|cell| cell.trace.as_ref()) { (trace::trace(run)) }
    }
}

fn details(result: &CheckResult, digits: usize) -> Markup {
    let text = |text: String| html! { span { (plain(&text)) } };
    let bracket = result.bracket.iter().map(|bracket| {
        text(format!("{} ∈ {}", bracket.goal, outward(&format!("[{}, {}]", bracket.lower, bracket.upper), digits)))
    });
    let point = result.witness.iter().flatten().map(|(name, value)| text(format!("{name} = {value}")));
    // The sides keep their digits, which are as many as tell them apart.
    let sides = result.sides.iter().map(|Sides { left, relation, right, part }| {
        text(format!("{} needs {left} {relation} {right}", part.as_deref().unwrap_or("the claim")))
    });
    let shown = result.shown.iter().filter(|_| result.cell.is_empty());
    let samples = result.sampling.map(|sampling| {
        text(format!("held at {} random points (seed {}); this is not a proof", sampling.samples, sampling.seed))
    });
    html! {
        (row("surprise", (!result.has_expected_verdict()).then(|| text(result::expectation(result)))))
        (row("steps", steps::details(result, |_| Vec::new()).into_iter().map(text)))
        (row("constant", bracket))
        (row(if result.bracket.is_some() { "nearly tight" } else { "witness" }, point))
        (row("found", result.found.iter().map(|found| text(found.to_string()))))
        (row("there", sides.chain(result.undefined.iter().map(|part| text(format!("{part} has no value"))))))
        (row("values", shown.map(|(name, value)| text(format!("{name} = {}", outward(value, digits))))))
        (row("map", result.map.iter().flat_map(map::details).map(text)))
        (row("lacking", result::shortfalls(result).into_iter().map(text)))
        (row("samples", samples))
        @if let Some(undecided) = &result.undecided {
            (row("why", [text(undecided.reason.clone())]))
            (row("settled", undecided.settled.iter().cloned().map(text)))
            (row("stuck", undecided.stuck.clone().map(text)))
            (row("try", undecided.advice.iter().cloned().map(text)))
        }
        (row("warning", result.warnings.iter().cloned().map(text)))
    }
}

pub(super) fn table(tables::Table { caption, header, rows, note }: tables::Table) -> Markup {
    html! {
        div.scroll tabindex="0" {
            table aria-label=(plain(&caption)) {
                thead { tr { @for name in &header { th scope="col" { (plain(name)) } } } }
                tbody { @for row in rows.iter().take(MAX_ROWS) { tr { @for entry in row { td { (plain(entry)) } } } } }
            }
        }
        @if rows.len() > MAX_ROWS {
            p.note {
                "These are the first " (MAX_ROWS) " of " (rows.len()) " rows. "
                "The Markdown and LaTeX forms have all " (rows.len()) "."
            }
        }
        @if let Some(note) = note { p.note { (plain(&note)) } }
    }
}
