//! Output: text for people and JSON for programs.

mod diagnostic;
mod inspection;
mod json;
mod learning;
mod map;
mod paper;
mod result;
mod steps;
mod stream;
mod summary;
mod sweep;
mod tally;
mod trace;
mod witness;

pub(crate) use diagnostic::diagnostic;
pub(crate) use json::document;
pub(crate) use paper::Form;
pub(crate) use stream::{Ending, Format, Printer, changes_as_text};
