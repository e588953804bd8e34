//! Many saved findings as one table, with a row for each.

use offsetbench_report::render::{Cell, Table};

use super::words::{describe, percent, times};
use crate::terminal::layout::columns;
use offsetbench_check::{CheckFindings, Checked};

/// A command may be a whole script.
const LONGEST_SUBJECT: usize = 40;

/// Each file's name, and what it holds.
type Saved = (String, CheckFindings);

pub(crate) fn fleet_text(files: &[Saved]) -> String {
    let header = ["file", "slow", "not judged", "most gain", "cpu", "date", "checked", "where"];
    let row = |(name, findings): &Saved| {
        let of_checked =
            |part: fn(&Checked) -> String| findings.checked.as_ref().map_or("-".into(), part);
        let is_judged = !findings.is_too_short();
        let gain = findings.speedup.filter(|_| is_judged && findings.has_gain());
        vec![
            name.clone(),
            if is_judged {
                format!("{}%", percent(findings.in_window.share))
            } else {
                "too short".into()
            },
            format!("{}%", percent(findings.unjudged_share())),
            gain.map_or("-".into(), times),
            of_checked(|checked| checked.cpu.slug.clone()),
            of_checked(|checked| checked.at.to_string().split('T').take(1).collect()),
            of_checked(|checked| {
                describe(&checked.subject).chars().take(LONGEST_SUBJECT).collect()
            }),
            culprit(findings).filter(|_| is_judged).unwrap_or("-").into(),
        ]
    };
    let rows = [header.map(String::from).to_vec()].into_iter().chain(files.iter().map(row));
    columns(&rows.collect::<Vec<_>>(), &[1, 2, 3], "")
}

pub(crate) fn fleet_csv(files: &[Saved]) -> String {
    let header =
        ["file", "share", "unjudged", "speedup", "cpu_seconds", "cpu", "at", "checked", "where"];
    let row = |(name, findings): &Saved| {
        let of_checked = |part: fn(&Checked) -> String| {
            Cell::text(findings.checked.as_ref().map(part).unwrap_or_default())
        };
        let figure = |value: Option<f64>| Cell::number(value.map(|value| format!("{value:.4}")));
        let if_judged = |value: Option<f64>| figure(value.filter(|_| !findings.is_too_short()));
        vec![
            Cell::text(name),
            if_judged(Some(findings.in_window.share)),
            figure(Some(findings.unjudged_share())),
            if_judged(findings.speedup),
            figure(Some(findings.cpu_seconds)),
            of_checked(|checked| checked.cpu.slug.clone()),
            of_checked(|checked| checked.at.to_string()),
            of_checked(|checked| describe(&checked.subject)),
            Cell::text(culprit(findings).unwrap_or_default()),
        ]
    };
    Table::new(&header, files.iter().map(row)).to_csv()
}

/// A host's costliest process, or a program's costliest function.
fn culprit(findings: &CheckFindings) -> Option<&str> {
    if let Some(processes) = &findings.processes {
        return processes.first().map(|process| process.name.as_str());
    }
    let (_, frames) = findings.sites.first()?.call_site();
    let frame = frames.first()?;
    frame.function.as_deref().or(frame.object.as_deref())
}
