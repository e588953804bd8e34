//! A server on a free port, with a database of its own. The benchmark uses it too.

#![allow(dead_code, reason = "the tests and the benchmark each use a part")]

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use scraper::{Html, Selector};
use serde_json::Value;
use tempfile::TempDir;
use ureq::http::{HeaderMap, Request};

use crate::builder::{Run, VERMEER_B0};
use crate::database::{Database, sql};

pub(crate) const SERVER: &str = env!("CARGO_BIN_EXE_offsetbench-server");

pub(crate) struct Site {
    pub(crate) url: String,
    pub(crate) process: Child,
    pub(crate) folder: Arc<TempDir>,
    pub(crate) database_url: String,
    /// The flag and the value that lead an operator's command to this site's data.
    storage: [String; 2],
    /// The database that was made for this site alone, and goes with it.
    database: Option<Database>,
    log: PathBuf,
    agent: ureq::Agent,
}

pub(crate) struct Reply {
    pub(crate) status: u16,
    pub(crate) headers: HeaderMap,
    pub(crate) body: Vec<u8>,
}

/// What a command printed, on both streams.
pub(crate) struct Ran {
    pub(crate) ok: bool,
    pub(crate) text: String,
}

/// A process that ends with this value.
pub(crate) struct Killed(pub(crate) Child);

impl Site {
    pub(crate) fn start() -> Self {
        Self::start_with(&[])
    }

    /// With one affected Vermeer B0, which is machine 1 on network 1.
    pub(crate) fn with_a_run() -> (Self, Run) {
        let (site, run) = (Self::start(), Run::affected(VERMEER_B0));
        site.upload(&run, 1, 1);
        (site, run)
    }

    /// With a new database in the shared cluster, unless the arguments name one.
    pub(crate) fn start_with(arguments: &[&str]) -> Self {
        let folder = Arc::new(TempDir::new().unwrap());
        if named_storage(arguments).is_some() {
            return Self::start_in(folder, arguments);
        }
        let database = Database::new();
        let arguments = [arguments, &["--database-url", &database.url]].concat();
        let mut site = Self::start_in(folder, &arguments);
        site.database = Some(database);
        site
    }

    /// With a cluster that the server runs itself, which takes a second to make.
    pub(crate) fn private() -> Self {
        Self::start_in(Arc::new(TempDir::new().unwrap()), &[])
    }

    /// With the private cluster in `folder`, unless the arguments name a database.
    pub(crate) fn start_in(folder: Arc<TempDir>, arguments: &[&str]) -> Self {
        let storage = named_storage(arguments)
            .unwrap_or_else(|| ["--data-dir".into(), folder.path().display().to_string()]);
        let database_url = match &storage {
            [flag, url] if flag == "--database-url" => url.clone(),
            [_, data_dir] => {
                format!("postgres://offsetbench@localhost:5432/postgres?host={data_dir}/postgres")
            }
        };
        let log = folder.path().join(format!("log-{}", fastrand::u64(..)));
        let mut command = Command::new(SERVER);
        command.args(arguments).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        command.env("OFFSETBENCH_LISTEN", "127.0.0.1:0").env("OFFSETBENCH_UPLOADS_PER_HOUR", "0");
        command.env("OFFSETBENCH_WITHDRAWALS", folder.path().join("withdrawals"));
        // So that a test can speak for many networks.
        command.env("OFFSETBENCH_TRUSTED_PROXY", "127.0.0.1");
        if named_storage(arguments).is_none() {
            command.env("OFFSETBENCH_DATA_DIR", folder.path());
        }
        let process =
            command.stdin(Stdio::null()).stderr(File::create(&log).unwrap()).spawn().unwrap();
        let config =
            ureq::Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(None);
        let agent = config
            .max_idle_connections_per_host(32)
            .timeout_global(Some(Duration::from_secs(90)))
            .build()
            .into();
        let mut site = Self {
            url: String::new(),
            process,
            folder,
            database_url,
            storage,
            database: None,
            log,
            agent,
        };
        let port = eventually("the server listens", || {
            assert!(site.process.try_wait().unwrap().is_none(), "{}", site.log());
            site.log()
                .lines()
                .find_map(|line| serde_json::from_str::<Value>(line).ok()?["port"].as_u64())
        });
        site.url = format!("http://127.0.0.1:{port}");
        site
    }

    pub(crate) fn address(&self) -> &str {
        self.url.trim_start_matches("http://")
    }

    pub(crate) fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    /// Of its private cluster.
    pub(crate) fn socket_folder(&self) -> PathBuf {
        self.folder.path().join("postgres")
    }

    pub(crate) fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.process), signal).unwrap();
    }

    pub(crate) fn request(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: &[u8],
    ) -> Reply {
        let url =
            if path.starts_with("http") { path.into() } else { format!("{}{path}", self.url) };
        let request = headers
            .iter()
            .fold(Request::builder().method(method).uri(url), |request, (name, value)| {
                request.header(*name, *value)
            });
        let response = match body {
            [] => self.agent.run(request.body(()).unwrap()),
            _ => self.agent.run(request.body(body).unwrap()),
        };
        let (parts, mut body) = response.unwrap().into_parts();
        Reply {
            status: parts.status.as_u16(),
            headers: parts.headers,
            body: body.with_config().read_to_vec().unwrap(),
        }
    }

    pub(crate) fn get(&self, path: &str) -> Reply {
        self.request("GET", path, &[], b"")
    }

    pub(crate) fn post(&self, path: &str, body: impl AsRef<[u8]>) -> Reply {
        self.request("POST", path, &[], body.as_ref())
    }

    pub(crate) fn send(&self, body: &[u8], machine: u32, network: u32) -> Reply {
        let address = format!("10.{}.{}.7", network >> 8, network & 0xff);
        let headers = [
            ("authorization", &*format!("Bearer {}", key(machine))),
            ("x-forwarded-for", &address),
        ];
        self.request("POST", "/api/v1/runs", &headers, body)
    }

    /// Gives the delete token.
    #[track_caller]
    pub(crate) fn upload(&self, run: &Run, machine: u32, network: u32) -> String {
        self.send(&run.bytes(), machine, network).is(201).json()["delete_token"]
            .as_str()
            .unwrap()
            .into()
    }

    pub(crate) fn delete(&self, id: &str, credential: &str) -> Reply {
        self.request(
            "DELETE",
            &format!("/api/v1/runs/{id}"),
            &[("authorization", &format!("Bearer {credential}"))],
            b"",
        )
    }

    /// Vermeer B0's bare-metal verdict, as "affected confirmed 3/4".
    pub(crate) fn standing(&self, verdict: &str) -> String {
        let count =
            &self.get("/api/v1/cpus/amd-19-21-0").is(200).json()["bare_metal"]["verdicts"][verdict];
        format!(
            "{} {} {}/{}",
            count["status"], count["confidence"], count["affected"], count["machines"]
        )
        .replace('"', "")
    }

    /// Waits until the `cpu` verdict has this [`Self::standing`].
    #[track_caller]
    pub(crate) fn shows(&self, standing: &str) {
        until(standing, || self.standing("cpu") == standing);
    }

    /// Gives the snapshot's path.
    pub(crate) fn freeze(&self, path: &str) -> String {
        let frozen =
            self.post("/api/v1/snapshots", serde_json::json!({"path": path}).to_string()).json();
        frozen["url"].as_str().unwrap_or_else(|| panic!("{frozen}")).replace(&self.url, "")
    }

    pub(crate) fn dump(&self) -> Vec<Value> {
        let text = std::io::read_to_string(flate2::read::GzDecoder::new(
            &self.get("/data/runs.jsonl.gz").is(200).body[..],
        ));
        text.unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub(crate) fn admin(&self, arguments: &[&str]) -> Ran {
        run(&mut self.admin_command(arguments))
    }

    /// Hides or restores, and gives the id that the command printed.
    #[track_caller]
    pub(crate) fn moderate(&self, action: &str, kind: &str, name: &str) -> String {
        let ran = self.admin(&[action, kind, name, "--reason", "private words"]);
        ran.ends(true, if action == "hide" { "is hidden" } else { "is restored" });
        ran.text.split(' ').nth(2).unwrap().into()
    }

    /// On this site's data, as on the host of this server.
    pub(crate) fn admin_command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(SERVER);
        command.args(arguments).args(&self.storage).current_dir(self.folder.path());
        command.env("OFFSETBENCH_WITHDRAWALS", self.withdrawals());
        command
    }

    /// The folder with this server's record.
    pub(crate) fn withdrawals(&self) -> PathBuf {
        self.folder.path().join("withdrawals")
    }

    pub(crate) fn kill(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }

    /// After its process has ended: another, on the same data and a new port.
    pub(crate) fn restart(&mut self) {
        let [flag, value] = &self.storage;
        let mut again = Self::start_in(self.folder.clone(), &[flag.as_str(), value]);
        again.database = self.database.take();
        *self = again;
    }

    #[track_caller]
    pub(crate) fn is_ready(&self) {
        until("it is ready", || self.get("/readyz").status == 200);
    }

    /// The id of its private cluster's first process.
    pub(crate) fn postmaster(&self) -> Pid {
        let lock = fs::read_to_string(self.socket_folder().join("data/postmaster.pid")).unwrap();
        Pid::from_raw(lock.lines().next().unwrap().parse().unwrap()).unwrap()
    }

    pub(crate) fn sql(&self, statement: &str) -> String {
        sql(&self.database_url, statement)
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        if self.process.try_wait().unwrap().is_none() {
            self.signal(Signal::TERM);
            self.process.wait().unwrap();
        }
    }
}

impl Drop for Killed {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

impl Reply {
    #[track_caller]
    pub(crate) fn is(self, status: u16) -> Self {
        assert_eq!(self.status, status, "{:.600}", String::from_utf8_lossy(&self.body));
        self
    }

    #[track_caller]
    pub(crate) fn has(self, words: &str) -> Self {
        assert!(self.text().contains(words), "no {words:?} in {:.4000}", self.text());
        self
    }

    pub(crate) fn text(&self) -> &str {
        str::from_utf8(&self.body).unwrap()
    }

    /// Whether it is ASCII within 72 columns. A command and a single word, such as a link, may be
    /// longer, because they must never be broken.
    pub(crate) fn fits_a_mail(&self) -> bool {
        let is_command = |line: &str| {
            ["  offsetbench ", "  export ", "  memcpy_loop "]
                .iter()
                .any(|start| line.starts_with(start))
        };
        let fits = |line: &str| line.len() <= 72 || is_command(line) || !line.trim().contains(' ');
        self.text().is_ascii()
            && self.text().lines().all(|line| fits(line) && !line.ends_with('\\'))
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }

    /// Of a CSV, each by the titles of its columns.
    pub(crate) fn rows(&self) -> Vec<BTreeMap<String, String>> {
        csv::Reader::from_reader(&self.body[..]).into_deserialize().map(Result::unwrap).collect()
    }

    pub(crate) fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    /// The words of each element that matches.
    pub(crate) fn select(&self, selector: &str) -> Vec<String> {
        self.each(selector, |element| {
            element.text().flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
        })
    }

    pub(crate) fn links(&self, selector: &str) -> Vec<String> {
        self.each(selector, |link| link.attr("href").unwrap().into())
    }

    fn each(
        &self,
        selector: &str,
        read: impl Fn(scraper::ElementRef<'_>) -> String,
    ) -> Vec<String> {
        Html::parse_document(self.text())
            .select(&Selector::parse(selector).unwrap())
            .map(read)
            .collect()
    }
}

impl Ran {
    /// Whatever its exit code.
    #[track_caller]
    pub(crate) fn has(&self, words: &str) {
        self.ends(self.ok, words);
    }

    #[track_caller]
    pub(crate) fn ends(&self, ok: bool, words: &str) {
        assert!(
            self.ok == ok && self.text.contains(words),
            "ok: {}, wanted {words:?} in\n{}",
            self.ok,
            self.text
        );
    }
}

fn named_storage(arguments: &[&str]) -> Option<[String; 2]> {
    let is_storage = |pair: &&[&str]| ["--database-url", "--data-dir"].contains(&pair[0]);
    arguments.windows(2).find(is_storage).map(|pair| [pair[0].into(), pair[1].into()])
}

pub(crate) fn key(machine: u32) -> String {
    format!("secret-key-{machine:024}")
}

pub(crate) fn run(command: &mut Command) -> Ran {
    let output = command.stdin(Stdio::null()).output().unwrap();
    Ran {
        ok: output.status.success(),
        text: String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into(),
    }
}

pub(crate) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Cargo builds it beside the server when it tests the whole workspace.
pub(crate) fn client() -> PathBuf {
    let client = Path::new(SERVER).with_file_name("offsetbench");
    assert!(client.exists(), "the client is not built: run scripts/test");
    client
}

/// The limit only ends a hang: it is far beyond what the slowest machine needs.
#[track_caller]
pub(crate) fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(result) = attempt() {
            return result;
        }
        assert!(began.elapsed() < Duration::from_secs(90), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(30));
    }
}

#[track_caller]
pub(crate) fn until(what: &str, mut is_so: impl FnMut() -> bool) {
    eventually(what, || is_so().then_some(()));
}
