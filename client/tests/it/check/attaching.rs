//! `--pid`. Where Yama is on, only root may attach, and anyone else must be told so.

use super::workshop::{Workshop, is_root, unprivileged};

const START_COPIER: &str =
    "./copier movsb 16 100 60 32768 2 >/dev/null & pid=$!; trap 'kill $pid' EXIT
    eventually '(($(ls /proc/$pid/task | wc -l) == 3))'";

#[test]
fn a_running_process_is_sampled_for_a_time_and_runs_on() {
    for workshop in Workshop::with(&["copier"]).each_sampler_that_attaches() {
        let checked = workshop.check(&format!(
            "{START_COPIER}; check --pid $pid --seconds 0.5
             grep -h TracerPid /proc/$pid/task/*/status | sort -u; state $pid"
        ));
        checked.is_mostly("rep_movs");
        assert_eq!(checked.ran.out, "TracerPid:\t0\nS\n");
    }
}

#[test]
fn children_that_already_exist_and_a_process_without_its_main_thread_are_sampled() {
    for workshop in Workshop::with(&["shapes"]).each_sampler_that_attaches() {
        for shape in ["forked", "leaderless"] {
            let checked = workshop.check(&format!(
                "rm -f log; ./shapes {shape} 60 2>log & trap 'kill $!' EXIT; ready log
                 check --pid $! --seconds 0.5"
            ));
            checked.is_mostly("rep_movs");
            checked.says("append (shapes.c:");
        }
    }
}

#[test]
fn several_processes_are_sampled_together() {
    for workshop in Workshop::with(&["copier"]).each_sampler_that_attaches() {
        let checked = workshop.check(
            "./copier movsb 8 100 60 & first=$!; ./copier movsq 24 100 60 & trap 'kill $first $!' EXIT
             check --pid $first --pid $! --seconds 0.7",
        );
        assert!(
            [8, 24].iter().all(|&at| checked.share_at("rep_movs", at) > 0.0),
            "{}",
            checked.ran.err
        );
    }
}

#[test]
fn sampling_ends_with_the_process_whose_parent_still_gets_its_exit_code() {
    for workshop in Workshop::with(&[]).each_sampler_that_attaches() {
        let checked = workshop.check(
            "rm -f go log; sh -c 'until [ -e go ]; do sleep 0.05; done; exit 7' & pid=$!
             check --pid $pid 2>log & eventually 'grep -qs ^Sampling log'; touch go
             wait $pid; echo $?; wait $!",
        );
        assert_eq!(checked.ran.out, "7\n");
    }
}

#[test]
fn an_interrupt_gives_the_report_and_a_kill_leaves_the_process_running() {
    for workshop in Workshop::with(&["copier"]).each_sampler_that_attaches() {
        for (signal, code) in [("INT", 0), ("TSTP", 0), ("KILL", 137)] {
            let ran = workshop.run(&format!(
                "set -m; rm -f log; {START_COPIER}; $CLIENT check --sampler $SAMPLER --pid $pid 2>log &
                 eventually 'grep -qs ^Sampling log'; kill -{signal} $!; wait $!; echo $?
                 eventually '((!$(tracer $pid)))'
                 eventually '(($(grep -l \"^State:.R\" /proc/$pid/task/*/status | wc -l) == 2))'"
            ));
            assert_eq!((ran.code, ran.out), (Some(0), format!("{code}\n")), "{}", ran.err);
        }
    }
}

#[test]
fn a_process_that_is_already_traced_names_its_tracer() {
    let ran = Workshop::with(&["bystander"]).under("ptrace").run(
        "check ./bystander counts-signals 2>log & ready log; trap 'kill $pid' EXIT
         check --pid $pid",
    );
    ran.ends(1, "it is already traced by check-sampler");
}

#[test]
fn another_users_process_is_refused_with_the_rule() {
    // Root starts one itself. For anyone else, the first process is another user's.
    let start = if is_root() { "sleep 60 & pid=$!; trap 'kill $pid' EXIT" } else { "pid=1" };
    let line = format!("{} {start}; $UNPRIVILEGED check --pid $pid --seconds 0.1", unprivileged());
    Workshop::with(&[]).run(&line).ends(1, "it runs as another user or group");
}

#[test]
fn a_process_that_does_not_exist_is_named() {
    Workshop::with(&[]).run("check --pid 2000000000").ends(1, "there is no process 2000000000");
}
