select
    order_id,
    round(amount_cents / $gross, 2) as net_value
from {{ ref('stg_orders') }}
