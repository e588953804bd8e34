//! One withdrawal as a line of JSON, which ends with a checksum of itself.

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::db::{Action, Hideable, Moderation, Withdrawals};

const MESSAGE: &str = "takedown";
const BEFORE_SUM: &str = r#","sum":"#;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    message: String,
    action: Verb,
    kind: Hideable,
    id: String,
    /// The time of a deletion is not kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fingerprint: Option<String>,
    /// Without it, one changed digit would name another run. Version 0.1 wrote none.
    #[serde(skip_serializing)]
    sum: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Verb {
    Delete,
    Hide,
    Restore,
}

pub(super) fn to_lines(withdrawals: &Withdrawals) -> String {
    let line = |action, kind, id, at, fingerprint| {
        let line = Line { message: MESSAGE.into(), action, kind, id, at, fingerprint, sum: None };
        let json = serde_json::to_string(&line).expect("it has only string keys");
        let fields = json.trim_end_matches('}');
        format!("{fields}{BEFORE_SUM}\"{}\"}}\n", checksum(fields))
    };
    let deletions = withdrawals.deleted.iter();
    let deletions =
        deletions.map(|run| line(Verb::Delete, Hideable::Run, run.to_string(), None, None));
    let moderations = withdrawals.moderations().cloned().map(|one| {
        let verb = if one.action == Action::Hide { Verb::Hide } else { Verb::Restore };
        line(verb, one.kind, one.id, Some(one.at), one.fingerprint)
    });
    deletions.chain(moderations).collect()
}

pub(super) fn add_line(withdrawals: &mut Withdrawals, text: &str) -> Result<()> {
    let Line { message, action, kind, id, at, fingerprint, sum } = serde_json::from_str(text)?;
    let expected = text.rsplit_once(BEFORE_SUM).map(|(fields, _)| checksum(fields));
    ensure!(sum == expected, "its checksum is wrong");
    let is_id = id.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f' | b'-'));
    ensure!(message == MESSAGE && is_id, "it is not a withdrawal");
    let action = match action {
        Verb::Delete => {
            withdrawals.deleted.insert(id.parse()?);
            return Ok(());
        }
        Verb::Hide => Action::Hide,
        Verb::Restore => Action::Restore,
    };
    let at = at.context("it has no time")?;
    withdrawals.add(Moderation { action, kind, id, at, fingerprint });
    Ok(())
}

fn checksum(fields: &str) -> String {
    hex::encode(&Sha256::digest(fields)[..4])
}
