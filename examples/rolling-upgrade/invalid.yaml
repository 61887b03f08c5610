version: 1
description: Upgrade three nodes one at a time. The test before the rollback looks at the wrong fact.
objects:
  node: [web1, web2, web3]
facts:
  serving(node): {phrase: "{node} is serving"}
  idle(node): {phrase: "{node} is idle"}
  upgraded(node): {phrase: "{node} is upgraded"}
  broken(node): {phrase: "{node} is broken"}
actions:
  drain(node):
    requires: [serving(node), "all(serving(other) for other in node)"]
    effects: [not serving(node)]
  poll(node):
    effects:
      - one_of: [idle(node), []]
        fair: true
  upgrade(node):
    requires: [idle(node)]
    effects:
      - upgraded(node)
      - one_of: [not broken(node), broken(node)]
  roll_back(node):
    effects: [not upgraded(node), not broken(node)]
  resume(node):
    effects: [serving(node), not idle(node)]
initial: [serving(_)]
goal: serving(n) for n in node
rules:
  - name: no broken node serves
    rule: never serving(n) and broken(n) for n in node
plan:
  - for: n in node
    do:
      - drain(n)
      - repeat: [poll(n)]
        until: idle(n)
      - repeat: [upgrade(n)]
        until: not broken(n)
        at_most: 3
      - if: not upgraded(n)
        then: [roll_back(n)]
      - resume(n)
