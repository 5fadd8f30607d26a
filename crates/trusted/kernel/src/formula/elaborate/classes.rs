//! The built-in functions of functions, of convex sets and of random variables.

use super::shapes::misshapen;
use super::{Elaborated, Global, Locals, Scope, domains, error, operators};
use crate::formula::syntax::{Form, Name, Node, Operator, Span, Syntax};
use crate::formula::{General, Op, Sort, Symbol, Term};

/// How each is called.
pub(super) const USAGES: [(&str, &str); 17] = [
    ("convex", "convex(f)` for `f: R^d -> R"),
    ("strongly_convex", "strongly_convex(f, mu)` for `f: R^d -> R"),
    ("lipschitz", "lipschitz(f, G)"),
    ("differentiable", "differentiable(f)` for `f: R^d -> R"),
    ("smooth", "smooth(f, L)` for `f: R^d -> R"),
    ("grad", "grad(f, x)` for `f: R^d -> R` and `x in R^d"),
    ("subgradient", "subgradient(g, f, x)` for `f: R^d -> R` and `g, x in R^d"),
    ("minimizes", "minimizes(x, f)` or `minimizes(x, f, K)"),
    ("prox", "prox(f, t, x)` for `f: R^d -> R` and `x in R^d"),
    ("proj", "proj(K, x)` for `K in convex_sets(R^d)` and `x in R^d"),
    ("monotone", "monotone(T)` for `T: R^d -> R^d"),
    ("strongly_monotone", "strongly_monotone(T, mu)` for `T: R^d -> R^d"),
    ("cocoercive", "cocoercive(T, beta)` for `T: R^d -> R^d"),
    ("E", "E(f)"),
    ("Var", "Var(f)"),
    ("P", "P(condition)"),
    ("independent", "independent(X, Y)"),
];

impl Scope {
    /// The call, or `None` if there is no such function.
    pub(super) fn class(&mut self, name: &Name, arguments: &[Syntax], locals: &Locals) -> Elaborated<Option<Term>> {
        let text = name.text.as_str();
        let Some((_, usage)) = USAGES.iter().find(|(known, _)| *known == text) else { return Ok(None) };
        // One argument is a function, on the space of the point that another gives.
        let (function, point) = match text {
            "E" | "Var" | "P" | "independent" => (None, None),
            "grad" | "proj" => (Some(0), Some(1)),
            "prox" => (Some(0), Some(2)),
            "subgradient" => (Some(1), Some(2)),
            "minimizes" => (Some(1), Some(0)),
            _ => (Some(0), None),
        };
        let point = point.and_then(|at| arguments.get(at));
        if let Some(Syntax { node: Node::Name(x), span, .. }) = point
            && let Some(given) = self.value(x).filter(|value| !locals.has(x) && value.sort().signature().is_some())
        {
            return self.mismatch(given, "a point", span, &format!("write `{usage}`"));
        }
        let point = point.map(|x| self.sized_operand(x, locals)).transpose()?;
        let mut args = Vec::new();
        for (position, argument) in arguments.iter().enumerate() {
            args.push(match text {
                _ if Some(position) == function => self.function(argument, point.as_ref().map(Term::sort), locals)?,
                "E" | "independent" => self.sized_operand(argument, locals)?,
                _ => self.term(argument, locals)?,
            });
        }
        for integrand in args.iter().filter(|_| function.is_none()) {
            let is_random = self.is_random(integrand);
            self.held_fixed.extend(integrand.variables().into_iter().filter(|own| is_random || own.is_stand_in()));
        }
        let symbol = |symbol, args: &[Term]| Term::checked(Op::General(General::Symbol(symbol)), args.to_vec());
        let (outcome, zero) = (&if function.is_none() { self.outcome() } else { Term::zero() }, Term::zero());
        let term = match (text, &args[..]) {
            ("convex", [f]) => Term::property("strongly_convex", &[f, &zero]),
            ("monotone", [t]) => Term::property("strongly_monotone", &[t, &zero]),
            ("differentiable", _) => symbol(Symbol::Differentiable, &args),
            ("smooth", [f, size]) => {
                Term::property(text, &[f, size]).map(|is| is.and(&Term::symbol(Symbol::Differentiable, &[f])))
            }
            ("minimizes", [x, f, set]) => Term::property("minimizes_on", &[x, f, set]),
            ("grad", _) => symbol(Symbol::Gradient, &args),
            ("prox", _) => symbol(Symbol::Prox, &args),
            ("proj", _) => symbol(Symbol::Projection, &args),
            ("E", [f]) => Some(f.unrolled().mean(outcome)),
            ("Var", [f]) if f.is_number() => Some(f.unrolled()).map(|f| (&f - f.mean(outcome)).powi(2).mean(outcome)),
            ("Var", [f]) => {
                let help = "for a vector, write `E(norm(g - E(g))^2)` or `E(outer(g - E(g), g - E(g)))`";
                return self.mismatch(f, "a number", &arguments[0].span, help);
            }
            ("P", [event]) if event.is_condition() => Some(event.unrolled().probability(outcome)),
            ("independent", [x, y]) => symbol(Symbol::Independent, &[x, y].map(|f| f.unrolled().of(outcome))),
            _ => Term::property(text, &Vec::from_iter(&args)),
        };
        match term {
            None => {
                let given = Vec::from_iter(args.iter().map(|arg| self.describe(arg.sort()))).join(" and ");
                misshapen(format!("`{text}` cannot take {given}"), &name.span, format!("write `{usage}`"))
            }
            term => Ok(term),
        }
    }

    /// A function by its name, or a sum of such. One of `let` takes an argument of the given sort, if there is one.
    pub(super) fn function(&mut self, syntax: &Syntax, sort: Option<&Sort>, locals: &Locals) -> Elaborated {
        match &syntax.node {
            Node::Arithmetic(Operator::Add, left, right) => {
                let f = self.function(left, sort, locals)?;
                let x = Term::fresh_of(f.sort().signature().map_or(&Sort::NUMBER, |(arguments, _)| &arguments[0]));
                match self.function(right, Some(x.sort()), locals)? {
                    g if g.sort() == f.sort() && !f.at(&x).is_condition() => Ok((f.at(&x) + g.at(&x)).of(&x)),
                    _ => misshapen("these cannot be added", &syntax.span, "add functions between the same spaces"),
                }
            }
            Node::Name(text)
                if let (false, Some(&Global::Let(index))) = (locals.has(text), self.globals.get(text))
                    && self.definitions[index].form != Form::Value =>
            {
                let name = Name { text: text.clone(), span: syntax.span.clone() };
                self.refuse_capture(&name, locals.names())?;
                let sorts = sort.map_or_else(|| self.argument_sorts(index), |sort| vec![sort.clone()]);
                let mut at = |x: Term| {
                    let value = self.apply(&name, vec![x.clone()], std::slice::from_ref(&name.span), locals);
                    self.argument_uses.retain(|(_, used)| *used != x);
                    value.map(|value| value.of(&x))
                };
                let readings = Vec::from_iter(sorts.iter().map(Term::fresh_of).map(&mut at));
                match Vec::from_iter(readings.iter().flatten())[..] {
                    [] => readings[readings.len() - 1].clone(),
                    [only] => Ok(only.clone()),
                    _ => {
                        let help =
                            format!("apply it somewhere in the check to a variable of one shape, as in `{text}(x)`");
                        error(format!("the shape of the argument of `{text}` is left open"), &name.span, help)
                    }
                }
            }
            _ => match self.term(syntax, locals)? {
                function if function.sort().signature().is_some() => Ok(function),
                other => self.mismatch(&other, "a function", &syntax.span, "give its name, from `vars` or `let`"),
            },
        }
    }

    pub(crate) fn function_or_random(&mut self, syntax: &Syntax) -> Elaborated {
        let outcome = Term::fresh(false);
        match self.term(syntax, &Locals::default()) {
            Ok(term) if let Some((_, values)) = self.pointwise(&term, &outcome, &syntax.span)? => {
                Ok(values.of(&outcome))
            }
            Ok(term) if self.is_random(&term) && term.sort().spaces().is_some() => {
                Ok(term.unrolled().of(&self.outcome()))
            }
            _ => self.function(syntax, None, &Locals::default()),
        }
    }

    /// The sorts at which a function of `let` has been applied, or else those of numbers and of the declared vectors.
    fn argument_sorts(&self, index: usize) -> Vec<Sort> {
        let used = self.argument_uses.iter().filter(|(own, _)| *own == index).map(|(_, argument)| argument.sort());
        let mut sorts = Vec::from_iter(used.cloned());
        if sorts.is_empty() {
            sorts.extend([Sort::NUMBER].into_iter().chain(self.vector_sorts.iter().cloned()));
        }
        sorts.sort_by_key(Sort::to_string);
        sorts.dedup();
        sorts
    }

    /// The variable that every random variable is a function of. Only `E` and its like bind it.
    pub(super) fn outcome(&mut self) -> Term {
        self.outcome.get_or_insert_with(|| Term::fresh(false)).clone()
    }

    pub(crate) fn has_outcome(&self) -> bool {
        self.outcome.is_some()
    }

    pub(super) fn is_random(&self, term: &Term) -> bool {
        self.outcome.as_ref().is_some_and(|outcome| term.contains(outcome))
    }

    /// A name that an expectation has held fixed cannot get a value from `sources` that are random, or may prove to be.
    pub(super) fn refuse_held_fixed<'a>(
        &self,
        names: impl IntoIterator<Item = &'a Term>,
        sources: &[Term],
        span: &Span,
    ) -> Elaborated<()> {
        let may_be_random = |variable: &Term| self.is_random(variable) || variable.is_stand_in();
        if names.into_iter().any(|name| self.held_fixed.contains(name))
            && Term::variables_of(sources).iter().any(may_be_random)
        {
            let message = "this reads two ways: an expectation in it may hold a random value fixed, or average over it";
            return error(message, span, "write the expectation out, with an independent copy for what is held fixed");
        }
        Ok(())
    }

    /// Refuses a term that has a stand-in for a function on a domain, or for a self-adjoint operator.
    pub(super) fn refuse_stand_ins(&self, term: &Term, span: &Span) -> Elaborated<()> {
        let variables =
            if self.domains.is_used() || !self.operators.is_empty() { term.variables() } else { Vec::new() };
        if let Some((_, map)) = self.operators.iter().find(|(stand_in, _)| variables.contains(stand_in)) {
            return operators::misused(map, span);
        } else if variables.iter().any(|variable| self.domains.is_stand_in(variable)) {
            return error("a function on a domain cannot be used in this way", span, domains::USES);
        }
        Ok(())
    }

    /// Refuses a finished formula that still has the outcome or a stand-in in it.
    pub(crate) fn refuse_loose(&self, term: Term, span: &Span) -> Elaborated {
        self.refuse_stand_ins(&term, span)?;
        if self.has_outcome() && self.domains.is_used() && !self.is_library {
            let help = "state a lemma about the functions, and another about the random variables";
            return error("one check cannot have both random variables and functions on a domain", span, help);
        }
        if self.is_random(&term) {
            let help = "write it inside `E(...)`, `Var(...)` or `P(...)`; for \"almost surely\", write `P(...) == 1`";
            let reads = |part: &&Term| part.args().get(1) == self.outcome.as_ref();
            let name = term.subterms().into_iter().filter(reads).find_map(|part| part.args()[0].name());
            let name = name.map_or(String::new(), |name| format!(": `{name}`"));
            return error(format!("this has a random variable outside an expectation{name}"), span, help);
        }
        Ok(term)
    }
}
