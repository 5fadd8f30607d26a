//! What holds for all large values, by the kernel's expansions at infinity.

use kernel::analysis::asymptotic::{Limit, limit};
use kernel::formula::{Fold, Op, Symbol, Term};
use kernel::number::{Signs, Unary};
use kernel::{Goal, Proof, Rule};

use super::{absurd, evident, majorants, seems_true};
use crate::general::draft::{Draft, fact};
use crate::general::{Prover, distinct, is_fold, parts, quantifiers};
use crate::strategies::partial_sums;

const LENGTHS: [u32; 3] = [3, 6, 10];

/// The limit of a formula as `x` grows, if it is finite, and how many terms show it.
pub fn value(prover: &Prover, goal: &Goal, formula: &Term, x: &Term) -> Option<(Term, u32)> {
    let t = Term::fresh(false);
    let found = LENGTHS.into_iter().find_map(|terms| {
        let own = goal.algebra(prover.meter, |algebra| limit(&formula.substitute(x, &t), &t, terms as usize, algebra));
        Some((own.ok()?, terms))
    });
    if let (Limit::Finite(value), terms) = found? { Some((value, terms)) } else { None }
}

/// Where a formula may begin to have values: at a small number, or beyond all the parameters and their inverses.
pub fn starts(formula: &Term, x: &Term) -> Vec<Term> {
    let parameters = Vec::from_iter(formula.variables().into_iter().filter(|own| own != x && own.is_number()));
    let sizes = Term::sum(parameters.iter().map(Term::abs));
    let inverses =
        Term::sum(parameters.iter().map(|own| own.has_sign(Signs::ZERO).choose(own, &(Term::one() / own.abs()))));
    distinct([Term::number(2), Term::number(100), &sizes + 100, (sizes + inverses + 100).powi(2)])
}

/// Adds the value of a limit. Returns the number from which its formula is defined.
pub fn evaluate(prover: &mut Prover, draft: &mut Draft, term: &Term) -> Option<Term> {
    let x = Term::fresh(false);
    let formula = term.args()[1].at(&x);
    let (_, terms) = value(prover, &draft.goal, &formula, &x)?;
    starts(&formula, &x).into_iter().find(|start| {
        let rule = Rule::Limit { term: term.clone(), start: start.clone(), terms };
        seems_true(prover, &draft.goal.assuming(&[x.at_least(start)], draft.goal.claim()), &formula.defined())
            && prover.within(2, |prover| prover.apply(draft, rule)).is_some()
    })
}

/// Each sum whose length grows with `x`, and its closed form.
pub fn closed_forms(prover: &Prover, goal: &Goal, condition: &Term, x: &Term) -> Vec<(Term, Term)> {
    let closed = |sum: Term| {
        let (k, body) = sum.opened()?;
        let partial =
            partial_sums(&goal.assuming(&[k.at_least(&sum.args()[0])], goal.claim()), &body, &k, prover.meter)?;
        let value = partial.substitute(&k, &sum.args()[1]) - partial.substitute(&k, &(&sum.args()[0] - 1));
        Some((sum, value))
    };
    let sums = parts([condition], |term| is_fold(Fold::Sum)(term) && term.args()[1].contains(x) && !term.is_general());
    sums.into_iter().filter_map(closed).collect()
}

/// A condition in formulas that implies the given one for large `x`: with sums in closed form, and with a majorant in
/// place of a size that is unknown.
pub fn plain(prover: &Prover, goal: &Goal, condition: &Term, x: &Term) -> Option<Term> {
    let closed = condition.replace(&closed_forms(prover, goal, condition, x));
    if !majorants::is_unknown(&closed, x) {
        return Some(closed);
    }
    let (size, _, bound) = closed
        .as_comparison()
        .filter(|(_, signs, bound)| *signs == Signs::NON_POSITIVE && !majorants::is_unknown(bound, x))?;
    Some(majorants::of(prover, goal, size, x)?.abs().at_most(bound))
}

/// `[f, c, g]`, for the condition `abs(f) <= c*abs(g)`.
pub fn as_order(condition: &Term) -> Option<[Term; 3]> {
    let inside = |size: &Term| match (size.op(), size.args()) {
        (Op::Unary(Unary::Abs), [inner]) => Some(inner.clone()),
        _ => size.as_number().map(|_| size.clone()),
    };
    let (left, _, right) = condition.as_comparison().filter(|(_, signs, _)| *signs == Signs::NON_POSITIVE)?;
    match (right.op(), right.args()) {
        (Op::Mul, [c, size]) if let Some(g) = inside(size) => Some([inside(left)?, c.clone(), g]),
        _ => Some([inside(left)?, right.clone(), Term::one()]),
    }
}

/// Adds that the condition holds eventually, because it does wherever the formula is within `radius` of its limit.
fn near_limit(
    prover: &mut Prover,
    draft: &mut Draft,
    [range, x, condition]: [&Term; 3],
    [formula, radius]: [&Term; 2],
    how: impl Fn(&mut Prover, Draft, &Term) -> Option<Proof>,
) -> Option<()> {
    let (function, set) = (formula.of(x), condition.holds().of(x));
    let term = Term::symbol(Symbol::Limit, &[range, &function]);
    let start = evaluate(prover, draft, &term)?;
    let rule = fact("limit_near", &[range, &set, &function, &start, radius])?.0;
    prover.apply_with(draft, rule, |prover, goal| each_point(prover, goal, &how))
}

/// Proves the hypotheses of a fact. For one that is an `all` of a disjunction, `how` shows the last part at a point.
pub fn each_point(
    prover: &mut Prover,
    goal: &Goal,
    how: &dyn Fn(&mut Prover, Draft, &Term) -> Option<Proof>,
) -> Option<Proof> {
    quantifiers::conjunction(prover, goal, &mut |prover, part| {
        let all = super::without_holds(part.claim());
        let body = all.fresh_instance().and_then(|point| all.instance_at(&point));
        if !body.is_some_and(|(_, body)| *body.op() == Op::Or) || all.arguments_of(Symbol::All).is_none() {
            return prover.prove_aside(part);
        }
        let mut inner = Draft::new(part);
        if all != part.claim() {
            prover.apply(&mut inner, Rule::Unfold)?;
        }
        let point = quantifiers::open(prover, &mut inner)?;
        let last = inner.goal.claim().operands(&Op::Or).len() - 1;
        prover.apply(&mut inner, Rule::Disjunct(last))?;
        if *inner.goal.claim().op() == Op::Holds {
            prover.apply(&mut inner, Rule::Unfold)?;
        }
        how(prover, inner, &point)
    })
}

/// Adds that a condition on `x` holds eventually, if the expansions show that.
pub fn add(prover: &mut Prover, draft: &mut Draft, range: &Term, x: &Term, condition: &Term) -> Option<()> {
    // A quotient needs no sign of its leading coefficient.
    if let Some([f, c, g]) = as_order(condition).filter(|[_, c, _]| !c.contains(x))
        && let Some((ratio, _)) = value(prover, &draft.goal, &(&f / &g), x)
    {
        let (term, mut own) = (Term::symbol(Symbol::Limit, &[range, &(&f / &g).of(x)]), draft.clone());
        let by_ratio = |prover: &mut Prover, mut inner: Draft, point: &Term| {
            let [f, g] = [&f, &g].map(|side| side.substitute(x, point));
            prover.fact(&mut inner, "ratio_bound", &[&f, &g, &term, &c])?;
            prover.apply(&mut inner, Rule::Evident).map(|()| inner.proof)
        };
        if seems_true(prover, &draft.goal, &c.compare(Signs::POSITIVE, &ratio.abs()))
            && near_limit(prover, &mut own, [range, x, condition], [&(&f / &g), &(&c - term.abs())], by_ratio).is_some()
        {
            *draft = own;
            return Some(());
        }
    }
    let indicator = condition.choose(&Term::one(), &Term::zero());
    value(prover, &draft.goal, &indicator, x).filter(|(value, _)| value.is_one())?;
    near_limit(prover, draft, [range, x, condition], [&indicator, &Term::ratio(1, 2)], |prover, mut inner, point| {
        let own = condition.substitute(x, point);
        prover.apply_with(&mut inner, Rule::Cases(own), |prover, goal| {
            evident(prover, goal).or_else(|| prover.prove_aside(goal))
        })?;
        absurd(prover, inner)
    })
}
