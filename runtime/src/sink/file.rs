//! Log files, which may be rotated while they are open and may end in half a line.

use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// How often a file that gets lines is compared with what its path names.
const CHECK_EVERY: Duration = Duration::from_secs(1);

pub(super) fn append_to(path: &Path) -> io::Result<File> {
    File::options().create(true).append(true).open(path)
}

pub(super) fn is_regular(file: &File) -> bool {
    file.metadata().is_ok_and(|it| it.is_file())
}

/// Whether `file` lacks its last newline. It is open only for writing, so it is read by a path.
pub(super) fn ends_mid_line(file: &File, path: Option<&Path>) -> bool {
    #[cfg(unix)]
    let by_number = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file));
    #[cfg(not(unix))]
    let by_number = String::new();
    let last_byte = || {
        let (mut file, mut last) = (File::open(path.unwrap_or(by_number.as_ref()))?, [0]);
        file.seek(SeekFrom::End(-1))?;
        file.read_exact(&mut last).map(|()| last)
    };
    is_regular(file) && last_byte().is_ok_and(|last| last != *b"\n")
}

/// Notices that a regular file is no longer at its path.
pub(super) struct Rotation {
    path: PathBuf,
    /// The file that lines go to now.
    file: File,
    next_check: Instant,
    /// Whether the file was removed and no new one can be made, so that lines have nowhere to go.
    pub(super) is_lost: bool,
}

impl Rotation {
    pub(super) fn watch(file: &File, path: &Path) -> Option<Self> {
        let file = file.try_clone().ok().filter(is_regular)?;
        let next_check = Instant::now() + CHECK_EVERY;
        Some(Self { path: path.to_owned(), file, next_check, is_lost: false })
    }

    /// The file that is at the path now, if that is another one.
    pub(super) fn new_file(&mut self) -> Option<File> {
        let now = Instant::now();
        if now < self.next_check {
            return None;
        }
        self.next_check = now + CHECK_EVERY;
        let open = self.file.metadata().ok()?;
        if self.path.metadata().is_ok_and(|named| is_same(&open, &named)) {
            return None;
        }
        let new = append_to(&self.path).ok();
        self.is_lost = new.is_none() && is_removed(&open);
        new
    }
}

#[cfg(unix)]
fn is_same(a: &Metadata, b: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    (a.dev(), a.ino()) == (b.dev(), b.ino())
}

#[cfg(unix)]
fn is_removed(file: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(file) == 0
}

#[cfg(not(unix))]
fn is_same(a: &Metadata, b: &Metadata) -> bool {
    (a.len(), a.created().ok()) == (b.len(), b.created().ok())
}

#[cfg(not(unix))]
fn is_removed(_: &Metadata) -> bool {
    false
}
