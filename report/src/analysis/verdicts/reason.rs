//! Why a verdict is not a plain yes or no. The words for each reason are a clause, to follow a colon.

use std::fmt::{self, Display, Formatter};

use crate::analysis::rules::{AFFECTED_FROM, rounded_slowdown};
use crate::analysis::sweeps::reading::SlowWindow;
use crate::names::{Routine, Suite};
use crate::text::Text;
use crate::units::{Size, Window};
use crate::verdict::Cause;

const TRY_AGAIN: &str = "close other programs, plug in the power, and run again";

pub(crate) enum Reason {
    /// The client left the measurement out, and said why.
    Skipped(Text),
    /// The report neither holds the measurement nor mentions it.
    NotRun { suite: Suite, routine: Routine },
    /// The sweep has a window, but there is no control to hold it against.
    NoControl,
    /// This many scattered distances are slow.
    Strays(usize),
    /// This share of each swept `read()` was the call itself. Early reports do not say whether
    /// they were `traced`.
    Overhead { share: f64, traced: Option<bool> },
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
}

/// The loop that a sweep is held against.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Control {
    /// For `rep movsb`.
    VectorLoop,
    /// For libc's non-temporal loop, which interleaves pages.
    OnePageLoop,
}

impl Reason {
    /// `None` for a reason that does not go with `inconclusive`.
    pub(super) fn cause(&self) -> Option<Cause> {
        match self {
            Self::Skipped(_) | Self::NotRun { .. } | Self::SharedDip { .. } => None,
            Self::NoControl => Some(Cause::NoControl),
            Self::Overhead { .. } => Some(Cause::Overhead),
            Self::MildWindow { .. } | Self::MildSize { .. } => Some(Cause::Mild),
            Self::Strays(_)
            | Self::WindowWithoutSlowSize
            | Self::SlowSizeWithoutWindow(_)
            | Self::UnsureDistance => Some(Cause::Noise),
        }
    }
}

impl Display for Reason {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Skipped(reason) => f.write_str(reason),
            Self::NotRun { suite, routine } => {
                write!(f, "the run did not measure {routine} in the {suite} suite")
            }
            Self::NoControl => f.write_str("there is no sweep of a plain loop as a control"),
            Self::Strays(count) => {
                write!(f, "noise made {count} scattered distances look slow; {TRY_AGAIN}")
            }
            Self::Overhead { share, traced } => write_overhead(f, *share, *traced),
            Self::MildWindow { slowdown, window } => {
                write_mild(f, *slowdown, format_args!("distances {window}"))
            }
            Self::MildSize { slowdown, size } => write_mild(f, *slowdown, size),
            Self::SharedDip { dip, control } => {
                let (control, cleared) = match control {
                    Control::VectorLoop => ("the vector loop", "the instruction"),
                    Control::OnePageLoop => ("our one-page loop", "libc"),
                };
                write!(
                    f,
                    "it dips by up to {:.1}x at distances {}, but {control} dips {:.1}x there too, \
                     so {cleared} is not the cause",
                    dip.slowdown, dip.window, dip.control_dip
                )
            }
            Self::WindowWithoutSlowSize => {
                write!(f, "its sweep has a window, but no size on the ladder is slow; {TRY_AGAIN}")
            }
            Self::SlowSizeWithoutWindow(size) => {
                write!(f, "it looked slow at {size}, but no sweep bears that out; {TRY_AGAIN}")
            }
            Self::UnsureDistance => {
                write!(f, "the slow distance is not known for sure; {TRY_AGAIN}")
            }
        }
    }
}

fn write_overhead(f: &mut Formatter<'_>, share: f64, traced: Option<bool>) -> fmt::Result {
    let cause = match traced {
        Some(true) => "a tracer was attached, so run again without it",
        Some(false) => "calls are that dear in a sandbox, or under the kernel's mitigations",
        None => "a tracer or a sandbox can do that, and so can the kernel's mitigations",
    };
    let percent = (share * 100.0).floor().min(99.0);
    write!(
        f,
        "the call itself took {percent:.0}% of each read's time or more, which could hide a \
         window; {cause}"
    )
}

fn write_mild(f: &mut Formatter<'_>, slowdown: f64, place: impl Display) -> fmt::Result {
    let slowdown = rounded_slowdown(slowdown, 2);
    write!(
        f,
        "it is {slowdown:.2}x slower at {place}, which is real but short of the \
         {AFFECTED_FROM:.1}x that counts as affected"
    )
}
