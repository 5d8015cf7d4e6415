use telemetry::LogEvent;

struct Opaque;

#[derive(LogEvent)]
#[log(crate = "telemetry")]
struct NotSerializable {
    #[log(serde)]
    spec: Opaque, //~
}

fn main() {
    NotSerializable { spec: Opaque }.emit();
}
