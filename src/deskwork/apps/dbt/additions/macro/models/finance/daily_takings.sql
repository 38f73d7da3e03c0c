-- What reached the till, tax included.
select
    ordered_on,
    round(sum(amount_cents) / 100, 2) as takings
from {{ ref('stg_orders') }}
group by ordered_on
