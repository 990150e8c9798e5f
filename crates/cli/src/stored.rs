//! Reading files. Each holds one object, and every error names its file.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, ensure};
use blindgate::{ErrorKind, KeyId, Params, ReadOptions};
use blindgate_base::file::{Codec, Header, Kind};

use crate::{ports::MOST_BITS, terminal::tell};

/// What the library's readers count for a bit besides its mask.
const BIT_OVERHEAD: u64 = 256;

pub fn read_bytes(path: &Path, most: u64) -> Result<Vec<u8>> {
    let (file, mut bytes) = (open(path)?, Vec::new());
    let too_large = || format!("{path:?} passes the limit of {} GiB", most >> 30);
    ensure!(file.metadata()?.len() <= most, too_large());
    file.take(most + 1).read_to_end(&mut bytes).with_context(|| format!("cannot read {path:?}"))?;
    ensure!(bytes.len() as u64 <= most, too_large());
    Ok(bytes)
}

pub fn text_of(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Every line then ends in a plain line feed.
pub fn read_text(path: &Path, most: u64) -> Result<String> {
    let bytes = read_bytes(path, most)?;
    Ok(text_of(&bytes).replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n"))
}

fn open(path: &Path) -> Result<File> {
    File::open(path).with_context(|| format!("cannot read {path:?}"))
}

/// The options for a key, which brings its own parameters. [`check_security`] judges those.
pub fn any_key() -> ReadOptions {
    ReadOptions::default().allow_insecure()
}

/// The options for ciphertexts of one key.
pub fn of_key(params: &Params, key: KeyId) -> ReadOptions {
    params.read_options(key).max_bytes(most_bytes(params))
}

pub fn most_bytes(params: &Params) -> u64 {
    MOST_BITS as u64 * (4 * params.dimension().get() as u64 + BIT_OVERHEAD)
}

fn is_insecure(params: &Params) -> bool {
    *params == Params::insecure_test_v1()
}

pub fn warn_if_insecure(params: &Params) {
    if is_insecure(params) {
        tell("warning", &format!("the preset {} is for tests, and hides nothing", params.name()));
    }
}

/// Weak parameters pass only under a name that says so.
pub fn check_security(path: &Path, params: &Params) -> Result<()> {
    ensure!(
        is_insecure(params) || params.to_builder().build().is_ok(),
        "{path:?} has parameters that give less than 128 bits of security"
    );
    Ok(())
}

/// A blindgate file whose header has been read.
pub struct Stored {
    path: PathBuf,
    file: File,
    pub header: Header,
}

impl Stored {
    pub fn open(path: &Path) -> Result<Self> {
        Self::start(path, open(path)?)
    }

    pub fn start(path: &Path, file: File) -> Result<Self> {
        let header = Header::read(&file).with_context(|| format!("{path:?}"))?;
        Ok(Self { path: path.to_owned(), file, header })
    }

    pub fn holds(&self, kind: Kind) -> bool {
        self.header.kind() == Some(kind)
    }

    pub fn on_server(self) -> Result<Self> {
        ensure!(
            !self.holds(Kind::SecretKey),
            "{:?} is a secret key, which should not be on the server; eval needs only the evaluation key, from `keygen --eval`",
            self.path
        );
        Ok(self)
    }

    pub fn object<T: Codec>(&self, options: &ReadOptions) -> Result<T> {
        self.whole(self.header.object(&self.file, options))
    }

    /// Checks the frame of a kind that the command has no use for.
    pub fn verify(&self) -> Result<()> {
        self.whole(self.header.body(&self.file, &ReadOptions::default())).map(drop)
    }

    fn whole<T>(&self, object: blindgate::Result<T>) -> Result<T> {
        let checked = || {
            let object = object.map_err(|error| match error.kind() {
                ErrorKind::TooLarge => {
                    anyhow!("the file passes the limit of {MOST_BITS} bits, or of 1 GiB for a key")
                }
                _ => error.into(),
            })?;
            let trailing = (&self.file).read(&mut [0])? > 0;
            ensure!(!trailing, "the file is damaged: trailing bytes follow its end");
            Ok(object)
        };
        checked().with_context(|| format!("{:?}", self.path))
    }
}
