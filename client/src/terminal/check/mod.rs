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

pub(crate) use self::findings::{Verbosity, findings, gate, saved_findings};
pub(crate) use self::fleet::{fleet_csv, fleet_text};
pub(crate) use self::folded::folded;
pub(crate) use self::notes::PTRACE_CAN_BE_NOTICED;
pub(crate) use self::refusal::refusal;
pub(crate) use self::verification::{announcement, trials, unverified};
pub(crate) use self::words::name_of;
