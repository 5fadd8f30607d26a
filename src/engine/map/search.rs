//! Chooses the regions of a map: a box that cannot be settled is halved, down to the lines of the axes.
//!
//! The verdicts at a box's corners say what is worth trying. They colour nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use evidence::Search;
use indexmap::IndexSet;
use kernel::formula::Term;
use kernel::formula::syntax::parse_binding;
use kernel::map::{Axis, MapCertificate, RegionProof, Span, Tile, Witness, failing, restricted};
use kernel::{Argument, Conclusion, Point, Problem, Statement, VerdictKind};
use objects::KINDS;
use prover::{Options, Outcome};
use rayon::prelude::*;

use super::witnesses::{fails_at, quadratics};
use crate::engine::statement::at_point;

/// Each search gets this part of the check's budget, and refinement stops once as many boxes have resisted one.
const ATTEMPTS: u64 = 200;
/// A proof about functions or distributions throughout a box needs weights that are formulas in the parameters. So if a
/// corner holds it gets this many parts, and a failure counts for several.
const DEAR_PARTS: u64 = 25;
const DEAR_FAILURES: u64 = 5;
/// A box is given up if no corner is true or false, and it spans at most this part of each axis.
const BLIND_PARTS: usize = 8;
/// A box may borrow from this many of the nearest witnesses, and tries to prove a few of them right.
const NEIGHBOURS: usize = 16;
const BORROWED: usize = 2;

/// What a search says at one point.
#[derive(PartialEq)]
enum Probe {
    Holds,
    Vacuous,
    Fails(Counterexample),
    Unknown,
}

/// The values of the variables that are no parameters.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Counterexample {
    Formulas(Witness),
    Terms(Point),
}

enum Attempt {
    Settled(Box<RegionProof>),
    /// The boundary seems to cross it.
    Mixed,
    /// It counts as this many failures.
    Resisted(u64),
    Blind,
}

pub(crate) struct MapSearch<'a> {
    problem: &'a Problem,
    whole: &'a Statement,
    axes: &'a [Axis],
    options: Options,
    /// The hypotheses that are about the parameters alone.
    outline: Vec<String>,
    /// Whether each entry of `vars` is one number, and no formula is general. A witness is then kept as formulas.
    is_plain: bool,
    probes: BTreeMap<Vec<usize>, Probe>,
}

impl<'a> MapSearch<'a> {
    pub fn new(problem: &'a Problem, axes: &'a [Axis], options: Options) -> Self {
        let (whole, claim) = (problem.statement(), problem.claim());
        let others = &claim.variables[axes.len()..];
        let is_outline = |hypothesis: &Term| others.iter().all(|other| !hypothesis.contains(&other.term));
        let assumed = whole.assume.iter().filter(|text| problem.formula(text).is_ok_and(|term| is_outline(&term)));
        let outline = assumed.map(|text| format!("({text})")).collect();
        let budget = Some(options.budget.unwrap_or(prover::DEFAULT_BUDGET) / ATTEMPTS);
        let is_plain = whole.vars.iter().all(|text| parse_binding(text).is_ok()) && !claim.failure().is_general();
        let options = Options { budget, ..options };
        MapSearch { problem, whole, axes, options, outline, is_plain, probes: BTreeMap::new() }
    }

    pub fn is_late(&self) -> bool {
        self.options.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Tiles that cover the map. They go from coarse to fine, so stopping early leaves an even picture.
    pub fn tiles(&mut self) -> Vec<Tile> {
        let mut boxes: Vec<Vec<Span>> = vec![self.axes.iter().map(|axis| [0, axis.parts()]).collect()];
        let (mut tiles, mut resisted) = (Vec::new(), 0);
        while !boxes.is_empty() {
            let corners: BTreeSet<_> = boxes.iter().flat_map(|spans| corners(spans)).collect();
            let unseen = corners.into_par_iter().filter(|corner| !self.probes.contains_key(corner));
            let probes: Vec<_> = unseen.map(|corner| (corner.clone(), self.probe(&corner))).collect();
            self.probes.extend(probes);
            let attempts: Vec<_> = boxes.par_iter().map(|spans| self.attempt(spans)).collect();
            resisted +=
                attempts.iter().map(|own| if let Attempt::Resisted(count) = own { *count } else { 0 }).sum::<u64>();
            let goes_on = resisted < ATTEMPTS && !self.is_late();
            for (spans, attempt) in std::mem::take(&mut boxes).into_iter().zip(attempts) {
                let proof = match (attempt, self.halves(&spans).filter(|_| goes_on)) {
                    (Attempt::Settled(proof), _) => Some(*proof),
                    (Attempt::Mixed | Attempt::Resisted(_), Some(halves)) => {
                        boxes.extend(halves);
                        continue;
                    }
                    _ => None,
                };
                tiles.push(Tile { ranges: MapCertificate::ranges(self.axes, &spans), spans, proof });
            }
        }
        tiles.sort_by(|a, b| a.spans.cmp(&b.spans));
        tiles
    }

    /// Cuts the side that is the longest in the picture.
    fn halves(&self, spans: &[Span]) -> Option<[Vec<Span>; 2]> {
        let length = |side: usize| spans[side][1] - spans[side][0];
        let cells: usize = self.axes.iter().map(Axis::parts).product();
        let sides = (0..spans.len()).filter(|side| length(*side) > 1);
        let side = sides.max_by_key(|side| length(*side) * cells / self.axes[*side].parts())?;
        let mut halves = [spans.to_vec(), spans.to_vec()];
        let middle = spans[side][0].midpoint(spans[side][1]);
        (halves[0][side][1], halves[1][side][0]) = (middle, middle);
        Some(halves)
    }

    fn probe(&self, corner: &[usize]) -> Probe {
        let lines = || self.axes.iter().zip(corner);
        if self.is_late() || lines().any(|(axis, line)| axis.is_open_at(*line)) {
            return Probe::Unknown;
        }
        let values = lines().map(|(axis, line)| (axis.name.clone(), axis.lines[*line].0.clone()));
        let mut statement = at_point(self.whole, values.clone().collect());
        if Problem::parse(&statement, KINDS).is_err() {
            // A derivative along a parameter needs it to stay a variable.
            let ranges: Vec<_> = values.map(|(name, value)| format!("{name} in [{value}, {value}]")).collect();
            statement = restricted(self.whole, &ranges);
        }
        match self.search(&statement) {
            Some(Conclusion::Truth) => Probe::Holds,
            Some(Conclusion::Vacuity) => Probe::Vacuous,
            Some(Conclusion::Counterexample(point)) => {
                let others = point.iter().filter(|(name, _)| self.axes.iter().all(|axis| axis.name != **name));
                Probe::Fails(match self.is_plain {
                    true => Counterexample::Formulas(
                        others.map(|(name, value)| (name.clone(), value.to_string())).collect(),
                    ),
                    false => Counterexample::Terms(others.map(|(name, value)| (name.clone(), value.clone())).collect()),
                })
            }
            _ => Probe::Unknown,
        }
    }

    fn attempt(&self, spans: &[Span]) -> Attempt {
        let probes: Vec<_> = corners(spans).iter().map(|corner| &self.probes[corner]).collect();
        let witnesses = probes.iter().filter_map(|probe| if let Probe::Fails(at) = probe { Some(at) } else { None });
        let witnesses: BTreeSet<_> = witnesses.collect();
        let [holds, is_vacuous] = [Probe::Holds, Probe::Vacuous].map(|kind| probes.contains(&&kind));
        let (ranges, is_finest) = (MapCertificate::ranges(self.axes, spans), self.halves(spans).is_none());
        let is_small =
            spans.iter().zip(self.axes).all(|([first, last], axis)| (last - first) * BLIND_PARTS <= axis.parts());
        let (parts, failures) = if holds && self.has_functions() { (DEAR_PARTS, DEAR_FAILURES) } else { (1, 1) };
        let proof = match (witnesses.is_empty(), holds, is_vacuous) {
            (_, false, false) if let Some(proof) = self.refute_by_formula(spans) => Some(proof),
            (false, false, false) => witnesses.into_iter().find_map(|witness| self.refute(&ranges, witness)),
            (false, ..) => return Attempt::Mixed,
            (true, true, true) if !is_finest => return Attempt::Mixed,
            (true, true, _) if !is_finest && !self.is_inside_outline(&ranges) => return Attempt::Mixed,
            (true, ..) => self.prove(&ranges, parts).filter(|proof| {
                // A proof that is in part vacuous would hide the outline of the hypotheses.
                holds || is_finest || proof.verdict == VerdictKind::Vacuous || self.is_inside_outline(&ranges)
            }),
        };
        match proof {
            Some(proof) => Attempt::Settled(proof.into()),
            None if is_small && probes.iter().all(|probe| **probe == Probe::Unknown) => Attempt::Blind,
            None => Attempt::Resisted(failures),
        }
    }

    fn has_functions(&self) -> bool {
        self.problem.claim().variables.iter().any(|own| own.term.sort().signature().is_some())
    }

    /// Tries the functions, sets and distributions that were found nearby, if they fail at each corner of the box.
    fn refute_by_formula(&self, spans: &[Span]) -> Option<RegionProof> {
        let has_function = |point: &Point| point.values().any(|value| value.sort().signature().is_some());
        let mut known = Vec::from_iter(self.probes.iter().filter_map(|(corner, probe)| match probe {
            Probe::Fails(Counterexample::Terms(point)) if has_function(point) => Some((corner, point)),
            _ => None,
        }));
        known.sort_by_key(|(corner, _)| {
            corner.iter().zip(spans).map(|(line, [first, last])| (2 * line).abs_diff(first + last)).sum::<usize>()
        });
        let nearest = known.into_iter().take(NEIGHBOURS);
        let mut candidates =
            IndexSet::<Point>::from_iter(nearest.flat_map(|(_, at)| [vec![at.clone()], quadratics(at)].concat()));
        let parameters = |corner: &Vec<usize>| {
            let value = |(axis, line): (&Axis, &usize)| {
                Some((axis.name.clone(), self.problem.formula(&axis.lines[*line].0).ok()?))
            };
            self.axes.iter().zip(corner).map(value).collect::<Option<Point>>()
        };
        candidates.first()?;
        let corners: Vec<Point> = corners(spans).iter().map(parameters).collect::<Option<_>>()?;
        let failing = candidates.drain(..).filter(|point| corners.iter().all(|at| fails_at(self.problem, point, at)));
        let ranges = MapCertificate::ranges(self.axes, spans);
        failing.take(BORROWED).find_map(|point| self.refute(&ranges, &Counterexample::Terms(point)))
    }

    fn is_inside_outline(&self, ranges: &[String]) -> bool {
        let claim = self.outline.join(" and ");
        let statement = Statement { assume: Vec::new(), claim, ..restricted(self.whole, ranges) };
        self.outline.is_empty() || self.search(&statement) == Some(Conclusion::Truth)
    }

    fn prove(&self, ranges: &[String], parts: u64) -> Option<RegionProof> {
        let problem = self.parse(&restricted(self.whole, ranges))?;
        let options = self.with_parts(parts);
        self.settle(&problem, &options).filter(|proof| match proof.verdict {
            VerdictKind::Proved => prover::has_admissible_point(&problem, &options, &Search),
            verdict => verdict == VerdictKind::Vacuous,
        })
    }

    fn refute(&self, ranges: &[String], counterexample: &Counterexample) -> Option<RegionProof> {
        let (problem, witness, point) = match counterexample {
            Counterexample::Formulas(witness) => {
                (self.parse(&failing(self.whole, ranges, witness, KINDS)?)?, witness.clone(), None)
            }
            Counterexample::Terms(point) => {
                let problem = self.parse(&Statement { lemmas: Vec::new(), ..restricted(self.whole, ranges) })?;
                (problem.failing_at(ranges.len(), point).ok()?, Witness::new(), Some(point.clone()))
            }
        };
        let proof = self.settle(&problem, &self.options).filter(|proof| proof.verdict == VerdictKind::Proved)?;
        Some(RegionProof { verdict: VerdictKind::Refuted, witness, point, ..proof })
    }

    fn with_parts(&self, parts: u64) -> Options {
        Options { budget: self.options.budget.map(|steps| steps.saturating_mul(parts)), ..self.options.clone() }
    }

    fn settle(&self, problem: &Problem, options: &Options) -> Option<RegionProof> {
        let argument = self.argue(problem, options)?;
        let verdict =
            verify::bounded(self.options.deadline, |meter| objects::certify(problem, &argument, meter)).ok()?;
        let theorems = verdict.theorems().into_iter().map(String::from).collect();
        Some(RegionProof { verdict: verdict.kind(), witness: Witness::new(), point: None, theorems, argument })
    }

    /// A derived statement may be no statement, as when a range is reversed at some point. That settles nothing.
    fn parse(&self, statement: &Statement) -> Option<Problem> {
        if self.is_late() { None } else { Problem::parse(statement, KINDS).ok() }
    }

    fn search(&self, statement: &Statement) -> Option<Conclusion> {
        Some(self.argue(&self.parse(statement)?, &self.options)?.shows)
    }

    fn argue(&self, problem: &Problem, options: &Options) -> Option<Argument> {
        let uses = if problem.lemmas().is_empty() { Vec::new() } else { options.uses.clone() };
        match prover::decide(problem, &Options { uses, ..options.clone() }, &Search).ok()? {
            Outcome::Argued { argument, .. } => Some(argument),
            Outcome::Undecided(_) => None,
        }
    }
}

fn corners(spans: &[Span]) -> Vec<Vec<usize>> {
    let corner = |choice: usize| spans.iter().enumerate().map(|(side, span)| span[(choice >> side) & 1]).collect();
    (0..1 << spans.len()).map(corner).collect()
}
