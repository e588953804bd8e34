//! `/thresholds` and a family's case, as the site serves them. Their figures and words are tested
//! from plain data, beside their code.

use std::fs;
use std::process::Command;

use crate::harness::{Site, run};

const MILAN: &[u8] = include_bytes!("../../data/reference/zen3-milan.json");

#[test]
fn the_case_can_be_cited_and_its_links_are_whole() {
    let site = Site::start();
    site.get("/thresholds").is(200).has("No run has measured these yet");
    site.get("/thresholds?glibc=2.3").is(400).has("2.36");
    site.send(MILAN, 1, 1).is(201);

    let frozen = site.freeze("/families/zen-3/case");
    let mail = site.get(&format!("{frozen}.txt")).is(200).has("Subject: x86: large memcpy is");
    for link in [&frozen, "/copies.c"] {
        assert!(mail.text().contains(&format!("\n{}{link}\n", site.url)), "{}", mail.text());
    }
    for page in ["/thresholds", "/families/zen-3", "/cpus/amd-19-01-1"] {
        site.get(&format!("{page}/choices-amd-19-01-1-virtual-32m.svg")).is(200).has("fastest");
    }
    site.get("/thresholds.csv").is(200).has("Is rep movsb safe?").has("glibc takes");
}

#[test]
#[cfg(target_arch = "x86_64")]
fn the_c_program_compiles_and_names_its_machine() {
    let site = Site::start();
    fs::write(site.folder.path().join("copies.c"), site.get("/copies.c").is(200).text()).unwrap();
    let line = "cc -O2 -Wall -Werror -o copies copies.c && ./copies 16384";
    let ran = run(Command::new("sh").args(["-c", line]).current_dir(site.folder.path()));
    ran.ends(true, "; glibc 2.");

    let rows = ran.text.lines().skip_while(|line| !line.starts_with("(dst-src)")).skip(1);
    let figures = |row: &str| row.split_whitespace().map(|word| word.parse().unwrap()).collect();
    let rows: Vec<Vec<f64>> = rows.map(figures).collect();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| row[0])), [0.0, 8.0, 16.0, 320.0, 2064.0]);
    assert!(rows.iter().all(|row| row.len() == 6 && row[1..].iter().all(|rate| rate.is_finite())));
}
