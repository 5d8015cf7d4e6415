//! Says how much of the input was no log line, so that an empty answer can be trusted.

use super::files::LogFile;
use crate::Status;
use crate::report::{self, counted, harmless, shortened};
use anyhow::anyhow;
use logevent::read::Record;

pub struct Unread<'a> {
    pub file: &'a LogFile,
    log_lines: u64,
    other_lines: u64,
    /// The number and the start of the first of the other lines.
    first: Option<(u64, String)>,
}

impl<'a> Unread<'a> {
    pub fn new(file: &'a LogFile) -> Self {
        Self { file, log_lines: 0, other_lines: 0, first: None }
    }

    #[inline]
    pub fn count(&mut self, record: &Record) {
        if record.line().is_some() {
            self.log_lines += 1;
        } else {
            self.other_lines += 1;
            self.first.get_or_insert_with(|| (record.line_number(), shortened(record.text(), 120)));
        }
    }

    fn describe(&self) -> Option<String> {
        let ((number, text), name) = (self.first.as_ref()?, &self.file.name);
        let count = counted(self.other_lines, "line");
        Some(match self.log_lines {
            0 => format!(
                "{name} has no log lines: could not read {count}, of which the first is: {text}"
            ),
            _ => format!(
                "could not read {count} of {name} as log lines, first at line {number}: {text}"
            ),
        })
    }
}

/// A file with no log line is an error, unless it was only found in a folder beside others.
pub fn report(files: &[Unread<'_>], notes_other_text: bool) -> anyhow::Result<Status> {
    let has_log_lines = files.iter().any(|it| it.log_lines > 0);
    let mut error = None;
    for (unread, text) in files.iter().filter_map(|it| Some((it, it.describe()?))) {
        if unread.log_lines == 0 && !(unread.file.is_in_folder && has_log_lines) {
            error.replace(anyhow!(text)).iter().for_each(report::complain);
        } else if notes_other_text {
            report::note(harmless(&text));
        }
    }
    match error {
        Some(error) if !has_log_lines => return Err(error),
        Some(ref error) => report::complain(error),
        None if !has_log_lines => report::note("the input has no lines"),
        None => {}
    }
    Ok(if error.is_some() { Status::Trouble } else { Status::Pass })
}
