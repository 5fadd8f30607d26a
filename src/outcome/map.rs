//! The verdicts of a map, as they are reported.

use std::collections::BTreeSet;

use kernel::map::{Axis, MAX_CELLS, MapCertificate, MapVerdict, RegionProof, Tile};
use objects::Certified;
use serde::{Deserialize, Serialize};

use super::WitnessTable;
use super::encoding::{as_map, from_map};
use crate::spec::Verdict;

/// Regions that tile the ranges of a check's `map`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RegimeMap {
    /// The entries of `map`.
    pub parameters: Vec<String>,
    pub regions: Vec<Region>,
    /// The known theorems that some region relies on.
    pub theorems: Vec<String>,
    /// The path of the file that holds the arguments of all the regions.
    pub certificate: Option<String>,
    /// Empty in a result that was read back.
    #[serde(skip)]
    pub(crate) axes: Vec<Axis>,
}

/// A box of parameters, at every point of which the claim has one verdict.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Region {
    /// For each parameter, a text such as `x in (0, 0.5]`.
    pub ranges: Vec<String>,
    /// `Proved`, `Refuted`, `Vacuous` or `Undecided`.
    pub verdict: Verdict,
    /// If it is refuted, the values of the other variables at which the claim fails throughout.
    #[serde(serialize_with = "as_map", deserialize_with = "from_map")]
    pub witness: Vec<(String, String)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tables: Vec<WitnessTable>,
    /// For each parameter, the numbers of the two lines that the box lies between.
    pub spans: Vec<[usize; 2]>,
}

impl RegimeMap {
    pub(crate) fn certified(parameters: Vec<String>, verdict: &Certified<MapVerdict>) -> RegimeMap {
        let witness = |proof: &RegionProof| match &proof.point {
            Some(point) => crate::wording::witness(verdict.statement(), point),
            None => (proof.witness.clone().into_iter().collect(), Vec::new()),
        };
        let region = |tile: &Tile| {
            let (witness, tables) = tile.proof.as_ref().map(witness).unwrap_or_default();
            let verdict = tile.verdict().map_or(Verdict::Undecided, Verdict::from);
            Region { ranges: tile.ranges.clone(), verdict, witness, tables, spans: tile.spans.clone() }
        };
        let proofs = verdict.tiles().iter().filter_map(|tile| tile.proof.as_ref());
        let theorems = Vec::from_iter(BTreeSet::from_iter(proofs.flat_map(|proof| proof.theorems.clone())));
        let (regions, axes) = (verdict.tiles().iter().map(region).collect(), verdict.axes().into());
        RegimeMap { parameters, regions, theorems, certificate: None, axes }
    }

    /// What may be said without a replay: one undecided region.
    pub(crate) fn unreplayed(map: &MapCertificate, axes: Vec<Axis>) -> RegimeMap {
        let parts = |side: usize| axes.get(side).map_or(1, Axis::parts);
        let whole = Region {
            ranges: map.statement.vars.iter().take(map.map.len()).cloned().collect(),
            verdict: Verdict::Undecided,
            witness: Vec::new(),
            tables: Vec::new(),
            spans: (0..map.map.len()).map(|side| [0, parts(side)]).collect(),
        };
        RegimeMap { parameters: map.map.clone(), regions: vec![whole], theorems: Vec::new(), certificate: None, axes }
    }

    /// The part of the picture that has this verdict, from 0 to 1.
    pub fn share(&self, verdict: Verdict) -> f64 {
        let area = |region: &Region| region.spans.iter().map(|[first, last]| last - first).product::<usize>();
        let cells: usize = self.regions.iter().filter(|region| region.verdict == verdict).map(area).sum();
        cells as f64 / self.regions.iter().map(area).sum::<usize>() as f64
    }

    /// The verdict of each part between the lines, with the first parameter varying fastest.
    pub(crate) fn parts(&self) -> Vec<Verdict> {
        let span = |region: &Region, side: usize| region.spans.get(side).copied().unwrap_or([0, 1]);
        let extent = |side| self.regions.iter().map(|region| span(region, side)[1]).max().unwrap_or(1).max(1);
        // The result of a shard may have any spans.
        let width = extent(0).min(MAX_CELLS);
        let height = extent(1).min(MAX_CELLS / width);
        let mut parts = vec![Verdict::Undecided; width * height];
        for region in &self.regions {
            let ([left, right], [bottom, top]) = (span(region, 0), span(region, 1));
            for row in parts.chunks_mut(width).take(top).skip(bottom) {
                row.iter_mut().take(right).skip(left).for_each(|part| *part = region.verdict);
            }
        }
        parts
    }

    /// Whether it settles the claim nowhere, though the hypotheses may hold somewhere.
    pub(crate) fn is_blank(&self) -> bool {
        let has = |verdict| self.regions.iter().any(|region| region.verdict == verdict);
        has(Verdict::Undecided) && !has(Verdict::Proved) && !has(Verdict::Refuted)
    }
}
