//! The feed's entries are stored, and outlast hides and restarts.

use crate::builder::{Run, VERMEER_B0};
use crate::harness::{Site, eventually, until};

/// The ids and titles, the newest first, once there are so many.
#[track_caller]
fn entries(site: &Site, count: usize) -> Vec<(String, String)> {
    eventually(&format!("the feed has {count} entries"), || {
        let feed = site.get("/feed.atom").is(200);
        let entries: Vec<_> =
            feed.select("entry id").into_iter().zip(feed.select("entry title")).collect();
        (entries.len() == count).then_some(entries)
    })
}

#[test]
fn a_hide_and_a_restore_repeat_nothing_and_a_deletion_leaves_no_trace() {
    let (mut site, run) = (Site::start(), Run::affected(VERMEER_B0));
    let token = site.upload(&run, 1, 1);
    let first = entries(&site, 2);
    assert!(first.iter().all(|(_, title)| title.ends_with("(first result)")), "{first:?}");
    assert!(site.get("/feed.atom").header("content-type").starts_with("application/atom+xml"));
    assert_eq!(site.get("/feed.atom?family=zen-3").select("entry").len(), 1);
    site.get("/feed.atom?family=zen-9").is(404);

    // A server that starts tidies the feed, and so deletes the entry that is planted here.
    let tidy = |site: &mut Site, left: &str| {
        site.kill();
        site.sql(
            "INSERT INTO news (subject, number, standings, path, title, summary)
             VALUES ('gone', 1, '{}', '/', '', '')",
        );
        site.restart();
        until("it has tidied", || site.sql("SELECT count(*) FROM news") == left);
    };
    site.moderate("hide", "run", run.id());
    entries(&site, 0);
    tidy(&mut site, "2");
    site.moderate("restore", "run", run.id());
    assert_eq!(entries(&site, 2), first);

    site.delete(run.id(), &token).is(204);
    entries(&site, 0);
    tidy(&mut site, "0");
}

#[test]
fn a_network_that_keeps_changing_its_mind_has_only_its_latest_entries() {
    let (site, run) = (Site::start(), Run::clean(VERMEER_B0));
    // The entries of a stepping without a run would be tidied away.
    site.upload(&run, 1, 1);
    entries(&site, 1);
    site.sql(
        "INSERT INTO news (subject, number, standings, path, title, summary)
         SELECT subject, n, '{}', path, n, '' FROM news, generate_series(2, 7) n",
    );
    site.upload(&run.again(), 1, 1);
    let titles: Vec<_> = entries(&site, 5).into_iter().map(|(_, title)| title).collect();
    assert_eq!(titles[1..], ["7", "6", "5", "4"]);
}
