//! Each text that runs share is kept once.

use std::collections::HashMap;
use std::sync::Arc;

use offsetbench_report::visible;

/// Stands for a text: see [`Labels::text`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Label(u32);

impl Label {
    /// For a fact that the report leaves out.
    pub(in crate::cohort) const UNKNOWN: Self = Self(0);
    /// For an unfamiliar text that too few networks have reported.
    pub(in crate::cohort) const OTHER: Self = Self(1);

    /// Whether all runs with this label are known to share a value.
    pub(in crate::cohort) fn is_a_value(self) -> bool {
        self != Self::UNKNOWN && self != Self::OTHER
    }
}

#[derive(Clone)]
pub(in crate::cohort) struct Labels {
    entries: Vec<LabelText>,
    familiar: HashMap<Arc<str>, Label>,
    /// Kept apart, because a text that is fine as a brand may be a message as a distribution.
    unfamiliar: HashMap<Arc<str>, Label>,
}

#[derive(Clone)]
struct LabelText {
    text: Arc<str>,
    is_familiar: bool,
}

impl Default for Labels {
    fn default() -> Self {
        let mut labels =
            Self { entries: Vec::new(), familiar: HashMap::new(), unfamiliar: HashMap::new() };
        labels.own("unknown");
        labels.own("other");
        labels
    }
}

impl Labels {
    pub(super) fn text(&self, label: Label) -> &str {
        &self.entry(label).text
    }

    pub(super) fn is_familiar(&self, label: Label) -> bool {
        self.entry(label).is_familiar
    }

    pub(super) fn find_own(&self, text: &str) -> Option<Label> {
        self.familiar.get(text).copied()
    }

    /// For a text that this server has worded.
    pub(super) fn own(&mut self, text: &str) -> Label {
        self.intern(text, true)
    }

    /// For a text that came in a report.
    pub(super) fn reported(
        &mut self,
        text: Option<&str>,
        is_familiar: impl Fn(&str) -> bool,
    ) -> Label {
        let text = visible(text.unwrap_or_default());
        match text.trim() {
            "" => Label::UNKNOWN,
            text => self.intern(text, is_familiar(text)),
        }
    }

    fn intern(&mut self, text: &str, is_familiar: bool) -> Label {
        let known = if is_familiar { &mut self.familiar } else { &mut self.unfamiliar };
        if let Some(&label) = known.get(text) {
            return label;
        }
        let label = Label(self.entries.len() as u32);
        let text = Arc::<str>::from(text);
        known.insert(text.clone(), label);
        self.entries.push(LabelText { text, is_familiar });
        label
    }

    fn entry(&self, Label(position): Label) -> &LabelText {
        &self.entries[position as usize]
    }
}
