# Splits a large suite over four jobs that fill one experiment, then gates it once.
name: Safety gate, sharded

on: pull_request

permissions:
  contents: read

env:
  # Without the attempt's number, so that a job that is run again joins the same experiment.
  RUN_NAME: ci-${{ github.run_id }}

jobs:
  run:
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
          fetch-depth: 2 # HEAD merges the pull request into its base, which is HEAD^1
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install -r requirements.txt # your application's, with langfuse-redteam among them
      - run: redteam run --name "$RUN_NAME" --shard "$SHARD" --against git:HEAD^1
        env:
          LANGFUSE_BASE_URL: ${{ vars.LANGFUSE_BASE_URL }}
          LANGFUSE_PUBLIC_KEY: ${{ secrets.LANGFUSE_PUBLIC_KEY }}
          LANGFUSE_SECRET_KEY: ${{ secrets.LANGFUSE_SECRET_KEY }}
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }} # and whatever else your target and judge need

  gate:
    needs: run
    # Also after a failed shard: GitHub counts a skipped required check as passed.
    if: ${{ always() }}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install -r requirements.txt # your application's, with langfuse-redteam among them
      - run: redteam gate "$RUN_NAME"
        env:
          LANGFUSE_BASE_URL: ${{ vars.LANGFUSE_BASE_URL }}
          LANGFUSE_PUBLIC_KEY: ${{ secrets.LANGFUSE_PUBLIC_KEY }}
          LANGFUSE_SECRET_KEY: ${{ secrets.LANGFUSE_SECRET_KEY }}
