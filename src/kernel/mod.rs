//! The trusted kernel: statements, proofs, and the rules that connect them.

mod statement;

pub use statement::*;
