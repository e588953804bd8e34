//! The case that brought the bug to light: one `read()` of a whole 64 MiB file.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use offsetbench_report::analysis::{Placement, read_kernel_sweep};
use offsetbench_report::{
    ALLOCATORS, Counter, Distance, Point, Rate, Routine, Size, Suite, Text, Variant,
};

use super::counters;
use crate::host;
use crate::memory::{PAGE, Pages};
use crate::sampling::interleave;
use crate::session::{Session, skip};

pub(super) const SIZE: Size = Size::mib(64);
const ROUNDS: usize = 3;
/// Page faults make these reads take several times as long.
const FRESH_ROUNDS: usize = 2;

pub(super) fn run(session: &mut Session<'_>) -> io::Result<()> {
    let report = &mut *session.report;
    let size = host::largest_pair_of_buffers(SIZE);
    if size < SIZE {
        let reason =
            format!("the {SIZE} read does not fit in the memory available, so it is {size}");
        skip(report, Suite::OFFSET_READ, Some(Routine::READ), &reason);
    }
    report.system.malloc_offset = host::malloc_offset(size);
    let file = host::scratch_file(size.bytes())?;
    report.system.filesystem = host::filesystem_type(&file).map(Text::lossy);

    let sweep = read_kernel_sweep(report);
    let [slow, fast] =
        [Placement::Slow, Placement::Ordinary].map(|placement| placement.distance(sweep.as_ref()));
    let mut offsets = BTreeSet::from_iter(ALLOCATORS.iter().map(|allocator| allocator.offset));
    offsets.extend(report.system.malloc_offset.into_iter().chain([slow]));
    let offsets = Vec::from_iter(offsets);

    for (percent, variant, rounds) in [(45, None, ROUNDS), (60, Some(Variant::FRESH), FRESH_ROUNDS)]
    {
        session.progress.at(percent, &format!("reads of {size}"));
        let touched = variant.is_none().then(|| Pages::touched(size.bytes() + PAGE)).transpose()?;
        let mut reader = Reader { file: &file, size, touched };
        let point = |offset, rates: Vec<Rate>| {
            let mut point = Point::new(Suite::OFFSET_READ, Routine::READ, rates);
            (point.variant, point.size) = (variant.clone(), Some(size));
            (point.src_offset, point.distance) = (Some(Distance::ZERO), Some(offset));
            point
        };
        let samples = interleave(&offsets, rounds, |&offset, _| {
            reader.read(offset, |read| session.timer.rate(size.bytes(), read))
        })?;
        report
            .points
            .extend(offsets.iter().zip(samples).map(|(&offset, rates)| point(offset, rates)));

        for offset in [slow, fast].into_iter().filter(|_| session.options.counters) {
            let counts =
                reader.read(offset, |read| counters::during(session.cores.pinned, read))?;
            let case = point(offset, Vec::new());
            report
                .counters
                .extend(counts.into_iter().map(|(event, count)| Counter::new(&case, event, count)));
        }
    }
    Ok(())
}

struct Reader<'a> {
    file: &'a File,
    size: Size,
    /// Without it, each read goes into a new allocation.
    touched: Option<Pages>,
}

impl Reader<'_> {
    /// Hands `observe` the read alone, without the allocation around it.
    fn read<T>(
        &mut self,
        offset: Distance,
        observe: impl FnOnce(&mut dyn FnMut()) -> T,
    ) -> io::Result<T> {
        let pages = match &mut self.touched {
            Some(pages) => pages,
            None => &mut Pages::fresh(self.size.bytes() + PAGE)?,
        };
        let buffer = &mut pages[offset.index()..][..self.size.bytes()];
        let mut outcome = Ok(());
        let observed = observe(&mut || outcome = self.file.read_exact_at(buffer, 0));
        outcome.map(|()| observed)
    }
}
