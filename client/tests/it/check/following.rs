//! Threads, children and new programs are followed.

use super::workshop::Workshop;

#[test]
fn eight_threads_are_sampled_beside_many_that_sleep_and_none_is_blamed_on_io_uring() {
    for workshop in Workshop::with(&["copier"]).each_sampler() {
        let checked = workshop.check("check ./copier movsb 16 100 1 4194304 8 500");
        checked.is_mostly("rep_movs");
        assert!(checked.found["cpu_seconds"].as_f64().unwrap() >= 1.0);
        assert!(!checked.ran.err.contains("io_uring"), "{}", checked.ran.err);
    }
}

#[test]
fn children_are_followed_through_forks_and_execs() {
    let script = "./copier movsb 8 100 0.4 & (exec ./copier read 24 100 0.15 262144); wait";
    for workshop in Workshop::with(&["copier"]).each_sampler() {
        let checked = workshop.check(&format!("check -- sh -c '{script}'"));
        let (copies, reads) = (checked.share_at("rep_movs", 8), checked.share_at("read", 24));
        assert!(copies > reads && reads > 0.0, "{}", checked.ran.err);
    }
}

#[test]
fn processes_that_live_for_a_moment_are_seen_and_named() {
    let script = "for _ in $(seq 60); do ./copier movsb 16 100 0.004; done";
    for workshop in Workshop::with(&["copier"]).each_sampler() {
        workshop.check(&format!("check -- sh -c '{script}'")).says("copy_memory (copier.c:");
    }
}

#[test]
fn an_exec_from_a_second_thread_is_followed() {
    for workshop in Workshop::with(&["copier", "bystander"]).each_sampler() {
        let line = "check -- ./bystander exec-from-thread ./copier movsb 16 100 0.3";
        workshop.check(line).is_mostly("rep_movs");
    }
}

#[test]
fn a_child_that_outlives_the_command_is_let_go() {
    for workshop in Workshop::with(&[]).each_sampler() {
        let ran = workshop.run(
            "check -- sh -c 'sleep 60 >/dev/null 2>&1 & echo $! >pid'
         pid=$(<pid); eventually '[[ $(state $pid) == S ]]'; tracer $pid; kill $pid",
        );
        assert_eq!(ran.out, "0\n", "{}", ran.err);
    }
}
