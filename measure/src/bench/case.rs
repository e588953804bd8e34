//! One copy or fill to time.

use offsetbench_report::trial::{Function, Use};
use offsetbench_report::{Distance, Point, Rate, Routine, Size, Suite};
use serde::{Deserialize, Serialize};

/// From this size on, the case before has warmed what the caches can hold.
const NO_WARM_UP_FROM: Size = Size::mib(15);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Copier {
    RepMovsb,
    RepMovsq,
    Vector,
    NonTemporal,
    NonTemporal2Pages,
    NonTemporal4Pages,
    /// In a worker, this and `LibcFill` call whatever the worker has in its libc's place.
    Libc,
    RepStosb,
    VectorFill,
    NonTemporalFill,
    LibcFill,
}

impl Copier {
    pub(crate) const ALL: [Self; 11] = [
        Self::RepMovsb,
        Self::RepMovsq,
        Self::Vector,
        Self::NonTemporal,
        Self::NonTemporal2Pages,
        Self::NonTemporal4Pages,
        Self::Libc,
        Self::RepStosb,
        Self::VectorFill,
        Self::NonTemporalFill,
        Self::LibcFill,
    ];

    pub(crate) fn of_libc(function: Function) -> Self {
        match function {
            Function::Memcpy => Self::Libc,
            Function::Memset => Self::LibcFill,
        }
    }

    pub(crate) fn routine(self) -> Routine {
        match self {
            Self::RepMovsb => Routine::REP_MOVSB,
            Self::RepMovsq => Routine::REP_MOVSQ,
            Self::Vector => Routine::VECTOR,
            Self::NonTemporal => Routine::NON_TEMPORAL,
            Self::NonTemporal2Pages => Routine::NON_TEMPORAL_2_PAGES,
            Self::NonTemporal4Pages => Routine::NON_TEMPORAL_4_PAGES,
            Self::Libc => Routine::LIBC,
            Self::RepStosb => Routine::REP_STOSB,
            Self::VectorFill => Routine::VECTOR_FILL,
            Self::NonTemporalFill => Routine::NON_TEMPORAL_FILL,
            Self::LibcFill => Routine::LIBC_FILL,
        }
    }

    pub(crate) fn fills(self) -> bool {
        matches!(self, Self::RepStosb | Self::VectorFill | Self::NonTemporalFill | Self::LibcFill)
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct TimedCase {
    pub(crate) copier: Copier,
    pub(crate) size: Size,
    pub(crate) src_offset: Distance,
    pub(crate) distance: Distance,
    pub(crate) usage: Use,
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
            usage: Use::Repeat,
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
        Point {
            size: Some(self.size),
            src_offset: Some(self.src_offset),
            distance: Some(self.distance),
            ..Point::new(Suite::MEMCPY, self.copier.routine(), rates)
        }
    }
}
