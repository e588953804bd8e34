//! The system call that a stopped thread is returning from.

use libc::user_regs_struct;

/// The code segment of 64-bit programs. Others number their calls differently.
const LONG_MODE: u64 = 0x33;

#[derive(Clone, Copy)]
pub(crate) struct SystemCall {
    pub(crate) number: i64,
    /// A count, or an error number below zero.
    pub(crate) result: i64,
    pub(crate) arguments: [u64; 6],
}

impl SystemCall {
    pub(crate) fn returning(registers: &user_regs_struct) -> Option<Self> {
        let user_regs_struct { rdi, rsi, rdx, r10, r8, r9, .. } = *registers;
        let number = registers.orig_rax as i64;
        (number >= 0 && registers.cs == LONG_MODE).then_some(Self {
            number,
            result: registers.rax as i64,
            arguments: [rdi, rsi, rdx, r10, r8, r9],
        })
    }

    /// Whether the call does little work, but is where a thread tends to lose its CPU. Most of these
    /// sleep. Asking for the CPU time makes the scheduler notice that the thread's turn is over.
    pub(crate) fn gives_up_the_cpu(&self) -> bool {
        matches!(
            self.number,
            libc::SYS_futex
                | libc::SYS_epoll_wait
                | libc::SYS_epoll_pwait
                | libc::SYS_epoll_pwait2
                | libc::SYS_poll
                | libc::SYS_ppoll
                | libc::SYS_select
                | libc::SYS_pselect6
                | libc::SYS_nanosleep
                | libc::SYS_clock_nanosleep
                | libc::SYS_wait4
                | libc::SYS_waitid
                | libc::SYS_rt_sigtimedwait
                | libc::SYS_rt_sigsuspend
                | libc::SYS_sched_yield
                | libc::SYS_clock_gettime
                | libc::SYS_getrusage
                | libc::SYS_times
        )
    }
}
