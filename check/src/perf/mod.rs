//! Sampling with perf. At each tick of a thread's CPU time, Linux notes its registers and the top of
//! its stack. It stops nothing and interrupts no system call.

mod events;
mod privilege;
mod processes;
mod record;
#[cfg(test)]
pub(crate) mod recordings;
mod sizing;
mod watch;

pub(crate) use self::events::Target;
pub(crate) use self::watch::Watch;
