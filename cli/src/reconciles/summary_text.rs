//! The figures of each controller, for a person.

use super::summary::{Bucket, Controller, Counted, Durations, Named, Report};
use crate::report::{CYAN, FAINT, PLAIN, RED, Table, YELLOW, counted, harmless, shortened};
use crate::units::or_dash;
use anstyle::Style;
use std::fmt::{self, Display};

const BAR_WIDTH: u64 = 30;

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.controllers.iter().try_for_each(|controller| writeln!(f, "{controller}"))?;
        self.notes.iter().try_for_each(|note| writeln!(f, "{YELLOW}note:{YELLOW:#} {note}"))
    }
}

impl Display for Controller {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (title, alarm) = (CYAN.bold(), if self.failures > 0 { RED } else { PLAIN });
        write!(f, "{title}{}{title:#}: ", harmless(&self.controller))?;
        write!(f, "{}", counted(self.reconciles, "reconcile"))?;
        if self.objects > 0 {
            write!(f, " of {}", counted(self.objects, "object"))?;
        }
        if self.failures > 0 || self.unknown_with_error == 0 {
            write!(f, ", {alarm}{} failed{alarm:#}", self.failures)?;
        }
        if let count @ 1.. = self.unknown_with_error {
            write!(f, ", {YELLOW}{count} with an error and no known outcome{YELLOW:#}")?;
        }
        writeln!(f)?;

        let mut rows = Rows { table: Table::new(b"<><"), title: "" };
        if let Some(durations) = &self.durations {
            rows.durations(durations);
        }
        for (title, texts, style) in
            [("causes", &self.causes, PLAIN), ("errors", &self.errors, RED)]
        {
            for Counted { text, count } in texts {
                rows.add(title, count, style, &shortened(text, 100));
            }
        }
        for Named { object, figures } in &self.stuck {
            let text = format!("{object}, with no end in the log");
            rows.add("stuck", &or_dash(figures.stuck_for), YELLOW, &text);
        }
        for Named { object, figures } in &self.looping {
            let text = format!("{object}, up to {} in a minute", figures.most_in_a_minute);
            rows.add("looping", &figures.reconciles, YELLOW, &text);
        }
        for Named { object, figures } in &self.busiest {
            rows.add("busiest", &figures.reconciles, PLAIN, object);
        }
        for Named { object, figures } in &self.slowest {
            rows.add("slowest", &or_dash(figures.longest), PLAIN, object);
        }
        rows.table.fmt(f)
    }
}

/// A figure and what it counts, with each title only in its first row.
struct Rows {
    table: Table<3>,
    title: &'static str,
}

impl Rows {
    fn add(&mut self, title: &'static str, figure: &dyn Display, style: Style, text: &dyn Display) {
        let shown = if std::mem::replace(&mut self.title, title) == title { "" } else { title };
        self.table.row([(FAINT, &shown), (PLAIN, figure), (style, text)]);
    }

    fn durations(&mut self, Durations { mean, longest, histogram }: &Durations) {
        self.add("durations", mean, PLAIN, &format_args!("on average, {longest} at most"));
        let is_used = |bucket: &Bucket| bucket.count > 0;
        let first = histogram.iter().position(is_used).unwrap_or_default();
        let last = histogram.iter().rposition(is_used).unwrap_or_default();
        let highest = histogram.iter().map(|bucket| bucket.count).fold(1, u64::max);
        for Bucket { under, count } in &histogram[first..=last] {
            let label = under.map_or("longer".to_owned(), |bound| format!("under {bound}"));
            let bar = "■".repeat((count * BAR_WIDTH).div_ceil(highest) as usize);
            self.add("durations", count, PLAIN, &format!("{label:11} {bar}").trim_end());
        }
    }
}
