//! Windows has no process groups and no signals, so only the program itself can be ended.
#![allow(clippy::unnecessary_wraps, clippy::unused_self)]

use std::process::{Child, Command};

use anyhow::Result;

pub struct Group;

impl Group {
    pub fn around(_: &mut Command) -> Result<Self> {
        Ok(Self)
    }

    pub fn kill(&self) {}
}

pub fn ask_to_end(_: &Child) -> bool {
    false
}
