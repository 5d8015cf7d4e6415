//! What `Catalog::current` finds, and what it says about it.

use crate::prelude::*;
use crate::{catalog_of, sample};
use logevent::catalog::{Entry, Field, WireType};
use logevent::{Catalog, Shape, ValueWriter};
use tracing::Level;

fn entries(name: &str) -> Vec<Entry> {
    let path = format!("{}::{name}", module_path!());
    Catalog::current().filter(|entry| entry.path() == path).events().to_vec()
}

fn types(name: &str) -> Vec<String> {
    entries(name)[0].fields().iter().map(|field| field.wire_type().to_string()).collect()
}

fn keys(entry: &Entry, is_wanted: impl Fn(&Field) -> bool) -> Vec<&str> {
    entry.fields().iter().filter(|field| is_wanted(field)).map(Field::key).collect()
}

#[test]
fn unused_types_of_another_crate_are_there() {
    let catalog = catalog_of("fixture_library");
    let paths = |entries: &[Entry]| Vec::from_iter(entries.iter().map(|it| it.path().to_owned()));
    assert_eq!(
        paths(catalog.events()),
        ["app::LeaseExpired", "app::private::Election::Lost", "app::private::Election::Won"]
    );
    assert_eq!(paths(catalog.contexts()), ["app::Renewal"]);
}

#[test]
fn an_event_is_described_in_full() {
    let catalog = sample::catalog();
    let [launched, done, failed] = catalog.events() else { panic!("{catalog:#?}") };
    assert_eq!((launched.message(), launched.level()), (Some("launched node"), Some(Level::INFO)));
    assert!(launched.doc().starts_with("A node was launched.\n\n# Alerts"));
    assert_eq!(launched.target(), "app::Launched");
    assert_eq!(
        keys(launched, Field::is_always_present).join(" "),
        "node pool capacity-type cores price spot took at spec token"
    );
    assert_eq!(keys(launched, Field::is_redacted), ["token"]);
    assert_eq!(keys(launched, |it| it.level() == Some(Level::DEBUG)), ["request"]);
    assert_eq!(keys(launched, |it| it.max_items() == Some(2)), ["ports"]);
    assert_eq!(keys(launched, |it| it.doc().starts_with("The node")), ["node"]);

    assert_eq!(
        (done.level(), done.verbosity(), done.target()),
        (Some(Level::DEBUG), Some(2), "sync")
    );
    assert_eq!(keys(done, |it| *it.wire_type() == WireType::Open), ["result"]);
    assert_eq!((failed.verbosity(), keys(failed, Field::is_error)), (None, vec!["error"]));

    let context = &catalog.contexts()[0];
    assert_eq!((context.message(), context.level(), context.verbosity()), (None, None, None));
    assert_eq!(keys(context, Field::is_logger), ["controller"]);
    assert_eq!(keys(context, Field::is_keyed), ["object"]);
}

#[test]
fn a_generic_event_is_there_once() {
    #[derive(LogEvent)]
    struct Generic<T> {
        value: T,
        count: u8,
    }

    Generic { value: 1, count: 1 }.emit();
    Generic { value: "one", count: 1 }.emit();
    assert_eq!(entries("Generic").len(), 1);
    assert_eq!(types("Generic"), ["open", "integer"]);
}

#[test]
fn types_that_share_a_path_are_all_there() {
    fn first() {
        #[derive(LogEvent)]
        struct Local {
            b: u8,
        }
    }
    fn second() {
        #[derive(LogEvent)]
        struct Local {
            a: u8,
        }
    }

    let found = entries("Local");
    assert_eq!(Vec::from_iter(found.iter().map(|it| it.fields()[0].key())), ["a", "b"]);
}

#[test]
fn recursive_types_end() {
    #[derive(LogValue)]
    struct Tree(Vec<Tree>);
    #[derive(LogValue)]
    struct Trie(BTreeMap<char, Option<Box<Trie>>>);
    #[derive(LogValue)]
    struct Chain(Option<Box<Chain>>);
    #[derive(LogValue)]
    struct Endless {
        left: Box<Endless>,
        right: Box<Endless>,
    }
    #[derive(LogEvent)]
    struct Recursive {
        tree: Tree,
        trie: Trie,
        chain: Chain,
        endless: Endless,
    }

    assert_eq!(
        types("Recursive"),
        ["list of recursive", "map of nullable recursive", "any", "object"]
    );
}

#[test]
fn a_type_inside_one_of_the_same_name_is_no_recursion() {
    #[derive(LogValue)]
    struct Twin {
        n: u8,
    }
    type Inner = Twin;
    {
        #[derive(LogValue)]
        struct Twin {
            inner: Inner,
        }
        #[derive(LogEvent)]
        struct Twins {
            twin: Twin,
        }
    }

    let found = entries("Twins");
    let WireType::Object(outer) = found[0].fields()[0].wire_type() else { panic!("{found:#?}") };
    assert!(matches!(outer[0].wire_type(), WireType::Object(inner) if inner[0].key() == "n"));
}

#[test]
fn a_type_deeper_than_any_line_still_fits_the_file() {
    #[derive(LogValue)]
    struct Box1<T> {
        inner: T,
    }
    type Box8<T> = Box1<Box1<Box1<Box1<Box1<Box1<Box1<Box1<T>>>>>>>>;
    type Box24<T> = Box8<Box8<Box8<T>>>;
    #[derive(LogEvent)]
    struct Deep {
        deep: Box24<Box24<u8>>,
    }

    let catalog = Catalog::current().filter(|entry| entry.path().ends_with("::Deep"));
    assert_eq!(catalog.to_json().matches("inner").count(), 32);
    assert_eq!(Catalog::from_json(&catalog.to_json()).unwrap(), catalog);
}

#[test]
fn presence_follows_what_can_be_empty() {
    #[derive(LogValue)]
    struct Sparse {
        text: String,
        #[log(level = "debug")]
        n: u8,
    }
    #[derive(LogValue)]
    struct Dense {
        sparse: Sparse,
        n: u8,
    }
    #[derive(LogEvent)]
    struct Presence {
        sparse: Sparse,
        dense: Dense,
        #[log(keep_empty)]
        kept: Sparse,
        array: [u8; 2],
        #[log(keep_empty)]
        none: Option<String>,
        #[log(display)]
        shown: u8,
        #[log(level = "debug")]
        detail: u8,
    }

    let found = entries("Presence");
    assert_eq!(keys(&found[0], Field::is_always_present), ["dense", "kept", "array"]);
}

#[test]
fn hand_written_values_converters_and_cfg_are_followed() {
    struct Unsaid;
    impl LogValue for Unsaid {
        fn log_value(&self, _: ValueWriter<'_>) {}
    }
    struct Said;
    impl LogValue for Said {
        fn log_value(&self, _: ValueWriter<'_>) {}

        fn log_shape() -> Shape {
            Shape::map::<str, [bool]>()
        }
    }
    #[derive(LogEvent)]
    struct Custom {
        unsaid: Unsaid,
        said: Said,
        #[log(with = String::len)]
        length: String,
        #[cfg(not(test))]
        absent: u8,
        #[cfg_attr(test, log(skip))]
        skipped: u8,
    }

    assert_eq!(types("Custom"), ["any", "map of list of bool", "integer"]);
}

#[test]
fn only_the_two_crates_are_builtin() {
    let current = Catalog::current();
    assert!(current.events().iter().any(|it| it.is_builtin() && it.message() == Some("panicked")));

    let is_builtin = |krate: &str| {
        let json = sample::catalog().to_json().replace("app::", &format!("{krate}::"));
        Catalog::from_json(&json).unwrap().events()[0].is_builtin()
    };
    assert_eq!(
        ["logevent", "logevent_kube", "logevent_tests", "app::logevent"].map(is_builtin),
        [true, true, false, false]
    );
}
