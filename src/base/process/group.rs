//! A process group that does not outlive orchex.

use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, kill_process, kill_process_group};

/// Its leader is a shell that waits on a pipe from us, and kills the group when that closes. A
/// signal handler would not do, since a client may cancel a hook with SIGKILL.
pub struct Group {
    leader: Child,
}

impl Group {
    /// Makes a group, which `command` joins when it starts.
    pub fn around(command: &mut Command) -> Result<Self> {
        let leader = Command::new("/bin/sh")
            .args(["-c", "read -r _; kill -s KILL 0"])
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .context("cannot start `/bin/sh`")?;
        command.process_group(Pid::from_child(&leader).as_raw_nonzero().get());
        Ok(Self { leader })
    }

    pub fn kill(&self, _: &Child) {
        _ = kill_process_group(Pid::from_child(&self.leader), Signal::KILL);
    }
}

impl Drop for Group {
    /// Only the leader ends. What a finished program left in the background is meant to go on.
    fn drop(&mut self) {
        _ = self.leader.kill();
        _ = self.leader.wait();
    }
}

/// Returns whether the request was sent.
pub fn ask_to_end(child: &Child) -> bool {
    kill_process(Pid::from_child(child), Signal::TERM).is_ok()
}
