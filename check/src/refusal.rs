//! Why a program cannot be sampled.

use std::{fs, io};

use libc::pid_t;
use rustix::process::{getegid, geteuid};

use super::procfs::{self, Status};

const CAP_SYS_PTRACE: u32 = 19;

#[derive(Debug)]
pub enum Refusal {
    /// The command could not be started.
    NotStarted(io::Error),
    NoSuchProcess,
    /// A kernel thread, or a process that has ended and awaits its parent.
    NoProgram,
    ThirtyTwoBit,
    /// Setuid, setgid, or with file capabilities.
    Privileged,
    /// Its file or its memory may not be read.
    Unreadable,
    AlreadyTraced {
        tracer: pid_t,
        name: String,
    },
    AnotherUser,
    /// The value of `kernel.yama.ptrace_scope`.
    Yama(u8),
    /// By seccomp or a security module.
    Forbidden,
    /// The kernel keeps no CPU time for each thread.
    NoThreadClock,
    /// The value of `kernel.perf_event_paranoid`, if the kernel has that setting.
    NoKernelSamples(Option<i8>),
    /// Without SMAP, a sample does not show whether the kernel is copying for a program.
    NoSmap,
    /// `check` itself was killed, so nobody waits for the findings.
    Abandoned,
    Failed(io::Error),
    /// The refusal concerns this one of the processes that were asked for.
    Of(pid_t, Box<Self>),
}

impl Refusal {
    /// Linux answers EPERM whichever rule forbids tracing, so this goes through the rules again.
    pub(super) fn explain(pid: pid_t, error: io::Error, is_child: bool) -> Self {
        let Ok(status) = procfs::status(pid) else { return Self::NoSuchProcess };
        if status.tracerpid != 0 {
            let tracer = procfs::status(status.tracerpid).map_or(status.tracerpid, |it| it.tgid);
            return Self::AlreadyTraced { tracer, name: procfs::name(tracer) };
        }
        if error.kind() != io::ErrorKind::PermissionDenied {
            return Self::Failed(error);
        }
        let own = procfs::status(std::process::id() as pid_t);
        let capable = own.is_ok_and(|own| own.capeff & (1 << CAP_SYS_PTRACE) != 0);
        // Reading this link takes the same rights as tracing, but Yama does not guard it.
        let readable = fs::read_link(procfs::path(pid, "exe")).is_ok();
        match kernel_setting("yama/ptrace_scope") {
            Some(3) => Self::Yama(3),
            _ if capable => Self::Forbidden,
            _ if !is_same_user(&status) => Self::AnotherUser,
            _ if !readable => Self::Unreadable,
            Some(2) => Self::Yama(2),
            Some(1) if !is_child => Self::Yama(1),
            _ => Self::Forbidden,
        }
    }

    /// Why a user who may take kernel samples may not take them of this process.
    pub(super) fn of_looking_into(pid: pid_t) -> Self {
        match procfs::status(pid) {
            Ok(status) if is_same_user(&status) => Self::Unreadable,
            Ok(_) => Self::AnotherUser,
            Err(_) => Self::NoSuchProcess,
        }
    }

    pub(super) fn no_kernel_samples() -> Self {
        Self::NoKernelSamples(kernel_setting("perf_event_paranoid"))
    }

    pub(super) fn of(self, pid: pid_t) -> Self {
        Self::Of(pid, Box::new(self))
    }
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        Self::Failed(error)
    }
}

fn is_same_user(status: &Status) -> bool {
    [status.ruid, status.euid, status.suid] == [geteuid().as_raw(); 3]
        && [status.rgid, status.egid, status.sgid] == [getegid().as_raw(); 3]
}

fn kernel_setting(name: &str) -> Option<i8> {
    fs::read_to_string(format!("/proc/sys/kernel/{name}")).ok()?.trim().parse().ok()
}
