//! The parent's half of a worker: how one is started and asked, and what is said when it fails.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufReader, ErrorKind};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::process::{Child, Command, Stdio};
use std::rc::Rc;
use std::time::Duration;

use offsetbench_report::Size;
use offsetbench_report::trial::Function;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::case::Copier;
use super::worker::{Greeting, Setup, StandIn};
use crate::glibc_folder::GlibcFolder;
use crate::host;
use crate::json_lines::{receive, send};
use crate::timer::Timer;

/// The exit code of a dynamic loader that cannot load a program.
const LOADER_FAILED: i32 = 127;

/// Whose `memcpy` or `memset` a worker calls.
#[derive(Clone)]
pub(crate) enum Code {
    /// The C library that this process has loaded.
    Libc,
    Build(GlibcFolder),
    Own(Copier),
    /// A shared object that defines `trial_memcpy` or `trial_memset`.
    Compiled(Rc<File>, Function),
}

/// How to start a worker.
#[derive(Clone)]
pub(crate) struct Launch {
    /// What errors call it.
    pub(crate) name: String,
    pub(crate) code: Code,
    /// Variables to set. The loader takes an empty one as absent.
    pub(crate) environment: Vec<(&'static str, OsString)>,
    /// How long one answer may take before the worker counts as hung.
    pub(crate) patience: Option<Duration>,
}

impl Launch {
    /// This process's libc, with `tunables` added to those that are in force.
    pub(super) fn libc(tunables: Option<&str>) -> Self {
        Self {
            name: "a child process".to_owned(),
            code: Code::Libc,
            environment: Vec::from_iter(tunables.map(host::tunables_with)),
            patience: None,
        }
    }

    pub(super) fn start(&self, arena: &File, largest: Size, timer: Timer) -> io::Result<Worker> {
        // Unlike the original, a duplicate stays open across `exec`.
        let mut inherited = vec![rustix::io::dup(arena)?];
        let stand_in = match &self.code {
            Code::Libc | Code::Build(_) => None,
            Code::Own(copier) => Some(StandIn::Own(*copier)),
            Code::Compiled(object, function) => {
                inherited.push(rustix::io::dup(object)?);
                Some(StandIn::Compiled(inherited[1].as_raw_fd(), *function))
            }
        };
        let (command, wanted_libc) = match &self.code {
            Code::Build(build) => (build.this_program()?, Some(build.library()?)),
            _ => (host::this_program()?, host::file_of(c"memcpy")),
        };
        let mut worker = self.spawn(command)?;
        let setup = Setup { arena: inherited[0].as_raw_fd(), largest, timer, stand_in };
        match worker.ask::<Greeting>(&setup)? {
            Ok(libc) if libc == wanted_libc => Ok(worker),
            Ok(_) => Err(worker.error("got its libc from somewhere else")),
            Err(why) => Err(worker.error(&format!("could not start: {why}"))),
        }
    }

    fn spawn(&self, mut command: Command) -> io::Result<Worker> {
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_read_timeout(self.patience)?;
        command.arg("internal-worker").envs(self.environment.iter().cloned());
        command.stdin(OwnedFd::from(theirs)).stdout(Stdio::null()).stderr(Stdio::piped());
        let cannot_start =
            |error| io::Error::other(format!("{} could not start: {error}", self.name));
        let process = command.spawn().map_err(cannot_start)?;
        Ok(Worker { launch: self.clone(), process, socket: BufReader::new(ours) })
    }
}

pub(super) struct Worker {
    launch: Launch,
    process: Child,
    socket: BufReader<UnixStream>,
}

impl Worker {
    pub(super) fn ask<T: DeserializeOwned>(&mut self, request: &impl Serialize) -> io::Result<T> {
        match send(self.socket.get_mut(), request).and_then(|()| receive(&mut self.socket)) {
            Ok(Some(answer)) => Ok(answer),
            Err(error) if error.kind() == ErrorKind::WouldBlock => {
                let seconds = self.launch.patience.unwrap_or_default().as_secs();
                Err(self.error(&format!("hung: it gave no answer in {seconds} seconds")))
            }
            Ok(None) | Err(_) => {
                let ending = self.how_it_ended()?;
                Err(self.error(&ending))
            }
        }
    }

    fn how_it_ended(&mut self) -> io::Result<String> {
        // A process that has already ended keeps its own status.
        self.process.kill()?;
        let status = self.process.wait()?;
        let how = if status.code().is_some() { "ended early" } else { "crashed" };
        if !matches!(self.launch.code, Code::Build(_)) {
            return Ok(format!("{how} with {status}"));
        }
        let stderr = self.process.stderr.take().and_then(|stderr| io::read_to_string(stderr).ok());
        let complaint = stderr.as_deref().unwrap_or_default().trim();
        Ok(if complaint.contains("version `GLIBC_") {
            "is older than the glibc that this client was built for; the client that a site offers \
             for download runs on 2.17 and later"
                .to_owned()
        } else if status.code() == Some(LOADER_FAILED) {
            format!("could not be loaded: {complaint}")
        } else {
            // The client itself calls this build's functions, long before it can check them.
            format!("{how} with {status}, so its memcpy or another function is probably wrong")
        })
    }

    fn error(&self, what_it_did: &str) -> io::Error {
        io::Error::other(format!("{} {what_it_did}", self.launch.name))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}
