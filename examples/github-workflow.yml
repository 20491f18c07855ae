# Keeps the agent's run on main, and holds each pull request to it. docs/pull-requests.md explains the steps.
# Save it as .github/workflows/agent.yml, beside a tau.toml that names your agent.
name: agent

on:
  pull_request:
    branches: [main]
  push:
    branches: [main]
  schedule:
    - cron: "17 5 * * 1" # keeps the baseline from expiring, and follows changes in hosted models
  workflow_dispatch:

permissions:
  actions: read
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  benchmark:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"

      - name: Install the agent and tau-mcp
        run: pip install -r requirements.txt

      - name: Fetch the latest run of main
        if: github.event_name == 'pull_request'
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          # A fork's branch can be called main too, so the runs of pull requests are left out.
          id=$(gh run list --workflow "$GITHUB_WORKFLOW" --branch main --status success --limit 50 \
            --json databaseId,event --jq 'map(select(.event != "pull_request"))[0].databaseId // empty')
          if [ -z "$id" ]; then
            echo "::error::There is no baseline yet. Run this workflow on main first."
            exit 1
          fi
          gh run download "$id" --name run --dir "$RUNNER_TEMP/baseline"

      - name: Run the agent
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        run: |
          gate=()
          if [ "$GITHUB_EVENT_NAME" = pull_request ]; then
            gate=(--baseline "$RUNNER_TEMP/baseline" --max-drop 15)
          fi
          evaluator run --config tau.toml --out "$RUNNER_TEMP/run" --markdown "$RUNNER_TEMP/summary.md" "${gate[@]}"

      - name: Show the summary
        if: ${{ !cancelled() }}
        run: |
          if [ -f "$RUNNER_TEMP/summary.md" ]; then
            cat "$RUNNER_TEMP/summary.md" >> "$GITHUB_STEP_SUMMARY"
          fi

      - name: Keep the run and its report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: run
          path: ${{ runner.temp }}/run
          overwrite: true
