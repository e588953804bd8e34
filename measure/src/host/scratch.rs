//! Files to read from. None ever has a name, so a killed run leaves nothing behind.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use rustix::fs::{MemfdFlags, fstatfs, memfd_create};
use rustix::process::{Resource, getrlimit};

/// In a temporary folder, as a real program's file would be; in memory when none has room.
pub(crate) fn scratch_file(len: usize) -> io::Result<File> {
    on_disk(len).or_else(|_| in_memory(len))
}

/// In memory, where no filesystem's bookkeeping dilutes the copy; on disk when that is forbidden.
pub(crate) fn memory_file(len: usize) -> io::Result<File> {
    in_memory(len).or_else(|error| on_disk(len).map_err(|_| error))
}

fn in_memory(len: usize) -> io::Result<File> {
    fill(memfd_create("offsetbench", MemfdFlags::CLOEXEC)?.into(), len)
}

fn on_disk(len: usize) -> io::Result<File> {
    let create = |folder: PathBuf| fill(tempfile::tempfile_in(folder)?, len);
    create(std::env::temp_dir()).or_else(|_| create("/var/tmp".into()))
}

fn fill(mut file: File, len: usize) -> io::Result<File> {
    // Writing past this limit would end the process with a signal.
    if getrlimit(Resource::Fsize).current.is_some_and(|limit| limit < len as u64) {
        return Err(io::Error::other("the file size limit is too low"));
    }
    let chunk = vec![1; len.min(256 << 10)];
    (0..len)
        .step_by(chunk.len())
        .try_for_each(|at| file.write_all(&chunk[..chunk.len().min(len - at)]))?;
    Ok(file)
}

/// By magic number: the names in the mount table can be the user's own.
pub(crate) fn filesystem_type(file: &File) -> Option<&'static str> {
    Some(match fstatfs(file).ok()?.f_type as u32 {
        0xef53 => "ext4",
        0x0102_1994 => "tmpfs",
        0x5846_5342 => "xfs",
        0x9123_683e => "btrfs",
        0x2fc1_2fc1 => "zfs",
        0xf2f5_2010 => "f2fs",
        0xca45_1a4e => "bcachefs",
        0x794c_7630 => "overlayfs",
        0x6573_5546 => "fuse",
        0x6969 => "nfs",
        0x0102_1997 => "9p",
        0x8584_58f6 => "ramfs",
        _ => "other",
    })
}
