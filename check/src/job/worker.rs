//! Splits `check` into the front and the worker.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::c_int;
use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};
use std::time::Duration;

use libc::pid_t;
use rustix::process::{Pid, Resource, Rlimit, WaitOptions, getrlimit, setrlimit, waitpid};

use super::signals::{self, HeldSignals};

pub struct ShellJob {
    pub(super) signals: HeldSignals,
    pub(crate) front: pid_t,
    line_to_front: UnixStream,
    is_abandoned: Cell<bool>,
    /// The sampler raises this limit, and the command must not notice.
    open_files_at_start: Rlimit,
}

impl ShellJob {
    /// Does `work` in the worker. Both processes return, with the status to end by.
    ///
    /// No other thread may be running.
    pub fn run(work: impl FnOnce(&Self) -> ExitStatus) -> io::Result<ExitStatus> {
        let signals = HeldSignals::hold();
        let (line_to_front, line_to_worker) = UnixStream::pair()?;
        line_to_front.set_nonblocking(true)?;
        line_to_worker.set_nonblocking(true)?;
        let front = std::process::id() as pid_t;
        // SAFETY: with one thread, the child inherits no lock that another thread holds.
        let child = unsafe { libc::fork() };
        if child < 0 {
            return Err(io::Error::last_os_error());
        }
        if let Some(worker) = Pid::from_raw(child) {
            drop((line_to_front, work));
            return stand_for(worker, &line_to_worker, &signals);
        }
        drop(line_to_worker);
        // `pkill offsetbench` then reaches the front alone.
        rustix::thread::set_name(c"check-worker").ok();
        let (is_abandoned, open_files_at_start) = (Cell::new(false), getrlimit(Resource::Nofile));
        Ok(work(&Self { signals, front, line_to_front, is_abandoned, open_files_at_start }))
    }

    /// Whether the front was killed. Then nobody waits for a report.
    pub(crate) fn is_abandoned(&self) -> bool {
        self.is_abandoned.get()
    }

    /// Starts a command with the settings that it would have had without `check` in between.
    pub(crate) fn spawn(&self, command: &mut Command) -> io::Result<Pid> {
        let open_files = self.open_files_at_start;
        // SAFETY: the closure neither allocates nor takes a lock.
        unsafe {
            command.pre_exec(move || {
                signals::restore_inherited();
                Ok(setrlimit(Resource::Nofile, open_files)?)
            })
        };
        Ok(Pid::from_child(&command.spawn()?))
    }

    /// The signals that the front has received since this was last asked.
    pub(super) fn signals_to_front(&self) -> Vec<c_int> {
        let mut signals = Vec::new();
        // While the front lives, this stops at an error that says that no more is waiting.
        if (&self.line_to_front).read_to_end(&mut signals).is_ok() {
            self.is_abandoned.set(true);
        }
        signals.into_iter().map(c_int::from).collect()
    }

    pub(super) fn signal_front(&self, signal: c_int) {
        // Once it has gone, its id may be another's.
        if std::os::unix::process::parent_id() as pid_t == self.front {
            signals::send(self.front, signal);
        }
    }
}

/// The front's whole work: it tells the worker of each signal, and ends as the worker does.
fn stand_for(worker: Pid, mut line: &UnixStream, signals: &HeldSignals) -> io::Result<ExitStatus> {
    loop {
        if let Some(received) = signals.receive(Duration::from_secs(1))
            && received.signal != libc::SIGCHLD
            && received.sender != worker.as_raw_pid()
        {
            line.write_all(&[received.signal as u8]).ok();
        }
        if let Some((_, status)) = waitpid(Some(worker), WaitOptions::NOHANG)? {
            return Ok(ExitStatus::from_raw(status.as_raw()));
        }
    }
}
