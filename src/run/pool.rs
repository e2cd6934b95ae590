//! The threads of a scan, a survey or a verification.
//!
//! Each call has a pool of its own. Rayon's global pool would have no threads in a process that Python has forked.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::io;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use flume::{RecvTimeoutError, Sender};
use rayon_core::{ThreadPool, ThreadPoolBuilder};

use crate::{Error, Result};

/// How many tasks for each thread may begin before the oldest result has been taken. It bounds the memory.
const TASKS_AHEAD: usize = 32;
/// How often a caller that waits for a result gets a turn.
const TICK: Duration = Duration::from_millis(50);

/// Some threads, which start when they are first needed.
pub(crate) struct Pool {
    size: usize,
    threads: OnceCell<ThreadPool>,
}

/// A task, and where its result goes.
struct Order<T, R> {
    task: T,
    reply: Sender<R>,
}

impl Pool {
    /// A pool of at least one thread.
    pub fn new(threads: u32) -> Pool {
        Pool { size: threads.max(1) as usize, threads: OnceCell::new() }
    }

    fn threads(&self) -> Result<&ThreadPool> {
        if let Some(threads) = self.threads.get() {
            return Ok(threads);
        }
        let started = ThreadPoolBuilder::new().num_threads(self.size).build();
        let threads = started.map_err(io::Error::other).map_err(Error::system("start a thread"))?;
        Ok(self.threads.get_or_init(|| threads))
    }

    /// Calls `work` once for each thread, all at the same time, and waits for them.
    pub fn on_each_thread(&self, work: &(dyn Fn() + Sync)) -> Result<()> {
        if self.size == 1 {
            work();
            return Ok(());
        }
        self.threads()?.in_place_scope(|scope| {
            // The caller stands in for the first thread, since its cache already has the data.
            scope.spawn_broadcast(|_, thread| {
                if thread.index() > 0 {
                    work();
                }
            });
            work();
        });
        Ok(())
    }

    /// Does the tasks side by side, and gives their results to `take` in the order of the tasks.
    ///
    /// While it waits, it calls `take` with `None` now and then. Once `take` breaks or fails, no more tasks begin, and
    /// the function that `work` is given returns `false`, so that a long task can end early.
    pub fn in_order<T: Send, R: Send, B>(
        &self,
        mut tasks: impl Iterator<Item = T>,
        work: impl Fn(T, &dyn Fn() -> bool) -> R + Sync,
        mut take: impl FnMut(Option<R>) -> Result<ControlFlow<B>>,
    ) -> Result<Option<B>> {
        let (queue, orders) = flume::unbounded::<Order<T, R>>();
        let is_over = AtomicBool::new(false);
        let is_wanted = || !is_over.load(Ordering::Relaxed);
        let serve = || {
            for Order { task, reply } in orders.iter().take_while(|_| is_wanted()) {
                // Nobody waits for the result once the work is over.
                let _ = reply.send(work(task, &is_wanted));
            }
        };
        // The threads return when this drops the queue.
        let mut lead = |queue: Sender<Order<T, R>>| {
            let mut pending = VecDeque::new();
            loop {
                for task in tasks.by_ref().take(TASKS_AHEAD * self.size - pending.len()) {
                    let (reply, result) = flume::bounded(1);
                    pending.push_back(result);
                    queue.send(Order { task, reply }).expect("the receiver outlives the queue");
                }
                let Some(oldest) = pending.front() else { return Ok(None) };
                let result = match oldest.recv_timeout(TICK) {
                    Ok(result) => {
                        pending.pop_front();
                        Some(result)
                    }
                    Err(RecvTimeoutError::Timeout) => None,
                    // Its task has panicked, and the scope passes the panic on.
                    Err(RecvTimeoutError::Disconnected) => return Ok(None),
                };
                if let ControlFlow::Break(found) = take(result)? {
                    return Ok(Some(found));
                }
            }
        };
        // With a job for each task, a thread that waits for an inner pool would steal the next task meanwhile.
        self.threads()?.in_place_scope(|scope| {
            scope.spawn_broadcast(|_, _| serve());
            let ending = lead(queue);
            is_over.store(true, Ordering::Relaxed);
            ending
        })
    }
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};
    use std::sync::Barrier;
    use std::sync::atomic::AtomicUsize;

    use super::*;

    #[test]
    fn every_thread_works_at_the_same_time() {
        for size in 1..=3 {
            let pool = Pool::new(size);
            let barrier = Barrier::new(size as usize);
            let calls = AtomicUsize::new(0);
            let work = || {
                barrier.wait();
                calls.fetch_add(1, Ordering::Relaxed);
            };
            pool.on_each_thread(&work).unwrap();
            pool.on_each_thread(&work).unwrap();
            assert_eq!(calls.into_inner(), 2 * size as usize);
        }
    }

    #[test]
    fn the_rounds_of_a_scan_keep_their_threads() {
        let pool = Pool::new(3);
        let threads = parking_lot::Mutex::new(std::collections::HashSet::new());
        for _ in 0..10 {
            pool.on_each_thread(&|| _ = threads.lock().insert(std::thread::current().id())).unwrap();
        }
        assert_eq!(threads.into_inner().len(), 3);
    }

    #[test]
    fn results_come_in_order_and_a_break_ends_the_tasks_under_way() {
        let work = |task: u64, is_wanted: &dyn Fn() -> bool| {
            std::thread::sleep(Duration::from_micros(task * 37 % 200));
            while task > 300 && is_wanted() {
                std::thread::yield_now();
            }
            task
        };
        let mut taken = Vec::new();
        let take = |result| {
            taken.extend(result);
            Ok(if result == Some(300) { ControlFlow::Break("found") } else { ControlFlow::Continue(()) })
        };
        assert_eq!(Pool::new(3).in_order(0.., work, take).unwrap(), Some("found"));
        assert_eq!(taken, Vec::from_iter(0..=300));
    }

    #[test]
    fn a_task_that_panics_does_not_pass_for_the_end_of_the_tasks() {
        let work = |task, _: &dyn Fn() -> bool| assert_ne!(task, 5);
        let all = || Pool::new(2).in_order(0..9, work, |_| Ok(ControlFlow::<()>::Continue(())));
        assert!(catch_unwind(AssertUnwindSafe(all)).is_err());
    }
}
