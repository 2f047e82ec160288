# Made-up examples for small models. No number in them is real.
examples:
  - say: "remember that Initech pays by wire"
    calls: [{ tool: keep_note, args: { text: Initech pays by wire. }, result: Kept. }]
    answer: "The note is kept."

  - say: "forget the note about parking"
    answer: "I was given no such note. `/memory` lists them all."

  - say: "make a note: Ana looks after the suppliers, and we never deploy on Fridays"
    calls:
      - { tool: keep_note, args: { text: Ana looks after the suppliers. }, result: Kept. }
      - { tool: keep_note, args: { text: We never deploy on Fridays. } }

  - say: "just so you know for the future, I prefer short answers"
    calls: [{ tool: keep_note, args: { text: I prefer short answers. } }]

  - say: "don't forget this: the Berlin office closes at five"
    calls: [{ tool: keep_note, args: { text: The Berlin office closes at five. } }]

  - say: "记一下，以后发票都开给总部"
    calls: [{ tool: keep_note, args: { text: 发票都开给总部。 }, result: Kept. }]
    answer: "记下了。"
