//! Links survive mail and typing.

use crate::harness::Site;

#[test]
fn a_link_still_works_with_what_a_sentence_or_a_typist_adds() {
    let (site, run) = Site::with_a_run();
    let (run_page, snapshot) = (format!("/runs/{}", run.id()), site.freeze("/cpus"));
    for page in [
        "/",
        "/method",
        "/privacy",
        "/data",
        "/api",
        "/lookup",
        "/compare",
        "/cpus",
        "/libc.txt",
        "/cpus/amd-19-21-0/sweep.svg",
        "/families/zen-3?by=microcode",
        "/compare?cohort=family:zen-3&cohort=cpu:amd-19-21-0",
        "/api/v1/runs?per_page=1",
        &run_page,
        &snapshot,
    ] {
        let whole = site.get(page).is(200).body;
        for ending in ["/", ".", ",", ";", ":", "!", ")", "%3E", "%3e.", "/).", "%5D", "%22", "%20"]
        {
            let address = format!("{page}{ending}");
            assert!(site.get(&address).is(200).body == whole, "{address}");
        }
    }
    for (typed, page) in [("/Method", "/method"), ("//cpus//AMD-19-21-0", "/cpus/amd-19-21-0")] {
        assert!(site.get(typed).is(200).body == site.get(page).body, "{typed}");
    }
    assert_eq!(site.freeze(&format!("{}/cpus/>;", site.url)), snapshot);
}

#[test]
fn a_link_to_a_chart_that_is_no_longer_drawn_leads_to_its_page() {
    let (site, run) = Site::with_a_run();
    let run_page = format!("/runs/{}", run.id());
    for (chart, page) in [
        ("/families/zen-3/movsb-or-vector.svg?by=libc", "/families/zen-3?by=libc"),
        ("/families/zen-3/case/choices-amd-19-21-0-virtual-32m.svg", "/families/zen-3/case"),
        ("/cpus/amd-19-21-0/suite-pipe.svg", "/cpus/amd-19-21-0"),
        (&format!("{run_page}/profiles.svg"), &run_page),
    ] {
        assert_eq!(site.get(chart).is(307).header("location"), page);
    }
    site.get("/cpus/amd-19-21-0/never-drawn.svg").is(404);
}

#[test]
fn a_page_takes_only_get_and_head_and_only_its_own_files() {
    let site = Site::start();
    assert!(site.post("/cpus", "x").is(405).header("allow").contains("GET"));
    site.get("/snapshots").is(200).has("press Cite");
    let length = site.get("/cpus").body.len().to_string();
    assert_eq!(site.request("HEAD", "/cpus", &[], b"").is(200).header("content-length"), length);
    for path in ["/cpus/amd-19-21-0/other", "/libc/a/b.svg", "/cpus/%FF", "/snapshots/ab%2Fc"] {
        site.get(path).is(404);
    }
}
