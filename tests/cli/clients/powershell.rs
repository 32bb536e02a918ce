//! Commands of the `PowerShell` tool. They are only ever text.

use serde_json::json;

use super::project;

#[test]
fn they_are_judged_by_the_git_rules_and_the_guards() {
    let project = project(&["claude"]);
    let judge = |command: &str| {
        let call = json!({ "tool_name": "PowerShell", "tool_input": { "command": command } });
        project.hook("PreToolUse", call).verdict()
    };
    for command in [
        "git reset --hard",
        "cd src; git.exe reset --hard",
        r"& 'C:\Program Files\Git\cmd\git.exe' reset --hard",
        "git reset `\r\n  --hard",
        "if ($ready) { deploy now } else { echo no }",
        "$out = deploy now 2>&1",
        r#"Write-Host "got $(deploy now)""#,
        "Invoke-Expression 'deploy now'",
        r"Set-Content -Path golden\a.txt -Value x",
        r"'x' > .claude\guards.yaml",
        "Get-Content .env",
        "Get-Content -Path:.env",
        "Select-String SECRET .env",
        "git push origin $(git branch --show-current) --force",
        "git reset HEAD@{1} --hard",
        "cmd /c git reset --hard",
        r#"powershell -Command "git reset --hard""#,
        "Start-Process git -ArgumentList 'reset','--hard' -Wait",
        "$o += deploy now",
        "[string]$o = deploy now",
        "return deploy now",
        r"Copy-Item -Destination golden\a -Path b",
        "Remove-Item -Recurse -Force $HOME",
        "Remove-Item -Recurse:$true $HOME",
        "Remove-Item –Recurse $HOME",
        "git status\rgit reset --hard",
        "'a' >\ngit reset --hard",
    ] {
        assert_eq!(judge(command), "deny", "{command}");
    }
    for command in [
        r"git status; Get-ChildItem C:\temp\",
        "Write-Host 'deploy now; git reset --hard'",
        "git commit -m 'it''s done; deploy now' # deploy now",
        "<# deploy now #> git log",
        "git commit -m @'\ndeploy now\n'@",
        r"Set-Content a.txt -Value golden\a",
        r"Copy-Item -Destination b -Path golden\a",
        "Add-Content .gitignore '.claude/settings.local.json'",
        r"Remove-Item -Recurse build\* 2>$null",
        "Remove-Item -Recurse $HOME -WhatIf",
    ] {
        assert_ne!(judge(command), "deny", "{command}");
    }
}
