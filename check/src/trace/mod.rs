//! The ptrace sampler: follows a program's threads, and stops the running ones for a moment at each
//! tick. It needs no privilege.

mod attach;
mod attraction;
mod launch;
mod placement;
mod process;
mod ptrace;
mod resume;
mod stop;
mod thread;
mod ticks;
mod tracees;
mod tracer;

pub(super) use self::attach::attach;
pub(super) use self::launch::launch;
