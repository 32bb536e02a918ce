#!/bin/sh
# Usage: change-summary.sh [BASE]
#
# Prints what the current branch changes against BASE (by default the remote's
# default branch, else main or master): commits, uncommitted work and untracked
# files. Reads only, and does not fetch.
set -eu

export GIT_PAGER=cat GIT_OPTIONAL_LOCKS=0

die() {
    printf 'change-summary: %s\n' "$1" >&2
    exit 2
}

is_commit() {
    git rev-parse --quiet --verify "$1^{commit}" >/dev/null 2>&1
}

# Prints stdin under a heading, cut short so that a huge change cannot flood the context.
section() {
    printf '\n## %s\n' "$1"
    awk -v limit=200 '
        NR <= limit
        END {
            if (NR == 0) print "(none)"
            if (NR > limit) print "(" NR - limit " more lines)"
        }'
}

[ $# -le 1 ] || die "usage: change-summary.sh [BASE]"
root=$(git rev-parse --show-toplevel) || die "run this inside a git work tree"
cd "$root"

base=${1-}
if [ -n "$base" ]; then
    is_commit "$base" || die "'$base' is not a branch, tag or commit here; fetch it or name another"
else
    remote_default=$(git symbolic-ref --quiet --short refs/remotes/origin/HEAD) || remote_default=origin/main
    for candidate in "$remote_default" origin/main origin/master main master; do
        if is_commit "$candidate"; then
            base=$candidate
            break
        fi
    done
fi

printf 'Branch: %s\n' "$(git symbolic-ref --quiet --short HEAD || echo '(detached)')"
printf 'Commit: %s\n' "$(git rev-parse --quiet --verify --short HEAD || echo '(none yet)')"
if unpushed=$(git rev-list --count '@{upstream}..HEAD' 2>/dev/null); then
    printf 'Unpushed commits: %s\n' "$unpushed"
else
    echo 'Unpushed commits: unknown (no upstream)'
fi

if [ -n "$base" ] && fork=$(git merge-base "$base" HEAD 2>/dev/null); then
    printf 'Base: %s (commits there that this branch lacks: %s)\n' "$base" "$(git rev-list --count "HEAD..$base" --)"
    printf 'Merge base: %s\n' "$fork"
    git log --format='%h %s' "$fork..HEAD" -- | section 'Commits'
    git diff --numstat "$fork" -- | section 'Changed since the merge base, uncommitted edits included (added, removed, path)'
else
    echo 'Base: none that shares history with this branch, so commits are not listed; pass one as the argument'
fi

git -c color.status=false status --short --untracked-files=no | section 'Uncommitted'
git ls-files --others --exclude-standard | section 'Untracked'
