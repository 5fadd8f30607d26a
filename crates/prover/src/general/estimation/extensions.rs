//! Checks a statement at a witness whose functions are tables. Each table is extended, and the claim is then computed.

use kernel::formula::functions::extension_variables;
use kernel::formula::{General, Op, Symbol, Term};
use kernel::library::EXTENSIONS;
use kernel::{Goal, Proof, Rule};

use crate::general::draft::Draft;
use crate::general::functions::is_formula;
use crate::general::{Prover, is, parts};

fn is_extension(term: &Term) -> bool {
    matches!(term.op(), Op::General(General::Extension(_)))
}

/// Whether the claim reads a table of which nothing is known yet.
pub fn has_extension(goal: &Goal) -> bool {
    !goal.hypotheses().iter().any(Term::is_general) && !parts([goal.claim()], is_extension).is_empty()
}

/// The rows of a table.
fn data(function: &Term) -> Option<std::slice::Chunks<'_, Term>> {
    let Op::General(General::Extension(name)) = function.op() else { return None };
    let (parameters, _, [datum, _]) = extension_variables(EXTENSIONS.iter().find(|own| own.name == *name)?)?;
    Some(function.args()[parameters.len()..].chunks(datum.len()))
}

/// The equations whose left sides are written in a term, which mostly are enough to compute it, and then all of them.
fn equations(goal: &Goal, term: &Term) -> [Vec<usize>; 2] {
    let left = |at: &usize| goal.hypotheses()[*at].as_equation().map(|sides| &sides[0]);
    let (all, written) =
        (Vec::from_iter((0..goal.hypotheses().len()).filter(|at| left(at).is_some())), term.subterms());
    [all.iter().copied().filter(|at| left(at).is_some_and(|left| written.contains(&left))).collect(), all]
}

fn computed(prover: &mut Prover, goal: &Goal) -> Option<Proof> {
    if prover.step(goal, &Rule::Evident).is_some() {
        return Some(vec![Rule::Evident]);
    }
    equations(goal, goal.claim()).into_iter().find_map(|equations| {
        let mut draft = Draft::new(goal);
        prover.apply(&mut draft, Rule::Expand { equations, coordinates: false })?;
        prover.apply(&mut draft, Rule::Evident).map(|()| draft.proof)
    })
}

fn fact(prover: &mut Prover, draft: &mut Draft, name: &str, values: &[&Term]) -> Option<()> {
    prover.apply_with(draft, crate::general::draft::fact(name, values)?.0, computed)
}

/// The first row of a function's table at which a formula is 0.
fn row<'f>(prover: &Prover, goal: &Goal, f: &'f Term, formula: impl Fn(&[Term]) -> Term) -> Option<&'f [Term]> {
    equations(goal, &formula(data(f)?.next()?)).iter().find_map(|equations| {
        let mut expansion = kernel::rules::expansion(goal, equations, false, prover.meter).ok()?;
        data(f)?.find(|row| expansion.form(&formula(row)).is_ok_and(|form| form.is_empty()))
    })
}

/// Adds that the slope in a row of a table is a subgradient, and returns that row.
fn supported<'f>(
    prover: &mut Prover,
    draft: &mut Draft,
    f: &'f Term,
    formula: impl Fn(&[Term]) -> Term,
) -> Option<&'f [Term]> {
    let row = row(prover, &draft.goal, f, formula)?;
    if !draft.knows(&Term::property("subgradient", &[&row[1], f, &row[0]])?) {
        fact(prover, draft, "gradient_subgradient", &[f, &f.args()[0], &row[1], &row[0]])?;
    }
    Some(row)
}

/// Adds a property whose points are, once they are computed, those of one that is known.
fn restated(prover: &mut Prover, draft: &mut Draft, wanted: &Term, known: &[&Term]) -> Option<()> {
    if draft.knows(wanted) {
        return Some(());
    }
    prover.apply_with(draft, Rule::Have(wanted.clone()), |prover, goal| {
        let mut inner = Draft::new(goal);
        prover.apply_with(&mut inner, Rule::Unfold, computed).filter(|_| *goal.claim().op() == Op::Holds);
        let mut changes = Vec::from_iter(wanted.args().iter().zip(known).filter(|(term, with)| term != *with));
        changes.sort_by_key(|(term, _)| std::cmp::Reverse(term.depth()));
        for (term, with) in changes {
            prover.apply_with(&mut inner, Rule::Replace { term: term.clone(), with: (*with).clone() }, computed)?;
        }
        prover.apply(&mut inner, Rule::Evident).map(|()| inner.proof)
    })
}

/// A sum of two functions is least where their slopes cancel.
fn composite_minimum(prover: &mut Prover, draft: &mut Draft, x: &Term, sum: &Term) -> Option<()> {
    let terms = sum.at(x).operands(&Op::Add);
    let [f, h] = &Vec::from_iter(terms.iter().filter_map(|term| term.args().first()))[..] else { return None };
    let (own, other) =
        (supported(prover, draft, f, |row| &row[0] - x)?, supported(prover, draft, h, |row| &row[0] - x)?);
    fact(prover, draft, "opposite_subgradients", &[f, h, &own[1], &other[1], &own[0]])?;
    let least = Term::property("minimizes", &[&own[0], sum])?;
    prover.have_by(draft, &least, |prover, goal| {
        let mut inner = Draft::new(goal);
        prover.apply(&mut inner, Rule::Unfold)?;
        prover.apply(&mut inner, Rule::Evident).map(|()| inner.proof)
    })?;
    restated(prover, draft, &Term::property("minimizes", &[x, sum])?, &[&own[0], sum])
}

pub fn prove_at_witness(prover: &mut Prover, goal: &Goal) -> Option<Proof> {
    let (mut draft, terms) = (Draft::new(goal), parts([goal.claim()], |_| true));
    for function in terms.iter().filter(|term| is_extension(term)) {
        prover.apply(&mut draft, Rule::Extend(function.clone()))?;
    }
    for term in terms.iter().filter(|term| term.args().iter().any(|arg| is_extension(arg) || is_formula(arg))) {
        match (term.as_property(), term.args()) {
            (Some(("minimizes", _)), [x, sum]) if is_formula(sum) => composite_minimum(prover, &mut draft, x, sum)?,
            _ if !term.args().iter().any(is_extension) => {}
            (Some(("minimizes_on", _)), [x, f, set]) => {
                let own = supported(prover, &mut draft, f, |row| &row[0] - x)?;
                let step = row(prover, &draft.goal, set, |row| &row[1] - x)?;
                fact(prover, &mut draft, "projected_minimum", &[f, set, &own[1], &own[0], &step[0]])?;
                restated(prover, &mut draft, term, &[&own[0], f, set])?;
            }
            (Some(("minimizes", _)), [x, f]) => {
                let row = supported(prover, &mut draft, f, |row| &row[0] - x)?;
                fact(prover, &mut draft, "subgradient_minimum", &[f, &row[1], &row[0]])?;
                restated(prover, &mut draft, term, &[&row[0], f])?;
            }
            (Some(("subgradient", _)), [_, f, x]) => {
                let row = supported(prover, &mut draft, f, |row| &row[0] - x)?;
                restated(prover, &mut draft, term, &[&row[1], f, &row[0]])?;
            }
            (Some(("strongly_convex", _)), [f, nu]) if !draft.knows(term) => {
                fact(prover, &mut draft, "weaker_convexity", &[f, &f.args()[0], nu])?
            }
            (None, [f, t, x]) if is(Symbol::Prox)(term) => {
                let row = supported(prover, &mut draft, f, |row| &row[0] + t * &row[1] - x)?;
                fact(prover, &mut draft, "prox_unique", &[f, t, x, &row[1], &row[0]])?;
            }
            _ => {}
        }
    }
    let [_, equations] = equations(&draft.goal, goal.claim());
    prover.apply(&mut draft, Rule::Expand { equations, coordinates: false })?;
    if prover.apply(&mut draft, Rule::Evident).is_some() { Some(draft.proof) } else { prover.go_on(draft) }
}
