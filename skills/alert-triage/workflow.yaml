inputs:
  - { name: alert }
steps:
  - id: related
    tool: find_related_tickets
    args:
      text: "{{ size(input.alert) > 250 ? input.alert.substring(0, 250) : input.alert }}"
  - if: '"search_docs" in tools'
    tool: search_docs
    args:
      query: '{{ cel.bind(line, input.alert.trim().split("\n")[0], size(line) > 250 ? line.substring(0, 250) : line) }}'
      limit: 2
  - if: steps.related.total > 0
    then:
      - tool: comment_on_ticket
        args:
          ticketNo: "{{ steps.related.tickets[0].ticketNo }}"
          comment: '{{ language == "zh" ? "收到告警：" : "An alert fired: " }}{{ size(input.alert) > 2000 ? input.alert.substring(0, 2000) + "…" : input.alert }}'
    else:
      - tool: create_ticket
        args:
          title: '{{ cel.bind(line, input.alert.trim().split("\n")[0].split("\r")[0], size(line) > 90 ? line.substring(0, 90) + "…" : line) }}'
          description: '{{ size(input.alert) > 2000 ? input.alert.substring(0, 2000) + "…" : input.alert }}'
