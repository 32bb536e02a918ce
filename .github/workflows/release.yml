name: Release

# A tag publishes a release. A run by hand builds and tests the same files, and publishes nothing.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    uses: ./.github/workflows/ci.yml

  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      TAG: ${{ github.ref_type == 'tag' && github.ref_name || '' }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - name: Install a C compiler for musl
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -qq musl-tools
          echo "CC_${TARGET//-/_}=musl-gcc" >> "$GITHUB_ENV"
      - run: rustup target add "$TARGET"
      - run: pip install -r .ci/packaging.txt
      - name: Package
        id: package
        run: |
          python .ci/package.py releases --target "$TARGET" --tag "$TAG"
          echo "version=$(ls releases)" >> "$GITHUB_OUTPUT"
      - if: runner.os == 'Linux'
        run: .ci/release-test releases
      - name: Install the archive
        uses: ./.github/actions/check
        with:
          releases: releases
          version: ${{ steps.package.outputs.version }}
          check: false
      - name: Set a project up with the archive, and check it with the wheel
        run: |
          mkdir "$RUNNER_TEMP/project"
          orchex setup essential --project "$RUNNER_TEMP/project"
          uv tool run --from releases/*/*.whl orchex check --project "$RUNNER_TEMP/project"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: releases/${{ steps.package.outputs.version }}/
          if-no-files-found: error

  publish:
    if: github.event_name == 'push'
    needs: [test, package]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          path: built
      - name: Gather the files
        run: |
          mkdir release
          cp built/*/orchex-* .github/actions/check/install.sh release
          cd release
          { cat ../built/*/SHA256SUMS; sha256sum install.sh; } > SHA256SUMS
          sha256sum --check --strict SHA256SUMS
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          PRERELEASE: ${{ contains(github.ref_name, '-') }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes --prerelease="$PRERELEASE" release/*
