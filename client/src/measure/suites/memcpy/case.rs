use offsetbench_report::{Distance, Point, Rate, Routine, Size, Suite, Variant};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Copier {
    RepMovsb,
    RepMovsq,
    Vector,
    MovqLoop,
    NonTemporal,
    Libc,
    /// libc, in the child process with this index.
    Worker(usize),
}

impl Copier {
    /// Those that run in this process.
    pub(super) const OWN: [Self; 6] = [
        Self::RepMovsb,
        Self::RepMovsq,
        Self::Vector,
        Self::MovqLoop,
        Self::NonTemporal,
        Self::Libc,
    ];

    pub(super) fn routine(self) -> Routine {
        match self {
            Self::RepMovsb => Routine::REP_MOVSB,
            Self::RepMovsq => Routine::REP_MOVSQ,
            Self::Vector => Routine::VECTOR,
            Self::MovqLoop => Routine::MOVQ_LOOP,
            Self::NonTemporal => Routine::NON_TEMPORAL,
            Self::Libc | Self::Worker(_) => Routine::LIBC,
        }
    }
}

/// One copy to time.
#[derive(Clone, Copy, Debug)]
pub(super) struct Case {
    pub(super) copier: Copier,
    pub(super) size: Size,
    pub(super) src_offset: Distance,
    pub(super) distance: Distance,
    pub(super) cold: bool,
}

impl Case {
    pub(super) fn new(copier: Copier, size: Size, distance: Distance) -> Self {
        Self { copier, size, src_offset: Distance::ZERO, distance, cold: false }
    }

    pub(super) fn point(&self, rates: Vec<Rate>) -> Point {
        let mut point = Point::new(Suite::MEMCPY, self.copier.routine(), rates);
        point.variant = self.cold.then_some(Variant::COLD);
        point.size = Some(self.size);
        point.src_offset = Some(self.src_offset);
        point.distance = Some(self.distance);
        point
    }
}
