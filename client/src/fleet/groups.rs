//! One row for each CPU and libc build. Hosts that disagree are counted apart, never averaged.

use std::collections::{BTreeMap, BTreeSet};

use offsetbench_report::Topic;
use offsetbench_report::render::{Cell, Table};
use serde::Serialize;

use super::host::{Host, HostCure, HostVerdict};
use super::text::{Footnotes, libc_label, stepping_label};
use crate::terminal::columns;

/// What the hosts of a group share. As on the site, guests are not pooled with bare metal.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct HostKind<'a> {
    slug: &'a str,
    microarchitecture: Option<&'a str>,
    masked: bool,
    platform: &'a str,
    libc: Option<&'a str>,
    libc_altered: bool,
}

#[derive(Serialize)]
struct HostGroup<'a> {
    #[serde(flatten)]
    kind: HostKind<'a>,
    count: usize,
    verdicts: BTreeMap<Topic, BTreeMap<HostVerdict, usize>>,
    /// Each setting that cured one of the hosts.
    glibc_tunables: BTreeSet<&'a str>,
    /// The most that one of those slowed a host's other copies.
    cure_cost: Option<f64>,
    #[serde(skip)]
    cures: Vec<HostCure<'a>>,
    files: Vec<&'a str>,
}

impl<'a> HostKind<'a> {
    fn of(host: &'a Host) -> Self {
        let (cpu, system) = (&host.summary.cpu, &host.summary.system);
        Self {
            slug: &cpu.slug,
            microarchitecture: cpu.microarchitecture.as_deref(),
            masked: cpu.masked,
            platform: cpu.platform.key(),
            libc: system.libc.as_deref(),
            libc_altered: system.libc_altered,
        }
    }
}

impl<'a> HostGroup<'a> {
    fn of(kind: HostKind<'a>, hosts: &[&'a Host]) -> Self {
        let mut verdicts = BTreeMap::<_, BTreeMap<_, _>>::new();
        for host in hosts {
            for &topic in Topic::ALL {
                *verdicts.entry(topic).or_default().entry(host.outcome(topic)).or_default() += 1;
            }
        }
        let cures: Vec<_> = hosts.iter().filter_map(|host| host.cure()).collect();
        Self {
            kind,
            count: hosts.len(),
            verdicts,
            glibc_tunables: cures.iter().map(|cure| cure.setting).collect(),
            cure_cost: cures.iter().filter_map(HostCure::factor).reduce(f64::max),
            cures,
            files: hosts.iter().map(|host| host.file.as_str()).collect(),
        }
    }

    /// Such as "3 affected, 1 inconclusive", or the outcome alone where all hosts agree.
    fn counts_in_words(&self, topic: Topic) -> String {
        let in_words = |(outcome, &count): (&HostVerdict, &usize)| {
            if count == self.count {
                outcome.key().to_owned()
            } else {
                format!("{count} {}", outcome.key())
            }
        };
        self.verdicts[&topic].iter().map(in_words).collect::<Vec<_>>().join(", ")
    }
}

/// The largest first.
fn groups(hosts: &[Host]) -> Vec<HostGroup<'_>> {
    let mut by_kind = BTreeMap::<_, Vec<_>>::new();
    for host in hosts {
        by_kind.entry(HostKind::of(host)).or_default().push(host);
    }
    let groups = by_kind.iter().map(|(&kind, hosts)| HostGroup::of(kind, hosts));
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|group| std::cmp::Reverse(group.count));
    groups
}

pub(crate) fn groups_text(hosts: &[Host]) -> String {
    let mut header = vec!["count", "stepping", "platform", "libc build"];
    header.extend(Topic::ALL.iter().map(|topic| topic.key()));
    header.push("cure");

    let mut footnotes = Footnotes::default();
    let mut rows = vec![header.into_iter().map(String::from).collect()];
    for group in groups(hosts) {
        let HostKind { slug, microarchitecture, masked, platform, libc, libc_altered } = group.kind;
        let stepping = match microarchitecture {
            Some(name) => format!("{slug} ({name})"),
            None => stepping_label(slug, masked).to_owned(),
        };
        let mut row = vec![
            group.count.to_string(),
            stepping,
            platform.into(),
            libc_label(libc, libc_altered),
        ];
        row.extend(Topic::ALL.iter().map(|&topic| group.counts_in_words(topic)));
        row.push(footnotes.marks(group.cures));
        rows.push(row);
    }
    columns(&rows, &[], "") + &footnotes.text()
}

/// A column for each verdict and outcome, so that a spreadsheet can add them up.
pub(crate) fn groups_csv(hosts: &[Host]) -> String {
    let facts = ["slug", "microarchitecture", "platform", "libc_build", "libc_altered", "count"];
    let mut header: Vec<_> = facts.map(String::from).into();
    for topic in Topic::ALL {
        header.extend(HostVerdict::ALL.map(|outcome| format!("{}_{}", topic.key(), outcome.key())));
    }
    header.extend(["glibc_tunables", "cure_cost", "masked"].map(String::from));
    Table::new(&header, groups(hosts).iter().map(csv_row)).to_csv()
}

fn csv_row(group: &HostGroup) -> Vec<Cell> {
    let HostKind { slug, microarchitecture, masked, platform, libc, libc_altered } = group.kind;
    let mut row = vec![
        Cell::text(slug),
        Cell::text(microarchitecture.unwrap_or_default()),
        Cell::text(platform),
        Cell::text(libc.unwrap_or_default()),
        Cell::text(libc_altered),
        Cell::number(Some(group.count)),
    ];
    for topic in Topic::ALL {
        let count = |outcome| group.verdicts[topic].get(&outcome).copied().unwrap_or(0);
        row.extend(HostVerdict::ALL.map(|outcome| Cell::number(Some(count(outcome)))));
    }
    row.push(Cell::text(Vec::from_iter(group.glibc_tunables.iter().copied()).join(" ")));
    row.push(Cell::number(group.cure_cost));
    row.push(Cell::text(masked));
    row
}

pub(crate) fn groups_json(hosts: &[Host]) -> String {
    serde_json::to_string_pretty(&groups(hosts)).expect("a group has only string keys") + "\n"
}
