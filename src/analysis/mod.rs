//! What the rules and the objects share.

pub mod series;
pub mod taylor;
