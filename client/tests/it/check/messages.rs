//! What cannot be sampled gets a plain message.

use std::fs;

use super::workshop::{Workshop, is_root, unprivileged};

#[test]
fn a_command_that_cannot_start_gets_the_shells_exit_code_and_no_output_file() {
    for workshop in Workshop::with(&[]).each_sampler() {
        workshop.run("check -- no-such-program").ends(127, "no-such-program: command not found");
        workshop
            .run("check -- ./small.json")
            .ends(126, "cannot run ./small.json: Permission denied");
        assert!(!workshop.path("found.json").exists());
    }
}

#[test]
fn a_short_program_is_not_cleared_and_still_gets_its_output_file() {
    let checked = Workshop::with(&[]).check("check -- true");
    checked.says("Too short to judge");
    assert!(checked.found["in_window"]["high"].as_f64() > Some(0.15));
    for key in ["cpu_seconds", "samples", "speedup", "cure", "verified_speedup", "sites"] {
        assert!(checked.found.get(key).is_some(), "{key}");
    }
}

#[test]
fn a_clean_program_gets_one_line_with_an_upper_bound() {
    let checked = Workshop::with(&["copier"]).check("check -- ./copier movsb 16 0 0.3");
    let first = checked.ran.err.lines().find(|line| !line.starts_with("ptrace")).unwrap();
    assert!(first.starts_with("No copy was in the window 1..31: at most "), "{first}");
    assert!(checked.found["in_window"]["high"].as_f64() > Some(0.0));
}

#[test]
fn a_program_that_waits_is_told_of_pid() {
    for workshop in Workshop::with(&[]).each_sampler() {
        let checked = workshop.check("check -- sleep 1");
        checked.says("The program mostly waited");
        checked.says("sample that one with --pid");
    }
}

#[test]
fn a_setuid_program_is_refused_and_a_setuid_child_is_reported() {
    let workshop = Workshop::with(&[]);
    let program = match is_root() {
        true => "cp /bin/true raised; chmod u+s raised;",
        false => "ln -s \"$(command -v su)\" raised;",
    };
    let check =
        format!("{} $UNPRIVILEGED check --sampler ptrace --output found.json --", unprivileged());
    let ran = workshop.run(&format!("{program} {check} ./raised --version"));
    ran.ends(1, "cannot sample ./raised: it is setuid");
    assert_eq!(ran.out, "");
    let checked = workshop.check(&format!("{check} sh -c './raised --version; true'"));
    checked.says("Being traced, raised ran without setuid");
}

#[test]
fn a_32_bit_program_is_refused_and_a_32_bit_childs_time_is_named() {
    let workshop = Workshop::with(&[]).under("ptrace");
    let count_down_and_exit = ".globl _start\n_start: mov $300000000, %ecx\n1: dec %ecx\njnz 1b\n\
                               mov $1, %eax\nxor %ebx, %ebx\nint $0x80\n";
    fs::write(workshop.path("old.s"), count_down_and_exit).unwrap();
    workshop.run("as --32 old.s -o old.o && ld -m elf_i386 old.o -o old").ends(0, "");
    if workshop.run("./old").code != Some(0) {
        // This kernel runs no 32-bit programs at all.
        return assert_ne!(workshop.run("check -- ./old").code, Some(0));
    }
    workshop.run("check -- ./old").ends(1, "it is a 32-bit program");
    for workshop in workshop.each_sampler() {
        workshop.check("check -- sh -c './old; true'").says("% in 32-bit programs");
    }
}

#[test]
fn a_command_is_not_run_when_it_is_already_traced() {
    let workshop = Workshop::with(&[]);
    workshop
        .under("ptrace")
        .run("check -- $CLIENT check --sampler ptrace -- touch ran")
        .ends(1, "it is already traced by");
    assert!(!workshop.path("ran").exists());
}

#[test]
fn a_forbidden_ptrace_is_explained() {
    let strace = "strace -f -b execve -o /dev/null -e trace=ptrace -e inject=ptrace:error=EPERM";
    let line =
        format!("sleep 60 & trap 'kill $!' EXIT; {strace} $CLIENT check --sampler ptrace --pid $!");
    let ran = Workshop::with(&[]).run(&line);
    // Yama, where it is on, is the first rule that would have refused.
    ran.ends(1, if ran.err.contains("yama") { "ptrace_scope" } else { "a seccomp filter" });
}

#[test]
fn an_output_that_cannot_be_written_is_refused_before_the_run() {
    let workshop = Workshop::with(&[]);
    workshop.run("$CLIENT check --output no/f.json touch ran").ends(1, "cannot write no/f.json");
    assert!(!workshop.path("ran").exists());
}

#[test]
fn wrong_usage_names_the_flag() {
    let workshop = Workshop::with(&[]);
    let cases = [
        ("", "COMMAND"),
        ("--window 1..4096 true", "from 0 to 4095"),
        ("--window 31 true", "such as 1..31"),
        ("--fail-above 101 true", "0 to 100"),
        ("--fail-above NaN true", "0 to 100"),
        ("--seconds 1 true", "--seconds"),
        ("--pid 2000000000 --seconds 0", "above 0"),
        ("--pid 2000000000 --verify", "--verify"),
        ("--pid 2000000000 true", "--pid"),
        ("--pid 0", "--pid"),
        ("--all true", "--all"),
        ("--all --pid 2000000000", "--all"),
        ("--all --sampler ptrace", "--all samples with perf"),
        ("--sampler gdb true", "perf, ptrace"),
    ];
    for (arguments, words) in cases {
        workshop.run(&format!("$CLIENT check {arguments}")).ends(2, words);
    }
}
