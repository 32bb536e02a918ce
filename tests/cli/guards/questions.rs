//! The built-in rules that ask, since what they stop may be wanted.

use super::project::{LOCAL_CONFIG, guarded, with_guards};

#[test]
fn each_command_meets_its_rule() {
    let project = guarded();
    let mut wrong = Vec::new();
    for line in include_str!("questions.txt")
        .lines()
        .filter(|it| !it.starts_with('#'))
    {
        let (rule, command) = line.split_once(' ').unwrap();
        let run = project.bash(command);
        let is_right = match rule {
            "pass" => run.verdict() == "pass",
            _ => run.verdict() == "ask" && run.stdout.contains(rule),
        };
        if !is_right {
            wrong.push(format!("{line}: {}", run.stdout));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_question_quotes_the_command_as_written() {
    guarded()
        .bash("cmd /c rd /s /q D:/photos")
        .says("`cmd /c rd /s /q D:/photos`");
    guarded()
        .bash("make && docker  volume rm \"pg data\"")
        .decides("ask")
        .says(r#"docker  volume rm \"pg data\""#);
}

#[test]
fn levels_can_be_lowered_and_raised() {
    let project = guarded();
    project.bash("git push origin main").stays_silent();
    project.write(
        LOCAL_CONFIG,
        "rules: { push-to-main: deny, infra-destroy: off }\n",
    );
    project.bash("git push origin main").decides("deny");
    project.bash("git push origin topic").stays_silent();
    project.bash("terraform destroy").stays_silent();
}

#[test]
fn a_stash_a_branch_or_a_worktree_is_asked_about_only_if_work_is_nowhere_else() {
    let project = guarded();
    project.write("a.txt", "1");
    project.commit();
    project.git("branch merged");
    project.git("worktree add -q -b side ../side");
    project.bash("git branch -D merged").stays_silent();
    project
        .bash("git worktree remove --force ../side")
        .stays_silent();

    project.write("../side/a.txt", "2");
    project
        .bash("git worktree remove --force ../side")
        .decides("ask");
    project.git("-C ../side commit -qam work");
    project.bash("git branch -D side").decides("ask");
    let by_plumbing = "git update-ref -d refs/heads/side";
    project.bash(by_plumbing).decides("ask");
    project.git("tag kept side");
    project.bash(by_plumbing).stays_silent();
    project.bash("git branch -D side").stays_silent();

    project.write("a.txt", "3");
    project.git("stash -q");
    project.bash("git stash drop").decides("ask");
    project.git("stash apply -q");
    project.bash("git stash drop").stays_silent();
}

#[test]
fn taking_a_guarded_path_from_git_is_an_edit() {
    let project = with_guards("guards:\n  - id: golden\n    deny: { path: golden/** }\n");
    project
        .bash("git checkout main -- golden/a.txt")
        .decides("deny");
    project.bash("git restore golden/a.txt").decides("deny");
    project
        .bash("git restore --staged golden/a.txt")
        .stays_silent();
}

#[test]
fn a_guards_examples_need_not_know_of_these_rules() {
    let guards = "guards:\n  - id: prod\n    deny: { command: terraform * -var env=prod }\n    \
                  examples:\n      allows: [terraform destroy -var env=dev]\n";
    with_guards(guards).orchex("guard test").ok();
}
