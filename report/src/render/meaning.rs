//! What a run means for the owner of the machine, in words that need no glossary.

use super::words::{action, join};
use crate::analysis::Exclusion;
use crate::verdict::{Status, Topic, Verdict, Verdicts};

/// The run in a few sentences. The verdicts are its evidence.
#[derive(Clone, Debug, PartialEq)]
pub struct Meaning {
    pub outlook: Outlook,
    pub headline: &'static str,
    pub text: String,
}

/// The worst that the verdicts say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outlook {
    Affected,
    Mild,
    Unsure,
    Clean,
}

impl Outlook {
    /// A name for programs, such as a style sheet.
    pub fn key(self) -> &'static str {
        match self {
            Self::Affected => "affected",
            Self::Mild => "mild",
            Self::Unsure => "unsure",
            Self::Clean => "clean",
        }
    }
}

/// Without these three a run cannot give the all-clear.
const ESSENTIAL: [Topic; 3] = [Topic::Cpu, Topic::Libc, Topic::Kernel];

pub fn meaning(verdicts: &Verdicts, exclusion: Option<&Exclusion>) -> Meaning {
    if let Some(why) = exclusion {
        return Meaning {
            outlook: Outlook::Unsure,
            headline: "Do not rely on this run.",
            text: format!("No server counts it: {why}."),
        };
    }
    let mut meaning = affected(verdicts)
        .or_else(|| only_the_instruction(verdicts))
        .or_else(|| only_mild(verdicts))
        .unwrap_or_else(|| nothing_found(verdicts));
    if meaning.outlook == Outlook::Affected
        && let Some(mild) = losses(verdicts, &everyday(), Verdict::is_mild)
    {
        meaning.text += &format!(" There is also a mild effect: {mild}.");
    }
    for sentence in open_questions(verdicts) {
        meaning.text += &format!(" {sentence}");
    }
    meaning
}

/// What programs call. They reach the bare instruction through these.
fn everyday() -> Vec<Topic> {
    Topic::ALL.iter().copied().filter(|&topic| topic != Topic::Cpu).collect()
}

fn affected(verdicts: &Verdicts) -> Option<Meaning> {
    let losses = losses(verdicts, &everyday(), |verdict| verdict.status == Status::Affected)?;
    Some(Meaning {
        outlook: Outlook::Affected,
        headline: "This machine is affected.",
        text: format!(
            "When a program's buffers happen to lie a certain few bytes apart, {losses}. Nothing \
             is lost but time. Most programs never meet this, but one that does can spend most of \
             its time there."
        ),
    })
}

fn only_the_instruction(verdicts: &Verdicts) -> Option<Meaning> {
    let loss = losses(verdicts, &[Topic::Cpu], |verdict| verdict.status == Status::Affected)?;
    let mut text = format!("When two buffers happen to lie a certain few bytes apart, {loss}.");
    let headline = if verdicts.libc.status == Status::NotAffected {
        text += " This machine's memcpy does not fall into that, but programs that bring their own \
                 (static ones, or those in a container) may.";
        "This CPU has the fault, but memcpy avoids it."
    } else {
        "This CPU has the fault."
    };
    Some(Meaning { outlook: Outlook::Affected, headline, text })
}

fn only_mild(verdicts: &Verdicts) -> Option<Meaning> {
    let losses = losses(verdicts, Topic::ALL, Verdict::is_mild)?;
    Some(Meaning {
        outlook: Outlook::Mild,
        headline: "This machine is only mildly affected.",
        text: format!(
            "When a program's buffers happen to lie a certain few bytes apart, {losses}. That is \
             real, but few programs would notice it."
        ),
    })
}

fn nothing_found(verdicts: &Verdicts) -> Meaning {
    let is_clean = |topic: &Topic| verdicts.on(*topic).status == Status::NotAffected;
    let clean: Vec<_> = Topic::ALL.iter().copied().filter(is_clean).map(Topic::subject).collect();
    if ESSENTIAL.iter().all(is_clean) && verdicts.large_copy.status != Status::Inconclusive {
        return Meaning {
            outlook: Outlook::Clean,
            headline: "This machine is not affected.",
            text: format!("There is no slow window in {}, and nothing to do.", join(clean)),
        };
    }
    let text = if clean.is_empty() {
        "It reached no verdict.".to_owned()
    } else {
        format!("It found no slow window in {}.", join(clean))
    };
    Meaning {
        outlook: Outlook::Unsure,
        headline: "This run cannot say whether this machine is affected.",
        text,
    }
}

/// What the `topics` whose verdict is `chosen` lose, as one clause.
fn losses(
    verdicts: &Verdicts,
    topics: &[Topic],
    chosen: impl Fn(&Verdict) -> bool,
) -> Option<String> {
    let is_met = |verdict: &Verdict| chosen(verdict) && !verdict.is_out_of_reach();
    let topics = topics.iter().filter(|&&topic| is_met(verdicts.on(topic)));
    let losses: Vec<_> = topics.map(|&topic| loss(topic, verdicts.on(topic))).collect();
    (!losses.is_empty()).then(|| join(losses))
}

fn loss(topic: Topic, verdict: &Verdict) -> String {
    let action = action(topic, verdict);
    // The slowdown is that of one sweep's size. Larger copies and reads lose less.
    format!("{action} takes up to {:.1} times as long", verdict.slowdown.unwrap_or_default())
}

/// A sentence for each verdict that noise or overhead spoilt, and one for those left out.
fn open_questions(verdicts: &Verdicts) -> Vec<String> {
    let mut sentences = Vec::new();
    for &topic in Topic::ALL {
        let verdict = verdicts.on(topic);
        if verdict.status == Status::Inconclusive && !verdict.is_mild() {
            let reason = verdict.reason.as_deref().unwrap_or_default();
            sentences.push(format!("It could not judge {}: {reason}.", topic.subject()));
        }
    }
    let is_missing = |topic: &Topic| verdicts.on(*topic).status == Status::NotMeasured;
    let missing: Vec<_> = ESSENTIAL.into_iter().filter(is_missing).map(Topic::subject).collect();
    if !missing.is_empty() {
        sentences.push(format!("It has no measurement of {}.", join(missing)));
    }
    sentences
}
