//! Verdicts before they are rounded and put into words.

use crate::analysis::sweeps::reading::SlowWindow;
use crate::format::Report;
use crate::limits::RANGES;
use crate::names::{Routine, Suite};
use crate::text::Text;
use crate::units::{Size, SizeRange, Window};
use crate::verdict::{Cause, Shoulder, Status};

#[derive(Clone, Debug, PartialEq)]
pub struct Findings {
    pub cpu: Finding,
    pub libc: Finding,
    pub kernel: Finding,
    /// `write()` has advice, but no verdict of its own.
    pub write: Finding,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub status: Status,
    pub slowdown: Option<f64>,
    pub extent: Option<Extent>,
    /// Beside the windows of `extent`.
    pub shoulders: Vec<Shoulder>,
    pub reason: Option<Reason>,
}

/// Which copies are slow.
#[derive(Clone, Debug, PartialEq)]
pub enum Extent {
    /// In order of distance. `approximate` when the last takes in several.
    Windows { windows: Vec<Window>, approximate: bool },
    /// `approximate` when an end is not known to the byte.
    Sizes { ranges: Vec<SizeRange>, approximate: bool },
    /// The window of libc's non-temporal loop, and the size from which libc uses that loop.
    LargeCopies { window: Window, from_size: Option<Size> },
    /// The same loop, seen slow at one distance only, by a run that has no sweep of it.
    LargeSizes { from_size: Size },
}

impl Extent {
    pub(crate) fn of_windows(mut windows: Vec<Window>) -> Self {
        let merge = |first: Window, last: Window| Window::new(first.first(), last.last());
        let approximate = merge_past_limit(&mut windows, merge);
        Self::Windows { windows, approximate }
    }

    pub(crate) fn of_sizes(mut ranges: Vec<SizeRange>, approximate: bool) -> Self {
        let merge = |first: SizeRange, last: SizeRange| SizeRange::new(first.first(), last.last());
        let was_merged = merge_past_limit(&mut ranges, merge);
        Self::Sizes { ranges, approximate: approximate || was_merged }
    }
}

/// Keeps to the limit without calling anything slow fast. Returns whether it had to merge.
fn merge_past_limit<T: Copy>(ranges: &mut Vec<T>, merge: impl Fn(T, T) -> T) -> bool {
    let Some(&[first, .., last]) = ranges.get(RANGES - 1..) else { return false };
    ranges.truncate(RANGES - 1);
    ranges.push(merge(first, last));
    true
}

/// Why a finding is not a plain yes or no. Its `Display` gives the words.
#[derive(Clone, Debug, PartialEq)]
pub enum Reason {
    /// The client left the measurement out, and said why.
    Skipped(Text),
    /// The report neither holds the measurement nor mentions it.
    NotRun { suite: Suite, routine: Routine },
    /// The sweep has a window, but there is no control to hold it against.
    NoControl,
    /// This many scattered distances are slow.
    Strays(usize),
    /// This share of each swept `read()` was the call itself, in a run that does not say whether
    /// it was traced.
    Overhead { share: f64 },
    /// The worst window lies between the two thresholds.
    MildWindow { slowdown: f64, window: Window },
    /// The worst size lies between the two thresholds.
    MildSize { slowdown: f64, size: Size },
    /// The sweep dips, but so does its control.
    SharedDip { dip: SlowWindow, control: Control },
    /// libc's sweep has a window, but no size on the ladder is slow.
    WindowWithoutSlowSize,
    /// libc was slow at this size, but no sweep bears that out.
    SlowSizeWithoutWindow(Size),
    /// The `rep movsb` sweep is noisy, so libc may have been timed at the wrong distance.
    UnsureDistance,
    /// Like `Overhead`, in a run that knows whether a tracer was attached.
    DearCalls { share: f64, traced: bool },
}

/// The loop that a sweep is held against.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    /// For `rep movsb`.
    VectorLoop,
    /// For libc's non-temporal loop, which interleaves pages.
    OnePageLoop,
}

impl Reason {
    /// `None` for a reason that does not go with `inconclusive`.
    pub fn cause(&self) -> Option<Cause> {
        match self {
            Self::Skipped(_) | Self::NotRun { .. } | Self::SharedDip { .. } => None,
            Self::NoControl => Some(Cause::NoControl),
            Self::Overhead { .. } | Self::DearCalls { .. } => Some(Cause::Overhead),
            Self::MildWindow { .. } | Self::MildSize { .. } => Some(Cause::Mild),
            Self::Strays(_)
            | Self::WindowWithoutSlowSize
            | Self::SlowSizeWithoutWindow(_)
            | Self::UnsureDistance => Some(Cause::Noise),
        }
    }
}

impl Finding {
    fn bare(status: Status) -> Self {
        Self { status, slowdown: None, extent: None, shoulders: Vec::new(), reason: None }
    }

    pub(crate) fn affected(slowdown: f64, extent: Extent) -> Self {
        Self { slowdown: Some(slowdown), extent: Some(extent), ..Self::bare(Status::Affected) }
    }

    pub(crate) fn mild(slowdown: f64, extent: Extent, reason: Reason) -> Self {
        Self { slowdown: Some(slowdown), extent: Some(extent), ..Self::inconclusive(reason) }
    }

    pub(crate) fn not_affected() -> Self {
        Self::bare(Status::NotAffected)
    }

    pub(crate) fn inconclusive(reason: Reason) -> Self {
        Self { reason: Some(reason), ..Self::bare(Status::Inconclusive) }
    }

    /// With the client's own reason for leaving out the routine, or else its whole suite.
    pub(crate) fn not_measured(report: &Report, suite: Suite, routine: Routine) -> Self {
        let skip_of = |routine: Option<&Routine>| {
            let mut skips = report.skipped.iter();
            skips.find(|skip| skip.suite == suite && skip.routine.as_ref() == routine)
        };
        let reason = match skip_of(Some(&routine)).or_else(|| skip_of(None)) {
            Some(skip) => Reason::Skipped(skip.reason.clone()),
            None => Reason::NotRun { suite, routine },
        };
        Self { reason: Some(reason), ..Self::bare(Status::NotMeasured) }
    }

    pub fn is_affected(&self) -> bool {
        self.status == Status::Affected
    }

    /// The slow distances; none for a finding about sizes.
    pub fn windows(&self) -> &[Window] {
        match &self.extent {
            Some(Extent::Windows { windows, .. }) => windows,
            Some(Extent::LargeCopies { window, .. }) => std::slice::from_ref(window),
            Some(Extent::Sizes { .. } | Extent::LargeSizes { .. }) | None => &[],
        }
    }

    /// The slow sizes; none for a finding about distances.
    pub fn sizes(&self) -> &[SizeRange] {
        match &self.extent {
            Some(Extent::Sizes { ranges, .. }) => ranges,
            Some(
                Extent::Windows { .. } | Extent::LargeCopies { .. } | Extent::LargeSizes { .. },
            )
            | None => &[],
        }
    }
}
