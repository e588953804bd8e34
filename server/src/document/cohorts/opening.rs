//! The sentences that a page of cohorts opens with.

use std::collections::BTreeMap;

use offsetbench_report::Topic;
use offsetbench_report::cpu::{Platform, Vendor};

use crate::cohort::{
    CohortCounts, Count, Identity, Prominence, RunOutcome, Standing, Subject, Survey,
};
use crate::document::words::naming::{Name, generation_title};
use crate::document::words::{Statement, capitalised, slowdowns};

/// A sentence names this many families or distributions, and this many of one's ranges of sizes.
const MOST_NAMES: usize = 8;
const MOST_SIZES: usize = 3;

pub(super) fn opening(survey: &Survey) -> Vec<String> {
    let page = &survey.subject;
    let sentences: Vec<_> = match page {
        Subject::Family { .. } | Subject::Cpu { .. } => {
            survey.cohorts().take(1).flat_map(of_one_cohort).collect()
        }
        Subject::Libc => page.topics().into_iter().filter_map(|own| summary(survey, own)).collect(),
        _ => Vec::from_iter(summary(survey, Topic::Cpu)),
    };
    let has_runs = survey.cohorts().any(|cohort| !cohort.platforms.is_empty());
    let otherwise = match page {
        _ if !sentences.is_empty() => return sentences,
        Subject::Libc => "No run has put a known libc build to the test yet.",
        _ if has_runs => "No run has a verdict on rep movsb yet.",
        _ => "Nobody has measured this yet.",
    };
    vec![otherwise.into()]
}

/// Such as "On bare metal, rep movsb is 24x slower when the destination lies 1..31 bytes past the
/// source (3 machines on 3 networks, confirmed)."
fn of_one_cohort(cohort: &CohortCounts) -> Vec<String> {
    let mut sentences = Vec::new();
    for counts in &cohort.platforms {
        let count = counts.count(Topic::Cpu);
        let statement = Statement::of_count(count, Topic::Cpu, &cohort.identity);
        let (Some(claim), Some(backing)) = (&count.claim, statement.backing()) else { continue };
        let place = match count.extents.as_slice() {
            [only] => {
                format!("when the destination lies {only} bytes past the source, modulo 4096")
            }
            _ => "at some addresses".into(),
        };
        let finding = match (count.decisive(), claim.leader().map(|leader| leader.figure)) {
            (Some(dependence), _) => {
                format!("rep movsb depends on {}: {}", dependence.fact, slowdowns(dependence))
            }
            (None, Some(Some(slowdown))) => format!("rep movsb is {slowdown} slower {place}"),
            (None, Some(None)) => format!("rep movsb is {}", count.standing()),
            (None, None) => "the machines disagree on whether rep movsb is slow".into(),
        };
        let is_guest = counts.platform == Platform::Virtual;
        let platform = if is_guest { "In virtual machines" } else { "On bare metal" };
        sentences.push(format!("{platform}, {finding} ({backing})."));
    }
    sentences
}

/// The rows that a sentence sums up under one name, such as all steppings of Zen 3.
struct Group<'a> {
    name: String,
    counts: Vec<&'a Count>,
}

/// Such as "Slow on Zen 2, 3 and 4. Not on the Zen 5 or Intel CPUs measured so far."
fn summary(survey: &Survey, topic: Topic) -> Option<String> {
    let (page, groups) = (&survey.subject, groups(survey, topic));
    let mut by_standing = BTreeMap::<_, Vec<_>>::new();
    for group in &groups {
        let name =
            if *page == Subject::Libc { group.with_sizes(topic) } else { group.name.clone() };
        by_standing.entry(group.standing()).or_default().push(name);
    }
    let on = if *page == Subject::Libc { "in" } else { "on" };
    let subject = match topic {
        Topic::LargeCopy => "A large memcpy",
        _ => topic.subject(),
    };
    let is_plain = by_standing.keys().eq(&[Standing::Affected, Standing::Clean]);
    let mut sentences = Vec::new();
    for (standing, names) in by_standing {
        let lead = |state: &str| match page {
            // The overview's heading says what is slow.
            Subject::Overview => capitalised(state.into()),
            _ if sentences.is_empty() => format!("{subject} is {state}"),
            _ => format!("It is {state}"),
        };
        let all = names_of(&names, if standing == Standing::Clean { "or" } else { "and" });
        let sentence = match standing {
            Standing::Affected => format!("{} {on} {all}.", lead("slow")),
            Standing::Clean => {
                let not = if is_plain { "Not".into() } else { lead("not slow") };
                match page {
                    Subject::Overview | Subject::Matrix => {
                        format!("{not} on the {all} CPUs measured so far.")
                    }
                    _ => format!("{not} {on} {all}."),
                }
            }
            Standing::Mild => format!("{} {on} {all}.", lead("mildly slow")),
            Standing::DependsOn(fact) => {
                format!("{} {on} {all}, depending on {fact}.", lead("slow"))
            }
            _ => format!("{} {on} {all} for some machines, and not for others.", lead("slow")),
        };
        sentences.push(sentence);
    }
    sentences.extend(doubts(&groups));
    (!groups.is_empty()).then(|| sentences.join(" "))
}

fn doubts(groups: &[Group<'_>]) -> Vec<String> {
    let unconfirmed = groups.iter().filter(|group| !group.is_confirmed());
    let unconfirmed: Vec<_> = unconfirmed.map(|group| group.name.clone()).collect();
    let mut sentences = Vec::new();
    if unconfirmed.len() == groups.len() {
        sentences.push("None of this is confirmed yet.".into());
    } else if !unconfirmed.is_empty() {
        sentences.push(format!("Not yet confirmed for {}.", names_of(&unconfirmed, "or")));
    }
    let mut disputed = BTreeMap::<_, Vec<_>>::new();
    for (group, objection) in groups.iter().filter_map(|own| Some((own, own.objection()?))) {
        disputed.entry(objection).or_default().push(group.name.clone());
    }
    for (objection, names) in disputed {
        let names = names_of(&names, "and");
        sentences.push(format!("For {names}, an unconfirmed result says \"{objection}\"."));
    }
    sentences
}

/// In the order of the page's rows.
fn groups(survey: &Survey, topic: Topic) -> Vec<Group<'_>> {
    let mut groups: Vec<Group<'_>> = Vec::new();
    for cohort in survey.parts.iter().filter(|cohort| cohort.prominence == Prominence::Shown) {
        let name = match (&cohort.identity, &survey.subject) {
            (Identity::Build { called: Some(name), .. }, _) => name.clone(),
            (Identity::Build { called: None, .. } | Identity::Run { counts: false, .. }, _) => {
                continue;
            }
            (Identity::Family(slug), _) => generation_title(slug),
            (Identity::Stepping(own), Subject::Matrix) if own.vendor == Vendor::Intel => {
                "Intel".into()
            }
            (Identity::Stepping(own), Subject::Matrix) => generation_title(&own.family_slug()),
            (other, page) => Name::of(other, page).name.text().to_owned(),
        };
        let counts = cohort.platforms.iter().map(|counts| counts.count(topic));
        for count in counts.filter(|count| count.claim.is_some()) {
            match groups.iter_mut().find(|group| group.name == name) {
                Some(group) => group.counts.push(count),
                None => groups.push(Group { name: name.clone(), counts: vec![count] }),
            }
        }
    }
    groups
}

impl Group<'_> {
    fn is_confirmed(&self) -> bool {
        self.counts.iter().any(|count| count.is_confirmed())
    }

    /// An unconfirmed row does not overturn confirmed ones.
    fn standing(&self) -> Standing {
        let is_confirmed = self.is_confirmed();
        let trusted = self.counts.iter().filter(|count| count.is_confirmed() == is_confirmed);
        let mut standings: Vec<_> = trusted.map(|count| count.standing()).collect();
        standings.sort();
        let explained = standings.iter().find(|own| matches!(own, Standing::DependsOn(_)));
        let is_divided = |other: &Standing| matches!(other, Standing::Mixed | Standing::Clean);
        match explained {
            Some(&standing) => standing,
            None if standings[0].needs_a_cure() && standings.iter().any(is_divided) => {
                Standing::Mixed
            }
            None => standings[0],
        }
    }

    /// What an unconfirmed row says against a plain standing.
    fn objection(&self) -> Option<Standing> {
        let rows = self.counts.iter().map(|count| count.standing());
        match self.standing() {
            Standing::Affected => {
                rows.filter(|row| !matches!(row, Standing::Affected | Standing::Mild)).min()
            }
            Standing::Clean | Standing::Mild => rows.filter(|row| row.needs_a_cure()).min(),
            _ => None,
        }
    }

    /// Such as "Debian 12 (2113..524287 bytes)".
    fn with_sizes(&self, topic: Topic) -> String {
        let mut sizes = Vec::new();
        let extents = self.counts.iter().flat_map(|count| &count.extents);
        for extent in extents.filter(|extent| extent.outcome == RunOutcome::Affected) {
            let size = match topic {
                Topic::Libc => Some(format!("{} bytes", extent.ranges)),
                _ => extent.from_size.as_ref().map(|size| format!("from {size}")),
            };
            sizes.extend(size.filter(|size| !sizes.contains(size)));
        }
        if sizes.is_empty() || !self.standing().needs_a_cure() {
            return self.name.clone();
        }
        let more = if sizes.len() > MOST_SIZES { ", and others" } else { "" };
        sizes.truncate(MOST_SIZES);
        format!("{} ({}{more})", self.name, sizes.join(", or "))
    }
}

/// Such as "Zen 2, 3 and 4", or "Zen 5 or Intel".
fn names_of(names: &[String], conjunction: &str) -> String {
    let mut shown: Vec<_> = names.iter().take(MOST_NAMES).cloned().collect();
    if shown.iter().all(|name| name.starts_with("Zen ")) {
        shown.iter_mut().skip(1).for_each(|name| name.replace_range(.."Zen ".len(), ""));
    }
    shown.extend((names.len() > MOST_NAMES).then(|| format!("{} more", names.len() - MOST_NAMES)));
    match shown.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, others)) => format!("{} {conjunction} {last}", others.join(", ")),
        None => String::new(),
    }
}
