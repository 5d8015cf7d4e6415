//! Without the feature `logger`, numbers and escapes are written with no other crate. Only a run of
//! this package alone builds the library that way.

use std::fmt::Debug;
use std::sync::mpsc::{Sender, channel};
use std::time::Duration;
use telemetry::{LogEvent, LogValue};
use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};

struct Fields(Sender<String>);

impl Subscriber for Fields {
    fn event(&self, event: &Event<'_>) {
        event.record(&mut |field: &Field, value: &dyn Debug| {
            self.0.send(format!("{field}={value:?}")).unwrap();
        });
    }

    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }

    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}

#[derive(LogValue)]
#[log(crate = "telemetry")]
struct Sample {
    integers: [i128; 3],
    floats: [f64; 4],
    took: Duration,
    texts: [&'static str; 3],
}

#[derive(LogEvent)]
#[log(crate = "telemetry")]
struct Sampled {
    sample: Sample,
}

#[test]
fn another_subscriber_gets_a_nested_value_as_json() {
    let sample = Sample {
        integers: [7, -123_456_789, i128::MIN],
        floats: [0.1, 100.0, 1e21, -1.5e-7],
        took: Duration::from_millis(90_500),
        texts: ["short", "sixteen bytes in, a \"quote\"\n", "postgres://shop:hunter2@db/orders"],
    };
    let (sender, fields) = channel();
    tracing::subscriber::with_default(Fields(sender), || Sampled { sample }.emit());

    let expected = concat!(
        r#"sample={"integers":[7,-123456789,-170141183460469231731687303715884105728],"#,
        r#""floats":[0.1,100,1e+21,-1.5e-7],"took":"1m30.5s","texts":["short","#,
        r#""sixteen bytes in, a \"quote\"\n","postgres://shop:[redacted]@db/orders"]}"#,
    );
    assert_eq!(Vec::from_iter(fields.try_iter()), ["message=sampled", expected]);
}
