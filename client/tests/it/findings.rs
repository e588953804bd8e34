//! `check`'s usage, and its saved findings in `show`. None of this needs perf.

use std::fs;

use serde_json::{Value, json};

use crate::harness::Home;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");

fn home_with_findings() -> Home {
    let home = Home::new();
    home.run(&format!("cp '{FIXTURES}'/check-*.json .")).ends(0, "");
    home
}

fn json_in(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

/// What `show` says of the user's findings after a change to them, on one line.
fn shown_with(change: impl FnOnce(&mut Value)) -> String {
    let home = home_with_findings();
    let mut findings = json_in(&fs::read_to_string(home.path("check-user.json")).unwrap());
    change(&mut findings);
    fs::write(home.path("changed.json"), findings.to_string()).unwrap();
    let ran = home.run("$CLIENT show changed.json");
    ran.ends(0, "Checked ");
    Vec::from_iter(ran.out.split_once("\n\n").unwrap().1.split_whitespace()).join(" ")
}

/// Whether `whole` has everything that `part` has.
fn holds(whole: &Value, part: &Value) -> bool {
    match part {
        Value::Object(fields) => {
            fields.iter().all(|(key, value)| whole.get(key).is_some_and(|it| holds(it, value)))
        }
        Value::Array(items) => {
            items.iter().enumerate().all(|(index, item)| holds(&whole[index], item))
        }
        _ => whole == part,
    }
}

#[test]
fn released_findings_open_whole_and_their_estimate_is_not_called_a_ceiling() {
    let home = home_with_findings();
    for name in ["check-1.json", "check-ptrace.json"] {
        let shown = home.run(&format!("$CLIENT show {name}"));
        for words in
            ["copy_memory (", "Try: GLIBC_TUNABLES=", "was estimated at", "Sampled with ptrace."]
        {
            shown.ends(0, words);
        }
        let again = json_in(&home.run(&format!("$CLIENT show --format json {name}")).out);
        assert!(holds(&again, &json_in(&fs::read_to_string(home.path(name)).unwrap())), "{again}");
    }
    home.run("$CLIENT show check-ptrace.json").ends(0, "41% on sockets");
}

#[test]
fn the_result_gives_a_ceiling_and_the_copys_size() {
    let shown = shown_with(|_| ());
    assert!(
        shown.contains("the program would be at most ") && shown.contains(" 16 32K memmove"),
        "{shown}"
    );
}

#[test]
fn an_unseen_kernel_opens_the_result_and_no_copy_is_cleared() {
    let shown = shown_with(|findings| {
        (findings["sites"], findings["unjudged"]) = (json!([]), json!({"kernel": 0.97}));
    });
    assert!(shown.starts_with("97% of the CPU time was in the kernel"), "{shown}");
    assert!(shown.contains("check --sudo") && !shown.contains("No copy"), "{shown}");
}

#[test]
fn sudo_is_not_advised_where_it_would_not_help() {
    let shown = shown_with(|findings| findings["kernel_hidden_by"] = "lockdown".into());
    assert!(shown.contains("the kernel's lockdown") && !shown.contains("--sudo"), "{shown}");
}

#[test]
fn distances_on_both_sides_of_zero_are_one_short_range() {
    let shown = shown_with(|findings| {
        findings["sites"][0]["distances"] = json!([[0, 15], [4064, 4095]]);
        findings["sites"][0]["distance"] = 8.into();
    });
    assert!(shown.contains("rep movs 4064..15 "), "{shown}");
}

#[test]
fn the_printed_line_runs_the_same_command() {
    let (home, argument) = (home_with_findings(), "it's\n\x1b$HOME");
    let mut findings = json_in(&fs::read_to_string(home.path("check-user.json")).unwrap());
    findings["checked"]["subject"]["command"] = json!(["sh", "-c", r#"printf %s "$0""#, argument]);
    fs::write(home.path("changed.json"), findings.to_string()).unwrap();
    let shown = home.run("$CLIENT show changed.json").out;
    let line = shown.lines().find_map(|line| line.strip_prefix("Try: ")).unwrap();
    assert_eq!(home.run(line).out, argument);
}

#[test]
fn each_file_is_read_once_by_what_it_holds() {
    let home = home_with_findings();
    let ran =
        home.run(": >empty; $CLIENT show empty check-1.json small.json <(cat check-user.json)");
    ran.ends(1, "1 of 4 reports could not be read");
    for row in ["\nsmall.json ", "\ncheck-1.json ", "\n/dev/fd/"] {
        assert!(ran.out.contains(row), "{}", ran.out);
    }
    home.run("cat check-1.json | $CLIENT show /dev/stdin").ends(0, "Try: ");
    home.run("cat check-*.json | gzip | $CLIENT show --format csv /dev/stdin")
        .ends(0, "/dev/stdin:3");
    home.run("$CLIENT show --format csv check-1.json small.json").ends(2, "cannot mix");
}

#[test]
fn an_output_that_cannot_be_written_is_refused_before_the_run() {
    let home = Home::new();
    home.run("$CLIENT check --output no/f.json touch ran").ends(1, "cannot write no/f.json");
    assert!(!home.path("ran").exists());
}

#[test]
fn wrong_usage_names_the_flag() {
    let home = Home::new();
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
        ("--all --sampler user", "takes no --sampler user"),
        ("--sampler ptrace true", "perf, user"),
    ];
    for (arguments, words) in cases {
        home.run(&format!("$CLIENT check {arguments}")).ends(2, words);
    }
}
