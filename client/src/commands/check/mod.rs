//! `offsetbench check`. Its flags exist everywhere, but it samples only on x86-64 Linux.

mod options;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod sampling;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod saved;

pub(crate) use self::options::CheckOptions;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
pub(crate) use self::sampling::execute;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
pub(super) use self::saved::show;

#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
pub(crate) fn execute(_: &CheckOptions) -> anyhow::Result<std::process::ExitCode> {
    use std::env::consts::{ARCH, OS};
    anyhow::bail!("cannot sample on {ARCH} {OS}: `check` works on x86-64 Linux only")
}

#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
pub(super) fn show(
    _: &[std::path::PathBuf],
    _: super::show::OutputFormat,
) -> Option<anyhow::Result<()>> {
    None
}
