//! Opens the events that sample, with a ring of records for each CPU.

#![allow(unsafe_code)]

use std::os::fd::AsRawFd;
use std::time::Duration;
use std::{fs, io};

use libc::pid_t;
use perf_event::events::Software;
use perf_event::{Builder, Counter, SampleFlag};
use serde::{Deserialize, Serialize};

use super::privilege::{self, Rules};
use super::record::{PerfRecord, REGISTERS};
use super::sizing::{CPUS_AT_FULL_RATE, Scope, Sizing, cpus_in};
use crate::procfs;
use crate::refusal::{Obstacle, Refusal};
use crate::sample::Sampler;

const PERF_EVENT_IOC_SET_OUTPUT: libc::Ioctl = 0x2405;

#[derive(Serialize, Deserialize)]
pub(crate) enum Target {
    /// Each program that this process's first thread starts from now on, and its descendants.
    NextCommand {
        parent: pid_t,
    },
    /// These processes and their descendants, old and new. `check` may be one of those, and is left out.
    Processes {
        roots: Vec<pid_t>,
        check: pid_t,
    },
    Host,
}

pub(super) struct Events {
    pub(super) sampler: Sampler,
    pub(super) scope: Scope,
    pub(super) sizing: Sizing,
    cpus: Vec<usize>,
    /// One for each CPU.
    rings: Vec<perf_event::Sampler>,
    /// These write to the ring of their CPU.
    others: Vec<Counter>,
}

impl Events {
    pub(super) fn open(target: &Target, sampler: Sampler) -> Result<Self, Refusal> {
        let features = raw_cpuid::CpuId::new().get_extended_feature_info();
        if sampler == Sampler::Perf && !features.is_some_and(|features| features.has_smap()) {
            return Err(Obstacle::NoSmap.into());
        }
        let of_cpus = |scope| {
            Self::with_rings(scope, sampler, |event| {
                event.any_pid().exclude_idle(true).enabled(true)
            })
        };
        let of_threads = || match *target {
            Target::NextCommand { parent } => {
                Self::with_rings(Scope::Threads(0), sampler, |event| {
                    event.observe_pid(parent).inherit(true).enable_on_exec(true)
                })
            }
            Target::Processes { ref roots, check } => {
                Self::of_running_threads(roots, check, sampler)
            }
            Target::Host => unreachable!("a host is sampled by its CPUs"),
        };
        // Events that follow threads take a descriptor for each on every CPU, and slow each context
        // switch. So whole CPUs are sampled where Linux allows it. Only on a large host would that
        // give a command, which may be brief, too few samples.
        match target {
            Target::Host => of_cpus(Scope::CpusForHost),
            _ if sampler == Sampler::User => of_threads(),
            Target::NextCommand { .. } if online_cpus()?.len() as u64 > CPUS_AT_FULL_RATE => {
                of_threads()
            }
            _ => of_cpus(Scope::CpusForProcesses).or_else(|_| of_threads()),
        }
    }

    pub(super) fn cpus(&self) -> usize {
        self.cpus.len()
    }

    /// All that has been written since the last time, in the order in which it happened.
    pub(super) fn take_records(&mut self) -> Vec<PerfRecord> {
        let mut records = Vec::new();
        for ring in &mut self.rings {
            let config = ring.config().clone();
            let mut bytes = 0;
            // A ring may be filled as fast as it is read, and the others must have their turn.
            while bytes < self.sizing.ring_bytes
                && let Some(raw) = ring.next_record()
            {
                records.extend(PerfRecord::with_time(&raw, &config));
                bytes += raw.len() as u64;
            }
            if self.sizing.is_full_with(bytes) {
                records.push((0, PerfRecord::Lost { records: 0 }));
            }
        }
        records.sort_by_key(|&(time, _)| time);
        records.into_iter().map(|(_, record)| record).collect()
    }

    /// The CPU time of the threads that were followed, those that have ended included.
    pub(super) fn cpu_time(&mut self) -> Duration {
        let counters = self.rings.iter_mut().map(AsMut::as_mut).chain(&mut self.others);
        Duration::from_nanos(counters.filter_map(|counter| counter.read().ok()).sum())
    }

    fn of_running_threads(
        roots: &[pid_t],
        check: pid_t,
        sampler: Sampler,
    ) -> Result<Self, Refusal> {
        // All threads are listed first. One that is started meanwhile must not be sampled twice.
        let threads: Vec<_> =
            procfs::family(roots, check).into_iter().flat_map(procfs::threads).collect();
        // The rings belong to this thread, which stays, and is never sampled itself.
        let mut events =
            Self::with_rings(Scope::Threads(threads.len() as u64), sampler, |event| event)?;
        let mut event = builder(events.sizing, sampler);
        event.inherit(true).enabled(true);
        for tid in threads {
            match events.add_thread(event.observe_pid(tid)) {
                Err(error) if error.raw_os_error() == Some(libc::ESRCH) => {}
                Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                    return Err(Refusal::Unreadable(tid));
                }
                added => added?,
            }
        }
        Ok(events)
    }

    fn with_rings(
        scope: Scope,
        sampler: Sampler,
        aim: impl for<'a> FnOnce(&'a mut Builder<'static>) -> &'a mut Builder<'static>,
    ) -> Result<Self, Refusal> {
        let cpus = online_cpus()?;
        privilege::with_allowance(|allowance| {
            let sizing =
                Sizing::of(scope, cpus.len() as u64, allowance, privilege::most_descriptors())?;
            let mut event = builder(sizing, sampler);
            aim(&mut event);
            let ring = |&cpu: &usize| {
                let counter =
                    event.one_cpu(cpu).build().map_err(|error| explain(error, scope, sampler))?;
                counter.sampled(sizing.ring_bytes as usize).map_err(|error| match error.kind() {
                    io::ErrorKind::PermissionDenied => Obstacle::LockedMemoryInUse.into(),
                    _ => Refusal::from(error),
                })
            };
            let rings = cpus.iter().map(ring).collect::<Result<_, Refusal>>()?;
            Ok(Self { sampler, scope, sizing, cpus, rings, others: Vec::new() })
        })
    }

    fn add_thread(&mut self, event: &mut Builder<'_>) -> io::Result<()> {
        for (&cpu, ring) in self.cpus.iter().zip(&self.rings) {
            let counter = event.one_cpu(cpu).build()?;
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

fn online_cpus() -> io::Result<Vec<usize>> {
    Ok(cpus_in(&fs::read_to_string("/sys/devices/system/cpu/online")?))
}

fn builder(sizing: Sizing, sampler: Sampler) -> Builder<'static> {
    let mut builder = Builder::new(Software::CPU_CLOCK);
    builder.sample_period(sizing.period.as_nanos() as u64);
    builder.sample(SampleFlag::TID | SampleFlag::TIME).sample_id_all(true);
    builder.sample(SampleFlag::REGS_USER).sample_regs_user(REGISTERS);
    builder.sample(SampleFlag::STACK_USER).sample_stack_user(sizing.stack_bytes as u32);
    builder.mmap(true).mmap2(true).comm(true).comm_exec(true).task(true);
    if sampler == Sampler::Perf {
        // The builder's own method for this sets the other mask, as of perf-event2 0.7.4.
        builder.include_kernel().sample(SampleFlag::REGS_INTR).attrs_mut().sample_regs_intr =
            REGISTERS;
    }
    builder
}

fn explain(error: io::Error, scope: Scope, sampler: Sampler) -> Refusal {
    let open_up_to = match scope {
        Scope::Threads(_) if sampler == Sampler::User => 2,
        Scope::Threads(_) => 1,
        Scope::CpusForProcesses | Scope::CpusForHost => 0,
    };
    Rules::in_force().obstacle(&error, open_up_to).map_or(error.into(), Refusal::Perf)
}
