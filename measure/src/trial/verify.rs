//! A function that skips its work is fast, so nothing is timed until its bytes are seen to be right.

use anyhow::{Context, Result, bail};
use offsetbench_report::trial::{Function, SIZES};
use offsetbench_report::{Distance, Size, SizeRange};

use crate::bench::{Copier, Launch, RealBench, TimedCase};
use crate::host;
use crate::timer::Timer;

/// Implementations treat the shortest calls in many different ways, so each of these is tried.
const EVERY_SIZE_UP_TO: u64 = 520;
/// Larger calls take milliseconds, so they are tried at one odd size only.
const SEVERAL_ODD_SIZES_UP_TO: Size = Size::mib(1);

/// Checks each of the `timed` sizes at every distance, and odd sizes from 0 to the largest that
/// any trial times.
pub(crate) fn verify_bytes(launch: &Launch, function: Function, timed: SizeRange) -> Result<()> {
    let largest = host::largest_pair_of_buffers(SIZES[SIZES.len() - 1]);
    let mut bench = RealBench::for_workers(Timer::calibrate(), largest);
    bench.launch(vec![launch.clone()], largest)?;
    for case in cases(function, timed).into_iter().filter(|case| case.size <= largest) {
        let call =
            || format!("a {} of {} at distance {}", function.name(), case.size, case.distance);
        let fault = bench.check(0, case).with_context(|| format!("in {}", call()))?;
        if let Some(fault) = fault {
            bail!("{} is wrong, so nothing was timed: in {}, it {fault}", launch.name, call());
        }
    }
    Ok(())
}

/// The smallest first, since a fault is easiest to study there.
fn cases(function: Function, timed: SizeRange) -> Vec<TimedCase> {
    let case = |size, distance| TimedCase::new(Copier::of_libc(function), size, distance);
    let mut odd_sizes = Vec::from_iter(0..=EVERY_SIZE_UP_TO);
    let mut cases = Vec::new();
    for size in SIZES {
        if timed.contains(size) {
            cases.extend(function.distances().iter().map(|&distance| case(size, distance)));
        }
        odd_sizes.push(size.0 - 1);
        if size <= SEVERAL_ODD_SIZES_UP_TO {
            odd_sizes.extend([size.0, size.0 + 1, size.0 / 2 * 3 + 37]);
        }
    }
    // Seeded, so that a fault shows in every run or in none.
    let mut rng = fastrand::Rng::with_seed(1);
    for size in odd_sizes {
        let reach = if rng.bool() { 512 } else { Distance::COUNT as i64 };
        let mut odd = case(Size(size), Distance::wrapping(rng.i64(0..reach)));
        if function == Function::Memcpy {
            odd.src_offset = Distance::wrapping(rng.i64(..));
        }
        odd.byte = [0, 0x85][rng.usize(..2)];
        cases.push(odd);
    }
    cases.sort_by_key(|case| case.size);
    cases
}
