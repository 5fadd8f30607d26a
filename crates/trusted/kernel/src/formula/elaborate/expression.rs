//! Operators, names and calls.

use super::shapes::{OPEN, misshapen, sized};
use super::{Elaborated, Global, Locals, Scope, ScopeError, builtins, error, general_names};
use crate::formula::syntax::{Arguments, Form, FormulaError, Name, Node, Span, Syntax};
use crate::formula::{MAX_DEPTH, Symbol, Term};
use crate::number::Unary;

impl Scope {
    /// A term of any sort.
    pub fn term(&mut self, syntax: &Syntax, locals: &Locals) -> Elaborated {
        let too_large =
            || error("this formula is too large when written out", &syntax.span, "state it with `sum` or a sequence");
        let Some(fuel) = self.fuel.checked_sub(1) else { return too_large() };
        self.fuel = fuel;
        let term = self.node(syntax, locals)?;
        // Folding could drop such a part before the whole formula is looked at.
        if term.is_general() && (term.is_number() || term.is_condition()) {
            self.refuse_stand_ins(&term, &syntax.span)?;
        }
        if term.depth() > MAX_DEPTH || !term.has_few_binders() { too_large() } else { Ok(term) }
    }

    pub(super) fn numbers(&mut self, arguments: &[Syntax], locals: &Locals) -> Elaborated<Vec<Term>> {
        arguments.iter().map(|argument| self.number(argument, locals)).collect()
    }

    fn node(&mut self, syntax: &Syntax, locals: &Locals) -> Elaborated {
        if let Some((name, _)) = syntax.head().filter(|(name, _)| !locals.has(&name.text)) {
            self.refuse_capture(&name, locals.names())?;
        }
        Ok(match &syntax.node {
            Node::Number(value) => Term::number(value.clone()),
            Node::Name(text) => self.name(&Name { text: text.clone(), span: syntax.span.clone() }, locals)?,
            Node::Call(name, arguments) => self.call(name, arguments, syntax, locals)?,
            Node::Index(name, indices) => self.index(name, indices, syntax, locals)?,
            Node::Quantity { object, quantity, arguments } => self.quantity(object, quantity, arguments, locals)?,
            Node::Negate(a) => -self.operand(a, locals)?,
            Node::Entry(whole, indices) => {
                let value = self.operand(whole, locals)?;
                self.entry(&value, &whole.span, indices, locals)?
            }
            Node::Norm(a) => self.norm_of(a, locals)?,
            Node::Dot(a, b) => self.dot(a, b, locals)?,
            Node::Member(value, range) if let Some(class) = self.function_class(range, &syntax.span, locals)? => {
                self.membership(value, &class, locals)?
            }
            Node::Member(value, range) => {
                let (member, domain) = (self.operand(value, locals)?, self.range(range, &syntax.span, locals)?);
                self.refuse_stand_ins(&member, &value.span)?;
                let (_, member) = self.alike(&Term::fresh_of(&domain.sort()), &member, &value.span)?;
                domain.contains(&member).reading(&[member]).guarded(&self.exists(&domain))
            }
            Node::Factorial(a) => (self.number(a, locals)? + 1).unary(Unary::Gamma),
            Node::Abs(a) => self.number(a, locals)?.abs(),
            Node::Sqrt(a) => self.number(a, locals)?.sqrt(),
            Node::Arithmetic(operator, a, b) => self.arithmetic(*operator, a, b, locals)?,
            Node::Chain(first, links) => {
                let mut left = (self.operand(first, locals)?, &**first);
                let mut comparisons = Vec::new();
                for (relation, side) in links {
                    let right = self.operand(side, locals)?;
                    comparisons.push(self.link((&left.0, left.1), *relation, (&right, side))?);
                    left = (right, side);
                }
                Term::all(comparisons)
            }
            Node::Not(a) => self.condition(a, locals)?.not(),
            Node::And(a, b) => self.condition(a, locals)?.and(&self.condition(b, locals)?),
            Node::Or(a, b) => self.condition(a, locals)?.or(&self.condition(b, locals)?),
            Node::Binding(_) | Node::Range(_) => {
                let help = "`name in range` belongs last in a built-in form such as `sum` or `all`";
                return error("a range is not allowed here", &syntax.span, help);
            }
        })
    }

    fn name(&mut self, name: &Name, locals: &Locals) -> Elaborated {
        let text = name.text.as_str();
        let needs = |what: &str, example: String| {
            error(format!("`{text}` is {what}"), &name.span, format!("write `{example}`"))
        };
        match (locals.get(text), self.globals.get(text)) {
            (Some(value), _) | (_, Some(Global::Value(value))) => Ok(value.clone()),
            (_, Some(Global::Let(index))) if self.definitions[*index].form == Form::Value => {
                self.expand(*index, Vec::new(), &name.span)
            }
            (_, Some(Global::Let(_))) => needs("a function", format!("{text}(...)")),
            (_, Some(Global::Space(_))) => needs("a space", format!("x in {text}")),
            (_, Some(Global::Reserved)) => Self::too_early(name),
            (_, Some(Global::Sequence(_) | Global::Indexed(_))) => needs("a sequence", format!("{text}[k]")),
            (_, Some(Global::Object(_))) => needs("an object", format!("{text}.quantity")),
            _ if text == "integers" && self.is_library => Ok(Term::numbers(true)),
            _ if text == "outcome" && self.is_library => Ok(self.outcome()),
            _ if text == "I" => Ok(Term::identity(OPEN)),
            _ if text == "pi" => Ok(Term::pi()),
            _ if text == "e" => Ok(Term::one().exp()),
            _ if text == "inf" => {
                error("`inf` is not a number", &name.span, "it can only end a range, as in `x in [0, inf)`")
            }
            _ if builtins::is_built_in(text) || (text.len() > 1 && general_names().any(|known| known == text)) => {
                let help = format!("call it, as in `{text}(x)`, or declare `{text}` in `vars`, `sweep` or `let`");
                error(format!("`{text}` is a built-in function here"), &name.span, help)
            }
            _ => self.unknown_name(name, locals),
        }
    }

    fn too_early(name: &Name) -> Elaborated {
        let message = format!("`{}` is used before its shape is known", name.text);
        error(message, &name.span, "declare it earlier in `vars`. An object can only depend on numbers")
    }

    /// A declared function or sequence at an argument.
    fn applied(&self, function: &Term, argument: &Term, span: &Span) -> Elaborated {
        match function.sort().signature() {
            Some(([sort], _))
                if let argument = sized(argument, sort.square())
                    && argument.sort() == sort =>
            {
                Ok(function.at(&argument))
            }
            Some(([sort], _)) => self.mismatch(argument, &self.describe(sort), span, "see the function's declaration"),
            _ => self.mismatch(function, "a function", span, "for a product, use `*`"),
        }
    }

    /// `name(arguments)`, where the arguments have been read already, from the given places.
    pub(super) fn apply(&mut self, name: &Name, arguments: Vec<Term>, spans: &[Span], locals: &Locals) -> Elaborated {
        if self.domains.is_used()
            && let Some(function) =
                self.name(name, locals).ok().filter(|own| self.domains.space_of(own.sort()).is_some())
        {
            let [x] = &arguments[..] else { return builtins::wrong_count(name, 1, arguments.len()) };
            return self.value_at(&function, x, &spans[0]);
        }
        let text = name.text.as_str();
        let global = self.globals.get(text).filter(|_| locals.get(text).is_none());
        if let Some(function) = locals.get(text).or(self.value(text)).filter(|value| value.sort().signature().is_some())
        {
            let [argument] = &arguments[..] else { return builtins::wrong_count(name, 1, arguments.len()) };
            return self.applied(function, argument, &spans[0]);
        }
        if let (None, "exp", [matrix]) = (global, text, &arguments[..])
            && (!locals.has(text) && !matrix.is_number() && matrix.sort().square().is_some())
        {
            let operator = self.unbounded(matrix, &spans[0])?;
            return Ok(operator.map_or_else(|| Term::symbol(Symbol::Exp, &[matrix]), |own| own.function(|t| t.exp())));
        }
        if !matches!(global, Some(Global::Let(_) | Global::Reserved)) {
            arguments
                .iter()
                .zip(spans)
                .try_for_each(|(argument, span)| self.as_number(argument.clone(), span).map(drop))?;
        }
        match global {
            Some(&Global::Let(index)) if let Form::Function(parameters) = &self.definitions[index].form => {
                if parameters.len() != arguments.len() {
                    return builtins::wrong_count(name, parameters.len(), arguments.len());
                }
                self.expand(index, arguments, &name.span)
            }
            Some(Global::Object(_)) => {
                self.exported(name, &Name { text: "at".into(), span: name.span.clone() }, &arguments, locals)
            }
            Some(Global::Reserved) => Self::too_early(name),
            // A parameter may be given a function.
            _ if locals.has(text) && !self.active.is_empty() => misshapen(
                format!("`{text}` is not a function"),
                &name.span,
                format!("for a product, write `{text}*(...)`"),
            ),
            Some(Global::Sequence(_) | Global::Indexed(_)) => {
                error(format!("`{text}` is a sequence"), &name.span, format!("write `{text}[k]`"))
            }
            _ if global.is_some() || locals.get(text).is_some() || text == "pi" || text == "e" => {
                error(format!("`{text}` is not a function"), &name.span, format!("for a product, write `{text}*(...)`"))
            }
            _ if let Some(&(_, count)) = locals.operators.iter().find(|(known, _)| *known == text) => {
                if count != arguments.len() {
                    return builtins::wrong_count(name, count, arguments.len());
                }
                Ok(Term::operator(text, arguments))
            }
            _ => match builtins::function(name, &arguments, self.log_base.as_ref())? {
                Some(term) => Ok(term),
                None => self.unknown_name(name, locals),
            },
        }
    }

    fn call(&mut self, name: &Name, arguments: &[Syntax], whole: &Syntax, locals: &Locals) -> Elaborated {
        let shadowed = locals.get(&name.text).is_some() || self.globals.contains_key(&name.text);
        if !shadowed && let Some(term) = self.special_form(name, arguments, &whole.span, locals)? {
            return Ok(term);
        }
        let mut values = Vec::new();
        for argument in arguments {
            let value = self.term(argument, locals)?;
            if !shadowed && !value.is_number() && !builtins::is_built_in(&name.text) && locals.operators.is_empty() {
                return self.unknown_name(name, locals);
            }
            values.push(if value.is_condition() { self.as_number(value, &argument.span)? } else { value });
        }
        self.apply(name, values, &Vec::from_iter(arguments.iter().map(|argument| argument.span.clone())), locals)
    }

    fn index(&mut self, name: &Name, indices: &[Syntax], whole: &Syntax, locals: &Locals) -> Elaborated {
        let text = name.text.as_str();
        let is_value = |global: &Global| match global {
            Global::Let(index) => self.definitions[*index].form == Form::Value,
            global => matches!(global, Global::Value(_) | Global::Reserved),
        };
        if locals.vector(text).is_empty() && (locals.has(text) || self.globals.get(text).is_some_and(is_value)) {
            return match self.name(name, locals)? {
                value if value.is_number() => misshapen(
                    format!("`{text}` is not a sequence"),
                    &name.span,
                    "for a product, use `*` and round brackets",
                ),
                value => self.entry(&value, &name.span, indices, locals),
            };
        }
        let [index] = indices else {
            return error(format!("`{text}` takes one index"), &whole.span, format!("write `{text}[k]`"));
        };
        let position = self.number(index, locals)?;
        if let entries @ [_, ..] = locals.vector(text) {
            let axis = position.as_small_integer().and_then(|axis| usize::try_from(axis).ok()?.checked_sub(1));
            if let Some(coordinate) = axis.and_then(|axis| entries.get(axis)) {
                return Ok(coordinate.clone());
            }
            let help = format!("indices run from 1 to {}", entries.len());
            return error(format!("there is no coordinate `{text}[{position}]`"), &index.span, help);
        }
        match (locals.get(text), self.globals.get(text)) {
            (None, Some(Global::Sequence(_))) => self.element(name, &position, &index.span),
            (None, Some(Global::Indexed(sequence))) => Ok(sequence.at(&position)),
            (None, None) => self.unknown_name(name, locals),
            _ => error(format!("`{text}` is not a sequence"), &name.span, "for a product, use `*` and round brackets"),
        }
    }

    fn quantity(&mut self, object: &Name, quantity: &Name, arguments: &Arguments, locals: &Locals) -> Elaborated {
        let arguments = match arguments {
            Arguments::None => Vec::new(),
            Arguments::Indices(arguments) | Arguments::Reals(arguments) => self.numbers(arguments, locals)?,
        };
        self.exported(object, quantity, &arguments, locals)
    }

    fn exported(&mut self, object: &Name, quantity: &Name, arguments: &[Term], locals: &Locals) -> Elaborated {
        let text = &object.text;
        match (locals.get(text), self.globals.get(text)) {
            (None, Some(Global::Object(Some(exports)))) => {
                // A closed form may be large, and need not read every argument.
                let value = exports.quantity(quantity, arguments)?;
                self.fuel = self.fuel.saturating_sub(value.subterms().len() / 16);
                Ok(value.reading(arguments))
            }
            (None, Some(Global::Object(None))) => {
                let error = FormulaError::new(format!("the object `{}` depends on itself", object.text), &object.span);
                Err(ScopeError { waiting_for: Some(object.text.clone()), ..error.into() })
            }
            (None, None) => self.unknown_name(object, locals),
            _ => error(format!("`{text}` is not an object"), &object.span, "objects are declared as `[object.NAME]`"),
        }
    }
}
