//! Publishing, listing and deleting.

use std::fs;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};

use offsetbench_report::{Report, Routine};
use serde_json::Value;

use super::volunteer::{MARKER, publish, volunteer};
use crate::builder::{Run, VERMEER_B0};
use crate::harness::Site;

struct Published {
    url: String,
    token: String,
}

#[test]
fn a_real_run_shows_its_own_figures_and_nothing_about_its_owner() {
    let site = Site::start();
    volunteer(&site, "a", &["--yes", "--output", "run.json"]).ends(true, "Published at");
    let saved = fs::read_to_string(site.folder.path().join("run.json")).unwrap();
    let report = Report::from_json(saved.as_bytes()).unwrap();
    let (id, sweep) = (report.id, report.sweeps_of(Routine::REP_MOVSB).next().unwrap());

    let summary: Value = serde_json::from_str(
        &volunteer(&site, "a", &["show", "run.json", "--format", "json"]).text,
    )
    .unwrap();
    assert_eq!(site.get(&format!("/api/v1/runs/{id}")).is(200).json(), summary);
    assert_eq!(site.get(&format!("/api/v1/runs/{id}/report")).text(), saved.trim_end());
    let page = site.get(&format!("/runs/{id}")).is(200);
    assert_eq!(page.select("h1"), [summary["cpu"]["brand"].as_str().unwrap()]);
    let read = report.points.iter().find(|point| point.routine == Routine::READ).unwrap();
    assert!(page.select("#window td").contains(&read.rate().to_string()));
    site.get(&format!("/runs/{id}.csv"))
        .has(&format!(r#""rep_movsb","",4096,0,16,{},"#, sweep.mb_per_s[16].0));
    let stepping = site.get(&format!("/cpus/{}", summary["cpu"]["slug"].as_str().unwrap()));
    assert_eq!(stepping.links("#runs a"), [format!("/runs/{id}")]);

    let keys = site.folder.path().join(format!("{MARKER}-a/.local/state/offsetbench/keys"));
    let key =
        fs::read_to_string(fs::read_dir(keys).unwrap().next().unwrap().unwrap().path()).unwrap();
    let host = fs::read_to_string("/proc/sys/kernel/hostname").unwrap();
    let machine_id = fs::read_to_string("/etc/machine-id").unwrap_or_default();
    // A name as short as "vm" is also part of other words.
    let secrets: Vec<_> = [MARKER, &key, host.trim(), machine_id.trim()]
        .into_iter()
        .filter(|secret| secret.len() >= 8)
        .collect();
    for public in
        [saved, page.text().into(), stepping.text().into(), site.dump()[0].to_string(), site.log()]
    {
        assert!(secrets.iter().all(|secret| !public.contains(secret)));
    }
    assert!(report.system.kernel.unwrap().bytes().all(|byte| b"0123456789.-".contains(&byte)));
    assert!(report.cpu.cpuid.iter().all(|leaf| leaf.leaf != 1 || leaf.ebx >> 24 == 0));
}

#[test]
fn a_run_is_deleted_by_its_machine_or_with_its_token_from_anywhere() {
    let site = Site::start();
    let publish = || {
        let run = Run::affected(VERMEER_B0);
        fs::write(site.folder.path().join("run.json"), run.bytes()).unwrap();
        let printed = volunteer(&site, "a", &["upload", "run.json", "--yes"]).text;
        let (_, after_flag) = printed.split_once("--token ").unwrap();
        Published {
            url: format!("{}/runs/{}", site.url, run.id()),
            token: after_flag.split_whitespace().next().unwrap().to_owned(),
        }
    };
    let runs = [publish(), publish()];
    let Published { url, token } = publish();
    volunteer(&site, "b", &["delete", &url, "--token", &runs[0].token])
        .ends(false, "was not deleted");
    volunteer(&site, "b", &["delete", &url, "--token", &token]).ends(true, "is deleted");
    let again = volunteer(&site, "a", &["upload", "run.json", "--yes"]);
    again.ends(false, "deleted by its owner");
    again.ends(false, "Measure anew");
    again.ends(false, "This machine is affected. rep movsb: ");
    let listed = volunteer(&site, "a", &["list"]);
    listed.ends(true, &format!("published at {}", runs[0].url));
    let id = url.rsplit('/').next().unwrap();
    listed.ends(true, &format!("{id}\n  deleted from {}", site.url));
    volunteer(&site, "a", &["delete", "--all"]).ends(true, "is deleted");
    assert_eq!(runs.map(|run| site.get(&run.url).status), [410; 2]);
    assert!(site.dump().is_empty());
}

#[test]
fn an_answer_that_is_lost_after_storing_makes_one_run() {
    let (site, listener) = (Site::start(), TcpListener::bind("127.0.0.1:0").unwrap());
    let (through, behind) =
        (format!("http://{}", listener.local_addr().unwrap()), site.address().to_owned());
    std::thread::spawn(move || {
        for (attempt, mut near) in listener.incoming().flatten().take(2).enumerate() {
            let mut far = TcpStream::connect(&behind).unwrap();
            let (mut from, mut to) = (near.try_clone().unwrap(), far.try_clone().unwrap());
            std::thread::spawn(move || std::io::copy(&mut from, &mut to));
            let mut answer = [0; 4096];
            let length = far.read(&mut answer).unwrap();
            match attempt {
                0 => near.shutdown(std::net::Shutdown::Both).unwrap(),
                _ => near.write_all(&answer[..length]).unwrap(),
            }
        }
    });
    fs::write(site.folder.path().join("run.json"), Run::affected(VERMEER_B0).bytes()).unwrap();
    let ran = volunteer(&site, "a", &["upload", "run.json", "--yes", "--server", &through]);
    ran.ends(true, "trying again");
    assert_eq!(site.dump().len(), 1);
}

#[test]
fn delete_all_takes_the_runs_whose_records_are_lost_and_no_other_machines() {
    let site = Site::start();
    let ours = [publish(&site, "a", &site.url), publish(&site, "a", &site.url)];
    let theirs = publish(&site, "b", &site.url);
    let records = format!("{MARKER}-a/.local/state/offsetbench/published");
    fs::remove_dir_all(site.folder.path().join(records)).unwrap();

    let ran = volunteer(&site, "a", &["delete", "--all"]);
    for id in ours {
        ran.ends(true, &format!("Run {id} is deleted"));
        site.get(&format!("/runs/{id}")).is(410);
    }
    site.get(&format!("/runs/{theirs}")).is(200);
}

#[test]
fn an_upload_says_what_it_added_and_a_hidden_run_is_not_called_published() {
    let site = Site::start();
    let run = Run::affected(VERMEER_B0);
    fs::write(site.folder.path().join("run.json"), run.bytes()).unwrap();
    let upload = || volunteer(&site, "a", &["upload", "run.json", "--yes"]);
    upload().ends(true, "first run on this stepping");

    site.moderate("hide", "run", run.id());
    let again = upload();
    again.ends(true, "operator has hidden it");
    assert!(!again.text.contains("Published at"));
    volunteer(&site, "a", &["list"]).ends(true, "does not show it");
}

#[test]
fn a_line_of_the_dump_opens_as_its_report_does() {
    let site = Site::start();
    publish(&site, "a", &site.url);
    fs::write(site.folder.path().join("line.json"), site.dump()[0].to_string()).unwrap();
    let show = |file| volunteer(&site, "a", &["show", file]);
    show("line.json").ends(true, &show("run.json").text);

    publish(&site, "b", &site.url);
    let dump = site.get("/data/runs.jsonl.gz").body;
    fs::write(site.folder.path().join("runs.jsonl.gz"), dump).unwrap();
    volunteer(&site, "a", &["show", "runs.jsonl.gz", "--group"])
        .ends(true, "\n2      amd-19-21-0 (Zen 3)");
}
