//! Claims about sums of arbitrary terms, by what holds at each index.

use kernel::formula::algebra::Fraction;
use kernel::formula::expansion::product;
use kernel::formula::{Fold, Op, Space, Symbol, Term};
use kernel::number::{Rational, Signs, Unary};
use kernel::{Goal, Inequality, Integrate, Proof, Rule, Signed};

use super::draft::Draft;
use super::entries::{in_entries, spaces_with_entries};
use super::field::atoms;
use super::totals::{align, linearise};
use super::view::{View, over};
use super::{Context, Prover, conditions, gram, instances, is, is_fold, is_vector, parts, tangents};
use crate::symbolic::grouped;

/// The indices from one end to the other, with a variable for one of them.
#[derive(Clone)]
pub struct Range {
    pub first: Term,
    pub last: Term,
    pub index: Term,
}

impl Range {
    pub fn of(prover: &mut Prover, fold: &Term) -> Range {
        Range { first: fold.args()[0].clone(), last: fold.args()[1].clone(), index: prover.search.new_variable(true) }
    }

    pub fn size(&self) -> Term {
        &self.last - &self.first + 1
    }

    pub fn sum(&self, body: &Term) -> Term {
        Term::fold(Fold::Sum, &self.index, &self.first, &self.last, body)
    }

    pub fn is_of(&self, term: &Term) -> bool {
        is_fold(Fold::Sum)(term) && term.args()[0] == self.first && term.args()[1] == self.last
    }

    /// The step from `constant + sum of weight*term` having a sign at each index to the same for the sums.
    pub fn rule(&self, weighted: &[(Term, Term)], constant: &Term, sign: Signed) -> Rule {
        let parts = weighted.iter().map(|(weight, sum)| [weight.clone(), sum.clone(), Term::one()]).collect();
        Rule::Integrate(Integrate {
            variable: self.index.clone(),
            parts,
            constant: constant.clone(),
            sign,
            almost_surely: Vec::new(),
        })
    }

    /// A number as a constant plus multiples of the sums of its products of atoms with the index.
    pub fn split(&self, body: &Fraction) -> Option<(Vec<(Term, Term)>, Term)> {
        let (varying, fixed): (Vec<_>, Vec<_>) =
            body.denominator.clone().into_iter().partition(|(factor, _)| factor.to_term().contains(&self.index));
        let below = Fraction { denominator: varying.into_iter().collect(), ..Fraction::one() }.to_term();
        let like = Fraction { denominator: fixed.into_iter().collect(), ..Fraction::one() };
        let (mut weighted, mut constant) = (Vec::new(), Term::zero());
        for (key, coefficient) in grouped(&body.numerator, |atom| atom.contains(&self.index)) {
            match (key.to_term(&Rational::ONE) * &below, over(coefficient, &like).to_term()) {
                (term, weight) if term.is_one() => constant = weight,
                (term, weight) => weighted.push((weight, self.sum(&term))),
            }
        }
        Some((weighted, constant))
    }
}

/// Whether the relation that a step of integration asks at each index may hold, as far as samples show.
fn seems_pointwise(prover: &mut Prover, goal: &Goal, rule: &Rule) -> Option<bool> {
    let Rule::Integrate(Integrate { variable: k, .. }) = rule else { return None };
    let inside = prover.step(goal, rule)?.into_iter().rev().nth(1).filter(|inside| inside.claim().contains(k))?;
    let is_element = |term: &Term| {
        !term.is_number()
            || is(Symbol::Apply)(term)
            || (is(Symbol::Dot)(term) && term.args().iter().any(|side| side.as_spatial().is_some()))
    };
    let claim = prover.view(&inside)?.term(inside.claim())?;
    parts([&claim], |term| term.is_opaque() && term.contains(k)).iter().all(is_element).then_some(())?;
    let mut known = Vec::from_iter(inside.hypotheses().iter().filter_map(|all| Some(all.instance_at(k)?.1)));
    // A term that is not negative is at most the whole sum.
    for sum in parts([&claim], |term| is_fold(Fold::Sum)(term) && term.is_number()) {
        let term = sum.body_at(k)?;
        known.push(term.has_sign(Signs::NEGATIVE).or(&term.at_most(&sum)));
    }
    let reads_others =
        known.iter().any(|known| parts([known], is(Symbol::Apply)).iter().any(|read| read.args()[1] != *k));
    (!reads_others).then(|| prover.would_follow(&inside, &known))
}

/// Applies a step of integration, unless samples show that it will fail.
pub fn integrate(prover: &mut Prover, draft: &mut Draft, rule: Rule) -> Option<()> {
    (seems_pointwise(prover, &draft.goal, &rule) != Some(false)).then(|| prover.apply(draft, rule))?
}

/// The folds of a kind in the goal, multiplied out.
pub fn folds(view: &mut View, goal: &Goal, fold: Fold) -> Vec<Term> {
    let ground = conditions(goal).filter(|condition| !super::quantifiers::is_quantified(condition));
    parts(&Vec::from_iter(ground.filter_map(|condition| view.term(condition))), is_fold(fold))
}

/// `ln(S) <= S - 1` makes a claim about the logarithm of a sum linear.
fn without_logarithm(prover: &mut Prover, mut draft: Draft) -> Option<Proof> {
    let mut view = prover.view(&draft.goal)?;
    let claim = view.term(draft.goal.claim())?;
    let is_logarithm = |term: &Term| *term.op() == Op::Unary(Unary::Ln) && is_fold(Fold::Sum)(&term.args()[0]);
    let logarithm = parts([&claim], is_logarithm).pop()?;
    let (sum, bound) = (&logarithm.args()[0], super::norms::upper_bound(&mut view, &claim, &logarithm)?);
    prover.have_by(&mut draft, &(sum - 1).at_most(&bound), |prover, goal| tangents::prove(prover, Draft::new(goal)))?;
    prover.fact(&mut draft, "logarithm_tangent", &[sum])?;
    prover.finish(draft)
}

/// The gap as a constant plus multiples of the sums over the range. A weight may have such a sum in it too.
pub fn as_combination(gap: &Fraction, range: &Range) -> Option<(Vec<(Term, Term)>, Term)> {
    let (mut weighted, mut constant) = (Vec::new(), Term::zero());
    for (key, coefficient) in grouped(&gap.numerator, |atom| range.is_of(atom)) {
        let whole = over(coefficient, gap).to_term() * key.to_term(&Rational::ONE);
        match key.powers().iter().rfind(|(_, exponent)| exponent.is_int() && *exponent > Rational::ZERO) {
            Some((sum, _)) => {
                let rest = key.times(&kernel::formula::algebra::Monomial::power(sum, Rational::NEG_ONE));
                weighted.push((
                    over(grouped(&gap.numerator, |atom| range.is_of(atom)).remove(&key)?, gap).to_term()
                        * rest.to_term(&Rational::ONE),
                    sum.clone(),
                ));
            }
            None => constant = constant + whole,
        }
    }
    (!weighted.is_empty()).then_some((weighted, constant))
}

/// The claim holds term by term, with its constant part spread evenly.
fn termwise(prover: &mut Prover, mut draft: Draft) -> Option<Proof> {
    let mut view = prover.view(&draft.goal)?;
    let (gap, signs) = view.gap(draft.goal.claim())?;
    let range = Range::of(prover, &atoms(&gap).find(is_fold(Fold::Sum))?);
    let (weighted, constant) = as_combination(&gap, &range)?;
    let sign = match signs {
        Signs::ZERO => Signed::Zero,
        Signs::NON_NEGATIVE => Signed::NonNegative,
        _ => Signed::Positive,
    };
    // Spread over the terms, a constant would stand where a sum that is assumed should.
    let is_product = !parts([&constant], |part| range.is_of(part)).is_empty()
        || weighted.iter().any(|(weight, sum)| {
            !constant.is_zero() && !parts([weight], |part| range.is_of(part) && part != sum).is_empty()
        });
    (!is_product).then_some(())?;
    let share = if constant.is_zero() { constant } else { view.fraction(&(constant / range.size()))?.to_term() };
    integrate(prover, &mut draft, range.rule(&weighted, &share, sign))?;
    prover.finish(draft)
}

/// An equation between sums of vectors or matrices holds term by term.
fn equal_termwise(prover: &mut Prover, mut draft: Draft) -> Option<Proof> {
    let sides = draft.goal.claim().arguments_of(Symbol::Same)?;
    let (difference, mut view) = (&sides[0] - &sides[1], prover.view(&draft.goal)?);
    let form = view.form(&difference)?;
    let range = Range::of(prover, form.keys().flatten().find(|letter| is_fold(Fold::Sum)(letter))?);
    let (mut parts, mut constant) = (Vec::new(), difference.zero_like());
    for (word, coefficient) in &form {
        let part = |letters: &[Term]| product(letters).unwrap_or_else(Term::one);
        match word.iter().position(|letter| range.is_of(letter)) {
            Some(at) => {
                parts.push([coefficient.to_term() * part(&word[..at]), word[at].clone(), part(&word[at + 1..])])
            }
            None => {
                constant = constant
                    + coefficient.to_term() / range.size()
                        * product(word).unwrap_or(Term::identity(difference.sort().square().unwrap_or(Space::Line)))
            }
        }
    }
    prover.apply(
        &mut draft,
        Rule::Integrate(Integrate {
            variable: range.index,
            parts,
            constant,
            sign: Signed::Zero,
            almost_surely: Vec::new(),
        }),
    )?;
    super::equations::orient(prover, &mut draft);
    prover.by_expanding(draft)
}

fn conclude(prover: &mut Prover, mut draft: Draft) -> Option<Proof> {
    instances::prepare(prover, &mut draft, 0);
    let has_vectors = !parts(conditions(&draft.goal), |term| is_vector(term) && is_fold(Fold::Sum)(term)).is_empty();
    let by_squares = has_vectors.then(|| prover.within(2, |prover| gram::prove(prover, draft.clone()))).flatten();
    by_squares
        .or_else(|| prover.within(2, |prover| super::combination::linear(prover, draft.clone())))
        .or_else(|| prover.finish(draft))
}

pub fn prove(prover: &mut Prover, mut draft: Draft) -> Option<Proof> {
    let context = prover.search.context;
    let has_range =
        |term: &Term| matches!(term.op(), Op::Fold(Fold::Sum | Fold::Product | Fold::Maximum, _)) && term.is_general();
    let has_entries = !spaces_with_entries(&draft.goal).is_empty()
        && !parts([draft.goal.claim()], |term| {
            is(Symbol::Norm)(term) || is(Symbol::Dot)(term) || is(Symbol::Trace)(term)
        })
        .is_empty();
    let relevant = if context.aside { vec![draft.goal.claim()] } else { conditions(&draft.goal).collect() };
    fn depth(term: &Term) -> u32 {
        let inner = |part: &Term| {
            part.op().bodies().into_iter().map(|body| depth(body) + u32::from(is_fold(Fold::Sum)(part))).max()
        };
        term.subterms().into_iter().filter_map(inner).max().unwrap_or(0)
    }
    let levels = context.summing.unwrap_or(depth(draft.goal.claim()).max(1));
    (levels > 0 && (has_entries || !parts(relevant, has_range).is_empty())).then_some(())?;
    prover.in_context(Context { summing: Some(levels - 1), ..context }, |prover| {
        in_entries(prover, &mut draft)?;
        align(prover, &mut draft)?;
        instances::prepare(prover, &mut draft, 0);
        if Inequality::of(draft.goal.claim()).is_none() {
            return equal_termwise(prover, draft);
        }
        let mut view = prover.view(&draft.goal)?;
        let all = [folds(&mut view, &draft.goal, Fold::Sum), folds(&mut view, &draft.goal, Fold::Maximum)].concat();
        let mut ranges: Vec<Range> = Vec::new();
        for fold in &all {
            if ranges.iter().all(|range| [&range.first, &range.last] != [&fold.args()[0], &fold.args()[1]]) {
                ranges.push(Range::of(prover, fold));
            }
        }
        type Attempt<'a> = &'a dyn Fn(&mut Prover, Draft) -> Option<Proof>;
        let attempts: [Attempt; 7] = [
            &|prover, draft| prover.within(8, |prover| prover.finish(draft)),
            &termwise,
            &without_logarithm,
            &|prover, draft| {
                gram::sides(&mut prover.view(&draft.goal)?, draft.goal.claim()).and_then(|_| {
                    gram::by_squares(prover, draft, |prover, draft| {
                        prover
                            .within(2, |prover| termwise(prover, draft.clone()))
                            .or_else(|| tangents::prove(prover, draft))
                    })
                })
            },
            &|prover, mut draft| {
                ranges.iter().try_for_each(|range| linearise(prover, &mut draft, range))?;
                conclude(prover, draft)
            },
            &tangents::prove,
            &|prover, mut draft| {
                ranges.iter().try_for_each(|range| linearise(prover, &mut draft, range))?;
                tangents::prove(prover, draft)
            },
        ];
        attempts.iter().find_map(|attempt| prover.within(2, |prover| attempt(prover, draft.clone())))
    })
}
