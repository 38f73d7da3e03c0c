select product_id, name, category
from {{ source('raw', 'products') }}
