//! What is withdrawn. Two sets merge to the same result in any order, and any number of times.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

/// What an operator can hide.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    sqlx::Type,
    clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
#[sqlx(type_name = "text", rename_all = "lowercase")]
pub(crate) enum Hideable {
    Run,
    Machine,
    Network,
    Snapshot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, sqlx::Type)]
#[sqlx(type_name = "text", rename_all = "lowercase")]
pub(crate) enum Action {
    Hide,
    Restore,
}

/// One hide, or the restore that undoes it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Moderation {
    pub(crate) action: Action,
    pub(crate) kind: Hideable,
    pub(crate) id: String,
    /// By the database's clock, in whole microseconds.
    pub(crate) at: Timestamp,
    /// In the hide of a machine: a hash that recognises it under any id.
    pub(crate) fingerprint: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Withdrawals {
    pub(crate) deleted: BTreeSet<Uuid>,
    last_moderations: BTreeMap<(Hideable, String), Moderation>,
}

impl Moderation {
    /// Of two at one moment, the hide wins, and of two hides, the one with a fingerprint.
    fn supersedes(&self, other: &Self) -> bool {
        let rank = |one: &Self| (one.at, one.action == Action::Hide, one.fingerprint.is_some());
        rank(self) > rank(other)
    }
}

impl Withdrawals {
    pub(crate) fn of(
        deleted: impl IntoIterator<Item = Uuid>,
        moderations: impl IntoIterator<Item = Moderation>,
    ) -> Self {
        let mut set = Self { deleted: deleted.into_iter().collect(), ..Self::default() };
        moderations.into_iter().for_each(|moderation| set.add(moderation));
        set
    }

    /// The last of each run, machine, network and snapshot.
    pub(crate) fn moderations(&self) -> impl ExactSizeIterator<Item = &Moderation> {
        self.last_moderations.values()
    }

    pub(crate) fn add(&mut self, moderation: Moderation) {
        if self.lacks(&moderation) {
            self.last_moderations.insert((moderation.kind, moderation.id.clone()), moderation);
        }
    }

    pub(crate) fn merge(&mut self, other: Self) {
        self.deleted.extend(other.deleted);
        other.last_moderations.into_values().for_each(|moderation| self.add(moderation));
    }

    /// What merging this set would change in `other`.
    pub(crate) fn missing_from(&self, other: &Self) -> Self {
        Self::of(
            self.deleted.difference(&other.deleted).copied(),
            self.moderations().filter(|moderation| other.lacks(moderation)).cloned(),
        )
    }

    fn lacks(&self, moderation: &Moderation) -> bool {
        let last = self.last_moderations.get(&(moderation.kind, moderation.id.clone()));
        last.is_none_or(|last| moderation.supersedes(last))
    }
}

impl fmt::Display for Hideable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Run => "run",
            Self::Machine => "machine",
            Self::Network => "network",
            Self::Snapshot => "snapshot",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_word_on_a_subject_stands_in_any_order_and_a_hide_wins_a_tie() {
        let moderation = |action, id: &str, second| Moderation {
            action,
            kind: Hideable::Snapshot,
            id: id.into(),
            at: Timestamp::from_second(second).unwrap(),
            fingerprint: None,
        };
        let standing = [moderation(Action::Restore, "a", 2), moderation(Action::Hide, "b", 1)];
        let outdone = [moderation(Action::Hide, "a", 1), moderation(Action::Restore, "b", 1)];
        let mut all = [standing.clone(), outdone.clone()].concat();
        let mut random = fastrand::Rng::with_seed(4096);
        for _ in 0..50 {
            random.shuffle(&mut all);
            let set = Withdrawals::of([], all.clone());
            assert_eq!(Vec::from_iter(set.moderations().cloned()), standing);
        }
        let (standing, outdone) = (Withdrawals::of([], standing), Withdrawals::of([], outdone));
        assert_eq!(standing.missing_from(&outdone), standing);
        assert_eq!(outdone.missing_from(&standing), Withdrawals::default());
    }
}
