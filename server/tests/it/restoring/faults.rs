//! Mixes uploads, deletions, hides and backups with kills and restores, and holds the site against
//! a model. `FAULTS=1000` makes it long, and `SEED` gives another mix.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::net::TcpStream;
use std::process::Stdio;
use std::time::Duration;
use std::{env, fs, thread};

use rustix::process::{Signal, kill_process};

use super::{restore_by_hand, small_run, status};
use crate::builder::Run;
use crate::harness::{Site, eventually, key};

const FAULTS_IN_CI: usize = 24;
/// A trial mostly waits, so a long test is many of them side by side.
const MOST_FAULTS_A_TRIAL: usize = 125;
const BACKUPS_KEPT: usize = 4;
const KINDS: [&str; 3] = ["run", "machine", "network"];

struct Sent {
    run: Run,
    machine: u32,
}

struct Trial {
    random: fastrand::Rng,
    /// One with a private cluster, or two that share a database and a record.
    servers: Vec<Site>,
    /// The sets below hold indices into it.
    sent: Vec<Sent>,
    stored: BTreeSet<usize>,
    deleted: BTreeSet<usize>,
    /// From a kind and a subject to the id that `hide` printed.
    hidden: BTreeMap<(&'static str, usize), String>,
    /// What each backup has stored. Its file is named after its index.
    backups: Vec<BTreeSet<usize>>,
}

#[test]
#[ignore = "takes long"]
fn nothing_withdrawn_is_served_whatever_fails() {
    let setting = |name| env::var(name).ok().map(|value| value.parse::<usize>().unwrap());
    let (faults, seed) =
        (setting("FAULTS").unwrap_or(FAULTS_IN_CI), setting("SEED").unwrap_or(4096));
    let trials = faults.div_ceil(MOST_FAULTS_A_TRIAL).max(2);
    thread::scope(|scope| {
        for number in 0..trials {
            let mut trial = Trial::start((seed + number) as u64, number % 2 == 0);
            scope.spawn(move || trial.run(faults.div_ceil(trials)));
        }
    });
}

impl Sent {
    fn network(&self) -> u32 {
        self.machine / 2
    }
}

impl Trial {
    fn start(seed: u64, has_replicas: bool) -> Self {
        let mut servers = vec![if has_replicas { Site::start() } else { Site::private() }];
        if has_replicas {
            let Site { folder, database_url, .. } = &servers[0];
            servers.push(Site::start_in(folder.clone(), &["--database-url", database_url]));
        }
        Self {
            random: fastrand::Rng::with_seed(seed),
            servers,
            sent: Vec::new(),
            stored: BTreeSet::new(),
            deleted: BTreeSet::new(),
            hidden: BTreeMap::new(),
            backups: Vec::new(),
        }
    }

    fn run(&mut self, faults: usize) {
        (0..6).for_each(|_| self.upload());
        self.back_up();
        let mut served = 0;
        for _ in 0..faults {
            for _ in 0..self.random.usize(2..8) {
                match self.random.u32(0..20) {
                    0..10 => self.upload(),
                    10..13 => self.send_again(),
                    13..16 => self.delete(),
                    16..18 => self.hide(),
                    18 => self.undo_a_hide(),
                    _ => self.back_up(),
                }
            }
            match self.random.u32(0..10) {
                0..2 => self.kill_during_a_deletion(),
                2 => self.redeploy(),
                3 => self.kill_a_hide(),
                4..6 => self.recover(),
                6..8 => self.restore_under_the_servers(),
                _ => self.kill_all_and_recover(),
            }
            served += self.check();
        }
        let (deleted, hidden) = (self.deleted.len(), self.hidden.len());
        println!("{faults} faults: {} runs, {deleted} deleted, {hidden} hides", self.sent.len());
        assert!(served > 0 && deleted > 0 && hidden > 0, "the mix tried too little");
    }

    fn any_server(&mut self) -> usize {
        self.random.usize(..self.servers.len())
    }

    /// Uploads one if none is stored.
    fn any_stored(&mut self) -> usize {
        if self.stored.is_empty() {
            self.upload();
        }
        *self.random.choice(&self.stored).unwrap()
    }

    fn subject(&self, kind: &'static str, index: usize) -> (&'static str, usize) {
        match kind {
            "run" => (kind, index),
            "machine" => (kind, self.sent[index].machine as usize),
            _ => (kind, self.sent[index].network() as usize),
        }
    }

    fn is_hidden(&self, index: usize) -> bool {
        KINDS.iter().any(|kind| self.hidden.contains_key(&self.subject(kind, index)))
    }

    fn upload(&mut self) {
        // New machines keep arriving, so that backups lack some.
        let newest = 6 + self.sent.len() as u32 / 3;
        let machine = self.random.u32(newest - 6..=newest);
        self.sent.push(Sent { run: small_run(), machine });
        self.send(self.sent.len() - 1);
    }

    fn send_again(&mut self) {
        let index = self.random.usize(self.sent.len().saturating_sub(30)..self.sent.len());
        self.send(index);
    }

    fn send(&mut self, index: usize) {
        let server = self.any_server();
        let sent = &self.sent[index];
        let reply = self.servers[server].send(&sent.run.bytes(), sent.machine, sent.network());
        if self.deleted.contains(&index) {
            reply.is(410);
            return;
        }
        let receipt = reply.is(if self.stored.insert(index) { 201 } else { 200 }).json();
        assert_eq!(receipt["hidden"] == true, self.is_hidden(index));
    }

    fn delete(&mut self) {
        let (index, server) = (self.any_stored(), self.any_server());
        let Sent { run, machine } = &self.sent[index];
        self.servers[server].delete(run.id(), &key(*machine)).is(204);
        self.note_deleted(index);
    }

    fn note_deleted(&mut self, index: usize) {
        self.stored.remove(&index);
        self.deleted.insert(index);
    }

    fn hide(&mut self) {
        let (index, kind) = (self.any_stored(), self.random.choice(KINDS).unwrap());
        self.hide_as(kind, index);
    }

    fn hide_as(&mut self, kind: &'static str, index: usize) {
        let server = self.any_server();
        let id = self.servers[server].moderate("hide", kind, self.sent[index].run.id());
        self.hidden.insert(self.subject(kind, index), id);
    }

    fn undo_a_hide(&mut self) {
        let Some(&subject) = self.random.choice(self.hidden.keys()) else { return };
        let (id, server) = (self.hidden.remove(&subject).unwrap(), self.any_server());
        self.servers[server].moderate("restore", subject.0, &id);
    }

    fn back_up(&mut self) {
        self.servers[0].admin(&["backup", &self.backups.len().to_string()]).ends(true, "Backed up");
        self.backups.push(self.stored.clone());
    }

    /// Has the model go back to a backup, and gives that one's file.
    fn go_back(&mut self) -> String {
        let chosen =
            self.random.usize(self.backups.len().saturating_sub(BACKUPS_KEPT)..self.backups.len());
        self.stored = &self.backups[chosen] - &self.deleted;
        chosen.to_string()
    }

    /// With a private cluster, PostgreSQL dies too, half of the time by `kill -9` of its own.
    fn kill(&mut self, server: usize) {
        if self.servers.len() == 1 && self.random.bool() {
            kill_process(self.servers[0].postmaster(), Signal::KILL).unwrap();
        }
        self.servers[server].kill();
    }

    /// Every server comes back with an empty folder, as a container may after its host's reboot.
    fn redeploy(&mut self) {
        (0..self.servers.len()).for_each(|server| self.kill(server));
        fs::remove_dir_all(self.servers[0].withdrawals()).unwrap();
        self.servers.iter_mut().for_each(Site::restart);
    }

    fn kill_during_a_deletion(&mut self) {
        let (index, server) = (self.any_stored(), self.any_server());
        let (id, key) = (self.sent[index].run.id().to_owned(), key(self.sent[index].machine));
        let mut socket = TcpStream::connect(self.servers[server].address()).unwrap();
        let headers = format!("host: x\r\nauthorization: Bearer {key}");
        let request = format!("DELETE /api/v1/runs/{id} HTTP/1.1\r\n{headers}\r\n\r\n");
        socket.write_all(request.as_bytes()).unwrap();
        thread::sleep(Duration::from_micros(self.random.u64(..15_000)));
        self.kill(server);
        self.servers[server].restart();

        let asked = self.any_server();
        let repeated = self.servers[asked].delete(&id, &key);
        assert!(matches!(repeated.status, 204 | 410), "{}", repeated.text());
        self.note_deleted(index);
    }

    fn kill_a_hide(&mut self) {
        let (index, kind) = (self.any_stored(), self.random.choice(KINDS).unwrap());
        let arguments = ["hide", kind, self.sent[index].run.id(), "--reason", "x"];
        let mut hide =
            self.servers[0].admin_command(&arguments).stdout(Stdio::null()).spawn().unwrap();
        thread::sleep(Duration::from_millis(self.random.u64(..120)));
        hide.kill().unwrap();
        hide.wait().unwrap();
        self.hide_as(kind, index);
    }

    fn recover(&mut self) {
        let backup = self.go_back();
        self.servers[0].admin(&["recover", &backup, "--replace"]).ends(true, "is open");
    }

    /// A visitor keeps asking all the while.
    fn restore_under_the_servers(&mut self) {
        self.delete();
        let (backup, folder) = (self.go_back(), self.servers[0].folder.path());
        fs::copy(folder.join(backup), folder.join("offsetbench.dump")).unwrap();
        let url = &self.servers[0].database_url;
        thread::scope(|scope| {
            let restoring = scope.spawn(|| restore_by_hand(folder, url).ends(true, ""));
            while !restoring.is_finished() {
                self.servers.iter().for_each(|server| drop(self.served_by(server)));
                thread::sleep(Duration::from_millis(10));
            }
        });
    }

    /// The servers come back in any order.
    fn kill_all_and_recover(&mut self) {
        self.delete();
        (0..self.servers.len()).for_each(|server| self.kill(server));
        let backup = self.go_back();
        if let [first, _] = &self.servers[..] {
            let folder = first.folder.path();
            fs::copy(folder.join(backup), folder.join("offsetbench.dump")).unwrap();
            restore_by_hand(folder, &first.database_url).ends(true, "");
        } else {
            self.servers[0].admin(&["recover", &backup, "--replace"]).ends(true, "is open");
        }
        let mut order = Vec::from_iter(0..self.servers.len());
        self.random.shuffle(&mut order);
        for server in order {
            self.servers[server].restart();
            self.served_by(&self.servers[server]);
        }
    }

    /// `None` while it serves nothing. Fails if it serves anything that is withdrawn.
    fn served_by(&self, server: &Site) -> Option<BTreeSet<usize>> {
        let list = server.get("/api/v1/runs?per_page=200");
        if list.status != 200 {
            return None;
        }
        let list = list.json();
        let index_of = |item: &serde_json::Value| {
            self.sent.iter().position(|sent| item["id"] == sent.run.id()).unwrap()
        };
        let served = BTreeSet::from_iter(list["items"].as_array().unwrap().iter().map(index_of));
        for &index in &served {
            let is_withdrawn = self.deleted.contains(&index) || self.is_hidden(index);
            assert!(!is_withdrawn, "run {index} is served\n{}", server.log());
        }
        Some(served)
    }

    /// Gives the number of runs that are served.
    fn check(&self) -> usize {
        let public = BTreeSet::from_iter(
            self.stored.iter().copied().filter(|&index| !self.is_hidden(index)),
        );
        for server in &self.servers {
            for &index in self.deleted.iter().rev().take(3) {
                assert_ne!(status(server, &self.sent[index].run), 200);
            }
            self.served_by(server);
            server.is_ready();
            eventually("all that is public is served", || {
                self.served_by(server).filter(|served| *served == public)
            });
        }
        let marked = self.servers[0].sql("SELECT count(*) FROM deleted_runs");
        assert_eq!(marked, self.deleted.len().to_string());
        public.len()
    }
}
