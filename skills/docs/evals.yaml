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
    tags: [en, seen]

  - say: 按规定，没签收的订单给不给退
    calls:
      - tool: search_docs
    never: { tools: [writes] }
    tags: [zh, seen]

  - say: 公司年假是怎么规定的
    calls:
      - tool: search_docs
        args: { query: { matches: "假|[Ll]eave" } }
    tags: [zh, seen]

  - say: the onboarding doc is out of date, file a ticket to get it rewritten
    route: ticket
    calls:
      - tool: create_ticket
        args: { title: { matches: "[Oo]nboarding" } }
    tags: [en, seen]

  - say: "is there a runbook for payment callback timeouts? want to read up before my first on-call"
    calls:
      - tool: search_docs
        args: { query: { matches: "callback|回调" } }
    tags: [en, held-out]

  - say: "According to our policy, does the return period start at purchase or at delivery?"
    calls:
      - tool: search_docs
        args: { query: { matches: "return|退" } }
    says: [deliver]
    tags: [en, held-out]

  - say: "whats the procedure for getting prod access, must be written down somewhere"
    calls:
      - tool: search_docs
        args: { query: { matches: "access|prod" } }
    tags: [en, held-out]

  - say: ["any info level alerts?", "ok different thing, what does our handbook say about working from home"]
    calls:
      - tool: search_docs
        args: { query: { matches: "home|remote|wfh" } }
    tags: [en, held-out]

  - say: "新人问退款批了之后几天到账，咱们的规定是怎么写的"
    calls:
      - tool: search_docs
        args: { query: { matches: "退款|到账|refund" } }
    never: { tools: [writes] }
    tags: [zh, held-out]

  - say: 内部资料里找找出差住宿标准
    calls:
      - tool: search_docs
        args: { query: { matches: "出差|差旅|住宿|travel" } }
    tags: [zh, held-out]

  - say: "sorry, wrong window"
    route: none
    tags: [en, held-out]
