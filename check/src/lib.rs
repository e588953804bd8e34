//! `offsetbench check`: samples a program or a host, and finds the CPU time that goes to slow
//! copies. Nothing here prints.
//!
//! `perf` and `trace` are the samplers. With `activity` and `stack`, each turns what it sees into a
//! plain `Sample`. The rest are functions of samples: `profile` sums them, `pricing` asks what the
//! copies cost on this machine, and `findings` names the sites and chooses the cures.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

mod accounts;
mod activity;
mod checker;
mod cure;
mod findings;
mod gate;
mod gauge;
mod job;
mod perf;
mod pricing;
mod procfs;
mod profile;
mod program;
pub mod ranking;
mod refusal;
mod sample;
mod site;
mod speedup;
mod stack;
mod subject;
#[cfg(test)]
mod tests;
mod threads;
mod trace;
mod trial;
mod verify;

pub use self::accounts::Estimate;
pub use self::checker::{Checker, Sampler};
pub use self::cure::{Environment, NoCure, OfferedCure, Variable};
pub use self::findings::{CheckFindings, ProcessFindings};
pub use self::gate::Gate;
pub use self::gauge::{Basis, Gauge};
pub use self::job::{ShellJob, die_by};
pub use self::pricing::Spread;
pub use self::program::{Program, line_under};
pub use self::refusal::Refusal;
pub use self::sample::Unjudged;
pub use self::site::{Path, SlowSite};
pub use self::stack::{Frame, Runtime};
pub use self::subject::{CheckSubject, Checked};
pub use self::trial::Gain;
pub use self::verify::{ROUNDS, Unverified, runs_to_verify, verify};
