//! The real Caddy in front of the server, started by the command in `docker-compose.yml`.

use std::fs::{self, File};
use std::io::Write;
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use rustix::process::Signal;
use tempfile::TempDir;

use crate::builder::{Run, VERMEER_B0};
use crate::harness::{Killed, Ran, Site, client, eventually, key, run, until};

const COMPOSE_FILE: &str = include_str!("../../../docker-compose.yml");
const CADDYFILE: &str = include_str!("../../../deploy/Caddyfile");

/// Loopback addresses that stand for visitors, each in a network of its own.
const VISITORS: [&str; 3] = ["127.71.0.9", "127.72.0.9", "::1"];

struct Deployment {
    site: Site,
    caddy: Child,
    folder: TempDir,
    port: u16,
}

impl Deployment {
    fn start() -> Self {
        let folder = TempDir::new().unwrap();
        let (port, http_port) = (free_port(), free_port());
        // As operators paste it from a browser.
        let public_url = format!("https://localhost:{port}/");
        let builds = folder.path().to_str().unwrap();
        let site = Site::start_with(&["--public-url", &public_url, "--client-dir", builds]);

        // Only the ports and interfaces differ from a real deployment.
        let test_options = format!("\tadmin off\n\thttp_port {http_port}\n");
        let interfaces = if has_ipv6() { "127.0.0.1 [::1]" } else { "127.0.0.1" };
        let proxy = format!("bind {interfaces}\n\treverse_proxy {}", site.address());
        let caddyfile = CADDYFILE
            .replace("\tadmin off\n", &test_options)
            .replace("reverse_proxy 127.0.0.1:8080", &proxy);
        fs::write(folder.path().join("Caddyfile"), caddyfile).unwrap();

        let caddy = shell(folder.path(), &compose_command())
            .env("OFFSETBENCH_PUBLIC_URL", public_url)
            .stdin(Stdio::null())
            .stderr(File::create(folder.path().join("caddy.log")).unwrap())
            .spawn()
            .unwrap();
        let mut deployment = Self { site, caddy, folder, port };
        until("Caddy serves HTTPS", || {
            assert!(deployment.caddy.try_wait().unwrap().is_none(), "{}", deployment.caddy_log());
            deployment.visit("curl -fsS $SITE/readyz").ok
        });
        deployment
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn caddy_log(&self) -> String {
        fs::read_to_string(self.path("caddy.log")).unwrap()
    }

    /// Runs a line as a visitor who trusts Caddy's own certificate authority.
    fn visit(&self, line: &str) -> Ran {
        let authority = self.path(".local/share/caddy/pki/authorities/local/root.crt");
        run(shell(self.folder.path(), line)
            .env("SITE", format!("https://localhost:{}", self.port))
            .env("CURL_CA_BUNDLE", &authority)
            .env("SSL_CERT_FILE", &authority))
    }
}

impl Drop for Deployment {
    fn drop(&mut self) {
        self.caddy.kill().ok();
        self.caddy.wait().ok();
    }
}

/// The last word of the `caddy` service's command, as Compose hands it to the shell.
fn compose_command() -> String {
    let line = COMPOSE_FILE.lines().find(|line| line.contains("exec caddy run")).unwrap();
    line.trim().trim_start_matches("- ").replace("$$", "$")
}

fn shell(home: &Path, line: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", line]).current_dir(home).env_clear().env("HOME", home);
    command.env("PATH", std::env::var_os("PATH").unwrap());
    command
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

fn has_ipv6() -> bool {
    TcpListener::bind("[::1]:0").is_ok()
}

fn visitors() -> Vec<&'static str> {
    VISITORS.into_iter().filter(|address| has_ipv6() || !address.contains(':')).collect()
}

/// Curl's options for connecting from this address.
fn from(visitor: &str, port: u16) -> String {
    let server = if visitor.contains(':') { "[::1]" } else { "127.0.0.1" };
    format!("--interface {visitor} --resolve 'localhost:{port}:{server}'")
}

#[test]
#[ignore = "needs Caddy"]
fn the_one_line_publishes_over_https_and_falls_back_to_the_static_build() {
    let deployment = Deployment::start();
    // This one fails as a dynamic build does where its loader is missing.
    let unusable = deployment.path("offsetbench-x86_64-linux-gnu");
    fs::write(&unusable, "#!/lib64/no-such-loader\n").unwrap();
    fs::set_permissions(&unusable, fs::Permissions::from_mode(0o755)).unwrap();
    fs::copy(client(), deployment.path("offsetbench-x86_64-linux-static")).unwrap();

    let ran = deployment.visit("curl -fsSL $SITE/install.sh | sh -s -- --suite offset-read --yes");
    ran.ends(true, &format!("Published at https://localhost:{}/runs/", deployment.port));
    let page = ran.text.split("Published at ").nth(1).unwrap().split_whitespace().next().unwrap();
    deployment.visit(&format!("curl -fsS {page}")).ends(true, "read()");
    let installed = fs::read(deployment.path(".local/bin/offsetbench")).unwrap();
    assert!(installed == fs::read(client()).unwrap());
}

#[test]
#[ignore = "needs Caddy"]
fn visitors_keep_their_own_networks_and_cannot_claim_another() {
    let deployment = Deployment::start();
    for (machine, visitor) in (1..).zip(visitors()) {
        fs::write(deployment.path("run.json"), Run::affected(VERMEER_B0).bytes()).unwrap();
        let upload = format!(
            "curl -fsS {} -H 'Authorization: Bearer {}' -H 'X-Forwarded-For: 192.0.2.1' \
             --data-binary @run.json $SITE/api/v1/runs",
            from(visitor, deployment.port),
            key(machine)
        );
        deployment.visit(&upload).ends(true, "delete_token");
    }
    let stepping = deployment.site.get("/api/v1/cpus/amd-19-21-0").json();
    assert_eq!(stepping["bare_metal"]["networks"], visitors().len());
}

#[test]
#[ignore = "needs Caddy"]
fn failures_leave_no_visitors_address_in_caddys_log() {
    let mut deployment = Deployment::start();
    let mut not_tls = TcpStream::connect(("127.0.0.1", deployment.port)).unwrap();
    not_tls.write_all(b"this is no handshake\r\n\r\n").unwrap();
    let own_address = not_tls.local_addr().unwrap().to_string();

    deployment.site.signal(Signal::TERM);
    deployment.site.process.wait().unwrap();
    let visitor = VISITORS[0];
    let request = format!("curl -fsS {} $SITE/cpus", from(visitor, deployment.port));
    deployment.visit(&request).ends(false, "502");

    let log = deployment.caddy_log();
    assert!(log.contains("certificate obtained"), "{log}");
    assert!(!log.contains(visitor) && !log.contains(&own_address), "{log}");
}

/// Only a public name has an ACME issuer. Its authority here is a port of this test that says nothing.
#[test]
#[ignore = "needs Caddy"]
fn a_visitor_who_tries_an_acme_challenge_is_not_logged() {
    let (folder, authority) = (TempDir::new().unwrap(), TcpListener::bind("127.0.0.1:0").unwrap());
    let (port, http_port, authority) = (free_port(), free_port(), authority.local_addr().unwrap());
    let test_options = format!(
        "\tadmin off\n\thttp_port {http_port}\n\tdefault_bind 127.0.0.1\n\
         \tcert_issuer acme {{\n\t\tdir https://{authority}/directory\n\t}}\n"
    );
    fs::write(folder.path().join("Caddyfile"), CADDYFILE.replace("\tadmin off\n", &test_options))
        .unwrap();
    let (mut caddy, log) = (shell(folder.path(), &compose_command()), folder.path().join("log"));
    caddy.env("OFFSETBENCH_PUBLIC_URL", format!("https://site.example:{port}"));
    let _caddy = Killed(caddy.stderr(File::create(&log).unwrap()).spawn().unwrap());

    let visitor = VISITORS[0];
    let over_http = format!(
        "curl -sS --interface {visitor} -H 'Host: site.example' \
         http://127.0.0.1:{http_port}/.well-known/acme-challenge/x"
    );
    until("Caddy answers", || run(&mut shell(folder.path(), &over_http)).ok);
    let over_tls = format!(
        "openssl s_client -bind {visitor} -connect 127.0.0.1:{port} -servername site.example -alpn acme-tls/1"
    );
    let log = eventually("the attempt over TLS is logged", || {
        run(&mut shell(folder.path(), &over_tls));
        fs::read_to_string(&log).ok().filter(|log| log.contains("tls-alpn challenge"))
    });
    // Older versions of Caddy write these lines without the address.
    assert!(!log.contains(visitor) && !log.contains("HTTP challenge"), "{log}");
}
