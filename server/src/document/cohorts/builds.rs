//! The measured libc builds that need a cure for `rep movsb`, and those that need none.

use std::cmp::Reverse;

use offsetbench_report::Topic;

use crate::cohort::{Identity, Index, Prominence, Subject};
use crate::document::words::{Statement, Tone};

/// Of each list. `/libc` has them all.
const MOST_BUILDS: usize = 12;

/// Each build has its name. Those with most networks come first.
#[derive(Default)]
pub(crate) struct BuildLists {
    pub(crate) fixed: Vec<(String, Statement)>,
    pub(crate) exposed: Vec<(String, Statement)>,
}

impl BuildLists {
    /// A build goes by the platform on which it fares worse. One that is only mild is in neither list.
    pub(crate) fn of(index: &Index) -> Self {
        let mut lists = Self::default();
        for build in Subject::Libc.plan(index).survey.parts {
            let (Identity::Build { distro, name, .. }, Prominence::Shown) =
                (&build.identity, build.prominence)
            else {
                continue;
            };
            let counts = build.platforms.iter().map(|counts| counts.count(Topic::Libc));
            let statements =
                counts.map(|count| Statement::of_count(count, Topic::Libc, &build.identity));
            let Some(worst) = statements.min_by_key(|statement| statement.tone) else { continue };
            let list = match worst.tone {
                Tone::Bad | Tone::Mixed => &mut lists.exposed,
                Tone::Good => &mut lists.fixed,
                Tone::Mild | Tone::Unknown => continue,
            };
            list.push((format!("{distro}, {name}"), worst));
        }
        for list in [&mut lists.fixed, &mut lists.exposed] {
            list.sort_by_key(|(_, statement)| Reverse(statement.networks));
            list.truncate(MOST_BUILDS);
        }
        lists
    }
}
