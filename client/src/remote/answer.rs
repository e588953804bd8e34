//! What a server said, read within a limit.

use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use offsetbench_report::Text;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use ureq::Body;
use ureq::http::{Response, StatusCode};

use super::failure::{Failure, LONGEST_PAUSE, Retry};
use crate::server_url::ServerUrl;

/// Room for the ids of 100,000 deleted runs.
const LONGEST_BODY: u64 = 4 << 20;

pub(super) struct Answer {
    pub(super) status: StatusCode,
    /// Empty when it was too long to be one of ours.
    body: Vec<u8>,
    retry_after: Option<Duration>,
    location: Option<Text>,
}

/// An RFC 9457 document.
#[derive(Deserialize)]
struct ProblemDocument {
    title: Option<String>,
    detail: Option<String>,
}

impl Answer {
    pub(super) fn read(mut response: Response<Body>) -> Result<Self, ureq::Error> {
        let body = match response.body_mut().with_config().limit(LONGEST_BODY).read_to_vec() {
            Err(ureq::Error::BodyExceedsLimit(_)) => Vec::new(),
            body => body?,
        };
        let header = |name| response.headers().get(name)?.to_str().ok();
        Ok(Self {
            status: response.status(),
            body,
            retry_after: header("retry-after").and_then(parse_retry_after),
            location: header("location").map(Text::lossy),
        })
    }

    /// What the server says is wrong. A proxy's error page has no such words.
    pub(super) fn problem(&self) -> Option<Text> {
        let problem: ProblemDocument = serde_json::from_slice(&self.body).ok()?;
        problem.detail.or(problem.title).as_deref().map(Text::lossy)
    }

    /// The body of a successful answer.
    pub(super) fn document<T: DeserializeOwned>(&self) -> Option<T> {
        self.status.is_success().then(|| serde_json::from_slice(&self.body).ok())?
    }

    /// For an answer that is not the one that the request for `path` was after.
    pub(super) fn failure(&self, server: &ServerUrl, path: &str) -> Failure {
        let status = self.status;
        let (explanation, retry) = match (status.as_u16(), &self.location) {
            (200..300, _) => {
                (", but not as offsetbench does; is a login page in the way?".into(), Retry::NotNow)
            }
            (301 | 308, Some(place)) => match new_address(server, path, place) {
                Ok(moved_to) => (format!(" for {place}"), Retry::At(moved_to)),
                Err(why) => (format!(" for {place}, {why}"), Retry::NotNow),
            },
            (300..400, Some(place)) => (
                format!(" for {place}, and the key never follows a redirect that is temporary"),
                Retry::NotNow,
            ),
            (408 | 429 | 500..600, _) => {
                (self.refusal(), self.retry_after.map_or(Retry::Soon, Retry::After))
            }
            (403, _) if self.problem().is_some() => (self.refusal(), Retry::WithOtherCredential),
            (409 | 410, _) if self.problem().is_some() => (self.refusal(), Retry::Futile),
            _ => (self.refusal(), Retry::NotNow),
        };
        Failure {
            cause: format!("{server} answered {status}{explanation}"),
            maybe_done: status.is_server_error() || status.is_success(),
            retry,
        }
    }

    /// A pause that is too long to wait out, and the server's reason.
    fn refusal(&self) -> String {
        let mut words = String::new();
        if let Some(pause) = self.retry_after.filter(|&pause| pause > LONGEST_PAUSE) {
            words += &format!(" and asks for a pause of {} minutes", pause.as_secs().div_ceil(60));
        }
        if let Some(problem) = self.problem() {
            words += &format!(": {problem}");
        }
        words
    }
}

/// Where a site has moved to, given where it redirects `path`; or why that is no move.
fn new_address(server: &ServerUrl, path: &str, location: &str) -> Result<ServerUrl, &'static str> {
    const ELSEWHERE: &str = "which is not the same request at a new address";
    let base = location.strip_suffix(path).ok_or(ELSEWHERE)?;
    let moved_to = server.resolve(base).filter(|moved_to| moved_to != server).ok_or(ELSEWHERE)?;
    if server.is_https() && !moved_to.is_https() {
        return Err("and the key does not follow from HTTPS to plain HTTP");
    }
    Ok(moved_to)
}

/// The header holds either seconds or a date.
fn parse_retry_after(value: &str) -> Option<Duration> {
    if let Ok(seconds) = value.trim().parse() {
        return Some(Duration::from_secs(seconds));
    }
    let when = DateTimeParser::new().parse_timestamp(value).ok()?;
    Some(when.duration_since(Timestamp::now()).try_into().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::new_address;

    #[test]
    fn a_move_keeps_the_request_and_the_encryption() {
        let server = "https://old.test/bench".parse().unwrap();
        for (location, moved_to) in [
            ("https://New.test:443/api/v1/runs", Some("https://new.test")),
            ("//new.test/b/api/v1/runs", Some("https://new.test/b")),
            ("/api/v1/runs", Some("https://old.test")),
            ("/other/api/v1/runs", Some("https://old.test/other")),
            ("/bench/api/v1/runs", None),
            ("http://new.test/api/v1/runs", None),
            ("https://new.test/", None),
            ("https://portal.test/?then=/api/v1/runs", None),
        ] {
            let found = new_address(&server, "/api/v1/runs", location).ok();
            assert_eq!(found.as_ref().map(|server| server.as_str()), moved_to, "{location}");
        }
    }
}
