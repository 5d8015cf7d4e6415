use logevent::{LogEvent, LogValue};

#[derive(LogValue)]
struct Place {
    zone: u8,
}

#[derive(LogEvent)]
struct Moved {
    #[log(prefix = "from_")] //~
    alone: Place,
    #[log(flatten, prefix = "")] //~
    empty: Place,
    #[log(flatten, prefix = "a\n")] //~
    control: Place,
    #[log(flatten, prefix = "to_")]
    to: Place, //~
    to_zone: u8,
}

#[derive(LogEvent)]
struct Counted {
    #[log(flatten, prefix = "n_")]
    number: u8, //~
}

fn main() {}
