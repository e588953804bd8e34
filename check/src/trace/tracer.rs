//! The tracer's loop: answer every event at once, and look for running threads at each tick.

use std::io;
use std::mem;
use std::process::ExitStatus;
use std::sync::mpsc::{self, Receiver};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use libc::pid_t;

use super::placement::TracerCpus;
use super::ptrace::{self, Event};
use super::stop::{Glimpse, Stop};
use super::ticks::Ticks;
use super::tracees::Tracees;
use crate::checker::Recording;
use crate::job::{self, Relay, ShellJob};
use crate::procfs::{self, ThreadFiles};
use crate::refusal::Refusal;
use crate::sample::{Sample, Unjudged};

/// How long the report waits for threads that were interrupted, or whose call is being carried on.
const LAST_STOPS: Duration = Duration::from_millis(500);
/// With a CPU to itself, the tracer spins this long for the stops that it asked for. Waking it from
/// a sleep would hold the thread up for longer than the sample does.
const STAY_AWAKE: Duration = Duration::from_micros(200);

/// The samples, and the command's exit status if the tracer reaped it.
type Traced = Result<(Recording, Option<ExitStatus>), Refusal>;

pub(super) struct Tracing {
    thread: JoinHandle<()>,
    begun: Receiver<()>,
    traced: Receiver<Traced>,
}

/// Traces in a thread of its own. When that ends, Linux releases whatever it still traces, without
/// waking any sleeper.
pub(super) fn start(
    seize: impl FnOnce() -> Result<Tracer, Refusal> + Send + 'static,
) -> io::Result<Tracing> {
    let ((begin, begun), (sender, traced)) = (mpsc::channel(), mpsc::channel());
    let thread = thread::Builder::new().spawn(move || match seize() {
        Ok(mut tracer) => {
            begin.send(()).ok();
            sender.send(tracer.run()).ok();
            tracer.see_calls_through();
        }
        Err(refusal) => drop(sender.send(Err(refusal))),
    })?;
    Ok(Tracing { thread, begun, traced })
}

impl Tracing {
    /// Waits until the threads are seized, or have been refused.
    pub(super) fn has_begun(&self) -> bool {
        self.begun.recv().is_ok()
    }

    pub(super) fn wait(self, job: &ShellJob) -> Traced {
        let traced = self.traced.recv().expect("the tracer does not panic");
        match &traced {
            Ok((recording, _)) if recording.profile.accounts.tracer_stays => job.keep(self.thread),
            _ => drop(self.thread.join()),
        }
        traced
    }
}

pub(super) struct Tracer {
    /// Sampling ends with the last of these processes.
    roots: Vec<pid_t>,
    command: Option<pid_t>,
    relay: Relay,
    /// Until its `execve`, a command's process is still a copy of this program.
    started: bool,
    until: Option<Instant>,
    status: Option<ExitStatus>,
    tracees: Tracees,
    ticks: Ticks,
    recording: Recording,
}

impl Tracer {
    pub(super) fn of_command(pid: pid_t, relay: Relay, recording: Recording) -> Self {
        let mut tracees = Tracees::default();
        tracees.get(pid);
        let tracer = Self::new(vec![pid], tracees, relay, recording);
        Self { command: Some(pid), started: false, ..tracer }
    }

    pub(super) fn of_processes(
        roots: Vec<pid_t>,
        tracees: Tracees,
        limit: Option<Duration>,
        relay: Relay,
        recording: Recording,
    ) -> Result<Self, Refusal> {
        for &root in &roots {
            ensure_can_be_judged(&tracees, root).map_err(|refusal| refusal.of(root))?;
        }
        let until = limit.and_then(|limit| Instant::now().checked_add(limit));
        Ok(Self { until, ..Self::new(roots, tracees, relay, recording) })
    }

    fn new(roots: Vec<pid_t>, tracees: Tracees, relay: Relay, recording: Recording) -> Self {
        Self {
            roots,
            command: None,
            relay,
            started: true,
            until: None,
            status: None,
            tracees,
            ticks: Ticks::start(),
            recording,
        }
    }

    fn run(&mut self) -> Traced {
        let (mut polled, mut was_busy) = (self.ticks.last, true);
        let mut placement = TracerCpus::new();
        loop {
            let any_left = self.answer_events()?;
            let now = Instant::now();
            let is_over = self.until.is_some_and(|until| now >= until);
            let gave_up = self.until.is_some_and(|until| now.duration_since(until) > LAST_STOPS);
            if !any_left || gave_up || is_over && !self.tracees.any_needs_the_tracer() {
                break;
            }
            self.ticks.advance(now);
            if self.ticks.last > polled && self.started && !is_over {
                let elapsed = self.ticks.last - mem::replace(&mut polled, self.ticks.last);
                // A tick is late after a sample that took long, so it goes by the one before it.
                self.recording.profile.accounts.add_tick(elapsed, was_busy);
                was_busy = self.tick(now, &mut placement)?;
            }
            self.tracees.break_overdue_waits();
            self.relay.pause(self.ticks.next.saturating_duration_since(Instant::now()));
            if self.relay.should_end_sampling() {
                self.finish();
            }
        }
        self.relay.mirror(false);
        let accounts = &mut self.recording.profile.accounts;
        self.tracees.close_accounts(&self.ticks, accounts);
        accounts.tracer_stays = self.tracees.any_needs_the_tracer();
        self.command = None;
        Ok((mem::take(&mut self.recording), self.status))
    }

    /// A call that is being carried on may block for any length of time. So may one that an
    /// interrupt has yet to break.
    fn see_calls_through(&mut self) {
        while self.tracees.any_needs_the_tracer() {
            let Ok(Some((tid, event))) = ptrace::await_event() else { return };
            self.answer(tid, event).ok();
        }
    }

    /// Gives whether any thread wants a CPU.
    fn tick(&mut self, now: Instant, placement: &mut TracerCpus) -> Result<bool, Refusal> {
        let profile = &mut self.recording.profile;
        let busy_cpus = self.tracees.poll(now, &mut profile.accounts);
        self.ticks.pace(profile.accounts.samples, profile.share_so_far(), now.elapsed());
        if !busy_cpus.is_empty() && placement.avoid(&busy_cpus) {
            let polled = Instant::now();
            while self.tracees.any_about_to_stop() && polled.elapsed() < STAY_AWAKE {
                self.answer_events()?;
            }
        }
        Ok(!busy_cpus.is_empty())
    }

    /// Gives whether anything is left to trace.
    fn answer_events(&mut self) -> Result<bool, Refusal> {
        // A program that makes events without a pause must not keep the ticks out.
        let leave_at = Instant::now() + self.ticks.period;
        while Instant::now() < leave_at {
            match ptrace::next_event() {
                // `spawn` reaps a child whose `execve` failed.
                Ok(Some((_, Event::Ended))) if !self.started => return Ok(false),
                Ok(Some((tid, event))) => self.answer(tid, event)?,
                Ok(None) => break,
                Err(error) if error.raw_os_error() == Some(libc::ECHILD) => return Ok(false),
                Err(error) => return Err(error.into()),
            }
        }
        Ok(true)
    }

    fn answer(&mut self, tid: pid_t, event: Event) -> Result<(), Refusal> {
        self.ticks.advance(Instant::now());
        match event {
            Event::Ended => {
                self.on_end(tid);
                return Ok(());
            }
            Event::Executed => self.on_exec(tid)?,
            _ => {}
        }
        let Some((thread, process)) = self.tracees.get(tid) else {
            resume(tid, event, false).ok();
            return Ok(());
        };
        if Some(thread.process) == self.command
            && matches!(event, Event::GroupStopped | Event::Trapped)
        {
            self.relay.mirror(event == Event::GroupStopped);
        }
        let is_false_sigpipe =
            mem::take(&mut thread.has_false_sigpipe) && event == Event::Signalled(libc::SIGPIPE);
        let (ticks, accounts) = (&self.ticks, &mut self.recording.profile.accounts);
        let was_nudged = thread.is_nudged;
        let Ok(memory) = &process.memory else {
            // No call of a program that we cannot read could be carried on, so it is let go.
            self.tracees.forget(tid, ticks, accounts);
            ptrace::detach(tid, event.signal()).ok();
            self.finish_without_roots();
            return Ok(());
        };
        // This fails only when the thread was killed meanwhile, and then its end comes next.
        let glimpse = Stop { thread, memory, ticks, accounts }.handle(event).unwrap_or(None);
        let (pid, is_in_call) = (thread.process, thread.resumption.is_some());
        // Linux wakes one thread for a signal, but any that leaves a stop may take it. The one that
        // was woken would then return from its broken call without ever stopping.
        if has_ignored_signal(tid, event) {
            process.note_ignored_signal();
            if process.threads > 1 && !was_nudged {
                self.tracees.nudge_running_threads(pid);
            }
        }
        resume(tid, if is_false_sigpipe { Event::Trapped } else { event }, is_in_call).ok();
        if let Some(glimpse) = glimpse {
            self.record(tid, glimpse);
        }
        Ok(())
    }

    fn record(&mut self, tid: pid_t, Glimpse { weight, activity, stack }: Glimpse) {
        let Some((_, process)) = self.tracees.get(tid) else { return };
        let Recording { profile, unwinder } = &mut self.recording;
        let caller = stack.map(|top| unwinder.caller(tid, &top, &mut process.code));
        let caller = caller.unwrap_or_default();
        profile.add(Sample { process: None, thread: tid, weight, activity, caller });
    }

    fn on_end(&mut self, tid: pid_t) {
        self.tracees.remove(tid, &self.ticks, &mut self.recording.profile.accounts);
        let status = ptrace::reap(tid);
        if Some(tid) == self.command {
            self.status = status;
        }
        self.finish_without_roots();
    }

    fn finish_without_roots(&mut self) {
        self.roots.retain(|&root| self.tracees.traced_process(root).is_some());
        if self.roots.is_empty() {
            self.finish();
        }
    }

    fn on_exec(&mut self, pid: pid_t) -> Result<(), Refusal> {
        let accounts = &mut self.recording.profile.accounts;
        // Linux refuses every request for a thread whose id changed until this event is taken.
        ptrace::take_stop(pid);
        if let Some(former) = ptrace::former_tid(pid).ok().filter(|&former| former != pid) {
            self.tracees.replace_leader(former, &self.ticks, accounts);
        }
        let Some((thread, process)) = self.tracees.get(pid) else { return Ok(()) };
        thread.resumption = None;
        process.load_new_program();
        let lost_privilege = process.lost_privilege().unwrap_or(false);
        if !self.started {
            self.started = true;
            let verdict = match lost_privilege {
                true => Err(Refusal::Privileged),
                false => ensure_can_be_judged(&self.tracees, pid),
            };
            // It has not run a single instruction yet.
            return verdict.inspect_err(|_| job::send(pid, libc::SIGKILL));
        }
        if lost_privilege {
            accounts.note_lost_privilege(procfs::name(pid));
        }
        Ok(())
    }

    fn finish(&mut self) {
        let now = Instant::now();
        self.until = Some(self.until.map_or(now, |until| until.min(now)));
    }
}

fn ensure_can_be_judged(tracees: &Tracees, pid: pid_t) -> Result<(), Refusal> {
    match tracees.traced_process(pid).ok_or(Refusal::NoSuchProcess)?.memory {
        Ok(_) => Ok(()),
        Err(Unjudged::ThirtyTwoBit) => Err(Refusal::ThirtyTwoBit),
        Err(_) => Err(Refusal::Unreadable),
    }
}

/// Whether a stopped thread has taken, or is about to take, an ignored signal to its whole process.
fn has_ignored_signal(tid: pid_t, event: Event) -> bool {
    let taken = match event {
        // That one goes to the thread that wrote.
        Event::Signalled(signal) if signal != libc::SIGPIPE => procfs::bit(signal),
        _ if ptrace::has_shared_signal(tid) => 0,
        _ => return false,
    };
    procfs::status(tid).is_ok_and(|status| {
        (taken | status.shdpnd & !status.sigblk) & procfs::ignored_signals(&status) != 0
    })
}

fn resume(tid: pid_t, event: Event, is_in_call: bool) -> io::Result<()> {
    match event {
        Event::GroupStopped => ptrace::leave_stopped(tid),
        _ if is_in_call => ptrace::resume_until_system_call(tid, event.signal()),
        _ => ptrace::resume(tid, event.signal()),
    }
}

/// Samples are weighed by `/proc/PID/schedstat`, which some kernels and sandboxes lack.
pub(super) fn ensure_thread_clocks() -> Result<(), Refusal> {
    let own = ThreadFiles::open(std::process::id() as pid_t).and_then(|files| files.schedule());
    if own.is_ok_and(|schedule| schedule.turns > 0) { Ok(()) } else { Err(Refusal::NoThreadClock) }
}
