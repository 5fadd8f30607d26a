//! What kind of value a declaration gives a variable, in words.

use kernel::Statement;
use kernel::formula::syntax::{RangeSyntax, parse_declaration};

/// Each variable with its shape, and whether that is a plain number.
pub(crate) fn shapes(statement: &Statement) -> impl Iterator<Item = (String, String, bool)> {
    let bindings = statement.vars.iter().flat_map(|text| parse_declaration(text)).flatten();
    bindings.map(|binding| (binding.name.text, shape(&binding.range), binding.range.is_scalar()))
}

fn shape(range: &RangeSyntax) -> String {
    match range {
        RangeSyntax::Integers { .. } => "an integer".into(),
        RangeSyntax::Real { .. } | RangeSyntax::Set(_) | RangeSyntax::Spaced { .. } | RangeSyntax::Approach(..) => {
            "a number".into()
        }
        RangeSyntax::Power(_, dimensions) => match &dimensions[..] {
            [rows, columns] => format!("a matrix of height {rows} and width {columns}"),
            _ => format!("a vector of length {}", dimensions[0]),
        },
        RangeSyntax::Collection(name) if name.to_string() == "hilbert_spaces" => "a Hilbert space".into(),
        RangeSyntax::Collection(space) => format!("a vector in {space}"),
        RangeSyntax::Class(class, spaces) => match (class.text.as_str(), &spaces[..]) {
            ("bounded", [from, to]) => format!("a bounded operator from {from} to {to}"),
            ("bounded", [space]) => format!("a bounded operator on {space}"),
            ("convex_sets", [space]) => format!("a non-empty closed convex set in {space}"),
            ("subspaces", [space]) => format!("a closed subspace of {space}"),
            ("self_adjoint", [space]) => format!("a self-adjoint operator on {space}"),
            ("dom", [operator]) => format!("a vector in the domain of {operator}"),
            ("domains", [size]) => format!("a non-empty bounded open set in dimension {size}"),
            ("lebesgue", [domain, p]) => format!("a function on {domain} in the Lebesgue space of exponent {p}"),
            ("sobolev", [domain, k]) => format!("a function on {domain} in the Sobolev space of order {k}"),
            ("sobolev0", [domain, k]) => {
                format!("a function on {domain} in the Sobolev space of order {k}, with zero boundary values")
            }
            ("random", [values]) => format!("a random variable with values in {values}"),
            _ => format!("a member of {range}"),
        },
        RangeSyntax::Sequence(indices, elements) => {
            format!("a sequence with {} at each index in {indices}", shape(elements))
        }
        RangeSyntax::Map(from, to) => format!("a function from {} to {}", shape(from), shape(to)),
    }
}
