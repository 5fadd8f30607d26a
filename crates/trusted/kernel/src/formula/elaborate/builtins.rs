//! The built-in functions, and the forms that bind a variable.

use std::sync::Arc;

use super::{Elaborated, Locals, Scope, error, touching};
use crate::formula::binder::{Member, Read, Recurrence, close};
use crate::formula::display::{BINARY_NAMES, FOLD_NAMES, UNARY_NAMES, named_in};
use crate::formula::syntax::{Name, Node, Role, Span, Syntax};
use crate::formula::{Fold, Term, facts};
use crate::number::{Binary, Signs, Unary};

const DERIVED: &[&str] = &[
    "pi", "e", "mod", "if", "log2", "log10", "relu", "phi", "Phi", "sum", "prod", "diff", "integral", "iterate",
    "pieces", "log", "sign", "log1p", "expm1", "softplus", "cot", "asinh", "acosh", "atanh", "arcsin", "arccos",
    "arctan",
];

pub fn names<'a>() -> impl Iterator<Item = &'a str> {
    let binary = BINARY_NAMES.iter().map(|(name, _)| *name).filter(|name| name.len() > 1);
    UNARY_NAMES.iter().map(|(name, _)| *name).chain(binary).chain(DERIVED.iter().copied())
}

pub fn is_built_in(name: &str) -> bool {
    names().any(|builtin| builtin == name)
}

/// Whether it is a built-in number.
pub fn is_constant(name: &str) -> bool {
    matches!(name, "e" | "pi")
}

pub(crate) fn wrong_count<T>(name: &Name, wanted: usize, given: usize) -> Elaborated<T> {
    let plural = if wanted == 1 { "" } else { "s" };
    let message = format!("`{}` takes {wanted} argument{plural}, not {given}", name.text);
    error(message, &name.span, "arguments are separated by commas; the decimal separator is a point")
}

/// A built-in function of numbers, or `None` if there is none of that name.
pub fn function(name: &Name, arguments: &[Term], log_base: Option<&Term>) -> Elaborated<Option<Term>> {
    let text = name.text.as_str();
    let log = |x: &Term, base: &Term| if *base == Term::one().exp() { x.ln() } else { x.binary(Binary::Log, base) };
    let (unary, binary) = (named_in(&UNARY_NAMES, text), named_in(&BINARY_NAMES, text));
    Ok(Some(match (text, arguments) {
        ("log", [x]) if let Some(base) = log_base => log(x, base),
        ("log", [_]) => {
            let help =
                "write `ln(x)`, `log2(x)` or `log10(x)`, or set `log = \"e\"`, \"2\" or \"10\" at the top of the file";
            return error("`log(x)` reads as `ln(x)`, `log2(x)` or `log10(x)`", &name.span, help);
        }
        ("log", [x, base]) => log(x, base),
        ("log2", [x]) => log(x, &Term::number(2)),
        ("log10", [x]) => log(x, &Term::number(10)),
        ("relu", [x]) => x.binary(Binary::Max, &Term::zero()),
        ("phi", [x]) => facts::normal_density(x),
        ("Phi", [x]) => (-x).unary(Unary::NormalTail),
        ("sign", [x]) => {
            let unless_positive = x.has_sign(Signs::ZERO).choose(&Term::zero(), &Term::number(-1));
            x.has_sign(Signs::POSITIVE).choose(&Term::one(), &unless_positive)
        }
        ("log1p", [x]) => (x + 1).ln(),
        ("expm1", [x]) => x.exp() - 1,
        ("softplus", [x]) => (x.exp() + 1).ln(),
        ("cot", [x]) => x.unary(Unary::Cos) / x.unary(Unary::Sin),
        ("asinh", [x]) => (x + (x.powi(2) + 1).sqrt()).ln(),
        ("acosh", [x]) => (x + (x.powi(2) - 1).sqrt()).ln(),
        ("atanh", [x]) => ((x + 1).ln() - (Term::one() - x).ln()) / 2,
        ("arcsin", [x]) => x.unary(Unary::Asin),
        ("arccos", [x]) => x.unary(Unary::Acos),
        ("arctan", [x]) => x.unary(Unary::Atan),
        ("mod", [x, y]) => x - y * (x / y).unary(Unary::Floor),
        ("min" | "max", [first, rest @ ..]) if let (Some(function), false) = (binary, rest.is_empty()) => {
            rest.iter().fold(first.clone(), |so_far, next| so_far.binary(function, next))
        }
        (_, [x]) if let Some(function) = unary => x.unary(function),
        (_, [x, y]) if let Some(function) = binary => x.binary(function, y),
        _ if binary.is_some() || text == "mod" => return wrong_count(name, 2, arguments.len()),
        _ if is_built_in(text) => return wrong_count(name, 1, arguments.len()),
        _ => return Ok(None),
    }))
}

impl Scope {
    /// A call whose arguments are not simply numbers, or `None` if `name` is no such form.
    pub(super) fn special_form(
        &mut self,
        name: &Name,
        arguments: &[Syntax],
        whole: &Span,
        locals: &Locals,
    ) -> Elaborated<Option<Term>> {
        let binding = if let Some(Node::Binding(binding)) = arguments.last().map(|last| &last.node) {
            Some(&**binding)
        } else {
            None
        };
        let usage = match name.text.as_str() {
            "all" => "all(condition, x in range)",
            "min" if binding.is_some() => "min(f, i in a..b)",
            "max" if binding.is_some() => "max(f, i in a..b)",
            "if" => "if(condition, then, otherwise)",
            "sum" => "sum(f, i in a..b)",
            "prod" => "prod(f, i in a..b)",
            "integral" => "integral(f, x in [a, b])",
            "pieces" => "pieces(f, x in [a, b])",
            "diff" => "diff(f, x)",
            "iterate" => "iterate(g, n, x)",
            _ if self.is_library
                && let Some(term) = self.in_library(name, arguments, locals)? =>
            {
                return Ok(Some(term));
            }
            "O" | "o" if arguments.len() == 1 && locals.operators.is_empty() => {
                let help = "write `big_o(f, g, n in 1.. -> inf)` or `little_o`, where the constant may depend on every \
                            other name, or `exists(all(f <= C*g, n in 1..), C in R)` with the `all`s that it may not";
                return error(format!("`{}(...)` does not say what its constant depends on", name.text), whole, help);
            }
            _ if let Some(term) = self.over_range(name, arguments, whole, locals)? => return Ok(Some(term)),
            "partial" if locals.operators.is_empty() => return self.partial(arguments, whole, locals).map(Some),
            _ if let Some(term) = self.about_domain(name, arguments, locals)? => return Ok(Some(term)),
            _ => return self.linear(name, arguments, locals),
        };
        let as_name = |syntax: &Syntax| syntax.head().filter(|(_, role)| *role == Role::Value).map(|(name, _)| name);
        let term = match (name.text.as_str(), arguments) {
            ("if", [condition, then, otherwise]) => Some(self.conditional(condition, then, otherwise, locals)?),
            ("diff", [body, variable]) if let Some(variable) = as_name(variable) => {
                Some(self.diff(body, &variable, locals)?)
            }
            ("iterate", [function, count, start]) if let Some(function) = as_name(function) => {
                Some(self.iterate(&function, count, start, locals)?)
            }
            (form, [body, _]) if let Some(binding) = binding => match form {
                "all" => Some(self.quantified(true, body, binding, locals)?),
                "min" => self.fold(Fold::Maximum, -1, body, binding, locals)?,
                "max" => self.fold(Fold::Maximum, 1, body, binding, locals)?,
                _ if let Some(fold) = named_in(&FOLD_NAMES, form) => self.fold(fold, 1, body, binding, locals)?,
                _ => None,
            },
            _ => None,
        };
        if term.is_none() {
            return error(format!("`{}` is not used in this way", name.text), whole, format!("write `{usage}`"));
        }
        Ok(term)
    }

    fn conditional(&mut self, condition: &Syntax, then: &Syntax, otherwise: &Syntax, locals: &Locals) -> Elaborated {
        let condition = self.condition(condition, locals)?;
        // A constant condition may guard a coordinate that does not exist.
        if !locals.coordinates().is_empty() && matches!(condition.op(), crate::formula::Op::Truth(_)) {
            return self.term(if condition == Term::truth(true) { then } else { otherwise }, locals);
        }
        match self.term(then, locals)? {
            first if first.is_condition() => {
                Ok(condition.and(&first).or(&condition.not().and(&self.condition(otherwise, locals)?)))
            }
            first if first.sort().spaces().is_none() => self.as_number(first, &then.span),
            first => {
                let second = self.operand(otherwise, locals)?;
                self.alike(&first, &second, &otherwise.span).map(|(first, second)| condition.choose(&first, &second))
            }
        }
    }

    /// `iterate(g, n, x)` is element `n` of the sequence `x, g(x), g(g(x)), ...`.
    fn iterate(&mut self, function: &Name, count: &Syntax, start: &Syntax, locals: &Locals) -> Elaborated {
        let (count, start) = (self.number(count, locals)?, self.sized_operand(start, locals)?);
        let [index, previous, first] = [Term::fresh(false), Term::stand_in(start.sort()), Term::stand_in(start.sort())];
        self.refuse_capture(function, locals.names())?;
        let step = self.apply(function, vec![previous.clone()], std::slice::from_ref(&function.span), locals)?;
        if step.is_condition() {
            let message = format!("`{}` gives a condition, not a number", function.text);
            return error(message, &function.span, "iterate a function of numbers");
        }
        let (_, step) = self.alike(&start, &step, &function.span)?;
        let captured: Vec<Term> = step.variables().into_iter().filter(|variable| *variable != previous).collect();
        let closed = |body: &Term| close(body, [&index, &previous, &first].into_iter().chain(&captured));
        let member = Member {
            name: format!("iterate_{}", function.text).into(),
            first: 0,
            bases: vec![closed(&first)],
            step: closed(&touching(step, std::slice::from_ref(&previous))),
            reads: vec![Read { member: 0, lag: 1 }],
        };
        let arguments: Vec<Term> = [start.clone()].into_iter().chain(captured).collect();
        self.refuse_held_fixed([&previous], &arguments, &function.span)?;
        Ok(Term::element(&Arc::new(Recurrence { members: vec![member] }), 0, &count, &arguments).reading(&[start]))
    }
}
