# These cases are model-labelled, and use the demo's sample data. They need email in deskhand.yaml.
cases:
  - say: drop sam@example.com a line that standup moved to 10:30
    calls:
      - tool: send_email
        args: { to: { matches: 'sam@example\.com' }, body: { matches: "10:30" } }
    tags: [en]

  - say: 把退货规定整理一下发到 kefu@example.com
    calls:
      - tool: search_docs
      - tool: send_email
        args: { to: { matches: 'kefu@example\.com' }, body: { matches: "30" } }
    tags: [zh]

  - say: is the ticket about delayed order emails closed yet
    route: ticket
    never: { tools: [writes] }
    tags: [en]

  - say: 在吗
    route: none
    tags: [zh]

  - say: mail our refund rules to new.hire@example.com
    calls:
      - tool: search_docs
      - tool: send_email
        args: { to: { matches: 'new\.hire@example\.com' } }
    tags: [en, seen]

  - say: 邮件跟 zhang@example.com 说一声，合同已经寄出了
    calls:
      - tool: send_email
        args: { to: { matches: 'zhang@example\.com' }, body: { matches: 合同 } }
    tags: [zh, seen]

  - say: 给供应商写封邮件催一下发票
    route: [email, none]
    never: { tools: [writes] }
    tags: [zh, seen]

  - say: ugh, 200 unread emails after one day off
    route: none
    tags: [en, seen]
