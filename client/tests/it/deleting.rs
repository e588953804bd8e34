//! `delete --all` deletes all that the key owns, or names what remains.

use std::fs;

use serde_json::json;

use crate::harness::{Home, ID, STATE};
use crate::mock::{Mock, Reply, TOKEN, deleted, no_content, problem, receipt};

const UNRECORDED: &str = "99999999-2222-4333-8444-555555555555";

/// A home that has published on a server, which then gives `replies`.
fn published(replies: &[Reply]) -> (Home, Mock) {
    let (home, mock) = (Home::new(), Mock::start([&[receipt()], replies].concat()));
    home.upload(&mock.url()).ends(0, "Published at");
    (home, mock)
}

fn add_unanswered_record(home: &Home, mock: &Mock, id: &str) {
    let name = format!("{STATE}/published/{id}@http%3A%2F%2F127.0.0.1%3A{}", mock.port);
    let record = json!({"id": id, "server": mock.url(), "url": null, "token": null});
    fs::write(home.path(&name), record.to_string()).unwrap();
}

#[test]
fn runs_without_a_record_go_too() {
    let (home, mock) = published(&[deleted(&[ID, UNRECORDED])]);
    let ran = home.run("$CLIENT delete --all");
    for id in [ID, UNRECORDED] {
        ran.ends(0, &format!("Run {id} is deleted"));
    }
    let [upload, deletion] = &mock.requests()[..] else { panic!("not two requests") };
    assert_eq!((deletion.line(), deletion.bearer()), ("DELETE /api/v1/my/runs", upload.bearer()));
    home.run("$CLIENT list").ends(0, &format!("deleted from {}", mock.url()));
}

#[test]
fn a_run_whose_record_is_unreadable_is_deleted_with_the_key() {
    let (home, mock) = published(&[no_content()]);
    home.run(&format!("truncate -s 20 {STATE}/published/*"));
    home.run("$CLIENT list --offline").ends(0, "the record of that cannot be read");
    home.run(&format!("$CLIENT delete {ID}")).ends(0, &format!("Run {ID} is deleted"));
    let [upload, deletion] = &mock.requests()[..] else { panic!("not two requests") };
    assert_eq!(deletion.line(), format!("DELETE /api/v1/runs/{ID}"));
    assert_eq!(deletion.bearer(), upload.bearer());
}

#[test]
fn an_interrupted_upload_is_not_written_off_while_it_may_still_arrive() {
    let (home, mock) = (Home::new(), Mock::start([Reply::Hang, deleted(&[]), deleted(&[ID])]));
    let line = format!("exec $CLIENT upload small.json --yes --server {}", mock.url());
    let mut upload = home.command(&line).stderr(std::process::Stdio::null()).spawn().unwrap();
    while mock.requests().is_empty() {
        assert!(upload.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    upload.kill().unwrap();
    upload.wait().unwrap();

    home.run("$CLIENT delete --all").ends(1, &format!("run {ID} is not on"));
    home.run("$CLIENT list --offline").ends(0, "without an answer");
    home.run("$CLIENT delete --all").ends(0, &format!("Run {ID} is deleted"));
}

#[test]
fn a_thousand_old_unanswered_records_take_one_request() {
    let (home, mock) = published(&[deleted(&[ID])]);
    for number in 0..1000 {
        add_unanswered_record(&home, &mock, &format!("{number:08}-2222-4333-8444-555555555555"));
    }
    let ran = home.run(&format!("touch -d '1 hour ago' {STATE}/published/*; $CLIENT delete --all"));
    assert_eq!((ran.code, ran.out.matches("is not on").count()), (Some(0), 1000));
    assert_eq!(mock.requests().len(), 2);
    assert_eq!(fs::read_dir(home.path(STATE).join("published")).unwrap().count(), 1);
}

#[test]
fn when_the_site_fails_what_remains_is_named_and_kept() {
    let (home, mock) = published(&[Reply::With("400 Bad", String::new()), no_content()]);
    add_unanswered_record(&home, &mock, UNRECORDED);
    let ran = home.run("$CLIENT delete --all");
    for words in [ID, UNRECORDED, "2 of 2 runs were not deleted"] {
        ran.ends(1, words);
    }
    assert_eq!(mock.requests().len(), 2);
    home.run("$CLIENT list --offline").ends(0, "published at");
}

#[test]
fn with_an_empty_key_file_the_tokens_delete_and_the_doubt_is_told() {
    let (home, mock) = published(&[no_content()]);
    let ran = home.run(&format!("truncate -s 0 {STATE}/keys/*; $CLIENT delete --all"));
    for words in ["is empty; restore it", &format!("Run {ID} is deleted"), "may still be published"]
    {
        ran.ends(1, words);
    }
    assert_eq!(mock.requests()[1].bearer(), Some(TOKEN));
    let line = format!("$CLIENT delete {UNRECORDED} --server {}", mock.url());
    home.run(&line).ends(1, "is empty; pass the token");
}

#[test]
fn list_shows_a_deletion_on_the_site_and_remembers_it() {
    let listed = Reply::With("200 OK", json!({"id": ID}).to_string());
    let proxys_page = Reply::With("410 Gone", "<html>".into());
    let (home, mock) = published(&[listed, proxys_page, problem("410 Gone"), no_content()]);
    home.run("$CLIENT list").ends(0, "published at");
    home.run("$CLIENT list").ends(0, "listed as last known");
    for _ in 0..2 {
        home.run("$CLIENT list").ends(0, &format!("deleted from {}", mock.url()));
    }
    let questions = &mock.requests()[1..];
    assert!(questions.len() == 3 && questions.iter().all(|request| request.bearer().is_none()));
}

#[test]
fn a_machine_that_cannot_keep_a_key_never_claims_that_nothing_is_public() {
    let listed = Reply::With("200 OK", json!({"id": ID}).to_string());
    let replies = [receipt(), problem("409 Conflict"), listed];
    let (home, mock) = (Home::new(), Mock::start(replies));
    // Not even root can make a folder there.
    let run = |line: &str| home.run(&format!("XDG_STATE_HOME=/proc/state $CLIENT {line}"));
    let upload = format!("upload small.json --yes --server {}", mock.url());
    run(&upload).ends(0, "keep the token");
    run(&upload).ends(1, &format!("already public at {}/runs/{ID}", mock.url()));
    for words in ["cannot keep keys", "may still be published"] {
        run("delete --all").ends(1, words);
    }

    home.run("$CLIENT delete --all").ends(0, "no key or record for any run");
    assert!(!home.path(STATE).exists());
}

#[test]
fn uploads_at_once_replace_an_empty_key_file_with_one_key() {
    let (home, mock) = published(&vec![receipt(); 5 * 6]);
    let upload = format!("$CLIENT upload small.json --yes --server {} & ", mock.url());
    for round in 0..5 {
        home.run(&format!("truncate -s 0 {STATE}/keys/*; {} wait", upload.repeat(6)));
        let requests = mock.requests();
        let keys = Vec::from_iter(requests[1 + 6 * round..].iter().map(|request| request.bearer()));
        assert_eq!(keys, [keys[0]; 6]);
    }
}
