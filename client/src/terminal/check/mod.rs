//! What `check` says. While it samples, all of it goes to stderr, since stdout is the command's.

mod advice;
mod command_line;
mod findings;
mod fleet;
mod folded;
mod host;
mod notes;
mod refusal;
mod sites;
mod verification;
mod words;

pub(crate) use self::command_line::shell_line;
pub(crate) use self::findings::{findings, gate, saved_findings};
pub(crate) use self::fleet::{fleet_csv, fleet_text};
pub(crate) use self::folded::folded;
pub(crate) use self::notes::runs_as;
pub(crate) use self::refusal::refusal;
pub(crate) use self::verification::{announcement, timed_cures, unverified};
pub(crate) use self::words::{Verbosity, name_of};
