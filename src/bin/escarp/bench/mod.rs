//! The benchmark: scenes, their timing, reports, their statistics and their comparison.
//!
//! docs/benchmarking.md defines the figures.

pub mod command;
pub mod compare;
mod comparison;
mod memory;
pub mod picture;
mod replay;
pub mod report;
mod results;
mod runner;
mod scenes;
mod session;
#[cfg(test)]
mod simulation;
pub mod soak;
pub mod statistics;
mod verdict;
mod workload;
pub mod write;
