//! The integration tests, in one binary so that they link once.

mod bad_input;
mod barron;
mod certificates;
mod commands;
mod descents;
mod evolutions;
mod export;
mod forgeries;
mod layers;
mod matrices;
mod networks;
mod node_bounds;
mod project;
mod protocols;
mod statements;
mod trained;
mod training;
