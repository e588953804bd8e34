//! Which cohorts each page is about.

use offsetbench_report::cpu::{Signature, family_name, known_models};
use offsetbench_report::{Question, Status};
use uuid::Uuid;

use super::changes::changes;
use super::index::{Index, Run, UNKNOWN};
use super::plan::{Group, Plan, assemble};
use super::series::grouped;
use super::{Cohort, Figures, Split, Tallies};

#[derive(Clone, PartialEq)]
pub(crate) enum Subject {
    Matrix,
    Libc,
    Family { slug: String, by: Option<Split> },
    Cpu { signature: Signature, by: Option<Split> },
    Compare(Vec<Member>),
}

#[derive(Clone, PartialEq)]
pub(crate) enum Member {
    Family(String),
    Cpu(Signature),
    Run(Uuid),
}

impl<'a> Group<'a> {
    fn new(index: &Index, name: String, runs: Vec<&'a Run>) -> Self {
        let tallies = Tallies::of(index, &runs);
        Self {
            cohort: Cohort {
                group: None,
                group_link: None,
                name,
                detail: None,
                link: None,
                tallies,
            },
            runs,
        }
    }

    fn described(mut self, detail: Option<String>, link: Option<String>) -> Self {
        (self.cohort.detail, self.cohort.link) = (detail, link);
        self
    }

    fn stepping(index: &Index, signature: Signature, runs: Vec<&'a Run>) -> Self {
        Self::new(index, signature.title(), runs)
            .described(Some(signature.to_string()), Some(format!("/cpus/{signature}")))
    }
}

fn family_title(slug: &str) -> String {
    family_name(slug).unwrap_or_else(|| slug.to_owned())
}

impl Subject {
    /// The single runs that it shows.
    pub(crate) fn runs(&self) -> Vec<Uuid> {
        let Self::Compare(members) = self else { return Vec::new() };
        members
            .iter()
            .filter_map(|it| if let Member::Run(id) = it { Some(*id) } else { None })
            .collect()
    }

    /// A stepping's counts, without curves.
    pub(crate) fn counts_of(signature: Signature, index: &Index) -> Figures {
        let cohorts =
            vec![Group::stepping(index, signature, stepping_runs(index, signature)).cohort];
        Figures {
            title: signature.title(),
            heading: "Stepping".into(),
            cohorts,
            ..Figures::default()
        }
    }

    pub(crate) fn plan(&self, index: &Index) -> Plan {
        let titled = |title: &str, subtitle: &str, heading: &str| Figures {
            title: title.into(),
            subtitle: subtitle.into(),
            heading: heading.into(),
            ..Figures::default()
        };
        match self {
            Self::Matrix => {
                let figures = titled(
                    "Every measured stepping",
                    "Where rep movsb has a slow window, and what falls into it.",
                    "Stepping",
                );
                assemble(figures, None, matrix(index), false)
            }
            Self::Libc => {
                let subtitle = "Which builds of memcpy fall into the window, counting only machines whose CPU has one. \
                                A CPU without ERMS cannot clear a build: no glibc uses rep movsb there.";
                let figures =
                    Figures { libc_only: true, ..titled("Exposed C libraries", subtitle, "Build") };
                assemble(figures, None, libc_builds(index), false)
            }
            Self::Family { slug, by } => {
                let figures = titled(&family_title(slug), "Its steppings compared.", "Stepping");
                let whole =
                    Group::new(index, format!("All {}", figures.title), family_runs(index, slug));
                match by {
                    Some(split) => split_up(index, figures, whole, *split),
                    None => {
                        let parts = steppings(index, whole.runs.iter().copied());
                        assemble(figures, Some(whole), parts, true)
                    }
                }
            }
            Self::Cpu { signature, by } => {
                let Signature { vendor, family, model, stepping } = *signature;
                let subtitle = format!(
                    "{}: {} family {family} ({family:X}h), model {model} ({model:X}h), stepping {stepping}.",
                    family_title(&signature.family_slug()),
                    vendor.name()
                );
                let figures = titled(&signature.title(), &subtitle, "Stepping");
                let whole = Group::stepping(index, *signature, stepping_runs(index, *signature));
                let whole = whole.described(Some(signature.to_string()), None);
                match by {
                    Some(split) => split_up(index, figures, whole, *split),
                    None => assemble(figures, None, vec![whole], true),
                }
            }
            Self::Compare(members) => {
                let groups: Vec<_> = members.iter().map(|member| member.group(index)).collect();
                let names: Vec<_> = groups.iter().map(|it| it.cohort.name.as_str()).collect();
                assemble(
                    titled("Comparison", &format!("{}.", names.join(" against ")), "Cohort"),
                    None,
                    groups,
                    true,
                )
            }
        }
    }
}

impl Member {
    fn group<'a>(&self, index: &'a Index) -> Group<'a> {
        match self {
            Self::Family(slug) => Group::new(index, family_title(slug), family_runs(index, slug))
                .described(None, Some(format!("/families/{slug}"))),
            Self::Cpu(signature) => {
                Group::stepping(index, *signature, stepping_runs(index, *signature))
            }
            Self::Run(id) => {
                let run = index.find(*id);
                let detail = run.map(|run| {
                    format!("{}{}", run.signature, if run.counts { "" } else { ", not counted" })
                });
                let name = format!("Run {:.8}", id.to_string());
                Group::new(index, name, run.into_iter().collect())
                    .described(detail, Some(format!("/runs/{id}")))
            }
        }
    }
}

impl Index {
    pub(crate) fn tallies(&self, signature: Signature) -> Tallies {
        Tallies::of(self, &stepping_runs(self, signature))
    }

    /// Of each stepping that has a counted run.
    pub(crate) fn all_tallies(&self) -> Vec<(Signature, Tallies)> {
        let groups = grouped(self.counted().map(|run| (run.signature, run)));
        groups.into_iter().map(|(signature, runs)| (signature, Tallies::of(self, &runs))).collect()
    }
}

fn family_runs<'a>(index: &'a Index, slug: &str) -> Vec<&'a Run> {
    let family = index.label(slug);
    index.counted().filter(|run| Some(run.family) == family).collect()
}

fn stepping_runs(index: &Index, signature: Signature) -> Vec<&Run> {
    index.counted().filter(|run| run.signature == signature).collect()
}

fn steppings<'a>(index: &Index, runs: impl Iterator<Item = &'a Run>) -> Vec<Group<'a>> {
    let groups = grouped(runs.map(|run| (run.signature, run))).into_iter();
    groups.map(|(signature, runs)| Group::stepping(index, signature, runs)).collect()
}

fn matrix(index: &Index) -> Vec<Group<'_>> {
    let mut groups = steppings(index, index.counted());
    for group in &mut groups {
        let slug = index.text(group.runs[0].family);
        (group.cohort.group, group.cohort.group_link) =
            (Some(family_title(slug)), Some(format!("/families/{slug}")));
    }
    // Zen first, since that is what most readers come for.
    groups.sort_by_cached_key(|it| {
        let slug = index.text(it.runs[0].family);
        let in_table = known_models().iter().position(|model| model.first().family_slug() == slug);
        (!slug.starts_with("zen"), in_table.unwrap_or(usize::MAX), slug)
    });
    groups
}

fn libc_builds(index: &Index) -> Vec<Group<'_>> {
    let exposed = index.counted().filter(|run| match run.status(Question::Libc) {
        _ if run.status(Question::Cpu) != Status::Affected => false,
        Status::Affected => true,
        Status::NotMeasured => false,
        // Without ERMS every glibc avoids `rep movsb`, so such a CPU cannot clear a build.
        Status::NotAffected | Status::Inconclusive => run.erms,
    });
    let builds =
        grouped(exposed.map(|run| ((run.distro, run.facet(Split::Libc)), run))).into_iter();
    let groups = builds.map(|((distro, build), runs)| {
        let mut group = Group::new(index, index.text(build).into(), runs);
        group.cohort.group = Some(index.text(distro).into());
        group
    });
    let mut groups: Vec<_> = groups.collect();
    groups.sort_by_cached_key(|it| {
        (it.cohort.group.as_deref().map(natural), natural(&it.cohort.name))
    });
    groups
}

fn split_up(index: &Index, mut figures: Figures, whole: Group<'_>, split: Split) -> Plan {
    // A microcode level means something only within one stepping.
    let by_stepping = split == Split::Microcode
        && whole.runs.iter().any(|run| run.signature != whole.runs[0].signature);
    let key = |run: &Run| Some((by_stepping.then_some(run.signature), run.group(split)?));
    let groups = grouped(whole.runs.iter().filter_map(|&run| Some((key(run)?, run)))).into_iter();
    let groups = groups.map(|((signature, value), runs)| {
        let mut group = Group::new(index, index.text(value).into(), runs);
        group.cohort.group = signature.map(|it| format!("{} ({it})", it.title()));
        group.cohort.group_link = signature.map(|it| format!("/cpus/{it}?by={}", split.key()));
        group
    });
    let mut groups: Vec<_> = groups.collect();
    // Microcode levels are hex of one length, so they sort as text.
    let rank = |name: &str| {
        (name == UNKNOWN, if split == Split::Microcode { name.into() } else { natural(name) })
    };
    groups.sort_by_cached_key(|it| (it.cohort.group.clone(), rank(&it.cohort.name)));
    figures.heading = split.title().into();
    figures.changes = changes(index, &whole.runs, split);
    assemble(figures, Some(whole), groups, true)
}

/// Sorts "6.8" before "6.12".
fn natural(text: &str) -> String {
    let chars: Vec<char> = text.chars().collect();
    let parts =
        chars.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()).map(String::from_iter);
    parts
        .map(|part| {
            if part.starts_with(|c: char| c.is_ascii_digit()) {
                format!("{part:0>10}")
            } else {
                part
            }
        })
        .collect::<String>()
        + "\0"
        + text
}
