//! One traced process: the program that it runs, and its CPU time.

#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, Instant};

use libc::pid_t;

use crate::accounts::Accounts;
use crate::procfs::{self, Memory};
use crate::sample::Unjudged;
use crate::stack::CodeMap;

/// How the file of a 32-bit program starts.
const ELF_32: [u8; 5] = *b"\x7fELF\x01";
/// For this long after an ignored signal, another is expected.
const SIGNALS_GO_ON: Duration = Duration::from_millis(100);

pub(super) struct Process {
    pid: pid_t,
    /// The program's memory, or why its time cannot be judged.
    pub(super) memory: Result<Memory, Unjudged>,
    pub(super) code: CodeMap,
    /// How many of its threads are traced.
    pub(super) threads: usize,
    last_ignored_signal: Option<Instant>,
    cpu_at_start: Duration,
    /// Of all its threads, traced or not, when that was last read.
    cpu_latest: Duration,
    /// Of those traced threads that have been accounted for.
    pub(super) cpu_of_threads: Duration,
}

impl Process {
    /// `tid` is any living thread of it, since the first may have ended.
    pub(super) fn open(pid: pid_t, tid: pid_t) -> Self {
        let cpu = cpu_time(pid).unwrap_or_default();
        Self {
            pid,
            memory: open_memory(tid),
            threads: 0,
            last_ignored_signal: None,
            code: CodeMap::polled(pid),
            cpu_at_start: cpu,
            cpu_latest: cpu,
            cpu_of_threads: Duration::ZERO,
        }
    }

    pub(super) fn load_new_program(&mut self) {
        self.memory = open_memory(self.pid);
        self.code = CodeMap::polled(self.pid);
    }

    pub(super) fn note_ignored_signal(&mut self) {
        self.last_ignored_signal = Some(Instant::now());
    }

    /// A thread that leaves a sample's stop just as an ignored signal wakes another can take that
    /// signal, and the other's call is then cut unseen. No sample is worth that.
    pub(super) fn is_unsafe_to_sample(&self) -> bool {
        self.threads > 1 && self.last_ignored_signal.is_some_and(|at| at.elapsed() < SIGNALS_GO_ON)
    }

    /// Reads its CPU time. Gives whether it still exists.
    pub(super) fn refresh(&mut self) -> bool {
        cpu_time(self.pid).map(|cpu| self.cpu_latest = cpu).is_some()
    }

    /// Once its threads are accounted for, names what is left of its time.
    pub(super) fn close_account(&mut self, accounts: &mut Accounts) {
        self.refresh();
        let cpu = self.cpu_latest.saturating_sub(self.cpu_at_start).max(self.cpu_of_threads);
        let reason = self.memory.as_ref().err().copied().unwrap_or(Unjudged::UntraceableThreads);
        accounts.cpu += cpu;
        accounts.add_unsampled(reason, cpu - self.cpu_of_threads);
    }

    /// Whether the program's file grants a privilege that Linux withheld.
    pub(super) fn lost_privilege(&self) -> io::Result<bool> {
        let path = procfs::path(self.pid, "exe");
        let (file, status) = (path.metadata()?, procfs::status(self.pid)?);
        let setuid = file.mode() & libc::S_ISUID != 0;
        let setgid = file.mode() & libc::S_ISGID != 0 && file.mode() & libc::S_IXGRP != 0;
        let capable = rustix::fs::getxattr(&path, "security.capability", &mut [0; 64]).is_ok();
        Ok(setuid && status.euid != file.uid()
            || setgid && status.egid != file.gid()
            || capable && status.capprm == 0)
    }
}

fn open_memory(tid: pid_t) -> Result<Memory, Unjudged> {
    let mut start = [0; ELF_32.len()];
    let read =
        File::open(procfs::path(tid, "exe")).and_then(|mut file| file.read_exact(&mut start));
    if read.is_ok() && start == ELF_32 {
        return Err(Unjudged::ThirtyTwoBit);
    }
    Memory::open(tid).map_err(|_| Unjudged::Unreadable)
}

fn cpu_time(pid: pid_t) -> Option<Duration> {
    let (mut clock, mut time) = (0, libc::timespec { tv_sec: 0, tv_nsec: 0 });
    // SAFETY: each call writes only to the value that it is given.
    let read = unsafe {
        libc::clock_getcpuclockid(pid, &mut clock) == 0
            && libc::clock_gettime(clock, &mut time) == 0
    };
    read.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}
