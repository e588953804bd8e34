//! Page-aligned buffers, straight from the kernel.

#![allow(unsafe_code)]

use std::ops::{Deref, DerefMut};
use std::os::fd::BorrowedFd;
use std::{io, ptr, slice};

use rustix::mm::{self, Advice, MapFlags, ProtFlags};

pub(super) const PAGE: usize = 4096;
const READ_WRITE: ProtFlags = ProtFlags::READ.union(ProtFlags::WRITE);

pub(super) struct Pages {
    start: *mut u8,
    len: usize,
}

impl Pages {
    /// Each page faults on first use, like a new allocation's.
    pub(super) fn fresh(len: usize) -> io::Result<Self> {
        Self::private(len, MapFlags::PRIVATE)
    }

    /// Backed by memory, and not zero: some CPUs drop a store of zeros over zeros.
    pub(super) fn touched(len: usize) -> io::Result<Self> {
        let mut pages = Self::private(len, MapFlags::PRIVATE | MapFlags::POPULATE)?;
        pages.fill(1);
        Ok(pages)
    }

    fn private(len: usize, flags: MapFlags) -> io::Result<Self> {
        // SAFETY: the kernel chooses the address, so nothing is mapped over.
        let start = unsafe { mm::mmap_anonymous(ptr::null_mut(), len, READ_WRITE, flags)? };
        Ok(Self { start: start.cast(), len })
    }

    /// # Safety
    /// The file must stay `len` bytes long, and others may write to it only while no borrow of
    /// these pages is alive.
    pub(super) unsafe fn shared(file: BorrowedFd<'_>, len: usize) -> io::Result<Self> {
        let flags = MapFlags::SHARED | MapFlags::POPULATE;
        // SAFETY: the kernel chooses the address, so nothing is mapped over.
        let start = unsafe { mm::mmap(ptr::null_mut(), len, READ_WRITE, flags, file, 0)? };
        Ok(Self { start: start.cast(), len })
    }

    /// Asks for transparent huge pages, which the kernel may withhold.
    pub(super) fn ask_for_huge_pages(&self) -> io::Result<()> {
        // SAFETY: the range is this mapping, and the advice leaves its contents alone.
        Ok(unsafe { mm::madvise(self.start.cast(), self.len, Advice::LinuxHugepage) }?)
    }
}

// SAFETY: the mapping is owned like a `Box<[u8]>`; `&Pages` gives only read access.
unsafe impl Sync for Pages {}

impl Deref for Pages {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: `len` bytes from `start` are mapped and initialised until `drop`.
        unsafe { slice::from_raw_parts(self.start, self.len) }
    }
}

impl DerefMut for Pages {
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: as in `deref`, and `&mut self` makes this the only borrow.
        unsafe { slice::from_raw_parts_mut(self.start, self.len) }
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: the range is this mapping, and no borrow of it is left.
        unsafe { mm::munmap(self.start.cast(), self.len) }.ok();
    }
}
