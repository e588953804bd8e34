//! Who runs the site. These values go into pages, a shell script's comments and `security.txt`,
//! so none of them can hold a line break.

use clap::Args;
use offsetbench_report::visible;

const LONGEST_NAME: usize = 200;
const LONGEST_ADDRESS: usize = 500;

// What was not given stays absent everywhere.
#[derive(Args, Clone)]
pub(crate) struct Operator {
    /// Who runs this site
    #[arg(long = "operator", global = true, value_name = "NAME", env = "OFFSETBENCH_OPERATOR", value_parser = one_line)]
    pub(crate) name: Option<String>,
    /// Where visitors and security reports reach the operator
    #[arg(long, global = true, value_name = "EMAIL|URL", env = "OFFSETBENCH_CONTACT", value_parser = contact_uri)]
    pub(crate) contact: Option<String>,
    /// Where the source of this server and its clients is
    #[arg(long, global = true, value_name = "URL", env = "OFFSETBENCH_SOURCE_URL", value_parser = web_address)]
    pub(crate) source_url: Option<String>,
}

impl Operator {
    pub(crate) fn missing_flags(&self) -> Vec<&'static str> {
        let flags = [
            ("--operator", &self.name),
            ("--contact", &self.contact),
            ("--source-url", &self.source_url),
        ];
        flags.into_iter().filter(|(_, value)| value.is_none()).map(|(flag, _)| flag).collect()
    }
}

fn one_line(text: &str) -> Result<String, String> {
    let name = visible(text.trim());
    let length = name.chars().count();
    if !(1..=LONGEST_NAME).contains(&length) || text.trim().contains(char::is_control) {
        return Err(format!("expected one line of 1 to {LONGEST_NAME} characters"));
    }
    Ok(name.into())
}

/// An `https` or `http` address, which is safe as a link.
fn web_address(text: &str) -> Result<String, &'static str> {
    let address = text.trim();
    match address.strip_prefix("https://").or(address.strip_prefix("http://")) {
        Some(rest) if is_part_of_a_uri(rest) && !rest.starts_with('/') => Ok(address.into()),
        _ => Err("expected an address such as https://example.org/offsetbench"),
    }
}

/// Gives an address that starts with `mailto:` or `https://`. RFC 9116 allows no plain http.
fn contact_uri(text: &str) -> Result<String, &'static str> {
    let text = text.trim();
    if text.starts_with("https://") {
        return web_address(text);
    }
    let address = text.strip_prefix("mailto:").unwrap_or(text);
    let is_plain = |part: &str| is_part_of_a_uri(part) && !part.contains(['@', ':', '/', '?']);
    match address.split_once('@') {
        Some((user, domain)) if is_plain(user) && is_plain(domain) => {
            Ok(format!("mailto:{address}"))
        }
        _ => Err("expected an email address or an https:// address"),
    }
}

fn is_part_of_a_uri(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_graphic() && !br#""<>\^`{|}"#.contains(&byte);
    (1..=LONGEST_ADDRESS).contains(&text.len()) && text.bytes().all(is_allowed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_contact_is_an_email_address_or_a_secure_page() {
        let uri = |text: &str| contact_uri(text).ok();
        assert_eq!(uri(" team@example.org ").unwrap(), "mailto:team@example.org");
        assert_eq!(uri("mailto:team@example.org").unwrap(), "mailto:team@example.org");
        assert_eq!(uri("https://example.org/@team").unwrap(), "https://example.org/@team");
        for text in ["", "team", "@team", "http://example.org/@team", "javascript:a@b", "a@b\nc"] {
            assert_eq!(uri(text), None, "{text}");
        }
    }

    #[test]
    fn nothing_can_leave_its_line() {
        assert!(one_line("Example\nrm -r ~").is_err());
        assert!(web_address("https://example.org\nrm").is_err());
        assert!(web_address("javascript:alert(1)").is_err());
    }
}
