inputs:
  - { name: ticket, pattern: '#?([\w-]*\d[\w-]*)' }
  # A name of up to four words, after an optional "to" or "给". A longer sentence goes to the model.
  - name: person
    default: me
    pattern: '(?:[Tt]o\s+|(?:分配|指派|转|交)?给\s*)?(?![Tt]o(?:\s|$)|[Mm]e\s|我[^自]|.*给)(\S+(?:\s+\S+){0,3})'
steps:
  - tool: assign_ticket
    args: { ticketNo: "{{ input.ticket }}", assignee: "{{ input.person }}" }
