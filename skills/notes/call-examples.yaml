# Made-up examples for small models. No number in them is real.
examples:
  - say: "remember that Initech pays by wire"
    calls:
      - tool: keep_note
        args: { text: Initech pays by wire. }

  - say: "forget the note about parking"
    answer: "I was given no such note. `/memory` lists them all."

  - say: "记一下，以后发票都开给总部"
    calls:
      - tool: keep_note
        args: { text: 发票都开给总部。 }
