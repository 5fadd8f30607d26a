//! The untrusted search for proofs and witnesses.

pub mod polynomial;
