//! What a run collects. Its figures depend on the CPU, so no test looks at them.

use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::harness::{Home, points, skipped};

/// By the affinity mask alone: a CPU quota does not stop a thread from being pinned.
pub(crate) fn allowed_cpus() -> usize {
    Home::new().run("nproc").out.trim().parse().unwrap()
}

pub(crate) fn glibc_has_tunable(name: &str) -> bool {
    let listing = Command::new("/lib64/ld-linux-x86-64.so.2").arg("--list-tunables").output();
    String::from_utf8_lossy(&listing.unwrap().stdout).contains(name)
}

#[test]
fn a_default_run_measures_its_suites_and_show_repeats_its_summary() {
    let home = Home::new();
    let (report, ran) = home.measure("LC_ALL=de_DE.UTF-8 $CLIENT --format json");
    assert_eq!(ran.out, home.run("$CLIENT show report.json --format json").out);
    let summary: Value = serde_json::from_str(&ran.out).unwrap();
    for verdict in ["cpu", "libc", "kernel"] {
        let status = summary["verdicts"][verdict]["status"].as_str().unwrap();
        assert!(["affected", "not_affected", "inconclusive"].contains(&status), "{verdict}");
    }

    let sweeps = report["sweeps"].as_array().unwrap();
    for routine in ["rep_movsb", "vector", "libc", "read", "write"] {
        assert!(sweeps.iter().any(|sweep| sweep["routine"] == routine), "{routine}");
    }
    for (suite, routine, key, value) in [
        ("memcpy", "rep_movsb", "size", Value::from(1)),
        ("memcpy", "libc", "size", 524_287.into()),
        ("memcpy", "non_temporal", "size", (64 << 20).into()),
        ("memcpy", "non_temporal_2_pages", "variant", "forced".into()),
        ("memcpy", "non_temporal_4_pages", "distance", 64.into()),
        ("memcpy", "non_temporal", "variant", "sustained_then_read".into()),
        ("memcpy", "rep_movsb", "variant", "sustained_random".into()),
        ("memset", "rep_stosb", "variant", "sustained_zero_then_read".into()),
        ("memset", "libc_fill", "variant", "sustained_random".into()),
        ("memset", "non_temporal_fill", "size", (64 << 20).into()),
        ("offset-read", "read_call", "size", 256.into()),
        ("offset-read", "read", "distance", 0x30.into()),
        ("offset-read", "read", "variant", "fresh".into()),
    ] {
        assert!(
            points(&report, suite, routine).iter().any(|point| point[key] == value),
            "{routine} {key}"
        );
    }
    if glibc_has_tunable("x86_non_temporal_threshold") {
        let status = summary["verdicts"]["large_copy"]["status"].as_str().unwrap();
        assert_ne!(status, "not_measured", "{}", report["skipped"]);
    }
    for key in ["rep_movsb", "rep_movsb_stop", "non_temporal", "rep_stosb", "memset_non_temporal"] {
        assert_ne!(summary["thresholds"][key]["reason"].as_str().unwrap(), "not_measured", "{key}");
    }
    assert!(summary["advice"].as_object().unwrap().contains_key("tuning"));
    assert!(!skipped(&report, "tuning"), "{}", report["skipped"]);
    assert_eq!(report["system"]["traced"], false);
    assert!(report["system"]["libc"]["build_id"].is_null());
    assert!(home.run("$CLIENT list").out.contains(report["id"].as_str().unwrap()));
    assert!(ran.err.contains("Measuring") && !ran.err.contains('\x1b'));
}

#[test]
fn the_suites_on_request_add_points_and_counters() {
    let (report, ran) = Home::new().measure("$CLIENT --suite pipe,small-copy --counters");
    for way in ["inlined", "called", "libc", "rep_movsb"] {
        assert_eq!(points(&report, "small-copy", way).len(), 1);
    }
    if allowed_cpus() < 2 {
        assert!(skipped(&report, "two CPUs"));
    } else {
        for (step, count) in [("write_read", 2), ("vmsplice", 2), ("splice", 1), ("busy_poll", 1)] {
            assert_eq!(points(&report, "pipe", step).len(), count, "{}", report["skipped"]);
        }
        // The kernel may withhold a huge page at any time, and the report records whether it did.
        let granted = report["system"]["huge_pages_granted"].as_bool().unwrap();
        assert_eq!(points(&report, "pipe", "huge_pages").len(), usize::from(granted));
        assert_eq!(skipped(&report, "huge_pages"), !granted);
    }
    let counters = report["counters"].as_array().unwrap();
    assert_eq!(counters.len(), 20);
    for counter in counters {
        assert_ne!(counter["count"].is_null(), counter["unavailable"].is_null(), "{counter}");
    }
    let is_fresh_faults =
        |counter: &&Value| counter["event"] == "page_faults" && counter["variant"] == "fresh";
    assert!(counters.iter().find(is_fresh_faults).unwrap()["count"].as_u64().unwrap() > 0);
    ran.ends(0, "The small-copy suite");
}

#[test]
fn a_quick_run_gives_three_verdicts_from_small_copies_alone() {
    let (report, ran) = Home::new().measure("$CLIENT --quick --format json");
    let summary: Value = serde_json::from_str(&ran.out).unwrap();
    let status = |verdict: &str| summary["verdicts"][verdict]["status"].as_str().unwrap();
    for verdict in ["cpu", "libc", "kernel"] {
        assert_ne!(status(verdict), "not_measured", "{verdict}");
    }
    assert_eq!(status("large_copy"), "not_measured");
    assert!(skipped(&report, "a quick run"));
    for point in report["points"].as_array().unwrap() {
        assert!(
            point["size"].as_u64().unwrap() <= 1 << 20 && point["suite"] != "memset",
            "{point}"
        );
    }
}

#[test]
fn a_run_fits_a_screen_unless_it_is_verbose() {
    let home = Home::new();
    let (_, brief) = home.measure("$CLIENT --quick");
    assert!(brief.out.lines().count() <= 28 && brief.out.ends_with(" show\n"), "{}", brief.out);
    let (_, verbose) = home.measure("$CLIENT --quick --verbose");
    assert_eq!(verbose.out, home.run("$CLIENT show").out);
}

#[test]
fn all_cores_repeats_the_crossovers_on_every_allowed_cpu() {
    let (report, _) = Home::new().measure("$CLIENT --suite all-cores");
    if allowed_cpus() < 2 {
        return assert!(skipped(&report, "two CPUs"));
    }
    assert_eq!(report["system"]["copying_threads"], allowed_cpus(), "{}", report["skipped"]);
    for routine in ["vector", "rep_movsb", "non_temporal", "rep_stosb", "non_temporal_fill"] {
        let points = points(&report, "all-cores", routine);
        assert!(points.iter().any(|point| point["variant"] == "sustained_then_read"), "{routine}");
    }
}

#[test]
fn another_libc_is_measured_and_never_labelled_as_the_systems() {
    let home = Home::new();
    home.unpack_glibc();
    let by_hand =
        "'a build'/usr/lib64/ld-linux-x86-64.so.2 --library-path 'a build'/usr/lib64 $CLIENT";
    for start in ["$CLIENT --libc 'a build'", by_hand] {
        let (report, ran) = home.measure(&format!("{start} --quick --suite memcpy"));
        let libc = &report["system"]["libc"];
        assert!(report["system"]["distro"].is_null() && libc["package"].is_null(), "{start}");
        assert!(libc["foreign"] == true && libc["version"].is_string(), "{start}");
        let notes = home.run("readelf --notes 'a build'/usr/lib64/libc.so.6").out;
        assert!(notes.contains(&format!("Build ID: {}\n", libc["build_id"].as_str().unwrap())));
        assert!(!points(&report, "memcpy", "libc").is_empty());
        assert!(!skipped(&report, "child process") && !report.to_string().contains("a build"));
        ran.ends(0, "Measuring memcpy");
    }
    home.run("$CLIENT --libc 'a build' --cpu 1000").ends(2, "may use only CPUs");
    home.run("echo > 'a build/usr/lib64/libc.so.6'; $CLIENT --libc 'a build'")
        .ends(1, "--libc a build");
}

#[test]
fn an_emulated_cpu_without_avx_or_erms_is_measured_and_called_emulated() {
    let (report, ran) = Home::new().measure("qemu-x86_64 -cpu qemu64 $CLIENT --suite memcpy");
    assert_eq!(report["system"]["vector_isa"], "sse2");
    assert!(skipped(&report, "not under an emulator"));
    ran.ends(0, "emulated");
    ran.ends(0, "Do not rely on this run");
}

#[test]
fn tunables_and_preloads_are_noted_but_not_quoted() {
    let line =
        "GLIBC_TUNABLES=glibc.malloc.perturb=77 LD_PRELOAD=libm.so.6 $CLIENT --suite small-copy";
    let (report, ran) = Home::new().measure(line);
    ran.ends(0, "a preloaded library were in force");
    assert!(
        report["system"]["libc"]["tunables"] == true && report["system"]["libc"]["preload"] == true
    );
    assert!(!report.to_string().contains("perturb") && !report.to_string().contains("libm"));
    let (audited, _) = Home::new().measure("LD_AUDIT=libm.so.6 $CLIENT --suite small-copy");
    assert_eq!(audited["system"]["libc"]["preload"], true);
}

#[test]
fn without_a_terminal_nothing_is_uploaded_and_the_command_is_printed() {
    let home = Home::new();
    let ran = home.run("echo y | $CLIENT --suite small-copy --server http://127.0.0.1:9");
    ran.ends(0, "there is no terminal");
    let saved = fs::read_dir(home.path(".local/state/offsetbench/reports"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    ran.ends(0, &format!("upload '{}' --server http://127.0.0.1:9", saved.display()));
}

#[test]
fn wrong_usage_exits_with_2() {
    let home = Home::new();
    for (arguments, words) in [
        ("--suite nope", "small-copy"),
        ("--cpu 1000", "may use only CPUs"),
        ("--libc .", "found no libc.so.6"),
        ("--libc missing", "No such file"),
        ("--yes", "no server is known"),
        ("--yes --no-upload", "cannot be used"),
        ("delete 7", "neither"),
    ] {
        home.run(&format!("$CLIENT {arguments}")).ends(2, words);
    }
}
