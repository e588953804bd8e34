//! glibc reads its tunables once, at start-up, so each setting needs a process. A worker answers
//! one line of JSON with another, and ends when its parent does, because its input closes.

#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::{AsRawFd, BorrowedFd, RawFd};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use anyhow::Result;
use offsetbench_report::Size;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::arena::Arena;
use super::case::{Copier, TimedCase};
use crate::json_lines::{receive, send};
use crate::memory::Pages;
use crate::timer::Timer;
use crate::{host, sampling};

#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    /// Answered with a rate.
    Sample { case: TimedCase, round: usize },
    /// Answered with the rates of each copier.
    Sweep { copiers: Vec<Copier>, size: Size },
    /// Answered with the instruction that libc copies this size with.
    Trace { size: Size },
    /// Answered with the version, if the library is glibc.
    LibcVersion,
}

pub(super) struct Worker {
    process: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl Worker {
    pub(super) fn start(arena: &File, largest: Size, tunables: Option<&str>) -> io::Result<Self> {
        // Unlike the original, a duplicate stays open across `exec`.
        let inherited = rustix::io::dup(arena)?;
        let mut command = host::this_program()?;
        command.arg("internal-worker").arg(inherited.as_raw_fd().to_string());
        command.arg(largest.0.to_string());
        command.envs(tunables.map(host::tunables_with));
        let mut process =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (requests, answers) =
            process.stdin.take().zip(process.stdout.take()).expect("both are piped");
        let mut worker = Self { process, requests, answers: BufReader::new(answers) };
        if worker.ask::<Option<String>>(&Request::LibcVersion)? != host::libc_version() {
            return Err(io::Error::other("a child process loaded another libc"));
        }
        Ok(worker)
    }

    pub(super) fn ask<T: DeserializeOwned>(&mut self, request: &Request) -> io::Result<T> {
        let ended = || io::Error::other("a child process ended early");
        send(&mut self.requests, request).map_err(|_| ended())?;
        receive(&mut self.answers)?.ok_or_else(ended)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}

pub fn serve_parent(
    arena: RawFd,
    largest: Size,
    mut requests: impl BufRead,
    mut answers: impl Write,
) -> Result<()> {
    // SAFETY: the parent keeps the file open at this size or more, and lets one worker run at a time.
    let pages = unsafe { Pages::shared(BorrowedFd::borrow_raw(arena), Arena::bytes_for(largest)) }?;
    let mut arena = Arena::new(pages, Timer::calibrate());
    while let Some(request) = receive(&mut requests)? {
        match request {
            Request::Sample { case, round } => send(&mut answers, &arena.sample(&case, round)?),
            Request::Sweep { copiers, size } => {
                let sweeps = sampling::sweep(&copiers, |&copier, distance, round| {
                    // The control's source is warm from libc's turn, and its destination never is.
                    let warm_up = copier != Copier::NonTemporal;
                    arena.sample(
                        &TimedCase { warm_up, ..TimedCase::new(copier, size, distance) },
                        round,
                    )
                });
                send(&mut answers, &sweeps?)
            }
            Request::Trace { size } => send(&mut answers, &arena.libc_instruction(size)?),
            Request::LibcVersion => send(&mut answers, &host::libc_version()),
        }?;
    }
    Ok(())
}
