//! The links, forms and lists that a page has around its document.

use offsetbench_report::cpu::Signature;
use uuid::Uuid;

use super::compare::Choices;
use super::pager::Pager;
use super::run_list::RunList;
use crate::cohort::{Member, WantedPart};
use crate::document::{Known, family_title};
use crate::web::address::View;
use crate::web::citing::Shown;

#[derive(Default)]
pub(super) struct Controls {
    pub(super) trail: Vec<Link>,
    /// What people call a stepping.
    pub(super) known_as: Option<&'static str>,
    /// The address of its family's feed.
    pub(super) feed: Option<String>,
    pub(super) splits: Vec<Link>,
    /// The releases of glibc that it can be held against.
    pub(super) releases: Vec<Link>,
    pub(super) actions: Vec<Link>,
    pub(super) cite: Option<CiteButton>,
    /// Whether it is a comparison that cannot be cited for that reason.
    pub(super) has_single_runs: bool,
    /// What is known of the siblings and the family of a stepping that nobody has measured.
    pub(super) relatives: Vec<Known>,
    /// Stands above the figures.
    pub(super) notice: Option<&'static str>,
    /// Of the table of verdicts.
    pub(super) pager: Option<Pager>,
    pub(super) frozen: Option<Frozen>,
    pub(super) choices: Option<Choices>,
    /// A family's steppings that nobody has measured.
    pub(super) wanted: Vec<WantedPart>,
    pub(super) runs: Option<RunList>,
    pub(super) deletes: Option<Uuid>,
}

pub(super) struct CiteButton {
    pub(super) path: String,
    pub(super) shown: Shown,
}

/// What a snapshot says about itself.
pub(in crate::web) struct Frozen {
    pub(in crate::web) date: String,
    /// The path of the page that it was taken from.
    pub(in crate::web) live: String,
    pub(in crate::web) id: String,
    /// The first of the runs behind it.
    pub(in crate::web) runs: Vec<Uuid>,
    pub(in crate::web) run_count: usize,
}

/// A link in a row of links.
pub(super) struct Link {
    pub(super) label: String,
    pub(super) href: String,
    pub(super) is_current: bool,
}

impl Link {
    pub(super) fn new(label: impl ToString, href: impl ToString) -> Self {
        Self { label: label.to_string(), href: href.to_string(), is_current: false }
    }
}

pub(super) fn trail_to_family(signature: Signature) -> Vec<Link> {
    let slug = signature.family_slug();
    vec![
        Link::new("All CPUs", "/cpus"),
        Link::new(family_title(&slug), format!("/families/{slug}")),
    ]
}

pub(super) fn compare_link(first: Member) -> Link {
    Link::new("Compare", View::ChooseCohorts(Some(first)).location())
}
