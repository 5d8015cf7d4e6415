//! The manual shows the reports that the check really gives, and lists every rule.

use std::collections::BTreeSet;

const PAGE: &str = include_str!("../../docs/contract.md");

#[test]
fn the_walk_through_quotes_real_reports() {
    let (released, refused) = releases!(refused:
        old {
            #[derive(LogEvent)]
            #[log(message = "removing offering from offerings")]
            struct OfferingUnavailable { reason: String, zone: String, ttl: Duration }
        }
        new {
            #[derive(LogEvent)]
            #[log(message = "removing offering from offerings", rename_all = "kebab-case")]
            struct OfferingUnavailable {
                reason: String, fleet_id: Option<String>, zone: String, ttl: Duration,
            }
        }
    );
    let (_, accepted) = releases!(accepted:
        old {}
        new {
            #[derive(LogEvent)]
            #[log(message = "removing offering from offerings", rename_all = "kebab-case")]
            struct OfferingUnavailable {
                reason: String, zone: String, ttl: Duration, fleet_id: Option<String>,
            }
        }
    );
    for catalog in [refused, accepted] {
        let report = catalog.changes_since(&released)[0].to_string();
        assert!(PAGE.replace("\r\n", "\n").contains(&report), "{report}");
    }
}

#[test]
fn every_rule_is_in_the_manual_and_has_a_test() {
    let quoted_after = |text: &'static str, marks: &[&str]| -> BTreeSet<&str> {
        let rests = marks.iter().flat_map(|mark| text.split(mark).skip(1));
        rests.filter_map(|rest| rest.split('"').next()).collect()
    };
    let source = include_str!("../../runtime/src/contract/change.rs");
    let rules = quoted_after(source.split("/// One difference that").next().unwrap(), &[" = \""]);

    let tests = concat!(
        include_str!("rules/calls.rs"),
        include_str!("rules/conflicts.rs"),
        include_str!("rules/contexts.rs"),
        include_str!("rules/effects.rs"),
        include_str!("rules/entries.rs"),
        include_str!("rules/keys.rs"),
        include_str!("rules/setup.rs"),
        include_str!("rules/values.rs"),
    );
    assert_eq!(quoted_after(tests, &[": breaking \"", ": compatible \"", "rule() == \""]), rules);
    for rule in rules {
        assert!(PAGE.contains(&format!("`{rule}`")), "{rule}");
    }
}
