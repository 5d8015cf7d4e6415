//! What the commands' reports share.

pub use logevent::__private::tool::shortened;

use anstyle::{AnsiColor, Style};
use serde::Serialize;
use std::fmt::{self, Display};
use std::io::{self, Write as _};

pub const BOLD: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const PLAIN: Style = Style::new();
pub const CYAN: Style = AnsiColor::Cyan.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const RED: Style = AnsiColor::Red.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Output {
    /// For a person
    Text,
    /// For a program
    Json,
}

impl Output {
    pub fn print(self, report: &(impl Display + Serialize)) -> io::Result<()> {
        match self {
            Self::Text => print(report),
            Self::Json => print_json(&(serde_json::to_string_pretty(report)? + "\n")),
        }
    }
}

/// Whether what goes to standard output should have colour.
pub fn has_color() -> bool {
    anstream::stdout().current_choice() != anstream::ColorChoice::Never
}

pub fn is_closed_pipe(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}

pub fn print(text: impl Display) -> io::Result<()> {
    write_report(anstream::stdout().lock(), &text.to_string())
}

/// JSON allows DEL and the C1 controls in a string, and terminals obey them.
pub fn print_json(json: &str) -> io::Result<()> {
    let (mut escaped, mut rest) = (String::new(), json);
    // In UTF-8, each of them starts with one of these bytes.
    while let Some(at) = rest.bytes().position(|byte| matches!(byte, 0x7f | 0xc2)) {
        let (before, after) = rest.split_at(at);
        let (character, after) = after.split_at(after.ceil_char_boundary(1));
        escaped.extend([before, &harmless(character).to_string()]);
        rest = after;
    }
    [&escaped, rest].iter().try_for_each(|part| write_report(io::stdout().lock(), part))
}

/// A reader that has seen enough must not change the verdict, so a closed pipe is no error.
fn write_report(mut out: impl io::Write, text: &str) -> io::Result<()> {
    let result = out.write_all(text.as_bytes()).and_then(|()| out.flush());
    result.or_else(|error| if is_closed_pipe(&error) { Ok(()) } else { Err(error) })
}

pub fn complain(error: &anyhow::Error) {
    let (label, text) = (RED.bold(), format!("{error:#}"));
    _ = writeln!(anstream::stderr(), "{label}error:{label:#} {}", harmless(&text));
}

pub fn note(text: impl Display) {
    _ = writeln!(anstream::stderr(), "{YELLOW}note:{YELLOW:#} {text}");
}

/// Text from a log on one line, with nothing that a terminal would obey.
pub fn harmless(text: &str) -> impl Display {
    fmt::from_fn(move |f| {
        let mut start = 0;
        for (at, control) in text.char_indices().filter(|&(_, c)| c.is_control() && c != '\t') {
            f.write_str(&text[start..at])?;
            start = at + control.len_utf8();
            match control {
                '\n' => f.write_str("\\n"),
                '\r' => f.write_str("\\r"),
                _ => write!(f, "\\u{:04x}", u32::from(control)),
            }?;
        }
        f.write_str(&text[start..])
    })
}

/// `1 line`, `2 lines`
pub fn counted(count: impl TryInto<u64> + Display + Copy, noun: &str) -> String {
    format!("{count} {noun}{}", if count.try_into().ok() == Some(1) { "" } else { "s" })
}

/// A wider cell pushes the rest of its own row aside, and no other.
const WIDEST_COLUMN: usize = 80;

/// Rows of cells, in columns that are as wide as they need to be.
pub struct Table<const N: usize> {
    /// `<` or `>` for each column.
    alignment: [u8; N],
    rows: Vec<[(Style, String); N]>,
}

impl<const N: usize> Table<N> {
    pub fn new(alignment: &[u8; N]) -> Self {
        Self { alignment: *alignment, rows: Vec::new() }
    }

    pub fn row(&mut self, cells: [(Style, &dyn Display); N]) {
        self.rows.push(cells.map(|(style, cell)| (style, harmless(&cell.to_string()).to_string())));
    }

    /// Writes nothing if there are no rows.
    pub fn write_under(&self, title: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.rows.is_empty() { Ok(()) } else { write!(f, "\n{BOLD}{title}{BOLD:#}\n{self}") }
    }
}

impl<const N: usize> Display for Table<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = |text: &str| text.chars().count();
        let widths: [usize; N] = std::array::from_fn(|column| {
            let widths = self.rows.iter().map(|row| width(&row[column].1));
            widths.map(|it| if it > WIDEST_COLUMN { 1 } else { it }).max().unwrap_or_default()
        });
        for row in &self.rows {
            // Spaces are owed until a cell follows them, so that no row ends in any.
            let mut owed = 0;
            for (column, (style, text)) in row.iter().enumerate().filter(|(at, _)| widths[*at] > 0)
            {
                let gap = widths[column].saturating_sub(width(text));
                let before = if self.alignment[column] == b'>' { gap } else { 0 };
                owed += 2 + before;
                if !text.is_empty() {
                    write!(f, "{}{style}{text}{style:#}", " ".repeat(std::mem::take(&mut owed)))?;
                }
                owed += gap - before;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
