//! Picks the stretches of a text that may name a CPU, so that a long paste costs little more than
//! one reading.

use std::collections::HashSet;

use crate::products::words::{PRODUCT_LINES, words};

/// A text of up to this many bytes was typed or picked out, so that all of it may matter.
const SHORT_TEXT: usize = 300;
/// Bytes around a cue.
const BEFORE: usize = 24;
const AFTER: usize = 72;
/// For each kind of cue.
const MOST_CUES: usize = 1024;
const MOST_PASSAGES: usize = 16;

/// Part of one line.
pub(super) struct Passage<'a> {
    pub(super) text: &'a str,
    pub(super) words: Vec<String>,
    /// Whether it is nearly all that was typed, so that a bare number or code name is meant.
    pub(super) is_whole_question: bool,
}

/// What makes a word worth a look. Each kind has its own allowance, so that a log full of
/// "intel" cannot crowd out its one "Ryzen".
#[derive(Default)]
struct Cues {
    product_lines: Vec<usize>,
    companies: Vec<usize>,
    part_numbers: Vec<usize>,
}

pub(super) fn passages(text: &str) -> Vec<Passage<'_>> {
    let text = text.trim();
    if text.len() <= SHORT_TEXT {
        let is_whole_question = words(text).len() <= 8;
        let passage = |text| Passage { text, words: words(text), is_whole_question };
        return text.lines().map(passage).collect();
    }
    let Cues { product_lines, companies, part_numbers } = Cues::find(text);
    let mut seen = HashSet::new();
    let mut passages = Vec::new();
    for cues in [product_lines, companies, part_numbers] {
        let new = cues.into_iter().map(|cue| around(text, cue)).filter(|text| seen.insert(*text));
        let passage = |text| Passage { text, words: words(text), is_whole_question: false };
        passages.extend(new.take(MOST_PASSAGES).map(passage));
    }
    passages
}

impl Cues {
    fn find(text: &str) -> Self {
        let mut cues = Self::default();
        let mut start = 0;
        for word in text.as_bytes().split(|byte| !byte.is_ascii_alphanumeric()) {
            if let Some(list) = cues.list_for(word)
                && list.len() < MOST_CUES
            {
                list.push(start);
            }
            start += word.len() + 1;
        }
        cues
    }

    fn list_for(&mut self, word: &[u8]) -> Option<&mut Vec<usize>> {
        let is_among =
            |names: &[&str]| names.iter().any(|name| word.eq_ignore_ascii_case(name.as_bytes()));
        match word {
            [] | [_] => None,
            _ if is_instance_size(word) => Some(&mut self.part_numbers),
            [b'0'..=b'9', ..] => looks_like_a_part(word).then_some(&mut self.part_numbers),
            [b'z', b'n', b'v', b'e', b'r', _] => Some(&mut self.product_lines),
            // Most uses of "core" are not a product's.
            _ if is_among(&["amd", "intel", "core", "march", "mtune", "apple", "zen"]) => {
                Some(&mut self.companies)
            }
            _ if is_among(&PRODUCT_LINES) => Some(&mut self.product_lines),
            _ => None,
        }
    }
}

/// Four or five digits and a short suffix, as in "5950X" and "5800X3D".
pub(super) fn looks_like_a_part(word: &[u8]) -> bool {
    let digits = word.iter().take_while(|byte| byte.is_ascii_digit()).count();
    matches!(digits, 4 | 5) && matches!(word.len() - digits, 1..=3)
}

/// What stands beside a cloud's type of instance: "m6a.4xlarge", "n2-standard-8", "Standard_D4s_v5".
pub(super) fn is_instance_size(word: &[u8]) -> bool {
    word.ends_with(b"large")
        || matches!(
            word,
            b"standard"
                | b"Standard"
                | b"highmem"
                | b"highcpu"
                | b"metal"
                | b"medium"
                | b"small"
                | b"micro"
        )
}

/// The whole words near `cue` in its line.
fn around(text: &str, cue: usize) -> &str {
    let is_break = |c: char| matches!(c, '\n' | '\r');
    let is_in_word = |c: char| c.is_alphanumeric();
    let before = &text[text.ceil_char_boundary(cue.saturating_sub(BEFORE))..cue];
    let before = match before.rsplit_once(is_break) {
        Some((_, line_start)) => line_start,
        None if before.len() == cue => before,
        None => before.trim_start_matches(is_in_word),
    };
    let after = &text[cue..text.floor_char_boundary(cue + AFTER)];
    let after = match after.split_once(is_break) {
        Some((line_end, _)) => line_end,
        None if cue + after.len() == text.len() => after,
        None => after.trim_end_matches(is_in_word),
    };
    &text[cue - before.len()..cue + after.len()]
}
