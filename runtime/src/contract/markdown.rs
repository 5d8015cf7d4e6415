//! The reference page for operators.

use super::change::one_line;
use super::entry::Role;
use super::{Catalog, Entry, Field, Setup, WireType};

const INTRODUCTION: &str = "# The events this program logs\n\n\
    A line has its header, then the fields of the contexts that it is in, then the fields of its \
    event, in the order shown. A filter such as `target=off` picks an event by its target.\n";

#[inline]
pub(super) fn page(catalog: &Catalog) -> String {
    let mut page = INTRODUCTION.to_owned();
    page.extend(catalog.setup().map(every_line));
    for (title, entries) in [("Events", catalog.events()), ("Contexts", catalog.contexts())] {
        if !entries.is_empty() {
            page += &format!("\n## {title}\n");
            page.extend(entries.iter().map(section));
        }
    }
    if !catalog.unguarded().is_empty() {
        page += "\n## Not guarded\n\nThese messages have values in them, and may change.\n\n";
        for call in catalog.unguarded() {
            let place = code(&format!("{}:{}", call.file(), call.line()));
            page += &format!("- {place}: {}\n", code(call.message()));
        }
    }
    page
}

#[inline]
fn every_line(setup: &Setup) -> String {
    let mut facts = vec![format!("The format is {}.", code(&setup.format_text()))];
    if setup.has_caller {
        facts.push("The header has the caller.".to_owned());
    }
    if !setup.logger_name.is_empty() {
        facts.push(format!("The logger's name starts with {}.", code(&setup.logger_name)));
    }
    if setup.shows_targets {
        facts.push("The logger's name ends in the event's target.".to_owned());
    }
    if !setup.contexts.is_empty() {
        let contexts: Vec<_> = setup.contexts.iter().map(|path| code(path)).collect();
        facts.push(format!("The first fields are those of {}.", contexts.join(", ")));
    }
    let last_keys: Vec<_> = setup.last_keys().map(|(key, _)| code(key)).collect();
    if !last_keys.is_empty() {
        facts
            .push(format!("The last keys, where they have a value, are {}.", last_keys.join(", ")));
    }
    format!("\n## Every line\n\n{}\n", facts.join(" "))
}

#[inline]
fn section(entry: &Entry) -> String {
    let title = entry.message().filter(|it| !it.trim().is_empty()).unwrap_or(&entry.path);
    let mut blocks = vec![format!("### {}", code(title))];
    if entry.is_event() {
        let (level, target) = (entry.level_text(), code(entry.target()));
        let blank = if entry.message() == Some("") { " The message is empty." } else { "" };
        blocks.push(format!("Level: {level}. Target: {target}.{blank}"));
    }
    blocks.extend(entry.metrics().map(|metric| {
        let kind = metric.kind.to_string();
        format!("{}{}: {}.", kind[..1].to_uppercase(), &kind[1..], code(&metric.to_string()))
    }));
    blocks
        .extend(entry.reason().map(|it| format!("Reason of its Kubernetes Event: {}.", code(it))));
    if !entry.doc.is_empty() {
        blocks.push(under_heading(&entry.doc));
    }
    if !entry.fields.is_empty() {
        let mut table =
            vec!["| Key | Type | Present | Description |\n|---|---|---|---|".to_owned()];
        rows(&mut table, &entry.fields, &mut Vec::new());
        blocks.push(table.join("\n"));
    }
    blocks.iter().map(|block| format!("\n{block}\n")).collect()
}

/// `around` has the key of each container that the fields are in.
#[inline]
fn rows(table: &mut Vec<String>, fields: &[Field], around: &mut Vec<String>) {
    for field in fields {
        let name = if field.is_keyed() { format!("<{}>", field.key) } else { field.key.clone() };
        let key = around.last().map_or(name.clone(), |outer| format!("{outer}.{name}"));
        let note = match field.role {
            None => "",
            Some(Role::Error) => " (the format's error key)",
            Some(Role::Keyed) => " (the key varies)",
            Some(Role::Logger) => " (a part of the logger's name)",
        };

        let at = table.len();
        let mut ty = type_text(table, &field.wire_type, &key, around);
        if let Some(max) = field.max {
            let rest = if field.ends_in_count() { " and then `and N other(s)`" } else { "" };
            ty += &format!(", up to {max}{rest}");
        }
        let needs = field.level.map(|level| format!(", when {level} is enabled"));
        let present = format!("{}{}", field.present, needs.unwrap_or_default());
        let doc = field.doc.split("\n\n").map(|it| it.replace('\n', " ")).collect::<Vec<_>>();

        let cells = [code(&key) + note, ty, present, one_line(doc.join("<br>"))];
        table.insert(at, format!("| {} |", cells.map(|it| it.replace('|', "\\|")).join(" | ")));
    }
}

/// Adds a row for each field that is nested in `ty`.
#[inline]
fn type_text(
    table: &mut Vec<String>,
    ty: &WireType,
    key: &str,
    around: &mut Vec<String>,
) -> String {
    let mut inside = |inner, step| {
        around.push(key.to_owned());
        let text = type_text(table, inner, &format!("{key}{step}"), around);
        around.pop();
        text
    };
    match ty {
        WireType::List(item) => format!("list of {}", inside(item, "[]")),
        WireType::Map { key, value } if **key == WireType::String => {
            format!("map of {}", inside(value, ".*"))
        }
        WireType::Map { key, value } => {
            format!("map from {} to {}", inside(key, ""), inside(value, ".*"))
        }
        WireType::Redacted => code("[redacted]"),
        WireType::Nullable(inner) => format!("null or {}", type_text(table, inner, key, around)),
        WireType::Object(fields) => {
            around.push(key.to_owned());
            rows(table, fields, around);
            around.pop();
            ty.to_string()
        }
        WireType::Enum(values) if !values.is_empty() => {
            values.iter().map(|value| code(value)).collect::<Vec<_>>().join(" or ")
        }
        WireType::Recursive(up) => format!("the same as {}", code(&around[around.len() - up])),
        WireType::Open => "open (each use decides)".to_owned(),
        _ => ty.to_string(),
    }
}

/// A code span, in which no character of `text` means anything.
#[inline]
fn code(text: &str) -> String {
    let text = if text.is_empty() { "\"\"".to_owned() } else { one_line(text) };
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let pad = if text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']) { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// A doc comment is Markdown already, but its headings must stay below the entry's.
#[inline]
fn under_heading(doc: &str) -> String {
    let mut is_code = false;
    let lines = doc.lines().map(|line| {
        is_code ^= line.starts_with("```") || line.starts_with("~~~");
        let title = line.trim_start_matches('#');
        let depth = line.len() - title.len();
        if is_code || depth == 0 || !title.starts_with(' ') {
            line.to_owned()
        } else {
            "#".repeat((depth + 3).min(6)) + title
        }
    });
    lines.collect::<Vec<_>>().join("\n")
}
