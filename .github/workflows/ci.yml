name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    name: Python ${{ matrix.python }}
    runs-on: ubuntu-latest
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        # Each Debian's own Python, which is the one that has PyGObject.
        include:
          - { python: "3.11", image: "debian:12" }
          - { python: "3.13", image: "debian:13" }
    container:
      image: ${{ matrix.image }}
      # The tests make namespaces and a cgroup for a real systemd, and their detached processes must be reaped.
      options: --privileged --init
    steps:
      - name: Install git, so that the checkout is a repository
        run: apt-get update -qq && apt-get install -y -qq --no-install-recommends git ca-certificates
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: .ci/run --python /usr/bin/python${{ matrix.python }}
