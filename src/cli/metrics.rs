//! A run's status as Prometheus metrics.

use std::time::{SystemTime, UNIX_EPOCH};

use mexwave_proto::{Status, WorkerState};
use prometheus::{CounterVec, GaugeVec, Opts, Registry, TextEncoder};

/// The text of `/metrics`. A figure that is not known yet is left out.
pub fn render(status: &Status) -> prometheus::Result<String> {
    let registry = Registry::new_custom(Some("mexwave".to_owned()), None)?;
    // Series with the same label, such as two workers of one name, add up.
    let gauges = |name: &str, help: &str, label: Option<&str>, series: Vec<(&str, f64)>| {
        let family = GaugeVec::new(Opts::new(name, help), label.as_slice())?;
        for (key, value) in series {
            family.with_label_values(label.map(|_| key).as_slice()).add(value);
        }
        registry.register(Box::new(family))
    };
    let gauge =
        |name, help, value: Option<f64>| gauges(name, help, None, value.map(|value| ("", value)).into_iter().collect());
    let counter = |name: &str, help: &str, value: Option<f64>| {
        let family = CounterVec::new(Opts::new(name, help), &[])?;
        if let Some(value) = value {
            family.with_label_values::<&str>(&[]).inc_by(value.max(0.0));
        }
        registry.register(Box::new(family))
    };

    // Prometheus keeps the label `job` for itself.
    gauges("job_info", "The options that name the job, as a label.", Some("options"), vec![(&status.job, 1.0)])?;
    gauge("computed_ratio", "The share of the job's work that is done.", Some(status.computed))?;
    gauge("saved_ratio", "The share of the job's work that is on disk.", Some(status.progress))?;
    gauge("eta_seconds", "The time left at the mean rate of the present workers.", status.eta_seconds)?;
    gauge("stalled", "1 if no shard has come further for 20 s.", Some(f64::from(u8::from(status.stalled))))?;
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64();
    let progressed_at = status.last_progress_seconds.map(|idle| (now - idle).round());
    gauge("last_progress_timestamp_seconds", "When a shard last came further, in Unix time.", progressed_at)?;
    gauge("checkpoint_age_seconds", "The age of the newest checkpoint on disk.", status.checkpoint_age_seconds)?;
    gauge(
        "checkpoint_duration_seconds",
        "How long that checkpoint took to write.",
        status.checkpoint_duration_seconds,
    )?;
    let timeline = status.timeline.as_ref();
    counter(
        "processor_seconds_total",
        "The time that threads spent on reported shards.",
        timeline.map(|t| t.processor_seconds),
    )?;
    counter("restarts_total", "How often the job was resumed.", timeline.map(|timeline| timeline.restarts as f64))?;

    let phases = status.phases.iter().map(|phase| (phase.name.as_str(), phase));
    let shares = phases.clone().map(|(name, phase)| (name, phase.progress));
    gauges("phase_computed_ratio", "The share of a phase's work that is done.", Some("phase"), shares.collect())?;
    let frontiers = phases.clone().filter_map(|(name, phase)| Some((name, phase.frontier? as f64)));
    gauges("frontier_entries", "How many entries of a table are finished.", Some("table"), frontiers.collect())?;
    let needed = phases.filter_map(|(name, phase)| Some((name, phase.entries? as f64)));
    gauges("needed_entries", "How many entries of a table the job needs.", Some("table"), needed.collect())?;

    let count_in = |state| status.workers.iter().filter(|worker| worker.state() == state).count() as f64;
    let counts = WorkerState::ALL.map(|state| (state.name(), count_in(state))).into();
    gauges("workers", "How many workers are in each state.", Some("state"), counts)?;
    let working = status.workers.iter().filter(|worker| worker.state() == WorkerState::Working);
    let rates = working.map(|worker| (worker.name.as_str(), worker.rate));
    let help = "A worker's speed, in seconds of work on the cost model's core for each second.";
    gauges("worker_speed_nominal_cores", help, Some("worker"), rates.collect())?;
    TextEncoder::new().encode_to_string(&registry.gather())
}
