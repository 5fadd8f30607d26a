//! Tests of the library of facts and of general terms, against an interpreter of their own.

mod definitions;
mod draw;
mod extensions;
mod maps;
mod model;
mod proofs;
mod rewriting;
#[path = "../../../../../tests/support/seeds.rs"]
mod seeds;
mod truth;
mod values;
