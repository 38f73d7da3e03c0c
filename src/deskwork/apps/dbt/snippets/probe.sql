{{ config(materialized='table') }}
select {{ $name(cents='amount_cents / 2 - 2500') }} as net
from {{ source('raw', 'orders') }}
