# shellcheck shell=sh
# The repository that the reader starts in.
git init -q shop
cd shop || exit
