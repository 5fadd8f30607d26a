//! Trees to canonical text, which parses back to the same tree.

use std::fmt::{Display, Formatter, Result};

use super::{Arguments, Binding, Definition, Find, Form, Node, Operator, RangeSyntax, Relation, Syntax};
use crate::number::{Rational, decimal};

/// How tightly a formula holds together, loosest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Or,
    And,
    Not,
    Chain,
    Sum,
    Product,
    Signed,
    Power,
    Factorial,
    Primary,
}

fn level(syntax: &Syntax) -> Level {
    match &syntax.node {
        Node::Or(..) | Node::Binding(_) => Level::Or,
        Node::And(..) => Level::And,
        Node::Not(_) => Level::Not,
        Node::Chain(..) | Node::Member(..) => Level::Chain,
        Node::Arithmetic(Operator::Add | Operator::Subtract, ..) => Level::Sum,
        Node::Arithmetic(Operator::Multiply | Operator::Divide, ..) => Level::Product,
        Node::Number(value) if *value < Rational::ZERO || decimal::exact_decimal(value).is_none() => Level::Product,
        Node::Negate(_) => Level::Signed,
        Node::Arithmetic(Operator::Power, ..) | Node::Sqrt(_) => Level::Power,
        Node::Factorial(_) => Level::Factorial,
        Node::Entry(..) | Node::Norm(_) | Node::Dot(..) | Node::Range(_) => Level::Primary,
        Node::Number(_) | Node::Name(_) | Node::Call(..) | Node::Index(..) | Node::Quantity { .. } | Node::Abs(_) => {
            Level::Primary
        }
    }
}

/// A formula, in parentheses if it is looser than the level.
struct Operand<'a>(&'a Syntax, Level);

impl Display for Operand<'_> {
    fn fmt(&self, f: &mut Formatter) -> Result {
        if level(self.0) < self.1 { write!(f, "({})", self.0) } else { self.0.fmt(f) }
    }
}

struct Commas<'a>(&'a [Syntax], Level);

impl Display for Commas<'_> {
    fn fmt(&self, f: &mut Formatter) -> Result {
        self.0.iter().enumerate().try_for_each(|(position, item)| {
            write!(f, "{}{}", if position == 0 { "" } else { ", " }, Operand(item, self.1))
        })
    }
}

impl Display for Syntax {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match &self.node {
            Node::Number(value) => f.write_str(&decimal::exact_decimal(value).unwrap_or_else(|| value.to_string())),
            Node::Name(name) => f.write_str(name),
            Node::Call(name, list) => write!(f, "{}({})", name.text, Commas(list, Level::Or)),
            Node::Index(name, list) => write!(f, "{}[{}]", name.text, Commas(list, Level::Or)),
            Node::Quantity { object, quantity, arguments } => {
                write!(f, "{}.{}", object.text, quantity.text)?;
                match arguments {
                    Arguments::None => Ok(()),
                    Arguments::Indices(list) => write!(f, "[{}]", Commas(list, Level::Or)),
                    Arguments::Reals(list) => write!(f, "({})", Commas(list, Level::Or)),
                }
            }
            Node::Entry(whole, list) => match whole.node {
                Node::Call(..) | Node::Index(..) | Node::Entry(..) => write!(f, "{whole}[{}]", Commas(list, Level::Or)),
                _ => write!(f, "({whole})[{}]", Commas(list, Level::Or)),
            },
            Node::Norm(inner) => write!(f, "‖{}‖", Operand(inner, Level::Sum)),
            Node::Dot(left, right) => write!(f, "⟨{}, {}⟩", Operand(left, Level::Sum), Operand(right, Level::Sum)),
            Node::Member(value, range) => write!(f, "{} in {range}", Operand(value, Level::Sum)),
            Node::Negate(inner) => write!(f, "-{}", Operand(inner, Level::Power)),
            Node::Factorial(inner) => write!(f, "{}!", Operand(inner, Level::Primary)),
            Node::Abs(inner) => write!(f, "|{}|", Operand(inner, Level::Sum)),
            Node::Sqrt(inner) => write!(f, "√{}", Operand(inner, Level::Primary)),
            Node::Arithmetic(operator, left, right) => {
                let (left_level, symbol, right_level) = match operator {
                    Operator::Add => (Level::Sum, " + ", Level::Product),
                    Operator::Subtract => (Level::Sum, " - ", Level::Product),
                    Operator::Multiply => (Level::Product, "*", Level::Power),
                    Operator::Divide => (Level::Product, "/", Level::Power),
                    Operator::Power => (Level::Factorial, "^", Level::Power),
                };
                write!(f, "{}{symbol}{}", Operand(left, left_level), Operand(right, right_level))
            }
            Node::Chain(first, rest) => {
                Operand(first, Level::Sum).fmt(f)?;
                rest.iter().try_for_each(|(relation, side)| write!(f, " {relation} {}", Operand(side, Level::Sum)))
            }
            Node::Not(inner) => write!(f, "not {}", Operand(inner, Level::Not)),
            Node::And(left, right) => write!(f, "{} and {}", Operand(left, Level::And), Operand(right, Level::Not)),
            Node::Or(left, right) => write!(f, "{} or {}", Operand(left, Level::Or), Operand(right, Level::And)),
            Node::Binding(binding) => binding.fmt(f),
            Node::Range(range) => range.fmt(f),
        }
    }
}

impl Display for Relation {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(crate::formula::relation_name(self.signs()))
    }
}

impl Display for Binding {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let joint = match self.range {
            RangeSyntax::Sequence(..) => "",
            RangeSyntax::Map(..) => ": ",
            _ => " in ",
        };
        write!(f, "{}{joint}{}", self.name.text, self.range)
    }
}

impl Display for RangeSyntax {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let end = |value| Operand(value, Level::Sum);
        match self {
            RangeSyntax::Real { lower: None, upper: None } => f.write_str("R"),
            RangeSyntax::Real { lower, upper } => {
                match lower {
                    Some(lower) => write!(f, "{}{}, ", if lower.closed { '[' } else { '(' }, end(&lower.value))?,
                    None => f.write_str("(-inf, ")?,
                }
                match upper {
                    Some(upper) => write!(f, "{}{}", end(&upper.value), if upper.closed { ']' } else { ')' }),
                    None => f.write_str("inf)"),
                }
            }
            RangeSyntax::Integers { first: None, last: None } => f.write_str("Z"),
            RangeSyntax::Integers { first, last } => {
                first.iter().try_for_each(|first| end(first).fmt(f))?;
                f.write_str("..")?;
                last.iter().try_for_each(|last| end(last).fmt(f))
            }
            RangeSyntax::Set(members) => write!(f, "{{{}}}", Commas(members, Level::Sum)),
            RangeSyntax::Collection(collection) => end(collection).fmt(f),
            RangeSyntax::Power(entries, dimensions) => match &dimensions[..] {
                [dimension @ Syntax { node: Node::Name(_) | Node::Number(_), .. }] => {
                    write!(f, "{entries}^{}", Operand(dimension, Level::Primary))
                }
                _ => write!(f, "{entries}^({})", Commas(dimensions, Level::Sum)),
            },
            RangeSyntax::Class(name, ranges) => {
                write!(f, "{}({})", name.text, Vec::from_iter(ranges.iter().map(Self::to_string)).join(", "))
            }
            RangeSyntax::Sequence(indices, values) => write!(f, "[{indices}] in {values}"),
            RangeSyntax::Approach(range, target) => write!(f, "{range} -> {}", end(target)),
            RangeSyntax::Map(domain, values) => write!(f, "{domain} -> {values}"),
            RangeSyntax::Spaced { logarithmic, first, last, count } => {
                let name = if *logarithmic { "logspace" } else { "linspace" };
                write!(f, "{name}({}, {}, {})", end(first), end(last), end(count))
            }
        }
    }
}

impl Display for Definition {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(&self.name.text)?;
        match &self.form {
            Form::Value => {}
            Form::Function(parameters) => {
                write!(f, "({})", parameters.iter().map(|name| name.text.as_str()).collect::<Vec<_>>().join(", "))?;
            }
            Form::Element(index) => write!(f, "[{index}]")?,
        }
        write!(f, " = {}", self.body)
    }
}

impl Display for Find {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "{} {}", if self.minimise { "min" } else { "max" }, self.name.text)
    }
}
