use std::collections::BTreeSet;

use serde_json::json;

use crate::builder::{RAPHAEL, REAL_REPORT, Run, VERMEER_B0, VERMEER_B2};
use crate::harness::Site;

/// Follows every link within the site, and gives what it found.
fn crawl(
    site: &Site,
    mut pending: Vec<String>,
    check: impl Fn(&str, &crate::harness::Reply),
) -> BTreeSet<String> {
    let mut seen = BTreeSet::new();
    while let Some(path) = pending.pop() {
        if !seen.insert(path.clone()) {
            continue;
        }
        let reply = site.get(&path);
        assert_eq!(reply.status, 200, "{path}");
        check(&path, &reply);
        // Unmeasured steppings are all alike, and so are the splits of most families.
        let is_leaf = ["/cpus/", "/families/"].iter().any(|prefix| path.starts_with(prefix))
            && !path.contains("19-21-0")
            && path.split('?').next() != Some("/families/zen-3");
        if reply.header("content-type").starts_with("text/html") && !is_leaf {
            pending.extend(
                reply
                    .links("a[href^='/'], link[href^='/']")
                    .iter()
                    .map(|link| link.split('#').next().unwrap().to_owned()),
            );
        }
    }
    seen
}

#[test]
fn an_empty_site_has_no_dead_link_and_shows_no_result() {
    let site = Site::start();
    assert!(crawl(&site, vec!["/".into()], |_, _| {}).contains("/cpus/amd-1a-44-0"));
    let home = site.get("/");
    assert!(home.select(".grid").is_empty() && home.select("#published tbody tr").len() == 7);
    site.get("/method").has("slowdown of 2.0x").has("up to 1.6x");
}

#[test]
fn every_page_links_soundly_fits_a_mail_and_keeps_markup_as_text() {
    const MARKUP: &str = "=<img src=x>\"'</title>&é";
    let site = Site::start();
    let hostile = Run::affected(VERMEER_B0)
        .branded(MARKUP)
        .with("/system/distro", MARKUP)
        .with("/system/libc/package", MARKUP.repeat(7))
        .with("/points/-", json!({"suite": MARKUP, "routine": MARKUP, "mb_per_s": [1]}));
    let real = Run(serde_json::from_str(REAL_REPORT).unwrap());
    for (i, run) in (0..).zip([&hostile, &real, &Run::affected(VERMEER_B2), &Run::clean(RAPHAEL)]) {
        site.upload(run, i, i);
    }
    let compare =
        format!("/compare?cohort=family:zen-3&cohort=cpu:amd-19-61-2&cohort=run:{}", real.id());
    let start = vec![
        "/".into(),
        format!("/runs/{}", real.id()),
        site.freeze("/libc"),
        site.freeze("/cpus/amd-19-21-0?by=libc"),
        compare,
    ];
    let seen = crawl(&site, start, |path, reply| {
        match reply.header("content-type").split(';').next().unwrap() {
            "text/html" | "image/svg+xml" => assert!(
                !reply.text().contains("<img src=x") && !reply.text().contains("NaN"),
                "{path}"
            ),
            "text/plain" if !["/install.sh", "/copies.c"].contains(&path) => {
                assert!(reply.fits_a_mail(), "{path}\n{}", reply.text());
            }
            "text/csv" => {
                let rows: Vec<_> = csv::Reader::from_reader(&reply.body[..])
                    .into_records()
                    .map(Result::unwrap)
                    .collect();
                assert!(rows.iter().flatten().all(|cell| !cell.starts_with('=')), "{path}");
            }
            _ => {}
        }
    });
    for path in [
        "/families/zen-3/sweep.svg?by=kernel",
        "/cpus/amd-19-21-0/ladder.svg",
        &format!("/runs/{}/ladder.svg", real.id()),
    ] {
        assert!(seen.contains(path), "{path}");
    }
    assert_eq!(site.get(&format!("/runs/{}", hostile.id())).select("h1"), [MARKUP]);
    assert_eq!(
        site.get(&format!("/runs/{}", real.id())).select("#suite-small-copy tbody tr").len(),
        4
    );
    let home = site.get("/");
    assert_eq!(
        home.select(".row th")[..3],
        [
            "Vermeer B0 amd-19-21-0 · Ryzen 5000 desktop, such as the 5900X",
            "Vermeer B2 amd-19-21-2 · Ryzen 5000 desktop from 2022, such as the 5800X3D",
            "Raphael / Dragon Range B2 amd-19-61-2 · Ryzen 7000 desktop, such as the 7950X"
        ]
    );
    assert!(!home.links("#wanted a").contains(&"/cpus/amd-19-21-0".into()));
}

#[test]
fn a_runs_page_has_its_verdicts_marks_and_command() {
    let (site, run) =
        (Site::start(), Run::affected(VERMEER_B0).with("/system/libc/rep_movsb_threshold", 2112));
    site.upload(&run, 1, 1);
    let page = site.get(&format!("/runs/{}", run.id()));
    assert_eq!(
        page.select(".card b"),
        ["affected, 24x", "affected, 24x", "affected, 7.1x", "not measured"]
    );
    assert_eq!(page.select("svg .mark"), ["malloc", "CPython", "rep movsb"]);
    assert!(page.select("svg title").contains(&"distance 1 read: 1.42".into()));
    assert!(
        page.select("#repeat code")[0]
            .starts_with("memcpy_loop -b 524287 -p 7629 -r 3 -t mmap -S 0 -D 16")
    );
}

#[test]
fn unknown_things_are_404_and_bad_parameters_400() {
    let site = Site::start();
    let id = Run::clean(RAPHAEL).id().to_owned();
    for path in [
        "/nope",
        "/cpus/5950X",
        "/families/zen-9",
        "/runs/7",
        &format!("/runs/{id}"),
        "/snapshots/00",
        "/snapshots/%00",
        "/cpus/amd-19-21-0/x.svg",
        "/download/..%2Foffsetbench-server",
    ] {
        assert_eq!(site.get(path).is(404).select("form[action='/lookup']").len(), 1);
    }
    site.get(&format!("/compare?cohort=family:zen-3&cohort=run:{id}")).is(404);
    for (path, words) in [
        ("/families/zen-3?by=colour", "microcode"),
        ("/cpus/amd-19-21-0?page=0", "page"),
        ("/compare?cohort=family:zen-3", "2 to 6"),
        ("/compare.txt", "2 to 6"),
        ("/api/v1/runs?per_page=201", "200"),
    ] {
        site.get(path).is(400).has(words);
    }
    assert_eq!(site.get("/api/v2").is(404).json()["status"], 404);
    assert_eq!(site.request("PUT", "/api/v1/runs", &[], b"x").is(405).json()["status"], 405);
}

#[test]
fn a_family_that_got_its_name_leaves_a_redirect() {
    let site = Site::start();
    site.upload(&Run::clean(RAPHAEL), 1, 1);
    assert_eq!(
        site.get("/families/amd-19.txt?by=libc").is(307).header("location"),
        "/families/zen-4.txt?by=libc"
    );
    site.upload(&Run::clean(0x00c0_0f20), 1, 1);
    assert_eq!(site.get("/families/amd-1b").is(200).links(".grid th a"), ["/cpus/amd-1b-02-0"]);
}

#[test]
fn pages_are_compressed_and_revalidated() {
    let site = Site::start();
    let (plain, packed) = (
        site.get("/cpus"),
        site.request("GET", "/cpus?junk=1", &[("accept-encoding", "br, gzip")], b""),
    );
    assert_eq!(
        std::io::read_to_string(flate2::read::GzDecoder::new(&packed.body[..])).unwrap(),
        plain.text()
    );
    let revalidate =
        || site.request("GET", "/cpus", &[("if-none-match", plain.header("etag"))], b"").status;
    assert_eq!(revalidate(), 304);
    site.upload(&Run::clean(RAPHAEL), 1, 1);
    assert_eq!(revalidate(), 200);
}

#[test]
fn the_api_describes_each_of_its_routes() {
    let site = Site::start();
    let description = site.get("/api/v1/openapi.json").json();
    for reference in description.to_string().split("#/components/schemas/").skip(1) {
        let name = reference.split('"').next().unwrap();
        assert!(description["components"]["schemas"][name].is_object(), "{name}");
    }
    assert_eq!(site.get("/api").select(".operation").len(), 13);
}
