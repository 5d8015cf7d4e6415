//! One mistyped option and ten uses of the event give one error.

use logevent::{LogEvent, emit};

#[derive(LogEvent)]
struct LaunchFailed {
    #[log(eror)] //~
    error: std::io::Error,
}

fn failure() -> LaunchFailed {
    LaunchFailed { error: std::io::Error::other("no capacity") }
}

fn generic(event: impl LogEvent) {
    event.emit();
}

fn main() {
    failure().emit();
    failure().emit();
    failure().emit();
    LogEvent::emit(&failure());
    LaunchFailed::emit(&failure());
    emit!(failure());
    emit!(&failure());
    generic(failure());
    generic(&failure());
    [failure()].iter().for_each(LogEvent::emit);
}
