version: 1
description: Two agents need the same two locks. They take them in the same order.
objects:
  lock: [accounts, ledger]
facts:
  free(lock): {phrase: "{lock} is free"}
actions:
  take(lock):
    requires: [free(lock)]
    effects: [not free(lock)]
  release(lock):
    requires: [not free(lock)]
    effects: [free(lock)]
initial: [free(_)]
goal: free(l) for l in lock
plan:
  - define: use(first, second)
    do:
      - {wait: free(first), then: take(first)}
      - {wait: free(second), then: take(second)}
      - release(second)
      - release(first)
  - agents:
      billing:
        - call: use(accounts, ledger)
      audit:
        - call: use(accounts, ledger)
