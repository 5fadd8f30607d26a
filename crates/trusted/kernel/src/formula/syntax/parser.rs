//! Recursive descent, one method for each level of precedence:
//!
//! ```text
//! formula     = conjunction {"or" conjunction}
//! conjunction = negation {"and" negation}
//! negation    = "not" negation | sum {RELATION sum} | sum "in" range
//! sum         = product {("+" | "-") product}
//! product     = signed {("*" | "/") signed | power}
//! signed      = ("+" | "-") signed | power
//! power       = primary {"!" | SUPERSCRIPT} ["^" signed]
//! primary     = NUMBER | (named | "(" formula ")") {"[" indices "]"} | "|" sum "|" | "√" primary
//!             | "‖" sum "‖" | "⟨" sum "," sum "⟩"
//! ```

use super::lexer::{self, Kind, Token};
use super::{Arguments, Binding, FormulaError, Name, Node, Operator, RangeSyntax, Span, Syntax, hints};

/// Limits that keep the recursion of the parser, and of everything that walks a tree, within the stack.
const MAX_NESTING: usize = 500;
const MAX_DEPTH: usize = 20_000;

/// The calls whose last argument binds a name.
const BINDERS: [&str; 14] = [
    "all",
    "sum",
    "prod",
    "min",
    "max",
    "integral",
    "pieces",
    "exists",
    "supremum",
    "infimum",
    "eventually",
    "limit",
    "big_o",
    "little_o",
];

pub(super) type Parsed<T = Syntax> = Result<T, FormulaError>;

/// Parses a number-valued formula or a condition.
pub fn parse_formula(text: &str) -> Result<Syntax, FormulaError> {
    Parser::new(text)?.only_formula()
}

/// Parses a rule of a protocol: a formula whose variables may also run over collections, as in `f in neighbours`.
pub fn parse_rule(text: &str) -> Result<Syntax, FormulaError> {
    Parser::for_rule(text)?.only_formula()
}

pub(super) struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    next: usize,
    nesting: usize,
    bars: Bars,
    pub(super) takes_collections: bool,
}

/// What has been seen of `|` inside the innermost brackets.
#[derive(Clone, Copy, Default)]
struct Bars {
    /// After an operand, the next bar closes an absolute value.
    open: bool,
    /// After an operand, the next double bar closes a norm.
    in_norm: bool,
    /// Where the last absolute value began.
    last_start: Option<usize>,
    /// A closing bar was followed by an operand, so it might have been meant to open.
    doubtful: bool,
}

impl<'a> Parser<'a> {
    pub(super) fn new(text: &'a str) -> Parsed<Self> {
        let tokens = lexer::tokens(text)?;
        Ok(Parser { text, tokens, next: 0, nesting: 0, bars: Bars::default(), takes_collections: false })
    }

    pub(super) fn for_rule(text: &'a str) -> Parsed<Self> {
        Ok(Parser { takes_collections: true, ..Parser::new(text)? })
    }

    fn only_formula(mut self) -> Parsed {
        let formula = self.formula()?;
        self.finish([&formula])?;
        Ok(formula)
    }

    /// Checks that no text is left over and that the results are not too deep.
    pub(super) fn finish<'s>(&self, results: impl IntoIterator<Item = &'s Syntax>) -> Parsed<()> {
        if *self.peek() != Kind::End {
            return Err(self.left_over());
        }
        let mut pending: Vec<_> = results.into_iter().map(|syntax| (syntax, 1)).collect();
        while let Some((syntax, depth)) = pending.pop() {
            if depth > MAX_DEPTH {
                let message = format!("the formula is over {MAX_DEPTH} operations deep");
                return Err(FormulaError::new(message, &syntax.span)
                    .with_help("use `sum` or `prod`, or group the terms with parentheses"));
            }
            pending.extend(syntax.children().map(|child| (child, depth + 1)));
        }
        Ok(())
    }

    pub(super) fn ahead(&self) -> impl Iterator<Item = &Kind> {
        self.tokens[self.next..].iter().map(|token| &token.kind)
    }

    pub(super) fn peek(&self) -> &Kind {
        &self.tokens[self.next].kind
    }

    pub(super) fn peek_second(&self) -> &Kind {
        self.ahead().nth(1).unwrap_or(&Kind::End)
    }

    /// The span of the next token.
    pub(super) fn here(&self) -> Span {
        self.tokens[self.next].span.clone()
    }

    pub(super) fn source(&self, span: &Span) -> &'a str {
        &self.text[span.clone()]
    }

    fn previous(&self) -> &Token {
        &self.tokens[self.next - 1]
    }

    /// From `start` to the end of the last token read.
    pub(super) fn since(&self, start: usize) -> Span {
        start..self.previous().span.end
    }

    /// Steps over the next token, which is not the end.
    pub(super) fn advance(&mut self) {
        self.next += 1;
    }

    pub(super) fn eat(&mut self, kind: &Kind) -> bool {
        let found = self.peek() == kind;
        self.next += usize::from(found);
        found
    }

    pub(super) fn expected(&self, what: &str) -> FormulaError {
        let span = self.here();
        match self.peek() {
            Kind::End if self.next == 0 => FormulaError::new(format!("expected {what}, but the text is empty"), &span),
            Kind::End => {
                let last = &self.previous().span;
                FormulaError::new(format!("expected {what} after `{}`", self.source(last)), last)
            }
            Kind::OpenCurly => hints::braces(&span),
            Kind::Colon => hints::unknown_character(':', span.start),
            Kind::Arrow => FormulaError::new(format!("`{}` is not an operator", self.source(&span)), &span)
                .with_help("a hypothesis goes in `assume`"),
            _ => FormulaError::new(format!("expected {what}, found `{}`", self.source(&span)), &span),
        }
    }

    fn left_over(&self) -> FormulaError {
        let span = self.here();
        match self.peek() {
            Kind::CloseRound | Kind::CloseSquare | Kind::CloseCurly => {
                FormulaError::new(format!("this `{}` closes nothing", self.source(&span)), &span)
            }
            Kind::Comma => self
                .expected("an operator")
                .with_help("give each formula its own entry in the list; the decimal mark is a point"),
            _ => self.expected("an operator"),
        }
    }

    /// Reads the partner of the bracket at `opening`.
    pub(super) fn close(&mut self, kind: &Kind, shown: &str, opening: &Span) -> Parsed<()> {
        if self.eat(kind) {
            return Ok(());
        } else if *self.peek() != Kind::End {
            return Err(self.expected(shown));
        }
        let missing = if *kind == Kind::Bar { "the other `|`; for a disjunction write `or`" } else { shown };
        let message = format!("this `{}` is never closed", self.source(opening));
        Err(FormulaError::new(message, opening).with_help(format!("add {missing}")))
    }

    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting == MAX_NESTING {
            let message = format!("the formula is nested over {MAX_NESTING} levels deep");
            return Err(FormulaError::new(message, &self.here()).with_help("name its parts with `let`"));
        }
        self.nesting += 1;
        let result = parse(self);
        self.nesting -= 1;
        result
    }

    /// Parses inside brackets, where the bars outside do not count.
    fn bracketed<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outside = std::mem::take(&mut self.bars);
        let result = self.nested(parse);
        self.bars = outside;
        result
    }

    fn node(&self, start: usize, node: Node) -> Syntax {
        Syntax { node, span: self.since(start) }
    }

    fn arithmetic(&self, operator: Operator, left: Syntax, right: Syntax) -> Syntax {
        self.node(left.span.start, Node::Arithmetic(operator, left.into(), right.into()))
    }

    pub(super) fn formula(&mut self) -> Parsed {
        let mut left = self.conjunction()?;
        while self.eat(&Kind::Or) {
            let right = self.conjunction()?;
            left = self.node(left.span.start, Node::Or(left.into(), right.into()));
        }
        Ok(left)
    }

    fn conjunction(&mut self) -> Parsed {
        let mut left = self.negation()?;
        while self.eat(&Kind::And) {
            let right = self.negation()?;
            left = self.node(left.span.start, Node::And(left.into(), right.into()));
        }
        Ok(left)
    }

    fn negation(&mut self) -> Parsed {
        let start = self.here().start;
        if self.eat(&Kind::Not) {
            let inner = self.nested(Self::negation)?;
            return Ok(self.node(start, Node::Not(inner.into())));
        }
        let first = self.sum()?;
        if self.eat(&Kind::In) {
            let mut range = self.nested(Self::range)?;
            if self.eat(&Kind::Arrow) {
                range = RangeSyntax::Approach(range.into(), self.nested(Self::sum)?);
            }
            return Ok(self.node(start, Node::Member(first.into(), range.into())));
        }
        let mut rest = Vec::new();
        while let &Kind::Relation(relation) = self.peek() {
            self.advance();
            rest.push((relation, self.sum()?));
        }
        Ok(if rest.is_empty() { first } else { self.node(start, Node::Chain(first.into(), rest)) })
    }

    pub(super) fn sum(&mut self) -> Parsed {
        let mut left = self.product()?;
        loop {
            let operator = match self.peek() {
                Kind::Plus => Operator::Add,
                Kind::Minus => Operator::Subtract,
                _ => return Ok(left),
            };
            self.advance();
            let right = self.product()?;
            left = self.arithmetic(operator, left, right);
        }
    }

    fn product(&mut self) -> Parsed {
        let mut left = self.signed()?;
        loop {
            let (operator, right) = if self.eat(&Kind::Times) {
                (Operator::Multiply, self.signed()?)
            } else if self.eat(&Kind::Slash) {
                let right = self.signed()?;
                self.refuse_factor_after(&left.span, "/", &right.span)?;
                (Operator::Divide, right)
            } else if self.factor_follows() {
                (Operator::Multiply, self.implicit_factor()?)
            } else {
                return Ok(left);
            };
            left = self.arithmetic(operator, left, right);
        }
    }

    /// Whether an operand follows the one just read, with no operator between them.
    fn factor_follows(&self) -> bool {
        match self.peek() {
            Kind::Name(_) | Kind::Number(_) | Kind::OpenRound | Kind::Root | Kind::OpenAngle => true,
            Kind::DoubleBar => !self.bars.in_norm,
            Kind::Bar => !self.bars.open,
            _ => false,
        }
    }

    fn implicit_factor(&mut self) -> Parsed {
        let (before, here) = (self.previous().clone(), self.here());
        let has_pi = self.source(&before.span) == "π" || self.source(&here) == "π";
        match (&before.kind, self.peek()) {
            (Kind::Name(name), Kind::Name(_) | Kind::Number(_)) if hints::is_written_bare(name) => {
                return Err(self.bare_function(name, before.span.start));
            }
            (Kind::Name(_), Kind::Name(_)) if has_pi => {}
            (Kind::Name(_), Kind::Name(_)) | (_, Kind::Number(_)) => {
                let (left, right) = (self.source(&before.span), self.source(&here));
                let message = format!("an operator is missing between `{left}` and `{right}`");
                let help = match before.kind {
                    Kind::Number(_) => {
                        format!("write `{left}{right}` for one number, or `{left}*{right}` for a product")
                    }
                    _ => format!("for a product, write `{left}*{right}`"),
                };
                return Err(FormulaError::new(message, &(before.span.start..here.end)).with_help(help));
            }
            // In `‖a‖x‖y‖` the inner bars may close and open, or open and close.
            (Kind::DoubleBar, next) if !matches!(next, Kind::DoubleBar | Kind::OpenAngle) => {
                return Err(self.expected("an operator").with_help("after a norm, write the `*` of a product"));
            }
            (Kind::Bar, Kind::Bar) => {}
            (Kind::Bar, _) => self.bars.doubtful = true,
            (_, Kind::Bar) => self.refuse_doubtful_bar()?,
            _ => {}
        }
        self.nested(Self::power)
    }

    /// In `|a + 2|b| - c|` the inner bars may close and open, or open and close.
    fn refuse_doubtful_bar(&self) -> Parsed<()> {
        let might_close = self.bars.doubtful || matches!(self.peek_second(), Kind::Plus | Kind::Minus);
        match self.bars.last_start {
            Some(start) if might_close => {
                Err(FormulaError::new("these bars pair up in two ways", &(start..self.here().end))
                    .with_help("write `|a|b|c|` as `abs(a)*b*abs(c)` or as `abs(a*abs(b)*c)`"))
            }
            _ => Ok(()),
        }
    }

    /// `ln x`, or `ln x^2`.
    fn bare_function(&mut self, name: &str, start: usize) -> FormulaError {
        let argument = match self.nested(Self::power) {
            Ok(argument) => argument,
            Err(error) => return error,
        };
        let whole = format!("{name}({})", self.source(&argument.span));
        match &argument.node {
            Node::Arithmetic(Operator::Power, base, _) => {
                let (base, power) = self.source(&argument.span).split_at(base.span.end - argument.span.start);
                hints::two_readings(self.text, self.since(start), &whole, &format!("{name}({base}){power}"))
            }
            _ => FormulaError::new(format!("`{name}` needs parentheses around its argument"), &self.since(start))
                .with_help(format!("write `{whole}`")),
        }
    }

    /// In `1/2n` and `2^2m` the last factor may belong to the right operand or to the whole.
    fn refuse_factor_after(&mut self, left: &Span, operator: &str, right: &Span) -> Parsed<()> {
        if !self.factor_follows() {
            return Ok(());
        }
        let factor = self.implicit_factor()?;
        let (a, b, c) = (self.source(left), self.source(right), self.source(&factor.span));
        let span = self.since(left.start);
        if operator == "^" && hints::is_written_bare(a) {
            let argument = if c.starts_with('(') { c.into() } else { format!("({c})") };
            return Err(FormulaError::new(format!("a power of `{a}` goes after its argument"), &span)
                .with_help(format!("write `{a}{argument}^{b}`")));
        }
        let (inner, outer) = (format!("{a}{operator}({b}*{c})"), format!("({a}{operator}{b})*{c}"));
        Err(hints::two_readings(self.text, span, &inner, &outer))
    }

    fn signed(&mut self) -> Parsed {
        let start = self.here().start;
        if self.eat(&Kind::Minus) {
            let inner = self.nested(Self::signed)?;
            Ok(self.node(start, Node::Negate(inner.into())))
        } else if self.eat(&Kind::Plus) {
            let inner = self.nested(Self::signed)?;
            Ok(self.node(start, inner.node))
        } else {
            self.power()
        }
    }

    fn power(&mut self) -> Parsed {
        let mut base = self.primary()?;
        loop {
            let through_next = base.span.start..self.here().end;
            match (&self.previous().kind, self.peek().clone()) {
                (Kind::Bang, Kind::Bang) => {
                    let once = self.source(&base.span);
                    return Err(FormulaError::new(format!("`{once}!` reads two ways"), &through_next)
                        .with_help(format!("write `({once})!`, or the double factorial with `prod`")));
                }
                (Kind::Superscript { .. }, Kind::Caret | Kind::Superscript { .. }) => {
                    return Err(FormulaError::new("a power of a power reads two ways", &through_next)
                        .with_help("write `(x^a)^b` or `x^(a^b)`"));
                }
                (_, Kind::Bang) => {
                    self.advance();
                    base = self.node(base.span.start, Node::Factorial(base.into()));
                }
                (_, Kind::Superscript { negative, magnitude }) => {
                    let start = self.here().start;
                    self.advance();
                    let magnitude = self.node(start, Node::Number(magnitude));
                    let exponent = if negative { self.node(start, Node::Negate(magnitude.into())) } else { magnitude };
                    base = self.arithmetic(Operator::Power, base, exponent);
                }
                (_, Kind::Caret) => {
                    self.advance();
                    let exponent = self.nested(Self::signed)?;
                    self.refuse_factor_after(&base.span, "^", &exponent.span)?;
                    return Ok(self.arithmetic(Operator::Power, base, exponent));
                }
                _ => return Ok(base),
            }
        }
    }

    pub(super) fn primary(&mut self) -> Parsed {
        let opening = self.here();
        let node = match self.peek().clone() {
            Kind::Number(value) => {
                self.advance();
                Node::Number(value)
            }
            Kind::Name(_) => self.named()?,
            Kind::OpenRound => {
                self.advance();
                let inner = self.bracketed(Self::formula)?;
                self.close(&Kind::CloseRound, "`)`", &opening)?;
                inner.node
            }
            Kind::Bar => {
                self.advance();
                let inner = self.bracketed(|parser| {
                    parser.bars.open = true;
                    parser.sum()
                })?;
                self.close(&Kind::Bar, "`|`", &opening)?;
                self.bars.last_start = Some(opening.start);
                Node::Abs(inner.into())
            }
            Kind::DoubleBar => {
                self.advance();
                let inner = self.bracketed(|parser| {
                    parser.bars.in_norm = true;
                    parser.sum()
                })?;
                self.close(&Kind::DoubleBar, "`‖`", &opening)?;
                Node::Norm(inner.into())
            }
            Kind::OpenAngle => match <[Syntax; 2]>::try_from(self.list(Self::sum, &Kind::CloseAngle, "`⟩`")?) {
                Ok([left, right]) => Node::Dot(left.into(), right.into()),
                Err(_) => {
                    return Err(FormulaError::new("an inner product is of two vectors", &self.since(opening.start)));
                }
            },
            Kind::Root => self.root()?,
            Kind::OpenSquare => return Err(self.expected("a formula").with_help("only parentheses group a formula")),
            _ => return Err(self.expected("a formula")),
        };
        let mut whole = self.node(opening.start, node);
        while *self.peek() == Kind::OpenSquare && matches!(self.previous().kind, Kind::CloseRound | Kind::CloseSquare) {
            let indices = self.list(Self::formula, &Kind::CloseSquare, "`]`")?;
            let node = match whole.node {
                Node::Name(text) => Node::Index(Name { text, span: whole.span }, indices),
                _ => Node::Entry(whole.into(), indices),
            };
            whole = self.node(opening.start, node);
        }
        Ok(whole)
    }

    /// `√x`. Plain text has no line to show how far the root extends, so little may follow it.
    fn root(&mut self) -> Parsed<Node> {
        let start = self.here().start;
        self.advance();
        let parenthesised = *self.peek() == Kind::OpenRound;
        let inner = self.nested(Self::primary)?;
        let mut joint = "";
        if matches!(self.peek(), Kind::Bang | Kind::Superscript { .. }) {
            self.advance();
        } else if self.eat(&Kind::Caret) {
            self.nested(Self::signed)?;
        } else if self.factor_follows() && !parenthesised {
            self.implicit_factor()?;
            joint = "*";
        } else {
            return Ok(Node::Sqrt(inner.into()));
        }
        let (a, b) = (self.source(&inner.span), self.source(&self.since(inner.span.end)).trim_start());
        let (inner, outer) = (format!("sqrt({a}{joint}{b})"), format!("sqrt({a}){joint}{b}"));
        Err(hints::two_readings(self.text, self.since(start), &inner, &outer))
    }

    pub(super) fn name(&mut self) -> Parsed<Name> {
        let Kind::Name(text) = self.peek().clone() else { return Err(self.expected("a name")) };
        let span = self.here();
        self.advance();
        Ok(Name { text, span })
    }

    /// A name, a call, an element or a quantity.
    fn named(&mut self) -> Parsed<Node> {
        let name = self.name()?;
        if self.eat(&Kind::Dot) {
            return Ok(Node::Quantity { object: name, quantity: self.name()?, arguments: self.arguments()? });
        }
        if ["volume", "poincare"].contains(&name.text.as_str())
            && *self.peek() == Kind::OpenRound
            && !self.takes_collections
        {
            return Ok(Node::Call(name, self.list(Self::box_or_formula, &Kind::CloseRound, "`)`")?));
        }
        Ok(match self.arguments()? {
            Arguments::None => Node::Name(name.text),
            Arguments::Reals(list) => {
                let last = BINDERS.contains(&name.text.as_str()).then_some(list.len() - 1);
                let read = |(position, argument)| {
                    if self.takes_collections || Some(position) == last { as_binding(argument) } else { argument }
                };
                Node::Call(name, list.into_iter().enumerate().map(read).collect())
            }
            Arguments::Indices(list) => Node::Index(name, list),
        })
    }

    pub(super) fn arguments(&mut self) -> Parsed<Arguments> {
        Ok(match self.peek() {
            Kind::OpenRound => Arguments::Reals(self.list(Self::formula, &Kind::CloseRound, "`)`")?),
            Kind::OpenSquare => Arguments::Indices(self.list(Self::formula, &Kind::CloseSquare, "`]`")?),
            _ => Arguments::None,
        })
    }

    /// An opening bracket, one or more items between commas, and `closing`.
    pub(super) fn list<T>(&mut self, item: fn(&mut Self) -> Parsed<T>, closing: &Kind, shown: &str) -> Parsed<Vec<T>> {
        let opening = self.here();
        self.advance();
        let mut items = vec![self.bracketed(item)?];
        while self.eat(&Kind::Comma) {
            items.push(self.bracketed(item)?);
        }
        self.close(closing, shown, &opening)?;
        Ok(items)
    }
}

/// `x in range` as the binding of `x`. Any other formula stays.
fn as_binding(Syntax { node, span }: Syntax) -> Syntax {
    let node = match node {
        Node::Member(value, range) if matches!(value.node, Node::Name(_)) => {
            let name = Name { text: value.to_string(), span: value.span };
            Node::Binding(Binding { name, range: *range, span: span.clone() }.into())
        }
        node => node,
    };
    Syntax { node, span }
}
