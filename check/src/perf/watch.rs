//! Empties the rings until the sampling is over.

use std::process::{Command, ExitStatus};
use std::sync::Arc;
use std::time::{Duration, Instant};

use libc::pid_t;

use super::events::Events;
use super::processes::Processes;
use crate::checker::Recording;
use crate::job::{Relay, ShellJob};
use crate::procfs;
use crate::refusal::Refusal;
use crate::subject::CheckSubject;

/// Between two readings of the rings, in periods. The smallest ring for a program holds 30 samples.
const PERIODS_BETWEEN_READINGS: u32 = 10;

struct Watch {
    events: Events,
    processes: Processes,
    recording: Recording,
    relay: Relay,
    read_at: Instant,
}

/// Runs a command to its end. Its status is absent only if `check` itself was killed.
pub(crate) fn launch(
    job: &Arc<ShellJob>,
    mut command: Command,
    recording: Recording,
) -> Result<(Recording, Option<ExitStatus>), Refusal> {
    let events = Events::of_next_command()?;
    let pid = command.spawn().map_err(Refusal::NotStarted)?.id() as pid_t;
    let mut watch = Watch::new(events, false, Relay::to_command(job, pid), recording);
    let mut status = None;
    while status.is_none() && watch.go_on(None) {
        status = watch.relay.look_at_command()?;
    }
    Ok((watch.finish_program(), status))
}

/// Samples until the processes end, `limit` has passed, or a signal such as Ctrl-C's comes.
pub(crate) fn attach(
    job: &Arc<ShellJob>,
    roots: &[pid_t],
    limit: Option<Duration>,
    recording: Recording,
    on_attached: impl FnOnce(),
) -> Result<Recording, Refusal> {
    let events = Events::of_processes(roots)?;
    let mut watch = Watch::new(events, false, Relay::without_command(job), recording);
    on_attached();
    let until = limit.and_then(|limit| Instant::now().checked_add(limit));
    while watch.go_on(until) && roots.iter().any(|&pid| procfs::is_alive(pid)) {}
    Ok(watch.finish_program())
}

/// The same for every process. Also gives how many CPUs that was, and for how long.
pub(crate) fn watch_host(
    job: &Arc<ShellJob>,
    limit: Option<Duration>,
    recording: Recording,
    on_attached: impl FnOnce(),
) -> Result<(Recording, CheckSubject), Refusal> {
    let mut watch = Watch::new(Events::of_host()?, true, Relay::without_command(job), recording);
    on_attached();
    let until = limit.and_then(|limit| Instant::now().checked_add(limit));
    let started = watch.read_at;
    while watch.go_on(until) {}
    let seconds = (watch.read_at - started).as_secs_f64();
    // These events count idle time too, so the samples are the only measure of the rest.
    let accounts = &mut watch.recording.profile.accounts;
    accounts.cpu = watch.events.period.mul_f64(accounts.samples as f64);
    Ok((watch.recording, CheckSubject::Host { cpus: watch.events.cpus(), seconds }))
}

impl Watch {
    fn new(events: Events, is_host: bool, relay: Relay, recording: Recording) -> Self {
        let processes = Processes::new(is_host);
        Self { events, processes, recording, relay, read_at: Instant::now() }
    }

    /// Waits a little and reads the rings. Gives whether there is more to come.
    fn go_on(&mut self, until: Option<Instant>) -> bool {
        let due = self.read_at + self.events.period * PERIODS_BETWEEN_READINGS;
        let due = until.map_or(due, |until| until.min(due));
        self.relay.pause(due.saturating_duration_since(Instant::now()));
        self.read_rings();
        !self.relay.should_end_sampling() && until.is_none_or(|until| Instant::now() < until)
    }

    fn read_rings(&mut self) {
        let (period, now) = (self.events.period, Instant::now());
        let elapsed = now - std::mem::replace(&mut self.read_at, now);
        let samples_before = self.recording.profile.accounts.samples;
        for record in self.events.take_records() {
            self.processes.take(record, period, &mut self.recording);
        }
        self.processes.forget_the_ended(&mut self.recording);

        // Samples alone would take a program that queues for a CPU for one that waits.
        let accounts = &mut self.recording.profile.accounts;
        let sampled = period.mul_f64((accounts.samples - samples_before + 1) as f64);
        let is_running = |tid| procfs::stat(tid).is_ok_and(|stat| stat.state == 'R');
        let was_busy = sampled >= elapsed || self.processes.latest_thread.is_some_and(is_running);
        accounts.add_tick(elapsed, was_busy);
    }

    fn finish_program(mut self) -> Recording {
        self.read_rings();
        let accounts = &mut self.recording.profile.accounts;
        accounts.cpu = self.events.period.mul_f64(accounts.samples as f64);
        accounts.raise_cpu_to(self.events.cpu_time());
        self.recording
    }
}
