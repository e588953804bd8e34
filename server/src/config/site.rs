//! What every page says about the site as a whole.

use std::sync::OnceLock;

use crate::config::{Operator, PublicUrl};

/// A process serves one site. Keeping it here spares each page's template a field for the frame
/// that they all share.
static SITE: OnceLock<Site> = OnceLock::new();

pub(crate) struct Site {
    pub(crate) url: PublicUrl,
    pub(crate) operator: Operator,
}

impl Site {
    /// Before the first page is drawn.
    pub(crate) fn establish(self) {
        SITE.get_or_init(|| self);
    }

    pub(crate) fn get() -> &'static Self {
        SITE.get().expect("the site is established as the app starts")
    }
}
