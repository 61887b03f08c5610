; An electric van delivers parcels. Driving takes time and charge, and a shop takes parcels only while it is open.
(define (domain courier)
  (:requirements :typing :fluents :durative-actions :duration-inequalities :timed-initial-literals)
  (:types place)
  (:predicates (at ?p - place) (open ?p - place) (served ?p - place) (socket ?p - place))
  (:functions (charge) (capacity) (speed) (distance ?from ?to - place))

  (:durative-action drive
    :parameters (?from ?to - place)
    :duration (= ?duration (/ (distance ?from ?to) (speed)))
    :condition (and (at start (at ?from)) (at start (>= (charge) (* 0.2 (distance ?from ?to)))))
    :effect (and (at start (not (at ?from))) (at end (at ?to))
                 (at end (decrease (charge) (* 0.2 (distance ?from ?to))))))

  (:durative-action deliver
    :parameters (?p - place)
    :duration (= ?duration 0.5)
    :condition (over all (and (at ?p) (open ?p)))
    :effect (at end (served ?p)))

  (:durative-action recharge
    :parameters (?p - place)
    :duration (<= ?duration (/ (- (capacity) (charge)) 11))
    :condition (and (at start (socket ?p)) (over all (at ?p)))
    :effect (at end (increase (charge) (* 11 ?duration)))))
