# A task file of version 1 that uses every feature. Later versions must go on reading it unchanged.
version: 1
name: warehouse
description: Two robots fetch crates.
types:
  robot: thing
  crate: thing
objects:
  robot: [r1, r2]
  crate: [apples, "ripe pears"]
  room: [dock, hall, store]
  charge: 1..3
facts:
  door(a in room, b in room):
  linked(a in room, b in room):
    means: door(a, b) or door(b, a) or any(linked(a, c) and linked(c, b) for c in room)
  place(thing): {values: room, default: dock, phrase: "the place of {thing}"}
  battery:
    parameters: {robot: robot}
    values: 0..5
    default: 1
    quote: A battery holds five units.
  light: [dim, bright]
  carries(robot, crate):
  noisy:
actions:
  recharge(robot, charge):
    ignores: [reason]
    requires: place(robot) = dock
    effects: battery(robot) += charge
    cost: 0.5
  go(robot, target in room):
    description: Drives to any room that doors lead to.
    requires:
      - item: any(place(robot) = here and linked(here, target) for here in room)
        quote: Robots use doors.
    effects:
      - place(robot) = target and battery(robot) -= 1
      - place(crate) = target for crate if carries(robot, crate)
      - one_of: [noisy, []]
    cost: [1, toll(target)]
    phrase: "{robot} goes to the {target}"
  lift(robot, crate):
    requires: place(robot) = place(crate)
    effects:
      - for: other in robot
        when: other = robot
        then: carries(other, crate)
        else: not carries(other, crate)
initial:
  - door(dock, hall)
  - door(store, hall)
  - place(apples): store
unknown: [light, noisy]
assume: noisy -> light = bright
costs:
  toll(dock): 2
  toll(store): 3
  toll(hall): 1
goal:
  - place(apples) = dock
  - place("ripe pears") = hall
rules:
  - at most once lift(_, crate)
  - name: lifted only after arriving
    rule: G (lift(r, apples) -> Y O go(r, store))
    for: r in robot
  - never go(r1, _) before recharge(r1, _)
  - at end battery(r1) = 0
plan:
  - name: recharge
    arguments: '{"robot": "r1", "charge": 1, "reason": "a long way"}'
  - parallel:
      - - go(r1, store)
        - lift r1 apples
        - {action: go, arguments: {target: dock, robot: r1}}
      - lift(r2, "ripe pears")
  - go(robot=r2, target=hall)
