//! Shows how much of a long log has been read.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A shorter log is read before anyone wonders.
const BYTES_BEFORE_PROGRESS: u64 = 16 << 20;

/// A bar on standard error, if that is a terminal and the input has a known size.
pub struct Progress {
    total: Option<u64>,
    read: u64,
    bar: Option<ProgressBar>,
}

impl Progress {
    pub fn new(total: Option<u64>) -> Self {
        Self { total, read: 0, bar: None }
    }

    pub fn advance(&mut self, bytes: u64) {
        self.read += bytes;
        let Some(total) = self.total.filter(|_| self.read > BYTES_BEFORE_PROGRESS) else { return };
        let bar = self.bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{wide_bar} {percent:>3}% of {total_bytes}");
            let bar = ProgressBar::new(total).with_finish(ProgressFinish::AndClear);
            bar.with_style(style.expect("the template is valid"))
        });
        bar.set_position(self.read);
    }

    pub fn aside(&self, write: impl FnOnce()) {
        match &self.bar {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }
}
