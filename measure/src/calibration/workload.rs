//! Imitates one kind of copy, to time it inside the window and outside.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::fs::FileExt;

use offsetbench_report::{Distance, Rate, Size};

use super::kind::{CopyKind, CopyMethod, UNCACHED};
use crate::copy::{CopyFn, Isa};
use crate::host;
use crate::memory::{PAGE, Pages};
use crate::timer::Timer;

/// The most that one sample copies.
const PIECE: Size = Size::mib(2);
/// The vector loop reaches its pace only after a microsecond or so, and a program's copies keep it there.
const WARM_SAMPLE: Size = Size::kib(256);

/// Copies of one kind. Those too large for one sample are made piece by piece, so that the data is
/// as cold as the program's.
pub(super) struct Workload {
    kind: CopyKind,
    timer: Timer,
    /// Where the distance is set: the destination, but the source of a write.
    buffer: Pages,
    other_end: OtherEnd,
    /// How many pieces have been copied.
    progress: usize,
}

enum OtherEnd {
    Memory(Pages),
    File(File),
    Pipe { reader: io::PipeReader, writer: io::PipeWriter, spare: Pages },
}

/// Whole system calls ignore this.
pub(super) fn routine(method: CopyMethod) -> CopyFn {
    match method {
        CopyMethod::RepMovsq => CopyFn::REP_MOVSQ,
        CopyMethod::NonTemporal2Pages => Isa::best().non_temporal_2_pages(),
        CopyMethod::NonTemporal4Pages => Isa::best().non_temporal_4_pages(),
        // Linux copies by the byte only where the CPU says that this is fast.
        CopyMethod::KernelRead | CopyMethod::KernelWrite if !is_x86_feature_detected!("ermsb") => {
            CopyFn::REP_MOVSQ
        }
        _ => CopyFn::REP_MOVSB,
    }
}

impl Workload {
    pub(super) fn new(mut kind: CopyKind, timer: Timer) -> io::Result<Self> {
        kind.span = kind.span.min(host::largest_pair_of_buffers(UNCACHED));
        kind.size = kind.size.min(kind.span);
        let other_end = match kind.method {
            CopyMethod::FileWrite if kind.fresh => OtherEnd::File(host::scratch_file(PAGE)?),
            // On a real filesystem, whose large pages make the copy most of the call's time.
            CopyMethod::FileRead | CopyMethod::FileWrite => {
                OtherEnd::File(host::scratch_file(kind.span.bytes())?)
            }
            CopyMethod::PipeRead | CopyMethod::PipeWrite => {
                let (reader, writer) = io::pipe()?;
                // A user with many pipes gets small ones, and writing more would block for ever.
                kind.size = kind.size.min(Size(rustix::pipe::fcntl_getpipe_size(&writer)? as u64));
                OtherEnd::Pipe { reader, writer, spare: Pages::touched(kind.size.bytes())? }
            }
            _ => OtherEnd::Memory(Pages::touched(kind.span.bytes())?),
        };
        let buffer = Pages::touched(kind.size.bytes() + PAGE)?;
        Ok(Self { kind, timer, buffer, other_end, progress: 0 })
    }

    pub(super) fn rate(&mut self, routine: CopyFn, distance: Distance) -> io::Result<Rate> {
        let piece = self.kind.size.min(PIECE);
        // Fresh pages and pipes need untimed work before each copy.
        let alone = self.kind.fresh || matches!(self.other_end, OtherEnd::Pipe { .. });
        // Repeating a piece would bring cold data into the caches.
        let is_warm = self.kind.span == piece;
        let fewest = if is_warm { WARM_SAMPLE.bytes() / piece.bytes() } else { 1 };
        let copies = if alone { 1 } else { self.timer.copies(piece).max(fewest) };
        // Non-temporal stores empty the caches, and one pass does not fill them again.
        let untimed = if self.kind.method.is_non_temporal() { 3 } else { 1 };
        if piece < PIECE {
            self.copy(routine, distance, piece.bytes(), untimed)?;
        }
        self.copy(routine, distance, piece.bytes(), copies)
    }

    fn copy(
        &mut self,
        routine: CopyFn,
        distance: Distance,
        len: usize,
        copies: usize,
    ) -> io::Result<Rate> {
        let CopyKind { method, size, span, fresh, .. } = self.kind;
        let writes = matches!(method, CopyMethod::FileWrite | CopyMethod::PipeWrite);
        let in_page =
            if writes { Distance::wrapping(-(distance.index() as i64)) } else { distance };
        let step = len.next_multiple_of(PAGE);
        let within = |whole: Size| self.progress % (whole.bytes() / step).max(1) * step;
        let (in_buffer, in_other_end) = (within(size), within(span));
        self.progress += 1;

        let mut new_pages;
        let buffer = if fresh && !writes {
            new_pages = Pages::fresh(len + PAGE)?;
            &mut new_pages[in_page.index()..][..len]
        } else {
            &mut self.buffer[in_buffer + in_page.index()..][..len]
        };
        let timed = |copy: &mut dyn FnMut() -> io::Result<()>| {
            let mut outcome = Ok(());
            let rate =
                self.timer.rate(len * copies, || outcome = (0..copies).try_for_each(|_| copy()));
            outcome.map(|()| rate)
        };
        match &mut self.other_end {
            OtherEnd::Memory(source) => {
                let source = &source[in_other_end..][..len];
                Ok(self.timer.rate(len * copies, || routine.repeat(buffer, source, copies)))
            }
            OtherEnd::File(file) if writes && fresh => {
                file.set_len(0)?;
                timed(&mut || file.write_all_at(buffer, 0))
            }
            OtherEnd::File(file) if writes => {
                timed(&mut || file.write_all_at(buffer, in_other_end as u64))
            }
            OtherEnd::File(file) => timed(&mut || file.read_exact_at(buffer, in_other_end as u64)),
            OtherEnd::Pipe { reader, writer, spare } if writes => {
                let rate = timed(&mut || writer.write_all(buffer))?;
                reader.read_exact(&mut spare[..len]).map(|()| rate)
            }
            OtherEnd::Pipe { reader, writer, spare } => {
                writer.write_all(&spare[..len])?;
                timed(&mut || reader.read_exact(buffer))
            }
        }
    }
}
