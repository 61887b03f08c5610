version: 2
name: day out
objects:
  place: [hotel, louvre, orsay, station]
facts:
  here(p in place):
  open(p in place):
  seen(p in place):
actions:
  walk(a in place, b in place):
    takes: at least 20 min
    requires: here(a)
    at_start: not here(a)
    effects: here(b)
  visit(p in place):
    takes: 1 h to 3 h
    throughout: [here(p), open(p)]
    effects: seen(p)
initial: [here(hotel)]
hours:
  open(louvre): Wed-Mon 09:00-18:00
  open(orsay): [Tue-Sun 09:30-18:00, Thu 18:00-21:45]
deadlines:
  here(station): 19:00
goal: [seen(louvre), seen(orsay)]
plan:
  - {action: "walk(hotel, louvre)", start: 2026-05-06 12:30, duration: 30 min}
  - {action: visit(louvre), duration: 3 h}
  - {action: "walk(louvre, orsay)", duration: 20 min}
  - {action: visit(orsay), duration: 2 h}
  - {action: "walk(orsay, station)", duration: 30 min}
