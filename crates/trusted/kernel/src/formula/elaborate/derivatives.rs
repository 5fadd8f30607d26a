//! The language's `diff` and `partial`.
//!
//! A derivative carries the conditions for its own existence, and differentiating those again multiplies its size. So
//! each one is remembered with a plain formula that it equals where everything is smooth, and higher ones use that.

use super::{Elaborated, Locals, Scope, error};
use crate::formula::partials::Along;
use crate::formula::syntax::{Name, Node, RangeSyntax, Span, Syntax};
use crate::formula::{Op, Regularity, Sort, Term};

/// What differentiating a node costs, in visits to syntax nodes.
const DIFFERENTIATION_FUEL: usize = 20;
/// A formula with derivatives in it that is larger, or partial, is differentiated only where it is smooth.
const MAX_NODES_WITH_KINKS: usize = 300;

/// At every point where `guard` holds, and near it in the real variables, a term is equal to `plain`.
pub(super) struct SmoothPart {
    guard: Term,
    plain: Term,
}

fn smooth(term: &Term) -> Term {
    let reals: Vec<Term> = term.variables().into_iter().filter(|variable| !variable.is_integer()).collect();
    term.regular(&reals, Regularity::Smooth)
}

/// `D(f, x) = diff(f, x)` is 0, since `f` is a number, but a reader takes it for the derivative of the argument.
fn refuse_idle_parameter(body: &Syntax, x: &Name, locals: &Locals) -> Elaborated<()> {
    let names = Vec::from_iter(body.free_names().into_iter().map(|(name, _)| name.text));
    let x = &x.text;
    let Some(other) = names.iter().find(|name| locals.has(name) && !names.contains(x)) else { return Ok(()) };
    let readings = format!("as 0, with `{other}` held fixed, or as the derivative of what `{other}` stands for");
    let help = format!("an argument is a number and not a formula: write `diff(..., {x})` around the formula itself");
    error(format!("this reads two ways: {readings}"), &body.span, help)
}

impl Scope {
    /// The body, the real variable in it that `name` stands for, and the point at which to differentiate.
    fn differentiated(&mut self, body: &Syntax, name: &Name, locals: &Locals) -> Elaborated<(Term, Term, Term)> {
        let x = &name.text;
        match (locals.get(x), self.value(x).cloned()) {
            (Some(coordinate), _) if locals.coordinates().contains(coordinate) => {
                Ok((self.number(body, locals)?, coordinate.clone(), coordinate.clone()))
            }
            (Some(point), _) => {
                self.as_number(point.clone(), &name.span)?;
                refuse_idle_parameter(body, name, locals)?;
                let real = Term::fresh(false);
                Ok((self.number(body, &locals.with(&name.text, real.clone()))?, real, point.clone()))
            }
            (_, Some(variable)) if variable.is_variable() && !variable.is_integer() => {
                // A stand-in is the previous value of an iteration, which may come to depend on any variable.
                let may_vary = |value: &Term| value.variables().iter().any(|v| *v == variable || v.is_stand_in());
                for (parameter, value) in locals.values.iter().filter(|(_, value)| may_vary(value)) {
                    let stand_in = Term::fresh_of(value.sort());
                    if self.number(body, &locals.with(parameter, stand_in.clone()))?.contains(&stand_in) {
                        let message = format!("the argument `{parameter}` may depend on `{x}`, so this reads two ways");
                        let help = format!(
                            "make `{x}` a parameter to hold `{parameter}` fixed, or put `diff` around the call"
                        );
                        return error(message, &body.span, help);
                    }
                }
                Ok((self.number(body, locals)?, variable.clone(), variable))
            }
            _ if self.globals.contains_key(&name.text) => {
                let help = format!("declare it as a real in `vars`, or define `g({x}) = diff(..., {x})` and call that");
                error(format!("`{}` is not a real variable", name.text), &name.span, help)
            }
            _ => self.unknown_name(name, locals),
        }
    }

    /// Declares a member of `smooth_functions(from, to)` or `smooth_functions(from, to, k)`.
    pub(super) fn smooth_function(&mut self, name: &Name, ranges: &[RangeSyntax], span: &Span) -> Elaborated {
        let help =
            "write `smooth_functions(R^d, R)`, or `smooth_functions(R^d, R^d, 2)` for two continuous derivatives";
        let order = match ranges {
            [_, _] => Some(-1),
            [_, _, RangeSyntax::Collection(k)] => {
                self.number(k, &Locals::default())?.as_small_integer().filter(|k| *k > 0)
            }
            _ => None,
        };
        let sorts = ranges.iter().take(2).map(|range| self.whole_sort(range, span, &Locals::default()));
        let sort = match &sorts.collect::<Elaborated<Vec<_>>>()?[..] {
            [Some(from), Some(to)] if from.column().is_some_and(|space| self.has_entries(space)) => {
                Sort::function(std::slice::from_ref(from), to.clone())
            }
            _ => None,
        };
        let Some((sort, order)) = sort.zip(order) else {
            return error("this is no class of smooth functions", span, help);
        };
        let function = Term::variable_of(&name.text, &sort, true);
        self.smooth.push((function.clone(), order));
        Ok(function)
    }

    /// `partial(formula, x[i])`.
    pub(super) fn partial(&mut self, arguments: &[Syntax], whole: &Span, locals: &Locals) -> Elaborated {
        let [body, Syntax { node: Node::Index(name, indices), .. }] = arguments else {
            return error("`partial` is not used in this way", whole, "write `partial(formula, x[i])`");
        };
        let x = self.operand(&Syntax { node: Node::Name(name.text.clone()), span: name.span.clone() }, locals)?;
        let (Some(space), [index]) = (x.sort().column().filter(|space| self.has_entries(*space)), &indices[..]) else {
            return self.mismatch(&x, "a vector in `R^d` with one index", &name.span, "write `partial(formula, x[i])`");
        };
        if !self.active.is_empty() {
            refuse_idle_parameter(body, name, locals)?;
        }
        let (point, axis) = (Term::fresh_of(x.sort()), Term::basis(space, &self.number(index, locals)?));
        let formula = self.sized_operand(body, &locals.with(&name.text, point.clone()))?;
        // A stand-in is the previous value of an iteration, which may come to depend on any variable.
        let sources = self.domains.sources(&x);
        if formula.variables().iter().any(|own| sources.contains(own) || own.is_stand_in()) {
            let message = format!(
                "this reads two ways: what it has beside `{0}` may be held fixed, or change with `{0}`",
                name.text
            );
            return error(message, &body.span, format!("write the formula in `{}` itself", name.text));
        }
        let is_smooth = |f: &Term, order: usize| {
            self.smooth.iter().any(|(own, most)| own == f && !(0..order as i64).contains(most))
        };
        let Some(derivative) = Along { point: &point, axis: &axis, is_smooth: &is_smooth }.derivative(&formula) else {
            let help = "it takes sums, products, whole powers, `exp`, `sin`, `cos`, and members of `smooth_functions` at the \
                        point itself, up to their order and at most 8 times";
            return error("`partial` cannot differentiate this", &body.span, help);
        };
        // Where such a formula has a value does not depend on the point.
        Ok(derivative.reading(&[formula, axis]).substitute(&point, &x).reading(&[x]))
    }

    pub(super) fn diff(&mut self, body: &Syntax, name: &Name, locals: &Locals) -> Elaborated {
        let (function, x, point) = self.differentiated(body, name, locals)?;
        if function.has_operator() {
            return Ok(Term::operator("diff", vec![function, x]));
        }
        if self.reads_pending_element(&function) {
            let help = "give the derivative its own recurrence";
            return error("a recurrence cannot differentiate its own elements", &body.span, help);
        }
        if function.is_general()
            && self.spaces().iter().any(|space| space.dimension.as_ref().is_some_and(|size| size.contains(&x)))
        {
            return error(
                format!("a dimension depends on `{}`", name.text),
                &name.span,
                "differentiate along another variable",
            );
        }
        if function.is_general() && self.domains.depends_on(&x) {
            return error(
                format!("a domain depends on `{}`", name.text),
                &name.span,
                "differentiate along another variable",
            );
        }
        let function = function.unrolled();
        // With vectors, or functions that are variables, the chain rule is left to a proof.
        if function.dependents(std::slice::from_ref(&x)).iter().any(Term::is_opaque) {
            return Ok(function.of(&x).gradient(&point));
        }
        let parts = function.subterms();
        self.fuel = self.fuel.saturating_sub(DIFFERENTIATION_FUEL * parts.len());
        if self.fuel == 0 {
            return error("this formula is too large to differentiate", &body.span, "write the derivative out");
        }

        let inner: Vec<_> = parts.iter().filter_map(|part| self.smooth_parts.get_key_value(*part)).collect();
        let core = function
            .replace(&inner.iter().map(|(term, part)| ((*term).clone(), part.plain.clone())).collect::<Vec<_>>());
        let guards = inner.iter().map(|(_, part)| part.guard.clone()).chain([smooth(&core)]);
        let guard = Term::all(Term::all(guards).operands(&Op::And));
        let plain = core.derivative(&x).filter(|plain| !plain.is_uncertain() && !guard.is_uncertain());
        let has_few_kinks = core.is_total() && parts.len() <= MAX_NODES_WITH_KINKS;
        let elsewhere = || match has_few_kinks {
            true => function.diff(&x),
            false => function.defined().holds().choose(&Term::unknown(), &Term::undefined()),
        };
        let derivative = match &plain {
            _ if inner.is_empty() => function.diff(&x),
            Some(plain) => guard.choose(plain, &elsewhere()),
            None => elsewhere(),
        };
        let result = derivative.substitute(&x, &point).reading(std::slice::from_ref(&point));
        // Different functions can have the same unknown derivative. Only a term that shows its plain form identifies it.
        let shows =
            |plain: &Term| *derivative.op() == Op::If && derivative.args()[1] == *plain && *result.op() == Op::If;
        if let Some(plain) = plain.filter(shows).map(|plain| plain.substitute(&x, &point)) {
            let (guard, known) = (smooth(&point).and(&guard.substitute(&x, &point)), result.variables());
            if guard.variables().iter().all(|variable| known.contains(variable)) {
                self.smooth_parts.entry(result.clone()).or_insert(SmoothPart { guard, plain });
            }
        }
        Ok(result)
    }
}
