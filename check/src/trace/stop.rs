//! What happens while a thread is stopped: its sample is taken, and its system call is carried on.

use std::ffi::c_int;
use std::io;
use std::time::Instant;

use super::ptrace::{self, Event};
use super::resume::{Beginning, CallState, Resumption};
use super::thread::{Interrupt, Thread};
use super::ticks::Ticks;
use crate::accounts::Accounts;
use crate::activity::{Stopped, SystemCall};
use crate::procfs::{self, Memory};
use crate::sample::{Activity, Weight};
use crate::stack::StackTop;

pub(super) struct Stop<'a> {
    pub(super) thread: &'a mut Thread,
    pub(super) memory: &'a Memory,
    pub(super) ticks: &'a Ticks,
    pub(super) accounts: &'a mut Accounts,
}

/// A sample whose stack is walked only once the thread runs again.
pub(super) struct Glimpse {
    pub(super) weight: Weight,
    pub(super) activity: Activity,
    pub(super) stack: Option<StackTop>,
}

impl Stop<'_> {
    pub(super) fn handle(mut self, event: Event) -> io::Result<Option<Glimpse>> {
        // A stop of any kind answers an interrupt.
        let interrupt = self.thread.interrupt.take();
        self.thread.is_nudged = false;
        let tid = self.thread.tid;
        let registers = ptrace::registers(tid)?;
        let stopped = Stopped { tid, registers: &registers, memory: self.memory };
        self.thread.refresh()?;
        if let Some(resumption) = self.thread.resumption.take() {
            return self.go_on_with(resumption, event, &stopped);
        }

        // A thread that was interrupted for a sample was running, so its wait had only just begun.
        let since = if interrupt.is_some() { Instant::now() } else { self.thread.asleep_since() };
        let glimpse = match interrupt {
            Some(interrupt) => self.sample(interrupt, &stopped),
            None => {
                self.thread.pass();
                None
            }
        };
        let is_our_doing = match event {
            _ if SystemCall::returning(&registers).is_none() => return Ok(glimpse),
            Event::Trapped => true,
            Event::Signalled(signal) => is_ignored(signal, &stopped),
            Event::GroupStopped => false,
            _ => return Ok(glimpse),
        };
        if !is_our_doing {
            Resumption::let_stand(&stopped)?;
            return Ok(glimpse);
        }
        match Resumption::begin(&stopped, since)? {
            Beginning::NotBroken => {}
            Beginning::Resumed(resumption) => self.thread.resumption = Some(resumption),
            Beginning::OutOfReach => self.accounts.short_transfers += 1,
        }
        Ok(glimpse)
    }

    fn go_on_with(
        &mut self,
        mut resumption: Box<Resumption>,
        event: Event,
        stopped: &Stopped<'_>,
    ) -> io::Result<Option<Glimpse>> {
        match event {
            Event::AtSystemCall => {
                let state = resumption.at_system_call(stopped, self.thread.asleep_since())?;
                if let CallState::Returned { registers, raised_false_sigpipe } = state {
                    self.thread.has_false_sigpipe = raised_false_sigpipe;
                    return Ok(self.sample_rest(&Stopped { registers: &registers, ..*stopped }));
                }
            }
            Event::Signalled(signal) if is_ignored(signal, stopped) => {
                resumption.note_ignored_signal();
            }
            Event::Signalled(_) | Event::GroupStopped => {
                resumption.end(stopped.tid)?;
                self.thread.pass();
                return Ok(None);
            }
            Event::Executed => return Ok(None),
            Event::Trapped | Event::Spawned | Event::Ended => {}
        }
        self.thread.resumption = Some(resumption);
        Ok(None)
    }

    /// No tick stops a thread in the rest of a call, so one sample stands for those that passed.
    fn sample_rest(&mut self, stopped: &Stopped<'_>) -> Option<Glimpse> {
        if self.thread.cpu_since_last_stop() < self.ticks.period {
            self.thread.pass();
            return None;
        }
        self.sample(self.thread.interrupt_at_last_stop(), stopped)
    }

    fn sample(&mut self, interrupt: Interrupt, stopped: &Stopped<'_>) -> Option<Glimpse> {
        let weight = match SystemCall::returning(stopped.registers) {
            // A thread that queues for a CPU is found where it lost it, not where it spends its time.
            Some(call) if call.gives_up_the_cpu() && self.thread.was_queueing(interrupt) => {
                self.thread.pass();
                return None;
            }
            Some(_) => self.thread.weigh_call(interrupt, self.ticks)?,
            None => self.thread.weigh_code(self.ticks),
        };
        let (activity, address) = stopped.activity(|| self.thread.faults_since(interrupt));
        let stack = matches!(activity, Activity::Copying(_))
            .then(|| StackTop::read(address, &stopped.registers.into(), stopped.memory));
        Some(Glimpse { weight, activity, stack })
    }
}

fn is_ignored(signal: c_int, stopped: &Stopped<'_>) -> bool {
    let status = procfs::status(stopped.tid);
    status.is_ok_and(|status| procfs::ignored_signals(&status) & procfs::bit(signal) != 0)
}
