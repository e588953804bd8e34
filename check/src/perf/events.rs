//! Opens the events that sample, with a ring of records for each CPU.

#![allow(unsafe_code)]

use std::collections::BTreeSet;
use std::io;
use std::os::fd::AsRawFd;
use std::time::Duration;

use libc::pid_t;
use perf_event::events::Software;
use perf_event::{Builder, Counter, SampleFlag};

use super::record::{PerfRecord, REGISTERS};
use crate::procfs;
use crate::refusal::Refusal;
use crate::stack::StackTop;

/// Of a program's CPU time. It is no round number, so that it keeps step with no timer.
const PROGRAM_PERIOD: Duration = Duration::from_micros(1_009);
/// Of each CPU's time. Past `HOST_CPUS_AT_FULL_RATE` it grows, so that the work stays the same.
const HOST_PERIOD: Duration = Duration::from_micros(5_023);
const HOST_CPUS_AT_FULL_RATE: usize = 16;
/// The bytes of all rings together, and the bounds of each. Any user may lock the smaller.
const ALL_RINGS: usize = 16 << 20;
const LARGEST_RING: usize = 4 << 20;
const USERS_RING: usize = 512 << 10;
const SMALLEST_RING: usize = 64 << 10;
const PERF_EVENT_IOC_SET_OUTPUT: libc::Ioctl = 0x2405;

pub(super) struct Events {
    pub(super) period: Duration,
    rings: Vec<perf_event::Sampler>,
    /// These write to the ring of their CPU.
    others: Vec<Counter>,
}

/// Whether this user may see the kernel's copies.
pub(crate) fn ensure_allowed() -> Result<(), Refusal> {
    Builder::new(Software::CPU_CLOCK).include_kernel().build().map_err(refusal)?;
    let features = raw_cpuid::CpuId::new().get_extended_feature_info();
    if features.is_some_and(|features| features.has_smap()) { Ok(()) } else { Err(Refusal::NoSmap) }
}

impl Events {
    /// For each program that this thread starts while these are open, and for its descendants.
    pub(super) fn of_next_command() -> Result<Self, Refusal> {
        let mut events = Self::new(PROGRAM_PERIOD);
        let mut builder = builder(events.period);
        builder.inherit(true).enable_on_exec(true);
        events.add_rings(&mut builder, USERS_RING).map_err(refusal)?;
        Ok(events)
    }

    /// For these processes, their descendants, and all that they start from now on.
    pub(super) fn of_processes(roots: &[pid_t]) -> Result<Self, Refusal> {
        let mut events = Self::new(PROGRAM_PERIOD);
        let mut builder = builder(events.period);
        // The rings belong to this thread, which stays, and is never sampled itself.
        events.add_rings(&mut builder, USERS_RING).map_err(refusal)?;
        builder.inherit(true).enabled(true);
        // All threads are listed first. One that is started meanwhile must not be sampled twice.
        let family = procfs::family(roots).into_iter().map(|pid| (pid, procfs::threads(pid)));
        let mut forbidden = BTreeSet::new();
        for (pid, threads) in family.collect::<Vec<_>>() {
            for tid in threads {
                match events.add_thread(builder.observe_pid(tid)) {
                    Err(error) if error.raw_os_error() == Some(libc::ESRCH) => {}
                    Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                        forbidden.insert(pid);
                    }
                    added => added?,
                }
            }
        }
        // A child that may not be sampled is the user's to know of too: its work would be missed.
        match forbidden.first() {
            Some(&pid) => Err(Refusal::of_looking_into(pid).of(pid)),
            None => Ok(events),
        }
    }

    pub(super) fn of_host() -> Result<Self, Refusal> {
        let slower = cpus().len().div_ceil(HOST_CPUS_AT_FULL_RATE) as u32;
        let mut events = Self::new(HOST_PERIOD * slower);
        let mut builder = builder(events.period);
        builder.any_pid().exclude_idle(true).enabled(true);
        events.add_rings(&mut builder, SMALLEST_RING).map_err(refusal)?;
        Ok(events)
    }

    fn new(period: Duration) -> Self {
        Self { period, rings: Vec::new(), others: Vec::new() }
    }

    pub(super) fn cpus(&self) -> usize {
        self.rings.len()
    }

    /// All that has been written since the last time, in the order in which it happened.
    pub(super) fn take_records(&mut self) -> Vec<PerfRecord> {
        let mut records = Vec::new();
        for ring in &mut self.rings {
            let config = ring.config().clone();
            // A ring holds no more than this, however fast it is filled meanwhile.
            let mut room = LARGEST_RING;
            while let Some(raw) = ring.next_record() {
                records.extend(PerfRecord::with_time(&raw, &config));
                let Some(left) = room.checked_sub(raw.len()) else { break };
                room = left;
            }
        }
        records.sort_by_key(|&(time, _)| time);
        records.into_iter().map(|(_, record)| record).collect()
    }

    /// The CPU time of the threads that were sampled, those that have ended included.
    pub(super) fn cpu_time(&mut self) -> Duration {
        let counters = self.rings.iter_mut().map(AsMut::as_mut).chain(&mut self.others);
        Duration::from_nanos(counters.filter_map(|counter| counter.read().ok()).sum())
    }

    fn add_rings(&mut self, builder: &mut Builder<'_>, smallest: usize) -> io::Result<()> {
        let each = (ALL_RINGS / cpus().len()).clamp(smallest, LARGEST_RING);
        let large = self.add_rings_of(builder, 1 << each.ilog2());
        large.or_else(|_| self.add_rings_of(builder, smallest))
    }

    fn add_rings_of(&mut self, builder: &mut Builder<'_>, bytes: usize) -> io::Result<()> {
        self.rings.clear();
        for cpu in cpus() {
            match builder.one_cpu(cpu).build() {
                // The CPU is offline. That matters only to an event for a whole CPU.
                Err(error) if error.raw_os_error() == Some(libc::ENODEV) => {}
                counter => self.rings.push(counter?.sampled(bytes)?),
            }
        }
        Ok(())
    }

    fn add_thread(&mut self, builder: &mut Builder<'_>) -> io::Result<()> {
        for (cpu, ring) in self.rings.iter().enumerate() {
            let counter = builder.one_cpu(cpu).build()?;
            let (from, to) = (counter.as_raw_fd(), ring.as_raw_fd());
            // SAFETY: this request takes a descriptor, and touches no memory.
            if unsafe { libc::ioctl(from, PERF_EVENT_IOC_SET_OUTPUT, to) } != 0 {
                return Err(io::Error::last_os_error());
            }
            self.others.push(counter);
        }
        Ok(())
    }
}

fn builder(period: Duration) -> Builder<'static> {
    let mut builder = Builder::new(Software::CPU_CLOCK);
    builder.include_kernel().sample_period(period.as_nanos() as u64);
    builder.sample(SampleFlag::TID | SampleFlag::TIME).sample_id_all(true);
    // The builder's own method for this sets the other mask, as of perf-event2 0.7.4.
    builder.sample(SampleFlag::REGS_INTR).attrs_mut().sample_regs_intr = REGISTERS;
    builder.sample(SampleFlag::REGS_USER).sample_regs_user(REGISTERS);
    builder.sample(SampleFlag::STACK_USER).sample_stack_user(StackTop::BYTES as u32);
    builder.mmap(true).mmap2(true).comm(true).comm_exec(true).task(true);
    builder
}

fn cpus() -> std::ops::Range<usize> {
    // SAFETY: `sysconf` touches no memory.
    0..unsafe { libc::sysconf(libc::_SC_NPROCESSORS_CONF) }.max(1) as usize
}

fn refusal(error: io::Error) -> Refusal {
    match error.raw_os_error() {
        Some(libc::EACCES | libc::EPERM | libc::ENOSYS | libc::ENOENT | libc::ENODEV) => {
            Refusal::no_kernel_samples()
        }
        _ => Refusal::Failed(error),
    }
}
