//! Turns a writer or a path into something to write to.

use super::file::{self, Rotation};
use super::stream::{StdoutLocker, Stream};
use crate::Error;
use crate::error::Cause;
use std::any::Any;
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

/// As many links as Linux follows.
const MAX_LINKS: usize = 40;

/// The most that a pipe takes in one piece, which nobody else's write can land in.
const PIPE_BUF: usize = 4096;
/// A batch for a user's writer, whose calls may be costly and may block.
const CUSTOM_BATCH: usize = 16 << 10;

pub(crate) struct Destination {
    pub(super) writer: Box<dyn Write + Send>,
    pub(super) kind: Kind,
    pub(crate) is_terminal: bool,
    /// How many bytes of whole lines go in one write. A blocking write shows no progress until it
    /// returns, so only a regular file gets a whole buffer at once.
    pub(super) batch_bytes: usize,
    /// Whether what it has so far ends in the middle of a line.
    pub(super) is_torn: bool,
    pub(super) rotation: Option<Rotation>,
    /// Set for standard output beside standard error.
    pub(super) stdout_locker: Option<StdoutLocker>,
}

#[derive(PartialEq, Eq)]
pub(super) enum Kind {
    Stream(Stream),
    /// With its absolute path, if the logger opened it.
    File(Option<PathBuf>),
    /// The user's own, which may buffer, log, panic or take locks.
    Custom,
}

impl Kind {
    pub(super) fn stream(&self) -> Option<Stream> {
        if let Self::Stream(stream) = self { Some(*stream) } else { None }
    }

    pub(super) fn path(&self) -> Option<&Path> {
        if let Self::File(path) = self { path.as_deref() } else { None }
    }
}

impl Destination {
    pub(crate) fn custom(writer: impl Write + Send + 'static) -> Self {
        let any: &dyn Any = &writer;
        Self::standard(any).unwrap_or_else(|| Self::new(Box::new(writer), Kind::Custom))
    }

    /// The destination that `writer` stands for, if it is a standard stream or a file.
    fn standard(writer: &dyn Any) -> Option<Self> {
        if writer.is::<io::Stdout>() {
            Some(Self::stream(Stream::Stdout))
        } else if writer.is::<io::Stderr>() {
            Some(Self::stream(Stream::Stderr))
        } else {
            Some(Self::file(writer.downcast_ref::<File>()?.try_clone().ok()?, None))
        }
    }

    fn new(writer: Box<dyn Write + Send>, kind: Kind) -> Self {
        Self {
            writer,
            kind,
            is_terminal: false,
            batch_bytes: CUSTOM_BATCH,
            is_torn: false,
            rotation: None,
            stdout_locker: None,
        }
    }

    /// For a `writer` that writes to `file`, if that is known.
    fn to_descriptor(writer: Box<dyn Write + Send>, kind: Kind, file: Option<&File>) -> Self {
        match file.filter(|file| file::is_regular(file)) {
            Some(file) => Self {
                batch_bytes: usize::MAX,
                is_torn: file::ends_mid_line(file, kind.path()),
                rotation: kind.path().and_then(|path| Rotation::watch(file, path)),
                ..Self::new(writer, kind)
            },
            None => Self { batch_bytes: PIPE_BUF, ..Self::new(Box::new(Pipe(writer)), kind) },
        }
    }

    pub(super) fn stream(stream: Stream) -> Self {
        let file = stream.duplicate().ok();
        let this = Self::to_descriptor(Box::new(stream), Kind::Stream(stream), file.as_ref());
        Self { is_terminal: stream.is_terminal(), ..this }
    }

    pub(super) fn file(file: File, path: Option<PathBuf>) -> Self {
        let (is_terminal, copy) = (file.is_terminal(), file.try_clone().ok());
        Self { is_terminal, ..Self::to_descriptor(Box::new(file), Kind::File(path), copy.as_ref()) }
    }

    /// Standard output for a sink whose callers hold standard error's lock.
    #[cfg(unix)]
    fn stdout_beside_stderr() -> io::Result<Self> {
        let stdout_locker = Some(StdoutLocker::start()?);
        Ok(Self { stdout_locker, ..Self::file(Stream::Stdout.duplicate()?, None) })
    }

    fn is_same_as(&self, other: &Self) -> bool {
        match (&self.kind, &other.kind) {
            (Kind::File(Some(a)), Kind::File(Some(b))) => {
                a == b || a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
            }
            (a, b) => a == b,
        }
    }
}

/// Opens `stdout`, `stderr` and files, each once. With no paths, it is standard error.
pub(crate) fn open(paths: &[PathBuf]) -> Result<Vec<Destination>, Error> {
    let mut opened = Vec::new();
    for path in paths {
        let new = open_one(path).map_err(|cause| Cause::Open { path: path.clone(), cause })?;
        if !opened.iter().any(|old| new.is_same_as(old)) {
            opened.push(new);
        }
    }
    if opened.is_empty() {
        opened.push(Destination::stream(Stream::Stderr));
    }
    #[cfg(unix)]
    if opened.iter().any(|it| it.kind == Kind::Stream(Stream::Stderr))
        && let Some(stdout) = opened.iter_mut().find(|it| it.kind == Kind::Stream(Stream::Stdout))
    {
        let beside = Destination::stdout_beside_stderr();
        *stdout = beside.map_err(|cause| Cause::Open { path: "stdout".into(), cause })?;
    }
    Ok(opened)
}

fn open_one(path: &Path) -> io::Result<Destination> {
    let path = match path.to_str().and_then(|url| url.strip_prefix("file://")) {
        Some(rest) => &path_of_url(rest)?,
        None => path,
    };
    Ok(match stream_at(path) {
        Some(stream) => Destination::stream(stream),
        // Absolute, so that it is reopened in the same place whatever the directory is by then.
        None => Destination::file(file::append_to(path)?, Some(std::path::absolute(path)?)),
    })
}

/// The standard stream that `path` names, itself or through links. Opening it as a file would
/// fail on a socket, and would make a second writer beside the stream.
fn stream_at(path: &Path) -> Option<Stream> {
    let own = format!("/proc/{}/fd", std::process::id());
    let is = |path: &Path, name: &str, descriptor: &str| {
        let is_in = |directory: &&str| path == Path::new(directory).join(descriptor);
        path.as_os_str().eq_ignore_ascii_case(name)
            || path == Path::new("/dev").join(name)
            || ["/dev/fd", "/proc/self/fd", &own].iter().any(is_in)
    };
    let follow = |link: &PathBuf| {
        let directory = std::path::absolute(link).ok()?.parent()?.to_owned();
        Some(directory.join(link.read_link().ok()?))
    };
    std::iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS).find_map(|path| {
        let stdout = is(&path, "stdout", "1").then_some(Stream::Stdout);
        stdout.or_else(|| is(&path, "stderr", "2").then_some(Stream::Stderr))
    })
}

/// Reads what follows `file://` as zap does: no host but `localhost`, and `%20` for a space.
fn path_of_url(url: &str) -> io::Result<PathBuf> {
    let bad = |problem| io::Error::new(io::ErrorKind::InvalidInput, problem);
    let path = url.strip_prefix("localhost").unwrap_or(url);
    if !path.starts_with('/') {
        return Err(bad("a file URL has no host, as in file:///var/log/app.log"));
    }
    let mut pieces = path.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let escape = piece.split_at_checked(2);
        let escape = escape.and_then(|(hex, rest)| Some((u8::from_str_radix(hex, 16).ok()?, rest)));
        let (byte, rest) = escape.ok_or_else(|| bad("in a file URL, a percent sign is %25"))?;
        bytes.push(byte);
        bytes.extend(rest.as_bytes());
    }
    String::from_utf8(bytes).map(PathBuf::from).map_err(|_| bad("the file URL is not UTF-8"))
}

/// A pipe, a socket or a terminal. It gets a very long line in parts, so that progress shows.
struct Pipe(Box<dyn Write + Send>);

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        const CAPACITY: usize = 64 << 10;
        self.0.write(&bytes[..bytes.len().min(CAPACITY)])
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
