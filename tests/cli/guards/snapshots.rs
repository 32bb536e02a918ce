//! What a command would destroy is saved first. The tests remove the files themselves.

use std::fs::File;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use super::project::{LOCAL_CONFIG, guarded};
use crate::support::{Sandbox, assert_same};

/// `src/` has a file of each kind.
fn at_work() -> Sandbox {
    let project = guarded();
    project.append(".gitignore", "*.db\nnode_modules\ndist\ndata\n");
    project.write("src/clean.py", "clean");
    project.write("src/edited.py", "old");
    project.commit();
    project.write("src/edited.py", "edited");
    project.write("src/new.py", "new");
    project.write("src/dev.db", "ignored");
    project.write("src/node_modules/a/index.js", "a dependency");
    project.write("src/dist/app.js", "built");
    project.write("notes.txt", "notes");
    project
}

fn snapshots(project: &Sandbox) -> Vec<Value> {
    let listed = project.orchex("snapshot list --json").ok().json();
    listed["snapshots"].as_array().unwrap().clone()
}

/// The files that the hook saves for this command, which it must let pass.
fn saved_by(project: &Sandbox, command: &str) -> Vec<String> {
    project.bash(command).stays_silent();
    let all = snapshots(project);
    let own = all.first().filter(|it| it["command"] == command);
    let files = own.iter().flat_map(|it| it["files"].as_array().unwrap());
    files
        .map(|it| it["path"].as_str().unwrap().into())
        .collect()
}

fn store(project: &Sandbox) -> PathBuf {
    let found = project.sh("echo \"$HOME\"/.local/state/orchex/snapshots/*");
    found.stdout.trim().into()
}

#[test]
fn only_what_git_could_not_give_back_is_saved() {
    let project = at_work();
    let git_folder = project.snapshot_of(".git");
    let in_src = ["src/dev.db", "src/edited.py", "src/new.py"];
    assert_eq!(saved_by(&project, "rm -rf src"), in_src);
    assert_eq!(saved_by(&project, "cd src && rm *.py"), in_src[1..]);
    for command in [
        "git checkout src/edited.py",
        "git restore -- src/edited.py src/clean.py",
        "echo x > src/edited.py",
        "mv notes.txt src/edited.py",
        "cp notes.txt src/edited.py",
        "sed -i s/a/b/ src/edited.py",
        "truncate -s 0 src/edited.py",
        "sed -i -es/a/b/ src/edited.py",
        "curl -o src/edited.py example.com",
        "mv src/edited.py old && rm old",
    ] {
        assert_eq!(saved_by(&project, command), ["src/edited.py"], "{command}");
    }
    for command in [
        "rm src/clean.py",
        "rm -rf src/node_modules src/dist",
        "echo x >> notes.txt",
        "ls",
    ] {
        assert!(saved_by(&project, command).is_empty(), "{command}");
    }
    assert_same(&git_folder, &project.snapshot_of(".git"));
}

#[test]
fn where_the_paths_cannot_be_known_all_work_is_saved() {
    let project = at_work();
    for command in [
        "cat list | xargs rm",
        "for f in *.txt; do date > \"$f\"; done",
        "git diff | git apply -R",
        "for f in $(cat list); do rm \"$f\"; done",
    ] {
        let saved = saved_by(&project, command);
        assert_eq!(
            saved,
            ["notes.txt", "src/dev.db", "src/edited.py", "src/new.py"],
            "{command}"
        );
    }
}

#[test]
fn one_file_of_an_ignored_folder_is_saved_alone() {
    let project = at_work();
    project.write("data/a.csv", "a");
    project.write("data/b.csv", "b");
    assert_eq!(saved_by(&project, "rm data/a.csv"), ["data/a.csv"]);
    project.write("data/out/c.csv", "c");
    assert_eq!(saved_by(&project, "rm data/out/c.csv"), ["data/out/c.csv"]);
}

#[test]
fn so_are_the_file_behind_a_link_and_the_work_in_a_clients_worktree() {
    let project = at_work();
    project.sh("ln -s notes.txt link").ok();
    assert_eq!(saved_by(&project, "echo x > link"), ["link", "notes.txt"]);
    project.git("worktree add -q .claude/worktrees/w");
    project.write(".claude/worktrees/w/draft", "draft");
    let saved = saved_by(&project, "cd .claude/worktrees/w && rm draft");
    assert_eq!(saved, [".claude/worktrees/w/draft"]);
}

#[test]
fn a_restore_names_each_path_that_the_snapshot_lacks() {
    let project = at_work();
    saved_by(&project, "rm -rf src");
    project.remove("src");

    project
        .orchex("snapshot restore --path src/dev.db --path src/typo.py")
        .ok()
        .says("snapshot 1 has no src/typo.py")
        .omits("has no src/dev.db");
    assert!(project.exists("src/dev.db"));
}

#[test]
fn a_restore_first_saves_what_it_replaces() {
    let project = at_work();
    project.program("src/run.sh", "true");
    saved_by(&project, "rm -rf src");
    project.remove("src");
    project.write("src/new.py", "newer");

    project
        .orchex("snapshot restore --dry-run")
        .ok()
        .says("src/dev.db");
    assert!(!project.exists("src/dev.db"));
    project.orchex("snapshot restore --path src/dev.db").ok();
    assert!(project.exists("src/dev.db") && !project.exists("src/edited.py"));

    project.orchex("snapshot restore").ok().says("snapshot 2");
    assert_eq!(project.read("src/edited.py"), "edited");
    assert_eq!(project.read("src/new.py"), "new");
    project.sh("test -x src/run.sh").ok();
    project.orchex("snapshot restore 2").ok();
    assert_eq!(project.read("src/new.py"), "newer");
    project
        .orchex("snapshot restore 9")
        .exits(2)
        .says("no snapshot 9");
    project
        .orchex("snapshot list 9")
        .exits(2)
        .says("no snapshot 9");
}

#[test]
fn the_user_is_asked_if_it_is_too_much_or_cannot_be_saved() {
    let project = at_work();
    project.write(LOCAL_CONFIG, "snapshots: { max_files: 2 }\n");
    project
        .bash("rm -rf src")
        .decides("ask")
        .says("over 2 files");
    project.bash("rm src/new.py").stays_silent();

    let objects = store(&project).join("objects");
    std::fs::remove_dir_all(&objects).unwrap();
    std::fs::write(objects, "").unwrap();
    project
        .bash("rm notes.txt")
        .decides("ask")
        .says("cannot be saved");
}

#[test]
fn the_store_is_private_and_has_equal_content_once() {
    let project = at_work();
    project.write("copy.txt", "notes");
    saved_by(&project, "rm notes.txt copy.txt");
    saved_by(&project, "rm copy.txt");
    let store = store(&project);
    assert_eq!(store.join("objects").read_dir().unwrap().count(), 1);
    for entry in walkdir::WalkDir::new(store) {
        let entry = entry.unwrap();
        assert_eq!(
            entry.path().metadata().unwrap().permissions().mode() & 0o077,
            0,
            "{entry:?}"
        );
    }
}

#[test]
fn snapshots_expire_by_age_and_by_size() {
    let project = at_work();
    saved_by(&project, "rm notes.txt");
    let long_ago = SystemTime::now() - Duration::from_secs(15 * 24 * 3600);
    let first = File::open(store(&project).join("1.json")).unwrap();
    first.set_modified(long_ago).unwrap();
    saved_by(&project, "rm src/new.py");
    assert_eq!(snapshots(&project).len(), 1);

    project.write(LOCAL_CONFIG, "snapshots: { keep_mb: 1 }\n");
    for name in ["a", "b"] {
        project.write(name, name.repeat(600_000));
        assert_eq!(saved_by(&project, &format!("rm {name}")), [name]);
    }
    assert_eq!(snapshots(&project).len(), 1);
    assert_eq!(
        store(&project).join("objects").read_dir().unwrap().count(),
        1
    );
}

#[test]
fn without_git_every_file_counts() {
    let project = at_work();
    project.remove(".git");
    assert_eq!(
        saved_by(&project, "rm -r src"),
        ["src/clean.py", "src/dev.db", "src/edited.py", "src/new.py"]
    );
}

#[test]
fn a_worktree_has_its_own() {
    let project = at_work();
    project.git("worktree add -q ../other");
    project.write("../other/draft.md", "draft");
    let other = project.path("../other").canonicalize().unwrap();
    let call =
        json!({ "cwd": other, "tool_name": "Bash", "tool_input": { "command": "rm draft.md" } });
    project
        .sh(&format!(
            "cd ../other && echo '{call}' | orchex hook PreToolUse"
        ))
        .stays_silent();
    project.remove("../other/draft.md");
    project.sh("cd ../other && orchex snapshot restore").ok();
    assert_eq!(project.read("../other/draft.md"), "draft");
}
