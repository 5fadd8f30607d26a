//! Claims about functions of one symmetric operator, as claims about a number in its spectrum.

use kernel::formula::expansion::product;
use kernel::formula::{Op, Symbol, Term};
use kernel::number::Binary;
use kernel::rules::on_the_line;
use kernel::{Goal, Proof, Rule, Signed, Spectral};

use super::combination::Candidate;
use super::draft::Draft;
use super::gram::{by_squares, over_vectors, sides};
use super::norms::{lower_form, operators};
use super::view::{View, letters, over};
use super::{Prover, distinct, is, is_vector, parts};
use crate::symbolic::{grouped, simplified};

/// A symmetric operator, with what is known of its spectrum.
#[derive(Clone)]
struct Operator {
    matrix: Term,
    lower: Option<Term>,
    upper: Option<Term>,
}

impl Operator {
    fn identity(&self) -> Term {
        self.matrix.power(&Term::zero())
    }

    fn on_the_line(&self, function: &Term, t: &Term) -> Option<Term> {
        on_the_line(function, &self.matrix, t)
    }

    fn rule(&self, variable: Term, function: &Term, sign: Signed) -> Rule {
        let Operator { matrix, lower, upper } = self.clone();
        Rule::Spectral(Spectral { operator: matrix, lower, upper, variable, function: function.clone(), sign })
    }

    /// The condition that the function's quadratic form is not negative.
    fn positive(&self, function: &Term, name: usize) -> Option<Candidate> {
        let condition = function.spectrum(Some(&Term::zero()), None)?.operands(&Op::And).pop()?;
        Some(Candidate {
            condition,
            rules: vec![self.rule(Term::variable(&format!("t.{name}"), false), function, Signed::NonNegative)],
        })
    }
}

/// The matrices that are assumed symmetric, and the products `transpose(B)*B` in the claim.
fn symmetric(view: &mut View, goal: &Goal) -> Vec<Operator> {
    let is_assumed = |sides: &&[Term]| sides[0] == sides[1].transposed() || sides[1] == sides[0].transposed();
    let assumed = goal.hypotheses().iter().filter_map(|known| known.arguments_of(Symbol::Same)).filter(is_assumed);
    let assumed = assumed.map(|sides| sides.iter().min_by_key(|side| side.depth()).unwrap_or(&sides[0]).clone());
    let mut found = Vec::new();
    for matrix in distinct(assumed).into_iter().filter(|matrix| !is_vector(matrix)) {
        let Some(matrix) = view.term(&matrix).filter(|matrix| matrix.name().is_some() || *matrix.op() == Op::Mul)
        else {
            continue;
        };
        let mut operator = Operator { matrix: matrix.clone(), lower: None, upper: None };
        for (_, point, body) in over_vectors(goal) {
            let Some((image, constant)) = lower_form(view, &point, &body) else { continue };
            let mut is_multiple = |sign: i64| {
                image.sort() == matrix.sort()
                    && view.form(&(&image - Term::number(sign) * &matrix)).is_some_and(|rest| rest.is_empty())
            };
            if is_multiple(1) {
                operator.lower = Some(
                    operator.lower.filter(|known| view.is_evident(&known.at_least(&constant))).unwrap_or(constant),
                );
            } else if is_multiple(-1) {
                operator.upper = view.simplified(&-constant);
            }
        }
        if let Some((_, bound)) = operators(view, goal).into_iter().find(|(own, _)| *own == matrix) {
            (operator.lower, operator.upper) = (operator.lower.or(Some(-&bound)), operator.upper.or(Some(bound)));
        }
        found.push(operator);
    }
    found
}

/// What is known of the two ends of a symmetric matrix's spectrum.
pub fn ends(view: &mut View, goal: &Goal, matrix: &Term) -> Option<[Option<Term>; 2]> {
    symmetric(view, goal).into_iter().find(|own| own.matrix == *matrix).map(|own| [own.lower, own.upper])
}

/// `(hi - A)(A - lo)` is semidefinite.
pub fn products(view: &mut View, goal: &Goal) -> Vec<Candidate> {
    let name = goal.all_variables().len() + goal.hypotheses().len();
    let product = |operator: &Operator| {
        let (a, identity) = (&operator.matrix, operator.identity());
        operator
            .positive(&((operator.upper.as_ref()? * &identity - a) * (a - operator.lower.as_ref()? * &identity)), name)
    };
    symmetric(view, goal).iter().filter_map(product).collect()
}

/// The norm of a symmetric operator is at most the larger end of its spectrum.
pub fn norms(view: &mut View, goal: &Goal) -> Vec<(Term, Term)> {
    let known = operators(view, goal);
    let found = symmetric(view, goal);
    let bound = |Operator { matrix, lower, upper }| {
        Some((matrix, view.fraction(&Term::binary(&upper?, Binary::Max, &-lower?))?.to_term()))
    };
    found
        .into_iter()
        .filter(|operator| known.iter().all(|(own, _)| *own != operator.matrix))
        .filter_map(bound)
        .collect()
}

/// Shows that a function of a symmetric operator is defined and zero.
pub fn vanishes(prover: &mut Prover, draft: &mut Draft, function: &Term) -> Option<()> {
    let (operators, t) = (symmetric(&mut prover.view(&draft.goal)?, &draft.goal), prover.search.new_variable(false));
    let operator = operators.iter().find(|operator| operator.on_the_line(function, &t).is_some())?;
    prover.apply(draft, operator.rule(t, function, Signed::Zero))
}

/// An equation between matrices, or between their products with one vector.
pub fn identity(prover: &mut Prover, mut draft: Draft) -> Option<Proof> {
    let sides = draft.goal.claim().arguments_of(Symbol::Same)?;
    let (difference, mut view) = (&sides[0] - &sides[1], prover.view(&draft.goal)?);
    let form = view.form(&difference)?;
    let vectors = distinct(form.keys().filter_map(|word| word.last()).filter(|last| is_vector(last)));
    let function = match vectors[..] {
        [] => view.term(&difference)?,
        [vector] => {
            let identity = Term::identity(vector.sort().column()?);
            let part = |(word, coefficient): (&Vec<Term>, &kernel::formula::algebra::Fraction)| {
                coefficient.to_term() * product(&word[..word.len() - 1]).unwrap_or(identity.clone())
            };
            (difference.sort() == vector.sort()).then(|| Term::sum(form.iter().map(part)))?
        }
        _ => return None,
    };
    vanishes(prover, &mut draft, &function)?;
    super::equations::orient(prover, &mut draft);
    prover.by_expanding(draft)
}

/// `(v, M)`, if the gap of the claim is `dot(v, M v)`.
fn as_form(view: &mut View, claim: &Term) -> Option<(Term, Term)> {
    let (gap, _) = view.gap(claim)?;
    let mut parts: Vec<(Term, Term, Term)> = Vec::new();
    for (key, coefficient) in grouped(&gap.numerator, is(Symbol::Dot)) {
        let word = letters(key.as_atom()?);
        let [first, inner @ .., last] = &word[..] else { return None };
        let matrix = product(inner).unwrap_or(Term::identity(last.sort().column()?));
        parts.push((first.transposed(), last.clone(), over(coefficient, &gap).to_term() * matrix));
    }
    let vectors = distinct(parts.iter().flat_map(|(u, v, _)| [u.clone(), v.clone()]));
    let between = |a: &Term, b: &Term| {
        Vec::from_iter(
            parts
                .iter()
                .filter(|(u, v, _)| (u == a && v == b) || (u == b && v == a))
                .map(|(.., matrix)| matrix.clone()),
        )
    };
    let first = vectors.first().filter(|first| vectors.iter().all(|other| other.sort() == first.sort()))?;
    let own = Some(between(first, first))
        .filter(|own| !own.is_empty() && own.iter().all(|matrix| matrix.sort().square().is_some()))?;
    // With several vectors, the form must be one in a fixed combination of them.
    let (matrix, mut vector) = (Term::sum(own), first.clone());
    let (word, size) = view.form(&matrix)?.pop_last()?;
    for other in &vectors[1..] {
        let mixed = between(first, other)
            .iter()
            .filter_map(|part| view.form(part)?.remove(&word))
            .map(|part| part.to_term())
            .collect::<Vec<_>>();
        vector = vector + view.simplified(&(Term::sum(mixed) / size.to_term() / 2))? * other;
    }
    Some((vector, matrix))
}

/// A claim that is a quadratic form of a function of one symmetric operator.
pub fn quadratic_form(prover: &mut Prover, draft: Draft) -> Option<Proof> {
    let mut view = prover.view(&draft.goal)?;
    let operators = symmetric(&mut view, &draft.goal);
    operators
        .iter()
        .any(|operator| operator.lower.is_some() || operator.upper.is_some() || operators.len() == 1)
        .then_some(())?;
    // A hypothesis of the spectral theorem is no matter for it.
    (!prover.search.context.bounding
        && !parts([&view.term(draft.goal.claim())?], |term| is(Symbol::Dot)(term) || is(Symbol::Norm)(term))
            .is_empty())
    .then_some(())?;
    let roots = sides(&mut view, draft.goal.claim());
    prover.search.roots = roots.and_then(|([smaller, larger], _)| {
        let ([inner], [outer]) = (&parts([&smaller], is(Symbol::Norm))[..], &parts([&larger], is(Symbol::Norm))[..])
        else {
            return None;
        };
        Some((
            smaller.substitute(inner, &Term::one()),
            inner.args()[0].clone(),
            larger.substitute(outer, &Term::one()),
            outer.args()[0].clone(),
        ))
    });
    by_squares(prover, draft, |prover, mut draft| {
        let (roots, mut view) = (prover.search.roots.take(), prover.view(&draft.goal)?);
        let ((vector, function), t) = (as_form(&mut view, draft.goal.claim())?, prover.search.new_variable(false));
        let operator = symmetric(&mut view, &draft.goal)
            .into_iter()
            .find(|operator| function.contains(&operator.matrix) && operator.on_the_line(&function, &t).is_some())?;
        let is_linear = view.form(&function)?.keys().all(|word| word.iter().eq([&operator.matrix]) || word.is_empty());
        let positive = operator.positive(&function, 0).filter(|_| !is_linear)?.condition;
        let is_same = view
            .fraction(&(vector.dot(&(&function * &vector)) - kernel::Inequality::of(draft.goal.claim())?.gap))?
            .is_zero();
        is_same.then_some(())?;
        // `abs(m(t)) <= c` is easier than its square.
        let unsquared = roots.and_then(|(a, image, c, source)| {
            let mut on_line = |vector: &Term| {
                let form = view.form(vector)?;
                let last = form.keys().next()?.last()?.clone();
                let parts = form
                    .iter()
                    .filter(|(word, _)| word.last() == Some(&last))
                    .map(|(word, c)| c.to_term() * product(&word[..word.len() - 1]).unwrap_or(operator.identity()));
                Some((operator.on_the_line(&Term::sum(parts), &t)?, last))
            };
            let ((m, first), (n, second)) = (on_line(&image)?, on_line(&source)?);
            (first == second).then(|| ((a * m).abs(), c * n.abs()))
        });
        prover.search.context.bounding = true;
        let applied =
            prover.apply_with(&mut draft, operator.rule(t.clone(), &function, Signed::NonNegative), |prover, goal| {
                let by_roots = |prover: &mut Prover, (smaller, larger): &(Term, Term)| {
                    let mut inner = Draft::new(goal);
                    prover.fact(&mut inner, "squares", &[smaller, larger])?;
                    prover.finish(inner)
                };
                let is_pointwise = goal.claim().contains(&t);
                let direct = |prover: &mut Prover| {
                    if is_pointwise { prover.finish(Draft::new(goal)) } else { prover.prove_aside(goal) }
                };
                let is_hard = !parts([goal.claim()], |term| {
                    *term.op() == Op::Binary(Binary::Pow) && term.args()[1].as_number().is_none()
                        || matches!(term.op(), Op::Unary(_))
                })
                .is_empty();
                let easier = unsquared
                    .as_ref()
                    .filter(|_| is_pointwise && is_hard)
                    .and_then(|sides| prover.within(2, |prover| by_roots(prover, sides)));
                easier.or_else(|| direct(prover))
            });
        prover.search.context.bounding = false;
        applied?;
        prover.instantiate(&mut draft, &positive, &vector)?;
        prover.finish(draft)
    })
}

/// Bounds each `dot(x, g(A) x)` by the chord of `g` over the spectrum, if `g` is convex or concave, and by its sign.
pub fn chords(prover: &mut Prover, draft: &mut Draft, products: &[Term]) -> Option<()> {
    let (mut view, before) = (prover.view(&draft.goal)?, draft.proof.len());
    for operator in symmetric(&mut view, &draft.goal) {
        let (Some(lower), Some(upper), t) = (&operator.lower, &operator.upper, Term::fresh(false)) else { continue };
        for word in products.iter().map(letters) {
            let [first, inner @ .., vector] = &word[..] else { continue };
            let Some((function, scalar)) = product(inner)
                .filter(|_| first.transposed() == *vector)
                .and_then(|function| Some((function.clone(), operator.on_the_line(&function, &t)?)))
            else {
                continue;
            };
            let (left, right) = (scalar.substitute(&t, lower), scalar.substitute(&t, upper));
            let slope = simplified(&view.region, &((&right - &left) / (upper - lower)), prover.meter)?;
            let gap = left * operator.identity() + slope * (&operator.matrix - lower * operator.identity()) - &function;
            let options = if function == operator.matrix { vec![function] } else { vec![gap.clone(), -gap, function] };
            for function in options {
                let name = draft.goal.all_variables().len() + draft.goal.hypotheses().len();
                let positive = operator.positive(&function, name)?;
                prover.within(4, |prover| {
                    positive.add(prover, draft)?;
                    prover.instantiate(draft, &positive.condition, vector)
                });
            }
        }
    }
    let has_function = products.iter().any(|product| {
        letters(product).len() > 3
            || letters(product).iter().any(|letter| letter.name().is_none() && letter.transposed().name().is_none())
    });
    (draft.proof.len() > before && has_function).then_some(())
}
