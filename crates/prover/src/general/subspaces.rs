//! Closed subspaces: what lies in one, and the subspaces of a witness, which are the ranges of projections.

use kernel::formula::expansion::product;
use kernel::formula::{Space, Term};
use kernel::{Goal, Rule};

use super::draft::Draft;
use super::functions::{assumed, members};
use super::{Prover, distinct};

pub fn is_subspace(hypotheses: &[Term], set: &Term) -> bool {
    Term::property("subspace", &[set]).is_some_and(|property| hypotheses.contains(&property))
}

/// The span of the first few axes.
pub fn of_axes(space: Space, count: usize) -> Term {
    let axis = |index: usize| Term::basis(space, &Term::number(index + 1));
    let x = Term::fresh_of(axis(0).sort());
    let zero = (axis(0) * axis(0).transposed()).zero_like();
    ((0..count).fold(zero, |sum, index| sum + axis(index) * axis(index).transposed()) * &x).same(&x).of(&x)
}

/// The projection whose range a set is written as.
pub fn projection(set: &Term) -> Option<Term> {
    let x = Term::fresh_of(set.sort().signature()?.0.first()?);
    let condition = set.at(&x);
    let [image, same] = condition.as_equation()? else { return None };
    (*same == x && image.args().get(1) == Some(&x)).then(|| image.args()[0].clone())
}

/// Adds that a combination of known members lies in the subspace, in some form.
pub fn combine(prover: &mut Prover, draft: &mut Draft, set: &Term, x: &Term) -> Option<()> {
    let (known, mut view) = (members(&draft.goal, set), prover.view(&draft.goal)?);
    let (mut rest, mut sum) = (x.clone(), known.first()?.clone());
    prover.fact(draft, "subspace_step", &[set, &sum, &sum, &Term::number(-1)])?;
    sum = &sum + Term::number(-1) * &sum;
    for _ in 0..known.len() {
        let form = view.form(&rest)?;
        let step = known.iter().find_map(|member| {
            let (word, size) = view.form(member)?.pop_last().filter(|(word, _)| product(word).is_some())?;
            Some((member, view.simplified(&(form.get(&word)?.to_term() / size.to_term()))?))
        });
        let Some((member, share)) = step else { break };
        prover.fact(draft, "subspace_step", &[set, &sum, member, &share])?;
        (rest, sum) = (rest - &share * member, sum + &share * member);
    }
    Some(())
}

/// A condition on a subspace that is not linear says more at the differences of its members.
pub fn add_differences(prover: &mut Prover, draft: &mut Draft, set: &Term, goal: &Goal) {
    const MAX_MEMBERS: usize = 4;
    let own = distinct(members(goal, set).into_iter().filter(|x| x.name().is_some() || x.args().first() == Some(set)));
    for (at, u) in
        own.iter().enumerate().take(MAX_MEMBERS).filter(|_| assumed(goal, "subspace").any(|args| args[0] == *set))
    {
        for v in &own[..at] {
            let values = vec![set.clone(), u.clone(), v.clone(), Term::number(-1)];
            prover.offer(draft, Rule::Fact { name: "subspace_step".into(), values });
        }
    }
}
