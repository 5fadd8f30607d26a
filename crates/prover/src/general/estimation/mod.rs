//! Performance estimation (Drori and Teboulle): the worst case of a fixed number of steps, over all functions of a
//! class, is a semidefinite program. Its weights are a proof, and its vectors extend to a function that is a witness.

mod constant;
mod extensions;
mod posing;
mod weights;
mod witness;

use kernel::formula::{Meter, Op, Term};
use kernel::{Goal, Proof};
use semidefinite::estimation::{Optimum, Row};

pub use self::constant::bracket;
pub use self::extensions::{has_extension, prove_at_witness};
use self::posing::{Posed, prepare};
pub use self::witness::refute;
use super::draft::Draft;
use super::{Prover, classes, gram, quantifiers};
use crate::polynomial::positivity::dense::charge;

/// With fewer points, the search for weights that are formulas comes first.
const MANY_POINTS: usize = 5;
const MAX_ROUNDS: usize = 30;

/// An optimum, and the constraints that it is under.
#[derive(Clone)]
pub struct Estimate {
    active: Vec<usize>,
    optimum: Optimum,
    /// The atoms at whose sum the form of its weights vanishes.
    moved: Vec<usize>,
}

impl Posed<'_> {
    /// Maximises the objective, adding constraints as they are violated, until `conclude` makes something of an
    /// estimate. It is told whether more constraints are unlikely to change the bound.
    fn estimate<T>(
        &self,
        [objective, scale]: [&Row; 2],
        tolerance: f64,
        meter: &Meter,
        mut conclude: impl FnMut(&Estimate, bool) -> Option<T>,
    ) -> Option<T> {
        let (mut active, mut earlier) = (self.first.clone(), f64::INFINITY);
        let (normal, charge) = (self.constrained_gradients(), |work| charge(work, meter).is_some());
        for _ in 0..MAX_ROUNDS {
            let along = (!normal.is_empty())
                .then(|| self.program.maximise_along(&normal, [objective, scale], &active, tolerance, &charge))
                .flatten();
            let moved = Vec::from_iter(normal.iter().filter(|_| along.is_some()).map(|at| self.vectors[*at]));
            let optimum = along.or_else(|| self.program.maximise(objective, scale, &active, tolerance, &charge))?;
            let mut violated = self.program.violated(&optimum);
            violated.retain(|(row, _)| !active.contains(row));
            let bound = if optimum.error.is_finite() { optimum.bound } else { f64::INFINITY };
            let is_steady = earlier - bound < 10.0 * optimum.error;
            let is_settled = is_steady || violated.first().is_none_or(|(_, share)| *share < 1e-5);
            let found = conclude(&Estimate { active: active.clone(), optimum, moved }, is_settled);
            if found.is_some() || violated.is_empty() {
                return found;
            }
            active.extend(violated.iter().take(active.len().max(16)).map(|(row, _)| row));
            earlier = bound;
        }
        None
    }
}

/// Whether a statement reads a function at so many points that its program needs a larger budget.
pub fn is_large(claim: &kernel::Claim) -> bool {
    const POINTS: usize = 50;
    let goal = Goal::new(claim.hypotheses.clone(), &claim.conclusion);
    classes::functions(&goal).iter().any(|f| classes::written_points(&goal, f).len() > POINTS)
}

/// Whether a goal is one to take here before anything else is tried.
pub fn is_due(prover: &Prover, goal: &Goal) -> bool {
    let context = prover.search.context;
    let is_long = || classes::functions(goal).iter().any(|f| classes::written_points(goal, f).len() >= MANY_POINTS);
    *goal.claim().op() == Op::Holds
        && !context.aside
        && !context.inducting
        && (prover.search.estimate.is_some() || is_long())
}

/// Proves that each comparison in the claim is defined and true.
pub fn prove_holds(prover: &mut Prover, goal: &Goal) -> Option<Proof> {
    quantifiers::conjunction(prover, goal, &mut |prover, part| match part.claim().op() {
        Op::Compare(_) if *part.claim() != goal.claim().args()[0].defined() => prove(prover, Draft::new(part)),
        _ => prover.prove_aside(part),
    })
}

fn has_length(claim: &Term) -> bool {
    let is_root = |side: &Term| {
        side.operands(&Op::Mul)
            .iter()
            .chain(side.args().first().filter(|_| matches!(side.op(), Op::Binary(kernel::number::Binary::Div))))
            .any(gram::is_vector_norm)
    };
    claim.args().iter().any(is_root)
}

pub fn prove(prover: &mut Prover, draft: Draft) -> Option<Proof> {
    let is_about_classes = !classes::functions(&draft.goal).is_empty() || !classes::angles(&draft.goal).is_empty();
    let is_loop = |term: &Term| matches!(term.op(), Op::Fold(..) | Op::Element(..));
    let is_finite = super::parts([draft.goal.claim()], is_loop).is_empty();
    (is_about_classes && is_finite && !prover.search.context.aside).then_some(())?;
    let Some([smaller, larger]) = lengths(draft.goal.claim()) else { return quadratic(prover, draft) };
    let mut draft = draft;
    prover.have_by(&mut draft, &squared([&smaller, &larger]), |prover, goal| quadratic(prover, Draft::new(goal)))?;
    prover.fact(&mut draft, "roots", &[&smaller, &larger]).map(drop)?;
    prover.apply(&mut draft, kernel::Rule::Evident).map(|()| draft.proof.clone()).or_else(|| prover.finish(draft))
}

/// The smaller and the larger side of a comparison that has to be squared.
fn lengths(condition: &Term) -> Option<[Term; 2]> {
    let (left, signs, right) =
        condition.as_comparison().filter(|(_, signs, _)| signs.zero && signs.negative != signs.positive)?;
    has_length(condition).then(|| if signs.negative { [left, right] } else { [right, left] }.map(Term::clone))
}

/// The comparison of the squares, with each factor squared by itself.
fn squared([smaller, larger]: [&Term; 2]) -> Term {
    fn square(term: &Term) -> Term {
        match term.op() {
            Op::Mul | Op::Binary(kernel::number::Binary::Div) => {
                term.with_args(term.args().iter().map(square).collect())
            }
            _ => term.powi(2),
        }
    }
    square(smaller).at_most(&square(larger))
}

/// The gap of a claim, squared if it compares lengths.
fn gap(claim: &Term) -> Option<Term> {
    let plain = lengths(claim).map_or(claim.clone(), |[smaller, larger]| squared([&smaller, &larger]));
    kernel::Inequality::of(&plain).filter(|claim| claim.signs.positive && !claim.signs.negative).map(|claim| claim.gap)
}

fn quadratic(prover: &mut Prover, mut draft: Draft) -> Option<Proof> {
    prepare(prover, &mut draft)?;
    let (goal, meter) = (draft.goal.clone(), prover.meter);
    let mut posed = Posed::new(prover, &goal, &[gap(goal.claim())?], meter)?;
    let known = prover.search.estimate.take().filter(|known| known.active.iter().all(|row| *row < posed.sources.len()));
    if let Some(proof) = known.and_then(|known| posed.certify(prover, draft.clone(), &known, false)) {
        return Some(proof);
    }
    let (objective, scale) = (Row::default().plus(-1.0, &posed.gaps[0]), posed.trace());
    posed.estimate([&objective, &scale], 1e-4, meter, |estimate, is_settled| {
        let Optimum { bound, error, .. } = estimate.optimum;
        let is_tight = bound.abs() < 1e-9 + 10.0 * error && error < 1e-7;
        let proof = (bound < 0.0 && error.is_finite() || is_tight)
            .then(|| posed.certify(prover, draft.clone(), estimate, is_tight));
        proof.flatten().map(Some).or((is_settled && !is_tight).then_some(None))
    })?
}

/// A part of a statement's claim at some values of its numbers, with what `prepare` adds.
fn draft_of(prover: &mut Prover, claim: &kernel::Claim, setting: &[(Term, Term)], part: &Term) -> Option<Draft> {
    let hypotheses = claim.hypotheses.iter().map(|known| known.replace(setting)).collect();
    let mut draft = Draft::new(&Goal::new(hypotheses, part));
    prepare(prover, &mut draft).map(|()| draft)
}
