//! The parameters of a query, with errors that name the parameter and its limit.

use axum::http::Uri;
use offsetbench_report::glibc::Release;
use offsetbench_report::render::join;

use super::address::parse_family;
use super::error::Problem;
use crate::cohort::Split;

const LAST_PAGE: usize = 1_000_000;

/// Names and values in order. A name may come more than once, as `cohort` does.
pub(super) struct Parameters(Vec<(String, String)>);

impl Parameters {
    pub(super) fn of(uri: &Uri) -> Self {
        Self(
            form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes())
                .into_owned()
                .collect(),
        )
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(name, _)| name.as_str())
    }

    /// Leaves out empty values, because a form sends its empty fields too.
    pub(super) fn values(&self, wanted: &'static str) -> impl Iterator<Item = &str> {
        self.0
            .iter()
            .filter(move |(name, _)| name == wanted)
            .map(|(_, value)| value.trim())
            .filter(|value| !value.is_empty())
    }

    pub(super) fn number(
        &self,
        name: &'static str,
        default: usize,
        most: usize,
    ) -> Result<usize, Problem> {
        let Some(text) = self.values(name).last() else { return Ok(default) };
        let number = text.parse().ok().filter(|number| (1..=most).contains(number));
        number.ok_or_else(|| {
            Problem::bad_parameter(name, format!("must be a number from 1 to {most}"))
        })
    }

    pub(super) fn page(&self) -> Result<usize, Problem> {
        self.number("page", 1, LAST_PAGE)
    }

    /// The family that a page keeps to.
    pub(super) fn family(&self) -> Result<Option<String>, Problem> {
        self.values("family").last().map(parse_family).transpose()
    }

    /// The release that a page's measurements are held against.
    pub(super) fn glibc(&self) -> Result<Release, Problem> {
        let Some(version) = self.values("glibc").last() else { return Ok(Release::NEWEST) };
        Release::parse(version).filter(|release| Release::NAMED.contains(release)).ok_or_else(
            || Problem::bad_parameter("glibc", format!("must be one of {}", join(Release::NAMED))),
        )
    }

    /// The fact that a page's machines are split by.
    pub(super) fn split(&self) -> Result<Option<Split>, Problem> {
        let Some(key) = self.values("by").last() else { return Ok(None) };
        match Split::ALL.into_iter().find(|split| split.key() == key) {
            Some(split) => Ok(Some(split)),
            None => {
                let keys = Split::ALL.map(Split::key).join(", ");
                Err(Problem::bad_parameter("by", format!("must be one of {keys}")))
            }
        }
    }
}
