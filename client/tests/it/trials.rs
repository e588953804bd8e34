use std::fs;

use serde_json::{Value, json};

use crate::harness::{Home, ID};
use crate::mock::{Mock, receipt};

const BRIEFLY: &str = "--sizes 64K --seconds 1";

/// Writes `name`, with `body` as its `trial_memcpy(to, from, size)`.
fn write_side(home: &Home, name: &str, body: &str) {
    let source = format!(
        "#include <string.h>\n#include <unistd.h>\n\
         void *trial_memcpy(char *to, char *from, size_t size) {{ {body} }}\n"
    );
    fs::write(home.path(name), source).unwrap();
}

fn summary_of_trial(home: &Home) -> Value {
    let shown = home.run("$CLIENT show report.json --format json");
    serde_json::from_str::<Value>(&shown.out).unwrap()["trial"].take()
}

#[test]
fn a_file_that_does_its_work_four_times_is_slower_and_leaves_no_path_in_the_report() {
    let home = Home::new();
    fs::create_dir(home.path("alice")).unwrap();
    let body = "for (int i = 0; i < 4; i++) memcpy(to, from, size); return to;";
    write_side(&home, "alice/my loop.c", body);
    let (report, ran) = home.measure(&format!("$CLIENT trial libc 'alice/my loop.c' {BRIEFLY}"));
    assert!(ran.out.starts_with("my_loop.c is slower in "), "{}", ran.out);
    assert!(!report.to_string().contains("alice"));
    assert!(!report["sweeps"].as_array().unwrap().is_empty(), "it carries the quick verdicts");
    let hash = home.run("sha256sum < alice/*.c").out;
    assert_eq!(report["trial"]["matchup"]["new"]["sha256"], hash[..64]);

    let trial = summary_of_trial(&home);
    assert_eq!(trial["cells"].as_array().unwrap().len(), 15);
    assert!(trial["cells"][0]["ratio"].as_f64().unwrap() < 0.5, "{trial}");
    assert!(home.run("$CLIENT show").out.ends_with(&ran.out));
    home.run("$CLIENT show --format csv")
        .ends(0, r#""trial_new","memcpy","my_loop.c","then_read",65536,"#);
}

#[test]
fn a_side_that_is_wrong_crashes_or_hangs_gets_no_figure() {
    let home = Home::new();
    let faults = [
        ("memcpy(to, from, size > 1 << 20 ? size / 2 : size); return to;", "left byte 524288 of"),
        ("return memcpy(to, from, size & ~7);", "of 1 B at distance"),
        ("return memcpy(to, from, size + 1);", "wrote past the end"),
        ("to[-1] = 0; return memcpy(to, from, size);", "wrote before the start"),
        ("memcpy(from, to, size); return to;", "changed the source"),
        ("return (char *)memcpy(to, from, size) + size;", "did not return the destination"),
        ("if (size == 300) __builtin_trap(); return memcpy(to, from, size);", "crashed with"),
        ("for (;;) pause();", "hung"),
        ("return nowhere;", "side.c:3:"),
    ];
    for (body, complaint) in faults {
        write_side(&home, "side.c", body);
        let ran = home.run(&format!("$CLIENT trial side.c vector {BRIEFLY} --output report.json"));
        ran.ends(1, complaint);
        assert!(ran.out.is_empty() && ran.err.contains("side.c"), "{}", ran.err);
        assert!(!home.path("report.json").exists());
    }
}

#[test]
fn an_assembly_memset_is_tried_and_published_with_its_name_and_hash_shown_first() {
    let home = Home::new();
    let fill = ".globl trial_memset\ntrial_memset:\n mov %rdi, %r8\n mov %esi, %eax\n \
                mov %rdx, %rcx\n rep stosb\n mov %r8, %rax\n ret\n";
    fs::write(home.path("fill.S"), fill).unwrap();
    home.run("$CLIENT trial vector fill.S").ends(2, "so use --function memset");

    let line = format!("$CLIENT trial vector fill.S --function memset {BRIEFLY}");
    let (mut report, _) = home.measure(&line);
    report["id"] = ID.into();
    fs::write(home.path("small.json"), report.to_string()).unwrap();
    let server = Mock::start([receipt()]);
    let ran = home.upload(&server.url());
    ran.ends(0, "a file named fill.S, with SHA-256");
    let trial = summary_of_trial(&home);
    assert_eq!([&trial["function"], &trial["old"]], ["memset", "vector"]);
    ran.ends(0, &format!("{}/trials/{}", server.url(), trial["id"].as_str().unwrap()));
}

#[test]
fn a_build_is_named_by_its_id_and_an_ignored_tunable_is_said_to_be_ignored() {
    let home = Home::new();
    home.unpack_glibc();
    let ignored = "glibc.cpu.hwcaps=-NOTHING:glibc.cpu.x86_non_temporal_threshold=1:glibc.typo=1";
    let tuned = format!("libc:{ignored}:glibc.malloc.top_pad=4096");
    let (report, ran) = home.measure(&format!("$CLIENT trial 'a build' {tuned} {BRIEFLY}"));
    ran.ends(0, "This glibc ignores");
    assert_eq!(summary_of_trial(&home)["ignored_tunables"], ignored);

    let notes = home.run("readelf --notes 'a build'/usr/lib64/libc.so.6").out;
    let build_id = notes.split_once("Build ID: ").unwrap().1.lines().next();
    assert_eq!(report["trial"]["matchup"]["old"], json!({"kind": "build", "build_id": build_id}));
    assert!(!report.to_string().contains("a build"));
}

#[test]
fn wrong_usage_is_explained_before_anything_is_timed() {
    let home = Home::new();
    for (arguments, complaint) in [
        ("libc vektor", "one of these loops: vector, rep-movsb"),
        ("libc rep-stosb", "needs --function memset"),
        ("libc missing.c", "missing.c: No such file"),
        ("libc .", "found no libc.so.6"),
        ("libc libc:x86_rep_movsb_threshold=1", "glibc.NAME=VALUE"),
        ("libc vector --sizes 5K..7K", "none of the sizes: 64, 256, 1K"),
        ("libc vector --seconds 0", "--seconds"),
    ] {
        home.run(&format!("$CLIENT trial {arguments}")).ends(2, complaint);
    }
}
