//! `flatten`.

use crate::{fields, fields_at, stock_text};
use logevent::{LogContext, LogEvent, LogValue};
use std::sync::Arc;

#[derive(LogValue, Clone, Copy)]
#[log(rename_all = "kebab-case")]
struct Offering<'a> {
    instance_type: &'a str,
    zone: &'a str,
}

const OFFERING: Offering<'_> = Offering { instance_type: "m5", zone: "" };

#[derive(LogValue)]
struct Launch<'a> {
    attempt: u8,
    #[log(flatten)]
    offering: &'a Offering<'a>,
}

#[derive(LogValue)]
struct Price {
    #[log(display)]
    cents: u32,
}

#[test]
fn flattened_fields_stand_in_place_under_their_own_keys() {
    #[derive(LogEvent)]
    #[log(rename_all = "UPPERCASE")]
    struct Launched<'a> {
        first: u8,
        #[log(flatten)]
        launch: Launch<'a>,
        #[log(flatten)]
        price: Arc<Price>,
        last: u8,
    }
    let launch = Launch { attempt: 2, offering: &OFFERING };
    let event = Launched { first: 1, launch, price: Arc::new(Price { cents: 3 }), last: 4 };
    assert_eq!(
        fields(&event),
        r#""FIRST":1,"attempt":2,"instance-type":"m5","cents":"3","LAST":4"#
    );
    let stock = stock_text("info", || event.emit());
    assert!(stock.ends_with(": launched FIRST=1 attempt=2 instance-type=\"m5\" cents=3 LAST=4\n"));
}

#[test]
fn a_flattened_none_brings_nothing() {
    #[derive(LogEvent)]
    struct Launched {
        #[log(flatten)]
        offering: Option<Offering<'static>>,
        #[log(flatten)]
        price: Option<Box<Price>>,
        last: u8,
    }
    let price = Some(Box::new(Price { cents: 3 }));
    assert_eq!(fields(Launched { offering: None, price, last: 4 }), r#""cents":"3","last":4"#);
    let event = Launched { offering: Some(OFFERING), price: None, last: 4 };
    assert_eq!(fields(event), r#""instance-type":"m5","last":4"#);
}

#[test]
fn level_and_keep_empty_pass_to_the_flattened_fields() {
    #[derive(LogEvent)]
    struct Launched {
        #[log(flatten, level = "debug", keep_empty)]
        offering: Offering<'static>,
    }
    let emit = || Launched { offering: OFFERING }.emit();
    assert_eq!(fields_at("info", emit), "");
    assert_eq!(fields_at("debug", emit), r#""instance-type":"m5","zone":"""#);
}

#[test]
fn a_context_a_variant_and_an_object_can_flatten() {
    #[derive(LogContext)]
    struct Pricing {
        #[log(flatten)]
        price: Price,
    }
    #[derive(LogEvent)]
    enum Fleet<'a> {
        Launched {
            #[log(flatten)]
            offering: Offering<'a>,
            nested: Launch<'a>,
        },
    }
    let nested = Launch { attempt: 2, offering: &OFFERING };
    let event = Fleet::Launched { offering: OFFERING, nested };
    let context = Pricing { price: Price { cents: 3 } };
    assert_eq!(
        fields_at("info", || context.span().in_scope(|| event.emit())),
        r#""cents":"3","instance-type":"m5","nested":{"attempt":2,"instance-type":"m5"}"#
    );
}
