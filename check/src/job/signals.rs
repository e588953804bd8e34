//! This process's own signals, and those that the command must start with.

#![allow(unsafe_code)]

use std::ffi::c_int;
use std::sync::OnceLock;
use std::time::Duration;
use std::{mem, ptr};

use libc::{pid_t, sigset_t};
use rustix::process::{DumpableBehavior, set_dumpable_behavior};

/// A fault in this program itself must still end it.
const FAULTS: [c_int; 5] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGABRT];
/// All but the real-time signals, which the client never touches.
const STANDARD: std::ops::RangeInclusive<c_int> = 1..=31;

/// What this process inherited.
struct AtStart {
    ignored: Vec<c_int>,
    blocked: sigset_t,
}

static AT_START: OnceLock<AtStart> = OnceLock::new();

/// Rust's runtime ignores SIGPIPE before `main`, so what was inherited must be noted earlier still.
#[used]
#[unsafe(link_section = ".init_array")]
static BEFORE_MAIN: extern "C" fn() = note_inherited;

extern "C" fn note_inherited() {
    let ignored = STANDARD.filter(|&signal| is_ignored(signal)).collect();
    AT_START.get_or_init(|| AtStart { ignored, blocked: mask(libc::SIG_BLOCK, &set_of(&[])) });
}

/// Goes back to the signal settings that this process inherited. Safe between `fork` and `exec`.
pub(super) fn restore_inherited() {
    let Some(at_start) = AT_START.get() else { return };
    for signal in STANDARD {
        let ignored = at_start.ignored.contains(&signal);
        set_action(signal, if ignored { libc::SIG_IGN } else { libc::SIG_DFL });
    }
    mask(libc::SIG_SETMASK, &at_start.blocked);
}

pub(super) struct CaughtSignal {
    pub(super) signal: c_int,
    /// 0 for the kernel, which sends the terminal's signals.
    pub(super) sender: pid_t,
}

/// From now on, signals wait for `receive`, in this thread and in those that it starts. One that is
/// never received was meant for the program, and must not cost the report.
pub(super) struct HeldSignals {
    held: sigset_t,
}

impl HeldSignals {
    pub(super) fn hold() -> Self {
        // An ignored SIGCHLD is never sent, and both of our processes sleep until one comes.
        set_action(libc::SIGCHLD, libc::SIG_DFL);
        let all = STANDARD.chain(libc::SIGRTMIN()..=libc::SIGRTMAX());
        let held = set_of(&all.filter(|signal| !FAULTS.contains(signal)).collect::<Vec<_>>());
        mask(libc::SIG_BLOCK, &held);
        Self { held }
    }

    pub(super) fn receive(&self, patience: Duration) -> Option<CaughtSignal> {
        let timeout = libc::timespec {
            tv_sec: patience.as_secs() as i64,
            tv_nsec: patience.subsec_nanos().into(),
        };
        // SAFETY: zeros are a valid `siginfo_t`, and all three pointers are to live values.
        unsafe {
            let mut info: libc::siginfo_t = mem::zeroed();
            let signal = libc::sigtimedwait(&self.held, &mut info, &timeout);
            (signal > 0).then(|| CaughtSignal { signal, sender: info.si_pid() })
        }
    }
}

pub(super) fn send(pid: pid_t, signal: c_int) {
    // SAFETY: `kill` touches no memory. It fails only if the process has gone.
    unsafe { libc::kill(pid, signal) };
}

/// Ends this process as the command ended, so that the shell sees the same fatal signal.
pub fn die_by(signal: c_int) {
    // A second core dump could overwrite the command's own.
    set_dumpable_behavior(DumpableBehavior::NotDumpable).ok();
    set_action(signal, libc::SIG_DFL);
    mask(libc::SIG_UNBLOCK, &set_of(&[signal]));
    // SAFETY: the signal has no handler, so no code of this process runs.
    unsafe { libc::raise(signal) };
}

/// Whether this process was meant to ignore a signal, as under `nohup`.
pub(super) fn is_ignored(signal: c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and without a new action the call only reads.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

fn set_action(signal: c_int, action: libc::sighandler_t) {
    // SAFETY: callers pass `SIG_DFL` or `SIG_IGN`, never the address of a handler.
    unsafe { libc::signal(signal, action) };
}

/// Changes which signals this thread blocks, and gives those that it blocked before.
fn mask(how: c_int, signals: &sigset_t) -> sigset_t {
    let mut before = set_of(&[]);
    // SAFETY: both sets are initialised.
    unsafe { libc::pthread_sigmask(how, signals, &mut before) };
    before
}

fn set_of(signals: &[c_int]) -> sigset_t {
    // SAFETY: on Linux, zeros are the empty set, and `sigaddset` checks the signal's number.
    unsafe {
        let mut set: sigset_t = mem::zeroed();
        for &signal in signals {
            libc::sigaddset(&mut set, signal);
        }
        set
    }
}
