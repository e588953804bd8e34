//! The kernel's copies: `read`, `write` and their kin, seen as they return.

use super::call::SystemCall;
use super::descriptor::{FileKind, OpenFile};
use super::stopped::Stopped;
use crate::procfs::{Memory, PAGE};
use crate::sample::{Activity, Copying, Unjudged};
use offsetbench_measure::calibration::CopyMethod;

/// Under this, the time is the call's own and not the copy's, whatever the distance.
const SMALLEST_COPY: u64 = 256;
/// Linux refuses a longer list of buffers.
const MOST_BUFFERS: u64 = 1024;

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Read,
    Write,
}

struct ReadOrWrite {
    direction: Direction,
    fd: u32,
    buffers: Vec<Buffer>,
    /// Absent when the call uses the file's position.
    offset: Option<u64>,
    /// How many bytes were moved.
    bytes: u64,
}

#[derive(Clone, Copy)]
pub(crate) struct Buffer {
    pub(crate) address: u64,
    pub(crate) len: u64,
}

pub(super) fn activity(
    call: &SystemCall,
    stopped: &Stopped<'_>,
    faults_in_call: impl FnOnce() -> u64,
) -> Activity {
    let unjudged = match call.number {
        libc::SYS_io_uring_enter => Unjudged::IoUring,
        libc::SYS_io_submit => Unjudged::OtherCalls,
        _ if call.result <= 0 => return Activity::Other,
        libc::SYS_sendto | libc::SYS_sendmsg | libc::SYS_sendmmsg => Unjudged::Sockets,
        libc::SYS_recvfrom | libc::SYS_recvmsg | libc::SYS_recvmmsg => Unjudged::Sockets,
        libc::SYS_sendfile | libc::SYS_splice | libc::SYS_vmsplice | libc::SYS_copy_file_range => {
            Unjudged::OtherCalls
        }
        libc::SYS_process_vm_readv | libc::SYS_process_vm_writev => Unjudged::OtherCalls,
        _ => {
            let transfer = ReadOrWrite::of(call, stopped);
            let activity = transfer.map(|transfer| transfer.activity(stopped, faults_in_call));
            return activity.unwrap_or(Activity::Other);
        }
    };
    Activity::Unjudged(unjudged)
}

impl ReadOrWrite {
    fn of(call: &SystemCall, stopped: &Stopped<'_>) -> Option<Self> {
        let [fd, address, len, offset, ..] = call.arguments;
        let direction = match call.number {
            libc::SYS_read
            | libc::SYS_pread64
            | libc::SYS_readv
            | libc::SYS_preadv
            | libc::SYS_preadv2 => Direction::Read,
            libc::SYS_write
            | libc::SYS_pwrite64
            | libc::SYS_writev
            | libc::SYS_pwritev
            | libc::SYS_pwritev2 => Direction::Write,
            _ => return None,
        };
        let bytes = u64::try_from(call.result).ok().filter(|&bytes| bytes > 0)?;
        let buffers = match call.number {
            libc::SYS_read | libc::SYS_pread64 | libc::SYS_write | libc::SYS_pwrite64 => {
                vec![Buffer { address, len }]
            }
            _ => buffers_at(address, len, stopped.memory),
        };
        let offset = match call.number {
            libc::SYS_read | libc::SYS_readv | libc::SYS_write | libc::SYS_writev => None,
            // To `preadv2` and `pwritev2`, -1 means the file's position.
            _ => Some(offset).filter(|&offset| offset != u64::MAX),
        };
        Some(Self { direction, fd: fd as u32, buffers, offset, bytes })
    }

    fn activity(&self, stopped: &Stopped<'_>, faults_in_call: impl FnOnce() -> u64) -> Activity {
        let judged = match FileKind::of(stopped.tid, self.fd) {
            Some(FileKind::Socket) => return Activity::Unjudged(Unjudged::Sockets),
            _ if self.bytes < SMALLEST_COPY => None,
            // A pipe keeps its data in pages. Only whole pages are known to start at offset 0.
            Some(FileKind::Pipe) if !self.bytes.is_multiple_of(PAGE) => {
                return Activity::Unjudged(Unjudged::Pipes);
            }
            Some(FileKind::Pipe) => match self.direction {
                Direction::Read => self.copying(CopyMethod::PipeRead, 0),
                Direction::Write => self.copying(CopyMethod::PipeWrite, 0),
            },
            Some(FileKind::File { bytes }) => self.with_file(bytes, stopped),
            Some(FileKind::EndlessDevice | FileKind::Device | FileKind::Other) => None,
            None => return Activity::Unjudged(Unjudged::Unreadable),
        };
        let Some(mut copying) = judged else { return Activity::Other };
        if self.direction == Direction::Read {
            // Only the faults after the interrupt are counted. Huge pages take far fewer still.
            copying.fresh = faults_in_call() > self.bytes / PAGE / 8;
        }
        Activity::Copying(copying)
    }

    fn with_file(&self, file_bytes: u64, stopped: &Stopped<'_>) -> Option<Copying> {
        // Direct I/O copies nothing.
        let file = OpenFile::of(stopped.tid, self.fd).filter(|file| !file.has(libc::O_DIRECT))?;
        let end = match self.offset {
            Some(_) if self.direction == Direction::Write && file.has(libc::O_APPEND) => file_bytes,
            Some(offset) => offset.saturating_add(self.bytes),
            None => file.position,
        };
        // The files in /proc claim to be empty, and have no pages to copy from.
        if file_bytes == 0 {
            return None;
        }
        let (method, fresh) = match self.direction {
            Direction::Read => (CopyMethod::FileRead, false),
            Direction::Write => (CopyMethod::FileWrite, end >= file_bytes),
        };
        let copying = self.copying(method, end.checked_sub(self.bytes)?)?;
        Some(Copying { file_bytes, fresh, ..copying })
    }

    /// Each buffer has a distance of its own. A random byte chooses one, so that over many samples
    /// they count by their size.
    fn copying(&self, method: CopyMethod, mut offset: u64) -> Option<Copying> {
        let chosen = offset + fastrand::u64(..self.bytes);
        for buffer in &self.buffers {
            let end = offset.saturating_add(buffer.len);
            if chosen < end {
                return Some(match self.direction {
                    Direction::Read => Copying::new(method, buffer.address, offset, self.bytes),
                    Direction::Write => Copying::new(method, offset, buffer.address, self.bytes),
                });
            }
            offset = end;
        }
        None
    }
}

/// The program's array of `iovec`.
pub(crate) fn buffers_at(list: u64, count: u64, memory: &Memory) -> Vec<Buffer> {
    let words = memory.words(list, 2 * count.min(MOST_BUFFERS) as usize);
    let (pairs, _) = words.as_chunks();
    pairs.iter().map(|&[address, len]| Buffer { address, len }).collect()
}
