select
    $column,
    sum(amount_cents) as revenue_cents,
    sum(postage_cents) as postage_cents
from {{ ref('int_order_costs') }}
join {{ ref('$dimension') }} using ($key)
group by $column
