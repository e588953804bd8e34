//! A claim in words. Pages, mail, charts and the feed get nothing else of it, and the marks are
//! part of the headline, so none of them can drop one.

use serde::{Deserialize, Serialize};

use super::dependence;
use super::phrases::{counted, times};
use crate::cohort::{
    CONFIRMING_NETWORKS, Claim, Confidence, Count, Figure, Identity, Share, Support, Vote,
};
use crate::document::model::{Span, plain};

const PROVISIONAL: &str = "?";
const SOME_DIFFER: &str = " *";

/// A value that can be put into words.
pub(crate) trait Wording: Vote {
    /// Such as "not affected".
    fn word(&self) -> String;
    fn tone(&self) -> Tone;
}

/// Chooses a cell's shape and colour. The worst comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Tone {
    Bad,
    Mixed,
    Mild,
    Good,
    Unknown,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Statement {
    pub(crate) tone: Tone,
    /// Such as "affected? 24.4x *".
    pub(crate) headline: String,
    /// Such as "12 of 13".
    pub(crate) count: String,
    /// Of all the machines that count.
    pub(crate) networks: usize,
    /// The headline and the count without marks, such as "affected 24.4x, 2 of 3 machines on 2
    /// networks, provisional".
    pub(crate) sentence: String,
    /// Short lines on where it holds, such as "window 1..31".
    pub(crate) extents: Vec<Vec<Span>>,
    /// Whole sentences on those who differ, and on those who do not count.
    pub(crate) dissent: Vec<Vec<Span>>,
    /// The headline's word, for summing many statements up. `None` where no machine counts.
    #[serde(skip)]
    pub(in crate::document) standing: Option<(String, Confidence)>,
}

impl Statement {
    pub(crate) fn of<V: Wording>(claim: &Claim<V>) -> Self {
        Self::of_cohort(claim, &Count::default(), None)
    }

    /// With its `cohort`, each dependence links to the page that shows it.
    pub(super) fn of_cohort<V: Wording>(
        claim: &Claim<V>,
        count: &Count,
        cohort: Option<&Identity>,
    ) -> Self {
        let (leader, caveats) = claim.parts();
        let all = caveats.counted;
        let explained = count.dependences.iter().take(dependence::MOST_TOLD);
        let mut dissent: Vec<_> = explained.map(|one| dependence::sentence(one, cohort)).collect();
        let mut tell = |lead: &str, shares: Vec<&Share<V>>| {
            let each: Vec<_> = shares.into_iter().map(|share| supported(share, "")).collect();
            let sentence = format!("{lead}: {}.", each.join("; "));
            dissent.extend((!each.is_empty()).then(|| vec![Span::Text(sentence)]));
        };
        let mut statement = match (count.decisive(), leader) {
            (Some(decisive), _) => {
                tell(
                    "By each machine's last run",
                    leader.into_iter().chain(caveats.dissent).collect(),
                );
                let (word, figures) =
                    (dependence::word(decisive.fact), dependence::figures(decisive));
                let evidence = format!(" ({figures}), {all}");
                Self::new(Tone::Mixed, word, decisive.confidence, "", figures, &evidence)
            }
            (None, None) => {
                tell("They disagree", caveats.dissent.iter().collect());
                let sides = caveats.dissent.iter().map(|share| share.support.machines.to_string());
                let count = sides.collect::<Vec<_>>().join(" against ");
                Self::new(
                    Tone::Mixed,
                    "mixed".into(),
                    caveats.confidence,
                    "",
                    count,
                    &format!(", {all}"),
                )
            }
            (None, Some(Share { value, support, figure, .. })) => {
                tell("Others", caveats.dissent.iter().collect());
                let count = format!("{} of {}", support.machines, all.machines);
                let evidence = format!(", {}", out_of(*support, all));
                Self::new(
                    value.tone(),
                    value.word(),
                    caveats.confidence,
                    &figure_words(*figure),
                    count,
                    &evidence,
                )
            }
        };
        if !dissent.is_empty()
            || leader.and_then(|leader| leader.figure).is_some_and(Figure::is_wide)
        {
            statement.mark_a_difference();
        }
        Self { networks: all.networks, dissent, ..statement }
    }

    fn new(
        tone: Tone,
        word: String,
        confidence: Confidence,
        figure: &str,
        count: String,
        evidence: &str,
    ) -> Self {
        let doubt = if confidence == Confidence::Provisional { PROVISIONAL } else { "" };
        Self {
            tone,
            headline: format!("{word}{doubt}{figure}"),
            count,
            sentence: format!("{word}{figure}{evidence}, {}", confidence.key()),
            standing: Some((word, confidence)),
            ..Self::absent("")
        }
    }

    /// For a cell in which no machine counts, with words such as "not measured".
    pub(crate) fn absent(why: &str) -> Self {
        Self {
            tone: Tone::Unknown,
            headline: why.into(),
            count: String::new(),
            networks: 0,
            sentence: why.into(),
            extents: Vec::new(),
            dissent: Vec::new(),
            standing: None,
        }
    }

    /// A mixed headline says so in words.
    pub(super) fn mark_a_difference(&mut self) {
        if self.tone != Tone::Mixed && !self.headline.ends_with(SOME_DIFFER) {
            self.headline += SOME_DIFFER;
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.tone == Tone::Unknown && self.count.is_empty()
    }

    /// Its classes in the style sheet.
    pub(crate) fn class(&self) -> String {
        let tone = self.tone.class();
        if self.headline.contains(PROVISIONAL) {
            format!("{tone} provisional")
        } else {
            tone.into()
        }
    }

    /// All of it, as plain sentences.
    pub(crate) fn in_full(&self) -> String {
        let extents = self.extents.iter().map(|spans| format!("; {}", plain(spans)));
        let dissent = self.dissent.iter().map(|spans| format!(" {}", plain(without_link(spans))));
        format!("{}{}.{}", self.sentence, String::from_iter(extents), String::from_iter(dissent))
    }

    /// Explains the marks that these have.
    pub(in crate::document) fn legend<'a>(
        all: impl Iterator<Item = &'a Self> + Clone,
    ) -> Vec<String> {
        let has = |mark| all.clone().any(|statement| statement.headline.contains(mark));
        let mut legend =
            vec!["\"n of m\" machines say so, and each network has one vote.".to_owned()];
        if has(PROVISIONAL) {
            legend.push(format!(
                "\"{PROVISIONAL}\" is provisional: fewer than {CONFIRMING_NETWORKS} networks agree."
            ));
        }
        if has(SOME_DIFFER) {
            legend.push(format!(
                "\"{}\": some machines differ, as the details say.",
                SOME_DIFFER.trim()
            ));
        }
        legend
    }
}

/// A sentence may end in a link to a page with more.
pub(in crate::document) fn without_link(spans: &[Span]) -> &[Span] {
    match spans {
        [words @ .., Span::Text(_), Span::Link { href, .. }] if href.contains("?by=") => words,
        _ => spans,
    }
}

impl Tone {
    pub(crate) fn class(self) -> &'static str {
        match self {
            Self::Bad => "affected",
            Self::Mixed => "mixed",
            Self::Mild => "mild",
            Self::Good => "not_affected",
            Self::Unknown => "not_measured",
        }
    }
}

/// Such as "affected 24.4x with 0x0a201009 (3 machines on 2 networks)".
pub(super) fn supported<V: Wording>(share: &Share<V>, place: &str) -> String {
    format!("{}{}{place} ({})", share.value.word(), figure_words(share.figure), share.support)
}

/// With a space before it. A median does not stand for figures that lie far apart.
pub(super) fn figure_words(figure: Option<Figure>) -> String {
    match figure {
        Some(figure) if figure.is_wide() => {
            format!(" {} to {}", times(figure.low), times(figure.high))
        }
        Some(figure) => format!(" {}", times(figure.median)),
        None => String::new(),
    }
}

/// Such as "2 of 3 machines on 2 networks".
fn out_of(own: Support, all: Support) -> String {
    let machines = counted(all.machines, "machine");
    format!("{} of {machines} on {}", own.machines, counted(own.networks, "network"))
}
