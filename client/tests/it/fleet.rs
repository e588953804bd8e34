//! `show` with many reports.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Home, small_report};

/// Two hosts with an exposed glibc, one of them traced, and one with a fixed glibc.
fn fleet() -> Home {
    let home = Home::new();
    home.add_real_report("zen3-glibc2.36-all-suites", "web1.json");
    home.add_real_report("zen3-under-strace", "web2.json");
    home.add_real_report("zen3-glibc2.39", "web3.json");
    home
}

fn printed_json(home: &Home, arguments: &str) -> Value {
    serde_json::from_str(&home.run(&format!("$CLIENT show {arguments} --format json")).out).unwrap()
}

#[test]
fn text_and_csv_have_a_row_for_each_file_or_each_group() {
    let home = fleet();
    let forms = ["", "--group", "--format csv", "--group --format csv"];
    let printed = forms.map(|form| home.run(&format!("$CLIENT show web*.json {form}")).out);
    insta::assert_snapshot!(printed.join("\n").replace("\r\n", "\n"));
}

#[test]
fn json_holds_each_files_summary_or_each_groups_counts_and_files() {
    let home = fleet();
    let mut summary = printed_json(&home, "web3.json");
    summary["file"] = "web3.json".into();
    summary["unreliable_because"] = Value::Null;
    assert_eq!(printed_json(&home, "web*.json")[2], summary);

    let groups = printed_json(&home, "web*.json --group");
    assert_eq!(groups[0]["files"], json!(["web1.json", "web2.json"]));
    assert_eq!(groups[0]["verdicts"]["kernel"], json!({"affected": 1, "inconclusive": 1}));
    assert_eq!(groups[1]["verdicts"]["libc"], json!({"not_affected": 1}));
}

#[test]
fn an_unreadable_file_is_named_and_the_others_are_shown() {
    let ran = fleet().run(": > down.json; $CLIENT show web1.json down.json gone.json web3.json");
    for words in ["down.json: the report is empty", "cannot read gone.json", "2 of 4 reports"] {
        ran.ends(1, words);
    }
    assert!(ran.out.contains("web1.json") && ran.out.contains("web3.json"));
}

#[test]
fn an_implausible_run_is_unreliable_and_offers_no_cure() {
    let home = fleet();
    let mut report: Value =
        serde_json::from_slice(&fs::read(home.path("web1.json")).unwrap()).unwrap();
    report["sweeps"][0]["mb_per_s"] = vec![4_000_000_000u32; 4096].into();
    fs::write(home.path("web1.json"), report.to_string()).unwrap();
    let groups = printed_json(&home, "web1.json --group");
    assert_eq!(groups[0]["verdicts"]["kernel"], json!({"unreliable": 1}));
    assert_eq!(groups[0]["glibc_tunables"], json!([]));
}

#[test]
fn benchtest_has_a_column_for_each_report_but_none_for_a_group() {
    let home = fleet();
    let printed = home.run("$CLIENT show web1.json web3.json --format benchtest").out;
    let printed: Value = serde_json::from_str(&printed).unwrap();
    assert_eq!(printed["functions"]["memcpy"]["ifuncs"], json!(["web1.json", "web3.json"]));
    home.run("$CLIENT show web*.json --group --format benchtest").ends(2, "no --group");
}

#[test]
fn a_cure_stands_with_its_cost() {
    let home = fleet();
    home.add_real_report("zen3-glibc2.36-both-windows", "web4.json");
    for form in ["", "--group"] {
        let ran = home.run(&format!("$CLIENT show web*.json {form}"));
        ran.ends(0, "Other copies got up to 1.6x slower, at 192 MiB.");
    }
    assert_eq!(printed_json(&home, "web*.json --group")[0]["cure_cost"], 1.56);
}

#[test]
fn diff_takes_two_files_or_two_sides() {
    let home = fleet();
    home.run("$CLIENT diff web1.json web3.json").ends(0, "not affected");
    home.run("$CLIENT diff web{1,1,1}.json --after web{3,3,3}.json").ends(0, "offsetbench trial");
    home.run("$CLIENT diff web*.json").ends(2, "--after");
    home.run("$CLIENT diff web1.json --after gone.json").ends(1, "cannot read gone.json");
}

#[test]
fn a_files_name_stays_text_in_a_terminal_and_in_a_spreadsheet() {
    let home = Home::new();
    fs::copy(home.path("small.json"), home.path("=1+1\x1b[2J\n.json")).unwrap();
    home.run("$CLIENT show *.json").ends(0, "\n=1+1?[2J?.json  ");
    home.run("$CLIENT show *.json --format csv").ends(0, "\n\"'=1+1?[2J?.json\",");
}

#[test]
fn a_line_of_the_dump_opens_as_a_report_and_several_as_a_fleet() {
    let home = Home::new();
    let line = json!({"id": "x", "counted": true, "summary": {}, "report": small_report()});
    let whole = home.run("$CLIENT show small.json").out;
    for name in ["line.json", "line.jsonl"] {
        fs::write(home.path(name), format!("{line}\n")).unwrap();
        assert_eq!(home.run(&format!("$CLIENT show {name}")).out, whole);
    }

    fs::write(home.path("runs.jsonl"), format!("{line}\r\n\n{{\"report\":{{}}}}\n{line}")).unwrap();
    let ran = home.run("gzip runs.jsonl; $CLIENT show runs.jsonl.gz");
    for words in ["\nruns.jsonl.gz:1 ", "\nruns.jsonl.gz:4 ", "runs.jsonl.gz:3: format: is missing"]
    {
        ran.ends(1, words);
    }
    home.run("truncate -s -9 runs.jsonl.gz; $CLIENT show runs.jsonl.gz")
        .ends(1, "cannot read runs.jsonl.gz");
    home.run(": > NONE.JSONL; $CLIENT show NONE.JSONL").ends(1, "NONE.JSONL: the report is empty");
}
