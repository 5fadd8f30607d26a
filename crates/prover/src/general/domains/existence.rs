//! That a function exists: one that the goal has, or the weak solution of a Dirichlet problem.

use kernel::formula::{Symbol, Term};
use kernel::rules::is_open;
use kernel::{Goal, Proof, Rule};

use super::integrals::{Integrals, Linear};
use super::{evident, is_weak};
use crate::general::draft::{Draft, fact};
use crate::general::{Prover, dimension, is, norms, parts};

/// The variables of a condition on a class, and what it says of them.
pub fn opened(all: &Term) -> Option<(Vec<Term>, Term)> {
    let variable = all.fresh_instance().filter(|_| is_weak(all))?;
    let (range, body) = all.instance_at(&variable)?;
    if parts([&range], is(Symbol::Lebesgue)).is_empty() {
        return opened(&body).map(|(jet, body)| ([vec![variable], jet].concat(), body));
    }
    Some((vec![variable], body))
}

/// Proves the claim by a function and its derivatives.
fn at(prover: &mut Prover, mut draft: Draft, jet: &[Term]) -> Option<Proof> {
    let all = draft.goal.claim().not();
    let last = jet.iter().try_fold(all.clone(), |all, f| Some(all.instance_at(f)?.1))?;
    prover.have_in_earnest(&mut draft, &last.not())?;
    prover.apply_with(&mut draft, Rule::Cases(all.clone()), |prover, case| {
        if *case.claim() != all.not() || !is_open(case) {
            return prover.prove_aside(case);
        }
        let mut inner = Draft::new(case);
        jet.iter()
            .try_fold(all.clone(), |all, f| prover.instantiate(&mut inner, &all, f).and(Some(all.instance_at(f)?.1)))?;
        evident(prover, inner)
    })?;
    evident(prover, draft)
}

/// Names the function that a hypothesis says exists, and its derivatives.
pub fn choose(prover: &mut Prover, draft: &mut Draft, exists: &Term) -> Option<Vec<Term>> {
    let (mut known, mut jet) = (exists.clone(), Vec::new());
    for like in opened(&exists.not())?.0 {
        let variable = prover.variable_like(&like);
        let condition = draft.position(&known)?;
        prover.apply(draft, Rule::Choose { condition, variable: variable.clone() })?;
        known = known.not().instance_at(&variable)?.1.not();
        jet.push(variable);
    }
    Some(jet)
}

/// Adds that the equation in the claim has a solution, if its residual is `a*grad(u)·grad(v) + (c*u - f)*v`.
fn by_lax_milgram(prover: &mut Prover, draft: &mut Draft) -> Option<Term> {
    let (unknown, body) = opened(&draft.goal.claim().not())?;
    let (test, equation) = opened(&body.not())?;
    let sides = equation.as_equation()?;
    let mut own = Draft::new(&draft.goal.claiming(&sides[0].equals(&sides[1])));
    let (integrals, mut view) = (Integrals::new(prover, &mut own)?, prover.view(&draft.goal)?);
    let (outcome, set) = (&integrals.outcome, integrals.set.as_ref()?);
    let residual = integrals.whole(&Linear::of(&mut view, &equation)?.0);
    let ([u, g], [v, h]) = (&unknown[..], &test[..]) else { return None };
    let (product, name) = (view.term(&g.at(outcome).dot(&h.at(outcome)))?, Term::fresh(false));
    let expanded = view.term(&residual)?;
    let pairs = if is(Symbol::Dot)(&product) {
        vec![(product, name.clone())]
    } else {
        vec![(g.at(outcome), name.clone()), (h.at(outcome), Term::one())]
    };
    let mut with = |values: [i64; 3]| {
        let given = [name.clone(), u.at(outcome), v.at(outcome)].into_iter().zip(values.map(Term::from));
        view.simplified(&expanded.replace(&pairs).replace(&Vec::from_iter(given)))
    };
    let (a, f, whole) = (with([1, 0, 0])?, -with([0, 0, 1])?, with([0, 1, 1])?);
    let c = view.simplified(&(whole + &f))?;
    let atom = parts([&a], |part| is(Symbol::Apply)(part) && part.contains(outcome)).pop();
    let least = match atom {
        Some(atom) => {
            integrals.sure.iter().flat_map(|event| event.operands(&kernel::formula::Op::And)).find_map(|known| {
                let (left, signs, right) = known.as_comparison()?;
                let bound = norms::upper_bound(&mut view, &left.compare(signs.flipped(), right), &atom)?;
                let is_lower = norms::upper_bound(&mut view, &known, &atom).is_none();
                Some(a.substitute(&atom, &bound)).filter(|least| is_lower && !least.contains(outcome))
            })?
        }
        None => a.clone(),
    };
    let size = dimension(&draft.goal, g.at(outcome).sort().column()?);
    let (rule, exists) = fact("weak_solution", &[&size, set, &a.of(outcome), &c.of(outcome), &f.of(outcome), &least])?;
    prover.apply(draft, rule).map(|()| exists)
}

pub fn prove(prover: &mut Prover, goal: &Goal) -> Option<Proof> {
    let (mut draft, (wanted, _)) = (Draft::new(goal), opened(&goal.claim().not())?);
    let solution = by_lax_milgram(prover, &mut draft).and_then(|exists| choose(prover, &mut draft, &exists));
    let members = Integrals::new(prover, &mut draft.clone())?.members;
    let own = members.all.iter().filter_map(|member| member.jet.get(..wanted.len()).map(<[Term]>::to_vec));
    let zero = Vec::from_iter(wanted.iter().map(|f| f.at(&Term::zero()).zero_like().of(&Term::fresh(false))));
    let jets = Vec::from_iter(solution.into_iter().chain(own).chain([zero]));
    jets.iter().find_map(|jet| prover.within(2, |prover| at(prover, draft.clone(), jet)))
}
