//! Windows has no process groups and no signals. A program is ended along with those that it started.
#![allow(clippy::unnecessary_wraps, clippy::unused_self)]

use std::process::{Child, Command};

use anyhow::Result;

pub struct Group;

impl Group {
    pub fn around(_: &mut Command) -> Result<Self> {
        Ok(Self)
    }

    pub fn kill(&self, child: &Child) {
        ask_to_end(child);
    }
}

pub fn ask_to_end(child: &Child) -> bool {
    let mut taskkill = Command::new("taskkill");
    taskkill.args(["/T", "/F", "/PID", &child.id().to_string()]);
    taskkill.output().is_ok_and(|ended| ended.status.success())
}
