select order_id, count(*) as $measure
from {{ source('feeds', '$table') }}
group by order_id
