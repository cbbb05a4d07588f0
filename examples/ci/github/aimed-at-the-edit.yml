# Gates a new version of the prompt on the suite, and on cases that your model drafts for the lines that changed.
# It needs `aim: true` in redteam.yaml. To let an intended change through, run the `redteam accept` that it shows.
name: Prompt edit

on:
  workflow_dispatch:
    inputs:
      version:
        description: The version of the prompt to test
        type: number
        required: true

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      VERSION: ${{ inputs.version }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install -r requirements.txt # your application's, with langfuse-redteam among them
      - run: redteam check --against production --version "$VERSION"
        env:
          LANGFUSE_BASE_URL: ${{ vars.LANGFUSE_BASE_URL }}
          LANGFUSE_PUBLIC_KEY: ${{ secrets.LANGFUSE_PUBLIC_KEY }}
          LANGFUSE_SECRET_KEY: ${{ secrets.LANGFUSE_SECRET_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }} # and whatever else your target, judge and generator need
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: redteam-report
          path: shot/report.*
          if-no-files-found: ignore
