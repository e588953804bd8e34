//! Finds each number that follows a label, wherever in a line it stands.

use std::ops::Range;

use super::labels::{Label, LabelReader};

/// "Famille de processeur" has the most.
const LABEL_WORDS: usize = 3;
/// A whole log may mention as many. The rest of a text that has more is not about a CPU.
const MOST_FIELDS: usize = 10_000;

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
    fn parse(word: &str, rest: &str) -> Option<Self> {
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

    pub(super) fn certain(number: u64) -> Self {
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
pub(super) struct Field {
    pub(super) label: Label,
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
pub(super) fn fields(text: &str) -> Vec<Field> {
    let mut labels = LabelReader::default();
    let mut fields = json_fields(text, &mut labels);
    // The words since the last number, the newest last.
    let mut recent: Vec<Range<usize>> = Vec::new();
    for span in words(text) {
        let (word, rest) = (&text[span.clone()], &text[span.end..]);
        let number = Number::parse(word, rest).filter(|_| !starts_a_time_or_fraction(rest));
        if let Some(number) = number
            && let Some(label) = label_of(text, &recent, &mut labels)
        {
            fields.push(Field { label, number });
            if fields.len() >= MOST_FIELDS {
                break;
            }
            recent.clear();
        } else if is_mostly_digits(word) {
            recent.clear();
        } else {
            if recent.len() == LABEL_WORDS {
                recent.remove(0);
            }
            recent.push(span);
        }
    }
    fields
}

/// `lscpu --json` is read as text, because mail quoting leaves it no longer JSON.
fn json_fields(text: &str, labels: &mut LabelReader) -> Vec<Field> {
    let field = |entry: &str| {
        // Between quotes come the key, the colon and then the value.
        let value_of =
            |key| entry.split('"').skip_while(|piece| !piece.eq_ignore_ascii_case(key)).nth(2);
        let label = labels.read(value_of("field")?)?;
        Some(Field { label, number: Number::parse(value_of("data")?, "")? })
    };
    text.split(['{', '}']).filter_map(field).take(MOST_FIELDS).collect()
}

/// The longest label that ends with the last of `words`: "ext model" rather than "model".
fn label_of(text: &str, words: &[Range<usize>], labels: &mut LabelReader) -> Option<Label> {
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
