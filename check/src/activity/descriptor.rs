//! What a traced thread's file descriptor refers to.

use libc::pid_t;
use rustix::fs::{AtFlags, CWD, FileType, StatxFlags, statx};

use crate::procfs;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FileKind {
    File {
        bytes: u64,
    },
    Pipe,
    Socket,
    /// `/dev/zero`, `/dev/full`, `/dev/random` or `/dev/urandom`: a read uses nothing up.
    EndlessDevice,
    /// Another character device, such as a terminal.
    Device,
    Other,
}

impl FileKind {
    pub(crate) fn of(tid: pid_t, fd: u32) -> Option<Self> {
        // Without this flag a network filesystem would ask its server, which may be traced too.
        let flags = AtFlags::STATX_DONT_SYNC;
        let path = procfs::path(tid, &format!("fd/{fd}"));
        let file = statx(CWD, path, flags, StatxFlags::TYPE | StatxFlags::SIZE).ok()?;
        let is_endless = file.stx_rdev_major == 1 && matches!(file.stx_rdev_minor, 5 | 7 | 8 | 9);
        Some(match FileType::from_raw_mode(file.stx_mode.into()) {
            FileType::RegularFile => Self::File { bytes: file.stx_size },
            FileType::Fifo => Self::Pipe,
            FileType::Socket => Self::Socket,
            FileType::CharacterDevice if is_endless => Self::EndlessDevice,
            FileType::CharacterDevice => Self::Device,
            _ => Self::Other,
        })
    }
}

pub(crate) struct OpenFile {
    pub(crate) position: u64,
    flags: i32,
}

impl OpenFile {
    pub(crate) fn of(tid: pid_t, fd: u32) -> Option<Self> {
        let text = procfs::read(tid, &format!("fdinfo/{fd}")).ok()?;
        Some(Self {
            position: procfs::field(&text, "pos")?.parse().ok()?,
            flags: i32::from_str_radix(procfs::field(&text, "flags")?, 8).ok()?,
        })
    }

    pub(crate) fn has(&self, flag: i32) -> bool {
        self.flags & flag != 0
    }
}
