# .github/workflows/ragrev-review.yml
name: Review
on: pull_request
permissions:
  contents: read
env:
  RAGREV_REPOSITORY: https://git.example.com/tools/ragrev-lsp.git
  RAGREV_REF: main
jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.head.sha }} # annotations are shown on its lines, not the merge commit's
          fetch-depth: 0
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
      - run: |
          ragrev-lsp review --diff "origin/$GITHUB_BASE_REF...HEAD" --format markdown --fail-level none >> "$GITHUB_STEP_SUMMARY"
          ragrev-lsp review --diff "origin/$GITHUB_BASE_REF...HEAD" --format github
