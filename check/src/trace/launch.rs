//! Starts a command, traced from its first instruction.

#![allow(unsafe_code)]

use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus};
use std::sync::Arc;

use libc::pid_t;

use super::ptrace;
use super::tracer::{self, Tracer};
use crate::checker::Recording;
use crate::job::{Relay, ShellJob};
use crate::refusal::Refusal;

/// Runs a command to its end. Its status is absent only if `check` itself was killed.
pub(crate) fn launch(
    job: &Arc<ShellJob>,
    mut command: Command,
    recording: Recording,
) -> Result<(Recording, Option<ExitStatus>), Refusal> {
    tracer::ensure_thread_clocks()?;
    let (gate, childs_gate) = UnixStream::pair()?;
    // SAFETY: the closure only reads and writes a socket.
    unsafe { command.pre_exec(move || wait_to_be_traced(&childs_gate)) };

    // `spawn` returns only after the `execve`, so the tracer's thread has to open the gate.
    let tracers_job = Arc::clone(job);
    let tracing = tracer::start(move || {
        let pid = seize_at(&gate).inspect_err(|_| drop(gate.shutdown(Shutdown::Both)))?;
        let tracer = Tracer::of_command(pid, Relay::to_command(&tracers_job, pid), recording);
        (&gate).write_all(&[1])?;
        Ok(tracer)
    })?;
    let spawned = command.spawn();
    // If there never was a child, closing its end is what lets the other thread go on.
    drop(command);
    match (spawned, tracing.wait(job)) {
        // The command has become a program that is not traced.
        (Ok(child), Ok((recording, None))) => {
            Ok((recording, Relay::to_command(job, child.id() as pid_t).wait_for_command()?))
        }
        (Ok(_), Ok(traced)) => Ok(traced),
        (Err(error), Ok(_) | Err(Refusal::Failed(_))) => Err(Refusal::NotStarted(error)),
        (_, Err(refusal)) => Err(refusal),
    }
}

/// Runs in the child, between `fork` and `execve`.
fn wait_to_be_traced(mut gate: &UnixStream) -> io::Result<()> {
    gate.write_all(&std::process::id().to_ne_bytes())?;
    gate.read_exact(&mut [0])
}

fn seize_at(mut gate: &UnixStream) -> Result<pid_t, Refusal> {
    let mut pid = [0; size_of::<pid_t>()];
    gate.read_exact(&mut pid)?;
    let pid = pid_t::from_ne_bytes(pid);
    ptrace::seize(pid).map_err(|error| Refusal::explain(pid, error, true))?;
    Ok(pid)
}
