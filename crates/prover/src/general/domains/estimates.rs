//! Multiplies integrands out in the functions whose norms matter, and bounds each term by those norms.

use std::collections::BTreeMap;

use kernel::formula::algebra::Monomial;
use kernel::formula::expansion::product;
use kernel::formula::{Op, Symbol, Term};
use kernel::number::{Binary, Rational, Signs, Unary};
use kernel::{Goal, Inequality, Proof, library};

use super::in_norms;
use super::integrals::{Integrals, Linear, root};
use super::members::{Combination, components};
use crate::general::draft::Draft;
use crate::general::inverses::coercivity;
use crate::general::view::{View, letters, over};
use crate::general::{Prover, conditions, dimension, distinct, functions, is, is_vector, parts, quantifiers};
use crate::symbolic::grouped;

/// A change of variables, after which each of some combinations is an atom.
#[derive(Default)]
struct Basis {
    forth: Vec<(Term, Term)>,
    back: Vec<(Term, Term)>,
}

impl Basis {
    /// A formula that is 0 almost everywhere needs no atom.
    fn add(&mut self, view: &mut View, formula: &Term, is_zero: bool, outcome: &Term) -> Option<()> {
        let own = components(view, &formula.replace(&self.forth), outcome)?;
        let is_old = |(atom, weight): &&(Term, Term)| {
            weight.as_number().is_some() && self.back.iter().all(|(name, _)| name != atom)
        };
        let (atom, weight) = own.iter().find(is_old)?;
        let name = if is_zero { formula.zero_like() } else { Term::fresh_of(formula.of(outcome).sort()).at(outcome) };
        let rest = own
            .iter()
            .filter(|(other, _)| other != atom)
            .fold(name.clone(), |rest, (other, share)| rest - share * other);
        let value = Term::one() / weight * rest;
        self.forth.iter_mut().for_each(|(_, known)| *known = known.substitute(atom, &value));
        self.forth.push((atom.clone(), value));
        self.back.extend((!is_zero).then(|| (name, formula.clone())));
        Some(())
    }
}

/// A term of an integrand: a bounded coefficient times a product.
#[derive(Clone, PartialEq)]
struct Item {
    coefficient: Term,
    product: Term,
    /// Two functions and a constant, whose sizes multiply to a bound on that of the product.
    factors: Option<[Term; 3]>,
}

struct Estimates<'a, 'm> {
    integrals: &'a Integrals,
    view: View<'m>,
    basis: Basis,
    /// The functions that are essentially bounded, at the outcome.
    bounded: Vec<Term>,
    /// What is not negative almost everywhere.
    gaps: Vec<Term>,
    items: Vec<Item>,
}

impl Estimates<'_, '_> {
    fn factors(&self, key: &Monomial) -> Option<[Term; 3]> {
        let (outcome, mut sides, mut size) = (&self.integrals.outcome, Vec::new(), Term::one());
        for (atom, exponent) in key.powers() {
            let mut own = Vec::new();
            for letter in if is(Symbol::Dot)(atom) { letters(atom) } else { vec![atom.clone()] } {
                let is_size = *letter.op() == Op::Unary(Unary::Abs) || is(Symbol::Norm)(&letter);
                let letter = if is_size { letter.args()[0].clone() } else { letter };
                let letter = if letter.sort().column().is_some() || !is_vector(&letter.transposed()) {
                    letter
                } else {
                    letter.transposed()
                };
                match letter.contains(outcome) {
                    true => own.push(Some(letter).filter(|own| is(Symbol::Apply)(own) && own.args()[1] == *outcome)?),
                    false => size = size * product(&[letter])?.norm().pow(&Term::number(exponent.clone())),
                }
            }
            let count = kernel::formula::small_integer(exponent).filter(|count| (1..=2).contains(count))?;
            (0..count).for_each(|_| sides.extend(own.iter().map(|side| side.replace(&self.basis.back))));
        }
        match &sides[..] {
            [p] => Some([p.clone(), Term::one(), size]),
            [p, q] => Some([p.clone(), q.clone(), size]),
            _ => None,
        }
    }

    /// The integral of a formula, as a combination of those of its terms. All that is not quadratic makes one term.
    fn expanded(&mut self, integrand: &Term) -> Option<Vec<(Term, Term)>> {
        let integrals = self.integrals;
        // A normal form would take a function such as `tanh` apart.
        let is_nonlinear = |part: &Term| {
            let is_call = matches!(part.op(), Op::Unary(own) if *own != Unary::Abs)
                || (*part.op() == Op::Binary(Binary::Div) && part.args()[1].contains(&integrals.outcome));
            let reads = parts([part], |read| is(Symbol::Apply)(read) && read.args()[1] == integrals.outcome);
            is_call && reads.iter().any(|read| !self.bounded.contains(read))
        };
        let name = |part: Term| (Term::fresh_of(part.of(&integrals.outcome).sort()).at(&integrals.outcome), part);
        let hidden = Vec::from_iter(parts([integrand], is_nonlinear).into_iter().map(name));
        let integrand =
            integrand.replace(&Vec::from_iter(hidden.iter().map(|(name, part)| (part.clone(), name.clone()))));
        let whole = self.view.expansion.fraction(&integrand.replace(&self.basis.forth)).ok()?;
        let is_factor = |atom: &Term| {
            let reads = parts([atom], |part| is(Symbol::Apply)(part) && part.args()[1] == integrals.outcome);
            reads.iter().any(|read| !self.bounded.contains(&read.replace(&self.basis.back)))
        };
        (!whole.denominator_term().contains(&integrals.outcome)).then_some(())?;
        let (mut items, mut rest) = (Vec::new(), Vec::new());
        for (key, coefficient) in grouped(&whole.numerator, is_factor) {
            let is_plain = hidden.iter().all(|(name, _)| !key.to_term(&Rational::ONE).contains(name));
            let (factors, coefficient) = (
                self.factors(&key).filter(|_| is_plain),
                over(coefficient, &whole).to_term().replace(&self.basis.back),
            );
            let product = match &factors {
                Some([p, q, size]) if p == q && size.is_one() => p.dot(p),
                _ => key.to_term(&Rational::ONE).replace(&self.basis.back).replace(&hidden),
            };
            let factors = factors.or(key.is_one().then(|| [1, 1, 1].map(Term::from)));
            if factors.is_some() { &mut items } else { &mut rest }.push(Item { coefficient, product, factors });
        }
        if rest.len() > 1 {
            let product = Term::sum(rest.drain(..).map(|item| item.coefficient * item.product));
            rest.push(Item { coefficient: Term::one(), product, factors: None });
        }
        let mut total = |mut item: Item| {
            let weight = if item.coefficient.contains(&integrals.outcome) {
                Term::one()
            } else {
                std::mem::replace(&mut item.coefficient, Term::one())
            };
            let integral = integrals.of(&(&item.coefficient * &item.product));
            self.items.extend((!self.items.contains(&item)).then_some(item));
            (weight, integral)
        };
        Some(items.into_iter().chain(rest).map(&mut total).collect())
    }

    /// Adds the equation between a combination of integrals and its terms.
    fn expand(&mut self, prover: &mut Prover, draft: &mut Draft, linear: &Linear) -> Option<()> {
        linear.parts.iter().all(|(_, mean)| self.integrals.integrand(mean).is_some()).then_some(())?;
        let own = Linear { constant: Term::zero(), ..linear.clone() };
        let terms = self.expanded(&self.integrals.whole(&own))?;
        if terms == own.parts {
            return Some(());
        }
        let difference =
            Linear::new(own.parts.into_iter().chain(terms.into_iter().map(|(weight, total)| (-weight, total))));
        self.integrals.add(prover, draft, (&difference, Signs::ZERO), &|_, _| Some(()))
    }

    fn is_size(&mut self, product: &Term) -> bool {
        root(product).is_some() || self.view.is_evident(&product.has_sign(Signs::NON_NEGATIVE))
    }

    /// A constant that a coefficient exceeds almost everywhere.
    fn lower(&mut self, coefficient: &Term) -> Option<Term> {
        let outcome = &self.integrals.outcome;
        let terms = |view: &mut View, formula: &Term| {
            let whole = view.expansion.fraction(formula).ok()?;
            let groups = grouped(&whole.numerator, |atom| atom.contains(outcome)).into_iter();
            Some(BTreeMap::from_iter(groups.map(|(key, weight)| (key, over(weight, &whole).to_term()))))
        };
        let own = terms(&mut self.view, coefficient)?;
        let Some((key, weight)) = own.iter().find(|(key, _)| !key.is_one()) else {
            return self.view.simplified(coefficient);
        };
        for gap in self.gaps.clone() {
            let Some(share) =
                terms(&mut self.view, &gap)?.get(key).and_then(|size| self.view.simplified(&(weight / size)))
            else {
                continue;
            };
            let rest = self.view.simplified(&(coefficient - &share * gap))?;
            if !rest.contains(outcome) && self.view.is_evident(&share.has_sign(Signs::NON_NEGATIVE)) {
                return Some(rest);
            }
        }
        let each = own.iter().map(|(key, weight)| self.lower(&(weight * key.to_term(&Rational::ONE))));
        (own.len() > 1).then(|| each.collect::<Option<Vec<_>>>().map(Term::sum))?
    }

    /// A constant that its size does not exceed.
    fn size(&mut self, coefficient: &Term) -> Option<Term> {
        let (below, above) = (self.lower(coefficient)?, self.lower(&-coefficient)?);
        Some(self.view.fraction(&(-below).binary(Binary::Max, &-above))?.to_term())
    }

    /// Cauchy and Schwarz's inequality, where the square of the product is at most `size^2*f*g`.
    fn by_norms(
        &self,
        prover: &mut Prover,
        draft: &mut Draft,
        item: &Item,
        bound: &Term,
        [size, f, g]: [&Term; 3],
    ) -> Option<()> {
        let integrals = self.integrals;
        let [total, first, second] =
            [&(&item.coefficient * &item.product), f, g].map(|integrand| integrals.of(integrand));
        [&first, &second].into_iter().try_for_each(|square| integrals.add_sign(prover, draft, square))?;
        prover.have(draft, &total.defined())?;
        let (constant, claim) =
            (bound * size, library::FACTS.iter().find(|own| own.name == "from_products")?.problem().claim());
        let values = [total.clone(), constant.clone(), first.clone(), second.clone()];
        let all = claim.instance(Default::default(), &values).ok()?.1(claim.hypotheses.last()?);
        prover.have_by(draft, &all, |prover, goal| {
            let mut inner = Draft::new(goal);
            let (s, t) = (quantifiers::open(prover, &mut inner)?, quantifiers::open(prover, &mut inner)?);
            let weights = [&constant * s.powi(2), &constant * t.powi(2), -(&s * &t * 2)];
            let linear = Linear::new(weights.into_iter().zip([&first, &second, &total].map(Term::clone)));
            integrals.add(prover, &mut inner, (&linear, Signs::NON_NEGATIVE), &|prover, point| {
                for dot in parts([&item.product], is(Symbol::Dot)).iter().filter(|dot| dot.args()[0] != dot.args()[1]) {
                    prover.fact(point, "cauchy_schwarz_squared", &[&dot.args()[0], &dot.args()[1]])?;
                }
                prover.fact(
                    point,
                    "product_below",
                    &[&integrals.volume, size, f, g, bound, &item.coefficient, &item.product, &s, &t],
                )
            })?;
            prover.by_expanding(inner)
        })?;
        prover.fact(draft, "from_products", &values.each_ref())
    }

    /// Adds the bounds on a term by the norms of its factors.
    fn estimate(&mut self, prover: &mut Prover, draft: &mut Draft, item: &Item) -> Option<()> {
        let (integrals, [p, q, size]) = (self.integrals, item.factors.as_ref()?);
        let (total, ends) = (
            integrals.of(&(&item.coefficient * &item.product)),
            [1, -1].map(|sign| self.lower(&(&item.coefficient * sign))),
        );
        let square = |own: &Term| if own.is_one() { own.clone() } else { own.dot(own) };
        if self.is_size(&item.product) {
            let plain = integrals.of(&item.product);
            integrals.add_sign(prover, draft, &plain)?;
            for (sign, end) in [1, -1].into_iter().zip(&ends).filter(|_| total != plain) {
                let Some(end) = end else { continue };
                let linear = Linear::new([(sign.into(), total.clone()), (-end, plain.clone())]);
                let values = [&integrals.volume, &item.product, end, &(&item.coefficient * sign)];
                integrals.add(prover, draft, (&linear, Signs::NON_NEGATIVE), &|prover, point| {
                    prover.fact(point, "scaled_bound", &values)
                })?;
            }
            if item.product == square(p) {
                return self.by_supremum(prover, draft, p);
            }
        }
        let is_form = p == q && item.coefficient.is_one() && is(Symbol::Dot)(&item.product);
        if let Some(matrix) =
            parts([&item.product], |part| is_form && !part.is_number() && part.sort().square().is_some()).pop()
            && let Some(least) = coercivity(&mut self.view, &draft.goal, &matrix)
        {
            let linear = Linear::new([(Term::one(), total.clone()), (-least, integrals.of(&square(p)))]);
            let bound = integrals.whole(&linear).has_sign(Signs::NON_NEGATIVE);
            integrals.add(prover, draft, (&linear, Signs::NON_NEGATIVE), &|prover, point| {
                prover.have_in_earnest(point, &bound)
            });
        }
        let bound = self.size(&item.coefficient)?;
        self.by_norms(prover, draft, item, &bound, [size, &square(p), &square(q)])
    }

    /// Bounds the norm of a function by its bounds almost everywhere.
    fn by_supremum(&mut self, prover: &mut Prover, draft: &mut Draft, p: &Term) -> Option<()> {
        let size = self.size(Some(p).filter(|p| p.is_number() && !p.is_one())?)?;
        let linear =
            Linear::new([(size.powi(2), self.integrals.volume.clone()), ((-1).into(), self.integrals.of(&p.dot(p)))]);
        self.integrals.add_if_likely(prover, draft, &linear, Signs::NON_NEGATIVE)
    }

    /// Hölder's inequality for each product, where the claim has norms with conjugate exponents.
    fn by_holder(&mut self, prover: &mut Prover, draft: &mut Draft) -> Option<()> {
        let (integrals, outcome) = (self.integrals, &self.integrals.outcome);
        let as_norm = |(_, power): (Term, Term)| {
            let (Op::Binary(Binary::Pow), [size, p]) = (power.op(), power.args()) else { return None };
            size.args()
                .first()
                .filter(|f| f.sort().column().is_some() && f.norm() == *size)
                .map(|f| (f.clone(), p.clone()))
        };
        let norms = Vec::from_iter(integrals.within(conditions(&draft.goal)).into_iter().filter_map(as_norm));
        for ((u, p), (v, q)) in norms.iter().enumerate().flat_map(|(at, x)| norms[at + 1..].iter().map(move |y| (x, y)))
        {
            if u.sort() != v.sort() || !self.view.fraction(&(p * q - p - q))?.is_zero() {
                continue;
            }
            let size = dimension(&draft.goal, u.sort().column()?);
            let written = integrals.of(&u.dot(v).abs());
            let product = if draft.goal.claim().contains(&written) { u.dot(v).abs() } else { u.dot(v) };
            let values = [&integrals.volume, p, q, &size, &u.of(outcome), &v.of(outcome), &product.of(outcome)];
            prover.fact(draft, "holder_mean", &values)?;
            self.expand(prover, draft, &Linear::new([(Term::one(), integrals.of(&product))]));
        }
        Some(())
    }

    /// Adds the sign of a term that is not quadratic, or its bound by the constant of a monotone map.
    fn by_sign(&mut self, prover: &mut Prover, draft: &mut Draft, item: &Item, squares: &[Term]) -> Option<()> {
        let (integrals, goal) = (self.integrals, draft.goal.clone());
        let (integrand, zero) = (&item.coefficient * &item.product, Term::zero());
        let monotone =
            functions::assumed(&goal, "strongly_monotone").chain(functions::assumed(&goal, "strongly_convex"));
        let constants = monotone.filter(|args| integrand.contains(&args[0]) && !args[1].is_zero()).map(|args| &args[1]);
        let bounds =
            constants.flat_map(|constant| squares.iter().map(move |square| (constant, square))).chain([(&zero, &zero)]);
        let options = Vec::from_iter(bounds.flat_map(|bound| [(1, bound), (-1, bound)]));
        options.into_iter().find_map(|(sign, (constant, square))| {
            let linear = Linear::new([(sign.into(), integrals.of(&integrand)), (-constant, integrals.of(square))]);
            prover.within(4, |prover| integrals.add_if_likely(prover, draft, &linear, Signs::NON_NEGATIVE))
        })
    }

    /// Cauchy and Schwarz's inequality for each integrand whose square is the product of two others, as `u^2` is of `u^4` and 1.
    fn between_powers(&mut self, prover: &mut Prover, draft: &mut Draft) {
        let plain = Vec::from_iter(self.items.iter().filter(|item| item.coefficient.is_one()).cloned());
        let mut sizes = Vec::from_iter(plain.iter().map(|item| item.product.clone()).chain([Term::one()]));
        sizes.retain(|own| self.is_size(own));
        let higher = Vec::from_iter(plain.iter().filter(|item| item.factors.is_none()).map(|item| &item.product));
        let pairs = sizes.iter().enumerate().flat_map(|(at, f)| sizes[at + 1..].iter().map(move |g| (f, g)));
        for (f, g) in pairs {
            for item in plain.iter().filter(|item| [&item.product, f, g].iter().any(|own| higher.contains(own))) {
                if self.view.fraction(&(item.product.powi(2) - f * g)).is_some_and(|rest| rest.is_zero()) {
                    self.by_norms(prover, draft, item, &Term::one(), [&Term::one(), f, g]);
                }
            }
        }
    }
}

/// What a condition says is not negative.
fn gaps(condition: &Term) -> Vec<Term> {
    let of = |part: Term| match (part.as_comparison(), Inequality::of(&part)) {
        (Some((size, signs, bound)), _) if *size.op() == Op::Unary(Unary::Abs) && !signs.positive => {
            vec![bound - &size.args()[0], bound + &size.args()[0]]
        }
        (_, Some(Inequality { gap, signs: Signs::ZERO })) => vec![-&gap, gap],
        (_, claim) => claim.filter(Inequality::is_one_sided).map(|claim| claim.gap).into_iter().collect(),
    };
    condition.operands(&Op::And).into_iter().flat_map(of).collect()
}

/// `identities` are further combinations of integrals, which are worth estimating as a whole.
pub fn prove(
    prover: &mut Prover,
    mut draft: Draft,
    integrals: &Integrals,
    own: &[Combination],
    identities: &[Term],
) -> Option<Proof> {
    let (members, outcome) = (&integrals.members, &integrals.outcome);
    let is_equation = draft.goal.claim().as_equation().is_some();
    if !is_equation {
        members.poincare(prover, &mut draft, own)?;
    }
    let (mut view, mut basis) = (prover.view(&draft.goal)?, Basis::default());
    for formula in own.iter().flat_map(|u| (0..3).filter_map(|order| members.formula(u, order))) {
        basis.add(&mut view, &formula, false, outcome);
    }
    for sides in integrals
        .sure
        .iter()
        .flat_map(|event| event.operands(&Op::And))
        .filter_map(|own| Some(own.as_equation()?.to_vec()))
    {
        basis.add(&mut view, &(&sides[0] - &sides[1]), true, outcome);
    }
    let written = integrals.within(conditions(&draft.goal));
    // Some norms are of sums of derivatives of several orders, such as a residual.
    for formula in written.iter().filter_map(|(_, integrand)| root(integrand)) {
        basis.add(&mut view, &formula, false, outcome);
    }
    let classes = draft.goal.hypotheses().iter().filter_map(|known| known.arguments_of(Symbol::Lebesgue));
    let mut bounded = Vec::from_iter(classes.filter(|args| args[1].is_zero()).map(|args| args[0].at(outcome)));
    bounded.retain(|f| written.iter().all(|(_, integrand)| root(integrand).is_none_or(|root| !root.contains(f))));
    let linear = |view: &mut View, goal: &Goal| {
        let given = conditions(goal).cloned().chain(identities.iter().map(|gap| gap.has_sign(Signs::ZERO)));
        Vec::from_iter(given.filter_map(|known| Some(Linear::of(view, &known)?.0)).filter(|own| own.parts.len() > 1))
    };
    let sums = linear(&mut view, &draft.goal);
    let gaps = integrals.sure.iter().flat_map(gaps).collect();
    let mut estimates = Estimates { integrals, view, basis, bounded, gaps, items: Vec::new() };
    // An integral that occurs only in a sum is estimated with the rest of that, where terms may cancel.
    let is_alone = |mean: &Term| {
        let mut places = conditions(&draft.goal).filter(|known| known.contains(mean));
        places.any(|known| Linear::of(&mut estimates.view, known).is_none_or(|(own, _)| own.parts.len() == 1))
    };
    let alone =
        written.iter().map(|(mean, _)| mean.clone()).filter(is_alone).map(|mean| Linear::new([(Term::one(), mean)]));
    for linear in distinct(Vec::from_iter(alone).into_iter().chain(sums)) {
        estimates.expand(prover, &mut draft, &linear);
    }
    let before = draft.proof.len();
    estimates.by_holder(prover, &mut draft);
    if (is_equation || draft.proof.len() > before)
        && let Some(proof) = prover.within(2, |prover| prover.finish(draft.clone()))
    {
        return Some(proof);
    } else if is_equation {
        members.poincare(prover, &mut draft, own)?;
    }
    let squares = Vec::from_iter(estimates.basis.back.iter().map(|(_, formula)| formula.dot(formula)));
    for item in estimates.items.clone() {
        match item.factors {
            Some(_) => estimates.estimate(prover, &mut draft, &item),
            None => estimates.by_sign(prover, &mut draft, &item, &squares),
        };
    }
    estimates.between_powers(prover, &mut draft);
    in_norms(prover, draft)
}
