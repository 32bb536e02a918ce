# shellcheck shell=sh
# A stand-in for the catalog acme/harness, and three repositories in ~/code.
catalog="$PWD/github/acme/harness.git"
git config --global "url.file://$PWD/github/.insteadOf" https://github.com/
git init -q "$catalog"
mkdir -p "$catalog/packages/service/rules" "$catalog/packages/web/rules"
cat > "$catalog/packages/service/manifest.json" <<'END'
{
  "name": "service",
  "depends": ["guardrails"],
  "rules": ["rules/testing.md"],
  "vars": { "test_command": { "description": "The command that runs the tests" } }
}
END
echo 'Run {{ vars.test_command }} before you commit.' > "$catalog/packages/service/rules/testing.md"
echo '{ "name": "web", "rules": ["rules/web.md"] }' > "$catalog/packages/web/manifest.json"
echo 'Give every image an alt text.' > "$catalog/packages/web/rules/web.md"
git -C "$catalog" add -A
git -C "$catalog" commit -qm 'Start the catalog'
git -C "$catalog" tag v1.0.0

for repository in billing search platform; do
    git init -q "code/$repository"
done
mkdir -p code/platform/apps/api code/platform/apps/web
cd code || exit

release_the_next_version() {
    echo 'Never skip a failing test.' >> "$catalog/packages/service/rules/testing.md"
    git -C "$catalog" commit -qam 'Forbid skipping'
    git -C "$catalog" tag v1.1.0
}
