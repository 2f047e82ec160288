inputs:
  - { name: order, required: false, pattern: '#?([a-z_-]*\d[\w-]*)' }
steps:
  - if: has(input.order)
    then:
      - tool: get_order_details
        args: { orderId: "{{ input.order }}" }
    else:
      - tool: get_recent_orders
