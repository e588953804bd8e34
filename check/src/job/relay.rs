//! Makes `check` stand for the command: signals sent to it go on, and it stops when that does.

use std::collections::HashMap;
use std::ffi::c_int;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::Arc;
use std::time::{Duration, Instant};

use libc::{SIGCHLD, SIGCONT, SIGHUP, SIGSTOP, SIGURG, SIGWINCH, pid_t};
use rustix::process::{Pid, WaitOptions, getpgid, getpgrp, waitpid};

use super::signals;
use super::worker::ShellJob;

/// Time for a signal that was sent to the whole job to show up in the worker.
const SETTLING: Duration = Duration::from_millis(50);
/// How far the front may lag behind the worker with the same signal, on a busy machine.
const FRONTS_LAG: Duration = Duration::from_millis(500);

pub(crate) struct Relay {
    job: Arc<ShellJob>,
    /// Absent when what is sampled was already running.
    command: Option<pid_t>,
    /// Signals sent to the front, which the command may or may not have been sent too.
    undecided: Vec<(c_int, Instant)>,
    /// When the worker last got each signal. Only one for the whole job reaches it.
    sent_to_the_job: HashMap<c_int, Instant>,
    has_stopped_front: bool,
    was_told_to_end: bool,
}

impl Relay {
    pub(crate) fn to_command(job: &Arc<ShellJob>, command: pid_t) -> Self {
        Self::new(job, Some(command))
    }

    /// A signal such as Ctrl-C's then ends the sampling.
    pub(crate) fn without_command(job: &Arc<ShellJob>) -> Self {
        // Whatever stops or kills the job must not do that to a tracer.
        rustix::process::setsid().ok();
        Self::new(job, None)
    }

    fn new(job: &Arc<ShellJob>, command: Option<pid_t>) -> Self {
        Self {
            job: Arc::clone(job),
            command,
            undecided: Vec::new(),
            sent_to_the_job: HashMap::new(),
            has_stopped_front: false,
            was_told_to_end: false,
        }
    }

    /// Sleeps until `patience` is over or a signal comes, such as a child's, and does what is due.
    pub(crate) fn pause(&mut self, patience: Duration) {
        let received = self.job.signals.receive(patience.min(SETTLING));
        let now = Instant::now();
        if let Some(received) = received {
            self.sent_to_the_job.insert(received.signal, now);
            self.was_told_to_end |= ends_or_stops_a_process(received.signal);
        }
        for signal in self.job.signals_to_front() {
            self.undecided.push((signal, now));
            self.was_told_to_end |= ends_or_stops_a_process(signal);
        }
        let settled = self.undecided.extract_if(.., |(_, when)| now - *when >= SETTLING);
        for (signal, when) in settled.collect::<Vec<_>>() {
            self.pass_on(signal, when);
        }
    }

    pub(crate) fn should_end_sampling(&self) -> bool {
        self.job.is_abandoned() || self.was_told_to_end && self.command.is_none()
    }

    /// Whether any signal came that would have ended or stopped `check` itself.
    pub(crate) fn was_told_to_end(&self) -> bool {
        self.job.is_abandoned() || self.was_told_to_end
    }

    /// For a command that is not traced. Gives its status once it has ended.
    pub(crate) fn look_at_command(&mut self) -> io::Result<Option<ExitStatus>> {
        let Some(command) = self.command.and_then(Pid::from_raw) else { return Ok(None) };
        let changes = WaitOptions::NOHANG | WaitOptions::UNTRACED | WaitOptions::CONTINUED;
        let Some((_, status)) = waitpid(Some(command), changes)? else { return Ok(None) };
        self.mirror(status.stopped());
        let has_ended = status.exited() || status.signaled();
        Ok(has_ended.then(|| ExitStatus::from_raw(status.as_raw())))
    }

    /// For a command that is not traced. Gives `None` if `check` itself was killed first.
    pub(crate) fn wait_for_command(&mut self) -> io::Result<Option<ExitStatus>> {
        while !self.job.is_abandoned() {
            if let Some(status) = self.look_at_command()? {
                return Ok(Some(status));
            }
            self.pause(SETTLING);
        }
        Ok(None)
    }

    /// Stops the front for as long as the command is stopped, which is what a shell looks for.
    pub(crate) fn mirror(&mut self, command_is_stopped: bool) {
        if self.has_stopped_front != command_is_stopped {
            self.has_stopped_front = command_is_stopped;
            self.job.signal_front(if command_is_stopped { SIGSTOP } else { SIGCONT });
        }
    }

    fn pass_on(&self, signal: c_int, when: Instant) {
        let Some(command) = self.command else { return };
        let to_the_job =
            self.sent_to_the_job.get(&signal).is_some_and(|&at| at + FRONTS_LAG >= when);
        let is_in_the_job = getpgid(Pid::from_raw(command)) == Ok(getpgrp());
        if !(to_the_job && is_in_the_job) {
            signals::send(command, signal);
        }
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.mirror(false);
    }
}

fn ends_or_stops_a_process(signal: c_int) -> bool {
    let under_nohup = signal == SIGHUP && signals::is_ignored(signal);
    !matches!(signal, SIGCHLD | SIGCONT | SIGURG | SIGWINCH) && !under_nohup
}
