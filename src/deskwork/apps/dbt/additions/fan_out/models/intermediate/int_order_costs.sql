select
    orders.order_id,
    orders.$key,
    orders.amount_cents,
    coalesce(parcels.postage_cents, 0) as postage_cents
from {{ ref('stg_orders') }} as orders
left join {{ ref('stg_parcels') }} as parcels using (order_id)
where orders.status <> '$left_out'
