//! How the runs of a trial are pooled and worded.

use offsetbench_report::trial::{Call, Case, TrialId, Use};
use offsetbench_report::{Size, Summary};
use serde_json::{Value, json};

use super::sample::Page;
use super::{Sample, has};
use crate::builder::{RAPHAEL, Run, VERMEER_B0};
use crate::cohort::{Subject, listed_trials};
use crate::document::Block;

const SHA_256: &str = "ab12ab12ab12ab12ab12ab12ab12ab12ab12ab12ab12ab12ab12ab12ab12ab12";

fn sides(name: &str) -> [Value; 2] {
    [json!({"kind": "libc"}), json!({"kind": "file", "name": name, "sha256": SHA_256})]
}

/// NEW is `at_16` times as fast at distance 16, `elsewhere` in one other case, and else the same.
fn run(signature: u32, at_16: f64, elsewhere: f64) -> Run {
    let ratio = |case: Case| match (case.size, case.distance.index(), case.usage) {
        (size, 16, Use::Repeat) if size == Size::mib(64) => at_16,
        (size, 2064, Use::ThenRead) if size == Size::mib(16) => elsewhere,
        _ => 1.0,
    };
    Run::affected(signature).with_trial(sides("my_loop.c"), ratio)
}

fn id() -> TrialId {
    Summary::of(&run(VERMEER_B0, 1.0, 1.0).report()).trial.unwrap().id
}

fn page(sample: &Sample) -> Page {
    sample.page(Subject::Trial(id()))
}

/// The words of the page, which its text for a mail does not have.
fn prose(page: &Page) -> String {
    let words = |block: &Block| match block {
        Block::Answer(text) | Block::Paragraph(text) | Block::Note(text) => text.clone(),
        Block::Warning(text) | Block::Command(text) => text.clone(),
        Block::Facts(facts) => facts.iter().map(|(_, text)| text.as_str()).collect(),
        _ => String::new(),
    };
    Vec::from_iter(page.document.blocks().map(words)).join(" ")
}

/// For each row of the CSV at 64 MiB, distance 16, repeated: these columns.
fn in_the_window(page: &Page, columns: &[&str]) -> Vec<String> {
    let mut rows = page.csv();
    rows.retain(|row| {
        [&row["size"], &row["distance"], &row["use"]] == ["67108864", "16", "repeat"]
    });
    let line = |row: &std::collections::BTreeMap<String, String>| {
        Vec::from_iter(columns.iter().map(|&column| row[column].as_str())).join(" ")
    };
    rows.iter().map(line).collect()
}

#[test]
fn the_page_leads_with_the_wins_and_the_worst_loss_on_any_cpu() {
    let mut sample = Sample::default();
    sample.add(3, &[run(VERMEER_B0, 3.0, 0.9)]).add(1, &[run(RAPHAEL, 1.0, 0.5).guest()]);
    let page = page(&sample);
    assert_eq!(
        page.document.preview(),
        "NEW (my_loop.c) wins some cases on Zen 3. At best it is 3.0x faster at 64 MiB, distance \
         16, repeated, on Zen 3 Vermeer B0, bare metal (3 machines on 3 networks). The worst loss \
         on any CPU: 2.0x slower at 16 MiB, distance 2064, then read, on Zen 4 Raphael / Dragon Range \
         B2, virtual (1 machine, unconfirmed)."
    );
    let prose = prose(&page);
    has(&prose, &format!("my_loop.c, whose SHA-256 is {SHA_256}"));
    has(&prose, "offsetbench trial libc my_loop.c --sizes 16M..64M");
    let untried = prose.split_once("Nobody has tried it on").unwrap().1.split_once('.').unwrap().0;
    assert!(untried.contains("Zen 5") && !untried.contains("Zen 4"), "{untried}");
    insta::assert_snapshot!(page.document.to_text("https://example.org"));
}

#[test]
fn a_network_has_one_vote_and_an_outvoted_loss_is_still_told() {
    let mut sample = Sample::default();
    sample.add(3, &[run(VERMEER_B0, 3.0, 1.0)]).add_lab(10, &[run(VERMEER_B0, 0.5, 1.0)]);
    let outvoted = page(&sample);
    assert_eq!(
        in_the_window(&outvoted, &["outcome", "change", "machines", "votes"]),
        ["faster faster 3 3", "faster slower 10 1"]
    );
    has(&prose(&outvoted), "this loss: 2.0x slower at 64 MiB");
    has(&outvoted.text(), "0.50 64M+16 on 10");

    let mixed = page(sample.add(1, &[run(VERMEER_B0, 0.5, 1.0)]));
    assert_eq!(in_the_window(&mixed, &["outcome"]), ["mixed", "mixed"]);
    has(&prose(&mixed), "The worst loss on any CPU: 2.0x slower");
    has(&prose(&mixed), "11 of 14 machines, and others disagree");
}

#[test]
fn unclear_is_never_worded_as_no_loss() {
    let mut noisy = run(VERMEER_B0, 1.0, 1.0);
    noisy.0["trial"]["timings"][0]["rounds"] =
        json!([[1000000, 2000000], [1000000, 500000], [1000000, 1000000]]);
    let mut sample = Sample::default();
    let unclear = page(sample.add(1, &[noisy]));
    has(&prose(&unclear), "1 of 45 results are unclear and may hide one");
    has(&unclear.text(), "none clear");
    has(&prose(&page(sample.add(1, &[run(VERMEER_B0, 1.0, 1.0)]))), "No CPU shows a loss so far");
}

#[test]
fn libc_builds_stand_apart_only_where_they_disagree() {
    let on = |package, at_16| [run(VERMEER_B0, at_16, 1.0).on("Debian 12", package)];
    let mut sample = Sample::default();
    sample.add(2, &on("2.39-1", 3.0)).add(1, &on("2.41-1", 2.6));
    let columns = ["libc", "change", "machines"];
    assert_eq!(in_the_window(&page(&sample), &columns), ["glibc 2.39-1; glibc 2.41-1 faster 3"]);

    sample.add(1, &on("2.36-9", 1.0));
    assert_eq!(
        in_the_window(&page(&sample), &columns),
        ["glibc 2.39-1; glibc 2.41-1 faster 3", "glibc 2.36-9 same 1"]
    );
    has(&page(&sample).text(), "bare metal, glibc 2.36-9");
}

#[test]
fn a_machine_counts_by_its_last_result_in_each_case() {
    let mut other_sizes = run(VERMEER_B0, 1.0, 0.8);
    other_sizes.0["trial"]["timings"].as_array_mut().unwrap().truncate(15);
    let mut sample = Sample::default();
    let page =
        page(sample.add(1, &[run(VERMEER_B0, 2.0, 0.5), run(VERMEER_B0, 3.0, 0.5), other_sizes]));
    assert_eq!(in_the_window(&page, &["ratio", "machines"]), ["3 1"]);
    has(&prose(&page), "on any CPU: 1.25x slower");
}

#[test]
fn a_run_that_ignored_a_tunable_or_was_emulated_is_not_counted() {
    let call = Call::one_page().matchup.id();
    let honest = Run::affected(VERMEER_B0).with_first_call(|_| 2.0);
    let ignored = honest
        .clone()
        .with("/trial/ignored_tunables", "glibc.cpu.x86_non_temporal_threshold=8388608");
    let mut sample = Sample::default();
    sample.add(1, &[ignored, honest.under(b"TCGTCGTCGTCG")]);
    let prose = prose(&sample.page(Subject::Trial(call)));
    has(&prose, "No run of this trial counts yet");
    has(&prose, "Not counted here: 2 runs");
}

#[test]
fn a_trial_is_listed_from_two_networks_under_the_first_name_of_its_file() {
    let listed = |sample: &Sample| {
        Vec::from_iter(
            listed_trials(&sample.index).iter().map(|trial| trial.matchup.new.to_string()),
        )
    };
    let mut sample = Sample::default();
    assert_eq!(listed(sample.add_lab(5, &[run(VERMEER_B0, 3.0, 1.0)])), ["one-page"]);
    sample.add(1, &[Run::affected(RAPHAEL).with_trial(sides("renamed.c"), |_| 1.0)]);
    assert_eq!(listed(&sample), ["one-page", "my_loop.c"]);
}

#[test]
fn the_table_for_a_commit_message_keeps_the_worst_losses_within_20_lines() {
    const CLOSING_LINES: usize = 5;
    let mut sample = Sample::default();
    for stepping in 0..16 {
        let loss = 0.9 - f64::from(stepping) / 50.0;
        sample.add(1, &[run(VERMEER_B0 + stepping, 3.0, loss)]);
        sample.add(1, &[run(VERMEER_B0 + stepping, 1.0, 0.95).on("Debian 12", "2.36-9+deb12u14")]);
    }
    let text = page(&sample).document.to_text("https://example.org");
    assert!(text.lines().count() + CLOSING_LINES <= 20, "{text}");
    assert!(text.lines().all(|line| line.len() <= 72), "{text}");
    has(&text, "0.60 16M+2064 read");
    has(&text, "more rows, with no worse loss");
}
