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

/// A type's name as lower-case words. An acronym stays one word.
pub fn words(name: &str) -> String {
    let chars: Vec<char> = name.chars().collect();
    let mut spaced = String::new();
    for (at, &c) in chars.iter().enumerate() {
        let follows_capital = at > 0 && chars[at - 1].is_uppercase();
        let precedes_small = chars.get(at + 1).is_some_and(|next| next.is_lowercase());
        if c.is_uppercase() && (!follows_capital || precedes_small) {
            spaced.push(' ');
        }
        spaced.extend(c.to_lowercase());
    }
    spaced.split([' ', '_']).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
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
}
