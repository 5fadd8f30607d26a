//! `find`, for a constant that multiplies one part of the claim.

use kernel::formula::{Meter, Term};
use kernel::library::FACTS;
use kernel::number::Rational;
use kernel::{Argument, Conclusion, Goal, Rule};
use semidefinite::estimation::Row;

use super::posing::Posed;
use super::witness::{is_extensible, settings, with_setting};
use super::{draft_of, gap, lengths};
use crate::general::Prover;
use crate::general::draft::Draft;
use crate::schedule::Decision;
use crate::search::Effort;

/// The kernel replays each lemma of its library once, which takes as long as a small program does. So the two overlap.
fn replay_ahead<'r>(rules: impl Iterator<Item = &'r Rule>) {
    let mut names =
        Vec::from_iter(rules.filter_map(|rule| if let Rule::Fact { name, .. } = rule { Some(&**name) } else { None }));
    // The witness will need this one.
    names.extend(names.contains(&"prox_subgradient").then_some("prox_unique"));
    let facts = Vec::from_iter(names.iter().filter_map(|name| FACTS.iter().find(|fact| fact.name == *name)));
    // If there is no thread, the kernel does it all.
    _ = std::thread::Builder::new().spawn(move || facts.into_iter().for_each(|fact| _ = fact.rests_on()));
}

pub fn bracket(decision: &mut Decision, tolerance: f64, effort: Effort, meter: &Meter) -> Option<Argument> {
    let problem = decision.search.problem;
    let (claim, sought) = (problem.claim(), problem.sought()?);
    let is_apart = claim.hypotheses.iter().all(|known| !known.is_general() || !known.contains(&sought.variable));
    (is_apart && is_extensible(&Goal::new(claim.hypotheses.clone(), &claim.conclusion))).then_some(())?;
    let mut setting = settings(claim, 1).pop()?;
    setting.retain(|(x, _)| *x != sought.variable);
    let conclusion = claim.conclusion.replace(&setting).unrolled();
    // The gap is `rest + y*scale`, where a larger `y` is safer. It is the constant, or its square, or minus that.
    let (is_squared, direction) = (lengths(&conclusion).is_some(), if sought.minimise { 1.0 } else { -1.0 });
    let whole = gap(&conclusion)?;
    let gaps = [0, 1].map(|value| whole.substitute(&sought.variable, &Term::from(value)));
    let prover = &mut Prover { search: &mut decision.search, effort, meter };
    let Draft { goal, proof, .. } = draft_of(prover, claim, &setting, &conclusion)?;
    let posed = Posed::new(prover, &goal, &gaps, meter)?;
    replay_ahead(posed.families.iter().flat_map(|family| &family.candidate.rules).chain(&proof));
    let objective = Row::default().plus(-1.0, &posed.gaps[0]);
    let scale = Row::default().plus(direction, &posed.gaps[1].plus(1.0, &objective)).merged();
    let level = |constant: f64| direction * if is_squared { constant * constant } else { constant };
    posed.estimate([&objective, &scale], tolerance / 200.0, meter, |estimate, is_settled| {
        let bound = direction * estimate.optimum.bound;
        let best = Some(if is_squared { bound.sqrt() } else { bound }).filter(|best| best.is_normal())?;
        (is_settled && estimate.optimum.error.is_finite()).then_some(())?;
        // The ends are the shortest decimals that leave the proof and the witness a share of the width each.
        let width = best.abs() * tolerance;
        let grid = Rational::from(10).pow((width / 5.0).log10().floor() as isize);
        let end = |side: f64| {
            Some(Rational::from((Rational::try_from(best + side * 0.38 * width).ok()? / &grid).round()) * &grid)
        };
        let (proved, refuted) = (end(direction)?, end(-direction)?);
        let wanted = objective.plus(-level(refuted.to_f64_fast()), &scale);
        let point = posed.witness(claim, &estimate.optimum, [&wanted, &scale], &[1e-13], meter)?;

        let (proved, refuted, witness) = (Term::number(proved), Term::number(refuted), with_setting(point, &setting));
        decision.search.estimate = Some(estimate.clone());
        let argument = decision.argue(Conclusion::Bracket { proved, refuted, witness }, effort, meter);
        decision.search.estimate = None;
        Some(argument)
    })?
}
