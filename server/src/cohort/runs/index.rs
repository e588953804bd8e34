//! Every listed run in a few hundred bytes, so that counting never touches a report.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use jiff::civil::Date;
use offsetbench_report::Summary;
use offsetbench_report::cpu::{Platform, Signature};
use uuid::Uuid;

use super::familiar;
use super::key::{Cohort, PLATFORMS, Scope};
use super::labels::{Label, Labels};
use super::members::Members;
use super::run::{Run, RunVerdict, Texts};
use super::split::Split;
use super::trial::RunTrial;
use super::vouching::Reporters;
use crate::cohort::grouping::grouped;
use crate::cohort::topics::PerTopic;
use crate::cohort::votes::Change;
use crate::derive::Facets;
use crate::products::is_known_brand;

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

#[derive(Clone, Default)]
pub(crate) struct Index {
    by_id: HashMap<Uuid, Arc<Run>>,
    /// Oldest first. Beside each run stands what it is found by, so that no other has to be visited.
    by_upload: Vec<(i64, Signature, Arc<Run>)>,
    /// Those that have a run, each in the order of [`PLATFORMS`].
    cohorts: BTreeMap<Cohort, [Members; 2]>,
    reporters: Reporters,
    pub(in crate::cohort) labels: Labels,
    /// Looking a family up in the table of names is too slow to do for each run.
    families: HashMap<Signature, Label>,
    /// And so is looking a brand up among the products.
    brands: HashMap<(Signature, Option<String>), Label>,
}

impl Index {
    /// Makes runs of them, for [`Self::replace`].
    pub(crate) fn compact(&mut self, listings: &[Listing]) -> Vec<Arc<Run>> {
        listings.iter().filter_map(|listing| self.run_of(listing)).map(Arc::new).collect()
    }

    /// Drops the runs `ids`, and adds the `new` ones.
    pub(crate) fn replace(&mut self, ids: &[Uuid], mut new: Vec<Arc<Run>>) {
        let mut gone: Vec<_> = ids.iter().filter_map(|id| self.by_id.remove(id)).collect();
        for id in self.reporters.exchange(&gone, &new, &self.labels) {
            if let Some(reworded) = self.by_id.remove(&id) {
                new.push(reworded.clone());
                gone.push(reworded);
            }
        }
        for run in &mut new {
            self.reporters.apply(run, &self.labels);
        }
        let gone_uploads: BTreeSet<_> = gone.iter().map(|run| run.seq).collect();
        self.by_upload.retain(|(seq, ..)| !gone_uploads.contains(seq));
        self.by_upload.extend(new.iter().map(|run| (run.seq, run.signature, run.clone())));
        self.by_upload.sort_by_key(|(seq, ..)| *seq);
        self.by_id.extend(new.iter().map(|run| (run.id, run.clone())));
        self.file(Change::Remove, gone);
        self.file(Change::Add, new);
    }

    fn file(&mut self, change: Change, mut runs: Vec<Arc<Run>>) {
        runs.sort_by_cached_key(|run| run.order());
        let places = runs.iter().flat_map(|run| {
            let side = usize::from(run.platform != PLATFORMS[0]);
            Cohort::all_of(run).into_iter().map(move |cohort| ((cohort, side), run.clone()))
        });
        for ((cohort, side), runs) in grouped(places) {
            let platforms = self.cohorts.entry(cohort).or_default();
            platforms[side].change(cohort, change, runs);
            if platforms.iter().all(|members| members.runs.is_empty()) {
                self.cohorts.remove(&cohort);
            }
        }
    }

    fn run_of(&mut self, listing: &Listing) -> Option<Run> {
        let Listing { summary, facets, .. } = listing;
        let signature = Signature::from_slug(&summary.cpu.slug)?;
        let labels = &mut self.labels;
        let family = self.families.entry(signature);
        let brand = self.brands.entry((signature, summary.cpu.brand.clone()));
        let brand = *brand.or_insert_with_key(|(_, brand)| {
            labels.reported(brand.as_deref(), |brand| is_known_brand(brand, signature))
        });
        let texts = texts(labels, brand, facets);
        let is_familiar = texts.all().all(|label| labels.is_familiar(label));
        Some(Run {
            id: listing.id,
            seq: listing.seq,
            machine: listing.machine,
            network: listing.network,
            measured_on: listing.measured_on,
            uploaded_on: listing.uploaded_on,
            signature,
            platform: summary.cpu.platform,
            counts: listing.counts,
            masked: summary.cpu.masked,
            libc_altered: facets.libc_altered,
            invites_movsb: summary.cpu.erms || facets.libc_ignores_erms,
            has_large_window: facets.has_large_window,
            has_sizes: !facets.lacks_sizes,
            family: *family.or_insert_with(|| labels.own(&signature.family_slug())),
            texts,
            unfamiliar: (!is_familiar).then(|| Box::new(texts)),
            verdicts: PerTopic::from_fn(|topic| RunVerdict::of(summary.verdicts.on(topic), labels)),
            timed_jobs: facets.timed_jobs,
            large_copy: facets.large_copy.clone().map(Arc::new),
            trial: summary.trial.as_ref().map(RunTrial::of).map(Arc::new),
        })
    }
}

fn texts(labels: &mut Labels, brand: Label, facets: &Facets) -> Texts {
    let mut label = |split| {
        // The server words some facts itself, from numbers, so those can carry no message.
        let (text, is_familiar): (_, fn(&str) -> bool) = match split {
            Split::Microcode => (&facets.microcode, |_| true),
            Split::Flags => (&facets.flags, |_| true),
            Split::CoreKind => (&facets.core_kind, |_| true),
            Split::Libc => (&facets.libc, familiar::is_libc_build),
            Split::Kernel => (&facets.kernel, familiar::is_kernel),
            Split::HugePages => (&facets.huge_pages, familiar::is_huge_page_setting),
            Split::Mitigations => (&facets.mitigations, |_| true),
        };
        labels.reported(text.as_deref(), is_familiar)
    };
    Texts {
        brand,
        facets: Split::ALL.map(&mut label),
        distro: labels.reported(facets.distro.as_deref(), familiar::is_distribution),
    }
}

impl Index {
    pub(crate) fn text(&self, label: Label) -> &str {
        self.labels.text(label)
    }

    pub(crate) fn find(&self, id: Uuid) -> Option<&Arc<Run>> {
        self.by_id.get(&id)
    }

    /// `None` unless just one run's id has these first four bytes.
    pub(crate) fn only_id_that_starts(&self, start: u32) -> Option<Uuid> {
        let mut ids = self.by_id.keys().filter(|id| id.as_fields().0 == start);
        ids.next().copied().filter(|_| ids.next().is_none())
    }

    /// Every listed run, the last upload first.
    pub(in crate::cohort) fn uploads(&self) -> impl Iterator<Item = &Run> {
        self.by_upload.iter().rev().map(|(.., run)| run.as_ref())
    }

    /// A page of listed runs, last upload first, and how many there are in all.
    pub(crate) fn newest(
        &self,
        stepping: Option<Signature>,
        skip: usize,
        take: usize,
    ) -> (Vec<&Run>, usize) {
        let wanted = || {
            let all = self.by_upload.iter().rev();
            all.filter(|(_, own, run)| stepping.is_none_or(|wanted| *own == wanted && !run.masked))
        };
        (wanted().skip(skip).take(take).map(|(.., run)| run.as_ref()).collect(), wanted().count())
    }

    /// The latest counted runs, no two from one network.
    pub(crate) fn latest_runs(&self, most: usize) -> Vec<&Run> {
        let mut seen = HashSet::new();
        self.uploads().filter(|run| run.counts && seen.insert(run.network)).take(most).collect()
    }

    /// `None` for a family that no run has ever had.
    pub(in crate::cohort) fn family(&self, slug: &str) -> Option<Cohort> {
        Some(Cohort::whole(Scope::Family(self.labels.find_own(slug)?)))
    }

    /// For a stepping that has a run.
    pub(in crate::cohort) fn family_of(&self, signature: Signature) -> &str {
        self.text(self.families[&signature])
    }

    /// The cohorts that have a run: whole ones, or those that are split in this way.
    pub(in crate::cohort) fn cohorts(&self, split: Option<Split>) -> impl Iterator<Item = Cohort> {
        let first = Cohort { split, ..Cohort::whole(Scope::Intel) };
        let from_first = self.cohorts.range(first..).map(|(&cohort, _)| cohort);
        from_first.take_while(move |cohort| cohort.split == split)
    }

    /// Those that have a counted run, in the order of their numbers.
    pub(crate) fn steppings(&self) -> impl Iterator<Item = Signature> {
        self.cohorts(None).filter_map(|cohort| match cohort.scope {
            Scope::Stepping(signature) => Some(signature),
            _ => None,
        })
    }

    /// On each platform that has a run.
    pub(in crate::cohort) fn members(
        &self,
        cohort: Cohort,
    ) -> impl Iterator<Item = (Platform, &Members)> {
        let platforms = PLATFORMS.into_iter().zip(self.cohorts.get(&cohort).into_iter().flatten());
        platforms.filter(|(_, members)| !members.runs.is_empty())
    }

    pub(crate) fn family_runs(&self, slug: &str, platform: Platform) -> &[Arc<Run>] {
        self.family(slug).map_or(&[], |family| self.runs(family, platform))
    }

    pub(crate) fn stepping_runs(&self, signature: Signature, platform: Platform) -> &[Arc<Run>] {
        self.runs(Cohort::whole(Scope::Stepping(signature)), platform)
    }

    fn runs(&self, cohort: Cohort, wanted: Platform) -> &[Arc<Run>] {
        let found = self.members(cohort).find(|(platform, _)| *platform == wanted);
        found.map_or(&[], |(_, members)| &members.runs)
    }
}
