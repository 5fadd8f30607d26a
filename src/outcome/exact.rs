//! Witnesses and brackets as numbers to compute with.

use kernel::formula::elaborate::{Locals, Scope};
use kernel::formula::syntax::parse_formula;
use num_bigint::BigInt;
use num_rational::BigRational;

use super::{Bracket, CheckResult};

/// The right side of one equation of a witness.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExactValue {
    Rational(BigRational),
    /// A constant formula such as `sqrt(2)`, which was not seen to be rational.
    Formula(String),
    Vector(Vec<ExactValue>),
    /// Row by row.
    Matrix(Vec<Vec<ExactValue>>),
    /// A Hilbert space, which is `R^n` for this `n`.
    Space(u32),
    /// What holds at every index or argument, such as `0 from k = 2 on` for `a[k]`. It is no one number.
    Rule(String),
    /// A convex set, as it is printed.
    Set(String),
    /// The rows of the entry of [`tables`](CheckResult::tables) that gives the variable.
    Table(Vec<Vec<ExactValue>>),
}

/// The items of `(a, b, ...)`. A number is never printed with parentheses around all of it.
fn items(text: &str) -> Option<Vec<&str>> {
    let inside = text.strip_prefix('(')?.strip_suffix(')')?;
    let (mut items, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    for (position, c) in inside.char_indices() {
        match c {
            '(' | '[' => depth += 1,
            ')' | ']' => depth = depth.checked_sub(1)?,
            ',' if depth == 0 => items.push(inside[std::mem::replace(&mut start, position + 1)..position].trim()),
            _ => {}
        }
    }
    items.push(inside[start..].trim());
    Some(items)
}

impl ExactValue {
    fn read(left: &str, right: &str) -> ExactValue {
        let number = |text: &str| rational(text).map_or_else(|| ExactValue::Formula(text.into()), ExactValue::Rational);
        let numbers = |texts: Vec<&str>| texts.into_iter().map(number).collect();
        if left.find(['[', '(']).is_some_and(|start| left[start..].contains(char::is_alphabetic)) {
            ExactValue::Rule(right.into())
        } else if right.starts_with(['{', '[']) || right.starts_with("the ball ") {
            ExactValue::Set(right.into())
        } else if let Some(dimension) = right.strip_prefix("R^").and_then(|dimension| dimension.parse().ok()) {
            ExactValue::Space(dimension)
        } else if let Some(entries) = items(right) {
            let rows: Option<_> = entries.iter().map(|row| items(row).map(numbers)).collect();
            rows.map_or_else(|| ExactValue::Vector(numbers(entries)), ExactValue::Matrix)
        } else {
            number(right)
        }
    }
}

/// The value of a formula that is made of numbers and the four operations.
fn rational(formula: &str) -> Option<BigRational> {
    let term = Scope::new(None).number(&parse_formula(formula).ok()?, &Locals::default()).ok()?;
    let value = term.as_number()?;
    let numerator = BigInt::from_signed_bytes_le(&value.numerator().to_le_bytes());
    let denominator = BigInt::from_bytes_le(num_bigint::Sign::Plus, &value.denominator().to_le_bytes());
    Some(BigRational::new_raw(numerator, denominator))
}

impl CheckResult {
    /// The [`witness`](Self::witness), with its rational values as numbers.
    pub fn exact_witness(&self) -> Option<Vec<(String, ExactValue)>> {
        let row = |row: &Vec<String>| row.iter().map(|entry| ExactValue::read("", entry)).collect();
        let value = |name: &String, text: &str| match self.tables.iter().find(|table| table.variables.contains(name)) {
            Some(table) => ExactValue::Table(table.rows.iter().map(row).collect()),
            None => ExactValue::read(name, text),
        };
        Some(self.witness.as_ref()?.iter().map(|(name, text)| (name.clone(), value(name, text))).collect())
    }
}

impl Bracket {
    /// The two ends. `None` only if one was changed into something that is no number.
    pub fn exact(&self) -> Option<(BigRational, BigRational)> {
        rational(&self.lower).zip(rational(&self.upper))
    }
}
