select $key, amount_cents::float / 100 as euros
from {{ ref('stg_orders') }}
where not (status = '$left_out' or amount_cents / 100 < $least)
