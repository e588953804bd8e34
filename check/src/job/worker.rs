//! The process that samples, and that starts the command.

#![allow(unsafe_code)]

use std::ffi::c_int;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use libc::pid_t;
use rustix::process::{Pid, Resource, Rlimit, getrlimit, setrlimit};

use super::front;
use super::signals::{self, HeldSignals};

pub struct ShellJob {
    pub(super) signals: HeldSignals,
    front: pid_t,
    line_to_front: UnixStream,
    is_abandoned: AtomicBool,
    open_files_at_start: Rlimit,
    /// Tracers that may still be carrying a call on.
    tracers: Mutex<Vec<JoinHandle<()>>>,
}

impl ShellJob {
    /// Does `work` in the worker. Both processes return, with the status to end by.
    ///
    /// No other thread may be running.
    pub fn run(work: impl FnOnce(&Arc<Self>) -> ExitStatus) -> io::Result<ExitStatus> {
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
            drop(line_to_front);
            return front::stand_for(worker, &line_to_worker, &signals);
        }
        drop(line_to_worker);
        // `pkill offsetbench` then reaches the front alone.
        rustix::thread::set_name(c"check-sampler").ok();
        // Each thread that is sampled takes several descriptors.
        let open_files_at_start = getrlimit(Resource::Nofile);
        let raised = Rlimit { current: open_files_at_start.maximum, ..open_files_at_start };
        setrlimit(Resource::Nofile, raised).ok();

        let job = Arc::new(Self {
            signals,
            front,
            line_to_front,
            is_abandoned: AtomicBool::new(false),
            open_files_at_start,
            tracers: Mutex::default(),
        });
        let status = work(&job);
        job.outlast_tracers(status);
        Ok(status)
    }

    /// Whether the front was killed. Then nobody waits for a report.
    pub fn is_abandoned(&self) -> bool {
        self.is_abandoned.load(Ordering::Relaxed)
    }

    /// Gives a command the settings that it would have had without `check` in between.
    pub(crate) fn prepare(&self, command: &mut Command) {
        let open_files = self.open_files_at_start;
        // SAFETY: the closure neither allocates nor takes a lock.
        unsafe {
            command.pre_exec(move || {
                signals::restore_inherited();
                Ok(setrlimit(Resource::Nofile, open_files)?)
            })
        };
    }

    /// The worker stays until this thread has ended, but the job does not wait for it.
    pub(crate) fn keep(&self, tracer: JoinHandle<()>) {
        self.tracers.lock().expect("no holder panics").push(tracer);
    }

    /// The signals that the front has received since this was last asked.
    pub(super) fn signals_to_front(&self) -> Vec<c_int> {
        let mut signals = Vec::new();
        // While the front lives, this stops at an error that says that no more is waiting.
        if (&self.line_to_front).read_to_end(&mut signals).is_ok() {
            self.is_abandoned.store(true, Ordering::Relaxed);
        }
        signals.into_iter().map(c_int::from).collect()
    }

    pub(super) fn signal_front(&self, signal: c_int) {
        // Once it has gone, its id may be another's.
        if std::os::unix::process::parent_id() as pid_t == self.front {
            signals::send(self.front, signal);
        }
    }

    fn outlast_tracers(&self, status: ExitStatus) {
        let tracers = std::mem::take(&mut *self.tracers.lock().expect("no holder panics"));
        if tracers.iter().all(JoinHandle::is_finished) {
            return;
        }
        // Whoever reads our output must see it end with the job.
        if let Ok(null) = File::options().read(true).write(true).open("/dev/null") {
            for stream in [libc::STDIN_FILENO, libc::STDOUT_FILENO, libc::STDERR_FILENO] {
                // SAFETY: the standard streams stay open, on another file.
                unsafe { libc::dup2(null.as_raw_fd(), stream) };
            }
        }
        rustix::process::setsid().ok();
        (&self.line_to_front).write_all(&status.into_raw().to_ne_bytes()).ok();
        self.signal_front(libc::SIGCHLD);
        for tracer in tracers {
            tracer.join().ok();
        }
    }
}
