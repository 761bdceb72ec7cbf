# .github/workflows/ragrev-learn.yml
name: Learn from reviews
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
permissions:
  contents: read
  pull-requests: read
env:
  RAGREV_REPOSITORY: https://git.example.com/tools/ragrev-lsp.git
  RAGREV_REF: main
jobs:
  learn:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # commits teach too
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - name: Install
        run: |
          source=$(mktemp -d)
          git clone --depth 1 --branch "$RAGREV_REF" "$RAGREV_REPOSITORY" "$source"
          go install -C "$source" ./cmd/ragrev-lsp
      - uses: actions/cache/restore@v4
        with:
          path: .git/ragrev
          key: ragrev-store-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: ragrev-store-
      - run: timeout 5h ragrev-lsp learn --no-embed
        env:
          GH_TOKEN: ${{ github.token }}
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: .git/ragrev
          key: ragrev-store-${{ github.run_id }}-${{ github.run_attempt }}
      - run: ragrev-lsp export memory.ragrev
        if: always()
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: ragrev-memory
          path: memory.ragrev
