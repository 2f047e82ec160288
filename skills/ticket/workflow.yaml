inputs:
  - { name: ticket, pattern: '#?([\w-]*\d[\w-]*)' }
steps:
  - tool: query_ticket_status
    args: { ticketNo: "{{ input.ticket }}" }
