//! Stands in for `sandbox.rs` on systems that cannot confine a program.

use std::path::Path;
use std::process::Stdio;

use super::interpreter::Interpreter;

pub struct Sandbox {
    pub settings: serde_json::Value,
}

impl Sandbox {
    pub fn new(_: &Interpreter, _: &Path) -> Result<Self, String> {
        Err("it needs 64-bit Linux".into())
    }

    pub fn ruleset(&self, _: &Interpreter, _: &Path) -> std::io::Result<Stdio> {
        Err(std::io::ErrorKind::Unsupported.into())
    }
}
