use std::collections::BTreeMap;

use serde_json::json;

use crate::builder::{Run, VERMEER_B0, real_sweep};
use crate::harness::Site;

#[test]
fn three_networks_confirm_and_a_tie_or_enough_dissent_is_mixed() {
    let (site, mut next) = (Site::start(), 0);
    let (affected, clean) = (Run::affected(VERMEER_B0), Run::clean(VERMEER_B0));
    for (run, more, expected) in [
        (&affected, 1, "affected provisional 1/1"),
        (&clean, 1, "mixed provisional 1/2"),
        (&affected, 1, "affected provisional 2/3"),
        (&affected, 1, "affected confirmed 3/4"),
        (&clean, 1, "mixed confirmed 3/5"),
        (&affected, 15, "mixed confirmed 18/20"),
        (&affected, 1, "affected confirmed 19/21"),
    ] {
        for _ in 0..more {
            next += 1;
            site.upload(&run.again(), next, next);
        }
        assert_eq!(site.standing("cpu"), expected);
    }
    assert_eq!(
        site.get("/").select(".grid .more dd")[0],
        "affected 24.4x, 19 of 21 machines on 19 networks, confirmed window 1..31 (19 machines on 19 \
         networks) Others: not affected (2 machines on 2 networks)."
    );
}

#[test]
fn one_machine_uploading_500_times_counts_once_and_keeps_its_first_network() {
    let (site, run) = (Site::start(), Run::affected(VERMEER_B0));
    let mut light = run.with("/points", json!([]));
    light.0["sweeps"].as_array_mut().unwrap().truncate(2);
    (0..500).for_each(|network| drop(site.upload(&light.again(), 1, network)));
    let tally = &site.get("/api/v1/cpus/amd-19-21-0").json()["bare_metal"];
    assert_eq!(json!([tally["machines"], tally["networks"], tally["runs"]]), json!([1, 1, 500]));
    assert_eq!(site.standing("cpu"), "affected provisional 1/1");

    let last_page = site.get("/cpus/amd-19-21-0?page=10").is(200);
    assert_eq!(
        (last_page.select("#runs tbody tr").len(), last_page.links("a[rel=next]").len()),
        (50, 0)
    );
    site.get("/cpus/amd-19-21-0?page=11").is(400);
    let list = site.get("/api/v1/runs?per_page=200&page=3").json();
    assert_eq!((list["items"].as_array().unwrap().len(), &list["next"]), (100, &json!(null)));
    assert_eq!(list["items"][99]["id"], site.sql("SELECT id FROM runs ORDER BY seq LIMIT 1"));
}

#[test]
fn one_network_with_a_thousand_keys_neither_confirms_nor_outvotes() {
    let site = Site::start();
    site.upload(&Run::clean(VERMEER_B0), 0, 0);
    // The other 999 are made in the database, which takes a moment rather than a minute.
    site.sql(
        "WITH more AS (INSERT INTO machines (key_hash, slug, core_kind, platform, network)
                       SELECT int4send(n), slug, core_kind, platform, network FROM machines, generate_series(1, 999) n RETURNING id)
         INSERT INTO runs (id, machine_id, token_hash, measured_on, is_copy, report, summary, facets, digest)
         SELECT gen_random_uuid(), more.id, token_hash, measured_on, false, '', summary, facets, digest FROM runs, more",
    );
    site.upload(&Run::clean(VERMEER_B0), 0, 0);
    assert_eq!(site.standing("cpu"), "not_affected provisional 0/1000");
    (1..=3).for_each(|honest| drop(site.upload(&Run::affected(VERMEER_B0), honest, honest)));
    assert_eq!(site.standing("cpu"), "affected confirmed 3/1003");
}

#[test]
fn a_machine_counts_by_its_last_conclusive_run_and_the_dump_gives_the_same_count() {
    let site = Site::start();
    site.upload(&Run::affected(VERMEER_B0), 1, 1);
    site.upload(&Run::affected(VERMEER_B0), 2, 2);
    site.upload(
        &Run::clean(VERMEER_B0).with("/sweeps/0/mb_per_s", json!(real_sweep("read-65536-spoilt"))),
        1,
        1,
    );
    assert_eq!(
        [site.standing("cpu"), site.standing("kernel")],
        ["affected provisional 2/2", "mixed provisional 1/2"]
    );
    // An old report that arrives late, and a run of other suites, erase nothing.
    site.upload(&Run::clean(VERMEER_B0).with("/measured_on", "2025-01-01"), 2, 2);
    let pipes = json!([{"suite": "pipe", "routine": "splice", "mb_per_s": [9000]}]);
    site.upload(&Run::clean(VERMEER_B0).with("/sweeps", json!([])).with("/points", pipes), 2, 2);
    assert_eq!(site.standing("kernel"), "mixed provisional 1/2");

    let mut lines = site.dump();
    lines.retain(|line| {
        line["counted"] == true && line["summary"]["verdicts"]["kernel"]["status"] != "not_measured"
    });
    lines.sort_by_key(|line| line["report"]["measured_on"].to_string());
    let last: BTreeMap<_, _> = lines
        .iter()
        .map(|line| (line["machine"].to_string(), &line["summary"]["verdicts"]["kernel"]["status"]))
        .collect();
    assert_eq!((last.values().filter(|&&status| status == "affected").count(), last.len()), (1, 2));
}

#[test]
fn inconclusive_machines_and_empty_cohorts_show_in_every_format() {
    let site = Site::start();
    let unsure = Run::affected(VERMEER_B0)
        .with("/sweeps/3/mb_per_s", json!(real_sweep("read-65536-spoilt")));
    let kernel_cell = || site.get("/cpus").select(".grid .more dd")[2].clone();
    (1..=2).for_each(|machine| drop(site.upload(&unsure.again(), machine, machine)));
    assert_eq!(kernel_cell(), "inconclusive The latest run was inconclusive on 2 machines.");
    site.upload(&Run::affected(VERMEER_B0), 3, 3);
    site.upload(&unsure.again(), 3, 3);
    assert_eq!(
        kernel_cell(),
        "affected 7.1x, 1 of 1 machine on 1 network, provisional window 1..31 The latest run was inconclusive on 3 machines."
    );
    let compare =
        |suffix| site.get(&format!("/compare.{suffix}?cohort=family:zen-3&cohort=family:zen-5"));
    compare("txt")
        .has("affected? 7.1x  1 of 1")
        .has("inconclusive on 3 machines")
        .has("Zen 5: no machines.");
    compare("csv").has(r#""1..31",3"#).has(r#""Zen 5","","bare_metal","cpu","not_measured""#);
}

#[test]
fn an_update_keeps_its_own_before_and_is_shown_paired() {
    let site = Site::start();
    site.upload(&Run::affected(VERMEER_B0).with("/cpu/microcode", "0x0a201009"), 1, 1);
    site.upload(&Run::clean(VERMEER_B0).with("/cpu/microcode", "0x0a201016"), 1, 1);
    assert_eq!(site.standing("cpu"), "not_affected provisional 0/1");
    for path in ["/cpus/amd-19-21-0?by=microcode", "/families/zen-3?by=microcode"] {
        let page = site.get(path);
        assert!(
            page.select("#verdicts .row")[1]
                .starts_with("0x0a201009 1 network affected? 24.4x 1 of 1")
        );
        let paired = page.select("#paired .row");
        assert!(
            paired[0].starts_with("before: 0x0a201009 1 network affected? 24.4x 1 of 1"),
            "{paired:?}"
        );
        assert!(paired[1].starts_with("after: 0x0a201016 1 network not affected? 1 of 1"));
    }
}

#[test]
fn platforms_stay_apart_and_what_cannot_count_says_why() {
    let (site, honest) = (Site::start(), Run::affected(VERMEER_B0));
    site.upload(&honest, 1, 1);
    site.upload(&Run::clean(VERMEER_B0).under(b"KVMKVMKVM\0\0\0"), 2, 2);
    for (run, reason) in [
        (honest.copied(), "exact copy"),
        (honest.again().under(b"TCGTCGTCGTCG"), "emulator"),
        (honest.again().with("/sweeps/0/mb_per_s/0", 900_000_000), "impossible"),
        (honest.again().with("/cpu/microcode", "0x0a601206"), "contradicts itself"),
    ] {
        site.upload(&run, 3, 3);
        assert!(site.get(&format!("/runs/{}", run.id())).select(".warning")[0].contains(reason));
    }
    assert_eq!(site.standing("cpu"), "affected provisional 1/1");
    assert_eq!(
        site.get("/api/v1/cpus").json()["items"][0]["virtual"]["verdicts"]["cpu"]["status"],
        "not_affected"
    );
}

#[test]
fn the_libc_page_lists_builds_on_affected_cpus_and_ignores_tuned_runs_and_cpus_without_erms() {
    let site = Site::start();
    site.upload(&Run::affected(VERMEER_B0), 1, 1);
    site.upload(&Run::affected(VERMEER_B0).with("/system/libc/tunables", true), 2, 2);
    site.upload(&Run::clean(VERMEER_B0), 3, 3);
    let zen_2 =
        Run::clean(0x83_0f10).with("/sweeps/0/mb_per_s", json!(real_sweep("rep_movsb-4096")));
    site.upload(&zen_2.with("/cpu/cpuid/2/ebx", 0), 4, 4);
    let rows = site.get("/libc").select(".grid tbody tr");
    assert_eq!(
        rows,
        [
            "Debian 12",
            "glibc 2.36 3 networks affected? 23.8x 1 of 1",
            "memcpy affected 23.8x, 1 of 1 machine on 1 network, provisional sizes 2113..524287 on Vermeer B0 \
             Not counted: 2 machines whose CPU has no such window, or keeps libc out of it."
        ]
    );
    assert_eq!(
        [site.standing("cpu"), site.standing("libc")],
        ["affected provisional 2/3", "mixed provisional 1/2"]
    );
}
