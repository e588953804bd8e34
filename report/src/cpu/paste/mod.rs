//! Finds the stepping in text as it arrives in bug reports: translated, quoted, re-spaced,
//! coloured, behind timestamps, or as JSON.
//!
//! `lscpu` and `/proc/cpuinfo` give a field a line, and [`listing`] reads them. Where that finds
//! nothing whole, [`prose`] looks for labelled numbers anywhere, as other tools print them.

mod findings;
mod labels;
mod listing;
mod plain;
mod prose;
mod sightings;

pub use self::findings::{PASTE_LINES, Partial, PasteError, Pasted};
use self::listing::FieldListing;
use self::plain::plain_text;
use self::prose::Prose;
use super::signature::Signature;

/// All that a paste says about its CPU in numbers.
#[derive(Clone, Debug)]
pub struct Paste {
    /// Without colour codes and invisible characters.
    pub text: String,
    pub identified: Result<Pasted, PasteError>,
    /// What is known although the stepping is not.
    pub partial: Partial,
    /// The first few steppings, where the text gives more than one.
    pub several: Vec<Signature>,
}

/// `bytes` are UTF-8, or UTF-16 with a byte order mark.
pub fn identify(bytes: &[u8]) -> Result<Pasted, PasteError> {
    Paste::read(bytes).identified
}

impl Paste {
    /// Takes time in proportion to the length of `bytes`.
    pub fn read(bytes: &[u8]) -> Self {
        let mut paste = Self {
            text: plain_text(bytes),
            identified: Err(PasteError::TooManyLines),
            partial: Partial::default(),
            several: Vec::new(),
        };
        let count = |ending| paste.text.bytes().filter(|&byte| byte == ending).count();
        if count(b'\n').max(count(b'\r')) > PASTE_LINES {
            return paste;
        }

        let listing = FieldListing::read(&paste.text);
        paste.identified = listing.identify();
        let listing_error = match &paste.identified {
            Ok(_) => return paste,
            Err(error) => error.clone(),
        };

        let prose = Prose::read(&paste.text);
        let signatures = prose.signatures();
        paste.identified = match (&signatures[..], listing_error) {
            (_, error @ PasteError::Several(_)) => Err(error),
            ([_, _, ..], _) => Err(PasteError::Several("CPU")),
            ([only], _) => Ok(Pasted::of(*only)),
            ([], _) if prose.names_another_architecture => Err(PasteError::NotX86),
            ([], error) => {
                let in_prose = prose.partial();
                paste.partial = listing.partial().or(in_prose);
                match error {
                    PasteError::Unreadable(_) => Err(error),
                    _ if in_prose.lacks_only_the_stepping() => {
                        Err(PasteError::Missing(vec!["stepping"]))
                    }
                    _ => Err(error),
                }
            }
        };
        if signatures.len() > 1 {
            paste.several = signatures;
        }
        paste
    }
}
