//! What the rules and the objects share.

pub mod chebyshev;
pub mod quadrature;
pub mod series;
pub mod taylor;
