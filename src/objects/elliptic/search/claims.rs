//! Evidence for the quantities that are not eigenvalues: what their operators need, and the bounds to claim.

use std::collections::{BTreeMap, BTreeSet};

use super::super::evidence::{Claims, Resolution, SpectrumEvidence};
use super::super::frame::{Failure, Frame, Setting, require};
use super::super::measure::{Field, Measure, Workbench};
use super::super::model::Model;
use super::super::quantities::Subject;
use super::bounds::{Aim, approx_heights, spectrum};
use super::level::Level;
use super::solver::Solver;
use crate::prover::evidence::Request;

/// The most values of a quantity's argument that get a claim.
const MAX_ARGUMENTS: usize = 48;

/// What is asked of one operator.
#[derive(Default)]
pub struct Needs {
    /// That zero is no eigenvalue.
    pub inverse: bool,
    /// The solution of its problem. That needs the inverse too.
    pub solution: bool,
    /// The spans of these many first eigenfunctions.
    pub spans: BTreeSet<usize>,
}

fn add_needs(measure: &Measure, all: &mut BTreeMap<usize, Needs>) {
    let mut add = |number: usize, inverse: bool, span: Option<usize>| {
        let needs = all.entry(number).or_default();
        needs.inverse |= inverse;
        needs.solution |= span.is_none();
        needs.spans.extend(span);
    };
    match measure {
        Measure::Eigenspaces(count) => (0..2).for_each(|number| add(number, false, Some(*count))),
        Measure::Distance(one, other) => {
            for field in [one, other] {
                match *field {
                    Field::Zero | Field::Formula(_) => {}
                    Field::Solution(number) => add(number, true, None),
                    Field::Span(number, count, _) => add(number, false, Some(count)),
                    Field::SpanSolution(number, count, _) => add(number, true, Some(count)),
                }
            }
        }
        _ => {}
    }
}

pub fn resolution(frame: &Frame, needs: &Needs, level: &Level) -> Result<Resolution, Failure> {
    let model = Model::new(frame)?;
    let (floor, modes) = (model.operator.floor, needs.spans.last().copied().unwrap_or(0));
    let mut solver = Solver::new(&model, modes.saturating_add(1), level)?;
    let mut indices: BTreeSet<usize> = needs.spans.iter().flat_map(|&count| [count, count + 1]).collect();
    let mut tolerance = if indices.is_empty() { 1e-3 } else { level.tolerance.max(1e-10) };
    if needs.inverse
        && model.constant_spectrum(1).at(1).lo() <= 0.1 * (floor + approx_heights(&mut solver, 1)?[0]).abs()
    {
        // The eigenvalues on either side of zero.
        let mut heights = approx_heights(&mut solver, 1)?;
        while floor + heights[heights.len() - 1] <= 0.0 {
            heights = approx_heights(&mut solver, heights.len() * 3 / 2 + 1)?;
        }
        let negatives = heights.partition_point(|height| floor + height <= 0.0);
        for index in negatives.max(1)..=negatives + 1 {
            indices.insert(index);
            tolerance = tolerance.min(level.tolerance.max(0.01 * (floor / heights[index - 1] + 1.0).abs() - 1e-5));
        }
    }
    let error = level.tolerance / 30.0;
    let spectrum = match indices.is_empty() {
        true => SpectrumEvidence { start: 1, stages: Vec::new(), modes: None, bounds: Claims::new() },
        false => spectrum(&mut solver, &Aim { indices: &indices, tolerance, modes: (modes, error) })?,
    };
    let solution = |f| solver.solution(&frame.ball("f", f)?.centre, error.max(model.a_error / 100.0));
    Ok(Resolution {
        spectrum,
        solution: frame.problem.f.as_ref().filter(|_| needs.solution).map(solution).transpose()?,
    })
}

type Found = (BTreeMap<usize, Resolution>, BTreeMap<String, Claims>);

pub fn claims<S: Subject>(
    subject: &S,
    requests: &[Request],
    level: &Level,
    setting: Setting,
) -> Result<Found, Failure> {
    let (mut measures, mut needs) = (Vec::new(), BTreeMap::new());
    for (request, row) in requests.iter().filter_map(|request| Some((request, S::row(&request.quantity)?))) {
        let arguments = row.argument.values(request.arguments.first().copied());
        let arguments =
            arguments.ok_or_else(|| Failure::Refused(format!("`{}` needs an order of at least 0", row.name)))?;
        let measure = |argument| Some((argument, (row.measure)(subject, argument)?));
        let each: Vec<(usize, Measure)> = arguments.take(MAX_ARGUMENTS).filter_map(measure).collect();
        each.iter().for_each(|(_, measure)| add_needs(measure, &mut needs));
        measures.push((row, each));
    }
    if measures.is_empty() {
        return Ok(Found::default());
    }
    let frames = subject.frames(setting)?;
    let resolve = |(&number, needs): (&usize, &Needs)| Ok((number, resolution(&frames[number], needs, level)?));
    let operators = needs.iter().map(resolve).collect::<Result<_, Failure>>()?;
    let (workbench, mut claims) = (Workbench::new(&frames, &operators)?, BTreeMap::<String, Claims>::new());
    for (row, each) in measures {
        let claim = |(argument, measure): &(usize, Measure)| {
            let value = workbench.enclose(row.key, measure)?;
            // Twice the width, if rounding differs between machines.
            let slack = if measure.is_machine_dependent() { value.width() / 2.0 } else { 0.0 };
            let lo = if value.lo() >= 0.0 && !matches!(measure, Measure::Integral(_)) {
                (value.lo() - slack).max(0.0)
            } else {
                value.lo() - slack
            };
            require((value.hi() + slack - lo).is_finite(), &format!("`{}` was not shown to be finite", row.name))?;
            Ok::<_, Failure>((*argument, (lo, value.hi() + slack)))
        };
        // Of a range of arguments, some may have no value.
        let (found, failed): (Vec<_>, Vec<_>) = each.iter().map(claim).partition(Result::is_ok);
        if let Some(Err(failure)) = failed.into_iter().next().filter(|_| found.is_empty()) {
            return Err(failure);
        }
        claims.entry(row.name.into()).or_default().extend(found.into_iter().flatten());
    }
    drop(workbench);
    Ok((operators, claims))
}
