//! The one error type.

use std::fmt;

/// The result of every fallible call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, for a program to match on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument is out of range, or two operands differ in size.
    InvalidArgument,
    /// A ciphertext or a file belongs to another key.
    KeyMismatch,
    /// A ciphertext or a file was made under other parameters.
    ParamsMismatch,
    /// The parameters give less than 128 bits of security.
    Insecure,
    /// A gate needs more distinct sums than the parameters can tell apart.
    MessageSpace,
    /// The noise would pass the failure bound of the parameters.
    NoiseBudget,
    /// A file or a ciphertext is damaged or malformed.
    Corrupt,
    /// The input has no bytes at all. After several objects, this is the end of the stream.
    Empty,
    /// The input ends inside an object.
    Truncated,
    /// The input is not in a format that the reader knows, or holds another kind of object.
    WrongKind,
    /// The file is of a later format version than this release reads.
    LaterVersion,
    /// A file, what it expands to, or a circuit passes a limit.
    TooLarge,
    /// A progress callback stopped the run.
    Cancelled,
    /// The reader or writer failed.
    Io,
    /// The operating system gave no random bytes.
    Entropy,
    /// This CPU or backend cannot do what was asked.
    Unsupported,
    /// The operating system gave no memory for a key.
    OutOfMemory,
    /// A checkpoint comes from a run of another program, or on other inputs.
    CheckpointMismatch,
}

/// An error: a [kind](Error::kind) for programs, and a message that names the cause for people.
#[derive(Clone)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

impl Error {
    /// Makes an error, for instance in a backend of your own.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

// `main` and `unwrap` print this form, so it reads as a sentence too.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({:?})", self.message, self.kind)
    }
}

impl std::error::Error for Error {}

/// Returns an error of the given kind unless the condition holds.
#[doc(hidden)]
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $kind:ident, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::new($crate::ErrorKind::$kind, format!($($message)+)));
        }
    };
}
