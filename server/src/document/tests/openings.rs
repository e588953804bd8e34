//! The sentences that pages open with.

use super::{Sample, cpu};
use crate::builder::{RAPHAEL, Run, VERMEER_B0, VERMEER_B2};
use crate::cohort::Subject;
use crate::machines::{GRANITE_RIDGE, MATISSE};

#[test]
fn the_overview_says_where_it_is_slow_and_how_sure_that_is() {
    let mut sample = Sample::default();
    let opening = |sample: &Sample| sample.page(Subject::Overview).opening();
    assert_eq!(opening(&sample), "Nobody has measured this yet.");
    sample.add(1, &[Run::clean(GRANITE_RIDGE)]);
    assert_eq!(
        opening(&sample),
        "Not slow on the Zen 5 CPUs measured so far. None of this is confirmed yet."
    );

    for signature in [MATISSE, VERMEER_B0, RAPHAEL] {
        sample.add(3, &[Run::affected(signature)]);
    }
    let intel = include_bytes!("../../../data/reference/skylake.json");
    sample.add(3, &[Run(serde_json::from_slice(intel).unwrap())]);
    let said = "on Zen 2, 3 and 4. Not on the Zen 5 or Intel CPUs measured so far. Not yet confirmed for Zen 5.";
    assert_eq!(opening(&sample), format!("Slow {said}"));
    assert_eq!(sample.page(Subject::Matrix).opening(), format!("rep movsb is slow {said}"));
}

#[test]
fn a_lone_dissent_is_told_beside_the_answer_and_a_confirmed_one_changes_it() {
    let mut sample = Sample::default();
    sample.add(3, &[Run::affected(VERMEER_B0)]).add(1, &[Run::clean(VERMEER_B2)]);
    assert_eq!(
        sample.page(Subject::Matrix).opening(),
        "rep movsb is slow on Zen 3. For Zen 3, an unconfirmed result says \"not affected\"."
    );
    assert_eq!(
        sample.add(2, &[Run::clean(VERMEER_B2)]).page(Subject::Matrix).opening(),
        "rep movsb is slow on Zen 3 for some machines, and not for others."
    );
}

#[test]
fn a_stepping_gives_its_slowdown_its_window_and_its_evidence() {
    let mut sample = Sample::default();
    sample.add(3, &[Run::affected(VERMEER_B0)]).add(1, &[Run::clean(VERMEER_B0).guest()]);
    assert_eq!(
        sample.page(cpu("amd-19-21-0")).opening(),
        "On bare metal, rep movsb is 24x slower when the destination lies 1..31 bytes past the \
         source, modulo 4096 (3 machines on 3 networks, confirmed). In virtual machines, rep movsb \
         is not affected (1 machine, unconfirmed)."
    );
}

#[test]
fn the_libc_page_names_the_exposed_distributions_and_their_sizes() {
    let mut sample = Sample::default();
    sample.add(3, &[Run::affected(VERMEER_B0).on("Debian 12", "2.36-9")]);
    let fedora = Run::affected(VERMEER_B0).on("Fedora Linux 41", "2.40-17.fc41");
    sample.add(3, &[fedora.fixed().large_copies(4).crossover(16, 24)]);
    assert_eq!(
        sample.page(Subject::Libc).opening(),
        "memcpy is slow in Debian 12 (2113..524287 bytes). Not in Fedora Linux 41. A large memcpy \
         is slow in Fedora Linux 41 (from 24 MiB)."
    );
}
