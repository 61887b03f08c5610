# A support agent may refund what an order cost, once the customer has agreed.
version: 2
name: refunds
allow: [other tools]
fails: starts_with(text, "Error")

actions:
  - get_order(order in string)
  - refund(order in string, amount in number)
  - send_receipt(order in string)

facts:
  last_turn: string = ""
  left(order): number
  unreceipted(order):

on_user: last_turn = text
on_result:
  get_order: left(order) = result.total - result.refunded
  refund: [left(order) -= amount if defined(left(order)), unreceipted(order)]
  send_receipt: not unreceipted(order)

rules:
  the customer agreed:
    refund: matches(last_turn, '(?i)\byes\b')
  no more than was paid:
    refund: 0 < amount <= left(order)
  a receipt follows: eventually send_receipt after refund

warnings:
  small refunds:
    refund: amount <= 50
