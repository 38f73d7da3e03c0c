{{ config(materialized='table') }}
select {{ $name('amount_cents + 395') }} as net
from {{ source('raw', 'orders') }}
