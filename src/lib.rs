//! A symbolic-numeric verifier for the theorems and bounds in papers.

pub mod analysis;
pub mod formula;
pub mod kernel;
pub mod number;
pub mod objects;
pub mod prover;
