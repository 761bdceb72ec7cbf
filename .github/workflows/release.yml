# Builds an archive and a VS Code extension on each platform, and does the main job with both.
# For a tag it then drafts a release.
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
    name: ${{ matrix.platform }}
    strategy:
      fail-fast: false
      matrix:
        include:
          # AlmaLinux 8 has glibc 2.28, the oldest that ONNX Runtime and VS Code run on.
          - { platform: linux-x64, runner: ubuntu-24.04, container: "almalinux:8" }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm, container: "almalinux:8" }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: darwin-x64, runner: macos-15-intel } # has no ONNX Runtime
          - { platform: win32-x64, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 40
    env:
      GOFLAGS: -trimpath
      MACOSX_DEPLOYMENT_TARGET: "14.0" # as for ONNX Runtime
    steps:
      - name: Install the build tools
        if: runner.os == 'Linux'
        run: |
          dnf install --assumeyes gcc git gzip make python3.12 tar
          python3.12 -m venv /opt/pip
          echo /opt/pip/bin >> "$GITHUB_PATH"
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - name: Install make
        if: runner.os == 'Windows'
        run: command -v make || choco install make --no-progress
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          check-latest: true
          cache: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: make dist vscode
      - name: Check the tag against the versions
        if: github.ref_type == 'tag'
        run: |
          test "$(bin/bundle/ragrev-lsp --version)" = "ragrev-lsp ${GITHUB_REF_NAME#v}"
          test "$(node --print 'require("./editors/vscode/package.json").version')" = "${GITHUB_REF_NAME#v}"
      - name: Do the main job
        run: go test -count=1 -v -tags smoke ./scripts/smoke -args "$GITHUB_WORKSPACE/dist/SHA256SUMS" "$GITHUB_WORKSPACE/dist/ragrev.vsix"
      - name: Name the extension
        run: mv dist/ragrev.vsix "dist/ragrev-$(bin/bundle/ragrev-lsp --version | cut -d ' ' -f 2)-$PLATFORM.vsix"
        env:
          PLATFORM: ${{ matrix.platform }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: dist/ragrev-*
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: sha256sum ragrev-* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ragrev-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
