# Four workers on one backlog. Save as .github/workflows/fleet.yml, and replace
# each REPLACE_ word. docs/fleet.md says what the agents can still reach.
name: fleet

on:
  workflow_dispatch:
  schedule:
    - cron: "17 1 * * *"

permissions:
  contents: write

concurrency: fleet

jobs:
  work:
    runs-on: ubuntu-latest
    timeout-minutes: 350
    strategy:
      fail-fast: false # the others take over a failed worker's tasks
      matrix:
        worker: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false # agents can read files

      - name: Install git sdj, the agent CLI and the project's tools
        run: REPLACE_WITH_YOUR_INSTALL_COMMANDS

      - name: Work
        env:
          PUSH_TOKEN: ${{ github.token }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }} # or your provider's variable
          WORKER: ${{ matrix.worker }}
        run: |
          git config --global user.name "worker-$WORKER"
          git config --global user.email REPLACE_WITH_AN_EMAIL_ADDRESS
          # The runner's own git gets these variables; agents and checks do not.
          basic=$(printf 'x-access-token:%s' "$PUSH_TOKEN" | base64 -w0)
          echo "::add-mask::$basic"
          export GIT_CONFIG_COUNT=1
          export GIT_CONFIG_KEY_0="http.$GITHUB_SERVER_URL/.extraHeader"
          export GIT_CONFIG_VALUE_0="Authorization: Basic $basic"
          unset PUSH_TOKEN
          git sdj sync origin
          exec git-sdj run --remote origin
