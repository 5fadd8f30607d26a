//! The syntax tree, and the error type of everything that reads a formula.

use crate::number::{Rational, Signs};

/// Byte offsets into the text that was parsed.
pub type Span = std::ops::Range<usize>;

/// Something wrong with a formula, at a place in its text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct FormulaError {
    pub message: String,
    pub span: Span,
    /// What to write instead.
    pub help: Option<String>,
}

impl FormulaError {
    pub fn new(message: impl Into<String>, span: &Span) -> Self {
        FormulaError { message: message.into(), span: span.clone(), help: None }
    }

    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }
}

/// A name in its canonical spelling: `λ` is `lambda`, `π` is `pi` and `∞` is `inf`.
#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Syntax {
    pub node: Node,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    /// `2.5`, exactly.
    Number(Rational),
    /// `x`.
    Name(String),
    /// `f(x, y)`. `√x` is a call of `sqrt` that no declaration can shadow, so it has its own node.
    Call(Name, Vec<Syntax>),
    /// `t[k]`.
    Index(Name, Vec<Syntax>),
    /// `w[i][j]` or `(A*x)[i]`: an entry of something that is more than a name.
    Entry(Box<Syntax>, Vec<Syntax>),
    /// `A.det`, `A.eig[k]` or `E.gap(t)`.
    Quantity { object: Name, quantity: Name, arguments: Arguments },
    /// `-x`.
    Negate(Box<Syntax>),
    /// `n!`.
    Factorial(Box<Syntax>),
    /// `|x|`.
    Abs(Box<Syntax>),
    /// `‖x‖`.
    Norm(Box<Syntax>),
    /// `⟨x, y⟩`.
    Dot(Box<Syntax>, Box<Syntax>),
    /// `√x`.
    Sqrt(Box<Syntax>),
    /// `a + b`, `a^b` and the like.
    Arithmetic(Operator, Box<Syntax>, Box<Syntax>),
    /// `a < b <= c`, with at least one relation.
    Chain(Box<Syntax>, Vec<(Relation, Syntax)>),
    /// `not p`.
    Not(Box<Syntax>),
    /// `p and q`.
    And(Box<Syntax>, Box<Syntax>),
    /// `p or q`.
    Or(Box<Syntax>, Box<Syntax>),
    /// `i in 1..n`, as the last argument of a form that binds it.
    Binding(Box<Binding>),
    /// `x in K` anywhere else, which is a condition.
    Member(Box<Syntax>, Box<RangeSyntax>),
    /// `[0, 1]^d`, as the argument of `volume` or `poincare`.
    Range(Box<RangeSyntax>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Arguments {
    None,
    Indices(Vec<Syntax>),
    Reals(Vec<Syntax>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Less,
    LessEqual,
    Equal,
    NotEqual,
    GreaterEqual,
    Greater,
}

impl Relation {
    /// The signs that it allows the difference of its sides.
    pub fn signs(self) -> Signs {
        match self {
            Relation::Less => Signs::NEGATIVE,
            Relation::LessEqual => Signs::NON_POSITIVE,
            Relation::Equal => Signs::ZERO,
            Relation::NotEqual => Signs::NON_ZERO,
            Relation::GreaterEqual => Signs::NON_NEGATIVE,
            Relation::Greater => Signs::POSITIVE,
        }
    }
}

/// `x in RANGE`.
#[derive(Clone, Debug, PartialEq)]
pub struct Binding {
    pub name: Name,
    pub range: RangeSyntax,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum RangeSyntax {
    /// `[a, b]`, `(a, b]`, `R`, ... A missing end is infinite.
    Real { lower: Option<End>, upper: Option<End> },
    /// `a..b`, `a..` or `Z`, ends included. A missing end is infinite.
    Integers { first: Option<Syntax>, last: Option<Syntax> },
    /// `{a, b, c}`, never empty.
    Set(Vec<Syntax>),
    /// `linspace(a, b, n)` or `logspace(a, b, n)`. Only sweeps take it.
    Spaced { logarithmic: bool, first: Syntax, last: Syntax, count: Syntax },
    /// A name, such as a set's or a space's. In the rules of a protocol, also `incident(v)` and the like.
    Collection(Syntax),
    /// `R^d` or `[0, 1]^(m, n)`: the range of the entries, and one or two dimensions.
    Power(Box<RangeSyntax>, Vec<Syntax>),
    /// `bounded(H)` and the like. A formula among the arguments, as in `lebesgue(Omega, 2)`, is a `Collection`.
    Class(Name, Vec<RangeSyntax>),
    /// `a[0..] in R`: the indices, and the range of the elements.
    Sequence(Box<RangeSyntax>, Box<RangeSyntax>),
    /// `f: R^d -> R`.
    Map(Box<RangeSyntax>, Box<RangeSyntax>),
    /// `1.. -> inf` or `(0, 1] -> 0`: a range, and the target that a name approaches in it.
    Approach(Box<RangeSyntax>, Syntax),
}

#[derive(Clone, Debug, PartialEq)]
pub struct End {
    pub value: Syntax,
    pub closed: bool,
}

/// One entry of `let`.
#[derive(Clone, Debug, PartialEq)]
pub struct Definition {
    pub name: Name,
    pub form: Form,
    pub body: Syntax,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    /// `kappa = ...`
    Value,
    /// `g(x, y) = ...`
    Function(Vec<Name>),
    /// `t[1] = ...` or `t[k+1] = ...`, with the index as written.
    Element(Syntax),
}

/// The value of `find`: `min C` or `max C`.
#[derive(Clone, Debug, PartialEq)]
pub struct Find {
    pub name: Name,
    pub minimise: bool,
}

impl Syntax {
    /// The formulas directly inside this one, from left to right. The ends of a binding's range count.
    pub fn children(&self) -> impl Iterator<Item = &Syntax> {
        let children: Vec<&Syntax> = match &self.node {
            Node::Number(_) | Node::Name(_) | Node::Quantity { arguments: Arguments::None, .. } => Vec::new(),
            Node::Call(_, list)
            | Node::Index(_, list)
            | Node::Quantity { arguments: Arguments::Indices(list) | Arguments::Reals(list), .. } => {
                list.iter().collect()
            }
            Node::Negate(inner)
            | Node::Factorial(inner)
            | Node::Abs(inner)
            | Node::Sqrt(inner)
            | Node::Not(inner)
            | Node::Norm(inner) => {
                vec![inner]
            }
            Node::Entry(whole, indices) => std::iter::once(&**whole).chain(indices).collect(),
            Node::Member(value, range) => std::iter::once(&**value).chain(range.formulas()).collect(),
            Node::Dot(left, right)
            | Node::Arithmetic(_, left, right)
            | Node::And(left, right)
            | Node::Or(left, right) => vec![left, right],
            Node::Chain(first, rest) => std::iter::once(&**first).chain(rest.iter().map(|(_, side)| side)).collect(),
            Node::Binding(binding) => binding.range.formulas(),
            Node::Range(range) => range.formulas(),
        };
        children.into_iter()
    }
}

impl RangeSyntax {
    /// The formulas that the range is written with, from left to right.
    pub fn formulas(&self) -> Vec<&Syntax> {
        match self {
            RangeSyntax::Real { lower, upper } => lower.iter().chain(upper).map(|end| &end.value).collect(),
            RangeSyntax::Integers { first, last } => first.iter().chain(last).collect(),
            RangeSyntax::Set(members) => members.iter().collect(),
            RangeSyntax::Spaced { first, last, count, .. } => vec![first, last, count],
            RangeSyntax::Collection(collection) => vec![collection],
            RangeSyntax::Power(entries, dimensions) => entries.formulas().into_iter().chain(dimensions).collect(),
            RangeSyntax::Approach(range, target) => [range.formulas(), vec![target]].concat(),
            RangeSyntax::Class(_, ranges) => ranges.iter().flat_map(RangeSyntax::formulas).collect(),
            RangeSyntax::Sequence(from, to) | RangeSyntax::Map(from, to) => [from.formulas(), to.formulas()].concat(),
        }
    }
}
