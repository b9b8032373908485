# A nightly campaign in four shards, compared with the previous night's. Copy this file to
# .github/workflows/ in a checkout of wavesmith. To test your own build, set COMPILER to its path, and
# replace the step that installs the compiler with one that fetches or builds yours.
name: Nightly fuzzing

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: nightly-fuzzing

env:
  COMPILER: clang@23
  SHARDS: 4

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && cargo build --release --locked --package wavesmith
      - uses: actions/upload-artifact@v4
        with:
          name: wavesmith
          path: target/release/wavesmith

  fuzz:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 300
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      SHARD: ${{ matrix.shard }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: wavesmith
      - uses: actions/cache/restore@v4
        with:
          path: last-night
          key: night-${{ github.run_id }}
          restore-keys: night-
      - name: Install the compiler
        run: chmod +x wavesmith && ./wavesmith toolchain install "$COMPILER"
      - name: Run a shard
        run: |
          baseline=()
          if [ -d last-night ]; then baseline=(--baseline last-night); fi
          # Exit codes 1 (findings) and 3 (inconclusive) do not fail a shard, because the merge reports them.
          ./wavesmith run --compiler "$COMPILER" --offline --seed "$GITHUB_RUN_ID" --time 4h \
            --shard "$SHARD/$SHARDS" --out "shard-$SHARD" "${baseline[@]}" || [[ $? = [13] ]]
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}

  merge:
    needs: fuzz
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: wavesmith
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
      - name: Merge the shards
        run: chmod +x wavesmith && ./wavesmith merge shard-* --out last-night
      - name: Show the summary
        if: ${{ !cancelled() && hashFiles('last-night/summary.md') }}
        run: cat last-night/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && hashFiles('last-night/summary.md') }}
        with:
          name: results
          path: last-night
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() && hashFiles('last-night/summary.md') }}
        with:
          path: last-night
          key: night-${{ github.run_id }}
