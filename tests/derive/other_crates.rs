//! The types of uuid and jiff.

use crate::{fields, logged, stock_text};
use logevent::{Catalog, Format, LogEvent, LogValue, Logger};
use logevent_tests::{formats, json_lines};
use std::time::{Duration, SystemTime};

#[derive(LogEvent)]
struct Holds<T> {
    value: T,
}

fn line(format: &Format, value: impl LogValue) -> String {
    let builder = || Logger::builder(format.clone()).caller(false);
    logged(builder, || Holds { value: &value }.emit())
}

#[test]
fn a_uuid_is_its_hyphenated_text() {
    let value = uuid::Uuid::from_u128(0x67e55044_10b1_426f_9247_bb680e5fe0c8);
    assert_eq!(fields(Holds { value }), r#""value":"67e55044-10b1-426f-9247-bb680e5fe0c8""#);
}

macro_rules! jiff_tests {
    ($name:ident, $jiff:ident, $zoned:ident) => {
        #[test]
        fn $name() {
            use $jiff::{SignedDuration, Timestamp, ToSpan, civil, tz};

            for (_, format) in formats() {
                for (text, same) in [
                    ("2025-08-11T11:22:26.753Z", crate::fixed_time()),
                    (
                        "1969-12-31T23:59:58.25Z",
                        SystemTime::UNIX_EPOCH - Duration::from_millis(1750),
                    ),
                ] {
                    let time: Timestamp = text.parse().unwrap();
                    let zoned = $jiff::$zoned::new(time, tz::TimeZone::fixed(tz::offset(2)));
                    let expected = line(&format, same);
                    assert_eq!([line(&format, time), line(&format, zoned)], [&*expected; 2]);
                }
                let positive = line(&format, SignedDuration::from_millis(7500));
                assert_eq!(positive, line(&format, Duration::from_millis(7500)));
                let negative = line(&format, SignedDuration::from_millis(-7500));
                assert_eq!(negative.replace("-7.5", "7.5").replace("-75", "75"), positive);
                assert_ne!(negative, positive);
            }
            let (date, span) = (civil::date(2025, 8, 11), 2.days().hours(3));
            let value: [&dyn Fn() -> String; 4] = [
                &|| fields(Holds { value: date }),
                &|| fields(Holds { value: civil::time(1, 2, 3, 0) }),
                &|| fields(Holds { value: date.at(1, 2, 3, 0) }),
                &|| fields(Holds { value: span }),
            ];
            let expected = ["2025-08-11", "01:02:03", "2025-08-11T01:02:03", "P2DT3H"];
            assert_eq!(value.map(|it| it()), expected.map(|it| format!(r#""value":"{it}""#)));
        }
    };
}

jiff_tests!(jiff_1_reads_as_the_standard_library_does, jiff, ZonedDateTime);
jiff_tests!(so_does_jiff_0_2, jiff_0_2, Zoned);

#[test]
fn a_negative_duration_fits_the_schema_and_reaches_other_subscribers() {
    #[derive(LogEvent)]
    struct Overdue {
        left: jiff::SignedDuration,
        each: Vec<Vec<jiff::SignedDuration>>,
    }
    let left = jiff::SignedDuration::from_secs(-90);
    let event = Overdue { left, each: vec![vec![left, jiff::SignedDuration::MIN]] };
    assert!(stock_text("info", || event.emit()).contains(" left=-1m30s "));

    let catalog = Catalog::current().filter(|entry| entry.path().ends_with("::Overdue"));
    for format in [Format::json(), Format::zap()] {
        let schema = serde_json::from_str(&catalog.to_json_schema(&format).unwrap()).unwrap();
        let text = logged(|| Logger::builder(format.clone()), || event.emit());
        jsonschema::validate(&schema, &json_lines(&text)[0]).unwrap();
    }
}
