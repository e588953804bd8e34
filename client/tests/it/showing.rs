use std::fs;
use std::process::Stdio;

use crate::harness::{Home, small_report};

#[test]
fn a_suite_from_a_newer_client_is_shown_in_every_format() {
    let home = Home::new();
    home.run("$CLIENT show small.json").ends(0, "warp     1.00    2.00     3.00");
    home.run("$CLIENT show small.json --format csv")
        .ends(0, r#""point","future","warp","","","","",3000,1000,3000"#);
    home.run("$CLIENT show small.json --format benchtest").ends(1, "no size ladder");
}

#[test]
fn a_bad_file_is_named_with_its_fault() {
    let home = Home::new();
    home.run("head -c 99 small.json > cut.json; $CLIENT show cut.json")
        .ends(1, "cut.json: the report is cut off");
    home.run("$CLIENT show absent.json").ends(1, "cannot read absent.json");
    home.run("$CLIENT show /dev/zero").ends(1, "larger than the limit");
}

#[test]
fn no_control_character_from_a_report_reaches_the_terminal() {
    let (home, mut report) = (Home::new(), small_report());
    let brand = u32::from_le_bytes(*b"\x1b[2J");
    let leaf = serde_json::json!({"leaf": 0x8000_0002u32, "subleaf": 0, "eax": brand, "ebx": 0, "ecx": 0, "edx": 0});
    report["cpu"]["cpuid"].as_array_mut().unwrap().push(leaf);
    fs::write(home.path("brand.json"), report.to_string()).unwrap();
    report["client"]["method"] = "\x1b[2J".into();
    fs::write(home.path("field.json"), report.to_string()).unwrap();
    let ran = home.run("$CLIENT show brand.json; $CLIENT show field.json");
    assert!(ran.out.contains("?[2J") && !(ran.out + &ran.err).contains('\x1b'));
}

#[test]
fn colour_needs_a_terminal_and_no_no_color() {
    let home = Home::new();
    let is_coloured =
        |line: &str| home.run(&format!("export TERM=xterm; {line}")).out.contains('\x1b');
    assert!(is_coloured("script -qec '$CLIENT show small.json' /dev/null"));
    assert!(!is_coloured("NO_COLOR=1 script -qec '$CLIENT show small.json' /dev/null"));
    assert!(!is_coloured("$CLIENT show small.json"));
}

#[test]
fn a_closed_pipe_is_no_failure_but_a_full_disk_is() {
    let home = Home::new();
    home.add_real_report("zen3-glibc2.39", "large.json");
    for line in ["$CLIENT show small.json", "$CLIENT show large.json --format csv"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = home.command(line).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{line}");
        home.run(&format!("{line} > /dev/full")).ends(1, "cannot write the result");
    }
}

#[test]
fn an_affected_result_links_to_the_known_sites_advice() {
    let home = Home::new();
    home.add_real_report("zen3-glibc2.36-all-suites", "r.json");
    home.run("OFFSETBENCH_SERVER=https://site.test/ $CLIENT show r.json")
        .ends(0, "https://site.test/fix?cure=tuned_threshold");
}

#[test]
fn show_and_upload_take_the_last_run_unless_a_file_is_named() {
    let home = Home::new();
    home.run("$CLIENT show").ends(2, "no run is saved");
    home.measure("$CLIENT --suite small-copy");
    let (last, _) = home.measure("$CLIENT --suite small-copy");
    let id = last["id"].as_str().unwrap();
    home.run("$CLIENT show --format json").ends(0, id);
    home.run("$CLIENT upload --server http://127.0.0.1:9").ends(0, &format!("{id}.json"));
}

#[test]
fn the_last_24_lines_before_the_prompt_have_the_headline_figure_and_why_to_publish() {
    let home = Home::new();
    home.add_real_report("zen3-glibc2.36-both-windows", "r.json");
    let screen = home.converse("$CLIENT upload r.json --server http://127.0.0.1:9", "", "n").out;
    let (before_prompt, _) = screen.split_once("[y/N]").unwrap();
    let last_lines: String = before_prompt.lines().rev().take(24).collect();
    assert!(last_lines.contains("24.3x slower") && last_lines.contains("Why publish?"), "{screen}");
}
