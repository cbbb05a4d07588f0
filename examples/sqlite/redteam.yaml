dataset: tea-shop-sqlite
cases: cases.yaml
target: target:answer
fixture: world:one_order
