//! Whether trials find planted losses, invent none, and agree with an independent program. Each
//! figure is taken on an idle CPU, and then beside the rival.

use std::env;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use offsetbench_report::trial::{Cell, Change, Use};

use crate::harness::{Bench, Run, median, timed};

const PLANTED: &str = include_str!("../planted_loss.c");

pub(crate) fn cost(bench: &Bench) {
    idle_and_beside_the_rival(bench, || {
        for sizes in ["16K..256K", "64..64M"] {
            let run = trial(bench, "libc", sizes);
            let (called, unclear) = (count(&run, is_called), count(&run, is_unclear));
            println!(
                "    {sizes}: {:.1} s, {:.0} MiB resident; of {} cases, {called} called and \
                 {unclear} unclear",
                run.seconds,
                run.resident_mib,
                cells(&run).len()
            );
        }
    });
}

pub(crate) fn false_alarms(bench: &Bench) {
    let sizes = env::var("BENCH_SIZES").unwrap_or_else(|_| "64..1M".to_owned());
    idle_and_beside_the_rival(bench, || {
        let runs = series(bench, "libc", &sizes);
        let alarms = runs.iter().filter(|run| count(run, is_called) > 0).count();
        println!("    {alarms} of {} trials of libc against itself call a change", runs.len());
        for cell in runs.iter().flat_map(cells).filter(is_called) {
            println!("      {}: {}", cell.case, cell.words());
        }
    });
}

pub(crate) fn small_planted_loss(bench: &Bench) {
    planted_loss(bench, 5, "4K..1M");
}

pub(crate) fn large_planted_loss(bench: &Bench) {
    planted_loss(bench, 15, "64M");
}

/// The loss is planted in the copy. Reads and page faults dilute it, so the repeated cases count.
fn planted_loss(bench: &Bench, percent: u32, sizes: &str) {
    let side = planted_side(bench, percent);
    idle_and_beside_the_rival(bench, || {
        let runs = series(bench, side.to_str().unwrap(), sizes);
        let is_found = |cell: &Cell| cell.change == Change::Slower;
        let found = runs.iter().filter(|run| count(run, is_found) > 0).count();
        println!("    a loss of {percent}% at {sizes} was found in {found} of {}", runs.len());

        let mut repeated: Vec<_> = runs.iter().flat_map(cells).collect();
        repeated.retain(|cell| cell.case.usage == Use::Repeat);
        repeated.sort_by_key(|cell| cell.case.size);
        for of_size in repeated.chunk_by(|a, b| a.case.size == b.case.size) {
            let found = of_size.iter().filter(|cell| is_found(cell)).count();
            let ratio = median(of_size.iter().map(|cell| cell.ratio));
            let (size, all) = (of_size[0].case.size, of_size.len());
            println!(
                "      {size:>7}: in {found} of {all} repeated cases, at a ratio of {ratio:.3}"
            );
        }
    });
}

pub(crate) fn against_the_yardstick(bench: &Bench) {
    let Some(yardstick) = bench.yardstick("paired") else { return };
    let (side, object) = (planted_side(bench, 10), bench.work.join("planted.so"));
    let flags = ["-O2", "-march=native", "-fno-builtin", "-fPIC", "-shared", "-o"];
    timed(Command::new("cc").args(flags).arg(&object).arg(&side));
    idle_and_beside_the_rival(bench, || {
        let run = trial(bench, side.to_str().unwrap(), "4K..1M");
        let mut gaps = Vec::new();
        for cell in cells(&run).iter().filter(|cell| cell.case.usage == Use::Repeat) {
            let mut paired = bench.pinned("0", &yardstick);
            paired.arg("-").arg(&object);
            paired.args([cell.case.size.0.to_string(), cell.case.distance.to_string()]);
            let theirs: f64 = timed(&mut paired).text.split(' ').next().unwrap().parse().unwrap();
            let gap = (cell.ratio - theirs).abs();
            if gap > 0.02 {
                println!("      {}: ours {:.3}, reference {theirs:.3}", cell.case, cell.ratio);
            }
            gaps.push(gap);
        }
        let close = gaps.iter().filter(|&&gap| gap <= 0.02).count();
        let (all, middle) = (gaps.len(), median(gaps));
        println!("    {close} of {all} ratios lie within 0.02; the median gap is {middle:.3}");
    });
}

fn idle_and_beside_the_rival(bench: &Bench, measure: impl Fn()) {
    println!("  idle");
    measure();
    println!("  beside the rival");
    if let Some(_rival) = bench.rival() {
        measure();
    }
}

fn planted_side(bench: &Bench, percent: u32) -> PathBuf {
    let file = bench.work.join("planted.c");
    fs::write(&file, format!("#define LOSS_PERCENT {percent}\n{PLANTED}")).unwrap();
    file
}

fn series(bench: &Bench, new: &str, sizes: &str) -> Vec<Run> {
    let trials = env::var("BENCH_TRIALS").map_or(20, |count| count.parse().unwrap());
    (0..trials).map(|_| trial(bench, new, sizes)).collect()
}

fn trial(bench: &Bench, new: &str, sizes: &str) -> Run {
    bench.measure("0", &["trial", "libc", new, "--sizes", sizes])
}

fn cells(run: &Run) -> Vec<Cell> {
    run.report.trial.as_ref().unwrap().summary().cells
}

fn count(run: &Run, wanted: impl Fn(&Cell) -> bool) -> usize {
    cells(run).into_iter().filter(wanted).count()
}

fn is_called(cell: &Cell) -> bool {
    matches!(cell.change, Change::Faster | Change::Slower)
}

fn is_unclear(cell: &Cell) -> bool {
    cell.change == Change::Unclear
}
