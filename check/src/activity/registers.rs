//! The registers that tell of a copy and its callers.

use libc::user_regs_struct;

#[derive(Clone, Copy, Default)]
pub(crate) struct SampledRegisters {
    pub(crate) rip: u64,
    pub(crate) rsp: u64,
    pub(crate) rbp: u64,
    pub(crate) rsi: u64,
    pub(crate) rdi: u64,
    pub(crate) rcx: u64,
    pub(crate) rdx: u64,
    pub(crate) r10: u64,
    pub(crate) eflags: u64,
}

impl From<&user_regs_struct> for SampledRegisters {
    fn from(all: &user_regs_struct) -> Self {
        let user_regs_struct { rip, rsp, rbp, rsi, rdi, rcx, rdx, r10, eflags, .. } = *all;
        Self { rip, rsp, rbp, rsi, rdi, rcx, rdx, r10, eflags }
    }
}
