//! `/overview`, `/cpus`, `/cpus/{slug}`, `/families/{slug}` and its case, `/libc`, `/thresholds`
//! and `/compare`.

use offsetbench_report::glibc::Release;

use super::citable::Citable;
use super::compare::Choices;
use super::controls::{CiteButton, Controls, Link, compare_link, trail_to_family};
use super::pager::Pager;
use super::run_list::RunList;
use crate::cohort::{Index, Member, Split, Subject, Survey};
use crate::document::{Document, family_title, sheet, what_is_known};
use crate::products::known_as;
use crate::web::address::{Format, View};
use crate::web::app::App;
use crate::web::citing::Shown;
use crate::web::error::Problem;
use crate::web::rendered::Rendered;
use crate::web::surveys;

const ROWS_PER_PAGE: usize = 100;

pub(super) async fn render(
    app: &App,
    subject: Subject,
    page: usize,
    format: Format,
) -> Result<Rendered, Problem> {
    if format == Format::Html {
        return render_html(app, subject, page, None).await;
    }
    let survey = survey(app, &subject).await?;
    let (site, location) = (app.public_url.clone(), View::from(subject).location());
    let render = move || {
        let (document, controls) = (Document::of_survey(&survey), Controls::default());
        let page = Citable { site, location, document, controls };
        page.in_format(&format, |source, document| source.csv_of(sheet(&survey, document)))
    };
    app.compute(render).await
}

/// `notice` stands above the figures.
pub(super) async fn render_html(
    app: &App,
    subject: Subject,
    page: usize,
    notice: Option<&'static str>,
) -> Result<Rendered, Problem> {
    let survey = survey(app, &subject).await?;
    let (site, location) = (app.public_url.clone(), View::from(subject.clone()).location());
    let controls = app.catalog.read(move |index| controls(index, &subject, page)).await?;
    let render = move || {
        let mut document = Document::of_survey(&survey);
        let cite = (!controls.has_single_runs).then(|| CiteButton {
            path: location.to_string(),
            shown: Shown::of(&survey, &document),
        });
        let pager = turn_to_page(&survey, &mut document, page)?;
        let controls = Controls { cite, notice, pager, ..controls };
        Citable { site, location, document, controls }
            .in_format(&Format::Html, |_, _| String::new())
    };
    app.compute(render).await
}

/// Only the list of builds has pages. Its text, its CSV and its snapshots are whole.
fn turn_to_page(
    survey: &Survey,
    document: &mut Document,
    page: usize,
) -> Result<Option<Pager>, Problem> {
    if survey.subject != Subject::Libc {
        return Ok(None);
    }
    let mut no_rows = Vec::new();
    let rows = document.grid_mut().map_or(&mut no_rows, |grid| &mut grid.rows);
    let pager = Pager::new(&survey.subject, page, rows.len(), ROWS_PER_PAGE, "")?;
    rows.drain(..(page - 1) * ROWS_PER_PAGE);
    rows.truncate(ROWS_PER_PAGE);
    Ok(Some(pager))
}

async fn survey(app: &App, subject: &Subject) -> Result<Survey, Problem> {
    let runs = subject.runs();
    if !runs.is_empty() {
        let find_missing = |index: &Index| runs.into_iter().find(|&id| index.find(id).is_none());
        if let Some(missing) = app.catalog.read(find_missing).await {
            return Err(Problem::absent("run", app.db.why_absent(missing).await?));
        }
    }
    surveys::survey(app, subject.clone()).await
}

fn controls(index: &Index, subject: &Subject, page: usize) -> Result<Controls, Problem> {
    let mut controls = Controls::default();
    match subject {
        Subject::Overview | Subject::Matrix | Subject::Libc => {}
        Subject::Thresholds { family, glibc } => {
            controls.releases = release_links(*glibc, |glibc| Subject::Thresholds {
                family: family.clone(),
                glibc,
            });
            if let Some(slug) = family {
                controls.trail = trail_to_thresholds(slug);
                controls.actions = vec![case_link(slug, *glibc)];
            }
        }
        Subject::Case { family, .. } => {
            controls.trail = trail_to_thresholds(family);
        }
        Subject::Compare(members) => {
            controls.choices = Some(Choices::new(index, members));
            controls.has_single_runs = !subject.runs().is_empty();
        }
        Subject::Family { slug, by } => {
            controls.trail = vec![Link::new("All CPUs", "/cpus")];
            controls.splits =
                split_links("Stepping", *by, |by| Subject::Family { slug: slug.clone(), by });
            controls.actions =
                vec![case_link(slug, Release::NEWEST), compare_link(Member::Family(slug.clone()))];
            controls.feed = Some(format!("/feed.atom?family={slug}"));
            let families = index.unmeasured();
            let own = families.into_iter().find(|family| family.slug == *slug);
            controls.wanted = own.map(|family| family.steppings).unwrap_or_default();
        }
        &Subject::Cpu { signature, by } => {
            controls.trail = trail_to_family(signature);
            controls.splits = split_links("Nothing", by, |by| Subject::Cpu { signature, by });
            controls.actions = vec![compare_link(Member::Cpu(signature))];
            controls.known_as = known_as(signature);
            controls.feed = Some(format!("/feed.atom?family={}", signature.family_slug()));
            controls.relatives = what_is_known(index, signature);
            controls.relatives.retain(|known| known.whose.is_some());
            controls.runs = Some(RunList::new(index, subject, signature, page)?);
        }
    }
    Ok(controls)
}

fn trail_to_thresholds(slug: &str) -> Vec<Link> {
    let family = Link::new(family_title(slug), format!("/families/{slug}"));
    vec![Link::new("All thresholds", "/thresholds"), family]
}

fn case_link(slug: &str, glibc: Release) -> Link {
    Link::new("Case for glibc", View::from(Subject::Case { family: slug.into(), glibc }).location())
}

fn release_links(current: Release, subject_for: impl Fn(Release) -> Subject) -> Vec<Link> {
    let link = |&glibc: &Release| Link {
        is_current: glibc == current,
        ..Link::new(glibc, View::from(subject_for(glibc)).location())
    };
    Release::NAMED.iter().rev().map(link).collect()
}

/// `unsplit` is the label of the link that splits by no fact.
fn split_links(
    unsplit: &'static str,
    current: Option<Split>,
    subject_by: impl Fn(Option<Split>) -> Subject,
) -> Vec<Link> {
    let link = |by: Option<Split>| Link {
        label: by.map_or(unsplit, Split::title).into(),
        href: View::from(subject_by(by)).location().to_string(),
        is_current: by == current,
    };
    [None].into_iter().chain(Split::ALL.map(Some)).map(link).collect()
}
