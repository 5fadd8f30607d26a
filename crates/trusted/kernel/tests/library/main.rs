//! Tests of the library of facts and of general terms, against an interpreter of their own.

mod definitions;
mod domains;
mod draw;
mod extensions;
mod fields;
mod maps;
mod model;
mod operators;
mod outcomes;
mod proofs;
mod recipes;
mod rewriting;
#[path = "../../../../../tests/support/seeds.rs"]
mod seeds;
mod truth;
mod values;
