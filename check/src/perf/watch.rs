//! One sampling, from opening its events to the last reading of their rings.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::ErrorKind;
use std::time::{Duration, Instant};

use libc::pid_t;

use super::events::{Events, Target};
use super::processes::{Processes, Wanted};
use super::sizing::Scope;
use crate::procfs;
use crate::profile::Profile;
use crate::refusal::{Obstacle, Refusal};
use crate::sample::Sampler;
use crate::stack::Unwinder;
use crate::zones::Zones;

pub(crate) struct Watch {
    /// Why the kernel's side is not sampled, unless that was the user's choice.
    pub(crate) kernel_hidden_by: Option<Obstacle>,
    target: Target,
    events: Events,
    processes: Processes,
    read_at: Instant,
}

impl Watch {
    /// Without a `sampler`, it sees as much as Linux allows.
    pub(crate) fn start(
        mut target: Target,
        sampler: Option<Sampler>,
        zones: Zones,
    ) -> Result<Self, Refusal> {
        if let Target::Processes { roots, check } = &mut target {
            *roots = roots.iter().copied().map(process_of).collect::<Result<_, _>>()?;
            // A child that may not be looked into is refused too, since its work would be missed.
            procfs::family(roots, *check).into_iter().try_for_each(ensure_readable)?;
        }
        let (events, kernel_hidden_by) =
            match Events::open(&target, sampler.unwrap_or(Sampler::Perf)) {
                Err(Refusal::Perf(obstacle)) if sampler.is_none() => {
                    (Events::open(&target, Sampler::User)?, Some(obstacle))
                }
                opened => (opened?, None),
            };
        let wanted = match (&target, events.scope) {
            // Listed after the events were opened, so that a child born meanwhile is not missed.
            (Target::Processes { roots, check }, Scope::CpusForProcesses) => {
                Wanted::Family { members: procfs::family(roots, *check), parent: None }
            }
            (&Target::NextCommand { parent }, Scope::CpusForProcesses) => {
                Wanted::Family { members: BTreeSet::new(), parent: Some(parent) }
            }
            (Target::Host, _) => Wanted::Host,
            _ => Wanted::Program,
        };
        let processes = Processes::new(wanted, Profile::new(zones, events.sizing.period));
        Ok(Self { kernel_hidden_by, target, events, processes, read_at: Instant::now() })
    }

    pub(crate) fn sampler(&self) -> Sampler {
        self.events.sampler
    }

    pub(crate) fn cpus(&self) -> usize {
        self.events.cpus()
    }

    /// The running processes that were asked for, if any were.
    pub(crate) fn roots(&self) -> &[pid_t] {
        if let Target::Processes { roots, .. } = &self.target { roots } else { &[] }
    }

    pub(crate) fn has_ended(&self) -> bool {
        !self.roots().is_empty() && !self.roots().iter().any(|&pid| procfs::is_alive(pid))
    }

    pub(crate) fn until_next_reading(&self) -> Duration {
        self.events.sizing.read_every.saturating_sub(self.read_at.elapsed())
    }

    pub(crate) fn read_rings(&mut self) {
        let now = Instant::now();
        let elapsed = now - std::mem::replace(&mut self.read_at, now);
        let samples_before = self.processes.profile.accounts.samples;
        for record in self.events.take_records() {
            self.processes.take(record);
        }
        self.processes.forget_the_ended();

        // Samples alone would take a program that queues for a CPU for one that waits.
        let accounts = &mut self.processes.profile.accounts;
        let sampled = accounts.period.mul_f64((accounts.samples - samples_before + 1) as f64);
        let is_running = |tid| procfs::stat(tid).is_ok_and(|stat| stat.state == 'R');
        let was_busy = sampled >= elapsed || self.processes.latest_thread.is_some_and(is_running);
        accounts.add_wall_time(elapsed, was_busy);
    }

    /// `cpu_of_command` is what the parent learnt when it waited for the command, or else zero.
    pub(crate) fn finish(mut self, cpu_of_command: Duration) -> (Profile, Unwinder) {
        if let Scope::Threads(threads) = self.events.scope {
            // Counted first: a program that runs on has samples for all of this time by the reading.
            let counted = self.events.cpu_time();
            self.read_rings();
            let timers = (threads + self.processes.threads_started + 1) * self.cpus() as u64;
            let accounts = &mut self.processes.profile.accounts;
            accounts.settle(counted, self.events.sampler, timers);
            accounts.raise_cpu_to(cpu_of_command);
        } else {
            // Linux tells of lost samples only with the first one that fits again.
            self.read_rings();
            std::thread::sleep(self.events.sizing.period * 2);
            self.read_rings();
            self.processes.profile.accounts.counted = cpu_of_command;
        }
        (self.processes.profile, self.processes.unwinder)
    }
}

/// Tools such as top also show the ids of threads.
fn process_of(tid: pid_t) -> Result<pid_t, Refusal> {
    let pid = procfs::status(tid).map_err(|_| Refusal::NoSuchProcess(tid))?.tgid;
    let has_memory = |tid| procfs::status(tid).is_ok_and(|status| status.vmsize.is_some());
    if procfs::threads(pid).into_iter().any(has_memory) {
        Ok(pid)
    } else {
        Err(Refusal::NoProgram(pid))
    }
}

fn ensure_readable(pid: pid_t) -> Result<(), Refusal> {
    match File::open(procfs::path(pid, "maps")) {
        Err(error) if error.kind() == ErrorKind::PermissionDenied => Err(Refusal::Unreadable(pid)),
        _ => Ok(()),
    }
}
