//! The rows of links that stand around a page's figures.

use offsetbench_report::cpu::Signature;
use offsetbench_report::glibc::Release;

use crate::cohort::{Member, Split, Subject};
use crate::document::family_title;
use crate::web::address::{Location, member_key};

pub(super) struct Link {
    pub(super) label: String,
    pub(super) href: String,
    pub(super) is_current: bool,
}

/// Links to the variants of one page.
pub(super) struct Tabs {
    pub(super) label: &'static str,
    pub(super) links: Vec<Link>,
}

impl Link {
    pub(super) fn new(label: impl ToString, href: impl ToString) -> Self {
        Self { label: label.to_string(), href: href.to_string(), is_current: false }
    }

    pub(super) fn compare(first: &Member) -> Self {
        Self::new("Compare", Location::new("/compare").with("first", [member_key(first)]))
    }

    pub(super) fn case(family: &str) -> Self {
        Self::new("Case for glibc", Location::of(&Subject::Case { family: family.into() }))
    }

    pub(super) fn family(slug: &str) -> Self {
        Self::new(family_title(slug), format!("/families/{slug}"))
    }
}

impl Tabs {
    /// `unsplit` is the label of the link that splits by no fact.
    pub(super) fn of_splits(path: &str, unsplit: &'static str, current: Option<Split>) -> Self {
        let link = |by: Option<Split>| Link {
            label: by.map_or(unsplit, Split::title).into(),
            href: Location::new(path).with("by", by.map(Split::key)).to_string(),
            is_current: by == current,
        };
        let links = [None].into_iter().chain(Split::ALL.map(Some)).map(link).collect();
        Self { label: "Split by", links }
    }

    pub(super) fn of_releases(current: Release, subject_for: impl Fn(Release) -> Subject) -> Self {
        let link = |&glibc: &Release| Link {
            is_current: glibc == current,
            ..Link::new(glibc, Location::of(&subject_for(glibc)))
        };
        Self { label: "Against glibc", links: Release::NAMED.iter().rev().map(link).collect() }
    }
}

pub(super) fn trail_to_family(signature: Signature) -> Vec<Link> {
    vec![Link::new("All CPUs", "/cpus"), Link::family(&signature.family_slug())]
}

pub(super) fn trail_to_thresholds(family: &str) -> Vec<Link> {
    vec![Link::new("All thresholds", "/thresholds"), Link::family(family)]
}
