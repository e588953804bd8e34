//! Samples a program or a host with perf, and finds the CPU time that goes to slow copies. Nothing
//! here prints.
//!
//! `checker` and `job` run the command as the user would have. Beside them runs `service`, which
//! alone needs privilege: `perf` gives it plain `Sample`s, `profile` sums them, `slowness` times
//! the copies that were seen, and `findings` names the sites and chooses the cures.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

mod accounts;
mod activity;
mod checker;
mod cure;
mod findings;
mod gate;
mod job;
mod line;
mod perf;
mod procfs;
mod profile;
mod program;
pub mod ranking;
mod refusal;
mod sample;
mod service;
mod site;
mod slowness;
mod stack;
mod subject;
mod sudo;
#[cfg(test)]
mod tests;
mod timed_cure;
mod verify;
mod zones;

pub use self::accounts::Estimate;
pub use self::checker::Checker;
pub use self::cure::{Cure, Environment, NoCure, Variable};
pub use self::findings::{CheckFindings, ProcessFindings};
pub use self::gate::Gate;
pub use self::job::{ShellJob, die_by};
pub use self::line::Line;
pub use self::profile::span;
pub use self::program::{Program, line_under};
pub use self::refusal::{Obstacle, Refusal};
pub use self::sample::{Sampler, Unjudged};
pub use self::service::serve;
pub use self::site::{Path, SlowSite};
pub use self::stack::{Frame, Runtime};
pub use self::subject::{CheckSubject, Checked};
pub use self::sudo::{SudoUser, connect_and_detach, start_through_sudo};
pub use self::timed_cure::Gain;
pub use self::verify::{EXTRA_RUNS, ROUNDS, Unverified, runs_to_verify, verify};
pub use self::zones::{Basis, Zones};
