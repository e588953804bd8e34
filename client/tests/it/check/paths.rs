//! Each way to copy is seen, at its distance.

use std::arch::is_x86_feature_detected;

use offsetbench_report::analysis::Tunable;

use super::workshop::{NON_TEMPORAL_ON, REP_MOVSB_ON, Workshop, unprivileged};

#[test]
fn an_inlined_rep_movs_is_seen() {
    for workshop in Workshop::with(&["copier"]).each_sampler() {
        for instruction in ["movsb", "movsq"] {
            let checked = workshop.check(&format!("check -- ./copier {instruction} 16 100 0.3"));
            checked.is_mostly("rep_movs");
            assert!(checked.found["cpu_seconds"].as_f64().unwrap() >= 0.3);
            checked.says("of CPU time went to copies in the window 1..31.");
            checked.says("shares and gains are this machine's");
        }
    }
}

#[test]
fn the_window_includes_both_ends_and_may_wrap() {
    let workshop = Workshop::with(&["copier"]);
    let cases =
        [("1..31", 0, false), ("1..31", 1, true), ("1..31", 31, true), ("1..31", 32, false)];
    for (window, distance, inside) in cases.into_iter().chain([("4064..15", 4090, true)]) {
        let checked = workshop.check(&format!(
            "$CLIENT check --window {window} --output found.json ./copier movsb {distance} 100 0.2"
        ));
        assert_eq!(checked.share() > 0.3, inside, "{distance}: {}", checked.ran.err);
    }
}

#[test]
fn without_a_given_window_this_cpus_own_is_used() {
    let workshop = Workshop::with(&["copier"]);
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
    let workshop = Workshop::with(&["copier"]);
    let checked = workshop.check(&format!("{REP_MOVSB_ON} check -- ./copier memcpy 16 100 0.4"));
    if !is_x86_feature_detected!("ermsb") {
        // Such a CPU's glibc never uses the instruction.
        return assert!(checked.share() < 0.05);
    }
    checked.is_mostly("rep_movs");
    assert_eq!(checked.stack()[0]["object"], "libc.so.6");
    assert_eq!(checked.functions()[0], "memmove");
    let both =
        format!("glibc.cpu.x86_rep_movsb_threshold=2112:{}", Tunable::REP_MOVSB_OFF.setting());
    assert_eq!(checked.found["cure"]["GLIBC_TUNABLES"], both);
    checked.says(&format!("Try: GLIBC_TUNABLES={both} ./copier memcpy 16 100 0.4"));

    let cured = workshop.check(&format!("GLIBC_TUNABLES={both} check ./copier memcpy 16 100 0.2"));
    assert!(cured.share() < 0.05, "{}", cured.ran.err);
}

#[test]
fn glibcs_non_temporal_loop_is_seen_at_one_distance_in_each_of_its_forms() {
    for workshop in Workshop::with(&["copier"]).each_sampler() {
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
}

#[test]
fn musls_rep_movsq_is_seen_in_a_static_program_and_gets_no_tunable() {
    let workshop = Workshop::with(&[]);
    workshop.build("musl-gcc -static copier.c -o copier");
    let checked = workshop.check("check -- ./copier memcpy 16 100 0.4");
    checked.is_mostly("rep_movs");
    assert!(checked.found["cure"].is_null());
    checked.says("No setting is known to help: this program uses musl");
}

#[test]
fn reads_and_writes_of_a_file_are_judged_by_buffer_and_file_offset() {
    for workshop in Workshop::with(&["copier"]).each_sampler() {
        for call in ["read", "pread", "readv", "preadv", "write", "pwrite", "writev", "pwritev"] {
            let checked = workshop.check(&format!("check -- ./copier {call} 16 100 0.15 262144"));
            checked.is_slow_in(if call.contains("read") { "read" } else { "write" });
        }
        for call in ["read", "pwritev"] {
            let checked = workshop.check(&format!("check -- ./copier {call} 64 100 0.2 262144"));
            assert!(checked.share() < 0.05, "{}", checked.ran.err);
        }
    }
}

#[test]
fn ptrace_judges_whole_pages_through_a_pipe_and_names_other_lengths() {
    let workshop = Workshop::with(&["copier"]).under("ptrace");
    let checked = workshop.check("check -- ./copier pipe 16 100 0.5");
    let (read, write) = (checked.share_at("read", 16), checked.share_at("write", 16));
    assert!(read > 0.1 && write > 0.1, "{}", checked.ran.err);

    let checked = workshop.check("check -- ./copier pipe 16 100 0.3 30000");
    assert!(checked.share() < 0.05 && checked.found["unjudged"]["pipes"].as_f64() > Some(0.5));
    checked.says("on pipes at unknown offsets");
}

#[test]
fn copies_between_frequent_calls_are_found_or_named_and_not_cleared() {
    for workshop in Workshop::with(&["copier"]).each_sampler() {
        let line = "check -- ./copier movsb-and-call 16 100 1 131072";
        let checked = workshop.check(line);
        let named = checked.found["unjudged"]["frequent_calls"].as_f64().unwrap_or_default();
        assert!(checked.share() + named > 0.5, "{}", checked.ran.err);
    }
}

#[test]
fn perf_judges_sockets_and_ptrace_names_their_time_without_clearing_it() {
    for workshop in Workshop::with(&["copier"]).each_sampler() {
        // The kernel's side of a socket lies wherever it likes.
        let checked = workshop.check("check_all_distances -- ./copier socket 16 100 0.3");
        if workshop.sampler == "perf" {
            let paths = checked.found["sites"].as_array().unwrap().iter().map(|site| &site["path"]);
            assert!(["read", "write"].iter().all(|name| paths.clone().any(|path| path == name)));
            assert!(checked.found["unjudged"]["sockets"].is_null());
        } else {
            assert!(
                checked.found["unjudged"]["sockets"].as_f64() > Some(0.5),
                "{}",
                checked.ran.err
            );
            checked.says("% could not be judged");
            checked.says("% on sockets");
            workshop
                .run("check --fail-above 5 ./copier socket 16 100 0.3")
                .ends(4, "was not judged");
        }
    }
}

#[test]
fn one_large_read_gets_a_verdict() {
    for workshop in Workshop::with(&["shapes"]).each_sampler() {
        let checked = workshop.check("check -- ./shapes one-read 256");
        checked.says("of CPU time went to copies");
        checked.says("read_whole (shapes.c:");
        assert!(checked.found["cure"].is_object() && checked.found["speedup"].is_f64());
    }
}

#[test]
fn an_ordinary_user_sees_as_much_as_root() {
    let check = "$UNPRIVILEGED check --window 1..31 --output found.json";
    let line = format!("{} {check} ./copier read 16 100 0.3", unprivileged());
    let checked = Workshop::with(&["copier"]).check(&line);
    checked.is_slow_in("read");
    assert!(checked.functions().contains(&"copy_a_batch"), "{}", checked.ran.err);
}
