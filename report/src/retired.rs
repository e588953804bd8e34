//! What earlier releases offered and this one no longer uses. Programs that call it keep working.

#![allow(deprecated)]

use crate::analysis::{Analysis, Duel, DuelRow, Ladder};
use crate::format::Report;
use crate::render::{self, Advice};
use crate::verdict::{Topic, Verdict, Verdicts};

/// The three topics that concern `rep movsb`.
#[deprecated(note = "use `Topic`, which names every verdict")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    Cpu,
    Libc,
    Kernel,
}

impl Question {
    pub const ALL: [Self; 3] = [Self::Cpu, Self::Libc, Self::Kernel];

    /// As in JSON.
    pub fn key(self) -> &'static str {
        Topic::from(self).key()
    }

    /// The operation under test.
    pub fn subject(self) -> &'static str {
        Topic::from(self).subject()
    }
}

impl From<Question> for Topic {
    fn from(question: Question) -> Self {
        match question {
            Question::Cpu => Self::Cpu,
            Question::Libc => Self::Libc,
            Question::Kernel => Self::Kernel,
        }
    }
}

impl Verdicts {
    #[deprecated(note = "use `on`")]
    pub fn to(&self, question: Question) -> &Verdict {
        self.on(question.into())
    }
}

#[deprecated(note = "use `sentence`")]
pub fn verdict_sentence(question: Question, verdict: &Verdict) -> String {
    render::sentence(question.into(), verdict)
}

#[deprecated(note = "use `advice_for`")]
pub fn advice(report: &Report, _verdicts: &Verdicts) -> Vec<Advice> {
    render::advice_for(&Analysis::of(report))
}

#[deprecated(note = "use `benchtest_json_for`")]
pub fn benchtest_json(report: &Report) -> Option<String> {
    render::benchtest_json_for(&Analysis::of(report))
}

#[deprecated(note = "use `memcpy_loop_command_for`")]
pub fn memcpy_loop_command(report: &Report, _verdicts: &Verdicts) -> Option<String> {
    render::memcpy_loop_command_for(&Analysis::of(report))
}

#[deprecated(note = "use `write_measurements_csv`: long names can make this hundreds of megabytes")]
pub fn measurements_csv(report: &Report) -> String {
    render::in_memory(|bytes| render::write_measurements_csv(report, bytes))
}

#[deprecated(note = "use `Analysis::exclusion`")]
pub fn exclusion(report: &Report) -> Option<String> {
    Analysis::of(report).exclusion.map(|why| why.to_string())
}

#[deprecated(note = "use `Analysis::duel`")]
pub fn duel(ladder: &Ladder<'_>) -> Vec<DuelRow> {
    Duel::rows_in_glibc(ladder)
}

#[deprecated(note = "use `Analysis::duel`")]
pub fn bare_duel(ladder: &Ladder<'_>) -> Vec<DuelRow> {
    Duel::bare_rows(ladder)
}
