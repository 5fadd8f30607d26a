//! Formulas as they are written. The parser knows no names: what a name means is settled by elaboration.
//!
//! Text that mathematicians read in two ways, such as `1/2n`, is refused with both readings.

mod declarations;
mod free;
mod hints;
mod lexer;
mod parser;
mod print;
mod spelling;
#[cfg(test)]
mod tests;
mod tree;

pub(crate) use declarations::{FUNCTION_CLASSES, not_a_range};
pub use declarations::{
    parse_binding, parse_declaration, parse_definition, parse_find, parse_name, parse_rule_definition, parse_rule_range,
};
pub use free::Role;
pub use parser::{parse_formula, parse_rule};

pub use spelling::{refuse_misread_value, refuse_misreading};
pub use tree::*;

pub use crate::number::decimal::exact_decimal;
