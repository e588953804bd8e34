//! One traced thread: whether it runs, and how much CPU time each of its samples stands for.

use std::io;
use std::time::{Duration, Instant};

use libc::pid_t;

use super::attraction::Attraction;
use super::ptrace;
use super::resume::Resumption;
use super::ticks::Ticks;
use crate::procfs::{self, Schedule, ThreadFiles};
use crate::sample::Weight;

/// A thread that has not run for this long is looked at only now and then.
const DORMANT_AFTER: Duration = Duration::from_millis(50);

pub(super) struct Thread {
    pub(super) tid: pid_t,
    pub(super) process: pid_t,
    /// A call that is being carried on. No sample is taken until it returns.
    pub(super) resumption: Option<Box<Resumption>>,
    /// Whether a SIGPIPE is on its way that only carrying a call on has raised.
    pub(super) has_false_sigpipe: bool,
    /// Whether a stop was asked for, but not for a sample.
    pub(super) is_nudged: bool,
    /// Set from the interrupt until the stop that answers it.
    pub(super) interrupt: Option<Interrupt>,
    /// As of the last poll. Time in which the tracer did not look says nothing of the thread.
    pub(super) is_dormant: bool,
    files: ThreadFiles,
    cpu_at_start: Duration,
    /// The CPU time up to here belongs to samples.
    cpu_sampled: Duration,
    system_time_at_start: Duration,
    /// As of the last poll.
    system_time: Duration,
    attraction: Attraction,
    latest: Schedule,
    last_ran: Instant,
    /// Its turns when it was last found asleep, and the first poll that found it so.
    asleep: Option<(u64, Instant)>,
    at_last_stop: Schedule,
    last_stop: Instant,
}

/// What was known about a thread when it was interrupted.
#[derive(Clone, Copy)]
pub(super) struct Interrupt {
    sent: Instant,
    turns: u64,
    faults: u64,
}

impl Thread {
    pub(super) fn open(tid: pid_t, process: pid_t) -> io::Result<Self> {
        let files = ThreadFiles::open(tid)?;
        let (schedule, now) = (files.schedule()?, Instant::now());
        let system_time = procfs::system_time(&files.stat()?);
        Ok(Self {
            tid,
            process,
            resumption: None,
            has_false_sigpipe: false,
            is_nudged: false,
            interrupt: None,
            is_dormant: false,
            files,
            cpu_at_start: schedule.cpu,
            cpu_sampled: schedule.cpu,
            system_time_at_start: system_time,
            system_time,
            attraction: Attraction::default(),
            latest: schedule,
            last_ran: now,
            asleep: None,
            at_last_stop: schedule,
            last_stop: now,
        })
    }

    /// For a thread whose `execve` gave it the id of its process.
    pub(super) fn become_leader(&mut self) -> io::Result<()> {
        self.tid = self.process;
        self.files = ThreadFiles::open(self.tid)?;
        Ok(())
    }

    /// Gives the CPU that the thread has or wants, if any. With `may_interrupt` it prepares a sample,
    /// for which [`Self::send_interrupt`] must follow.
    pub(super) fn poll(&mut self, now: Instant, may_interrupt: bool) -> io::Result<Option<usize>> {
        let before = self.latest;
        if self.refresh()? != before {
            self.last_ran = now;
        }
        self.is_dormant = now.saturating_duration_since(self.last_ran) > DORMANT_AFTER;
        if self.is_dormant {
            return Ok(None);
        }
        let stat = self.files.stat()?;
        self.system_time = procfs::system_time(&stat);
        let turns = self.latest.turns;
        let has_slept_since = self.asleep.is_some_and(|(then, _)| then == turns);
        let cpu = stat.processor.unwrap_or_default() as usize;
        match stat.state {
            'R' => {}
            // It waits for the tracer, which is no waiting of the program's.
            't' => return Ok(Some(cpu)),
            _ if has_slept_since => return Ok(None),
            _ => {
                self.asleep = Some((turns, Instant::now()));
                return Ok(None);
            }
        }
        self.last_ran = now;
        // One that is still queueing for a CPU since its last stop would never get any work done,
        // and one that has only just been woken is still in its wait.
        let has_run = turns > self.at_last_stop.turns && !has_slept_since;
        if may_interrupt && has_run && !self.is_about_to_stop() && self.resumption.is_none() {
            self.interrupt = Some(Interrupt { sent: now, turns, faults: stat.minflt });
        }
        Ok(Some(cpu))
    }

    pub(super) fn send_interrupt(&mut self) {
        if ptrace::interrupt(self.tid).is_err() {
            self.interrupt = None;
        }
    }

    pub(super) fn is_about_to_stop(&self) -> bool {
        self.interrupt.is_some() || self.is_nudged
    }

    pub(super) fn is_running(&self) -> bool {
        self.files.stat().is_ok_and(|stat| stat.state == 'R')
    }

    /// Asks for a stop that gives no sample.
    pub(super) fn nudge(&mut self) {
        if !self.is_about_to_stop() {
            self.is_nudged = ptrace::interrupt(self.tid).is_ok();
        }
    }

    /// A time by which the wait that a stopped thread was woken from had begun.
    pub(super) fn asleep_since(&self) -> Instant {
        match self.asleep {
            Some((turns, since)) if self.latest.turns == turns + 1 => since,
            _ => Instant::now(),
        }
    }

    /// Stands for an interrupt that came as a stopped thread's last stop ended.
    pub(super) fn interrupt_at_last_stop(&self) -> Interrupt {
        Interrupt { sent: self.last_stop, turns: self.latest.turns, faults: u64::MAX }
    }

    /// Reads the thread's CPU time, which is exact only while it is stopped.
    pub(super) fn refresh(&mut self) -> io::Result<Schedule> {
        self.latest = self.files.schedule()?;
        Ok(self.latest)
    }

    /// Whether it was waiting for a CPU when the interrupt came.
    pub(super) fn was_queueing(&self, interrupt: Interrupt) -> bool {
        self.latest.turns > interrupt.turns
    }

    pub(super) fn faults_since(&self, interrupt: Interrupt) -> u64 {
        self.files.stat().map_or(0, |stat| stat.minflt.saturating_sub(interrupt.faults))
    }

    /// Ends a stop that gives no sample. Its CPU time goes to the next one.
    pub(super) fn pass(&mut self) {
        (self.at_last_stop, self.last_stop) = (self.latest, Instant::now());
    }

    /// Ends a stop that gives a sample, which stands for the CPU time up to the last tick.
    ///
    /// A stop waits for a system call to end. If the time after that tick counted too, calls of
    /// about a period's length would get more than their share.
    pub(super) fn weigh(&mut self, interrupt: Option<Interrupt>, ticks: &Ticks) -> Weight {
        let since_last_stop = self.cpu_since_last_stop();
        let part_after_tick = ticks.last.elapsed().div_duration_f64(self.last_stop.elapsed());
        let at_tick = self.latest.cpu - since_last_stop.mul_f64(part_after_tick.min(1.0));
        let mut cpu = at_tick.saturating_sub(self.cpu_sampled);
        // Threads that live for less than a period are rarely hit, so each hit stands for several.
        if self.cpu_sampled == self.cpu_at_start {
            cpu = cpu.max(ticks.period);
        }
        self.cpu_sampled = self.cpu_sampled.max(at_tick);
        self.pass();

        let in_one_call = interrupt.map_or(Duration::ZERO, |interrupt| interrupt.sent.elapsed());
        let ticks = in_one_call.min(cpu).div_duration_f64(ticks.period).max(1.0);
        Weight { cpu, ticks, displaced: Duration::ZERO }
    }

    /// As [`Self::weigh`], for a thread that was found at the end of a system call. `None` if calls
    /// have had all the time that they can have taken.
    pub(super) fn weigh_call(&mut self, interrupt: Interrupt, ticks: &Ticks) -> Option<Weight> {
        let weight = self.weigh(Some(interrupt), ticks);
        let system_time = self.system_time.saturating_sub(self.system_time_at_start);
        let cpu = self.attraction.grant(weight.cpu, system_time);
        (!cpu.is_zero() || weight.cpu.is_zero()).then_some(Weight { cpu, ..weight })
    }

    /// The same for one that was found in its own code, where nothing delays a stop.
    pub(super) fn weigh_code(&mut self, ticks: &Ticks) -> Weight {
        Weight { displaced: self.take_displaced(), ..self.weigh(None, ticks) }
    }

    /// Keeps the CPU time up to now out of the next sample.
    pub(super) fn take_unsampled(&mut self) -> Duration {
        let unsampled = self.cpu_unsampled();
        self.cpu_sampled += unsampled;
        unsampled
    }

    pub(super) fn take_displaced(&mut self) -> Duration {
        self.attraction.take_displaced()
    }

    pub(super) fn cpu_since_last_stop(&self) -> Duration {
        self.latest.cpu.saturating_sub(self.at_last_stop.cpu)
    }

    pub(super) fn cpu_used(&self) -> Duration {
        self.latest.cpu.saturating_sub(self.cpu_at_start)
    }

    pub(super) fn cpu_unsampled(&self) -> Duration {
        self.latest.cpu.saturating_sub(self.cpu_sampled)
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn only_a_poll_that_finds_a_thread_idle_makes_it_dormant() {
        let mut child = Command::new("sleep").arg("60").spawn().unwrap();
        let pid = child.id() as pid_t;
        let mut thread = Thread::open(pid, pid).unwrap();
        std::thread::sleep(DORMANT_AFTER * 2);
        let unseen = thread.is_dormant;
        let found_idle = (0..100).any(|_| {
            std::thread::sleep(DORMANT_AFTER);
            thread.poll(Instant::now(), false).unwrap();
            thread.is_dormant
        });
        child.kill().and_then(|()| child.wait()).unwrap();
        assert_eq!((unseen, found_idle), (false, true));
    }
}
