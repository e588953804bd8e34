//! The registers that tell of a copy and its callers.

use libc::user_regs_struct;

#[derive(Clone, Copy, Default)]
pub(in crate::check) struct SampledRegisters {
    pub(in crate::check) rip: u64,
    pub(in crate::check) rsp: u64,
    pub(in crate::check) rbp: u64,
    pub(in crate::check) rsi: u64,
    pub(in crate::check) rdi: u64,
    pub(in crate::check) rcx: u64,
    pub(in crate::check) rdx: u64,
    pub(in crate::check) r10: u64,
    pub(in crate::check) eflags: u64,
}

impl From<&user_regs_struct> for SampledRegisters {
    fn from(all: &user_regs_struct) -> Self {
        let user_regs_struct { rip, rsp, rbp, rsi, rdi, rcx, rdx, r10, eflags, .. } = *all;
        Self { rip, rsp, rbp, rsi, rdi, rcx, rdx, r10, eflags }
    }
}
