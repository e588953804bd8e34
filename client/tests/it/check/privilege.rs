//! What an ordinary user sees, what sudo adds, and what is said where perf is refused.

use super::workshop::Workshop;

const CHECK: &str = "./client check --window 1..31 --output found.json";

#[test]
fn as_a_user_the_programs_own_copies_are_seen_and_the_kernels_time_is_named() {
    let workshop = Workshop::new();
    workshop
        .run_with_a_user(&format!("as_user {CHECK} -- ./copier movsb 16 100 0.3"))
        .ends(0, "copy_memory (copier.c:");
    assert_eq!(workshop.found()["sampler"], "user");

    let gated = "--fail-above 5 -- ./copier read 16 100 0.3";
    let ran = workshop.run_with_a_user(&format!("as_user {CHECK} {gated}"));
    ran.ends(4, &format!("\n  ./client check --sudo --window 1..31 --output found.json {gated}\n"));
    assert!(
        ran.err.lines().next().unwrap().contains("% of the CPU time was in the kernel"),
        "{}",
        ran.err
    );
}

#[test]
fn as_a_user_each_limit_is_named_and_the_command_is_not_started() {
    let workshop = Workshop::new();
    let crowd = "setpriv --reuid 65534 --regid 65534 --clear-groups ./copier movsb 0 0 60 64 1 1000 & pid=$!
                 trap 'kill $pid' EXIT; eventually '(($(ls /proc/$pid/task | wc -l) == 1002))'; ulimit -n 1024";
    let cases = [
        ("true", "--sampler perf touch ran", "kernel.perf_event_paranoid is 2"),
        ("true", "--all --seconds 1", "kernel.perf_event_paranoid is 2"),
        ("true", "--pid $$ --seconds 1", "it runs as another user"),
        ("ulimit -l 64", "touch ran", "locked memory (ulimit -l) is 64 KiB"),
        (crowd, "--pid $pid --seconds 1", "open files (ulimit -Hn) is 1024"),
    ];
    for (before, arguments, words) in cases {
        let ran = workshop.run_with_a_user(&format!("{before}; as_user {CHECK} {arguments}"));
        ran.ends(1, words);
        let line = ran.err.lines().last().unwrap();
        assert!(
            line.starts_with("  ./client check --sudo ") && !line.contains("--sampler"),
            "{line}"
        );
    }
    assert!(!workshop.path("ran").exists());
}

#[test]
fn a_container_that_forbids_perf_is_named_and_the_command_is_not_started() {
    let workshop = Workshop::new();
    let forbidding =
        "strace -f -o /dev/null -e trace=perf_event_open -e inject=perf_event_open:error=EPERM";
    workshop
        .run(&format!("{forbidding} $CLIENT check --window 1..31 touch ran"))
        .ends(1, "--cap-add PERFMON");
    assert!(!workshop.path("ran").exists());
}

#[test]
fn with_the_flag_only_the_sampler_is_roots_in_every_run() {
    let workshop = Workshop::new();
    let script = "echo $(id -u) $MINE $(ls /proc/self/fd) >>log; ./copier read 16 100 0.1 1048576";
    let ran = workshop.run_with_a_user(&format!(
        "export MINE=kept; as_user sh -c '{script}' >/dev/null
         as_user {CHECK} --sudo --verify -- sh -c '{script}' >/dev/null
         sort -u log | wc -l; head -n 1 log | cut -d ' ' -f 1,2; stat -c %u log found.json"
    ));
    assert_eq!(ran.out, "1\n65534 kept\n65534\n65534\n", "{}", ran.err);
    ran.ends(0, "window's share");
    assert_eq!(workshop.found()["sites"][0]["path"], "read");
}

#[test]
fn with_the_flag_another_users_process_and_the_host_are_sampled() {
    let workshop = Workshop::new();
    for target in ["--pid $pid", "--all --verbose"] {
        let ran = workshop.run_with_a_user(&format!(
            "rm -f log; ./shapes leaderless 60 2>log & trap 'kill $!' EXIT; ready log
             as_user {CHECK} --sudo {target} --seconds 0.7"
        ));
        ran.ends(0, "append (shapes.c:");
    }
}

#[test]
fn with_the_flag_the_keys_of_the_terminal_reach_the_command_alone() {
    let ran = Workshop::new().run_with_a_user(&format!(
        r#"keys() {{
             eventually 'grep -qs asking screen'; echo typed; ready screen
             printf '\003'; eventually 'grep -q "Sampled with" screen'
           }}
           echo 'echo asking; read -r word; echo "got $word"; exec ./bystander counts-signals' >job
           keys | as_user script -qefc 'exec {CHECK} --sudo -- sh job' screen"#
    ));
    for words in ["got typed", "1 handled", "Sampled with perf."] {
        ran.ends(0, words);
    }
}

#[test]
fn started_through_sudo_it_gives_the_command_and_the_files_back_to_the_user() {
    let ran = Workshop::new().run_with_a_user(&format!(
        "as_user sudo {CHECK} -- sh -c 'echo $(id -u) $(id -G) $USER; ./copier read 16 100 0.2 >made'
         stat -c %u made found.json"
    ));
    assert_eq!(ran.out, "65534 65534 nobody\n65534\n65534\n", "{}", ran.err);
    ran.ends(0, "Running the command as nobody");
    ran.ends(0, "copy_a_batch");
}
