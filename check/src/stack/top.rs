//! The top of a thread's stack, as a sample copied it.

pub(crate) struct StackTop {
    /// The innermost frame's instruction.
    pub(crate) address: u64,
    pub(crate) rsp: u64,
    pub(crate) rbp: u64,
    /// From `rsp` up.
    pub(crate) bytes: Vec<u8>,
}

impl StackTop {
    pub(super) fn word(&self, address: u64) -> Option<u64> {
        let from_there = self.bytes.get(address.checked_sub(self.rsp)? as usize..)?;
        from_there.first_chunk().copied().map(u64::from_ne_bytes)
    }
}
