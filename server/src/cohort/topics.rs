//! What counting needs to know about the four verdicts.

use offsetbench_report::Topic;

/// Whether the libc build has a part in this verdict, as well as the CPU.
pub(crate) fn is_about_libc(topic: Topic) -> bool {
    match topic {
        Topic::Libc | Topic::LargeCopy => true,
        Topic::Cpu | Topic::Kernel => false,
    }
}

/// One value for each verdict.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct PerTopic<T>([T; Topic::ALL.len()]);

impl<T> PerTopic<T> {
    pub(super) fn from_fn(mut value_of: impl FnMut(Topic) -> T) -> Self {
        Self(std::array::from_fn(|position| value_of(Topic::ALL[position])))
    }

    pub(super) fn get(&self, topic: Topic) -> &T {
        &self.0[topic as usize]
    }

    pub(super) fn get_mut(&mut self, topic: Topic) -> &mut T {
        &mut self.0[topic as usize]
    }
}
