//! Collects offsetbench reports and renders comparison pages by CPU family.

mod admin;
mod catalog;
mod chart;
mod cli;
mod cluster;
mod cohort;
mod config;
mod db;
mod derive;
mod document;
mod import;
mod lookup;
mod old_snapshots;
mod packing;
mod products;
mod serve;
mod snapshot;
mod visitor;
mod web;
mod withdrawal;

#[cfg(test)]
#[path = "../../report/tests/it/builder.rs"]
mod builder;
#[cfg(test)]
#[path = "../tests/it/machines.rs"]
mod machines;

/// Runs the command that the command line names.
pub fn main() -> std::process::ExitCode {
    serve::return_large_blocks();
    cli::execute()
}
