//! Stores one source's runs. They count as one network, and nobody holds a key or a token for them.

use std::str::FromStr;

use jiff::civil::Date;
use offsetbench_report::{Report, ReportError, Text};
use serde::Deserialize;
use uuid::Uuid;

use crate::db::{Db, DbError, NewRun, Sender, Stored};
use crate::packing::is_same_report;
use crate::visitor::secrets::NetworkSecret;

/// Where runs came from, as their pages and the dump will say.
#[derive(Clone)]
pub(crate) struct SourceName(String);

pub(crate) struct Importer {
    db: Db,
    secret: NetworkSecret,
    source: SourceName,
}

pub(crate) enum Imported {
    New,
    AlreadyHere,
    /// It was deleted here, and stays so.
    Deleted(Uuid),
    Refused(String),
}

/// What a line of a dump says beside its report. The line's own `source` is not believed: one file
/// could then claim any number of votes.
#[derive(Default, Deserialize)]
struct DumpFacts {
    machine: Option<Uuid>,
    uploaded_on: Option<Date>,
}

impl FromStr for SourceName {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let name = Text::try_from(name.to_owned())?.to_string();
        if name.trim().is_empty() { Err("is empty".into()) } else { Ok(Self(name.trim().into())) }
    }
}

impl Importer {
    pub(crate) async fn new(db: &Db, source: SourceName) -> anyhow::Result<Self> {
        Ok(Self { db: db.clone(), secret: db.network_secret().await?, source })
    }

    /// `json` is a saved report, or a line of a dump.
    pub(crate) async fn import(&self, json: &[u8]) -> Result<Imported, DbError> {
        let run = match self.prepare(json) {
            Ok(run) => run,
            Err(error) => return Ok(Imported::Refused(error.to_string())),
        };
        Ok(match self.db.store(&run).await? {
            Stored::New => Imported::New,
            Stored::Before { report, .. } if is_same_report(&report, &run.report) => {
                Imported::AlreadyHere
            }
            Stored::Before { .. } => {
                Imported::Refused(format!("another report has the id {}", run.id))
            }
            Stored::Deleted => Imported::Deleted(run.id),
        })
    }

    fn prepare(&self, json: &[u8]) -> Result<NewRun, ReportError> {
        let report = Report::from_json_or_dump_line(json)?;
        let without_mark = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
        let DumpFacts { machine, uploaded_on } =
            serde_json::from_slice(without_mark).unwrap_or_default();
        // A saved report does not say which machine made it, so it is a machine of its own.
        let key = self.secret.key_of_imported(&self.source.0, machine.unwrap_or(report.id));
        let sender = Sender {
            token: key.clone(),
            key,
            network: self.secret.voter_for_source(&self.source.0),
            linkable: false,
            source: Some(self.source.0.clone()),
            machine,
            uploaded_on: uploaded_on.filter(|date| date.year() >= 1970),
        };
        NewRun::of(&report, sender)
    }
}
