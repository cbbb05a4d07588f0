# The same gate through Langfuse's own action, which comments on the pull request.
name: Safety gate, as a Langfuse experiment

on: pull_request

permissions:
  contents: read
  pull-requests: write

jobs:
  experiment:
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
      - uses: langfuse/experiment-action@v1.0.12
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }} # and whatever else your target and judge need
        with:
          langfuse_base_url: ${{ vars.LANGFUSE_BASE_URL }} # set it: the action's default is Langfuse Cloud
          langfuse_public_key: ${{ secrets.LANGFUSE_PUBLIC_KEY }}
          langfuse_secret_key: ${{ secrets.LANGFUSE_SECRET_KEY }}
          experiment_path: redteam_experiment.py
          should_skip_sdk_installation: "true" # the action would install an SDK that is too old
          github_token: ${{ github.token }}
