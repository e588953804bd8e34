//! Each way to copy is seen at its distance, in whichever thread or child makes it.

use std::arch::is_x86_feature_detected;
use std::fs;

use offsetbench_report::analysis::Tunable;

use super::workshop::{NON_TEMPORAL_ON, REP_MOVSB_ON, Workshop};

#[test]
fn an_inlined_rep_movs_is_seen() {
    let workshop = Workshop::new();
    for instruction in ["movsb", "movsq"] {
        let checked = workshop.check(&format!("check -- ./copier {instruction} 16 100 0.3"));
        checked.is_mostly("rep_movs");
        assert!(checked.found["cpu_seconds"].as_f64().unwrap() >= 0.3);
        checked.says("of CPU time went to copies in the window 1..31.");
        checked.says("shares and gains are this machine's");
    }
}

#[test]
fn without_a_given_window_this_cpus_own_is_used() {
    let workshop = Workshop::new();
    let checked = workshop.check("$CLIENT check --output found.json ./copier movsb 8 100 0.3");
    let windows: Vec<offsetbench_report::Window> =
        serde_json::from_value(checked.found["windows"].clone()).unwrap();
    let distance = offsetbench_report::Distance::wrapping(8);
    let is_slow = windows.iter().any(|window| window.contains(distance));
    assert_eq!(checked.share() > 0.5, is_slow, "{}", checked.ran.err);
    checked.says(if windows.is_empty() { "No slow window was found" } else { "CPU's slow window" });
}

#[test]
fn glibcs_rep_movsb_is_seen_and_gets_the_tunable() {
    let workshop = Workshop::new();
    let checked = workshop.check(&format!("{REP_MOVSB_ON} check -- ./copier memcpy 16 100 0.4"));
    if !is_x86_feature_detected!("ermsb") {
        // Such a CPU's glibc never uses the instruction.
        return assert!(checked.share() < 0.05);
    }
    checked.is_mostly("rep_movs");
    assert_eq!(checked.stack()[0]["object"], "libc.so.6");
    checked.says("32K  memmove");
    let both =
        format!("glibc.cpu.x86_rep_movsb_threshold=2112:{}", Tunable::REP_MOVSB_OFF.setting());
    assert_eq!(checked.found["cure"]["GLIBC_TUNABLES"], both);
    checked.says(&format!("Try: GLIBC_TUNABLES={both} ./copier memcpy 16 100 0.4"));

    let cured = workshop.check(&format!("GLIBC_TUNABLES={both} check ./copier memcpy 16 100 0.2"));
    assert!(cured.share() < 0.05, "{}", cured.ran.err);
}

#[test]
fn glibcs_non_temporal_loop_is_seen_at_one_distance_in_each_of_its_forms() {
    let workshop = Workshop::new();
    let without_avx = "glibc.cpu.hwcaps=-AVX_Fast_Unaligned_Load,-AVX512F,-AVX512VL,-SSSE3";
    for tunables in [NON_TEMPORAL_ON.to_owned(), format!("{NON_TEMPORAL_ON}:{without_avx}")] {
        let line = format!("{tunables} check -- ./copier memcpy 16 100 0.4 1048576");
        let checked = workshop.check(&line);
        assert!(checked.share_at("non_temporal", 16) > 0.8, "{}", checked.ran.err);
        let cure = checked.found["cure"]["GLIBC_TUNABLES"].as_str().unwrap();
        assert!(cure.ends_with(Tunable::BOTH_OFF.setting()));
    }
    let line = format!("{NON_TEMPORAL_ON} check -- ./copier memcpy 2064 100 0.2 1048576");
    assert!(workshop.check(&line).share() < 0.05);
}

#[test]
fn musls_rep_movsq_is_seen_in_a_static_program_and_gets_no_tunable() {
    let workshop = Workshop::new();
    workshop.build("musl-gcc -static copier.c -o copier");
    let checked = workshop.check("check -- ./copier memcpy 16 100 0.4");
    checked.is_mostly("rep_movs");
    assert!(checked.found["cure"].is_null());
    checked.says("No setting is known to help: this program uses musl");
}

#[test]
fn a_static_glibc_gets_the_tunables_and_heeds_them() {
    let workshop = Workshop::new();
    workshop.build("cc -static -s copier.c -o copier");
    let command = "./copier memcpy 16 100 0.2 1048576";
    let checked = workshop.check(&format!("{NON_TEMPORAL_ON} check -- {command}"));
    let cure = checked.found["cure"]["GLIBC_TUNABLES"].as_str().unwrap();
    assert!(workshop.check(&format!("GLIBC_TUNABLES={cure} check -- {command}")).share() < 0.01);
    if std::arch::is_x86_feature_detected!("ermsb") {
        let small = workshop.check(&format!("{REP_MOVSB_ON} check -- ./copier memcpy 16 100 0.2"));
        small.says("memmove (copier)");
        assert!(small.found["cure"].is_object());
    }
}

#[test]
fn the_kernels_copies_are_seen_in_any_call() {
    let workshop = Workshop::new();
    for call in ["read", "preadv", "write", "pwritev"] {
        let checked = workshop.check(&format!("check -- ./copier {call} 16 100 0.15 262144"));
        checked.is_slow_in(if call.contains("read") { "read" } else { "write" });
    }
    assert!(workshop.check("check -- ./copier read 64 100 0.2 262144").share() < 0.05);
    // The kernel's side of a socket lies wherever it likes.
    let checked = workshop.check("check_all_distances -- ./copier socket 16 100 0.3");
    let paths = checked.found["sites"].as_array().unwrap().iter().map(|site| &site["path"]);
    assert!(["read", "write"].iter().all(|name| paths.clone().any(|path| path == name)));
}

#[test]
fn threads_children_new_programs_and_brief_processes_are_followed() {
    let script = "./copier movsb 8 100 0.2 65536 8 200 & ./bystander exec-from-thread ./copier movsq 16 100 0.1
                  for _ in $(seq 30); do ./copier movsb 24 100 0.004; done; wait";
    let checked = Workshop::new().check(&format!("check -- sh -c '{script}'"));
    let sites = checked.found["sites"].as_array().unwrap().iter();
    let named = sites.filter(|site| site["stack"][0]["function"] == "copy_memory");
    let seen: Vec<_> = named.flat_map(|site| site["distances"].as_array().unwrap()).collect();
    assert!([8, 16, 24].iter().all(|at| seen.iter().any(|run| run[0] == *at)), "{}", checked.found);
}

#[test]
fn a_32_bit_programs_time_is_named() {
    let workshop = Workshop::new();
    let count_down_and_exit = ".globl _start\n_start: mov $300000000, %ecx\n1: dec %ecx\njnz 1b\n\
                               mov $1, %eax\nxor %ebx, %ebx\nint $0x80\n";
    fs::write(workshop.path("old.s"), count_down_and_exit).unwrap();
    workshop.run("as --32 old.s -o old.o && ld -m elf_i386 old.o -o old").ends(0, "");
    if workshop.run("./old").code != Some(0) {
        // This kernel runs no 32-bit programs at all.
        return assert_ne!(workshop.run("check -- ./old").code, Some(0));
    }
    workshop.check("check -- ./old").says("% in 32-bit programs");
}
