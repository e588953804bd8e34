//! Where each stepping and each libc build stands, and the words for a change in that.

use std::collections::BTreeMap;

use offsetbench_report::Topic;
use serde::{Deserialize, Serialize};

use crate::cohort::{CohortCounts, Identity, Index, PlatformCounts, Prominence, Subject};
use crate::document::words::{Statement, confidence, family_title};
use crate::products::known_as;

/// A stepping or a build, on one platform.
pub(crate) struct Position {
    /// The stepping's slug, or the distribution and the build, and then the platform, one a line.
    /// The feed stores it.
    pub(crate) key: String,
    pub(crate) path: String,
    /// For a stepping, the slug of its family.
    pub(crate) family: Option<String>,
    pub(crate) standings: Standings,
    /// Every verdict with its evidence.
    pub(crate) summary: String,
    /// Whether the shared lists leave it out or fold it away.
    pub(crate) is_folded: bool,
    name: String,
}

/// By the key of each verdict that has a claim. The feed stores it, to tell what has changed.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Standings(BTreeMap<String, Announced>);

#[derive(PartialEq, Serialize, Deserialize)]
struct Announced {
    word: String,
    is_confirmed: bool,
}

impl Position {
    pub(crate) fn all(index: &Index) -> Vec<Self> {
        let mut positions = Vec::new();
        for page in [Subject::Libc, Subject::Matrix] {
            for cohort in &page.plan(index).survey.parts {
                let platforms = cohort.platforms.iter();
                positions.extend(platforms.filter_map(|counts| Self::of(&page, cohort, counts)));
            }
        }
        positions
    }

    /// The part of a key that the platforms of one cohort share.
    pub(crate) fn cohort_in(key: &str) -> &str {
        key.rsplit_once('\n').map_or(key, |(cohort, _platform)| cohort)
    }

    fn of(page: &Subject, cohort: &CohortCounts, counts: &PlatformCounts) -> Option<Self> {
        let (is_folded, cohort) = (cohort.prominence != Prominence::Shown, &cohort.identity);
        let (mut standings, mut sentences) = (BTreeMap::new(), Vec::new());
        let (key, name, path, family) = match cohort {
            Identity::Stepping(signature) => {
                let product = known_as(*signature).map(|name| format!(" ({name})"));
                sentences.push(format!("Stepping {signature}{}.", product.unwrap_or_default()));
                let slug = signature.family_slug();
                let name = format!("{} {}", family_title(&slug), signature.title());
                (signature.to_string(), name, format!("/cpus/{signature}"), Some(slug))
            }
            // A build is announced once it has its name, and not also as "other" before.
            Identity::Build { distro, name, called: Some(_) } => {
                (format!("{distro}\n{name}"), format!("{distro}, {name}"), "/libc".into(), None)
            }
            _ => return None,
        };
        for topic in page.topics() {
            let statement = Statement::of_count(counts.count(topic), topic, cohort);
            sentences.push(format!("{}: {}", topic.subject(), statement.in_full()));
            let count = statement.count;
            if count.claim.is_some() {
                let (word, is_confirmed) = (count.standing().to_string(), count.is_confirmed());
                standings.insert(topic.key().to_owned(), Announced { word, is_confirmed });
            }
        }
        (!standings.is_empty()).then(|| Self {
            key: format!("{key}\n{}", counts.platform.key()),
            name: format!("{name}, {}", counts.platform),
            path,
            family,
            is_folded,
            standings: Standings(standings),
            summary: sentences.join(" "),
        })
    }

    /// Such as "Zen 3 Vermeer B0, bare metal: rep movsb mixed, unconfirmed (was affected)". Of
    /// several changes it has the first, and a new word comes before a new confidence.
    pub(crate) fn title(&self, Standings(before): &Standings, is_first: bool) -> String {
        let Standings(after) = &self.standings;
        let pairs = || {
            Topic::ALL.iter().map(|topic| (topic, before.get(topic.key()), after.get(topic.key())))
        };
        let word = |standing: Option<&Announced>| standing.map(|standing| standing.word.clone());
        let reworded = pairs().find(|(_, before, after)| word(*before) != word(*after));
        let changed = reworded.or_else(|| pairs().find(|(_, before, after)| before != after));
        let Some((topic, before, after)) = changed else { return self.name.clone() };
        let change = match (before, after) {
            (None, Some(after)) if is_first => format!("{after} (first result)"),
            (None, Some(after)) => format!("{after} (newly measured)"),
            (Some(before), Some(after)) if before.word != after.word => {
                format!("{after} (was {})", before.word)
            }
            (Some(_), Some(after)) if after.is_confirmed => {
                format!("{}, now confirmed", after.word)
            }
            (Some(_), Some(after)) => format!("{}, no longer confirmed", after.word),
            (_, None) => "no longer measured".into(),
        };
        format!("{}: {} {change}", self.name, topic.subject())
    }
}

impl std::fmt::Display for Announced {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}, {}", self.word, confidence(self.is_confirmed))
    }
}
