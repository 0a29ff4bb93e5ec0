//! The benchmark: flights, reports, their statistics and their comparison.
//!
//! docs/benchmarking.md defines the figures.

pub mod compare;
mod comparison;
mod files;
pub mod flight;
pub mod picture;
pub mod report;
#[cfg(test)]
mod simulation;
pub mod statistics;
mod verdict;
pub mod write;
