//! The integration tests, in one binary so that they link once.

mod bad_input;
mod barron;
mod baselines;
mod certificates;
mod commands;
mod descents;
mod evolutions;
mod export;
mod forgeries;
mod formats;
mod layers;
mod maps;
mod matrices;
mod networks;
mod node_bounds;
mod project;
mod properties;
mod protocols;
mod reports;
mod shards;
mod statements;
mod sweeps;
mod trained;
mod training;
