//! Formulas as they are written. The parser knows no names: what a name means is settled by elaboration.

mod tree;

pub use tree::*;
