//! From statements to results: the search, the kernel and the store, on many threads.
//!
//! [`job`] decides one check in one cell. For a plain claim that is [`claim`] and nothing else; [`steps`],
//! [`citations`], [`sampling`], [`models`] and [`map`] join in only for a check that asks for them. [`run`] does all the
//! jobs of some specs.

pub(crate) mod access;
pub(crate) mod baseline;
pub(crate) mod checker;
mod citations;
mod claim;
mod figures;
pub(crate) mod files;
mod found;
pub(crate) mod hash;
pub(crate) mod job;
mod journal;
mod map;
mod methods;
pub(crate) mod models;
pub(crate) mod plan;
pub(crate) mod reading;
mod record;
pub(crate) mod rows;
pub(crate) mod run;
mod sampling;
pub(crate) mod schedule;
pub(crate) mod shard;
pub(crate) mod sharing;
pub(crate) mod statement;
pub(crate) mod steps;
pub(crate) mod store;
pub(crate) mod sweep;
mod threads;
mod timer;
pub(crate) mod vacancy;
pub(crate) mod values;
