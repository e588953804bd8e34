//! Links between the pages of a long list.

use crate::web::address::Location;
use crate::web::error::Problem;

pub(super) struct Pager {
    pub(super) page: usize,
    pub(super) pages: usize,
    pub(super) previous: Option<String>,
    pub(super) next: Option<String>,
}

impl Pager {
    /// `anchor` is where on its page the list is, such as `#runs`.
    pub(super) fn new(
        location: &Location,
        page: usize,
        items: usize,
        per_page: usize,
        anchor: &str,
    ) -> Result<Self, Problem> {
        let pages = items.div_ceil(per_page).max(1);
        if page > pages {
            let rule = format!("must be a number from 1 to {pages}");
            return Err(Problem::bad_parameter("page", rule));
        }
        let href =
            |page| format!("{}{anchor}", location.clone().with("page", (page > 1).then_some(page)));
        let (previous, next) =
            ((page > 1).then(|| href(page - 1)), (page < pages).then(|| href(page + 1)));
        Ok(Self { page, pages, previous, next })
    }
}
