//! Under each sampler, a system call returns what it would have returned alone.

use super::workshop::Workshop;

const TRANSFERS: &str = "write writev send sendmsg sendfile recv recvmsg copy_file_range getrandom \
                         zeros fallocate io_uring_submit";
const WAITS: &str = "epoll_wait sigtimedwait semtimedop socket_timeout io_uring_wait";
/// How many bytes `blocked_write` writes.
const WRITTEN: &str = "4112384";

fn returns_as_alone(calls: &str, outcome: &str) {
    let workshop = Workshop::with(&["calls"]);
    let alone = workshop.run(&format!("./calls {calls}")).out;
    // Containers often forbid io_uring.
    let is_right = |line: &str| line.ends_with(outcome) || line.ends_with(": not available");
    assert!(!alone.is_empty() && alone.lines().all(is_right), "{alone}");
    for workshop in workshop.each_sampler() {
        let checked = workshop.check(&format!("check -- ./calls {calls}"));
        assert_eq!(checked.ran.out, alone, "{}", checked.ran.err);
        assert_eq!(checked.found["short_transfers"], 0);
    }
}

#[test]
fn samples_cut_no_transfer() {
    returns_as_alone(&format!("thread {TRANSFERS}"), "whole");
}

#[test]
fn ignored_signals_cut_no_transfer() {
    returns_as_alone(&format!("signals {TRANSFERS}"), "whole");
}

#[test]
fn ptrace_leaves_threads_alone_amid_ignored_signals_and_names_their_time() {
    let workshop = Workshop::with(&["calls"]).under("ptrace");
    let checked = workshop.check("check -- ./calls signals thread getrandom zeros");
    assert!(checked.found["unjudged"]["ignored_signals"].as_f64() > Some(0.1), "{}", checked.found);
    checked.says("in threads amid ignored signals");
}

#[test]
fn ignored_signals_neither_break_a_wait_nor_put_off_its_end() {
    returns_as_alone(&format!("signals {WAITS}"), "timed out");
}

/// Runs `meanwhile` while a write is blocked and has been broken by signals, and then reads it.
fn blocked_write(workshop: &Workshop, sampled: &str, meanwhile: &str) -> String {
    let ran = workshop.run(&format!(
        "rm -f pipe log; mkfifo pipe; {sampled} >pipe 2>log & job=$!; exec 3<pipe; ready log
         eventually '[[ $(state $pid) == S ]]'; {meanwhile}
         wc -c <&3; eventually 'grep -qE \"^(whole|cut|garbled)\" log'; grep -E '^(whole|cut|garbled)' log"
    ));
    assert_eq!(ran.code, Some(0), "{}", ran.err);
    ran.out
}

#[test]
fn a_call_stays_whole_if_we_are_killed_while_it_is_carried_on() {
    for workshop in Workshop::with(&["calls"]).each_sampler() {
        let sampled = "$CLIENT check --sampler $SAMPLER ./calls signals blocked_write";
        let out = blocked_write(&workshop, sampled, "sleep 0.1; kill -KILL $job; sleep 0.7");
        assert_eq!(out, format!("{WRITTEN}\nwhole\n"));
    }
}

#[test]
fn a_call_that_outlasts_the_sampling_holds_up_neither_the_report_nor_its_own_end() {
    for workshop in Workshop::with(&["calls"]).each_sampler_that_attaches() {
        let attach = "check --pid $pid --seconds 0.2 2>&1 | grep -c '^Sampled with'";
        let out = blocked_write(&workshop, "./calls signals blocked_write", attach);
        assert_eq!(out, format!("1\n{WRITTEN}\nwhole\n"));
    }
}

#[test]
fn a_signal_that_stops_the_program_still_cuts_a_call_as_it_would_alone() {
    for workshop in Workshop::with(&["calls"]).each_sampler() {
        let stop_and_go =
            "sleep 0.1; kill -STOP $pid; eventually '[[ $(state $job) == T ]]'; kill -CONT $pid";
        let sampled = "$CLIENT check --sampler $SAMPLER ./calls signals blocked_write";
        assert!(blocked_write(&workshop, sampled, stop_and_go).ends_with("\ncut\n"));
    }
}
