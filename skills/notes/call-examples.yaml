# Made-up examples for small models. No number in them is real.
examples:
  - say: "forget the note about parking"
    calls:
      [
        {
          tool: ask_user,
          args:
            { question: "I was given no note about parking. Which one do you mean? /memory lists them all." },
        },
      ]

  - say: "make a note: Ana looks after the suppliers, and we never deploy on Fridays"
    calls:
      - { tool: keep_note, args: { text: Ana looks after the suppliers. }, result: Kept. }
      - { tool: keep_note, args: { text: We never deploy on Fridays. }, result: Kept. }
    answer: "Both notes are kept."

  - say: "remember that Initech pays by wire"
    calls: [{ tool: keep_note, args: { text: Initech pays by wire. } }]

  - say: "just so you know for the future, I prefer short answers"
    calls: [{ tool: keep_note, args: { text: I prefer short answers. } }]

  - say: "Our VAT number is DE4711. Please keep that in mind."
    calls: [{ tool: keep_note, args: { text: Our VAT number is DE4711. } }]

  - say: "don't forget this: the Berlin office closes at five"
    calls: [{ tool: keep_note, args: { text: The Berlin office closes at five. } }]

  - say: "Remember that complaints go to Lee first"
    calls: [{ tool: keep_note, args: { text: Complaints go to Lee first. } }]

  - say: "记一下，以后发票都开给总部"
    calls: [{ tool: keep_note, args: { text: 发票都开给总部。 }, result: Kept. }]
    answer: "记下了。"

  - say: "记住，仓库周日不上班"
    calls: [{ tool: keep_note, args: { text: 仓库周日不上班。 } }]
