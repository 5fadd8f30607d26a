//! Self-adjoint operators that need not be bounded, and spectral projections.
//!
//! Such an operator is a map that has values on its domain. While a formula is read, a matrix stands in for it, so that
//! it can be scaled and shifted. Each use that has a meaning takes the stand-in out, and any other is refused.

use super::{Elaborated, Scope, error};
use crate::formula::syntax::Span;
use crate::formula::{General, Op, Sort, Space, Spatial, Symbol, Term};

pub(super) fn misused<T>(map: &Term, span: &Span) -> Elaborated<T> {
    let help = "for `M = a*L + b*I`, write `M*x`, `x in dom(M)`, `inv(M)`, `exp(M)`, `spectrum(M, lo, hi)` or \
                `spectral(M, lo, hi)`; for a product, write `L*(A*x)`";
    error(format!("`{map}` need not be bounded, and cannot be used in this way"), span, help)
}

/// `scale*map + shift*I`.
pub(super) struct Affine {
    map: Term,
    scale: Term,
    shift: Term,
}

impl Affine {
    /// A bounded operator as a map.
    pub fn of(matrix: &Term, space: Space) -> Affine {
        let x = Term::fresh_of(&Sort::vector(space));
        Affine { map: (matrix * &x).of(&x), scale: Term::one(), shift: Term::zero() }
    }

    pub fn coefficients(&self) -> Vec<Term> {
        vec![self.scale.clone(), self.shift.clone()]
    }

    /// `0*L` has a value on the whole space.
    pub fn at(&self, x: &Term) -> Term {
        let image = self.scale.equals(&Term::zero()).choose(&x.zero_like(), &(&self.scale * self.map.at(x)));
        if self.shift.is_zero() { image.reading(std::slice::from_ref(x)) } else { image + &self.shift * x }
    }

    pub fn function(&self, f: impl FnOnce(Term) -> Term) -> Term {
        let t = Term::fresh(false);
        Term::symbol(Symbol::Calculus, &[&self.map, &f(&self.scale * &t + &self.shift).of(&t)])
            .reading(&self.coefficients())
    }

    pub fn projection(&self, lower: Option<&Term>, upper: Option<&Term>) -> Term {
        let is_inside =
            |t: Term| Term::all(lower.map(|end| t.at_least(end)).into_iter().chain(upper.map(|end| t.at_most(end))));
        let ends = Vec::from_iter(lower.into_iter().chain(upper).cloned());
        self.function(|t| is_inside(t).choose(&Term::one(), &Term::zero())).reading(&ends)
    }
}

/// The coefficients of `operator` and of `I`, if the term is a combination of these.
fn coefficients(term: &Term, operator: &Term) -> Option<[Term; 2]> {
    let of = |part: &Term| coefficients(part, operator);
    let times =
        |factor: &Term, own: Term| if own.is_zero() { own.reading(std::slice::from_ref(factor)) } else { factor * own };
    Some(match (term.op(), term.args()) {
        _ if term == operator => [Term::one(), Term::zero()],
        (Op::General(General::In(_, Spatial::Identity)), _) => [Term::zero(), Term::one()],
        (Op::Neg, [a]) => of(a)?.map(|own| -own),
        (Op::Mul, [factor, a]) if factor.is_number() => of(a)?.map(|own| times(factor, own)),
        // `L - L` would have the domain of `L`.
        (Op::Add | Op::Sub, [a, b]) if !a.contains(operator) || !b.contains(operator) => {
            let (a, b) = (of(a)?, of(b)?);
            [0, 1].map(|part| Term::apply(term.op().clone(), vec![a[part].clone(), b[part].clone()]))
        }
        _ => return None,
    })
}

impl Scope {
    /// `None` if the term has no such operator in it.
    pub(super) fn unbounded(&self, term: &Term, span: &Span) -> Elaborated<Option<Affine>> {
        let mut inside = self.operators.iter().filter(|(stand_in, _)| term.contains(stand_in));
        let Some((stand_in, map)) = inside.next() else { return Ok(None) };
        match coefficients(term, stand_in) {
            Some([scale, shift]) => Ok(Some(Affine { map: map.clone(), scale, shift })),
            None => misused(map, span),
        }
    }
}
