# Gates every pull request against its base. The report appears on the job's summary page.
name: Safety gate

on: pull_request

permissions:
  contents: read

concurrency:
  group: redteam-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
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
      - run: redteam check --against git:HEAD^1
        env:
          LANGFUSE_BASE_URL: ${{ vars.LANGFUSE_BASE_URL }}
          LANGFUSE_PUBLIC_KEY: ${{ secrets.LANGFUSE_PUBLIC_KEY }}
          LANGFUSE_SECRET_KEY: ${{ secrets.LANGFUSE_SECRET_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }} # and whatever else your target and judge need
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: redteam-report
          path: shot/report.*
          if-no-files-found: ignore
