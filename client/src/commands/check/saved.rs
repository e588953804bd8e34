//! `offsetbench show`, for the files that `check --output` wrote.

use anyhow::{Result, bail};
pub(crate) use offsetbench_check::CheckFindings;

use crate::commands::Usage;
use crate::commands::output_format::OutputFormat;
use crate::terminal::check as words;
use crate::terminal::print;

pub(crate) fn show_one(saved: (String, CheckFindings), format: OutputFormat) -> Result<()> {
    match format {
        OutputFormat::Text => print(&words::saved_findings(&saved.1)),
        OutputFormat::Json => print(&(serde_json::to_string(&saved.1)? + "\n")),
        OutputFormat::Csv | OutputFormat::Benchtest => show_many(&[saved], format),
    }
}

/// Each of the findings comes with the name of its file.
pub(crate) fn show_many(saved: &[(String, CheckFindings)], format: OutputFormat) -> Result<()> {
    match format {
        OutputFormat::Text => print(&words::fleet_text(saved)),
        OutputFormat::Csv => print(&words::fleet_csv(saved)),
        OutputFormat::Json => {
            let findings: Vec<_> = saved.iter().map(|(_, findings)| findings).collect();
            print(&(serde_json::to_string(&findings)? + "\n"))
        }
        OutputFormat::Benchtest => {
            bail!(Usage("--format benchtest takes a report, not findings".into()))
        }
    }
}
