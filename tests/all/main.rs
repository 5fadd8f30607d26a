//! The integration tests, in one binary so that they link once.

mod analysis;
mod bad_input;
mod barron;
mod baselines;
mod certificates;
mod citations;
mod classes;
mod commands;
mod descents;
mod evolutions;
mod expectations;
mod export;
#[cfg(unix)]
mod faults;
mod forgeries;
mod format_1;
mod formats;
mod general;
mod imports;
#[cfg(target_os = "linux")]
mod limits;
mod manual;
mod maps;
mod matrices;
mod memory_and_graphs;
mod names;
mod networks;
mod node_bounds;
mod nothing_lost;
mod project;
mod properties;
mod protocols;
mod rates;
mod reports;
mod saved_files;
#[cfg(target_os = "linux")]
mod scale;
mod shards;
mod shortfalls;
mod stale;
mod statements;
mod steps;
mod sweeps;
mod table_files;
#[cfg(target_os = "linux")]
mod timeouts;
mod trained;
mod training;
mod unified;
