use logevent::LogEvent;

#[derive(LogEvent)]
struct Listening {
    #[log(others = "more")] //~
    alone: Vec<u16>,
    count: u8,
    #[log(max = 2, others = "count")] //~
    taken: Vec<u16>,
    #[log(max = 2, others = "")] //~
    empty: Vec<u16>,
    #[log(max = 2, others)] //~
    bare: Vec<u16>,
    #[log(max = 2)]
    ports: Vec<u16>,
    ports_others: u8, //~
}

fn main() {}
