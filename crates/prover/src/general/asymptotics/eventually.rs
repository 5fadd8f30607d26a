//! Conditions that hold for all large enough numbers.

use kernel::formula::{Op, Term};
use kernel::number::{Binary, Unary};
use kernel::rules::is_open;
use kernel::{Goal, Proof, Rule};

use super::{absurd, as_eventual, evident, existence, expansions, majorants, seems_true, without_holds};
use crate::general::draft::Draft;
use crate::general::{Context, Prover, quantifiers};
use crate::patterns::has_loops;

/// What a threshold that is a formula may take, before the expansions are tried.
const BRIEF: u64 = 1_500_000;

pub fn variable(range: &Term) -> Term {
    Term::fresh(*range == Term::numbers(true))
}

/// A name for the threshold of a hypothesis that holds eventually, and what holds from there on.
pub struct Threshold {
    start: Term,
    all: Term,
}

impl Threshold {
    pub fn of(prover: &mut Prover, draft: &mut Draft, known: &Term) -> Option<Threshold> {
        let (exists, start) = (without_holds(&known.meaning()?).unrolled(), prover.search.new_variable(false));
        prover.apply(draft, Rule::Definition(draft.position(&known.unrolled())?))?;
        prover.search.chosen.push((exists.clone(), start.clone()));
        prover.apply(draft, Rule::Choose { condition: draft.position(&exists)?, variable: start.clone() })?;
        Some(Threshold { all: exists.not().instance_at(&start)?.1.not(), start })
    }

    /// Adds the condition at a point beyond it.
    pub fn at(&self, prover: &mut Prover, draft: &mut Draft, point: &Term) -> Option<()> {
        prover.have(draft, &point.at_least(&self.start))?;
        prover.instantiate(draft, &self.all, point)?;
        let choice = self.all.instance_at(point)?.1.unrolled();
        if !is_open(&draft.goal) || *choice.op() != Op::Or {
            return Some(());
        }
        prover.apply_with(draft, Rule::Either(draft.position(&choice)?), evident)
    }
}

pub fn furthest(start: Term, thresholds: &[Threshold]) -> Term {
    thresholds.iter().fold(start, |so_far, own| so_far.binary(Binary::Max, &own.start))
}

/// The thresholds of the hypotheses on a range. What holds of numbers alone needs none, since it can be shown again.
pub fn assumed(prover: &mut Prover, draft: &mut Draft, range: &Term) -> Option<Vec<Threshold>> {
    let x = variable(range);
    let is_useful = |known: &&Term| {
        as_eventual(known)
            .is_some_and(|own| (own[0] == *range || own[0] == Term::numbers(false)) && own[1].at(&x).is_general())
    };
    let known = Vec::from_iter(draft.goal.hypotheses().iter().filter(is_useful).cloned());
    known.iter().map(|known| Threshold::of(prover, draft, known)).collect()
}

/// Names an integer beyond the thresholds, and adds what each says there.
pub fn beyond(prover: &mut Prover, draft: &mut Draft, thresholds: &[Threshold]) -> Option<Term> {
    let term = furthest(Term::one(), thresholds).unary(Unary::Ceil);
    for start in thresholds.iter().map(|own| &own.start).chain([&Term::one()]) {
        prover.have(draft, &term.at_least(start))?;
    }
    let point = prover.search.new_variable(true);
    prover.apply(draft, Rule::Name { variable: point.clone(), term })?;
    prover.forget(draft, vec![draft.goal.hypotheses().len() - 1])?;
    thresholds.iter().try_for_each(|own| own.at(prover, draft, &point))?;
    Some(point)
}

/// Puts the closed forms of some sums in their place in the claim.
pub fn in_closed_form(prover: &mut Prover, draft: &mut Draft, sums: impl Iterator<Item = (Term, Term)>) -> Option<()> {
    for (term, with) in sums {
        prover.apply_with(draft, Rule::Replace { term, with }, Prover::prove)?;
    }
    Some(())
}

/// Adds the bound on an unknown size that the hypotheses at the point give.
fn by_majorant(prover: &mut Prover, draft: &mut Draft, point: &Term) -> Option<()> {
    let (size, ..) =
        without_holds(draft.goal.claim()).as_comparison().filter(|(size, ..)| majorants::is_unknown(size, point))?;
    let size = size.clone();
    prover.within(2, |prover| majorants::add(prover, draft, &size, point))
}

/// A bound on the size of a sum is two bounds, each with its own comparison.
fn by_sides(prover: &mut Prover, draft: &mut Draft) -> Option<()> {
    let claim = without_holds(draft.goal.claim()).clone();
    let [f, ..] = expansions::as_order(&claim).filter(|[f, ..]| has_loops([f]) && !f.is_general())?;
    let sides = [f.clone(), -&f].map(|side| side.at_most(&claim.args()[1]));
    sides.iter().try_for_each(|side| prover.within(2, |prover| prover.have_in_earnest(draft, side)))
}

/// Proves the claim from the thresholds on, and from `start`. `sums` are closed forms in the variable `x`.
fn from(
    prover: &mut Prover,
    mut draft: Draft,
    (thresholds, start): (&[Threshold], &Term),
    (x, sums): (&Term, &[(Term, Term)]),
) -> Option<Proof> {
    let start = furthest(start.clone(), thresholds);
    prover.apply(&mut draft, Rule::Unfold)?;
    if *draft.goal.claim().op() == Op::Holds {
        prover.apply(&mut draft, Rule::Unfold)?;
    }
    existence::at(prover, draft, &start, &mut |prover, goal| {
        let mut inner = Draft::new(goal);
        let point = quantifiers::open(prover, &mut inner)?;
        if *inner.goal.claim().op() == Op::Or {
            prover.apply(&mut inner, Rule::Disjunct(1))?;
        }
        thresholds.iter().try_for_each(|own| own.at(prover, &mut inner, &point))?;
        let idle = thresholds.iter().filter_map(|own| inner.position(&own.all)).collect();
        prover.forget(&mut inner, idle)?;
        if !sums.is_empty() && *inner.goal.claim().op() == Op::Holds {
            prover.apply_with(&mut inner, Rule::Unfold, Prover::prove)?;
        }
        let own = sums.iter().map(|(sum, value)| (sum.substitute(x, &point), value.substitute(x, &point)));
        in_closed_form(prover, &mut inner, own)?;
        if !inner.goal.claim().is_general()
            && inner.goal.hypotheses().iter().all(|known| !known.is_general() || as_eventual(known).is_some())
        {
            prover.apply(&mut inner, Rule::Abstract)?;
        }
        by_sides(prover, &mut inner);
        by_majorant(prover, &mut inner, &point);
        prover.go_on(inner)
    })
}

pub fn prove(prover: &mut Prover, goal: &Goal) -> Option<Proof> {
    let [range, set] = as_eventual(goal.claim())? else { return None };
    let (x, mut draft, context) = (variable(range), Draft::new(goal), prover.search.context);
    (!context.speculative).then_some(())?;
    let condition = without_holds(&set.at(&x)).clone();
    let mut thresholds = assumed(prover, &mut draft, range)?;
    let starts =
        [1, 2, 3, 10, 100, 10_000, 100_000_000].map(Term::from).into_iter().chain(expansions::starts(&condition, &x));
    let mut likely =
        starts.filter(|start| seems_true(prover, &goal.assuming(&[x.at_least(start)], goal.claim()), &condition));
    let starts = match likely.next() {
        Some(first) => crate::general::distinct([first.clone(), if first.is_one() { 2.into() } else { first * 10 }]),
        None => Vec::new(),
    };
    prover.in_context(Context { aside: false, ..context }, |prover| {
        let explicit = |prover: &mut Prover, draft: &Draft, thresholds: &[Threshold], start: &Term| {
            from(prover, draft.clone(), (thresholds, start), (&x, &[]))
        };
        let brief = starts.first().filter(|start| start.as_number().is_some() && !condition.is_general());
        if let Some(proof) =
            brief.and_then(|start| prover.on_steps(BRIEF, |prover| explicit(prover, &draft, &thresholds, start)))
        {
            return Some(proof);
        }
        let by_expansions = prover.within(2, |prover| {
            let (sums, mut draft) = (expansions::closed_forms(prover, goal, &condition, &x), draft.clone());
            let plain = expansions::plain(prover, goal, &condition, &x)?;
            expansions::add(prover, &mut draft, range, &x, &plain)?;
            if let Some(rest) = evident(prover, &draft.goal) {
                return Some(draft.then(rest));
            }
            thresholds.push(Threshold::of(prover, &mut draft, &Term::eventually(range, &plain.holds().of(&x)))?);
            let proof = from(prover, draft, (&thresholds, &100.into()), (&x, &sums));
            thresholds.pop();
            proof
        });
        by_expansions.or_else(|| {
            starts.iter().find_map(|start| {
                prover.on_steps(prover.meter.remaining() / 4 * 3, |prover| explicit(prover, &draft, &thresholds, start))
            })
        })
    })
}

/// A condition does not hold eventually if its opposite does.
pub fn disprove(prover: &mut Prover, goal: &Goal) -> Option<Proof> {
    let (claimed, mut draft) = (goal.claim().not(), Draft::new(goal));
    let [range, set] = as_eventual(&claimed)? else { return None };
    let x = variable(range);
    let opposite = Term::eventually(range, &without_holds(&set.at(&x)).not().holds().of(&x));
    prover.have_by(&mut draft, &opposite, prove)?;
    prover.apply_with(&mut draft, Rule::Cases(claimed.clone()), |prover, case| {
        if case.claim() != goal.claim() {
            return prover.prove_aside(case);
        }
        let mut inner = Draft::new(case);
        let thresholds = [Threshold::of(prover, &mut inner, &claimed)?, Threshold::of(prover, &mut inner, &opposite)?];
        beyond(prover, &mut inner, &thresholds)?;
        absurd(prover, inner)
    })?;
    prover.go_on(draft)
}
