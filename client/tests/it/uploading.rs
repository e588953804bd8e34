use std::fs;
use std::io::read_to_string;
use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;
use std::time::Duration;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use serde_json::json;

use crate::harness::{Home, ID, Ran, STATE};
use crate::mock::{Mock, Reply, TOKEN, receipt, receipt_with};

fn upload(home: &Home, environment: &str, url: &str) -> Ran {
    let ran = home.run(&format!("{environment} $CLIENT upload small.json --yes --server {url}"));
    assert!(home.path("small.json").exists());
    ran
}

#[test]
fn passing_failures_are_retried_with_the_same_key_and_report() {
    let mock = Mock::start([
        Reply::With("503 Busy\r\nretry-after: 2", String::new()),
        Reply::Disconnect,
        receipt(),
    ]);
    upload(&Home::new(), "", &mock.url()).ends(0, &format!("--token {TOKEN}"));
    let [first, second, third] = &mock.requests()[..] else { panic!("not three attempts") };
    assert!(second.at - first.at >= Duration::from_secs(2));
    assert!(
        first.header("authorization") == third.header("authorization") && first.body == third.body
    );
    let sent = read_to_string(flate2::read::GzDecoder::new(&first.body[..])).unwrap();
    assert!(sent.contains("Debian 12") && !sent.contains("alice"));
}

#[test]
fn when_the_outcome_is_unknown_the_message_says_so() {
    let login_page = Reply::With("200 OK", "<html>Sign in</html>".into());
    for (reply, words) in [
        (Reply::With("500 Oops", String::new()), "500"),
        (login_page, "login page"),
        (Reply::Hang, "no answer"),
    ] {
        let seconds = if matches!(reply, Reply::Hang) { 1 } else { 5 };
        let (home, mock) = (Home::new(), Mock::start(vec![reply; 4]));
        let ran = upload(&home, &format!("OFFSETBENCH_TIMEOUT={seconds}"), &mock.url());
        for words in [words, "may or may not be published", "small.json' --server http"] {
            ran.ends(1, words);
        }
        assert!(
            ran.out.is_empty()
                && home.run("$CLIENT list --offline").out.contains("without an answer")
        );
    }
}

#[test]
fn a_refusal_is_final_and_its_words_are_made_harmless() {
    let refusal = Reply::With("422 Unprocessable", r#"{"detail":"sweeps: \u001b[2Jwrong"}"#.into());
    let limited =
        Reply::With("429 Slow down\r\nretry-after: 1800", r#"{"detail":"60 an hour"}"#.into());
    for (reply, words) in [(refusal, "sweeps: ?[2Jwrong"), (limited, "30 minutes: 60 an hour")] {
        let (home, mock) = (Home::new(), Mock::start([reply, receipt()]));
        let ran = upload(&home, "", &mock.url());
        ran.ends(1, words);
        ran.ends(1, "published nothing");
        assert!(mock.requests().len() == 1 && home.run("$CLIENT list").out.is_empty());
    }
}

#[test]
fn a_key_is_a_private_file() {
    let home = Home::new();
    home.upload(&Mock::start([receipt()]).url()).ends(0, "Published at");
    let key = fs::read_dir(home.path(STATE).join("keys")).unwrap().next().unwrap().unwrap();
    assert_eq!(key.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn the_proxy_variables_are_honoured_by_scheme() {
    let (home, proxy, server) =
        (Home::new(), Mock::start([receipt()]), Mock::start([receipt(), receipt()]));
    for environment in [
        format!("https_proxy={}", proxy.url()),
        format!("http_proxy={} no_proxy=127.0.0.1", proxy.url()),
    ] {
        upload(&home, &environment, &server.url()).ends(0, "Published at");
    }
    upload(&home, &format!("http_proxy={}", proxy.url()), &server.url()).ends(0, "Published at");
    assert_eq!((server.requests().len(), proxy.requests().len()), (2, 1));
}

#[test]
fn a_private_ca_is_trusted_only_through_ssl_cert_file() {
    let home = Home::new();
    let made = home.run(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test \
         -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE \
         -keyout key.pem -out ca.pem",
    );
    made.ends(0, "");
    let certificate = CertificateDer::from_pem_file(home.path("ca.pem")).unwrap();
    let key = PrivateKeyDer::from_pem_file(home.path("key.pem")).unwrap();
    #[allow(deprecated, reason = "the client's own provider")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = rustls::ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap();
    let tls = tls.with_no_client_auth().with_single_cert(vec![certificate], key);
    let mock = Mock::with_tls(vec![receipt(); 3], Some(Arc::new(tls.unwrap())));
    let url = mock.url().replace("http", "https");
    upload(&home, "", &url).ends(1, "is not trusted");
    // With an empty store, the bundled roots do the judging.
    upload(&home, "mkdir none; SSL_CERT_DIR=none", &url).ends(1, "is not trusted");
    upload(&home, "SSL_CERT_FILE=small.json", &url).ends(1, "no readable certificate");
    upload(&home, "SSL_CERT_FILE=ca.pem", &url).ends(0, "Published at");
    assert_eq!(mock.requests().len(), 1);
}

#[test]
fn the_prompt_shows_the_facts_and_its_default_is_no() {
    let (home, mock) = (Home::new(), Mock::start([receipt()]));
    let line = format!("$CLIENT upload small.json --server {}", mock.url());
    let refused = home.converse(&line, "", "");
    for words in ["Debian 12", "CC0", "snapshots", "[y/N]", "Nothing was uploaded"] {
        refused.ends(0, words);
    }
    assert!(mock.requests().is_empty());
    home.converse(&line, "", "Yes").ends(0, "Published at");
}

#[test]
fn keys_typed_before_the_prompt_do_not_answer_it() {
    let (home, mock) = (Home::new(), Mock::start([receipt()]));
    // `read` takes the first line, so the second is waiting by the time the client starts.
    let line = format!("read first; $CLIENT upload small.json --server {}", mock.url());
    home.converse(&line, "go\ny\n", "n").ends(0, "Nothing was uploaded");
    home.converse(&line, "go\ny", "").ends(0, "Nothing was uploaded");
    assert!(mock.requests().is_empty());
    home.converse(&line, "go\nn\n", "y").ends(0, "Published at");
}

#[test]
fn the_terms_say_that_runs_are_linked_and_the_upload_is_marked_so() {
    let mock = Mock::start([receipt()]);
    let terms = Home::new().upload(&mock.url()).err.replace('\n', " ");
    assert!(terms.contains("links to this machine's earlier and later runs"), "{terms}");
    assert_eq!(mock.requests()[0].header("offsetbench-linkable"), Some("1"));
}

#[test]
fn what_the_run_added_and_how_to_update_are_printed_without_another_request() {
    let answer = receipt_with(json!({"added": "The first run.", "update": "Update\x1b[2J\nnow"}));
    let mock = Mock::start([answer, receipt()]);
    let ran = Home::new().upload(&mock.url());
    ran.ends(0, &format!("Published at http://site.test/runs/{ID}\nThe first run.\n"));
    ran.ends(0, "\nUpdate?[2J?now\n");
    assert_eq!(mock.requests().len(), 1);
}

#[test]
fn the_run_after_an_update_is_asked_for_once() {
    let (home, mock) = (Home::new(), Mock::start([receipt(), receipt()]));
    let asks = || home.upload(&mock.url()).err.contains("next BIOS or libc update");
    assert_eq!([asks(), asks()], [true, false]);
}

#[test]
fn a_hidden_run_is_not_called_published_but_can_be_withdrawn() {
    let ran = Home::new().upload(&Mock::start([receipt_with(json!({"hidden": true}))]).url());
    ran.ends(0, "operator has hidden it");
    ran.ends(0, &format!("--token {TOKEN}"));
    assert!(!ran.out.contains("Published at"));
}

#[test]
fn an_empty_key_file_is_replaced_and_a_damaged_one_is_left_alone() {
    let (home, mock) = (Home::new(), Mock::start(vec![receipt(); 3]));
    home.upload(&mock.url()).ends(0, "Published at");
    home.run(&format!("truncate -s 0 {STATE}/keys/*"));
    home.upload(&mock.url()).ends(0, "is empty, so a new key replaces it");
    home.upload(&mock.url()).ends(0, "Published at");
    let [first, second, third] = &mock.requests()[..] else { panic!("not three uploads") };
    assert!(first.bearer() != second.bearer() && second.bearer() == third.bearer());

    home.run(&format!("truncate -s 9 {STATE}/keys/*"));
    home.upload(&mock.url()).ends(1, "is damaged; restore it");
    assert_eq!(home.run(&format!("cat {STATE}/keys/*")).out.len(), 9);
}

#[test]
fn plain_http_goes_to_the_proxy_as_an_ordinary_request() {
    let proxy = Mock::start([receipt()]);
    let environment = format!("http_proxy=http://me:p%40ss@127.0.0.1:{}", proxy.port);
    upload(&Home::new(), &environment, "http://site.test:8080/bench").ends(0, "Published at");
    let request = &proxy.requests()[0];
    assert_eq!(request.line(), "POST http://site.test:8080/bench/api/v1/runs");
    assert_eq!(request.header("host"), Some("site.test:8080"));
    assert_eq!(request.header("proxy-authorization"), Some("Basic bWU6cEBzcw=="));
    let sent = read_to_string(flate2::read::GzDecoder::new(&request.body[..])).unwrap();
    assert!(sent.contains(ID));
}

#[test]
fn no_proxy_is_read_as_curl_reads_it() {
    for (host, no_proxy, is_direct) in [
        ("localhost", "no_proxy='a.test , .LocalHost'", true),
        ("127.0.0.1", "NO_PROXY=127.0.0.0/8", true),
        ("127.0.0.1", "no_proxy=a.test NO_PROXY=127.0.0.1", false),
        ("localhost", "no_proxy=host", false),
    ] {
        let (proxy, server) = (Mock::start([receipt()]), Mock::start([receipt()]));
        let environment = format!("http_proxy={} {no_proxy}", proxy.url());
        let url = format!("http://{host}:{}", server.port);
        upload(&Home::new(), &environment, &url).ends(0, "Published at");
        assert_eq!(proxy.requests().is_empty(), is_direct, "{no_proxy}");
    }
}
