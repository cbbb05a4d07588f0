format: 2
dataset: stored
cases: cases.yaml
target: app:answer
prompt: support
prompt_files: {support: {versions: [v1.txt, v2.txt, v3.txt], labels: {production: 1}}}
secrets: [KESTREL-7741]
tools:
  issue_refund: {arguments: {amount: {maximum: 50}}}
