//! What a run means, and what to do about it.

use offsetbench_report::analysis::{Analysis, CureSetting};
use offsetbench_report::glibc::Release;
use offsetbench_report::render::{self, Advice, Form, Meaning, Outlook};

use super::parts::{BOLD, headline, titled};
use crate::terminal::layout::paragraph;
use crate::terminal::style::Style;

pub(super) const ALTERED: &str = "Tunables or a preloaded library were in force, so what this run \
    says of memcpy does not hold for this libc build as shipped.";

/// Where an affected reader goes next.
pub(super) struct NextSteps<'a> {
    /// `offsetbench check`, as this program was called.
    pub(super) check_command: String,
    /// The address of the server, if one is known.
    pub(super) site: Option<&'a str>,
}

pub(super) fn what_it_means(analysis: &Analysis<'_>, meaning: &Meaning, style: Style) -> String {
    let mut text = headline(meaning, style) + &paragraph(&meaning.text);
    text.extend(masking_note(analysis).as_deref().map(paragraph));
    if analysis.report.system.libc.as_ref().is_some_and(|libc| libc.altered()) {
        text += &paragraph(ALTERED);
    }
    text
}

pub(super) fn masking_note(analysis: &Analysis<'_>) -> Option<String> {
    analysis.cpu.masked.then(|| format!("This CPU is masked: {}.", render::MASKED))
}

/// `None` when there is nothing to do.
pub(super) fn what_to_do(
    analysis: &Analysis<'_>,
    meaning: &Meaning,
    next: &NextSteps<'_>,
    style: Style,
) -> Option<String> {
    let mut steps = Vec::new();
    if meaning.outlook == Outlook::Affected {
        let text = paragraph("See whether a program of yours pays for it, and where:");
        steps.push(text + &command(&next.check_command, style));
    }
    steps.extend(render::advice(analysis).iter().map(|advice| advice_lines(advice, style)));
    if steps.is_empty() {
        return None;
    }
    steps.extend(cure_elsewhere(analysis));
    if let Some(site) = next.site {
        let path = render::fix_path(analysis);
        steps.push(format!(
            "For the other cures, and the glibc releases that need none:\n  {site}{path}\n"
        ));
    }
    Some(titled("What to do", &steps.join("\n"), style))
}

/// The cure for programs that no shell starts.
fn cure_elsewhere(analysis: &Analysis<'_>) -> Option<String> {
    let setting = CureSetting::Tunable(analysis.cure?.tunable);
    let release = analysis.report.system.libc.as_ref().and_then(Release::of);
    let mut forms = vec![Form::Systemd, Form::DockerRun];
    if release.is_some_and(Release::reads_tunables_conf) {
        forms.push(Form::TunablesConf);
    }
    let mut text =
        paragraph("Elsewhere, the setting for memcpy replaces any earlier GLIBC_TUNABLES.");
    for form in forms {
        text += &paragraph(form.label());
        text.extend(form.of(&[setting])?.lines().map(|line| format!("  {line}\n")));
    }
    Some(text)
}

pub(super) fn advice_lines(advice: &Advice, style: Style) -> String {
    let mut lines = paragraph(&advice.text);
    if let Some(line) = &advice.command {
        lines += &command(line, style);
    }
    if let Some(evidence) = &advice.evidence {
        lines += &format!("\n{}", evidence.to_text());
    }
    lines
}

/// Never wrapped, so that it can be pasted.
pub(super) fn command(line: &str, style: Style) -> String {
    format!("  {}\n", style.paint(BOLD, line))
}
