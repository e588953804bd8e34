//! The feed announces each change once.

use crate::builder::{Run, VERMEER_B0};
use crate::harness::{Site, eventually};
use crate::population::MATISSE;

const VERMEER: &str = "Zen 3 Vermeer B0, bare metal";

/// The ids and titles, the newest first, once there are so many. A page in demand may lag a moment.
#[track_caller]
fn entries(site: &Site, family: &str, count: usize) -> Vec<(String, String)> {
    eventually(&format!("the feed has {count} entries"), || {
        let feed = site.get(&format!("/feed.atom?family={family}")).is(200);
        let entries: Vec<_> =
            feed.select("entry id").into_iter().zip(feed.select("entry title")).collect();
        (entries.len() == count).then_some(entries)
    })
}

#[test]
fn ids_never_change_or_come_again_and_a_lost_confirmation_is_news() {
    let site = Site::start();
    let (mut runs, mut before) = (Vec::new(), Vec::new());
    for (machine, count) in [(1, 1), (2, 1), (3, 2), (4, 2)] {
        let run = Run::affected(VERMEER_B0);
        runs.push((site.upload(&run, machine, machine), run));
        before = entries(&site, "zen-3", count);
    }
    assert_eq!(before[1].1, format!("{VERMEER}: rep movsb affected, provisional (first result)"));
    assert_eq!(before[0].1, format!("{VERMEER}: rep movsb affected, now confirmed"));

    let delete = |number: usize| site.delete(runs[number].1.id(), &runs[number].0).is(204);
    delete(0);
    assert_eq!(entries(&site, "zen-3", 2), before);
    delete(1);
    let after = entries(&site, "zen-3", 3);
    assert_eq!(after[0].1, format!("{VERMEER}: rep movsb affected, no longer confirmed"));
    assert_eq!(after[1..], before);

    site.upload(&Run::affected(VERMEER_B0), 5, 5);
    let again = entries(&site, "zen-3", 4);
    assert!(again[0].1 == before[0].1 && after.iter().all(|(id, _)| *id != again[0].0));
}

#[test]
fn it_covers_every_verdict_and_libc_builds() {
    let site = Site::start();
    entries(&site, "", 0);
    site.upload(&Run::affected(VERMEER_B0), 1, 1);
    let build = "Debian 12, glibc 2.36, bare metal";
    assert_eq!(
        entries(&site, "", 2)[1].1,
        format!("{build}: memcpy affected, provisional (first result)")
    );

    site.upload(&Run::affected(VERMEER_B0).large_copies(4), 1, 1);
    let titles: Vec<_> = entries(&site, "", 4).into_iter().map(|(_, title)| title).collect();
    let change = "large memcpy affected, provisional (first result)";
    assert_eq!(titles[..2], [format!("{VERMEER}: {change}"), format!("{build}: {change}")]);
    assert!(site.get("/feed.atom").header("content-type").starts_with("application/atom+xml"));
    site.get("/feed.atom?family=zen-9").is(404);
}

#[test]
fn a_withdrawal_is_corrected_and_a_stepping_without_runs_leaves_no_trace() {
    let site = Site::start();
    let (dissent, forged) = (Run::clean(VERMEER_B0), Run::clean(MATISSE));
    site.upload(&Run::affected(VERMEER_B0), 1, 1);
    entries(&site, "zen-3", 1);
    let token = site.upload(&dissent, 2, 2);
    site.upload(&forged, 3, 3);
    assert_eq!(
        entries(&site, "zen-3", 2)[0].1,
        format!("{VERMEER}: rep movsb mixed, provisional (was affected)")
    );
    entries(&site, "zen-2", 1);

    site.delete(dissent.id(), &token).is(204);
    site.admin(&["hide", "run", forged.id(), "--reason", "forged"]).ends(true, "");
    assert_eq!(
        entries(&site, "zen-3", 3)[0].1,
        format!("{VERMEER}: rep movsb affected, provisional (was mixed)")
    );
    entries(&site, "zen-2", 0);
}

#[test]
fn a_network_that_keeps_changing_its_mind_has_only_its_latest_entries() {
    let site = Site::start();
    for (round, run) in
        (1..=8).zip([Run::affected(VERMEER_B0), Run::clean(VERMEER_B0)].iter().cycle())
    {
        site.upload(&run.again(), 1, 1);
        entries(&site, "zen-3", round.min(5));
    }
}
