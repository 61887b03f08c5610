version: 2
allow: other tools
actions:
  list_payees: {on_result: payee(p.account) for p in result}
  pay(to, amount in number): {effects: spent += amount}
facts:
  payee(account):
  spent: number = 0
rules:
  known payee: {pay: payee(to)}
  budget: {pay: spent + amount <= 1000}
  few payments: at most 3 pay
