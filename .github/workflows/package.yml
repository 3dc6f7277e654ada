name: Package

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: package-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  package:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - {
              name: Linux,
              runner: ubuntu-24.04,
              app: dist/linux-unpacked,
              display: xvfb-run --auto-servernum,
            }
          - { name: macOS, runner: macos-15, app: dist/mac-arm64, display: '' }
          - { name: Windows, runner: windows-2025, app: dist/win-unpacked, display: '' }

    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
      - run: npm ci --no-audit --no-fund

      # Only a tag is signed, and only where the repository has the secrets.
      - name: Build the installers
        env:
          CSC_LINK: ${{ github.ref_type == 'tag' && runner.os == 'macOS' && secrets.MAC_CERTIFICATE || '' }}
          CSC_KEY_PASSWORD: ${{ github.ref_type == 'tag' && runner.os == 'macOS' && secrets.MAC_CERTIFICATE_PASSWORD || '' }}
          APPLE_ID: ${{ github.ref_type == 'tag' && runner.os == 'macOS' && secrets.APPLE_ID || '' }}
          APPLE_APP_SPECIFIC_PASSWORD: ${{ github.ref_type == 'tag' && runner.os == 'macOS' && secrets.APPLE_APP_SPECIFIC_PASSWORD || '' }}
          APPLE_TEAM_ID: ${{ github.ref_type == 'tag' && runner.os == 'macOS' && secrets.APPLE_TEAM_ID || '' }}
          WIN_CSC_LINK: ${{ github.ref_type == 'tag' && runner.os == 'Windows' && secrets.WINDOWS_CERTIFICATE || '' }}
          WIN_CSC_KEY_PASSWORD: ${{ github.ref_type == 'tag' && runner.os == 'Windows' && secrets.WINDOWS_CERTIFICATE_PASSWORD || '' }}
        run: |
          # electron-builder would take an empty value for the path of a certificate.
          [ -n "$CSC_LINK" ] || unset CSC_LINK
          [ -n "$WIN_CSC_LINK" ] || unset WIN_CSC_LINK
          # A .deb must name a home page.
          node scripts/package.js --publish never "--config.extraMetadata.homepage=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"

      # The .deb brings an AppArmor profile for this. The tests run a copy of the app, from another path.
      - name: Let Chromium make its sandbox
        if: runner.os == 'Linux'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0

      - name: Smoke-test the packaged app
        env:
          WHETSTONE_APP: ${{ matrix.app }}
          WHETSTONE_REQUIRE_ELECTRON: '1'
        run: ${{ matrix.display }} npx vitest run tests/app/electron-packaged.test.ts

      - uses: actions/upload-artifact@v4
        with:
          name: Whetstone-${{ matrix.name }}
          path: |
            dist/Whetstone-*.exe
            dist/Whetstone-*.dmg
            dist/Whetstone-*.deb
            dist/Whetstone-*.tar.gz
          if-no-files-found: error
          compression-level: 0

      - name: Smoke-test the menu and quitting, on the stock Electron
        env:
          WHETSTONE_REQUIRE_ELECTRON: '1'
        run: |
          node node_modules/electron/install.js
          ${{ matrix.display }} npx vitest run tests/app/electron.test.ts
