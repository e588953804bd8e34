//! The program runs as it would have without us.

use super::workshop::Workshop;

#[test]
fn input_output_and_the_exit_code_are_the_commands() {
    let workshop = Workshop::new();
    let ran = workshop.run("echo in | check -- sh -c 'cat; echo aside >&2; exit 42'");
    assert_eq!((ran.code, &*ran.out), (Some(42), "in\n"));
    assert!(ran.err.lines().any(|line| line == "aside"));
}

#[test]
fn a_fatal_signal_ends_us_too_after_the_report() {
    let workshop = Workshop::new();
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
    let workshop = Workshop::new();
    let facts = "grep -E '^(Cpus_allowed|SigBlk|SigIgn)' /proc/self/status";
    let commands = [facts, "cat /proc/self/limits", "ls /proc/self/fd", "env -u _"];
    for before in ["", "trap '' PIPE HUP CHLD; ulimit -Sn 100;"] {
        for command in commands {
            let plain = workshop.run(&format!("{before} {command}; true"));
            let checked = workshop.run(&format!("{before} $CLIENT check -- {command}; true"));
            assert_eq!(checked.out, plain.out, "{}", checked.err);
        }
    }
}

#[test]
fn nothing_is_kept() {
    let ran = Workshop::new().run(
        "before=$(find .); $CLIENT check --window 1..31 ./copier write 16 100 0.1 >/dev/null
         diff <(echo \"$before\") <(find .)",
    );
    ran.ends(0, "write");
}

#[test]
fn a_signal_sent_to_us_or_to_the_whole_job_arrives_once() {
    let workshop = Workshop::new();
    for target in ["$!", "-$!"] {
        let ran = workshop.run(&format!(
            "set -m; rm -f log; $CLIENT check ./bystander counts-signals 2>log &
             ready log; kill -TERM -- {target}; wait $!"
        ));
        assert_eq!((ran.code, &*ran.out), (Some(0), "1 handled\n"), "{target}");
    }
}

#[test]
fn a_command_that_is_stopped_by_its_id_goes_on_by_its_id() {
    let workshop = Workshop::new();
    let ran = workshop.run(
        "rm -f log out; $CLIENT check ./bystander counts-signals 2>log & ready log
         cpu() { cut -d' ' -f1 /proc/$pid/schedstat; }
         kill -STOP $pid; eventually 'before=$(cpu); sleep 0.3; [[ $(cpu) == $before ]]'
         kill -CONT $pid; kill -TERM $pid; wait $!",
    );
    assert_eq!((ran.code, &*ran.out), (Some(0), "1 handled\n"), "{}", ran.err);
}

#[test]
fn on_a_terminal_ctrl_z_stops_the_job_and_ctrl_c_arrives_once() {
    let workshop = Workshop::new();
    let ran = workshop.run(
        r#"rm -f screen stood-still; keys() {
             echo '$CLIENT check --window 1..31 -- sh -c "test -t 0 && test -t 1 && exec ./bystander counts-signals"'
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

#[test]
fn the_command_runs_on_if_we_are_killed() {
    let workshop = Workshop::new();
    let ran = workshop.run(
        "rm -f log out; $CLIENT check ./bystander counts-signals 2>log >out & ready log
         kill -KILL $!; wait; kill -TERM $pid; eventually '[[ -s out ]]'; cat out",
    );
    assert_eq!(ran.out, "1 handled\n", "{}", ran.err);
}

#[test]
fn no_call_is_cut_and_no_tracer_shows() {
    let checked = Workshop::new()
        .check("check -- sh -c './bystander reads-whole; grep TracerPid /proc/self/status'");
    assert_eq!(checked.ran.out, "100 bytes\nTracerPid:\t0\n");
}

#[test]
fn a_command_that_cannot_start_gets_the_shells_exit_code_and_no_output_file() {
    let workshop = Workshop::new();
    workshop.run("check -- no-such-program").ends(127, "no-such-program: command not found");
    workshop.run("check -- ./small.json").ends(126, "cannot run ./small.json: Permission denied");
    assert!(!workshop.path("found.json").exists());
}
