//! Talks to a server. Both calls are safe to repeat, so both retry.

mod agent;
mod server_url;

use std::io::{ErrorKind, Write};
use std::time::Duration;
use std::{fmt, thread};

use anyhow::Result;
use flate2::Compression;
use flate2::write::GzEncoder;
use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use offsetbench_report::{Report, Text};
use serde::Deserialize;
use ureq::http::{Response, StatusCode};
use ureq::{Agent, Body, Timeout};
use uuid::Uuid;

pub(crate) use self::server_url::ServerUrl;
use crate::terminal::tell;

const ATTEMPTS: u32 = 4;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
/// Asked to wait longer than this, the client gives up and says so.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const LONGEST_ANSWER: u64 = 64 << 10;

pub(crate) struct Remote {
    server: ServerUrl,
    agent: Agent,
}

#[derive(Deserialize)]
pub(crate) struct Receipt {
    id: Uuid,
    pub(crate) url: String,
    pub(crate) delete_token: String,
}

pub(crate) enum Deletion {
    Done,
    AlreadyGone,
    Unknown,
}

#[derive(Debug)]
pub(crate) struct Failure {
    cause: String,
    /// The server may have acted on the request all the same.
    pub(crate) maybe_done: bool,
    retry: Retry,
}

#[derive(Debug)]
enum Retry {
    /// Not even later: the run's id is deleted or taken.
    Futile,
    Never,
    Soon,
    After(Duration),
}

impl Failure {
    pub(crate) fn is_final(&self) -> bool {
        matches!(self.retry, Retry::Futile)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)
    }
}

/// Keys and tokens are 32 to 128 URL-safe characters.
pub(crate) fn is_credential(text: &str) -> bool {
    (32..=128).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._~".contains(&byte))
}

impl Remote {
    pub(crate) fn new(server: &ServerUrl) -> Result<Self> {
        Ok(Self { agent: agent::for_server(server)?, server: server.clone() })
    }

    pub(crate) fn upload(&self, report: &Report, key: &str) -> Result<Receipt, Failure> {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
        let body = encoder.write_all(&report.to_json()).and_then(|()| encoder.finish());
        let body = body.expect("writing to memory cannot fail");
        let send = || {
            let request = self.agent.post(format!("{}/api/v1/runs", self.server));
            let request = request.header("authorization", format!("Bearer {key}"));
            request.header("content-encoding", "gzip").content_type("application/json").send(&body)
        };
        self.with_retries(send, |answer| {
            let receipt: Receipt = serde_json::from_slice(&answer.body).ok()?;
            let is_address = receipt.url.starts_with("http")
                && receipt.url.bytes().all(|it| it.is_ascii_graphic());
            let genuine =
                receipt.id == report.id && is_address && is_credential(&receipt.delete_token);
            (answer.status.is_success() && genuine).then_some(receipt)
        })
    }

    pub(crate) fn delete(&self, id: Uuid, credential: &str) -> Result<Deletion, Failure> {
        let send = || {
            let request = self.agent.delete(format!("{}/api/v1/runs/{id}", self.server));
            request.header("authorization", format!("Bearer {credential}")).call()
        };
        self.with_retries(send, |answer| match answer.status {
            StatusCode::NO_CONTENT => Some(Deletion::Done),
            StatusCode::GONE => answer.problem().map(|_| Deletion::AlreadyGone),
            StatusCode::NOT_FOUND => answer.problem().map(|_| Deletion::Unknown),
            _ => None,
        })
    }

    fn with_retries<T>(
        &self,
        send: impl Fn() -> Result<Response<Body>, ureq::Error>,
        accept: impl Fn(&Answer) -> Option<T>,
    ) -> Result<T, Failure> {
        let (mut attempt, mut maybe_done) = (1, false);
        loop {
            let failure = match send().and_then(Answer::read) {
                Ok(answer) => match accept(&answer) {
                    Some(outcome) => return Ok(outcome),
                    None => answer.failure(&self.server),
                },
                Err(error) => transport_failure(&error, &self.server),
            };
            maybe_done |= failure.maybe_done;
            let back_off =
                FIRST_PAUSE.mul_f64(f64::from(1 << (attempt - 1)) * (1.0 + fastrand::f64() / 2.0));
            let pause = match failure.retry {
                Retry::Soon if attempt < ATTEMPTS => back_off,
                Retry::After(asked) if attempt < ATTEMPTS && asked <= LONGEST_PAUSE => {
                    asked.max(back_off)
                }
                _ => return Err(Failure { maybe_done, ..failure }),
            };
            tell(&format!("{failure}; trying again in {:.1} s", pause.as_secs_f64()));
            thread::sleep(pause);
            attempt += 1;
        }
    }
}

struct Answer {
    status: StatusCode,
    retry_after: Option<Duration>,
    location: Option<Text>,
    body: Vec<u8>,
}

impl Answer {
    fn read(mut response: Response<Body>) -> Result<Self, ureq::Error> {
        let body = match response.body_mut().with_config().limit(LONGEST_ANSWER).read_to_vec() {
            Err(ureq::Error::BodyExceedsLimit(_)) => Vec::new(),
            body => body?,
        };
        let header = |name| response.headers().get(name)?.to_str().ok();
        Ok(Self {
            status: response.status(),
            retry_after: header("retry-after").and_then(parse_retry_after),
            location: header("location").map(Text::lossy),
            body,
        })
    }

    /// What an RFC 9457 document says is wrong.
    fn problem(&self) -> Option<Text> {
        let document: serde_json::Value = serde_json::from_slice(&self.body).ok()?;
        document.get("detail").or(document.get("title"))?.as_str().map(Text::lossy)
    }

    fn failure(&self, server: &ServerUrl) -> Failure {
        let status = self.status;
        let detail = match (&self.location, self.retry_after) {
            _ if status.is_success() => {
                ", but not as offsetbench does; is a login page in the way?".into()
            }
            (Some(place), _) if status.is_redirection() => {
                format!(
                    " for {place}; the key never follows a redirect, so name that server with --server"
                )
            }
            (_, Some(pause)) if pause > LONGEST_PAUSE => {
                format!(" and asks for a pause of {} minutes", pause.as_secs().div_ceil(60))
            }
            _ => self.problem().map(|problem| format!(": {problem}")).unwrap_or_default(),
        };
        Failure {
            cause: format!("{server} answered {status}{detail}"),
            maybe_done: status.is_server_error() || status.is_success(),
            retry: match status.as_u16() {
                408 | 429 | 500..600 => self.retry_after.map_or(Retry::Soon, Retry::After),
                409 | 410 if self.problem().is_some() => Retry::Futile,
                _ => Retry::Never,
            },
        }
    }
}

fn parse_retry_after(value: &str) -> Option<Duration> {
    value.trim().parse().ok().map(Duration::from_secs).or_else(|| {
        let when = DateTimeParser::new().parse_timestamp(value).ok()?;
        Some(when.duration_since(Timestamp::now()).try_into().unwrap_or_default())
    })
}

fn transport_failure(error: &ureq::Error, server: &ServerUrl) -> Failure {
    use ureq::Error::{ConnectProxyFailed, ConnectionFailed, HostNotFound, Io, Rustls, Tls};
    let tls = match error {
        Io(error) => error.get_ref().and_then(|inner| inner.downcast_ref()),
        Rustls(error) => Some(error),
        _ => None,
    };
    if let Some(rustls::Error::InvalidCertificate(why)) = tls {
        let why = Text::lossy(&why.to_string());
        let cause = format!(
            "the certificate of {server} is not trusted ({why}); SSL_CERT_FILE can name its CA"
        );
        return Failure { cause, maybe_done: false, retry: Retry::Never };
    }
    let never_sent = match error {
        HostNotFound | ConnectionFailed | ConnectProxyFailed(_) | Tls(_) => true,
        ureq::Error::Timeout(stage) => matches!(stage, Timeout::Resolve | Timeout::Connect),
        Io(error) => {
            use ErrorKind::{ConnectionRefused, HostUnreachable, NetworkUnreachable};
            matches!(error.kind(), ConnectionRefused | HostUnreachable | NetworkUnreachable)
                || error.to_string().contains("lookup address")
        }
        _ => false,
    };
    let what = if never_sent { "cannot reach" } else { "no answer from" };
    let cause = format!("{what} {server} ({})", Text::lossy(&error.to_string()));
    Failure { cause, maybe_done: !never_sent, retry: Retry::Soon }
}
