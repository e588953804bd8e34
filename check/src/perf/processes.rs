//! Follows the processes that the records tell of, and turns each tick into a sample.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use libc::pid_t;

use super::record::{PerfRecord, Tick};
use crate::activity::{CodeAround, in_kernel, kernel_copy};
use crate::checker::Recording;
use crate::procfs::{self, Memory};
use crate::profile::ProcessLabel;
use crate::sample::{Activity, ProcessKey, Sample, Unjudged, Weight};
use crate::stack::{Caller, CodeMap, StackTop, Unwinder};

/// How often to look for processes that have ended. Their last records come long before.
const TIDY_EVERY: Duration = Duration::from_secs(2);

pub(super) struct Processes {
    by_pid: HashMap<pid_t, Followed>,
    keys_used: u64,
    /// Whether each process is counted apart.
    is_host: bool,
    tidied: Instant,
    /// Of the latest sample.
    pub(super) latest_thread: Option<pid_t>,
}

struct Followed {
    key: ProcessKey,
    /// From the record of its `execve`, for one that ends before `/proc` is asked.
    name: Option<String>,
    code: CodeMap,
    was_heard_of: bool,
}

impl Processes {
    pub(super) fn new(is_host: bool) -> Self {
        let tidied = Instant::now();
        Self { by_pid: HashMap::new(), keys_used: 0, is_host, tidied, latest_thread: None }
    }

    pub(super) fn take(&mut self, record: PerfRecord, period: Duration, recording: &mut Recording) {
        match record {
            PerfRecord::Tick(tick) => self.sample(*tick, period, recording),
            PerfRecord::Mapped { pid, mapping } => self.get(pid).code.add(mapping),
            PerfRecord::Executed { pid, name } => {
                self.replace(pid, Some(name), CodeMap::told(pid, true), recording);
            }
            PerfRecord::Forked { pid, parent } => {
                let parent = self.get(parent);
                let (name, code) = (parent.name.clone(), parent.code.inherited_by(pid));
                self.replace(pid, name, code, recording);
            }
            PerfRecord::Lost => self.by_pid.values_mut().for_each(|process| process.code.doubt()),
        }
    }

    /// Keeps memory bounded on a host that starts processes without end.
    pub(super) fn forget_the_ended(&mut self, recording: &mut Recording) {
        if self.tidied.elapsed() < TIDY_EVERY {
            return;
        }
        self.tidied = Instant::now();
        let has_ended = |&pid: &pid_t, process: &mut Followed| {
            !std::mem::take(&mut process.was_heard_of) && !procfs::path(pid, "").exists()
        };
        for (_, process) in self.by_pid.extract_if(has_ended) {
            recording.profile.note_end_of(process.key);
        }
    }

    fn get(&mut self, pid: pid_t) -> &mut Followed {
        let process = self
            .by_pid
            .entry(pid)
            .or_insert_with(|| Followed::new(&mut self.keys_used, None, CodeMap::told(pid, false)));
        process.was_heard_of = true;
        process
    }

    fn replace(
        &mut self,
        pid: pid_t,
        name: Option<String>,
        code: CodeMap,
        recording: &mut Recording,
    ) {
        if let Some(former) =
            self.by_pid.insert(pid, Followed::new(&mut self.keys_used, name, code))
        {
            recording.profile.note_end_of(former.key);
        }
    }

    fn sample(&mut self, tick: Tick, period: Duration, recording: &mut Recording) {
        let Recording { profile, unwinder } = recording;
        self.latest_thread = Some(tick.tid);
        let is_host = self.is_host;
        let process = self.get(tick.pid);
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
        let weight = Weight::of_one_tick(period);
        profile.add(Sample { process, thread: tick.tid, weight, activity, caller });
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
fn activity(tick: &Tick, code: &mut CodeMap, unwinder: &mut Unwinder) -> (Activity, u64) {
    let (interrupted, program) = (&tick.interrupted, tick.program.unwrap_or_default());
    if tick.is_32_bit {
        return (Activity::Unjudged(Unjudged::ThirtyTwoBit), program.rip);
    }
    if in_kernel(interrupted.rip) {
        let copy = kernel_copy(interrupted, &program);
        return (copy.map_or(Activity::Other, Activity::Copying), program.rip);
    }
    let memory = Memory::open(tick.tid).ok();
    let around = CodeAround::read(interrupted.rip, |address, bytes| {
        match memory.as_ref().map_or(0, |memory| memory.read(address, bytes).len()) {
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
