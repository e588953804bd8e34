//! The measured libc builds that need a cure for `rep movsb`, and those that need none.

use std::cmp::Reverse;

use offsetbench_report::Topic;

use crate::cohort::{Identity, Index, Prominence, Standing, Subject};
use crate::document::words::Statement;

/// Of each list. `/libc` has them all.
const MOST_BUILDS: usize = 12;

/// Each build has its name, and its verdict in brief. Those with most networks come first.
#[derive(Default)]
pub(crate) struct BuildLists {
    pub(crate) fixed: Vec<(String, String)>,
    pub(crate) exposed: Vec<(String, String)>,
}

impl BuildLists {
    /// A build goes by the platform on which it fares worse. One that is only mild is in neither list.
    pub(crate) fn of(index: &Index) -> Self {
        let builds = Subject::Libc.plan(index).survey.parts;
        let mut worst = Vec::new();
        for build in builds.iter().filter(|build| build.prominence == Prominence::Shown) {
            let counts = build.platforms.iter().map(|counts| counts.count(Topic::Libc));
            let count = counts.min_by_key(|count| count.standing());
            worst.extend(
                count.map(|count| Statement::of_count(count, Topic::Libc, &build.identity)),
            );
        }
        worst.sort_by_key(|statement| Reverse(statement.support()));
        let list = |belongs: fn(Standing) -> bool| {
            let own = worst.iter().filter(|statement| belongs(statement.count.standing()));
            let named = own.filter_map(|statement| match statement.cohort {
                Identity::Build { distro, name, .. } => {
                    Some((format!("{distro}, {name}"), statement.in_brief()))
                }
                _ => None,
            });
            named.take(MOST_BUILDS).collect()
        };
        Self { fixed: list(|own| own == Standing::Clean), exposed: list(Standing::needs_a_cure) }
    }
}
