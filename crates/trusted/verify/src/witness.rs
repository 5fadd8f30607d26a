//! The values of a witness as equations that a reader can check by hand. No verdict depends on this.

use std::collections::{BTreeMap, HashMap};

use kernel::Statement;
use kernel::formula::syntax::{Binding, RangeSyntax, parse_declaration};
use kernel::formula::{General, Op, Space, Spatial, Symbol, Term};
use kernel::number::{Binary, Unary};

/// At most this many rows, columns or elements are written out.
const MAX_WRITTEN: u32 = 16;

/// The two sides of each equation, such as `x` and `(1, 0)`, or `a[k]` and `0 from k = 2 on`.
pub type Equations = Vec<(String, String)>;

/// The variables that `point` gives a value, in the order of their declaration.
pub fn equations<'a>(statement: &Statement, point: impl IntoIterator<Item = (&'a String, &'a Term)>) -> Equations {
    let point = BTreeMap::from_iter(point);
    let declared = Vec::from_iter(statement.vars.iter().flat_map(|text| parse_declaration(text)).flatten());
    let is_free =
        |name: &String| !statement.cell.contains_key(name) && declared.iter().all(|binding| binding.name.text != *name);
    let letter = |first: &str| (0..).map(|primes| first.to_owned() + &"'".repeat(primes)).find(is_free);
    let [i, k, t] = ["i", "k", "t"].map(|first| letter(first).unwrap_or_default());
    let (i, k) = (Term::variable(&i, true), Term::variable(&k, true));
    let of_variable = |Binding { name, range, .. }: &Binding| {
        let (name, value) = (&name.text, *point.get(&name.text)?);
        Some(match (range, value.sort().signature()) {
            (RangeSyntax::Sequence(indices, _), Some(_)) => {
                let first = if let RangeSyntax::Integers { first, .. } = &**indices { first.as_ref() } else { None };
                let first = first.and_then(|first| first.to_string().parse::<i32>().ok());
                indexed(name, &k, first.map(i64::from), &value.at(&k), &i)
            }
            _ if matches!(value.op(), Op::General(General::Extension(_))) => vec![(name.clone(), value.to_string())],
            (_, Some(([sort], _))) => named(&format!("{name}({t})"), &value.at(&Term::variable_of(&t, sort, true)), &i),
            (RangeSyntax::Collection(_), _) if value.is_number() => vec![(name.clone(), format!("R^{value}"))],
            _ => named(name, value, &i),
        })
    };
    declared.iter().filter_map(of_variable).flatten().collect()
}

/// A number, a vector or a matrix. A long vector is a formula in `i`.
fn named(name: &str, value: &Term, i: &Term) -> Equations {
    match (value.op(), value.args()) {
        _ if let Some(text) = written(value) => vec![(name.into(), text)],
        (Op::General(General::In(_, Spatial::Table)), [f]) => indexed(name, i, Some(1), &f.at(i), i),
        (Op::Mul, [scale, table]) if scale.is_number() && table.as_spatial() == Some(Spatial::Table) => {
            indexed(name, i, Some(1), &(scale * table.args()[0].at(i)), i)
        }
        (Op::General(General::Zero(_, Space::Line)), _) => vec![(format!("{name}[{i}]"), "0".into())],
        _ => vec![(name.into(), value.to_string())],
    }
}

/// The elements from `first` on, where `element` is the one at the integer `k`.
fn indexed(name: &str, k: &Term, first: Option<i64>, element: &Term, i: &Term) -> Equations {
    let at = |index: &Term, value: &Term| named(&format!("{name}[{index}]"), value, i);
    let Some(first) = first else { return at(k, element) };
    let element = element.transform(|part| match (part.op(), part.args()) {
        (Op::Unary(Unary::Floor), [index]) if index == k => k.clone(),
        (Op::Binary(Binary::Max), [index, least]) if index == k && *least == first.into() => k.clone(),
        _ if first == 1 && part == k - 1 + 1 => k.clone(),
        _ => part,
    });
    let (mut listed, mut rest, mut left) = (Vec::new(), element.clone(), k.clone());
    while let (Op::If, [condition, then, otherwise]) = (rest.op(), rest.args())
        && let Some(last) = condition.as_comparison().and_then(|(_, _, last)| last.as_small_integer())
        && last < first + i64::from(MAX_WRITTEN)
        && *condition == k.at_most(&last.into())
    {
        listed.extend((first + listed.len() as i64..=last).map(|index| then.substitute(k, &index.into())));
        rest = otherwise.clone();
    }
    let constant = written(&rest).filter(|_| rest.is_constant());
    while constant.is_some() && listed.last().is_some_and(|last| written(last) == constant) {
        listed.pop();
    }
    let mut from = first + listed.len() as i64;
    if let Op::Element(system, _) = element.op()
        && let ([own], Some(step)) = (&system.members[..], element.stepped())
        && (&*own.name, own.first, own.bases.len(), &element.args()[0]) == (name, first, 1, k)
    {
        listed.push(element.substitute(k, &first.into()).unrolled());
        (from, left, rest) = (first, k + 1, step.replace(&[(k - 1, k.clone()), (k.clone(), k + 1)]));
    }
    let start = if listed.is_empty() { String::new() } else { format!(" from {k} = {from} on") };
    let rule = at(&left, &rest).into_iter().map(|(left, right)| (left, right + &start));
    (first..).zip(&listed).flat_map(|(index, value)| at(&index.into(), value)).chain(rule).collect()
}

/// A number, or a small vector or matrix by its entries: `(1, 0)`, or row by row `((1, 2), (0, 1))`.
pub fn written(value: &Term) -> Option<String> {
    let list = |items: Vec<String>| format!("({})", items.join(", "));
    let row = |row: &[Term]| list(row.iter().map(Term::to_string).collect());
    match value.sort().spaces()? {
        (Space::Line, Space::Line) => Some(value.to_string()),
        (_, Space::Line) => Some(row(&rows(value, MAX_WRITTEN)?.concat())),
        _ => Some(list(rows(value, MAX_WRITTEN)?.iter().map(|entries| row(entries)).collect())),
    }
}

/// The entries of a combination of basis vectors and their products, if no dimension is over `most`.
pub fn rows(value: &Term, most: u32) -> Option<Vec<Vec<Term>>> {
    let size = |space| match space {
        Space::Line => Some(1),
        Space::Fixed(size) if size <= most => Some(size as usize),
        _ => None,
    };
    let times = |a: &Term, b: &Term| if a.is_zero() || b.is_zero() { Term::zero() } else { a * b };
    let mut known: HashMap<&Term, Vec<Vec<Term>>> = HashMap::new();
    for part in value.subterms().into_iter().filter(|part| !part.is_number()) {
        let Some((height, width)) = part.sort().spaces() else { continue };
        let (height, width) = (size(height)?, size(width)?);
        let entry = |r: usize, c: usize| {
            Some(match (part.op(), part.args()) {
                (Op::General(General::Zero(..)), _) => Term::zero(),
                (Op::General(General::In(_, Spatial::Identity)), _) => Term::number(u8::from(r == c)),
                (Op::General(General::In(_, Spatial::Basis)), [index]) => {
                    Term::number(u8::from(index.as_small_integer()? == r as i64 + 1))
                }
                (Op::General(General::In(_, Spatial::Table)), [f]) => f.at(&Term::number(r + 1)),
                (Op::General(General::Symbol(Symbol::Transpose)), [a]) => known[a][c][r].clone(),
                (Op::Neg, [a]) => -&known[a][r][c],
                (Op::Add, [a, b]) => &known[a][r][c] + &known[b][r][c],
                (Op::Sub, [a, b]) => &known[a][r][c] - &known[b][r][c],
                (Op::Mul, [a, b]) if a.is_number() => times(a, &known[b][r][c]),
                (Op::Mul, [a, b]) => Term::sum(known[a][r].iter().zip(known.get(b)?).map(|(x, row)| times(x, &row[c]))),
                _ => return None,
            })
        };
        let entries = (0..height).map(|r| (0..width).map(|c| entry(r, c)).collect()).collect::<Option<_>>()?;
        known.insert(part, entries);
    }
    known.remove(value)
}
