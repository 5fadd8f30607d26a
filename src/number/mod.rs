//! Exact rationals and outward-rounded intervals.
//!
//! One contract holds throughout: an enclosure contains the true value at every point of its inputs where that value
//! exists. Routines that promise nothing are named `approx_*`.

mod enclosure;
mod function;

pub use dashu_int::IBig as Integer;
pub use dashu_ratio::RBig as Rational;
pub use enclosure::{Enclosure, Image, Sign, Signs};
pub use function::{Binary, Unary};
