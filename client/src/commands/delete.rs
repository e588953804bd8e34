use anyhow::{Context, Result, bail};
use uuid::Uuid;

use super::{Usage, chosen_server, no_server};
use crate::cli::Delete;
use crate::remote::{Deletion, Remote, ServerUrl, is_credential};
use crate::state::{Publication, State};
use crate::terminal::{self, tell};

pub(super) fn delete(options: &Delete, state: &State) -> Result<()> {
    let token = options.token.as_deref().map(str::trim);
    if token.is_some_and(|token| !is_credential(token)) {
        bail!(Usage("a token is 32 to 128 letters and digits, as printed after the upload".into()));
    }
    let targets = targets(options, state)?;
    if let [only] = targets.as_slice() {
        return withdraw(only, token, state);
    }
    let outcomes = targets.iter().map(|target| withdraw(target, token, state));
    let failed =
        outcomes.filter_map(Result::err).inspect(|e| tell(&format!("offsetbench: {e:#}"))).count();
    match (targets.len(), failed) {
        (0, _) => tell("This machine has published nothing."),
        (_, 0) => {}
        (all, _) => bail!("{failed} of {all} runs were not deleted"),
    }
    Ok(())
}

fn targets(options: &Delete, state: &State) -> Result<Vec<Publication>> {
    let mut known = state.publications();
    known.retain(|it| options.server.as_ref().is_none_or(|server| it.server == *server));
    let Some(run) = &options.run else { return Ok(known) };

    let (id, site) = parse_run(run)
        .ok_or_else(|| Usage(format!("{run} is neither a run's id nor its address")))?;
    // The page's address can differ from the one that took the upload.
    let is_on = |it: &Publication, site: &ServerUrl| {
        it.server == *site
            || it
                .url
                .as_deref()
                .and_then(parse_run)
                .is_some_and(|page| page.1.as_ref() == Some(site))
    };
    known.retain(|it| it.id == id && site.as_ref().is_none_or(|site| is_on(it, site)));
    if known.is_empty() {
        let server = chosen_server(options.server.as_ref().or(site.as_ref()), state)?;
        known.push(Publication {
            id,
            server: server.ok_or_else(no_server)?,
            url: None,
            token: None,
        });
    }
    Ok(known)
}

fn parse_run(text: &str) -> Option<(Uuid, Option<ServerUrl>)> {
    match text.trim().rsplit_once("/runs/") {
        Some((site, rest)) => {
            let id = rest.split(['.', '/', '?', '#']).next()?.parse().ok()?;
            Some((id, Some(site.trim_end_matches("/api/v1").parse().ok()?)))
        }
        None => Some((text.trim().parse().ok()?, None)),
    }
}

fn withdraw(target: &Publication, token: Option<&str>, state: &State) -> Result<()> {
    let Publication { id, server, .. } = target;
    let stored = || target.token.clone().or_else(|| state.key(server).ok().flatten());
    let credential = token.map(str::to_owned).or_else(stored).with_context(|| {
        format!("this machine has no key for {server}; pass the token printed after the upload with --token")
    })?;
    let deletion = Remote::new(server)?.delete(*id, &credential).map_err(|failure| {
        let state = if failure.maybe_done { "may not be" } else { "was not" };
        anyhow::anyhow!("run {id} {state} deleted: {failure}")
    })?;
    let was_unanswered = target.url.is_none() && state.publications().contains(target);
    let outcome = match deletion {
        Deletion::Done => "is deleted from",
        Deletion::AlreadyGone => "was already deleted from",
        Deletion::Unknown if was_unanswered => "never reached",
        Deletion::Unknown => bail!("{server} has no run {id}"),
    };
    state.forget(target);
    terminal::print(&format!("Run {id} {outcome} {server}\n"))
}
