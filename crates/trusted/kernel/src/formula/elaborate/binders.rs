//! The forms whose last argument binds a name: sums, products, extremes, integrals and `all`.

use super::{Domain, Elaborated, End, Locals, Scope};
use crate::formula::syntax::{Binding, Syntax};
use crate::formula::{Fold, Symbol, Term};

/// Inside an object, a sum over at most this many coordinates is written out, so that `x[j]` has a meaning.
const MAX_COORDINATE_SUM: i64 = 100_000;

/// The limit of a term as a new variable grows.
pub(super) fn limit(integer: bool, term_in: impl FnOnce(&Term) -> Term) -> Term {
    let variable = Term::fresh(integer);
    Term::symbol(Symbol::Limit, &[&Term::numbers(integer), &term_in(&variable).of(&variable)])
}

/// The integral as the sum of the limits at its open ends, each taken from one point between them.
fn improper(bound: &Term, lower: Option<&End>, upper: Option<&End>, body: &Term) -> Term {
    let centre = match (lower, upper) {
        (Some(end), _) | (_, Some(end)) if end.closed => end.value.clone(),
        (Some(lower), Some(upper)) => (&lower.value + &upper.value) / 2,
        (Some(lower), None) => &lower.value + 1,
        (None, Some(upper)) => &upper.value - 1,
        (None, None) => Term::zero(),
    };
    let towards = |end: Option<&End>, far: fn(&Term) -> Term, t: &Term| {
        end.map_or_else(|| far(t), |end| &end.value + (&centre - &end.value) / t)
    };
    let is_open = |end: Option<&End>| end.is_none_or(|end| !end.closed);
    let integral = |from: &Term, to: &Term| Term::fold(Fold::Integral, bound, from, to, body);
    let below = is_open(lower).then(|| limit(false, |t| integral(&towards(lower, |t| -t, t), &centre)));
    let above = is_open(upper).then(|| limit(false, |t| integral(&centre, &towards(upper, Term::clone, t))));
    Term::sum(below.into_iter().chain(above))
}

impl Scope {
    /// A range as a set and a formula as a function on it, and the condition under which the range means something.
    pub(super) fn on_range(
        &mut self,
        binding: &Binding,
        locals: &Locals,
        read: impl FnOnce(&mut Scope, &Locals) -> Elaborated,
    ) -> Elaborated<[Term; 3]> {
        let domain = self.domain(binding, locals)?;
        let point = Term::fresh_of(&domain.sort());
        let bound = if matches!(domain, Domain::Integers { .. }) { Term::fresh(true) } else { point.clone() };
        let body = read(self, &locals.with(&binding.name.text, bound.clone()))?;
        match (Term::lambda(std::slice::from_ref(&point), &domain.contains(&point)), Term::lambda(&[bound], &body)) {
            (Some(range), Some(body)) if !range.sort().is_higher() => Ok([range, body, self.exists(&domain)]),
            _ => super::error("a bound name is no function, set or sequence", &binding.span, "declare it in `vars`"),
        }
    }

    /// `all(condition, binding)`, or else `exists`. It is undefined where an end of the range is.
    pub(super) fn quantified(
        &mut self,
        is_all: bool,
        condition: &Syntax,
        binding: &Binding,
        locals: &Locals,
    ) -> Elaborated {
        let signed = |condition: Term| if is_all { condition } else { condition.not() };
        let read = |scope: &mut Scope, inside: &Locals| scope.condition(condition, inside).map(signed);
        let [all, exists] = match self.over_functions(binding, locals, &read)? {
            Some(found) => found,
            None => self
                .on_range(binding, locals, read)
                .map(|[range, body, exists]| [Term::every(&range, &body), exists])?,
        };
        Ok(signed(all).guarded(&exists))
    }

    /// `None` if the fold does not take such a range. `sign` is -1 for a minimum, and otherwise 1.
    pub(super) fn fold(
        &mut self,
        fold: Fold,
        sign: i64,
        body: &Syntax,
        binding: &Binding,
        locals: &Locals,
    ) -> Elaborated<Option<Term>> {
        if fold == Fold::Integral
            && let Some(integral) = self.domain_integral(body, binding, locals)?
        {
            return Ok(Some(integral));
        }
        let (name, domain) = (&binding.name.text, self.domain(binding, locals)?);
        let signed = |term: Term| if sign < 0 { -term } else { term };
        let is_in_object = !locals.coordinates().is_empty();
        if let Domain::Integers { first: Some(first), last: Some(last) } = &domain
            && let (Some(first), Some(last)) = (first.as_small_integer(), last.as_small_integer())
            && (fold.is_discrete() && is_in_object && last.saturating_sub(first) < MAX_COORDINATE_SUM)
        {
            let terms =
                (first..=last).map(|index| self.number(body, &locals.with(name, Term::number(index))).map(signed));
            return Ok(Some(signed(fold.join(terms.collect::<Elaborated<_>>()?))));
        }
        let bound = Term::fresh(fold.is_discrete());
        let inside = locals.with(name, bound.clone());
        let body =
            if fold == Fold::Sum { self.sized_operand(body, &inside)? } else { signed(self.number(body, &inside)?) };
        let between = |lower: &Term, upper: &Term| signed(Term::fold(fold, &bound, lower, upper, &body));
        Ok(Some(match (&domain, fold) {
            (Domain::Integers { first: Some(first), last: Some(last) }, _) if fold.is_discrete() => {
                between(first, last)
            }
            (Domain::Integers { first: Some(first), last: None }, Fold::Sum | Fold::Product) => {
                limit(true, |last| between(first, last))
            }
            (Domain::Reals { lower: Some(lower), upper: Some(upper) }, _) if !fold.is_discrete() => {
                let proper = between(&lower.value, &upper.value);
                let is_plain = (lower.closed && upper.closed) || (body.is_total() && body.is_continuous());
                if is_plain || fold == Fold::Pieces || is_in_object || self.ignores_open_ends {
                    return Ok(Some(proper));
                }
                // Where the proper integral exists the two agree, so the first tests only make the choice easy.
                let at_ends = [lower, upper].map(|end| body.substitute(&bound, &end.value).defined());
                let is_proper = Term::all(at_ends).and(&proper.defined());
                is_proper.choose(&proper, &improper(&bound, Some(lower), Some(upper), &body))
            }
            (Domain::Reals { lower, upper }, Fold::Integral) => improper(&bound, lower.as_ref(), upper.as_ref(), &body),
            _ => return Ok(None),
        }))
    }
}
