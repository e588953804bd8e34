//! The titles of pages, and the names and addresses of cohorts.

use offsetbench_report::cpu::{Signature, family_name};

use super::span::Span;
use crate::cohort::{Identity, Split, Subject, Survey};

const MOST_LINKS: usize = 8;

/// What a cohort is called in a table.
#[derive(Clone)]
pub(crate) struct Name {
    /// The heading that it stands under.
    pub(crate) group: Option<Span>,
    pub(crate) name: Span,
    /// A second line, such as its slug.
    pub(crate) detail: Option<String>,
}

impl Name {
    /// The same cohort is named differently on its own page and among others.
    pub(crate) fn of(identity: &Identity, page: &Subject) -> Self {
        let plain = |name: Span| Self { group: None, name, detail: None };
        match identity {
            Identity::Intel => plain(Span::Text("Intel".into())),
            Identity::Family(slug) if matches!(page, Subject::Family { .. }) => {
                plain(Span::Text(family_title(slug)))
            }
            Identity::Family(slug) => plain(family_link(slug)),
            Identity::Stepping(signature) => Self {
                group: (*page == Subject::Matrix).then(|| family_link(&signature.family_slug())),
                name: match page {
                    Subject::Cpu { .. } => Span::Text(signature.title()),
                    _ => stepping_link(*signature),
                },
                detail: Some(signature.to_string()),
            },
            Identity::Build { distro, name, .. } => {
                Self { group: Some(Span::Text(distro.clone())), ..plain(Span::Text(name.clone())) }
            }
            Identity::Value { split, value, within } => Self {
                group: within.map(|signature| Span::Link {
                    text: format!("{} ({signature})", signature.title()),
                    href: format!("/cpus/{signature}?by={}", split.key()),
                }),
                ..plain(Span::Text(value.clone()))
            },
            Identity::Run { id, stepping, counts } => Self {
                group: None,
                name: Span::Link {
                    text: format!("Run {:.8}", id.to_string()),
                    href: format!("/runs/{id}"),
                },
                detail: Some(format!("{stepping}{}", if *counts { "" } else { ", not counted" })),
            },
        }
    }
}

pub(crate) fn family_title(slug: &str) -> String {
    family_name(slug).unwrap_or_else(|| slug.to_owned())
}

/// Beside the other generations of Zen, the first needs its number.
pub(crate) fn generation_title(slug: &str) -> String {
    if slug == "zen" { "Zen 1".into() } else { family_title(slug) }
}

pub(crate) fn family_link(slug: &str) -> Span {
    Span::Link { text: family_title(slug), href: format!("/families/{slug}") }
}

pub(crate) fn stepping_link(signature: Signature) -> Span {
    Span::Link { text: signature.title(), href: format!("/cpus/{signature}") }
}

/// Separated by commas.
pub(crate) fn stepping_links(signatures: &[Signature]) -> Vec<Span> {
    let mut spans = Vec::new();
    for &signature in signatures.iter().take(MOST_LINKS) {
        if !spans.is_empty() {
            spans.push(Span::Text(", ".into()));
        }
        spans.push(stepping_link(signature));
    }
    if signatures.len() > MOST_LINKS {
        spans.push(Span::Text(format!(" and {} more", signatures.len() - MOST_LINKS)));
    }
    spans
}

pub(crate) fn title(subject: &Subject) -> String {
    match subject {
        Subject::Overview => "Which CPUs have a slow rep movsb?".into(),
        Subject::Matrix => "Every measured stepping".into(),
        Subject::Libc => "Exposed C libraries".into(),
        Subject::Family { slug, .. } => family_title(slug),
        Subject::Cpu { signature, .. } => signature.title(),
        Subject::Compare(_) => "Comparison".into(),
        Subject::Thresholds { family: None, .. } => "glibc's thresholds, by CPU".into(),
        Subject::Thresholds { family: Some(slug), .. } => {
            format!("glibc's thresholds on {}", family_title(slug))
        }
        // These two pages word their own titles from their figures.
        Subject::Case { .. } | Subject::Trial(_) => String::new(),
    }
}

pub(crate) fn subtitle(survey: &Survey) -> String {
    match &survey.subject {
        Subject::Overview => "Each generation of AMD Zen, and Intel.".into(),
        Subject::Matrix => "A stepping is one revision of a chip. These are the ways of copying that are slow on each.".into(),
        Subject::Libc => "Which builds of memcpy make slow copies. A build is judged by the CPU on \
                          which it does worst, and only CPUs that could have shown the fault count."
            .into(),
        Subject::Thresholds { glibc, .. } => {
            format!("How glibc {glibc} copies and fills at each size, beside what is fastest.")
        }
        Subject::Case { .. } | Subject::Trial(_) => String::new(),
        Subject::Family { by: None, .. } => "Its steppings compared.".into(),
        Subject::Family { by: Some(split), .. } => format!("Its machines, split by: {}.", split.title()),
        Subject::Cpu { signature, .. } => {
            let Signature { vendor, family, model, stepping } = *signature;
            format!(
                "{}: {} family {family} ({family:X}h), model {model} ({model:X}h), \
                 stepping {stepping}.",
                family_title(&signature.family_slug()),
                vendor.name()
            )
        }
        Subject::Compare(_) => {
            let names = survey.parts.iter().map(|part| Name::of(&part.identity, &survey.subject));
            let names: Vec<_> = names.map(|name| name.name.text().to_owned()).collect();
            format!("{}.", names.join(" against "))
        }
    }
}

/// What the cohorts of a page differ by.
pub(crate) fn heading(subject: &Subject) -> &'static str {
    match subject {
        Subject::Libc => "Build",
        Subject::Overview | Subject::Compare(_) => "Cohort",
        Subject::Matrix
        | Subject::Family { .. }
        | Subject::Cpu { .. }
        | Subject::Thresholds { .. }
        | Subject::Case { .. }
        | Subject::Trial(_) => subject.split().map_or("Stepping", Split::title),
    }
}
