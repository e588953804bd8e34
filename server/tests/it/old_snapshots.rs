//! Snapshots say for ever what they said in the release that made them.
//!
//! The fixtures were made from synthetic and real runs. `snapshots-served` has rows of each format, with
//! every file that version 0.1 served for them. Never regenerate any of them.

use std::collections::BTreeMap;
use std::fs;

use serde::Deserialize;
use serde_json::json;

use crate::harness::{Reply, Site, eventually, until};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");
/// The address of the site that served the fixtures.
const SERVED_AT: &str = "https://offsetbench.example.org";

#[derive(Deserialize)]
struct Fixture {
    id: String,
    version: u32,
    path: String,
    taken_on: String,
    runs: Option<Vec<String>>,
    figures: String,
    /// By what follows the snapshot's address, such as `.txt`.
    served: BTreeMap<String, String>,
}

fn unpacked(file: &str) -> String {
    let packed = fs::read(format!("{FIXTURES}/{file}")).unwrap();
    String::from_utf8(zstd::decode_all(&packed[..]).unwrap()).unwrap()
}

fn fixtures(format: u32) -> BTreeMap<String, Fixture> {
    serde_json::from_str(&unpacked(&format!("snapshots-served/format-{format}.json.zst"))).unwrap()
}

/// Stores it as an older replica or a restored backup would.
fn store(site: &Site, fixture: &Fixture) {
    let Fixture { id, version, path, taken_on, .. } = fixture;
    let figures = hex::encode(zstd::bulk::compress(fixture.figures.as_bytes(), 1).unwrap());
    let runs =
        fixture.runs.as_ref().map_or("NULL".into(), |ids| format!("'{{{}}}'", ids.join(",")));
    let script = site.folder.path().join("snapshot.sql");
    let insert = format!(
        "INSERT INTO snapshots (id, version, path, taken_on, figures, runs)
         VALUES ('{id}', {version}, '{path}', '{taken_on}', '\\x{figures}', {runs})"
    );
    fs::write(&script, insert).unwrap();
    site.sql(&format!("\\i {}", script.display()));
}

fn once_converted(site: &Site, path: &str) -> Reply {
    eventually(path, || Some(site.get(path)).filter(|reply| reply.status != 503)).is(200)
}

fn between<'a>(html: &'a str, start: &str, end: &str) -> &'a str {
    html.split_once(start).unwrap().1.split_once(end).unwrap().0.trim()
}

#[test]
fn every_format_keeps_its_page_and_each_byte_of_its_text_csv_and_charts() {
    let site = Site::start_with(&["--public-url", SERVED_AT]);
    let all: Vec<_> = (1..=3).flat_map(fixtures).collect();
    all.iter().for_each(|(_, fixture)| store(&site, fixture));
    for (name, fixture) in &all {
        let path = format!("/snapshots/{}", fixture.id);
        for (suffix, expected) in &fixture.served {
            let reply = once_converted(&site, &format!("{path}{suffix}"));
            if !suffix.is_empty() {
                assert!(reply.text() == expected, "{name}{suffix} of format {}", fixture.version);
                continue;
            }
            for (start, end) in [(r#"<main id="main">"#, "</main>"), ("<title>", "og:site_name")] {
                let is_same = between(reply.text(), start, end) == between(expected, start, end);
                assert!(is_same, "{start} of {name} of format {}", fixture.version);
            }
            assert_eq!(reply.links("[rel=stylesheet]"), [format!("{path}/style.css")]);
        }
        site.get(&format!("{path}/style.css")).is(200).has(".matrix");
        assert_eq!(site.get(&format!("/api/v1{path}")).json()["runs"], json!(fixture.runs));
    }
}

/// These files were saved by the releases that made the snapshots.
#[test]
fn version_0_1_served_formats_1_and_2_as_they_were_first_served() {
    let (first, second) = (fixtures(1), fixtures(2));
    for name in ["cpus", "libc", "amd-19-01-1"] {
        let read = |suffix| fs::read_to_string(format!("{FIXTURES}/snapshots-1/{name}{suffix}"));
        assert!(first[name].figures == unpacked(&format!("snapshots-1/{name}.json.zst")));
        assert!(first[name].served[".txt"].starts_with(&read(".txt").unwrap()), "{name}");
        assert!(first[name].served[".csv"] == read(".csv").unwrap(), "{name}");
    }
    for (name, Fixture { id, figures, served, taken_on, .. }) in &second {
        let expected = |suffix| unpacked(&format!("snapshots-2/{name}{suffix}.zst"));
        let served = |suffix: &str| {
            let file = served[suffix].replace(SERVED_AT, "SITE").replace(taken_on, "2026-12-29");
            file.replace(&format!("/snapshots/{id}"), "/SNAPSHOT")
        };
        assert!(*figures == expected(".json"));
        assert!(served(".txt").starts_with(&expected(".txt")), "{name}");
        assert!(served(".csv") == expected(".csv"), "{name}");
        let words = |html: &str| html.split_whitespace().collect::<String>();
        assert!(words(&served("")).contains(&words(&expected(".html"))), "{name}");
    }
}

#[test]
fn a_damaged_snapshot_spoils_only_itself_and_links_follow_a_site_that_moves() {
    let mut site = Site::start_with(&["--public-url", SERVED_AT]);
    site.sql("INSERT INTO snapshots (id, version, path, figures) VALUES ('0bad', 3, '/cpus', 'x')");
    let overview = &fixtures(3)["overview"];
    store(&site, overview);
    let (old, new) =
        (format!("/snapshots/{}", overview.id), site.post("/snapshots", "path=/overview"));
    once_converted(&site, &old);
    site.get("/snapshots/0bad").is(503);
    until("it is logged", || site.log().contains(r#""snapshot":"0bad""#));

    site.kill();
    site.restart();
    for path in [&old, new.header("location")] {
        for suffix in ["", ".txt", ".csv", "/overview.svg"] {
            let file = site.get(&format!("{path}{suffix}")).has(&format!("{}{path}", site.url));
            assert!(!file.text().contains(SERVED_AT), "{path}{suffix}");
        }
    }
}

#[test]
fn a_new_snapshot_keeps_its_own_style_sheet_and_names_no_operator() {
    let site = Site::start_with(&["--operator", "The Operator"]);
    site.get("/cpus").has("The Operator");
    let path = site.freeze("/cpus");
    let page = site.get(&path).is(200);
    assert!(!page.text().contains("The Operator"));
    assert_eq!(page.links("[rel=stylesheet]"), [format!("{path}/style.css")]);
    assert!(site.get(&format!("{path}/style.css")).body == site.get("/static/site.css").body);
}
