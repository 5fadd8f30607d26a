//! Formulas: their syntax, the expression graph, and what can be computed from it.

pub mod algebra;
mod binder;
mod build;
mod derivative;
mod display;
mod domain;
pub mod elaborate;
mod encoding;
pub mod evaluate;
pub mod expansion;
pub mod facts;
pub mod functions;
mod general;
mod meter;
mod partials;
mod random;
mod sort;
pub mod syntax;
mod term;

pub use binder::{Fold, Member, Read, Recurrence, close, open, parameter};
pub use build::signs_of;
pub use display::{relation_name, unary_name};
pub use domain::Regularity;
pub use general::{General, Spatial, Symbol};
pub use meter::{Exhausted, Meter};
pub use sort::{Renaming, Sort, Space};
pub use term::{MAX_DEPTH, Op, Term, small_integer};
