//! A run's worst case as commands for `memcpy_loop`, from ska-sa/katgpucbf.

use offsetbench_report::Distance;
use offsetbench_report::analysis::{Analysis, CPU_SWEEP_SIZE, JudgedSweep, Placement, Rung};

/// Each command copies about this much.
const BYTES_IN_ALL: u64 = 4_000_000_000;

/// Repeats the run's worst case, then a fast one. The commands pin no CPU, because a report does not
/// say which one was measured, and the reader may not be allowed to use it.
pub(super) fn memcpy_loop_command(analysis: &Analysis<'_>) -> Option<String> {
    let sweep = analysis.cpu_sweep.as_ref()?;
    let reading = Some(&sweep.reading);
    let rungs = analysis.ladder.rungs();
    let slow_rung = Rung::worst(&rungs).filter(|_| analysis.verdicts.libc.is_affected());
    let (function, size, slow) = match slow_rung {
        Some(rung) => ("", rung.size, Placement::Slow.distance(reading)),
        None => ("-f memcpy_rep_movsb ", CPU_SWEEP_SIZE, slowest_distance(sweep)?),
    };
    let bytes = size.0;
    let passes = (BYTES_IN_ALL / bytes).clamp(10, 1_000_000);
    let line = |distance: Distance| {
        format!("memcpy_loop {function}-b {bytes} -p {passes} -r 3 -t mmap -S 0 -D {distance}")
    };
    Some(format!("{}\n{}", line(slow), line(Placement::Ordinary.distance(reading))))
}

/// In the worst window, or else at the bottom of the dip that the control shares.
fn slowest_distance(sweep: &JudgedSweep<'_>) -> Option<Distance> {
    match (sweep.reading.worst(), sweep.reading.shared_dip) {
        (None, Some(dip)) => {
            dip.window.distances().min_by_key(|distance| sweep.rates[distance.index()])
        }
        _ => Some(Placement::Slow.distance(Some(&sweep.reading))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::builder::{Run, VERMEER_B0};

    #[test]
    fn the_command_that_repeats_a_run_pins_no_cpu() {
        let commands = memcpy_loop_command(&Analysis::of(&Run::affected(VERMEER_B0).report()));
        let commands = commands.unwrap();
        let ends = commands.lines().map(|line| line.split_once(" -S 0 ").unwrap().1);
        assert_eq!(Vec::from_iter(ends), ["-D 16", "-D 2064"]);
    }
}
