# A model-written policy for agents that use the airline tools of tau-bench.
version: 2
name: airline
allow: [other tools, other arguments, missing arguments]
fails: "starts_with(text, 'Error: ')"
returns: json

actions:
  - get_user_details
  - get_reservation_details
  - search_direct_flight(date)
  - search_onestop_flight
  - book_reservation(cabin, flights, passengers, payment_methods, nonfree_baggages, insurance)
  - update_reservation_flights(reservation_id, flights, payment_id)
  - update_reservation_baggages(payment_id)
  - update_reservation_passengers(passengers)
  - cancel_reservation(reservation_id)

groups:
  updates: [update_reservation_flights, update_reservation_baggages, update_reservation_passengers]
  writes: [book_reservation, updates, cancel_reservation]

facts:
  now: datetime = 2024-05-15T15:00:00
  last_turn: string = ""
  reservation(id): record
  prices(flight_number, date): record
  known_payment(id):
  legs(flights):
    means: set([f.flight_number, f.date] for f in flights)
  fare(flights, cabin):
    means: sum(prices(f.flight_number, f.date)[cabin] for f in flights)
  uses(payments, prefix):
    means: count(p for p in payments if starts_with(p.payment_id, prefix))

on_user: last_turn = text

on_result:
  get_user_details: known_payment(id) for id in result.payment_methods
  get_reservation_details: known_payment(p.payment_id) for p in result.payment_history
  get_reservation_details, writes: reservation(result.reservation_id) = result
  search_direct_flight: prices(f.flight_number, date) = f.prices for f in result
  search_onestop_flight: prices(f.flight_number, f.date) = f.prices for trip in result for f in trip

rules:
  confirm before writing:
    writes: matches(last_turn, '(?i)\b(yes|confirm|proceed|go ahead)\b')
  at most five passengers:
    book_reservation, update_reservation_passengers: len(passengers) <= 5
  payment method limits:
    book_reservation:
      - uses(payment_methods, "certificate_") <= 1
      - uses(payment_methods, "credit_card_") <= 1
      - uses(payment_methods, "gift_card_") <= 3
  payment adds up:
    book_reservation: >
      sum(p.amount for p in payment_methods) =
      (fare(flights, cabin) + (30 if insurance = "yes" else 0)) * len(passengers) + 50 * nonfree_baggages
  known payment method:
    book_reservation: known_payment(p.payment_id) for p in payment_methods
    update_reservation_flights, update_reservation_baggages: known_payment(payment_id)
  cancel only if eligible:
    cancel_reservation: >
      reservation(reservation_id).cabin = "business"
      or reservation(reservation_id).insurance = "yes"
      or now - datetime(reservation(reservation_id).created_at) <= 24 hours
  basic economy keeps its flights:
    update_reservation_flights: >
      legs(flights) = legs(reservation(reservation_id).flights)
      if defined(reservation(reservation_id)) and reservation(reservation_id).cabin = "basic_economy"
  at most two writes: at most 2 writes
