use offsetbench_report::analysis::Analysis;
use offsetbench_report::{Report, ReportError, Summary, limits, printable, render};
use proptest::prelude::*;
use serde_json::json;

use crate::builder::{Run, VERMEER_B0, leaf};

fn error(bytes: impl AsRef<[u8]>) -> String {
    Report::from_json(bytes.as_ref()).unwrap_err().to_string()
}

#[test]
fn layout_line_endings_and_byte_order_marks_make_no_difference() {
    let run = Run::affected(VERMEER_B0);
    let windows = format!("\u{feff}{:#}\n", run.0).replace('\n', "\r\n");
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [windows.into_bytes(), utf16] {
        assert_eq!(Report::from_json(&bytes).unwrap(), run.report());
    }
}

#[test]
fn a_wrong_field_is_named() {
    for (pointer, value, field) in [
        ("/format", json!(2), "format"),
        ("/id", json!("7"), "id"),
        ("/measured_on", json!("2026-13-01"), "measured_on"),
        ("/client", json!({"method": 1}), "client.version"),
        ("/cpu/cpuid", json!([]), "cpu.cpuid"),
        ("/cpu/cpuid/-", leaf(1, [0; 4]), "cpu.cpuid[3]"),
        ("/cpu/microcode", json!("new"), "cpu.microcode"),
        ("/system/distro", json!("a\0b"), "system.distro"),
        ("/system/distro", json!("\u{1b}[2J"), "system.distro"),
        ("/system/distro", json!("x".repeat(201)), "system.distro"),
        ("/sweeps/1/mb_per_s", json!([1, 2]), "sweeps[1].mb_per_s"),
        ("/sweeps/1/mb_per_s/7", json!(0), "sweeps[1].mb_per_s[7]"),
        ("/sweeps/1/mb_per_s/7", json!(-1), "sweeps[1].mb_per_s[7]"),
        ("/sweeps/1/mb_per_s/7", json!(1e300), "sweeps[1].mb_per_s[7]"),
        ("/points/2/distance", json!(4096), "points[2].distance"),
        ("/points/2/size", json!(0), "points[2].size"),
        ("/points/2/mb_per_s", json!(vec![1; 257]), "points[2].mb_per_s"),
    ] {
        let message = error(Run::affected(VERMEER_B0).with(pointer, value).bytes());
        assert!(message.starts_with(&format!("{field}: ")), "{message}");
    }
}

#[test]
fn every_field_is_either_optional_or_named_when_missing() {
    let counter = json!({"suite": "s", "routine": "r", "event": "e", "count": 1});
    let skip = json!({"suite": "s", "routine": "r", "reason": "why"});
    let run = Run::affected(VERMEER_B0)
        .with("/counters", json!([counter]))
        .with("/skipped", json!([skip]));
    let mut named = 0;
    for (pointer, path) in [
        ("", ""),
        ("/client", "client."),
        ("/cpu", "cpu."),
        ("/cpu/cpuid/2", "cpu.cpuid[2]."),
        ("/sweeps/0", "sweeps[0]."),
        ("/points/1", "points[1]."),
        ("/counters/0", "counters[0]."),
        ("/skipped/0", "skipped[0]."),
    ] {
        for field in run.0.pointer(pointer).unwrap().as_object().unwrap().keys() {
            let mut lacking = run.clone();
            lacking.0.pointer_mut(pointer).unwrap().as_object_mut().unwrap().remove(field);
            if let Err(error) = Report::from_json(&lacking.bytes()) {
                assert_eq!(error.to_string(), format!("{path}{field}: is missing"));
                named += 1;
            }
        }
    }
    assert_eq!(named, 25);
}

#[test]
fn the_deepest_nesting_that_fits_is_skipped_if_unknown_and_refused_if_not() {
    let run = Run::affected(VERMEER_B0);
    let depth = (limits::REPORT_BYTES - run.bytes().len()) / 2 - 100;
    let nested = "[".repeat(depth) + &"]".repeat(depth);
    let nested_at = |field| {
        let json = String::from_utf8(run.clone().with(field, "here").bytes()).unwrap();
        json.replace("\"here\"", &nested)
    };
    assert_eq!(Report::from_json(nested_at("/future").as_bytes()), Ok(run.report()));
    assert!(error(nested_at("/sweeps")).starts_with("sweeps[0]"));
}

#[test]
fn what_is_no_report_is_told_apart() {
    let run = Run::affected(VERMEER_B0);
    assert_eq!(error(&run.bytes()[..5000]), "the report is cut off after 5000 bytes");
    assert_eq!(error(" \n"), "the report is empty");
    assert!(error("<html>").contains("JSON object"));
    assert!(error([0x1f, 0x8b, 8]).contains("gzip"));
    assert!(error(format!("{{\"x\":{}", "[".repeat(100_000))).contains("cut off"));
    assert!(error(json!(Summary::of(&run.report())).to_string()).contains("this is a summary"));
    assert_eq!(
        Report::from_json(&vec![b' '; limits::REPORT_BYTES + 1]),
        Err(ReportError::TooLarge)
    );
}

#[test]
fn a_trailing_comma_is_placed_in_its_object() {
    let at_the_top = "the report is not valid JSON: trailing comma at line 1 column 14";
    assert_eq!(error(r#"{"format": 1,}"#), at_the_top);
    let within = error(r#"{"client": {"method": 1,}}"#);
    assert!(
        within.starts_with("the report is not valid JSON at client: trailing comma"),
        "{within}"
    );
}

#[test]
fn identifying_and_unknown_fields_are_dropped_but_unknown_suites_stay() {
    let run = Run::affected(VERMEER_B0)
        .with("/cpu/cpuid/1/ebx", 0x2a10_0800)
        .with("/cpu/cpuid/-", leaf(0x8000_0026, [1, 2, 3, 42]))
        .with("/cpu/cpuid/-", leaf(3, [42; 4]))
        .with("/system/kernel", "6.8.0-53-alice")
        .with("/system/hostname", "alice")
        .with(
            "/points/-",
            json!({"suite": "future", "routine": "warp", "variant": "x", "mb_per_s": [1]}),
        );
    let stored = json!(run.report());
    assert!(!stored.to_string().contains("alice"));
    assert_eq!(stored["cpu"]["cpuid"][1]["ebx"], 0x0010_0800);
    assert_eq!(stored["cpu"]["cpuid"].as_array().unwrap()[3..], [leaf(0x8000_0026, [1, 2, 3, 0])]);
    assert_eq!(render::other_suites(&run.report())[0].0.as_str(), "future");
}

fn exercise(bytes: &[u8]) {
    match Report::from_json(bytes) {
        Err(error) => assert_eq!(printable(&error.to_string()), error.to_string()),
        Ok(report) => {
            assert_eq!(Report::from_json(&report.to_json()).unwrap(), report);
            render::advice(&Analysis::of(&report));
            assert!(
                render::fingerprint(&report).iter().all(|(_, value)| printable(value) == *value)
            );
        }
    }
}

proptest! {
    #![proptest_config(crate::seeded!(150))]

    #[test]
    fn damaged_bytes_give_an_error_or_a_sound_report(edits in prop::collection::vec((0..1500usize, any::<u8>()), 1..4)) {
        let mut bytes = Run::affected(VERMEER_B0).bytes();
        edits.into_iter().for_each(|(at, byte)| bytes[at] = byte);
        exercise(&bytes);
    }

    #[test]
    fn junk_in_cpuid_never_overflows(
        vendor_id in prop::sample::select(&crate::cpus::VENDOR_IDS[..]),
        // 0x21 describes a first-level data cache, so that the junk beside it is read.
        junk in prop::collection::vec(
            prop::array::uniform4(prop_oneof![any::<u32>(), Just(u32::MAX), Just(0x21)]),
            offsetbench_report::CpuFacts::LEAVES.len(),
        ),
    ) {
        let numbers = offsetbench_report::CpuFacts::LEAVES.iter();
        let junk = numbers.zip(junk).map(|(&number, registers)| leaf(number, registers));
        let leaves = crate::cpus::under_vendor(vendor_id, junk);
        let run = Run::affected(VERMEER_B0).with("/cpu/cpuid", leaves);
        let summary = Summary::of(&run.report());
        prop_assert_eq!(summary.cpu.vendor.as_deref(), Some(vendor_id));
        exercise(&run.bytes());
    }
}

#[test]
fn a_kernel_release_loses_its_custom_suffix() {
    for (release, public) in [
        ("6.8.0-53-generic", Some("6.8.0-53")),
        ("5.14.0-427.13.1.el9_4.x86_64", Some("5.14.0-427")),
        ("5.15.167.4-microsoft-standard-WSL2", Some("5.15.167")),
        ("6.12.1-alices-laptop", Some("6.12.1")),
        ("6.12.1-4lice", Some("6.12.1")),
        ("6.12.1-20261225", Some("6.12.1")),
        ("6.12é", Some("6.12")),
        ("alice", None),
    ] {
        let run = Run::affected(VERMEER_B0).with("/system/kernel", release);
        let kernel = Report::from_json(&run.bytes()).unwrap().system.kernel;
        assert_eq!(kernel.as_deref(), public, "{release}");
    }
}
