//! A family's mail about slow large copies.

use offsetbench_report::trial::{Case, Use};

use super::sample::Page;
use super::{Sample, has};
use crate::builder::{RAPHAEL, Run, VERMEER_B0};
use crate::cohort::Subject;
use crate::machines::{CEZANNE, MILAN};

fn case(sample: &Sample, family: &str) -> Page {
    sample.page(Subject::Case { family: family.into() })
}

/// One page is 3x faster at distance 16, and `loss` times slower into fresh pages elsewhere.
fn gains_in_the_window(loss: f64) -> impl Fn(Case) -> f64 {
    move |case| match (case.distance.index(), case.usage) {
        (16, _) => 3.0,
        (2064, Use::Fresh) if case.size.0 == 64 << 20 => 1.0 / loss,
        _ => 1.0,
    }
}

#[test]
fn the_mail_from_real_runs() {
    let mut sample = Sample::default();
    sample.add(1, &[Run::milan("2.39")]).add(1, &[Run::genoa()]);
    insta::assert_snapshot!(case(&sample, "zen-3").document.to_text("https://example.org"));
}

#[test]
fn the_cost_comes_from_the_trial_alone() {
    let mut sample = Sample::default();
    sample.add(2, &[Run::milan("2.39")]);
    has(&case(&sample, "zen-3").text(), "Cost: not measured yet");

    sample.add(1, &[Run::affected(MILAN).with_first_call(gains_in_the_window(1.1))]);
    sample.add(2, &[Run::clean(RAPHAEL).with_first_call(gains_in_the_window(1.3))]);
    let text = case(&sample, "zen-3").text();
    has(&text, "on Zen 3, one page was at worst 1.10x slower (64 MiB, distance 2064, into fresh");
    has(&text, "Outside this family, one page was at worst 1.30x slower");
}

#[test]
fn a_stepping_without_the_window_is_not_blamed() {
    let mut sample = Sample::default();
    sample.add(1, &[Run::milan("2.39").on_stepping(VERMEER_B0)]);
    sample.add(5, &[Run::milan("2.39").on_stepping(CEZANNE).without_large_window()]);
    let text = case(&sample, "zen-3").text();
    has(&text, "slower on some Zen 3 at");
    has(&text, "Seen on Vermeer B0: 1 of 6 machines (virtual, unconfirmed). Not seen on Cezanne");
}

#[test]
fn a_family_without_the_finding_says_so_in_two_lines() {
    let mut sample = Sample::default();
    sample.add(2, &[Run::genoa()]).add(1, &[Run::affected(VERMEER_B0).large_copies(4)]);
    for (family, words) in [
        ("zen-4", "no slow window on 2 machines"),
        ("zen-5", "Nobody has measured"),
        ("zen-3", "no run has confirmed it"),
    ] {
        let page = case(&sample, family);
        has(&page.text(), words);
        assert!(page.document.to_text("https://example.org").lines().count() <= 2, "{family}");
    }
}

#[test]
fn the_mail_stays_short_on_a_full_site() {
    const CLOSING_LINES: usize = 5;
    let mut sample = Sample::default();
    for stepping in 0..14 {
        let guest = Run::milan("2.36").on_stepping(VERMEER_B0 + stepping);
        let bare_metal = Run::both_windows(MILAN - 1 + stepping, "2.39");
        sample.add(3, &[guest.clone().with_first_call(gains_in_the_window(1.2)), guest]);
        sample.add(3, &[bare_metal]);
        sample.add(3, &[Run::milan("2.39").on_stepping(CEZANNE + stepping).without_large_window()]);
    }
    for model in [0x80f11, 0x800f82, 0x830f10, 0xa60f12, 0xb40f40, 0xa40f41, 0x860f01] {
        sample.add(2, &[Run::affected(model).large_copies(4).with_first_call(|_| 0.5)]);
    }
    let text = case(&sample, "zen-3").document.to_text("https://example.org");
    has(&text, "Subject: ");
    assert!(text.lines().count() + CLOSING_LINES < 60, "{text}");
}
