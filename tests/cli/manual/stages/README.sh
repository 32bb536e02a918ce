# shellcheck shell=sh
# The repository that the reader starts in.
git init -q my-app
cd my-app || exit
