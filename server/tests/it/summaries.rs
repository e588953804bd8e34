//! What the pages of a mixed population say. A summary must never average a disagreement away.

use std::collections::BTreeMap;

use offsetbench_report::{Summary, Topic};
use serde_json::json;

use crate::builder::{RAPHAEL, Run, VERMEER_B0, VERMEER_B2};
use crate::harness::{Reply, Site};
use crate::population::{Population, point};

pub(crate) fn csv_rows(reply: &Reply) -> Vec<BTreeMap<String, String>> {
    csv::Reader::from_reader(&reply.body[..]).into_deserialize().map(Result::unwrap).collect()
}

/// The one element that has these words.
#[track_caller]
pub(crate) fn only(page: &Reply, selector: &str, words: &str) -> String {
    let all = page.select(selector);
    let found: Vec<_> = all.iter().filter(|text| text.contains(words)).collect();
    assert_eq!(found.len(), 1, "{words:?} in {all:#?}");
    found[0].clone()
}

/// A page's text without its line breaks.
pub(crate) fn prose(site: &Site, path: &str) -> String {
    site.get(path).is(200).text().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Starting a site is the slow part, so the checks that only read share one.
#[test]
fn a_mixed_population_is_summed_up_truly() {
    let population = Population::mixed();
    every_count_is_that_of_a_naive_recount(&population);
    let site = &population.site;
    a_build_lists_each_range_with_its_cpus(site);
    a_build_is_exposed_if_any_stepping_shows_it(site);
    the_duel_gives_the_worst_case_of_the_affected_machines(site);
    exposed_and_fixed_builds_are_drawn_and_worded_apart(site);
    a_point_that_one_run_alone_has_decides_nothing(site);
    one_machine_is_no_median(site);
    what_decides_a_verdict_is_said_wherever_it_is_summed_up(site);
    a_family_says_which_parts_it_covers(site);
    the_front_page_has_bare_metal_with_the_guest_beside_it(site);
    what_is_not_drawn_is_named_and_labels_are_distinct(site);
    mild_is_a_finding(site);
    large_copies_stand_beside_the_other_verdicts(site);
}

fn every_count_is_that_of_a_naive_recount(population: &Population) {
    // For each stepping, platform and verdict, the last finding of each machine.
    let mut found = BTreeMap::<_, Vec<&str>>::new();
    for machine in &population.machines {
        let summaries: Vec<_> = machine.iter().map(|run| Summary::of(&run.report())).collect();
        let cpu = &summaries[0].cpu;
        for &topic in Topic::ALL {
            let mut words = summaries.iter().map(|summary| summary.verdicts.on(topic).word());
            let last = words.rfind(|word| ["affected", "mild", "not affected"].contains(word));
            found
                .entry((cpu.slug.clone(), cpu.platform.key(), topic.key()))
                .or_default()
                .extend(last);
        }
    }
    let site = &population.site;
    let rows = csv_rows(&site.get("/cpus.csv"));
    assert_eq!(rows.len(), found.len());
    for ((slug, platform, verdict), words) in &found {
        let saying = |wanted| words.iter().filter(|&&word| word == wanted).count();
        // Each machine has a network of its own.
        let expected = [saying("affected"), saying("mild"), words.len(), words.len()];
        let fields = ["affected", "mild", "machines", "networks"];
        let is_wanted = |row: &&BTreeMap<String, String>| {
            [&row["slug"], &row["platform"], &row["verdict"]] == [slug, *platform, *verdict]
        };
        let row = rows.iter().find(is_wanted).unwrap();
        assert_eq!(fields.map(|field| row[field].parse::<usize>().unwrap()), expected, "{row:?}");
        let api = site.get(&format!("/api/v1/cpus/{slug}")).json();
        let count = &api[platform]["verdicts"][verdict];
        assert_eq!(json!(fields.map(|field| &count[field])), json!(expected), "{row:?}");
        assert_eq!(count["status"], row["status"]);
    }
}

fn a_build_lists_each_range_with_its_cpus(site: &Site) {
    let page = site.get("/libc");
    let debian = only(&page, ".more dd", "8193");
    assert!(
        debian.contains("sizes 2113..524287 (5 machines on 5 networks) on Vermeer B0 , Cezanne"),
        "{debian}"
    );
    assert!(
        debian.contains("sizes 8193..524287 (4 machines on 4 networks) on Vermeer B2"),
        "{debian}"
    );
    assert!(page.links(".more dd a").contains(&"/cpus/amd-19-21-2".into()));
    assert!(
        prose(site, "/libc.txt").contains("8193..524287 (4 machines on 4 networks) on Vermeer B2")
    );

    let build = &site.get("/api/v1/libc").json()["items"][0];
    assert_eq!(
        json!([build["distro"], build["libc"]]),
        json!(["Debian 12", "glibc 2.36-9+deb12u14"])
    );
    assert_eq!(
        build["bare_metal"]["verdicts"]["libc"]["extents"][1],
        json!({"extent": "8193..524287", "machines": 4, "networks": 4, "cpus": ["amd-19-21-2"]})
    );
}

/// Two machines are exposed, and three are not.
fn a_build_is_exposed_if_any_stepping_shows_it(site: &Site) {
    let page = site.get("/libc");
    let ubuntu = only(&page, ".row", "2.35-0ubuntu3.8");
    assert!(ubuntu.contains("affected? 23.8x * 2 of 5"), "{ubuntu}");
    let remark = only(&page, ".more p", "Depends on stepping");
    assert!(remark.contains("affected 23.8x on Vermeer B0 (1 machine)"), "{remark}");
    assert!(remark.contains("not affected on Rome"), "{remark}");
}

fn the_duel_gives_the_worst_case_of_the_affected_machines(site: &Site) {
    let page = site.get("/cpus/amd-19-21-2");
    assert_eq!(
        page.select("#sizes > .scroll tbody tr")[..2],
        [
            "Vermeer B2, bare metal, microcode 0x0a20120a 4 20.0x slower no size",
            "Vermeer B2, bare metal, microcode 0x0a201211 3 never loses no size"
        ]
    );
    let chart = site.get("/cpus/amd-19-21-2/sweep.svg");
    chart
        .has("distance 16\nVermeer B2, bare metal, microcode 0x0a20120a: 4.05")
        .has("0x0a201211: 91.7");
}

fn exposed_and_fixed_builds_are_drawn_and_worded_apart(site: &Site) {
    let page = site.get("/cpus/amd-19-21-0");
    assert!(page.select(".grid .cell")[1].starts_with("depends on libc? 23.8x or none"));
    let builds = only(&page, ".more p", "Depends on libc");
    assert!(
        builds.contains("affected 23.8x with glibc 2.36-9+deb12u14 (3 machines on 3 networks)")
    );
    assert!(builds.contains("not affected with glibc 2.40-17.fc41 (2 machines on 2 networks)"));
    // In the whole family, microcode and firmware have a part too.
    let family = &site.get("/families/zen-3").select(".more dd")[1];
    assert!(
        ["libc", "microcode", "ERMS/FSRM"]
            .iter()
            .all(|fact| family.contains(&format!("Depends on {fact}")))
    );
    let chart = site.get("/cpus/amd-19-21-0/ladder.svg");
    chart.has("libc exposed: 0.050").has("libc not exposed: 1.00");
}

/// The other size is one that only the machines with a fixed libc timed.
fn a_point_that_one_run_alone_has_decides_nothing(site: &Site) {
    let text = prose(site, "/cpus/amd-19-21-0.txt");
    assert!(!text.contains("900000"), "{text}");
    assert!(
        text.contains("Left out: 2 sizes that fewer than half of the networks timed."),
        "{text}"
    );
}

fn one_machine_is_no_median(site: &Site) {
    let page = site.get("/cpus/amd-1a-44-0");
    only(
        &page,
        "#window figure:first-child .note",
        "Granite Ridge B0, bare metal: drawn from one machine.",
    );
    assert!(!page.text().contains("median of") && !page.text().contains("percentile"));
}

fn what_decides_a_verdict_is_said_wherever_it_is_summed_up(site: &Site) {
    let microcode =
        "affected 24.4x with 0x0a50000c (2 machines on 2 networks); not affected with 0x0a500011";
    let flags = "affected 23.8x with ERMS + FSRM (1 machine); not affected with no ERMS + no FSRM";
    let (by_microcode, by_flags) = ("/cpus/amd-19-50-0?by=microcode", "/cpus/amd-19-01-1?by=flags");
    for path in
        ["/", "/cpus", "/families/zen-3", "/compare?cohort=family:zen-3&cohort=family:zen-4"]
    {
        let page = site.get(path);
        let (remarks, links) = (page.select(".more").join(" "), page.links(".more a"));
        assert!(remarks.contains(microcode) && remarks.contains(flags), "{path}: {remarks}");
        assert!(links.contains(&by_microcode.into()) && links.contains(&by_flags.into()), "{path}");
    }
    let text = prose(site, "/cpus/amd-19-50-0.txt");
    assert!(text.contains(microcode) && text.contains(&format!("{}{by_microcode}", site.url)));
    let api = site.get("/api/v1/cpus/amd-19-50-0").json();
    assert_eq!(api["bare_metal"]["verdicts"]["cpu"]["status"], "not_affected");
    assert_eq!(api["depends_on"][0]["affected_with"], json!(["0x0a50000c"]));
}

fn a_family_says_which_parts_it_covers(site: &Site) {
    let text = prose(site, "/families/zen-5.txt");
    assert!(!text.contains("All Zen 5") && text.contains("Zen 5 (1 of "), "{text}");
    let (_, missing) = text.split_once("Covers Granite Ridge B0 only. Not measured: ").unwrap();
    assert!(missing.contains("Turin") && missing.contains("Strix Point"), "{missing}");
}

fn the_front_page_has_bare_metal_with_the_guest_beside_it(site: &Site) {
    let page = site.get("/");
    let mut vermeer = page.select(".row");
    vermeer.retain(|row| row.starts_with("Vermeer B0"));
    assert!(vermeer[0].contains("bare metal 6 networks affected 24.4x 6 of 6"), "{vermeer:?}");
    assert!(vermeer[1].contains("virtual 1 network not affected? 1 of 1"), "{vermeer:?}");
    assert!(only(&page, ".row", "Cezanne").contains("depends on microcode"));
}

fn what_is_not_drawn_is_named_and_labels_are_distinct(site: &Site) {
    let note =
        only(&site.get("/families/zen-3?by=microcode"), "#window figure:first-child .behind", "");
    let (drawn, left_out) = note.split_once("Not drawn, for lack of room: ").unwrap();
    assert_eq!(drawn.matches("from one").count() + drawn.matches("median").count(), 6, "{note}");
    assert_eq!(left_out, "Vermeer B2, unknown, virtual; Vermeer B0, unknown, virtual.");
}

fn mild_is_a_finding(site: &Site) {
    let cell = &site.get("/cpus/amd-17-31-0").select(".more dd")[2];
    assert_eq!(cell, "mild 1.8x, 3 of 3 machines on 3 networks, confirmed window 1..31");
    let count = &site.get("/api/v1/cpus/amd-17-31-0").json()["bare_metal"]["verdicts"]["kernel"];
    let fields = ["status", "cause", "mild", "inconclusive"].map(|field| &count[field]);
    assert_eq!(json!(fields), json!(["inconclusive", "mild", 3, 0]));
}

fn large_copies_stand_beside_the_other_verdicts(site: &Site) {
    let page = site.get("/cpus/amd-19-21-0");
    let cell = &page.select(".more dd")[3];
    assert!(cell.starts_with("affected 4.0x, 4 of 4 machines"), "{cell}");
    assert!(cell.contains("window about 1..400 from 24 MiB (2 machines on 2 networks)"), "{cell}");
    assert!(page.select("#runs .verdict").contains(&"affected 4.0x".into()));
    site.get("/cpus/amd-19-21-0/large-copy.svg").is(200);
    // The fix for rep movsb does not clear Fedora's build, and nor do its clean CPUs.
    assert!(only(&site.get("/libc"), ".row", "fc41").contains("affected? 4.0x 2 of 2"));
}

#[test]
fn a_tie_within_a_network_favours_neither_side_in_the_vote_or_in_the_curves() {
    let site = Site::start();
    site.upload(&Run::affected(VERMEER_B0), 1, 1);
    site.upload(&Run::clean(VERMEER_B0), 2, 1);
    assert_eq!(site.standing("cpu"), "mixed provisional 1/2");
    let note = only(&site.get("/cpus/amd-19-21-0"), "#window figure:first-child .behind", "");
    assert_eq!(note.matches("from one machine").count(), 2, "{note}");
}

#[test]
fn a_quick_run_or_one_of_other_suites_erases_no_figure() {
    let site = Site::start();
    let pipe = point("pipe", "splice", 262_144, 16, 9000);
    let full = Run::affected(VERMEER_B0).large_copies(4).crossover(16, 192);
    site.upload(&full.with("/points/-", pipe), 1, 1);
    let figures = || {
        let page = site.get("/cpus/amd-19-21-0");
        ["#verdicts", "#sizes", "#thresholds", "#suite-pipe"]
            .map(|section| only(&page, section, ""))
    };
    let before = figures();
    site.upload(&Run::affected(VERMEER_B0).quick(), 1, 1);
    let small_copy = json!([point("small-copy", "inlined", 16, 16, 5000)]);
    site.upload(
        &Run::clean(VERMEER_B0).with("/sweeps", json!([])).with("/points", small_copy),
        1,
        1,
    );
    assert_eq!(figures(), before);
    only(&site.get("/cpus/amd-19-21-0"), "#suite-small-copy tbody tr", "5.00");
}

#[test]
fn an_emulated_run_stands_under_neither_platform() {
    let (site, run) = (Site::start(), Run::affected(VERMEER_B2).under(b"TCGTCGTCGTCG"));
    site.upload(&run, 1, 1);
    site.upload(&Run::clean(RAPHAEL), 2, 2);
    let compare =
        |suffix| site.get(&format!("/compare{suffix}?cohort=family:zen-4&cohort=run:{}", run.id()));
    assert!(only(&compare(""), ".row", "not counted").contains("emulated"));
    only(&compare(""), ".more", "under an emulator");
    assert!(!compare(".txt").has("rep movsb, emulated:").text().contains("virtual"));
    let last = csv_rows(&compare(".csv")).into_iter().rfind(|row| row["table"] == "verdicts");
    assert_eq!(last.unwrap()["platform"], "emulated");
}

#[test]
fn an_upload_is_told_what_it_added() {
    let (site, run) = (Site::start(), Run::affected(VERMEER_B0));
    for (run, machine, network, added) in [
        (run.again(), 1, 1, "the first run on this stepping; two more networks confirm it"),
        (
            run.again(),
            2,
            1,
            "another run from a network that has its vote; two more networks confirm it",
        ),
        (run.again(), 3, 2, "a new network for this stepping; one more network confirms it"),
        (
            run.again().microcode("0x0a201009"),
            4,
            3,
            "the first run on this microcode; it agrees with two other networks, so the result is confirmed",
        ),
        (
            Run::clean(VERMEER_B0),
            5,
            4,
            "a new network for this stepping; it disagrees with 3 other networks, and agrees with 0",
        ),
        (
            run.again().guest(),
            6,
            5,
            "the first virtual machine on this stepping; two more networks confirm it",
        ),
    ] {
        let receipt = site.send(&run.bytes(), machine, network).is(201).json();
        assert_eq!(receipt["added"], format!("This is {added}."));
    }
    let emulated = run.again().under(b"TCGTCGTCGTCG");
    assert!(site.send(&emulated.bytes(), 7, 7).is(201).json().get("added").is_none());
}
