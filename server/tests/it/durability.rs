use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;

use rustix::process::{Signal, kill_process};

use crate::builder::{Run, VERMEER_B0};
use crate::database::Database;
use crate::harness::{Site, eventually, key, until};
use crate::relay::Relay;
use crate::session::Session;

#[test]
fn an_accepted_upload_survives_kill_9_of_the_server_or_of_postgresql() {
    let mut site = Site::private();
    assert_eq!(
        site.sql("SELECT current_setting('fsync'), current_setting('listen_addresses')"),
        "on|"
    );
    for (machines, kill_server, kill_database) in
        [(1, true, false), (2, true, true), (3, false, true)]
    {
        site.upload(&Run::affected(VERMEER_B0), machines, 1);
        let database = site.postmaster();
        if kill_database {
            kill_process(database, Signal::KILL).unwrap();
        }
        if kill_server {
            site.kill();
            site.restart();
        }
        let has_ended = || {
            fs::read_to_string(format!("/proc/{}/stat", database.as_raw_pid()))
                .map_or(true, |stat| stat.contains(") Z "))
        };
        until("the old PostgreSQL has gone", has_ended);
        site.is_ready();
        assert_eq!(site.standing("cpu"), format!("affected provisional {machines}/{machines}"));
    }
    site.upload(&Run::affected(VERMEER_B0), 4, 1);
    assert_eq!(site.standing("cpu"), "affected provisional 4/4");
}

#[test]
fn sigterm_finishes_an_upload_in_flight() {
    let (mut site, body) = (Site::private(), Run::affected(VERMEER_B0).bytes());
    let mut socket = TcpStream::connect(site.address()).unwrap();
    let headers = format!(
        "authorization: Bearer {}\r\nexpect: 100-continue\r\ncontent-length: {}",
        key(1),
        body.len()
    );
    write!(socket, "POST /api/v1/runs HTTP/1.1\r\nhost: x\r\n{headers}\r\n\r\n").unwrap();
    socket.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).unwrap();

    site.signal(Signal::TERM);
    eventually("it stops accepting", || TcpStream::connect(site.address()).err());
    socket.write_all(&body).unwrap();
    assert!(std::io::read_to_string(socket).unwrap().starts_with("HTTP/1.1 201"));
    assert!(site.process.wait().unwrap().success());
    assert_eq!(Site::start_in(site.folder.clone(), &[]).dump().len(), 1);
}

#[test]
fn with_the_database_cut_off_requests_get_503_until_it_is_back() {
    let database = Database::new();
    let relay = Relay::to(&database);
    let (site, run) =
        (Site::start_with(&["--database-url", &relay.database_url]), Run::affected(VERMEER_B0));
    site.get("/cpus").is(200);

    relay.cut();
    assert_eq!(site.send(&run.bytes(), 1, 1).is(503).header("retry-after"), "5");
    site.get("/readyz").is(503).has("database");
    let page = eventually("the cached page runs out", || {
        Some(site.get("/cpus")).filter(|reply| reply.status != 200)
    });
    assert_eq!(page.is(503).header("retry-after"), "5");
    assert_eq!([site.get("/healthz").status, site.get("/method").status], [200; 2]);

    relay.mend();
    site.is_ready();
    site.upload(&run, 1, 1);
    site.get("/cpus").is(200).has("Vermeer");
}

#[test]
fn the_server_is_not_ready_while_its_pages_cannot_be_made() {
    let site = Site::start_with(&["--patience", "2"]);
    for table in ["changes", "runs"] {
        let lock = Session::holding(&site, &format!("LOCK TABLE {table}"));
        site.get("/readyz").is(503);
        drop(lock);
        site.is_ready();
    }
}
