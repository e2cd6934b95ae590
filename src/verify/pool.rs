//! Runs check tasks on a pool of threads, and stops at the first mismatch.

use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;

use crate::{Event, RunDirectory};

pub struct Pool<'a> {
    pub threads: usize,
    /// It is told the progress, and may cancel. What is found after that means nothing.
    pub run: &'a RunDirectory,
}

impl Pool<'_> {
    /// Checks tasks, each given with its part of `work`, and returns the least fault.
    ///
    /// Tasks begin in order. After a fault no more begin, but those under way finish, so no earlier fault is missed.
    pub fn first_fault<T, F: Ord + Send>(
        &self,
        phase: &str,
        work: f64,
        tasks: impl Iterator<Item = (f64, T)> + Send,
        check: impl Fn(T) -> Option<F> + Sync,
    ) -> Option<F> {
        let queue = Mutex::new(Some(tasks));
        let queue = || queue.lock().unwrap_or_else(PoisonError::into_inner);
        let next = || queue().as_mut().filter(|_| !self.run.is_cancelled())?.next();
        let (sender, results) = mpsc::channel();
        thread::scope(|scope| {
            for sender in vec![sender; self.threads] {
                let (next, check) = (&next, &check);
                scope.spawn(move || {
                    std::iter::from_fn(next).try_for_each(|(part, task)| sender.send((part, check(task))))
                });
            }
            let mut done = 0.0;
            self.run.tell(Event::Verifying { phase, share: 0.0 });
            let faults = results.iter().filter_map(|(part, fault)| {
                done += part / work;
                self.run.tell(Event::Verifying { phase, share: done.clamp(f64::MIN_POSITIVE, 0.999) });
                fault.inspect(|_| *queue() = None)
            });
            let least = faults.min();
            self.run.tell(Event::Verifying { phase, share: 1.0 });
            least
        })
    }
}
