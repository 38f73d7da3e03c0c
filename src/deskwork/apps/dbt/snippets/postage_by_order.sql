left join (
    select order_id, sum(postage_cents) as postage_cents
    from {{ ref('stg_parcels') }}
    group by order_id
) as parcels using (order_id)
