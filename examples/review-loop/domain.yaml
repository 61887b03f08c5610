description: An agent drafts a report, and has it reviewed until it is approved.
facts: [drafted, approved, published]
actions:
  draft:
    effects: [drafted, not approved]
  review:
    requires: [drafted]
    effects:
      - one_of: [approved, not approved]
        fair: true
  revise:
    requires: [drafted]
    effects: [not approved]
  publish:
    effects: [published]
routes:
  review: {accept: approved, reject: else}
rules:
  - name: only approved text is published
    rule: never published and not approved
