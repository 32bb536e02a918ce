# shellcheck shell=sh
# A TypeScript repository with prettier and a hand-made harness.
git init -q shop
cd shop || exit
mkdir .claude
cat > package.json <<'END'
{
  "name": "shop",
  "scripts": { "test": "vitest run" },
  "devDependencies": { "prettier": "^3", "typescript": "^5", "vitest": "^2" }
}
END
echo '{ "singleQuote": true }' > .prettierrc
echo node_modules > .gitignore
echo 'Use pnpm, and run the tests before you commit.' > CLAUDE.md

commit_the_settings() {
    git add -A
    git commit -qm 'Start the shop'
}
