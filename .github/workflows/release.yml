# Builds a wheel and a plain archive for each platform, and tries each wheel where it was built.
# A tag such as v0.1.0 also makes a draft release of them. Nothing is uploaded to PyPI.
name: Release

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
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Check that the tag is the crate's version
        if: github.ref_type == 'tag'
        run: grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          rust-toolchain: stable
          # On Linux it builds in a container, so that the binary runs with glibc 2.28 and later.
          manylinux: "2_28"
          args: --release --out wheel
      # Only Linux has the sandbox, and the one case that runs here is Casebook's own example.
      - name: Install the wheel, and build a site with it
        run: PYTHON=python bash .ci/wheel-check wheel/*.whl --no-sandbox
      - name: Pack the same binary as a plain archive
        run: |
          name="casebook-$TARGET"
          mkdir dist "$name"
          cp wheel/*.whl dist
          python -m zipfile --extract wheel/*.whl unpacked
          cp unpacked/*.data/scripts/casebook* LICENSE README.md "$name"
          cp -R docs "$name"
          chmod +x "$name"/casebook*
          if [ "$RUNNER_OS" = Windows ]; then
            python -m zipfile --create "dist/$name.zip" "$name"
          else
            tar -czf "dist/$name.tar.gz" "$name"
          fi
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum casebook-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes casebook-* SHA256SUMS
