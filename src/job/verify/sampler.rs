//! Running the checks of one phase, or a random share of them, until the first fault.

use std::cell::Cell;
use std::ops::ControlFlow;

use rand::seq::index;

use crate::Result;
use crate::run::{Context, Pool, Progress, stopped_verifying};

/// Something to check, with its nominal seconds.
pub(super) struct Task<T> {
    pub work: f64,
    pub what: T,
}

/// Chooses tasks, checks them, and keeps count of the work that it chose.
pub(super) struct Sampler<'a> {
    context: &'a Context,
    pool: Pool,
    /// The share of the tasks that is checked, if not all are.
    pub sample: Option<f64>,
    chosen_work: Cell<f64>,
    all_work: Cell<f64>,
}

fn work_in<T>(tasks: &[Task<T>]) -> f64 {
    tasks.iter().map(|task| task.work).sum()
}

impl Sampler<'_> {
    pub fn new(context: &Context, threads: u32, sample: Option<f64>) -> Sampler<'_> {
        Sampler { context, pool: Pool::new(threads), sample, chosen_work: Cell::new(0.0), all_work: Cell::new(0.0) }
    }

    /// The share of the work so far that was chosen.
    pub fn share_chosen(&self) -> f64 {
        let all = self.all_work.get();
        if self.sample.is_some() && all > 0.0 { self.chosen_work.get() / all } else { 1.0 }
    }

    /// The tasks to check, in order. A sample has at least one.
    fn choose<T>(&self, tasks: Vec<Task<T>>) -> Vec<Task<T>> {
        let Some(share) = self.sample else { return tasks };
        let count = (share * tasks.len() as f64).ceil() as usize;
        let mut is_chosen = vec![false; tasks.len()];
        for place in index::sample(&mut rand::rng(), tasks.len(), count) {
            is_chosen[place] = true;
        }
        tasks.into_iter().zip(is_chosen).filter_map(|(task, is_chosen)| is_chosen.then_some(task)).collect()
    }

    /// The fault of the first chosen task that has one.
    pub fn first_fault<T: Send, F: Send>(
        &self,
        phase: &str,
        tasks: Vec<Task<T>>,
        check: impl Fn(T) -> Option<F> + Sync,
    ) -> Result<Option<F>> {
        self.all_work.update(|before| before + work_in(&tasks));
        let tasks = self.choose(tasks);
        let work = work_in(&tasks);
        self.chosen_work.update(|before| before + work);

        let mut progress = Progress::of_verifying(self.context, phase);
        let mut done = 0.0;
        let take = |result: Option<(f64, Option<F>)>| {
            match result {
                Some((_, Some(fault))) => return Ok(ControlFlow::Break(fault)),
                Some((task_work, None)) => done += task_work,
                None => {}
            }
            if progress.is_wanted(done / work) { Ok(ControlFlow::Continue(())) } else { Err(stopped_verifying()) }
        };
        self.pool.in_order(tasks.into_iter(), |task, _| (task.work, check(task.what)), take)
    }
}
