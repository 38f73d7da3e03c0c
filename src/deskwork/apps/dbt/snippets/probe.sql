{{ config(materialized='table') }}
select {{ $name('amount_cents - 5000') }} as net
from {{ source('raw', 'orders') }}
