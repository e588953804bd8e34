//! Samples a command, running processes or the host with either sampler, and gives the findings.

#![allow(unsafe_code)]

use std::io;
use std::process::{Command, ExitStatus};
use std::sync::Arc;
use std::time::{Duration, Instant};

use libc::pid_t;
use serde::{Deserialize, Serialize};

use super::cure::Surroundings;
use super::findings::CheckFindings;
use super::gauge::Gauge;
use super::job::{Relay, ShellJob};
use super::profile::Profile;
use super::program::Program;
use super::refusal::Refusal;
use super::stack::Unwinder;
use super::subject::{CheckSubject, Checked};
use super::{perf, procfs, trace};

/// The bytes of tables that may be held at once for a whole host.
const HOSTS_TABLES: u64 = 20 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sampler {
    Perf,
    /// The default is for files from when it was the only one.
    #[default]
    Ptrace,
}

impl Sampler {
    /// Perf, which stops nothing, wherever it is allowed.
    pub fn choose(wanted: Option<Self>) -> Result<Self, Refusal> {
        match wanted {
            Some(Self::Ptrace) => Ok(Self::Ptrace),
            Some(Self::Perf) => perf::ensure_allowed().map(|()| Self::Perf),
            None => Ok(perf::ensure_allowed().map_or(Self::Ptrace, |()| Self::Perf)),
        }
    }
}

/// What a sampler fills.
#[derive(Default)]
pub(super) struct Recording {
    pub(super) profile: Profile,
    pub(super) unwinder: Unwinder,
}

pub struct Checker {
    pub job: Arc<ShellJob>,
    pub gauge: Gauge,
    pub sampler: Sampler,
}

impl Checker {
    /// Runs the command with this process's own input and output.
    pub fn command(&self, program: &Program) -> Result<(CheckFindings, ExitStatus), Refusal> {
        self.run_of(program, program.command())
    }

    pub(super) fn run_of(
        &self,
        program: &Program,
        mut command: Command,
    ) -> Result<(CheckFindings, ExitStatus), Refusal> {
        self.job.prepare(&mut command);
        let cpu_before = cpu_of_children();
        let (mut recording, status) = match self.sampler {
            Sampler::Perf => perf::launch(&self.job, command, self.recording())?,
            Sampler::Ptrace => trace::launch(&self.job, command, self.recording())?,
        };
        let status = status.ok_or(Refusal::Abandoned)?;
        // This also has the time of the children that no sampler may follow, such as setuid ones.
        recording.profile.accounts.raise_cpu_to(cpu_of_children().saturating_sub(cpu_before));
        let subject = CheckSubject::Command(program.words.clone());
        Ok((self.findings(recording, subject, Some(&program.surroundings())), status))
    }

    /// Runs a command unsampled, and gives how long it took. `None` if a signal came to end `check`.
    pub(super) fn time(&self, mut command: Command) -> io::Result<Option<(Duration, ExitStatus)>> {
        self.job.prepare(&mut command);
        let started = Instant::now();
        let mut relay = Relay::to_command(&self.job, command.spawn()?.id() as pid_t);
        let status = relay.wait_for_command()?;
        let time = started.elapsed();
        relay.pause(Duration::ZERO);
        Ok(status.filter(|_| !relay.was_told_to_end()).map(|status| (time, status)))
    }

    /// Samples until the processes end, `limit` has passed, or a signal such as Ctrl-C's comes.
    pub fn processes(
        &self,
        pids: &[pid_t],
        limit: Option<Duration>,
        on_attached: impl FnOnce(),
    ) -> Result<CheckFindings, Refusal> {
        let process = |&pid: &pid_t| process_of(pid).map_err(|refusal| refusal.of(pid));
        let roots = pids.iter().map(process).collect::<Result<Vec<_>, _>>()?;
        let first = *roots.first().ok_or(Refusal::NoSuchProcess)?;
        let surroundings =
            Surroundings::new(&procfs::path(first, "root"), |name| procfs::variable(first, name));
        let (job, recording) = (&self.job, self.recording());
        let recording = match self.sampler {
            Sampler::Perf => perf::attach(job, &roots, limit, recording, on_attached)?,
            Sampler::Ptrace => trace::attach(job, &roots, limit, recording, on_attached)?,
        };
        self.ensure_wanted()?;
        Ok(self.findings(recording, CheckSubject::Pids(roots), Some(&surroundings)))
    }

    /// The same for every process, which only perf can do.
    pub fn host(
        &self,
        limit: Option<Duration>,
        on_attached: impl FnOnce(),
    ) -> Result<CheckFindings, Refusal> {
        let recording = Recording { unwinder: Unwinder::within(HOSTS_TABLES), ..self.recording() };
        let (recording, subject) = perf::watch_host(&self.job, limit, recording, on_attached)?;
        self.ensure_wanted()?;
        Ok(self.findings(recording, subject, None))
    }

    fn ensure_wanted(&self) -> Result<(), Refusal> {
        if self.job.is_abandoned() { Err(Refusal::Abandoned) } else { Ok(()) }
    }

    fn recording(&self) -> Recording {
        Recording { profile: Profile::new(self.gauge.zones.clone()), unwinder: Unwinder::default() }
    }

    fn findings(
        &self,
        Recording { profile, unwinder }: Recording,
        subject: CheckSubject,
        surroundings: Option<&Surroundings>,
    ) -> CheckFindings {
        let checked = Checked::just_now(subject);
        let mut findings =
            CheckFindings::of(profile, surroundings, &mut self.gauge.stopwatch(), |places| {
                unwinder.into_names(places.iter().map(|slow| &slow.place.caller))
            });
        (findings.sampler, findings.checked) = (self.sampler, Some(checked));
        findings
    }
}

/// Tools such as top also show the ids of threads.
fn process_of(tid: pid_t) -> Result<pid_t, Refusal> {
    let pid = procfs::status(tid).map_err(|_| Refusal::NoSuchProcess)?.tgid;
    let has_memory = |tid| procfs::status(tid).is_ok_and(|status| status.vmsize.is_some());
    if procfs::threads(pid).into_iter().any(has_memory) { Ok(pid) } else { Err(Refusal::NoProgram) }
}

/// Of those that have been waited for, and of theirs in turn.
fn cpu_of_children() -> Duration {
    // SAFETY: zeros are a valid `rusage`, which is all that the call writes.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    let duration =
        |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    duration(usage.ru_utime) + duration(usage.ru_stime)
}
