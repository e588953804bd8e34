//! Findings that are kept: `--output`, `show` and `--folded`.

use super::workshop::Workshop;

const RELEASED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/check-1.json");

#[test]
fn show_prints_the_findings_again_and_says_what_they_are_of() {
    let workshop = Workshop::with(&["copier"]);
    let checked = workshop.check("check -- ./copier read 16 100 0.2");
    let shown = workshop.run("$CLIENT show found.json");
    let (heading, report) = shown.out.split_once("\n\n").unwrap();
    assert!(checked.ran.err.ends_with(report), "{}\n{report}", checked.ran.err);
    let [at, cpu] =
        ["/checked/at", "/checked/cpu/slug"].map(|key| checked.found.pointer(key).unwrap());
    assert!(heading.starts_with("Checked ./copier read 16 100 0.2\nat 20"), "{heading}");
    assert!(heading.contains(at.as_str().unwrap()) && heading.contains(cpu.as_str().unwrap()));
}

#[test]
fn show_tables_many_and_names_a_file_that_is_something_else() {
    let workshop = Workshop::with(&["copier"]);
    workshop.check("check true; mv found.json idle.json; check ./copier movsb 16 100 0.2");
    let ran = workshop.run("$CLIENT show found.json idle.json small.json");
    ran.ends(1, "small.json does not hold findings");
    let rows: Vec<_> = ran.out.lines().skip(1).collect();
    assert!(rows[0].starts_with("found.json") && rows[0].ends_with("copy_memory"), "{}", ran.out);
    assert!(rows[1].contains("too short") && rows.len() == 2, "{}", ran.out);
    workshop.run("$CLIENT show --format csv found.json idle.json").ends(0, r#""idle.json","","#);
}

#[test]
fn the_released_json_still_opens_and_keeps_its_fields() {
    let workshop = Workshop::with(&["copier"]);
    let shown = workshop.run(&format!("$CLIENT show '{RELEASED}'"));
    shown.ends(0, "copy_memory (");
    shown.ends(0, "Try: GLIBC_TUNABLES=");

    let released: serde_json::Value =
        serde_json::from_slice(&std::fs::read(RELEASED).unwrap()).unwrap();
    let found = workshop.check("check -- ./copier read 16 100 0.2").found;
    for place in ["", "/in_window", "/sites/0", "/sites/0/stack/0"] {
        for key in released.pointer(place).unwrap().as_object().unwrap().keys() {
            assert!(found.pointer(place).unwrap().get(key).is_some(), "{place}/{key}");
        }
    }
}

#[test]
fn folded_stacks_run_from_the_outermost_frame_and_add_up_to_the_slow_time() {
    let workshop = Workshop::with(&["copier"]);
    let checked =
        workshop.check("check --folded folded -- ./copier movsb 16 100 0.2 >/dev/null; cat folded");
    let lines: Vec<_> =
        checked.ran.out.lines().map(|line| line.rsplit_once(' ').unwrap()).collect();
    assert!(lines[0].0.ends_with(";work;copy_a_batch;copy_memory;[rep movs]"), "{}", lines[0].0);
    let microseconds: f64 = lines.iter().map(|(_, count)| count.parse::<f64>().unwrap()).sum();
    let slow = checked.share() * checked.found["cpu_seconds"].as_f64().unwrap() * 1e6;
    assert!((microseconds - slow).abs() <= lines.len() as f64);
}
