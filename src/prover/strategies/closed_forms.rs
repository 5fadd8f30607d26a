//! Closed forms of linear recurrences, sums and integrals. They are guessed here, and proved by induction or by
//! differentiating.

use super::Task;
use super::induction::induct;
use crate::formula::algebra::Monomial;
use crate::formula::{Fold, Meter, Op, Term, small_integer};
use crate::kernel::{Goal, Proof, Rule};
use crate::number::{Rational, Signs, Unary};
use crate::prover::symbolic::{self, coefficients, grouped, simplified};

/// More corrections than this mean that the guess is not converging.
const MAX_CORRECTIONS: usize = 24;

/// Replaces a sum, an element or an integral in the claim by its closed form.
pub fn replace(task: &mut Task, meter: &Meter) -> Option<Proof> {
    let (goal, effort) = (task.goal, task.effort);
    let assumed = |term: &Term| {
        goal.hypotheses().iter().any(|hypothesis| hypothesis.as_comparison().is_some() && hypothesis.contains(term))
    };
    goal.claim().subterms().into_iter().filter(|term| !assumed(term)).find_map(|term| {
        if *term.op() == Op::Fold(Fold::Integral, body_of(term)?) {
            let variable = task.search.new_variable(false);
            let primitive = antiderivative(goal, &term.body_at(&variable)?, &variable, term, meter)?;
            let value =
                primitive.substitute(&variable, &term.args()[1]) - primitive.substitute(&variable, &term.args()[0]);
            let rules = vec![
                Rule::Primitive { integral: term.clone(), variable, primitive },
                Rule::Replace { term: term.clone(), with: value },
            ];
            return task.by_chain(rules, meter);
        }
        (!task.search.inducting).then_some(())?;
        let index = term.args().get(usize::from(matches!(term.op(), Op::Fold(..))))?;
        let counter = index.variables().into_iter().find(Term::is_integer)?;
        let value = closed_form(goal, term, index, meter)?;
        // The formula may divide by something that vanishes, such as `1 - r` in a geometric sum.
        let divisors =
            value.defined().operands(&Op::And).into_iter().filter(|part| *part.op() == Op::Compare(Signs::NON_ZERO));
        if let Some(condition) =
            divisors.into_iter().find(|part| !part.contains(&counter) && !task.is_evident(part, meter))
        {
            return task.by(Rule::Cases(condition), meter);
        }
        let have = Rule::Have(term.equals(&value));
        task.seems_true(&term.equals(&value).holds(), meter).then_some(())?;
        let [equation, rest] = <[Goal; 2]>::try_from(task.search.step(goal, &have, meter)?).ok()?;
        let by_induction = induct(task.search, &equation, &counter, effort, meter)?;
        Some(
            [
                vec![have],
                by_induction,
                task.search.by(&rest, Rule::Replace { term: term.clone(), with: value }, effort, meter)?,
            ]
            .concat(),
        )
    })
}

fn body_of(term: &Term) -> Option<Term> {
    match term.op() {
        Op::Fold(_, body) => Some(body.clone()),
        Op::Element(..) => Some(Term::zero()),
        _ => None,
    }
}

/// The loop's value at `index`, from the recurrence `a[n] = p*a[n - 1] + q*a[n - 2] + forcing(n)`.
fn closed_form(goal: &Goal, term: &Term, index: &Term, meter: &Meter) -> Option<Term> {
    let n = Term::fresh(true);
    let (first, weights, forcing): (Term, Vec<Term>, Term) = match (term.op(), term.args()) {
        (Op::Fold(Fold::Sum, _), [lower, ..]) => (lower - 1, vec![Term::one()], term.body_at(&n)?),
        (Op::Element(system, 0), [_, captured @ ..]) if system.members.len() == 1 => {
            let order = i64::from(system.longest_lag());
            let earlier: Vec<(Term, Term)> =
                (1..=order).map(|lag| (Term::element(system, 0, &(&n - lag), captured), Term::fresh(false))).collect();
            let step = Term::element(system, 0, &n, captured).stepped()?.replace(&earlier);
            let weight = |(_, stand_in): &(Term, Term)| {
                simplified(goal, &step.derivative(stand_in)?, meter)
                    .filter(|weight| !weight.contains(&n) && earlier.iter().all(|(_, other)| !weight.contains(other)))
            };
            let forcing =
                step.replace(&earlier.iter().map(|(_, stand_in)| (stand_in.clone(), Term::zero())).collect::<Vec<_>>());
            (
                (system.members[0].first_step() - order).into(),
                earlier.iter().map(weight).collect::<Option<_>>()?,
                forcing,
            )
        }
        _ => return None,
    };
    let region = goal.assuming(&[n.compare(Signs::POSITIVE, &first)], goal.claim());
    let particular = particular_solution(&region, &n, &weights, &forcing, meter)?;
    let position = usize::from(matches!(term.op(), Op::Fold(..)));
    let initial = |offset: i64| {
        let at = &first + offset;
        let own = if position == 1 {
            Term::zero()
        } else {
            term.with_args([&[at.clone()], &term.args()[1..]].concat()).unrolled()
        };
        own - particular.substitute(&n, &at)
    };
    let steps = &n - &first;
    let tidy = |term: Term| simplified(goal, &term, meter);
    let homogeneous = match weights.as_slice() {
        [p] => tidy(initial(0))? * if p.is_one() { Term::one() } else { p.pow(&steps) },
        [p, q] => {
            let root = tidy((p.powi(2) + q * 4).sqrt())?;
            let (r, s) = (tidy((p + &root) / 2)?, tidy((p - &root) / 2)?);
            match root.is_zero() {
                true => (tidy(initial(0))? + tidy(initial(1) / &r - initial(0))? * &steps) * r.pow(&steps),
                false => {
                    tidy((initial(1) - &s * initial(0)) / &root)? * r.pow(&steps)
                        + tidy((&r * initial(0) - initial(1)) / &root)? * s.pow(&steps)
                }
            }
        }
        _ => return None,
    };
    Some((homogeneous + particular).substitute(&n, index))
}

/// The term of highest degree in `x` among those with the same other `x`-dependent atoms, as `(coefficient, degree, rest)`.
fn leading_part(goal: &Goal, residual: &Term, x: &Term, meter: &Meter) -> Option<Option<(Term, Rational, Term)>> {
    let normal = symbolic::normal(goal, residual, meter).filter(|normal| !normal.denominator_term().contains(x))?;
    let groups = grouped(&normal.numerator, |atom| atom.contains(x));
    Some(groups.iter().max_by_key(|(monomial, _)| monomial.exponent(x)).map(|(monomial, coefficient)| {
        let degree = monomial.exponent(x).clone();
        (
            coefficient.to_term() / normal.denominator_term(),
            degree.clone(),
            monomial.times(&Monomial::power(x, -degree)).to_term(&Rational::ONE),
        )
    }))
}

/// Undetermined coefficients for a forcing term that is a sum of polynomials times geometric sequences.
fn particular_solution(goal: &Goal, n: &Term, weights: &[Term], forcing: &Term, meter: &Meter) -> Option<Term> {
    let operator =
        |f: &Term| f - Term::sum(weights.iter().zip(1..).map(|(weight, lag)| weight * f.substitute(n, &(n - lag))));
    let mut solution = Term::zero();
    for _ in 0..MAX_CORRECTIONS {
        let Some((coefficient, degree, geometric)) = leading_part(goal, &(forcing - operator(&solution)), n, meter)?
        else {
            return Some(solution);
        };
        let degree = small_integer(&degree).filter(|degree| *degree >= 0)?;
        // At a characteristic root the degree has to rise.
        let correction = (degree..=degree + 2).find_map(|trial| {
            let guess = n.powi(trial) * &geometric;
            let image = symbolic::normal(goal, &(operator(&guess) / &geometric), meter)
                .filter(|image| !image.denominator_term().contains(n))?;
            let leading = coefficients(&image.numerator, n, trial as usize)?
                .get(degree as usize)
                .filter(|leading| !leading.is_zero())?
                .to_term();
            Some(simplified(goal, &(&coefficient * image.denominator_term() / leading), meter)? * guess)
        });
        solution = solution + correction?;
    }
    None
}

/// Powers, and polynomials times an exponential, a sine, a cosine or a logarithm, by repeated integration by parts.
fn antiderivative(goal: &Goal, integrand: &Term, x: &Term, integral: &Term, meter: &Meter) -> Option<Term> {
    let [lower, upper] = [0, 1].map(|end| &integral.args()[end]);
    let region = goal.assuming(&[x.at_least(&lower.binary(crate::number::Binary::Min, upper))], goal.claim());
    let mut primitive = Term::zero();
    for _ in 0..MAX_CORRECTIONS {
        let residual = integrand - primitive.derivative(x)?;
        let Some((coefficient, degree, rest)) = leading_part(&region, &residual, x, meter)? else {
            return Some(primitive);
        };
        let power = |exponent: Rational| if exponent.is_zero() { Term::one() } else { x.pow(&Term::number(exponent)) };
        let rate = |inner: &Term| simplified(goal, &inner.derivative(x)?, meter).filter(|rate| !rate.contains(x));
        let raised = &degree + Rational::ONE;
        let guess = match (rest.op(), rest.args()) {
            (Op::Number(_), _) if raised.is_zero() => x.ln(),
            (Op::Number(_) | Op::Unary(Unary::Ln), _) if !raised.is_zero() => {
                power(raised.clone()) / Term::number(raised) * &rest
            }
            (Op::Unary(Unary::Exp), [inner]) => power(degree) * &rest / rate(inner)?,
            (Op::Unary(Unary::Sin), [inner]) => -power(degree) * inner.unary(Unary::Cos) / rate(inner)?,
            (Op::Unary(Unary::Cos), [inner]) => power(degree) * inner.unary(Unary::Sin) / rate(inner)?,
            _ => return None,
        };
        primitive = primitive + coefficient * guess;
    }
    None
}
