use offsetbench_report::analysis::{Analysis, Tunable};
use offsetbench_report::{Cause, Report, Status, Summary, Topic, render};
use serde_json::json;

use crate::builder::{REAL_REPORT, Run, VERMEER_B0, fixture, real_sweep};

#[test]
fn an_affected_zen_3_has_the_summary_of_the_contract() {
    let run = Run::affected(VERMEER_B0)
        .branded("AMD Ryzen 9 5900X 12-Core Processor  ")
        .with("/cpu/microcode", "0xa201009");
    let expected = json!({
        "id": run.id(),
        "cpu": {
            "vendor": "AuthenticAMD", "family": 25, "model": 33, "stepping": 0, "slug": "amd-19-21-0",
            "brand": "AMD Ryzen 9 5900X 12-Core Processor", "microarchitecture": "Zen 3", "codename": "Vermeer",
            "stepping_name": "B0", "erms": true, "fsrm": true, "microcode": "0x0a201009", "core_kind": null,
            "platform": "bare_metal", "masked": false,
        },
        "system": {"distro": "Debian 12", "kernel": "6.8.0-53", "libc": "glibc 2.36", "libc_altered": false},
        "advice": {"glibc_tunables": null, "tuning": null},
        "verdicts": {
            "cpu": {"status": "affected", "slowdown": 24.4, "windows": [[1, 31]], "shoulders": []},
            "libc": {"status": "affected", "slowdown": 23.8, "sizes": [[2113, 524_287]], "approximate": false},
            "kernel": {"status": "affected", "slowdown": 7.1, "windows": [[1, 31]], "shoulders": []},
        },
    });
    let summary = json!(Summary::of(&run.report()));
    for part in ["id", "cpu", "system", "advice"] {
        assert_eq!(summary[part], expected[part]);
    }
    for key in ["cpu", "libc", "kernel"] {
        assert_eq!(summary["verdicts"][key], expected["verdicts"][key]);
    }
    assert_eq!(summary["verdicts"]["large_copy"]["status"], "not_measured");
}

/// Never regenerate the fixture: every later version must read it whole.
#[test]
fn a_real_format_1_report_reads_whole_and_its_aliasing_dip_is_not_the_bug() {
    let report = Report::from_json(REAL_REPORT.as_bytes()).unwrap();
    fn is_within(old: &serde_json::Value, new: &serde_json::Value) -> bool {
        match (old.as_object(), old.as_array()) {
            (Some(fields), _) => fields.iter().all(|(name, value)| is_within(value, &new[name])),
            (_, Some(items)) => items.iter().enumerate().all(|(i, item)| is_within(item, &new[i])),
            _ => old == new,
        }
    }
    assert!(is_within(&serde_json::from_str(REAL_REPORT).unwrap(), &json!(report)));
    let summary = Summary::of(&report);
    assert_eq!(summary.cpu.slug, "intel-06-6a-6");
    let verdicts = summary.verdicts;
    assert_eq!(
        [verdicts.cpu.status, verdicts.libc.status, verdicts.kernel.status],
        [Status::NotAffected; 3]
    );
    assert!(verdicts.cpu.reason.unwrap().contains("the vector loop dips"));
}

#[test]
fn a_real_zen_2_has_a_window_a_cured_libc_and_a_mild_read() {
    let report = fixture("zen2-erms");
    let verdicts = Summary::of(&report).verdicts;
    let expected = json!({
        "cpu": {"status": "affected", "slowdown": 16.9, "windows": [[1, 31]], "shoulders": []},
        "libc": {"status": "affected", "slowdown": 27.5, "sizes": [[8193, 524_287]], "approximate": false},
        "kernel": {
            "status": "inconclusive", "cause": "mild", "slowdown": 1.9, "windows": [[1, 31]], "shoulders": [],
            "reason": "it is 1.96x slower at distances 1..31, which is real but short of the \
                       2.0x that counts as affected",
        },
    });
    for key in ["cpu", "libc", "kernel"] {
        assert_eq!(json!(verdicts)[key], expected[key]);
    }
    let sentence = render::sentence(Topic::Kernel, &verdicts.kernel);
    assert!(sentence.starts_with("read() has a mild window: it is 1.96x"), "{sentence}");
    assert_eq!(
        Summary::of(&report).advice.glibc_tunables.unwrap(),
        Tunable::REP_MOVSB_OFF.setting()
    );
}

#[test]
fn a_zen_4_has_a_narrower_window_and_its_shoulder_stays_outside() {
    let report = fixture("zen4");
    let expected = json!({
        "cpu": {"status": "affected", "slowdown": 24.5, "windows": [[1, 15]], "shoulders": [{"distances": [16, 31], "slowdown": 2.3}]},
        "libc": {"status": "affected", "slowdown": 24.8, "sizes": [[2113, 1_048_575]], "approximate": false},
        "kernel": {"status": "affected", "slowdown": 7.3, "windows": [[1, 15]], "shoulders": []},
        "large_copy": {"status": "not_affected", "slowdown": null, "windows": []},
    });
    assert_eq!(json!(Summary::of(&report).verdicts), expected);
}

#[test]
fn a_skylakes_aliasing_is_no_window_though_its_control_dips_less() {
    let report = fixture("skylake");
    let cpu = Summary::of(&report).verdicts.cpu;
    assert_eq!(cpu.status, Status::NotAffected, "{cpu:?}");
    assert!(cpu.reason.unwrap().contains("the vector loop dips 1.3x there too"));
}

#[test]
fn missing_or_noisy_evidence_gives_a_reason_instead_of_a_verdict() {
    let verdicts = |run: Run| Summary::of(&run.report()).verdicts;
    let uncontrolled = verdicts(Run::affected(VERMEER_B0).with("/sweeps/1/routine", "other"));
    assert_eq!(uncontrolled.cpu.status, Status::Inconclusive);
    assert_eq!(uncontrolled.cpu.cause, Some(Cause::NoControl));
    let noisy = verdicts(
        Run::affected(VERMEER_B0)
            .with("/sweeps/3/mb_per_s", json!(real_sweep("read-65536-spoilt"))),
    );
    assert_eq!((noisy.kernel.status, noisy.kernel.slowdown), (Status::Inconclusive, None));
    assert_eq!(noisy.kernel.cause, Some(Cause::Noise));
    let skipped = json!([{"suite": "memcpy", "routine": "libc", "reason": "static"}]);
    let unmeasured =
        verdicts(Run::affected(VERMEER_B0).with("/points", json!([])).with("/skipped", skipped));
    assert_eq!(
        (unmeasured.libc.status, unmeasured.libc.reason.as_deref()),
        (Status::NotMeasured, Some("static"))
    );
}

#[test]
fn a_libc_dip_away_from_the_slow_distance_is_not_the_window() {
    let dip: Vec<_> =
        (0..4096).map(|d| if (96..256).contains(&d) { 15_000 } else { 50_000 }).collect();
    let libc =
        |run: Run| Summary::of(&run.with("/sweeps/2/mb_per_s", dip.clone()).report()).verdicts.libc;
    assert_eq!(libc(Run::clean(VERMEER_B0)).status, Status::NotAffected);
    assert_eq!(libc(Run::affected(VERMEER_B0)).slowdown, Some(20.0));
}

#[test]
fn a_summary_from_the_first_release_still_opens() {
    let mut stored = json!(Summary::of(&Run::affected(VERMEER_B0).report()));
    stored.as_object_mut().unwrap().retain(|key, _| ["id", "cpu", "verdicts"].contains(&&**key));
    stored["verdicts"].as_object_mut().unwrap().remove("large_copy");
    let summary: Summary = serde_json::from_value(stored).unwrap();
    assert_eq!(summary.verdicts.cpu.status, Status::Affected);
    assert_eq!(summary.verdicts.large_copy.status, Status::NotMeasured);
    assert_eq!((summary.system.libc, summary.advice.glibc_tunables), (None, None));
}

#[test]
fn the_impossible_is_excluded_and_the_surprising_is_not() {
    let why = |run: Run| {
        Analysis::of(&run.report()).exclusion.map(|why| why.to_string()).unwrap_or_default()
    };
    let zen_3 = || Run::clean(VERMEER_B0);
    assert_eq!(why(zen_3().with("/cpu/microcode", "0x0a201009")), "");
    assert_eq!(why(zen_3().under(b"KVMKVMKVM\0\0\0").with("/cpu/microcode", "0x0a601206")), "");
    for (run, words) in [
        (zen_3().with("/cpu/microcode", "0x0a601206"), "microcode is for another stepping"),
        (zen_3().branded("Intel(R) Core(TM) i9"), "another vendor"),
        (zen_3().with("/cpu/cpuid/2/ebx", 0).with("/cpu/kernel_erms", true), "ERMS"),
        (zen_3().with("/sweeps/0/mb_per_s/9", 4_000_000), "impossible"),
        (zen_3().under(b"TCGTCGTCGTCG"), "emulator"),
        (zen_3().with("/client/method", 2), "not comparable"),
    ] {
        assert!(why(run).contains(words), "{words}");
    }
}
