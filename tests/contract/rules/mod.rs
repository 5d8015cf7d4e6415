//! For each rule, a change that trips it, with its report, and a near one that does not.

use logevent::Catalog;

/// `trips` must give `$rule` and nothing else. `near` must give the rules listed, none breaking.
macro_rules! rule {
    ($name:ident: $verdict:ident $rule:literal,
     trips: $old:tt => $new:tt,
     near $near_rules:tt: $near_old:tt => $near_new:tt) => {
        #[test]
        fn $name() {
            mod $name {
                pub fn trips() -> (logevent::Catalog, logevent::Catalog) {
                    releases!(trips: old $old new $new)
                }
                pub fn near() -> (logevent::Catalog, logevent::Catalog) {
                    releases!(near: old $near_old new $near_new)
                }
            }
            let report = super::tripped($rule, stringify!($verdict), $name::trips());
            insta::assert_snapshot!(stringify!($name), report);
            super::missed(&$near_rules, &$name::near());
        }
    };
}

fn tripped(rule: &str, verdict: &str, (old, new): (Catalog, Catalog)) -> String {
    let is_breaking = verdict == "breaking";
    let changes = new.changes_since(&old);
    assert!(!changes.is_empty());
    for change in &changes {
        assert_eq!((change.rule(), change.is_breaking()), (rule, is_breaking), "{change}");
        assert_eq!(change.fix().is_some(), is_breaking, "{change}");
    }
    assert_eq!(old.changes_since(&old), []);
    assert_eq!(new.changes_since(&new), []);
    changes.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n\n")
}

#[track_caller]
fn missed(expected: &[&str], releases: &(Catalog, Catalog)) {
    assert_eq!(crate::rules(releases), expected);
    assert!(releases.1.changes_since(&releases.0).iter().all(|change| !change.is_breaking()));
}

mod calls;
mod conflicts;
mod contexts;
mod effects;
mod entries;
mod keys;
mod setup;
mod unions;
mod values;
