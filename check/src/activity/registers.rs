//! The registers that tell of a copy and its callers.

#[derive(Clone, Copy, Default)]
pub(crate) struct SampledRegisters {
    pub(crate) rip: u64,
    pub(crate) rsp: u64,
    pub(crate) rbp: u64,
    pub(crate) rsi: u64,
    pub(crate) rdi: u64,
    pub(crate) rax: u64,
    pub(crate) rcx: u64,
    pub(crate) rdx: u64,
    pub(crate) r10: u64,
    pub(crate) eflags: u64,
}
