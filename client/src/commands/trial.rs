//! `offsetbench trial`: times two ways to copy against each other.

use std::ffi::OsString;

use anyhow::Result;
use clap::Args;
use offsetbench_report::trial::{Function, SIZES};
use offsetbench_report::{Report, Size, SizeRange};

use super::delivery::Delivery;
use crate::state::State;
use crate::terminal::Detail;

const SIDES: &str = "\
A side is one of:
  libc           this machine's C library
  libc:TUNABLES  the same, with this as its GLIBC_TUNABLES
  DIR            a glibc build tree, or an unpacked package
  FILE.c FILE.S  a file that defines trial_memcpy or trial_memset. It is compiled
                 with cc and run as you, so try only a file that you trust
  a loop         for memcpy: vector, rep-movsb, one-page, two-pages or four-pages;
                 for memset: vector, rep-stosb or one-page

Examples:
  offsetbench trial libc my_loop.c --sizes 16M..64M
  offsetbench trial build-before build-after
  offsetbench trial libc libc:glibc.cpu.x86_rep_movsb_threshold=65536";

#[derive(Args)]
#[command(after_help = SIDES)]
pub(crate) struct TrialOptions {
    /// The side to compare with
    old: OsString,
    /// The side to try
    new: OsString,
    /// The function that both sides stand for
    #[arg(long, value_name = "memcpy|memset", default_value = "memcpy", value_parser = function)]
    function: Function,
    /// Time only these sizes, such as 16K..256K [default: 64..64M]
    #[arg(long, value_name = "A..B", value_parser = size_range)]
    sizes: Option<SizeRange>,
    /// How long the sides take turns; longer narrows the intervals [default: 3 to 51, by the sizes]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=3600))]
    seconds: Option<u64>,
    /// The logical CPU to measure
    #[arg(long, value_name = "N")]
    cpu: Option<usize>,
    #[command(flatten)]
    delivery: Delivery,
}

pub(crate) fn execute(options: &TrialOptions, state: &State) -> Result<()> {
    let detail = Detail::Brief { for_the_whole: &["show"] };
    options.delivery.deliver(state, detail, || measure(options)).map(drop)
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn measure(flags: &TrialOptions) -> Result<Report> {
    let options = offsetbench_measure::TrialOptions {
        old: flags.old.clone(),
        new: flags.new.clone(),
        function: flags.function,
        sizes: flags.sizes.unwrap_or(ALL_SIZES),
        time: flags.seconds.map(std::time::Duration::from_secs),
        cpu: flags.cpu,
    };
    super::measuring::with_progress(|listener| offsetbench_measure::trial(&options, listener))
}

#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
fn measure(_: &TrialOptions) -> Result<Report> {
    super::measuring::unsupported()
}

const ALL_SIZES: SizeRange = SizeRange::new(SIZES[0], SIZES[SIZES.len() - 1]);

fn function(name: &str) -> Result<Function, &'static str> {
    Function::ALL.into_iter().find(|known| known.name() == name).ok_or("expected memcpy or memset")
}

/// One size, or a range from which either end may be left out.
fn size_range(text: &str) -> Result<SizeRange, &'static str> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let end = |text: &str, if_absent| if text.is_empty() { Some(if_absent) } else { size(text) };
    match (end(first, ALL_SIZES.first()), end(last, ALL_SIZES.last())) {
        (Some(first), Some(last)) if first <= last => Ok(SizeRange::new(first, last)),
        (Some(_), Some(_)) => Err("the smaller size must come first"),
        _ => Err("expected a size or a range of sizes, such as 4096, 64K or 16K..256K"),
    }
}

/// Such as `4096`, `64K`, `64kb` or `64 KiB`. Each unit is a power of 1024.
fn size(text: &str) -> Option<Size> {
    let text = text.trim().to_lowercase();
    let digits = text.trim_end_matches(char::is_alphabetic);
    let shift = match &text[digits.len()..] {
        "" | "b" => 0,
        "k" | "kb" | "kib" => 10,
        "m" | "mb" | "mib" => 20,
        "g" | "gb" | "gib" => 30,
        _ => return None,
    };
    digits.trim().parse::<u64>().ok()?.checked_mul(1 << shift).map(Size)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_as_people_write_them() {
        for (text, range) in [
            ("16K..256K", "16K..256K"),
            ("16 KiB .. 262144", "16K..256K"),
            ("1mb..1G", "1M..1G"),
            ("64k", "64K..64K"),
            ("..1M", "64..1M"),
            ("16M..", "16M..64M"),
        ] {
            assert_eq!(size_range(text).unwrap().short(), range);
        }
        for text in ["1M..1K", "1.5M", "-1", "1T", "K", "1..2..3", "99999999999G", "1é"] {
            assert!(size_range(text).is_err(), "{text}");
        }
    }
}
