//! The site says who runs it and what it hands out, and invents nothing.

use std::fs;
use std::process::Command;

use jiff::{SignedDuration, Timestamp};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::harness::{SERVER, Site, client, run};

const NAME: &str = "Example <Lab> & $(touch ran) 'Co'";
const SOURCE: &str = "https://example.org/offsetbench";
const WARNING: &str = "this public site does not say who runs it";

#[test]
fn the_operator_is_named_wherever_a_visitor_would_ask() {
    let site = Site::start_with(&[
        "--public-url=https://site.test",
        &format!("--operator={NAME}"),
        "--contact=team@example.org",
        &format!("--source-url={SOURCE}"),
    ]);
    assert!(!site.log().contains(WARNING));

    for path in ["/", "/cpus", "/method", "/no-such-page"] {
        let page = site.get(path);
        assert!(page.select("footer")[0].contains(NAME), "{path}");
        let links = page.links("footer a");
        for link in ["/about", "mailto:team@example.org", SOURCE] {
            assert!(links.contains(&link.to_owned()), "{path} lacks {link}");
        }
    }
    for path in ["/about", "/privacy"] {
        let text = site.get(path).is(200).select("main").remove(0);
        assert!(text.contains(NAME) && text.contains("team@example.org"), "{text}");
    }

    let installer = site.get("/install.sh");
    for value in [NAME, "team@example.org", SOURCE] {
        let lines: Vec<_> = installer.text().lines().filter(|line| line.contains(value)).collect();
        assert!(matches!(lines[..], [line] if line.starts_with('#')), "{lines:?}");
    }

    let security = site.get("/.well-known/security.txt").is(200);
    assert_eq!(security.header("content-type"), "text/plain; charset=utf-8");
    let field = |name| security.text().lines().find_map(|line| line.strip_prefix(name)).unwrap();
    assert_eq!(field("Contact: "), "mailto:team@example.org");
    assert_eq!(field("Canonical: "), "https://site.test/.well-known/security.txt");
    let lasts = Timestamp::now().duration_until(field("Expires: ").parse().unwrap());
    assert!(lasts.is_positive() && lasts < SignedDuration::from_hours(365 * 24));
}

#[test]
fn nothing_is_invented_and_only_a_public_server_warns() {
    let public = Site::start_with(&["--public-url=https://site.test", "--operator=Example Lab"]);
    assert!(public.log().contains(&format!("{WARNING}; set --contact, --source-url")));

    let local = Site::start();
    assert!(!local.log().contains(WARNING));
    assert_eq!(local.get("/about").is(200).select("#operator dd"), ["Not given."; 3]);
    assert!(local.get("/").links("footer a").iter().all(|link| link.starts_with('/')));
    local.get("/install.sh").has("# Operator: not given");
    local.get("/.well-known/security.txt").is(404);
}

#[test]
fn a_contact_that_leads_nowhere_is_refused() {
    run(Command::new(SERVER).arg("--contact=team")).ends(false, "expected an email address");
}

#[test]
fn each_download_shows_its_own_commit_and_checksum() {
    let builds = TempDir::new().unwrap();
    let dynamic = fs::read(client()).unwrap();
    fs::write(builds.path().join("offsetbench-x86_64-linux-gnu"), &dynamic).unwrap();
    let other_commit = "0123456789abcdef0123456789abcdef01234567";
    let other = format!("\0 (commit nothing) 0.1.1 (commit {other_commit}, modified)\0");
    fs::write(builds.path().join("offsetbench-x86_64-linux-static"), &other).unwrap();

    let site = Site::start_with(&["--client-dir", builds.path().to_str().unwrap()]);
    let shown = site.get("/about").is(200).select(".build dd");
    assert_eq!(shown[1], hex::encode(Sha256::digest(&dynamic)));
    assert_eq!(shown[2], format!("{other_commit} with changes that were not committed"));
    assert_eq!(shown[3], hex::encode(Sha256::digest(&other)));

    let commands = site.get("/about").select(".by-hand code");
    let by_hand = |commands: &str| {
        let mut shell = Command::new("sh");
        run(shell.args(["-c", commands]).current_dir(site.folder.path()).env("no_proxy", "*"))
    };
    // The selector has squeezed the two spaces that `sha256sum` wants.
    let commands = commands[0].replace(" offsetbench'", "  offsetbench'");
    by_hand(&commands.replace("-gnu", "-static")).ends(false, "FAILED");
    by_hand(&format!("{commands} && ./offsetbench --version")).ends(true, "offsetbench: OK");

    let version = run(Command::new(client()).arg("--version")).text;
    match run(Command::new("git").args(["rev-parse", "HEAD"])) {
        head if head.ok => {
            let commit = head.text.trim();
            assert!(version.contains(commit) && shown[0].contains(commit), "{version} {shown:?}");
        }
        _outside_a_repository => assert_eq!(shown[0], "This build does not say."),
    }
}

#[test]
fn a_static_build_is_named_only_where_there_is_one() {
    let builds = TempDir::new().unwrap();
    let site = Site::start_with(&["--client-dir", builds.path().to_str().unwrap()]);
    let names_it = || site.get("/about").select("article")[0].contains("static");
    fs::write(builds.path().join("offsetbench-x86_64-linux-gnu"), "one").unwrap();
    assert!(!names_it());
    fs::write(builds.path().join("offsetbench-x86_64-linux-static"), "other").unwrap();
    assert!(names_it());
}

#[test]
fn the_client_carries_the_notices_of_its_libraries() {
    let notices = run(Command::new(client()).arg("licenses"));
    for words in ["======== rustls ", "======== ring ", "Permission is hereby granted"] {
        notices.ends(true, words);
    }
}
