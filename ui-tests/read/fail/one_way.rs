use logevent::{FromLine, Keyed, LogContext, LogEvent, LogValue};

fn length(text: &String) -> usize {
    text.len()
}

#[derive(LogEvent, FromLine)]
struct Options {
    #[log(redact)] //~
    token: String,
    #[log(debug)] //~
    state: (u8, u8),
    #[log(with = length)] //~
    body: String,
    zone: &'static str, //~
}

#[derive(LogContext, FromLine)]
struct Context {
    #[log(logger)] //~
    controller: String,
}

#[derive(LogValue, FromLine)]
struct Token(#[log(redact)] String); //~

#[derive(LogValue)]
struct OnlyWritten {
    size: u8,
}

#[derive(LogEvent, FromLine)]
struct Types<'a> {
    object: OnlyWritten, //~
    #[log(flatten)]
    flattened: OnlyWritten, //~
    list: &'a [u8], //~
    keyed: Keyed<'a, u8>, //~
    #[log(display)]
    shown: std::fmt::Error, //~
    #[log(error)]
    error: std::io::Error, //~
    #[log(hex)]
    digest: &'a [u8], //~
    #[log(severity)]
    level: &'a tracing::Level, //~
}

#[derive(LogEvent, FromLine)]
#[log(levle = "warn")] //~
struct OneTypoIsOneError;

fn main() {}
