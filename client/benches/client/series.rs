//! Many runs of one machine. Every distinct outcome is printed: which is right depends on the CPU.

use std::collections::BTreeMap;
use std::fs;

use offsetbench_report::{Summary, ThresholdAdvice, ThresholdKind, Topic, Verdict};

use crate::harness::{Bench, NEIGHBOUR_SECONDS, Neighbour, read_report};
use crate::yardsticks::words;

const RUNS: usize = 30;

pub(crate) fn idle(bench: &Bench) {
    print_all(&series(bench, "idle", &[]));
}

pub(crate) fn quick(bench: &Bench) {
    print_verdicts(&series(bench, "quick", &["--quick"]));
}

pub(crate) fn beside_a_spinner(bench: &Bench) {
    let mut spinner = bench.pinned("0", "timeout");
    spinner.args([NEIGHBOUR_SECONDS, "sh", "-c", "while :; do :; done"]);
    let _spinner = Neighbour(spinner.spawn().unwrap());
    print_all(&series(bench, "spinner", &[]));
}

pub(crate) fn beside_the_rival(bench: &Bench) {
    let Some(_rival) = bench.rival() else { return };
    let mut summaries = series(bench, "rival", &[]);
    print_all(&summaries);

    let idle = (0..RUNS).map(|run| bench.work.join(format!("idle-{run}.json")));
    summaries
        .extend(idle.filter(|file| file.exists()).map(|file| Summary::of(&read_report(&file))));
    println!("  with the idle runs: {}", contradictions(&summaries));
}

/// Reports already in the work folder are used again, so that an interrupted series can go on.
fn series(bench: &Bench, name: &str, arguments: &[&str]) -> Vec<Summary> {
    let summary = |run| {
        let file = bench.work.join(format!("{name}-{run}.json"));
        if !file.exists() {
            fs::write(&file, bench.measure("0", arguments).report.to_json()).unwrap();
        }
        Summary::of(&read_report(&file))
    };
    (0..RUNS).map(summary).collect()
}

fn print_all(summaries: &[Summary]) {
    print_verdicts(summaries);
    print_counts(summaries, "cure", |summary| {
        summary.advice.glibc_tunables.clone().unwrap_or_else(|| "none".into())
    });
    for kind in ThresholdKind::ALL {
        let threshold = |summary: &Summary| summary.thresholds.get(kind).clone();
        print_counts(summaries, kind.key(), |summary| threshold(summary).advice.key().into());
        print_counts(summaries, "", |summary| words(threshold(summary).measured));
    }
    let advice: Vec<_> = summaries.iter().flat_map(|summary| summary.thresholds.iter()).collect();
    let unclear =
        advice.iter().filter(|(_, threshold)| threshold.advice == ThresholdAdvice::Unclear);
    println!("  {} of {} pieces of advice are unclear", unclear.count(), advice.len());
    println!("  {}", contradictions(summaries));
}

fn print_verdicts(summaries: &[Summary]) {
    for &topic in Topic::ALL {
        print_counts(summaries, topic.key(), |summary| outcome(topic, summary.verdicts.on(topic)));
    }
}

fn outcome(topic: Topic, verdict: &Verdict) -> String {
    let mut parts = vec![verdict.word().to_owned()];
    for window in verdict.windows.iter().flatten() {
        parts.push(match topic {
            // Its far edge fades.
            Topic::LargeCopy => format!("{}..{}xx", window.first(), window.last().index() / 100),
            _ => window.to_string(),
        });
    }
    parts.extend(verdict.sizes.iter().flatten().map(ToString::to_string));
    parts.join(" ")
}

fn print_counts(summaries: &[Summary], label: &str, describe: impl Fn(&Summary) -> String) {
    let mut counts = BTreeMap::<_, usize>::new();
    for summary in summaries {
        *counts.entry(describe(summary)).or_default() += 1;
    }
    let counts: Vec<_> =
        counts.iter().map(|(outcome, count)| format!("{count} x {outcome}")).collect();
    println!("  {label:19} {}", counts.join("; "));
}

fn contradictions(summaries: &[Summary]) -> String {
    let (mut pairs, mut contradicting) = (0, 0);
    for (index, one) in summaries.iter().enumerate() {
        for other in &summaries[..index] {
            let mut thresholds = one.thresholds.iter();
            pairs += 1;
            if thresholds.any(|(kind, threshold)| threshold.contradicts(other.thresholds.get(kind)))
            {
                contradicting += 1;
            }
        }
    }
    format!("{contradicting} of {pairs} pairs give opposite advice or disjoint ranges")
}
