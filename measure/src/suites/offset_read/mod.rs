//! The `offset-read` suite: the kernel's copies to and from the page cache.

mod counters;
mod large_read;

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use anyhow::{Context, Result};
use offsetbench_report::analysis::SweepReading;
use offsetbench_report::{Distance, Point, Rate, Routine, Size, Suite, Sweep};

use crate::host;
use crate::memory::{PAGE, Pages};
use crate::sampling::{self, ROUNDS, until_sure};
use crate::session::{Session, skip};
use crate::timer::Timer;

/// Enough that the copy outweighs the system call, and little enough to stay in the cache.
const SWEEP_SIZE: Size = Size::kib(32);
/// So little that the call is all of the cost, and enough for a rate with three digits.
const CALL_SIZE: Size = Size(256);
const NO_FILE: &str = "no file to copy from";

pub(super) fn run(session: &mut Session<'_>) -> Result<()> {
    let read = |rates: &Vec<Rate>| vec![SweepReading::of(rates, None)];
    let timer = session.timer;

    session.progress.at(0, "read() at every distance");
    let rates = until_sure(|| sweep_read(timer, SWEEP_SIZE), read).context(NO_FILE)?;
    session.report.sweeps.push(Sweep::new(Suite::OFFSET_READ, Routine::READ, SWEEP_SIZE, rates));

    session.report.points.push(call_cost(timer).context(NO_FILE)?);
    if session.options.quick {
        session.report.system.malloc_offset = host::malloc_offset(large_read::SIZE);
        return Ok(());
    }

    session.progress.at(20, "write() at every distance");
    let rates = until_sure(|| sweep_write(timer, SWEEP_SIZE), read).context(NO_FILE)?;
    let mut written = Sweep::new(Suite::OFFSET_READ, Routine::WRITE, SWEEP_SIZE, rates);
    // The buffer is the source, and it moves with the distance.
    written.src_offset = None;
    session.report.sweeps.push(written);

    if let Err(error) = large_read::run(session) {
        let reason = format!("the large read failed: {error}");
        skip(session.report, Suite::OFFSET_READ, Some(Routine::READ), &reason);
    }
    Ok(())
}

/// A tracer or a sandbox can make the call so slow that it hides the window. This shows it.
fn call_cost(timer: Timer) -> io::Result<Point> {
    const CALLS: usize = 8;
    let file = host::memory_file(CALL_SIZE.bytes())?;
    let mut pages = Pages::touched(PAGE)?;
    let buffer = &mut pages[PAGE / 2..][..CALL_SIZE.bytes()];
    let sample = |_| {
        let mut outcome = Ok(());
        let rate = timer.rate(CALL_SIZE.bytes() * CALLS, || {
            outcome = (0..CALLS).try_for_each(|_| file.read_exact_at(buffer, 0));
        });
        outcome.map(|()| rate)
    };
    let rates = (0..ROUNDS).map(sample).collect::<io::Result<_>>()?;
    let mut point = Point::new(Suite::OFFSET_READ, Routine::READ_CALL, rates);
    point.size = Some(CALL_SIZE);
    Ok(point)
}

pub(crate) fn sweep_read(timer: Timer, size: Size) -> io::Result<Vec<Rate>> {
    sweep(timer, size, |distance| distance, |file, buffer| file.read_exact_at(buffer, 0))
}

fn sweep_write(timer: Timer, size: Size) -> io::Result<Vec<Rate>> {
    let behind = |distance: Distance| Distance::wrapping(-(distance.index() as i64));
    sweep(timer, size, behind, |file, buffer| file.write_all_at(buffer, 0))
}

/// The file offset is 0, so the buffer's offset in its page sets the distance.
fn sweep(
    timer: Timer,
    size: Size,
    buffer_offset: impl Fn(Distance) -> Distance,
    call: impl Fn(&File, &mut [u8]) -> io::Result<()>,
) -> io::Result<Vec<Rate>> {
    let file = host::memory_file(size.bytes())?;
    let stride = size.bytes().next_multiple_of(PAGE) + 2 * PAGE;
    let mut pages = Pages::touched(ROUNDS * stride)?;
    let calls = timer.copies(size);
    let sweeps = sampling::sweep(&[()], |(), distance, round| {
        let buffer = &mut pages[round * stride + buffer_offset(distance).index()..][..size.bytes()];
        let mut outcome = call(&file, buffer);
        let rate = timer.rate(size.bytes() * calls, || {
            outcome = (0..calls).try_for_each(|_| call(&file, buffer))
        });
        outcome.map(|()| rate)
    })?;
    Ok(sweeps.concat())
}
