//! The figures as a table, as ratios, and as a chart.

use crate::{Figures, cases};
use std::fmt::Write as _;
use std::io::{self, Write};

/// The time of one case over that of another.
const RATIOS: &[(&str, &str)] = &[
    ("reconcile/slog-json", "reconcile/logevent"),
    ("reconcile/tracing-subscriber", "reconcile/logevent"),
    ("reconcile/tracing-beside-layer", "reconcile/logevent-beside-layer"),
    ("scopes/held", "scopes/written"),
    ("scopes/held", "scopes/buffered"),
    ("context/logevent", "context/floor"),
    ("context/slog-json", "context/logevent"),
    ("context/tracing-subscriber", "context/logevent"),
    ("context/logevent-klog", "context/logevent"),
    ("context/logevent-logfmt", "context/logevent"),
    ("new-context/slog-json", "new-context/logevent"),
    ("context/tracing-subscriber", "context/logevent-plain"),
    ("context/tracing-subscriber", "context/logevent-layer-plain"),
    ("context/logevent-inline", "context/logevent"),
    ("filtered/logevent-inline", "filtered/tracing"),
    ("filtered/logevent", "filtered/tracing"),
    ("varied/serde_json", "varied/logevent"),
    ("varied/slog-json", "varied/logevent"),
    ("varied/tracing-subscriber", "varied/logevent"),
    ("file/tracing-appender", "file/logevent"),
    ("file-two-threads/tracing-appender", "file-two-threads/logevent"),
];

pub fn print(figures: &Figures) -> io::Result<()> {
    let mut out = io::stdout().lock();
    for case in cases::all() {
        if let Some(nanos) = figures.get(case.name) {
            writeln!(out, "{:<36} {nanos:>9.2} ns", case.name)?;
        }
    }
    writeln!(out)?;
    for (over, under) in RATIOS {
        let Some((a, b)) = figures.get(over).zip(figures.get(under)) else { continue };
        print_ratio(&mut out, over, under, a / b)?;
    }
    // serde_json writes the fields alone, so the rest of our line is taken off.
    for (under, theirs) in figures {
        let Some(over) = under.strip_prefix("shape/").and(under.strip_suffix("/serde_json")) else {
            continue;
        };
        let Some((ours, bare)) = figures.get(over).zip(figures.get("shape/bare")) else { continue };
        let over = format!("{over} less bare");
        print_ratio(&mut out, &over, under, (ours - bare) / theirs)?;
    }
    Ok(())
}

fn print_ratio(out: &mut impl Write, over: &str, under: &str, ratio: f64) -> io::Result<()> {
    writeln!(out, "{over:<34} / {under:<31} {ratio:>6.2}")
}

/// The time of a whole reconcile, as an SVG bar chart.
pub fn chart(figures: &Figures) -> String {
    const BARS: [(&str, &str); 5] = [
        ("reconcile/logevent", "logevent"),
        ("reconcile/logevent-beside-layer", "logevent, beside another layer"),
        ("reconcile/logevent-plain", "logevent, from tracing's macros"),
        ("reconcile/slog-json", "slog-json"),
        ("reconcile/tracing-subscriber", "tracing-subscriber JSON"),
    ];
    let longest = BARS.iter().map(|(name, _)| figures[name]).fold(0.0, f64::max);
    let mut svg = String::from(concat!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="760" height="195" "#,
        r#"font-family="sans-serif" font-size="13">"#,
        "\n<rect width=\"760\" height=\"195\" fill=\"#fff\"/>\n",
        r#"<text x="12" y="24" font-weight="bold">The logs of one reconcile, in nanoseconds</text>"#,
        "\n",
    ));
    for (row, (name, label)) in BARS.into_iter().enumerate() {
        let (nanos, top) = (figures[name], 42 + 29 * row);
        let (width, baseline) = (nanos / longest * 470.0, top + 15);
        let color = if name.contains("logevent") { "#c2410c" } else { "#94a3b8" };
        _ = writeln!(svg, r#"<text x="218" y="{baseline}" text-anchor="end">{label}</text>"#);
        _ = writeln!(
            svg,
            r#"<rect x="228" y="{top}" width="{width:.1}" height="21" fill="{color}"/>"#
        );
        _ = writeln!(svg, r#"<text x="{:.1}" y="{baseline}">{nanos:.0}</text>"#, 234.0 + width);
    }
    svg + "</svg>\n"
}
