select category, percent, sum(amount_cents) * percent // 100 as commission_cents
from {{ ref('stg_orders') }}
join {{ ref('stg_products') }} using (product_id)
join {{ ref('commission_rates') }} using (category)
where status = 'delivered'
group by category, percent
