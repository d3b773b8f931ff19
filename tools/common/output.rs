//! Where output goes. A file is replaced in one step, and only once all went well.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

const MAX_LINKS: usize = 40;

/// Nothing is opened before the first write, so a run that is interrupted earlier leaves nothing behind.
pub struct Output<'a> {
    path: &'a Path,
    sink: Option<Sink>,
}

enum Sink {
    /// Standard output, a pipe or a device.
    Stream(BufWriter<Box<dyn Write>>),
    /// A new file that will be renamed to the path.
    Beside(BufWriter<NamedTempFile>, PathBuf),
    /// The coming content of a file whose folder takes no new one.
    Held(Vec<u8>, File),
}

impl Sink {
    fn open(path: &Path) -> io::Result<Self> {
        if path == "-" {
            return Ok(Self::Stream(BufWriter::new(Box::new(io::stdout()))));
        }
        let is_special = fs::metadata(path).is_ok_and(|metadata| !metadata.is_file());
        let target = if is_special {
            None
        } else {
            follow_links(path)?
        };
        let Some(target) = target else {
            return Ok(Self::Stream(BufWriter::new(Box::new(
                OpenOptions::new().append(true).open(path)?,
            ))));
        };
        // A rename would replace a write-protected file too, so first ask for the right to write it.
        let existing = match OpenOptions::new().write(true).open(&target) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            opened => Some(opened?),
        };
        let create = |path: &Path| File::create_new(path);
        let folder = target
            .parent()
            .filter(|folder| *folder != "")
            .unwrap_or(Path::new("."));
        match (
            tempfile::Builder::new()
                .prefix(".spv-")
                .make_in(folder, create),
            existing,
        ) {
            (Ok(new), existing) => {
                existing.map_or(Ok(()), |existing| {
                    new.as_file()
                        .set_permissions(existing.metadata()?.permissions())
                })?;
                Ok(Self::Beside(BufWriter::new(new), target))
            }
            (Err(error), Some(file)) if error.kind() == io::ErrorKind::PermissionDenied => {
                Ok(Self::Held(Vec::new(), file))
            }
            (Err(error), _) => Err(error),
        }
    }
}

/// The file that `path` leads to, which need not exist, or `None` if it names an open descriptor, as /dev/stdout does.
fn follow_links(path: &Path) -> io::Result<Option<PathBuf>> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        if path.starts_with("/dev/fd") || path.starts_with("/proc") {
            return Ok(None);
        }
        let Ok(target) = fs::read_link(&path) else {
            return Ok(Some(path));
        };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

impl<'a> Output<'a> {
    /// `-` is standard output.
    pub fn new(path: &'a Path) -> Self {
        Self { path, sink: None }
    }

    /// Ends the output. A stream gets what was written in any case, and a file only if the work `succeeded`.
    pub fn finish(self, succeeded: bool) -> io::Result<()> {
        let sink = match self.sink {
            None if succeeded => Some(Sink::open(self.path)?),
            sink => sink,
        };
        match sink {
            Some(Sink::Stream(mut stream)) => stream.flush(),
            Some(Sink::Beside(new, target)) if succeeded => {
                Ok(new.into_inner()?.persist(target).map(drop)?)
            }
            Some(Sink::Held(bytes, mut file)) if succeeded => {
                file.write_all(&bytes)?;
                file.set_len(bytes.len() as u64)
            }
            _ => Ok(()),
        }
    }
}

impl Write for Output<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let sink = match &mut self.sink {
            Some(sink) => sink,
            closed => closed.insert(Sink::open(self.path)?),
        };
        match sink {
            Sink::Stream(stream) => stream.write(bytes),
            Sink::Beside(new, _) => new.write(bytes),
            Sink::Held(held, _) => held.write(bytes),
        }
    }

    /// [`Output::finish`] does the flushing.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Where the weights of the binary at `binary` lie: `model.spv.weights` for `model.spv`.
pub fn weights_path(binary: &Path) -> PathBuf {
    binary.with_added_extension("weights")
}
