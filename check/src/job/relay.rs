//! Makes `check` stand for the command: signals sent to it go on, and it stops when that does.

use std::collections::HashMap;
use std::ffi::c_int;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use libc::{SIGCHLD, SIGCONT, SIGHUP, SIGSTOP, SIGURG, SIGWINCH};
use rustix::process::{Pid, WaitOptions, getpgid, getpgrp, waitpid};

use super::signals;
use super::worker::ShellJob;

/// Time for a signal that was sent to the whole job to show up in the worker.
const SETTLING: Duration = Duration::from_millis(50);
/// How far the front may lag behind the worker with the same signal, on a busy machine.
const FRONTS_LAG: Duration = Duration::from_millis(500);

pub(crate) struct Relay<'a> {
    job: &'a ShellJob,
    /// Absent when what is sampled was already running.
    command: Option<Pid>,
    /// Signals sent to the front, which the command may or may not have been sent too.
    undecided: Vec<(c_int, Instant)>,
    /// When the worker last got each signal. Only one for the whole job reaches it.
    sent_to_the_job: HashMap<c_int, Instant>,
    has_stopped_front: bool,
    was_told_to_end: bool,
}

impl<'a> Relay<'a> {
    pub(crate) fn new(job: &'a ShellJob, command: Option<Pid>) -> Self {
        Self {
            job,
            command,
            undecided: Vec::new(),
            sent_to_the_job: HashMap::new(),
            has_stopped_front: false,
            was_told_to_end: false,
        }
    }

    /// Sleeps briefly, at most for `patience` or until a signal comes, and does what is due.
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

    /// Whether any signal came that would have ended or stopped `check` itself.
    pub(crate) fn was_told_to_end(&self) -> bool {
        self.job.is_abandoned() || self.was_told_to_end
    }

    /// Gives `None` if `check` itself was killed first.
    pub(crate) fn wait_for_command(&mut self) -> io::Result<Option<ExitStatus>> {
        let changes = WaitOptions::NOHANG | WaitOptions::UNTRACED | WaitOptions::CONTINUED;
        while !self.job.is_abandoned() {
            match waitpid(self.command, changes)? {
                Some((_, status)) if status.exited() || status.signaled() => {
                    return Ok(Some(ExitStatus::from_raw(status.as_raw())));
                }
                Some((_, status)) => self.mirror(status.stopped()),
                None => self.pause(SETTLING),
            }
        }
        Ok(None)
    }

    /// Stops the front for as long as the command is stopped, which is what a shell looks for.
    fn mirror(&mut self, command_is_stopped: bool) {
        if self.has_stopped_front != command_is_stopped {
            self.has_stopped_front = command_is_stopped;
            self.job.signal_front(if command_is_stopped { SIGSTOP } else { SIGCONT });
        }
    }

    fn pass_on(&self, signal: c_int, when: Instant) {
        let Some(command) = self.command else { return };
        let to_the_job =
            self.sent_to_the_job.get(&signal).is_some_and(|&at| at + FRONTS_LAG >= when);
        let is_in_the_job = getpgid(Some(command)) == Ok(getpgrp());
        if !(to_the_job && is_in_the_job) {
            signals::send(command.as_raw_pid(), signal);
        }
    }
}

impl Drop for Relay<'_> {
    fn drop(&mut self) {
        self.mirror(false);
    }
}

fn ends_or_stops_a_process(signal: c_int) -> bool {
    let under_nohup = signal == SIGHUP && signals::is_ignored(signal);
    !matches!(signal, SIGCHLD | SIGCONT | SIGURG | SIGWINCH) && !under_nohup
}
