inputs:
  - { name: order, pattern: '#?([a-z_-]*\d[\w-]*)' }
steps:
  - id: order
    tool: get_order_details
    args: { orderId: "{{ input.order }}" }

  - if: steps.order.status == "cancelled"
    reply:
      en: Order {{ steps.order.orderId }} was cancelled, so there is nothing to refund.
      zh: 订单 {{ steps.order.orderId }} 已取消，没有可退的款项。
  - if: steps.order.status != "delivered"
    reply:
      en: Order {{ steps.order.orderId }} has not been delivered yet. It can be refunded once it has arrived.
      zh: 订单 {{ steps.order.orderId }} 还没有签收，签收后才能退款。
  - if: double(steps.order.refundable) <= 0.0
    reply:
      en: Order {{ steps.order.orderId }} has already been refunded in full.
      zh: 订单 {{ steps.order.orderId }} 已经全额退款。
  - if: now > timestamp(steps.order.returnBy + "T23:59:59Z")
    reply:
      en: Order {{ steps.order.orderId }} cannot be refunded. Its return window closed on {{ steps.order.returnBy }}.
      zh: 订单 {{ steps.order.orderId }} 的退货期已于 {{ steps.order.returnBy }} 截止，无法退款。

  # With the same ticket, asking twice is the same refund, and so points to its card.
  - id: ticket
    if: "!has(steps.order.ticketIds) || size(steps.order.ticketIds) == 0"
    tool: create_support_ticket
    args:
      orderId: "{{ steps.order.orderId }}"
      subject: '{{ language == "zh" ? "订单退款" : "Refund for order" }} {{ steps.order.orderId }}'
  - id: refund
    tool: initiate_refund
    args:
      orderId: "{{ steps.order.orderId }}"
      amount: "{{ steps.order.refundable }}"
      ticketId: "{{ has(steps.ticket) ? steps.ticket.ticketId : steps.order.ticketIds[0] }}"
  - reply:
      en: >-
        Your refund of {{ steps.refund.amount }} {{ steps.order.currency }} is on its way, and should arrive by
        {{ steps.refund.expectedDate }}. Your ticket number is {{ has(steps.ticket) ? steps.ticket.ticketId : steps.order.ticketIds[0] }}.
      zh: >-
        已为你退款 {{ steps.refund.amount }} {{ steps.order.currency }}，预计 {{ steps.refund.expectedDate }} 前到账。售后工单号：{{ has(steps.ticket) ? steps.ticket.ticketId : steps.order.ticketIds[0] }}。
