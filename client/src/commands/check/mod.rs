//! `offsetbench check`. Its flags exist everywhere, but it samples only on x86-64 Linux.

mod options;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod sampling;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod saved;
#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
mod unsupported;

pub(crate) use self::options::CheckOptions;
#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
pub(crate) use self::unsupported::*;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
pub(crate) use self::{sampling::execute, saved::*};
