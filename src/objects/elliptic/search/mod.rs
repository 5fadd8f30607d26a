//! Finds evidence for an elliptic object, in floating point. Nothing here is trusted.

mod bounds;
mod galerkin;
mod interval;

use std::collections::BTreeSet;

use self::interval::{LEVELS, Level};
use super::Elliptic;
use super::check::{Failure, MAX_TRIALS};
use super::evidence::Evidence;
use crate::formula::{Meter, Term};
use crate::number::Interval;
use crate::prover::evidence::{NoEvidenceFound, Request};

/// A range of indices gets evidence for each only if it has at most this many.
const SHORT_RANGE: usize = 48;
/// A longer range gets it for its last index and this many of its first.
const LEADING_INDICES: usize = 8;

pub fn evidence(
    object: &Elliptic,
    parameters: &[(Term, Interval)],
    requests: &[Request],
    level: u32,
    meter: &Meter,
) -> Result<serde_json::Value, NoEvidenceFound> {
    let unsupported = NoEvidenceFound::Unsupported;
    let segment = object.segment().ok_or_else(|| {
        unsupported(format!(
            "elliptic objects are supported on intervals, and this one has dimension {}",
            object.coordinates.len()
        ))
    })?;
    let evidence = segment.with_problem(parameters, meter, |problem| {
        let mut evidence = Evidence::default();
        for index in indices(requests)? {
            evidence.eig.insert(index, from_level(level, |level| level.eigenvalue(problem, index))?);
        }
        if requests.iter().any(|request| request.quantity == "u_l2") {
            evidence.u_l2 = Some(from_level(level, |level| level.solution(problem))?);
        }
        Ok(evidence)
    });
    let explain =
        |failure| unsupported(segment.explain(if meter.is_exhausted() { &Failure::Exhausted } else { &failure }));
    serde_json::to_value(evidence.map_err(explain)?).map_err(|error| unsupported(error.to_string()))
}

/// The eigenvalues to enclose. Those between and beyond them are bounded by their neighbours.
fn indices(requests: &[Request]) -> Result<BTreeSet<usize>, Failure> {
    let mut indices = BTreeSet::new();
    for range in requests.iter().filter(|request| request.quantity == "eig").flat_map(|request| &request.arguments) {
        let (first, last) = ((range.lo().ceil() as usize).max(1), range.hi().floor() as usize);
        if first > MAX_TRIALS {
            return Err(Failure::Because("the index of the eigenvalue is too high"));
        }
        let count = if last < first + SHORT_RANGE { SHORT_RANGE } else { LEADING_INDICES };
        indices.extend((first..=last).take(count).chain([last.max(first)]).filter(|&index| index <= MAX_TRIALS));
    }
    Ok(indices)
}

/// Searches at a level. If that fails, the larger bases of the later ones may yet succeed, or find a better reason.
fn from_level<T>(level: u32, search: impl Fn(Level) -> Result<T, Failure>) -> Result<T, Failure> {
    let mut outcome = Err(Failure::Because("the enclosures are as narrow as double precision makes them"));
    for &level in LEVELS.iter().skip(level as usize) {
        outcome = search(level);
        if !matches!(outcome, Err(Failure::Because(_))) {
            break;
        }
    }
    outcome
}
