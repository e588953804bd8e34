//! `/libc`: every measured build of a C library, a page at a time.

use askama::Template;
use axum::response::Response;

use super::citable::Citable;
use super::pager::Pager;
use super::surveyed;
use crate::cohort::Subject;
use crate::web::error::Problem;
use crate::web::visit::Visit;

const ROWS_PER_PAGE: usize = 100;

#[derive(Template)]
#[template(path = "libc.html")]
struct LibcPage {
    page: Citable,
    pager: Pager,
}

pub(in crate::web) async fn page(mut visit: Visit) -> Result<Response, Problem> {
    let number = visit.page_number()?;
    surveyed::answer(&visit, Subject::Libc, move |mut page, _| {
        let mut no_rows = Vec::new();
        let rows = page.document.grid_mut().map_or(&mut no_rows, |grid| &mut grid.rows);
        let pager = Pager::new(&page.location, number, rows.len(), ROWS_PER_PAGE, "")?;
        rows.drain(..(number - 1) * ROWS_PER_PAGE);
        rows.truncate(ROWS_PER_PAGE);
        Ok(LibcPage { page, pager }.to_string())
    })
    .await
}
