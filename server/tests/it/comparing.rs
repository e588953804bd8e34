//! Choosing cohorts: the compare form, and families named by number.

use crate::builder::{RAPHAEL, Run, VERMEER_B0};
use crate::harness::Site;

fn encoded(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

#[test]
fn the_form_takes_a_runs_address_however_it_was_copied() {
    let (site, run) = Site::with_a_run();
    for ending in ["", "/", ".txt", ".csv", "#sizes", "/sweep.svg", "?utm=x", ">.", "/ "] {
        let address = encoded(&format!("{}/runs/{}{ending}", site.url, run.id()));
        let page = site.get(&format!("/compare?cohort={address}&cohort=family:zen-4")).is(200);
        assert_eq!(page.links(".grid th a")[0], format!("/runs/{}", run.id()), "{ending}");
    }
}

#[test]
fn an_error_keeps_what_was_chosen_and_typed() {
    let site = Site::start();
    let unknown = Run::clean(RAPHAEL).id().to_owned();
    for (typed, status, cause) in [
        ("<b>my laptop", 400, "No run goes by"),
        (&unknown, 404, "No run has this id"),
        ("", 400, "Choose 2 to 6"),
    ] {
        let page = site.get(&format!("/compare?cohort=cpu:amd-19-61-2&cohort={}", encoded(typed)));
        let page = page.is(status).has(cause);
        assert_eq!(page.select("option[selected]"), ["Raphael / Dragon Range B2 (amd-19-61-2)"]);
        assert_eq!(
            page.select(&format!("input[name=cohort][value='{typed}']")).len(),
            1,
            "{typed}"
        );
    }
}

#[test]
fn the_form_takes_the_short_id_that_pages_show() {
    let (site, run) = Site::with_a_run();
    let whole = format!("/compare?cohort=family:zen-4&cohort=run:{}", run.id());
    let shown = site.get(&whole).select(".row th a").remove(1);
    for typed in [&shown, &run.id()[..8], &run.id()[..8].to_uppercase()] {
        let reply =
            site.get(&format!("/compare?cohort=family:zen-4&cohort=&cohort={}", encoded(typed)));
        assert_eq!(reply.is(303).header("location"), whole);
    }
}

#[test]
fn the_form_takes_several_runs_in_its_box_and_keeps_all_that_it_cannot_find() {
    let (site, runs) = (Site::start(), [Run::affected(VERMEER_B0), Run::clean(RAPHAEL)]);
    site.upload(&runs[0], 1, 1);
    site.upload(&runs[1], 2, 2);
    let [one, other] = [runs[0].id(), runs[1].id()];
    let typing = |text: String| site.get(&format!("/compare?cohort=&cohort={}", encoded(&text)));
    let page = typing(format!("{one} {}/runs/{other}", site.url)).is(200);
    assert_eq!(page.links(".grid th a"), [one, other].map(|id| format!("/runs/{id}")));
    let by_short_ids = typing(format!("{}, {}", &one[..8], &other[..8])).is(303);
    assert_eq!(
        by_short_ids.header("location"),
        format!("/compare?cohort=run:{one}&cohort=run:{other}")
    );
    typing(format!("{one} 00000000 11111111")).is(400).has(r#"value="00000000 11111111""#);
}

#[test]
fn the_form_answers_when_it_is_empty_and_repeats_no_control_character() {
    let site = Site::start();
    site.get("/compare?cohort=&cohort=").is(400).has("Choose 2 to 6 different ones; you chose 0.");
    for address in
        ["/compare?cohort=", "/compare?cohort=family:", "/compare?first=", "/compare.txt?cohort="]
    {
        let page = site.get(&format!("{address}a%1B%5B2J%07%C2%9Bz"));
        assert!(page.text().contains("2J") || page.text().contains("2j"), "{address}");
        assert!(!page.text().contains(|c: char| c.is_control() && c != '\n'), "{address}");
    }
}

#[test]
fn a_number_that_several_families_share_lists_them() {
    let site = Site::start();
    site.get("/families/intel-06").is(404).has("stands for several families");
    site.get("/families/amd-19").is(404).has("zen-3, zen-3-plus, zen-4");
    site.upload(&Run::clean(RAPHAEL), 1, 1);
    site.upload(&Run::clean(VERMEER_B0), 2, 2);
    site.get("/families/amd-19.txt").is(404).has("zen-3, zen-3-plus, zen-4");
    site.get("/compare?cohort=family:amd-19&cohort=family:zen-5").is(404).has("zen-3, zen-3-plus");
    site.get("/families/zen3").is(404).has("zen-2, zen-3");
}
