//! Partial derivatives of formulas in smooth functions. They commute, by Schwarz's theorem, so a multi-index names each.

use rustc_hash::FxHashMap;

use super::{Fold, General, Op, Spatial, Symbol, Term};
use crate::number::{Binary, Unary};

/// A formula is not differentiated if it is larger, nor more often at once.
const MAX_NODES: usize = 20_000;
const MAX_ORDER: usize = 8;

/// The derivative along a basis vector, of a formula that is made of sums, products and some entire functions.
pub(super) struct Along<'a> {
    pub point: &'a Term,
    pub axis: &'a Term,
    /// Whether a function has continuous derivatives up to an order.
    pub is_smooth: &'a dyn Fn(&Term, usize) -> bool,
}

impl Along<'_> {
    /// It is the derivative wherever the formula and the axis are defined.
    pub fn derivative(&self, formula: &Term) -> Option<Term> {
        let varying = Some(formula).filter(|own| !own.is_uncertain())?.dependents(std::slice::from_ref(self.point));
        let (mut known, parts) = (FxHashMap::default(), formula.subterms());
        for part in parts.iter().filter(|part| varying.contains(**part) && parts.len() <= MAX_NODES) {
            let of = |inner: &Term| {
                if varying.contains(inner) { known.get(inner).cloned() } else { Some(inner.zero_like()) }
            };
            let own = self.by_operation(part, &of, &|inner| !varying.contains(inner));
            known.extend(own.map(|own| ((*part).clone(), own)));
        }
        if varying.contains(formula) { known.remove(formula) } else { Some(formula.zero_like()) }
    }

    fn by_operation(
        &self,
        term: &Term,
        of: &dyn Fn(&Term) -> Option<Term>,
        is_fixed: &dyn Fn(&Term) -> bool,
    ) -> Option<Term> {
        let with = |a: Term, b: Term| term.with_args(vec![a, b]);
        Some(match (term.op(), term.args()) {
            _ if term == self.point => self.axis.clone(),
            (Op::Neg | Op::Add | Op::Sub | Op::General(General::Symbol(Symbol::Transpose | Symbol::Trace)), args) => {
                term.with_args(args.iter().map(of).collect::<Option<_>>()?)
            }
            (Op::Mul | Op::General(General::Symbol(Symbol::Dot)) | Op::Binary(Binary::Div), [a, b]) if is_fixed(b) => {
                with(of(a)?, b.clone())
            }
            (Op::Mul | Op::General(General::Symbol(Symbol::Dot)), [a, b]) if is_fixed(a) => with(a.clone(), of(b)?),
            (Op::Mul | Op::General(General::Symbol(Symbol::Dot)), [a, b]) => {
                with(of(a)?, b.clone()) + with(a.clone(), of(b)?)
            }
            (Op::Binary(Binary::Pow), [a, k]) => k * a.powi(k.as_small_integer().filter(|k| *k >= 2)? - 1) * of(a)?,
            (Op::Unary(Unary::Exp), [a]) => term * of(a)?,
            (Op::Unary(Unary::Sin), [a]) => a.unary(Unary::Cos) * of(a)?,
            (Op::Unary(Unary::Cos), [a]) => -a.unary(Unary::Sin) * of(a)?,
            (Op::If, [condition, a, b]) if is_fixed(condition) => condition.choose(&of(a)?, &of(b)?),
            (Op::Fold(Fold::Sum, _), [first, last, ..]) if is_fixed(first) && is_fixed(last) => {
                let (index, body) = term.opened()?;
                Term::fold(Fold::Sum, &index, first, last, &self.derivative(&body)?)
            }
            (Op::General(General::Symbol(Symbol::Apply | Symbol::Partial)), [f, earlier @ .., x])
                if x == self.point =>
            {
                let index = earlier.first().map_or(self.axis.clone(), |earlier| earlier + self.axis);
                let is_known = is_fixed(f) && is_fixed(&index) && (self.is_smooth)(f, axes(&index)?.len());
                is_known.then(|| Term::symbol(Symbol::Partial, &[f, &index, x]))?
            }
            _ => return None,
        })
    }
}

/// The basis vectors that a multi-index is written as the sum of.
fn axes(index: &Term) -> Option<Vec<Term>> {
    match (index.op(), index.args()) {
        (Op::Add, [earlier, axis]) if axis.as_spatial() == Some(Spatial::Basis) => {
            Some([axes(earlier)?, vec![axis.clone()]].concat()).filter(|all| all.len() <= MAX_ORDER)
        }
        _ => (index.as_spatial() == Some(Spatial::Basis)).then(|| vec![index.clone()]),
    }
}

/// The body of a function at a new point, if it has a value everywhere, and derivatives of every order by its form.
fn smooth_body(f: &Term) -> Option<(Term, Term)> {
    let point = Term::fresh_of(f.sort().signature()?.0.first()?);
    let body = Some(f.at(&point)).filter(|body| !body.is_condition() && body.defined() == Term::truth(true))?;
    Along { point: &point, axis: &Term::fresh_of(point.sort()), is_smooth: &|_, _| false }.derivative(&body)?;
    Some((point, body))
}

pub(super) fn is_smooth(f: &Term) -> bool {
    smooth_body(f).is_some()
}

/// A partial derivative of such a function.
pub(super) fn of_formula(f: &Term, index: &Term, x: &Term) -> Option<Term> {
    let (point, body) = smooth_body(f)?;
    let along = |formula: Term, axis: &Term| {
        Along { point: &point, axis, is_smooth: &|_, _| false }.derivative(&formula).filter(Term::has_few_binders)
    };
    Some(axes(index)?.iter().try_fold(body, along)?.substitute(&point, x).reading(&[index.clone(), x.clone()]))
}
