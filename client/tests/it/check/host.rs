//! `--all`. Without the privilege for it, these check that it says so.

use super::workshop::{Workshop, is_root, unprivileged};

fn may_watch_the_host(workshop: &Workshop) -> bool {
    let ran = workshop.run("check --all --seconds 0.01");
    if ran.code != Some(0) {
        ran.ends(1, "PERFMON");
    }
    ran.code == Some(0)
}

#[test]
fn the_processes_that_pay_are_listed_by_name_with_their_sites() {
    let workshop = Workshop::with(&["shapes"]);
    if !may_watch_the_host(&workshop) {
        return;
    }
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
        ["% of this host's CPU time went to slow copies: ", "twin (2 pids)", "check --pid "]
    {
        checked.says(words);
    }
    assert!(
        checked.ran.err.lines().any(|line| line.starts_with("twin;") && line.contains(";append;"))
    );
}

#[test]
fn names_are_found_through_a_processs_own_root() {
    let workshop = Workshop::with(&[]);
    workshop.build("cc -g shapes.c -o whole");
    let jailed = if is_root() { "unshare --mount" } else { "unshare --map-root-user --mount" };
    // Its files exist only in its own mount namespace, as a container's do.
    let enter = format!(
        "strip whole -o stripped; {jailed} sh -c 'mount -t tmpfs none /usr/local && cp stripped /usr/local/app &&
           objcopy --only-keep-debug whole /usr/local/app.debug && cd /usr/local &&
           objcopy --add-gnu-debuglink=app.debug app && exec ./app varying 60' 2>log & trap 'kill $!' EXIT"
    );
    if workshop.run(&format!("{jailed} true")).code != Some(0) {
        // Then no container can run here either.
        return workshop.run(&format!("{jailed} true")).ends(1, "unshare: ");
    }
    for workshop in workshop.each_sampler_that_attaches() {
        let line = format!("rm -f log; {enter}; ready log; check --pid $pid --seconds 0.5");
        workshop.check(&line).says("append (shapes.c:");
    }
}

#[test]
fn without_the_privilege_it_says_what_to_do() {
    let paranoid = std::fs::read_to_string("/proc/sys/kernel/perf_event_paranoid").unwrap();
    let ran = Workshop::with(&[])
        .run(&format!("{} $UNPRIVILEGED check --all --seconds 0.01", unprivileged()));
    match paranoid.trim().parse::<i8>().unwrap() {
        ..=0 => ran.ends(0, "Sampled with perf"),
        _ => ran.ends(1, "Run offsetbench with sudo"),
    }
}
