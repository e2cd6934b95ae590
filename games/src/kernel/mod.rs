//! Detects and selects the instruction set that the inner loops use.

pub(crate) mod simd;

use std::fmt;
use std::str::FromStr;

use crate::Error;

/// The routines optimised for one instruction set. A value exists only if this CPU supports that instruction set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kernel(Isa);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Isa {
    #[cfg(target_arch = "x86_64")]
    /// `gfni` says that the CPU has GFNI, VBMI, VBMI2 and BITALG, as Ice Lake, Zen 4 and later ones do.
    Avx512 {
        gfni: bool,
    },
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "aarch64")]
    Neon,
    Portable,
}

impl Kernel {
    /// The kernel that runs everywhere.
    pub const PORTABLE: Kernel = Kernel(Isa::Portable);
    /// The names of all kernels, fastest first, whether or not this CPU can run them.
    pub const NAMES: &[&str] = &["avx512", "avx2", "neon", "portable"];

    /// The kernels that this CPU can run, fastest first.
    pub fn available() -> Vec<Kernel> {
        let mut kernels = Vec::new();
        #[cfg(target_arch = "x86_64")]
        {
            macro_rules! has {
                ($($feature:tt),+) => { $(is_x86_feature_detected!($feature))&&+ };
            }
            if has!("avx2", "bmi1", "bmi2", "popcnt", "lzcnt") {
                if has!("avx512f", "avx512bw", "avx512dq", "avx512vl") {
                    let gfni = has!("gfni", "avx512vbmi", "avx512vbmi2", "avx512bitalg");
                    kernels.push(Kernel(Isa::Avx512 { gfni }));
                }
                kernels.push(Kernel(Isa::Avx2));
            }
        }
        #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
        if std::arch::is_aarch64_feature_detected!("neon") {
            kernels.push(Kernel(Isa::Neon));
        }
        kernels.extend([Kernel::PORTABLE]);
        kernels
    }

    /// The fastest kernel that this CPU can run.
    pub fn best() -> Kernel {
        Kernel::available()[0]
    }

    /// The fastest kernel that is not called `name`, for verifying a result independently; the portable one if there is
    /// no other. An empty `name` means the fastest kernel, which is the likeliest to have computed the result.
    pub fn other_than(name: &str) -> Kernel {
        let name = if name.is_empty() { Kernel::best().name() } else { name };
        Kernel::available().into_iter().find(|kernel| kernel.name() != name).unwrap_or(Kernel::PORTABLE)
    }

    /// One of [`Kernel::NAMES`].
    pub fn name(self) -> &'static str {
        match self.isa() {
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512 { .. } => "avx512",
            #[cfg(target_arch = "x86_64")]
            Isa::Avx2 => "avx2",
            #[cfg(target_arch = "aarch64")]
            Isa::Neon => "neon",
            Isa::Portable => "portable",
        }
    }

    pub(crate) fn isa(self) -> Isa {
        self.0
    }

    /// Whether the routines that need GFNI, VBMI, VBMI2 and BITALG may run.
    pub(crate) fn has_gfni(self) -> bool {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512 { gfni } => gfni,
            _ => false,
        }
    }

    /// Whether its vectors have 64 bytes.
    pub(crate) fn has_avx512(self) -> bool {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512 { .. } => true,
            _ => false,
        }
    }

    /// The available kernels, and also `avx512` as a processor without GFNI runs it.
    #[cfg(test)]
    pub(crate) fn with_variants() -> Vec<Kernel> {
        let mut kernels = Kernel::available();
        #[cfg(target_arch = "x86_64")]
        kernels.extend(Kernel::best().has_gfni().then_some(Kernel(Isa::Avx512 { gfni: false })));
        kernels.dedup();
        kernels
    }
}

/// Accepts `auto`, or the name of a kernel that this CPU can run.
impl FromStr for Kernel {
    type Err = Error;

    fn from_str(name: &str) -> Result<Kernel, Error> {
        let found = Kernel::available().into_iter().find(|kernel| name == "auto" || kernel.name() == name);
        found.ok_or_else(|| {
            Error::UnavailableKernel(if Kernel::NAMES.contains(&name) {
                format!("this CPU cannot run the {name} kernel; its fastest is {}", Kernel::best())
            } else {
                format!("the kernels are auto, {}", Kernel::NAMES.join(", "))
            })
        })
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
