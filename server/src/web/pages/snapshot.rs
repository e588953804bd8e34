//! `/snapshots/{id}`.

use crate::snapshot::{self, Files};
use crate::web::address::Format;
use crate::web::app::App;
use crate::web::error::Problem;
use crate::web::rendered::{CSV, HTML, Rendered, SVG, TEXT};

pub(super) async fn render(app: &App, id: String, format: Format) -> Result<Rendered, Problem> {
    let (name, content_type) = match format {
        Format::Html => (snapshot::PAGE.into(), HTML),
        Format::Style => (snapshot::STYLE.into(), "text/css; charset=utf-8"),
        Format::Text => (snapshot::TEXT.into(), TEXT),
        Format::Csv => (snapshot::CSV.into(), CSV),
        Format::Chart(name) => (format!("{name}.svg"), SVG),
        Format::Benchtest => return Err(Problem::no_such_address()),
    };
    let stored = app.db.snapshot_files(&id).await?;
    let stored = stored.map_err(|why| Problem::absent("snapshot", why))?;
    let packed = stored.ok_or_else(|| Problem::unavailable("this snapshot is being upgraded"))?;
    let site = app.public_url.to_string();
    let render = move || {
        let file = Files::unpack(&packed).map_err(Problem::internal)?.get(&name, &site);
        Ok(Rendered::new(content_type, file.ok_or_else(Problem::no_such_address)?))
    };
    app.compute(render).await
}
