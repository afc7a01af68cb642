name: CI
on:
  pull_request:
  push:
    branches: [main]
  workflow_call:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    # .ci/run installs Debian's packages, so it needs Debian and root. This image adds Go.
    container:
      image: golang:bookworm
      options: --init # The tests end process trees, and something has to reap them
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: apt-get update && apt-get install --yes python3-venv
      - uses: mamba-org/setup-micromamba@v2 # .ci/run installs the other Pythons with it
        with:
          init-shell: none
      - run: .ci/run
