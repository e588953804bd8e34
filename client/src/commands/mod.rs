//! A public module for each command, with its flags and an `execute`; then what they share.

pub(crate) mod check;
pub(crate) mod delete;
pub(crate) mod diff;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
pub(crate) mod internal;
pub(crate) mod list;
pub(crate) mod move_site;
pub(crate) mod run;
pub(crate) mod show;
pub(crate) mod trial;
pub(crate) mod upload;

mod delivery;
mod fail_if;
mod key_choice;
mod last_run;
#[cfg_attr(not(all(target_os = "linux", target_arch = "x86_64")), path = "unsupported.rs")]
mod measuring;
mod offer;
mod output_format;
mod publish;
mod report_file;
mod save;
mod site;
mod usage;

pub(crate) use self::usage::Usage;
