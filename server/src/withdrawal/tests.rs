use std::fs;

use jiff::Timestamp;
use tempfile::TempDir;
use uuid::Uuid;

use super::line::to_lines;
use super::record::{IfMissing, Record};
use crate::db::{Action, Hideable, Moderation, Withdrawals};

fn record_of(withdrawals: Withdrawals) -> (TempDir, Record) {
    let folder = TempDir::new().unwrap();
    let record = Record::in_folder(folder.path(), "site".into());
    record.add(withdrawals, IfMissing::Create).unwrap();
    (folder, record)
}

/// Gives all that the record then holds.
fn add(record: &Record, new: Withdrawals) -> Withdrawals {
    record.add(new, IfMissing::Refuse).unwrap();
    record.parse(&fs::read(&record.path).unwrap()).unwrap()
}

fn deletions(numbers: impl IntoIterator<Item = u128>) -> Withdrawals {
    Withdrawals::of(numbers.into_iter().map(Uuid::from_u128), [])
}

fn of_a_machine(action: Action, second: i64) -> Withdrawals {
    let (id, at) = (Uuid::max().to_string(), Timestamp::from_second(second).unwrap());
    let fingerprint = (action == Action::Hide).then(|| "its-fingerprint".into());
    Withdrawals::of([], [Moderation { action, kind: Hideable::Machine, id, at, fingerprint }])
}

#[test]
fn a_last_line_that_was_cut_short_anywhere_costs_no_other() {
    let (_folder, record) = record_of(deletions([1]));
    let (before, line) = (fs::read_to_string(&record.path).unwrap(), to_lines(&deletions([2])));
    for length in 0..line.trim_end().len() {
        fs::write(&record.path, format!("{before}{}", &line[..length])).unwrap();
        assert_eq!(add(&record, deletions([3])), deletions([1, 3]), "{length}");
    }
    let cut_in_the_middle = format!("{before}{}\n{line}", &line[..40]);
    let error = record.parse(cut_in_the_middle.as_bytes()).unwrap_err();
    assert_eq!(error.to_string(), "line 3 is damaged");
}

#[test]
fn no_changed_byte_goes_unnoticed() {
    let (_folder, record) = record_of(of_a_machine(Action::Hide, 1));
    add(&record, deletions([1, 2]));
    let whole = fs::read(&record.path).unwrap();
    for place in 0..whole.len() {
        for byte in b"\0\xff07ax\"}".iter().filter(|byte| **byte != whole[place]) {
            let mut damaged = whole.clone();
            damaged[place] = *byte;
            assert!(record.parse(&damaged).is_err(), "{}", String::from_utf8_lossy(&damaged));
        }
    }
}

#[test]
fn a_copy_that_an_editor_has_saved_says_the_same() {
    let (_folder, record) = record_of(deletions([1, 2]));
    let text = fs::read_to_string(&record.path).unwrap();
    for copy in [format!("\u{feff}{}\r\n", text.replace('\n', "\r\n")), text.trim_end().into()] {
        assert_eq!(record.parse(copy.as_bytes()).unwrap(), deletions([1, 2]));
    }
}

#[test]
fn restoring_a_machine_drops_its_fingerprint_and_nothing_that_others_add_meanwhile() {
    let (_folder, record) = record_of(Withdrawals::default());
    std::thread::scope(|scope| {
        scope.spawn(|| (0..40).for_each(|number| drop(add(&record, deletions([number])))));
        for round in 0..10 {
            add(&record, of_a_machine(Action::Hide, 2 * round));
            add(&record, of_a_machine(Action::Restore, 2 * round + 1));
        }
    });
    let kept = add(&record, Withdrawals::default());
    assert_eq!((kept.deleted.len(), kept.moderations().len()), (40, 1));
    assert!(!fs::read_to_string(&record.path).unwrap().contains("its-fingerprint"));
}
