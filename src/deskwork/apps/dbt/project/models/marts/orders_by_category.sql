select category, count(*) as orders
from {{ ref('stg_orders') }}
join {{ ref('stg_products') }} using (product_id)
group by category
