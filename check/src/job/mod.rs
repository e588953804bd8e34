//! `check` as the shell sees it: one job, which stands for the command.
//!
//! It is two processes. The front is the one that the shell started, and only passes signals on.
//! The worker does everything else. So killing `check` never kills a tracer in the middle of a call
//! that it carries on, and a signal to `check` alone can be told from one to the whole job.

mod front;
mod relay;
mod signals;
mod worker;

pub(super) use self::relay::Relay;
pub use self::signals::die_by;
pub(super) use self::signals::send;
pub use self::worker::ShellJob;
