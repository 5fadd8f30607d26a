//! The untrusted search for proofs and witnesses.

pub mod evidence;
pub mod polynomial;
