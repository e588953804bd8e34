//! The top of a thread's stack, copied so that the thread need not wait while it is walked.

use crate::check::activity::SampledRegisters;
use crate::check::procfs::Memory;

pub(in crate::check) struct StackTop {
    /// The innermost frame's instruction.
    pub(in crate::check) address: u64,
    pub(in crate::check) rsp: u64,
    pub(in crate::check) rbp: u64,
    /// From `rsp` up.
    pub(in crate::check) bytes: Vec<u8>,
}

impl StackTop {
    /// Java and others read into a buffer of 8 KiB on the stack, and their callers lie past it.
    pub(in crate::check) const BYTES: usize = 16 << 10;

    pub(in crate::check) fn read(
        address: u64,
        registers: &SampledRegisters,
        memory: &Memory,
    ) -> Self {
        let bytes = memory.read(registers.rsp, &mut [0; Self::BYTES]).to_vec();
        Self { address, rsp: registers.rsp, rbp: registers.rbp, bytes }
    }

    pub(super) fn word(&self, address: u64) -> Option<u64> {
        let from_there = self.bytes.get(address.checked_sub(self.rsp)? as usize..)?;
        from_there.first_chunk().copied().map(u64::from_ne_bytes)
    }
}
