use logevent::{LogEvent, LogValue};

#[derive(LogEvent)]
struct Drained;

#[derive(LogEvent)]
enum Any {
    #[log(transparent)]
    Nothing, //~
    #[log(transparent)]
    Two(Drained, Drained), //~
    #[log(transparent, level = "warn")] //~
    Louder(Drained),
    #[log(transparent)]
    Renamed(#[log(rename = "inner")] Drained), //~
    #[log(transparent)]
    Text(String), //~
    Forgotten(Drained), //~
}

#[derive(LogValue)]
enum Value {
    #[log(transparent)] //~
    Inner(u8),
}

fn main() {
    Any::Nothing.emit();
}
