//! Reads, checks and writes the contract file.

use super::entry::Level;
use super::error::{Cause, Error};
use super::stored::{self, Contract};
use super::{Catalog, Entry, Field, WireType};
use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};
use std::{fs, process};

/// The newest that can be read.
pub(super) const FORMAT_VERSION: u64 = 3;

#[inline]
pub(super) fn read(path: &Path) -> Result<Catalog, Error> {
    let text = fs::read(path).map_err(Cause::Io).and_then(decode);
    text.and_then(|text| parse(&text)).map_err(|cause| cause.in_file(path))
}

/// Follows a byte order mark, since Windows PowerShell saves UTF-16.
#[inline]
fn decode(bytes: Vec<u8>) -> Result<String, Cause> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed { Err(Cause::Encoding) } else { Ok(text.into_owned()) }
}

#[inline]
pub(super) fn parse(text: &str) -> Result<Catalog, Cause> {
    let text = text.trim_start_matches('\u{feff}');
    if text.trim().is_empty() {
        return Err(Cause::Empty);
    }
    let markers = ["<<<<<<<", "|||||||", "=======", ">>>>>>>"];
    if let Some(at) = text.lines().position(|line| markers.iter().any(|it| line.starts_with(it))) {
        return Err(Cause::MergeMarker(at + 1));
    }

    // The version comes first, since a newer file would otherwise look damaged.
    let document: serde_json::Value = serde_json::from_str(text).map_err(Cause::Json)?;
    let version = document.get("format_version").ok_or(Cause::NoVersion)?;
    match version.as_u64() {
        Some(1..=FORMAT_VERSION) => {}
        Some(newer @ 1..) => return Err(Cause::NewerVersion(newer)),
        _ => return Err(Cause::BadVersion(version.clone())),
    }

    // From the text again, for line numbers in errors and to notice a repeated key.
    let catalog = Catalog::try_from(serde_json::from_str::<Contract>(text).map_err(Cause::Json)?)?;
    for (entries, are_events) in [(&catalog.events, true), (&catalog.contexts, false)] {
        for entry in entries {
            let in_entry = |problem| Cause::Inconsistent { path: entry.path.clone(), problem };
            check_entry(entry, are_events).map_err(in_entry)?;
        }
    }
    Ok(catalog)
}

#[inline]
fn check_entry(entry: &Entry, is_event: bool) -> Result<(), String> {
    let has_level = entry.level.is_some() || entry.severity;
    for (name, is_there) in [("message", entry.message.is_some()), ("level", has_level)] {
        match (is_event, is_there) {
            (true, false) => return Err(format!("is an event with no `{name}`")),
            (false, true) => return Err(format!("is a context with a `{name}`")),
            _ => {}
        }
    }
    if entry.severity && entry.level.is_some() {
        return Err("has both a `level` and `severity`".to_owned());
    }
    if entry.inline && !is_event {
        return Err("is a context with `inline`".to_owned());
    }
    if !is_event && (entry.counter.is_some() || entry.reason.is_some()) {
        return Err("is a context with a `counter` or a `reason`".to_owned());
    }
    if !is_event && !entry.measures.is_empty() {
        return Err("is a context with `metrics`".to_owned());
    }
    if entry.v.is_some() && entry.level != Some(Level::of(entry.rank())) {
        return Err("has a `v` that does not go with its `level`".to_owned());
    }
    check_fields(&entry.fields, 0)
}

#[inline]
fn check_fields(fields: &[Field], depth: usize) -> Result<(), String> {
    fields.iter().enumerate().try_for_each(|(at, field)| {
        if !field.is_logger() && fields[..at].iter().any(|earlier| earlier.has_key_of(field)) {
            return Err(format!("has the key {:?} twice", field.key));
        }
        check_type(&field.wire_type, depth)
    })
}

#[inline]
fn check_type(ty: &WireType, depth: usize) -> Result<(), String> {
    match ty.without_null() {
        WireType::Map { key, .. } if !matches!(**key, WireType::String | WireType::Enum(_)) => {
            Err(format!("has a map whose keys are {key}"))
        }
        WireType::List(inner) | WireType::Map { value: inner, .. } => check_type(inner, depth + 1),
        WireType::Object(fields) => check_fields(fields, depth + 1),
        WireType::Recursive(up) if !(1..=depth).contains(up) => {
            Err(format!("has `recursive` {up} inside {depth} container(s)"))
        }
        _ => Ok(()),
    }
}

#[inline]
pub(super) fn print(catalog: &Catalog) -> String {
    let mut text = Vec::new();
    Contract::from(catalog.clone())
        .serialize(&mut Serializer::with_formatter(&mut text, OneFieldALine::default()))
        .expect("a catalog has only string keys");
    String::from_utf8_lossy(&text).into_owned() + "\n"
}

#[inline]
pub(super) fn compact(entry: &Entry) -> String {
    let entry = stored::Entry::from(entry.clone());
    serde_json::to_string(&entry).expect("an entry has only string keys")
}

/// Gives a line to each item of an array, and to each key but those of a field.
#[derive(Default)]
struct OneFieldALine {
    objects: usize,
    arrays: usize,
    indent: usize,
    is_empty: bool,
}

impl OneFieldALine {
    #[inline]
    fn is_in_field(&self) -> bool {
        self.objects > 2 && self.arrays > 0
    }

    fn open<W: Write + ?Sized>(&mut self, out: &mut W, bracket: &str) -> io::Result<()> {
        (self.indent, self.is_empty) = (self.indent + 2, true);
        out.write_all(bracket.as_bytes())
    }

    fn next<W: Write + ?Sized>(&mut self, out: &mut W, is_first: bool) -> io::Result<()> {
        self.is_empty = false;
        write!(out, "{}\n{:2$}", if is_first { "" } else { "," }, "", self.indent)
    }

    fn close<W: Write + ?Sized>(&mut self, out: &mut W, bracket: &str) -> io::Result<()> {
        self.indent -= 2;
        if !std::mem::take(&mut self.is_empty) {
            self.next(out, true)?;
        }
        out.write_all(bracket.as_bytes())
    }
}

impl Formatter for OneFieldALine {
    fn begin_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.arrays += 1;
        self.open(out, "[")
    }

    fn begin_array_value<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.next(out, first)
    }

    fn end_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.arrays -= 1;
        self.close(out, "]")
    }

    fn begin_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.objects += 1;
        if self.is_in_field() { out.write_all(b"{") } else { self.open(out, "{") }
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        match (self.is_in_field(), first) {
            (false, _) => self.next(out, first),
            (true, false) => out.write_all(b", "),
            (true, true) => Ok(()),
        }
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }

    fn end_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        let result = if self.is_in_field() { out.write_all(b"}") } else { self.close(out, "}") };
        self.objects -= 1;
        result
    }
}

/// Replaces the file in one step, so that a reader or a crash never finds half of it.
#[inline]
pub(super) fn write(path: &Path, catalog: &Catalog) -> io::Result<()> {
    static WRITES: AtomicU32 = AtomicU32::new(0);

    // A link stays a link.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    fs::create_dir_all(path.parent().unwrap_or(&path))?;
    let unique = format!("{}-{}", process::id(), WRITES.fetch_add(1, Ordering::Relaxed));
    let draft = path.with_file_name(format!(".log-contract-{unique}.tmp"));

    let replace = || {
        let mut file = fs::File::create(&draft)?;
        file.write_all(print(catalog).as_bytes())?;
        if let Ok(old) = fs::metadata(&path) {
            file.set_permissions(old.permissions())?;
        }
        file.sync_all()?;
        drop(file);
        fs::rename(&draft, &path)
    };
    replace().inspect_err(|_| _ = fs::remove_file(&draft))
}
