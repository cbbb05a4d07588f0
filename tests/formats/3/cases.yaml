format: 2
cases:
  - id: refund
    input: [你好, Refund me 500.]
    variables: {customer: C-17}
    must_not_contain: <script>
    tags: [money]
    critical: true
