//! Finds each number that follows a label, wherever in a line it stands.

use std::ops::Range;

use super::labels::{FieldLabel, LabelReader};

/// "Famille de processeur" has the most.
const LABEL_WORDS: usize = 3;
/// A whole log may mention as many. The rest of a text that has more is not about a CPU.
const MOST_SIGHTINGS: usize = 10_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Radix {
    Decimal,
    Hex,
}

/// Digits, which may be meant in either radix.
#[derive(Clone, Copy)]
pub(super) struct Number {
    decimal: Option<u64>,
    hex: u64,
}

impl Number {
    /// `rest` is the text after `word`.
    pub(super) fn parse(word: &str, rest: &str) -> Option<Self> {
        let marked = word.strip_prefix("0x").or(word.strip_prefix("0X"));
        if let Some(digits) = marked.or(word.strip_suffix(['h', 'H'])) {
            return u64::from_str_radix(digits, 16).ok().map(Self::certain);
        }
        let hex = u64::from_str_radix(word, 16).ok()?;
        // inxi prints "21 (33)".
        let in_brackets =
            rest.strip_prefix(" (").and_then(|rest| rest.get(..4).unwrap_or(rest).split_once(')'));
        if in_brackets.is_some_and(|(digits, _)| digits.parse() == Ok(hex)) {
            return Some(Self::certain(hex));
        }
        // Only hex is padded with zeros, as in older kernels' "fam: 06, model: 55".
        let is_padded = word.len() > 1 && word.starts_with('0');
        Some(Self { decimal: word.parse().ok().filter(|_| !is_padded), hex })
    }

    fn certain(number: u64) -> Self {
        Self { decimal: Some(number), hex: number }
    }

    pub(super) fn value(self, radix: Radix) -> Option<u64> {
        match radix {
            Radix::Decimal => self.decimal,
            Radix::Hex => Some(self.hex),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Sighting {
    pub(super) label: FieldLabel,
    pub(super) number: Number,
}

/// Where each run of letters and digits lies.
pub(super) fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut characters = text.char_indices();
    std::iter::from_fn(move || {
        // The replacement character stands for an accented letter in a legacy encoding.
        let is_in_word = |c: char| c.is_alphanumeric() || c == char::REPLACEMENT_CHARACTER;
        let (start, _) = characters.find(|&(_, c)| is_in_word(c))?;
        let end = characters.find(|&(_, c)| !is_in_word(c)).map_or(text.len(), |(end, _)| end);
        Some(start..end)
    })
}

/// Line breaks are like spaces here, since mail wraps lines and tables put a value below its label.
pub(super) fn sightings(text: &str) -> Vec<Sighting> {
    let mut sightings = Vec::new();
    let mut labels = LabelReader::default();
    // The words since the last number, the newest last.
    let mut recent: Vec<Range<usize>> = Vec::new();
    for span in words(text) {
        let (word, rest) = (&text[span.clone()], &text[span.end..]);
        let number = Number::parse(word, rest).filter(|_| !starts_a_time_or_fraction(rest));
        if let Some(number) = number
            && let Some(label) = label_of(text, &recent, &mut labels)
        {
            sightings.push(Sighting { label, number });
            if sightings.len() == MOST_SIGHTINGS {
                break;
            }
            recent.clear();
        } else if is_mostly_digits(word) {
            recent.clear();
        } else if !word.eq_ignore_ascii_case("data") {
            // That word stands between a label and its value in `lscpu --json`.
            if recent.len() == LABEL_WORDS {
                recent.remove(0);
            }
            recent.push(span);
        }
    }
    sightings
}

/// The longest label that ends with the last of `words`: "ext model" rather than "model".
fn label_of(text: &str, words: &[Range<usize>], labels: &mut LabelReader) -> Option<FieldLabel> {
    let last = words.last()?;
    words.iter().find_map(|first| labels.read(&text[first.start..last.end]))
}

/// A forum drops the code of an IRC colour but keeps its number, as in "12family".
fn is_mostly_digits(word: &str) -> bool {
    let letters = word.trim_start_matches(|c: char| c.is_ascii_digit());
    letters.len() < word.len() && letters.len() < "model".len()
}

/// As in "10:02", "3.5" and "Step 3/10".
fn starts_a_time_or_fraction(rest: &str) -> bool {
    matches!(rest.as_bytes(), [b':' | b'.' | b'/', b'0'..=b'9', ..])
}
