# shellcheck shell=sh
# A stand-in for the public repository acme/skills, and a project to install into.
upstream="$PWD/github/acme/skills.git"
git config --global "url.file://$PWD/github/.insteadOf" https://github.com/
git init -q "$upstream"
mkdir -p "$upstream/skills/changelog" "$upstream/skills/triage"
changelog="$upstream/skills/changelog/SKILL.md"
cat > "$changelog" <<'END'
---
name: changelog
description: Writes a changelog entry. Use before a release.
---

Write the entry in CHANGELOG.md.

1. List the commits since the last tag.
2. Leave out those that no user would notice.
3. Group the rest under Added, Changed and Fixed.
END
cat > "$upstream/skills/triage/SKILL.md" <<'END'
---
name: triage
description: Sorts bug reports by urgency. Use for a backlog.
---

Reproduce each report, and then rank it.
END
git -C "$upstream" add -A
git -C "$upstream" commit -qm 'Add two skills'
git init -q shop
cd shop || exit

upstream_adds_a_step() {
    echo '4. Put breaking changes first.' >> "$changelog"
    git -C "$upstream" commit -qam 'Add a step'
}

upstream_changes_the_same_line() {
    text=$(sed 's/^Write the entry in/Add a dated entry to/' "$changelog")
    echo "$text" > "$changelog"
    git -C "$upstream" commit -qam 'Ask for a date'
}

edit_by_hand() {
    skill=.claude/skills/changelog/SKILL.md
    text=$(sed "$1" "$skill")
    echo "$text" > "$skill"
}
