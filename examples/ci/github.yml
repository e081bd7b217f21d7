# Save this as .github/workflows/tenon.yml. Set the repository's variable TENON_DEB_URL to where you keep the
# package that scripts/package made on Debian 12.
name: Tenon

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    container: debian:12
    env:
      TENON_CACHE_DIR: /tmp/tenon-cache
      TENON_CACHE_LIMIT: 2G
    steps:
      - name: Install Tenon
        env:
          PACKAGE_URL: ${{ vars.TENON_DEB_URL }}
        run: |
          apt-get update
          apt-get install --yes ca-certificates curl git zstd
          curl --fail --location --output /tmp/tenon.deb "$PACKAGE_URL"
          apt-get install --yes /tmp/tenon.deb
          git config --global --add safe.directory "$GITHUB_WORKSPACE"

      - uses: actions/checkout@v4

      # Each run starts from the newest cache, and saves its own.
      - uses: actions/cache@v4
        with:
          path: ${{ env.TENON_CACHE_DIR }}
          key: tenon-${{ github.sha }}
          restore-keys: tenon-

      - name: Test
        run: tenon test --locked --keep-going --junit out/junit.xml

      - name: Make the release
        if: startsWith(github.ref, 'refs/tags/')
        run: tenon dist --locked --target x86_64-linux-musl --target x86_64-windows-gnu

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: results
          path: |
            out/junit.xml
            out/dist/
