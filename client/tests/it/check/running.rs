//! `--pid` and `--all`.

use super::workshop::Workshop;

#[test]
fn children_that_already_exist_and_a_process_without_its_main_thread_are_sampled_and_no_others() {
    let checked = Workshop::new().check(
        "./shapes forked 60 2>one & first=$!; ./copier movsb 8 100 60 & stranger=$!
         cp shapes sibling; ./sibling leaderless 60 2>two & trap 'kill $first $stranger $!' EXIT
         ready one; ready two; check --pid $first --pid $! --seconds 0.7",
    );
    let sites = checked.found["sites"].as_array().unwrap().iter();
    let mut objects: Vec<_> =
        sites.filter_map(|site| site["stack"][0]["object"].as_str()).collect();
    objects.retain(|&object| object != "libc.so.6");
    objects.sort_unstable();
    objects.dedup();
    assert_eq!(objects, ["shapes", "sibling"], "{}", checked.ran.err);
}

#[test]
fn root_samples_600_threads_with_1024_descriptors() {
    let checked = Workshop::new().check(
        "./copier movsb 16 100 60 32768 1 600 & pid=$!; trap 'kill $pid' EXIT
         eventually '(($(ls /proc/$pid/task | wc -l) == 602))'; ulimit -n 1024; check --pid $pid --seconds 0.7",
    );
    checked.is_mostly("rep_movs");
}

#[test]
fn samples_that_a_full_ring_lost_are_not_judged() {
    let checked = Workshop::new()
        .check("check -- sh -c 'kill -STOP $PPID; ./copier movsb 64 100 1.5; kill -CONT $PPID'");
    assert!(checked.found["unjudged"]["lost_samples"].as_f64() > Some(0.5), "{}", checked.found);
    checked.says("% could not be judged");
}

#[test]
fn sampling_ends_with_the_process_whose_parent_still_gets_its_exit_code() {
    let workshop = Workshop::new();
    let checked = workshop.check(
        "rm -f go log; sh -c 'until [ -e go ]; do sleep 0.05; done; exit 7' & pid=$!
             check --pid $pid 2>log & eventually 'grep -qs ^Sampling log'; touch go
             wait $pid; echo $?; wait $!",
    );
    assert_eq!(checked.ran.out, "7\n");
}

#[test]
fn an_interrupt_gives_the_report_and_neither_it_nor_a_kill_reaches_the_process() {
    let workshop = Workshop::new();
    for (signal, code) in [("INT", 0), ("TSTP", 0), ("KILL", 137)] {
        let ran = workshop.run(&format!(
            "set -m; rm -f log; sleep 60 & pid=$!; trap 'kill $pid' EXIT; $CLIENT check --pid $pid 2>log &
             eventually 'grep -qs ^Sampling log'; kill -{signal} $!; wait $!; echo $? $(state $pid)"
        ));
        assert_eq!((ran.code, ran.out), (Some(0), format!("{code} S\n")), "{}", ran.err);
    }
    workshop.run("check --pid 2000000000").ends(1, "there is no process 2000000000");
}

#[test]
fn the_processes_that_pay_are_listed_by_name_with_their_sites() {
    let workshop = Workshop::new();
    let checked = workshop.check(
        "mv shapes twin; ./twin leaderless 60 2>one & ./twin leaderless 60 2>two & trap 'kill $(jobs -p)' EXIT
         ready one; ready two; echo $pid; check --all --seconds 1 --folded folded; cat folded >&2",
    );
    let pid: u64 = checked.ran.out.trim().parse().unwrap();
    let processes = checked.found["processes"].as_array().unwrap();
    let twin = processes.iter().find(|process| process["pid"] == pid).unwrap();
    assert!(
        twin["in_window"]["share"].as_f64() > Some(0.5) && twin["cpu_seconds"].as_f64() > Some(0.0)
    );
    assert_eq!(
        (&twin["name"], &twin["sites"][0]["stack"][0]["function"]),
        (&"twin".into(), &"append".into())
    );
    for words in
        ["% of this host's CPU time went to slow copies: ", "twin (2 pids)", "check --sudo --pid "]
    {
        checked.says(words);
    }
    assert!(
        checked.ran.err.lines().any(|line| line.starts_with("twin;") && line.contains(";append;"))
    );
}

#[test]
fn names_are_found_through_a_processs_own_root() {
    let workshop = Workshop::new();
    workshop.build("cc -g shapes.c -o whole");
    // Its files exist only in its own mount namespace, as a container's do.
    let enter =
        "strip whole -o stripped; unshare --mount sh -c 'mount -t tmpfs none /usr/local && cp stripped /usr/local/app &&
           objcopy --only-keep-debug whole /usr/local/app.debug && cd /usr/local &&
           objcopy --add-gnu-debuglink=app.debug app && exec ./app varying 60' 2>log & trap 'kill $!' EXIT";
    let line = format!("rm -f log; {enter}; ready log; check --pid $pid --seconds 0.5");
    workshop.check(&line).says("append (shapes.c:");
}
