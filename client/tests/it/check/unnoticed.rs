//! The program runs as it would have without us.

use super::workshop::Workshop;

/// What it prints, which must be the same under each sampler.
fn bystander(what: &str) -> String {
    let run = |workshop: &Workshop| workshop.check(&format!("check -- ./bystander {what}")).ran.out;
    let mut outputs: Vec<_> =
        Workshop::with(&["bystander"]).each_sampler().iter().map(run).collect();
    outputs.dedup();
    outputs.concat()
}

#[test]
fn input_output_and_the_exit_code_are_the_commands() {
    for workshop in Workshop::with(&[]).each_sampler() {
        let ran = workshop.run("echo in | check -- sh -c 'cat; echo aside >&2; exit 42'");
        assert_eq!((ran.code, &*ran.out), (Some(42), "in\n"));
        assert!(ran.err.lines().any(|line| line == "aside"));
    }
}

#[test]
fn a_fatal_signal_ends_us_too_after_the_report() {
    let workshop = Workshop::with(&[]);
    for (name, number) in [("SEGV", 11), ("KILL", 9), ("PIPE", 13)] {
        let line = format!("exec $CLIENT check --output found.json sh -c 'kill -{name} $$'");
        let mut shell = std::process::Command::new("bash");
        shell.args(["-c", &format!("ulimit -c 0; rm -f found.json; {line}")]);
        let output = shell.env("CLIENT", crate::harness::CLIENT).current_dir(workshop.path(""));
        let status = output.output().unwrap().status;
        assert_eq!(std::os::unix::process::ExitStatusExt::signal(&status), Some(number));
        assert!(workshop.found()["samples"].is_u64());
    }
}

#[test]
fn affinity_signal_settings_limits_descriptors_and_environment_are_inherited() {
    for workshop in Workshop::with(&[]).each_sampler() {
        let facts = "grep -E '^(Cpus_allowed|SigBlk|SigIgn)' /proc/self/status";
        let commands = [facts, "cat /proc/self/limits", "ls /proc/self/fd", "env -u _"];
        for before in ["", "trap '' PIPE HUP CHLD; ulimit -Sn 100;"] {
            for command in commands {
                let plain = workshop.run(&format!("{before} {command}; true"));
                let checked = workshop
                    .run(&format!("{before} $CLIENT check --sampler $SAMPLER -- {command}; true"));
                assert_eq!(checked.out, plain.out, "{}", checked.err);
            }
        }
    }
}

#[test]
fn nothing_is_kept() {
    let ran = Workshop::with(&["copier"]).run(
        "before=$(find .); $CLIENT check --window 1..31 ./copier write 16 100 0.1 >/dev/null
         diff <(echo \"$before\") <(find .)",
    );
    ran.ends(0, "write");
}

#[test]
fn the_programs_own_signals_all_arrive() {
    assert_eq!(bystander("signals-itself"), "1000 handled\n");
}

#[test]
fn no_wait_fails_with_eintr_or_ends_early() {
    assert_eq!(bystander("waits"), "0 failed, 0 early\n");
}

#[test]
fn a_handled_signal_still_breaks_a_wait() {
    assert_eq!(bystander("handled-signals"), "Interrupted system call\n");
}

#[test]
fn a_sleeping_thread_is_never_woken() {
    // It leaves the CPU at its birth and for its one wait, and perhaps once or twice in between.
    let wakes = bystander("sleeps-beside-work");
    assert!(wakes.lines().all(|wakes| wakes.parse::<u32>().unwrap() < 10) && !wakes.is_empty());
}

#[test]
fn a_signal_sent_to_us_or_to_the_whole_job_arrives_once() {
    for workshop in Workshop::with(&["bystander"]).each_sampler() {
        for target in ["$!", "-$!"] {
            let ran = workshop.run(&format!(
            "set -m; rm -f log; $CLIENT check --sampler $SAMPLER ./bystander counts-signals 2>log &
             ready log; kill -TERM -- {target}; wait $!"
        ));
            assert_eq!((ran.code, &*ran.out), (Some(0), "1 handled\n"), "{target}");
        }
    }
}

#[test]
fn a_command_that_is_stopped_by_its_id_goes_on_by_its_id() {
    for workshop in Workshop::with(&["bystander"]).each_sampler() {
        let ran = workshop.run(
        "rm -f log out; $CLIENT check --sampler $SAMPLER ./bystander counts-signals 2>log & ready log
         cpu() { cut -d' ' -f1 /proc/$pid/schedstat; }
         kill -STOP $pid; eventually 'before=$(cpu); sleep 0.3; [[ $(cpu) == $before ]]'
         kill -CONT $pid; kill -TERM $pid; wait $!",
    );
        assert_eq!((ran.code, &*ran.out), (Some(0), "1 handled\n"), "{}", ran.err);
    }
}

#[test]
fn on_a_terminal_ctrl_z_stops_the_job_and_ctrl_c_arrives_once() {
    for workshop in Workshop::with(&["bystander"]).each_sampler() {
        let ran = workshop.run(
        r#"export SAMPLER; rm -f screen stood-still; keys() {
             echo '$CLIENT check --sampler $SAMPLER --window 1..31 -- sh -c "test -t 0 && test -t 1 && exec ./bystander counts-signals"'
             ready screen; printf '\032'; eventually 'grep -q Stopped screen'
             cpu() { cut -d' ' -f1 /proc/$pid/schedstat; }
             stopped_at=$(cpu); sleep 0.3; [[ $(cpu) == $stopped_at ]] && touch stood-still
             echo 'fg; echo "code $?"; exit'; eventually '[[ $(cpu) != $stopped_at ]]'
             printf '\003'; eventually 'grep -q "code [0-9]" screen'
           }
           keys | script -qfc 'bash --norc -i' screen; ls stood-still"#,
    );
        for words in ["Stopped", "1 handled", "of CPU time", "code 0"] {
            ran.ends(0, words);
        }
    }
}

#[test]
fn the_command_runs_on_if_we_are_killed() {
    for workshop in Workshop::with(&["bystander"]).each_sampler() {
        let ran = workshop.run(
        "rm -f log out; $CLIENT check --sampler $SAMPLER ./bystander counts-signals 2>log >out & ready log
         kill -KILL $!; wait; kill -TERM $pid; eventually '[[ -s out ]]'; cat out",
    );
        assert_eq!(ran.out, "1 handled\n", "{}", ran.err);
    }
}

#[test]
fn what_ptrace_cannot_hide_is_said_before_the_command_starts_and_perf_is_unseen() {
    for workshop in Workshop::with(&[]).each_sampler() {
        let checked = workshop.check("check -- sh -c 'grep TracerPid /proc/self/status >&2'");
        let lines: Vec<_> = checked.ran.err.lines().collect();
        match workshop.sampler {
            "perf" => assert_eq!(lines[0], "TracerPid:\t0"),
            _ => assert!(lines[0].contains("--sampler perf") && lines[1].starts_with("TracerPid")),
        }
        assert_eq!(checked.found["sampler"], workshop.sampler);
        checked.says(&format!("Sampled with {}.", workshop.sampler));
    }
}

#[test]
fn perf_is_the_default_wherever_it_is_allowed() {
    let workshop = Workshop::with(&[]);
    let best = workshop.each_sampler().pop().unwrap().sampler;
    assert_eq!(workshop.check("check true").found["sampler"], best);
}
