//! Cures, their verification, and the gate.

use super::workshop::{NON_TEMPORAL_ON, REP_MOVSB_ON, Workshop};

#[test]
fn a_read_gets_an_allocator_and_a_distance_to_move_by() {
    for workshop in Workshop::with(&["copier"]).each_sampler() {
        let checked = workshop.check("check -- ./copier read 16 100 0.2");
        checked.says("GLIBC_TUNABLES=glibc.malloc.mmap_max=0 ./copier read 16 100 0.2");
        checked.says("Memory that is freed stays in the process.");
        checked.says("jemalloc");
        checked.says("move it up by 112 bytes");
        assert!(!checked.ran.err.contains("rep_movsb_threshold"));
        workshop.check("check -- ./copier write 16 100 0.2").says("move it down by 112 bytes");
    }
}

#[test]
fn a_buffer_that_is_moved_as_advised_is_out_of_the_window() {
    for workshop in Workshop::with(&["copier"]).each_sampler() {
        let checked = workshop.check("check -- ./copier read 16 100 0.2");
        let distance = 16 + checked.found["sites"][0]["move_by"].as_i64().unwrap();
        assert!(
            workshop.check(&format!("check -- ./copier read {distance} 100 0.3")).share() < 0.01
        );
    }
}

#[test]
fn an_inlined_copy_gets_no_setting() {
    let checked = Workshop::with(&["copier"]).check("check --verify -- ./copier movsb 16 100 0.2");
    assert!(checked.found["cure"].is_null() && checked.found["verified_speedup"].is_null());
    checked.says("No setting is known to help");
    checked.says("the command ran only once");
}

#[test]
fn a_static_glibc_gets_the_tunables_and_heeds_them() {
    let workshop = Workshop::with(&[]);
    workshop.build("cc -static -s copier.c -o copier");
    let command = "./copier memcpy 16 100 0.2 1048576";
    let checked = workshop.check(&format!("{NON_TEMPORAL_ON} check -- {command}"));
    let cure = checked.found["cure"]["GLIBC_TUNABLES"].as_str().unwrap();
    assert!(workshop.check(&format!("GLIBC_TUNABLES={cure} check -- {command}")).share() < 0.01);
    if std::arch::is_x86_feature_detected!("ermsb") {
        let small = workshop.check(&format!("{REP_MOVSB_ON} check -- ./copier memcpy 16 100 0.2"));
        small.says("memmove (copier)");
        assert!(small.found["cure"].is_object());
    }
    // Nothing can be preloaded into it.
    let reads = workshop.check("check -- ./copier read 16 100 0.2");
    assert!(reads.ran.err.contains("mmap_max=0") && !reads.ran.err.contains("jemalloc"));
}

#[test]
fn the_line_for_a_command_that_starts_with_env_cures_it() {
    let workshop = Workshop::with(&["copier"]);
    let checked = workshop
        .check(&format!("check -- env {NON_TEMPORAL_ON} ./copier memcpy 16 100 0.2 1048576"));
    let line = checked.ran.err.lines().find_map(|line| line.strip_prefix("Try: ")).unwrap();
    assert!(line.starts_with(&format!("env {NON_TEMPORAL_ON}:")), "{line}");
    assert!(workshop.check(&format!("check -- {line}")).share() < 0.01);
}

#[test]
fn the_printed_line_runs_the_same_command() {
    let workshop = Workshop::with(&["copier"]);
    let command =
        r#"sh -c './copier read 16 100 0.2 >/dev/null; printf %s "$0"' $'it\'s\n\e$HOME'"#;
    let checked = workshop.check(&format!("check -- {command}"));
    let line = checked.ran.err.lines().find_map(|line| line.strip_prefix("Try: ")).unwrap();
    assert_eq!(workshop.run(line).out, "it's\n\x1b$HOME");
}

#[test]
fn verifying_is_announced_alternates_and_gives_each_run_the_same_input() {
    let workshop = Workshop::with(&["copier"]);
    // The cured runs do a two-hundredth of the work, so the gain is plain on any CPU.
    let script =
        "read word; case $GLIBC_TUNABLES in *movsb*) c=cured s=0.001;; *) c=plain s=0.2;; esac
                  echo $word $c >>log; ./copier memcpy 16 100 $s 1048576";
    let checked = workshop.check(&format!(
        "echo in >input; {NON_TEMPORAL_ON} check --verify sh -c '{script}' <input"
    ));
    assert!(checked.ran.err.contains("--verify will run this command several times"));
    checked.says("Running it 10 more times.");
    assert_eq!(checked.ran.out.lines().count(), 1);
    assert!(checked.found["verified_speedup"].as_f64() > Some(2.0), "{}", checked.ran.err);
    let is_proven = checked.found["trials"][0]["gain"]["lowest"].as_f64() > Some(1.0);
    assert_eq!(checked.found["cure"].is_object(), is_proven);
    assert_eq!(checked.ran.err.contains("No clear gain"), !is_proven);
    let order = "plain plain cured cured plain plain cured cured plain plain cured";
    let expected: String = order.split(' ').map(|run| format!("in {run}\n")).collect();
    assert_eq!(workshop.run("cat log").out, expected);
}

#[test]
fn an_allocator_is_sampled_again_to_see_whether_the_share_fell() {
    let workshop = Workshop::with(&["copier"]);
    // Under jemalloc the copier spends even more time in the window. Under the other cure it leaves.
    let script = "case $GLIBC_TUNABLES$LD_PRELOAD in
                      *jemalloc*) how=movsb at=16;; *mmap_max*) how=read at=64;; *) how=read at=16;;
                  esac; exec ./copier $how $at 100 0.1";
    let checked = workshop.check(&format!("check --verify sh -c '{script}'"));
    checked.says("The window's share fell from");
    assert!(
        checked.ran.err.contains("LD_PRELOAD"),
        "this test needs jemalloc (Debian: libjemalloc2)"
    );
    checked.says("No clear fall in the window's share");
}

#[test]
fn a_cure_that_breaks_the_command_is_not_advised() {
    let script = r#"[ -z "$GLIBC_TUNABLES$LD_PRELOAD" ] && ./copier read 16 100 0.1"#;
    let checked = Workshop::with(&["copier"]).check(&format!("check --verify sh -c '{script}'"));
    checked.says("Do not use it: the command ended differently (exit status: 1).");
    assert!(checked.found["cure"].is_null());
}

#[test]
fn a_command_that_cannot_be_repeated_is_not_verified() {
    let line = "check --verify sh -c 'mkdir once && ./copier read 16 100 0.1'";
    let checked = Workshop::with(&["copier"]).check(line);
    checked.says("Not verified: run again, the command ended differently");
    assert!(checked.found["verified_speedup"].is_null());
}

#[test]
fn the_gate_fails_only_past_its_share() {
    for workshop in Workshop::with(&["copier"]).each_sampler() {
        // On a fast CPU the copier reads its clock so often that ptrace leaves some time unjudged.
        let gated = |distance| format!("check --fail-above 40 ./copier movsb {distance} 100 0.3");
        workshop.run(&gated(16)).ends(3, "is above the 40% of --fail-above");
        workshop.run(&gated(64)).ends(0, "No copy ");
        workshop
            .run("check --fail-above 10 true")
            .ends(4, "cannot be decided: there were too few samples");
    }
}
