//! A worker is a child process that copies and fills when its parent asks. glibc reads its tunables
//! once, at start-up, so each setting needs one, and so does each side of a trial.
//!
//! This is the child's half. Its stdin is a socket, on which it answers each line of JSON with
//! another.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString};
use std::io::{self, BufReader};
use std::os::fd::{AsFd, BorrowedFd, RawFd};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use offsetbench_report::trial::Function;
use offsetbench_report::{Rate, Size};
use rustix::process::{Signal, set_parent_process_death_signal};
use serde::{Deserialize, Serialize};

use super::arena::Arena;
use super::case::{Copier, TimedCase};
use crate::copy::{CopyFn, CopyOrFill, FillFn};
use crate::json_lines::{receive, send};
use crate::memory::Pages;
use crate::timer::Timer;
use crate::{host, sampling};

/// The parent's first message. The answer is a [`Greeting`].
#[derive(Serialize, Deserialize)]
pub(super) struct Setup {
    pub(super) arena: RawFd,
    pub(super) largest: Size,
    pub(super) timer: Timer,
    pub(super) stand_in: Option<StandIn>,
}

/// The file of the C library that the worker loaded, or why it cannot work.
pub(super) type Greeting = Result<Option<PathBuf>, String>;

/// What a worker calls in place of its C library's function.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum StandIn {
    Own(Copier),
    /// `trial_memcpy` or `trial_memset`, from the shared object that is open as this descriptor.
    Compiled(RawFd, Function),
}

#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    /// Answered with nanoseconds.
    Time { case: TimedCase, round: usize },
    /// Answered with the rates of each copier.
    Sweep { copiers: Vec<Copier>, size: Size },
    /// Answered with the instruction that libc copies this size with.
    Trace { size: Size },
    /// Answered with what one call did wrong, if anything.
    Check { case: TimedCase },
}

pub fn serve_parent() -> io::Result<()> {
    // A function that hangs would never notice that the socket has closed.
    set_parent_process_death_signal(Some(Signal::KILL))?;
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let (mut requests, mut answers) = (BufReader::new(&socket), &socket);
    let Some(setup) = receive(&mut requests)? else { return Ok(()) };
    // The parent reads stderr only if start-up fails, so a function that logs must not fill it.
    // SAFETY: both descriptors stay open, and stdout is `/dev/null`.
    unsafe { libc::dup2(libc::STDOUT_FILENO, libc::STDERR_FILENO) };
    let mut arena = match set_up(setup) {
        Ok(arena) => arena,
        Err(error) => return send(&mut answers, &Greeting::Err(error.to_string())),
    };
    send(&mut answers, &Greeting::Ok(host::file_of(c"memcpy")))?;

    while let Some(request) = receive(&mut requests)? {
        match request {
            Request::Time { case, round } => send(&mut answers, &arena.turn(&case, round)?),
            Request::Sweep { copiers, size } => {
                send(&mut answers, &sweep(&mut arena, &copiers, size)?)
            }
            Request::Trace { size } => send(&mut answers, &arena.libc_instruction(size)?),
            Request::Check { case } => send(&mut answers, &arena.check(&case)?),
        }?;
    }
    Ok(())
}

fn set_up(Setup { arena, largest, timer, stand_in }: Setup) -> io::Result<Arena> {
    // SAFETY: the parent keeps the file open at this size or more, and lets one worker run at a time.
    let pages = unsafe { Pages::shared(BorrowedFd::borrow_raw(arena), Arena::bytes_for(largest)) }?;
    let mut arena = Arena::new(pages, timer);
    arena.stand_in = match stand_in {
        None => None,
        Some(StandIn::Own(copier)) => Some(arena.call(copier)?),
        Some(StandIn::Compiled(object, function)) => Some(load(object, function)?),
    };
    Ok(arena)
}

fn load(object: RawFd, function: Function) -> io::Result<CopyOrFill> {
    let path = CString::new(format!("/proc/self/fd/{object}"))?;
    let symbol = CString::new(format!("trial_{}", function.name()))?;
    // SAFETY: both names end in NUL. This runs the code that the user asked to try, and takes its
    // signature on trust. That is why it happens in a process of its own, whose crash is reported.
    unsafe {
        let library = libc::dlopen(path.as_ptr(), libc::RTLD_NOW);
        let address =
            if library.is_null() { library } else { libc::dlsym(library, symbol.as_ptr()) };
        if address.is_null() {
            let why = CStr::from_ptr(libc::dlerror()).to_string_lossy();
            return Err(io::Error::other(why.into_owned()));
        }
        Ok(match function {
            Function::Memcpy => CopyOrFill::Copy(CopyFn::at(address)),
            Function::Memset => CopyOrFill::Fill(FillFn::at(address)),
        })
    }
}

fn sweep(arena: &mut Arena, copiers: &[Copier], size: Size) -> io::Result<Vec<Vec<Rate>>> {
    sampling::sweep(copiers, |&copier, distance, round| {
        // The control's source is warm from libc's turn, and its destination never is.
        let warm_up = copier != Copier::NonTemporal;
        arena.sample(&TimedCase { warm_up, ..TimedCase::new(copier, size, distance) }, round)
    })
}
