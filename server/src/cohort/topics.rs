//! The one list of verdicts. Counts, tables, charts, the API and the feed all follow it.

use offsetbench_report::Topic;

use super::runs::{Run, RunOutcome};

/// How the site treats one verdict.
pub(crate) struct TopicRules {
    /// For a verdict that a libc build has a part in: whether a run that found nothing could have
    /// found its build wanting.
    pub(super) can_clear_a_build: Option<fn(&Run) -> bool>,
    /// Whether builds are compared only under one microcode, because that could make the difference.
    pub(super) holds_microcode: bool,
    /// For a verdict whose sweep the pages of cohorts draw.
    pub(crate) chart: Option<SweepName>,
}

pub(crate) struct SweepName {
    /// Without `.svg`.
    pub(crate) file: &'static str,
    pub(crate) title: &'static str,
    /// Whether the distance is a buffer's offset in its page, which an allocator chooses.
    pub(crate) marks_allocators: bool,
}

const TOPICS: [(Topic, TopicRules); Topic::ALL.len()] = [
    (
        Topic::Cpu,
        TopicRules {
            can_clear_a_build: None,
            holds_microcode: false,
            chart: Some(SweepName {
                file: "sweep",
                title: "rep movsb, 4096-byte copies",
                marks_allocators: false,
            }),
        },
    ),
    (
        Topic::Libc,
        TopicRules {
            can_clear_a_build: Some(|run| {
                run.outcome(Topic::Cpu) == RunOutcome::Affected && run.invites_movsb
            }),
            holds_microcode: false,
            chart: None,
        },
    ),
    (
        Topic::Kernel,
        TopicRules {
            can_clear_a_build: None,
            holds_microcode: false,
            chart: Some(SweepName {
                file: "read",
                title: "read() from the page cache",
                marks_allocators: true,
            }),
        },
    ),
    (
        Topic::LargeCopy,
        TopicRules {
            can_clear_a_build: Some(|run| run.has_large_window),
            holds_microcode: true,
            chart: Some(SweepName {
                file: "large-copy",
                title: "libc's non-temporal loop",
                marks_allocators: false,
            }),
        },
    ),
];

pub(crate) fn rules(topic: Topic) -> &'static TopicRules {
    &TOPICS[position(topic)].1
}

fn position(wanted: Topic) -> usize {
    TOPICS.iter().position(|(topic, _)| *topic == wanted).expect("every topic is listed")
}

impl TopicRules {
    pub(crate) fn is_about_libc(&self) -> bool {
        self.can_clear_a_build.is_some()
    }
}

/// One value for each verdict.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct PerTopic<T>([T; TOPICS.len()]);

impl<T> PerTopic<T> {
    pub(super) fn from_fn(value_of: impl FnMut(Topic) -> T) -> Self {
        Self(TOPICS.map(|(topic, _)| topic).map(value_of))
    }

    pub(super) fn get(&self, topic: Topic) -> &T {
        &self.0[position(topic)]
    }

    pub(super) fn get_mut(&mut self, topic: Topic) -> &mut T {
        &mut self.0[position(topic)]
    }
}
