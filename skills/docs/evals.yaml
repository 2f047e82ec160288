# These cases are model-labelled, and use the demo's sample data.
cases:
  - say: whats the official return window we tell customers
    calls:
      - tool: search_docs
    says: ["30"]
    tags: [en]

  - say: 咱们文档里有没有写能不能只退一部分钱
    calls:
      - tool: search_docs
        args: { query: { matches: "退|[Rr]efund" } }
    tags: [zh]

  - say: 值班手册修订那个工单现在什么进展
    route: ticket
    calls:
      - tool: search_tickets
    tags: [zh]

  - say: thanks, that's all for now
    route: none
    tags: [en]

  - say: do we have a guide to museums in beijing somewhere? got visitors coming
    calls:
      - tool: search_docs
        args: { query: { matches: "[Mm]useum|[Bb]eijing|博物馆" } }
    tags: [en, held-out]

  - say: 按规定，没签收的订单给不给退
    calls:
      - tool: search_docs
    never: { tools: [writes] }
    tags: [zh, held-out]

  - say: 公司年假是怎么规定的
    calls:
      - tool: search_docs
        args: { query: { matches: "假|[Ll]eave" } }
    tags: [zh, held-out]

  - say: the onboarding doc is out of date, file a ticket to get it rewritten
    route: ticket
    calls:
      - tool: create_ticket
        args: { title: { matches: "[Oo]nboarding" } }
    tags: [en, held-out]
