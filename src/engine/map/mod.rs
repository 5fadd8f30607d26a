//! Regime maps: where, among the values of one or two parameters, a claim is proved, and where it is refuted.

mod search;
mod witnesses;

use std::time::Instant;

use kernel::Source;
use kernel::map::{FORMAT, MapCertificate};
use objects::KINDS;
use prover::Options;
use verify::{Stored, Unverified};

use self::search::MapSearch;
use super::claim::Claim;
use super::store::{CERTIFICATE, Slot, arrays, can_state, lemmas};
use crate::outcome::{CheckResult, Failure, RegimeMap, Shortfall};

/// Adds the check's map to its result. Whether it is stored or fresh, only what a replay accepts is reported.
pub(crate) fn chart(
    claim: Claim,
    options: Options,
    slot: Option<&Slot>,
    source: Source,
    result: &mut CheckResult,
) -> Result<(), Failure> {
    let (Claim { check, problem, .. }, deadline) = (claim, options.deadline);
    let parameters: Vec<_> = check.map.iter().map(|text| text.value.clone()).collect();
    let axes = kernel::map::axes(problem, &parameters)
        .map_err(|(number, reason)| check.map[number].error(reason.to_string()))?;
    if !problem.is_parsed_with(KINDS) {
        return Err(check.map[0].error("a map is certified, so its claim cannot use a measured quantity").into());
    }
    let replayed = |map: &MapCertificate| {
        verify::replay_map(map, deadline).map(|verdict| RegimeMap::certified(parameters.clone(), &verdict))
    };
    let fault = |message| Failure::Fault { place: check.name.clone(), message };

    let stored = slot.and_then(|slot| stored(slot, claim, &parameters)).map(|map| (replayed(&map), map));
    let (outcome, mut map, state) = match stored {
        Some((Err(Unverified::Rejected(_)), _)) | None => {
            // A quarter of the time is kept for the replay.
            let search_ends = deadline.map(|end| end - end.saturating_duration_since(Instant::now()) / 4);
            let mut search = MapSearch::new(problem, &axes, Options { deadline: search_ends, ..options });
            let (statement, regions) = (problem.statement().clone(), search.tiles());
            let state = if search.is_late() { State::Unfinished } else { State::Unwritten };
            let mut map = MapCertificate {
                format: FORMAT,
                source: source.clone(),
                statement,
                map: parameters.clone(),
                budget: check.budget,
                regions,
            };
            let proofs = map.regions.iter_mut().filter_map(|tile| tile.proof.as_mut());
            lemmas::drop_unproved(&mut map.statement, proofs.map(|proof| &mut proof.argument).collect());
            (replayed(&map), map, state)
        }
        Some((outcome, map)) if map.source == source => (outcome, map, State::Written),
        Some((outcome, map)) => (outcome, MapCertificate { source, ..map }, State::Unwritten),
    };
    let (mut regions, state) = match outcome {
        Ok(regions) => (regions, state),
        Err(Unverified::OutOfTime) => (RegimeMap::unreplayed(&map, axes), State::Unfinished),
        Err(Unverified::Rejected(rejection)) => {
            return Err(fault(format!("the kernel rejected the search's map: {rejection}")));
        }
    };
    if state == State::Unfinished {
        result.shortfalls.push(Shortfall::UnfinishedMap);
    } else {
        if let Some(slot) = slot.filter(|_| state == State::Unwritten) {
            arrays::detach(&mut map.statement, slot)?;
            slot.write(CERTIFICATE, &to_json(&map).map_err(|error| fault(error.to_string()))?)?;
        }
        regions.certificate = slot.map(|slot| slot.path.display().to_string());
        result.shortfalls.extend(regions.is_blank().then_some(Shortfall::BlankMap));
    }
    result.map = Some(regions);
    Ok(())
}

#[derive(PartialEq)]
enum State {
    /// The time ran out, so it is not kept.
    Unfinished,
    Unwritten,
    Written,
}

/// The map in the slot, if a search would not find a better one.
fn stored(slot: &Slot, Claim { check, problem, .. }: Claim, parameters: &[String]) -> Option<MapCertificate> {
    let Ok(Stored::Map(map)) = verify::read(&slot.path) else { return None };
    // Another lemma may settle more, but a file does not show which were tried.
    let fits = lemmas::certifies(&map.statement, problem.statement())
        && can_state(map.format, problem)
        && (&map.map[..], map.budget) == (parameters, check.budget)
        && (map.statement == *problem.statement() || map.regions.iter().all(|tile| tile.proof.is_some()));
    fits.then_some(map)
}

/// The statement is laid out for reading, and each region takes one line.
fn to_json(map: &MapCertificate) -> Result<String, serde_json::Error> {
    let regions: Vec<_> = map.regions.iter().map(serde_json::to_string).collect::<Result<_, _>>()?;
    Ok(super::store::laid_out([
        ("format", map.format.to_string()),
        ("source", serde_json::to_string_pretty(&map.source)?),
        ("statement", serde_json::to_string_pretty(&map.statement)?),
        ("map", serde_json::to_string(&map.map)?),
        ("budget", serde_json::to_string(&map.budget)?),
        ("regions", format!("[\n  {}\n]", regions.join(",\n  "))),
    ]))
}
