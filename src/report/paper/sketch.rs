//! What there is to draw of a witness on a line or in a plane, in floating point.

use indexmap::IndexSet;
use kernel::formula::syntax::{Form, RangeSyntax, parse_declaration, parse_definition};
use kernel::formula::{General, Meter, Op, Sort, Space, Symbol, Term};
use kernel::map::approx_value;
use kernel::{Point, Problem, Statement};
use verify::witness::rows;

use crate::engine::reading::{Reading, STEPS};
use crate::engine::statement::registry;
use crate::wording::{Extension, as_ball};

const MAX_INDEX: i64 = 200;
/// The parts of the graph of a formula.
const PARTS: i64 = 64;

/// On a line, the second coordinate is 0.
pub(super) type Place = [f64; 2];

pub(super) struct Sketch {
    pub is_planar: bool,
    /// The sequences of `let`, with the index of each element.
    pub paths: Vec<(String, Vec<(i64, Place)>)>,
    /// The variables that are points.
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

fn domain(function: &Term) -> Option<&Sort> {
    function.sort().signature()?.0.first()
}

impl Sketch {
    pub fn of(statement: &Statement, point: &Point) -> Option<Sketch> {
        let (problem, meter) = (Problem::parse(statement, registry(statement)).ok()?, Meter::new(STEPS, None));
        let (subjects, mut reading) = (subjects(&problem, point), Reading::new(&problem, point, &meter)?);
        let &(_, first, value) = subjects.first()?;
        let (sort, is_planar) = (domain(first)?, domain(value)?.column()? == Space::Fixed(2));
        let paths = iterates(&problem, sort, &mut reading);
        let reads = read_points(&problem, sort);
        // Among numbers, only those at which the statement reads a function are points.
        let variables = problem.claim().variables.iter().map(|own| &own.term).filter(|own| own.sort() == sort);
        let is_point = |own: &&Term| !own.is_number() || reads.contains(*own);
        let named = Vec::from_iter(variables.filter(is_point).filter_map(|own| Some((own, reading.value(own)?))));

        let mut visited = IndexSet::<Term>::from_iter(reads.iter().filter_map(|at| reading.value(at)));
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
            points: named.iter().filter_map(|(own, at)| Some((own.to_string(), place(at)?))).collect(),
            functions,
            sets,
        })
    }
}

/// The points at which the statement takes a value, a gradient, a proximal point or a projection.
fn read_points(problem: &Problem, sort: &Sort) -> IndexSet<Term> {
    let whole = problem.claim().failure().unrolled();
    let is_read = |part: &&Term| {
        use Symbol::{Apply, Gradient, Projection, Prox};
        matches!(part.op(), Op::General(General::Symbol(Apply | Gradient | Prox | Projection)))
    };
    let points = whole.subterms().into_iter().filter(is_read).filter_map(|part| part.args().last());
    points.filter(|at| at.sort() == sort).cloned().collect()
}

/// Each sequence of points in `let`, up to the last index that the claim has, or as far as a table goes.
fn iterates(problem: &Problem, sort: &Sort, reading: &mut Reading) -> Vec<(String, Vec<(i64, Term)>)> {
    let claim = reading.instance(&problem.claim().conclusion);
    let index = |part: &Term| match (part.op(), part.args()) {
        (Op::Element(..), [index, ..]) | (Op::Fold(..), [_, index, ..]) => index.as_small_integer(),
        _ => None,
    };
    let last = claim.subterms().into_iter().filter_map(index).max().unwrap_or(0).min(MAX_INDEX);
    let definitions = problem.statement().lets.iter().flat_map(|text| parse_definition(text));
    let sequences = definitions.filter(|own| matches!(own.form, Form::Element(_))).map(|own| own.name.text);
    let mut path = |name: &String| {
        let element = |k: i64| {
            let element = problem.formula(&format!("{name}[{k}]")).ok().filter(|element| element.sort() == sort)?;
            Some((k, reading.value(&element).filter(|value| place(value).is_some())?))
        };
        Vec::from_iter((0..=last).map(element).skip_while(Option::is_none).map_while(|found| found))
    };
    let paths = IndexSet::<String>::from_iter(sequences).into_iter().map(|name| (path(&name), name));
    paths.filter(|(path, _)| path.len() > 1).map(|(path, name)| (name, path)).collect()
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
