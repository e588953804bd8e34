//! Sees which instruction does a copy. glibc ignores some tunables and misprints others, so only
//! this shows that a setting took effect.

use std::ffi::{c_int, c_void};
use std::sync::Mutex;
use std::sync::atomic::{AtomicPtr, Ordering::SeqCst};
use std::{io, mem, ptr};

use rustix::mm::{MprotectFlags, mprotect};
use serde::{Deserialize, Serialize};

use super::routine::CopyFn;
use crate::memory::PAGE;

/// The kinds of store that the analysis needs to tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Instruction {
    RepMovsb,
    NonTemporalStore,
    Other,
}

static TRAP: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());
/// The instruction that faulted there.
static FAULTED_AT: AtomicPtr<u8> = AtomicPtr::new(ptr::null_mut());
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

impl CopyFn {
    /// Copies `src` into `room`, which is two pages longer, with a read-only page from the middle
    /// of the destination on. The fault that follows points at the instruction.
    pub(crate) fn instruction(self, room: &mut [u8], src: &[u8]) -> io::Result<Instruction> {
        assert!(src.len() >= 2 && room.len() >= src.len() + 2 * PAGE);
        let _turn = ONE_AT_A_TIME.lock();
        let half = src.len() / 2;
        let middle = (room.as_ptr().addr() + half).next_multiple_of(PAGE) - room.as_ptr().addr();
        let trap = room[middle..][..PAGE].as_mut_ptr().cast();
        TRAP.store(trap, SeqCst);
        FAULTED_AT.store(ptr::null_mut(), SeqCst);

        // SAFETY: the page lies within `room`. The handler makes it writable at the first store,
        // and the copy always stores there. Zeros are a valid `sigaction`.
        unsafe {
            let (mut ours, mut earlier): (libc::sigaction, libc::sigaction) = mem::zeroed();
            ours.sa_sigaction = on_fault as *const () as usize;
            // Any other fault strikes again, and ends the process as it should.
            ours.sa_flags = libc::SA_SIGINFO | libc::SA_RESETHAND;
            if libc::sigaction(libc::SIGSEGV, &ours, &mut earlier) != 0 {
                return Err(io::Error::last_os_error());
            }
            let armed = mprotect(trap, PAGE, MprotectFlags::READ);
            self.repeat(&mut room[middle - half..][..src.len()], src, 1);
            libc::sigaction(libc::SIGSEGV, &earlier, ptr::null_mut());
            armed?;
        }
        let code = FAULTED_AT.load(SeqCst);
        if code.is_null() {
            return Err(io::Error::other("the copy did not fault where it had to"));
        }
        // SAFETY: code is readable on x86-64 Linux, and `decode` reads one instruction at most.
        Ok(decode((0..).map(|index| unsafe { *code.add(index) })))
    }
}

extern "C" fn on_fault(_: c_int, _: *mut libc::siginfo_t, context: *mut libc::ucontext_t) {
    // SAFETY: the kernel passes a valid context, and `TRAP` is the page protected above.
    unsafe {
        FAULTED_AT.store((*context).uc_mcontext.gregs[libc::REG_RIP as usize] as *mut u8, SeqCst);
        mprotect(TRAP.load(SeqCst), PAGE, MprotectFlags::READ | MprotectFlags::WRITE).ok();
    }
}

/// Reads a store instruction as far as its opcode.
fn decode(code: impl Iterator<Item = u8>) -> Instruction {
    const MOVSB: u8 = 0xa4;
    const MOVNTPS: u8 = 0x2b;
    const MOVNTDQ: u8 = 0xe7;
    let is_size_or_rex_prefix = |byte: &u8| matches!(byte, 0x66 | 0x40..=0x4f);
    let mut code = code.skip_while(is_size_or_rex_prefix);
    let opcode = match code.next() {
        Some(0xf3) if code.next() == Some(MOVSB) => return Instruction::RepMovsb,
        // SSE, then the two forms of VEX, then EVEX.
        Some(0x0f) => code.next(),
        Some(0xc5) => code.nth(1),
        Some(0xc4) => code.nth(2),
        Some(0x62) => code.nth(3),
        _ => None,
    };
    match opcode {
        Some(MOVNTPS | MOVNTDQ) => Instruction::NonTemporalStore,
        _ => Instruction::Other,
    }
}
