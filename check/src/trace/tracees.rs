//! The threads and processes that are traced, and the accounts of their CPU time.

use std::collections::HashMap;
use std::time::Instant;

use libc::pid_t;

use super::process::Process;
use super::thread::Thread;
use super::ticks::Ticks;
use crate::accounts::Accounts;
use crate::procfs;
use crate::sample::Unjudged;

/// Each dormant thread is polled at one tick in this many.
const DORMANT_TURNS: usize = 32;
/// Up to this many threads are all polled at every tick.
const FEW_THREADS: usize = 4;
/// In one tick. Stopped threads are served in turn, so on many cores more would have a long wait.
const MOST_INTERRUPTS: usize = 8;
/// Any thread runs on a little after its last sample. More periods than this were missed.
const USUAL_TAIL: u32 = 8;

#[derive(Default)]
pub(super) struct Tracees {
    threads: HashMap<pid_t, Thread>,
    processes: HashMap<pid_t, Process>,
    polls: usize,
}

impl Tracees {
    /// A thread and its process, which are added if they are new.
    pub(super) fn get(&mut self, tid: pid_t) -> Option<(&mut Thread, &mut Process)> {
        if !self.threads.contains_key(&tid) {
            let pid = procfs::status(tid).ok()?.tgid;
            let process = self.processes.entry(pid).or_insert_with(|| Process::open(pid, tid));
            self.threads.insert(tid, Thread::open(tid, pid).ok()?);
            process.threads += 1;
        }
        let thread = self.threads.get_mut(&tid)?;
        let process = self.processes.get_mut(&thread.process)?;
        Some((thread, process))
    }

    /// Keeps account of a process even if none of its threads is traced.
    pub(super) fn add_process(&mut self, pid: pid_t) {
        self.processes.entry(pid).or_insert_with(|| Process::open(pid, pid));
    }

    pub(super) fn traced_process(&self, pid: pid_t) -> Option<&Process> {
        self.processes.get(&pid).filter(|process| process.threads > 0)
    }

    pub(super) fn any_about_to_stop(&self) -> bool {
        self.threads.values().any(Thread::is_about_to_stop)
    }

    /// Whether to leave now could change a call. An interrupt that nobody answers may break one.
    pub(super) fn any_needs_the_tracer(&self) -> bool {
        let mut resumptions = self.threads.values().filter_map(|thread| thread.resumption.as_ref());
        self.any_about_to_stop() || resumptions.any(|resumption| resumption.needs_the_tracer())
    }

    /// Interrupts the threads that are running. Gives the CPU of each.
    pub(super) fn poll(&mut self, now: Instant, accounts: &mut Accounts) -> Vec<usize> {
        self.close_untraced_that_ended(accounts);
        self.polls += 1;
        let few = self.threads.len() <= FEW_THREADS;
        let is_due = |thread: &&mut Thread| {
            let has_turn = (thread.tid as usize + self.polls).is_multiple_of(DORMANT_TURNS);
            few || has_turn || !thread.is_dormant
        };
        let mut due: Vec<_> = self.threads.values_mut().filter(is_due).collect();
        fastrand::shuffle(&mut due);

        let (mut busy_cpus, mut chosen) = (Vec::new(), Vec::new());
        for thread in due {
            let process = self.processes.get(&thread.process);
            let can_be_judged = process.is_some_and(|process| process.memory.is_ok());
            let is_spared = can_be_judged && process.is_some_and(Process::is_unsafe_to_sample);
            let was_interrupted = thread.interrupt.is_some();
            busy_cpus.extend(thread.poll(now, can_be_judged && !is_spared).unwrap_or(None));
            if is_spared {
                accounts.add_unsampled(Unjudged::IgnoredSignals, thread.take_unsampled());
            }
            if thread.interrupt.is_some() && !was_interrupted {
                chosen.push(thread);
            }
            if chosen.len() == MOST_INTERRUPTS {
                break;
            }
        }
        // All at once. A stop gives its CPU to a thread that was queueing, and a later interrupt
        // would always find that one just past the place where it had lost its turn.
        chosen.into_iter().for_each(Thread::send_interrupt);
        busy_cpus
    }

    pub(super) fn break_overdue_waits(&mut self) {
        for thread in self.threads.values_mut() {
            if thread.resumption.as_ref().is_some_and(|resumption| resumption.is_overdue()) {
                thread.nudge();
            }
        }
    }

    /// Makes every thread of a process that may just have been woken stop before it returns.
    pub(super) fn nudge_running_threads(&mut self, pid: pid_t) {
        let threads = self.threads.values_mut().filter(|thread| thread.process == pid);
        for thread in threads.filter(|thread| thread.resumption.is_none() && thread.is_running()) {
            thread.nudge();
        }
    }

    /// After an `execve` in another thread than the first, that thread replaces the first.
    pub(super) fn replace_leader(&mut self, former: pid_t, ticks: &Ticks, accounts: &mut Accounts) {
        let Some(mut thread) = self.threads.remove(&former) else { return };
        if let Some(leader) = self.threads.remove(&thread.process) {
            self.account_for(leader, ticks, accounts);
        }
        if thread.become_leader().is_ok() {
            self.threads.insert(thread.tid, thread);
        }
    }

    /// Closes the accounts of a thread that is no longer traced. Gives its process.
    pub(super) fn forget(
        &mut self,
        tid: pid_t,
        ticks: &Ticks,
        accounts: &mut Accounts,
    ) -> Option<pid_t> {
        let mut thread = self.threads.remove(&tid)?;
        let pid = thread.process;
        thread.refresh().ok();
        self.account_for(thread, ticks, accounts);
        Some(pid)
    }

    /// Closes the accounts of a thread that has ended, and of its process if it was the last.
    pub(super) fn remove(&mut self, tid: pid_t, ticks: &Ticks, accounts: &mut Accounts) {
        let pid = self.forget(tid, ticks, accounts).unwrap_or(tid);
        if self.traced_process(pid).is_none()
            && let Some(mut process) = self.processes.remove(&pid)
        {
            process.close_account(accounts);
        }
    }

    /// Counts everything up to now. The threads stay known, for calls that are still carried on.
    pub(super) fn close_accounts(&mut self, ticks: &Ticks, accounts: &mut Accounts) {
        for thread in self.threads.values_mut() {
            if let Some(process) = self.processes.get_mut(&thread.process) {
                thread.refresh().ok();
                close_account(thread, process, ticks, accounts);
            }
        }
        for process in self.processes.values_mut() {
            process.close_account(accounts);
        }
    }

    /// No event tells of their end, and by then their clock has gone, so it is read at each tick.
    fn close_untraced_that_ended(&mut self, accounts: &mut Accounts) {
        let has_ended =
            |_: &pid_t, process: &mut Process| process.threads == 0 && !process.refresh();
        for (_, mut process) in self.processes.extract_if(has_ended) {
            process.close_account(accounts);
        }
    }

    fn account_for(&mut self, mut thread: Thread, ticks: &Ticks, accounts: &mut Accounts) {
        if let Some(process) = self.processes.get_mut(&thread.process) {
            process.threads -= 1;
            close_account(&mut thread, process, ticks, accounts);
        }
    }
}

fn close_account(
    thread: &mut Thread,
    process: &mut Process,
    ticks: &Ticks,
    accounts: &mut Accounts,
) {
    process.cpu_of_threads += thread.cpu_used();
    accounts.add_unsampled(Unjudged::FrequentCalls, thread.take_displaced());
    let unsampled = thread.cpu_unsampled();
    if let Err(reason) = process.memory {
        accounts.add_unsampled(reason, unsampled);
    } else if thread.interrupt.is_some() && !thread.is_running() {
        // The tick found it on its way out, freeing its memory.
        accounts.add_sample(thread.weigh(thread.interrupt, ticks));
    } else if unsampled > ticks.period * USUAL_TAIL {
        accounts.add_unsampled(Unjudged::BetweenSamples, unsampled);
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_running_thread_among_many_is_still_polled_after_the_tracer_was_held_up() {
        let start = |script| Command::new("sh").args(["-c", script]).spawn().unwrap();
        let mut children = vec![start("while :; do :; done")];
        children.extend((0..FEW_THREADS).map(|_| start("exec sleep 60")));
        // A busy machine may give the running one no turn during a stall.
        let was_found = (0..20).any(|_| {
            let mut tracees = Tracees::default();
            for child in &children {
                tracees.get(child.id() as pid_t);
            }
            std::thread::sleep(Duration::from_millis(200));
            !tracees.poll(Instant::now(), &mut Accounts::default()).is_empty()
        });
        for child in &mut children {
            child.kill().and_then(|()| child.wait()).unwrap();
        }
        assert!(was_found);
    }
}
