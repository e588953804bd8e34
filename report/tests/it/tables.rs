use offsetbench_report::analysis::Analysis;
use offsetbench_report::render::{
    Cell, Table, WIDTH, benchtest_json, benchtest_json_of_runs, wrap,
};
use offsetbench_report::{Rate, Size};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::builder::{Run, VERMEER_B0};

#[test]
fn units_are_rounded_and_printed_as_the_format_says() {
    assert_eq!([54_321.0, 999.6, 0.2, f64::NAN].map(Rate::rounded), [54_300, 1000, 1, 1].map(Rate));
    assert_eq!(
        [123_000, 54_300, 2700, 31].map(|rate| Rate(rate).to_string()),
        ["123", "54.3", "2.70", "0.031"]
    );
    assert_eq!([65_536, 65_535].map(|bytes| Size(bytes).to_string()), ["64 KiB", "65535 B"]);
}

#[test]
fn text_cells_never_become_formulas() {
    let row = ["=1+1", " @x", "a;=b", "say \"hi\""]
        .map(Cell::text)
        .into_iter()
        .chain([Cell::number(Some(-1))]);
    let csv = Table::new(&["a", "b", "c", "d", "+e"], [row.collect()]).to_csv();
    assert_eq!(
        csv,
        "\"a\",\"b\",\"c\",\"d\",\"'+e\"\r\n\"'=1+1\",\"' @x\",\"a;=b\",\"say \"\"hi\"\"\",-1\r\n"
    );
}

#[test]
fn benchtest_json_has_a_time_per_call_for_each_function() {
    let json: Value = serde_json::from_str(
        &benchtest_json(&Analysis::of(&Run::affected(VERMEER_B0).report())).unwrap(),
    )
    .unwrap();
    assert_eq!(Vec::from_iter(json.as_object().unwrap().keys()), ["functions", "timing_type"]);
    let memcpy = &json["functions"]["memcpy"];
    assert_eq!(memcpy["ifuncs"], json!(["vector", "rep_movsb", "libc"]));
    let slow = json!({"length": 4096, "align1": 0, "align2": 16, "dst > src": 1, "timings": [81.92, 1638.4, 1638.4]});
    assert!(memcpy["results"].as_array().unwrap().contains(&slow));
}

#[test]
fn benchtest_json_of_several_runs_has_a_column_for_each_libc() {
    let reports = ["2.36", "2.39"]
        .map(|glibc| (glibc, crate::real_report(&format!("zen3-glibc{glibc}-both-windows"))));
    let runs = reports.each_ref().map(|(name, report)| (name.to_string(), Analysis::of(report)));
    let json: Value = serde_json::from_str(&benchtest_json_of_runs(&runs).unwrap()).unwrap();
    let timings = |function: &str, length: u64, distance: u64| -> [f64; 2] {
        let table = &json["functions"][function];
        assert_eq!(table["ifuncs"], json!(["2.36", "2.39"]));
        let mut rows = table["results"].as_array().unwrap().iter();
        let row = rows.find(|row| row["length"] == length && row["align2"] == distance).unwrap();
        serde_json::from_value(row["timings"].clone()).unwrap()
    };
    let [exposed, fixed] = timings("memcpy", 4096, 16);
    assert!(exposed > 10.0 * fixed);
    let [vector, interleaved] = timings("memcpy", 64 << 20, 16);
    assert!(interleaved > 1.5 * vector);
    assert!(timings("memset", 4096, 0).iter().all(|&nanoseconds| nanoseconds < 1000.0));
}

#[test]
fn a_word_that_is_too_long_for_a_line_stays_whole() {
    let tunables = "glibc.cpu.x86_memset_non_temporal_threshold=8388608:\
                    glibc.cpu.x86_rep_stosb_threshold=8388608";
    assert_eq!(wrap(&format!("Try {tunables} first."), WIDTH), ["Try", tunables, "first."]);
    assert!(Table::new(&["line"], [vec![Cell::text(tunables)]]).to_text().contains(tunables));
}

proptest! {
    #![proptest_config(crate::seeded!(200))]

    #[test]
    fn any_table_is_ascii_fits_a_mail_and_loses_no_letter(rows in prop::collection::vec(prop::array::uniform5("(.{0,12} ){0,7}"), 1..4)) {
        let text = Table::new(&["0"; 5], rows.iter().map(|row| row.iter().map(Cell::text).collect())).to_text();
        prop_assert!(text.is_ascii() && text.lines().all(|line| line.len() <= WIDTH));
        let letters = |text: &str| text.chars().filter(char::is_ascii_alphabetic).count();
        // A table that is split in two repeats its first column.
        prop_assert!(letters(&text) >= letters(&rows.concat().concat()));
    }

    #[test]
    fn no_cell_is_broken_over_lines(rows in prop::collection::vec(prop::array::uniform7("[a-z]{1,12}( [a-z]{1,12}){0,4}"), 1..5)) {
        let text = Table::new(&rows[0], rows[1..].iter().map(|row| row.iter().map(Cell::text).collect())).to_text();
        prop_assert!(rows.iter().flatten().all(|cell| text.contains(cell)), "{text}");
    }
}
