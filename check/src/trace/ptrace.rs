//! The ptrace requests that the tracer makes, and the events that it waits for.

#![allow(unsafe_code)]

use std::ffi::{c_int, c_uint, c_void};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::{io, mem, ptr};

use libc::{pid_t, user_regs_struct};

/// There is no `PTRACE_O_EXITKILL`: the program must outlive a tracer that is killed.
const OPTIONS: c_int = libc::PTRACE_O_TRACECLONE
    | libc::PTRACE_O_TRACEFORK
    | libc::PTRACE_O_TRACEVFORK
    | libc::PTRACE_O_TRACEEXEC
    | libc::PTRACE_O_TRACESYSGOOD;
/// How `PTRACE_O_TRACESYSGOOD` marks a stop at a system call.
const SYSTEM_CALL_TRAP: c_int = libc::SIGTRAP | 0x80;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Event {
    /// The thread is a zombie, whose figures can be read until it is reaped.
    Ended,
    /// Stopped by `interrupt`, at its birth, or on waking from a group stop.
    Trapped,
    /// About to receive this signal.
    Signalled(c_int),
    /// Stopped with its whole process, as by Ctrl-Z.
    GroupStopped,
    /// Has loaded a new program.
    Executed,
    /// Has started a thread or a process, which is traced from birth.
    Spawned,
    /// Entering or leaving a system call, after `resume_until_system_call`.
    AtSystemCall,
}

impl Event {
    /// The signal that the thread is about to receive.
    pub(super) fn signal(self) -> Option<c_int> {
        if let Self::Signalled(signal) = self { Some(signal) } else { None }
    }
}

/// The next event of a thread that this thread traces, without waiting.
///
/// The event is left with the kernel until the thread is resumed or reaped. So a signal that was on
/// its way still arrives if the tracer is killed in between.
pub(super) fn next_event() -> io::Result<Option<(pid_t, Event)>> {
    event(libc::WNOHANG)
}

/// The same, but waits for one.
pub(super) fn await_event() -> io::Result<Option<(pid_t, Event)>> {
    event(0)
}

fn event(flags: c_int) -> io::Result<Option<(pid_t, Event)>> {
    let flags = flags | libc::WEXITED | libc::WNOWAIT | libc::__WALL | libc::__WNOTHREAD;
    // SAFETY: zeros are a valid `siginfo_t`, and `waitid` fills in the fields of a child's event.
    let (tid, code, status) = unsafe {
        let mut info: libc::siginfo_t = mem::zeroed();
        if libc::waitid(libc::P_ALL, 0, &mut info, flags) != 0 {
            return Err(io::Error::last_os_error());
        }
        (info.si_pid(), info.si_code, info.si_status())
    };
    if tid == 0 {
        return Ok(None);
    }
    let signal = status & 0xff;
    let event = match status >> 8 {
        _ if code != libc::CLD_TRAPPED => Event::Ended,
        0 if signal == SYSTEM_CALL_TRAP => Event::AtSystemCall,
        0 => Event::Signalled(signal),
        libc::PTRACE_EVENT_STOP if signal == libc::SIGTRAP => Event::Trapped,
        libc::PTRACE_EVENT_STOP => Event::GroupStopped,
        libc::PTRACE_EVENT_EXEC => Event::Executed,
        _ => Event::Spawned,
    };
    Ok(Some((tid, event)))
}

/// Takes a stopped thread's event from the kernel, and leaves the thread stopped.
pub(super) fn take_stop(tid: pid_t) {
    let flags = libc::WSTOPPED | libc::WNOHANG | libc::__WALL;
    // SAFETY: zeros are a valid `siginfo_t`, which is all that `waitid` writes.
    unsafe { libc::waitid(libc::P_PID, tid as libc::id_t, &mut mem::zeroed(), flags) };
}

pub(super) fn reap(tid: pid_t) -> Option<ExitStatus> {
    let mut status = 0;
    // SAFETY: `status` is a valid place for the result.
    let taken = unsafe { libc::waitpid(tid, &mut status, libc::__WALL | libc::WNOHANG) };
    (taken == tid).then(|| ExitStatus::from_raw(status))
}

/// Starts to trace a thread, without stopping it.
pub(super) fn seize(tid: pid_t) -> io::Result<()> {
    command(libc::PTRACE_SEIZE, tid, OPTIONS)
}

pub(super) fn interrupt(tid: pid_t) -> io::Result<()> {
    command(libc::PTRACE_INTERRUPT, tid, 0)
}

pub(super) fn resume(tid: pid_t, signal: Option<c_int>) -> io::Result<()> {
    command(libc::PTRACE_CONT, tid, signal.unwrap_or(0))
}

pub(super) fn resume_until_system_call(tid: pid_t, signal: Option<c_int>) -> io::Result<()> {
    command(libc::PTRACE_SYSCALL, tid, signal.unwrap_or(0))
}

pub(super) fn detach(tid: pid_t, signal: Option<c_int>) -> io::Result<()> {
    command(libc::PTRACE_DETACH, tid, signal.unwrap_or(0))
}

/// Leaves a thread in its group stop, from which SIGCONT wakes it as usual.
pub(super) fn leave_stopped(tid: pid_t) -> io::Result<()> {
    command(libc::PTRACE_LISTEN, tid, 0)
}

pub(super) fn registers(tid: pid_t) -> io::Result<user_regs_struct> {
    // SAFETY: this request writes one `user_regs_struct`, which holds only integers.
    unsafe { fetch(libc::PTRACE_GETREGS, tid) }
}

pub(super) fn set_registers(tid: pid_t, registers: &user_regs_struct) -> io::Result<()> {
    // SAFETY: this request reads one `user_regs_struct`.
    check(unsafe { libc::ptrace(libc::PTRACE_SETREGS, tid, 0usize, ptr::from_ref(registers)) })
}

pub(super) fn set_blocked_signals(tid: pid_t, mask: u64) -> io::Result<()> {
    // SAFETY: this request reads a mask of the size that it is given.
    check(unsafe { libc::ptrace(libc::PTRACE_SETSIGMASK, tid, size_of::<u64>(), &raw const mask) })
}

/// Whether a signal waits for any thread of a stopped thread's process. It costs far less than `/proc`.
pub(super) fn has_shared_signal(tid: pid_t) -> bool {
    let first =
        libc::ptrace_peeksiginfo_args { off: 0, flags: libc::PTRACE_PEEKSIGINFO_SHARED, nr: 1 };
    let mut info = mem::MaybeUninit::<libc::siginfo_t>::uninit();
    // SAFETY: this request reads `first`, and writes at most the one `siginfo_t` that it asks for.
    unsafe { libc::ptrace(libc::PTRACE_PEEKSIGINFO, tid, &raw const first, info.as_mut_ptr()) > 0 }
}

/// The id that a thread had before its `execve` made it the leader of its process.
pub(super) fn former_tid(tid: pid_t) -> io::Result<pid_t> {
    // SAFETY: this request writes one `unsigned long`.
    unsafe { fetch::<libc::c_ulong>(libc::PTRACE_GETEVENTMSG, tid) }.map(|id| id as pid_t)
}

/// For requests whose argument is a number.
fn command(request: c_uint, tid: pid_t, argument: c_int) -> io::Result<()> {
    // SAFETY: no caller's request treats its argument as an address.
    check(unsafe { libc::ptrace(request, tid, ptr::null_mut::<c_void>(), i64::from(argument)) })
}

/// # Safety
/// The request must write at most one `T`, and any bytes must be a valid `T`.
unsafe fn fetch<T>(request: c_uint, tid: pid_t) -> io::Result<T> {
    // SAFETY: the caller's promise covers both the zeros and the write.
    unsafe {
        let mut value: T = mem::zeroed();
        check(libc::ptrace(request, tid, ptr::null_mut::<c_void>(), &raw mut value))?;
        Ok(value)
    }
}

fn check(result: libc::c_long) -> io::Result<()> {
    if result == -1 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
