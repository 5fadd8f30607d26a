//! A witness as equations and tables that a reader can check by hand.

mod distribution;
mod domain;
mod formula;
mod table;

use kernel::formula::syntax::{Binding, RangeSyntax, parse_declaration};
use kernel::formula::{Space, Term};
use kernel::{Point, Statement};
use verify::witness::{Equations, equations, rows, written};

pub(crate) use self::formula::as_ball;
pub(crate) use self::table::Extension;
use crate::outcome::WitnessTable;

/// A table is of no use without the entries of its vectors, so they are written out up to this length.
const MAX_ENTRIES: u32 = 512;

/// The variables that `point` gives a value, in the order of their declaration.
pub(crate) fn witness(statement: &Statement, point: &Point) -> (Equations, Vec<WitnessTable>) {
    let declared = Vec::from_iter(statement.vars.iter().flat_map(|text| parse_declaration(text)).flatten());
    let given = Vec::from_iter(declared.iter().filter_map(|own| Some((own, point.get(&own.name.text)?))));
    let is_random = |range: &RangeSyntax| matches!(range, RangeSyntax::Class(class, _) if class.text == "random");
    let random = given.iter().filter(|(own, _)| is_random(&own.range));
    let joint = distribution::Joint::of(random.map(|(own, value)| (own.name.text.clone(), *value)).collect());
    let has_table = point.values().any(|value| Extension::of(value).is_some());
    let is_taken = |name: &str| statement.cell.contains_key(name) || declared.iter().any(|own| own.name.text == name);
    let letter = |first: &str| (0..).map(|primes| first.to_owned() + &"'".repeat(primes)).find(|name| !is_taken(name));

    let (mut found, mut tables) = (Vec::new(), Vec::new());
    for (Binding { name, range, .. }, value) in given {
        let name = &name.text;
        let plain = || equations(statement, [(name, value)]);
        let equation = match range {
            _ if let Some(extension) = Extension::of(value) => {
                tables.push(extension.table(name));
                Some((name.clone(), extension.summary()))
            }
            _ if is_random(range) => match &joint {
                Some(joint) => Some((name.clone(), joint.summary(name))),
                None => {
                    plain().pop().map(|(left, right)| (left, right + ", for an argument that is uniform in [0, 1]"))
                }
            },
            RangeSyntax::Class(class, _) => match class.text.as_str() {
                "lebesgue" | "sobolev" | "sobolev0" => letter("x")
                    .and_then(|x| Some((format!("{name}({x})"), domain::function(statement, point, name, &x)?))),
                "smooth_functions" => formula::function(name, value, letter),
                "domains" => domain::interval(value).map(|text| (name.clone(), text)),
                "self_adjoint" => domain::operator(value).map(|text| (name.clone(), text)),
                "subspaces" => domain::subspace(value).map(|text| (name.clone(), text)),
                _ => formula::set(value).map(|text| (name.clone(), text)),
            },
            RangeSyntax::Map(..) => formula::function(name, value, letter),
            _ if has_table && !value.is_number() => entries(value).map(|text| (name.clone(), text)),
            _ => None,
        };
        found.extend(equation.map_or_else(plain, |equation| vec![equation]));
    }
    tables.extend(joint.and_then(|joint| joint.table()));
    (found, tables)
}

/// A number, or a vector or a matrix by its entries.
pub(crate) fn entries(value: &Term) -> Option<String> {
    written(value).or_else(|| {
        value.sort().column().filter(|space| *space != Space::Line)?;
        Some(format!("({})", Vec::from_iter(rows(value, MAX_ENTRIES)?.concat().iter().map(Term::to_string)).join(", ")))
    })
}

fn text(value: &Term) -> String {
    entries(value).unwrap_or_else(|| value.to_string())
}
