# Save as .github/workflows/publish.yml in the site's repository. It expects this in casebook.toml:
#
#   [publish.pages]
#   git = "origin"
#   host = "github-pages"
#
# and a repository variable, CASEBOOK_GIT, that holds the URL of Casebook's own repository.
name: Publish

on:
  push:
    branches: [main]

permissions:
  contents: write

concurrency:
  group: publish

jobs:
  publish:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Install Casebook
        env:
          CASEBOOK_GIT: ${{ vars.CASEBOOK_GIT }}
        run: |
          rustup update stable
          cargo install --locked --git "$CASEBOOK_GIT"
      - name: Verify and publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh auth setup-git
          casebook publish pages
