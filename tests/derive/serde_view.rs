//! `as_serialize`.

use crate::fields;
use crate::rendered::with_every_kind_of_field;
use logevent::{Keyed, LogEvent, LogValue};

fn view(event: impl LogEvent) -> String {
    serde_json::to_string(&event.as_serialize()).unwrap()
}

#[test]
fn it_has_the_keys_order_omissions_and_values_of_the_line() {
    with_every_kind_of_field(|event| assert_eq!(view(event), format!("{{{}}}", fields(event))));
}

#[test]
fn it_is_the_fields_of_the_variant_at_hand() {
    #[derive(LogEvent)]
    enum Lease {
        Acquired,
        Lost { holder: &'static str },
    }
    assert_eq!(view(Lease::Acquired), "{}");
    assert_eq!(view(Lease::Lost { holder: "b" }), r#"{"holder":"b"}"#);
}

#[test]
fn a_field_with_a_level_is_always_there() {
    #[derive(LogValue)]
    struct Cost {
        #[log(level = "trace")]
        parts: u8,
    }
    #[derive(LogEvent)]
    struct Planned {
        #[log(level = "trace")]
        cost: Cost,
    }
    assert_eq!(view(Planned { cost: Cost { parts: 1 } }), r#"{"cost":{"parts":1}}"#);
}

#[test]
fn a_key_appears_once() {
    #[derive(LogEvent)]
    struct Repeats {
        zone: u8,
        #[log(rename = "error")]
        earlier: u8,
        keyed: Keyed<'static, u8>,
        #[log(error, display)]
        error: u8,
    }
    let event = Repeats { zone: 1, earlier: 2, keyed: Keyed::new("zone", 3), error: 4 };
    assert_eq!(view(&event), r#"{"fields.error":2,"zone":3,"error":"4"}"#);
    assert_eq!(view(&event), format!("{{{}}}", fields(&event)));
}

#[test]
fn the_serializers_own_error_reaches_the_caller() {
    with_every_kind_of_field(|event| {
        let error = serde_json::to_writer(&mut [0; 16][..], &event.as_serialize()).unwrap_err();
        assert!(error.is_io());
    });
}
