//! The lines that are printed work, and `--verify` measures them.

use super::workshop::{NON_TEMPORAL_ON, Workshop};

#[test]
fn the_line_for_a_command_that_starts_with_env_cures_it() {
    let workshop = Workshop::new();
    let checked = workshop
        .check(&format!("check -- env {NON_TEMPORAL_ON} ./copier memcpy 16 100 0.2 1048576"));
    let line = checked.ran.err.lines().find_map(|line| line.strip_prefix("Try: ")).unwrap();
    assert!(line.starts_with(&format!("env {NON_TEMPORAL_ON}:")), "{line}");
    assert!(workshop.check(&format!("check -- {line}")).share() < 0.01);
}

#[test]
fn verifying_is_announced_alternates_and_gives_each_run_the_same_input() {
    let workshop = Workshop::new();
    // The cured runs do a two-hundredth of the work, so the gain is plain on any CPU.
    let script =
        "read word; case $GLIBC_TUNABLES in *movsb*) c=cured s=0.001;; *) c=plain s=0.2;; esac
                  echo $word $c >>log; ./copier memcpy 16 100 $s 1048576";
    let checked = workshop.check(&format!(
        "echo in >input; {NON_TEMPORAL_ON} check --verify sh -c '{script}' <input"
    ));
    checked.says("--verify runs this command once, and if a cure fits, 10 to 22 more times.");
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
    let workshop = Workshop::new();
    // Under jemalloc the copier spends even more time in the window. Under the other cure it leaves.
    let script = "case $GLIBC_TUNABLES$LD_PRELOAD in
                      *jemalloc*) how=movsb at=16;; *mmap_max*) how=read at=64;; *) how=read at=16;;
                  esac; exec ./copier $how $at 100 0.1 1048576";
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
    let script = r#"[ -z "$GLIBC_TUNABLES$LD_PRELOAD" ] && ./copier read 16 100 0.1 1048576"#;
    let checked = Workshop::new().check(&format!("check --verify sh -c '{script}'"));
    checked.says("Do not use it: the command ended differently (exit status: 1).");
    assert!(checked.found["cure"].is_null());
}

#[test]
fn a_command_that_cannot_be_repeated_is_not_verified() {
    let line = "check --verify sh -c 'mkdir once && ./copier read 16 100 0.1 1048576'";
    let checked = Workshop::new().check(line);
    checked.says("Not verified: run again, the command ended differently");
    assert!(checked.found["verified_speedup"].is_null());
}

#[test]
fn the_gate_fails_only_past_its_share() {
    let workshop = Workshop::new();
    let gated = |distance| format!("check --fail-above 40 ./copier movsb {distance} 100 0.3");
    workshop.run(&gated(16)).ends(3, "is above the 40% of --fail-above");
    workshop.run(&gated(64)).ends(0, "No copy ");
    workshop
        .run("check --fail-above 10 true")
        .ends(4, "cannot be decided: there were too few samples");
}
