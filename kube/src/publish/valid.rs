//! What the API server accepts in an Event of `events.k8s.io/v1`.

pub(super) const NOTE_BYTES: usize = 1024;
pub(super) const REASON_BYTES: usize = 128;
/// An Event's name has 253 bytes at most, and ends in a dot and 16 digits.
const STEM_BYTES: usize = 236;
/// For the name of the reporting controller.
const LABEL_BYTES: usize = 63;

/// The start of an Event's name, for an object called `name`. It is `name` itself if that will do.
///
/// An Event's name must be a DNS subdomain, while a role can be called `system:node`.
pub(super) fn stem(name: &str) -> String {
    subdomain(name, STEM_BYTES)
}

pub(super) fn reporter(controller: &str) -> String {
    subdomain(controller, LABEL_BYTES)
}

fn subdomain(text: &str, limit: usize) -> String {
    let mend = |c: char| if c.is_ascii_alphanumeric() || c == '.' { c } else { '-' };
    let text = String::from_iter(text.chars().take(limit).map(mend)).to_ascii_lowercase();
    let labels = text.split('.').map(|label| label.trim_matches('-'));
    let labels = Vec::from_iter(labels.filter(|label| !label.is_empty()));
    if labels.is_empty() { "unnamed".to_owned() } else { labels.join(".") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_gives_a_subdomain_and_a_good_one_stays() {
        let cut_at_a_dot = "a".repeat(235) + ".b";
        for (name, expected) in [
            ("web-0.shop--a", "web-0.shop--a"),
            ("system:Node", "system-node"),
            ("-a-..é.b_", "a.b"),
            ("::", "unnamed"),
            (&cut_at_a_dot, &cut_at_a_dot[..235]),
        ] {
            assert_eq!(stem(name), expected);
        }
    }
}
