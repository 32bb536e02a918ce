#!/usr/bin/env bash
# Installs the orchex that a project's lock names. It also runs outside GitHub Actions, and in the bash 3.2 of macOS.
set -euo pipefail

usage="usage: install.sh --releases URL|FOLDER --into FOLDER [--project FOLDER] [--version VERSION] [--check]"

fail() {
    local prefix="error: "
    [[ ${GITHUB_ACTIONS:-} != true ]] || prefix="::error::"
    echo "$prefix$1" >&2
    exit 2
}

releases='' into='' project=. version='' check=false
while (($#)); do
    case $1 in
    --check) check=true && shift && continue ;;
    -h | --help) echo "$usage" && exit ;;
    --releases) releases=${2-} ;;
    --into) into=${2-} ;;
    --project) project=${2-} ;;
    --version) version=${2-} ;;
    *) fail "unknown argument $1; $usage" ;;
    esac
    shift 2 || fail "$1 needs a value"
done
[[ -n $releases && -n $into ]] || fail "$usage"

origin="the version that was given"
if [[ -z $version ]]; then
    lock=$project/.claude/orchestra.lock
    remedy="set the action's input \`version\`, or pass --version"
    [[ -f $lock ]] || fail "there is no $lock; check the project out first, or $remedy"
    # A setup script cannot count on jq or Python.
    pattern='"builtin":[{][^{}]*"version":"([^"]*)"'
    [[ $(tr -d ' \t\r\n' <"$lock") =~ $pattern ]] ||
        fail "$lock names no version of orchex, as in a project without built-in packages; $remedy"
    version=${BASH_REMATCH[1]}
    origin="the version in $lock"
fi
version=${version#v}
# A pull request can change the lock, and the version becomes part of an address.
pattern='^[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$'
[[ $version =~ $pattern ]] || fail "$origin is not of the form 1.2.3"

case $(uname -m) in
x86_64 | amd64) processor=x86_64 ;;
aarch64 | arm64) processor=aarch64 ;;
*) fail "no release is built for $(uname -m); build orchex with cargo" ;;
esac
program=orchex
case $(uname -s) in
Linux) archive=orchex-$version-linux-$processor.tar.gz ;;
Darwin) archive=orchex-$version-macos-$processor.tar.gz ;;
MINGW* | MSYS* | CYGWIN*) archive=orchex-$version-windows-x86_64.zip program=orchex.exe ;;
*) fail "no release is built for $(uname -s); build orchex with cargo" ;;
esac

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fetch() {
    local from=${releases%/}/v$version/$1
    case $releases in
    *://*) curl --fail --silent --show-error --location --proto-redir =https --retry 3 --output "$scratch/$1" "$from" ;;
    *) cp -- "$from" "$scratch/$1" ;;
    esac || fail "cannot get $1 of release v$version, $origin"
}

sha256() {
    if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

fetch SHA256SUMS
expected=$(awk -v name="$archive" '$2 == name { print $1 }' "$scratch/SHA256SUMS")
[[ -n $expected ]] || fail "SHA256SUMS of release v$version does not list $archive"
fetch "$archive"
actual=$(sha256 <"$scratch/$archive")
[[ $actual == "$expected" ]] || fail "the checksum of $archive is $actual, and SHA256SUMS has $expected"

case $archive in
*.zip) unzip -q "$scratch/$archive" "$program" -d "$scratch" ;;
*) tar -xzf "$scratch/$archive" -C "$scratch" "$program" ;;
esac
mkdir -p -- "$into"
install -m 755 -- "$scratch/$program" "$into/$program"
into=$(CDPATH='' cd -- "$into" && pwd)
echo "Installed $("$into/$program" --version) in $into."

if [[ -n ${GITHUB_PATH:-} ]]; then
    if [[ $program == *.exe ]]; then cygpath -w "$into"; else echo "$into"; fi >>"$GITHUB_PATH"
fi

if $check; then
    command=("$into/$program" check --project "$project")
    [[ ${GITHUB_ACTIONS:-} != true ]] || command+=(--format github)
    PATH=$into:$PATH "${command[@]}"
fi
