//! CPU identity: from CPUID leaves, or from a slug.

mod decode;
mod masking;
mod models;
mod signature;

pub use decode::{Caches, CoreKind, Cpu, Platform};
pub use masking::INVENTED_BRANDS;
pub use models::{Model, Names, family_name, is_zen_family, known_models};
pub use signature::{Signature, Vendor};
