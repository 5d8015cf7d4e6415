//! Turns a writer or a path into something to write to.

use crate::Error;
use crate::error::Cause;
use std::any::Any;
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

/// As many links as Linux follows.
const MAX_LINKS: usize = 40;

pub(crate) struct Destination {
    pub(super) writer: Box<dyn Write + Send>,
    pub(super) kind: Kind,
    pub(crate) is_terminal: bool,
}

#[derive(PartialEq, Eq)]
pub(super) enum Kind {
    Stream(Stream),
    /// With its absolute path, if the logger opened it.
    File(Option<PathBuf>),
    /// The user's own, which may buffer, log, panic or take locks.
    Custom,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stream {
    Stdout,
    Stderr,
}

impl Kind {
    pub(super) fn stream(&self) -> Option<Stream> {
        if let Self::Stream(stream) = self { Some(*stream) } else { None }
    }

    pub(super) fn path(&self) -> Option<&Path> {
        if let Self::File(path) = self { path.as_deref() } else { None }
    }
}

impl Stream {
    /// Takes the lock that `println!` or `eprintln!` takes.
    pub(super) fn lock(self) -> impl Sized {
        match self {
            Self::Stdout => (Some(io::stdout().lock()), None),
            Self::Stderr => (None, Some(io::stderr().lock())),
        }
    }

    /// The stream as a file, which has no lock.
    fn duplicate(self) -> io::Result<File> {
        #[cfg(unix)]
        let copy = |stream: &dyn std::os::fd::AsFd| stream.as_fd().try_clone_to_owned();
        #[cfg(not(unix))]
        let copy = |_: &dyn Any| Err::<File, _>(io::Error::from(io::ErrorKind::Unsupported));
        Ok(File::from(match self {
            Self::Stdout => copy(&io::stdout())?,
            Self::Stderr => copy(&io::stderr())?,
        }))
    }

    pub(super) fn write_past_lock(self, line: &[u8]) -> io::Result<()> {
        self.duplicate()?.write_all(line)
    }
}

impl Destination {
    pub(crate) fn custom(writer: impl Write + Send + 'static) -> Self {
        let any: &dyn Any = &writer;
        if any.is::<io::Stdout>() {
            return Self::stream(Stream::Stdout);
        }
        if any.is::<io::Stderr>() {
            return Self::stream(Stream::Stderr);
        }
        let file = any.downcast_ref::<File>();
        let kind = file.map_or(Kind::Custom, |_| Kind::File(None));
        Self { kind, is_terminal: file.is_some_and(File::is_terminal), writer: Box::new(writer) }
    }

    fn stream(stream: Stream) -> Self {
        let kind = Kind::Stream(stream);
        match stream {
            Stream::Stdout => {
                Self { kind, is_terminal: io::stdout().is_terminal(), writer: Box::new(Stdout) }
            }
            Stream::Stderr => {
                let stderr = io::stderr();
                Self { kind, is_terminal: stderr.is_terminal(), writer: Box::new(stderr) }
            }
        }
    }

    fn file(path: &Path) -> io::Result<Self> {
        // Absolute, so that it is reopened in the same place whatever the directory is by then.
        let (file, path) = (append_to(path)?, std::path::absolute(path)?);
        Ok(Self {
            kind: Kind::File(Some(path)),
            is_terminal: file.is_terminal(),
            writer: Box::new(file),
        })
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
    // A thread that holds one stream's lock must never wait for the other's, so with both,
    // standard output is written past its lock. `println!` writes whole lines, so none is torn.
    #[cfg(unix)]
    if opened.iter().any(|it| it.kind == Kind::Stream(Stream::Stderr))
        && let Some(stdout) = opened.iter_mut().find(|it| it.kind == Kind::Stream(Stream::Stdout))
    {
        let copy = Stream::Stdout.duplicate();
        let copy = copy.map_err(|cause| Cause::Open { path: "stdout".into(), cause })?;
        *stdout = Destination::custom(copy);
    }
    Ok(opened)
}

fn open_one(path: &Path) -> io::Result<Destination> {
    let path = match path.to_str().and_then(|url| url.strip_prefix("file://")) {
        Some(rest) => &path_of_url(rest)?,
        None => path,
    };
    stream_at(path).map_or_else(|| Destination::file(path), |it| Ok(Destination::stream(it)))
}

pub(super) fn append_to(path: &Path) -> io::Result<File> {
    File::options().create(true).append(true).open(path)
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

/// Standard output, with nothing left behind in its buffer.
struct Stdout;

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut stdout = io::stdout().lock();
        let taken = stdout.write(bytes)?;
        // The bytes are taken either way, and what fails here goes out with the next line.
        _ = stdout.flush();
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
