//! Keeps the tracer off the CPUs that the program is using.
//!
//! A thread that is resumed while the tracer holds its CPU moves to an idle one, which has cold
//! caches and, in a virtual machine, may take milliseconds to wake.

use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

pub(super) struct TracerCpus {
    allowed: CpuSet,
    current: CpuSet,
}

impl TracerCpus {
    /// For the calling thread alone, so the program inherits none of it.
    pub(super) fn new() -> Self {
        let allowed = sched_getaffinity(None).unwrap_or_default();
        Self { allowed, current: allowed }
    }

    /// Gives whether any CPU was left for the tracer alone.
    pub(super) fn avoid(&mut self, busy: &[usize]) -> bool {
        let mut free = self.allowed;
        for &cpu in busy.iter().filter(|&&cpu| cpu < CpuSet::MAX_CPU) {
            free.unset(cpu);
        }
        let any_free = free.count() > 0;
        let wanted = if any_free { free } else { self.allowed };
        if wanted != self.current && sched_setaffinity(None, &wanted).is_ok() {
            self.current = wanted;
        }
        any_free
    }
}
