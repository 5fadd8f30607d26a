//! Existence, suprema, and what holds as a name approaches a target.
//!
//! From each side, an approach is a formula in a number that grows: `x`, `-x`, or `target ± 1/x`.

use super::binders::limit;
use super::linear::is_infinity;
use super::{Domain, Elaborated, End, Locals, Scope, error};
use crate::formula::syntax::{Binding, Name, Node, RangeSyntax, Span, Syntax};
use crate::formula::{Symbol, Term};
use crate::number::Signs;

/// How each is called.
pub(super) const USAGES: [(&str, &str); 7] = [
    ("exists", "exists(condition, x in range)"),
    ("supremum", "supremum(f, x in range)"),
    ("infimum", "infimum(f, x in range)"),
    ("eventually", "eventually(condition, n in 1.. -> inf)"),
    ("limit", "limit(f, h in (0, 1] -> 0)"),
    ("big_o", "big_o(f, g, n in 1.. -> inf)"),
    ("little_o", "little_o(f, g, n in 1.. -> inf)"),
];

struct Approach {
    bound: Term,
    /// For each side, that the range has points arbitrarily near the target there, and the point as `bound` grows.
    sides: Vec<(Term, Term)>,
    /// That it means something.
    is_valid: Term,
}

impl Approach {
    /// The condition has a value and is true, near enough on each side.
    fn holds_near(&self, condition: &Term) -> Term {
        let (range, x) = (Term::numbers(self.bound.is_integer()), &self.bound);
        let near = |point: &Term| Term::eventually(&range, &condition.substitute(x, point).holds().of(x));
        let sides = self.sides.iter().filter(|_| *condition != Term::truth(true));
        Term::all(sides.map(|(is_present, point)| is_present.not().or(&near(point))))
    }

    /// The condition, made undefined unless each of the formulas has values near the target.
    fn reading(&self, condition: Term, formulas: &[Term]) -> Term {
        condition.guarded(&self.is_valid.and(&self.holds_near(&Term::all(formulas.iter().map(Term::defined)))))
    }

    fn limit(&self, formula: &Term) -> Term {
        let from = |point: &Term| {
            limit(self.bound.is_integer(), |t| formula.substitute(&self.bound, &point.substitute(&self.bound, t)))
        };
        let value = match &self.sides[..] {
            [(is_above, above), (is_below, below)] => {
                let (above, below) = (from(above), from(below));
                is_above.choose(&is_below.choose(&above.guarded(&above.same(&below)), &above), &below)
            }
            [(_, only)] => from(only),
            _ => formula.undefined_like(),
        };
        value.guarded(&self.is_valid)
    }
}

impl Scope {
    fn approach(&mut self, range: &RangeSyntax, target: &Syntax, span: &Span, locals: &Locals) -> Elaborated<Approach> {
        let domain = self.range(range, span, locals)?;
        let (bound, mut exists) = (Term::fresh(matches!(domain, Domain::Integers { .. })), self.exists(&domain));
        let is_endless = match &domain {
            Domain::Reals { lower, upper } => [lower.is_none(), upper.is_none()],
            Domain::Integers { first, last } => [first.is_none(), last.is_none()],
            _ => return error("a target is approached through numbers", span, "write `1.. -> inf` or `(0, 1] -> 0`"),
        };
        let sides = match (&target.node, &domain) {
            _ if is_infinity(target) => vec![(Term::truth(is_endless[1]), bound.clone())],
            (Node::Negate(inner), _) if is_infinity(inner) => vec![(Term::truth(is_endless[0]), -&bound)],
            (_, Domain::Reals { lower, upper }) => {
                let (target, step) = (self.number(target, locals)?, Term::one() / &bound);
                let is = |signs, end: &Option<End>| Term::all(end.iter().map(|end| target.compare(signs, &end.value)));
                exists = exists.and(&target.defined());
                vec![
                    (is(Signs::NON_NEGATIVE, lower).and(&is(Signs::NEGATIVE, upper)), &target + &step),
                    (is(Signs::POSITIVE, lower).and(&is(Signs::NON_POSITIVE, upper)), &target - &step),
                ]
            }
            _ => self.number(target, locals).map(|_| Vec::new())?,
        };
        let is_valid = exists.and(&Term::any(sides.iter().map(|(is_present, _)| is_present.clone())));
        Ok(Approach { bound, sides, is_valid })
    }

    /// The call, or `None` if there is no such form.
    pub(super) fn over_range(
        &mut self,
        name: &Name,
        arguments: &[Syntax],
        whole: &Span,
        locals: &Locals,
    ) -> Elaborated<Option<Term>> {
        let Some((form, usage)) = USAGES.into_iter().find(|(known, _)| *known == name.text) else { return Ok(None) };
        let misused = || error(format!("`{form}` is not used in this way"), whole, format!("write `{usage}`"));
        let Some((Syntax { node: Node::Binding(binding), .. }, formulas)) = arguments.split_last() else {
            return misused();
        };
        let Binding { name, range, span } = &**binding;
        let RangeSyntax::Approach(range, target) = range else {
            return Ok(Some(match (form, formulas) {
                ("exists", [condition]) => self.quantified(false, condition, binding, locals)?,
                ("supremum" | "infimum", [f]) => {
                    let signed = |term: Term| if form == "infimum" { -term } else { term };
                    let [range, f, exists] =
                        self.on_range(binding, locals, |scope, inside| scope.number(f, inside).map(signed))?;

                    signed(Term::symbol(Symbol::Supremum, &[&range, &f])).guarded(&exists)
                }
                _ => return misused(),
            }));
        };
        let approach = self.approach(range, target, span, locals)?;
        let inside = &locals.with(&name.text, approach.bound.clone());
        Ok(Some(match (form, formulas) {
            ("limit", [f]) => approach.limit(&self.sized_operand(f, inside)?),
            ("eventually", [condition]) => {
                let condition = self.condition(condition, inside)?;
                approach.reading(approach.holds_near(&condition), &[condition])
            }
            ("big_o" | "little_o", [f, g]) => {
                let (f, g, constant) = (self.norm_of(f, inside)?, self.norm_of(g, inside)?, Term::fresh(false));
                let is_bounded = approach.holds_near(&f.at_most(&(&constant * &g)));
                let for_all = |condition: Term| {
                    Term::every(&constant.has_sign(Signs::POSITIVE).of(&constant), &condition.of(&constant))
                };
                approach.reading(
                    if form == "big_o" { for_all(is_bounded.not()).not() } else { for_all(is_bounded) },
                    &[f, g],
                )
            }
            _ => return misused(),
        }))
    }
}
