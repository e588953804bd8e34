//! A run under bad conditions finishes, and says what it left out.

use std::fs;

use crate::harness::{Home, points, skipped};
use crate::measuring::{allowed_cpus, glibc_has_tunable};

const LAST_CPU: &str = "$(taskset -cp $$ | grep -o '[0-9]*$')";

#[test]
fn little_memory_shortens_the_ladder_and_the_large_read() {
    let (report, ran) = Home::new().measure("ulimit -v 131072; $CLIENT --verbose");
    assert!(skipped(&report, "sizes above 32 MiB") && skipped(&report, "64 MiB read"));
    assert_eq!(points(&report, "offset-read", "read")[0]["size"], 32 << 20);
    ran.ends(0, "Left out");
}

#[test]
fn an_unusable_temporary_or_state_folder_loses_nothing() {
    let home = Home::new();
    let ran = home.run("TMPDIR=/proc XDG_STATE_HOME=/proc $CLIENT --suite offset-read --no-upload");
    ran.ends(0, "One large read()");
    home.run("$CLIENT show offsetbench-*.json").ends(0, "One large read()");
    home.run("$CLIENT --suite small-copy --no-upload --output /proc/x")
        .ends(1, "The report is saved as");
}

#[test]
fn a_file_size_limit_skips_only_the_large_read() {
    let (report, _) = Home::new().measure("ulimit -f 2000; $CLIENT --suite offset-read");
    assert!(skipped(&report, "file size limit") && report["sweeps"][0]["routine"] == "read");
}

#[test]
fn one_allowed_cpu_is_the_one_measured_and_skips_the_pipes() {
    let home = Home::new();
    let (report, ran) =
        home.measure(&format!("taskset -c {LAST_CPU} $CLIENT --suite pipe,small-copy"));
    assert!(skipped(&report, "two CPUs") && !points(&report, "small-copy", "inlined").is_empty());
    ran.ends(0, &format!("on CPU {}", home.run(&format!("echo {LAST_CPU}")).out));
}

#[test]
fn a_kernel_with_more_than_1024_possible_cpus_is_measured() {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs/many_cpus.c");
    let line = format!("cc -o many_cpus '{source}' && ./many_cpus $CLIENT --suite small-copy");
    let (report, _) = Home::new().measure(&line);
    assert!(!points(&report, "small-copy", "inlined").is_empty());
}

#[test]
fn a_forbidden_call_skips_only_the_pipe_steps_that_need_it() {
    for (call, reason) in [("vmsplice", "vmsplice failed"), ("fcntl", "pipe-max-size")] {
        let strace = format!(
            "strace -f --seccomp-bpf -o /dev/null -e trace={call} -e inject={call}:error=EPERM"
        );
        let (report, _) = Home::new().measure(&format!("{strace} $CLIENT --suite pipe"));
        if allowed_cpus() < 2 {
            assert!(skipped(&report, "two CPUs"));
            continue;
        }
        assert!(skipped(&report, reason), "{}", report["skipped"]);
        assert_eq!(points(&report, "pipe", "write_read").len(), 2);
        assert!(points(&report, "pipe", "splice").is_empty());
    }
}

#[test]
fn ctrl_c_leaves_no_file_behind() {
    let home = Home::new();
    // The signal comes while the large read's file is open. Whatever started the tests in the
    // background may have left it ignored.
    let line = "env --default-signal=INT \
        strace -o /dev/null -e trace=fstatfs -e inject=fstatfs:signal=INT \
        $CLIENT --suite offset-read --no-upload; exit $?";
    assert_eq!(home.run(line).code, Some(130));
    let left: Vec<_> =
        fs::read_dir(home.path("")).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!(left, ["small.json"]);
}

#[test]
fn replacing_the_program_during_a_run_loses_nothing() {
    // It is replaced once it has begun to measure, long before it starts its first child.
    let replace = "{ read -r; rm copy; echo junk > copy; cat; } >&2";
    let line = format!(
        "cp $CLIENT copy; ./copy --suite memcpy --no-upload --output report.json 2>&1 >/dev/null | {replace}"
    );
    let home = Home::new();
    home.run(&line).ends(0, "Saved as");
    let report = serde_json::from_slice(&fs::read(home.path("report.json")).unwrap()).unwrap();
    assert!(!skipped(&report, "os error") && !skipped(&report, "child process"));
    if glibc_has_tunable("x86_non_temporal_threshold") {
        let sweeps = report["sweeps"].as_array().unwrap();
        assert!(sweeps.iter().any(|sweep| sweep["routine"] == "libc_non_temporal"));
    }
}

#[test]
fn valgrind_is_refused_in_plain_words() {
    let ran = Home::new().run("valgrind --quiet --tool=none $CLIENT --no-upload");
    ran.ends(1, "cannot measure under valgrind");
}
