//! The process that the shell started. It tells the worker of each signal, and ends as that says.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use rustix::process::{Pid, WaitOptions, waitpid};

use super::signals::HeldSignals;

pub(super) fn stand_for(
    worker: Pid,
    mut line: &UnixStream,
    signals: &HeldSignals,
) -> io::Result<ExitStatus> {
    loop {
        match signals.receive(Duration::from_secs(1)) {
            Some(received) if received.signal == libc::SIGCHLD => {}
            Some(received) if received.sender != worker.as_raw_pid() => {
                line.write_all(&[received.signal as u8]).ok();
            }
            _ => {}
        }
        // A worker that has to stay on says how the job ended. Any other ends that way itself.
        let mut status = [0; size_of::<i32>()];
        if line.read_exact(&mut status).is_ok() {
            return Ok(ExitStatus::from_raw(i32::from_ne_bytes(status)));
        }
        if let Some((_, status)) = waitpid(Some(worker), WaitOptions::NOHANG)? {
            return Ok(ExitStatus::from_raw(status.as_raw()));
        }
    }
}
