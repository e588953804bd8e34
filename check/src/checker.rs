//! The user's side of `check`: runs the command, and asks the sampler for the findings.

#![allow(unsafe_code)]

use std::io;
use std::os::unix::net::UnixStream;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use libc::pid_t;

use crate::cure::Surroundings;
use crate::findings::CheckFindings;
use crate::job::{Relay, ShellJob};
use crate::line::Line;
use crate::perf::Target;
use crate::program::Program;
use crate::refusal::Refusal;
use crate::sample::Sampler;
use crate::service::{Order, Request, serve};
use crate::subject::CheckSubject;
use crate::zones::Zones;

pub struct Checker<'a> {
    job: &'a ShellJob,
    line: Line,
    zones: Zones,
    /// `None` asks for as much as Linux allows.
    sampler: Option<Sampler>,
}

impl<'a> Checker<'a> {
    /// Without a line to a sampler of root's, it starts one in a thread.
    pub fn new(
        job: &'a ShellJob,
        line: Option<Line>,
        zones: Zones,
        sampler: Option<Sampler>,
    ) -> io::Result<Self> {
        let line = line.map_or_else(start_in_a_thread, Ok)?;
        Ok(Self { job, line, zones, sampler })
    }

    /// Runs the command with this process's own input and output. It is not started unless it can be
    /// sampled.
    pub fn command(
        &mut self,
        program: &Program,
        on_start: impl FnOnce(),
    ) -> Result<(CheckFindings, ExitStatus), Refusal> {
        self.run_of(program, program.command(), on_start)
    }

    pub(crate) fn run_of(
        &mut self,
        program: &Program,
        mut command: Command,
        on_start: impl FnOnce(),
    ) -> Result<(CheckFindings, ExitStatus), Refusal> {
        let parent = std::process::id() as pid_t;
        self.start(Target::NextCommand { parent }, None, Some(program.surroundings()))?;
        on_start();
        let cpu_before = cpu_of_children();
        let pid = self.job.spawn(&mut command).map_err(Refusal::of_starting)?;
        let status =
            Relay::new(self.job, Some(pid)).wait_for_command()?.ok_or(Refusal::Abandoned)?;
        let mut findings = self.finish(cpu_of_children().saturating_sub(cpu_before))?;
        if let Some(checked) = &mut findings.checked {
            checked.subject = CheckSubject::Command(program.words.clone());
        }
        Ok((findings, status))
    }

    /// Runs a command unsampled, and gives how long it took. `None` if a signal came to end `check`.
    pub(crate) fn time(&self, mut command: Command) -> io::Result<Option<(Duration, ExitStatus)>> {
        let started = Instant::now();
        let mut relay = Relay::new(self.job, Some(self.job.spawn(&mut command)?));
        let status = relay.wait_for_command()?;
        let time = started.elapsed();
        relay.pause(Duration::ZERO);
        Ok(status.filter(|_| !relay.was_told_to_end()).map(|status| (time, status)))
    }

    /// Samples these processes, or with none the whole host. That lasts until they end, `limit` has
    /// passed, or a signal such as Ctrl-C's comes.
    pub fn running(
        &mut self,
        pids: &[pid_t],
        limit: Option<Duration>,
        on_start: impl FnOnce(),
    ) -> Result<CheckFindings, Refusal> {
        let target = match pids {
            [] => Target::Host,
            _ => Target::Processes { roots: pids.to_vec(), check: self.job.front },
        };
        self.start(target, limit, None)?;
        on_start();
        let mut relay = Relay::new(self.job, None);
        while !relay.was_told_to_end() {
            if let Some(findings) = self.line.receive_within(Duration::ZERO)? {
                return Ok(findings);
            }
            relay.pause(Duration::MAX);
        }
        if self.job.is_abandoned() { Err(Refusal::Abandoned) } else { self.finish(Duration::ZERO) }
    }

    fn start(
        &mut self,
        target: Target,
        limit: Option<Duration>,
        surroundings: Option<Surroundings>,
    ) -> Result<(), Refusal> {
        let (sampler, zones) = (self.sampler, self.zones.clone());
        self.line.send(&Order::Start(Request { target, sampler, zones, limit, surroundings }))?;
        self.line.receive()?
    }

    fn finish(&mut self, cpu: Duration) -> Result<CheckFindings, Refusal> {
        self.line.send(&Order::Finish { cpu })?;
        Ok(self.line.receive()?)
    }
}

fn start_in_a_thread() -> io::Result<Line> {
    let (ours, theirs) = UnixStream::pair()?;
    std::thread::Builder::new().spawn(|| serve(Line::new(theirs)))?;
    Ok(Line::new(ours))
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
