# These cases are model-labelled, and use the demo's sample data. They need weather in deskhand.yaml.
cases:
  - say: do i need an umbrella in london tmrw
    calls:
      - tool: get_weather
        args: { city: { matches: "[Ll]ondon" } }
    tags: [en]

  - say: 后天去杭州出差，那边冷不冷
    calls:
      - tool: get_weather
        args: { city: { matches: "杭州|[Hh]angzhou" } }
    tags: [zh]

  - say: 机房有没有温度过高的告警
    route: operations
    calls:
      - tool: list_alerts
    tags: [zh]

  - say: feeling a bit under the weather today
    route: none
    tags: [en]

  - say: 7 day forecast for Chicago
    calls:
      - tool: get_weather
        args: { city: { matches: "[Cc]hicago" }, days: 7 }
    tags: [en, seen]

  - say: 深圳今天多少度
    calls:
      - tool: get_weather
        args: { city: { matches: "深圳|[Ss]henzhen" } }
    tags: [zh, seen]

  - say: rain is getting into the server room, log an urgent ticket
    route: ticket
    calls:
      - tool: create_ticket
        args: { priority: urgent }
    tags: [en, seen]

  - say: 今天心情不错～
    route: none
    tags: [zh, seen]
