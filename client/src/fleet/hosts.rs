//! One row for each report.

use offsetbench_report::render::{Cell, Table};
use offsetbench_report::{Topic, printable};

use super::host::Host;
use super::text::{Footnotes, libc_label, stepping_label};
use crate::terminal::columns;

pub(crate) fn hosts_text(hosts: &[Host]) -> String {
    let mut header = vec!["file", "stepping", "libc build"];
    header.extend(Topic::ALL.iter().map(|topic| topic.key()));
    header.push("cure");

    let mut footnotes = Footnotes::default();
    let mut rows = vec![header.into_iter().map(String::from).collect()];
    for host in hosts {
        let (cpu, system) = (&host.summary.cpu, &host.summary.system);
        let libc = libc_label(system.libc.as_deref(), system.libc_altered);
        let mut row =
            vec![host.file.clone(), stepping_label(&cpu.slug, cpu.masked).to_owned(), libc];
        row.extend(Topic::ALL.iter().map(|&topic| host.outcome(topic).key().to_owned()));
        row.push(footnotes.marks(host.cure()));
        rows.push(row);
    }
    columns(&rows, &[], "") + &footnotes.text()
}

pub(crate) fn hosts_csv(hosts: &[Host]) -> String {
    let facts = [
        "file",
        "id",
        "slug",
        "brand",
        "microcode",
        "platform",
        "distro",
        "kernel_release",
        "libc_build",
        "libc_altered",
    ];
    let mut header: Vec<_> = facts.map(String::from).into();
    for topic in Topic::ALL {
        header.extend([topic.key().to_owned(), format!("{}_slowdown", topic.key())]);
    }
    header
        .extend(["glibc_tunables", "unreliable_because", "cure_cost", "masked"].map(String::from));
    Table::new(&header, hosts.iter().map(csv_row)).to_csv()
}

fn csv_row(host: &Host) -> Vec<Cell> {
    let optional = |text: Option<&str>| Cell::text(text.unwrap_or_default());
    let (cpu, system) = (&host.summary.cpu, &host.summary.system);
    let mut row = vec![
        Cell::text(printable(&host.file)),
        Cell::text(host.summary.id),
        Cell::text(&cpu.slug),
        optional(cpu.brand.as_deref()),
        optional(cpu.microcode.map(String::from).as_deref()),
        Cell::text(cpu.platform.key()),
        optional(system.distro.as_deref()),
        optional(system.kernel.as_deref()),
        optional(system.libc.as_deref()),
        Cell::text(system.libc_altered),
    ];
    for &topic in Topic::ALL {
        row.push(Cell::text(host.outcome(topic).key()));
        row.push(Cell::number(host.summary.verdicts.on(topic).slowdown));
    }
    row.extend([
        optional(host.cure().map(|cure| cure.setting)),
        optional(host.unreliable_because.as_deref()),
        Cell::number(host.cure().and_then(|cure| cure.factor())),
        Cell::text(cpu.masked),
    ]);
    row
}

/// An array of summaries, each with its file's name.
pub(crate) fn hosts_json(hosts: &[Host]) -> String {
    serde_json::to_string_pretty(hosts).expect("a summary has only string keys") + "\n"
}
