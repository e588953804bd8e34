//! `check` as the shell sees it: one job, which stands for the command.
//!
//! It is two processes. The front is the one that the shell started: it reports the signals that it
//! gets, and is stopped for as long as the command is. The worker does everything else. A signal to
//! the whole job reaches both, and so can be told from one to `check` alone, which must be passed on.

mod relay;
mod signals;
mod worker;

pub(crate) use self::relay::Relay;
pub use self::signals::die_by;
pub use self::worker::ShellJob;
