-- The web shop sends an order again whenever it changes. This keeps the newest version.
with versions as (
    select
        order_id as $key,
        ordered_on,
        lower(trim(status)) as status,
        amount_cents,
        loaded_at as $stamp
    from {{ source('raw', 'orders') }}
)

select *
from versions
qualify row_number() over (partition by $key order by $stamp desc) = 1
