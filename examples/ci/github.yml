# GitHub Actions: runs suite.toml in three shards and merges them. Copy to .github/workflows/bitexact.yml.
# Set the repository variable BITEXACT_DEB_URL to where you keep the package that `make package` built on Debian 12.
name: bitexact
on: [push, pull_request]
permissions:
  contents: read

env:
  BITEXACT_DEB_URL: ${{ vars.BITEXACT_DEB_URL }}
  BITEXACT_CACHE: .bitexact-cache
  INSTALL: |
    apt-get update
    apt-get install -y --no-install-recommends ca-certificates curl
    curl -fsSL -o /tmp/bitexact.deb "$BITEXACT_DEB_URL"
    apt-get install -y /tmp/bitexact.deb

jobs:
  shard:
    runs-on: ubuntu-latest
    container: debian:12
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - run: sh -ec "$INSTALL"
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: .bitexact-cache
          key: bitexact-${{ matrix.shard }}-${{ github.sha }}
          restore-keys: bitexact-${{ matrix.shard }}-
      - run: bitexact regress suite.toml --shard ${{ matrix.shard }}/${{ strategy.job-total }} --out out/shard-${{ matrix.shard }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: out/shard-${{ matrix.shard }}

  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - run: sh -ec "$INSTALL"
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: out
      - run: bitexact merge out/shard-* --out out/merged
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: report
          path: out/merged
