//! What does not depend on the data. It is rendered once, and served with the database down too.

use std::sync::{Arc, LazyLock};

use askama::Template;
use axum::Router;
use axum::http::HeaderMap;
use axum::routing::get;
use serde_json::Value;
use sha2::{Digest, Sha256};
use utoipa::openapi::OpenApi;

use crate::config::PublicUrl;
use crate::web::app::App;
use crate::web::rendered::{HTML, Lifetime, Rendered, SVG, TEXT};

pub(super) const STYLE: &str = include_str!("../../../../static/site.css");
const SCRIPT: &str = include_str!("../../../../static/site.js");
/// Each split of each page is another rendering, and the dump is gigabytes.
const ROBOTS: &str = "User-agent: *\nAllow: /feed.atom\nAllow: /static/\nDisallow: /*?\nDisallow: /data/\nDisallow: /download/\n";

/// Goes into the addresses of the style sheet and the script, so that an upgrade is seen at once.
pub(in crate::web) fn assets_version() -> &'static str {
    static VERSION: LazyLock<String> =
        LazyLock::new(|| hex::encode(&Sha256::digest([STYLE, SCRIPT].concat())[..4]));
    &VERSION
}

#[derive(Template)]
#[template(path = "method.html")]
struct Method;

#[derive(Template)]
#[template(path = "privacy.html")]
struct Privacy;

#[derive(Template)]
#[template(path = "data.html")]
struct Data<'a> {
    site: &'a PublicUrl,
}

#[derive(Template)]
#[template(path = "api.html")]
struct Api {
    operations: Vec<Operation>,
    uploads_per_hour: u32,
}

struct Operation {
    method: String,
    path: String,
    summary: String,
    description: String,
    parameters: Vec<(String, String)>,
    responses: Vec<(String, String)>,
}

pub(in crate::web) fn fixed(app: &App, description: &OpenApi) -> Router<Arc<App>> {
    let api =
        Api { operations: operations(description), uploads_per_hour: app.config.uploads_per_hour };
    let files = [
        ("/method", Rendered::new(HTML, Method.to_string())),
        ("/privacy", Rendered::new(HTML, Privacy.to_string())),
        ("/data", Rendered::new(HTML, Data { site: &app.public_url }.to_string())),
        ("/api", Rendered::new(HTML, api.to_string())),
        ("/api/v1/openapi.json", Rendered::json(description)),
        ("/robots.txt", Rendered::new(TEXT, ROBOTS)),
        ("/copies.c", Rendered::new(TEXT, include_str!("../../../../static/copies.c"))),
        ("/static/site.css", Rendered::new("text/css; charset=utf-8", STYLE)),
        ("/static/site.js", Rendered::new("text/javascript; charset=utf-8", SCRIPT)),
        ("/static/icon.svg", Rendered::new(SVG, include_str!("../../../../static/icon.svg"))),
        // Chats and trackers show no SVG beside a link.
        (
            "/static/icon.png",
            Rendered::new("image/png", include_bytes!("../../../../static/icon.png")),
        ),
        // Browsers ask for it beside text and charts, which cannot name an icon.
        ("/favicon.ico", Rendered::new(SVG, include_str!("../../../../static/icon.svg"))),
    ];
    files.into_iter().fold(Router::new(), |router, (path, file)| {
        router.route(
            path,
            get(async move |headers: HeaderMap| file.respond(&headers, Lifetime::Settled)),
        )
    })
}

fn operations(description: &OpenApi) -> Vec<Operation> {
    let paths = serde_json::to_value(&description.paths).unwrap_or_default();
    let text = |value: &Value| value.as_str().unwrap_or_default().replace('`', "");
    let entries = |value: &Value| value.as_object().cloned().unwrap_or_default();
    let mut operations = Vec::new();
    for (path, methods) in entries(&paths) {
        for (method, operation) in entries(&methods) {
            let in_query = operation["parameters"]
                .as_array()
                .into_iter()
                .flatten()
                .filter(|parameter| parameter["in"] == "query");
            operations.push(Operation {
                method: method.to_uppercase(),
                path: path.clone(),
                summary: text(&operation["summary"]),
                description: text(&operation["description"]),
                parameters: in_query
                    .map(|parameter| (text(&parameter["name"]), text(&parameter["description"])))
                    .collect(),
                responses: entries(&operation["responses"])
                    .into_iter()
                    .map(|(status, response)| (status, text(&response["description"])))
                    .collect(),
            });
        }
    }
    operations
}
