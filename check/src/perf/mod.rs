//! The perf sampler: Linux notes a running thread's registers and stack at each tick of its CPU
//! time, in the kernel too, and stops nothing. It takes privilege.

mod events;
mod processes;
mod record;
mod watch;

pub(super) use self::events::ensure_allowed;
pub(super) use self::watch::{attach, launch, watch_host};
