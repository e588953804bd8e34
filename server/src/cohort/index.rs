//! Every listed run in about 140 bytes, so that counting never touches a report.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use jiff::civil::Date;
use offsetbench_report::cpu::{Platform, Signature};
use offsetbench_report::render::join;
use offsetbench_report::{Question, Status, Summary, Verdict};
use uuid::Uuid;

use super::{Facets, Split};

/// A run as the database lists it.
pub(crate) struct Listing {
    pub(crate) id: Uuid,
    pub(crate) seq: i64,
    pub(crate) machine: i64,
    pub(crate) network: i64,
    pub(crate) measured_on: Date,
    pub(crate) uploaded_on: Date,
    pub(crate) counts: bool,
    pub(crate) summary: Summary,
    pub(crate) facets: Facets,
}

/// An interned string: see [`Index::text`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Label(u32);

#[derive(Clone, Copy)]
pub(crate) struct Answer {
    pub(crate) status: Status,
    pub(crate) slowdown: f32,
    /// The windows, or libc's sizes.
    pub(super) extent: Label,
}

#[derive(Clone)]
pub(crate) struct Run {
    pub(crate) id: Uuid,
    pub(super) seq: i64,
    pub(super) machine: i64,
    pub(super) network: i64,
    pub(crate) measured_on: Date,
    /// When it was measured, but no later than its upload: a wrong clock must not make a run the
    /// last for ever.
    day: Date,
    pub(crate) signature: Signature,
    pub(crate) platform: Platform,
    pub(crate) counts: bool,
    pub(super) libc_altered: bool,
    pub(super) erms: bool,
    pub(crate) family: Label,
    pub(crate) brand: Label,
    pub(crate) distro: Label,
    facets: [Label; Split::ALL.len()],
    pub(crate) answers: [Answer; 3],
}

impl Run {
    pub(crate) fn facet(&self, split: Split) -> Label {
        self.facets[split as usize]
    }

    /// The group that it falls in, if any: a run under tunables does not speak for its libc build.
    pub(super) fn group(&self, split: Split) -> Option<Label> {
        (split != Split::Libc || !self.libc_altered).then(|| self.facet(split))
    }

    /// What it contributes to a count.
    pub(super) fn status(&self, question: Question) -> Status {
        match question {
            Question::Libc if self.libc_altered => Status::NotMeasured,
            _ => self.answers[question as usize].status,
        }
    }
}

#[derive(Default)]
pub(crate) struct Index {
    /// By network, then machine, then age: counting relies on this order.
    runs: Vec<Run>,
    texts: Vec<Arc<str>>,
    labels: HashMap<Arc<str>, Label>,
    families: HashMap<Signature, Label>,
}

impl Index {
    /// For loading in batches; follow it with [`Self::sorted`].
    pub(crate) fn append(&mut self, listings: &[Listing]) {
        for listing in listings {
            let run = self.compact(listing);
            self.runs.extend(run);
        }
    }

    pub(crate) fn sorted(mut self) -> Self {
        self.runs.sort_unstable_by_key(order);
        self
    }

    /// Drops the runs `ids`, and adds those of them that are still listed.
    pub(crate) fn replace(&mut self, ids: &[Uuid], listings: &[Listing]) {
        let mut ids = ids.to_vec();
        ids.sort_unstable();
        self.runs.retain(|run| ids.binary_search(&run.id).is_err());
        self.append(listings);
        // Nearly sorted already, which this sort handles in one pass.
        self.runs.sort_by_key(order);
    }

    pub(crate) fn text(&self, label: Label) -> &str {
        &self.texts[label.0 as usize]
    }

    pub(crate) fn label(&self, text: &str) -> Option<Label> {
        self.labels.get(text).copied()
    }

    pub(crate) fn counted(&self) -> impl Iterator<Item = &Run> {
        self.runs.iter().filter(|run| run.counts)
    }

    pub(crate) fn find(&self, id: Uuid) -> Option<&Run> {
        self.runs.iter().find(|run| run.id == id)
    }

    /// The steppings that have a counted run.
    pub(crate) fn measured(&self) -> BTreeSet<Signature> {
        let mut measured = BTreeSet::new();
        measured.extend(self.counted().map(|run| run.signature));
        measured
    }

    pub(crate) fn brands(&self) -> Vec<(&str, Signature)> {
        let brands: HashSet<_> = self.counted().map(|run| (run.brand, run.signature)).collect();
        brands.into_iter().map(|(brand, signature)| (self.text(brand), signature)).collect()
    }

    /// A page of listed runs, last upload first, and how many there are in all.
    pub(crate) fn newest(
        &self,
        of: Option<Signature>,
        skip: usize,
        take: usize,
    ) -> (Vec<&Run>, usize) {
        let runs =
            self.runs.iter().filter(|run| of.is_none_or(|signature| run.signature == signature));
        let mut runs: Vec<_> = runs.map(|run| (-run.seq, run)).collect();
        let total = runs.len();
        if skip >= total {
            return (Vec::new(), total);
        }
        runs.select_nth_unstable_by_key(skip, |it| it.0);
        let rest = &mut runs[skip..];
        let take = take.min(rest.len());
        rest.select_nth_unstable_by_key(take - 1, |it| it.0);
        rest[..take].sort_unstable_by_key(|it| it.0);
        (rest[..take].iter().map(|it| it.1).collect(), total)
    }

    fn compact(&mut self, listing: &Listing) -> Option<Run> {
        let Listing { summary, facets, .. } = listing;
        let signature = Signature::from_slug(&summary.cpu.slug)?;
        let family = self
            .families
            .get(&signature)
            .copied()
            .unwrap_or_else(|| self.intern(Some(&signature.family_slug())));
        self.families.insert(signature, family);
        Some(Run {
            id: listing.id,
            seq: listing.seq,
            machine: listing.machine,
            network: listing.network,
            measured_on: listing.measured_on,
            day: listing.measured_on.min(listing.uploaded_on),
            signature,
            platform: summary.cpu.platform,
            counts: listing.counts,
            libc_altered: facets.libc_altered,
            erms: summary.cpu.erms,
            family,
            brand: self.intern(summary.cpu.brand.as_deref()),
            distro: self.intern(facets.distro.as_deref()),
            facets: Split::ALL.map(|split| self.intern(facets.value(split))),
            answers: Question::ALL.map(|question| self.answer(summary.verdicts.to(question))),
        })
    }

    fn answer(&mut self, verdict: &Verdict) -> Answer {
        // A forged sweep can have hundreds of windows.
        let windows = verdict.windows.iter().flatten().map(ToString::to_string);
        let mut ranges: Vec<_> =
            windows.chain(verdict.sizes.iter().flatten().map(ToString::to_string)).collect();
        if ranges.len() > 4 {
            ranges.splice(3.., ["more".to_owned()]);
        }
        let about = if verdict.approximate == Some(true) { "about " } else { "" };
        let extent = self.intern(Some(&format!("{about}{}", join(ranges))));
        Answer {
            status: verdict.status,
            slowdown: verdict.slowdown.unwrap_or_default() as f32,
            extent,
        }
    }

    fn intern(&mut self, text: Option<&str>) -> Label {
        let text = text.unwrap_or(UNKNOWN);
        self.label(text).unwrap_or_else(|| {
            let (label, text) = (Label(self.texts.len() as u32), Arc::<str>::from(text));
            self.texts.push(text.clone());
            self.labels.insert(text, label);
            label
        })
    }
}

pub(super) const UNKNOWN: &str = "unknown";

fn order(run: &Run) -> (i64, i64, Date, i64) {
    (run.network, run.machine, run.day, run.seq)
}
