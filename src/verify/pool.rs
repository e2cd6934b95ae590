//! Runs check tasks on a pool of threads, and stops at the first mismatch.

use std::cell::Cell;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;

use crate::{Event, RunDirectory};

pub struct Pool<'a> {
    pub threads: usize,
    /// It is told the progress, and may cancel. What is found after that means nothing.
    pub run: &'a RunDirectory,
    /// The share of the tasks that is checked, if not all are.
    pub sample: Option<f64>,
    /// The work in the tasks that were chosen so far, and in all.
    pub work: Cell<(f64, f64)>,
}

impl Pool<'_> {
    /// The tasks to check, in order. A sample has at least one.
    fn choose<T>(&self, tasks: impl Iterator<Item = (f64, T)>) -> Vec<(f64, T)> {
        let mut tasks: Vec<_> = tasks.enumerate().collect();
        let work = |tasks: &[(usize, (f64, T))]| tasks.iter().map(|(_, (work, _))| work).sum::<f64>();
        let (all, random) = (work(&tasks), RandomState::new());
        if let Some(share) = self.sample {
            tasks.sort_by_cached_key(|(place, _)| random.hash_one(place));
            tasks.truncate((share * tasks.len() as f64).ceil() as usize);
            tasks.sort_by_key(|(place, _)| *place);
        }
        self.work.update(|before| (before.0 + work(&tasks), before.1 + all));
        tasks.into_iter().map(|(_, task)| task).collect()
    }

    /// Checks tasks, each given with its work, and returns the least fault.
    ///
    /// Tasks begin in order. After a fault no more begin, but those under way finish, so no earlier fault is missed.
    pub fn first_fault<T: Send, F: Ord + Send>(
        &self,
        phase: &str,
        tasks: impl Iterator<Item = (f64, T)>,
        check: impl Fn(T) -> Option<F> + Sync,
    ) -> Option<F> {
        let (tasks, run) = (self.choose(tasks), self.run);
        let work: f64 = tasks.iter().map(|task| task.0).sum();
        let queue = Mutex::new(Some(tasks.into_iter()));
        let queue = || queue.lock().unwrap_or_else(PoisonError::into_inner);
        let next = || queue().as_mut().filter(|_| !run.is_cancelled())?.next();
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
