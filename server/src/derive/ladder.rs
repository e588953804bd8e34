//! A run's rates by size, as its digest keeps them.

use offsetbench_report::analysis::{Ladder, Placement};
use offsetbench_report::{Rate, Routine, Size};
use serde::{Deserialize, Serialize};

/// One line of the chart of rates by size.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum LadderLine {
    MovsbSlow,
    VectorSlow,
    LibcSlow,
    MovsbOrdinary,
    LibcOrdinary,
}

impl LadderLine {
    pub(crate) const ALL: [Self; 5] = [
        Self::MovsbSlow,
        Self::VectorSlow,
        Self::LibcSlow,
        Self::MovsbOrdinary,
        Self::LibcOrdinary,
    ];

    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::MovsbSlow => "rep movsb, slow distance",
            Self::VectorSlow => "vector, slow distance",
            Self::LibcSlow => "libc, slow distance",
            Self::MovsbOrdinary => "rep movsb, ordinary",
            Self::LibcOrdinary => "libc, ordinary",
        }
    }

    pub(crate) fn routine(self) -> Routine {
        match self {
            Self::MovsbSlow | Self::MovsbOrdinary => Routine::REP_MOVSB,
            Self::VectorSlow => Routine::VECTOR,
            Self::LibcSlow | Self::LibcOrdinary => Routine::LIBC,
        }
    }

    pub(crate) fn placement(self) -> Placement {
        match self {
            Self::MovsbSlow | Self::VectorSlow | Self::LibcSlow => Placement::Slow,
            Self::MovsbOrdinary | Self::LibcOrdinary => Placement::Ordinary,
        }
    }
}

/// The rates at one size.
#[derive(Serialize, Deserialize)]
pub(crate) struct Rung {
    pub(crate) size: Size,
    /// In the order of [`LadderLine::ALL`].
    pub(crate) rates: [Option<Rate>; LadderLine::ALL.len()],
}

impl Rung {
    pub(super) fn of(ladder: &Ladder<'_>, size: Size) -> Self {
        let rates =
            LadderLine::ALL.map(|line| ladder.rate(&line.routine(), size, line.placement()));
        Self { size, rates }
    }

    pub(crate) fn rate(&self, line: LadderLine) -> Option<Rate> {
        self.rates[line as usize]
    }

    /// How much of its ordinary rate libc keeps at the slow distance.
    pub(crate) fn share_kept(&self) -> Option<f64> {
        Some(self.rate(LadderLine::LibcSlow)?.over(self.rate(LadderLine::LibcOrdinary)?))
    }
}
