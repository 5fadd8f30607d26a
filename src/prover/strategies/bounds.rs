//! Replaces `lgamma`, the polygammas, the normal tail and roundings by their elementary bounds.

use super::Task;
use crate::formula::{Meter, Op, Term, facts};
use crate::kernel::{Proof, Rule, Side};
use crate::number::{Signs, Unary};

/// The claim's functions that have known bounds, each with the side on which it needs one.
fn bounded_atoms(task: &Task, meter: &Meter) -> Option<(Term, Vec<(Term, Unary, Side)>)> {
    let gap = task.gap(meter)?;
    let (term, stand_in) = (gap.to_term(), Term::fresh(false));
    let mut found = Vec::new();
    for atom in gap.numerator.atoms().into_iter().filter(|atom| !atom.is_constant()) {
        let (Op::Unary(function), [x]) = (atom.op(), atom.args()) else { continue };
        if !facts::bounds(*function, x, 0).is_some_and(|bounds| task.seems_true(&bounds.condition, meter)) {
            continue;
        }
        let slope = term.substitute(&atom, &stand_in).derivative(&stand_in)?.substitute(&stand_in, &atom);
        found.push((
            atom.clone(),
            *function,
            if task.direction(&slope, meter)? > 0 { Side::Lower } else { Side::Upper },
        ));
    }
    (!found.is_empty()).then_some((term, found))
}

pub fn known(task: &mut Task, meter: &Meter) -> Option<Proof> {
    const MAX_TERMS: u32 = 5;
    let (gap, atoms) = bounded_atoms(task, meter)?;
    let signs = task.claim()?.signs;
    let mut tail: Option<Term> = None;
    for terms in 0..=MAX_TERMS {
        let bound = |(atom, function, side): &(Term, Unary, Side)| {
            facts::bounds(*function, &atom.args()[0], terms)
                .map(|bounds| (atom.clone(), if *side == Side::Lower { bounds.lower } else { bounds.upper }))
        };
        let pairs: Vec<(Term, Term)> = atoms.iter().map(bound).collect::<Option<_>>()?;
        let Some(elementary) = crate::prover::symbolic::simplified(task.goal, &gap.replace(&pairs), meter) else {
            continue;
        };
        // The bounds are strict, so the rest need not be.
        if task
            .seems_true(&elementary.has_sign(if signs == Signs::POSITIVE { Signs::NON_NEGATIVE } else { signs }), meter)
        {
            let rules = atoms.iter().map(|(atom, ..)| Rule::Bound { term: atom.clone(), terms }).collect();
            let (goal, effort) = (task.goal, task.effort);
            return task.search.chain(goal, rules, effort, meter, |search, goal| {
                search.only(goal, effort, meter, |task| super::hypotheses::substitute(task, meter))
            });
        }
        tail = tail.or_else(|| holds_beyond(task, &elementary, meter));
    }
    task.by(Rule::Cases(tail?), meter)
}

/// The series are sharp for large arguments. If the only variable has a point beyond which `elementary` seems positive,
/// this is the cut there.
fn holds_beyond(task: &Task, elementary: &Term, meter: &Meter) -> Option<Term> {
    let ([x], [axis]) = (task.survey.landscape.variables.as_slice(), task.survey.landscape.axes.as_slice()) else {
        return None;
    };
    let points: Vec<Vec<f64>> =
        (0..40).map(|k| vec![(axis.lo.max(0.0) + 1.5f64.powi(k)).ceil()]).filter(|point| point[0] < axis.hi).collect();
    let mut gauge = task.survey.landscape.gauge(std::slice::from_ref(elementary));
    let mut is_negative = |point: &[f64]| {
        gauge.first(point, 1, meter).is_ok_and(|reading| reading.is_some_and(|(_, signs)| signs == Signs::NEGATIVE))
    };
    let clear = points.iter().rev().take_while(|point| !is_negative(point)).count();
    let cut = points.get(points.len() - clear).filter(|_| clear > 3 && axis.hi == f64::MAX)?[0];
    (cut < 1e4).then(|| x.at_most(&Term::number(cut as i64)))
}
