inputs:
  # A zone, an offset or a city of one or two words. A sentence goes to the model.
  - { name: zone, required: false, pattern: '(?:in\s+)?([\w/+:-]+(?: \w+)?|(?:北京|上海|中国)(?:时间)?)' }
steps:
  - tool: get_current_time
    args: { timezone: "{{ input.zone }}" }
