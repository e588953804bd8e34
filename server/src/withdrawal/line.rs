//! One withdrawal as a line of JSON. A record and the server's log share the layout.

use std::io::{self, Write};

use jiff::Timestamp;
use serde::de::Error;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::set::{Action, Hideable, Moderation, Withdrawals};

/// The logger escapes the quotes in any text of a visitor's, so no other line can hold this.
const MARK: &str = r#""message":"takedown""#;
/// Every line of a server's log starts with it.
const LOG_START: &str = r#"{"timestamp":""#;

#[derive(Serialize, Deserialize)]
#[serde(tag = "message", rename = "takedown")]
struct WithdrawalLine {
    action: Verb,
    kind: Hideable,
    id: String,
    /// A record does not keep the time of a deletion.
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<Timestamp>,
    /// The log does not get it, since a log cannot forget it when the machine is restored.
    #[serde(skip_serializing_if = "Option::is_none")]
    fingerprint: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Verb {
    Delete,
    Hide,
    Restore,
}

#[derive(Serialize)]
struct LogLine {
    timestamp: Timestamp,
    level: &'static str,
    #[serde(flatten)]
    line: WithdrawalLine,
}

impl Withdrawals {
    pub(super) fn to_record_lines(&self) -> String {
        self.lines().map(|line| json_line(&line)).collect()
    }

    /// Past the logger, which would not tell of a failure.
    pub(super) fn log(&self) -> io::Result<()> {
        let now = Timestamp::now();
        for line in self.lines() {
            let line = WithdrawalLine { at: line.at.or(Some(now)), fingerprint: None, ..line };
            let text = json_line(&LogLine { timestamp: now, level: "INFO", line });
            io::stderr().write_all(text.as_bytes())?;
        }
        Ok(())
    }

    /// Passes over a line about anything else, and whatever journald or Compose puts in front of
    /// the JSON.
    pub(super) fn add_line(&mut self, text: &str) -> serde_json::Result<()> {
        let Some(mark) = text.find(MARK) else { return Ok(()) };
        let start = text[..mark].rfind('{').unwrap_or(0);
        let mut json = serde_json::Deserializer::from_str(&text[start..]);
        let WithdrawalLine { action, kind, id, at, fingerprint } =
            WithdrawalLine::deserialize(&mut json)?;
        let malformed = || Error::custom(format!("the id is not that of a {kind}"));
        let action = match action {
            Verb::Delete => {
                self.deleted.insert(id.parse().map_err(|_| malformed())?);
                return Ok(());
            }
            Verb::Hide => Action::Hide,
            Verb::Restore => Action::Restore,
        };
        if !is_id_of(kind, &id) {
            return Err(malformed());
        }
        let at = at.ok_or_else(|| Error::missing_field("at"))?;
        let at = Timestamp::from_microsecond(at.as_microsecond()).map_err(Error::custom)?;
        self.add(Moderation { action, kind, id, at, fingerprint });
        Ok(())
    }

    fn lines(&self) -> impl Iterator<Item = WithdrawalLine> {
        let deletions = self.deleted.iter().map(|run| WithdrawalLine {
            action: Verb::Delete,
            kind: Hideable::Run,
            id: run.to_string(),
            at: None,
            fingerprint: None,
        });
        deletions.chain(self.moderations().map(|moderation| WithdrawalLine {
            action: if moderation.action == Action::Hide { Verb::Hide } else { Verb::Restore },
            kind: moderation.kind,
            id: moderation.id.clone(),
            at: Some(moderation.at),
            fingerprint: moderation.fingerprint.clone(),
        }))
    }
}

pub(crate) fn log_moderation(moderation: Moderation) -> io::Result<()> {
    Withdrawals::of([], [moderation]).log()
}

/// Whether a server could have logged this line, about anything.
pub(super) fn is_log_line(text: &str) -> bool {
    text.contains(LOG_START)
}

pub(super) fn json_line(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("it has only string keys") + "\n"
}

fn is_id_of(kind: Hideable, id: &str) -> bool {
    let is_hex = id.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    match kind {
        Hideable::Run | Hideable::Machine => {
            id.parse::<Uuid>().is_ok_and(|uuid| uuid.to_string() == id)
        }
        Hideable::Network => is_hex && id.len() == 16,
        Hideable::Snapshot => is_hex && !id.is_empty(),
    }
}
