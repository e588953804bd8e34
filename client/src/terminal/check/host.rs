//! The report on a whole host: which processes pay, and which to look into next.

use super::sites::{Row, table};
use super::words::{Verbosity, count, distances, path, percent};
use crate::terminal::command_line;
use crate::terminal::layout::columns;
use offsetbench_check::ranking::{groups, heaviest_first};
use offsetbench_check::{CheckFindings, ProcessFindings};

const MOST_ROWS: usize = 10;
/// Of a unit's name. A container's holds 64 digits, of which a few tell it apart.
const LONGEST_UNIT: usize = 28;

/// The processes of one name in one unit, the costliest first.
struct Service<'a>(Vec<&'a ProcessFindings>);

pub(super) fn host(
    findings: &CheckFindings,
    cpus: usize,
    seconds: f64,
    verbosity: Verbosity,
) -> Vec<String> {
    let busy = findings.cpu_seconds / seconds;
    let share = findings.in_window.share;
    let mut parts = vec![format!(
        "{}% of this host's CPU time went to slow copies: {:.2} of {}, with {busy:.1} busy.\n",
        percent(share),
        share * busy,
        count(cpus as u64, "CPU"),
    )];
    let services = services(findings.processes.as_deref().unwrap_or_default());
    let Some(first) = services.first() else { return parts };
    let most = if verbosity.whole_stacks { services.len() } else { services.len().min(MOST_ROWS) };
    let (shown, left_out) = services.split_at(most);

    let header = ["CPUs", "of its time", "process", "unit", "path", "distance"].map(String::from);
    let rows = shown.iter().map(|service| service.row(seconds));
    let mut text =
        columns(&[header.to_vec()].into_iter().chain(rows).collect::<Vec<_>>(), &[0, 1, 5], "  ");
    if !left_out.is_empty() {
        let cpus = left_out.iter().map(Service::slow_seconds).sum::<f64>() / seconds;
        text += &format!("  {cpus:.2}  in {} more; --verbose has them all\n", left_out.len());
    }
    parts.push(text);
    if verbosity.whole_stacks {
        parts.extend(shown.iter().map(|service| service.0[0]).map(|process| {
            let sites = table(&Row::all(&process.sites, verbosity), verbosity);
            format!("{} ({}):\n{sites}", offsetbench_report::printable(&process.name), process.pid)
        }));
    }
    let next = command_line(&["check", "--sudo", "--pid", &first.0[0].pid.to_string()]);
    parts.push(format!("Next: {next}\n"));
    parts
}

fn services(processes: &[ProcessFindings]) -> Vec<Service<'_>> {
    let paying = processes.iter().filter(|process| !process.sites.is_empty());
    let by_name = groups(paying, |&process| (&process.name, &process.unit));
    heaviest_first(by_name.into_iter().map(Service), Service::slow_seconds)
}

impl Service<'_> {
    fn slow_seconds(&self) -> f64 {
        self.0.iter().map(|process| process.slow_seconds()).sum()
    }

    fn row(&self, seconds: f64) -> Vec<String> {
        let (first, Self(all)) = (self.0[0], self);
        let pids =
            if all.len() == 1 { first.pid.to_string() } else { format!("{} pids", all.len()) };
        let cpu_seconds: f64 = all.iter().map(|process| process.cpu_seconds).sum();
        let main_path = first.sites[0].path;
        let sites = all.iter().flat_map(|process| &process.sites);
        vec![
            format!("{:.2}", self.slow_seconds() / seconds),
            format!("{}%", percent(self.slow_seconds() / cpu_seconds)),
            format!("{} ({pids})", first.name),
            first.unit.as_deref().map_or("-".into(), short_unit),
            path(main_path).into(),
            distances(sites.filter(|site| site.path == main_path)),
        ]
    }
}

fn short_unit(unit: &str) -> String {
    let (name, kind) = unit.split_at(unit.rfind('.').unwrap_or(unit.len()));
    let room = LONGEST_UNIT.saturating_sub(kind.len());
    name.chars().take(room).chain(kind.chars()).collect()
}
