//! A thread that ptrace has stopped.

use libc::{pid_t, user_regs_struct};

use super::call::SystemCall;
use super::instruction::CodeAround;
use super::transfer;
use crate::procfs::Memory;
use crate::sample::{Activity, Copying};

#[derive(Clone, Copy)]
pub(crate) struct Stopped<'a> {
    pub(crate) tid: pid_t,
    pub(crate) registers: &'a user_regs_struct,
    pub(crate) memory: &'a Memory,
}

impl Stopped<'_> {
    /// What it was doing, and the address of the instruction that stands for that.
    pub(crate) fn activity(&self, faults_in_call: impl FnOnce() -> u64) -> (Activity, u64) {
        let rip = self.registers.rip;
        if let Some(call) = SystemCall::returning(self.registers) {
            return (transfer::activity(&call, self, faults_in_call), rip);
        }
        let code = CodeAround::read(rip, |address, bytes| self.memory.read(address, bytes).len());
        let Some(copy) = code.and_then(|code| code.copy(&self.registers.into())) else {
            return (Activity::Other, rip);
        };
        let fresh = self.memory.is_untouched(self.tid, copy.unwritten);
        (Activity::Copying(Copying { fresh, ..copy.copying }), copy.address)
    }
}
