use serde_json::json;

use crate::builder::Run;
use crate::harness::Site;

const PASTE: &str = "> Vendor ID: AuthenticAMD\r\n> CPU family: 26\r\n> Model: 68\r\n> Stepping: 0\r\n> Note: zq7marker\r\n";

#[test]
fn one_match_redirects_and_several_are_listed() {
    let site = Site::start();
    site.upload(
        &Run::clean(0x00a5_0f00).branded("AMD Ryzen 5 PRO 5650GE with Radeon Graphics"),
        1,
        1,
    );
    for (name, page) in [
        ("19-21-0", "/cpus/amd-19-21-0"),
        ("19h/21h/2", "/cpus/amd-19-21-2"),
        ("25+33+0", "/cpus/amd-19-21-0"),
        ("AMD+Ryzen+7+5800X3D+8-Core+Processor", "/cpus/amd-19-21-2"),
        ("5650ge", "/cpus/amd-19-50-0"),
        ("vermeer+b2", "/cpus/amd-19-21-2"),
        ("Zen+3%2B", "/families/zen-3-plus"),
        ("Chagall", "/families/zen-3"),
    ] {
        assert_eq!(site.get(&format!("/lookup?q={name}")).is(303).header("location"), page);
    }
    for name in ["5950X", "Vermeer"] {
        assert_eq!(
            site.get(&format!("/lookup?q={name}")).links(".matches a"),
            ["/cpus/amd-19-21-0", "/cpus/amd-19-21-2"]
        );
    }
    site.get("/lookup?q=595").is(404).has("No CPU that we know");
}

#[test]
fn a_paste_lands_on_its_stepping_and_is_not_logged() {
    let site = Site::start();
    let form = |text: &str| {
        form_urlencoded::Serializer::new(String::new()).append_pair("q", text).finish()
    };
    assert_eq!(site.post("/lookup", form(PASTE)).is(303).header("location"), "/cpus/amd-1a-44-0");
    site.get(&format!("/lookup?{}", form(PASTE))).is(303);
    let expected = json!({"vendor": "AuthenticAMD", "family": 26, "model": 68, "stepping": 0, "slug": "amd-1a-44-0"});
    assert_eq!(site.post("/api/v1/identify", PASTE).json(), expected);

    let lacking = PASTE.replace("Stepping", "</textarea><b>");
    site.post("/api/v1/identify", &lacking).is(422).has("lacks the stepping");
    assert!(
        site.post("/lookup", form(&lacking))
            .is(422)
            .has("lacks the stepping")
            .select("main b")
            .is_empty()
    );
    assert!(!site.log().contains("zq7marker"));
}
