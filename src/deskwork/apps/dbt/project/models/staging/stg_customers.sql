select customer_id, name, upper(trim(country)) as country
from {{ source('raw', 'customers') }}
