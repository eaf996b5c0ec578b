name: lanes

on:
  push:
    branches: [main, master]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          fetch-depth: 0 # the page draws the reports of earlier commits
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install
        id: install
        run: python -m pip install -e .
      - name: Restore cache/
        uses: actions/cache/restore@v5
        with:
          path: cache
          key: lanes-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: lanes-
      - name: Gate
        # A runtime whose changes lanes cannot see, such as a server with no `version`, is asked again.
        run: doit gate
      # Replies are worth keeping most when the gate fails, and plain actions/cache saves only on success.
      - name: Save cache/
        if: always() && hashFiles('cache/**') != ''
        uses: actions/cache/save@v5
        with:
          path: cache
          key: lanes-${{ github.run_id }}-${{ github.run_attempt }}
      - name: Verify
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: doit verify
      - name: Report
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        env:
          STATUS: ${{ job.status }}
          # A pull request is checked out as a merge, whose first parent is its base.
          BASE: ${{ github.event_name == 'pull_request' && 'HEAD^1' || '' }}
        run: |
          if [ "$STATUS" != success ]; then
            printf '**A step of this job failed.** Its log says why.\n\n' >> "$GITHUB_STEP_SUMMARY"
          fi
          doit report ${BASE:+"against=$BASE"}
          cat results/summary.md >> "$GITHUB_STEP_SUMMARY"
      - name: Compare with the base
        if: ${{ !cancelled() && steps.install.outcome == 'success' && github.event_name == 'pull_request' }}
        env:
          # With "true", a fall beyond noise fails the job, and so does a base that has no reports to compare with.
          FAIL_ON_REGRESSION: "false"
        run: |
          status=0
          lanes diff HEAD^1 --split public --limit 0 --alpha 0.05 --fail-on-regression > "$RUNNER_TEMP/diff.txt" 2>&1 || status=$?
          cat "$RUNNER_TEMP/diff.txt"
          { printf '\n### Against the base, allowing for noise\n\n'; sed 's/^/    /' "$RUNNER_TEMP/diff.txt"; } >> "$GITHUB_STEP_SUMMARY"
          [ "$FAIL_ON_REGRESSION" != true ] || exit "$status"
      - name: Upload results/
        if: always()
        uses: actions/upload-artifact@v6
        with:
          name: lanes-results
          path: results
          overwrite: true
