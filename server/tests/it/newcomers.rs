//! The pages for someone who has just arrived, and for following the site from afar.

use offsetbench_report::analysis::Tunable;
use scraper::{Html, Selector};

use crate::builder::{RAPHAEL, Run, VERMEER_B0, VERMEER_B2};
use crate::harness::{Reply, Site, eventually};

fn card(page: &Reply, property: &str) -> String {
    let selector = Selector::parse(&format!("meta[property='og:{property}']")).unwrap();
    let html = Html::parse_document(page.text());
    let contents: Vec<_> = html.select(&selector).filter_map(|tag| tag.attr("content")).collect();
    assert_eq!(contents.len(), 1, "og:{property}");
    contents[0].to_owned()
}

#[test]
fn the_front_page_leads_with_each_generation_and_shows_the_gaps() {
    let site = Site::start();
    assert_eq!(site.get("/").is(200).select("#overview .gap").len(), 6);
    site.upload(&Run::clean(RAPHAEL), 1, 1);
    site.upload(&Run::affected(VERMEER_B0), 2, 2);
    site.upload(&Run::affected(VERMEER_B2).guest(), 3, 3);
    let verdicts = [
        "not measured",
        "not measured",
        "affected, 24x",
        "affected, 24x",
        "not affected",
        "not measured",
        "not measured",
    ];
    let frozen = site.freeze("/overview.svg");
    for path in ["/", "/overview", "/overview.svg", &frozen, &format!("{frozen}/overview.svg")] {
        let page = site.get(path).is(200);
        assert_eq!(page.select(".strips .verdict"), verdicts);
        // Distances 1 to 31, on each of the two affected strips.
        assert_eq!(
            page.select(".slow[x='3.4'][width='106.6'][fill-opacity='1']").len(),
            2,
            "{path}"
        );
    }
    assert!(site.get("/cpus").select("table.grid")[0].contains("such as the 5900X"));
}

#[test]
fn an_unmeasured_stepping_shows_what_its_relatives_say_as_theirs() {
    let (site, _) = Site::with_a_run();
    let page = site.get("/cpus/amd-19-21-2");
    assert_eq!(page.select(".answer"), ["Nobody has measured this yet."]);
    assert_eq!(
        page.select("#relatives .known"),
        [
            "Vermeer B0 : affected, 24x 1 machine, unconfirmed, bare metal",
            "Zen 3 : affected, 24x 1 machine, unconfirmed, bare metal"
        ]
    );
    assert!(page.links("#relatives a").contains(&"/fix".into()));
    assert!(site.get("/cpus/amd-19-21-0").select("#relatives").is_empty());
}

#[test]
fn robots_may_fetch_the_style_sheet_and_the_script() {
    let site = Site::start();
    site.get("/robots.txt").has("\nAllow: /static/\n");
    assert!(site.get("/").links("link[rel=stylesheet]")[0].starts_with("/static/"));
}

#[test]
fn the_fix_gives_one_line_for_all_that_a_reader_needs_with_its_measured_cost() {
    let site = Site::start();
    let page = site.get("/fix?cure=tuned_both_thresholds&heap=1");
    let line = format!("{}:glibc.malloc.mmap_max=0", Tunable::BOTH_OFF.setting());
    let mut commands = page.select("pre");
    commands.retain(|command| command.contains("GLIBC_TUNABLES"));
    assert_eq!(commands.len(), 4, "one each for a shell, systemd, a Dockerfile and docker run");
    assert!(commands.iter().all(|command| command.contains(&line)), "{commands:?}");
    assert_eq!(page.select("input[checked]").len(), 2);
    assert!(
        page.select("#costs tr")
            .iter()
            .any(|row| row.contains("very large") && row.contains("1.40x"))
    );
    assert!(!page.text().contains('`'));
    assert!(site.get("/fix?cure=none").select("#line").is_empty());
    assert!(site.get("/fix?cure=nonsense").body == site.get("/fix").body);

    let run = Run::both_windows(VERMEER_B0, "2.36");
    site.upload(&run, 1, 1);
    let link = site.get(&format!("/runs/{}", run.id())).links("#workaround a").remove(0);
    let advice = &site.get(&format!("/api/v1/runs/{}", run.id())).json()["advice"];
    assert!(
        site.get(&link).select("#line code")[0]
            .contains(advice["glibc_tunables"].as_str().unwrap())
    );
}

#[test]
fn the_fix_names_the_builds_that_were_measured() {
    let site = Site::start();
    site.get("/fix").is(200).has("No build has been measured");
    site.upload(&Run::affected(VERMEER_B0), 1, 1);
    let fixed = include_bytes!("../../../report/tests/fixtures/reports/zen3-glibc2.39.json");
    let mut fixed =
        Run(serde_json::from_slice(fixed).unwrap()).with("/system/distro", "Ubuntu 24.04");
    fixed = fixed.with("/system/libc/package", "2.39-0ubuntu8.4");
    site.upload(&fixed, 2, 2);
    // A CPU without a window says nothing about its build.
    site.upload(&Run::clean(RAPHAEL).with("/system/libc/version", "2.31"), 3, 3);

    let page = eventually("both builds are listed", || {
        Some(site.get("/fix")).filter(|page| page.select("#builds li").len() == 2)
    });
    assert!(page.select("#builds dd.affected")[0].starts_with("Debian 12, glibc 2.36"));
    assert!(page.select("#builds dd.not_affected")[0].starts_with("Ubuntu 24.04, glibc 2.39"));
}

#[test]
fn a_link_unfurls_with_the_finding() {
    let site = Site::start();
    let run = Run::affected(VERMEER_B0);
    site.upload(&run, 1, 1);
    let snapshot = site.freeze("/cpus/amd-19-21-0");
    for path in [
        &format!("/runs/{}", run.id()),
        "/cpus/amd-19-21-0",
        "/families/zen-3",
        "/cpus",
        "/",
        &snapshot,
    ] {
        let page = site.get(path).is(200);
        assert!(
            card(&page, "description").to_lowercase().contains(if path.starts_with("/runs") {
                "affected"
            } else {
                "slow"
            }),
            "{path}"
        );
        assert_eq!(card(&page, "url"), format!("{}{path}", site.url));
    }
    let image = card(&site.get("/"), "image");
    assert_eq!(site.get(&image).is(200).header("content-type"), "image/png");
}

#[test]
fn every_page_in_the_sites_menus_has_a_card() {
    let (site, _) = Site::with_a_run();
    let mut paths = site.get("/").links(".site a:not([href='/feed.atom'])");
    paths.extend(
        ["/overview", "/families/zen-3", "/families/zen-3/case", "/cpus/amd-19-21-0"]
            .map(String::from),
    );
    for path in paths {
        let address = format!("{}{path}", site.url);
        let page = site.get(&address).is(200);
        assert_eq!(
            page.select("head > title"),
            [format!("{} · offsetbench", card(&page, "title"))]
        );
        assert!(card(&page, "description").len() > 20, "{address}");
        assert_eq!(card(&page, "url"), address);
    }
}

#[test]
fn one_network_fills_neither_the_front_page_nor_the_lookup() {
    let site = Site::start();
    site.upload(&Run::affected(VERMEER_B2), 1, 1);
    // Every stepping of Vermeer and of Raphael.
    for signature in
        (0..16).flat_map(|stepping| [VERMEER_B0, RAPHAEL & !0xf].map(|model| model | stepping))
    {
        site.upload(&Run::clean(signature), 2, 2);
    }
    assert!(site.get("/lookup?q=Vermeer").select(".matches li").len() <= 10);
    assert!(site.get("/").select("section > .grid .row").len() <= 9);
}
