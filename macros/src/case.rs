//! How Rust names become keys, enum values and messages.

/// A `rename_all` rule. Each gives what serde's rule of the same name gives.
#[derive(Clone, Copy)]
pub enum Case {
    Lower,
    Upper,
    Pascal,
    Camel,
    Snake,
    ScreamingSnake,
    Kebab,
    ScreamingKebab,
}

impl Case {
    pub const ALL: [(&str, Self); 8] = [
        ("lowercase", Self::Lower),
        ("UPPERCASE", Self::Upper),
        ("PascalCase", Self::Pascal),
        ("camelCase", Self::Camel),
        ("snake_case", Self::Snake),
        ("SCREAMING_SNAKE_CASE", Self::ScreamingSnake),
        ("kebab-case", Self::Kebab),
        ("SCREAMING-KEBAB-CASE", Self::ScreamingKebab),
    ];

    pub fn field(self, snake: &str) -> String {
        match self {
            Self::Lower | Self::Snake => snake.to_owned(),
            Self::Upper | Self::ScreamingSnake => snake.to_ascii_uppercase(),
            Self::Pascal => snake.split('_').map(|w| first(w, char::to_ascii_uppercase)).collect(),
            Self::Camel => first(&Self::Pascal.field(snake), char::to_ascii_lowercase),
            Self::Kebab => snake.replace('_', "-"),
            Self::ScreamingKebab => Self::Kebab.field(snake).to_ascii_uppercase(),
        }
    }

    pub fn variant(self, pascal: &str) -> String {
        match self {
            Self::Lower => pascal.to_ascii_lowercase(),
            Self::Upper => pascal.to_ascii_uppercase(),
            Self::Pascal => pascal.to_owned(),
            Self::Camel => first(pascal, char::to_ascii_lowercase),
            _ => {
                let mut snake = String::new();
                for c in pascal.chars() {
                    if c.is_uppercase() && !snake.is_empty() {
                        snake.push('_');
                    }
                    snake.push(c.to_ascii_lowercase());
                }
                self.field(&snake)
            }
        }
    }
}

fn first(word: &str, change: fn(&char) -> char) -> String {
    let mut chars = word.chars();
    chars.next().iter().map(change).chain(chars).collect()
}

/// A type's name as lower-case words.
pub fn words(name: &str) -> String {
    name.split('_').flat_map(split).collect::<Vec<_>>().join(" ").to_lowercase()
}

/// The key of a variant's data, as in Kubernetes' unions: `HTTPGet` has `httpGet`.
pub fn data_key(name: &str) -> String {
    match split(name).first() {
        Some(first) if name.contains(char::is_lowercase) => {
            first.to_lowercase() + &name[first.len()..]
        }
        _ => name.to_lowercase(),
    }
}

/// The words of a name in PascalCase. An acronym is one word, with its plural or its version.
fn split(name: &str) -> Vec<&str> {
    let (mut words, mut start, mut follows_capital) = (Vec::new(), 0, false);
    for (at, c) in name.char_indices() {
        let rest = &name[at + c.len_utf8()..];
        let is_word =
            rest.starts_with(char::is_lowercase) && !has_suffix(&name[start..at], c, rest);
        if at > 0 && c.is_uppercase() && (!follows_capital || is_word) {
            words.push(&name[start..at]);
            start = at;
        }
        follows_capital = c.is_uppercase();
    }
    words.extend(Some(&name[start..]).filter(|last| !last.is_empty()));
    words
}

/// Whether `rest` starts with the `s` of `IPs` or the `v6` of `IPv6`, if `stem` and `last` are an
/// acronym.
fn has_suffix(stem: &str, last: char, rest: &str) -> bool {
    // `Is` and `As` are words too, as in `VMIsGone`, so only a list can tell these.
    const ACRONYMS: [&str; 12] =
        ["AMI", "API", "CLI", "CNI", "CSI", "ENI", "URI", "CA", "HPA", "SHA", "SLA", "VPA"];
    let is_listed = || ACRONYMS.iter().any(|it| it.strip_suffix(last) == Some(stem));
    match rest.split_at_checked(1) {
        Some(("s", after)) if !after.starts_with(char::is_lowercase) => {
            !matches!(last, 'I' | 'A') || after.is_empty() || is_listed()
        }
        Some(("v", after)) => after.starts_with(|c: char| c.is_ascii_digit()),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_match_serde() {
        let fields = Case::ALL.map(|(_, case)| case.field("fleet_id2"));
        let variants = Case::ALL.map(|(_, case)| case.variant("OnDemand"));
        assert_eq!(
            fields.join(" "),
            "fleet_id2 FLEET_ID2 FleetId2 fleetId2 fleet_id2 FLEET_ID2 fleet-id2 FLEET-ID2"
        );
        assert_eq!(
            variants.join(" "),
            "ondemand ONDEMAND OnDemand onDemand on_demand ON_DEMAND on-demand ON-DEMAND"
        );
    }

    #[test]
    fn acronyms_and_digits_stay_whole() {
        assert_eq!(words("OfferingUnavailable"), "offering unavailable");
        assert_eq!(words("HTTPServerStarted"), "http server started");
        assert_eq!(words("EC2NodeClassReady"), "ec2 node class ready");
        assert_eq!(words("Lost_IP"), "lost ip");
    }

    #[test]
    fn an_acronym_keeps_its_plural_and_its_version() {
        let names = "IPv6Assigned PodIPsChanged NoIPs APIsRemoved CAsRotated TLSv13Used VMIsGone \
                     TreatedIPAsHost DNSUsed IOSuspended LostVMIs";
        assert_eq!(
            Vec::from_iter(names.split(' ').map(words)).join(", "),
            "ipv6 assigned, pod ips changed, no ips, apis removed, cas rotated, tlsv13 used, \
             vm is gone, treated ip as host, dns used, io suspended, lost vmis"
        );
    }

    #[test]
    fn a_data_key_lowers_the_first_word() {
        let names = ["Failed", "RollingUpdate", "HTTPGet", "IPv6", "ON_DEMAND", "on-demand", ""];
        let keys = ["failed", "rollingUpdate", "httpGet", "ipv6", "on_demand", "on-demand", ""];
        assert_eq!(names.map(data_key), keys);
    }
}
