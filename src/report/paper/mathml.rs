//! Syntax trees as MathML. Parentheses stand wherever the tree needs them, so the page shows how a formula was parsed.

use kernel::formula::syntax::{Arguments, Binding, Definition, Form, Node, Operator, RangeSyntax, Relation, Syntax};
use maud::{Markup, html};

use super::text::greek;

/// How tightly a typeset formula holds together, loosest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Or,
    And,
    Not,
    Chain,
    Sum,
    Signed,
    Product,
    Fraction,
    Power,
    Primary,
}

fn level(syntax: &Syntax) -> Level {
    match &syntax.node {
        Node::Or(..) | Node::Binding(_) => Level::Or,
        Node::And(..) => Level::And,
        Node::Not(_) => Level::Not,
        Node::Chain(..) | Node::Member(..) => Level::Chain,
        Node::Arithmetic(Operator::Add | Operator::Subtract, ..) => Level::Sum,
        Node::Negate(_) => Level::Signed,
        Node::Arithmetic(Operator::Multiply, ..) => Level::Product,
        Node::Arithmetic(Operator::Divide, ..) => Level::Fraction,
        Node::Number(_) if syntax.to_string().contains('e') => Level::Product,
        Node::Arithmetic(Operator::Power, ..) | Node::Factorial(_) | Node::Sqrt(_) => Level::Power,
        Node::Call(name, _)
            if ["sum", "prod", "integral", "limit", "supremum", "infimum"].contains(&name.text.as_str()) =>
        {
            Level::Signed
        }
        _ => Level::Primary,
    }
}

/// Sets the formulas of one statement.
pub(super) struct Typesetter {
    /// The names that the statement declares, which hide the built-in ones.
    pub declared: Vec<String>,
}

fn fenced(opening: &str, inside: Markup, closing: &str) -> Markup {
    // Some fonts space a bracket widely as soon as it may stretch.
    let is_tall = ["<mfrac", "<munderover", "<msubsup"].iter().any(|tag| inside.0.contains(tag));
    html! { mrow { mo stretchy=(is_tall) { (opening) } (inside) mo stretchy=(is_tall) { (closing) } } }
}

fn word(word: &str) -> Markup {
    html! { mo lspace="0.5em" rspace="0.5em" { (word) } }
}

/// `lambda_k` is λ with the subscript k. A name of words, such as `f_norm`, stays as it is written.
pub(super) fn name(text: &str) -> Markup {
    let symbol = |part: &str| greek(part).map_or_else(|| part.to_owned(), String::from);
    let is_letter = |part: &str| symbol(part).chars().count() == 1;
    let is_number = |part: &str| !part.is_empty() && part.chars().all(|c| c.is_ascii_digit());
    match text.split_once('_') {
        Some((base, index)) if is_letter(base) && is_number(index) => {
            html! { msub { mi { (symbol(base)) } mn { (index) } } }
        }
        Some((base, index)) if is_letter(base) && is_letter(index) => {
            html! { msub { mi { (symbol(base)) } mi { (symbol(index)) } } }
        }
        _ => html! { mi { (symbol(text)) } },
    }
}

impl Typesetter {
    /// The formula as pieces between which a line may break: before its outermost relations and connectives.
    pub fn pieces(&self, syntax: &Syntax) -> Vec<Markup> {
        let pieces = |part: &Syntax, least: Level| match level(part) < least {
            true => vec![self.operand(part, least)],
            false => self.pieces(part),
        };
        let joined = |mut left: Vec<Markup>, joint: Markup, mut right: Vec<Markup>| {
            right[0] = html! { mrow {} (joint) (right[0]) };
            left.extend(right);
            left
        };
        let infix = |symbol: &str| html! { mo form="infix" { (symbol) } };
        match &syntax.node {
            Node::Or(left, right) => joined(pieces(left, Level::Or), word("or"), pieces(right, Level::Not)),
            Node::And(left, right) => joined(pieces(left, Level::And), word("and"), pieces(right, Level::Not)),
            Node::Chain(first, rest) => rest.iter().fold(pieces(first, Level::Sum), |left, (relation, side)| {
                joined(left, infix(relation_symbol(*relation)), pieces(side, Level::Sum))
            }),
            Node::Arithmetic(operator @ (Operator::Add | Operator::Subtract), left, right) => {
                let symbol = if *operator == Operator::Add { "+" } else { "−" };
                let least = if matches!(right.node, Node::Call(..)) { Level::Signed } else { Level::Product };
                joined(pieces(left, Level::Sum), infix(symbol), vec![self.operand(right, least)])
            }
            _ => vec![self.unbroken(syntax)],
        }
    }

    pub fn formula(&self, syntax: &Syntax) -> Markup {
        html! { mrow { @for piece in self.pieces(syntax) { (piece) } } }
    }

    fn operand(&self, syntax: &Syntax, least: Level) -> Markup {
        if level(syntax) < least { fenced("(", self.formula(syntax), ")") } else { self.formula(syntax) }
    }

    fn commas<'a>(&self, list: impl IntoIterator<Item = &'a Syntax>) -> Markup {
        html! { mrow { @for (position, item) in list.into_iter().enumerate() { @if position > 0 { mo { "," } } (self.formula(item)) } } }
    }

    fn unbroken(&self, syntax: &Syntax) -> Markup {
        match &syntax.node {
            Node::Number(_) => match syntax.to_string().split_once('e') {
                Some((digits, exponent)) => html! {
                    @if digits != "1" { mn { (digits) } mo { "×" } }
                    msup { mn { "10" } mn { (exponent.replace('-', "−")) } }
                },
                None => html! { mn { (syntax.to_string()) } },
            },
            Node::Name(text) if text == "inf" => html! { mi { "∞" } },
            Node::Name(text) => name(text),
            Node::Call(function, list) => self.call(&function.text, list),
            Node::Index(sequence, list) => html! { (name(&sequence.text)) (fenced("[", self.commas(list), "]")) },
            Node::Quantity { object, quantity, arguments } => html! {
                mi { (object.text) "." (quantity.text) }
                @match arguments {
                    Arguments::None => {},
                    Arguments::Indices(list) => (fenced("[", self.commas(list), "]")),
                    Arguments::Reals(list) => (fenced("(", self.commas(list), ")")),
                }
            },
            Node::Negate(inner) => html! { mrow { mo form="prefix" { "−" } (self.operand(inner, Level::Product)) } },
            Node::Factorial(inner) => {
                html! { mrow { (self.operand(inner, Level::Primary)) mo form="postfix" { "!" } } }
            }
            Node::Entry(whole, list) => {
                html! { (self.operand(whole, Level::Primary)) (fenced("[", self.commas(list), "]")) }
            }
            Node::Norm(inner) => fenced("‖", self.formula(inner), "‖"),
            Node::Dot(left, right) => fenced("⟨", self.commas([&**left, right]), "⟩"),
            Node::Member(value, range) => html! { (self.operand(value, Level::Sum)) mo { "∈" } (self.range(range)) },
            Node::Abs(inner) => fenced("|", self.formula(inner), "|"),
            Node::Sqrt(inner) => html! { msqrt { (self.formula(inner)) } },
            Node::Arithmetic(Operator::Divide, top, bottom) => {
                html! { mfrac { (self.formula(top)) (self.formula(bottom)) } }
            }
            Node::Arithmetic(Operator::Power, base, exponent) => {
                html! { msup { (self.operand(base, Level::Primary)) (self.formula(exponent)) } }
            }
            Node::Arithmetic(Operator::Multiply, left, right) => {
                let least = if matches!(left.node, Node::Negate(_)) { Level::Signed } else { Level::Product };
                html! { (self.operand(left, least)) mo lspace="0.1em" rspace="0.1em" { "⋅" } (self.operand(right, Level::Fraction)) }
            }
            Node::Not(inner) => html! { mo lspace="0" rspace="0.3em" { "not" } (self.operand(inner, Level::Primary)) },
            Node::Binding(binding) => self.binding(binding),
            Node::Range(range) => self.range(range),
            Node::Arithmetic(Operator::Add | Operator::Subtract, ..)
            | Node::Chain(..)
            | Node::And(..)
            | Node::Or(..) => self.formula(syntax),
        }
    }

    fn call(&self, function: &str, list: &[Syntax]) -> Markup {
        let is_built_in = !self.declared.iter().any(|declared| declared == function);
        let binding =
            list.last().and_then(|last| if let Node::Binding(binding) = &last.node { Some(&**binding) } else { None });
        let range = binding.map(|binding| (name(&binding.name.text), &binding.range));
        match (if is_built_in { function } else { "" }, list, range) {
            ("sqrt", [x], _) => html! { msqrt { (self.formula(x)) } },
            ("abs", [x], _) => fenced("|", self.formula(x), "|"),
            ("norm", [x], _) => fenced("‖", self.formula(x), "‖"),
            ("norm", [x, p], _) => html! { msub { (fenced("‖", self.formula(x), "‖")) (self.formula(p)) } },
            ("dot", [_, _], _) => fenced("⟨", self.commas(list), "⟩"),
            ("all" | "exists", [condition, _], _) if let Some(binding) = binding => {
                let quantifier = if function == "all" { "∀" } else { "∃" };
                fenced(
                    "(",
                    html! { mo { (quantifier) } (self.binding(binding)) mo { ":" } (self.formula(condition)) },
                    ")",
                )
            }
            ("limit" | "supremum" | "infimum", [body, _], _) if let Some(binding) = binding => html! {
                munder { mo movablelimits="false" { (function[..3]) } (self.binding(binding)) }
                (self.operand(body, Level::Product))
            },
            ("big_o" | "little_o", [f, g, _], _) if let Some(binding) = binding => {
                let order =
                    html! { mi { (if function == "big_o" { "O" } else { "o" }) } (fenced("(", self.formula(g), ")")) };
                fenced(
                    "(",
                    html! { (self.operand(f, Level::Sum)) mo { "=" } (order) mo { "," } (self.binding(binding)) },
                    ")",
                )
            }
            ("grad" | "laplacian", [f, at @ ..], _) if at.len() < 2 => html! {
                mi mathvariant="normal" { (if function == "grad" { "∇" } else { "Δ" }) } (self.operand(f, Level::Primary))
                @for x in at { (fenced("(", self.formula(x), ")")) }
            },
            (
                "integral",
                [body, _],
                Some((variable, domain @ (RangeSyntax::Collection(_) | RangeSyntax::Power(..)))),
            ) => html! {
                msub { mo { "∫" } mrow { (self.range(domain)) } }
                (self.operand(body, Level::Product))
                mspace width="0.2em" {} mi mathvariant="normal" { "d" } (variable)
            },
            ("prox", [f, step, x], _) => html! {
                msub { mi { "prox" } mrow { (self.operand(step, Level::Product)) mo { "⋅" } (self.operand(f, Level::Primary)) } }
                (fenced("(", self.formula(x), ")"))
            },
            ("proj", [set, x], _) => {
                html! { msub { mi { "proj" } (self.formula(set)) } (fenced("(", self.formula(x), ")")) }
            }
            ("E", [x], _) => html! { mi { "𝔼" } (fenced("[", self.formula(x), "]")) },
            ("P", [event], _) => html! { mi { "ℙ" } (fenced("(", self.formula(event), ")")) },
            ("floor", [x], _) => fenced("⌊", self.formula(x), "⌋"),
            ("ceil", [x], _) => fenced("⌈", self.formula(x), "⌉"),
            ("gamma", [_], _) => html! { mi mathvariant="normal" { "Γ" } (fenced("(", self.commas(list), ")")) },
            ("binom", [n, k], _) => {
                fenced("(", html! { mfrac linethickness="0" { (self.formula(n)) (self.formula(k)) } }, ")")
            }
            ("sum" | "prod", [body, _], Some((index, RangeSyntax::Integers { first: Some(first), last }))) => html! {
                munderover {
                    mo { (if function == "sum" { "∑" } else { "∏" }) }
                    mrow { (index) mo { "=" } (self.formula(first)) }
                    (self.end(last.as_ref(), "∞"))
                }
                (self.operand(body, Level::Product))
            },
            ("integral", [body, _], Some((variable, RangeSyntax::Real { lower, upper }))) => {
                let [lower, upper] = [lower, upper].map(|end| end.as_ref().map(|end| &end.value));
                html! {
                    msubsup { mo { "∫" } (self.end(lower, "−∞")) (self.end(upper, "∞")) }
                    (self.operand(body, Level::Product))
                    mspace width="0.2em" {} mi mathvariant="normal" { "d" } (variable)
                }
            }
            _ => html! { (name(function)) (fenced("(", self.commas(list), ")")) },
        }
    }

    fn end(&self, end: Option<&Syntax>, infinity: &str) -> Markup {
        end.map_or_else(|| html! { mn { (infinity) } }, |end| self.formula(end))
    }

    pub fn binding(&self, Binding { name: variable, range, .. }: &Binding) -> Markup {
        let joint = match range {
            RangeSyntax::Sequence(..) => None,
            RangeSyntax::Map(..) => Some(":"),
            _ => Some("∈"),
        };
        html! { mrow { (name(&variable.text)) @if let Some(joint) = joint { mo { (joint) } } (self.range(range)) } }
    }

    fn range(&self, range: &RangeSyntax) -> Markup {
        match range {
            RangeSyntax::Real { lower: None, upper: None } => html! { mi { "ℝ" } },
            RangeSyntax::Integers { first: None, last: None } => html! { mi { "ℤ" } },
            RangeSyntax::Real { lower, upper } => {
                let [from, to] = [(lower, "−∞"), (upper, "∞")].map(|(end, infinity)| match end {
                    Some(end) => (self.formula(&end.value), end.closed),
                    None => (html! { mn { (infinity) } }, false),
                });
                fenced(
                    if from.1 { "[" } else { "(" },
                    html! { (from.0) mo { "," } (to.0) },
                    if to.1 { "]" } else { ")" },
                )
            }
            RangeSyntax::Integers { first, last } => {
                let integers = html! {
                    @if let Some(first) = first { (self.formula(first)) mo { "," } }
                    mi { "…" }
                    @if let Some(last) = last { mo { "," } (self.formula(last)) }
                };
                fenced("{", integers, "}")
            }
            RangeSyntax::Collection(collection) => self.formula(collection),
            RangeSyntax::Power(entries, dimensions) => html! {
                msup {
                    mrow { (self.range(entries)) }
                    mrow {
                        @for (position, size) in dimensions.iter().enumerate() {
                            @if position > 0 { mo { "×" } }
                            (self.operand(size, if dimensions.len() > 1 { Level::Fraction } else { Level::Sum }))
                        }
                    }
                }
            },
            RangeSyntax::Class(class, ranges) => {
                let ranges = html! {
                    @for (position, range) in ranges.iter().enumerate() { @if position > 0 { mo { "," } } (self.range(range)) }
                };
                html! { mi { (class.text) } (fenced("(", ranges, ")")) }
            }
            RangeSyntax::Sequence(indices, elements) => {
                html! { (fenced("[", self.range(indices), "]")) mo { "∈" } (self.range(elements)) }
            }
            RangeSyntax::Map(from, to) => html! { (self.range(from)) mo { "→" } (self.range(to)) },
            RangeSyntax::Approach(range, target) => html! { (self.range(range)) mo { "→" } (self.formula(target)) },
            RangeSyntax::Set(members) => fenced("{", self.commas(members), "}"),
            RangeSyntax::Spaced { logarithmic, .. } => {
                html! { mi { (if *logarithmic { "logspace" } else { "linspace" }) } (fenced("(", self.commas(range.formulas()), ")")) }
            }
        }
    }

    pub fn definition(&self, Definition { name: defined, form, body }: &Definition) -> Vec<Markup> {
        let head = html! {
            (name(&defined.text))
            @match form {
                Form::Value => {},
                Form::Function(parameters) => (fenced("(", html! {
                    @for (position, parameter) in parameters.iter().enumerate() { @if position > 0 { mo { "," } } (name(&parameter.text)) }
                }, ")")),
                Form::Element(index) => (fenced("[", self.formula(index), "]")),
            }
            mo form="infix" { ":=" } mrow {}
        };
        [head].into_iter().chain(self.pieces(body)).collect()
    }
}

fn relation_symbol(relation: Relation) -> &'static str {
    match relation {
        Relation::Less => "<",
        Relation::LessEqual => "≤",
        Relation::Equal => "=",
        Relation::NotEqual => "≠",
        Relation::GreaterEqual => "≥",
        Relation::Greater => ">",
    }
}

#[cfg(test)]
mod tests {
    use kernel::formula::syntax::parse_formula;

    use super::*;

    /// The characters that are shown, with braces around the parts of fractions and powers.
    fn shown(formula: &str, declared: &[&str]) -> String {
        let typesetter = Typesetter { declared: declared.iter().map(|name| name.to_string()).collect() };
        let mut markup = typesetter.formula(&parse_formula(formula).unwrap()).into_string();
        for (tag, mark) in [("<mfrac>", "frac{"), ("<msup>", "pow{"), ("<msqrt>", "√{")] {
            markup = markup.replace(tag, mark).replace(&tag.replace('<', "</"), "}");
        }
        markup.split('<').map(|part| part.split_once('>').map_or(part, |(_, text)| text)).collect()
    }

    #[test]
    fn parentheses_follow_the_tree() {
        for (formula, expected) in [
            ("a - (b - c)", "a−(b−c)"),
            ("(a - b) - c", "a−b−c"),
            ("-x^2", "−pow{x2}"),
            ("(-x)^2", "pow{(−x)2}"),
            ("(a/b)^2", "pow{(frac{ab})2}"),
            ("(a^b)^c", "pow{(pow{ab})c}"),
            ("a*(-b) + (-c)", "a⋅(−b)+(−c)"),
            ("norm(x - y, 1) <= dot(x, y)*‖x‖", "‖x−y‖1≤⟨x,y⟩⋅‖x‖"),
            ("(A*x)[i] in [0, 1]", "(A⋅x)[i]∈[0,1]"),
            ("all(x == 0, x in R^(m, n + 1))", "(∀x∈pow{ℝm×(n+1)}:x=0)"),
            ("sum(a[k], k in 0..) + integral(x, x in R)", "∑k=0∞a[k]+∫−∞∞xdx"),
            ("grad(f + h, x) == proj(K, prox(f, s + t, x))", "∇(f+h)(x)=projK(prox(s+t)⋅f(x))"),
            ("P(X in K) <= E(X)^2", "ℙ(X∈K)≤pow{𝔼[X]2}"),
            ("(n + 1)! >= lambda", "(n+1)!≥λ"),
            ("sum(i + 1, i in 1..n)*2", "(∑i=1n(i+1))⋅2"),
            ("(a = 1 or b = 1) and c = 1", "(a=1orb=1)andc=1"),
            ("a = 1 or b = 1 and c = 1", "a=1or(b=1andc=1)"),
        ] {
            assert_eq!(shown(formula, &[]), expected);
        }
    }

    #[test]
    fn a_declared_function_is_not_set_as_the_built_in_one() {
        assert_eq!(shown("sqrt(x)", &[]), "√{x}");
        assert_eq!(shown("sqrt(x)", &["sqrt"]), "sqrt(x)");
        assert_eq!(shown("E(x)", &["E"]), "E(x)");
    }
}
