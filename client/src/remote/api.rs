//! The server's calls. Each is safe to repeat.

use std::collections::BTreeSet;
use std::io::Write;
use std::thread;
use std::time::Duration;

use anyhow::Result;
use flate2::Compression;
use flate2::write::GzEncoder;
use offsetbench_report::{Report, credential};
use serde::Deserialize;
use ureq::http::{Response, StatusCode};
use ureq::{Agent, Body};
use uuid::Uuid;

use super::agent;
use super::answer::Answer;
use super::failure::Failure;
use crate::server_url::ServerUrl;

/// Tells the server that the consent prompt said that this machine's runs link to each other.
const LINKABLE_HEADER: &str = "offsetbench-linkable";
/// For a question that the command can do without.
const SHORT_PATIENCE: Duration = Duration::from_secs(5);
const LONGEST_FIRST_PAUSE: Duration = Duration::from_millis(500);

/// Hears of a failed attempt, and of the pause before the next.
type OnRetry = fn(&Failure, Duration);
type Sent = Result<Response<Body>, ureq::Error>;

pub(crate) struct Remote {
    server: ServerUrl,
    agent: Agent,
    /// Before the second attempt. Whoever is less patient for an answer also waits less here.
    first_pause: Duration,
    on_retry: OnRetry,
}

/// The answer to an upload.
#[derive(Deserialize)]
pub(crate) struct UploadAnswer {
    id: Uuid,
    pub(crate) url: String,
    pub(crate) delete_token: String,
    /// What the run added to the site, as a sentence.
    pub(crate) added: Option<String>,
    /// How to update this client, if it is out of date.
    pub(crate) update: Option<String>,
    /// The operator has hidden the run, so there is no page at `url`.
    #[serde(default)]
    pub(crate) hidden: bool,
}

impl UploadAnswer {
    /// The address and the token go into a command for the user to paste, so both must be plain.
    fn is_for(&self, report: &Report) -> bool {
        let is_address =
            self.url.starts_with("http") && self.url.bytes().all(|byte| byte.is_ascii_graphic());
        self.id == report.id && is_address && credential::is_well_formed(&self.delete_token)
    }
}

pub(crate) enum Deletion {
    Done,
    AlreadyGone,
    Unknown,
}

#[derive(Clone, Copy)]
pub(crate) enum Presence {
    Listed,
    Deleted,
    /// Unknown to the server, or hidden.
    Absent,
}

impl Remote {
    pub(crate) fn new(server: &ServerUrl, on_retry: OnRetry) -> Result<Self> {
        let patience = agent::patience()?;
        Ok(Self {
            server: server.clone(),
            agent: agent::for_server(server, patience)?,
            first_pause: (patience / 40).min(LONGEST_FIRST_PAUSE),
            on_retry,
        })
    }

    pub(crate) fn server(&self) -> &ServerUrl {
        &self.server
    }

    pub(crate) fn upload(&self, report: &Report, key: &str) -> Result<UploadAnswer, Failure> {
        let body = gzip(&report.to_json());
        let send = |url: &str| {
            self.agent
                .post(url)
                .header("authorization", format!("Bearer {key}"))
                .header(LINKABLE_HEADER, "1")
                .header("content-encoding", "gzip")
                .content_type("application/json")
                .send(&body)
        };
        self.with_retries("/api/v1/runs", send, |answer| {
            answer.document::<UploadAnswer>().filter(|receipt| receipt.is_for(report))
        })
    }

    pub(crate) fn delete(&self, id: Uuid, credential: &str) -> Result<Deletion, Failure> {
        let send = |url: &str| self.send_delete(url, credential);
        self.with_retries(&format!("/api/v1/runs/{id}"), send, |answer| match answer.status {
            StatusCode::NO_CONTENT => Some(Deletion::Done),
            StatusCode::GONE if answer.problem().is_some() => Some(Deletion::AlreadyGone),
            StatusCode::NOT_FOUND if answer.problem().is_some() => Some(Deletion::Unknown),
            _ => None,
        })
    }

    /// Deletes every run that `key` owns, and gives their ids.
    pub(crate) fn delete_all(&self, key: &str) -> Result<BTreeSet<Uuid>, Failure> {
        #[derive(Deserialize)]
        struct DeletedRuns {
            deleted: BTreeSet<Uuid>,
        }
        let send = |url: &str| self.send_delete(url, key);
        let deleted = |answer: &Answer| Some(answer.document::<DeletedRuns>()?.deleted);
        self.with_retries("/api/v1/my/runs", send, deleted)
    }

    /// Whether the site shows this run. It asks once, briefly, and sends no key.
    pub(crate) fn presence(&self, id: Uuid) -> Result<Presence, Failure> {
        #[derive(Deserialize)]
        struct ShownRun {
            id: Uuid,
        }
        let send = |url: &str| {
            self.agent.get(url).config().timeout_global(Some(SHORT_PATIENCE)).build().call()
        };
        self.attempt(&format!("/api/v1/runs/{id}"), send, |answer| match answer.status {
            StatusCode::GONE if answer.problem().is_some() => Some(Presence::Deleted),
            StatusCode::NOT_FOUND if answer.problem().is_some() => Some(Presence::Absent),
            _ => (answer.document::<ShownRun>()?.id == id).then_some(Presence::Listed),
        })
    }

    fn send_delete(&self, url: &str, credential: &str) -> Sent {
        self.agent.delete(url).header("authorization", format!("Bearer {credential}")).call()
    }

    /// Sends until `accept` makes something of an answer, or another attempt is pointless.
    fn with_retries<T>(
        &self,
        path: &str,
        send: impl Fn(&str) -> Sent,
        accept: impl Fn(&Answer) -> Option<T>,
    ) -> Result<T, Failure> {
        let mut attempts = 1;
        let mut maybe_done = false;
        loop {
            let failure = match self.attempt(path, &send, &accept) {
                Ok(outcome) => return Ok(outcome),
                Err(failure) => failure,
            };
            maybe_done |= failure.maybe_done;
            let Some(pause) = failure.pause_after(attempts, self.first_pause) else {
                return Err(Failure { maybe_done, ..failure });
            };
            (self.on_retry)(&failure, pause);
            thread::sleep(pause);
            attempts += 1;
        }
    }

    fn attempt<T>(
        &self,
        path: &str,
        send: impl Fn(&str) -> Sent,
        accept: impl Fn(&Answer) -> Option<T>,
    ) -> Result<T, Failure> {
        let answer = send(&format!("{}{path}", self.server))
            .and_then(Answer::read)
            .map_err(|error| Failure::in_transport(&error, &self.server))?;
        accept(&answer).ok_or_else(|| answer.failure(&self.server, path))
    }
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    let packed = encoder.write_all(bytes).and_then(|()| encoder.finish());
    packed.expect("writing to memory cannot fail")
}
