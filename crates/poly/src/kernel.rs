//! The choice of instruction set, made at run time.

use std::{env, fmt};

use blindgate_base::{Error, ErrorKind, Result, ensure};

use crate::vector::{IfmaTask, Task, Vector, portable::Portable};
#[cfg(target_arch = "x86_64")]
use crate::vector::{avx2, avx512};

const VARIABLE: &str = "BLINDGATE_KERNEL";

/// An instruction set that this CPU is known to run: `portable`, `avx2` or `avx512`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Kernel(Isa);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Isa {
    /// One lane, for polynomials too short to fill vectors.
    Scalar,
    Portable,
    /// Runs the logic of the AVX-512 kernel on any CPU, with or without IFMA.
    #[cfg(test)]
    EightLanes {
        ifma: bool,
    },
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Detected),
    #[cfg(target_arch = "x86_64")]
    Avx512(avx512::Detected),
}

impl Kernel {
    pub(crate) const SCALAR: Self = Self(Isa::Scalar);
    #[cfg(test)]
    pub(crate) const EIGHT_LANES: [Self; 2] =
        [Self(Isa::EightLanes { ifma: false }), Self(Isa::EightLanes { ifma: true })];

    /// The kernel that the environment variable `BLINDGATE_KERNEL` names, or else the widest one
    /// that this CPU runs.
    pub fn detect() -> Result<Self> {
        match env::var_os(VARIABLE).filter(|name| !name.is_empty()) {
            Some(name) => Self::named(&name.to_string_lossy())
                .map_err(|error| Error::new(error.kind(), format!("{VARIABLE}: {error}"))),
            None => Ok(Self::available().pop().unwrap_or(Self(Isa::Portable))),
        }
    }

    /// The kernel of this name, if the CPU runs it.
    pub fn named(name: &str) -> Result<Self> {
        ensure!(
            ["portable", "avx2", "avx512"].contains(&name),
            InvalidArgument,
            "{name:?} is not a kernel; choose portable, avx2 or avx512"
        );
        let available = Self::available();
        available.iter().copied().find(|kernel| kernel.name() == name).ok_or_else(|| {
            let message = format!("this CPU cannot run the kernel {name}; it runs {available:?}");
            Error::new(ErrorKind::Unsupported, message)
        })
    }

    /// Every kernel that this CPU runs, from the narrowest to the widest.
    pub fn available() -> Vec<Self> {
        let candidates = [
            Some(Isa::Portable),
            #[cfg(target_arch = "x86_64")]
            avx2::Detected::new().map(Isa::Avx2),
            #[cfg(target_arch = "x86_64")]
            avx512::Detected::new().map(Isa::Avx512),
        ];
        candidates.into_iter().flatten().map(Self).collect()
    }

    /// The name that [`named`](Kernel::named) and `BLINDGATE_KERNEL` take.
    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Isa::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512(_) => "avx512",
            _ => "portable",
        }
    }

    /// Runs `work` with this kernel's instructions enabled, so that the compiler can vectorise plain
    /// loops in it. The closure and what it calls must be `#[inline(always)]`.
    #[doc(hidden)]
    #[inline]
    pub fn vectorize<R>(self, work: impl FnOnce() -> R) -> R {
        struct Closure<F>(F);
        impl<R, F: FnOnce() -> R> Task for Closure<F> {
            type Output = R;
            #[inline(always)]
            fn run<V: Vector>(self) -> R {
                self.0()
            }
        }
        self.run(Closure(work))
    }

    pub(crate) fn lanes(self) -> usize {
        self.run(Describe).0
    }

    /// See [`Vector::FUSED`].
    pub(crate) fn is_fused(self) -> bool {
        self.run(Describe).1
    }

    pub(crate) fn has_ifma(self) -> bool {
        match self.0 {
            #[cfg(test)]
            Isa::EightLanes { ifma } => ifma,
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512(detected) => detected.has_ifma(),
            _ => false,
        }
    }

    /// The kernel must [have IFMA](Self::has_ifma).
    pub(crate) fn run_ifma(self, _task: impl IfmaTask) {
        match self.0 {
            #[cfg(test)]
            Isa::EightLanes { .. } => _task.run_ifma::<Portable<8>>(),
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512(detected) => detected.run_ifma(_task),
            _ => unreachable!("{self:?} has no IFMA"),
        }
    }

    #[inline]
    pub(crate) fn run<T: Task>(self, task: T) -> T::Output {
        match self.0 {
            Isa::Scalar => task.run::<Portable<1>>(),
            Isa::Portable => task.run::<Portable<4>>(),
            #[cfg(test)]
            Isa::EightLanes { .. } => task.run::<Portable<8>>(),
            #[cfg(target_arch = "x86_64")]
            Isa::Avx2(detected) => detected.run(task),
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512(detected) => detected.run(task),
        }
    }
}

struct Describe;

impl Task for Describe {
    type Output = (usize, bool);
    fn run<V: Vector>(self) -> (usize, bool) {
        (V::LANES, V::FUSED)
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
