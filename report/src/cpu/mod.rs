//! CPU identity: from CPUID leaves, from a slug, or from pasted text.

mod decode;
mod masking;
mod models;
mod paste;
mod signature;

pub use decode::{Caches, CoreKind, Cpu, Platform};
pub use masking::INVENTED_BRANDS;
pub use models::{Model, Names, family_name, is_zen_family, known_models};
pub use paste::{PASTE_LINES, Partial, Paste, PasteError, Pasted, identify};
pub use signature::{Signature, Vendor};
