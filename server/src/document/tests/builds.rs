//! What is said of libc builds.

use super::{Sample, cpu, family, only};
use crate::builder::{RAPHAEL, Run, VERMEER_B0, real_sweep};
use crate::cohort::Subject;
use crate::machines::{GRANITE_RIDGE, MATISSE, ROME};

/// A run with `--libc`.
fn own_build(build_id: Option<&str>) -> Run {
    let run = Run::affected(VERMEER_B0).with("/system/distro", None::<&str>);
    let run = run.with("/system/libc/version", "2.39").with("/system/libc/foreign", true);
    run.with("/system/libc/build_id", build_id)
}

#[test]
fn a_successful_test_of_a_patch_keeps_the_evidence_for_it() {
    let stock = own_build(Some("11111111111111111111aaaaaaaaaaaaaaaaaaaa"));
    let patched = own_build(Some("22222222222222222222bbbbbbbbbbbbbbbbbbbb")).fixed();
    let mut sample = Sample::default();
    sample.add(4, &[stock, patched, own_build(None).fixed()]);

    let page = sample.page(Subject::Libc);
    let builds = ["glibc 2.39 build 111111111111", "glibc 2.39 build 222222222222"];
    assert_eq!(page.column("libc", "cohort"), builds);
    assert_eq!(page.column("libc", "status"), ["affected", "not_affected"]);
    assert_eq!(page.column("libc", "machines"), ["4", "4"]);
    assert_eq!(sample.page(cpu("amd-19-21-0")).column("libc", "depends_on"), ["libc"]);
}

#[test]
fn a_package_names_its_build_whatever_the_build_id() {
    let run =
        |id| Run::affected(VERMEER_B0).on("Debian 12", "2.36-9").with("/system/libc/build_id", id);
    let page = Sample::default().add(1, &[run("11")]).add(1, &[run("22")]).page(Subject::Libc);
    assert_eq!(page.column("libc", "cohort"), ["glibc 2.36-9"]);
}

#[test]
fn tuned_runs_clean_cpus_and_cpus_without_erms_do_not_clear_a_build() {
    let window = serde_json::json!(real_sweep("rep_movsb-4096"));
    let mut sample = Sample::default();
    sample.add(1, &[Run::affected(VERMEER_B0)]).add(1, &[Run::clean(VERMEER_B0)]);
    sample.add(1, &[Run::affected(VERMEER_B0).with("/system/libc/tunables", true)]);
    sample.add(1, &[Run::clean(ROME).with("/sweeps/0/mb_per_s", window).without_erms()]);
    let page = sample.page(Subject::Libc);
    assert_eq!(page.table(".row"), ["glibc 2.36 3 networks affected, 24x 1 machine, unconfirmed"]);
    only(&page.table(".more li"), "sizes 2113..524287 on Vermeer B0");
    only(&page.table(".more p"), "Not counted: 2 machines whose CPU has no such window");
}

#[test]
fn cpus_without_the_large_window_do_not_clear_a_build() {
    let mut sample = Sample::default();
    sample.add(3, &[Run::clean(GRANITE_RIDGE).large_copies(1)]);
    sample.add(3, &[Run::affected(RAPHAEL).large_copies(1)]);
    let cell = |sample: &Sample| sample.page(Subject::Libc).column("large_copy", "headline");
    assert_eq!(cell(&sample), ["not measured (these CPUs cannot show it)"]);
    sample.add(1, &[Run::affected(VERMEER_B0).large_copies(1).with_large_window()]);
    assert_eq!(cell(&sample), ["not affected (1 machine, unconfirmed)"]);
}

#[test]
fn exposed_and_fixed_builds_depend_on_libc_and_the_mail_keeps_the_doubt() {
    let mut sample = Sample::default();
    sample.add(2, &[Run::affected(MATISSE)]);
    sample.add(1, &[Run::affected(MATISSE).on("Fedora Linux 41", "2.40-17.fc41").fixed()]);
    for subject in [Subject::Matrix, cpu("amd-17-71-0"), family("zen-2")] {
        let page = sample.page(subject);
        assert_eq!(
            page.table(".cell")[1],
            "depends on libc 24x or not slow, 3 machines, unconfirmed"
        );
        assert!(page.text().contains("memcpy, bare metal, unconfirmed:"));
    }
}
