select category, sum(amount_cents) / 100 as revenue
from {{ ref('stg_orders') }}
join {{ ref('stg_products') }} using (product_id)
where status not in ($left_out)
group by category
