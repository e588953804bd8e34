//! One call that is being carried on, from the stop that broke it until it returns to the program.

use std::io;
use std::time::Instant;

use libc::{pid_t, user_regs_struct};

use super::rest::{self, NextCall, Rest, SYS_IO_PGETEVENTS};
use super::wait::Deadline;
use crate::activity::{FileKind, Stopped, SystemCall};
use crate::procfs;
use crate::trace::ptrace;

const SYSCALL: [u8; 2] = [0x0f, 0x05];
const EINTR: i64 = -(libc::EINTR as i64);
/// The kernel's own results, by which a call asks to be made again. No program sees them.
const ERESTARTSYS: i64 = -512;
const ERESTARTNOHAND: i64 = -514;
const RESTARTS: std::ops::RangeInclusive<i64> = -516..=ERESTARTSYS;
/// A call that fails with EINTR this often, with no signal in between, means it.
const MOST_TRIES: u32 = 100;

pub(in crate::trace) struct Resumption {
    /// The program's registers, as it will get them back.
    original: user_regs_struct,
    call: SystemCall,
    /// The result so far, once there has been one that is no error.
    done: Option<u64>,
    step: NextCall,
    is_in_step: bool,
    deadline: Option<Deadline>,
    tries: u32,
    /// The thread's own signal mask, while it has a wider one.
    own_mask: Option<u64>,
}

pub(in crate::trace) enum Beginning {
    NotBroken,
    Resumed(Box<Resumption>),
    /// The call stays short.
    OutOfReach,
}

pub(in crate::trace) enum CallState {
    GoesOn,
    Returned {
        /// As if the program's call had never been broken.
        registers: Box<user_regs_struct>,
        /// Only a write to a socket that has sent nothing raises that signal.
        raised_false_sigpipe: bool,
    },
}

impl Resumption {
    /// For a thread that would not have been woken if it were not traced. `since` is when it fell
    /// asleep, at the latest.
    pub(in crate::trace) fn begin(stopped: &Stopped<'_>, since: Instant) -> io::Result<Beginning> {
        let Some(call) = SystemCall::returning(stopped.registers) else {
            return Ok(Beginning::NotBroken);
        };
        let done = u64::try_from(call.result).ok();
        let step = match done.map(|done| rest::after(&call, done, stopped)) {
            Some(Rest::NextCall(step)) => step,
            Some(Rest::OutOfReach) => {
                Self::let_stand(stopped)?;
                return Ok(Beginning::OutOfReach);
            }
            None if needs_watching(&call) => {
                NextCall { number: call.number, arguments: call.arguments }
            }
            Some(Rest::Nothing) | None => return Ok(Beginning::NotBroken),
        };
        // Calls through `int 0x80` have other numbers.
        let instruction = stopped.registers.rip.wrapping_sub(SYSCALL.len() as u64);
        if stopped.memory.read(instruction, &mut [0; SYSCALL.len()]) != SYSCALL {
            return Ok(Beginning::NotBroken);
        }
        let mut resumption = Box::new(Self {
            original: *stopped.registers,
            call,
            done,
            step,
            is_in_step: false,
            deadline: Deadline::of(&call, since, stopped),
            tries: 0,
            own_mask: None,
        });
        if call.number == libc::SYS_fallocate {
            resumption.hold_ignored_signals(stopped.tid)?;
        }
        resumption.make_step(stopped.tid)?;
        Ok(Beginning::Resumed(resumption))
    }

    /// Leaves a call as it is, and keeps later stops from finding it again.
    pub(in crate::trace) fn let_stand(stopped: &Stopped<'_>) -> io::Result<()> {
        ptrace::set_registers(stopped.tid, &settled(stopped.registers))
    }

    /// At the entry to a step, and again at its exit.
    pub(in crate::trace) fn at_system_call(
        &mut self,
        stopped: &Stopped<'_>,
        since: Instant,
    ) -> io::Result<CallState> {
        self.is_in_step = !self.is_in_step;
        if self.is_in_step {
            return Ok(CallState::GoesOn);
        }
        let result = stopped.registers.rax as i64;
        self.call.result = result;
        let goes_on = match u64::try_from(result) {
            Ok(more) => self.advance(more, stopped),
            Err(_) if matches!(result, EINTR | ERESTARTSYS | ERESTARTNOHAND) => {
                self.may_try_again(stopped, since)
            }
            Err(_) => false,
        };
        if goes_on {
            self.make_step(stopped.tid)?;
            return Ok(CallState::GoesOn);
        }
        let raised_false_sigpipe = result == -i64::from(libc::EPIPE)
            && self.done.is_some()
            && matches!(self.step.number, libc::SYS_write | libc::SYS_sendto)
            && is_socket(&self.step, stopped.tid);
        let registers = Box::new(self.end(stopped.tid)?);
        Ok(CallState::Returned { registers, raised_false_sigpipe })
    }

    /// Hands the program what has been done so far. A signal that it heeds would have done the same.
    pub(in crate::trace) fn end(&self, tid: pid_t) -> io::Result<user_regs_struct> {
        if let Some(mask) = self.own_mask {
            ptrace::set_blocked_signals(tid, mask)?;
        }
        let rax = self.done.unwrap_or(self.call.result as u64);
        let registers = user_regs_struct { rax, ..self.original };
        ptrace::set_registers(tid, &settled(&registers))?;
        Ok(registers)
    }

    pub(in crate::trace) fn note_ignored_signal(&mut self) {
        self.tries = 0;
    }

    /// Whether its wait must be broken now, since Linux has started the timeout anew.
    pub(in crate::trace) fn is_overdue(&self) -> bool {
        self.is_in_step && self.deadline.is_some_and(|deadline| deadline.has_passed())
    }

    /// Whether the program would get a wrong result if the tracer left now.
    pub(in crate::trace) fn needs_the_tracer(&self) -> bool {
        let is_same_call =
            (self.step.number, self.step.arguments) == (self.call.number, self.call.arguments);
        !is_same_call || self.own_mask.is_some()
    }

    /// Gives whether more is left.
    fn advance(&mut self, more: u64, stopped: &Stopped<'_>) -> bool {
        let may_have_timed_out = self.done.is_none() && self.deadline.is_some();
        let done = self.done.unwrap_or(0) + more;
        self.done = Some(done);
        self.deadline.take_if(|deadline| deadline.ends_with_progress);
        let Rest::NextCall(step) = rest::after(&self.call, done, stopped) else { return false };
        self.step = step;
        let is_due = self.deadline.is_some_and(|deadline| deadline.has_passed());
        // A rest that did nothing has met the end, unless it was broken too.
        let has_progressed = more > 0 && !may_have_timed_out;
        !is_due && (has_progressed || has_signal_waiting(stopped.tid))
    }

    fn may_try_again(&mut self, stopped: &Stopped<'_>, since: Instant) -> bool {
        self.deadline = self.deadline.or_else(|| Deadline::of(&self.call, since, stopped));
        if let Some(deadline) = self.deadline.filter(Deadline::has_passed) {
            self.call.result = deadline.result;
            return false;
        }
        self.tries += 1;
        self.tries < MOST_TRIES
    }

    /// Puts the thread back before its `syscall` instruction, with the step's arguments.
    fn make_step(&self, tid: pid_t) -> io::Result<()> {
        let [rdi, rsi, rdx, r10, r8, r9] = self.step.arguments;
        let (rip, rax) = (self.original.rip - SYSCALL.len() as u64, self.step.number as u64);
        let registers = user_regs_struct { rip, rax, rdi, rsi, rdx, r10, r8, r9, ..self.original };
        ptrace::set_registers(tid, &user_regs_struct { orig_rax: u64::MAX, ..registers })
    }

    /// On tmpfs, older kernels undo all of a `fallocate` that is broken. Under a stream of signals
    /// it would never end.
    fn hold_ignored_signals(&mut self, tid: pid_t) -> io::Result<()> {
        let status = procfs::status(tid)?;
        self.own_mask = Some(status.sigblk);
        ptrace::set_blocked_signals(tid, status.sigblk | procfs::ignored_signals(&status))
    }
}

/// Whether a call failed for being broken, and Linux's own restart is missing or not enough. It is
/// not enough for a call that does work, which the next sample might break again, and so for ever.
fn needs_watching(call: &SystemCall) -> bool {
    match call.result {
        // `close` has freed the descriptor whatever it returns.
        EINTR => call.number != libc::SYS_close,
        ERESTARTSYS => !call.gives_up_the_cpu(),
        ERESTARTNOHAND => call.number == SYS_IO_PGETEVENTS,
        _ => false,
    }
}

/// With the call's number gone, unless Linux still needs it for a restart.
fn settled(registers: &user_regs_struct) -> user_regs_struct {
    match RESTARTS.contains(&(registers.rax as i64)) {
        true => *registers,
        false => user_regs_struct { orig_rax: u64::MAX, ..*registers },
    }
}

fn has_signal_waiting(tid: pid_t) -> bool {
    procfs::status(tid).is_ok_and(|status| (status.sigpnd | status.shdpnd) & !status.sigblk != 0)
}

fn is_socket(step: &NextCall, tid: pid_t) -> bool {
    FileKind::of(tid, step.arguments[0] as u32) == Some(FileKind::Socket)
}
