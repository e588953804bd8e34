use serde_json::{Value, json};

use crate::builder::Run;
use crate::harness::{Reply, Site};

const PASTE_BYTES: usize = 2 << 20;
const PASTE: &str = "> Vendor ID: AuthenticAMD\r\n> CPU family: 26\r\n> Model: 68\r\n> Stepping: 0\r\n> Note: zq7marker\r\n";

fn form(text: &str) -> String {
    form_urlencoded::Serializer::new(String::new()).append_pair("q", text).finish()
}

/// Where the answer leads, or what it lists.
fn addresses(reply: Reply) -> Vec<String> {
    match reply.status {
        303 => vec![reply.header("location").split('?').next().unwrap().to_owned()],
        _ => reply.is(200).links(".matches li > a"),
    }
}

/// The one stepping that the API names, or its candidates.
fn slugs(reply: Reply) -> Vec<String> {
    let slug = |stepping: &Value| stepping["slug"].as_str().unwrap().to_owned();
    match reply.status {
        200 => vec![slug(&reply.json())],
        _ => reply.is(422).json()["candidates"].as_array().unwrap().iter().map(slug).collect(),
    }
}

#[test]
fn what_people_type_or_paste_offers_their_cpu() {
    let site = Site::start();
    let lines = include_str!("../fixtures/lookups.tsv").lines();
    let rows: Vec<_> = lines.filter(|line| !line.starts_with('#')).skip(1).collect();
    assert_eq!(rows.len(), 49);
    for (input, expected) in rows.iter().map(|row| row.split_once('\t').unwrap()) {
        let text = input.replace("\\n", "\n");
        let on_page = addresses(site.post("/lookup", form(&text)));
        let in_api = slugs(site.post("/api/v1/identify", &text));
        for start in expected.split(' ') {
            let is_family = start.starts_with("zen");
            let address = format!("/{}/{start}", if is_family { "families" } else { "cpus" });
            assert!(on_page.iter().any(|href| href.starts_with(&address)), "{input}: {on_page:?}");
            assert!(
                is_family || in_api.iter().any(|slug| slug.starts_with(start)),
                "{input}: {in_api:?}"
            );
        }
    }
}

#[test]
fn one_match_redirects_and_several_are_listed_with_their_standings() {
    let (site, _) = Site::with_a_run();
    for (name, page) in [
        ("19-21-0", "/cpus/amd-19-21-0"),
        ("19h/21h/2", "/cpus/amd-19-21-2"),
        ("25+33+0", "/cpus/amd-19-21-0"),
        ("AMD+Ryzen+7+5800X3D+8-Core+Processor", "/cpus/amd-19-21-2"),
        ("5700g", "/cpus/amd-19-50-0"),
        ("vermeer+b2", "/cpus/amd-19-21-2"),
        ("Zen+3%2B", "/families/zen-3-plus"),
        ("Chagall", "/cpus/amd-19-08-2"),
    ] {
        assert_eq!(addresses(site.get(&format!("/lookup?q={name}")).is(303)), [page]);
    }
    for name in ["5950X", "Vermeer"] {
        let page = site.get(&format!("/lookup?q={name}")).is(200);
        assert_eq!(page.links(".matches li > a"), ["/cpus/amd-19-21-0", "/cpus/amd-19-21-2"]);
        assert_eq!(
            page.select(".matches .known:first-of-type .status"),
            ["affected, 24x", "not measured"]
        );
    }
    assert_eq!(slugs(site.post("/api/v1/identify", "5950X")), ["amd-19-21-0", "amd-19-21-2"]);
    site.get("/lookup?q=6-55-3").is(200).has("are decimal").has("are hexadecimal");
}

#[test]
fn a_guess_is_never_stated_as_a_fact() {
    let site = Site::start();
    site.get("/lookup?q=7730U").is(200).has("probably").has("By a naming rule");
    assert_eq!(
        site.post("/api/v1/identify", "7730U").is(200).json()["inferred_from"],
        "naming_rule"
    );

    let page = site.post("/lookup", form("<b>5850X3E")).is(404).has("No CPU that we know");
    assert!(page.select(".warning")[0].contains("\"<b>5850X3E\""));
    assert_eq!(page.select("textarea"), ["<b>5850X3E"]);
    assert!(page.links(".matches li > a").is_empty());
    assert_eq!(site.post("/api/v1/identify", "5850X3E").is(422).json()["candidates"], Value::Null);
}

#[test]
fn the_page_that_a_lookup_leads_to_says_what_was_recognised() {
    let site = Site::start();
    for (text, recognised) in [
        ("my 5700g", "the name “Ryzen 7 5700G”"),
        ("zen3", "the name “Zen 3”"),
        (PASTE, "family 26, model 68 and stepping 0"),
    ] {
        let page = site.get(site.post("/lookup", form(text)).is(303).header("location"));
        assert!(page.select("#recognised")[0].contains(recognised), "{text}");
    }
    for page in ["/cpus/amd-19-50-0", "/cpus/amd-19-50-0?found=Ryzen+9+5950X"] {
        assert!(site.get(page).is(200).select("#recognised").is_empty(), "{page}");
    }
}

#[test]
fn a_masked_guest_is_told_so_and_how_to_measure_itself() {
    let site = Site::start();
    let paste = format!("{PASTE}Model name: QEMU Virtual CPU version 2.5+");
    let page = site.post("/lookup", form(&paste)).is(422).has("Your hypervisor hides the CPU");
    assert!(page.select("main pre").iter().any(|command| command.contains(&site.url)));
    site.post("/api/v1/identify", paste).is(422).has("your hypervisor hides the CPU");
}

#[test]
fn the_brands_in_uploads_steer_nobody() {
    let site = Site::start();
    let bare = || addresses(site.get("/lookup?q=AMD+EPYC").is(200));
    let before = bare();
    for sender in 3..=5 {
        site.upload(&Run::affected(0x00a0_0f11).branded("AMD EPYC"), sender, sender);
    }
    site.upload(&Run::clean(0x00a6_0f12).branded("AMD Ryzen 9 5950X 16-Core Processor"), 1, 1);
    site.upload(&Run::clean(0x00a6_0f12).branded("Cheap Pills 4711X"), 2, 1);
    assert_eq!(addresses(site.get("/lookup?q=5950X")), ["/cpus/amd-19-21-0", "/cpus/amd-19-21-2"]);
    site.get("/lookup?q=Cheap+Pills+4711X").is(404);

    assert!(before.len() > 5 && bare() == before, "{before:?}");
    let stated = addresses(site.post("/lookup", form("Model name: AMD EPYC\nCPU family: 26")));
    assert!(!stated.is_empty() && stated.iter().all(|href| href.starts_with("/cpus/amd-1a")));
}

#[test]
fn the_form_counts_a_pastes_own_bytes_and_keeps_the_start_of_one_that_is_too_large() {
    let site = Site::start();
    let paste = PASTE.replace('\r', "");
    let padded =
        |bytes: usize| (paste.clone() + &"#".repeat(bytes - paste.len())).replace('\n', "\r\n");
    site.post("/lookup", form(&padded(PASTE_BYTES))).is(303);
    for bytes in [PASTE_BYTES + 1, 2 * PASTE_BYTES] {
        let page = site.post("/lookup", form(&padded(bytes))).is(413);
        assert!(page.select(".warning")[0].starts_with("That is more than 2 MiB"));
        assert!(page.select("textarea")[0].starts_with("> Vendor ID: AuthenticAMD"));
    }
}

#[test]
fn no_control_character_comes_back() {
    let site = Site::start();
    let page = site.post("/lookup", form("what\u{1b}c\u{7}is\u{9b}2J\0this\u{202e}")).is(404);
    assert!(!page.text().contains(|c: char| c == '\u{202e}' || c.is_control() && c != '\n'));
}

#[test]
fn a_paste_lands_on_its_stepping_and_is_not_logged() {
    let site = Site::start();
    assert_eq!(addresses(site.post("/lookup", form(PASTE)).is(303)), ["/cpus/amd-1a-44-0"]);
    site.get(&format!("/lookup?{}", form(PASTE))).is(303);
    let expected = json!({"vendor": "AuthenticAMD", "family": 26, "model": 68, "stepping": 0, "slug": "amd-1a-44-0"});
    assert_eq!(site.post("/api/v1/identify", PASTE).json(), expected);

    let lacking = PASTE.replace("Stepping", "</textarea><i>");
    let refusal = site.post("/api/v1/identify", &lacking).is(422).has("lacks the stepping");
    assert_eq!(refusal.header("content-type"), "application/problem+json");
    assert_eq!(refusal.json()["candidates"], json!([expected]));
    let page = site.post("/lookup", form(&lacking)).is(200).has("lacks the stepping");
    assert!(page.select("main i").is_empty());
    assert!(!site.log().contains("zq7marker"));

    site.post("/api/v1/identify", ":\n".repeat(1_000_000)).is(422).has("limit of 100000 lines");
    for path in ["/", "/lookup", "/no-such-page"] {
        assert_eq!(site.get(path).select("form[action='/lookup'][method=post]").len(), 1, "{path}");
    }
}
