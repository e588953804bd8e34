//! Why a program cannot be sampled.

use std::io;

use libc::pid_t;
use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
pub enum Refusal {
    CommandNotFound,
    /// The command could not be started, for this reason.
    NotStarted(String),
    NoSuchProcess(pid_t),
    /// A kernel thread, or a process that has ended and awaits its parent.
    NoProgram(pid_t),
    /// It is another user's, or setuid, or has made itself undumpable.
    Unreadable(pid_t),
    Perf(Obstacle),
    /// `check` itself was killed, so nobody waits for the findings.
    Abandoned,
    Failed(String),
}

/// What keeps perf from sampling, or from seeing the kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Obstacle {
    /// The value of `kernel.perf_event_paranoid`.
    Paranoid(i8),
    /// A seccomp filter, or a root that lacks the host's capabilities.
    Container,
    Lockdown,
    /// Such as SELinux or AppArmor.
    SecurityModule,
    /// The limit and the least that would do, in bytes.
    LockedMemory {
        limit: u64,
        needed: u64,
    },
    /// The limit is high enough, but other rings hold the memory.
    LockedMemoryInUse,
    Descriptors {
        limit: u64,
        needed: u64,
    },
    /// Without SMAP, a sample does not show whether the kernel is copying for a program.
    NoSmap,
    NoPerf,
}

impl Obstacle {
    /// Whether a sampler that runs as root gets past it.
    pub fn yields_to_root(self) -> bool {
        match self {
            Self::Paranoid(_)
            | Self::LockedMemory { .. }
            | Self::LockedMemoryInUse
            | Self::Descriptors { .. } => true,
            Self::Container
            | Self::Lockdown
            | Self::SecurityModule
            | Self::NoSmap
            | Self::NoPerf => false,
        }
    }
}

impl Refusal {
    pub(crate) fn of_starting(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::CommandNotFound,
            _ => Self::NotStarted(error.to_string()),
        }
    }
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        Self::Failed(error.to_string())
    }
}

impl From<Obstacle> for Refusal {
    fn from(obstacle: Obstacle) -> Self {
        Self::Perf(obstacle)
    }
}
