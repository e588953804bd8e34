//! The top of a thread's stack, copied so that the thread need not wait while it is walked.

use crate::activity::SampledRegisters;
use crate::procfs::Memory;

pub(crate) struct StackTop {
    /// The innermost frame's instruction.
    pub(crate) address: u64,
    pub(crate) rsp: u64,
    pub(crate) rbp: u64,
    /// From `rsp` up.
    pub(crate) bytes: Vec<u8>,
}

impl StackTop {
    /// Java and others read into a buffer of 8 KiB on the stack, and their callers lie past it.
    pub(crate) const BYTES: usize = 16 << 10;

    pub(crate) fn read(address: u64, registers: &SampledRegisters, memory: &Memory) -> Self {
        let bytes = memory.read(registers.rsp, &mut [0; Self::BYTES]).to_vec();
        Self { address, rsp: registers.rsp, rbp: registers.rbp, bytes }
    }

    pub(super) fn word(&self, address: u64) -> Option<u64> {
        let from_there = self.bytes.get(address.checked_sub(self.rsp)? as usize..)?;
        from_there.first_chunk().copied().map(u64::from_ne_bytes)
    }
}
