select
    order_id,
    customer_id,
    product_id,
    ordered_on,
    lower(trim(status)) as status,
    amount_cents
from {{ source('raw', 'orders') }}
