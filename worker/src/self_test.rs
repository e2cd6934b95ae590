//! Testing each kernel before it is given work.

use mexwave_games::Kernel;
use parking_lot::Mutex;

use crate::Error;

/// Holds each routine of a kernel against the reference code, on small inputs. A worker does so before it computes.
/// A kernel that has passed is not tested again by the same process.
pub fn self_test(kernel: Kernel) -> Result<(), Error> {
    static PASSED: Mutex<Vec<Kernel>> = Mutex::new(Vec::new());
    let passed = || PASSED.lock();
    // The lock is not held during the test, so that a process that forks meanwhile does not inherit it locked.
    if !passed().contains(&kernel) {
        if let Some(what) = mexwave_games::self_test::first_failure(kernel)? {
            return Err(Error::SelfTest { kernel, what: what.to_owned() });
        }
        passed().push(kernel);
    }
    Ok(())
}

/// The kernel for a second opinion on a result of the kernel with this name. It is tested when it is first used.
pub(crate) fn tested_other_than(name: &str) -> Result<Kernel, Error> {
    let kernel = Kernel::other_than(name);
    self_test(kernel).map(|()| kernel)
}
