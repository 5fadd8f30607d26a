//! Formulas: their syntax, the expression graph, and what can be computed from it.

pub mod syntax;
