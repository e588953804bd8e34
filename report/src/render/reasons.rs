//! The words for reasons and exclusions. Each is a clause, to follow a colon.

use std::fmt::{self, Display, Formatter};

use crate::analysis::{AFFECTED_FROM, CLEAN_UP_TO, Contradiction, Control, Exclusion, Reason};
use crate::format::METHOD;

const TRY_AGAIN: &str = "close other programs, plug in the power, and run again";

/// Why a run on a masked CPU is in no count, and what its owner can do.
pub const MASKED: &str = "the hypervisor hides the real CPU, so the result holds for this guest \
    but counts for no stepping or family. To show the real CPU, set the guest's CPU type to \"host\"";

/// A slowdown between the two thresholds is never rounded onto one of them.
pub(crate) fn rounded_slowdown(slowdown: f64, decimals: u32) -> f64 {
    let scale = f64::from(10u32.pow(decimals));
    let mut scaled = (slowdown * scale).round();
    if CLEAN_UP_TO < slowdown && slowdown < AFFECTED_FROM {
        scaled = scaled.clamp(CLEAN_UP_TO * scale + 1.0, AFFECTED_FROM * scale - 1.0);
    }
    scaled / scale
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
            Self::Overhead { share } => write_overhead(
                f,
                *share,
                "a tracer or a sandbox can do that, and so can the kernel's mitigations",
            ),
            Self::DearCalls { share, traced: true } => {
                write_overhead(f, *share, "a tracer was attached, so run again without it")
            }
            Self::DearCalls { share, traced: false } => write_overhead(
                f,
                *share,
                "calls are that dear in a sandbox, or under the kernel's mitigations",
            ),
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

fn write_overhead(f: &mut Formatter<'_>, share: f64, cause: &str) -> fmt::Result {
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

impl Display for Exclusion {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Emulated => {
                f.write_str("it ran under an emulator, whose timings say nothing about a CPU")
            }
            Self::OtherMethod(method) => {
                write!(f, "its figures (method {method}) are not comparable with method {METHOD}")
            }
            Self::ImpossibleRate { routine, rate } => {
                write!(f, "its {routine} rate of {rate} GB/s is impossible for one core")
            }
            Self::Contradiction(what) => write!(f, "its fingerprint contradicts itself: {what}"),
        }
    }
}

impl Display for Contradiction {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::FamilyBeforeX86_64 => "no x86-64 CPU has that family",
            Self::ForeignBrand => "the brand names another vendor",
            Self::ForeignMicrocode => "the microcode is for another stepping",
            Self::ErmsInKernelOnly => "the kernel lists ERMS but CPUID does not",
            Self::FsrmInKernelOnly => "the kernel lists FSRM but CPUID does not",
            Self::WslWithoutHypervisor => "WSL2 always has a hypervisor",
        })
    }
}
