//! The waits whose timeout starts anew when they are made again. Linux keeps count for all others.

use std::net::TcpStream;
use std::time::{Duration, Instant};

use rustix::process::{Pid, PidfdFlags, PidfdGetfdFlags, pidfd_getfd, pidfd_open};

use super::rest::SYS_IO_PGETEVENTS;
use crate::activity::{Stopped, SystemCall};
use crate::procfs;

#[derive(Clone, Copy)]
pub(super) struct Deadline {
    pub(super) due: Instant,
    /// What the call returns then, if it has done nothing.
    pub(super) result: i64,
    /// A socket's timeout is for each piece, not for the whole call.
    pub(super) ends_with_progress: bool,
}

impl Deadline {
    /// For a call that has been waiting `since` then.
    pub(super) fn of(call: &SystemCall, since: Instant, stopped: &Stopped<'_>) -> Option<Self> {
        let timespec = |address| match *stopped.memory.words(address, 2) {
            [seconds, nanoseconds] => {
                Duration::from_secs(seconds).checked_add(Duration::from_nanos(nanoseconds))
            }
            _ => None,
        };
        let [_, _, third, fourth, fifth, _] = call.arguments;
        let (timeout, error) = match call.number {
            libc::SYS_epoll_wait | libc::SYS_epoll_pwait => {
                (Duration::from_millis((fourth as i32).try_into().ok()?), 0)
            }
            libc::SYS_epoll_pwait2 => (timespec(fourth)?, 0),
            libc::SYS_rt_sigtimedwait => (timespec(third)?, libc::EAGAIN),
            libc::SYS_semtimedop => (timespec(fourth)?, libc::EAGAIN),
            libc::SYS_io_getevents | SYS_IO_PGETEVENTS => (timespec(fifth)?, 0),
            libc::SYS_io_uring_enter if has_relative_timeout(fourth) => {
                (timespec(*stopped.memory.words(fifth, 3).get(2)?)?, libc::ETIME)
            }
            _ => return Self::of_socket(call, since, stopped),
        };
        let result = -i64::from(error);
        Some(Self { due: since.checked_add(timeout)?, result, ends_with_progress: false })
    }

    fn of_socket(call: &SystemCall, since: Instant, stopped: &Stopped<'_>) -> Option<Self> {
        // Without a timeout, Linux would have asked for a restart.
        if call.result != -i64::from(libc::EINTR) {
            return None;
        }
        let socket = || {
            let process = Pid::from_raw(procfs::status(stopped.tid).ok()?.tgid)?;
            let process = pidfd_open(process, PidfdFlags::empty()).ok()?;
            let socket = pidfd_getfd(process, call.arguments[0] as i32, PidfdGetfdFlags::empty());
            socket.ok().map(TcpStream::from)
        };
        let (timeout, error) = match call.number {
            libc::SYS_read
            | libc::SYS_readv
            | libc::SYS_recvfrom
            | libc::SYS_recvmsg
            | libc::SYS_recvmmsg
            | libc::SYS_accept
            | libc::SYS_accept4 => (socket()?.read_timeout(), libc::EAGAIN),
            libc::SYS_write
            | libc::SYS_writev
            | libc::SYS_sendto
            | libc::SYS_sendmsg
            | libc::SYS_sendmmsg
            | libc::SYS_sendfile => (socket()?.write_timeout(), libc::EAGAIN),
            libc::SYS_connect => {
                let socket = socket()?;
                let is_internet = socket.local_addr().is_ok();
                (socket.write_timeout(), if is_internet { libc::EINPROGRESS } else { libc::EAGAIN })
            }
            _ => return None,
        };
        let due = since.checked_add(timeout.ok()??)?;
        Some(Self { due, result: -i64::from(error), ends_with_progress: true })
    }

    pub(super) fn has_passed(&self) -> bool {
        Instant::now() >= self.due
    }
}

fn has_relative_timeout(io_uring_flags: u64) -> bool {
    const EXTENDED: u64 = 1 << 3;
    const ABSOLUTE: u64 = 1 << 5;
    const IN_REGISTERED_MEMORY: u64 = 1 << 6;
    io_uring_flags & (EXTENDED | ABSOLUTE | IN_REGISTERED_MEMORY) == EXTENDED
}
