//! Snapshots say for ever what they said in the release that made them.
//!
//! Those releases made the fixtures from synthetic and real runs, and gave the text and the CSV beside
//! each. Never regenerate them.

use std::fs;

use crate::harness::Site;

#[test]
fn a_snapshot_of_the_first_release_keeps_every_word_and_figure() {
    let site = Site::start();
    for (id, name) in ["cpus", "libc", "amd-19-01-1"].into_iter().enumerate() {
        let fixture = |suffix| {
            let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/snapshots-1");
            fs::read(format!("{folder}/{name}.{suffix}")).unwrap()
        };
        site.sql(&format!(
            "INSERT INTO snapshots (id, version, path, figures) VALUES ('{id}', 1, '/cpus', '\\x{}')",
            hex::encode(fixture("json.zst"))
        ));
        let reply = site.get(&format!("/snapshots/{id}.txt")).is(200);
        let (text, _link) = reply.text().split_once("Snapshot of").unwrap();
        assert_eq!(text, String::from_utf8(fixture("txt")).unwrap());
        assert!(site.get(&format!("/snapshots/{id}.csv")).body == fixture("csv"), "{name}");
    }
    // Today's rules would call this build exposed, by its worst stepping.
    let rows = site.get("/snapshots/1").select(".matrix tbody tr");
    assert!(rows.last().unwrap().starts_with("glibc 2.35-0ubuntu3.8 mixed 23.8x 2 of 5 machines"));
    assert!(site.get("/api/v1/snapshots/1").json()["runs"].is_null());
}

/// Beside each is also the HTML of its sections, up to the text for a mail.
#[test]
fn a_snapshot_of_format_2_keeps_every_word_figure_and_chart() {
    let site = Site::start();
    for (id, name) in ["zen-3", "libc"].into_iter().enumerate() {
        let fixture = |suffix| {
            let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/snapshots-2");
            zstd::decode_all(&fs::read(format!("{folder}/{name}.{suffix}.zst")).unwrap()[..])
                .unwrap()
        };
        let script = site.folder.path().join("snapshot.sql");
        let figures = hex::encode(zstd::bulk::compress(&fixture("json"), 1).unwrap());
        let insert = format!(
            "INSERT INTO snapshots (id, version, path, figures, taken_on) VALUES ('{id}', 2, '/cpus', '\\x{figures}', '2026-12-29')"
        );
        fs::write(&script, insert).unwrap();
        site.sql(&format!("\\i {}", script.display()));
        let served = |suffix: &str| {
            let reply = site.get(&format!("/snapshots/{id}{suffix}")).is(200);
            reply
                .text()
                .replace(&site.url, "SITE")
                .replace(&format!("/snapshots/{id}"), "/SNAPSHOT")
        };
        let expected = |suffix| String::from_utf8(fixture(suffix)).unwrap();
        assert!(served(".txt").starts_with(&expected("txt")), "{name}");
        assert!(served(".csv") == expected("csv"), "{name}");
        let words = |html: &str| html.split_whitespace().collect::<String>();
        assert!(words(&served("")).contains(&words(&expected("html"))), "{name}");
    }
}
