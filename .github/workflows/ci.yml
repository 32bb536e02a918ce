name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: cargo clippy --locked -- -D warnings
      - run: cargo test --locked
      - run: cargo build --locked --release
      - name: Pack the binary
        run: |
          binary=orchex
          if [ "$RUNNER_OS" = Windows ]; then binary=orchex.exe; fi
          tar -czf "orchex-$RUNNER_OS-$RUNNER_ARCH.tar.gz" LICENSE -C target/release "$binary"
      - uses: actions/upload-artifact@v4
        with:
          name: orchex-${{ runner.os }}-${{ runner.arch }}
          path: orchex-*.tar.gz

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Publish the binaries
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum orchex-*.tar.gz > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes orchex-*.tar.gz SHA256SUMS
