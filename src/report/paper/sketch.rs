//! What there is to draw of a witness on a line or in a plane, in floating point.

use indexmap::IndexSet;
use kernel::formula::syntax::{RangeSyntax, parse_declaration};
use kernel::formula::{Meter, Sort, Space, Term};
use kernel::map::approx_value;
use kernel::{Point, Problem, Statement};
use verify::witness::rows;

use crate::engine::reading::{Reading, STEPS, domain};
use crate::engine::statement::registry;
use crate::wording::{Extension, as_ball};

/// The parts of the graph of a formula.
const PARTS: i64 = 64;

/// On a line, the second coordinate is 0.
pub(super) type Place = [f64; 2];

pub(super) struct Sketch {
    pub is_planar: bool,
    /// The sequences of `let`, with the index of each element.
    pub paths: Vec<(String, Vec<(i64, Place)>)>,
    /// The variables and the values of `let` that are points.
    pub points: Vec<(String, Place)>,
    pub functions: Vec<Function>,
    pub sets: Vec<(String, Set)>,
}

pub(super) struct Function {
    pub name: String,
    /// Whether its values are vectors.
    pub is_map: bool,
    pub samples: Vec<Sample>,
    /// On a line, the graph of a formula. A table has none, since it leaves open what lies between its points.
    pub graph: Vec<Place>,
}

pub(super) struct Sample {
    pub at: Place,
    pub value: Place,
    /// A gradient or a subgradient. A map has none.
    pub slope: Option<Place>,
}

pub(super) enum Set {
    Ball(Place, f64),
    Hull(Vec<Place>),
}

fn place(value: &Term) -> Option<Place> {
    let entries = if value.is_number() { vec![value.clone()] } else { rows(value, 2)?.concat() };
    Some([approx_value(entries.first()?)?, entries.get(1).map_or(Some(0.0), approx_value)?])
}

/// The functions and sets that take points of a line or a plane. The first decides which.
fn subjects<'a>(problem: &'a Problem, point: &'a Point) -> Vec<(&'a String, &'a Term, &'a Term)> {
    let declared = problem.statement().vars.iter().flat_map(|text| parse_declaration(text)).flatten();
    let is_drawn = |range: &RangeSyntax| match range {
        RangeSyntax::Class(class, _) => class.text == "convex_sets",
        range => matches!(range, RangeSyntax::Map(..)),
    };
    let names = Vec::from_iter(declared.filter(|own| is_drawn(&own.range)).map(|own| own.name.text));
    let variables = problem.claim().variables.iter().filter(|own| names.contains(&own.name));
    let mut found = Vec::from_iter(variables.filter_map(|own| Some((&own.name, &own.term, point.get(&own.name)?))));
    found.retain(|(.., value)| matches!(domain(value).and_then(Sort::column), Some(Space::Line | Space::Fixed(1 | 2))));
    // A function into another space has no picture.
    found.retain(|(.., value)| {
        value.sort().signature().is_some_and(|(from, to)| [&Sort::NUMBER, &Sort::Condition, &from[0]].contains(&to))
    });
    let first = found.first().and_then(|(_, variable, _)| domain(variable));
    found.retain(|(_, variable, _)| domain(variable) == first);
    found
}

impl Sketch {
    pub fn of(statement: &Statement, point: &Point) -> Option<Sketch> {
        let (problem, meter) = (Problem::parse(statement, registry(statement)).ok()?, Meter::new(STEPS, None));
        let (subjects, mut reading) = (subjects(&problem, point), Reading::new(&problem, point, &meter)?);
        let &(_, first, value) = subjects.first()?;
        let (sort, is_planar) = (domain(first)?, domain(value)?.column()? == Space::Fixed(2));
        let (paths, named) = (reading.iterates(sort), reading.named(sort));
        let mut visited = IndexSet::from_iter(reading.arguments(sort).iter().filter_map(|at| reading.value(at)));
        visited.extend(paths.iter().flat_map(|(_, path)| path).map(|(_, at)| at.clone()));
        visited.extend(named.iter().map(|(_, at)| at.clone()));
        let (mut functions, mut sets) = (Vec::new(), Vec::new());
        for (name, _, value) in subjects {
            match Extension::of(value) {
                Some(table) if table.is_set() => {
                    sets.push((name.clone(), Set::Hull(table.rows.iter().filter_map(|row| place(&row[1])).collect())))
                }
                Some(table) => functions.push(of_table(name, &table)),
                None if let Some((centre, radius)) = as_ball(value) => {
                    sets.push((name.clone(), Set::Ball(place(&centre)?, approx_value(&radius)?)))
                }
                None if value.sort().signature()?.1 == &Sort::Condition => {}
                None => functions.push(of_formula(name, value, &visited, is_planar, &mut reading)),
            }
        }
        let placed = |path: Vec<(i64, Term)>| path.iter().map_while(|(k, at)| Some((*k, place(at)?))).collect();
        Some(Sketch {
            is_planar,
            paths: paths.into_iter().map(|(name, path)| (name, placed(path))).collect(),
            points: named.into_iter().filter_map(|(name, at)| Some((name, place(&at)?))).collect(),
            functions,
            sets,
        })
    }
}

fn of_table(name: &str, table: &Extension) -> Function {
    let sample = |row: &&[Term]| {
        let slope = if let [_, slope, _] = row { place(slope) } else { None };
        Some(Sample { at: place(&row[0])?, value: place(row.last()?)?, slope })
    };
    let is_map = table.rows.iter().any(|row| !row[row.len() - 1].is_number());
    Function { name: name.into(), is_map, samples: table.rows.iter().filter_map(sample).collect(), graph: Vec::new() }
}

fn of_formula(name: &str, f: &Term, visited: &IndexSet<Term>, is_planar: bool, reading: &mut Reading) -> Function {
    let is_map = f.sort().signature().is_some_and(|(_, values)| *values != Sort::NUMBER);
    let mut read = |term: Term| place(&reading.value(&term)?);
    let sample = |at: &Term| {
        let slope = if is_map { None } else { read(f.gradient(at)) };
        Some(Sample { at: place(at)?, value: read(f.at(at))?, slope })
    };
    let samples = Vec::from_iter(visited.iter().filter_map(sample));
    let along = |at: &&Term| place(at).map_or(0.0, |place| place[0]);
    let placed = || visited.iter().filter(|at| place(at).is_some());
    let least = placed().min_by(|a, b| along(a).total_cmp(&along(b)));
    let most = placed().max_by(|a, b| along(a).total_cmp(&along(b)));
    let mut graph = Vec::new();
    if let Some((least, most)) = least.zip(most).filter(|_| !is_planar) {
        let unit = if least.is_number() { Term::one() } else { Term::basis(Space::Fixed(1), &Term::one()) };
        let (start, length) =
            if least == most { (least - &unit, &unit + &unit) } else { (least.clone(), most - least) };
        let points = (-PARTS / 8..=PARTS + PARTS / 8).map(|part| &start + Term::ratio(part, PARTS) * &length);
        graph.extend(points.filter_map(|at| Some([read(at.clone())?[0], read(f.at(&at))?[0]])));
    }
    Function { name: name.into(), is_map, samples, graph }
}
