# Gates each pull request on the speed of your backend. Copy this file to .github/workflows/, and
# gate.sh to ci/. Then put in your own backend's source (backend.c) and experiments (bench.ini).
name: benchmark
on: pull_request

permissions:
  contents: read
  pull-requests: write

jobs:
  gate:
    # Use a quiet machine with ksweep installed. On a shared machine, expect to need more rounds.
    runs-on: self-hosted
    # A fork's code must not run on your own machine.
    if: github.event.pull_request.head.repo.full_name == github.repository
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
          persist-credentials: false
      - uses: actions/checkout@v4
        with:
          path: change
          persist-credentials: false

      - name: Build both
        run: |
          for side in base change; do
            cc -O3 -fopenmp -shared -fPIC $(pkg-config --cflags ksweep) $side/backend.c -o $side/backend.so
          done

      - name: Measure, compare and post
        run: change/ci/gate.sh change/bench.ini base/backend.so change/backend.so out
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          PULL_REQUEST: ${{ github.event.pull_request.number }}

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: benchmark
          path: out
