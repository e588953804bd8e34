//! A request for a page or an answer of the API that depends on the data.

use std::sync::Arc;

use axum::extract::{FromRequestParts, RawPathParams};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use futures_util::FutureExt;
use serde::Serialize;

use super::address::{Format, Location};
use super::app::App;
use super::error::Problem;
use super::parameters::Parameters;
use super::rendered::{Lifetime, Rendered, Rendering};
use crate::cohort::Index;
use crate::lookup::{Target, recognised};

pub(super) struct Visit {
    pub(super) app: Arc<App>,
    /// The route's `{id}`, without a format's suffix. It is empty if the route has none.
    pub(super) id: String,
    pub(super) format: Format,
    pub(super) parameters: Parameters,
    /// Whatever the page depends on besides its canonical address. It is part of the cache key.
    pub(super) variant: String,
    pub(super) lifetime: Lifetime,
    headers: HeaderMap,
}

impl FromRequestParts<Arc<App>> for Visit {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Problem> {
        let segments = RawPathParams::from_request_parts(parts, app).await;
        let segments = segments.map_err(|_| Problem::no_such_address())?;
        let segment =
            |wanted| segments.iter().find(|(name, _)| *name == wanted).map(|(_, value)| value);
        let id = segment("id").unwrap_or_default();
        // axum has no `{id}.txt` routes, so the suffix is split off here.
        let (id, format) = match segment("file") {
            Some(file) => (id, Format::of_file(file).ok_or_else(Problem::no_such_address)?),
            None => (Format::split_suffix(id).0, Format::split_suffix(parts.uri.path()).1),
        };
        Ok(Self {
            app: app.clone(),
            id: id.into(),
            format,
            parameters: Parameters::of(&parts.uri),
            variant: String::new(),
            lifetime: Lifetime::Live,
            headers: std::mem::take(&mut parts.headers),
        })
    }
}

impl Visit {
    /// Which page of a long list is wanted. Only the HTML has pages, and the other formats are whole.
    pub(super) fn page_number(&mut self) -> Result<usize, Problem> {
        let number = self.parameters.page()?;
        if number > 1 && self.format == Format::Html {
            self.variant += &format!(" page {number}");
        }
        Ok(number)
    }

    /// If a lookup led here, a sentence on what it recognised. Only the HTML shows that.
    pub(super) fn recognised(&mut self, target: &Target) -> Option<String> {
        let found = self.parameters.values("found").last().filter(|_| self.format == Format::Html);
        let sentence = recognised(target, found?)?;
        self.variant += &format!(" {sentence}");
        Some(sentence)
    }

    /// Answers with the page at `location`. `rendering` runs only if the cache does not have it.
    pub(super) async fn answer(
        &self,
        location: &Location,
        rendering: Rendering<'_>,
    ) -> Result<Response, Problem> {
        match self.cached(&(location.in_format(&self.format) + &self.variant), rendering).await {
            Err(problem) if problem.status == StatusCode::NOT_FOUND && self.format.is_retired() => {
                Ok(Redirect::temporary(&location.to_string()).into_response())
            }
            answer => answer,
        }
    }

    /// The same for an answer that has only one format. `key` names all that it depends on.
    pub(super) async fn cached(
        &self,
        key: &str,
        rendering: Rendering<'_>,
    ) -> Result<Response, Problem> {
        Ok(self.app.cached(key, rendering).await?.respond(&self.headers, self.lifetime))
    }

    /// The same for an answer that needs nothing but the index.
    pub(super) async fn of_index(
        &self,
        key: &str,
        render: impl FnOnce(&Index) -> Result<Rendered, Problem> + Send,
    ) -> Result<Response, Problem> {
        self.cached(key, self.app.catalog.read(render).boxed()).await
    }

    /// Answers without the cache.
    pub(super) async fn json(&self, value: impl Serialize) -> Response {
        self.app.compute(move || Rendered::json(&value)).await.respond(&self.headers, self.lifetime)
    }
}
