//! Any file is replayed or refused, with no internal fault.

#![no_main]

use std::num::NonZeroUsize;
use std::time::Duration;

use lemmacheck::{Checker, Failure};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = tempfile::NamedTempFile::with_suffix(".json").unwrap();
    std::fs::write(&file, bytes).unwrap();
    let report = Checker::new().jobs(NonZeroUsize::MIN).timeout(Duration::from_millis(20)).verify([&file]);
    assert!(!report.failures.iter().any(|failure| matches!(failure, Failure::Fault { .. })));
    drop(report.to_string());
});
