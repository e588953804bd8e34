//! `offsetbench check`: samples a program or a host, and finds the CPU time that goes to slow
//! copies. Nothing here prints.
//!
//! `perf` and `trace` are the samplers. With `activity` and `stack`, each turns what it sees into a
//! plain `Sample`. The rest are functions of samples: `profile` sums them, `pricing` asks what the
//! copies cost on this machine, and `findings` names the sites and chooses the cures.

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

pub(crate) use self::accounts::Estimate;
pub(crate) use self::checker::{Checker, Sampler};
pub(crate) use self::cure::{Environment, NoCure, OfferedCure, Variable};
pub(crate) use self::findings::{CheckFindings, ProcessFindings};
pub(crate) use self::gate::Gate;
pub(crate) use self::gauge::{Basis, Gauge};
pub(crate) use self::job::{ShellJob, die_by};
pub(crate) use self::pricing::Spread;
pub(crate) use self::program::{Program, line_under};
pub(crate) use self::refusal::Refusal;
pub(crate) use self::sample::Unjudged;
pub(crate) use self::site::{Path, SlowSite};
pub(crate) use self::stack::{Frame, Runtime};
pub(crate) use self::subject::{CheckSubject, Checked};
pub(crate) use self::trial::Gain;
pub(crate) use self::verify::{ROUNDS, Unverified, runs_to_verify, verify};
