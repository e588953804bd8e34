//! A filter that is ignored would give a script the whole list in place of the part that it asked
//! for. So a route takes only the query parameters that its description names.

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::{MatchedPath, Request, State};
use axum::middleware::Next;
use axum::response::Response;
use offsetbench_report::Text;
use offsetbench_report::render::join;
use utoipa::openapi::path::{Operation, Parameter, ParameterIn};
use utoipa::openapi::{OpenApi, RefOr};

use crate::web::error::Problem;
use crate::web::parameters::Parameters;

/// For each route that can be read, the names of its query parameters.
#[derive(Clone)]
pub(super) struct KnownParameters(Arc<HashMap<String, Vec<String>>>);

impl From<&OpenApi> for KnownParameters {
    fn from(description: &OpenApi) -> Self {
        let routes = description.paths.paths.iter();
        let readable = routes
            .filter_map(|(route, item)| Some((route.clone(), query_names(item.get.as_ref()?))));
        Self(Arc::new(readable.collect()))
    }
}

fn query_names(operation: &Operation) -> Vec<String> {
    let parameters = operation.parameters.iter().flatten();
    let name_in_query = |parameter: &RefOr<Parameter>| match parameter {
        RefOr::T(Parameter { name, parameter_in: ParameterIn::Query, .. }) => Some(name.clone()),
        _ => None,
    };
    parameters.filter_map(name_in_query).collect()
}

pub(super) async fn refuse_unknown(
    State(KnownParameters(known)): State<KnownParameters>,
    route: MatchedPath,
    parameters: Parameters,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    if request.method().is_safe()
        && let Some(known) = known.get(route.as_str())
        && let Some(unknown) = parameters.names().find(|name| !known.iter().any(|own| own == name))
    {
        let taken = if known.is_empty() { "none".into() } else { join(known) };
        return Err(Problem::bad_parameter(
            &format!("{:.60}", Text::lossy(unknown)),
            format!("is not a parameter of this address, which takes {taken}"),
        ));
    }
    Ok(next.run(request).await)
}
