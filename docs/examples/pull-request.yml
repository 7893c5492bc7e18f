# Save as .github/workflows/pull-request.yml in the site's repository, and fill in the two values
# under `env` as in publish.yml, whose compiled binary this job then finds in the cache.
#
# It runs a contributor's programs. So it has no secret, its token can only read and is not left on
# disk, and it saves no cache. Never change the trigger to `pull_request_target`.
name: Cases

on: pull_request

env:
  CASEBOOK_GIT: https://github.com/OWNER/casebook
  CASEBOOK_COMMIT: COMMIT

permissions:
  contents: read

jobs:
  diff:
    runs-on: ubuntu-24.04
    steps:
      # This is the pull request merged into its base, which is the first parent.
      - uses: actions/checkout@v6
        with:
          fetch-depth: 2
          persist-credentials: false
      - id: binary
        uses: actions/cache/restore@v5
        with:
          path: ~/.cargo/bin/casebook
          key: casebook-ubuntu-24.04-${{ env.CASEBOOK_COMMIT }}
      - name: Compile Casebook
        if: steps.binary.outputs.cache-hit != 'true'
        run: |
          rustup update stable
          cargo install --locked --git "$CASEBOOK_GIT" --rev "$CASEBOOK_COMMIT"
      # `diff` verifies only what changed, and has no use for a cached .casebook/.
      - name: Say what changes, and verify it
        run: casebook diff HEAD^1 --format markdown >> "$GITHUB_STEP_SUMMARY"
