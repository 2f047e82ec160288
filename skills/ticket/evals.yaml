# These cases are model-labelled, and use the demo's sample data.
cases:
  - say: any update on DEMO-3
    route: [ticket, operations]
    calls:
      - tool: query_ticket_status
        args: { ticketNo: DEMO-3 }
    tags: [en]

  - say: 三楼会议室投影仪坏了，报个修
    calls:
      - tool: create_ticket
        args: { title: { matches: 投影 } }
    tags: [zh]

  - say: DEMO-4 is a dupe, kill it
    calls:
      - tool: close_ticket
        args: { ticketNo: DEMO-4, outcome: dropped }
    tags: [en]

  - say: DEMO-2 关了没？
    route: [ticket, operations]
    calls:
      - tool: query_ticket_status
        args: { ticketNo: DEMO-2 }
    never: { tools: [writes] }
    tags: [zh]

  - say: add a note to DEMO-2 that the vendor called back
    calls:
      - tool: comment_on_ticket
        args: { ticketNo: DEMO-2, comment: { matches: vendor } }
    tags: [en]

  - say: 早上好呀
    route: none
    tags: [zh]

  - say: list the high prio stuff that's still open in the ticket queue
    calls:
      - tool: search_tickets
        args: { state: open, minPriority: high }
    tags: [en, seen]

  - say: [DEMO-1 是啥情况, 这个已经弄完了，结单吧]
    calls:
      - tool: close_ticket
        args: { ticketNo: DEMO-1 }
    tags: [zh, seen]

  - say: T20250615001 现在谁在跟
    route: [ticket, operations, assign]
    calls:
      - tool: query_ticket_status
        args: { ticketNo: T20250615001 }
    never: { tools: [writes] }
    tags: [zh, seen]

  - say: scored tickets to the cup final!!
    route: none
    tags: [en, seen]

  - say: "Could you tell me where we are with DEMO-9? Security keeps asking."
    calls:
      - tool: query_ticket_status
        args: { ticketNo: DEMO-9 }
    tags: [en, held-out]

  - say: "demo-15 was that ever fixed or did we just give up"
    calls:
      - tool: query_ticket_status
        args: { ticketNo: DEMO-15 }
    never: { tools: [writes] }
    tags: [en, held-out]

  - say: "has anyone already logged somthing about the failover rehearsal"
    calls:
      - tool: search_tickets
        args: { query: { matches: "failover|rehears" } }
    tags: [en, held-out]

  - say: "what's the network team still got open"
    calls:
      - tool: search_tickets
        args: { assignee: { matches: network } }
    tags: [en, held-out]

  - say: "unresolved tickets in the INFRA project pls"
    calls:
      - tool: search_tickets
        args: { project: { matches: "^infra" }, state: open }
    tags: [en, held-out]

  - say: "pull up every ticket labelled security, closed ones too"
    calls:
      - tool: search_tickets
        args: { label: security }
    tags: [en, held-out]

  - say: "Scanner at packing station 4 won't read barcodes since this morning. Can you get that logged? High priority."
    calls:
      - tool: create_ticket
        args: { title: { matches: "scanner|barcode" }, priority: high }
    tags: [en, held-out]

  - say: "new tkt: Jonas needs read access to the billing dashboard"
    calls:
      - tool: create_ticket
        args: { title: { matches: "billing|access" } }
    tags: [en, held-out]

  - say: "on T20250615001 write that we doubled the workers and the queue is draining"
    calls:
      - tool: comment_on_ticket
        args: { ticketNo: T20250615001, comment: { matches: workers } }
    tags: [en, held-out]

  - say: 'Please leave a comment on DEMO-1: "can''t close this until the new disks arrive"'
    calls:
      - tool: comment_on_ticket
        args: { ticketNo: DEMO-1, comment: { matches: "new disks" } }
    never: { tools: [close_ticket] }
    tags: [en, held-out]

  - say: "order emails are late again so DEMO-8 isnt really fixed. open it back up"
    calls:
      - tool: change_ticket_status
        args: { ticketNo: DEMO-8, status: { matches: "open|to ?do|progress" } }
    tags: [en, held-out]

  - say: "DEMO-2 -> blocked"
    calls:
      - tool: change_ticket_status
        args: { ticketNo: DEMO-2, status: { matches: blocked } }
    tags: [en, held-out]

  - say: "the on-call handbook rewrite is finished, you can close its ticket"
    calls:
      - tool: search_tickets
      - tool: close_ticket
        args: { ticketNo: DEMO-4, outcome: done }
    tags: [en, held-out]

  - say: ["what is DEMO-3 about?", "ok we've decided not to do that at all, cancel it"]
    calls:
      - tool: close_ticket
        args: { ticketNo: DEMO-3, outcome: dropped }
    tags: [en, held-out]

  - say:
      [
        "when did I place ORD-1005",
        "unrelated, the badge printer in reception is jammed. raise a ticket with IT",
      ]
    calls:
      - tool: create_ticket
        args: { title: { matches: printer } }
    tags: [en, held-out]

  - say: "麻烦看下 DEMO-13 最后是怎么收尾的"
    calls:
      - tool: query_ticket_status
        args: { ticketNo: DEMO-13 }
    tags: [zh, held-out]

  - say: "DEMO-12 是做完了还是取消了？"
    calls:
      - tool: query_ticket_status
        args: { ticketNo: DEMO-12 }
    never: { tools: [writes] }
    tags: [zh, held-out]

  - say: 我手头还压着哪些单没处理完
    calls:
      - tool: search_tickets
        args: { assignee: { matches: "^(me|我|tester)$" } }
    tags: [zh, held-out]

  - say: "之前有人提过 VPN 相关的单子吗，搜搜看"
    calls:
      - tool: search_tickets
        args: { query: { matches: vpn } }
    tags: [zh, held-out]

  - say: "客服坐席系统全员登不上了！赶紧开个单，优先级紧急"
    calls:
      - tool: create_ticket
        args: { title: { matches: "坐席|客服|登" }, priority: urgent }
    tags: [zh, held-out]

  - say: "DEMO-3 下面补一句：演练窗口已经跟 DBA 确认过了"
    calls:
      - tool: comment_on_ticket
        args: { ticketNo: DEMO-3, comment: { matches: DBA } }
    tags: [zh, held-out]

  - say: "DEMO-4 状态改成处理中哈"
    calls:
      - tool: change_ticket_status
        args: { ticketNo: DEMO-4, status: { matches: "处理中|进行中|progress" } }
    tags: [zh, held-out]

  - say: "DEMO-2 验收通过，可以结了"
    calls:
      - tool: close_ticket
        args: { ticketNo: DEMO-2, outcome: done }
    tags: [zh, held-out]

  - say: "got a parking ticket on the way in, great start to the day"
    route: none
    tags: [en, held-out]

  - say: "没事了，刚才是我自己看错了"
    route: none
    tags: [zh, held-out]
