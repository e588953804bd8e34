//! One copy or fill to time.

use offsetbench_report::trial::Function;
use offsetbench_report::{Distance, Point, Rate, Routine, Size, Suite, Variant};
use serde::{Deserialize, Serialize};

/// From this size on, the case before has warmed what the caches can hold.
const NO_WARM_UP_FROM: Size = Size::mib(15);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Copier {
    RepMovsb,
    RepMovsq,
    Vector,
    MovqLoop,
    NonTemporal,
    NonTemporal2Pages,
    NonTemporal4Pages,
    Libc,
    RepStosb,
    VectorFill,
    NonTemporalFill,
    LibcFill,
    /// The `memcpy` of the worker with this index.
    Worker(usize),
    /// Its `memset`.
    WorkerFill(usize),
}

impl Copier {
    /// Those that run in this process.
    pub(crate) const OWN: [Self; 12] = [
        Self::RepMovsb,
        Self::RepMovsq,
        Self::Vector,
        Self::MovqLoop,
        Self::NonTemporal,
        Self::NonTemporal2Pages,
        Self::NonTemporal4Pages,
        Self::Libc,
        Self::RepStosb,
        Self::VectorFill,
        Self::NonTemporalFill,
        Self::LibcFill,
    ];

    pub(crate) fn in_worker(function: Function, index: usize) -> Self {
        match function {
            Function::Memcpy => Self::Worker(index),
            Function::Memset => Self::WorkerFill(index),
        }
    }

    pub(crate) fn routine(self) -> Routine {
        match self {
            Self::RepMovsb => Routine::REP_MOVSB,
            Self::RepMovsq => Routine::REP_MOVSQ,
            Self::Vector => Routine::VECTOR,
            Self::MovqLoop => Routine::MOVQ_LOOP,
            Self::NonTemporal => Routine::NON_TEMPORAL,
            Self::NonTemporal2Pages => Routine::NON_TEMPORAL_2_PAGES,
            Self::NonTemporal4Pages => Routine::NON_TEMPORAL_4_PAGES,
            Self::Libc | Self::Worker(_) => Routine::LIBC,
            Self::RepStosb => Routine::REP_STOSB,
            Self::VectorFill => Routine::VECTOR_FILL,
            Self::NonTemporalFill => Routine::NON_TEMPORAL_FILL,
            Self::LibcFill | Self::WorkerFill(_) => Routine::LIBC_FILL,
        }
    }

    pub(crate) fn fills(self) -> bool {
        matches!(
            self,
            Self::RepStosb
                | Self::VectorFill
                | Self::NonTemporalFill
                | Self::LibcFill
                | Self::WorkerFill(_)
        )
    }
}

/// How the calls of one sample follow each other.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Mode {
    /// On the same buffers.
    Repeated,
    /// On the same buffers, with the destination read after each call.
    ThenRead,
    /// Rotating through more memory than the caches hold.
    Cold,
    /// Each into pages that were never touched.
    Fresh,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct TimedCase {
    pub(crate) copier: Copier,
    pub(crate) size: Size,
    pub(crate) src_offset: Distance,
    pub(crate) distance: Distance,
    pub(crate) mode: Mode,
    /// What a fill stores.
    pub(crate) byte: u8,
    /// How many calls are timed. `None` takes the fewest that the timer can measure.
    pub(crate) calls: Option<usize>,
    /// Whether untimed calls come first, to leave the caches as this routine leaves them. There
    /// are as many as `calls`, or else one.
    pub(crate) warm_up: bool,
}

impl TimedCase {
    pub(crate) fn new(copier: Copier, size: Size, distance: Distance) -> Self {
        Self {
            copier,
            size,
            src_offset: Distance::ZERO,
            distance,
            mode: Mode::Repeated,
            byte: 7,
            calls: None,
            warm_up: size < NO_WARM_UP_FROM,
        }
    }

    /// Where in its page the destination starts.
    pub(super) fn dst_offset(&self) -> Distance {
        self.src_offset.plus(self.distance.index() as i64)
    }

    /// For the `memcpy` suite.
    pub(super) fn point(&self, rates: Vec<Rate>) -> Point {
        let mut point = Point::new(Suite::MEMCPY, self.copier.routine(), rates);
        point.variant = match self.mode {
            Mode::Repeated => None,
            Mode::ThenRead => Some(Variant::THEN_READ),
            Mode::Cold => Some(Variant::COLD),
            Mode::Fresh => Some(Variant::FRESH),
        };
        point.size = Some(self.size);
        point.src_offset = Some(self.src_offset);
        point.distance = Some(self.distance);
        point
    }
}
