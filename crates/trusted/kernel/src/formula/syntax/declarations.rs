//! The texts that introduce a name: bindings with their ranges, definitions, and `find`.

use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use super::{
    Arguments, Binding, Definition, End, Find, Form, FormulaError, Name, Node, RangeSyntax, Relation, Span, Syntax,
};

/// The ranges that are written as a call, of other ranges.
const CLASSES: [&str; 6] = ["bounded", "partial", "convex_sets", "subspaces", "self_adjoint", "random"];
/// Those that take a formula, after a range if they are classes of functions.
const OF_FORMULAS: [&str; 2] = ["domains", "dom"];
pub(crate) const FUNCTION_CLASSES: [&str; 3] = ["lebesgue", "sobolev", "sobolev0"];

const RANGES: &str = "a range is `[a, b]`, `(a, b]`, `[0, inf)` or `R` for reals, `1..8`, `1..` or `Z` for integers, or \
                      `{a, b, c}`";

/// Parses `x in [0, 1)`, for one number.
pub fn parse_binding(text: &str) -> Result<Binding, FormulaError> {
    match <[Binding; 1]>::try_from(parse_declaration(text)?) {
        Ok([Binding { range: RangeSyntax::Collection(name), .. }]) => Err(not_a_range(&name.to_string(), &name.span)),
        Ok([binding]) if binding.range.is_scalar() => Ok(binding),
        _ => Err(FormulaError::new("expected one number and its range", &(0..text.len())).with_help(RANGES)),
    }
}

/// Parses an entry of `vars`, such as `x, y in R^d`, `a[0..] in [0, 1]` or `f: R^d -> R`, to a binding for each name.
pub fn parse_declaration(text: &str) -> Result<Vec<Binding>, FormulaError> {
    let mut parser = Parser::new(text)?;
    let bindings = parser.declaration()?;
    parser.finish(bindings.iter().flat_map(|binding| binding.range.formulas()))?;
    Ok(bindings)
}

pub(crate) fn not_a_range(text: &str, span: &Span) -> FormulaError {
    let is_like = |start: &str| text.to_lowercase().starts_with(start);
    let help = match text {
        "N" => "write `0..` or `1..`",
        _ if is_like("rand") || is_like("convex") => "write `random([0, 1])` or `convex_sets(R^d)`",
        _ => RANGES,
    };
    FormulaError::new(format!("`{text}` is not a range"), span).with_help(help)
}

impl RangeSyntax {
    /// Whether its form shows that it is a range of numbers.
    pub fn is_scalar(&self) -> bool {
        matches!(
            self,
            RangeSyntax::Real { .. } | RangeSyntax::Integers { .. } | RangeSyntax::Set(_) | RangeSyntax::Spaced { .. }
        )
    }
}

/// Parses a range whose ends are rules of a protocol.
pub fn parse_rule_range(text: &str) -> Result<RangeSyntax, FormulaError> {
    let mut parser = Parser::for_rule(text)?;
    let range = parser.range()?;
    parser.finish(range.formulas())?;
    Ok(range)
}

/// Parses `a = ...`, `g(x, y) = ...` or `t[k + 1] = ...`.
pub fn parse_definition(text: &str) -> Result<Definition, FormulaError> {
    definition(Parser::new(text)?)
}

/// Parses a definition whose body is a rule of a protocol.
pub fn parse_rule_definition(text: &str) -> Result<Definition, FormulaError> {
    definition(Parser::for_rule(text)?)
}

fn definition(mut parser: Parser) -> Parsed<Definition> {
    const FORMS: &str = "a definition is `a = ...`, `g(x) = ...` or `t[k + 1] = ...`";
    let name = parser.name().map_err(|error| error.with_help(FORMS))?;
    let form = match parser.arguments()? {
        Arguments::None => Form::Value,
        Arguments::Reals(list) => Form::Function(parameters(list)?),
        Arguments::Indices(mut list) if list.len() == 1 => Form::Element(list.remove(0)),
        Arguments::Indices(list) => return Err(FormulaError::new("a sequence has one index", &list[1].span)),
    };
    if !parser.eat(&Kind::Relation(Relation::Equal)) {
        return Err(parser.expected("`=`").with_help(FORMS));
    }
    let body = parser.formula()?;
    let index = if let Form::Element(index) = &form { Some(index) } else { None };
    parser.finish(index.into_iter().chain([&body]))?;
    Ok(Definition { name, form, body })
}

fn parameters(list: Vec<Syntax>) -> Parsed<Vec<Name>> {
    let mut seen = std::collections::BTreeSet::new();
    let parameter = |Syntax { node, span }| match node {
        Node::Name(text) if seen.insert(text.clone()) => Ok(Name { text, span }),
        Node::Name(text) => Err(FormulaError::new(format!("the parameter `{text}` appears twice"), &span)),
        _ => Err(FormulaError::new("a function's parameter must be a name", &span)
            .with_help("a sequence takes square brackets: `t[0] = 1`, `t[k + 1] = 2*t[k]`")),
    };
    list.into_iter().map(parameter).collect()
}

/// Parses `min C` or `max C`.
pub fn parse_find(text: &str) -> Result<Find, FormulaError> {
    let mut parser = Parser::new(text)?;
    let minimise = parser.eat(&Kind::Name("min".into()));
    if !minimise && !parser.eat(&Kind::Name("max".into())) {
        return Err(parser.expected("`min` or `max`").with_help("write `min C` or `max C`"));
    }
    let name = parser.only_name().map_err(|error| error.with_help("write `min C` or `max C`"))?;
    Ok(Find { name, minimise })
}

/// Parses a text that is one name.
pub fn parse_name(text: &str) -> Result<Name, FormulaError> {
    Parser::new(text)?.only_name()
}

impl Parser<'_> {
    fn only_name(&mut self) -> Parsed<Name> {
        let name = self.name()?;
        if *self.peek() != Kind::End {
            return Err(self.expected("nothing after the name"));
        }
        Ok(name)
    }

    fn declaration(&mut self) -> Parsed<Vec<Binding>> {
        const FORM: &str =
            "declare variables as in `x in [0, 1]`, `n in 1..`, `x, y in R^d`, `a[0..] in R` or `f: R^d -> R`";
        const MAX_NAMES: usize = 1000;
        let (start, mut names) = (self.here().start, Vec::new());
        while names.is_empty() || (names.len() < MAX_NAMES && self.eat(&Kind::Comma)) {
            let (name, opening) = (self.name().map_err(|error| error.with_help(FORM))?, self.here());
            let indices = self.eat(&Kind::OpenSquare).then(|| self.range()).transpose()?;
            if indices.is_some() {
                self.close(&Kind::CloseSquare, "`]`", &opening)?;
            }
            names.push((name, indices));
        }
        let range = if names.iter().all(|(_, indices)| indices.is_none()) && self.eat(&Kind::Colon) {
            let domain = self.range().map_err(|error| error.with_help(FORM))?;
            if !self.eat(&Kind::Arrow) {
                return Err(self.expected("`->`").with_help(FORM));
            }
            RangeSyntax::Map(domain.into(), self.range()?.into())
        } else if self.eat(&Kind::In) {
            self.range()?
        } else {
            return Err(self.expected("`in`").with_help(FORM));
        };
        let binding = |(name, indices): (Name, Option<RangeSyntax>)| {
            let sequence = |indices: RangeSyntax| RangeSyntax::Sequence(indices.into(), range.clone().into());
            Binding { name, range: indices.map_or_else(|| range.clone(), sequence), span: self.since(start) }
        };
        Ok(names.into_iter().map(binding).collect())
    }

    pub(super) fn range(&mut self) -> Parsed<RangeSyntax> {
        let entries = self.plain_range()?;
        let dimensions = match (self.peek().clone(), self.peek_second()) {
            (Kind::Superscript { negative: false, magnitude }, _) => {
                let span = self.here();
                self.advance();
                vec![Syntax { node: Node::Number(magnitude), span }]
            }
            (Kind::Caret, second) => {
                let is_list = *second == Kind::OpenRound;
                self.advance();
                if is_list { self.list(Self::sum, &Kind::CloseRound, "`)`")? } else { vec![self.primary()?] }
            }
            _ => return Ok(entries),
        };
        Ok(RangeSyntax::Power(entries.into(), dimensions))
    }

    /// Whether `..` comes before the range ends, as in `R^2..5`.
    fn dots_follow(&self) -> bool {
        let mut depth = 0;
        for kind in self.ahead() {
            match kind {
                Kind::OpenRound | Kind::OpenSquare | Kind::OpenCurly => depth += 1,
                Kind::CloseRound | Kind::CloseSquare | Kind::CloseCurly if depth > 0 => depth -= 1,
                _ if depth == 0 && (*kind == Kind::DotDot || ends_range(kind)) => return *kind == Kind::DotDot,
                _ => {}
            }
        }
        false
    }

    fn plain_range(&mut self) -> Parsed<RangeSyntax> {
        let is_whole = |second: &Kind| {
            ends_range(second) || (matches!(second, Kind::Caret | Kind::Superscript { .. }) && !self.dots_follow())
        };
        match (self.peek(), self.peek_second()) {
            (Kind::Name(name), second) if name == "R" && is_whole(second) => {
                self.advance();
                Ok(RangeSyntax::Real { lower: None, upper: None })
            }
            (Kind::Name(name), second) if name == "Z" && is_whole(second) => {
                self.advance();
                Ok(RangeSyntax::Integers { first: None, last: None })
            }
            (Kind::Name(name), Kind::OpenRound)
                if CLASSES.contains(&name.as_str()) && !self.takes_collections && !self.dots_follow() =>
            {
                Ok(RangeSyntax::Class(self.name()?, self.list(Self::range, &Kind::CloseRound, "`)`")?))
            }
            (Kind::Name(name), Kind::OpenRound)
                if OF_FORMULAS.iter().chain(&FUNCTION_CLASSES).any(|known| known == name)
                    && !self.takes_collections
                    && !self.dots_follow() =>
            {
                Ok(RangeSyntax::Class(self.name()?, self.list(Self::range_or_formula, &Kind::CloseRound, "`)`")?))
            }
            (Kind::Name(name), Kind::OpenRound)
                if name == "smooth_functions" && !self.takes_collections && !self.dots_follow() =>
            {
                Ok(RangeSyntax::Class(self.name()?, self.list(Self::range_or_order, &Kind::CloseRound, "`)`")?))
            }
            (Kind::Name(name), Kind::OpenRound) if name == "linspace" || name == "logspace" => self.spaced(),
            (Kind::OpenCurly, Kind::CloseCurly) => Err(FormulaError::new("the set is empty", &self.here())),
            (Kind::OpenCurly, _) => Ok(RangeSyntax::Set(self.list(Self::sum, &Kind::CloseCurly, "`}`")?)),
            _ if self.at_interval() => self.interval(),
            _ => self.integers(),
        }
    }

    /// Whether an interval or a box begins here.
    fn at_interval(&self) -> bool {
        *self.peek() == Kind::OpenSquare || (*self.peek() == Kind::OpenRound && self.comma_in_brackets())
    }

    fn range_or_formula(&mut self) -> Parsed<RangeSyntax> {
        if self.at_interval() { self.range() } else { self.sum().map(RangeSyntax::Collection) }
    }

    fn range_or_order(&mut self) -> Parsed<RangeSyntax> {
        if matches!(self.peek(), Kind::Number(..)) { self.sum().map(RangeSyntax::Collection) } else { self.range() }
    }

    /// An argument of `volume` or `poincare`.
    pub(super) fn box_or_formula(&mut self) -> Parsed<Syntax> {
        let start = self.here().start;
        if !self.at_interval() {
            return self.formula();
        }
        Ok(Syntax { node: Node::Range(self.range()?.into()), span: self.since(start) })
    }

    /// Tells `(a, b]` from `(a + b)..n`.
    fn comma_in_brackets(&self) -> bool {
        let mut depth = 0;
        for kind in self.ahead() {
            match kind {
                Kind::OpenRound | Kind::OpenSquare | Kind::OpenCurly => depth += 1,
                Kind::CloseRound | Kind::CloseSquare | Kind::CloseCurly if depth == 1 => return false,
                Kind::CloseRound | Kind::CloseSquare | Kind::CloseCurly => depth -= 1,
                Kind::Comma if depth == 1 => return true,
                _ => {}
            }
        }
        false
    }

    fn spaced(&mut self) -> Parsed<RangeSyntax> {
        let name = self.name()?;
        let Ok([first, last, count]) = <[Syntax; 3]>::try_from(self.list(Self::sum, &Kind::CloseRound, "`)`")?) else {
            let message = format!("`{}` takes three arguments", name.text);
            return Err(FormulaError::new(message, &self.since(name.span.start))
                .with_help("give the first value, the last value, and the number of values"));
        };
        Ok(RangeSyntax::Spaced { logarithmic: name.text == "logspace", first, last, count })
    }

    fn interval(&mut self) -> Parsed<RangeSyntax> {
        let (opening, lower_closed) = (self.here(), *self.peek() == Kind::OpenSquare);
        self.advance();
        let lower = self.sum()?;
        if !self.eat(&Kind::Comma) {
            return Err(self.expected("`,`").with_help(RANGES));
        }
        let upper = self.sum()?;
        let upper_closed = self.eat(&Kind::CloseSquare);
        if !upper_closed {
            self.close(&Kind::CloseRound, "`]` or `)`", &opening)?;
        }
        let end = |value: Syntax, closed: bool, is_upper: bool| {
            let span = value.span.clone();
            match finite(value, is_upper)? {
                None if closed => Err(FormulaError::new("infinity is not a real number, so its end is open", &span)
                    .with_help(if is_upper { "write `inf)`" } else { "write `(-inf`" })),
                value => Ok(value.map(|value| End { value, closed })),
            }
        };
        Ok(RangeSyntax::Real { lower: end(lower, lower_closed, false)?, upper: end(upper, upper_closed, true)? })
    }

    fn integers(&mut self) -> Parsed<RangeSyntax> {
        let start = self.here().start;
        let mut first = None;
        if *self.peek() != Kind::DotDot {
            first = finite(self.sum().map_err(or_list_ranges)?, false)?;
        }
        if !self.eat(&Kind::DotDot) {
            let collection = first.filter(|first| self.takes_collections || matches!(first.node, Node::Name(_)));
            let span = self.since(start);
            return collection.map(RangeSyntax::Collection).ok_or_else(|| not_a_range(self.source(&span), &span));
        }
        let last = if ends_range(self.peek()) { None } else { finite(self.sum()?, true)? };
        let mut ends = first.iter().chain(&last).map(|end| self.source(&end.span));
        if ends.any(|end| end.contains('.') && end.chars().all(|c| c.is_ascii_digit() || "+-.".contains(c))) {
            let message = "`..` gives the integers, and a decimal point suggests the reals";
            return Err(FormulaError::new(message, &self.since(start))
                .with_help("write `[0, 1]` for reals, `0..1` for integers"));
        }
        Ok(RangeSyntax::Integers { first, last })
    }
}

fn or_list_ranges(mut error: FormulaError) -> FormulaError {
    error.help.get_or_insert_with(|| RANGES.into());
    error
}

fn ends_range(kind: &Kind) -> bool {
    matches!(kind, Kind::End | Kind::Comma | Kind::CloseRound | Kind::CloseSquare | Kind::Arrow | Kind::And | Kind::Or)
}

/// The end of a range, or `None` if it is the infinity on its own side.
fn finite(end: Syntax, is_upper: bool) -> Parsed<Option<Syntax>> {
    let is_infinity = |syntax: &Syntax| matches!(&syntax.node, Node::Name(name) if name == "inf");
    let positive = match &end.node {
        Node::Negate(inner) if is_infinity(inner) => false,
        _ if is_infinity(&end) => true,
        _ => return Ok(Some(end)),
    };
    if positive != is_upper {
        return Err(FormulaError::new("the range is reversed", &end.span)
            .with_help("the lower end comes first, as in `(-inf, 0]` or `[0, inf)`"));
    }
    Ok(None)
}
