//! The page of one run, in every format.

use offsetbench_report::limits;
use serde_json::{Value, json};

use crate::builder::{Run, VERMEER_B0};
use crate::harness::{Reply, Site, key};

fn real_run(name: &str) -> Run {
    let path = format!("{}/../report/tests/fixtures/{name}.json", env!("CARGO_MANIFEST_DIR"));
    Run(serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap())
}

fn publish(site: &Site, run: &Run, machine: u32) -> Reply {
    site.upload(run, machine, machine);
    site.get(&path(run)).is(200)
}

fn path(run: &Run) -> String {
    format!("/runs/{}", run.id())
}

#[test]
fn a_masked_run_keeps_its_page_and_is_credited_to_no_cpu() {
    let site = Site::start();
    let naples = Run::both_windows(0x0080_0f12, "2.36").under(b"KVMKVMKVM\0\0\0");
    let guest = naples.branded("AMD EPYC Processor (with IBPB)");
    for sender in 1..=3 {
        site.upload(&guest.again(), sender, sender);
    }
    let page = publish(&site, &guest, 4).has("This machine is affected").has("GLIBC_TUNABLES=");
    assert!(page.select(".warning")[0].contains("set the guest's CPU type to \"host\""));
    assert!(!page.text().contains("Naples") && !page.text().contains("/cpus/amd-17"));

    let summary = site.get(&format!("/api/v1{}", path(&guest))).json();
    assert_eq!((&summary["cpu"]["masked"], &summary["counted"]), (&json!(true), &json!(false)));
    for page in ["/cpus/amd-17-01-2", "/families/zen", "/libc"] {
        let text = site.get(page).text().to_owned();
        assert!(!text.contains(guest.id()) && !text.contains("confirmed"), "{page}");
    }
    assert_eq!(site.get("/api/v1/cpus/amd-17-01-2").json()["virtual"]["machines"], 0);
}

#[test]
fn a_page_opens_with_plain_words_and_only_an_affected_one_leads_to_the_fix() {
    let site = Site::start();
    let run = real_run("reports/zen3-glibc2.36-all-suites");
    let page = publish(&site, &run, 1);
    assert_eq!(page.select("section h2")[..3], ["What this means", "What to do", "Verdicts"]);
    assert_eq!(page.select(".meaning strong"), ["This machine is affected."]);
    let fix = page.links("#workaround a").remove(0);
    assert!(fix.starts_with("/fix?cure="), "{fix}");
    assert!(page.select("#workaround code")[1].contains("${GLIBC_TUNABLES:+$GLIBC_TUNABLES:}"));
    let text = site.get(&format!("{}.txt", path(&run))).has(&format!("\n{}{fix}\n", site.url));
    assert!(text.fits_a_mail(), "{}", text.text());

    let clean = publish(&site, &real_run("format-1"), 2);
    assert_eq!(clean.select(".meaning strong"), ["This machine is not affected."]);
    assert!(clean.select("#workaround").is_empty());
    let zen_2 = publish(&site, &real_run("zen2-erms"), 3);
    assert_eq!(zen_2.select("#verdict-kernel b"), ["mild, 1.9x"]);
    let fixed = publish(&site, &real_run("reports/zen3-glibc2.39"), 4);
    assert_eq!(fixed.select("#verdict-libc b"), ["not affected"]);
    assert_eq!(fixed.select("#verdict-large_copy b"), ["affected, 3.3x"]);
}

#[test]
fn a_page_shows_the_second_window_and_a_chart_of_each_crossover() {
    let (site, run) = (Site::start(), real_run("reports/zen3-glibc2.36-both-windows"));
    let page = publish(&site, &run, 1);
    assert!(page.select("#verdict-large_copy b")[0].starts_with("affected"));
    assert!(page.select("#workaround p")[1].contains("it makes other copies from 192 MiB"));
    assert!(
        page.select("#large-copy p")[0].contains("64 MiB, with the non-temporal threshold lowered")
    );
    let cells = page.select("#thresholds tbody tr:first-child td");
    assert_eq!([&cells[0], &cells[1], &cells[3]], ["rep_movsb", "2112", "never"]);

    let charts = page.links("#large-copy figcaption a, #thresholds figcaption a");
    assert_eq!(charts.len(), 5);
    for chart in charts {
        site.get(&chart).is(200).has("<svg");
    }
    site.get(&format!("{}.csv", path(&run)))
        .has(r#""non_temporal.current",201326592"#)
        .has(r#""rep_stosb.then_read","#);

    let older = publish(&site, &real_run("reports/zen3-glibc2.36-all-suites"), 2);
    assert!(older.select("#large-copy, #thresholds").is_empty());
}

#[test]
fn a_runs_csv_says_where_it_is_from_and_holds_its_verdicts_and_counters() {
    let (site, run) = (Site::start(), real_run("reports/zen3-glibc2.36-all-suites"));
    site.upload(&run, 1, 1);
    site.get(&format!("{}.csv", path(&run)))
        .has(&format!(r#""address","{}{}""#, site.url, path(&run)))
        .has(r#""title","offsetbench: AMD EPYC. One run on Milan B1"#)
        .has(&format!(r#""date",{}"#, run.0["measured_on"]))
        .has(r#""kernel.slowdown",5.4"#)
        .has(r#""page_faults",16385"#);
}

#[test]
fn a_page_links_only_those_runs_of_its_machine_that_agreed_to_it() {
    let site = Site::start();
    let send_linkable = |run: &Run, machine| {
        let bearer = format!("Bearer {}", key(machine));
        let headers = [("authorization", bearer.as_str()), ("offsetbench-linkable", "1")];
        site.request("POST", "/api/v1/runs", &headers, &run.bytes()).is(201);
    };
    let others = |run: &Run| site.get(&path(run)).links("#machine a");
    let before = Run::affected(VERMEER_B0);
    let unmarked = before.again().with("/measured_on", "2026-01-11");
    let between = before.again().with("/measured_on", "2026-01-12");
    let after = Run::clean(VERMEER_B0)
        .with("/measured_on", "2026-01-13")
        .with("/cpu/microcode", "0xa201016");
    let strangers = before.again();
    send_linkable(&after, 1);
    send_linkable(&before, 1);
    send_linkable(&between, 1);
    site.upload(&unmarked, 1, 1);
    send_linkable(&strangers, 2);

    assert_eq!(others(&before), [path(&between), path(&after)]);
    assert_eq!(
        site.get(&path(&between)).select("#machine a"),
        [
            "Earlier, on 2026-01-10: nothing that differs from this run",
            "Later, on 2026-01-13: microcode 0x0a201016, rep movsb not affected, memcpy not \
             affected, read() not affected"
        ]
    );
    assert!(others(&unmarked).is_empty() && others(&strangers).is_empty());

    site.moderate("hide", "run", between.id());
    assert_eq!(others(&after), [path(&before)]);
}

/// As long as a name can be, in characters that take four bytes each.
fn longest_name(number: usize) -> String {
    format!("{number:04}{}", "\u{1f40c}".repeat(limits::TEXT_CHARS - 4))
}

fn point(suite: &str, routine: &str, size: usize, distance: usize, rate: usize) -> Value {
    json!({"suite": suite, "routine": routine, "size": size, "distance": distance, "mb_per_s": [rate]})
}

fn with_points(count: usize, point: impl Fn(usize) -> Value) -> Run {
    Run::affected(VERMEER_B0).with("/points", (0..count).map(point).collect::<Vec<_>>())
}

/// For each part of a page, a report that makes it as long as it can be.
fn worst_runs() -> Vec<Run> {
    let with_variant = |mut point: Value, variant: &str| {
        point["variant"] = variant.into();
        point
    };
    let ladder = with_points(limits::POINTS, |index| {
        let (routine, distance) = [("libc", 16), ("libc", 2064), ("vector", 16)][index % 3];
        let rate = if index % 6 == 0 { 2500 } else { 50_000 };
        point("memcpy", routine, 1 + index / 3, distance, rate)
    });
    let crossovers = with_points(limits::POINTS, |index| {
        let point =
            point("memcpy", ["vector", "rep_movsb"][index % 2], 1 + index / 4, 0, 1 + index);
        with_variant(point, ["repeated", "then_read"][index / 2 % 2])
    });
    let reads = with_points(limits::POINTS, |index| point("offset-read", "read", 1 + index, 16, 9));
    let suites = with_points(1200, |index| {
        let point = point(&longest_name(index % 20), &longest_name(index), 1, 1, 1000);
        with_variant(point, &longest_name(index))
    });
    let counter = |index| {
        let name = longest_name(index);
        json!({"suite": "s", "routine": "r", "event": name, "unavailable": name, "distance": index})
    };
    let skip = |index| {
        let name = longest_name(index);
        json!({"suite": name, "routine": name, "reason": name})
    };
    let suites = suites
        .with("/counters", (0..limits::COUNTERS).map(counter).collect::<Vec<_>>())
        .with("/skipped", (0..limits::SKIPPED).map(skip).collect::<Vec<_>>());
    vec![ladder, crossovers, reads, suites]
}

fn peak_mib(site: &Site) -> usize {
    let status = std::fs::read_to_string(format!("/proc/{}/status", site.process.id())).unwrap();
    let (_, peak) = status.split_once("VmHWM:").unwrap();
    peak.split_whitespace().next().unwrap().parse::<usize>().unwrap() >> 10
}

#[test]
fn the_worst_reports_give_bounded_answers_in_every_format() {
    let site = Site::start();
    for (machine, run) in (1..).zip(worst_runs()) {
        site.upload(&run, machine, machine);
        for suffix in ["", ".txt", ".csv", "/sweep.svg"] {
            let bytes = site.get(&format!("{}{suffix}", path(&run))).is(200).body.len();
            println!("run {machine}, {suffix:?}: {bytes} bytes");
            assert!(bytes < 8 << 20);
        }
        assert!(site.get(&format!("{}/benchtest.json", path(&run))).body.len() < 8 << 20);
        assert!(site.get(&format!("/api/v1{}", path(&run))).body.len() < 4 << 10);
    }

    let sweep = |index| {
        let name = longest_name(index);
        json!({"suite": name, "routine": name, "variant": name, "mb_per_s": vec![1; 4096]})
    };
    let sweeps: Vec<_> = (0..limits::SWEEPS).map(sweep).collect();
    let long_names = Run::affected(VERMEER_B0).with("/sweeps", sweeps);
    publish(&site, &long_names, 99);
    site.get(&format!("{}.csv", path(&long_names))).is(422).has("the limit of 8 MiB");
    println!("peak: {} MiB", peak_mib(&site));
    assert!(peak_mib(&site) < 150);
}

#[test]
fn an_imported_run_names_its_source_and_has_no_form_to_delete_it() {
    let (site, uploaded, imported) = (Site::start(), Run::affected(VERMEER_B0), real_run("zen4"));
    assert_eq!(publish(&site, &uploaded, 1).select("#delete").len(), 1);
    let file = site.folder.path().join("run.json");
    std::fs::write(&file, imported.bytes()).unwrap();
    site.admin(&["import", "--source", "our lab", file.to_str().unwrap()]).ends(true, "");
    for suffix in ["", ".txt"] {
        site.get(&format!("{}{suffix}", path(&imported))).has("Imported from our lab.");
    }
    assert!(site.get(&path(&imported)).select("#delete").is_empty());
    site.get(&format!("{}.csv", path(&imported))).has(r#""imported_from","our lab""#);
    let row = site.get("/data/summaries.csv").rows().remove(1);
    assert_eq!([&row["source"], &row["cpu_shoulders"]], ["our lab", "16..31"]);
}
