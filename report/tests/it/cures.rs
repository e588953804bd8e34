//! A cure's forms, its cost and its limit.

use std::path::Path;
use std::process::Command;

use offsetbench_report::analysis::{Analysis, CureSetting, Tunable};
use offsetbench_report::render::{self, Form};
use offsetbench_report::{Size, Summary};

use crate::{advice_text, fixture, real_report};

fn settings() -> impl Iterator<Item = CureSetting> {
    let tunables = Tunable::ALL.iter().chain(Tunable::FOR_BOTH_WINDOWS).chain([&Tunable::ERMS_OFF]);
    tunables.copied().map(CureSetting::Tunable).chain([CureSetting::NoMmap, CureSetting::Jemalloc])
}

fn printed_by(script: &str) -> String {
    let output = Command::new("sh").args(["-c", script]).output().unwrap();
    String::from_utf8_lossy(&output.stdout).into_owned()
}

#[test]
fn the_forms_for_a_shell_and_a_container_pass_each_setting_on_whole() {
    for setting in settings() {
        let (variable, value) = (setting.variable(), setting.value());
        let shell = Form::Shell.of(&[setting]).unwrap();
        let script = format!("{variable}=mine\n{shell}\nprintenv {variable}");
        assert_eq!(printed_by(&script), format!("mine:{value}\n"));
        let script = format!("unset {variable}\n{shell}\nprintenv {variable}");
        assert_eq!(printed_by(&script), format!("{value}\n"));

        let run = Form::DockerRun.of(&[setting]).unwrap();
        let script = format!("docker() {{ env \"$3\" printenv {variable}; }}\n{run}");
        assert_eq!(printed_by(&script), format!("{value}\n"));

        // A Dockerfile splits words and expands variables as a shell does.
        let line = Form::Dockerfile.of(&[setting]).unwrap();
        let script = format!("ENV() {{ env \"$@\" printenv {variable}; }}\n{line}");
        assert_eq!(printed_by(&script), format!("{value}\n"));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn systemd_reads_each_drop_in_whole() {
    let unit = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cured.service");
    let drop_ins: Vec<_> =
        settings().map(|setting| Form::Systemd.of(&[setting]).unwrap()).collect();
    for (setting, drop_in) in settings().zip(drop_ins) {
        let service = "[Unit]\nDefaultDependencies=no\n[Service]\nExecStart=/bin/true";
        std::fs::write(&unit, format!("{service}\n{drop_in}\n")).unwrap();
        let mut verify = Command::new("systemd-analyze");
        verify.args(["verify", "--man=no"]).arg(&unit).env("SYSTEMD_LOG_LEVEL", "debug");
        let dump = String::from_utf8(verify.output().unwrap().stdout).unwrap();
        let wanted = format!("Environment: {}={}\n", setting.variable(), setting.value());
        assert!(dump.contains(&wanted), "{dump}");
    }
}

#[test]
fn tunables_conf_gets_one_tunable_a_line_and_no_preload() {
    let conf = Form::TunablesConf.of(&[CureSetting::Tunable(Tunable::BOTH_OFF)]).unwrap();
    let largest = Tunable::LARGEST_VALUE.0;
    let names = ["rep_movsb", "non_temporal"];
    let lines = names.map(|name| format!("glibc.cpu.x86_{name}_threshold={largest}"));
    assert_eq!(Vec::from_iter(conf.lines()), lines);
    assert_eq!(Form::TunablesConf.of(&[CureSetting::Jemalloc]), None);
}

#[test]
fn a_build_is_offered_the_name_that_it_knows_and_not_what_is_in_force() {
    let offer = |known: &str| Tunable::for_build(|name| name == known, false).map(Tunable::setting);
    assert_eq!(offer("glibc.cpu.hwcaps"), Some("glibc.cpu.hwcaps=-ERMS"));
    assert_eq!(offer("glibc.tune.hwcaps"), Some("glibc.tune.hwcaps=-ERMS"));
    assert_eq!(offer("glibc.malloc.check"), None);

    let (off, both) = (Tunable::REP_MOVSB_OFF, Tunable::BOTH_OFF);
    assert!(off.is_in(both.setting()) && !both.is_in(off.setting()));
    assert!(!off.is_in(&format!("{}:glibc.cpu.x86_rep_movsb_threshold=2112", off.setting())));
}

#[test]
fn the_advice_covers_a_mild_read_and_a_window_that_memcpy_avoids() {
    let zen_2 = fixture("zen2-erms");
    assert!(Summary::of(&zen_2).verdicts.kernel.is_mild());
    assert!(advice_text(&zen_2).contains("0x1..0x1f for read()"));
    let fixed = advice_text(&real_report("zen3-glibc2.39"));
    assert!(fixed.contains("another libc") && fixed.contains("lying 1..31 bytes past"), "{fixed}");
}

#[test]
fn a_runs_link_names_its_own_cure() {
    let path = |name| render::fix_path(&Analysis::of(&real_report(name)));
    let own = path("zen3-glibc2.36-both-windows");
    assert_eq!(Tunable::from_key(own.strip_prefix("/fix?cure=").unwrap()), Some(Tunable::BOTH_OFF));
    assert_eq!(path("zen3-glibc2.39"), "/fix");
}

#[test]
fn the_summary_gives_the_cost_with_the_cure() {
    let advice = Summary::of(&real_report("zen3-glibc2.36-both-windows")).advice;
    assert_eq!((advice.cost, advice.cost_size), (Some(1.56), Some(Size::mib(192))));
}

#[test]
fn a_limit_is_named_where_the_build_keeps_32_bits_and_nothing_stops_rep_movsb() {
    let limit = |name, largest: Option<u64>| {
        let mut report = real_report(name);
        report.system.libc.as_mut().unwrap().largest_rep_movsb_threshold = largest.map(Size);
        let limit = Summary::of(&report).advice.limit;
        assert_eq!(advice_text(&report).contains("from 4 GiB"), limit.is_some());
        limit
    };
    let (narrow, wide) = (Some(u32::MAX.into()), Some(Tunable::LARGEST_VALUE.0));
    let limits = [narrow, None, wide].map(|largest| limit("zen3-glibc2.39-both-windows", largest));
    assert_eq!(limits, [Some(Size(1 << 32)), Some(Size(1 << 32)), None]);
    // This one stops using `rep movsb` at the size of L2, whatever the tunables say.
    assert_eq!(limit("zen3-glibc2.36-both-windows", narrow), None);
}
