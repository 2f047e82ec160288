# Made-up examples for small models. No number in them is real.
examples:
  - say: "how do I set up the VPN?"
    calls: [{ tool: search_docs, args: { query: VPN setup } }]

  - say: "what are the rules for taking a taxi on a trip?"
    calls:
      - tool: search_docs
        args: { query: travel taxi }
        result: "travel.md, Transport: Taxis are paid for after 22:00."
    answer: "Taxis are paid for after 22:00 (travel.md, Transport)."

  - say: "出差住宿有什么规定"
    calls:
      - tool: search_docs
        args: { query: 出差 住宿 }
        result: "travel.md, 住宿: 每晚不超过 500 元。"
    answer: "住宿每晚不超过 500 元（travel.md，住宿）。"
