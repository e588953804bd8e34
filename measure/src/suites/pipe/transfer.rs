//! One stream through one pipe. The writer is a thread, and each end is closed when its side
//! stops, so neither side can outlive the other or wait for it in vain.

#![allow(unsafe_code)]

use std::fs::File;
use std::os::fd::OwnedFd;
use std::time::Instant;
use std::{io, thread};

use offsetbench_report::{Distance, Rate};
use rustix::io::Errno;
use rustix::pipe::{
    IoSliceRaw, PipeFlags, SpliceFlags, fcntl_setpipe_size, pipe_with, splice, vmsplice,
};

use super::source::BUFFER;
use crate::host::pin_thread;
use crate::memory::{PAGE, Pages};

#[derive(Clone, Copy)]
pub(super) enum Drain {
    Read {
        buffer_offset: Distance,
    },
    /// To `/dev/null`.
    Splice,
}

#[derive(Clone, Copy)]
pub(super) struct PipeTransfer<'a> {
    pub(super) writer_cpu: usize,
    /// Sent over and over.
    pub(super) source: &'a [u8],
    pub(super) vmsplice: bool,
    pub(super) drain: Drain,
    pub(super) busy_poll: bool,
}

impl PipeTransfer<'_> {
    /// A short untimed run: are the calls allowed, and do the bytes arrive intact?
    pub(super) fn check(&self) -> io::Result<()> {
        self.run(16 * BUFFER, Some(self.source)).map(drop)
    }

    /// Tens of milliseconds, with or without a copy.
    pub(super) fn sample(&self) -> io::Result<Rate> {
        self.run(if matches!(self.drain, Drain::Splice) { 512 << 20 } else { 64 << 20 }, None)
    }

    fn run(&self, bytes: usize, expected: Option<&[u8]>) -> io::Result<Rate> {
        let (read_end, write_end) = pipe_with(PipeFlags::CLOEXEC)?;
        if self.vmsplice {
            fcntl_setpipe_size(&write_end, BUFFER).map_err(|_| {
                io::Error::other("pipe-max-size or the user's pipe quota forbids a 256 KiB pipe")
            })?;
        }
        thread::scope(|scope| {
            let writer =
                thread::Builder::new().spawn_scoped(scope, || self.fill(write_end, bytes))?;
            let drained = self.empty(read_end, bytes, expected);
            match writer.join().expect("the writer does not panic") {
                // The writer's failure explains the reader's, unless the reader left first.
                Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error),
                _ => drained,
            }
        })
    }

    fn flags(&self) -> SpliceFlags {
        if self.busy_poll { SpliceFlags::NONBLOCK } else { SpliceFlags::empty() }
    }

    fn fill(&self, pipe: OwnedFd, bytes: usize) -> io::Result<()> {
        pin_thread(self.writer_cpu)?;
        let mut sent = 0;
        while sent < bytes {
            let rest = &self.source[sent % BUFFER..];
            sent += match self.vmsplice {
                // SAFETY: on a pipe's write end, `vmsplice` only reads the slice.
                true => retry("vmsplice", || unsafe {
                    vmsplice(&pipe, &[IoSliceRaw::from_slice(rest)], self.flags())
                }),
                false => retry("write", || rustix::io::write(&pipe, rest)),
            }?;
        }
        Ok(())
    }

    fn empty(&self, pipe: OwnedFd, bytes: usize, expected: Option<&[u8]>) -> io::Result<Rate> {
        let mut pages = Pages::touched(BUFFER + PAGE)?;
        let null = File::options().write(true).open("/dev/null")?;
        let (mut received, mut first) = (0, None);
        while received < bytes {
            let at = received % BUFFER;
            let count = match self.drain {
                Drain::Splice => {
                    retry("splice", || splice(&pipe, None, &null, None, BUFFER, self.flags()))?
                }
                Drain::Read { buffer_offset } => {
                    let room = &mut pages[buffer_offset.index()..][at..BUFFER];
                    let count = retry("read", || rustix::io::read(&pipe, &mut *room))?;
                    if expected.is_some_and(|expected| room[..count] != expected[at..][..count]) {
                        return Err(io::Error::other("the bytes did not arrive intact"));
                    }
                    count
                }
            };
            if count == 0 {
                return Err(io::Error::other("the writer stopped early"));
            }
            received += count;
            // The clock starts once the writer is running on its own CPU.
            first.get_or_insert_with(|| (Instant::now(), received));
        }
        let (start, untimed) = first.expect("a stream is never empty");
        Ok(Rate::rounded((bytes - untimed) as f64 / start.elapsed().as_secs_f64() / 1e6))
    }
}

fn retry(name: &str, mut call: impl FnMut() -> Result<usize, Errno>) -> io::Result<usize> {
    loop {
        match call() {
            Err(Errno::AGAIN | Errno::INTR) => {}
            Err(errno) => {
                return Err(io::Error::new(errno.kind(), format!("{name} failed: {errno}")));
            }
            Ok(count) => return Ok(count),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::source::Source;
    use super::*;

    fn transfers(source: &[u8]) -> impl Iterator<Item = PipeTransfer<'_>> {
        let drain = Drain::Read { buffer_offset: Distance::wrapping(16) };
        let writer_cpu = rustix::thread::sched_getcpu();
        [(false, false), (true, false), (true, true)].into_iter().map(
            move |(vmsplice, busy_poll)| PipeTransfer {
                writer_cpu,
                source,
                vmsplice,
                drain,
                busy_poll,
            },
        )
    }

    #[test]
    fn wrong_bytes_stop_the_reader_and_the_writer_follows() {
        let (source, other) =
            (Source::on_small_pages().unwrap(), Source::on_small_pages().unwrap());
        for transfer in transfers(source.bytes()) {
            transfer.check().unwrap();
            let error = transfer.run(1 << 40, Some(other.bytes())).unwrap_err();
            assert_eq!(error.to_string(), "the bytes did not arrive intact");
        }
    }

    #[test]
    fn a_writer_that_fails_does_not_leave_the_reader_waiting() {
        let source = Source::on_small_pages().unwrap();
        for transfer in transfers(source.bytes()) {
            let doomed = PipeTransfer { writer_cpu: 1023, drain: Drain::Splice, ..transfer };
            assert_eq!(doomed.check().unwrap_err().kind(), io::ErrorKind::InvalidInput);
        }
    }
}
