//! Neural operators, and the data that they learn from. Nothing here is trusted.

pub mod generators;
