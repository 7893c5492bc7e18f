# Save as .github/workflows/publish.yml in the site's repository, fill in OWNER and COMMIT under `env`,
# and set the repository's Pages source to "GitHub Actions". It expects this in casebook.toml:
#
#   [publish.pages]
#   git = "origin"
#   host = "github-pages"
#   max_opened_repairs = 0
name: Publish

on:
  push:
    branches: [main]
  workflow_dispatch:
    inputs:
      allow_opening:
        description: Let withheld repairs become public
        type: boolean
      allow_removals:
        description: Let more cases go than the target's limit
        type: boolean

env:
  CASEBOOK_GIT: https://github.com/OWNER/casebook
  CASEBOOK_COMMIT: COMMIT
  OPENING: ${{ inputs.allow_opening && 'yes' || '' }}
  REMOVALS: ${{ inputs.allow_removals && 'yes' || '' }}

permissions:
  contents: write
  pages: write
  id-token: write

concurrency:
  group: publish

jobs:
  publish:
    runs-on: ubuntu-24.04
    environment: github-pages
    steps:
      - uses: actions/checkout@v6
        with:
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
      # Now, so that a publish that stops does not cost the next run its binary.
      - if: steps.binary.outputs.cache-hit != 'true'
        uses: actions/cache/save@v5
        with:
          path: ~/.cargo/bin/casebook
          key: ${{ steps.binary.outputs.cache-primary-key }}
      # With these, only what changed is verified and rendered again.
      - uses: actions/cache@v5
        with:
          path: |
            .casebook
            public
          key: casebook-site-${{ github.sha }}
          restore-keys: casebook-site-
      - id: pages
        uses: actions/configure-pages@v6
      # The branch keeps the receipt, from which the next run knows what is gated.
      - name: Verify and publish to the gh-pages branch
        env:
          GH_TOKEN: ${{ github.token }}
          CASEBOOK_MEMBERS_KEY: ${{ secrets.CASEBOOK_MEMBERS_KEY }} # only for a site with members
          BASE_URL: ${{ steps.pages.outputs.base_url }}
        run: |
          gh auth setup-git
          casebook publish pages --base-url "$BASE_URL" ${OPENING:+--allow-opening} ${REMOVALS:+--allow-removals}
      # A push with this job's token starts no Pages build, so the job deploys the branch itself.
      - uses: actions/checkout@v6
        with:
          ref: gh-pages
          path: published
          persist-credentials: false
      - uses: actions/upload-pages-artifact@v5
        with:
          path: published
          # Otherwise it would leave out .well-known/.
          include-hidden-files: true
      - uses: actions/deploy-pages@v5
