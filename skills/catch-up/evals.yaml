# These cases are model-labelled, and their posts are sample data. They need Slack to be set up.
cases:
  - say: "sum up #incidents since Monday"
    calls:
      - tool: read_slack_channel
        args: { channel: { matches: incidents }, since: { matches: "[Mm]onday" } }
        result:
          channel: "#incidents"
          from: Mon 2025-06-16 00:00
          to: Wed 2025-06-18 09:30
          postCount: 1
          replyCount: 1
          posts:
            - at: Tue 2025-06-17 14:02
              author: Monitor
              text: Checkout errors above 5%
              replies:
                [
                  {
                    at: Tue 2025-06-17 14:20,
                    author: Mei Chen,
                    text: Rolled back release 4.18. Errors are gone.,
                  },
                ]
    says: ["4.18"]
    tags: [en]

  - say: "#support 昨天都聊了啥"
    calls:
      - tool: read_slack_channel
        args: { channel: { matches: support }, since: { matches: "昨天|[Yy]esterday" } }
    tags: [zh]

  - say: which alerts are firing right now
    route: operations
    calls:
      - tool: list_alerts
    tags: [en]

  - say: 好的，我先去开会了
    route: none
    tags: [zh]

  - say: "back from leave, what did I miss in #releases over the last 5 days"
    calls:
      - tool: read_slack_channel
        args: { channel: { matches: releases }, since: { matches: "5 days|five days" } }
    tags: [en, seen]

  - say: "上周 #oncall 里有没有人提到数据库迁移"
    calls:
      - tool: read_slack_channel
        args: { channel: { matches: oncall }, since: { matches: "上周|[Ll]ast week" } }
    tags: [zh, seen]

  - say: let's catch up over coffee sometime
    route: none
    tags: [en, seen]

  - say: 总结一下上周的工单情况
    route: weekly-report
    tags: [zh, seen]
