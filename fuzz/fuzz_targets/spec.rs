//! Any file is read as a spec or refused, with no internal fault.

#![no_main]

use std::num::NonZeroUsize;

use lemmacheck::{Checker, Failure};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = tempfile::NamedTempFile::with_suffix(".toml").unwrap();
    std::fs::write(&file, bytes).unwrap();
    let explained = Checker::new().jobs(NonZeroUsize::MIN).explain(&file);
    assert!(!matches!(explained, Err(Failure::Fault { .. })));
});
