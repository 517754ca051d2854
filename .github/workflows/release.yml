# A tag such as v0.2.0 releases the command for each system, and publishes the playground.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  command:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: macos-latest, target: aarch64-apple-darwin }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      NAME: ambit-${{ github.ref_name }}-${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - run: cargo install --locked --path . --root "$NAME" --no-track
      - name: Try it, and pack it with its completions and its manual page
        run: |
          "$NAME/bin/ambit" --example einstein
          cargo run --locked --example manual -- "$NAME/share"
          cp README.md LICENSE-APACHE LICENSE-MIT "$NAME"
          tar -czf "$NAME.tar.gz" "$NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: release-${{ matrix.target }}
          path: ${{ env.NAME }}.tar.gz

  playground:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: playground
          create-args: -c conda-forge rust=1.96 rust-std-wasm32-unknown-unknown=1.96 binaryen=121
      - shell: bash -el {0}
        run: |
          node src/web/build.mjs
          mkdir site
          cp target/playground/ambit.html site/index.html
      - uses: actions/upload-artifact@v4
        with:
          name: release-playground
          path: target/playground/ambit.html
      - uses: actions/upload-pages-artifact@v3
        with:
          path: site

  release:
    needs: [command, playground]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: release-*
          merge-multiple: true
          path: files
      - run: gh release create "$GITHUB_REF_NAME" files/* --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}

  # A job apart, so that a repository without Pages still gets its release.
  pages:
    needs: release
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v4
