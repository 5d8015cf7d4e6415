//! How a type is written down changes nothing about its line.

use crate::{fields, lines};
use logevent::{Catalog, LogEvent, LogValue};

#[test]
fn a_raw_identifier_loses_its_prefix() {
    #[derive(LogValue)]
    #[expect(non_camel_case_types)]
    enum Keyword {
        r#match,
    }
    #[derive(LogEvent)]
    struct r#Plain {
        r#type: Keyword,
    }
    #[derive(LogEvent)]
    #[log(rename_all = "PascalCase")]
    struct Cased {
        r#type: u8,
    }
    let plain = lines("info", || Plain { r#type: Keyword::r#match }.emit());
    assert_eq!(plain, [r#"{"level":"INFO","message":"plain","type":"match"}"#]);
    assert_eq!(fields(Cased { r#type: 1 }), r#""Type":1"#);
}

#[test]
fn a_struct_made_by_a_macro_is_as_if_written_by_hand() {
    macro_rules! event {
        ($level:literal, $message:expr, $key:literal, $max:literal, $with:path,
         $($(#[$attr:meta])* $name:ident: $ty:ty),*) => {
            #[derive(LogEvent)]
            #[log(level = $level, message = $message)]
            struct Made<'a, T> {
                $($(#[$attr])* $name: $ty,)*
                #[log(rename = $key, max = $max, with = $with)]
                bytes: &'a str,
            }
        };
    }
    event!("warn", "{{made}}", "id", 1, str::as_bytes,
        absent: Option<u8>, #[log(display)] shown: Option<T>);
    assert_eq!(
        lines("info", || Made { absent: None, shown: Some(7), bytes: "ab" }.emit()),
        [r#"{"level":"WARN","message":"{made}","shown":"7","id":[97],"id_others":1}"#]
    );
}

#[test]
fn an_option_is_known_by_its_type_and_not_by_its_name() {
    type Maybe<T> = std::option::Option<T>;
    #[derive(LogValue, Debug)]
    struct Option<T>(T);
    #[derive(LogEvent)]
    struct Spelled<'a> {
        alias: Maybe<u8>,
        reference: &'a Maybe<u8>,
        #[log(display)]
        shown: Maybe<u8>,
        #[log(error)]
        error: Maybe<std::fmt::Error>,
        local: Option<u8>,
        #[log(debug)]
        debugged: Option<u8>,
    }
    let (local, debugged) = (Option(0), Option(1));
    assert_eq!(
        fields(Spelled {
            alias: None,
            reference: &None,
            shown: None,
            error: None,
            local,
            debugged
        }),
        r#""local":0,"debugged":"Option(1)""#
    );
}

#[derive(LogEvent)]
enum Configured {
    #[cfg(not(test))]
    Missing { unloggable: NoSuchType },
    #[cfg_attr(test, log(level = "warn"))]
    Present {
        #[cfg(not(test))]
        zone: NoSuchType,
        #[cfg(test)]
        zone: u8,
        #[cfg_attr(test, log(skip))]
        skipped: u8,
        #[cfg_attr(not(test), log(skip))]
        kept: u8,
    },
}

#[test]
fn the_line_follows_the_active_cfg() {
    assert_eq!(
        lines("info", || Configured::Present { zone: 1, skipped: 2, kept: 3 }.emit()),
        [r#"{"level":"WARN","message":"present","zone":1,"kept":3}"#]
    );
}

#[test]
fn the_catalog_follows_the_active_cfg() {
    let catalog = Catalog::current().filter(|entry| entry.path().contains("::Configured::"));
    let [entry] = catalog.events() else { panic!("{catalog:?}") };
    let keys: Vec<&str> = entry.fields().iter().map(|field| field.key()).collect();
    assert_eq!((entry.level(), keys), (Some(tracing::Level::WARN), vec!["zone", "kept"]));
}
