//! Terms as text, for messages. Shared subterms can make the text exponentially long, so it is cut off.

use std::fmt;

use super::general::{SPATIAL_NAMES, SYMBOL_NAMES};
use super::{Fold, General, Op, Symbol, Term};
use crate::number::{Binary, Rational, Signs, Unary, decimal};

/// The spelling of each function, shared with the elaborator and the certificate encoding.
pub(super) const UNARY_NAMES: [(&str, Unary); 21] = [
    ("abs", Unary::Abs),
    ("floor", Unary::Floor),
    ("ceil", Unary::Ceil),
    ("sqrt", Unary::Sqrt),
    ("exp", Unary::Exp),
    ("ln", Unary::Ln),
    ("sin", Unary::Sin),
    ("cos", Unary::Cos),
    ("tan", Unary::Tan),
    ("asin", Unary::Asin),
    ("acos", Unary::Acos),
    ("atan", Unary::Atan),
    ("sinh", Unary::Sinh),
    ("cosh", Unary::Cosh),
    ("tanh", Unary::Tanh),
    ("sigmoid", Unary::Sigmoid),
    ("erf", Unary::Erf),
    ("erfc", Unary::Erfc),
    ("Q", Unary::NormalTail),
    ("gamma", Unary::Gamma),
    ("lgamma", Unary::Lgamma),
];

pub(super) const BINARY_NAMES: [(&str, Binary); 8] = [
    ("/", Binary::Div),
    ("^", Binary::Pow),
    ("min", Binary::Min),
    ("max", Binary::Max),
    ("log", Binary::Log),
    ("xlogy", Binary::Xlogy),
    ("binom", Binary::Binom),
    ("gammaq", Binary::GammaQ),
];

pub(super) const RELATION_NAMES: [(&str, Signs); 6] = [
    ("<", Signs::NEGATIVE),
    ("<=", Signs::NON_POSITIVE),
    ("==", Signs::ZERO),
    ("!=", Signs::NON_ZERO),
    (">=", Signs::NON_NEGATIVE),
    (">", Signs::POSITIVE),
];

pub(super) const FOLD_NAMES: [(&str, Fold); 7] = [
    ("sum", Fold::Sum),
    ("prod", Fold::Product),
    ("all", Fold::ForAll),
    ("integral", Fold::Integral),
    ("throughout", Fold::Throughout),
    ("pieces", Fold::Pieces),
    ("max", Fold::Maximum),
];

pub(super) fn name_in<T: PartialEq>(table: &[(&'static str, T)], item: &T) -> &'static str {
    table.iter().find(|(_, entry)| entry == item).map_or("?", |(name, _)| name)
}

pub(super) fn named_in<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|(entry, _)| *entry == name).map(|(_, item)| *item)
}

pub fn unary_name(function: Unary) -> &'static str {
    name_in(&UNARY_NAMES, &function)
}

/// The relation that allows a difference these signs.
pub fn relation_name(signs: Signs) -> &'static str {
    name_in(&RELATION_NAMES, &signs)
}

const MAX_LENGTH: usize = 600;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Or,
    And,
    Comparison,
    Sum,
    Product,
    Power,
    Atom,
}

#[derive(Default)]
struct Printer {
    text: String,
    binders: usize,
}

impl Printer {
    fn print(&mut self, term: &Term, context: Level) {
        if self.text.len() > MAX_LENGTH {
            return;
        }
        let negative = |term: &Term| term.as_number().is_some_and(|value| *value < Rational::ZERO);
        match (term.op(), term.args()) {
            (Op::Number(value), _) => {
                let text = decimal::format(value);
                let level = match () {
                    _ if negative(term) => Level::Sum,
                    _ if text.contains('/') => Level::Product,
                    _ => Level::Atom,
                };
                self.wrapped(level < context, |printer| printer.text += &text);
            }
            (Op::Neg, [a]) => self.wrapped(Level::Sum < context, |printer| {
                printer.text += "-";
                printer.print(a, Level::Product);
            }),
            (Op::Mul | Op::Binary(Binary::Div), _) if let Some(size) = without_minus(term) => {
                self.print(&Term::intern(Op::Neg, vec![size]), context)
            }
            (Op::Add, [a, b]) if let Some(size) = without_minus(b) => {
                self.infix(a, " - ", &size, [Level::Sum, Level::Product], context);
            }
            (Op::Add, [a, b]) if *b.op() == Op::Add => {
                self.print(&Term::intern(Op::Add, vec![a + &b.args()[0], b.args()[1].clone()]), context)
            }
            (Op::Add, [a, b]) => self.infix(a, " + ", b, [Level::Sum, Level::Product], context),
            (Op::Sub, [a, b]) => self.infix(a, " - ", b, [Level::Sum, Level::Product], context),
            (Op::Mul, [a, b]) => self.infix(a, "*", b, [Level::Product, Level::Product], context),
            (Op::Binary(Binary::Div), [a, b]) => self.infix(a, "/", b, [Level::Product, Level::Power], context),
            (Op::Binary(Binary::Pow), [a, b]) => self.wrapped(Level::Power < context, |printer| {
                printer.print(a, Level::Atom);
                printer.text += "^";
                printer.print(b, Level::Atom);
            }),
            (Op::Compare(signs), [a, b]) => {
                let relation = format!(" {} ", name_in(&RELATION_NAMES, signs));
                self.infix(a, &relation, b, [Level::Comparison, Level::Sum], context);
            }
            (Op::And, [a, b]) => self.infix(a, " and ", b, [Level::And, Level::And], context),
            (Op::Or, [a, b]) => self.infix(a, " or ", b, [Level::Or, Level::Or], context),
            (Op::Holds, [a]) => self.print(a, context),
            (Op::General(General::Symbol(Symbol::Same)), [a, b]) => {
                self.infix(a, " == ", b, [Level::Comparison, Level::Sum], context)
            }
            (Op::General(General::Symbol(Symbol::Apply)), [f, args @ ..]) => {
                self.call(&plain_name(f.op()), ["(", ")"], if args == [outcome()] { &[] } else { args })
            }
            (Op::General(General::Symbol(Symbol::Mean | Symbol::Independent)), functions) => self.call(
                &plain_name(term.op()),
                ["(", ")"],
                &Vec::from_iter(functions.iter().map(|f| f.at(&outcome()))),
            ),
            (
                Op::General(General::Symbol(symbol @ (Symbol::All | Symbol::Limit | Symbol::Supremum))),
                [range, body],
            ) => self.over_range(*symbol, range, body),
            (Op::General(General::Lambda(sort, body)), captured) => {
                let name = |(position, sort)| {
                    Term::variable_of(&format!("x{}", "'".repeat(self.binders + position + 1)), sort, true)
                };
                let arguments: Vec<Term> =
                    sort.signature().into_iter().flat_map(|(sorts, _)| sorts).enumerate().map(name).collect();
                self.call("", ["(", ") -> "], &arguments);
                self.binders += arguments.len();
                self.print(&super::open(body, arguments.iter().chain(captured)), Level::Or);
                self.binders -= arguments.len();
            }
            (Op::Fold(fold, _), [lower, upper, ..]) => self.fold(term, *fold, lower, Some(upper)),
            (Op::Element(system, member), [index, ..]) => {
                self.call(&system.members[*member].name, ["[", "]"], std::slice::from_ref(index));
            }
            _ if let Some((name, args)) = term.as_operator() => self.call(name, ["(", ")"], args),
            (Op::Quantity { object, name }, args) => self.call(&format!("{object}.{name}"), ["[", "]"], args),
            (op, args) => self.call(&plain_name(op), ["(", ")"], args),
        }
    }

    fn wrapped(&mut self, parenthesised: bool, print: impl FnOnce(&mut Self)) {
        self.text += if parenthesised { "(" } else { "" };
        print(self);
        self.text += if parenthesised { ")" } else { "" };
    }

    fn infix(&mut self, a: &Term, symbol: &str, b: &Term, [own, right]: [Level; 2], context: Level) {
        self.wrapped(own < context, |printer| {
            printer.print(a, own);
            printer.text += symbol;
            printer.print(b, right);
        });
    }

    fn call(&mut self, name: &str, [open, close]: [&str; 2], args: &[Term]) {
        self.text += name;
        for (position, arg) in args.iter().enumerate() {
            self.text += if position == 0 { open } else { ", " };
            self.print(arg, Level::Or);
        }
        self.text += if args.is_empty() { "" } else { close };
    }

    fn fold(&mut self, term: &Term, fold: Fold, lower: &Term, upper: Option<&Term>) {
        let name = format!("{}{}", if fold.is_discrete() { "i" } else { "s" }, "'".repeat(self.binders + 1));
        let Some(body) = term.body_at(&Term::variable(&name, false)) else { return };
        let [open, middle, close] = if fold.is_discrete() { ["", "..", ")"] } else { ["[", ", ", "])"] };
        self.text += &format!("{}(", name_in(&FOLD_NAMES, &fold));
        self.binders += 1;
        self.print(&body, Level::Or);
        self.binders -= 1;
        self.text += &format!(", {name} in {open}");
        self.print(lower, Level::Sum);
        self.text += middle;
        upper.into_iter().for_each(|upper| self.print(upper, Level::Sum));
        self.text += close;
    }

    /// `all(condition, x' in 1..)`, a series, or `limit(formula, x' -> inf in R)`.
    fn over_range(&mut self, symbol: Symbol, range: &Term, body: &Term) {
        let Some(([sort], _)) = body.sort().signature() else { return };
        let point = Term::variable_of(&format!("x{}", "'".repeat(self.binders + 1)), sort, true);
        let (range, body) = (range.at(&point), body.at(&point));
        if let (Op::Fold(fold @ (Fold::Sum | Fold::Product), _), [lower, upper, captured @ ..]) =
            (body.op(), body.args())
            && (symbol == Symbol::Limit && range == point.integral() && *upper == point)
            && !captured.iter().chain([lower]).any(|part| part.contains(&point))
        {
            return self.fold(&body, *fold, lower, None);
        }
        self.text += match symbol {
            Symbol::All => "all(",
            Symbol::Limit => "limit(",
            _ => "supremum(",
        };
        self.binders += 1;
        self.print(&body, Level::Or);
        self.text += &format!(", {point}{}", if symbol == Symbol::Limit { " -> inf" } else { "" });
        self.range(&point, &range);
        self.binders -= 1;
        self.text += ")";
    }

    /// ` in ` and the range as a spec writes it, or else ` with ` and the condition.
    fn range(&mut self, point: &Term, condition: &Term) {
        let mut parts = condition.operands(&Op::And);
        parts.retain(|part| *part != Term::truth(true));
        let mut take = |is_wanted: &dyn Fn(&Term) -> bool| parts.iter().position(is_wanted).map(|at| parts.remove(at));
        let is_integer = point.is_number() && take(&|part| *part == point.integral()).is_some();
        let sides = [[Signs::NON_NEGATIVE, Signs::POSITIVE], [Signs::NON_POSITIVE, Signs::NEGATIVE]];
        let [lower, upper] = sides.map(|[closed, open]| {
            let fits = |signs| signs == closed || (signs == open && !is_integer);
            let bound =
                take(&|part| part.as_comparison().is_some_and(|(left, signs, _)| left == point && fits(signs)))?;
            Some((bound.args()[1].clone(), *bound.op() == Op::Compare(closed)))
        });
        if !parts.is_empty() {
            self.text += " with ";
            return self.print(condition, Level::Or);
        }
        let [from, to] = [&lower, &upper].map(|end| end.as_ref().map(|(_, is_closed)| *is_closed));
        let bracket =
            |end: Option<bool>, texts: [&'static str; 3]| texts[end.map_or(0, |closed| 1 + usize::from(closed))];
        let [open, middle, close] = match (from, to) {
            _ if !point.is_number() => return,
            (None, None) => [if is_integer { "Z" } else { "R" }, "", ""],
            _ if is_integer => ["", "..", ""],
            _ => [bracket(from, ["(-inf", "(", "["]), ", ", bracket(to, ["inf)", ")", "]"])],
        };
        self.text += " in ";
        for (before, end) in [(open, lower), (middle, upper)] {
            self.text += before;
            end.into_iter().for_each(|(value, _)| self.print(&value, Level::Sum));
        }
        self.text += close;
    }
}

/// What is not written after the name of a random variable.
fn outcome() -> Term {
    Term::variable("#outcome", false)
}

/// The opposite of a term that would be written with a minus in front.
fn without_minus(term: &Term) -> Option<Term> {
    match (term.op(), term.args()) {
        (Op::Number(value), _) if *value < Rational::ZERO => Some(-term),
        (Op::Neg, [a]) => Some(a.clone()),
        (Op::Mul | Op::Binary(Binary::Div), [a, b]) => Some(term.with_args(vec![without_minus(a)?, b.clone()])),
        _ => None,
    }
}

/// The name of an operation that carries no body and no number.
pub(super) fn plain_name(op: &Op) -> String {
    match op {
        Op::Variable { name, .. } | Op::General(General::Variable { name, .. }) => name.to_string(),
        Op::General(General::Property(name) | General::Extension(name)) => (*name).into(),
        Op::General(General::Zero(..)) => "0".into(),
        Op::General(General::In(_, spatial)) => name_in(&SPATIAL_NAMES, spatial).into(),
        Op::General(General::Symbol(symbol)) => name_in(&SYMBOL_NAMES, symbol).into(),
        Op::Parameter(index) | Op::General(General::Parameter(index, _)) => format!("${index}"),
        Op::Unary(Unary::Polygamma(order)) => format!("polygamma{order}"),
        Op::Unary(function) => name_in(&UNARY_NAMES, function).into(),
        Op::Binary(function) => name_in(&BINARY_NAMES, function).into(),
        Op::Compare(signs) => name_in(&RELATION_NAMES, signs).into(),
        _ => name_in(&PLAIN_NAMES, op).into(),
    }
}

pub(super) const PLAIN_NAMES: [(&str, Op); 16] = [
    ("pi", Op::Pi),
    ("neg", Op::Neg),
    ("+", Op::Add),
    ("-", Op::Sub),
    ("*", Op::Mul),
    ("if", Op::If),
    ("undefined", Op::Undefined),
    ("unknown", Op::Unknown),
    ("true", Op::Truth(true)),
    ("false", Op::Truth(false)),
    ("integer", Op::IsInteger),
    ("not", Op::Not),
    ("and", Op::And),
    ("or", Op::Or),
    ("holds", Op::Holds),
    ("defined", Op::Defined),
];

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut printer = Printer::default();
        printer.print(self, Level::Or);
        let kept = &printer.text[..printer.text.floor_char_boundary(MAX_LENGTH)];
        write!(f, "{kept}{}", if kept.len() < printer.text.len() { "..." } else { "" })
    }
}

impl fmt::Debug for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use crate::{Problem, Statement};

    #[test]
    fn ranges_are_written_as_in_a_spec() {
        for (claim, shown) in [
            ("all(k > c, k in 1..)", "all(x' > c, x' in 1..)"),
            ("all(all(j > k, j in k..9), k in Z)", "all(all(x'' > x', x'' in x'..9), x' in Z)"),
            ("all(s > c, s in (0, c])", "all(x' > c, x' in (0, c])"),
            ("all(s > c, s in (-inf, 1))", "all(x' > c, x' in (-inf, 1))"),
            ("all(s > c, s in {1, 2})", "all(x' > c, x' with x' == 1 or x' == 2)"),
            ("all(norm(v) > c, v in R^2)", "all(norm(x') > c, x')"),
            ("sum(c^k, k in 1..) > 0", "sum(c^i', i' in 1..) > 0"),
            ("integral(c, s in [0, inf)) > 0", "limit(integral(c, s'' in [0, x']), x' -> inf in R) > 0"),
        ] {
            let statement = Statement { vars: vec!["c in R".into()], claim: claim.into(), ..Default::default() };
            assert_eq!(Problem::parse(&statement, &[]).unwrap().claim().conclusion.to_string(), shown);
        }
    }
}
