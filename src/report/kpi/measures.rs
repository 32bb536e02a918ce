//! Numbers that are gathered one event at a time, in little memory.

use std::collections::BTreeMap;

#[derive(Clone, Copy, Default)]
pub struct Rate {
    pub good: u32,
    pub all: u32,
}

impl Rate {
    /// An event without an outcome does not count.
    pub fn add(&mut self, ok: Option<bool>) {
        self.all += u32::from(ok.is_some());
        self.good += u32::from(ok == Some(true));
    }

    /// To one decimal, and 0 without data.
    pub fn percent(self) -> f64 {
        (f64::from(self.good) * 1000.0 / f64::from(self.all.max(1))).round() / 10.0
    }
}

/// The calls of one CLI.
#[derive(Default)]
pub struct Calls {
    pub success: Rate,
    total_ms: u64,
}

impl Calls {
    pub fn add(&mut self, ok: Option<bool>, duration_ms: u64) {
        self.success.add(ok);
        self.total_ms = self.total_ms.saturating_add(duration_ms);
    }

    pub fn mean_ms(&self) -> u64 {
        self.total_ms / u64::from(self.success.all.max(1))
    }
}

/// Counts runs by their microseconds, kept to three digits so that a million fit in a few buckets.
#[derive(Default)]
pub struct Latency(BTreeMap<u32, usize>);

impl Latency {
    pub fn add(&mut self, micros: u64) {
        let micros = u32::try_from(micros).unwrap_or(u32::MAX);
        let step = 10_u32.pow(micros.max(1).ilog10().saturating_sub(2));
        *self.0.entry(micros / step * step).or_default() += 1;
    }

    pub fn runs(&self) -> usize {
        self.0.values().sum()
    }

    pub fn millis_at(&self, percentile: usize) -> f64 {
        let wanted = (self.runs() * percentile).div_ceil(100);
        let mut seen = 0;
        for (micros, runs) in &self.0 {
            seen += runs;
            if seen >= wanted {
                return f64::from(*micros) / 1000.0;
            }
        }
        0.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_percentile_is_a_run_to_three_digits() {
        let mut latency = Latency::default();
        for micros in [500, 1_234, 2_000, 98_765] {
            latency.add(micros);
        }
        for (percentile, millis) in [(25, "0.5"), (50, "1.23"), (95, "98.7"), (100, "98.7")] {
            assert_eq!(latency.millis_at(percentile).to_string(), millis);
        }
    }
}
