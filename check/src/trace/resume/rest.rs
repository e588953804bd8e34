//! The call that does what another left undone. It never writes to the program's memory.

use libc::{
    MSG_DONTWAIT, MSG_FASTOPEN, MSG_PEEK, MSG_WAITALL, MSG_WAITFORONE, MSG_ZEROCOPY, O_NONBLOCK,
};

use crate::activity::{Buffer, FileKind, OpenFile, Stopped, SystemCall, buffers_at};
use crate::procfs;

/// Linux moves no more than this in one call.
const MOST_BYTES: u64 = 0x7fff_f000;
const IO_EVENT_BYTES: u64 = 32;
pub(super) const SYS_IO_PGETEVENTS: i64 = 333;

pub(super) enum Rest {
    /// The call has done all that it would have done alone.
    Nothing,
    NextCall(NextCall),
    /// The call may have been cut, but no other would do just what is left.
    OutOfReach,
}

#[derive(Clone, Copy)]
pub(super) struct NextCall {
    pub(super) number: i64,
    pub(super) arguments: [u64; 6],
}

/// What is left of `call` once it has done so many bytes, messages or events.
///
/// A call can also be short for a reason of its own, such as the end of a file. Its rest then
/// returns at once, with nothing done.
pub(super) fn after(call: &SystemCall, done: u64, stopped: &Stopped<'_>) -> Rest {
    let cut = CutCall { call, done, stopped };
    let rest = match call.number {
        libc::SYS_io_uring_enter => cut.of_io_uring(),
        _ if done == 0 => None,
        libc::SYS_read | libc::SYS_readv | libc::SYS_write | libc::SYS_writev => cut.of_transfer(),
        libc::SYS_pread64 | libc::SYS_preadv | libc::SYS_preadv2 => cut.of_transfer(),
        libc::SYS_pwritev2 => cut.of_transfer(),
        libc::SYS_sendto | libc::SYS_recvfrom | libc::SYS_sendmsg | libc::SYS_recvmsg => {
            cut.of_message()
        }
        libc::SYS_sendmmsg | libc::SYS_recvmmsg => cut.of_messages(),
        libc::SYS_sendfile | libc::SYS_copy_file_range | libc::SYS_splice => cut.of_splice(),
        libc::SYS_getrandom => cut.of_getrandom(),
        libc::SYS_io_getevents | SYS_IO_PGETEVENTS => cut.of_events(),
        _ => None,
    };
    rest.unwrap_or(Rest::Nothing)
}

struct CutCall<'a> {
    call: &'a SystemCall,
    done: u64,
    stopped: &'a Stopped<'a>,
}

impl CutCall<'_> {
    /// No signal cuts a regular file's transfers, and other reads return what is there.
    fn of_transfer(&self) -> Option<Rest> {
        let [fd, address, len, _, _, flags] = self.call.arguments;
        let buffer = match self.call.number {
            libc::SYS_read | libc::SYS_pread64 | libc::SYS_write => {
                self.unfinished(&[Buffer { address, len }])?
            }
            libc::SYS_pwritev2 if flags as i32 & libc::RWF_NOWAIT != 0 => return None,
            _ => self.unfinished(&buffers_at(address, len, self.stopped.memory))?,
        };
        let writes =
            matches!(self.call.number, libc::SYS_write | libc::SYS_writev | libc::SYS_pwritev2);
        let number = match self.kind(fd)? {
            FileKind::EndlessDevice if writes => libc::SYS_write,
            FileKind::EndlessDevice => libc::SYS_read,
            FileKind::Pipe | FileKind::Socket | FileKind::Device if writes && self.blocks(fd) => {
                libc::SYS_write
            }
            _ => return None,
        };
        step(number, [fd, buffer.address, buffer.len, 0, 0, 0])
    }

    fn of_message(&self) -> Option<Rest> {
        let [fd, second, third, fourth, ..] = self.call.arguments;
        let (buffers, flags, has_control) = match self.call.number {
            libc::SYS_sendto | libc::SYS_recvfrom => {
                (vec![Buffer { address: second, len: third }], fourth as i32, false)
            }
            _ => {
                let header = self.stopped.memory.words(second, 5);
                let &[_, _, list, count, control] = header.as_slice() else { return None };
                (buffers_at(list, count, self.stopped.memory), third as i32, control != 0)
            }
        };
        let buffer = self.unfinished(&buffers)?;
        if flags & MSG_DONTWAIT != 0 || !self.blocks(fd) {
            return None;
        }
        let arguments = |flags: i32| [fd, buffer.address, buffer.len, flags as u64, 0, 0];
        match self.call.number {
            // Each such call is numbered, and the program counts on those numbers.
            libc::SYS_sendto | libc::SYS_sendmsg if flags & MSG_ZEROCOPY != 0 => {
                Some(Rest::OutOfReach)
            }
            libc::SYS_sendto | libc::SYS_sendmsg => {
                step(libc::SYS_sendto, arguments(flags & !MSG_FASTOPEN))
            }
            _ if flags & MSG_WAITALL == 0 || !self.is_stream(fd) => None,
            // The rest would drop any descriptors that came with it, or peek at the start again.
            _ if has_control || flags & MSG_PEEK != 0 => Some(Rest::OutOfReach),
            _ => step(libc::SYS_recvfrom, arguments(flags)),
        }
    }

    fn of_messages(&self) -> Option<Rest> {
        let [fd, list, count, flags, timeout, _] = self.call.arguments;
        let left = u64::from(count as u32).min(libc::UIO_MAXIOV as u64).checked_sub(self.done)?;
        if left == 0 || flags as i32 & (MSG_DONTWAIT | MSG_WAITFORONE) != 0 || !self.blocks(fd) {
            return None;
        }
        let next = list + self.done * size_of::<libc::mmsghdr>() as u64;
        let is_over = match self.call.number {
            // Linux has written back what is left of the timeout.
            libc::SYS_recvmmsg => timeout != 0 && self.stopped.memory.words(timeout, 2) == [0, 0],
            // On a stream the last message may be partly sent, and the next must not overtake it.
            _ if self.is_stream(fd) => return Some(Rest::OutOfReach),
            _ => false,
        };
        step(self.call.number, [fd, next, left, flags, timeout, 0]).filter(|_| !is_over)
    }

    /// Linux has advanced the offsets, whether they are the files' or the program's.
    fn of_splice(&self) -> Option<Rest> {
        let mut arguments = self.call.arguments;
        let (output, len) = match self.call.number {
            libc::SYS_sendfile => (arguments[0], 3),
            _ => (arguments[2], 4),
        };
        arguments[len] = self.left_of(arguments[len])?;
        // Into a pipe, one call moves only what fits.
        if self.kind(output)? == FileKind::Pipe {
            return None;
        }
        // Out of a pipe, it does not wait for more once it has moved some.
        if self.call.number == libc::SYS_splice {
            arguments[5] |= u64::from(libc::SPLICE_F_NONBLOCK);
        }
        step(self.call.number, arguments)
    }

    fn of_getrandom(&self) -> Option<Rest> {
        let [address, len, flags, ..] = self.call.arguments;
        step(self.call.number, [address + self.done, self.left_of(len)?, flags, 0, 0, 0])
    }

    fn of_events(&self) -> Option<Rest> {
        let [context, fewest, most, list, timeout, mask] = self.call.arguments;
        let next = list + self.done * IO_EVENT_BYTES;
        let (fewest, most) = (self.left_of(fewest)?, self.left_of(most)?);
        step(self.call.number, [context, fewest, most, next, timeout, mask])
    }

    /// The result counts what was submitted, and hides that the wait after it was broken.
    fn of_io_uring(&self) -> Option<Rest> {
        const WAITS: u64 = 1;
        const RING_IS_REGISTERED: u64 = 1 << 4;
        let [ring, submissions, completions, flags, extra, extra_len] = self.call.arguments;
        let wanted = completions as u32;
        if flags & WAITS == 0 || wanted == 0 || self.done != u64::from(submissions as u32) {
            return None;
        }
        let wait = step(self.call.number, [ring, 0, completions, flags, extra, extra_len]);
        if wanted == 1 {
            return wait;
        }
        // A timeout among the operations ends a wait for more. To wait on could be for ever.
        let queues = procfs::read(self.stopped.tid, &format!("fdinfo/{}", ring as u32));
        let queues = queues.ok().filter(|_| flags & RING_IS_REGISTERED == 0)?;
        let index = |name| procfs::field(&queues, name)?.parse::<u32>().ok();
        let ready = index("CqTail")?.wrapping_sub(index("CqHead")?);
        if ready >= wanted || queues.contains(&format!("res:-{},", libc::ETIME)) {
            return None;
        }
        // A timeout that counts other operations ends with this result, but so does much else.
        if queues.contains("res:0,") { Some(Rest::OutOfReach) } else { wait }
    }

    fn left_of(&self, wanted: u64) -> Option<u64> {
        wanted.min(MOST_BYTES).checked_sub(self.done).filter(|&left| left > 0)
    }

    /// What is left of the first buffer that is not done.
    fn unfinished(&self, buffers: &[Buffer]) -> Option<Buffer> {
        let mut skip = self.done;
        for &Buffer { address, len } in buffers {
            if skip < len {
                let len = (len - skip).min(self.left_of(MOST_BYTES)?);
                return Some(Buffer { address: address + skip, len });
            }
            skip -= len;
        }
        None
    }

    fn kind(&self, fd: u64) -> Option<FileKind> {
        FileKind::of(self.stopped.tid, fd as u32)
    }

    fn blocks(&self, fd: u64) -> bool {
        OpenFile::of(self.stopped.tid, fd as u32).is_some_and(|file| !file.has(O_NONBLOCK))
    }

    fn is_stream(&self, fd: u64) -> bool {
        let path = procfs::path(self.stopped.tid, &format!("fd/{}", fd as u32));
        let mut name = [0; 32];
        let len = rustix::fs::getxattr(&path, "system.sockprotoname", &mut name).unwrap_or(0);
        match String::from_utf8_lossy(&name[..len]).trim_end_matches('\0') {
            "TCP" | "TCPv6" | "MPTCP" | "MPTCPv6" | "UNIX-STREAM" => true,
            // Before Linux 5.15, streams go by this name too.
            "UNIX" => rustix::fs::stat(&path).is_ok_and(|file| self.is_unix_stream(file.st_ino)),
            _ => false,
        }
    }

    fn is_unix_stream(&self, inode: u64) -> bool {
        let sockets = procfs::read(self.stopped.tid, "net/unix").unwrap_or_default();
        sockets.lines().any(|line| {
            let mut fields = line.split_whitespace();
            fields.nth(4) == Some("0001") && fields.nth(1) == Some(&inode.to_string())
        })
    }
}

fn step(number: i64, arguments: [u64; 6]) -> Option<Rest> {
    Some(Rest::NextCall(NextCall { number, arguments }))
}
