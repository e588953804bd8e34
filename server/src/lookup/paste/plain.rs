//! Takes out of a paste what a terminal or an editor put in.

use offsetbench_report::visible;

/// How the escape character arrives: as itself, or as `cat -v`, JSON and browsers show it.
const ESCAPES: [&str; 5] = ["\u{1b}[", "^[[", "\\u001b[", "\u{241b}[", "\u{fffd}["];
/// inxi colours its output for IRC when it is not run from a terminal.
const IRC_COLOUR: char = '\u{3}';

pub(super) fn plain_text(bytes: &[u8]) -> String {
    let mut text = encoding_rs::UTF_8.decode(bytes).0.into_owned();
    for escape in ESCAPES {
        if text.contains(escape) {
            text = without_sequences(&text, escape);
        }
    }
    if text.contains(IRC_COLOUR) {
        text = without_irc_colours(&text);
    }
    // A log line, or a string in JSON, holds its line breaks and tabs in this form.
    if text.contains('\\') {
        text = text.replace("\\n", "\n").replace("\\t", " ").replace("\\r", " ");
    }
    if text.is_ascii() { text } else { visible(&text).chars().map(narrowed).collect() }
}

/// East Asian input methods type ASCII's letters, digits and signs at twice the width.
fn narrowed(character: char) -> char {
    match character {
        '\u{ff01}'..='\u{ff5e}' => char::from(b'!' + (u32::from(character) - 0xff01) as u8),
        '\u{3000}' => ' ',
        _ => character,
    }
}

/// A control sequence is `escape`, any parameters, and one final character.
fn without_sequences(text: &str, escape: &str) -> String {
    let mut pieces = text.split(escape);
    let mut plain = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let after_parameters = piece.trim_start_matches(|c| matches!(c, '0'..='9' | ';' | '?'));
        plain += after_parameters
            .strip_prefix(|c: char| c.is_ascii_alphabetic())
            .unwrap_or(after_parameters);
    }
    plain
}

/// The code is followed by a colour of two digits, or by none where the colour ends.
fn without_irc_colours(text: &str) -> String {
    let mut pieces = text.split(IRC_COLOUR);
    let mut plain = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let has_colour = matches!(piece.as_bytes(), [b'0'..=b'9', b'0'..=b'9', ..]);
        plain += if has_colour { &piece[2..] } else { piece };
    }
    plain
}
