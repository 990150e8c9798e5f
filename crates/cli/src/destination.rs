//! Writing files: whole or not at all, and checked before the work that fills them.

use std::{
    fs::{self, File},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use blindgate::ErrorKind;
use blindgate_base::file::{self, Codec, Header, Kind};
use tempfile::{NamedTempFile, TempPath};

/// As many symbolic links as Linux follows.
const MOST_LINKS: usize = 40;

/// Which files that are there already may be replaced.
#[derive(Clone, Copy, PartialEq)]
pub enum Replace {
    Nothing,
    AllButKeysAndStates,
    AllButKeys,
    Anything,
}

pub struct Destination {
    /// As the user gave it.
    pub path: PathBuf,
    replace: Replace,
    target: Target,
}

enum Target {
    /// With every link resolved, so that a link is written through and not replaced.
    File(PathBuf),
    /// A device or a pipe, which cannot be replaced.
    Stream(File),
}

/// A whole file beside its destination, which it has not replaced yet.
#[must_use]
pub struct Staged<'a> {
    destination: &'a Destination,
    temporary: Option<(TempPath, &'a Path)>,
}

impl Destination {
    /// Refuses a path that cannot or may not be written.
    pub fn new(path: &Path, replace: Replace) -> Result<Self> {
        let target = match fs::metadata(path) {
            Ok(found) if !found.is_file() => {
                File::options().write(true).open(path).map(Target::Stream)
            }
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            _ => resolve(path).map(Target::File),
        };
        let target = target.with_context(|| format!("cannot write {path:?}"))?;
        let destination = Self { path: path.to_owned(), replace, target };
        destination.check_replaceable()?;
        destination.check_room(1)?;
        Ok(destination)
    }

    /// Refuses to write over a file that the call needs for something else. `role` says for what.
    pub fn check_apart(&self, other: &Path, role: &str) -> Result<()> {
        let same = matches!(&self.target, Target::File(file) if resolve(other).is_ok_and(|other| other == *file));
        ensure!(!same, "cannot write {:?}: it is also {role}", self.path);
        Ok(())
    }

    /// Tries whether this many bytes can be written.
    pub fn check_room(&self, bytes: u64) -> Result<()> {
        self.failing(match &self.target {
            Target::File(file) => temporary(file, false)
                .and_then(|mut probe| io::copy(&mut io::repeat(0).take(bytes), probe.as_file_mut()))
                .map(drop),
            Target::Stream(stream) => (&*stream).write(&[]).map(drop),
        })
    }

    fn check_replaceable(&self) -> Result<()> {
        let (path, Target::File(file)) = (&self.path, &self.target) else { return Ok(()) };
        let Ok(found) = fs::metadata(file) else { return Ok(()) };
        match self.replace {
            Replace::Nothing => bail!("{path:?} exists already; --force replaces it"),
            Replace::Anything => return Ok(()),
            Replace::AllButKeysAndStates | Replace::AllButKeys => {}
        }
        match Header::read(self.failing(File::open(file))?) {
            Ok(header) if header.kind() == Some(Kind::State) => ensure!(
                self.replace == Replace::AllButKeys,
                "{path:?} holds the state of a design, which only --state replaces"
            ),
            Ok(header) => ensure!(
                !matches!(
                    header.kind(),
                    Some(Kind::SecretKey | Kind::EvaluationKey | Kind::PublicKey)
                ),
                "{path:?} holds {}, and no output replaces a key",
                header.description()
            ),
            Err(error) => ensure!(
                matches!(error.kind(), ErrorKind::Empty | ErrorKind::WrongKind),
                "{path:?} is not replaced, because it may hold a key: {error}"
            ),
        }
        ensure!(!found.permissions().readonly(), "cannot write {path:?}: it is read-only");
        Ok(())
    }

    pub fn stage<T: Codec>(&self, object: &T) -> Result<Staged<'_>> {
        let write = |to: &File| file::write(object, to).with_context(|| format!("{:?}", self.path));
        let temporary = match &self.target {
            Target::Stream(stream) => write(stream).map(|()| None)?,
            Target::File(file) => {
                let temporary = self.failing(temporary(file, T::KIND == Kind::SecretKey))?;
                write(temporary.as_file())?;
                self.failing(temporary.as_file().sync_all())?;
                Some((temporary.into_temp_path(), &**file))
            }
        };
        Ok(Staged { destination: self, temporary })
    }

    pub fn write(&self, object: &impl Codec) -> Result<()> {
        self.stage(object)?.commit()
    }

    /// Deletes what calls left behind that were killed while they wrote this file.
    pub fn sweep(&self) {
        let Target::File(file) = &self.target else { return };
        let (prefix, entries) =
            (temporary_prefix(file), fs::read_dir(file.parent().unwrap_or(file)));
        for entry in entries.into_iter().flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with(&prefix) {
                // One that stays costs only room.
                let _ = fs::remove_file(entry.path());
            }
        }
    }

    /// Waits for the lock of the file's folder, on systems that have one.
    pub fn lock_folder(&self) -> Option<File> {
        let Target::File(file) = &self.target else { return None };
        File::open(file.parent()?).ok().filter(|folder| folder.lock().is_ok())
    }

    pub fn remove(&self) -> Result<()> {
        match &self.target {
            Target::File(file) if file.exists() => {
                fs::remove_file(file).with_context(|| format!("cannot remove {:?}", self.path))
            }
            _ => Ok(()),
        }
    }

    /// The file that is there now, if any. A device is refused: it would not give back what it was given.
    pub fn existing(&self) -> Result<Option<File>> {
        let Target::File(file) = &self.target else {
            bail!("{:?} is not a regular file", self.path)
        };
        let opened = file.exists().then(|| File::open(file)).transpose();
        opened.with_context(|| format!("cannot read {:?}", self.path))
    }

    fn failing<T>(&self, result: io::Result<T>) -> Result<T> {
        result.with_context(|| format!("cannot write {:?}", self.path))
    }
}

impl Staged<'_> {
    /// Puts the file in its place, and waits until that would outlast a power cut.
    pub fn commit(self) -> Result<()> {
        let folder = self.temporary.as_ref().and_then(|(_, file)| file.parent());
        self.destination.check_replaceable()?;
        self.rename()?;
        // Some file systems cannot sync a folder, and the file is whole all the same.
        let _ = folder.map(|folder| File::open(folder).and_then(|folder| folder.sync_all()));
        Ok(())
    }

    /// Puts the file in its place with one system call.
    pub fn rename(self) -> Result<()> {
        let Some((temporary, file)) = self.temporary else { return Ok(()) };
        let renamed = match self.destination.replace {
            Replace::Nothing => temporary.persist_noclobber(file),
            _ => temporary.persist(file),
        };
        self.destination.failing(renamed.map_err(|failure| failure.error))
    }
}

/// The absolute path without links, of a file that need not exist.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let Ok(link) = fs::read_link(&path) else { break };
        path = path.parent().unwrap_or(&path).join(link);
    }
    let is_folder = path.to_string_lossy().ends_with(std::path::is_separator);
    match path.parent().zip(path.file_name()).filter(|_| !is_folder) {
        Some((folder, name)) => Ok(folder.canonicalize()?.join(name)),
        None => Err(io::ErrorKind::IsADirectory.into()),
    }
}

/// A hash stands for the file's name, which may be as long as any name can be.
fn temporary_prefix(file: &Path) -> String {
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(file.file_name());
    format!(".blindgate-{hash:016x}-")
}

/// A new file beside `file`, which is deleted unless it is renamed.
fn temporary(file: &Path, secret: bool) -> io::Result<NamedTempFile> {
    let mut options = File::options();
    options.write(true).create_new(true);
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
        let inherited = fs::metadata(file).map_or(0o666, |old| old.mode() & 0o666);
        options.mode(if secret { 0o600 } else { inherited });
    }
    let folder = file.parent().unwrap_or(file);
    tempfile::Builder::new()
        .prefix(&temporary_prefix(file))
        .make_in(folder, |path| options.open(path))
}
