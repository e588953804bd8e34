//! Follows the processes that the records tell of, and turns each tick into a sample.

use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, Instant};

use libc::pid_t;

use super::record::{PerfRecord, Tick};
use crate::activity::{CodeAround, in_kernel, kernel_copy};
use crate::procfs;
use crate::profile::{ProcessLabel, Profile};
use crate::sample::{Activity, ProcessKey, Sample, Unjudged};
use crate::stack::{Caller, CodeMap, StackTop, Unwinder};

/// The bytes of unwind tables that may be held at once for a whole host.
const HOSTS_TABLES: u64 = 20 << 20;
/// How often to look for processes that have ended. Their last records come long before.
const TIDY_EVERY: Duration = Duration::from_secs(2);

/// Which of the processes in the records count.
pub(super) enum Wanted {
    /// All, as one program.
    Program,
    /// The members and their new children, as one program. A new child of `parent` is a member too.
    Family { members: BTreeSet<pid_t>, parent: Option<pid_t> },
    /// All, each on its own.
    Host,
}

pub(super) struct Processes {
    pub(super) profile: Profile,
    pub(super) unwinder: Unwinder,
    /// Of the latest sample.
    pub(super) latest_thread: Option<pid_t>,
    pub(super) threads_started: u64,
    wanted: Wanted,
    by_pid: HashMap<pid_t, Followed>,
    keys_used: u64,
    tidied: Instant,
}

struct Followed {
    key: ProcessKey,
    /// From the record of its `execve`, for one that ends before `/proc` is asked.
    name: Option<String>,
    code: CodeMap,
    was_heard_of: bool,
}

impl Processes {
    pub(super) fn new(wanted: Wanted, profile: Profile) -> Self {
        let is_host = matches!(wanted, Wanted::Host);
        Self {
            profile,
            unwinder: if is_host { Unwinder::within(HOSTS_TABLES) } else { Unwinder::default() },
            latest_thread: None,
            threads_started: 0,
            wanted,
            by_pid: HashMap::new(),
            keys_used: 0,
            tidied: Instant::now(),
        }
    }

    pub(super) fn take(&mut self, record: PerfRecord) {
        if !self.is_wanted(&record) {
            return;
        }
        match record {
            PerfRecord::Tick(tick) => self.sample(*tick),
            PerfRecord::Mapped { pid, mapping } => self.get(pid).code.add(mapping),
            PerfRecord::Executed { pid, name } => {
                self.replace(pid, Some(name), CodeMap::new(pid, true))
            }
            PerfRecord::Forked { pid, parent } => {
                self.threads_started += 1;
                if pid != parent {
                    let parent = self.get(parent);
                    let (name, code) = (parent.name.clone(), parent.code.inherited_by(pid));
                    self.replace(pid, name, code);
                }
            }
            PerfRecord::Lost { records } => {
                // Any of them may have been a sample of ours, or news of a mapping.
                self.profile.accounts.add_unjudged(Unjudged::LostSamples, records);
                self.by_pid.values_mut().for_each(|process| process.code.doubt());
            }
        }
    }

    fn is_wanted(&mut self, record: &PerfRecord) -> bool {
        let Wanted::Family { members, parent: ancestor } = &mut self.wanted else { return true };
        match *record {
            PerfRecord::Tick(ref tick) => members.contains(&tick.pid),
            PerfRecord::Mapped { pid, .. } | PerfRecord::Executed { pid, .. } => {
                members.contains(&pid)
            }
            PerfRecord::Forked { pid, parent }
                if members.contains(&parent) || (Some(parent) == *ancestor && pid != parent) =>
            {
                members.insert(pid);
                true
            }
            PerfRecord::Forked { pid, .. } => {
                // The id of a member that has ended is now a stranger's.
                members.remove(&pid);
                false
            }
            PerfRecord::Lost { .. } => true,
        }
    }

    /// Keeps memory bounded on a host that starts processes without end.
    pub(super) fn forget_the_ended(&mut self) {
        if self.tidied.elapsed() < TIDY_EVERY {
            return;
        }
        self.tidied = Instant::now();
        let has_ended = |&pid: &pid_t, process: &mut Followed| {
            !std::mem::take(&mut process.was_heard_of) && !procfs::path(pid, "").exists()
        };
        for (_, process) in self.by_pid.extract_if(has_ended) {
            self.profile.note_end_of(process.key);
        }
    }

    fn get(&mut self, pid: pid_t) -> &mut Followed {
        let process = self
            .by_pid
            .entry(pid)
            .or_insert_with(|| Followed::new(&mut self.keys_used, None, CodeMap::new(pid, false)));
        process.was_heard_of = true;
        process
    }

    fn replace(&mut self, pid: pid_t, name: Option<String>, code: CodeMap) {
        if let Some(former) =
            self.by_pid.insert(pid, Followed::new(&mut self.keys_used, name, code))
        {
            self.profile.note_end_of(former.key);
        }
    }

    fn sample(&mut self, tick: Tick) {
        self.latest_thread = Some(tick.tid);
        let is_host = matches!(self.wanted, Wanted::Host);
        self.get(tick.pid);
        let Self { profile, unwinder, by_pid, .. } = self;
        let process = by_pid.get_mut(&tick.pid).expect("it was just added");
        let (mut activity, address) = activity(&tick, &mut process.code, unwinder);
        // A host's other copies are too many to walk a stack for each.
        if is_host && matches!(&activity, Activity::Copying(copy) if !profile.is_suspect(copy)) {
            activity = Activity::Other;
        }
        let mut caller = Caller::default();
        if let Activity::Copying(_) = activity {
            if is_host {
                profile.label(process.key, || process.label(tick.pid));
            }
            if let Some(program) = tick.program {
                let top =
                    StackTop { address, rsp: program.rsp, rbp: program.rbp, bytes: tick.stack };
                caller = unwinder.caller(tick.tid, &top, &mut process.code);
            }
        }
        let process = is_host.then_some(process.key);
        profile.add(Sample { process, activity, caller });
    }
}

impl Followed {
    fn new(keys_used: &mut u64, name: Option<String>, code: CodeMap) -> Self {
        *keys_used += 1;
        Self { key: ProcessKey(*keys_used), name, code, was_heard_of: true }
    }

    fn label(&self, pid: pid_t) -> ProcessLabel {
        let name = Some(procfs::name(pid)).filter(|name| !name.is_empty()).or(self.name.clone());
        ProcessLabel { pid, name: name.unwrap_or_default(), unit: procfs::unit(pid) }
    }
}

/// What the thread was doing, and the address in the program that stands for that.
pub(super) fn activity(
    tick: &Tick,
    code: &mut CodeMap,
    unwinder: &mut Unwinder,
) -> (Activity, u64) {
    let (interrupted, program) = (&tick.interrupted, tick.program.unwrap_or_default());
    if tick.is_32_bit {
        return (Activity::Unjudged(Unjudged::ThirtyTwoBit), program.rip);
    }
    if in_kernel(interrupted.rip) {
        let copy = kernel_copy(interrupted, &program);
        return (copy.map_or(Activity::Other, Activity::Copying), program.rip);
    }
    let around = CodeAround::read(interrupted.rip, |address, bytes| {
        match procfs::read_memory(tick.tid, address, bytes).unwrap_or(0) {
            0 => unwinder.read_code(tick.tid, code, address, bytes).unwrap_or(0),
            len => len,
        }
    });
    match around.map(|around| around.copy(interrupted)) {
        Some(Some(copy)) => (Activity::Copying(copy.copying), copy.address),
        Some(None) => (Activity::Other, interrupted.rip),
        None => (Activity::Unjudged(Unjudged::Unreadable), interrupted.rip),
    }
}
