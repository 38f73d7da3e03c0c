as sent
where not exists (
    select 1
    from {{ source('raw', 'orders') }} as later
    where later.order_id = sent.order_id and later.loaded_at > sent.loaded_at
)
