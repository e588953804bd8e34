//! What is said of libc builds.

use super::{Sample, cpu};
use crate::builder::{Run, VERMEER_B0};
use crate::cohort::Subject;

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
