//! `logevent infer`

use crate::input::{Consumer, Logs};
use crate::{Status, report};
use anyhow::{Context, anyhow, ensure};
use logevent::__private::tool::Events;
use logevent::read::Record;
use std::io;

pub fn run(logs: &Logs) -> anyhow::Result<Status> {
    let mut events = Events::default();
    let mut status = logs.feed(&mut events)?;
    for (message, (line, excess)) in &events.refused {
        let message = report::shortened(message, 80);
        report::complain(&anyhow!("the message {message:?} has {excess}, from line {line} on"));
        status = Status::Trouble;
    }
    let (messages, seen_once) = (events.messages(), events.messages_seen_once());
    ensure!(messages > 0, "the input has no log lines to infer a contract from");
    let contract = events.into_catalog().context("cannot describe this log")?.to_json();
    report::print_json(&contract)?;
    if seen_once > 0 {
        report::note(format_args!(
            "{seen_once} of {} came only once. One that has a value in its text will not come \
             again, and one line cannot show which keys are optional.",
            report::counted(messages, "message"),
        ));
    }
    Ok(status)
}

impl Consumer for Events {
    fn record(&mut self, record: &Record, _: Option<&str>) -> io::Result<()> {
        Events::record(self, record);
        Ok(())
    }
}
