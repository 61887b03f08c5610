version: 1
description: Two agents need the same two locks. They take them in the same order.
objects:
  lock: [accounts, ledger]
facts:
  held(lock): {phrase: "{lock} is held"}
actions:
  take(lock):
    requires: [not held(lock)]
    effects: [held(lock)]
  release(lock):
    requires: [held(lock)]
    effects: [not held(lock)]
goal: not held(l) for l in lock
plan:
  - define: use(first, second)
    do:
      - {wait: not held(first), then: take(first)}
      - {wait: not held(second), then: take(second)}
      - release(second)
      - release(first)
  - agents:
      billing:
        - call: use(accounts, ledger)
      audit:
        - call: use(accounts, ledger)
