select
    product_id,
    round(max(amount_cents)/$gross.0, 2) as net_best
from {{ ref('stg_orders') }}
group by product_id
