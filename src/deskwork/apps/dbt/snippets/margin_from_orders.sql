with orders as (
    select order_id, $key, amount_cents, sum(postage_cents) as postage_cents
    from {{ ref('int_order_costs') }}
    group by all
)
select $column, sum(amount_cents) as revenue_cents, sum(postage_cents) as postage_cents
from orders
join {{ ref('$dimension') }} using ($key)
group by $column
