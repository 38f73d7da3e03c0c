select
    customer_id,
    round(sum(amount_cents) / $gross, 2) as net_spend
from {{ ref('stg_orders') }}
group by customer_id
