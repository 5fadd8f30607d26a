//! Parts of a general claim as a spec would write them: `x[i]`, `a[k]`, `convex(f)` and `P(X > 0)`, where the
//! kernel has other terms.

use kernel::Problem;
use kernel::formula::syntax::{Form, RangeSyntax, parse_declaration, parse_definition};
use kernel::formula::{Fold, General, Op, Sort, Space, Spatial, Symbol, Term};

pub(crate) fn formula(problem: &Problem, term: &Term) -> String {
    if !term.is_general() {
        return term.to_string();
    }
    let bindings = problem.statement().vars.iter().flat_map(|text| parse_declaration(text)).flatten();
    let sequences = bindings.filter(|binding| matches!(binding.range, RangeSyntax::Sequence(..)));
    let sequences = sequences.map(|binding| binding.name.text).collect();
    let is_of_domain =
        |term: &&Term| term.arguments_of(Symbol::Lebesgue).is_some() || term.arguments_of(Symbol::Domain).is_some();
    let has_domain = Term::subterms_of(&problem.claim().hypotheses).iter().any(is_of_domain);
    let text = Speller { problem, sequences, has_domain, outcome: Term::fresh(false) }
        .spelled(&with_names(problem, term), 1)
        .to_string();
    text.replace(&format!("({NO_ARGUMENT})"), "")
}

/// The term with the name of each function of `let` that it takes as a whole.
fn with_names(problem: &Problem, term: &Term) -> Term {
    let is_formula = |function: &Term| matches!(function.op(), Op::General(General::Lambda(..)));
    if !term.subterms().into_iter().any(is_formula) {
        return term.clone();
    }
    let definitions = problem.statement().lets.iter().flat_map(|text| parse_definition(text));
    let named = |name: String| {
        // Only a property takes a function by its name, and this one takes any.
        let property = problem.formula(&format!("lipschitz({name}, 1)")).ok()?;
        let function = property.args().first().filter(|own| property.as_property().is_some() && is_formula(own))?;
        Some((function.clone(), Term::variable_of(&name, function.sort(), false)))
    };
    let functions = definitions.filter(|own| matches!(own.form, Form::Function(_))).map(|own| own.name.text);
    term.replace(&Vec::from_iter(functions.filter_map(named)))
}

/// No variable is a condition, so a text stands for one as a call with this argument, which is then removed.
const NO_ARGUMENT: &str = "#";

/// A term of the given sort that is printed as the text.
fn stand_in(text: &str, sort: &Sort) -> Option<Term> {
    if *sort != Sort::Condition {
        return Some(Term::variable_of(text, sort, false));
    }
    let call = Sort::function(&[Sort::NUMBER], Sort::Condition)?;
    Some(Term::variable_of(text, &call, false).at(&Term::variable(NO_ARGUMENT, false)))
}

/// A sum of declared functions, as `f + h`.
fn sum_of_functions(function: &Term) -> Option<String> {
    let point = Term::fresh_of(function.sort().signature()?.0.first()?);
    let name = |part: &Term| match part.arguments_of(Symbol::Apply)? {
        [f, x] if *x == point => f.name().map(String::from),
        _ => None,
    };
    Some(function.at(&point).operands(&Op::Add).iter().map(name).collect::<Option<Vec<_>>>()?.join(" + "))
}

fn call(name: &str, args: &[Term]) -> String {
    let argument = |arg: &Term| sum_of_functions(arg).unwrap_or_else(|| arg.to_string());
    format!("{name}({})", Vec::from_iter(args.iter().map(argument)).join(", "))
}

/// A domain's name, or a box.
fn domain(set: &Term) -> Option<String> {
    match set.at(&Term::fresh_of(set.sort().signature()?.0.first()?)).as_property() {
        Some((_, [_, a, b, x])) if x.is_number() => Some(format!("[{a}, {b}]")),
        Some((_, [size, a, b, _])) => Some(format!("[{a}, {b}]^({size})")),
        _ => set.name().map(String::from),
    }
}

/// A function of a self-adjoint operator, as its formula in that.
fn calculus(map: &Term, f: &Term) -> Option<String> {
    let image = map.at(&Term::fresh_of(map.sort().signature()?.0.first()?));
    let value = f.at(&Term::variable(&image.args().first()?.to_string(), false));
    Some(match (value.op(), value.args()) {
        (Op::If, [inside, ..]) => format!("spectral({inside})"),
        (Op::Binary(kernel::number::Binary::Div), [_, inverted]) => format!("inv({inverted})"),
        _ => value.to_string(),
    })
}

struct Speller<'a> {
    problem: &'a Problem,
    sequences: Vec<String>,
    /// Whether functions of the outcome stand for functions on a domain.
    has_domain: bool,
    /// What the random variables are functions of.
    outcome: Term,
}

impl Speller<'_> {
    /// The term with a variable in place of each such part, whose name is the text to show.
    fn spelled(&self, term: &Term, depth: usize) -> Term {
        term.transform(|part| self.replacement(&part, depth).unwrap_or(part))
    }

    fn replacement(&self, part: &Term, depth: usize) -> Option<Term> {
        let entry = |basis: &Term, whole: &Term| {
            let index = basis.args().first().filter(|_| basis.as_spatial() == Some(Spatial::Basis))?;
            Some(if whole.name().is_some() { format!("{whole}[{index}]") } else { format!("({whole})[{index}]") })
        };
        let text = match (part.op(), part.args()) {
            // The range of an index is no part of what was written.
            (Op::If, [_, value, otherwise]) if *otherwise.op() == Op::Undefined => return Some(value.clone()),
            (Op::Mul, [outside, value]) if *outside.op() == Op::Undefined => return Some(value.clone()),
            (Op::General(General::In(Space::Named(name), Spatial::Dimension)), _) => {
                return self.problem.claim().spaces.get(*name as usize)?.dimension.clone();
            }
            (Op::General(General::Property(name)), args) => match (*name, args) {
                ("strongly_convex", [f, mu]) if mu.is_zero() => call("convex", std::slice::from_ref(f)),
                ("strongly_monotone", [f, mu]) if mu.is_zero() => call("monotone", std::slice::from_ref(f)),
                ("minimizes_on", _) => call("minimizes", args),
                ("eventually", [range, set]) => self.over("eventually", range, set, depth),
                _ => call(name, args),
            },
            // `smooth` brings this along.
            (Op::And, [first, second])
                if let Some([f]) = second.arguments_of(Symbol::Differentiable)
                    && first.to_string().starts_with(&format!("smooth({f}, ")) =>
            {
                return Some(first.clone());
            }
            _ if self.has_domain
                && let Some(text) = self.of_domain(part, depth) =>
            {
                text
            }
            (Op::General(General::Symbol(Symbol::Calculus)), [map, f]) => calculus(map, f)?,
            (Op::General(General::Symbol(Symbol::Apply)), [map, x]) if self.is_self_adjoint(map) => {
                if x.name().is_some() { format!("{map}*{x}") } else { format!("{map}*({x})") }
            }
            (Op::General(General::Symbol(Symbol::Mean)), [f]) => self.mean(&f.at(&self.outcome), depth),
            (Op::General(General::Symbol(Symbol::Apply)), [f, at]) if *at == self.outcome => f.name()?.into(),
            (Op::General(General::Symbol(Symbol::Apply)), [set, x]) if part.is_condition() => {
                format!("{x} in {}", set.name()?)
            }
            (Op::General(General::Symbol(Symbol::Apply)), [f, index]) => {
                f.name().filter(|name| self.sequences.iter().any(|known| known == name))?;
                format!("{f}[{index}]")
            }
            (Op::General(General::Symbol(Symbol::Dot)), [basis, whole]) => entry(basis, whole)?,
            (Op::General(General::Symbol(Symbol::Transpose)), [row]) if *row.op() == Op::Mul => {
                entry(&row.args()[0].arguments_of(Symbol::Transpose)?[0], &row.args()[1])?
            }
            (Op::General(General::Symbol(Symbol::Power)), [matrix, exponent]) => {
                let operand = |own: &Term| own.name().map_or_else(|| format!("({own})"), String::from);
                let natural = exponent.as_small_integer().filter(|k| *k >= 0).map(|k| k.to_string());
                format!("{}^{}", operand(matrix), natural.unwrap_or_else(|| operand(exponent)))
            }
            (Op::General(General::Symbol(Symbol::All)), [range, _]) if range.sort().is_higher() => {
                "all(..., v in a class of functions)".into()
            }
            (Op::General(General::Symbol(Symbol::All)), [range, body]) => self.all(range, body, depth)?,
            (Op::General(General::Symbol(Symbol::Limit)), [range, f]) if !part.to_string().starts_with(['s', 'p']) => {
                self.over("limit", range, f, depth)
            }
            (Op::Fold(fold @ (Fold::Sum | Fold::Product | Fold::Maximum | Fold::ForAll), _), [first, last, ..]) => {
                let name = match fold {
                    Fold::Sum => "sum",
                    Fold::Product => "prod",
                    Fold::ForAll => "all",
                    _ => "max",
                };
                let index = Term::variable(&format!("i{}", "'".repeat(depth)), true);
                format!("{name}({}, {index} in {first}..{last})", self.spelled(&part.body_at(&index)?, depth + 1))
            }
            _ => return None,
        };
        stand_in(&text, part.sort())
    }

    /// A formula or a condition in a number that grows.
    fn over(&self, form: &str, range: &Term, body: &Term, depth: usize) -> String {
        let (name, range) = if *range == Term::numbers(true) { ("i", "Z") } else { ("v", "R") };
        let point = Term::variable(&format!("{name}{}", "'".repeat(depth)), false);
        format!("{form}({}, {point} in {range} -> inf)", self.spelled(&body.at(&point), depth + 1))
    }

    fn is_self_adjoint(&self, map: &Term) -> bool {
        self.problem
            .claim()
            .hypotheses
            .iter()
            .any(|known| known.arguments_of(Symbol::SelfAdjoint).is_some_and(|args| args[0] == *map))
    }

    /// Integrals, norms and values of functions on a domain.
    fn of_domain(&self, part: &Term, depth: usize) -> Option<String> {
        let (Op::General(General::Symbol(symbol)), [first, rest @ ..]) = (part.op(), part.args()) else { return None };
        Some(match (symbol, rest) {
            (Symbol::Volume, _) => format!("volume({})", domain(first)?),
            (Symbol::Poincare, _) => format!("poincare({})", domain(first)?),
            (Symbol::Peak, _) => {
                format!("norm({}, inf)", self.spelled(&first.at(&self.outcome), depth).to_string().replace("(x)", ""))
            }
            (Symbol::Apply, [at]) if *at == self.outcome => {
                match first.name().map(|name| (name, name.strip_suffix(')'))) {
                    None => "x".into(),
                    Some((name, None)) => format!("{name}(x)"),
                    Some((_, Some(derivative))) => format!("{derivative}, x)"),
                }
            }
            (Symbol::Mean, _) => match first.at(&self.outcome) {
                ref body if let (Op::Mul, [volume, integrand]) = (body.op(), body.args()) => {
                    let set = domain(&volume.arguments_of(Symbol::Volume)?[0])?;
                    format!("integral({}, x in {set})", self.spelled(integrand, depth))
                }
                body => format!("the share of x with {}", self.spelled(body.args().first()?, depth)),
            },
            _ => return None,
        })
    }

    fn all(&self, range: &Term, body: &Term, depth: usize) -> Option<String> {
        let sort = body.sort().signature()?.0.first()?;
        let point = Term::fresh_of(sort);
        let is_integer = point.is_number() && range.at(&point).operands(&Op::And).contains(&point.integral());
        let name = format!("{}{}", if is_integer { "i" } else { "v" }, "'".repeat(depth));
        // The kernel knows how to write a range, and calls its points `x'`.
        let frame = Term::every(range, &stand_in("_", &Sort::Condition)?.of(&point)).to_string();
        let range = frame.split_once(", ")?.1.replace("x'", &name);
        Some(format!("all({}, {range}", self.spelled(&body.at(&Term::variable_of(&name, sort, true)), depth + 1)))
    }

    /// The expectation of a formula in the outcome.
    fn mean(&self, integrand: &Term, depth: usize) -> String {
        let is_variance = |x: &&Term| x.is_number() && (*x - x.mean(&self.outcome)).powi(2) == *integrand;
        let (name, argument) = match (integrand.op(), integrand.args()) {
            (Op::If, [event, one, zero]) if one.is_one() && zero.is_zero() => ("P", event),
            (_, [centred, _]) if let Some(x) = centred.args().first().filter(is_variance) => ("Var", x),
            _ => ("E", integrand),
        };
        format!("{name}({})", self.spelled(argument, depth))
    }
}
